"""The structs of libagoge's headers. A record lists only as many members as the package reads."""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
)

MAX_RANK = 8

# The enums, in their order.
SCALARS = ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")
NUMBER, STRUCT, ARRAY = range(3)
VIEWS = ("auto", "text", "image", "heat-map", "surface", "points", "plot")
MEMORY_FLAGS = ("read-write", "write-only", "read-only", "use-host", "alloc-host", "copy-host")


class Shape(Structure):
    _fields_ = [("rank", c_uint), ("size", c_size_t * MAX_RANK)]


class Place(Structure):
    _fields_ = [("file", c_char_p), ("line", c_uint), ("column", c_uint)]


class Diagnostic(Structure):
    _fields_ = [
        ("place", Place),
        ("severity", c_int),
        ("message", c_char_p),
        ("source_line", c_char_p),
        ("code", c_char_p),
        ("argument", c_char_p),
        ("has_index", c_bool),
        ("index", c_int64),
        ("remedy", c_char_p),
    ]


class Field(Structure):
    _fields_ = [("name", c_char_p), ("type", c_void_p), ("offset", c_size_t)]


class Type(Structure):
    _fields_ = [
        ("kind", c_int),
        ("name", c_char_p),
        ("size", c_size_t),
        ("alignment", c_size_t),
        ("scalar", c_int),
        ("width", c_uint),
        ("n_enumerators", c_size_t),
        ("enumerators", c_void_p),
        ("n_fields", c_size_t),
        ("fields", POINTER(Field)),
        ("element", c_void_p),
        ("length", c_size_t),
    ]


class Param(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("index", c_uint),
        ("place", Place),
        ("kind", c_int),
        ("space", c_int),
        ("access", c_int),
        ("use", c_int),
        ("type", c_void_p),
        ("type_name", c_char_p),
        ("image_kind", c_int),
        ("pixel_access", c_int),
        ("is_symbol", c_bool),
        ("is_iteration", c_bool),
        ("is_mouse", c_bool),
        ("value_mark", c_char_p),
    ]


class Kernel(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("place", Place),
        ("n_params", c_size_t),
        ("params", POINTER(POINTER(Param))),
    ]


class Argument(Structure):
    _fields_ = [
        ("param", c_void_p),
        ("origin", c_int),
        ("why", c_char_p),
        ("value", c_char_p),
        ("shape", Shape),
        ("is_result", c_bool),
    ]


class Grid(Structure):
    _fields_ = [
        ("rank", c_uint),
        ("global_size", c_size_t * 3),
        ("local_size", c_size_t * 3),
        ("offset", c_size_t * 3),
        ("origin", c_int),
        ("why", c_char_p),
        ("local_origin", c_int),
        ("local_why", c_char_p),
    ]


class Times(Structure):
    _fields_ = [("iterations", c_uint64), ("kernel_ms", c_double)]


class Device(Structure):
    _fields_ = [
        ("platform_index", c_uint),
        ("index", c_uint),
        ("type", c_int),
        ("name", c_char_p),
        ("platform_name", c_char_p),
        ("driver_version", c_char_p),
    ]


class Bounds(Structure):
    _fields_ = [("low", c_double), ("high", c_double)]


class Scale(Structure):
    _fields_ = [("colours", c_int), ("range", Bounds), ("is_logarithmic", c_bool)]


class Caption(Structure):
    _fields_ = [
        ("view", c_int),
        ("scale", Scale),
        ("axes", Bounds * 2),
        ("part", c_char_p),
        ("axis", c_uint),
        ("slice", c_size_t),
    ]


class Look(Structure):
    _fields_ = [
        ("view", c_int),
        ("colours", c_int),
        ("has_colours", c_bool),
        ("range", Bounds),
        ("has_low", c_bool),
        ("has_high", c_bool),
        ("spacing", c_int),
        ("part", c_char_p),
        ("has_arrows", c_bool),
        ("under", c_char_p),
    ]
