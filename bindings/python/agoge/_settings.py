"""The description of a run, from Python's values."""

import weakref

import numpy as np

from ._arrays import Array, make_plain, owning, wrap
from ._errors import Error, checked, encode
from ._library import quick, slow
from ._parameter import InPlace, Parameter, spell
from ._resident import Resident


class Settings:
    """Owns an AgogeSettings."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        weakref.finalize(self, quick.agoge_settings_free, handle).atexit = False

    def copy(self) -> "Settings":
        return Settings(quick.agoge_settings_copy(self.handle))

    def set_option(self, option: str, text: str) -> None:
        checked(quick.agoge_settings_set, self.handle, option.encode(), encode(text))

    def set_value(self, name: str, value: object, parameter: Parameter | None) -> None:
        """None leaves it open. With its `parameter`, a value means what it does in a call."""
        if value is None:
            if parameter and parameter._takes_none_as_null:
                quick.agoge_settings_set_value(self.handle, encode(name), b"null")
            return
        given = prepare_value(value, parameter)
        if isinstance(given, bytes):
            quick.agoge_settings_set_value(self.handle, encode(name), given)
            return
        # A job works in place, so it gets a copy.
        with owning(wrap(given)) as view, owning(checked(slow.agoge_array_copy, view)) as copy:
            quick.agoge_settings_set_array(self.handle, encode(name), copy)


def prepare_value(value: object, parameter: Parameter | None) -> bytes | Array:
    """A plain array, or else the value's spelling on the command line."""
    if isinstance(value, InPlace | Resident):
        raise Error(
            "a project works on copies, and so do start, plan, check and bench; give a plain array"
        )
    if isinstance(value, int | np.integer):
        is_length = parameter is not None and parameter.kind == "local"
        if is_length or not -(2**63) <= int(value) < 2**64:
            return b"%d" % int(value)
    if parameter and parameter._is_symbol and isinstance(value, str):
        value = value.encode()
    if (text := spell(value)) is not None:
        return text
    if parameter and parameter._element and isinstance(value, bytes | bytearray):
        return parameter._element.show(parameter._element.hold(value))
    array = make_plain(value)
    if array.dtype.kind == "c" and parameter and parameter._element:
        return parameter._element.hold(array)
    return array
