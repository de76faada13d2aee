"""How `agoge debug` names what is in memory, and who counts as its writer."""

import numpy as np
import pytest
from test_debug import DEVICE, accesses, debug, trace


def read_text(agoge, source, words):
    return agoge("debug", agoge.write("k.cl", source), *DEVICE, *words.split()).stdout


def test_a_value_of_another_type_is_not_given_as_the_variables(agoge):
    source = """typedef union { float f; uchar b[4]; } Bits;
    kernel void k(global const int *a, global float *out) {
        Bits u;
        u.b[1] = 7;
        float x = 1;
        *(int *)&x = 0x40400000;
        out[0] = x + ((global const uchar *)a)[5];
        vstore2((float2)(5, 6), 1, out);
    }"""
    text = read_text(agoge, source, "a=1,0x0302 out=zeros:4 --global 1")

    for shown in "u.b[1] = 7", "((int *)&x)[0] = 1077936128", "((uchar *)&a[1])[1] is 3":
        assert f"   {shown}" in text
    assert "   out[2] = (5, 6)" in text


@pytest.mark.parametrize(
    ("call", "writers"),
    [
        ("atomic_cmpxchg(slot, 5, i + 100)", 1),
        ("atomic_cmpxchg(slot, 77, i)", 0),
        ("atomic_max(slot, i == 2 ? 9 : -i)", 1),
        ("atomic_min(slot, i + 5)", 0),
        ("atomic_add(slot, i)", 4),
    ],
)
def test_an_atomic_that_leaves_the_value_has_not_written_it(agoge, call, writers):
    source = f"kernel void k(global int *slot) {{ int i = get_global_id(0); {call}; }}"
    report = debug(agoge, source, "slot=5,5 --global 4 --local 4 --at slot[0]")

    assert report["at"]["n_writers"] == writers


@pytest.mark.skipif(bool(DEVICE), reason="needs OpenCL C 3.0's atomics")
def test_the_newer_atomics_show_what_they_found_and_left(agoge):
    source = """kernel void k(global atomic_int *c) {
        int expected = atomic_load(c);
        atomic_store(c + 1, 42);
        atomic_compare_exchange_strong(c + 2, &expected, 1);
        atomic_compare_exchange_strong(c + 2, &expected, 2);
    }"""
    words = "c=5,6,7 --global 1 --options=-cl-std=CL3.0 --at"
    report = debug(agoge, source, f"{words} c[2]")

    assert accesses(report["trace"]["steps"]) == [
        ("read", "c", 0, 5),
        ("write", "c", 1, 42),
        ("atomic", "c", 2, 7),
        ("atomic", "c", 2, 7),
    ]
    assert [(one["line"], one["writes"]) for one in report["at"]["writers"]] == [(5, 1)]
    assert debug(agoge, source, f"{words} c[0]")["at"]["n_writers"] == 0


def test_of_very_many_writers_the_last_is_found(agoge):
    source = """kernel void k(global int *out) {
        out[0] = 1;
        for (int i = 0; i < 3000 && get_global_id(0) == 9999; i++)
            out[1] += get_global_id(0) + (out[0] = 2);
    }"""
    found = debug(agoge, source, "out=zeros:2 --global 10000 --local 1 --at out[0]")["at"]
    busy = [one for one in found["writers"] if one["item"] == [9999]]

    assert found["n_writers"] == 10000
    assert [(one["line"], one["writes"]) for one in busy] == [(4, 3001)]


def test_a_layer_is_the_nearest_one(agoge):
    source = """constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_array_t in, global float *out) {
        out[0] = read_imagef(in, border, (float4)(2.5f, 1.5f, 0.6f, 0)).x;
        out[1] = read_imagef(in, border, (int4)(2, 1, 7, 0)).x;
    }"""
    np.save("in.npy", np.arange(3 * 5 * 6, dtype="f4").reshape(3, 5, 6))
    steps = trace(agoge, source, "in=in.npy out=zeros:2 --global 1")

    assert accesses(steps, ("element", "index"))[::2] == [("in[2, 1, 1]", 38), ("in[2, 1, 2]", 68)]


def test_a_constant_table_shows_its_loads(agoge):
    source = """constant float weights[3] = {0.25f, 0.5f, 0.25f};
    kernel void k(global float *out) { out[0] = weights[1]; }"""

    assert accesses(trace(agoge, source, "out=zeros:1"))[0] == ("read", "weights", 1, 0.5)


def test_steps_in_a_header_name_it(agoge):
    agoge.write("twice.h", "float twice(float x) { return 2 * x; }\n")
    source = '#include "twice.h"\nkernel void k(global float *out) { out[0] = twice(3); }'
    lines = [line.strip() for line in read_text(agoge, source, "out=zeros:1").splitlines()]

    assert [line for line in lines if line.startswith("in ")] == ["in twice.h:", "in k.cl:"]
