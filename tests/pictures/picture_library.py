"""Loading, saving and resizing through the public C API, which needs no device."""

import ctypes
import os
import struct
import zlib
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ.get("AGOGE_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
DTYPES = [np.dtype(code) for code in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split()]
FILTERS = ["nearest", "bilinear", "bicubic", "lanczos"]
PICTURE, CHANNELS, UNIT_RANGE = 1, 2, 4

library = ctypes.CDLL(str(BUILD / "libagoge.so"))


class RefusedError(Exception):
    pass


class Shape(Structure):
    _fields_ = (("rank", c_uint), ("size", c_size_t * 8))


class GError(Structure):
    _fields_ = (("domain", c_uint), ("code", c_int), ("message", c_char_p))


def call(name, result, *arguments):
    function = library["agoge_" + name]
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


def checked(name, result, *arguments):
    error = POINTER(GError)()
    value = call(name, result, *arguments, byref(error))
    if error:
        raise RefusedError(error.contents.message.decode())
    return value


def number_type(dtype, width=1):
    return call("type_number", c_void_p, DTYPES.index(dtype), width)


def to_array(values, flags=0, width=1):
    """With a `width` of 2 or 4, the last axis holds a vector's components."""
    sizes = values.shape[::-1][width > 1 :]
    shape = Shape(len(sizes), (c_size_t * 8)(*sizes))
    array = checked("array_new", c_void_p, number_type(values.dtype, width), byref(shape))
    ctypes.memmove(call("array_get_data", c_void_p, array), values.tobytes(), values.nbytes)
    call("array_set_flags", None, array, flags)
    return array


def take_array(array):
    element = call("array_get_type", c_void_p, array).value
    dtype = next(dtype for dtype in DTYPES if number_type(dtype).value == element)
    shape = call("array_get_shape", POINTER(Shape), array).contents
    sizes = shape.size[: shape.rank][::-1]
    data = call("array_get_data", c_void_p, array)
    content = ctypes.string_at(data, call("array_get_size", c_size_t, array))
    call("array_unref", None, array)
    return np.frombuffer(content, dtype).reshape(sizes)


def with_notes(name, result, *arguments):
    notes = call("diagnostics_new", c_void_p)
    value = checked(name, result, *arguments, notes)
    count = call("diagnostics_get_count", c_size_t, notes)
    items = [call("diagnostics_get", c_void_p, notes, c_size_t(i)) for i in range(count)]
    return value, "".join(call("diagnostic_to_text", c_char_p, item).decode() for item in items)


def load_with_notes(path, element=None):
    array, notes = with_notes("array_load", c_void_p, os.fsencode(path), element, None)
    return take_array(array), notes


def load(path, element=None):
    """As it is shown, unless it is for a buffer of `element`."""
    values, notes = load_with_notes(path, element)
    assert notes == ""
    return values


def load_stored(path, width=1):
    return load(path, number_type(np.dtype("f4"), width))


def save(path, values, flags=0, width=1):
    """Returns the notes."""
    array = to_array(values, flags, width)
    try:
        return with_notes("array_save", ctypes.c_bool, array, os.fsencode(path))[1]
    finally:
        call("array_unref", None, array)


class Scale(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("unit", c_char_p),
        ("start", ctypes.c_double),
        ("step", ctypes.c_double),
    )


def open_array(path, selection=None, wanted="f4"):
    element = number_type(np.dtype(wanted))
    words = selection and selection.encode()
    return with_notes("array_load_selection", c_void_p, os.fsencode(path), element, words)


def read(path, selection=None, wanted="f4"):
    """The values, and (name, unit, start, step) for each of their axes in NumPy's order."""
    array, _ = open_array(path, selection, wanted)
    scales = call("array_get_calibration", POINTER(Scale * 8), array).contents
    axes = [
        (s.name and s.name.decode(), s.unit and s.unit.decode(), s.start, s.step) for s in scales
    ]
    values = take_array(array)
    return values, axes[: values.ndim][::-1]


def copy(source, target, selection=None):
    with_notes("array_save", ctypes.c_bool, open_array(source, selection)[0], os.fsencode(target))


def write(path, values, axes):
    array = to_array(values)
    scales = [Scale(n and n.encode(), u and u.encode(), *rest) for n, u, *rest in axes[::-1]]
    call("array_set_calibration", None, array, byref((Scale * 8)(*scales)))
    return with_notes("array_save", ctypes.c_bool, array, os.fsencode(path))[1]


def resize(values, size, name, flags=0):
    array = to_array(values, flags)
    try:
        sizes = map(c_size_t, size)
        return take_array(checked("array_resize", c_void_p, array, *sizes, FILTERS.index(name)))
    finally:
        call("array_unref", None, array)


def noise(shape, dtype="u1"):
    """Values over the whole range of an integer type."""
    generator = np.random.default_rng(7)
    if np.dtype(dtype).kind == "f":
        return generator.normal(0, 1000, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, np.asarray(expected), strict=True)


@pytest.fixture(autouse=True)
def quiet_folder(tmp_path, monkeypatch, capfd):
    """Each test runs in its own folder, and the libraries print nothing."""
    monkeypatch.chdir(tmp_path)
    yield
    assert capfd.readouterr() == ("", "")
