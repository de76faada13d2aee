"""What `agoge check` finds on the device itself. AGOGE_TEST_DEVICE picks the device."""

import numpy as np
import pytest
from test_examples import DEVICE


@pytest.fixture(autouse=True)
def no_second_opinion(monkeypatch):
    monkeypatch.setenv("AGOGE_OCLGRIND", "none")


def check(agoge, source, words, status):
    return agoge.json("check", agoge.write("k.cl", source), *DEVICE, *words.split(), status=status)


def find(agoge, source, words):
    (finding,) = check(agoge, source, words, 1)["findings"]
    return finding


def warn(agoge, source, words):
    diagnostics = check(agoge, source, words, 0)["diagnostics"]
    return [
        (item["line"], item["message"]) for item in diagnostics if item["severity"] == "warning"
    ]


def test_a_race_in_the_middle_of_the_grid_names_both_sides(agoge):
    source = """kernel void k(global const int *a, global int *u, global int *seen) {
        int i = get_global_id(0);
        u[i] = i;
        seen[i] = a[i] ? u[a[i]] : 0;
    }"""
    a = np.zeros(1 << 20, "i4")
    a[500_000] = 600_000
    np.save("a.npy", a)
    race = find(agoge, source, f"a=a.npy u=fill:0:{len(a)}")
    assert (race["check"], race["argument"], race["index"]) == ("race", "u", 600_000)
    assert (race["line"], race["work_item"]) == (3, [600_000])
    assert (race["other_line"], race["other_work_item"]) == (4, [500_000])


def test_a_race_in_a_later_iteration(agoge):
    source = """kernel void k(global float *u, uint t /*iteration*/) {
        int i = get_global_id(0);
        if (t == 2 && i > 0) u[i - 1] += 1;
        if (t < 9) u[i] += 1;
    }"""
    race = find(agoge, source, "u=ones:8 --iterations 4")
    assert (race["check"], race["iteration"], race["other_line"]) == ("race", 2, 4)


def test_one_array_under_two_names_races_with_itself(agoge):
    agoge.write(
        "k.cl",
        """kernel void k(global const float *from, global float *to) {
            int i = get_global_id(0);
            to[i] = from[7 - i];
        }""",
    )
    project = "[project]\nformat=1\nsource=k.cl\n[values]\nu=iota:8\n[step turn]\nkernel=k\n"
    agoge.write("p.agoge", project + "arg.from=u\narg.to=u\nglobal=8\n")
    (race,) = agoge.json("check", "p.agoge", *DEVICE, status=1)["findings"]
    assert (race["check"], race["argument"], race["step"]) == ("race", "u", "turn")


def test_a_barrier_orders_only_the_memory_that_it_names(agoge):
    source = """kernel void k(global int *u, global int *out) {
        int i = get_global_id(0);
        u[i] = i;
        barrier(FENCE);
        out[i] = u[i ^ 1];
    }"""
    words = "u=fill:0:64 --global 64 --local 32 -DFENCE="
    check(agoge, source, words + "CLK_GLOBAL_MEM_FENCE", 0)
    assert "CLK_GLOBAL_MEM_FENCE" in find(agoge, source, words + "CLK_LOCAL_MEM_FENCE")["message"]


def test_two_writes_to_one_pixel(agoge):
    source = """kernel void k(write_only image2d_t out, int step) {
        int x = get_global_id(0), y = get_global_id(1);
        write_imagef(out, (int2)(x / step, y), x / 8.0f);
    }"""
    check(agoge, source, "out=zeros:8x2 step=1 --global 8x2", 0)
    assert find(agoge, source, "out=zeros:4x2 step=2 --global 8x2")["check"] == "race"


def test_barriers_that_data_decide_are_followed(agoge):
    source = """int sum_up(local int *t, int own) {
        barrier(CLK_LOCAL_MEM_FENCE);
        t[get_local_id(0)] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        return t[0] + t[1] + t[2] + t[3];
    }
    kernel void k(global int *a, int quitter) {
        local int t[4];
        int own = a[get_global_id(0)], left = 1;
        while (left > 0) {
            own -= own > 0;
            if (get_global_id(0) == quitter && own == 1) return;
            left = sum_up(t, own);
            a[get_global_id(0)] += left;
        }
    }"""
    words = "a=1,2,3,4,3,0,0,0 --global 8 --local 4 --timeout 60 quitter="
    check(agoge, source, words + "-1 --expect a=11,12,13,14,6,3,3,3", 0)
    finding = find(agoge, source, words + "3")
    assert (finding["check"], finding["line"], finding["work_item"]) == ("barrier", 13, [3])


def test_a_copy_that_nobody_waits_for(agoge):
    source = """kernel void k(global float *a, local float *s) {
        async_work_group_copy(s, a, 4, 0);
    }"""
    assert (
        "wait_group_events" in find(agoge, source, "a=ones:4 s=4 --global 4 --local 4")["message"]
    )


def test_an_unset_value_counts_only_once_it_is_used(agoge):
    source = """kernel void k(global const float *a, global float *out, int n, int limit) {
        local float tile[8];
        int l = get_local_id(0);
        if (l < n) tile[l] = a[l];
        barrier(CLK_LOCAL_MEM_FENCE);
        float twice = 2 * tile[l];
        if (l < limit) out[l] = twice;
    }"""
    words = "a=ones:8 out=fill:0:8 n=5 --global 8 --local 8 limit="
    check(agoge, source, words + "5", 0)
    finding = find(agoge, source, words + "6")
    assert (finding["check"], finding["line"], finding["work_item"]) == ("uninitialised", 7, [5])
    assert "comes from 'tile' at line 6" in finding["message"]


def test_reads_of_an_output_that_is_not_written_yet(agoge):
    source = """kernel void k(global const float *a, /*size: 8*/ global float *out, int back) {
        int i = get_global_id(0);
        out[i] = out[i + back] + a[i];
    }"""
    finding = find(agoge, source, "a=ones:4 --global 4 back=4")
    assert (finding["check"], finding["argument"], finding["index"]) == ("uninitialised", "out", 4)
    ((line, message),) = warn(agoge, source, "a=ones:8 --global 8 back=0")
    assert line == 3 and "before anything is written" in message
    assert warn(agoge, source, "a=ones:4 out=fill:0:8 --global 4 back=4") == []


def test_the_first_infinity_is_laid_to_its_line_step_and_iteration(agoge):
    agoge.write(
        "k.cl",
        """float grow(float x) {
            return x * x;
        }
        kernel void advance(global const float *u, global float *next) {
            float nearest = INFINITY, own = grow(u[get_global_id(0)]);
            nearest = fmin(nearest, 1.0f);
            next[get_global_id(0)] = own + nearest * (own - own);
        }""",
    )
    project = "[project]\nformat=1\nsource=k.cl\nresults=u\n[values]\nu=1,1,1e6,1\n"
    agoge.write("p.agoge", project + "[step advance]\nkernel=advance\nswap=u;next\n")
    (finding,) = agoge.json("check", "p.agoge", *DEVICE, "--iterations", 6, status=1)["findings"]
    # 1e12, 1e24, and then more than a float holds.
    assert (finding["line"], finding["step"], finding["iteration"]) == (2, "advance", 2)
    assert (finding["work_item"], finding["index"]) == ([2], 2)


def test_a_misaligned_vector(agoge):
    source = """kernel void k(global const float *a, global float4 *out, int skip) {
        out[get_global_id(0)] = *(global const float4 *)(a + skip);
    }"""
    check(agoge, source, "a=iota:8 --global 1 skip=4", 0)
    assert "misaligned" in find(agoge, source, "a=iota:8 --global 1 skip=1")["message"]


def test_what_is_undefined_is_a_warning(agoge):
    source = """constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    kernel void k(read_only image2d_t in, write_only image2d_t out, global int *a, int big) {
        int i = get_global_id(0);
        a[i] = mul24(i * big, 3);
        a[i] += a[big * 4096 * 512 + i];
        a[i] += read_imageui(in, smooth, (float2)(i, 0.5f)).x;
        write_imagef(out, (int2)(i, 0), i * 0.5f);
    }"""
    np.save("in.npy", np.ones((2, 4), "u2"))
    words = "in=in.npy out=zeros:4x1 --format out=r8 a=fill:0:4 --global 4 big=8388608"
    found = dict(warn(agoge, source, words))
    for line, subject in {4: "mul24", 5: "signed overflow", 6: "sampler", 7: "clips"}.items():
        assert subject in found[line]


def test_what_is_not_covered_is_named_and_is_no_pass(agoge):
    source = """kernel void k(volatile global int *lock, volatile global int *sum) {
        for (bool is_done = false; !is_done;) {
            if (atomic_cmpxchg(lock, 0, 1) == 0) {
                *sum += 1;
                mem_fence(CLK_GLOBAL_MEM_FENCE);
                atomic_xchg(lock, 0);
                is_done = true;
            }
        }
    }"""
    words = ["lock=0", "sum=0", "--global", 4, "--local", 1, "--timeout", 60]
    done = agoge("check", agoge.write("k.cl", source), *DEVICE, *words, status=4)
    assert "partial  races: in 'sum', the kernel's atomics may order them" in done.stdout
    assert "No findings" not in done.stdout
