"""agoge bench. Nothing here depends on how fast the machine is."""

import re
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE = """
#ifndef STEP
#define STEP 1
#endif
kernel void add(global const float *a, global const float *b, global float *c)
{
    size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}
kernel void bump(global float *c) { c[get_global_id(0)] += STEP; }
kernel void total(global const int *a, global int *sum) { atomic_add(sum, a[get_global_id(0)]); }
kernel void gather(global const int *at, global const float *a, global float *c)
{
    c[get_global_id(0)] = a[at[get_global_id(0)]];
}
"""
PROJECT = """[project]
format=1
source=k.cl
[values]
c=iota:64
[step bump]
kernel=bump
count=3
"""


@pytest.fixture(autouse=True)
def source(agoge):
    agoge.write("k.cl", SOURCE)


def bench(agoge, *words, file="k.cl", **options):
    return agoge.json("bench", file, "--budget", 0.05, *words, **options)


def test_statistics_and_bytes(agoge):
    report = bench(agoge, "-k", "add", "a=ones:4096", "b=ones:4096", "--repeats", 9)
    (row,) = report["bench"]
    keys = ["minimum_ms", "lower_quartile_ms", "kernel_ms", "upper_quartile_ms", "maximum_ms"]
    assert len(row["samples_ms"]) == 9
    assert [row[key] for key in keys] == pytest.approx(
        np.percentile(row["samples_ms"], [0, 25, 50, 75, 100])
    )
    assert (row["bytes_read"], row["bytes_written"]) == (2 * 4 * 4096, 4 * 4096)
    assert row["gb_per_s"] == pytest.approx(3 * 4 * 4096 / row["kernel_ms"] / 1e6)
    assert row["share_of_copy"] == pytest.approx(row["gb_per_s"] / row["copy_gb_per_s"])
    assert report["time"]["kernel_ms"] == row["kernel_ms"]
    assert (report["kernel"], report["grid"]["global"]) == ("add", [4096])

    (again,) = bench(agoge, "-k", "add", "a=ones:4000", "b=ones:4000")["bench"]
    assert again["copy_gb_per_s"] == row["copy_gb_per_s"]


def test_bytes_follow_the_indices(agoge):
    (row,) = bench(agoge, "-k", "add", "a=ones:4096", "b=ones:4096", "--global", 1024)["bench"]
    assert (row["bytes_read"], row["bytes_are_a_bound"]) == (2 * 4 * 1024, False)
    (row,) = bench(agoge, "-k", "gather", "at=zeros:1024", "a=ones:2048")["bench"]
    assert (row["bytes_read"], row["bytes_are_a_bound"]) == (4 * (1024 + 2048), True)


@pytest.mark.parametrize("memory", ["use-host", "alloc-host"])
def test_every_run_starts_from_the_inputs(agoge, memory):
    np.save("in.npy", np.arange(64, dtype=np.float32))
    words = ["c=in.npy", "--memory", f"c={memory}", "--iterations", 2, "-o", "c=out.npy"]
    bench(agoge, "-k", "bump", *words)
    assert np.array_equal(np.load("out.npy"), np.arange(64) + 2)


def test_a_sum_starts_from_zero(agoge):
    assert bench(agoge, "-k", "total", "a=ones:64")["results"]["sum"]["values"] == [64]


def test_project(agoge):
    (row,) = bench(agoge, "-o", "c=out.npy", file=agoge.write("p.agoge", PROJECT))["bench"]
    assert np.array_equal(np.load("out.npy"), np.arange(64) + 3)
    assert row["bytes_written"] == 3 * 4 * 64


STEPS = """[project]
format=1
source=k.cl
[values]
c=iota:64
b=ones:64
d=like:c
rounds=3
[step add-one]
kernel=add
arg.a=c
arg.c=d
swap=c;d
[step bump]
kernel=bump
[loop main]
steps=add-one
count=rounds
"""


def test_steps_and_their_shares(agoge):
    project = agoge.write("p.agoge", STEPS)
    (row,) = bench(agoge, "--iterations", 3, "--repeats", 4, "-o", "c=c.npy", file=project)["bench"]
    steps = [(step["name"], step["kernel"], step["launches"]) for step in row["steps"]]
    assert steps == [("bump", "bump", 1), ("add-one", "add", 3)]
    assert sum(step["kernel_ms"] for step in row["steps"]) == pytest.approx(row["kernel_ms"])
    for step in row["steps"]:
        assert step["share"] == pytest.approx(step["kernel_ms"] / row["kernel_ms"])
    # Nine swaps leave the buffers crossed for the next sample.
    assert np.array_equal(np.load("c.npy"), np.arange(64) + 3 * (1 + 3))
    assert re.search(r"add-one +add +3 .*%", agoge("bench", project, "--repeats", 1).stdout)


def test_params_compare_a_scalar_that_is_not_given(agoge):
    agoge.write("s.cl", "kernel void put(global int *c, int k) { c[get_global_id(0)] = k * N; }")
    words = ["c=zeros:2", "--param", "k=1,3", "--param", "N=2,6", "--expect", "c=6,6"]
    rows = bench(agoge, *words, "--repeats", 1, file="s.cl", status=1)["bench"]
    assert [row["label"] for row in rows if row["status"] == "ok"] == ["k=1 N=6", "k=3 N=2"]


@pytest.mark.parametrize("name", ["poisson", "search"])
def test_loops_with_tests_and_late_buffers_start_alike(agoge, name):
    project = EXAMPLES / name / f"{name}.agoge"
    run, timed = agoge.json("run", project), bench(agoge, "--repeats", 2, file=project)
    assert run["results"]
    assert (timed["results"], timed.get("loops")) == (run["results"], run.get("loops"))


def test_kernels_and_devices_in_one_table(agoge):
    words = ["-k", "add,bump", "a=ones:64", "b=ones:64", "c=zeros:64", "--device", "all"]
    env = {"POCL_DEVICES": "pthread pthread"}
    rows = bench(agoge, *words, env=env)["bench"]
    assert len({row["label"] for row in rows}) == len(rows) >= 4
    assert [row["kernel"] for row in rows[:4]] == ["add", "bump"] * 2
    text = agoge("bench", "k.cl", "--budget", 0.05, *words, env=env).stdout
    assert all(row["label"] in text for row in rows)
    assert "Of copy" in text


def test_a_failed_row_leaves_the_others(agoge):
    words = ["-k", "bump", "c=zeros:4", "--versus", "-DSTEP=2", "--versus", "-DSTEP=1"]
    rows = bench(agoge, *words, "--expect", "c=1,1,1,1", status=1)["bench"]
    assert [(row["label"], row["status"]) for row in rows] == [
        ("plain", "ok"),
        ("-DSTEP=2", "mismatch"),
        ("-DSTEP=1", "ok"),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-k", "add,bump", "d=1"], "'d'"),
        (["-k", "add,,bump"], "is not a name"),
        (["-k", "bump", "--param", "STEPS=1,2"], "uses that name"),
        (["-k", "bump", "--param", "STEP=1,1"], "listed twice"),
        (["-k", "bump", "--param", "STEP=1,2", "-o", "c=c.npy"], "has 2 rows"),
    ],
)
def test_wrong_usage(agoge, words, message):
    assert message in bench(agoge, *words, status=2)["error"]


def test_a_constant_that_would_not_follow_a_param_is_refused(agoge):
    agoge.write("c.cl", "kernel void k(global int *a) { *a = GROUP + ROWS; }")
    agoge.write(
        "c.agoge",
        "[project]\nformat=1\nsource=c.cl\n[constants]\nGROUP=256\nROWS=GROUP / 32\n"
        "[sizes]\na=1\n[step k]\nkernel=k\nglobal=1\n",
    )
    words = ["bench", "c.agoge", "--param", "GROUP=64", "--repeats", "1"]
    assert "ROWS: this would not follow --param GROUP" in agoge(*words, status=2).stderr
    agoge(*words, "-D", "ROWS=2", "--expect", "a=66")
