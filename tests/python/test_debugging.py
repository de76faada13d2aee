"""`debug` on a kernel and on a project."""

import math
import sys

import numpy as np
import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "bindings" / "python"))
import agoge  # noqa: E402

SOURCE = """kernel void mix(global float *u, global const int *from, float step) {
    int i = get_global_id(0);
    float old = u[from[i]];
    u[4 + i] += log(old) * step;
}"""


def test_a_trace_has_the_values_of_the_call():
    u = np.float32([1, -1, 4, 2, 10, 20, 30, 40])
    found = agoge.compile(SOURCE).mix.debug(
        u=u, from_=[2, 1, 0, 3], step=2, global_size=4, iterations=3, at="u[4]", probe="old@3"
    )
    trace = found.trace
    write = trace.steps[-1].accesses[-1]

    assert (trace.item, trace.iteration, trace.differs, found.failure) == ((0,), 2, False, None)
    assert [(one.item, one.line) for one in found.writers] == [((0,), 4)]
    assert [step.values for step in trace.steps] == [{"step": 2}, {"i": 0}, {"old": 4}, {}]
    assert (write.argument, write.index, write.kind) == ("u", 4, "write")
    assert write.value == pytest.approx(10 + 6 * math.log(4))
    assert found.results["old"].tolist() == [4, -1, 1, 2]
    assert u[4] == 10
    assert "old = 4   from[0] is 2   u[2] is 4" in str(found)


def test_a_project_takes_the_step_and_the_iteration(tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    steps = "".join(f"[step {name}]\nkernel=mix\nglobal=4\narg.step=1\n" for name in "ab")
    (tmp_path / "p.agoge").write_text(f"[project]\nformat=1\nsource=k.cl\niterations=2\n{steps}")
    project = agoge.load(tmp_path / "p.agoge")
    values = {"u": np.float32([math.e, -1, 0, 0, 0, 0, 0, 0]), "from_": [0, 1, 0, 0]}

    trace = project.debug(**values, step="a", iteration=1, item=2).trace
    assert [one.value for one in trace.steps[-1].accesses] == pytest.approx([2, 3])
    trace = project.debug(**values, step="b", item=1, window=(3, 3)).trace
    assert math.isnan(trace.steps[0].accesses[-1].value)


def test_an_overrun_comes_with_its_trace():
    found = agoge.compile(SOURCE).mix.debug(u=np.ones(8), from_=[0, 0, 8, 0], step=1, global_size=4)

    assert "u[8], past the end" in found.failure
    assert (found.trace.item, found.trace.end) == ((2,), "overrun")
    assert found.trace.steps[-1].accesses[-1].outside
