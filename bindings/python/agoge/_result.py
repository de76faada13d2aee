"""What a call gives back."""

from dataclasses import dataclass
from typing import Any

from ._arrays import Array, Sizes, to_numpy
from ._errors import Diagnostic, Error, read_diagnostics
from ._library import decode, quick, read_list
from ._picture import Picture, draw, make_bundle


@dataclass(frozen=True)
class Grid:
    """Sizes with x first. `local_size` is None when the driver chose it."""

    global_size: Sizes
    local_size: Sizes | None
    global_offset: Sizes
    why: str
    origin: str  # such as "given" or "inferred"
    local_why: str
    local_origin: str


class Result(dict[str, Array]):
    """The arrays that the kernel may have changed, by name. Resident arrays are not among them."""

    __slots__ = ("_views", "diagnostics", "grid", "kernel_ms", "printf")

    diagnostics: tuple[Diagnostic, ...]
    grid: Grid | None  # None for a project with steps
    kernel_ms: float  # the mean of one iteration, by the device's clock
    printf: str
    _views: dict[str, tuple[str, Array | None]]  # a project's words, and what it lays that over

    def __missing__(self, name: str) -> Array:
        raise KeyError(f"{name!r} is not among the results, which are {list(self)}")

    def draw(self, name: str, view: str | None = None, *, over: object = None) -> Picture:
        """As `agoge.draw`. Without a `view`, a project's own for that value counts."""
        own, under = (
            getattr(self, "_views", {}).get(name, ("", None)) if view is None else (view, None)
        )
        return draw(self[name], own, over=under if over is None else over, name=name)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return make_bundle(self, self.draw, getattr(self, "printf", ""))


def read_grid(plan: int) -> Grid:
    grid = quick.agoge_plan_get_grid(plan)[0]
    sizes = grid.global_size, grid.local_size, grid.offset
    whole, local, offset = (tuple(three[: grid.rank]) for three in sizes)
    name = quick.agoge_origin_get_name
    reasons = grid.why, name(grid.origin), grid.local_why, name(grid.local_origin)
    return Grid(whole, local if any(local) else None, offset, *map(decode, reasons))


def read_notes(handle: int, first: int = 0) -> tuple[Diagnostic, ...]:
    return read_diagnostics(quick.agoge_result_get_diagnostics(handle), first)


def read_arrays(handle: int) -> dict[str, Array]:
    """Copies of the changed values of an AgogeResult."""
    return {
        decode(name): to_numpy(quick.agoge_result_get_array(handle, name))
        for name in read_list(quick.agoge_result_get_names(handle))
    }


def read_views(handle: int, settings: int) -> dict[str, tuple[str, Array | None]]:
    views = {}
    for name in read_list(quick.agoge_result_get_names(handle)):
        if words := quick.agoge_settings_get_named(settings, b"view", name):
            under = quick.agoge_settings_get_look(settings, name)[0].under
            array = under and quick.agoge_result_get_array(handle, under)
            views[decode(name)] = decode(words), to_numpy(array) if array else None
    return views


def add_context(error: Error, handle: int) -> Error:
    """Adds what an AgogeResult knows of a failed run."""
    error.diagnostics += read_notes(handle)
    error.printf = decode(quick.agoge_result_get_printf(handle))
    return error
