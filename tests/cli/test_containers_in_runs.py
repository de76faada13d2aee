"""Runs that read from and save into HDF5 and .npz files."""

import resource
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

KERNELS = """
kernel void both(global const float *a, global float *o, global float3 *p)
{ int i = get_global_id(0); o[i] = 2 * a[i]; p[i] = (float3)(a[i], 1, 2); }
typedef struct { float2 at; uchar kind; } Point;
kernel void move(global Point *a) { a[get_global_id(0)].at.y += 1; }
"""
RAW = np.arange(24, dtype="f4").reshape(4, 6)


@pytest.fixture(autouse=True)
def files(agoge):
    agoge.write("k.cl", KERNELS)
    np.savez("d.npz", raw=RAW)
    with h5py.File("d.h5", "w") as file:
        file["raw"] = RAW


def contents(path):
    with (np.load if path.endswith("npz") else h5py.File)(path) as file:
        return {name: file[name][()] for name in file}


def run(agoge, words, **options):
    return agoge("run", "k.cl", "-k", "both", *words.split(), **options)


@pytest.mark.parametrize("extension", ["h5", "npz"])
def test_several_results_go_into_the_input_or_a_new_file(agoge, extension):
    run(agoge, f"a=d.{extension} -o o=d.{extension} -o p=./d.{extension}:points")
    run(agoge, f"a=d.{extension}:o -o o=new.{extension} -o p=new.{extension}")
    held = contents(f"d.{extension}")
    assert sorted(held) == ["o", "points", "raw"]
    np.testing.assert_array_equal([held["raw"], held["o"]], [RAW, 2 * RAW])
    np.testing.assert_array_equal(held["points"], np.stack([RAW, RAW * 0 + 1, RAW * 0 + 2], -1))
    assert sorted(contents(f"new.{extension}")) == ["o", "p"]
    np.testing.assert_array_equal(contents(f"new.{extension}")["o"], 4 * RAW)


def test_what_would_be_lost_is_refused(agoge):
    run(agoge, "a=d.h5 -o o=d.h5:raw")
    with h5py.File("d.h5", "a") as file:
        file["raw"].attrs["units"] = "V"
    before = Path("d.h5").read_bytes()
    for words, cause in [
        ("a=d.h5 -o o=d.h5:/raw", "attributes"),
        ("a=d.npz --select a=y:0 -o o=d.npz:raw", "holds more"),
        ("a=d.h5 -o o=d.h5:x -o p=d.h5:/x", "another result"),
        ("a=d.h5 -o o=d.h5:x -o p=d.h5:x/y", "is a dataset there"),
    ]:
        assert cause in run(agoge, words, status=2).stderr
    assert Path("d.h5").read_bytes() == before
    np.testing.assert_array_equal(contents("d.h5")["raw"], 2 * RAW)


@pytest.mark.parametrize("extension", ["h5", "npz"])
def test_a_full_disk_leaves_the_file_whole(agoge, extension):
    """The limit lets each array be staged, but not the file with both."""

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    words = f"a=ones:150000 -o o=d.{extension} -o p=d.{extension}"
    run(agoge, f"a=ones:150000 -o p=d.{extension}:old")
    before = Path(f"d.{extension}").read_bytes()
    command = [agoge.program, "run", "k.cl", "-k", "both", *words.split()]
    done = subprocess.run(
        command, preexec_fn=limit_files, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (
        2,
        f"agoge: error: cannot write 'd.{extension}': File too large\n",
    )
    assert Path(f"d.{extension}").read_bytes() == before


def test_structs(agoge):
    points = np.array([(7, (1, 2))], [("kind", "u1"), ("at", ">f8", 2)])
    with h5py.File("d.h5", "a") as file:
        file["points"] = points
    agoge("run", "k.cl", "-k", "move", "a=d.h5:points", "-o", "a=d.h5:moved")
    moved = contents("d.h5")["moved"]
    assert (moved["kind"].tolist(), moved["at"].tolist()) == ([7], [[1, 3]])


def test_frames_and_a_project_in_another_folder(agoge):
    text = (
        "[project]\nformat=1\nsource=../k.cl\nkernel=both\nselect.a=y:1-2\noutput.o=../d.h5:/f/%d\n"
    )
    agoge("run", agoge.write("in/p.agoge", text + "iterations=3\n[values]\na=../d.h5:/raw\n"))
    with h5py.File("d.h5") as file:
        assert list(file["f"]) == ["0", "1", "2"]
        np.testing.assert_array_equal(file["f/2"], 2 * RAW[1:3])


def test_lzf_needs_no_plug_in(agoge):
    values = np.random.default_rng(1).integers(0, 9, 3000).repeat([1, 2, 90] * 1000).astype("f4")
    with h5py.File("lzf.h5", "w") as file:
        file.create_dataset("set", data=values, compression="lzf", chunks=(40000,))
        assert file["set"].id.get_storage_size() < values.nbytes / 10
    run(agoge, "a=lzf.h5 -o o=o.npy")
    np.testing.assert_array_equal(np.load("o.npy"), 2 * values)
