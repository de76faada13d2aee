"""--each, against NumPy."""

import csv
import os
import signal
import subprocess

import h5py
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

kernel void masked(global const float *in, global const float *mask, /*out*/ global float *out)
{ size_t i = get_global_id(0); out[i] = in[i] * mask[i]; }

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
    def peak_mib(count):
        write(f"in.{name}", np.ones((count, 512, 512), np.float32))
        words = f"run k.cl -k twice --each in in=in.{name} -o out=r.{name}".split()
        return agoge.peak_mib(*words)

    peak_mib(5)  # builds
    assert peak_mib(160) < peak_mib(5) + 24


@pytest.mark.parametrize(
    ("iterations", "mean"), [(1, "3 slices)"), (2, "3 slices, 2 iterations each)")]
)
def test_the_time_says_what_it_is_the_mean_of(agoge, iterations, mean):
    source = agoge.write("k.cl", "kernel void k(global int *v) { v[get_global_id(0)]++; }")
    done = agoge("run", source, "--each", "v", "v=iota:4x3", "--iterations", iterations)
    assert f"(mean of {mean}" in done.stdout


def read_table(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def stacks(agoge, stack):
    """Two stacks of different depth, in a folder."""
    os.mkdir("stacks")
    parts = {"stacks/a2.tif": stack[:2], "stacks/a10.tif": stack[2:]}
    for path, part in parts.items():
        tifffile.imwrite(path, part, photometric="minisblack")
    return parts


@pytest.mark.parametrize(("axis", "numpy_axis"), [("x", 2), ("y", 1), ("2", 0)])
def test_a_chosen_axis(agoge, each, stack, axis, numpy_axis):
    np.save("in.npy", stack)
    agoge(*f"run k.cl -k twice --each in:{axis} in=in.npy -o out=r.npy".split())
    np.testing.assert_array_equal(np.load("r.npy"), 2 * np.moveaxis(stack, numpy_axis, 0))


def test_the_axes_of_a_hyperstack(agoge, each):
    data = np.random.default_rng(2).integers(0, 99, (4, 3, 2, 6, 7)).astype(np.uint16)
    scales = {"axes": "TZCYX", "finterval": 0.5, "spacing": 2.5, "unit": "um"}
    tifffile.imwrite("in.tif", data, imagej=True, metadata=scales)

    agoge(*"run k.cl -k sum --each in:t --select in=c:1 in=in.tif -o total=t.npy".split())
    np.testing.assert_array_equal(np.load("t.npy"), data[:, :, 1].sum(axis=(1, 2, 3)))

    agoge(*"run k.cl -k sum --each in:t:c in=*.tif -o total=t.csv".split())
    sums = data.sum(axis=(1, 3, 4))
    rows = [["in.tif", 2 * t + c, t, c, sums[t, c]] for t, c in np.ndindex(sums.shape)]
    header = ["file", "slice", "t", "c", "total"]
    assert read_table("t.csv") == [header, *[list(map(str, row)) for row in rows]]

    each("twice", "in=in.tif", "-o", "out=r.tif")
    with tifffile.TiffFile("r.tif") as result:
        np.testing.assert_array_equal(result.asarray(), 2 * data)
        assert result.series[0].axes == "TZCYX"
        assert (result.imagej_metadata["finterval"], result.imagej_metadata["spacing"]) == (
            0.5,
            2.5,
        )


def test_the_slices_of_every_stack_in_a_folder(agoge, each, stack, stacks):
    words = "run k.cl -k twice --each in:slice in=stacks -o out=%s.npy -o in=all.npy".split()
    report = agoge.json(*words)

    np.testing.assert_array_equal(np.load("all.npy"), stack)
    np.testing.assert_array_equal(np.load("a2.npy"), 2 * stack[:2])
    np.testing.assert_array_equal(np.load("a10.npy"), 2 * stack[2:])
    places = [(path, z) for path, part in stacks.items() for z in range(len(part))]
    assert [(item["file"], item["slice"]) for item in report["items"]] == places


def test_a_bad_stack_costs_only_its_own_rows(agoge, each, stacks):
    agoge.write("stacks/a3.tif", b"II*\0broken")
    done = agoge(*"run k.cl -k sum --each in:z in=stacks -o total=r.csv".split(), status=2)

    assert "1 of 6 slices failed: stacks/a3.tif" in done.stderr
    assert "'r.csv' has no rows for a slice that failed" in done.stderr
    assert read_table("r.csv")[1:] == [
        [path, str(z), str(int(image.sum()))]
        for path, part in stacks.items()
        for z, image in enumerate(part)
    ]


def test_results_of_differing_length_make_one_table(agoge, each):
    columns = {"=a.npy": [1, 2], 'b,"c".npy': [3, 4], "d.npy": [5, 6, 7]}
    for name, column in columns.items():
        np.save(name, column)
    each("twice", "in=*.npy", "-o", "out=r.csv")

    # A spreadsheet would run a cell that starts with =.
    rows = [[n.replace("=", "'="), str(2 * x)] for n, column in columns.items() for x in column]
    assert read_table("r.csv") == [["file", "out"], *rows]


def test_results_that_are_alike_stay_a_plain_list(each, stack):
    np.save("in.npy", stack)
    each("sum", "in=in.npy", "-o", "total=r.csv")
    np.testing.assert_array_equal(np.loadtxt("r.csv"), stack.sum(axis=(1, 2)))


@pytest.mark.parametrize(
    "words",
    [
        "--each mask in=in.npy mask=mask.npy",
        "--each mask in=shots mask=masks",
        "--each mask in=shots mask=mask.npy",
    ],
)
def test_two_values_go_in_step(each, stack, shots, words):
    masks = stack[::-1] > 60
    np.save("in.npy", stack)
    np.save("mask.npy", masks)
    os.mkdir("masks")
    for name, mask in zip(shots, masks, strict=True):
        np.save(f"masks/{name}_mask.npy", mask)
    each("masked", *words.split(), "-o", "out=r.npy")
    np.testing.assert_array_equal(np.load("r.npy"), stack * masks)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in,mask in=stacks mask=iota:7x6x5", "'in' has 2 items, but 'mask' has 5"),
        ("in:z,mask in=stacks mask=stacks", "'stacks/a2.tif' makes 2 items, but 'stacks/a2.tif' m"),
        ("in,mask in=stacks mask=masks", "would go with 'masks/a11.npy', and not with 'masks/a10"),
        ("in:t in=stacks/a2.tif", "there is no axis 't'"),
        ("in,in in=stacks", "it is named twice"),
        ("in=stacks", "write image, image:z for an axis"),
    ],
)
def test_items_that_do_not_go_together(agoge, each, stack, stacks, words, message):
    os.mkdir("masks")
    for name in "a10", "a11":
        np.save(f"masks/{name}.npy", stack)
    assert (
        message in agoge("run", "k.cl", "-k", "masked", "--each", *words.split(), status=2).stderr
    )


def test_files_pair_by_what_tells_them_apart(each, stack):
    words = "--each mask in=raw*.npy mask=*mask.npy -o out=r.npy".split()
    for number, plane in zip((1, 2, 10), stack, strict=False):
        np.save(f"raw_{number}_c1.npy", plane)
        np.save(f"{number:02}_mask.npy", plane > 60)
    each("masked", *words)
    np.testing.assert_array_equal(np.load("r.npy"), (stack * (stack > 60))[:3])

    os.rename("02_mask.npy", "03_mask.npy")
    done = each("masked", *words, status=2)
    assert "'raw_2_c1.npy' would go with '03_mask.npy'" in done.stderr


@pytest.mark.parametrize(("axes", "shape"), [("ZTYX", (2, 3)), ("TZYX", (3, 2))])
def test_axes_in_step_must_lie_alike(agoge, each, axes, shape):
    for name, own, sizes in ("in.ome.tif", "TZYX", (2, 3)), ("mask.ome.tif", axes, shape):
        tifffile.imwrite(name, np.ones((*sizes, 6, 7), np.uint8), metadata={"axes": own})
    words = "--each in:t:z,mask:t:z in=in.ome.tif mask=mask.ome.tif".split()
    done = agoge("run", "k.cl", "-k", "masked", *words, status=2)
    assert "the axis z (3) of 'in.ome.tif' would go with" in done.stderr


def test_reading_computing_and_saving_overlap(agoge, each):
    """Saving the first result has to wait until the third input has been read."""
    for name in "in0.bin", "in1.bin":
        np.ones(4, np.float32).tofile(name)
    os.mkfifo("in2.bin")
    os.mkfifo("out0.bin")
    words = "run k.cl -k twice --each in in=in?.bin -o out=out%d.bin".split()
    with subprocess.Popen([agoge.program, *words]) as process:
        try:
            subprocess.run(["cp", "in0.bin", "in2.bin"], check=True, timeout=300)
            first = (agoge.folder / "out0.bin").read_bytes()
            assert process.wait(300) == 0
        finally:
            process.kill()
    assert first == np.full(4, 2, np.float32).tobytes() == (agoge.folder / "out2.bin").read_bytes()


STATEFUL = """
[project]
format=1
source=k.cl
results=out;late
[values]
sums=like:in
out=like:in
other=iota:7x6
[sizes]
total=1
late=total % 3
[step add]
kernel=add_to
arg.base=sums
[step change_other]
kernel=add_to
arg.in=sums
arg.base=other
swap=other;out
[step never]
count=0
kernel=twice
[step count]
kernel=count
[step mark]
kernel=mark
global=len(late)
"""


def test_an_item_sees_nothing_of_the_one_before(agoge, each):
    more = """
    kernel void count(global const float *in, global int *total)
    { atomic_add(total, (int)in[get_global_id(0)]); }
    kernel void mark(global int *late) { late[get_global_id(0)] += 1; }"""
    agoge.write("k.cl", SOURCE + more)
    stack = np.zeros((6, 6, 7), np.float32)
    stack[:, 2, 3] = [1, 4, 2, 3, 5, 8]
    np.save("in.npy", stack)
    words = "--each in in=in.npy -o out=r.npy -o late=late.csv".split()
    agoge("run", agoge.write("p.agoge", STATEFUL), *words)

    np.testing.assert_array_equal(np.load("r.npy"), stack + np.arange(42).reshape(6, 7))
    assert read_table("late.csv")[1:] == [["in.npy", z, "1"] for z in "01224455"]


def test_items_whose_contents_decide_a_size(agoge):
    source = """kernel void k(global const int *in, global int *bins)
    { atomic_inc(&bins[in[get_global_id(0)]]); }"""
    np.save("in.npy", np.int32([[0, 1, 1], [0, 3, 3]]))
    agoge("run", agoge.write("h.cl", source), "--each", "in", "in=in.npy", "-o", "bins=%d.npy")
    assert np.trim_zeros(np.load("1.npy"), "b").tolist() == [1, 0, 0, 2]


def test_arrays_in_containers(agoge, each, stack):
    for name, part in ("a.h5", stack[:2]), ("b.h5", stack[2:]):
        with h5py.File(name, "w") as file:
            file["scan/raw"], file["dark"] = part, part[0]
    words = "run k.cl -k twice --each in:slice in=?.h5:/scan/raw -o out=%s.h5:/twice -o in=all.h5"
    agoge(*words.split())
    with h5py.File("b.h5") as own, h5py.File("all.h5") as common:
        np.testing.assert_array_equal(own["twice"], 2 * stack[2:])
        np.testing.assert_array_equal(own["scan/raw"], stack[2:])
        np.testing.assert_array_equal(common["in"], stack)


def label_cells(image, sigma):
    """Otsu's threshold is found by trying each level, as the least variance within the classes."""
    smooth = ndimage.gaussian_filter(image.astype(float), sigma, mode="nearest")
    counts, edges = np.histogram(smooth, 256)
    levels = np.repeat((edges[:-1] + edges[1:]) / 2, counts)
    if np.ptp(image) == 0:
        return np.zeros(image.shape, int)

    def spread(level):
        return sum(
            part.var() * part.size for part in (levels[levels <= level], levels[levels > level])
        )

    return ndimage.label(smooth > min(np.unique(levels)[:-1], key=spread))[0]


def test_the_cells_example(agoge):
    random = np.random.default_rng(3)
    os.mkdir("stacks")
    expected = [["file", "slice", "label", "area"]]
    labels = {}
    for name, shape in {"a": (3, 90, 131), "b": (2, 90, 131)}.items():
        spots = ndimage.gaussian_filter(random.standard_normal(shape), (0, 2, 2)) > 0
        stack = (900 * spots + random.integers(0, 500, shape)).astype(np.uint16)
        stack[1] *= name == "b"  # an empty slice
        tifffile.imwrite(f"stacks/{name}.tif", stack, photometric="minisblack")
        labels[name] = [label_cells(image, 1.5) for image in stack]
        for z, image in enumerate(labels[name]):
            for label, area in enumerate(np.bincount(image.ravel())[1:], 1):
                expected.append([f"stacks/{name}.tif", str(z), str(label), str(area)])

    words = "--each image:slice image=stacks sigma=1.5 -o objects=cells.csv -o labels=%s.tif"
    agoge("run", EXAMPLES / "cells/cells.agoge", *words.split())

    assert len(expected) > 40
    assert read_table("cells.csv") == expected
    for name, stack in labels.items():
        np.testing.assert_array_equal(tifffile.imread(f"{name}.tif"), stack)
