"""The rewriter changes no result, misses no bug, and blames no correct kernel.

AGOGE_SEEDS=100-140 tries other generated kernels than the first.
"""

import os
import random
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, needs_oclgrind
from generated_kernels import GROUP, ITEMS, Kernel, LoneAccess

sys.path.insert(0, str(BUILD / "bindings/python"))
import agoge as library

SEEDS = range(*map(int, os.environ.get("AGOGE_SEEDS", "0-1").split("-")))
CORNERS = Path(__file__).with_name("corners.cl")
GRID = ["--global", ITEMS, "--local", GROUP]
# With a cache, the second use of a build would compile it again, for its binary.
ALONE = {"AGOGE_OCLGRIND": "none", "AGOGE_CACHE_MIB": "0"}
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
        # The plan, which may refuse it first, names any element of a vector.
        lanes = range(form.step) if "would" in error.message else [form.lane]
        assert form.is_lost or any(f"{bug.memory.name}[{goal + n}]" in error.message for n in lanes)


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
        wake_each_stray(LoneAccess(number))


def list_bugs(kernel):
    """Those that only `check` finds, each with what wakes it."""
    for number, bug in kernel.bugs.items():
        if bug.kind != "access" and bug.reached:
            yield bug, (number, random.Random(kernel.text).choice(list(bug.reached)), 0)


def ask_oclgrind(agoge, words, kind):
    """The lines that it blames for that kind of bug."""
    prefix = Path(shutil.which("oclgrind") or "").resolve().parent.parent
    folders = ("lib*", "lib*/oclgrind", "lib/*-linux-*", "lib/*-linux-*/oclgrind")
    drivers = [path for name in folders for path in prefix.glob(f"{name}/liboclgrind-rt-icd.so")]
    settings = {
        "OCL_ICD_VENDORS": str(drivers[0]),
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


@needs_oclgrind
@pytest.mark.parametrize("seed", SEEDS)
def test_check_finds_what_oclgrind_does(agoge, seed):
    kernel = Kernel(seed)
    for bug, plant in list_bugs(kernel):
        words = prepare(agoge, kernel, plant)
        blamed = ask_oclgrind(agoge, words, bug.kind)
        found = {each["line"] for each in find(agoge, *words) if each["check"] == bug.kind}
        assert blamed or bug.kind == "uninitialised"
        assert found
        # Oclgrind names the barrier in a helper, and each later use of an unset value.
        assert bug.kind != "race" or bug.line in found & blamed


def on_ramp(agoge, source, *words):
    np.save("ramp.npy", np.arange(ITEMS, dtype=np.int32))
    return [source, "in=ramp.npy", f"out=zeros:{ITEMS}", *GRID, *words]


@pytest.mark.parametrize(
    ("name", "options"), [("places", ""), ("spare_values", ""), ("barriers", "-cl-std=CL1.1")]
)
def test_corners_of_the_language(agoge, name, options):
    words = on_ramp(agoge, CORNERS, "-k", name, f"--options={options}")
    assert compute(agoge, "check", *words) == [0] * ITEMS


def make_kernel(agoge, body, element="int"):
    text = (
        "int meet(int value) { barrier(CLK_LOCAL_MEM_FENCE); return value; }\n"
        "int meet_if(int wanted) { if (wanted) return meet(1); return 0; }\n"
        f"kernel void k(global {element} *out, global const int *in) {{\n"
        f"int id = get_global_id(0), n = id == 5; {body} }}\n"
    )
    return on_ramp(agoge, agoge.write("k.cl", text))


@pytest.mark.parametrize(
    ("body", "kind", "line"),
    [
        ("out[id] = meet_if(n);", "barrier", 2),
        ("do out[id] = meet(1); while (n--);", "barrier", 4),
        ("id ?: n++; if (n) barrier(CLK_LOCAL_MEM_FENCE);", "barrier", 4),
        ("int unset, copy; if (!n) unset = 1; out[id] = copy = unset;", "uninitialised", 4),
    ],
)
def test_bugs_that_once_were_missed(agoge, body, kind, line):
    (finding,) = find(agoge, *make_kernel(agoge, body))
    assert (finding["check"], finding["line"]) == (kind, line)


def test_an_unset_operand_of_an_atomic_is_found(agoge):
    source = "kernel void k(global int *a) { int n; if (a[1]) n = 1;\natomic_add(a, n); }"
    (finding,) = find(agoge, agoge.write("k.cl", source), "a=0,0", "--global", 1)
    assert (finding["check"], finding["line"]) == ("uninitialised", 2)


def test_a_converted_integer_is_no_origin_of_a_nan(agoge):
    body = "float a = ~in[0]; float4 v = a;\nfloat b = (a + 1) / in[0];\nout[id] = a + v.w + b;"
    (finding,) = find(agoge, *make_kernel(agoge, body, "float"))
    assert finding["line"] == 5


def test_a_step_from_a_bad_read_does_not_hang(agoge):
    step = "int step = in[(int)sqrt((float)id) * 5 + 1];"
    body = step + "for (int i = 0; i < 9; i += step) out[id] += in[i];"
    done = agoge("run", *make_kernel(agoge, body), "--timeout", 60, status=1)
    assert "past the end of 'in'" in done.stderr


def test_a_cast_to_a_vector_stays_a_cast(agoge):
    source = """typedef struct { int n; } Box;
    kernel void k(global const int *in, global int4 *out) {
        global const Box *boxes = (global const Box *)in;
        int2 pair;
        if (in[0] >= 0) pair = (int2)(in[1], in[2]);
        int4 sum = (int4)pair.y + (int4)boxes->n;
        sum += (int4)boxes[3].n;
        out[0] = sum.w + (int4)(0, 1, 2, 3);
    }"""
    words = [agoge.write("k.cl", source), "in=1,2,30,400", "--global", 1]
    for command in "run", "check":
        env = {**ALONE, "AGOGE_CHECK_ALL": "1"}
        agoge(command, *words, "--expect", "out=431,432,433,434", env=env)


def test_nesting_does_not_multiply_the_text(agoge):
    body = f"out[id] = {'in[' * 24}id{']' * 24};"
    assert compute(agoge, "run", *make_kernel(agoge, body)) == list(range(ITEMS))
