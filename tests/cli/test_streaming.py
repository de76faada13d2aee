"""Data larger than the device, against NumPy and SciPy. The device refuses what it cannot hold."""

import os

import h5py
import numpy as np
import pytest
import tifffile
from conftest import EXAMPLES
from scipy import ndimage
from test_drivers import quirks

RANDOM = np.random.default_rng(5)
SMALL = quirks(memory=1 << 20, largest_buffer=256 << 10)
HEIGHT, WIDTH = 1009, 301  # 1.2 MB of floats, in rows that no band's start is aligned to

SOURCE = """
kernel void stencil(global const float *in, /*out*/ global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * width + x] = in[max(y - 2, 0) * width + x] + in[min(y + 2, height - 1) * width + x] -
                         in[y * width + x];
}

kernel void twice(global const float *in, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[i] = 2 * in[i]; }

kernel void raise_high(global float *data, /*iteration*/ int round)
{ size_t i = get_global_id(0); if (data[i] > 50) data[i] += round + 1; }

kernel void places(/*out*/ global int *out)
{ out[get_global_id(0)] = get_group_id(0) + 3 * get_num_groups(0) + get_global_size(0); }

kernel void histogram(global const float *in, /*size: 100*/ global int *bins)
{ atomic_inc(&bins[(int)in[get_global_id(0)]]); }

kernel void look_up(global const float *in, global const float *table, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[i] = table[(int)in[i] * 500]; }

kernel void count_high(global const float *in, global int *count)
{ if (in[get_global_id(0)] > 98) atomic_inc(count); }

kernel void list_high(global const float *in, global int *next, global int *found)
{ int i = get_global_id(0); if (in[i] > 98) found[atomic_inc(next)] = i; }

kernel void ahead(global const float *in, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[i] = in[i + (in[i] < 0)]; }

kernel void scatter(global const float *in, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[(int)in[i]] = i; }

kernel void transpose(global const float *in, /*out*/ global float *out, int width, int height)
{ int x = get_global_id(0), y = get_global_id(1); out[x * height + y] = in[y * width + x]; }

kernel void from_first(global const float *in, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[i] = in[0] + in[i]; }

kernel void smear(global float *in)
{ size_t i = get_global_id(0); if (i > 0) in[i] += in[i - 1]; }
"""

SWEEPS = """
[project]
format=1
source=k.cl
results=u;bins
[values]
next=like:u
[formulas]
width=u.x
height=u.y
[sizes]
bins=100
[step count]
kernel=histogram
arg.in=u
global=len(u)
[loop sweeps]
steps=sweep
count=3
[step sweep]
kernel=stencil
arg.in=u
arg.out=next
swap=u;next
"""

LISTING = """
[project]
format=1
source=k.cl
results=found
[sizes]
count=1
next=1
found=count
[step count]
kernel=count_high
global=len(in)
[step list]
kernel=list_high
global=len(in)
"""


def stencil(a):
    return ndimage.correlate1d(a, [1, 0, -1, 0, 1], axis=0, mode="nearest")


@pytest.fixture
def data(agoge):
    agoge.write("k.cl", SOURCE)
    data = RANDOM.integers(0, 100, (HEIGHT, WIDTH)).astype(np.float32)
    np.save("in.npy", data)
    return data


@pytest.fixture
def run(agoge, data):
    def run(kernel, *words, command="run", env=SMALL, **options):
        return agoge(command, "k.cl", "-k", kernel, *words, env=env, **options)

    return run


@pytest.mark.parametrize(
    ("device", "excess"),
    [
        (quirks(largest_buffer=256 << 10), "in one buffer"),
        (quirks(memory=2 << 20), "in all"),
        (quirks(memory=48 << 10), "in all"),
    ],
)
def test_a_stencil_gets_its_halos(run, data, device, excess):
    done = run("stencil", "in=in.npy", "-o", "out=r.npy", env=device)
    np.testing.assert_array_equal(np.load("r.npy"), stencil(data))
    assert f"{excess}, so the data go through it in bands" in done.stderr
    assert "along y" in done.stdout


def test_data_that_fit_are_not_streamed(run, data):
    done = run("stencil", "in=in.npy", "-o", "out=r.npy", env=quirks(memory=4 << 20))
    np.testing.assert_array_equal(np.load("r.npy"), stencil(data))
    assert "band" not in (done.stdout + done.stderr).lower()


def write_hdf5(path, array):
    with h5py.File(path, "w") as file:
        file.create_dataset("scan/raw", data=array, chunks=True)


def read_hdf5(path):
    with h5py.File(path) as file:
        return file["out"][...]


FORMATS = {
    "chunks.h5": (write_hdf5, read_hdf5),
    "short.npy": (lambda path, a: np.save(path, a.astype(">i2")), np.load),
    "fortran.npy": (lambda path, a: np.save(path, np.asfortranarray(a)), np.load),
    "raw.bin": (lambda path, a: a.tofile(path), lambda path: np.fromfile(path, np.float32)),
    "strips.tif": (
        lambda path, a: tifffile.imwrite(path, a.astype("u2"), compression="zlib", rowsperstrip=50),
        tifffile.imread,
    ),
    "table.csv": (
        lambda path, a: np.savetxt(path, a, "%d", ","),
        lambda path: np.loadtxt(path, delimiter=","),
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_formats(run, data, name):
    write, read = FORMATS[name]
    write(name, data)
    run("twice", f"in={name}", "-o", f"out=r-{name}")
    np.testing.assert_array_equal(read(f"r-{name}").reshape(data.shape), 2 * data)


def test_iterations_change_a_file_in_place(run, data):
    run("raise_high", "data=in.npy", "--iterations", 3, "-o", "data=in.npy")
    np.testing.assert_array_equal(np.load("in.npy"), np.where(data > 50, data + 6, data))
    assert sorted(os.listdir()) == ["in.npy", "k.cl"]


def test_what_no_band_writes_keeps_its_first_value(run, data):
    run("raise_high", "data=in.npy", "--global", 200000, "--offset", 77, "-o", "data=r.npy")
    expected = data.ravel()
    expected[77:200077] += expected[77:200077] > 50
    np.testing.assert_array_equal(np.load("r.npy").ravel(), expected)


def test_a_kernel_sees_the_whole_grid(run):
    run("places", "out=zeros:400000", "--local", 100, "-o", "out=r.npy")
    np.testing.assert_array_equal(np.load("r.npy"), np.arange(400000) // 100 + 12000 + 400000)


def test_generated_values_are_those_of_one_launch(run):
    run("twice", "in=random:400009", "-o", "out=whole.npy", env={})
    run("twice", "in=random:400009", "--expect", "out=whole.npy", "--tolerance", 0)


def test_a_table_stays_on_the_device(run, data):
    table = RANDOM.random(50000, np.float32)
    np.save("table.npy", table)
    run("look_up", "in=in.npy", "table=table.npy", "-o", "out=r.npy")
    np.testing.assert_array_equal(np.load("r.npy"), table[data.astype(int) * 500])


def test_a_project_with_a_loop_a_swap_and_atomics(agoge, data):
    agoge.write("p.agoge", SWEEPS)
    agoge("run", "p.agoge", "u=in.npy", "-o", "u=u.npy", "-o", "bins=bins.npy", env=SMALL)
    np.testing.assert_array_equal(np.load("u.npy"), stencil(stencil(stencil(data))))
    np.testing.assert_array_equal(np.load("bins.npy"), np.bincount(data.astype(int).ravel()))


def test_a_size_that_the_run_decides(agoge, data):
    agoge.write("p.agoge", LISTING)
    agoge("run", "p.agoge", "in=in.npy", "-o", "found=r.npy", env=SMALL)
    np.testing.assert_array_equal(np.sort(np.load("r.npy")), np.flatnonzero(data > 98))


def test_declared_rows(agoge):
    image = RANDOM.integers(0, 256, (1200, 1000), np.uint8)
    np.save("in.npy", image)
    agoge("run", EXAMPLES / "edges/edges.agoge", "image=in.npy", "-o", "edges=r.npy", env=SMALL)
    expected = abs(ndimage.laplace(image.astype(int), mode="nearest")).clip(max=255)
    np.testing.assert_array_equal(np.load("r.npy"), expected)


PROJECTIONS = """
#define HEAD(k) kernel void k(global const ushort *in, global int *out, int w, int h, int d) \\
    { int x = get_global_id(0), y = get_global_id(1), r = 0;
#define TAIL out[y * w + x] = r; }

HEAD(brightest) for (int z = 0; z < d; z++) r = max(r, (int)in[(z * h + y) * w + x]); TAIL

int at(global const ushort *plane, int x, int y, int w, int h)
{ return plane[clamp(y, 0, h - 1) * w + x]; }

HEAD(halos) for (int z = 0; z < d; z++, in += w * h)
    r += at(in, x, y - 2, w, h) - 2 * at(in, x, y + 1, w, h); TAIL

HEAD(above) for (int z = 0, i = y * w + x; z < d; z++, i += w * h) r += in[y > 0 ? i - w : i]; TAIL

HEAD(tangled) for (int z = 0; z < d; z++) {
    int i = (z * h + y) * w + x, up = y > 3 ? i - 4 * w : i;
    r += in[x > 5 ? up : i + 1];
} TAIL

HEAD(ends) r = in[y * w + x] - in[(d - 1) * w * h + y * w + x]; TAIL

HEAD(pairs) for (int z = 0; z < d; z++) r += vload2(0, in + (z * h + y) * w + min(x, w - 2)).y; TAIL

HEAD(beyond) for (int z = 0; z < d + (in[y * w + x] == 9999); z++)
    r += in[(z * h + y) * w + x]; TAIL
"""


def project(agoge, kernel, stack, *words, name="stack.npy", **options):
    (tifffile.imwrite if name.endswith("tif") else np.save)(name, stack)
    d, h, w = stack.shape
    sizes = f"in={name} out=zeros:{w}x{h} w={w} h={h} d={d} --global {w}x{h} -o out=r.npy".split()
    source = agoge.write("p.cl", PROJECTIONS)
    return agoge("run", source, "-k", kernel, *sizes, *words, env=SMALL, **options)


@pytest.mark.parametrize(
    ("kernel", "name", "words", "reference"),
    [
        ("brightest", "s.tif", [], lambda a: a.max(0)),
        ("brightest", "s.npy", ["--unchecked"], lambda a: a.max(0)),
        (
            "halos",
            "s.npy",
            [],
            lambda a: ndimage.correlate1d(a.sum(0), [1, 0, 0, -2, 0], 0, mode="nearest"),
        ),
        ("above", "s.npy", [], lambda a: a.sum(0)[np.maximum(np.arange(-1, 256), 0)]),
        ("ends", "s.npy", [], lambda a: a[0] - a[-1]),
        ("pairs", "s.npy", [], lambda a: a.sum(0)[:, np.minimum(np.arange(1, 302), 300)]),
    ],
)
def test_a_projection_gets_a_strip_of_each_slice(agoge, kernel, name, words, reference):
    stack = RANDOM.integers(0, 4096, (11, 257, 301), np.uint16)
    assert "along y" in project(agoge, kernel, stack, *words, name=name).stdout
    np.testing.assert_array_equal(np.load("r.npy"), reference(stack.astype(int)))


def test_a_projection_that_goes_past_the_last_slice_is_caught(agoge):
    stack = np.ones((11, 257, 301), np.uint16)
    stack[0, 200, 7] = 9999
    done = project(agoge, "beyond", stack, status=1)
    assert f"read in[{stack.size + 200 * 301 + 7}], past the end" in done.stderr


def test_a_read_that_misses_its_strip_stops_the_run(agoge):
    done = project(agoge, "tangled", np.ones((11, 257, 301), np.uint16), "--unchecked", status=1)
    assert "outside the part of 'in'" in done.stderr
    assert not os.path.exists("r.npy")


def test_a_transpose_reads_strips_of_rows(run, data):
    assert "along x" in run("transpose", "in=in.npy", "-o", "out=r.npy").stdout
    np.testing.assert_array_equal(np.load("r.npy").reshape(WIDTH, HEIGHT), data.T)


def test_an_overrun_in_the_last_band_is_caught(run, data):
    data[-1, -1] = -1
    np.save("in.npy", data)
    done = run("ahead", "in=in.npy", "--global", data.size, "-o", "out=r.npy", status=1)
    assert f"read in[{data.size}], past the end" in done.stderr
    assert not os.path.exists("r.npy")


@pytest.mark.parametrize(
    ("kernel", "reason"),
    [
        ("scatter", "where it writes 'out' is not known before it runs"),
        ("from_first", "even the narrowest band reads 'in' over a range of"),
        ("smear", "one band may read a part of 'in' that another writes"),
    ],
)
def test_a_kernel_that_cannot_be_split_is_refused(run, kernel, reason):
    words = ["in=in.npy"] + ["out=like:in"] * (kernel == "scatter")
    message = f"kernel '{kernel}' cannot be split into bands: {reason}"
    assert message in run(kernel, *words, status=2).stderr
    assert message in run(kernel, *words, command="args").stderr


@pytest.mark.parametrize("command", ["check", "bench", "profile"])
def test_tools_refuse(run, command):
    assert "only a plain run" in run("twice", "in=in.npy", command=command, status=2).stderr


def test_a_disk_that_is_too_small_is_found_at_once(run):
    disk = os.statvfs(".")
    count = disk.f_bavail * disk.f_frsize
    words = ["twice", f"in=ones:{count}", "--global", count, "-o", "out=r.npy"]
    assert "free; save it elsewhere" in run(*words, env={}, status=2).stderr


@pytest.mark.parametrize(
    ("name", "write"), [("npy", np.save), ("tif", tifffile.imwrite), ("h5", write_hdf5)]
)
def test_the_host_holds_only_bands(agoge, run, name, write):
    def peak_mib(count):
        write(f"big.{name}", np.ones((count, 512, 512), np.float32))
        words = f"run k.cl -k twice in=big.{name} -o out=r.{name}".split()
        return agoge.peak_mib(*words, env=quirks(memory=16 << 20))

    peak_mib(20)  # builds
    assert peak_mib(200) < peak_mib(80) + 24


def test_a_selection_streams_and_keeps_its_calibration(run):
    data = RANDOM.integers(0, 999, (9, 2, 200, 301), np.uint16)
    scales = {"axes": "ZCYX", "spacing": 2.5, "unit": "um"}
    tifffile.imwrite("in.tif", data, imagej=True, resolution=(4, 4), metadata=scales)
    assert "bands" in run("twice", "in=in.tif", "--select", "in=c:1", "-o", "out=r.tif").stderr
    with tifffile.TiffFile("r.tif") as result:
        np.testing.assert_array_equal(result.asarray(), 2 * data[:, 1])
        assert (result.imagej_metadata["spacing"], result.pages[0].resolution) == (2.5, (4, 4))


def test_the_files_of_a_batch_stream(run, data):
    np.save("in2.npy", data[:900])
    run("stencil", "--each", "in", "in=in*.npy", "-o", "out=r-%s.npy")
    np.testing.assert_array_equal(np.load("r-in.npy"), stencil(data))
    np.testing.assert_array_equal(np.load("r-in2.npy"), stencil(data[:900]))
    run("stencil", "--each", "in", "in=in2*.npy", "-o", "out=all.npy")
    np.testing.assert_array_equal(np.load("all.npy"), [stencil(data[:900])])


@pytest.mark.parametrize(
    ("element", "shape"), [("float4", (90000, 4)), ("float2", (400002,)), ("float3", (300, 900))]
)
def test_numbers_become_vectors(agoge, element, shape):
    text = """kernel void k(global const T *in, global T *out)
    { out[get_global_id(0)] = -in[get_global_id(0)]; }"""
    numbers = RANDOM.integers(0, 999, shape, np.int16)
    np.save("in.npy", numbers)
    words = [f"-DT={element}", "in=in.npy", "-o", "out=r.npy"]
    assert "bands" in agoge("run", agoge.write("v.cl", text), *words, env=SMALL).stderr
    np.testing.assert_array_equal(np.load("r.npy").reshape(shape), -numbers)
