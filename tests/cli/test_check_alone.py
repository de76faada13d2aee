"""`agoge check` on a system that has no Oclgrind."""

import subprocess

import pytest

ROOT = "kernel void k(global const float *a, global float *o) { *o = sqrt(*a); }"


@pytest.fixture(autouse=True)
def no_oclgrind(monkeypatch):
    monkeypatch.setenv("AGOGE_OCLGRIND", "none.so")


def test_it_says_what_is_skipped_and_what_to_install(agoge):
    report = agoge.json("check", agoge.write("k.cl", ROOT), "a=1", "--global", 1, status=4)
    statuses = {state["check"]: state["status"] for state in report["checks"]}
    assert "install the package oclgrind" in report["error"]
    assert (statuses["race"], statuses["non-finite"]) == ("skipped", "passed")


@pytest.mark.parametrize("words, found", [("a=-1", "non-finite"), ("a=4 --expect o=3", "expect")])
def test_the_other_checks_still_find_faults(agoge, words, found):
    report = agoge.json("check", agoge.write("k.cl", ROOT), *words.split(), "--global", 1, status=1)
    assert [finding["check"] for finding in report["findings"]] == [found]


def test_it_says_so_before_a_kernel_can_hang(agoge):
    agoge.write("k.cl", "kernel void k(volatile global int *a) { while (*a == 0); }")
    words = [agoge.program, "check", "k.cl", "a=0", "--global", "1"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        line = process.stderr.readline()
        process.terminate()
    assert "without Oclgrind" in line
