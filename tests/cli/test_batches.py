"""--each, against NumPy."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from conftest import BUILD, EXAMPLES
from PIL import Image
from scipy import ndimage

SOURCE = """
kernel void twice(global const float *in, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[i] = 2 * in[i]; }

kernel void add_to(global const float *in, global float *base)
{ size_t i = get_global_id(0); base[i] += in[i]; }

kernel void sum(global const int *in, /*size: 1*/ global int *total)
{ atomic_add(total, in[get_global_id(0)]); }

kernel void scale(float gain, global float *data) { data[get_global_id(0)] *= gain; }

kernel void moody(global const int *in, /*out*/ global int *out, ulong address)
{
    size_t i = get_global_id(0);
    if (in[i] == -1)
        *(volatile global int *)address = 1;
    while (((volatile global const int *)in)[i] == -2)
        ;
    out[i] = in[i];
}
"""

pytestmark = pytest.mark.skipif(
    not (any(BUILD.glob("*magick*.so")) and any(BUILD.glob("*tiff*.so"))),
    reason="built without the image modules",
)


@pytest.fixture
def each(agoge):
    agoge.write("k.cl", SOURCE)

    def each(kernel, *words, command="run", **options):
        return agoge(command, "k.cl", "-k", kernel, "--each", "in", *words, **options)

    return each


@pytest.fixture
def stack():
    return np.random.default_rng(6).integers(0, 120, (5, 6, 7)).astype(np.float32)


@pytest.fixture
def shots(agoge, stack):
    """The slices as files, whose natural order is not the alphabet's."""
    os.mkdir("shots")
    names = ["s1", "s2", "s09", "s10", "s100"]
    for name, picture in zip(names, stack, strict=True):
        tifffile.imwrite(f"shots/{name}.tif", picture.astype(np.uint8))
    return names


WRITERS = {
    "plain.npy": np.save,
    "swapped.npy": lambda path, a: np.save(path, a.astype(">i2")),
    "fortran.npy": lambda path, a: np.save(path, np.asfortranarray(a)),
    "packed.tif": lambda path, a: tifffile.imwrite(path, a.astype("u2"), compression="zlib"),
    "imagej.tif": lambda path, a: tifffile.imwrite(path, a, imagej=True, truncate=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_slices_are_collected_into_a_stack(each, stack, name):
    WRITERS[name](name, stack)
    each("twice", f"in={name}", "-o", "out=r.npy", "-o", "in=r.tif")
    np.testing.assert_array_equal(np.load("r.npy"), 2 * stack)
    np.testing.assert_array_equal(tifffile.imread("r.tif"), stack)


def test_generated_stacks_and_formats_that_are_held_whole(each):
    each("twice", "in=iota:4x3x2", "-o", "out=r.ibw")
    each("twice", "in=r.ibw", "-o", "out=r.npy")
    np.testing.assert_array_equal(np.load("r.npy"), 4 * np.arange(24).reshape(2, 3, 4))


def test_a_scalar_takes_each_number_of_a_list(agoge, each):
    done = agoge(*"run k.cl -k scale --each gain gain=1,2,5 data=1,2 -o data=r.npy".split())
    assert "data: float[2x3], saved to r.npy" in done.stdout
    assert "gain=5  data: 5 10" in done.stdout and "3 of 3 values done" in done.stdout
    np.testing.assert_array_equal(np.load("r.npy"), np.outer([1, 2, 5], [1, 2]))


def test_every_item_starts_from_fresh_values(each, stack):
    np.save("in.npy", stack)
    np.save("base.npy", stack[0])
    each("add_to", "in=in.npy", "base=base.npy", "--iterations", 2, "-o", "base=r.npy")
    np.testing.assert_array_equal(np.load("r.npy"), stack[0] + 2 * stack)


def test_other_inputs_are_read_once(agoge, each, stack):
    np.save("in.npy", stack)
    os.mkfifo("once.bin")
    stack[0].tofile("base.bin")
    with subprocess.Popen(["cp", "base.bin", "once.bin"]):
        each("add_to", "in=in.npy", "base=once.bin", "-o", "base=r.npy")
    np.testing.assert_array_equal(np.load("r.npy").reshape(stack.shape), stack[0] + stack)


def test_small_results_are_shown_for_each_item(agoge, each, stack):
    np.save("in.npy", stack.astype(np.int32))
    sums = stack.sum(axis=(1, 2)).astype(int)

    lines = each("sum", "in=in.npy", "-o", "total=r.npy").stdout.splitlines()
    report = agoge.json("run", "k.cl", "-k", "sum", "--each", "in", "in=in.npy")

    np.testing.assert_array_equal(np.load("r.npy"), sums)
    assert [f"slice {i}  total: {s}" for i, s in enumerate(sums)] == lines[2:7]
    assert report["each"] == {"name": "in", "count": 5, "failed": 0}
    assert [item["results"]["total"]["values"][0] for item in report["items"]] == list(sums)


@pytest.mark.parametrize("value", ["shots/*.tif", "shots", "file:shots/s{1,2,09,10,100}.tif"])
def test_files_go_in_natural_order(each, stack, shots, value):
    each("twice", f"in={value}", "-o", "out=r.tif", "-o", "in=f_%02d_%s.png")
    np.testing.assert_array_equal(tifffile.imread("r.tif"), 2 * stack)
    for i, name in enumerate(shots):
        np.testing.assert_array_equal(Image.open(f"f_{i:02}_{name}.png"), stack[i])


def test_bad_files_are_reported_and_the_rest_go_on(agoge, each, stack, shots):
    agoge.write("shots/s1.tif", b"II*\0broken")
    tifffile.imwrite("shots/s09.tif", np.ones((8, 8), np.uint8))

    done = each("twice", "in=shots/*.tif", "-o", "out=r.npy", "-o", "in={name}.npy", status=2)

    assert "2 of 5 files failed: shots/s1.tif, shots/s09.tif" in done.stderr
    assert "3 of 5 files done, 2 failed" in done.stdout
    stack[[0, 2]] = np.nan
    np.testing.assert_array_equal(np.load("r.npy"), 2 * stack)
    assert [os.path.exists(f"{name}.npy") for name in shots] == [False, True, False, True, True]


def test_a_crash_or_a_timeout_costs_one_item(agoge, each):
    np.save("in.npy", np.array([[1, 2], [-1, 0], [-2, 0], [3, 4]], np.int32))
    words = "run k.cl -k moody --each in in=in.npy address=8 --timeout 5 -o out=r.npy"
    report = agoge.json(*words.split(), "--unchecked", status=1)
    assert [item["status"] for item in report["items"]] == ["ok", "crashed", "timeout", "ok"]
    np.testing.assert_array_equal(np.load("r.npy"), [[1, 2], [0, 0], [0, 0], [3, 4]])


def test_an_interrupt_stops_and_keeps_the_old_stack(agoge, each):
    np.save("in.npy", np.array([[1, 2], [-2, 0], [3, 4]], np.int32))
    agoge.write("r.npy", "old")
    os.mkfifo("0.npy")
    words = "run k.cl -k moody --each in in=in.npy address=8 -o out=r.npy -o in=%d.npy"
    with subprocess.Popen([agoge.program, *words.split()]) as process:
        (agoge.folder / "0.npy").read_bytes()
        process.send_signal(signal.SIGINT)
    assert process.returncode != 0
    assert (agoge.folder / "r.npy").read_text() == "old"
    assert sorted(os.listdir()) == ["0.npy", "in.npy", "k.cl", "r.npy"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in=shots -o out=shots/%s.tif", "'shots/s1.tif' is an input"),
        ("in=shots -o out=link/s2.tif", "'link/s2.tif' is an input"),
        ("in=[sl]*/s1.tif -o out=%s.npy", "two results would be saved as 's1.npy'"),
        ("in=shots -o out=r.png", "-o out=out_%04d.png"),
        ("in=shots -o out=absent/%d.png", "the folder 'absent' does not exist"),
        ("in=shots -o outt=r.npy", "every file failed: --output: kernel 'twice' has no"),
        ("in=shots/*.png", "no file matches 'shots/*.png'"),
        ("in=random", "give it a shape"),
        ("", "it has no value"),
    ],
)
def test_mistakes_are_explained_and_nothing_is_written(each, shots, words, message):
    os.symlink("shots", "link")
    assert message in each("twice", *words.split(), status=2).stderr
    assert sorted(os.listdir()) == ["k.cl", "link", "shots"]


def test_args_plans_the_first_item(each, shots):
    done = each("twice", "in=shots", command="args")
    assert "'in' has 5 files; this is the plan for shots/s1.tif" in done.stderr
    assert "7x6" in done.stdout


@pytest.mark.parametrize("command", ["check", "bench", "tune", "export"])
def test_other_commands_refuse(agoge, each, command):
    assert "--each does not apply" in each("twice", command=command, status=2).stderr
    agoge.write("p.agoge", "[project]\nformat=1\nsource=k.cl\nkernel=twice\neach=in\n")
    folder = ["-o", "host"] if command == "export" else []
    assert "--each works only with" in agoge(command, "p.agoge", *folder, status=2).stderr


def test_a_project_runs_on_a_colour_stack(agoge):
    stack = np.random.default_rng(1).integers(0, 256, (3, 9, 11, 3), np.uint8)
    tifffile.imwrite("in.tif", stack, photometric="rgb")
    project = EXAMPLES / "edges" / "edges.agoge"

    agoge("run", project, "--each", "image", "image=in.tif", "-o", "edges=r.tif")

    weights = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]).reshape(1, 3, 3, 1)
    expected = abs(ndimage.correlate(stack.astype(int), weights, mode="nearest")).clip(max=255)
    np.testing.assert_array_equal(tifffile.imread("r.tif"), expected)


def test_a_warning_names_each_item_that_it_is_about(agoge):
    plates = np.zeros((3, 8, 8))
    plates[[0, 2], 0] = 1
    np.save("u.npy", plates)
    project = EXAMPLES / "poisson" / "poisson.agoge"

    messages = agoge("run", project, "--each", "u", "u=u.npy", "max_iterations=3").stderr

    warned = [f"slice {i}: loop 'solve' has not converged" in messages for i in range(3)]
    assert warned == [True, False, True]


@pytest.mark.parametrize(("name", "write"), [("npy", np.save), ("tif", tifffile.imwrite)])
def test_a_stack_is_never_held_whole(agoge, each, name, write):
    # A child's peak starts at its parent's, so a small process stands in between.
    meter = (
        "import os, sys; pid = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]);"
        "_, status, usage = os.wait4(pid, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
    )

    def peak_mib(count):
        write(f"in.{name}", np.ones((count, 512, 512), np.float32))
        words = f"run k.cl -k twice --each in in=in.{name} -o out=r.{name}".split()
        output = subprocess.check_output([sys.executable, "-c", meter, agoge.program, *words])
        return int(output.split()[-1]) / 1024

    peak_mib(5)  # builds
    assert peak_mib(160) < peak_mib(5) + 24


@pytest.mark.parametrize(
    ("iterations", "mean"), [(1, "3 slices)"), (2, "3 slices, 2 iterations each)")]
)
def test_the_time_says_what_it_is_the_mean_of(agoge, iterations, mean):
    source = agoge.write("k.cl", "kernel void k(global int *v) { v[get_global_id(0)]++; }")
    done = agoge("run", source, "--each", "v", "v=iota:4x3", "--iterations", iterations)
    assert f"(mean of {mean}" in done.stdout
