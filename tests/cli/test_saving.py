"""Saving loses nothing of the user's, and leaves nothing of its own."""

import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from test_split import launch_ranks

KERNELS = """
kernel void twice(global const float *a, global float *o)
{ int i = get_global_id(0); o[i] = 2 * a[i]; }
kernel void widen(global const float *a, global double *o)
{ int i = get_global_id(0); o[i] = a[i]; }
kernel void first(global const float *a, global float *o) { o[0] = a[0]; }
kernel void bytes(global uchar *a) { a[get_global_id(0)] += 1; }
kernel void count(global float *o /*size: 4*/, uint t /*iteration*/)
{ o[get_global_id(0)] = t; if (t == 3 && get_global_id(0) == 0) printf("far\\n"); }
typedef struct { float x, y; } Point;
kernel void move(global Point *a) { a[get_global_id(0)].x += 1; }
kernel void invert(read_only image2d_t a, write_only image2d_t o)
{ int2 p = {get_global_id(0), get_global_id(1)}; write_imagef(o, p, 1 - read_imagef(a, p)); }
"""
PROJECT = "[project]\nformat=1\nsource=k.cl\nkernel=twice\n{}\n[values]\na=1,2,3\n"
RGB = np.arange(4 * 6 * 3, dtype="u1").reshape(4, 6, 3)


@pytest.fixture(autouse=True)
def source(agoge):
    agoge.write("k.cl", KERNELS)


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def refuses(agoge, words, naming):
    before = files()
    assert naming in agoge("run", *words.split(), status=2).stderr
    assert files() == before


@pytest.mark.parametrize("key", ["output.o=keep.csv", "output.o[cpu]=keep.csv"])
@pytest.mark.parametrize("command", ["check", "bench --repeats 1", "tune --budget 1"])
def test_only_run_saves_a_projects_outputs(agoge, command, key):
    agoge.write("p.agoge", PROJECT.format(key))
    agoge.write("keep.csv", "precious")
    has_all_it_needs = command != "check" or shutil.which("oclgrind")

    agoge(*command.split(), "p.agoge", status=0 if has_all_it_needs else 4)
    assert Path("keep.csv").read_text() == "precious"


def test_args_lists_what_run_saves_and_bench_saves_what_it_is_told(agoge):
    agoge.write("p.agoge", PROJECT.format("output.o=keep.csv"))
    assert "Saves   o to keep.csv\n" in agoge("args", "p.agoge").stdout
    assert agoge.json("args", "p.agoge")["outputs"] == {"o": "keep.csv"}
    assert not Path("keep.csv").exists()

    for words in ["run"], ["bench", "--repeats", 1, "-o", "o=keep.csv"]:
        agoge.write("keep.csv", "old")
        agoge(*words, "p.agoge")
        assert Path("keep.csv").read_text() == "2\n4\n6\n"


@pytest.mark.parametrize(
    "name, text, words, naming",
    [
        ("t.csv", "day,volt\nMon,1\nTue,3\n", "--columns a=volt", "the text 'day'"),
        ("t.csv", "volt\n1\n3\n", "", "the text 'volt'"),
        ("t.csv", "1\n# probe moved\n3\n", "", "the text '#'"),
        ("t.csv", "1,2\n3,4\n", "--columns a=2", "4 numbers, not 2"),
        ("t.csv", "1,2\n3,4\n", "--columns a=2 o=zeros:2x2 --global 2", "4 numbers, not 2"),
        ("t.csv", ",0\n0,5\n1,6\n", "", "5 numbers, not 2"),
        ("t.txt", "0.123456789012\n3\n", "", "0.123456789012, which is too exact for float"),
        ("t.json", '{"unit": "V", "samples": [1, 2]}', "", "the text 'unit'"),
        ("t.itx", 'IGOR\nWAVES\tt\nBEGIN\n\t1\n\t2\nEND\nX Note t, "day 3"\n', "", "'X'"),
    ],
)
def test_a_text_file_that_holds_more_is_kept(agoge, name, text, words, naming):
    agoge.write(name, text)
    refuses(agoge, f"k.cl -k twice a={name} {words} -o o={name}", naming)


def test_an_array_that_holds_more_is_kept(agoge):
    np.save("d.npy", np.array([0.1, 0.2]))
    np.save("f.npy", np.ones(3, "f4"))
    np.save("s.npy", np.ones(2, [("x", "f8"), ("y", "f8")]))
    np.ones(3, "f4").tofile("f.bin")

    refuses(agoge, "k.cl -k twice a=d.npy -o o=d.npy", "double values, not float")
    refuses(agoge, "k.cl -k widen a=d.npy -o o=d.npy", "double values, not float")
    refuses(agoge, "k.cl -k move a=s.npy -o a=s.npy", "double values, not float")
    refuses(agoge, "k.cl -k first a=f.npy o=zeros:1 --global 1 -o o=f.npy", "3 numbers, not 1")
    refuses(agoge, "k.cl -k first a=f.bin o=zeros:1 --global 1 -o o=f.bin", "12 bytes, not 4")
    refuses(agoge, "k.cl -k twice a=0.05,0.1 --expect o=d.npy -o o=d.npy", "double values")


def test_a_picture_that_holds_more_is_kept(agoge):
    Image.fromarray(RGB).save("c.png")
    Image.fromarray(RGB[..., 0].astype("u2") * 257).save("deep.png")
    tifffile.imwrite("s.tif", np.ones((5, 4, 6), "f4"), photometric="minisblack")

    refuses(agoge, "k.cl -k invert a=c.png --format o=r8 -o o=c.png", "3x6x4 numbers, not 6x4")
    refuses(agoge, "k.cl -k invert a=c.png --resize a=3x2 -o o=c.png", "3x6x4 numbers")
    refuses(agoge, "k.cl -k invert a=c.png --resize a=12x8 -o o=c.png", "before it was resized")
    refuses(agoge, "k.cl -k twice a=deep.png -o o=deep.png", "ushort values, not uchar")
    refuses(agoge, "k.cl -k twice a=s.tif o=zeros:6x4 --global 24 -o o=s.tif", "6x4x5 numbers")


def test_a_picture_with_metadata_is_kept(agoge):
    grey = RGB[..., 0]
    exif, text = Image.Exif(), PngInfo()
    exif[0x110] = "a camera"
    text.add_text("Title", "day 3")
    Image.fromarray(grey).save("exif.jpg", exif=exif)
    Image.fromarray(grey).save("text.png", pnginfo=text)
    tifffile.imwrite("imagej.tif", grey, imagej=True, metadata={"Info": "day 3"})
    tifffile.imwrite("scale.tif", grey, resolution=(72, 72))
    agoge.write("note.pgm", "P2\n# dark frame\n2 2 255\n1 2 3 4\n")

    for name in "exif.jpg", "text.png", "imagej.tif", "scale.tif", "note.pgm":
        refuses(agoge, f"k.cl -k bytes a={name} -o a={name}", "metadata")

    tifffile.imwrite("plain.tif", grey)
    Image.fromarray(grey).save("plain.jpg")
    for name in "plain.jpg", "plain.tif":
        agoge("run", "k.cl", "-k", "bytes", f"a={name}", "-o", f"a={name}")
    assert np.array_equal(tifffile.imread("plain.tif"), grey + 1)


def test_a_result_that_shrinks_during_the_run_keeps_its_input(agoge):
    agoge.write("t.csv", "1\n2\n3\n")
    agoge.write(
        "k.cl",
        "kernel void count(global int *n) { n[0] = 1; }\n"
        "kernel void pick(global const float *a, global float *o) { o[0] = a[0]; }",
    )
    agoge.write(
        "p.agoge",
        "[project]\nformat=1\nsource=k.cl\n[values]\na=t.csv\nn=3\n[sizes]\no=n\n"
        "[step count]\nkernel=count\nglobal=1\n[step pick]\nkernel=pick\nglobal=1\n",
    )
    refuses(agoge, "p.agoge -o o=t.csv", "3 numbers, not 1")


@pytest.mark.parametrize("path", ["./t.csv", "sub/../t.csv", "soft.csv", "hard.csv", "here/t.csv"])
def test_every_path_to_an_input_counts(agoge, path):
    agoge.write("t.csv", "volt\n1\n")
    os.mkdir("sub")
    os.symlink("t.csv", "soft.csv")
    os.symlink(".", "here")
    os.link("t.csv", "hard.csv")
    refuses(agoge, f"k.cl -k twice a=t.csv -o o={path}", "holds more")


def test_inputs_of_frames_projects_marks_and_batches_are_kept(agoge):
    agoge.write("t_1.csv", "volt\n1\n")
    agoge.write("t_0.csv", "old")
    agoge.write("p.agoge", PROJECT.format("output.o=t_1.csv") + "[step s]\nkernel=twice\n")
    agoge.write("m.cl", KERNELS.replace("float *a,", "float *a /*value: t_1.csv*/,", 1))
    agoge.write("b.cl", "kernel void k(global float *a /*value: t_1.csv*/, float x) { *a = x; }")

    refuses(agoge, "k.cl -k twice a=t_1.csv --iterations 2 -o o=t_%d.csv", "holds more")
    refuses(agoge, "p.agoge a=t_1.csv", "holds more")
    refuses(agoge, "m.cl -k twice -o o=t_1.csv", "holds more")
    refuses(agoge, "b.cl x=1,2 --each x -o a=t_1.csv", "is an input")


@pytest.mark.parametrize("target", ["k.cl", "p.agoge", "numbers.txt"])
def test_the_program_is_never_replaced(agoge, target):
    agoge.write("k.cl", KERNELS + 'constant int n =\n#include "numbers.txt"\n;')
    agoge.write("numbers.txt", "1\n")
    agoge.write("p.agoge", PROJECT.format(""))
    os.symlink(target, "out.txt")
    os.symlink(target, "out.clbin")
    before = files()

    refuses(agoge, "p.agoge -o o=out.txt", "source, header or project")
    agoge("build", "p.agoge", "-o", "out.clbin", status=2)
    assert files() == before


@pytest.mark.parametrize("extension", ["csv", "json", "npy", "bin", "ibw", "itx", "tif"])
def test_a_result_replaces_an_input_that_holds_no_more(agoge, extension):
    np.save("in.npy", np.array([[0.1, 2, 1 / 3], [4, 5e-20, -6]], "f4"))
    name = f"t.{extension}"
    agoge("run", "k.cl", "-k", "twice", "a=in.npy", "-o", f"o={name}")
    agoge("run", "k.cl", "-k", "twice", f"a={name}", "-o", f"o={name}")
    agoge("run", "k.cl", "-k", "twice", f"a={name}", "-o", "o=out.npy")
    assert np.array_equal(np.load("out.npy").ravel(), 8 * np.load("in.npy").ravel())


def test_structs_pictures_and_other_programs_numbers_change_in_place(agoge):
    agoge.write("p.csv", "x,y\n1,2\n")
    agoge("run", "k.cl", "-k", "move", "a=p.csv", "-o", "a=p.csv")
    assert Path("p.csv").read_text() == "x,y\n2,2\n"

    agoge.write("t.csv", "0,500000000000;0,100000001\r\n3;4\r\n")
    agoge("run", "k.cl", "-k", "twice", "a=t.csv", "-o", "o=t.csv")
    assert Path("t.csv").read_text() == "1,0.2\n6,8\n"

    Image.fromarray(RGB).save("c.png")
    agoge("run", "k.cl", "-k", "bytes", "a=c.png", "-o", "a=c.png")
    assert np.array_equal(Image.open("c.png"), RGB + 1)


@pytest.mark.parametrize(
    "pattern, made",
    [
        ("my%20data.csv", ["my%20data.csv"]),
        ("a%5d%0d%s.csv", ["a%5d%0d%s.csv"]),
        ("50%done/f.csv", ["50%done/f.csv"]),
        ("50%done/f%d.csv", ["50%done/f0.csv", "50%done/f1.csv"]),
        ("my%20data%03d.csv", ["my%20data000.csv", "my%20data001.csv"]),
    ],
)
def test_only_a_files_own_name_numbers_frames(agoge, pattern, made):
    os.mkdir("50%done")
    agoge("run", "k.cl", "-k", "count", "--iterations", 2, "-o", f"o={pattern}")
    assert sorted(map(str, Path().rglob("*.csv"))) == made


@pytest.mark.parametrize("extension", ["itx", "ibw", "png"])
def test_frames_are_the_same_when_they_replace_files(agoge, extension):
    words = "k.cl", "-k", "count", "o=zeros:2x2", "--iterations", 2, "-o", f"o=w_%d.{extension}"
    agoge("run", *words)
    first = files()
    for path in Path().glob("w_*"):
        path.write_text("old")
    agoge("run", *words)
    assert files().keys() == first.keys()
    if extension == "png":
        assert np.array_equal(Image.open("w_1.png"), np.ones((2, 2)))
    else:
        assert files() == first


def test_more_frames_wait_than_a_process_has_descriptors(agoge):
    for number in range(80):
        agoge.write(f"f{number}.csv", "old")
    words = "run k.cl -k count --iterations 80 -o o=f%d.csv".split()
    subprocess.run(["prlimit", "--nofile=64", agoge.program, *words], check=True)
    assert all(Path(f"f{n}.csv").read_text() == f"{n}\n" * 4 for n in range(80))


def test_a_kill_leaves_the_old_frames_and_nothing_else(agoge):
    for number in range(3):
        agoge.write(f"f{number}.csv", "old")
    os.mkfifo("f3.csv")  # nobody reads it, so the run gets no further
    before = set(os.listdir())
    words = "run k.cl -k count --iterations 9 -o o=f%d.csv".split()

    with subprocess.Popen([agoge.program, *words], stdout=subprocess.PIPE) as process:
        line = process.stdout.readline()
        process.send_signal(signal.SIGKILL)
    assert line == b"far\n"
    assert set(os.listdir()) - {".data", ".state"} == before
    assert all(Path(f"f{number}.csv").read_text() == "old" for number in range(3))


def test_ranks_write_to_a_pipe_with_no_named_file_in_between():
    count = 9_000_001  # more than one piece from each rank
    np.save("old.npy", [1])
    os.mkfifo("pipe.bin")
    words = f"run k.cl -k twice a=iota:{count} -o o=pipe.bin -o a=old.npy".split()

    with subprocess.Popen([*launch_ranks(2), *words]) as process, open("pipe.bin", "rb") as pipe:
        waiting = os.listdir()
        piped = np.frombuffer(pipe.read(), "f4")
    assert process.returncode == 0
    assert not [name for name in waiting if name.startswith(".agoge")]
    assert stat.S_ISFIFO(os.stat("pipe.bin").st_mode)
    assert np.array_equal(np.load("old.npy"), np.arange(count, dtype="f4"))
    assert np.array_equal(piped, 2 * np.arange(count, dtype="f4"))


def test_ranks_keep_an_input_that_they_read_in_bands():
    np.save("d.npy", np.full(1000, 0.1))
    words = "run k.cl -k twice a=d.npy -o o=d.npy".split()
    done = subprocess.run([*launch_ranks(2), *words], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "double values, not float" in done.stderr
    assert np.load("d.npy").dtype == "f8"


@pytest.mark.parametrize("subifds", [0, 1])
def test_a_tiff_with_smaller_copies_is_kept(agoge, subifds):
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(np.ones((6, 8), "f4"), subifds=subifds, metadata=None)
        tiff.write(np.ones((3, 4), "f4"), subfiletype=1, metadata=None)
    source = agoge.write("k.cl", "kernel void k(global float *a) { a[get_global_id(0)] *= 2; }")
    assert "holds more" in agoge("run", source, "a=a.tif", "-o", "a=a.tif", status=2).stderr
