"""A kernel's parameters, and binding a value to one."""

import json
import keyword
import os
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _records as records
from ._arrays import Array, Sizes, address_of, element_of, make_plain, to_shape, type_of
from ._errors import Error, encode, naming
from ._library import decode, quick
from ._resident import Resident

_set_input = quick.agoge_call_set_shaped_input
_READ = 1  # AGOGE_USE_READ


@dataclass(frozen=True, eq=False)
class InPlace:
    array: Array


def inplace(array: Array) -> InPlace:
    """Lets the kernel change this array. No other argument is ever changed."""
    if not isinstance(array, np.ndarray) or not array.flags.writeable:
        raise Error("only a writable NumPy array can be changed in place")
    return InPlace(array)


def spell(value: object) -> bytes | None:
    """A value that is not an array, as the command line would have it."""
    if isinstance(value, str):
        return encode(value)
    if isinstance(value, os.PathLike):
        return b"file:" + encode(value)
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict):
        return json.dumps(value, default=lambda part: np.asarray(part).tolist()).encode()
    return None


def unescape_keywords(named: dict[str, Any], own: Container[str]) -> None:
    """Lets `in_` stand for `in`, which Python cannot spell as a keyword argument."""
    for name in list(named):
        if name.endswith("_") and keyword.iskeyword(name[:-1]) and name not in own:
            if name[:-1] in named:
                raise Error(f"argument '{name[:-1]}' is given twice")
            named[name[:-1]] = named.pop(name)


class Parameter:
    """`kind` and `access` are as in the command's JSON reports, and `type` as in OpenCL C."""

    def __init__(self, record: records.Param) -> None:
        self.name = decode(record.name)
        self.kind = decode(quick.agoge_kind_get_name(record.kind))
        self.access = decode(quick.agoge_access_get_name(record.access))
        self.type = decode(record.type_name)
        self._key: bytes = record.name
        self._index: int = record.index
        self._is_symbol: bool = record.is_symbol
        # What may be written is allocated for None, and what has a value mark gets that.
        is_only_read = self.access == "read-write" and record.use == _READ
        is_input = self.access == "read-only" or is_only_read
        self._takes_none_as_null = self.kind == "buffer" and is_input and not record.value_mark
        self._element = element_of(record.type) if record.type else None
        # Of the last array that needed no converting: its dtype and shape, and the library's words.
        self._known: tuple[object, Sizes, int, object] = (None, (), 0, None)

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """Of an array that needs no converting; None for images and samplers."""
        return self._element.dtype if self._element else None

    def __repr__(self) -> str:
        return f"<agoge.Parameter {self.name}: {self.kind} of {self.type}>"

    def _bind(self, call: int, value: object) -> object:
        """Returns what must stay alive during the run."""
        try:
            return self._bind_value(call, value)
        except Error as error:
            raise naming(self.name, error) from None

    def _bind_value(self, call: int, value: object) -> object:
        dtype, shape, handle, sizes = self._known
        if (
            type(value) is np.ndarray
            and value.dtype is dtype
            and value.shape == shape
            and value.flags.c_contiguous
        ):
            _set_input(call, self._key, handle, address_of(value), sizes)
        elif isinstance(value, Resident):
            quick.agoge_call_set_resident(call, self._key, value._handle)
        elif self.kind != "buffer" and isinstance(value, int | np.integer):
            if -(2**63) <= int(value) < 2**63:
                quick.agoge_call_set_integer(call, self._key, int(value))
            else:
                quick.agoge_call_set_value(call, self._key, b"%d" % int(value))
        elif self.kind != "buffer" and isinstance(value, float | np.floating):
            quick.agoge_call_set_number(call, self._key, float(value))
        elif isinstance(value, str) and self._is_symbol:
            return self._bind_array(call, value.encode())
        elif (text := spell(value)) is not None:
            quick.agoge_call_set_value(call, self._key, text)
        elif value is not None:
            return self._bind_array(call, value.array if isinstance(value, InPlace) else value)
        elif self._takes_none_as_null:
            quick.agoge_call_set_null(call, self._key)
        return value

    def _bind_array(self, call: int, value: object) -> Array:
        element = self._element
        if not element:
            held = make_plain(value)
            handle, sizes = type_of(held.dtype), to_shape(held.shape)
        else:
            # Only the shape of an output counts, and what np.empty holds need not fit its type.
            is_blank = self.access == "write-only" and not element.dtype.names
            if is_blank and isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
                value = value if element.fits(value) else np.zeros(value.shape, element.dtype)
            held = element.hold(value)
            handle, sizes = element.handle, to_shape(element.shape_of(held))
            if held is value and self.kind == "buffer":
                self._known = held.dtype, held.shape, handle, sizes

        if self.kind != "scalar":
            _set_input(call, self._key, handle, address_of(held), sizes)
        elif element and held.nbytes != element.count_bytes(()):
            raise Error(f"it takes one {self.type}, not an array of them")
        else:
            quick.agoge_call_set_bytes(call, self._key, address_of(held), held.nbytes)
        return held
