"""The short way through a call on resident arrays and numbers: one call into C, with 8-byte words.

It serves any later call whose arguments have the same names and types, in the same order.
"""

from collections.abc import Callable, Mapping, Sequence
from ctypes import byref, c_uint
from itertools import chain
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from ._parameter import Parameter
from ._resident import Resident

# The kinds of an AgogeWordRole, and their codes for `struct`.
_END, _RESIDENT, _INTEGER, _DOUBLE = range(4)
_GRID = {"global_size": 4, "local_size": 5, "global_offset": 6}
_CODES = "xQqdQQQ"


class Form(NamedTuple):
    """`pack` takes the values of a call, with resident arrays as their handles."""

    roles: object
    pack: Callable[..., bytes]


def _find_kind(parameter: Parameter, value: object) -> int:
    if parameter.kind == "buffer":
        return _RESIDENT if type(value) is Resident else _END
    if isinstance(value, int | np.integer):
        return _INTEGER
    return _DOUBLE if isinstance(value, float | np.floating) else _END


def make_form(
    parameters: Mapping[str, Parameter], names: Sequence[str], values: Sequence[Any]
) -> Form | None:
    """For the names and values of a call that has worked. None if words cannot hold them."""
    roles: list[tuple[int, int]] = []
    ranks: dict[int, int] = {}  # of the grid's sizes that came as sequences, by position
    for position, (name, value) in enumerate(zip(names, values, strict=True)):
        if parameter := parameters.get(name) or parameters.get(name.removesuffix("_")):
            roles.append((_find_kind(parameter, value), parameter._index))
        elif name in _GRID and isinstance(value, tuple | list):
            ranks[position] = len(value)
            roles += [(_GRID[name], axis) for axis in range(len(value))]
        else:
            roles.append((_GRID.get(name, _END) if isinstance(value, int) else _END, 0))
    n_arrays = sum(parameter.kind in ("buffer", "image") for parameter in parameters.values())
    kinds = [kind for kind, _ in roles]
    if _END in kinds or kinds.count(_RESIDENT) != n_arrays:
        return None

    pack = Struct("=" + "".join(_CODES[kind] for kind in kinds)).pack

    def pack_with_axes(*words: Any) -> bytes:
        flat = list(words)
        for position, rank in reversed(ranks.items()):
            if len(words[position]) != rank:
                raise OverflowError("the grid has another rank")
            flat[position : position + 1] = words[position]
        return pack(*flat)

    listed = (c_uint * (2 * len(roles) + 2))(*chain(*roles))
    return Form(byref(listed), pack_with_axes if ranks else pack)
