"""Array files, against NumPy and Python's own readers."""

import csv
import ctypes
import itertools
import json
import random
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT

IGOR = ROOT.parent / "shared" / "data" / "igor"
SCALARS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


class GError(ctypes.Structure):
    _fields_ = (("domain", ctypes.c_uint32), ("code", ctypes.c_int), ("message", ctypes.c_char_p))


@pytest.fixture
def convert(agoge):
    """Loads one file and saves another through the library, which spares a kernel for each type."""
    library = ctypes.CDLL(BUILD / "libagoge.so")
    library.agoge_array_load.restype = ctypes.POINTER(ctypes.c_char)
    library.agoge_array_get_type.restype = ctypes.POINTER(ctypes.c_char)

    def run(source, target="out.npy", columns=None, like=None):
        error = ctypes.POINTER(GError)()
        model = like and library.agoge_array_load(like.encode(), None, None, None, None)
        wanted = library.agoge_array_get_type(model) if model else None
        path = str(source).encode()
        array = library.agoge_array_load(path, wanted, columns, None, ctypes.byref(error))
        if array:
            library.agoge_array_save(array, target.encode(), None, ctypes.byref(error))
            library.agoge_array_unref(array)
        if error:
            raise ValueError(error.contents.message.decode())
        return np.load(target) if target.endswith(".npy") else target

    return run


def sample(code, shape=(2, 3, 4)):
    """Random bits, so that the whole range of the type occurs."""
    size = int(np.prod(shape)) * np.dtype(code).itemsize
    values = np.frombuffer(np.random.default_rng(1).bytes(size), code).copy()
    if values.dtype.kind == "f":
        values[:4] = [np.nan, np.inf, -np.inf, -0.0]
    return values.reshape(shape)


def saved(array, name="in.npy"):
    np.save(name, array)
    return name


@pytest.mark.parametrize("code", SCALARS)
def test_npy_in_every_order(convert, code):
    values = sample(code)
    for byte_order in "<>":
        for order in "CF":
            result = convert(saved(values.astype(byte_order + code, order=order)))
            assert result.dtype == values.dtype
            np.testing.assert_array_equal(result, values)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.array([True, False]), [1, 0]),
        (np.array([[1 + 2j, 3], [4, 5j]], ">c8", order="F"), [[[1, 2], [3, 0]], [[4, 0], [0, 5]]]),
        (np.array([1.5, -2], np.longdouble), [1.5, -2]),
        (np.array([1 + 2j], np.clongdouble), [[1, 2]]),
        (np.array([b"ab", b"c"]), [[97, 98], [99, 0]]),
        (np.array(["\u20ac"], ">U1"), [0x20AC]),
        (np.array([7], "datetime64[s]"), [7]),
        (np.array(2.5, ">f4"), 2.5),
        (np.zeros((2, 0), ">i4"), [[], []]),
    ],
)
def test_npy_other_dtypes(convert, values, expected):
    assert convert(saved(values)).tolist() == expected


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("align", [False, True])
def test_npy_structs(convert, version, align):
    inner = np.dtype([("c", "i1"), ("m", ">f8", (2, 3))], align=align)
    values = np.zeros((2, 3), np.dtype([("\xb5's", ">u2"), ("in", inner, 2)], align=align), "F")
    values["\xb5's"] = sample("u2", (2, 3))
    values["in"]["m"] = sample("i2", (2, 3, 2, 2, 3))
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, values, version)
    result = convert("in.npy")
    assert result.dtype == values.dtype.newbyteorder("<")
    assert (result == values).all()


def test_npy_columns(convert):
    values = sample("i4", (5, 3))
    np.testing.assert_array_equal(convert(saved(values), columns=b"3,1"), values[:, [2, 0]])
    records = np.array([(1, 2.5, 3)], [("a", "i1"), ("b", "f8"), ("c", "i2")])
    assert convert(saved(records), columns=b"c,a").tolist() == [(3, 1)]


def test_npy_refusals(convert):
    with open("huge.npy", "wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**9, 10**9)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(ValueError, match="header claims"):
        convert("huge.npy")
    with pytest.raises(ValueError, match="limit of 1 MiB"):
        convert(saved(np.zeros(0, [("a", "u1", 10**9)])))
    with pytest.raises(ValueError, match="Python objects"):
        convert(saved(np.array([{}])))
    with pytest.raises(ValueError, match="more than 8 dimensions"):
        convert(saved(np.zeros((1,) * 9)))


@pytest.mark.parametrize("extension", ["csv", "tsv", "json", "ibw", "itx"])
def test_every_value_survives(convert, extension):
    for code in SCALARS:
        values = sample(code, (5, 3) if extension.endswith("sv") else (2, 3, 4))
        result = convert(convert(saved(values), f"{code}.{extension}"), like="in.npy")
        np.testing.assert_array_equal(result, values)
        np.testing.assert_array_equal(
            np.signbit(result[values == 0]), np.signbit(values[values == 0])
        )


@pytest.mark.parametrize("extension", ["csv", "json", "itx"])
def test_structs_survive(convert, extension):
    values = np.array([(2**64 - 1, [0.1, 2]), (3, [4, 5])], [("id", "u8"), ("pos", "f4", 2)])
    result = convert(convert(saved(values), f"out.{extension}"), like="in.npy")
    assert (result == values).all()


def test_others_read_our_text(convert):
    values = sample("f8", (5, 3))
    saved(values)
    np.testing.assert_array_equal(np.loadtxt(convert("in.npy", "a.csv"), delimiter=","), values)
    text = Path(convert("in.npy", "a.json")).read_text()
    np.testing.assert_array_equal(
        np.array(json.loads(text, parse_constant=pytest.fail), float), values
    )
    saved(np.array([[1, 2, 3], [4, 5, 6]], "i2"))
    assert Path(convert("in.npy", "2 a;b.itx")).read_text() == (
        "IGOR\nWAVES/W/N=(3,2)\twave2_a_b\nBEGIN\n\t1\t4\n\t2\t5\n\t3\t6\nEND\n"
    )


def test_a_row_of_a_table_reads_alike_in_any_place(convert):
    """Each odd cell goes in the first row and in a later one, and `csv` says what is there."""
    rng = random.Random(1)
    gaps = ["", "NA", "#N/A"]
    words = ["<0.01", "n.d.", "ERR", "#SPILL!", "#DIV/0!", "5%", "3 kg", "pending", "1.2.3", "?"]
    labels = ["2024-01-0{}", "10:00:0{}", "Run {}", "{}; 7; 1", "a, b {}", "ann", None]
    for odd, label, place in itertools.product(gaps + words, labels, [0, 3]):
        names = rng.sample(["value", "x", "gain", "Höhe", "flow (l/s)", "ch 2"], rng.randint(2, 3))
        rows = [[f"{rng.uniform(-9, 9):.2f}" for _ in names] for _ in range(6)]
        column = rng.randrange(len(names))
        rows[place][column] = odd
        if label:
            names = ["which", *names]
            rows = [[label.format(i), *row] for i, row in enumerate(rows)]
            column += 1
        delimiter = rng.choice(",;\t|")
        with open("t.csv", "w", newline="", encoding=rng.choice(["utf-8", "cp1252"])) as file:
            csv.writer(file, delimiter=delimiter).writerows([names, *rows])

        pick = rng.choice([names[column], str(column + 1)]).encode()
        if odd in words:
            with pytest.raises(ValueError, match=re.escape(f"'{odd}' is not a number")):
                convert("t.csv", columns=pick)
        else:
            expected = [np.nan if row[column] in gaps else float(row[column]) for row in rows]
            np.testing.assert_array_equal(convert("t.csv", columns=pick), expected)


def test_text_stays_text(convert):
    lines = [b"=1+1", b"@a,b", b'"\nEND\nX Quit', b"", b"#12"]
    saved(np.array(lines))
    with open(convert("in.npy", "out.csv"), newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["text", "'=1+1", "'@a,b", '"\nEND\nX Quit', "", "'#12"]
    assert "\nX" not in Path(convert("in.npy", "out.itx")).read_text()
    for name in ("out.csv", "out.itx"):
        assert [bytes(row).rstrip(b"\0") for row in convert(name, like="in.npy")] == lines

    saved(np.zeros(1, [("=cmd()", "i1"), ("a;Quit", "i1"), ("A_quit", "i1")]))
    assert Path(convert("in.npy", "out.csv")).read_text().startswith('"\'=cmd()","a;Quit",A_quit\n')
    words = Path(convert("in.npy", "out.itx")).read_text().split()
    assert words[2::5] == ["wave_cmd__", "a_Quit", "A_quit_2"]


def test_ibw_layout_and_update(convert):
    values = sample("f4", (2, 3))
    wave = Path(convert(saved(values), "first.ibw"))
    data = bytearray(wave.read_bytes())
    assert sum(struct.unpack_from("<192H", data)) % 65536 == 0
    assert struct.unpack_from("<h2xi", data) == (5, 320 + 24)
    assert struct.unpack_from("<ih8xh6s", data, 76) == (6, 2, 1, b"first\0")
    assert struct.unpack_from("<4i", data, 132) == (3, 2, 0, 0)
    assert data[384:] == values.tobytes()

    struct.pack_into("<2d", data, 148, 0.5, 0.25)
    struct.pack_into("<Hiii", data, 2, 0, 320 + 24, 0, 4)
    struct.pack_into("<H", data, 2, -sum(struct.unpack_from("<192H", data)) % 65536)
    Path("second.ibw").write_bytes(data + b"note")
    data = Path(convert(saved(np.zeros((5, 3))), "second.ibw")).read_bytes()
    assert data[92:98] == b"first\0"
    assert struct.unpack_from("<2d", data, 148) == (0.5, 1)
    assert data[384:] == bytes(120) + b"note"


@pytest.mark.skipif(not IGOR.exists(), reason="the public Igor samples are not here")
def test_igor_samples(convert):
    for name, facts in json.loads((IGOR / "expected.json").read_text()).items():
        if facts["npnts"] and facts["shape"] == [0]:
            with pytest.raises(ValueError, match="formula"):
                convert(IGOR / name)
            continue
        values = convert(IGOR / name)
        if facts["dtype"] == "text":
            assert [bytes(row).rstrip(b"\0").decode() for row in values] == facts["first"]
            continue
        assert (values.dtype, list(values.shape[::-1])) == (facts["dtype"], facts["shape"])
        assert values.ravel()[:6].tolist() == facts["first"]
        assert values.sum(dtype=float) == pytest.approx(facts["sum"], rel=1e-12)
        if values.ndim == 2:
            np.testing.assert_array_equal(convert(IGOR / name, columns=b"2"), values[1])


KERNELS = """
typedef struct { char tag; float3 pos; float3 path[2]; ulong id; } Body;
kernel void bodies(global const Body *in, global Body *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
    out[get_global_id(0)].path[1].z += 1;
}
kernel void twice(global const float3 *in, global float3 *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
"""


def test_device_structs_in_every_format(agoge):
    source = agoge.write("k.cl", KERNELS)
    bodies = np.zeros(3, [("id", "u8"), ("tag", "i1"), ("pos", "f4", 3), ("path", "f4", (2, 3))])
    for name in bodies.dtype.names:
        bodies[name] = sample("u8" if name == "id" else "i1", bodies[name].shape)
    chain = [saved(bodies), "a.csv", "a.json", "a.itx", "a.bin", "out.npy"]
    for before, after in itertools.pairwise(chain):
        agoge("run", source, "-k", "bodies", f"in={before}", "-o", f"out={after}")
    bodies["path"][:, 1, 2] += len(chain) - 1
    result = np.load("out.npy")
    assert result.dtype.names == ("tag", "pos", "path", "id")
    for name in bodies.dtype.names:
        np.testing.assert_array_equal(result[name], bodies[name])


UNIONS = """
typedef union { struct { float re, im; }; struct { float p, q; }; } Pair;
typedef struct {
    union { int i; float f; };
    union { struct { short a, b, c, d; }; short v[2]; };
    union { struct { double x, y; }; float w[3]; };
    union { float3 t; float u[4]; };
} Mixed;
kernel void pairs(global const Pair *in, global float *out) {
    out[get_global_id(0)] = in[get_global_id(0)].re + 10 * in[get_global_id(0)].q;
}
kernel void copy(global const Mixed *in, global Mixed *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
}
"""


def test_numbers_fill_each_place_of_a_union_once(agoge):
    run = ["run", agoge.write("k.cl", UNIONS), "-k"]
    for value in (saved(np.array([1 + 2j, 3 + 4j], "c8")), "1,2,3,4"):
        agoge(*run, "pairs", f"in={value}", "-o", "out=out.npy")
        assert np.load("out.npy").tolist() == [21, 43]
    assert "share their bytes" in agoge(*run, "copy", "in=1,2", status=2).stderr


def test_unions_survive_every_format(agoge):
    before = struct.pack("<i4h4x2d4f", -1, 1, 2, 3, 4, 0.1, -0.7, 5, 6, 7, 8)
    chain = [agoge.write("in.bin", before), "a.csv", "a.json", "a.itx", "a.npy", "out.bin"]
    source = agoge.write("k.cl", UNIONS)
    for old, new in itertools.pairwise(chain):
        agoge("run", source, "-k", "copy", f"in={old}", "-o", f"out={new}")
    assert Path("out.bin").read_bytes() == before
    assert np.load("a.npy").dtype.names == ("i", "v", "c", "d", "x", "y", "u")


def test_spreadsheet_columns_fill_vectors(agoge):
    table = "Messung 7;;;\r\nOrt;z;y;x\r\nKöln;3;2;1,5\r\nUlm;6;5;4\r\n".encode("cp1252")
    run = ["run", agoge.write("k.cl", KERNELS), "-k", "twice", f"in={agoge.write('T.CSV', table)}"]
    assert "T.CSV:3:1: error" in agoge(*run, status=2).stderr
    agoge(*run, "--columns", "in=x,y,z", "-o", "out=out.npy")
    assert np.load("out.npy").tolist() == [[3, 4, 6], [8, 10, 12]]


def test_digits_are_characters_only_for_a_symbol(agoge):
    text = agoge.write("t.txt", "1 2\n")
    kernel = "kernel void k(global uchar *a %s) { a[get_global_id(0)] += 0; }"
    source = agoge.write("k.cl", kernel % "")
    assert "holds numbers" in agoge("run", source, f"a={text}", status=2).stderr
    source = agoge.write("k.cl", kernel % "/*symbol*/")
    agoge("run", source, f"a={text}", "--expect", f"a={text}", "-o", "a=out.npy")
    assert np.load("out.npy").tobytes() == b"1 2\n"


def test_a_link_to_nothing_is_named_as_such(agoge):
    (agoge.folder / "a.npy").symlink_to("gone.npy")
    source = agoge.write("k.cl", "kernel void k(global int *a) {}")
    assert "links to 'gone.npy'" in agoge("run", source, "a=a.npy", status=2).stderr
