"""In every run, each access is proven to stay inside or checked in the kernel.

AGOGE_TEST_DEVICE picks the device.
"""

import numpy as np
import pytest
from test_examples import DEVICE

# The work-item `at[1]` takes the index `at[0]`, and all others take 0. No analysis follows that.
SOURCE = """\
#define INDEX (get_global_id(0) == at[1] ? (int)at[0] : 0)
#define ELEMENT(array, i) (array)[i]
typedef struct { float v[4]; int n; } Item;
typedef struct { global const float *data; } View;
constant float weights[4] = {1, 2, 3, 4};
float fetch(global const float *from, int i) {
    return *(from + i); // helper
}
#define KERNEL(name, ...) \\
    kernel void name(global const float *at, global float *out, __VA_ARGS__)
#define OUT out[get_global_id(0)]
KERNEL(macro, global const float *t) {
    OUT = ELEMENT(t, INDEX); // macro
}
KERNEL(helper, global const float *t) { OUT = fetch(t, INDEX); }
KERNEL(variable, global const float *t) {
    global const float *p = at[0] < 1000 ? t : at;
    p += INDEX;
    OUT = *p; // variable
}
KERNEL(kept, global const float *t) {
    View view = {t};
    OUT = view.data[INDEX]; // kept
}
KERNEL(argument, constant float *t) {
    OUT = t[INDEX]; // argument
}
KERNEL(table, global const float *t) {
    OUT = weights[INDEX]; // table
}
KERNEL(tile, global const float *t) {
    local float shared[4];
    shared[get_local_id(0)] = t[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT = shared[INDEX]; // tile
}
KERNEL(own, global const float *t) {
    float copy[4] = {t[0], t[1], t[2], t[3]};
    OUT = copy[INDEX]; // own
}
KERNEL(member, global const float *t) {
    Item items[2] = {{{t[0], t[1], t[2], t[3]}}};
    OUT = items[0].v[INDEX]; // member
}
KERNEL(vector, global const float *t) {
    OUT = vload2(0, t + INDEX - (INDEX > 0)).y + (INDEX > 0 ? 0 : t[0] - t[1]); // vector
}
KERNEL(staged, global const float *t) {
    local float shared[4];
    int start = at[0] - 3;
    event_t copy = async_work_group_copy(shared, t + (start > 0 ? start : 0), 4, 0); // staged
    wait_group_events(1, &copy);
    OUT = shared[get_global_id(0) == at[1] ? 3 : 0];
}
KERNEL(store, global float *t) {
    t[INDEX] = 1; // store
}
KERNEL(store_vector, global float *t) {
    vstore2((float2)1, 0, t + INDEX - (INDEX > 0)); // store_vector
}
KERNEL(count, global int *t) {
    atomic_inc(t + INDEX); // count
}
KERNEL(search, global const float *t) {
    int i = 0;
    while (t[i] != at[0]) i++; // search
    OUT = i;
}
KERNEL(look, read_only image2d_t t, sampler_t how) {
    OUT = read_imagef(t, how, (int2)(INDEX, 1)).x; // look
}
KERNEL(paint, write_only image2d_t t) {
    write_imagef(t, (int2)(INDEX, 1), 1); // paint
}
"""
READS = {
    **dict.fromkeys(["macro", "helper", "variable", "kept", "argument", "vector"], "t"),
    **{"table": "weights", "tile": "shared", "own": "copy", "member": "v"},
}


def line_of(kernel):
    return next(n for n, text in enumerate(SOURCE.splitlines(), 1) if text.endswith(f"// {kernel}"))


def run(agoge, kernel, words, status=0, source="k.cl"):
    agoge.write("k.cl", SOURCE)
    grid = ["out=fill:0:8", "--global", 8, "--local", 4]
    return agoge.json("run", source, *DEVICE, "-k", kernel, *grid, *words.split(), status=status)


def assert_strayed(report, kernel, deed, name, index, item):
    (error,) = [item for item in report["diagnostics"] if item["severity"] == "error"]
    assert (error["file"], error["line"]) == ("k.cl", line_of(kernel))
    assert report["status"] == "overrun"
    assert f"{deed} {name}[{index}]" in error["message"]
    assert error["message"].endswith(f"in work-item {item}")


@pytest.mark.parametrize("kernel", READS)
def test_a_read_is_right_inside_and_named_outside(agoge, kernel):
    run(agoge, kernel, "t=1,2,3,4 at=3,5 --expect out=1,1,1,1,1,4,1,1")
    for index in (4, -1):
        report = run(agoge, kernel, f"t=1,2,3,4 at={index},5", status=1)
        assert_strayed(report, kernel, "read", READS[kernel], index, 5)


@pytest.mark.parametrize("kernel", ["store", "store_vector", "count"])
def test_a_write_outside_is_named(agoge, kernel):
    run(agoge, kernel, "t=0,0,0,0 at=3,6")
    assert_strayed(run(agoge, kernel, "t=0,0,0,0 at=4,6", status=1), kernel, "wrote", "t", 4, 6)


def test_an_asynchronous_copy_is_checked(agoge):
    run(agoge, "staged", "t=1,2,3,4 at=3,5 --expect out=1,1,1,1,1,4,1,1")
    assert_strayed(run(agoge, "staged", "t=1,2,3,4 at=4,5", status=1), "staged", "read", "t", 4, 0)


def test_a_search_that_runs_off_the_end_stops(agoge):
    report = run(agoge, "search", "t=1,2,3,4 at=5,0 --timeout 20", status=1)
    assert_strayed(report, "search", "read", "t", 4, 0)


def test_coordinates_are_checked_where_no_sampler_clamps(agoge):
    np.save("t.npy", np.arange(8, dtype="f4").reshape(2, 4))
    words = "t=t.npy how=unnormalized,{},nearest at={},5 --expect out=4,4,4,4,4,7,4,4"
    run(agoge, "look", words.format("none", 3))
    run(agoge, "look", words.format("clamp-to-edge", 4))
    outside = "the pixel (4, 1), outside 't', which has 4x2 pixels, in work-item 5"
    assert f"read {outside}" in run(agoge, "look", words.format("none", 4), status=1)["error"]
    assert f"wrote {outside}" in run(agoge, "paint", "t=zeros:4x2 at=4,5", status=1)["error"]


def test_of_many_work_items_the_first_is_named(agoge):
    source = "kernel void k(global float *x) { x[get_global_id(0) + (int)x[0]] = x[0]; }"
    words = [agoge.write("k.cl", source), *DEVICE, "x=fill:70000:1000000", "--global", 1000000]
    assert agoge.json("run", *words, status=1)["error"].endswith("in work-item 930000")


def count_builds(agoge, *words):
    done = agoge("run", *words, *DEVICE, env={"G_MESSAGES_DEBUG": "agoge"})
    return done.stderr.count("build: ended")


def test_a_proven_kernel_runs_as_it_is_written_and_so_does_an_unchecked_one(agoge):
    source = """kernel void k(global const int *at, global int *out, int n) {
        int own[3], i = get_global_id(0);
        for (int k = 0; k < 3; k++) own[k] = at[min(i + k, n - 1)];
        out[i] = at[own[0] & MASK] + own[2];
    }"""
    words = [agoge.write("k.cl", source), "at=3,2,1,0", "n=4", "--global", 4]
    assert count_builds(agoge, *words, "-DMASK=3", "--expect", "out=1,1,2,3") == 1
    assert count_builds(agoge, *words, "-DMASK=7", "--expect", "out=1,1,2,3") == 2
    assert count_builds(agoge, *words, "-DMASK=7", "--unchecked") == 1


def test_a_binary_holds_its_checks(agoge):
    source = agoge.write("k.cl", "kernel void k(global float *t) {\n    t[(int)t[0]] = 7;\n}\n")
    agoge("build", source, *DEVICE, "-o", "k.clbin")
    agoge("build", source, *DEVICE, "-o", "bare.clbin", "--unchecked")
    agoge("build", "k.clbin", "-o", "copy.clbin")
    (agoge.folder / "k.cl").unlink()

    agoge("run", "k.clbin", "t=1,0", "--global", 1, "--expect", "t=1,7")
    done = agoge("run", "copy.clbin", "t=2,0", "--global", 1, status=1)
    assert "k.cl:2:5: error: kernel 'k' wrote t[2]" in done.stderr
    assert "holds no bounds checks" in agoge("run", "bare.clbin", "t=1,0", "--global", 1).stderr


def test_an_empty_buffer_has_no_element_to_read(agoge):
    agoge.write(
        "k.cl", "kernel void k(global const float *none, global float *out) { out[0] = none[0]; }"
    )
    project = (
        "[project]\nformat=1\nsource=k.cl\n[sizes]\nnone=0\nout=1\n[step k]\nkernel=k\nglobal=1\n"
    )
    done = agoge("run", agoge.write("p.agoge", project), *DEVICE, status=1)
    assert "read none[0], past the end of 'none', which has 0 elements" in done.stderr
