"""`profile` on a kernel and on a project."""

import sys

import numpy as np
from conftest import BUILD

sys.path.insert(0, str(BUILD / "bindings" / "python"))
import agoge  # noqa: E402

SOURCE = """kernel void pick(global const float *rows, global float *firsts) {
    firsts[get_global_id(0)] += rows[get_global_id(0) * 64];
}"""


def test_a_profile_has_the_figures_and_the_results_of_the_call():
    rows = np.arange(64 << 14, dtype="f4")
    firsts = np.ones(1 << 14, "f4")
    found = agoge.compile(SOURCE).pick.profile(rows=rows, firsts=firsts)
    (read,) = [one for one in found.accesses if one.argument == "rows"]

    assert (read.line, read.sectors_per_request, read.stride_bytes) == (2, 32, 256)
    assert read.bank_ways is None
    assert (found.lines[-1].executions, found.lines[-1].active_lanes) == (1 << 14, 1)
    assert (found.advice[0].kind, found.advice[0].line) == ("uncoalesced", 2)
    assert found.kernels[0].model["bytes"] == 3 * firsts.nbytes
    np.testing.assert_array_equal(found.results["firsts"], rows[::64] + 1)
    assert (firsts == 1).all()
    assert found.advice[0].message.split(",")[0] in " ".join(str(found).split())


def test_a_project_has_its_steps(tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    steps = "".join(f"[step {name}]\nkernel=pick\nglobal=4\n" for name in "ab")
    values = "[values]\nrows=iota:256\nfirsts=zeros:4\n"
    (tmp_path / "p.agoge").write_text(f"[project]\nformat=1\nsource=k.cl\n{values}{steps}")

    assert [one.step for one in agoge.load(tmp_path / "p.agoge").profile().kernels] == ["a", "b"]
