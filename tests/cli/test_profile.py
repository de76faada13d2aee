"""The figures of `agoge profile`, against calculations in Python."""

import numpy as np
import pytest
from test_examples import DEVICE

RANDOM = np.random.default_rng(16)


def profile(agoge, source, words):
    return agoge.json("profile", agoge.write("k.cl", source), *DEVICE, *words.split())["profile"]


def by_line(found):
    return {one["line"]: one for one in found["lines"]}


def access(found, argument, kind="read"):
    (one,) = [a for a in found["accesses"] if (a["argument"], a["kind"]) == (argument, kind)]
    return one


def mean_sectors(indices, size=4):
    return np.mean([len(set(warp * size // 32)) for warp in indices.reshape(-1, 32)])


def mean_ways(indices):
    return np.mean([np.bincount(np.unique(warp) % 32).max() for warp in indices.reshape(-1, 32)])


PATTERNS = {
    "in a row": np.arange(4096),
    "shifted": np.arange(4096) + 1,
    "every second": np.arange(4096) * 2,
    "down a column": np.arange(4096) * 32,
    "all the same": np.zeros(4096, int),
    "backwards": np.arange(4096)[::-1],
    "scattered": RANDOM.integers(0, 700, 4096),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_sectors_banks_and_strides_are_those_of_the_indices(agoge, pattern):
    source = """kernel void k(global const int *at, global const float *in, global float *out) {
        local float tile[1024];
        int i = get_global_id(0);
        for (int j = get_local_id(0); j < 1024; j += 64)
            tile[j] = j;
        barrier(CLK_LOCAL_MEM_FENCE);
        int own = at[i];
        out[i] = in[own] + tile[own % 1024];
    }"""
    indices = PATTERNS[pattern]
    np.save("at.npy", indices.astype("i4"))
    found = profile(
        agoge, source, "at=at.npy in=iota:131072 out=zeros:4096 --global 4096 --local 64"
    )
    steps = set(np.diff(indices))

    assert access(found, "in")["sectors_per_request"] == pytest.approx(mean_sectors(indices), 0.03)
    assert access(found, "tile")["bank_ways"] == pytest.approx(mean_ways(indices % 1024), 0.03)
    assert access(found, "in").get("stride_bytes") == (4 * steps.pop() if len(steps) == 1 else None)
    assert access(found, "out", "write")["sectors_per_request"] == 4


def test_a_sample_of_a_large_grid_is_near_the_whole(agoge):
    source = """kernel void k(global const int *at, global const double *in, global double *out) {
        out[get_global_id(0)] = in[at[get_global_id(0)]];
    }"""
    n = 1 << 20
    indices = RANDOM.integers(0, 1 + np.arange(n) // 2000)
    np.save("at.npy", indices.astype("i4"))
    found = profile(agoge, source, f"at=at.npy in=iota:1000 out=zeros:{n} --global {n}")

    assert access(found, "in")["executions"] == n
    assert access(found, "in")["sectors_per_request"] == pytest.approx(
        mean_sectors(indices, 8), rel=0.03
    )


def test_warps_are_cut_from_the_group_row_by_row(agoge):
    source = """kernel void k(global const float *in, global float *out) {
        int x = get_global_id(0), y = get_global_id(1);
        out[x * 64 + y] = in[y * 64 + x];
    }"""
    found = profile(agoge, source, "in=iota:4096 out=zeros:4096 --global 64x64 --local 4x16")
    y, x = np.mgrid[:8, :4]

    assert access(found, "in")["sectors_per_request"] == mean_sectors(y * 64 + x)
    assert access(found, "out", "write")["sectors_per_request"] == mean_sectors(x * 64 + y)


def test_lines_have_their_counts_and_their_active_lanes(agoge):
    source = """int halve(int x) {
        return x >> 1;
    }
    kernel void k(global const int *rounds, global int *out) {
        int i = get_global_id(0), x = i;
        if (i % 4 == 0)
            x = halve(x);
        for (int j = 0; j < rounds[i]; j++)
            x += j;
        if (x < 0)
            x = 0;
        out[i] = x;
    }"""
    rounds = RANDOM.integers(0, 200, 2048)
    np.save("rounds.npy", rounds.astype("i4"))
    lines = by_line(profile(agoge, source, "rounds=rounds.npy --local 64"))
    longest = rounds.reshape(-1, 32).max(axis=1)
    counts = {line: lines[line]["executions"] for line in (2, 5, 7, 8, 9, 11, 12)}

    assert counts == {2: 512, 5: 2048, 7: 512, 8: sum(rounds + 1), 9: sum(rounds), 11: 0, 12: 2048}
    assert [lines[line]["active_lanes"] for line in (2, 5, 7, 12)] == [0.25, 1, 0.25, 1]
    assert lines[9]["active_lanes"] == pytest.approx(sum(rounds) / sum(longest) / 32, rel=0.05)


def test_arithmetic_is_counted_by_type_and_kind(agoge):
    source = """kernel void k(global const float *in, global float *out, int n) {
        int i = get_global_id(0) * 3 % n;
        float4 v = (float4)in[i] * 2 + 1;
        float x = sin(v.x) / v.y;
        out[get_global_id(0)] = exp(x * 0.1) + (i < 10 ? sqrt(x) : 0);
    }"""
    found = profile(agoge, source, "in=iota:100 out=zeros:100 n=100 --global 100")
    counts = {
        (line, name, kind): count
        for line, one in by_line(found).items()
        for name, kinds in one["arithmetic"].items()
        for kind, count in kinds.items()
        if count
    }

    assert counts == {
        (2, "int", "plain"): 100,
        (2, "int", "divisions"): 100,
        (3, "float", "plain"): 800,
        (4, "float", "divisions"): 100,
        (4, "float", "transcendentals"): 100,
        (5, "double", "plain"): 200,
        (5, "double", "transcendentals"): 100,
        (5, "float", "divisions"): sum(np.arange(100) * 3 % 100 < 10),
    }


def test_atomics_have_how_many_meet(agoge):
    source = """kernel void k(global const int *in, global int *counts) {
        atomic_inc(&counts[in[get_global_id(0)]]);
    }"""
    data = RANDOM.integers(0, 5, 4096)
    np.save("in.npy", data.astype("i4"))
    found = access(profile(agoge, source, "in=in.npy counts=zeros:5"), "counts", "atomic")

    assert found["meeting"] == np.mean([np.bincount(warp).max() for warp in data.reshape(-1, 32)])
    assert found["meeting_in_launch"] == np.bincount(data).max()


def test_the_roofline_has_the_bytes_and_the_operations(agoge):
    source = """kernel void k(global const float *x, global float *y, float a) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }"""
    (kernel,) = profile(agoge, source, "x=random:50000 y=random:50000 a=2")["kernels"]
    model, measured = kernel["model"], kernel["measured"]
    roof_ms = 1000 * 600000 / measured["copy_rate"] + measured["launch_ms"]

    assert (model["bytes"], model["operations"], model["arithmetic_type"]) == (6e5, 1e5, "float")
    assert model["share_of_limit"] == pytest.approx(min(roof_ms / measured["kernel_ms"], 1))


def test_the_driver_tells_its_local_memory(agoge):
    source = """kernel void k(global float *out) {
        local float tile[300];
        tile[get_local_id(0)] = out[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0) + 1] = tile[63 - get_local_id(0)];
    }"""
    driver = profile(agoge, source, "out=zeros:65 --global 64 --local 64")["kernels"][0]["driver"]

    assert 1200 <= driver["local_bytes"] < 1400
    if "assembly" in driver:
        assert driver["registers"] > 0
        assert ".entry k" in driver["assembly"]


def test_the_results_are_those_of_one_run(agoge):
    source = 'kernel void k(global int *n) { if (n[get_global_id(0)]++ == 1) printf("once\\n"); }'
    words = ["profile", agoge.write("k.cl", source), *DEVICE, "n=1,2,3", "--iterations", 2]

    assert agoge(*words, "--expect", "n=3,4,5").stdout.count("once\n") == 1
    agoge(*words, "--expect", "n=3,4,6", status=1)


def test_an_overrun_is_an_error_and_no_profile(agoge):
    source = (
        "kernel void k(global const int *at, global int *out) { out[at[get_global_id(0)]] = 1; }"
    )
    words = [agoge.write("k.cl", source), *DEVICE, "at=0,9", "out=zeros:2"]
    report = agoge.json("profile", *words, status=1)

    assert (report["status"], "profile" in report) == ("overrun", False)


def test_a_project_has_each_step(agoge):
    agoge.write(
        "k.cl",
        """kernel void spread(global const int *u, global int *next, int stride) {
            next[get_global_id(0)] = u[get_global_id(0) * stride % 4096];
        }""",
    )
    steps = "".join(
        f"[step {name}]\nkernel=spread\nglobal=4096\narg.stride={stride}\nswap=u;next\n{count}"
        for name, stride, count in [("near", 1, "count=3\n"), ("far", 8, "")]
    )
    project = f"[project]\nformat=1\nsource=k.cl\n[values]\nu=iota:4096\nnext=like:u\n{steps}"
    found = agoge.json("profile", agoge.write("p.agoge", project), *DEVICE)["profile"]
    reads = {a["step"]: a["sectors_per_request"] for a in found["accesses"] if a["kind"] == "read"}

    assert [(one["step"], one["launches"]) for one in found["kernels"]] == [("near", 3), ("far", 1)]
    assert sum(one["measured"]["share"] for one in found["kernels"]) == pytest.approx(1)
    assert reads == {"near": 4, "far": 32}


def test_the_text_says_what_is_measured_and_what_is_a_model(agoge):
    source = "kernel void k(global const float *in, global float *out) {\n"
    source += "    out[get_global_id(0)] = in[get_global_id(0) * 4];\n}"
    text = agoge("profile", agoge.write("k.cl", source), *DEVICE, "in=iota:4096").stdout

    for part in "  measured: ", "  counted: 8 KiB", "  model: at ", "read in: 16 sectors (least 4)":
        assert part in text


def test_the_older_language_is_profiled_too(agoge):
    source = "kernel void k(global int *out) { out[get_global_id(0) * 2] = 1; }"
    found = profile(agoge, source, "out=zeros:128 --global 64 --options=-cl-std=CL1.2")

    assert access(found, "out", "write")["sectors_per_request"] == 8


def test_warps_run_along_a_grid_that_no_group_divides(agoge):
    source = """kernel void k(global const float *in, global float *out) {
        int x = get_global_id(0), y = get_global_id(1);
        out[x * 263 + y] = in[y * 263 + x];
    }"""
    found = profile(agoge, source, "in=iota:263x263 out=zeros:263x263 --global 263x263")

    assert access(found, "out", "write")["sectors_per_request"] == pytest.approx(263 / 9, rel=0.05)


def test_a_helper_has_figures_for_each_buffer(agoge):
    source = """float load(global const float *from, int at) { return from[at]; }
    kernel void k(global const float *a, global const float *b, global float *out) {
        int i = get_global_id(0);
        out[i] = load(a, i) + load(a, i + 32) + load(b, 32 * i);
    }"""
    found = profile(agoge, source, "a=iota:2080 b=iota:65536 out=zeros:2048 --global 2048")
    figures = [
        (access(found, n)["executions"], access(found, n)["sectors_per_request"]) for n in "ab"
    ]

    assert figures == [(4096, 4), (2048, 32)]
    assert found["kernels"][0]["model"]["bytes"] == 4 * (2080 + 2048 + 2048)


def test_nested_loops_are_sampled_to_their_ends(agoge):
    source = """kernel void k(global const float *in, global float *out) {
        int id = get_global_id(0);
        for (int i = 0; i < 64; i++) {
            for (int j = 0; j < 64; j++) {
                float x = in[id * (i < 32 ? 1 : 8) + j * 8];
                if (id % 32 <= i / 2)
                    out[id] += x;
            }
        }
    }"""
    found = profile(agoge, source, "in=iota:20000 out=zeros:2048 --global 2048")

    assert access(found, "in")["sectors_per_request"] == pytest.approx((4 + 32) / 2, rel=0.05)
    assert access(found, "in")["round_stride_bytes"] == 32
    assert by_line(found)[7]["active_lanes"] == pytest.approx(16.5 / 32, rel=0.05)


@pytest.mark.parametrize(("index", "meeting"), [("i / 2", 2), ("i % 16", 1 << 16), ("0", 1 << 20)])
def test_a_sample_does_not_inflate_how_many_atomics_meet(agoge, index, meeting):
    source = (
        f"kernel void k(global int *n) {{ int i = get_global_id(0); atomic_inc(n + {index}); }}"
    )
    found = profile(agoge, source, f"n=zeros:{1 << 19} --global {1 << 20}")

    assert access(found, "n", "atomic")["meeting_in_launch"] == meeting


def test_three_words_in_a_row_have_no_conflict(agoge):
    source = """kernel void k(global float *out, local float *tile) {
        vstore3((float3)get_local_id(0), get_local_id(0), tile);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) % 4 == 0)
            out[get_global_id(0)] = tile[get_local_id(0)];
    }"""
    found = profile(agoge, source, "out=zeros:64 tile=192 --global 64 --local 64")

    assert access(found, "tile", "write")["bank_ways"] == 1
    assert access(found, "out", "write")["stride_bytes"] == 4
    assert 768 <= found["kernels"][0]["driver"]["local_bytes"] < 800
