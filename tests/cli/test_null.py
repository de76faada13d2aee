"""NAME=null, a null pointer."""

import subprocess

import numpy as np
import pytest
from conftest import needs_oclgrind
from numpy.testing import assert_array_equal

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
WEIGH = """
kernel void k(global const float *a, global const float *w, global float *o, global float *copy)
{
    int i = get_global_id(0);
    o[i] = w ? a[i] * w[i] : a[i];
    if (copy)
        copy[i] = a[i];
}
"""


def result(agoge, *words, name="o", **options):
    agoge("run", *words, "-o", f"{name}=saved.npy", **options)
    return np.load("saved.npy")


@pytest.mark.parametrize("device", [[], ["--device", "all"]])
def test_an_optional_input_and_output(agoge, device):
    words = [agoge.write("k.cl", WEIGH), "a=iota:600", *device]
    assert_array_equal(result(agoge, *words, "w=null", "copy=null", env=TWO_DEVICES), range(600))
    doubled = result(agoge, *words, "w=fill:2:600", "copy=null", env=TWO_DEVICES)
    assert_array_equal(doubled, range(0, 1200, 2))


@pytest.mark.parametrize(
    "test", ["!w", "w == 0", "0 == w", "!(w != (global void *)0)", "!(bool)w", "lacks(w)"]
)
def test_only_the_branch_that_is_taken_counts(agoge, test):
    """The other branch would read past the end of `a`, and make `o` longer."""
    source = f"""
        bool lacks(global const int *p) {{ return !p; }}
        kernel void k(global const int *a, global const int *w, global int *o)
        {{
            int i = get_global_id(0);
            if ({test}) o[i] = a[i]; else o[2 * i] = a[i + 100] * w[i];
        }}"""
    assert_array_equal(result(agoge, agoge.write("k.cl", source), "a=5,6,7", "w=null"), [5, 6, 7])


def test_a_pointer_that_is_passed_on_need_not_be_followed(agoge):
    source = """kernel void k(global const int *a, global const int *w, global int *o)
        { int i = get_global_id(0); global const int *p = w ? w : a; o[i] = p[i]; }"""
    words = [agoge.write("k.cl", source), "a=5,6,7", "w=null", "--global", 3]
    assert_array_equal(result(agoge, *words), [5, 6, 7])


def test_a_certain_access_is_refused(agoge):
    source = """kernel void k(global const int *w, global int *o, int weighs)
        { int i = get_global_id(0);
          o[i] = weighs ? w[i] : 1; }"""
    words = [agoge.write("k.cl", source), "w=null", "o=zeros:3"]
    assert_array_equal(result(agoge, *words, "weighs=0"), [1, 1, 1])
    message = agoge("run", *words, "weighs=1", status=2).stderr
    assert "k.cl:3" in message
    assert "'w' is null" in message


def test_what_cannot_be_null(agoge):
    source = agoge.write("k.cl", "kernel void k(global int *o, local int *t, int n) {}")
    assert "pointer can be null" in agoge("run", source, "n=null", status=2).stderr
    assert "pointer can be null" in agoge("run", source, "t=null", status=2).stderr
    assert "null" in agoge("run", source, "o=null", "-o", "o=o.npy", status=2).stderr


def test_projects(agoge):
    agoge.write("k.cl", WEIGH.replace("global float *copy", "/*value: null*/ global float *copy"))
    agoge.write(
        "p.agoge",
        "[project]\nformat=1\nsource=k.cl\n[values]\na=1,2,3\nw=null\n"
        "[step first]\nkernel=k\narg.o=between\n"
        "[step second]\nkernel=k\narg.a=between\narg.w=null\n",
    )
    assert_array_equal(result(agoge, "p.agoge"), [1, 2, 3])
    assert_array_equal(result(agoge, "p.agoge", "w=2,2,3"), [2, 4, 9])


@needs_oclgrind
def test_check(agoge):
    words = [agoge.write("k.cl", WEIGH), "a=1,2,3", "w=null", "copy=null"]
    assert agoge.json("check", *words, "--expect", "o=1,2,3")["findings"] == []


def test_the_other_commands(agoge):
    words = [agoge.write("k.cl", WEIGH), "a=1,2,3", "w=null", "copy=null"]
    assert [one["value"] for one in agoge.json("args", *words)["args"]][1::2] == ["null", "null"]
    agoge("bench", *words)
    agoge("export", *words, "-o", "host")
    subprocess.run(["make", "-s", "-C", "host", "run", "OUT=.", "CFLAGS=-Wall -Werror"], check=True)
    assert_array_equal(np.fromfile("host/o.out.bin", np.float32), [1, 2, 3])
