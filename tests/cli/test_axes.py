"""Selections, and the axes and calibration that results get from their inputs."""

import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import tifffile
from conftest import BUILD
from PIL import Image

sys.path.insert(0, str(BUILD / "bindings" / "python"))
import agoge as library  # noqa: E402

RANDOM = np.random.default_rng(19)
ARGUMENTS = "global const float *in, global float *out"
IDS = "int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
KERNELS = {
    "twice": f"({ARGUMENTS}) {{ size_t i = get_global_id(0); out[i] = 2 * in[i]; }}",
    "project": f"""({ARGUMENTS}, int w, int h, int d) {{
        int x = get_global_id(0), y = get_global_id(1);
        float most = 0;
        for (int z = 0; z < d; z++) most = max(most, in[(z * h + y) * w + x]);
        out[y * w + x] = most; }}""",
    "project_flat": f"""({ARGUMENTS}, int n, int d) {{
        int i = get_global_id(0);
        float most = 0;
        for (int z = 0; z < d; z++) most = max(most, in[z * n + i]);
        out[i] = most; }}""",
    "project_atomic": f"""(global const int *in, global int *out, int w, int h) {{ {IDS}
        atomic_max(&out[y * w + x], in[(z * h + y) * w + x]); }}""",
    "project_channels": f"""({ARGUMENTS}, int w, int h, int n, int d) {{ {IDS}
        float most = 0;
        for (int k = 0; k < d; k++) most = max(most, in[((k * n + z) * h + y) * w + x]);
        out[(z * h + y) * w + x] = most; }}""",
    "side_view": f"""({ARGUMENTS}, int w, int h) {{
        int x = get_global_id(0), z = get_global_id(1);
        float sum = 0;
        for (int y = 0; y < h; y++) sum += in[(z * h + y) * w + x];
        out[z * w + x] = sum; }}""",
    "slope_x": f"""({ARGUMENTS}, int w, int h) {{ {IDS}
        int row = (z * h + y) * w;
        out[row + x] = in[row + min(x + 1, w - 1)] - in[row + max(x - 1, 0)]; }}""",
    "slope_z": f"""({ARGUMENTS}, int w, int h, int d) {{ {IDS}
        out[(z * h + y) * w + x] = in[(min(z + 1, d - 1) * h + y) * w + x] -
                                   in[(max(z - 1, 0) * h + y) * w + x]; }}""",
    "transpose": f"""({ARGUMENTS}, int w, int h) {{
        int x = get_global_id(0), y = get_global_id(1);
        out[x * h + y] = in[y * w + x]; }}""",
    "transpose_tiles": f"""({ARGUMENTS}, int w, int h) {{
        local float tile[4][4];
        int x = get_local_id(0), y = get_local_id(1);
        int left = get_group_id(0) * 4, top = get_group_id(1) * 4;
        tile[y][x] = in[(top + y) * w + left + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[(left + y) * h + top + x] = tile[x][y]; }}""",
    "bin": f"""({ARGUMENTS}) {{
        int x = get_global_id(0), y = get_global_id(1), i = 2 * y * 12 + 2 * x;
        out[y * 6 + x] = in[i] + in[i + 1] + in[i + 12] + in[i + 13]; }}""",
    "spectrum": f"""({ARGUMENTS}, int w) {{
        int k = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int x = 0; x < w; x++) sum += in[y * w + x] * cospi(2.0f * k * x / w);
        out[y * w + k] = sum; }}""",
    "histogram": """(global const int *in, global int *out) {
        atomic_inc(&out[in[get_global_id(0)] % 144]); }""",
    "add": f"""({ARGUMENTS}, global const float *other) {{
        size_t i = get_global_id(0); out[i] = in[i] + other[i]; }}""",
    "soften": """(read_only image2d_t in, write_only image2d_t out) {
        const sampler_t near = CLK_ADDRESS_CLAMP_TO_EDGE;
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, p, read_imagef(in, near, p - 1) + read_imagef(in, near, p + 1)); }""",
}
X, Y, Z, T = 0.125, 0.25, 0.7, 2.5


@pytest.fixture
def stack(agoge):
    for name, text in KERNELS.items():
        agoge.write(f"{name}.cl", f"kernel void {name}_{text}")
    values = RANDOM.integers(0, 1000, (3, 5, 2, 12, 12)).astype("u2")
    about = {"axes": "TZCYX", "unit": "um", "spacing": Z, "finterval": T}
    tifffile.imwrite("in.tif", values, imagej=True, resolution=(1 / X, 1 / Y), metadata=about)
    return values.astype("f4")


def run(agoge, kernel, selection, *words, **options):
    selecting = ["--select", f"in={selection}"] if selection else []
    return agoge(
        "run", f"{kernel}.cl", "in=in.tif", *selecting, "-o", "out=out.tif", *words, **options
    )


def describe(path="out.tif"):
    """The axes, and the steps along x, y, z and t as Fiji has them."""
    with tifffile.TiffFile(path) as file:
        about, tags = file.imagej_metadata or {}, file.pages[0].tags
        fractions = [tags.valueof(f"{axis}Resolution", (1, 1)) for axis in "XY"]
        units = [about.get(f"{axis}unit", about.get("unit")) for axis in "xy"]
        plane = [
            b / a if unit == "um" else None for (a, b), unit in zip(fractions, units, strict=True)
        ]
        return file.series[0].axes, *plane, about.get("spacing"), about.get("finterval")


def test_a_whole_hyperstack_keeps_its_axes(agoge, stack):
    run(agoge, "twice", None)
    assert describe() == ("TZCYX", X, Y, Z, T)
    np.testing.assert_array_equal(tifffile.imread("out.tif"), 2 * stack)


@pytest.mark.parametrize(
    ("kernel", "selection", "words", "axes", "expected"),
    [
        ("twice", "z:1-3,c:1", "", ("TZYX", X, Y, Z, T), lambda a: 2 * a[:, 1:4, 1]),
        ("twice", "t:0,c:0,x:0-2", "", ("ZYX", X, Y, Z, None), lambda a: 2 * a[0, :, 0, :, :3]),
        ("project", "t:1,c:1", "", ("YX", X, Y, None, None), lambda a: a[1, :, 1].max(0)),
        ("project_flat", "t:1,c:1", "n=144", ("YX", X, Y, None, None), lambda a: a[1, :, 1].max(0)),
        ("project", "flat", "", ("YX", X, Y, None, None), lambda a: a.max((0, 1, 2))),
        ("project_channels", "t:2", "", ("CYX", X, Y, None, None), lambda a: a[2].max(0)),
        ("side_view", "t:0,c:0", "", ("YX", X, Z, None, None), lambda a: a[0, :, 0].sum(1)),
        ("slope_x", None, "", ("TZCYX", X, Y, Z, T), None),
        ("slope_z", "t:0,c:0", "", ("ZYX", X, Y, Z, None), None),
        ("transpose", "t:0,z:0,c:0", "", ("YX", Y, X, None, None), lambda a: a[0, 0, 0].T),
        (
            "transpose_tiles",
            "t:0,z:0,c:0",
            "--local 4x4 --global 12x12 w=12 h=12 out=zeros:12x12",
            ("YX", Y, X, None, None),
            lambda a: a[0, 0, 0].T,
        ),
        (
            "bin",
            "t:0,z:0,c:0",
            "out=zeros:6x6 --global 6x6",
            ("YX", 2 * X, 2 * Y, None, None),
            None,
        ),
        ("spectrum", "t:0,z:0,c:0", "", ("YX", None, Y, None, None), None),
        ("histogram", "t:0,z:0,c:0", "out=zeros:12x12", ("YX", None, None, None, None), None),
        ("soften", "t:0,z:0,c:0", "", ("YX", X, Y, None, None), None),
        ("soften", "t:0,z:0,c:0", "--resize in=6x3", ("YX", 2 * X, 4 * Y, None, None), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_calibration(agoge, stack, kernel, selection, words, axes, expected):
    run(agoge, kernel, selection, *words.split())
    assert describe() == axes
    if expected:
        np.testing.assert_array_equal(tifffile.imread("out.tif"), expected(stack))


ROW = "int x = get_global_id(0), y = get_global_id(1); global float *row = in + y * 12;"
IN_PLACE = {
    "scaled": ("12x12", X, Y, "row[x] *= 2;"),
    "unrolled": ("6x12", X, Y, "row[2 * x] *= 2; row[2 * x + 1] = sqrt(row[2 * x + 1]);"),
    "summed up": ("1x12", X, Y, "for (int i = 1; i < 12; i++) row[i] += row[i - 1];"),
    "edges": ("1x12", X, Y, "row[0] = row[10]; row[11] = row[1];"),
    "painted": ("12x1", X, Y, "in[(int)in[x] % 100 + 12] = 0;"),
    "butterfly": ("6x12", None, Y, "float t = row[x + 6]; row[x + 6] = row[x] - t; row[x] += t;"),
    "mirrored": ("6x12", None, Y, "float t = row[x]; row[x] = row[11 - x]; row[11 - x] = t;"),
    "transposed": (
        "12x12",
        None,
        None,
        "if (x < y) { float t = row[x]; row[x] = in[x * 12 + y]; in[x * 12 + y] = t; }",
    ),
    "spectrum": (
        "1x12",
        None,
        Y,
        """float sums[12] = {0};
        for (int k = 0; k < 12; k++)
            for (int i = 0; i < 12; i++) sums[k] += row[i] * cospi(k * i / 6.0f);
        for (int k = 0; k < 12; k++) row[k] = sums[k];""",
    ),
    "spectrum of a group": (
        "12x12 --local 12x1",
        None,
        Y,
        """local float own[12]; float sum = 0;
        own[x] = row[x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 12; i++) sum += own[i] * cospi(x * i / 6.0f);
        row[x] = sum;""",
    ),
    "stages": (
        "1x12",
        None,
        Y,
        """for (int n = 1; n < 4; n *= 2)
            for (int first = 0; first < 12; first += 2 * n)
                for (int i = first; i < first + n; i++) {
                    float a = row[i], b = row[i + n];
                    row[i] = a + b; row[i + n] = a - b; }""",
    ),
}


@pytest.mark.parametrize("name", IN_PLACE)
def test_in_place_only_axes_along_which_nothing_moves_stay(agoge, stack, name):
    grid, x, y, text = IN_PLACE[name]
    agoge.write("k.cl", f"kernel void k(global float *in) {{ {ROW} {text} }}")
    words = f"in=in.tif --select in=t:0,z:0,c:0 -o in=out.tif --global {grid}"
    agoge("run", "k.cl", *words.split())
    assert describe()[1:3] == (x, y)


def test_fiji_does_not_take_the_unit_of_z_for_that_of_x(agoge, stack):
    text = """float sum = 0;
        for (int i = 0; i < 12; i++) sum += in[(z * 12 + y) * 12 + i] * cospi(x * i / 6.0f);
        out[(z * 12 + y) * 12 + x] = sum;"""
    agoge.write("k.cl", f"kernel void k({ARGUMENTS}) {{ {IDS} {text} }}")
    run(agoge, "k", "t:0,c:0")
    with tifffile.TiffFile("out.tif") as file:
        units = [file.imagej_metadata[key] for key in ("unit", "yunit", "zunit", "spacing")]
    assert units == ["pixel", "um", "um", Z]


def test_uneven_coordinates_are_not_given_to_a_mirror_image(agoge):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("lat", 5)
        file.createVariable("lat", "f4", "lat")[:] = [1, 2, 4, 8, 16]
        file.createVariable("v", "f4", "lat")[:] = range(5)
    for name, index in ("same", "i"), ("out", "4 - i"):
        text = f"int i = get_global_id(0); out[i] = in[{index}];"
        agoge.write("k.cl", f"kernel void k({ARGUMENTS}) {{ {text} }}")
        agoge("run", "k.cl", "in=a.nc:v", "--global", "5", "-o", f"out=a.nc:{name}")
    with netCDF4.Dataset("a.nc") as file:
        assert (file["same"].dimensions, file["out"].dimensions) == (("lat",), ("dim_0",))


def test_inputs_that_disagree_give_no_calibration(agoge, stack):
    about = {"unit": "um"}
    tifffile.imwrite("b.tif", stack[0, 0, 0], imagej=True, resolution=(3, 1 / Y), metadata=about)
    run(agoge, "add", "t:0,z:0,c:0", "other=b.tif")
    assert describe() == ("YX", None, Y, None, None)


@pytest.mark.parametrize(
    ("kernel", "selection", "words"),
    [
        ("project", None, ""),
        ("project", "t:0", ""),
        ("project", "c:0", "w=12 h=12 d=15"),
        ("project", "t:0", "w=12 h=12 d=5 --global 12x12"),
        ("project_flat", "t:0", "n=144"),
        ("project_atomic", "t:0", "out=fill:0"),
        ("slope_z", "c:1", ""),
        ("slope_z", "t:1", "w=12 h=12 d=10"),
    ],
)
def test_channels_and_time_are_never_taken_for_depth(agoge, stack, kernel, selection, words):
    done = run(agoge, kernel, selection, *words.split(), status=2)
    assert "would mix their planes" in done.stderr
    assert "--select" in done.stderr


PROJECT = """[project]
format=1
source=both.cl
select.in={selection}
output.top=top.tif

[values]
in=in.tif

[step slope]
kernel=slope_x_
arg.out=middle

[step project]
kernel=project_
arg.in=middle
arg.out=top
"""


def test_a_project(agoge, stack):
    agoge.write(
        "both.cl", "".join(f"kernel void {k}_{KERNELS[k]}\n" for k in ("slope_x", "project"))
    )
    agoge("run", agoge.write("p.agoge", PROJECT.format(selection="t:1,c:0")))
    assert describe("top.tif") == ("YX", X, Y, None, None)
    done = agoge("run", "p.agoge", "--select", "in=t:1", status=2)
    assert "axes c and z of 'middle'" in done.stderr


def test_saving_over_the_input(agoge, stack):
    agoge("run", "twice.cl", "in=in.tif", "-o", "out=in.tif")
    assert describe("in.tif") == ("TZCYX", X, Y, Z, T)
    done = agoge("run", "twice.cl", "in=in.tif", "--select", "in=c:0", "-o", "out=in.tif", status=2)
    assert "holds more than the result would" in done.stderr
    run(agoge, "twice", "t:0,z:0,c:0")
    done = agoge("run", "spectrum.cl", "in=out.tif", "-o", "out=out.tif", status=2)
    assert "the calibration of its axis 'x'" in done.stderr


def test_args_lists_the_axes(agoge, stack):
    said = agoge("args", "twice.cl", "in=in.tif", "--select", "in=c:0,z:1-2").stdout
    assert "x (12), y (12), z (2) and t (3)" in " ".join(said.split())


def test_a_selection_needs_a_file(agoge, stack):
    done = agoge("run", "twice.cl", "in=random:4x4", "--select", "in=x:1", status=2)
    assert "--select picks from a file" in done.stderr


def test_python(agoge, stack):
    program = library.load("project.cl")
    for selection in "t:1,c:0,z:1-3", {"t": 1, "c": 0, "z": range(1, 4)}:
        result = program(in_=Path("in.tif"), select={"in_": selection})
        np.testing.assert_array_equal(result["out"], stack[1, 1:4, 0].max(0))
    result = program(stack[0, :, 0], select={"in": "z:2-"})
    np.testing.assert_array_equal(result["out"], stack[0, 2:, 0].max(0))
    with pytest.raises(library.Error, match=r"c \(2\), z \(5\) and t \(3\).* select="):
        program(in_="in.tif")


def test_a_batch_stacks_its_results_on_the_same_axes(agoge, stack):
    run(agoge, "project", "c:1", "--each", "in:t")
    assert describe() == ("TYX", X, Y, None, T)
    np.testing.assert_array_equal(tifffile.imread("out.tif"), stack[:, :, 1].max(1))


def test_frames_are_times_and_a_movie_picks_its_plane(agoge, stack):
    words = (
        "--iterations 2 --frames out=all.tif --frames in=all.h5 --view in=grey,c:1,z:2 -o in=m.gif"
    )
    run(agoge, "twice", "t:0", *words.split())
    assert describe("all.tif") == ("TZCYX", X, Y, Z, None)
    with h5py.File("all.h5") as file:
        np.testing.assert_array_equal(file["in"], [stack[0]] * 2)
    shown = np.asarray(Image.open("m.gif").convert("L").resize((12, 12), Image.NEAREST))
    assert np.corrcoef(shown.ravel(), stack[0, 2, 1].ravel())[0, 1] > 0.9
