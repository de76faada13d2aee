"""What inference decides, leaves alone and refuses, and the reasons that it gives."""

import numpy as np
import pytest

SOURCE = """\
kernel void copy(global const float *a, global float *b, int n)
{ int i = get_global_id(0); if (i < n) b[i] = a[i]; }
kernel void bare(global const float *a, global float *b)
{ b[get_global_id(0)] = a[get_global_id(0)]; }
kernel void before(global const float *a, global float *b)
{ size_t i = get_global_id(0); b[i] = a[i - 1] + a[i + 1]; }
kernel void maybe(global const float *a, global float *b)
{ int i = get_global_id(0); b[i] = a[i]; if (a[i] > 2) b[i + 1000] = 0; }
kernel void lookup(global const float *a, global const int *at, global float *b)
{ b[get_global_id(0)] = a[at[get_global_id(0)]]; }
kernel void shift(global const float *a, global float *b, int by)
{ b[get_global_id(0)] = a[get_global_id(0) + by]; }
kernel void repeat(global float *a, int times, int n)
{ int i = get_global_id(0); if (i < n) for (int t = 0; t < times; t++) a[i] *= 2; }
kernel void window(global const float *a, global float *b, int n, int width)
{ int i = get_global_id(0); for (int k = 0; k < width && i + k < n; k++) b[i] += a[i + k]; }
kernel void tile(global float *a)
{ local float t[16]; t[get_local_id(0)] = 1; barrier(1); a[get_global_id(0)] = t[0]; }
kernel void keep(global const float *a, global float *b, global int *count)
{ if (a[get_global_id(0)] > 0) b[atomic_inc(count)] = 1; }
kernel void uses(global int *r, global int *w, global int *rw, global int *sum, global int *none)
{ *w = *r; (*rw)++; atomic_max(sum, 1); }
kernel void swapped(global int *p, global int *q, global int *r, int n)
{ while (n--) { global int *t = p; p = q; q = t; p[0] = r[0]; } }
kernel void jumps(global int *a)
{ int i = 100; goto later; later: if (i < 0) return; a[i] = 1; }
kernel void square(global const float *a, global float *b, int w, int h)
{ int x = get_global_id(0), y = get_global_id(1); if (x < w && y < h) b[y * w + x] = a[y * w + x]; }
kernel void down(global float *a)
{ uint i = get_global_id(0); for (uint j = i; j > 0; j--) a[i] += a[j - 1]; }
kernel void frames(global int *a, /*iteration*/ uint t)
{ a[t * get_global_size(0) + get_global_id(0)] = t; }
kernel void until(global const float *a, global float *b, int n)
{ for (int j = 0; j != n; ++j) b[j] = a[j]; }
kernel void product(global const float *a, global const float *b, global float *c, int n, int k) {
  int x = get_global_id(0), y = get_global_id(1);
  for (int e = 0; e < k; e++) c[y * n + x] += a[y * k + e] * b[e * n + x]; }
kernel void sums(global const float *a, global float *b, int n)
{ int r = get_global_id(0); for (int i = 0; i < n; i++) b[r] += a[r * n + i]; }
kernel void fade(global float *a, int w, int h)
{ int x = get_global_id(0), y = get_global_id(1); a[y * w + x] *= y / (float)h; }
kernel void cut(global float *a, int w, int level)
{ int x = get_global_id(0), y = get_global_id(1); a[y * w + x] = a[y * w + x] > level; }
kernel void paint(global float *a, int w, int h)
{ int i = get_global_id(0); a[i] = i % w + i / w / (float)h; }
kernel void never(global const float *a, global float *b, int on)
{ if (on) b[get_global_id(0)] = a[get_global_id(0)]; }
kernel void corner(read_only image2d_t a, write_only image2d_t b, int side)
{ int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (all(p < side)) write_imagef(b, p, read_imagef(a, p)); }
"""


class Plan:
    def __init__(self, report):
        self.grid = report["grid"]
        self.args = {entry["name"]: entry for entry in report["args"]}
        self.messages = " ".join(entry["message"] for entry in report["diagnostics"])


@pytest.fixture
def plan(agoge):
    agoge.write("k.cl", SOURCE)
    return lambda kernel, *words: Plan(agoge.json("args", "k.cl", "-k", kernel, *words))


@pytest.fixture
def run(agoge):
    agoge.write("k.cl", SOURCE)
    return lambda kernel, *words, **options: agoge("run", "k.cl", "-k", kernel, *words, **options)


def test_reasons_name_the_line(plan):
    copy = plan("copy", "a=iota:100")
    assert (copy.grid["global"], copy.args["n"]["value"]) == ([100], "100")
    for why in copy.grid["why"], copy.args["n"]["why"], copy.args["b"]["why"]:
        assert "line 2" in why
    assert copy.messages == ""


def test_what_is_given_wins(plan):
    assert plan("copy", "a=iota:100", "n=40").grid["global"] == [40]
    assert plan("copy", "a=iota:100", "b=zeros:500").args["b"]["shape"] == [500]
    assert plan("bare", "a=iota:100", "--global", "10").args["b"]["shape"] == [10]


def test_an_output_that_is_too_short_is_pointed_out(plan):
    bare = plan("bare", "a=iota:100", "b=zeros:60")
    assert bare.grid["global"] == [60]
    assert "only 60 of the 100 elements of 'a'" in bare.messages


def test_a_grid_is_rounded_up_only_for_a_kernel_that_guards(plan, run):
    assert plan("copy", "a=iota:100", "--local", "64").grid["global"] == [128]
    assert "does not divide" in run("bare", "a=iota:100", "--local", "64", status=2).stderr


def test_sizes_follow_a_given_grid(plan):
    square = plan("square", "--global", "30x20")
    assert [square.args[name]["value"] for name in "wh"] == ["30", "20"]
    assert square.args["b"]["shape"] == [30, 20]


def test_an_offset_shortens_the_grid(plan):
    before = plan("before", "a=iota:100", "--offset", "1")
    assert (before.grid["global"], before.args["b"]["shape"]) == ([98], [100])


@pytest.mark.parametrize(
    ("words", "line", "message"),
    [
        ("copy a=iota:100 n=150", 2, "'a' has 100 elements but needs 150"),
        ("bare a=iota:200 b=zeros:100 --global 128", 4, "'b' has 100 elements but needs 128"),
        ("before a=iota:100", 6, "work-item 0 would read a[-1]"),
        ("lookup a=iota:10 at=1,2,30,4", 10, "needs 31: work-item 2 would read a[30]"),
        ("tile a=zeros:64 --local 32", 18, "'t' has 16 elements but needs 32"),
        ("product a=iota:5x3 b=iota:4x4 k=5", 37, "'b' has 16 elements but needs 20"),
    ],
)
def test_a_certain_overrun_is_refused(plan, run, words, line, message):
    errors = run(*words.split(), status=1).stderr
    assert f"k.cl:{line}:" in errors
    assert message in errors
    assert message in plan(*words.split()).messages


def test_a_possible_overrun_does_not_block(run):
    run("maybe", "a=ones:10", "b=zeros:10", "--global", "10", "--expect", "b=ones:10")


@pytest.mark.parametrize(
    ("kernel", "missing"), [("shift", "by"), ("repeat", "times"), ("window", "width")]
)
def test_a_number_that_is_no_size_is_never_invented(run, kernel, missing):
    errors = run(kernel, "a=iota:100", "-o", "a=a.npy", status=2).stderr
    assert f"missing a value for '{missing}' (int);" in errors


@pytest.mark.parametrize("kernel", ["copy", "shift", "window", "square", "product", "lookup"])
def test_a_kernel_can_be_tried_with_nothing(run, kernel):
    assert "made up" in run(kernel).stderr


def test_room_for_an_output_may_be_a_guess(plan):
    keep = plan("keep", "a=iota:100")
    assert keep.args["b"]["shape"] == [100]
    assert "a guess" in keep.args["b"]["why"]
    assert "b=zeros:SHAPE" in keep.messages


def test_uses(plan):
    assert [entry["use"] for entry in plan("uses").args.values()] == [
        *("read", "written", "read-write", "accumulated", "unused")
    ]
    swapped = plan("swapped").args
    assert [swapped[name]["use"] for name in "pqr"] == ["read-write", "read-write", "read"]


def test_a_body_that_is_not_understood_blocks_nothing(plan):
    jumps = plan("jumps", "a=zeros:4")
    assert jumps.args["a"]["use"] == "read-write"
    assert "needs" not in jumps.messages


def test_loops_that_count_down_or_test_for_equality(plan):
    assert plan("down", "a=iota:100").grid["global"] == [100]
    assert plan("until", "a=iota:100").args["b"]["shape"] == [100]


def test_an_output_has_room_for_every_iteration(run):
    run("frames", "--global", "4", "--iterations", "3", "-o", "a=a.npy")
    assert np.load("a.npy").ravel().tolist() == [0] * 4 + [1] * 4 + [2] * 4


def test_rows_that_do_not_match_are_pointed_out(plan):
    assert "rows of 7" in plan("product", "a=iota:5x3", "b=iota:7x5", "n=4").messages
    assert "only 5 of the 6 rows of 'b'" in plan("product", "a=iota:5x3", "b=iota:4x6").messages


def test_a_huge_kernel_is_planned(agoge):
    calls = "".join(
        f"int f{i + 1}(global int *a, int x) {{ return f{i}(a, x * 3) + f{i}(a, x ^ {i}); }}\n"
        for i in range(30)
    )
    agoge.write(
        "k.cl",
        f"int f0(global int *a, int x) {{ return a[x & 7]; }}\n{calls}"
        "kernel void k(global int *a) { a[0] = f30(a, get_global_id(0)); }",
    )
    assert agoge.json("args", "k.cl", "a=iota:8")["args"][0]["use"] == "read-write"


def test_a_size_mark_sees_the_constants_of_the_source(agoge):
    agoge.write(
        "k.cl",
        """#ifndef SIDE
        #define SIDE 4 // pixels
        #endif
        #define PADDED (SIDE + 1)
        #define LOOP LOOP
        enum { PLANES = 3 };
        kernel void k(/*size: PADDED * SIDE, PLANES * n*/ global int *a, int n) { *a = n; }
        #undef PADDED
        #define PADDED 9
        kernel void endless(/*size: LOOP*/ global int *a) {}""",
    )
    assert agoge.json("args", "k.cl", "-k", "k", "n=2")["args"][0]["shape"] == [20, 6]
    assert agoge.json("args", "k.cl", "-k", "k", "n=1", "-DSIDE=2")["args"][0]["shape"] == [6, 3]
    assert "LOOP" in agoge("args", "k.cl", "-k", "endless", status=2).stderr


def test_args_tells_of_readings_that_a_run_will_compare(plan):
    assert "2 launches fit the data" in plan("sums", "a=random:5x4x3").messages
    assert plan("sums", "a=random:5x4").messages == ""


def test_a_number_beside_a_stride_is_no_size(plan):
    assert "made up h=1" in plan("fade", "a=random:5x4").messages
    assert "made up level=1" in plan("cut", "a=random:5x4").messages


def test_a_flat_grid_with_no_guard_is_guessed_from_its_rows(plan):
    painted = plan("paint", "w=6", "h=4")
    assert painted.args["a"]["shape"] == [6, 4]
    assert "24 is a guess" in painted.messages


def test_an_output_that_nobody_writes_gets_a_note(plan):
    assert "no work-item of this launch writes to 'b'" in plan("never", "a=iota:9", "on=0").messages


def test_a_cropped_image_is_as_large_as_what_is_written(plan):
    assert plan("corner", "a=random:9x8", "side=4").args["b"]["shape"] == [4, 4]
    assert plan("corner", "a=random:9x8", "side=8").args["b"]["shape"] == [9, 8]
