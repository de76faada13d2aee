"""The keywords of a call that are not arguments of the kernel."""

import operator
from collections.abc import Container, Iterable, Mapping, Sequence
from ctypes import c_size_t
from typing import Any, SupportsIndex

import numpy as np

from . import _records as records
from ._errors import Error, encode
from ._library import quick
from ._settings import Settings

GridSizes = SupportsIndex | Sequence[SupportsIndex]

OPTIONS = ("global_size", "local_size", "global_offset", "iterations", "timeout", "memory")

CHECK_OPTIONS = (*OPTIONS, "untuned", "select")
DEBUG_OPTIONS = (*CHECK_OPTIONS, "at", "item", "probe", "step", "iteration", "launch", "window")
JOB_OPTIONS = (*CHECK_OPTIONS, "unchecked", "as_written")
BENCH_OPTIONS = (*JOB_OPTIONS, "params", "versus", "repeats", "budget")

# Each with its name in settings, and its setter in calls.
_GRID = (
    ("global_size", "global", quick.agoge_call_set_global),
    ("local_size", "local", quick.agoge_call_set_local),
    ("global_offset", "offset", quick.agoge_call_set_offset),
)


def take_options(named: dict[str, Any], own: Container[str]) -> dict[str, Any]:
    """Removes the options from a call's keywords. A name in `own` is an argument."""
    return {name: named.pop(name) for name in OPTIONS if name in named and name not in own}


def _to_sizes(sizes: GridSizes) -> list[int]:
    numbers = [operator.index(size) for size in (sizes if isinstance(sizes, Iterable) else [sizes])]
    if not all(0 <= number < 2**63 for number in numbers):
        raise Error(f"{sizes} are not the sizes of a grid")
    return numbers


def _to_count(iterations: SupportsIndex) -> int:
    count = operator.index(iterations)
    if not 0 < count < 2**63:
        raise Error(f"iterations is a count of at least 1, not {count}")
    return count


def _to_flags(text: str) -> int:
    words = {word.strip() for word in text.split(",")}
    if not words <= set(records.MEMORY_FLAGS):
        raise Error(f"'{text}' are not memory flags; there are {', '.join(records.MEMORY_FLAGS)}")
    return sum(1 << records.MEMORY_FLAGS.index(word) for word in words)


def set_call_options(call: int, options: Mapping[str, Any]) -> None:
    for name, _, set_sizes in _GRID:
        if options.get(name) is not None:
            sizes = _to_sizes(options[name])
            set_sizes(call, len(sizes), (c_size_t * len(sizes))(*sizes))
    if options.get("iterations") is not None:
        quick.agoge_call_set_iterations(call, _to_count(options["iterations"]))
    if options.get("timeout") is not None:
        quick.agoge_call_set_timeout(call, float(options["timeout"]))
    for name, flags in (options.get("memory") or {}).items():
        quick.agoge_call_set_flags(call, encode(name), _to_flags(flags))


def _spell_sizes(sizes: GridSizes) -> str:
    return "x".join(map(str, _to_sizes(sizes)))


def _spell_choice(choice: Any) -> str:
    if isinstance(choice, tuple | list):
        return _spell_sizes(choice)
    return str(int(choice) if isinstance(choice, bool | np.bool_) else choice)


def _spell_position(position: SupportsIndex | range) -> str:
    if not isinstance(position, range):
        return str(operator.index(position))
    if position.step != 1 or not position:
        raise Error(f"a selection takes positions that follow each other, not {position}")
    return f"{position[0]}-{position[-1]}"


def _spell_selection(selection: str | Mapping[str, SupportsIndex | range]) -> str:
    if isinstance(selection, str):
        return selection
    return ",".join(f"{axis}:{_spell_position(position)}" for axis, position in selection.items())


def _listed(items: Any) -> Iterable[Any]:
    return items if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def set_job_options(settings: Settings, options: Mapping[str, Any]) -> None:
    put = settings.set_option
    for name, option, _ in _GRID:
        if name == "local_size" and isinstance(options.get(name), Mapping):
            for step, sizes in options[name].items():
                put("step-local", f"{step}={_spell_sizes(sizes)}")
        elif options.get(name) is not None:
            put(option, _spell_sizes(options[name]))
    if options.get("iterations") is not None:
        put("iterations", str(_to_count(options["iterations"])))
    if options.get("timeout"):
        put("timeout", str(float(options["timeout"])))
    for name, flags in (options.get("memory") or {}).items():
        put("memory", f"{name}={flags}")
    for name, selection in (options.get("select") or {}).items():
        put("select", f"{name}={_spell_selection(selection)}")
    if options.get("untuned"):
        put("untuned", "true")
    for name in ("unchecked", "as_written"):
        if options.get(name) is not None:
            put(name.replace("_", "-"), "true" if options[name] else "false")

    for name, choices in (options.get("params") or {}).items():
        put("param", f"{name}={','.join(map(_spell_choice, _listed(choices)))}")
    for flags in _listed(options.get("versus") or ()):
        put("versus", flags)
    if options.get("item") is not None:
        put("item", ",".join(str(operator.index(id)) for id in _listed(options["item"])))
    for probe in _listed(options.get("probe") or ()):
        put("probe", probe)
    if options.get("window") is not None:
        put("window", "-".join(map(str, _listed(options["window"]))))
    for name in ("repeats", "budget", "at", "step", "iteration", "launch"):
        if options.get(name) is not None:
            put(name, str(options[name]))
