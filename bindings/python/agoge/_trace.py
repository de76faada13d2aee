"""What `debug` finds, as plain records."""

from dataclasses import dataclass, field
from typing import Any

from ._arrays import Array, Sizes
from ._errors import Diagnostic
from ._reports import Json, fill

_NOT_FINITE = ("nan", "inf", "-inf")


@dataclass(frozen=True)
class Access:
    """A load or a store. `index` is flat, and `kind` is "read", "write" or "atomic"."""

    argument: str
    index: int
    kind: str
    value: Any
    element: str
    outside: bool


@dataclass(frozen=True)
class TraceStep:
    """`values` has the variables that the step set. A part that has no value yet is None."""

    number: int
    file: str
    line: int
    function: str
    values: dict[str, Any]
    accesses: tuple[Access, ...]
    test: Any
    returns: Any


@dataclass(frozen=True)
class Trace:
    """One work-item, x first. Of a long trace, `steps` has only the ends, or the `window`.

    `end` is "return", "overrun" or "timeout". `differs` is true if the traced run gave other
    results than the plain one.
    """

    item: Sizes
    kernel: str
    step: str | None
    iteration: int
    launch: int
    n_steps: int
    end: str
    differs: bool
    steps: tuple[TraceStep, ...] = field(repr=False)


@dataclass(frozen=True)
class Writer:
    """A work-item that wrote the element, last in the step `number` of its trace."""

    item: Sizes
    step: str | None
    launch: int
    file: str
    line: int
    number: int
    writes: int


@dataclass(frozen=True)
class Debug:
    """`results` has the probes too. `failure` is that of the run: an overrun or a timeout."""

    trace: Trace | None
    writers: tuple[Writer, ...]
    failure: str | None
    results: dict[str, Array] = field(repr=False, compare=False)
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        notes = [*map(str, self.diagnostics), *([f"error: {self.failure}"] if self.failure else [])]
        return self.text + "".join(f"{note}\n" for note in notes)


def _read_value(value: Any) -> Any:
    if isinstance(value, list):
        return [_read_value(part) for part in value]
    if isinstance(value, dict):
        return {name: _read_value(part) for name, part in value.items()}
    return float(value) if value in _NOT_FINITE else value


def _read_step(report: Json) -> TraceStep:
    accesses = tuple(
        fill(Access, one, value=_read_value(one["value"]), outside="outside" in one)
        for one in report["accesses"]
    )
    values = {key: _read_value(report.get(key)) for key in ("values", "returns")}
    return fill(TraceStep, report, accesses=accesses, **values)


def read_trace(report: Json) -> Trace | None:
    trace = report.get("trace")
    if not trace:
        return None
    return fill(
        Trace, trace, item=tuple(trace["item"]), steps=tuple(map(_read_step, trace["steps"]))
    )


def read_writers(report: Json) -> tuple[Writer, ...]:
    writers = report.get("at", {}).get("writers", ())
    return tuple(fill(Writer, one, item=tuple(one["item"])) for one in writers)
