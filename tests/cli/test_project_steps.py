"""What a kernel can do, the steps of a project can: sources, local sizes and memory flags."""

import re

import numpy as np
import pytest
from conftest import needs_oclgrind

# Both files define `adjust` and GAIN, so they cannot be one program.
FIRST = """
#define GAIN 2
float adjust(float x) { return GAIN * x + SHIFT; }
kernel void apply(global const float *in, global float *out)
{
    out[get_global_id(0)] = adjust(in[get_global_id(0)]);
}
kernel void group(global int *sizes) { sizes[get_global_id(0)] = get_local_size(0); }
"""
SECOND = """
#define GAIN 10
float adjust(float x) { return GAIN * x - SHIFT; }
kernel void apply(global float *out) { out[get_global_id(0)] = adjust(out[get_global_id(0)]); }
kernel void race(global float *out) { out[0] = get_global_id(0); }
"""
TWO_SOURCES = """
define=SHIFT=1
[values]
in=iota:64
[step double]
kernel=apply
[step tenfold]
source=more/b.cl
kernel=apply
"""
GROUPS = """
define=SHIFT=0
[sizes]
a=8
b=8
[step one]
kernel=group
arg.sizes=a
local=2
[step two]
kernel=group
arg.sizes=b
local=8
[step rest]
clear=a
count=0
"""
EXPECTED = 10 * (2 * np.arange(64) + 1) - 1


@pytest.fixture
def project(agoge):
    agoge.write("work/a.cl", FIRST)
    agoge.write("work/more/b.cl", SECOND)
    return lambda text: agoge.write("work/p.agoge", "[project]\nformat=1\nsource=a.cl" + text)


@pytest.mark.parametrize("devices", ["pthread", "pthread pthread"])
def test_each_source_is_a_program_of_its_own(agoge, project, devices):
    words = ["run", project(TWO_SOURCES), "--device", "all", "-o", "out=out.npy"]
    agoge(*words, env={"POCL_DEVICES": devices})
    assert np.array_equal(np.load("out.npy"), EXPECTED)


def test_a_build_lists_the_kernels_of_every_source(agoge, project):
    path = project(TWO_SOURCES)
    assert agoge("build", path).stdout.startswith("built apply, group, apply, race for ")
    assert agoge.json("build", path)["kernels"] == ["apply", "group", "apply", "race"]


def test_a_batch_runs_the_kernels_of_every_source(agoge, project):
    np.save("in.npy", np.arange(64, dtype="f4").reshape(2, 32))
    agoge("run", project(TWO_SOURCES), "in=in.npy", "--each", "in", "-o", "out=out.npy")
    assert np.array_equal(np.load("out.npy").ravel(), EXPECTED)


def test_an_error_is_placed_in_its_own_source(agoge, project):
    agoge.write("work/more/b.cl", SECOND.replace("- SHIFT", "- SHFT"))
    done = agoge("run", project(TWO_SOURCES), status=3)
    assert "work/more/b.cl:3:" in done.stderr
    assert "work/more/b.cl does not compile" in done.stderr


@pytest.mark.parametrize(
    ("source", "words"),
    [("c.cl", "work/c.cl"), ("b.clbin", "is a .cl file"), ("", "name the kernel's file")],
)
def test_a_source_that_is_none_is_blamed_on_its_line(agoge, project, source, words):
    done = agoge("run", project(TWO_SOURCES.replace("more/b.cl", source)), status=2)
    assert "p.agoge:10:1: error: [step tenfold] source: " in done.stderr
    assert words in done.stderr


def test_no_source_is_saved_over_or_left_out_of_a_binary(agoge, project):
    path = project(TWO_SOURCES)
    (agoge.folder / "out.csv").symlink_to("work/more/b.cl")
    assert "would be lost" in agoge("run", path, "-o", "out=out.csv", status=2).stderr
    assert "this project has 2" in agoge("build", path, "-o", "p.clbin", status=2).stderr
    assert (agoge.folder / "work/more/b.cl").read_text() == SECOND


@needs_oclgrind
def test_check_finds_a_fault_in_any_source(agoge, project):
    path = project(TWO_SOURCES + "[step bad]\nsource=more/b.cl\nkernel=race\nglobal=4\n")
    done = agoge("check", path, status=1)
    assert re.search(r"work/more/b.cl:5:\d+: error: data race on out\[0\]", done.stderr)
    assert "out[0] = get_global_id(0)" in done.stderr


def test_a_steps_local_size_can_be_overridden(agoge, project):
    results = agoge.json("run", project(GROUPS), "--step-local", "two=4")["results"]
    assert (results["a"]["values"], results["b"]["values"]) == ([2] * 8, [4] * 8)


@pytest.mark.parametrize(
    ("step", "words"), [("tow", "did you mean 'two'?"), ("rest", "launches no kernel")]
)
def test_a_local_size_for_no_launch_is_refused(agoge, project, step, words):
    assert words in agoge("run", project(GROUPS), "--step-local", f"{step}=4", status=2).stderr


def trace(agoge, *words):
    """The debug log of a run, whose results it must leave as they are."""
    done = agoge("run", *words, "--json", "-o", "out=out.npy", env={"G_MESSAGES_DEBUG": "agoge"})
    assert done.stdout.startswith("{")
    assert np.array_equal(np.load("out.npy"), EXPECTED)
    return done.stderr


def test_the_debug_log_has_plans_builds_and_commands(agoge, project):
    log = trace(agoge, project(TWO_SOURCES))
    assert "plan: tenfold runs apply, global 64x1x1" in log
    assert "build: work/more/b.cl" in log
    assert len(re.findall("command: launch", log)) == 2


@pytest.mark.parametrize(
    ("flags", "made"),
    [
        ([], {"in": "read-only", "out": "read-write"}),
        (
            ["--memory", "in=read-write,alloc-host", "--memory", "out=use-host"],
            {"in": "read-write,alloc-host", "out": "read-write,use-host"},
        ),
        # The first step only writes it, but the second one reads it too.
        (["--memory", "out=write-only"], {"in": "read-only", "out": "read-write"}),
    ],
)
def test_memory_has_the_flags_that_suit_every_step(agoge, project, flags, made):
    log = trace(agoge, project(TWO_SOURCES), *flags)
    assert dict(re.findall(r"command: create '(\w+)', \d+ bytes, (\S+)", log)) == made
    assert ("'out' is not made write-only" in log) == ("out=write-only" in flags)


def test_bench_compares_the_local_sizes_of_one_step(agoge, project):
    words = ["bench", project(TWO_SOURCES), "--param", "tenfold.local=4,16", "--repeats", 1]
    rows = agoge.json(*words)["bench"]
    assert [(row["label"], row["status"]) for row in rows] == [
        ("tenfold.local=4", "ok"),
        ("tenfold.local=16", "ok"),
    ]
