"""Bounds checks and the way to leave them out, and what a check tells beyond its findings."""

import sys

import numpy as np
import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "bindings" / "python"))
import agoge  # noqa: E402

SOURCE = """typedef struct { int first[2], second[2]; } Pair;
kernel void peek(global const Pair *pair, int at, global int *out) { *out = pair->first[at]; }
kernel void race(global int *x, /*iteration*/ uint round)
{
    x[get_global_id(0)] = 1;
    if (get_global_id(0) == 2 && round == 1)
        x[2] = x[5];
}
kernel void hide(global int *x)
{
    x[get_global_id(0)] = 7;
    __asm__ volatile("" : : "r"(x) : "memory");
}
"""
PROJECT = "[project]\nformat=1\nsource=k.cl\n[step only]\nkernel={}\nglobal={}\n"

# Past the end of `first`, but inside the buffer, so that it is harmless with no checks.
PEEK = {"pair": np.int32([1, 2, 3, 4]).tobytes(), "at": 2, "out": np.zeros(1, "i4")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    (folder / "k.cl").write_text(SOURCE)
    (folder / "peek.agoge").write_text(PROJECT.format("peek", 1))
    (folder / "race.agoge").write_text(PROJECT.format("race", 8))
    return folder


def assert_overruns(run, **values):
    with pytest.raises(agoge.Error, match=r"first\[2\].*, in work-item 0$") as caught:
        run(**values)
    assert (caught.value.status, caught.value.diagnostics[0].line) == ("overrun", 2)


def test_a_program_is_checked_unless_it_is_loaded_unchecked(folder):
    assert_overruns(agoge.load(folder / "k.cl", device="cpu").peek, **PEEK, global_size=1)
    for program in (
        agoge.load(folder / "k.cl", device="cpu", unchecked=True),
        agoge.compile(SOURCE, device="cpu", unchecked=True),
    ):
        assert program.peek(**PEEK, global_size=1)["out"] == [3]
    assert program.peek.check(**PEEK, global_size=1).checks["access"] == "failed"


def test_a_job_decides_for_itself(folder):
    project = agoge.load(folder / "peek.agoge", device="cpu")
    assert_overruns(project, **PEEK)
    assert project(**PEEK, unchecked=True)["out"] == [3]
    with project.start(**PEEK, unchecked=True) as run:
        run.advance()
        assert run["out"] == [3]
    assert project.bench(**PEEK, unchecked=True, repeats=1).rows[0].status == "ok"
    with pytest.raises(agoge.Error, match="unchecked"):
        project.check(**PEEK, unchecked=True)

    project = agoge.load(folder / "peek.agoge", device="cpu", unchecked=True)
    assert project(**PEEK)["out"] == [3]
    assert_overruns(project, **PEEK, unchecked=False)


def test_a_kernel_that_cannot_be_checked_is_advised_in_the_terms_of_python():
    source = "kernel void k(global int *x) { x[x[0]] = ^{ return 1; }(); }"
    options = {"device": "cpu", "options": "-cl-std=CL2.0"}
    with pytest.raises(agoge.Error, match="; loading it with unchecked=True runs it as it is$"):
        agoge.compile(source, **options)([0], global_size=1)
    assert agoge.compile(source, **options, unchecked=True)([0], global_size=1)["x"] == [1]


def test_a_race_has_both_parties_and_its_launch(folder):
    check = agoge.load(folder / "race.agoge", device="cpu").check(x=np.ones(8, "i4"), iterations=2)
    (race,) = check.findings
    assert (race.line, race.work_item, race.index) == (5, (5,), 5)
    assert (race.other_file, race.other_line, race.other_work_item) == (race.file, 7, (2,))
    assert (race.step, race.iteration) == ("only", 1)


def test_other_findings_have_no_second_party():
    program = agoge.compile("kernel void k(global int *x) { x[0] = 1 / x[0]; }", device="cpu")
    finding = program.k.check([0], global_size=1).findings[0]
    assert (finding.check, finding.step, finding.iteration) == ("division", None, 0)
    assert finding.other_file is finding.other_line is finding.other_work_item is None


def test_a_partial_check_is_returned_and_is_false(folder):
    check = agoge.load(folder / "k.cl", device="cpu").hide.check(global_size=4)
    assert not check and not check.findings
    assert check.checks["access"] == "partial"
    assert "cannot see into asm" in str(check) and "No findings" not in str(check)
    assert list(check.results["x"]) == [7] * 4
