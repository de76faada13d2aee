"""`agoge check`: each kind of fault is found once, and correct kernels give no finding."""

import re

import numpy as np
import pytest
from conftest import EXAMPLES, needs_oclgrind


@pytest.fixture(autouse=True)
def no_second_opinion(request, monkeypatch):
    """Only the tests that are about Oclgrind get it."""
    if not request.node.get_closest_marker("skipif"):
        monkeypatch.setenv("AGOGE_OCLGRIND", "none")


FAULTY = """\
kernel void sum_in_place(global float *a, local float *s) {
    int l = get_local_id(0);
    s[l] = a[get_global_id(0)];
    for (int k = get_local_size(0) / 2; k > 0; k /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < k) s[l] += s[l + k];
    }
    if (l == 0) a[get_group_id(0)] = s[0]; // sum_in_place
}
kernel void no_barrier(global const float *a, global float *out) {
    local float tile[64];
    int l = get_local_id(0);
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] = a[get_global_id(0)]; // no_barrier
    out[get_global_id(0)] = tile[63 - l];
}
kernel void plain_count(global const uchar *a, global int *bins) {
    bins[a[get_global_id(0)] % 4]++; // plain_count
}
kernel void divergent(global int *out) {
    if (get_local_id(0) < 3)
        barrier(CLK_LOCAL_MEM_FENCE); // divergent
    out[get_global_id(0)] = 1;
}
kernel void gather(global const float *a, global const int *at, global float *out) {
    int i = get_global_id(0);
    out[i] = a[at[i]]; // gather
}
kernel void scatter(global const int *at, global float *out) {
    out[at[get_global_id(0)]] = 1; // scatter
}
kernel void local_overrun(global const int *at, global int *out, local int *s) {
    s[at[get_global_id(0)]] = 1; // local_overrun
    out[get_global_id(0)] = 1;
}
kernel void private_overrun(global const int *at, global int *out) {
    int p[4] = {1, 2, 3, 4};
    out[get_global_id(0)] = p[at[get_global_id(0)]]; // private_overrun
}
kernel void unset(global const float *a, global float *out) {
    float sum;
    sum += a[get_global_id(0)];
    out[get_global_id(0)] = sum; // unset
}
kernel void unset_pixel(write_only image2d_t out) {
    float4 sum;
    sum += get_image_width(out);
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), sum); // unset_pixel
}
kernel void unset_local(global int *out) {
    local int s[8];
    out[get_global_id(0)] = s[get_local_id(0)]; // unset_local
}
kernel void divide(global const int *a, global int *out) {
    out[get_global_id(0)] = 100 / a[get_global_id(0)]; // divide
}
kernel void skip_odd(global const float *a, global float *out) {
    int i = get_global_id(0);
    if (i % 2 == 0) out[i] = a[i]; // skip_odd
}
kernel void root(global const float *a, global float *out) {
    out[get_global_id(0)] = sqrt(a[get_global_id(0)]); // root
}
kernel void inverse(global const float *a, global float *out) {
    out[get_global_id(0)] = 1 / a[get_global_id(0)]; // inverse
}
kernel void next(global const float *a, global float *out) {
    out[get_global_id(0)] = a[get_global_id(0) + 1]; // next
}
kernel void smear(global float *a, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 0) a[y * w + x] = a[y * w + x - 1] + 1; // smear
}
"""

CORRECT = """\
typedef struct { float3 at; char tag; float mass; } Body;
kernel void zeros(global float *out) { out[get_global_id(0)] = 0; }
kernel void poison(global uchar *out) { out[get_global_id(0)] = 0x5b; }
kernel void padded(global const float *a, global Body *out) {
    Body b;
    b.at = a[get_global_id(0)]; b.tag = 1; b.mass = 2;
    out[get_global_id(0)] = b;
}
kernel void triple(global const float3 *a, global float3 *out) {
    float3 v;
    v.x = 1; v.y = a[get_global_id(0)].x; v.z = 3;
    out[get_global_id(0)] = v;
    out[get_global_id(0)] += normalize(cross(v, a[get_global_id(0)])) * dot(v, v);
}
kernel void flag(global const float *a, global int *any) {
    if (a[get_global_id(0)] > 0.5f) *any = 1;
}
kernel void histogram(global const uchar *a, global uint *bins) {
    local uint own[256];
    for (int i = get_local_id(0); i < 256; i += get_local_size(0)) own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own[a[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(&bins[i], own[i]);
}
kernel void compact(global const float *a, global int *count, global float *out) {
    float v = a[get_global_id(0)];
    if (v > 0.5f) out[atomic_inc(count)] = v;
}
kernel void float_sum(global const float *a, volatile global int *sum) {
    int old, seen = *sum;
    do {
        old = seen;
        seen = atomic_cmpxchg(sum, old, as_int(as_float(old) + a[get_global_id(0)]));
    } while (seen != old);
}
kernel void reduce(global const float *a, global float *sums, local float *s) {
    int l = get_local_id(0);
    s[l] = a[get_global_id(0)];
    for (int k = get_local_size(0) / 2; k > 0; k /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < k) s[l] += s[l + k];
    }
    if (l == 0) sums[get_group_id(0)] = s[0];
}
kernel void tiled(global const float *a, global const float *b, global float *c, int n) {
    local float ta[8][8], tb[8][8];
    int x = get_global_id(0), y = get_global_id(1), i = get_local_id(0), j = get_local_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += 8) {
        ta[j][i] = a[y * n + t + i];
        tb[j][i] = b[(t + j) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++) sum = mad(ta[j][k], tb[k][i], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}
kernel void staged(global const float *a, global float *out, local float *s) {
    size_t n = get_local_size(0);
    event_t e = async_work_group_copy(s, a + get_group_id(0) * n, n, 0);
    wait_group_events(1, &e);
    out[get_global_id(0)] = s[n - 1 - get_local_id(0)];
}
kernel void builtins(global const float *a, global float *out) {
    int i = get_global_id(0), e;
    float c, whole, s = sincos(a[i], &c), t[4] = {0};
    float4 v = (float4)(s, c, frexp(a[i], &e), fract(a[i], &whole));
    vstore4(select(v, v.wzyx, v > 0.5f), 0, t);
    out[i] = t[i & 3] + e + whole + length(v.xy) + (i ? 7 / i : 0) + any(v > 1);
}
kernel void interior(global const float *a, global float *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    if (x > 0 && y > 0 && x < w - 1 && y < h - 1)
        out[i] = a[i - 1] + a[i + 1] + a[i - w] + a[i + w];
}
kernel void whole_grid(global int *out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    int is_right = get_work_dim() == 2 && get_global_size(0) == 1000 && get_num_groups(1) == 200 &&
                   x == get_group_id(0) * 10 + get_local_id(0) && get_global_offset(1) == 7;
    out[y * 1000 + x] = 1 / is_right;
}
"""


def line_of(kernel):
    return next(n for n, text in enumerate(FAULTY.splitlines(), 1) if text.endswith(f"// {kernel}"))


def check(agoge, source, kernel, words, **options):
    return agoge.json("check", agoge.write("k.cl", source), "-k", kernel, *words.split(), **options)


def statuses(report):
    return {state["check"]: state["status"] for state in report["checks"]}


@pytest.mark.parametrize(
    ("kernel", "words", "expected"),
    [
        ("sum_in_place", "a=random:256 --local 64", {"check": "race", "argument": "a"}),
        ("sum_in_place", "a=random:4194304 --local 256", {"check": "race", "argument": "a"}),
        ("no_barrier", "a=random:64 --local 64", {"check": "race", "argument": "tile"}),
        ("plain_count", "a=1,2,1", {"check": "race", "argument": "bins", "index": 1}),
        ("smear", "a=random:32x16", {"check": "race", "argument": "a"}),
        ("divergent", "--global 16 --local 8", {"check": "barrier"}),
        ("gather", "a=1,2,3 at=0,1,3", {"argument": "a", "index": 3, "work_item": [2]}),
        ("gather", "a=1,2,3 at=0,-2,1", {"argument": "a", "index": -2, "work_item": [1]}),
        ("scatter", "at=0,9999999 out=ones:2", {"argument": "out", "index": 9999999}),
        ("next", "a=random:64 --global 64", {"argument": "a", "index": 64, "work_item": [63]}),
        ("next", "a=random:3000000 --global 3000000", {"index": 3000000, "work_item": [2999999]}),
        ("local_overrun", "at=0,2 s=2 --local 2", {"argument": "s", "index": 2, "work_item": [1]}),
        ("private_overrun", "at=0,4", {"check": "access", "argument": "p", "work_item": [1]}),
        ("unset", "a=1,2", {"check": "uninitialised", "argument": "out"}),
        ("unset_pixel", "--global 4x4", {"check": "uninitialised"}),
        ("unset_local", "--global 8 --local 8", {"check": "uninitialised"}),
        ("divide", "a=1,2,0,4", {"check": "division", "work_item": [2]}),
        ("skip_odd", "a=random:8 out=zeros:8", {"check": "unwritten", "work_item": [1]}),
        ("root", "a=1,4,-1,-4", {"check": "non-finite", "argument": "out", "work_item": [2]}),
        ("inverse", "a=1,0", {"check": "non-finite", "index": 1}),
    ],
)
def test_a_fault_is_found_once_at_its_line(agoge, kernel, words, expected):
    report = check(agoge, FAULTY, kernel, words, status=1)
    (finding,) = report["findings"]
    assert {key: finding.get(key) for key in expected} == expected, finding
    assert (finding["file"], finding["line"]) == ("k.cl", line_of(kernel))
    assert finding["source_line"].endswith(f"// {kernel}")
    assert finding["message"] in [item["message"] for item in report["diagnostics"]]


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ("zeros", "--global 16"),
        ("poison", "--global 16"),
        ("padded", "a=random:16"),
        ("triple", "a=random:16"),
        ("flag", "a=random:256"),
        ("histogram", "a=random:512"),
        ("compact", "a=random:512 out=zeros:512"),
        ("float_sum", "a=random:512"),
        ("reduce", "a=random:512"),
        ("tiled", "a=random:16x16 b=random:16x16 --local 8x8"),
        ("staged", "a=random:64 s=16 --local 16"),
        ("builtins", "a=random:64"),
        ("whole_grid", "out=zeros:1000x600 --global 1000x600 --local 10x3 --offset 5x7"),
    ],
)
def test_a_correct_kernel_gives_no_finding(agoge, kernel, words):
    report = check(agoge, CORRECT, kernel, words)
    assert report["findings"] == []
    assert {statuses(report)[topic] for topic in ("race", "access", "varies-by-run")} == {"passed"}


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.cl")), ids=lambda path: path.stem)
def test_the_examples_give_no_finding(agoge, example):
    assert statuses(agoge.json("check", example))["race"] == "passed"


def test_a_stencils_border_is_a_warning(agoge):
    report = check(agoge, CORRECT, "interior", "a=random:8x6 out=zeros:8x6")
    (warning,) = [item for item in report["diagnostics"] if item["severity"] == "warning"]
    assert f"{8 * 6 - 6 * 4} of the 48 elements of 'out' are never written" in warning["message"]


def test_nan_that_was_given_is_a_warning(agoge):
    report = check(agoge, FAULTY, "root", "a=1,nan")
    assert any("'a' has such values" in item["message"] for item in report["diagnostics"])


@needs_oclgrind
def test_the_text_says_what_ran_and_how_far(agoge):
    done = agoge("check", EXAMPLES / "add.cl", "a=random:4000000", "b=random:4000000")
    assert "passed   races\n" in done.stdout
    assert re.search(r"Oclgrind: in \d+ of 4000000 work-items", done.stdout)
    assert "skipped  expected values: none is given" in done.stdout


def test_a_finding_in_a_header_names_the_header(agoge):
    agoge.write("lib/put.h", "\nvoid put(global int *p) {\n    *p = get_global_id(0);\n}\n")
    source = agoge.write("k.cl", '#include "lib/put.h"\nkernel void k(global int *a) { put(a); }\n')
    done = agoge("check", agoge.folder / source, "--global", 2, status=1)
    assert "lib/put.h:3:5: error: data race on a[0]" in done.stderr
    assert "FAILED   races" in done.stdout


def test_the_middle_of_a_large_grid_is_checked(agoge):
    at = np.zeros(3_000_000, np.int32)
    at[1_500_000] = 5000
    np.save("at.npy", at)
    (finding,) = check(agoge, FAULTY, "gather", "a=1,2,3 at=at.npy", status=1)["findings"]
    assert (finding["check"], finding["index"], finding["work_item"]) == ("access", 5000, [1500000])


def test_a_hang_is_a_finding(agoge):
    source = "kernel void k(volatile global int *a) { while (*a == 0); }"
    (finding,) = check(agoge, source, "k", "a=0 --global 1 --timeout 1", status=1)["findings"]
    assert "timed out" in finding["message"]


def test_expect_counts_and_files_are_saved_only_without_findings(agoge):
    report = check(agoge, FAULTY, "root", "a=1,4,9 --expect out=1,2,4 -o out=o.npy", status=1)
    assert [finding["check"] for finding in report["findings"]] == ["expect"]
    check(agoge, FAULTY, "root", "a=-1 -o out=o.npy", status=1)
    assert not (agoge.folder / "o.npy").exists()
    check(agoge, FAULTY, "root", "a=1,4,9 --expect out=1,2,3 -o out=o.npy")
    assert np.load("o.npy").tolist() == [1, 2, 3]


def test_results_that_depend_on_addresses_vary_between_devices(agoge):
    source = "kernel void k(global ulong *out) { out[get_global_id(0)] = (ulong)out; }"
    env = {"POCL_DEVICES": "pthread pthread"}
    report = check(agoge, source, "k", "--global 4 --device all", status=1, env=env)
    assert statuses(report)["varies-by-device"] == "failed"
    report = check(agoge, CORRECT, "reduce", "a=random:512", env=env)
    assert statuses(report)["varies-by-device"] == "passed"


@needs_oclgrind
@pytest.mark.parametrize("length", [8, 1_000_000])
def test_an_integer_that_the_simulator_computes_otherwise_is_a_finding(agoge, length):
    source = """kernel void k(global int2 *out, int odd_one) {
        int i = get_global_id(0);
        out[i].x = i;
        if (i == odd_one) out[i].y = (ulong)out >> 48 != 0; // true of the simulator's addresses
    }"""
    words = f"out=fill:7:{length} odd_one="
    report = check(agoge, source, "k", words + str(length - 1), status=1)
    (finding,) = report["findings"]
    assert f"in 1 of {2 * length} values: out[{length - 1}] is {length - 1},0" in finding["message"]
    report = check(agoge, source, "k", words + "-1")
    assert statuses(report)["varies-by-device"] == "passed"
    assert "warning" not in [item["severity"] for item in report["diagnostics"]]


def test_each_step_of_a_project_is_checked_with_the_values_that_reach_it(agoge):
    fill = "kernel void fill(global int *at, int first) { at[get_global_id(0)] = first; }\n"
    agoge.write("k.cl", FAULTY + fill)
    project = agoge.write(
        "p.agoge",
        "[project]\nformat=1\nsource=k.cl\n[values]\na=1,2,3\nat=zeros:4\nfirst=2\n"
        "[step one]\nkernel=fill\n[step two]\nkernel=gather\n",
    )
    assert statuses(agoge.json("check", project))["race"] == "passed"
    (finding,) = agoge.json("check", project, "first=3", status=1)["findings"]
    assert (finding["kernel"], finding["argument"], finding["index"]) == ("gather", "a", 3)


def test_a_divergent_barrier_ends_a_project_before_it_can_hang(agoge):
    agoge.write(
        "k.cl",
        """kernel void fill(global int *n) { n[get_global_id(0)] = get_global_id(0); }
        kernel void wait(global const int *n, global int *out) {
            for (int i = 0; i < n[get_global_id(0)]; i++)
                barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = 1;
        }""",
    )
    project = agoge.write(
        "p.agoge",
        "[project]\nformat=1\nsource=k.cl\n[values]\nn=zeros:8\n"
        "[step one]\nkernel=fill\n[step two]\nkernel=wait\n",
    )
    report = agoge.json("check", project, status=1)
    assert [(item["check"], item["line"]) for item in report["findings"]] == [("barrier", 4)]
    assert statuses(report)["run"] == "skipped"


def test_nan_is_laid_to_the_store_and_the_work_item_that_make_it(agoge):
    source = """kernel void turn(global float *a, global float *out, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1);
        if (y == 0) out[x * h + y] = 0;
        else out[x * h + y] = sqrt(a[y * w + x]);
    }
    kernel void paint(write_only image2d_t out) {
        int x = get_global_id(0), y = get_global_id(1);
        write_imagef(out, (int2)(y, x), (float4)(1.0f / (x - 1 + 8 * (y - 2))));
    }"""
    (finding,) = check(agoge, source, "turn", "a=[[1,1,1],[1,1,-1]]", status=1)["findings"]
    assert (finding["line"], finding["index"], finding["work_item"]) == (4, 5, [2, 1])
    assert "work-item (2, 1) made the first NaN here" in finding["message"]
    report = check(agoge, source, "paint", "--global 4x3 --format out=rgba32f", status=1)
    assert [finding["work_item"] for finding in report["findings"]] == [[1, 2]]


def test_a_result_that_depends_on_the_clock_varies_between_runs(agoge):
    source = """kernel void k(global ulong *out) {
        out[get_global_id(0)] = __builtin_readcyclecounter();
    }
    kernel void other(global int *count) { atomic_inc(count); }"""
    (finding,) = check(agoge, source, "k", "--global 4", status=1)["findings"]
    assert (finding["check"], finding["argument"]) == ("varies-by-run", "out")
