"""Every form of a kernel gives the bytes of --as-written.

AGOGE_FORM puts a kernel into a form without a trial, so no comparison of Agoge's own hides a fault.
AGOGE_SEEDS=100-140 tries other generated kernels than the first.
"""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from plain_kernels import PlainKernel

SEEDS = range(*map(int, os.environ.get("AGOGE_SEEDS", "0-4").split("-")))
TEXTBOOK = Path(__file__).parents[2] / "benchmarks/speed.cl"
RANDOM = np.random.default_rng()
TILES = [
    "tile=1x1 group=32x4",
    "tile=4x2 group=8x2 unroll=2 merge",
    "tile=2x4 group=4x4 along=y merge",
    "tile=16x1 group=4x8 unroll=1 merge",
    "tile=3x1 group=5x3 along=y unroll=4",
    "tile=4x4 group=8x4 merge",
]


def compute(agoge, words, outputs, *more, form=None):
    """The bytes of the outputs, and the report on speed."""
    saving = [word for name in outputs for word in ("-o", f"{name}=new-{name}.npy")]
    env = {"AGOGE_FORM": form} if form else None
    report = agoge.json("run", *words, *saving, *more, env=env)
    return [np.load(f"new-{name}.npy").tobytes() for name in outputs], report["speed"][0]


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_kernels_keep_their_bytes(agoge, seed):
    kernel = PlainKernel(seed)
    words = kernel.prepare(agoge)
    expected, _ = compute(agoge, words, kernel.outputs, "--as-written")

    assert compute(agoge, words, kernel.outputs)[0] == expected
    assert compute(agoge, words, kernel.outputs, form="unroll=2")[0] == expected
    for form in random.Random(seed).sample(TILES, 2):
        # The proof cannot follow every index of these, and a kernel with checks gets no tiles.
        actual, speed = compute(agoge, words, kernel.outputs, "--unchecked", form=form)
        assert speed["form"] == form
        assert actual == expected, form


def save(**arrays):
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    return [f"{name}={name}.npy" for name in arrays]


def run_textbook(agoge, kernel, output, form, *words):
    (result,), speed = compute(agoge, [TEXTBOOK, "-k", kernel, *words], [output], form=form)
    assert speed["form"] == form
    return result, " ".join(speed["notes"])


@pytest.mark.parametrize("width", [64, 67])
def test_a_laplacian_loses_its_clamps_and_merges_its_bytes(agoge, width):
    image = RANDOM.integers(0, 256, (40, width), np.uint8)
    rim = np.pad(image.astype(int), 1, "edge")
    around = rim[:-2, 1:-1] + rim[2:, 1:-1] + rim[1:-1, :-2] + rim[1:-1, 2:]
    expected = np.minimum(abs(around - 4 * rim[1:-1, 1:-1]), 255).astype(np.uint8)

    form = "tile=16x2 group=2x4 merge"
    result, notes = run_textbook(agoge, "laplacian", "out", form, *save(**{"in": image}))
    assert result == expected.tobytes()
    assert "6 tests and limits on the ids" in notes
    assert ("merged into vectors: in and out" in notes) == (width == 64)


def test_a_product_swaps_its_axes_and_sums_in_registers(agoge):
    a, b, c = RANDOM.integers(-9, 9, (3, 44, 44)).astype(np.float32)
    words = [*save(a=a, b=b, c=c), "alpha=2", "beta=3"]

    form = "tile=4x8 group=4x2 along=y unroll=4 merge"
    result, notes = run_textbook(agoge, "gemm", "c", form, *words)
    assert np.array_equal(np.frombuffer(result, np.float32), (2 * a @ b + 3 * c).ravel())
    for said in "n = 44", "along y", "with their loops fused", "stays in a register: c":
        assert said in notes


def test_a_transposition_merges_along_both_axes(agoge):
    table = RANDOM.random((24, 40), np.float32)
    words = [*save(**{"in": table}), "width=40", "height=24", "--global", "40x24"]

    result, notes = run_textbook(agoge, "transpose", "out", "tile=4x4 group=4x2 merge", *words)
    assert result == table.T.tobytes()
    assert "merged into vectors: in and out" in notes


def test_a_kernel_sees_its_own_grid_in_every_form(agoge):
    source = """kernel void k(global uint *out) {
        size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - 5;
        global uint *own = out + 9 * (y * get_global_size(0) + x);
        own[0] = get_work_dim();
        for (int d = 0; d < 2; d++) {
            own[1 + d] = get_global_id(d);
            own[3 + d] = get_global_size(d);
            own[5 + d] = get_global_offset(d);
        }
        own[7] = get_global_size(2);
        own[8] = get_global_id(2);
    }"""
    words = [agoge.write("k.cl", source), "out=zeros:9x21x10", "--global", "21x10"]
    y, x = np.mgrid[5:15, 3:24]
    expected = np.stack(np.broadcast_arrays(2, x, y, 21, 10, 3, 5, 1, 0), -1).astype(np.uint32)

    for form in "bare", "constants", "tile=4x2 group=2x2 along=y":
        (result,), speed = compute(agoge, words, ["out"], "--offset", "3x5", form=form)
        assert (speed["form"], result) == (form, expected.tobytes())


def test_no_float_learns_that_an_integer_is_a_constant(agoge):
    """A compiler would work these out itself, and more exactly than the device does."""
    source = """kernel void k(global const float *in, global float *out, int n, int r) {
        int i = get_global_id(0);
        float count = 0, sum = 0;
        for (int k = -r; k <= r; k++) {
            count += 1;
            sum += in[i] * native_exp(-0.37f * k * k);
        }
        out[i] = (float)n * (float)n + in[i];
        out[64 + i] = sum / count;
        out[128 + i] = in[i] / n * native_sin(count);
    }"""
    values = save(**{"in": RANDOM.random(64, np.float32) * 1000})
    words = [agoge.write("k.cl", source), *values, "out=zeros:192", "n=40001", "r=3"]
    words += ["--global", 64]

    actual, speed = compute(agoge, words, ["out"], form="unroll=1")
    assert "n = 40001, r = 3" in " ".join(speed["notes"])
    assert actual == compute(agoge, words, ["out"], "--as-written")[0]


def test_a_form_with_constants_still_checks_its_bounds(agoge):
    source = """kernel void k(global const int *at, global int *out, int n) {
        int i = get_global_id(0);
        if (i < n) out[at[i] * n] = i;
    }"""
    words = ["run", agoge.write("k.cl", source), "out=zeros:12", "n=4", "--global", 4]
    env = {"AGOGE_FORM": "constants"}

    assert agoge.json(*words, "at=0,1,2,0", env=env)["speed"][0]["form"] == "constants"
    assert "out[12]" in agoge(*words, "at=0,1,3,2", env=env, status=1).stderr


@pytest.mark.parametrize(
    ("declarations", "term", "expected"),
    [
        ("int t, u = t = i;", "t + u", lambda i, k: 2 * i),
        ("int *p = (private int[]){i, 2 * i};", "p[k % 2]", lambda i, k: i * (1 + k % 2)),
        ("const int R = 1; int t[R + 1] = {i, 7};", "t[k % 2]", lambda i, k: 7 if k % 2 else i),
        ("int big[256] = {0}; big[i] = 5;", "big[k]", lambda i, k: 5 * (i == k)),
        ("bool b = max > 0; int2 q = (int2)b;", "i + q.x >= 0", lambda i, k: i > 0),
    ],
)
def test_unusual_declarations_keep_their_meaning_in_tiles(agoge, declarations, term, expected):
    source = f"""kernel void k(global int *(out), int max) {{
        int i = get_global_id(0), sum = 0;
        {declarations}
        for (int k = 0; k < max; k++)
            sum += {term};
        out[i] = sum;
    }}"""
    words = [agoge.write("k.cl", source), "out=zeros:128", "max=70", "--global", 128, "--unchecked"]
    form = "tile=32x1 group=2x1"

    (result,), speed = compute(agoge, words, ["out"], form=form)
    assert speed["form"] == form
    sums = [sum(expected(i, k) for k in range(70)) for i in range(128)]
    assert np.frombuffer(result, np.int32).tolist() == sums
