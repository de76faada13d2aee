"""The first advice for kernels with one planted slowness. What following it gains is a benchmark's
business."""

import pytest
from conftest import ROOT
from test_examples import DEVICE
from test_profile import profile

PLANTED = (ROOT / "benchmarks" / "profiling.cl").read_text()
SIDE = 4096 if DEVICE else 512
ROW = f"--global {SIDE * SIDE} --local 256"
TILES = f"--global {SIDE}x{SIDE // 4} --local 32x8"

CASES = {
    "columns_first": (
        f"--global {SIDE}x{SIDE} --local 32x8",
        "uncoalesced",
        "swap the ids",
        "2 * in",
    ),
    "one_field": (f"--global {SIDE * SIDE // 16}", "uncoalesced", "of their own", "2 * in"),
    "transpose": (TILES, "uncoalesced", "through a tile", "OR(out"),
    "tile": (TILES, "bank-conflict", "as tile[32][33]", "tile[x][row]"),
    "total": (ROW, "atomic-contention", "sum within the group first", "atomic_add"),
    "double_constants": (ROW, "double", "write 0.5f", "exp("),
    "square": (ROW, "transcendental", "write x * x", "pow("),
    "waves": (ROW, "transcendental", "native_sin", "sin"),
    "digits": (f"{ROW} base=10", "division", "make the divisor a constant", "rest"),
    "constant_table": (f"{ROW} table=random:32", "constant-conflict", "`global const`", "OR(fixed"),
}


def advise(agoge, kernel, words, is_mended):
    values = f"in=random:{SIDE * SIDE} out=zeros:{SIDE * SIDE}"
    defines = f"-D SIDE={SIDE} -D MENDED={int(is_mended)}"
    return profile(agoge, PLANTED, f"-k {kernel} {defines} {values} {words}")["advice"]


@pytest.mark.parametrize("kernel", CASES)
def test_the_first_advice_names_the_slowness_at_its_line(agoge, kernel):
    words, kind, change, code = CASES[kernel]
    first = advise(agoge, kernel, words, False)[0]

    assert first["kind"] == kind
    assert change in first["message"]
    assert code in PLANTED.splitlines()[first["line"] - 1]


@pytest.mark.parametrize("kernel", ["columns_first", "tile", "square", "constant_table"])
def test_advice_that_was_followed_is_gone(agoge, kernel):
    words, kind, *_ = CASES[kernel]

    assert kind not in [one["kind"] for one in advise(agoge, kernel, words, True)]


def test_a_copy_has_nothing_to_gain(agoge):
    source = """kernel void k(global const float4 *in, global float4 *out) {
        out[get_global_id(0)] = in[get_global_id(0)];
    }"""
    found = profile(agoge, source, f"in=random:{SIDE * SIDE}")

    has_run_freely = found["kernels"][0]["model"]["share_of_limit"] >= 0.25

    assert found["advice"] == []
    assert found["summary"].startswith("nothing to gain") or not has_run_freely


@pytest.mark.parametrize(("flag", "is_handled"), [("", True), ("--as-written", False)])
def test_it_says_when_agoge_has_swapped_the_ids(agoge, flag, is_handled):
    (first,) = advise(agoge, "columns_first", f"--global {SIDE}x{SIDE} {flag}", False)

    assert first["handled"] == is_handled
    assert ("Agoge has dealt with this already" in first["message"]) == is_handled


def test_a_small_table_that_stays_in_the_cache_is_no_flaw(agoge):
    source = """kernel void k(global const int *in, global const float *table, global float *out) {
        out[get_global_id(0)] = table[in[get_global_id(0)] * 37 & 255];
    }"""
    found = profile(agoge, source, f"in=iota:{SIDE * SIDE} table=random:256")

    assert "uncoalesced" not in [one["kind"] for one in found["advice"]]


@pytest.mark.parametrize(
    ("words", "kind", "change"),
    [
        ("--global 1000003", "small-groups", "round the grid up"),
        ("--global 1048576 --local 1", "small-groups", "use 128 or 256"),
        ("--global 1024x1024 --local 2x64", "uncoalesced", "make them 32 wide"),
    ],
)
def test_a_flaw_of_the_grid_is_not_blamed_on_the_text(agoge, words, kind, change):
    source = """kernel void k(global const float *in, global float *out) {
        int i = get_global_id(1) * 1024 + get_global_id(0);
        out[i] = in[i];
    }"""
    first = profile(agoge, source, f"in=ones:1048576 out=zeros:1048576 --as-written {words}")[
        "advice"
    ][0]

    assert (first["kind"], change in first["message"]) == (kind, True)


@pytest.mark.parametrize(
    ("power", "change"), [("0.5f", "sqrt(x)"), ("5.0f", "product"), ("2.2f", "NaN for a negative")]
)
def test_advice_on_a_power_keeps_its_value(agoge, power, change):
    source = f"kernel void k(global float *x) {{ x += get_global_id(0); *x = pow(*x, {power}); }}"

    assert change in profile(agoge, source, f"x=random:{SIDE * SIDE}")["advice"][0]["message"]
