"""`agoge build -o X.clbin`, and such a file in place of a source."""

import hashlib
import shutil
import struct

import numpy as np
import pytest
from conftest import BUILD

SOURCE = """
#include "pair.h"
kernel void scale(global const Pair *in, /*out*/ /*size: FACTOR * n*/ global float *out,
                  /*value: 2*/ int n, /*iteration*/ uint step)
{
    size_t i = get_global_id(0);
    out[i] += (in[i].a + in[i].b) * FACTOR + step;
}
kernel void other(global int *x) { x[get_global_id(0)] = FACTOR; }
"""
PAIRS = np.array([(i, 10 * i) for i in range(6)], dtype=[("a", "f4"), ("b", "i1")])
RUN = ("-k", "scale", "in=in.npy")


@pytest.fixture
def binary(agoge):
    """The bytes of k.clbin, whose source is gone."""
    agoge.write("k.cl", SOURCE)
    agoge.write("headers/pair.h", "typedef struct { float a; char b; } Pair;\n")
    np.save("in.npy", PAIRS)
    done = agoge("build", "k.cl", "-DFACTOR=3", "-Iheaders", "-o", "k.clbin")
    assert done.stdout.endswith("wrote k.clbin\n")
    (agoge.folder / "k.cl").rename("moved.cl")
    return (agoge.folder / "k.clbin").read_bytes()


def sealed(data):
    return data[:-32] + hashlib.sha256(data[:-32]).digest()


def test_runs_with_no_source_and_no_analyzer(agoge, binary):
    shutil.rmtree("headers")
    bare = agoge.folder / "bare"
    bare.mkdir()
    for path in [BUILD / "agoge", BUILD / "agoge-worker", *BUILD.glob("libagoge.so.?")]:
        shutil.copy(path, bare)
    agoge.program = bare / "agoge"
    env = {"LD_LIBRARY_PATH": str(bare), "XDG_CACHE_HOME": str(agoge.folder / "cache")}

    agoge("run", "k.clbin", *RUN, "--iterations", 2, "-o", "out=out.npy", env=env)
    assert np.load("out.npy").tolist() == ((PAIRS["a"] + PAIRS["b"]) * 3 * 2 + 1).tolist()
    agoge("args", agoge.write("e.cl", "kernel void e() {}"), status=4, env=env)


def test_plans_as_the_source_does(agoge, binary):
    from_source = agoge.json("args", "moved.cl", "-DFACTOR=3", "-Iheaders", *RUN)
    from_binary = agoge.json("args", "k.clbin", *RUN)
    for key in ("kernels", "device", "grid", "args"):
        assert from_binary[key] == from_source[key]


def test_is_the_source_of_a_project_with_steps(agoge, binary):
    steps = "[step x]\nkernel=scale\n[step y]\nkernel=scale\n"
    agoge.write("k.agoge", "[project]\nformat=1\nsource=k.clbin\n[values]\nin=in.npy\n" + steps)
    agoge("run", "k.agoge", "-o", "out=out.npy")
    assert np.load("out.npy").tolist() == ((PAIRS["a"] + PAIRS["b"]) * 3 * 2).tolist()


def test_check_asks_for_the_source(agoge, binary):
    assert "needs the kernel's source" in agoge("check", "k.clbin", *RUN, status=2).stderr


def test_damage_is_refused_by_name(agoge, binary):
    middle = len(binary) // 2
    cases = [
        (b"", "empty"),
        (SOURCE.encode(), "not a binary of Agoge's"),
        (binary[:5], "truncated"),
        (binary[:-1], "truncated"),
        (binary + b"\0", "checksum"),
        (binary[:middle] + bytes([binary[middle] ^ 1]) + binary[middle + 1 :], "checksum"),
        (binary[:8] + b"\3" + binary[9:], "checksum"),
        (sealed(binary[:8] + struct.pack("<I", 3) + binary[12:]), "newer Agoge"),
        (sealed(binary[:12] + struct.pack("<I", 99) + binary[16:]), "newer Agoge"),
        (sealed(binary[:24] + bytes(len(binary) - 24)), "make no sense"),
    ]
    for data, reason in cases:
        message = agoge("run", agoge.write("bad.clbin", data), *RUN, status=2).stderr
        assert "'bad.clbin'" in message
        assert reason in message


def test_another_device_or_driver_is_refused(agoge, binary):
    device, _, driver, _ = binary[24:].split(b"\0", 3)
    for text, reason in ((device, "another device"), (driver, "another driver")):
        other = b"?" * len(text)
        agoge.write("far.clbin", sealed(binary.replace(text + b"\0", other + b"\0", 1)))
        message = agoge("run", "far.clbin", *RUN, status=2).stderr
        for part in ("'far.clbin'", reason, text.decode(), other.decode()):
            assert part in message
        assert reason in agoge("args", "far.clbin", *RUN).stderr


def test_picks_the_device_that_it_was_built_for(agoge):
    env = {"POCL_DEVICES": "basic pthread"}
    agoge.write("k.cl", "kernel void k(global int *x) { x[get_global_id(0)] = 1; }")
    devices = agoge.json("devices", env=env)["devices"]
    ids = [device["id"] for device in devices if device["platform"].startswith("Portable")]
    for own, other in ids, ids[::-1]:
        built = agoge.json("build", "k.cl", "--device", own, "-o", "k.clbin", env=env)
        assert built["written"] == ["k.clbin"]
        assert agoge.json("run", "k.clbin", env=env)["device"] == built["device"]
        refused = agoge("run", "k.clbin", "--device", other, status=2, env=env)
        assert "another device" in refused.stderr


def test_compiler_options_are_refused(agoge, binary):
    given = {"--define": "-D FACTOR=4", "--include": "-I lib", "--options": "--options -w"}
    for flag, words in given.items():
        message = agoge("run", "k.clbin", *RUN, *words.split(), status=2).stderr
        assert f"{flag} cannot change 'k.clbin'" in message


def test_a_failure_replaces_nothing(agoge, binary):
    agoge("build", "moved.cl", "-o", "k.clbin", status=3)
    assert (agoge.folder / "k.clbin").read_bytes() == binary
    assert ".clbin" in agoge("build", "moved.cl", "-o", "moved.cl", status=2).stderr
    assert (agoge.folder / "moved.cl").read_text() == SOURCE
