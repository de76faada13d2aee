"""`agoge debug`, against calculations in Python. AGOGE_TEST_DEVICE picks the device."""

import numpy as np
import pytest
from conftest import ROOT
from test_examples import DEVICE

RANDOM = np.random.default_rng(5)

# Nothing can stop a kernel on a GPU that others may be using.
on_the_cpu_only = pytest.mark.skipif(bool(DEVICE), reason="runs an endless kernel")

PRODUCT = """#define T 4
kernel __attribute__((reqd_work_group_size(T, T, 1)))
void product(global const float *a, global const float *b, global float *c, int n) {
    local float ta[T][T], tb[T][T];
    int x = get_global_id(0), y = get_global_id(1);
    int lx = get_local_id(0), ly = get_local_id(1);
    float s = 0;
    for (int t = 0; t < n; t += T) {
        ta[ly][lx] = a[y * n + t + lx];
        tb[ly][lx] = b[(t + ly) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < T; k++)
            s += ta[ly][k] * tb[k][lx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = s;
}"""


def debug(agoge, source, words, status=0):
    return agoge.json("debug", agoge.write("k.cl", source), *DEVICE, *words.split(), status=status)


def trace(agoge, source, words, status=0):
    found = debug(agoge, source, words, status)["trace"]
    assert not found["differs"]
    return found["steps"]


def settings(steps):
    return [(step["line"], step["values"]) for step in steps if step["values"]]


def accesses(steps, keys=("kind", "argument", "index", "value")):
    return [tuple(one.get(key) for key in keys) for step in steps for one in step["accesses"]]


def test_a_tiled_product_is_traced_from_an_element(agoge):
    a, b = RANDOM.integers(-9, 9, (2, 12, 12)).astype("f4")
    np.save("a.npy", a)
    np.save("b.npy", b)
    report = debug(agoge, PRODUCT, "a=a.npy b=b.npy --at c[9,6] --probe s@14 -o s=s.npy")
    steps = report["trace"]["steps"]

    assert [(one["item"], one["line"]) for one in report["at"]["writers"]] == [([9, 6], 17)]
    assert report["trace"]["item"] == [9, 6]
    assert not report["trace"]["differs"]
    sums = [step["values"]["s"] for step in steps if step["line"] == 14]
    assert sums == list(np.cumsum(a[6] * b[:, 9]))

    expected = []
    for t in range(0, 12, 4):
        expected += [("read", "a", 6 * 12 + t + 1, a[6, t + 1]), ("write", "ta", 9, a[6, t + 1])]
        expected += [("read", "b", (t + 2) * 12 + 9, b[t + 2, 9]), ("write", "tb", 9, b[t + 2, 9])]
        for k in range(4):
            expected += [("read", "ta", 8 + k, a[6, t + k]), ("read", "tb", 4 * k + 1, b[t + k, 9])]
    assert accesses(steps) == [*expected, ("write", "c", 6 * 12 + 9, a[6] @ b[:, 9])]
    assert (np.load("s.npy") == a @ b).all()


def test_the_text_shows_each_line_with_its_values(agoge):
    words = ["a=iota:4x4", "b=ones:4x4", "--at", "c[1, 2]", *DEVICE]
    lines = agoge("debug", agoge.write("k.cl", PRODUCT), *words).stdout.splitlines()
    lines = [" ".join(line.split()) for line in lines]

    assert "c[1, 2] was written by work-item (1, 2), at line 17" in lines
    assert "6 9 ta[ly][lx] = a[y * n + t + lx]; ta[2][1] = 9 a[1, 2] is 9" in lines
    assert lines[-1].endswith("c[y * n + x] = s; c[1, 2] = 38")


def test_every_kind_of_statement_is_a_step(agoge):
    source = """int collatz(int n) { return n % 2 ? 3 * n + 1 : n / 2; }
    kernel void k(global const int *start, global int *out) {
        int n = start[get_global_id(0)], count = 0;
        do {
            switch (n % 3) {
            case 0: count += 10; break;
            case 1: count++;
            default: count += 100;
            }
            n = collatz(n);
            if (n == 4) continue;
        } while (n != 1);
        for (;;)
            if (++n > 2) break;
    again:
        if (n-- > 1) goto again;
        out[get_global_id(0)] = count;
    }"""
    n, count = 6, 0
    expected = [(2, {}), (3, {"n": n, "count": 0})]
    while n != 1:
        expected.append((5, {}))
        if n % 3 == 0:
            expected += [(6, {"count": (count := count + 10)}), (6, {})]
        else:
            expected += [(7, {"count": (count := count + 1)})] if n % 3 == 1 else []
            expected.append((8, {"count": (count := count + 100)}))
        expected += [(10, {}), (1, {"n": n}), (1, {})]
        n = 3 * n + 1 if n % 2 else n // 2
        expected += [(10, {"n": n}), *[(11, {})] * (1 + (n == 4)), (12, {})]
    expected += [(13, {}), (14, {"n": 2}), (13, {}), (14, {"n": 3}), (14, {})]
    expected += [(16, {"n": 2}), (16, {}), (16, {"n": 1}), (16, {}), (16, {"n": 0}), (17, {})]

    steps = trace(agoge, source, "start=7,6,3 --item 1")
    assert [(step["line"], step["values"]) for step in steps] == expected
    assert {step["function"] for step in steps if step["line"] == 1} == {"collatz"}
    assert [step["returns"] for step in steps if "returns" in step] == [3, 10, 5, 16, 8, 4, 2, 1]
    assert accesses(steps)[-1] == ("write", "out", 1, count)


def test_vectors_structs_arrays_and_pointers_have_their_values(agoge):
    source = """typedef struct { float mass; int2 cell; short marks[2]; } Body;
    void fill(int *p, int at) { p[at] = 7; }
    kernel void k(global Body *bodies, global float4 *out, global const float *in) {
        int i = get_global_id(0);
        float4 v;
        v.zx = (float2)(1, 2);
        v.w = 0, v[i] = in[i];
        int table[3];
        fill(table + 1, i);
        Body body = bodies[i];
        body.cell.y += 5;
        global const float *p = in + 2;
        float whole, part = fract(*++p + 0.25f, &whole);
        bodies[i].marks[1]++;
        out[i].w = part;
        vstore2((float2)(8, 9), 2 * i, (global float *)out);
    }"""
    bodies = ",".join(f'{{"mass":{i}.5,"cell":[{i},2],"marks":[3,4]}}' for i in range(2))
    steps = trace(
        agoge, source, f"bodies=[{bodies}] in=10,11,12,13 out=zeros:2 --global 2 --item 1"
    )
    body = {"mass": 1.5, "cell": [1, 2], "marks": [3, 4]}

    assert settings(steps) == [
        (4, {"i": 1}),
        (6, {"v": [2, None, 1, None]}),
        (7, {"v": [2, 11, 1, 0]}),
        (2, {"p": "&table[1]", "at": 1}),
        (2, {"table": [None, None, 7]}),
        (10, {"body": body}),
        (11, {"body": {**body, "cell": [1, 7]}}),
        (12, {"p": "&in[2]"}),
        (13, {"p": "&in[3]", "whole": 13, "part": 0.25}),
    ]
    assert accesses(steps, ("kind", "element", "value")) == [
        ("read", "in[1]", 11),
        ("read", "bodies[1]", body),
        ("read", "in[3]", 13),
        ("read", "bodies[1].marks[1]", 4),
        ("write", "bodies[1].marks[1]", 5),
        ("write", "out[1].w", 0.25),
        ("write", "out[1]", [8, 9]),
    ]


def test_recording_keeps_every_bit_of_fused_arithmetic(agoge):
    source = """kernel void k(global const float *a, global const float *b, global float *out) {
        int i = get_global_id(0);
        float s = a[i] * b[i] + a[i ^ 1];
        float product = s * b[i ^ 1] + a[i] * a[i ^ 2];
        for (int k = 0; k < 4; k++)
            s += a[i ^ k] * b[i];
        out[i] = product - s;
    }"""
    np.save("a.npy", RANDOM.normal(size=4096).astype("f4"))
    np.save("b.npy", RANDOM.normal(size=4096).astype("f4"))
    steps = trace(agoge, source, "a=a.npy b=b.npy --at out[77] -o out=traced.npy")
    agoge("run", "k.cl", *DEVICE, "a=a.npy", "b=b.npy", "-o", "out=plain.npy")

    assert np.float32(steps[-1]["accesses"][0]["value"]) == np.load("plain.npy")[77]
    assert np.load("traced.npy").tobytes() == np.load("plain.npy").tobytes()


@pytest.mark.skipif(bool(DEVICE), reason="NVIDIA's compiler refuses some of them")
@pytest.mark.parametrize("kernel", ["places", "spare_values", "barriers"])
def test_rare_corners_of_the_language_are_traced(agoge, kernel):
    source = (ROOT / "tests" / "cli" / "corners.cl").read_text()
    words = f"-k {kernel} in=iota:16 out=zeros:8 --global 8 --local 8 --options -cl-std=CL1.2"
    steps = trace(agoge, source, f"{words} --at out[3]")

    assert accesses(steps)[-1] == ("write", "out", 3, 0)


def test_several_writers_are_listed(agoge):
    source = """kernel void k(global const uchar *in, global int *counts) {
        atomic_inc(&counts[in[get_global_id(0)]]);
    }"""
    data = RANDOM.integers(0, 8, 300).astype("u1")
    np.save("in.npy", data)
    report = debug(agoge, source, "in=in.npy counts=zeros:8 --at counts[5]")
    writers = [one["item"][0] for one in report["at"]["writers"]]

    assert sorted(writers) == list(np.flatnonzero(data == 5))
    assert report["trace"]["item"] == writers[:1]
    assert accesses(report["trace"]["steps"])[-1][:3] == ("atomic", "counts", 5)


def test_only_the_lanes_that_are_stored_have_a_writer(agoge):
    source = """kernel void k(global float *out) {
        ((global float4 *)out)[get_global_id(0)].yw = 1;
    }"""
    words = "out=zeros:8 --global 2 --at"
    assert debug(agoge, source, f"{words} out[5]")["trace"]["item"] == [1]

    report = debug(agoge, source, f"{words} out[6]")
    assert report["at"]["summary"] == "nobody wrote out[6]: it has the value that it started with"
    assert "trace" not in report


def test_a_copy_by_the_group_has_a_writer(agoge):
    source = """kernel void k(global int *out) {
        local int tile[4];
        tile[get_local_id(0)] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t done = async_work_group_strided_copy(out + 8 * get_group_id(0), tile, 4, 2, 0);
        wait_group_events(1, &done);
    }"""
    words = "out=zeros:16 --global 8 --local 4 --at"
    assert debug(agoge, source, f"{words} out[12]")["trace"]["item"] == [4]
    assert debug(agoge, source, f"{words} out[13]")["at"]["writers"] == []


def test_pixels_are_traced_and_found(agoge):
    source = """constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t in, write_only image2d_t out) {
        int x = get_global_id(0), y = get_global_id(1);
        write_imagef(out, (int2)(5 - x, y), read_imagef(in, edge, (int2)(x - 1, y)));
    }"""
    pixels = RANDOM.integers(0, 99, (4, 6, 4)).astype("f4")
    np.save("in.npy", pixels)
    steps = trace(agoge, source, "in=in.npy --at out[5,2]")

    assert accesses(steps, ("kind", "element", "index", "value")) == [
        ("read", "in[-1, 2]", 12, list(pixels[2, 0])),
        ("write", "out[5, 2]", 17, list(pixels[2, 0])),
    ]


def test_a_probe_has_the_last_value_of_each_work_item(agoge):
    source = """float half_of(float x) {
        float h = x / 2;
        return h;
    }
    kernel void k(global const float *in, global float *out, int n) {
        int x = get_global_id(0), y = get_global_id(1), seen[2] = {x, y};
        float s = 0;
        for (int k = 0; k < x; k++)
            s += half_of(in[y * n + k]);
        out[y * n + x] = s;
    }"""
    data = RANDOM.integers(0, 99, (3, 5)).astype("f4")
    np.save("in.npy", data)
    probes = " ".join(f"--probe {one}" for one in ("s@9", "s@7", "h@2", "seen@7", "n@10"))
    saves = " ".join(f"-o {name}={name}.npy" for name in ("s", "s_7", "h", "seen", "n_10"))
    report = debug(agoge, source, f"in=in.npy {probes} {saves}")

    never = np.full((3, 1), np.nan)
    np.testing.assert_array_equal(np.load("s.npy"), np.c_[never, np.cumsum(data / 2, 1)[:, :-1]])
    np.testing.assert_array_equal(np.load("h.npy"), np.c_[never, data[:, :-1] / 2])
    assert np.load("seen.npy").tolist() == [[[x, y] for x in range(5)] for y in range(3)]
    assert (np.load("s_7.npy") == 0).all()
    assert (np.load("n_10.npy") == 5).all()
    notes = [one["message"] for one in report["diagnostics"]]
    assert "3 of 15 work-items never got to line 9, and show NaN for 's'" in notes


def test_a_probe_sees_what_a_return_changes_and_what_is_unset(agoge):
    source = """global float *next(global float *p) { return ++p; }
    float twice(float y) { return y *= 2; }
    kernel void k(global float *out) {
        float u;
        if (get_global_id(0) == 1)
            u = 4;
        next(out)[get_global_id(0)] = twice(3);
    }"""
    words = "out=zeros:4 --global 3 --probe p@1 --probe y@2 --probe u@7"
    debug(agoge, source, f"{words} -o p=p.npy -o y=y.npy -o u=u.npy")

    np.testing.assert_array_equal(np.load("p.npy"), [1, 1, 1])
    np.testing.assert_array_equal(np.load("y.npy"), [6, 6, 6])
    np.testing.assert_array_equal(np.load("u.npy"), [np.nan, 4, np.nan])


def test_a_return_before_a_barrier_keeps_the_last_stores(agoge):
    source = """kernel void k(global int *out, int n) {
        local int tile[4];
        if (n < 0)
            return;
        tile[get_local_id(0)] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 1)
            out[get_group_id(0)] = tile[3];
    }"""
    steps = trace(agoge, source, "out=zeros:2 n=1 --global 8 --local 4 --at out[1]")

    assert accesses(steps)[-1] == ("write", "out", 1, 7)


def test_an_overrun_leads_to_its_work_item(agoge):
    source = """kernel void k(global const int *at, global const int *a, global int *out) {
        int i = get_global_id(0);
        out[i] = a[at[i]];
        out[i]++;
    }"""
    report = debug(agoge, source, "at=0,1,9,2 a=1,2,3", status=1)

    assert (report["status"], report["trace"]["end"]) == ("overrun", "overrun")
    assert report["trace"]["item"] == [2]
    assert accesses(report["trace"]["steps"], ("argument", "index", "value", "outside")) == [
        ("at", 2, 9, None),
        ("a", 9, None, True),
    ]


@pytest.mark.parametrize("iteration", [1024, 2500])
def test_a_late_overrun_is_traced_in_its_very_launch(agoge, iteration):
    """A long run's launches go in batches."""
    source = """kernel void k(global int *n, global int *out, int bad) {
        int seen = n[0]++;
        out[seen == bad ? seen : 0] = seen;
    }"""
    words = f"n=zeros:1 out=zeros:1 bad={iteration} --global 1 --iterations 3000"
    report = debug(agoge, source, words, status=1)

    assert (report["status"], report["trace"]["end"]) == ("overrun", "overrun")
    assert accesses(report["trace"]["steps"], ("index", "outside"))[-1] == (iteration, True)

    steps = debug(agoge, source, words + " --at n[0]", status=1)["trace"]["steps"]
    assert ("write", "n", 0, iteration + 1) in accesses(steps)


def test_a_miss_leads_to_the_worst_element(agoge):
    source = """kernel void k(global const int *a, global int *out) {
        out[3 - get_global_id(0)] = a[get_global_id(0)];
    }"""
    report = debug(agoge, source, "a=1,2,3,4 --expect out=4,5,20,1", status=1)

    assert (report["status"], report["at"]["index"]) == ("mismatch", 2)
    assert report["trace"]["item"] == [1]


def test_a_result_that_changes_between_runs_is_said_to(agoge):
    """A buffer's address does so every time, unlike the outcome of a race."""
    source = "kernel void k(global ulong *out) { out[get_global_id(0)] = (size_t)out; }"
    report = debug(agoge, source, "out=zeros:4 --item 0")

    assert report["trace"]["differs"]
    warnings = [one["message"] for one in report["diagnostics"] if one["severity"] == "warning"]
    assert warnings[0].startswith("the traced run differs from the plain one: 4 elements of 'out'")


LONG = """kernel void k(global uint *out, uint n) {
    uint x = get_global_id(0);
    for (uint k = 0; k < n; k++)
        x = x * 1664525u + 1013904223u;
    out[get_global_id(0)] = x;
}"""


def generate(x, count):
    """The state after so many rounds, by squaring the step."""
    factor, term = 1664525, 1013904223
    while count:
        x = (x * factor + term) % 2**32 if count & 1 else x
        factor, term, count = factor**2 % 2**32, (factor + 1) * term % 2**32, count >> 1
    return x


def test_ten_million_steps_are_held_by_windows(agoge):
    words = "out=zeros:2 n=3400000 --at out[1]"
    found = debug(agoge, LONG, words)["trace"]

    assert found["n_steps"] == 3 * 3_400_000 + 5
    assert [step["number"] for step in found["steps"]] == [
        *range(10_000),
        *range(found["n_steps"] - 10_000, found["n_steps"]),
    ]
    assert accesses(found["steps"]) == [("write", "out", 1, generate(1, 3_400_000))]

    steps = trace(agoge, LONG, f"{words} --window 6000004-6000009")
    assert [step["values"] for step in steps if step["line"] == 4] == [
        {"x": generate(1, 2_000_001)},
        {"x": generate(1, 2_000_002)},
    ]


@on_the_cpu_only
def test_an_endless_loop_is_traced_up_to_the_timeout(agoge):
    source = """kernel void k(global const int *a, global int *out) {
        uint i = get_global_id(0), x = 0;
        while (x != a[i])
            out[i] = x += 2;
    }"""
    report = debug(agoge, source, "a=4,6,7,9 --timeout 1", status=1)
    found = report["trace"]
    sums = [(step["number"], step["values"]["x"]) for step in found["steps"] if step["line"] == 4]

    assert (report["status"], found["item"], found["end"]) == ("timeout", [2], "timeout")
    assert len(sums) > 1000
    assert all(x == number - 1 for number, x in sums)


@on_the_cpu_only
def test_an_endless_loop_that_only_counts_is_found(agoge):
    source = """kernel void k(global const int *a, global int *out) {
        int i = get_global_id(0), n = 0;
        while (a[i] > 4)
            n++;
        out[i] = n;
    }"""
    found = debug(agoge, source, "a=iota:8 --timeout 0.5", status=1)["trace"]

    assert (found["item"], found["end"]) == ([5], "timeout")


@on_the_cpu_only
def test_a_trace_ends_at_the_barrier_that_another_never_reaches(agoge):
    source = """kernel void k(global const int *a, global int *out) {
        local int tile[4];
        int i = get_local_id(0);
        tile[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uchar k = 0; k < a[i]; k++)
            out[i] = tile[i] += k;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[0];
    }"""
    found = debug(agoge, source, "a=300,1,2,3 --local 4 --timeout 1 --item 2", status=1)["trace"]

    assert found["end"] == "timeout"
    assert [step["line"] for step in found["steps"]] == [1, 3, 4, 5, 6, 6, 7, 6, 6, 7, 6, 6, 8]


STEPS = """kernel void grow(global const int *in, global int *out, /*iteration*/ int round) {
    int i = get_global_id(0);
    if (i != 3 && (i != 2 || round == 1))
        out[i] = in[i] * 2 + round;
}
kernel void add(global const int *u, global int *sum) {
    if (get_global_id(0) == 0)
        sum[0] += u[1];
}"""

PROJECT = """[project]
format=1
source=k.cl
[values]
u=1,2,3,4
next=like:u
sum=zeros:2
[loop all]
steps=grow;add
count=6
[step grow]
kernel=grow
arg.in=u
arg.out=next
swap=u;next
[step add]
kernel=add
global=4
count=2
clear=sum
"""


def debug_project(agoge, words, status=0):
    agoge.write("k.cl", STEPS)
    project = agoge.write("p.agoge", PROJECT)
    return agoge.json("debug", project, *DEVICE, *words.split(), status=status)


def grow(x, rounds):
    for one in range(rounds):
        x = x * 2 + one
    return x


@pytest.mark.parametrize(
    ("words", "launch", "last"),
    [
        ("--at u[1]", ("grow", 5, 5), ("write", "next", 1, grow(2, 6))),
        ("--at next[1]", ("grow", 4, 4), ("write", "next", 1, grow(2, 5))),
        ("--at u[2]", ("grow", 1, 1), ("write", "next", 2, 1)),
        ("--step grow --iteration 2 --item 0", ("grow", 2, 2), ("write", "next", 0, grow(1, 3))),
        ("--step add --iteration 3 --at u[1]", ("grow", 3, 3), ("write", "next", 1, grow(2, 4))),
        ("--iteration 3 --at u[1]", ("grow", 3, 3), ("write", "next", 1, grow(2, 4))),
        ("--step add --iteration 3 --item 0", ("add", 3, 7), ("write", "sum", 0, grow(2, 4))),
        ("--step add --launch 2 --item 0", ("add", 1, 2), ("write", "sum", 0, grow(2, 2))),
    ],
)
def test_a_project_is_followed_through_its_swaps(agoge, words, launch, last):
    found = debug_project(agoge, words)["trace"]

    assert (found["step"], found["iteration"], found["launch"]) == launch
    assert accesses(found["steps"])[-1] == last
    assert not found["differs"]


def test_nobody_wrote_what_a_project_leaves_or_clears(agoge):
    assert debug_project(agoge, "--at u[3]")["at"]["summary"].startswith("nobody wrote u[3]: ")
    summary = debug_project(agoge, "--at sum[1]")["at"]["summary"]
    assert summary == "nobody wrote sum[1] since a step cleared it"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--item 0", "choose a step with --step; the steps with kernels are grow and add"),
        ("--step gro --item 0", "no step 'gro' launches a kernel; did you mean 'grow'?"),
        ("--step grow --iteration 6", "'grow' was not launched in an iteration 6"),
        ("--step add --launch 12", "there is no launch 12 of 'add'"),
        ("--step add --item 4", "there is no work-item 4: the grid goes from 0 to 3"),
        ("--step add --item -1", "'-1' is not a work-item"),
        ("--at u[4]", "there is no u[4]: 'u' has the size 4"),
        ("--at u[1,1]", "there is no u[1,1]: 'u' has the size 4"),
        ("--at v[1]", "there is no buffer or image 'v'"),
        ("--at u(1)", "'u(1)' is not an element"),
        ("--step grow --probe j@3", "line 3 has no private variable 'j'"),
        ("--step grow --probe i@8", "kernel 'grow' has no statement at line 8"),
        ("--step grow --probe i", "'i' is not a variable at a line"),
        ("--step grow --probe i@3 -o i_3=i.npy", "-o i_3: no result has that name"),
        ("--at u[1] --window 9-12", "the steps count from 0, and the last is 3"),
    ],
)
def test_a_wrong_question_is_refused_with_its_cause(agoge, words, message):
    assert message in debug_project(agoge, words, status=2)["error"]


@pytest.mark.parametrize("words", ["--at t[0]", "--step copy --item 0"])
def test_an_earlier_step_that_varies_is_said_to(agoge, words):
    source = """kernel void vary(global ulong *n) { n[0] = (size_t)n; }
    kernel void copy(global const ulong *n, global ulong *t) { t[0] = n[0]; }
    kernel void other(global ulong *t) { t[1] = 5; }"""
    steps = "".join(
        f"[step {name}]\nkernel={name}\nglobal=1\n" for name in ("vary", "copy", "other")
    )
    agoge.write("k.cl", source)
    project = (
        f"[project]\nformat=1\nsource=k.cl\nresults=t\n[values]\nn=zeros:1\nt=zeros:2\n{steps}"
    )
    report = agoge.json("debug", agoge.write("p.agoge", project), *DEVICE, *words.split())

    assert report["trace"]["differs"]
