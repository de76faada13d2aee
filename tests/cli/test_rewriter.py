"""The rewriter changes no result, misses no bug, and blames no correct kernel.

AGOGE_SEEDS=100-140 tries other generated kernels than the first two.
"""

import glob
import os
import random
import re
import sys

import numpy as np
import pytest
from conftest import BUILD, needs_oclgrind
from generated_kernels import GROUP, ITEMS, Kernel, LoneAccess

sys.path.insert(0, str(BUILD / "bindings/python"))
import agoge as library

SEEDS = range(*map(int, os.environ.get("AGOGE_SEEDS", "0-2").split("-")))
GRID = ["--global", ITEMS, "--local", GROUP]
ALONE = {"AGOGE_OCLGRIND": "none"}
OCLGRIND_WORDS = {"race": "data race", "barrier": "divergence", "uninitialised": "ninitialized"}


def prepare(agoge, kernel, plant=(0, 0, 0)):
    """The words for a run of it."""
    for name, values in kernel.inputs.items():
        np.save(f"{name}.npy", np.uint32(values))
    np.save("plant.npy", np.int32(plant))
    files = [f"{name}={name}.npy" for name in (*kernel.inputs, "plant")]
    return [agoge.write("k.cl", kernel.text), *files, *GRID]


def compute(agoge, *words, env=None):
    agoge(*words, "-o", "out=result.npy", env={**ALONE, **(env or {})})
    return np.load("result.npy").tolist()


def find(agoge, *words, status=1):
    return agoge.json("check", *words, env=ALONE, status=status)["findings"]


def wake_each_stray(kernel):
    """Each goes just past an end. A lost pointer goes far, or it might land in another array."""
    program = library.compile(kernel.text)
    inputs = {name: np.uint32(values) for name, values in kernel.inputs.items()}

    def run(*plant):
        values = inputs | {"plant": np.int32(plant)}
        return program.k.run(values, global_size=ITEMS, local_size=GROUP)["out"].tolist()

    assert run(0, 0, 0) == kernel.expected
    for number, bug in kernel.bugs.items():
        if bug.kind != "access" or not bug.reached:
            continue
        form, choice = bug.form, random.Random(number)
        item, index = choice.choice(list(bug.reached.items()))
        goal = 1 << 20 if form.is_lost else choice.choice([-form.step, bug.memory.length])
        with pytest.raises(library.Error) as caught:
            run(number, item, (goal + form.lane - index) // form.step)
        error = caught.value
        assert error.status == "overrun", error
        assert error.diagnostics[-1].line == bug.line, error
        assert re.search(rf"work-item {item}\b", error.message)
        assert form.is_lost or f"{bug.memory.name}[{goal + form.lane}]" in error.message


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_kernel_gives_the_same_in_every_mode(agoge, seed):
    kernel = Kernel(seed)
    words = prepare(agoge, kernel)
    assert compute(agoge, "run", *words, "--unchecked") == kernel.expected
    assert compute(agoge, "run", *words) == kernel.expected
    assert compute(agoge, "run", *words, env={"AGOGE_CHECK_ALL": "1"}) == kernel.expected
    assert compute(agoge, "check", *words) == kernel.expected


@pytest.mark.parametrize("seed", SEEDS)
def test_each_stray_index_is_named(seed):
    wake_each_stray(Kernel(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_proof_hides_a_lone_stray_index(seed):
    for number in range(2 * seed, 2 * seed + 2):
        wake_each_stray(LoneAccess(number, number))


def list_bugs(kernel):
    """Those that only `check` finds, each with what wakes it."""
    for number, bug in kernel.bugs.items():
        if bug.kind != "access" and bug.reached:
            yield bug, (number, random.Random(kernel.text).choice(list(bug.reached)), 0)


def ask_oclgrind(agoge, words, kind):
    """The lines that it blames for that kind of bug."""
    (driver,) = glob.glob("/usr/lib/**/liboclgrind-rt-icd.so", recursive=True)
    settings = {
        "OCL_ICD_VENDORS": driver,
        "OCLGRIND_LOG": "oclgrind.log",
        "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable",
        "OCLGRIND_DATA_RACES": str(int(kind == "race")),
        "OCLGRIND_UNINITIALIZED": str(int(kind == "uninitialised")),
    }
    agoge("run", *words, "--unchecked", env=settings, status=None)
    entries = re.split(r"\n(?=\S)", (agoge.folder / "oclgrind.log").read_text())
    blamed = "".join(entry for entry in entries if OCLGRIND_WORDS[kind] in entry)
    return set(map(int, re.findall(r"At line (\d+)", blamed)))


@pytest.mark.parametrize("seed", SEEDS)
def test_check_finds_each_planted_bug(agoge, seed):
    kernel = Kernel(seed)
    for bug, plant in list_bugs(kernel):
        findings = find(agoge, *prepare(agoge, kernel, plant))
        assert {finding["check"] for finding in findings} == {bug.kind}, findings
        assert bug.kind == "barrier" or bug.line in [finding["line"] for finding in findings]
