"""Projects of several steps, and compiled programs."""

import shlex
import shutil
import time
from itertools import groupby

import numpy as np
from conftest import EXAMPLES

SOURCE = """kernel void grow(global int *x, /*range: 0..9*/ int by) { x[get_global_id(0)] += by; }
kernel void tell(global const int *x) { if (get_global_id(0) == 0) printf("%d\\n", x[0]); }
"""
PROJECT = """[project]
format=1
source=steps.cl

[values]
by=2
x=zeros:4

[step grow]
kernel=grow
count=3

[step tell]
kernel=tell
"""


def printed(ide):
    ide.keys("F5")
    ide.expect("Run finished")
    return ide.copy("ctrl+6", "ctrl+a", "ctrl+c")


def test_steps_take_values_and_follow_their_file(agoge, open_ide):
    agoge.write("steps.cl", SOURCE)
    ide = open_ide(agoge.write("steps.agoge", PROJECT))
    ide.wait_for_title("steps.cl")
    assert printed(ide) == "6\n"

    ide.keys("ctrl+1", "End")
    assert printed(ide) == "27\n"
    assert "27\n" in agoge(*shlex.split(ide.copy("ctrl+shift+c"))[1:]).stdout

    ide.keys("ctrl+shift+e")
    ide.wait_for_title("steps.agoge")
    ide.keys("ctrl+f")
    ide.type("3")
    ide.keys("Escape", "5", "ctrl+s")
    ide.expect("Reloaded the project")
    assert printed(ide) == "45\n"
    ide.keys("ctrl+shift+r")
    assert printed(ide) == "10\n"


def test_a_slider_moves_during_a_loop_and_the_state_stays(agoge, open_ide):
    agoge.write("steps.cl", SOURCE)
    ide = open_ide(agoge.write("steps.agoge", PROJECT))
    ide.expect("Using")
    ide.keys("F6")
    ide.expect("Loop shows its first frame")
    ide.keys("ctrl+1", "End")

    def list_gains():
        sums = [int(line) for line in ide.copy("ctrl+6", "ctrl+a", "ctrl+c").split()]
        return np.diff([0, *sums]).tolist()

    ide.wait(lambda: 27 in list_gains())
    ide.keys("ctrl+1", "Tab", "minus")
    time.sleep(0.2)  # for some frames, the value is not a number
    ide.keys("1")
    ide.wait(lambda: -3 in list_gains())
    ide.keys("ctrl+1", "Tab", "Tab", "space")  # the row's reset
    ide.wait(lambda: list_gains()[-1:] == [6])
    assert [gain for gain, _ in groupby(list_gains())] == [6, 27, -3, 6]
    assert ide.read_log().count("Loop started") == 1

    ide.keys("ctrl+shift+r")
    ide.expect("Loop started")


def test_a_second_source_is_mended_run_and_saved_with_its_steps_size(agoge, open_ide):
    tell = """kernel void tell(global const int *x)
{
    if (get_global_id(0) == 0) printf("%d %d\\n", x[0] * wrong, (int)get_local_size(0));
}
"""
    agoge.write("steps.cl", SOURCE.splitlines()[0])
    agoge.write("parts/tell.cl", tell)
    agoge.write("elsewhere/notes", "")
    project = PROJECT.replace("step tell", "step tell-it") + "source=parts/tell.cl\n"
    project = project.replace("[values]", "define=TEN=10\n[values]\nx[cpu]=start.csv")
    agoge.write("start.csv", "1\n1\n1\n1\n")
    ide = open_ide(agoge.write("steps.agoge", project))
    ide.wait_for_title("steps.cl")
    ide.keys("F5")
    ide.expect("tell.cl:3:.*wrong(?s:.*)Run failed")
    ide.keys("F4")
    ide.wait_for_title("tell.cl")
    ide.keys("ctrl+shift+Right")
    ide.paste("TEN")
    ide.wait_for_title("• tell.cl")
    assert printed(ide).startswith("70 ")

    ide.keys("ctrl+2")
    time.sleep(0.5)  # Tab goes by position, which new rows lack until the next frame
    ide.keys("Tab", "Tab", "Tab", "Tab", "2")
    assert "--step-local tell-it=2" in ide.copy("ctrl+shift+c")
    assert printed(ide) == "70 2\n"

    ide.keys("F10")
    time.sleep(0.5)
    ide.keys("j")
    ide.answer("Save Project", "Return", text=str(agoge.folder / "elsewhere/moved.agoge"))
    ide.expect("Saved the project")
    assert "70 2\n" in agoge("run", "elsewhere/moved.agoge").stdout


def test_only_run_saves_a_projects_outputs(agoge, open_ide):
    agoge.write("steps.cl", SOURCE)
    saved = agoge.folder / agoge.write("x.csv", "precious")
    project = PROJECT.replace("[values]", "output.x[cpu]=x.csv\n[values]")
    ide = open_ide(agoge.write("steps.agoge", project))
    ide.wait_for_title("steps.cl")

    ide.keys("ctrl+l")
    ide.expect("Live run finished")
    assert saved.read_text() == "precious"
    printed(ide)
    assert saved.read_text() == "6\n" * 4


def test_a_broken_project_opens_as_text_at_its_mistake(agoge, open_ide):
    agoge.write("steps.cl", SOURCE)
    ide = open_ide(agoge.write("steps.agoge", PROJECT.replace("count=3", "cuont=3")))
    ide.wait_for_title("steps.agoge")
    ide.keys("F5")
    ide.expect("Run failed")
    assert ide.copy("F4", "Home", "shift+End", "ctrl+c") == "cuont=3"
    ide.type("count=4")
    assert printed(ide) == "8\n"


def test_a_compiled_program_runs_and_cannot_be_spoiled(agoge, open_ide):
    agoge("build", agoge.write("tell.cl", SOURCE.splitlines()[1]), "-o", "tell.clbin")
    binary = (agoge.folder / "tell.clbin").read_bytes()
    ide = open_ide("tell.clbin")
    ide.expect("The kernel is tell")
    ide.keys("x", "ctrl+s", "ctrl+1")
    ide.type("7,8")
    assert printed(ide) == "7\n"
    assert (agoge.folder / "tell.clbin").read_bytes() == binary


def test_poisson_takes_parameters_from_the_window(agoge, open_ide):
    shutil.copytree(EXAMPLES / "poisson", "poisson")
    ide = open_ide("poisson/poisson.agoge")
    ide.expect("Using")

    def is_in_max_iterations():
        """Three buffers of four controls come first, once they are planned and laid out."""
        ide.keys("ctrl+1", *["Tab"] * 13, "ctrl+c")
        time.sleep(0.5)
        return ide.clipboard() == "100000"

    ide.wait(is_in_max_iterations)
    ide.type("3")
    ide.keys("F5")
    ide.expect("solve, 3 rounds, not converged(?s:.*)Run finished")
    ide.keys("ctrl+alt+s")
    ide.answer("Save", "Return", text=str(agoge.folder / "window.npy"))
    ide.expect("Saved")

    expected = np.loadtxt("poisson/plate.csv", delimiter=",")
    ay, ax = ((size - 1) ** 2 for size in expected.shape)
    for _ in range(3):
        across = expected[1:-1, :-2] + expected[1:-1, 2:]
        down = expected[:-2, 1:-1] + expected[2:, 1:-1]
        expected[1:-1, 1:-1] = (ax * across + ay * down) / (2 * ax + 2 * ay)
    np.testing.assert_allclose(np.load("window.npy"), expected)
    agoge(*shlex.split(ide.copy("ctrl+shift+c"))[1:], "-o", "u=line.npy")
    assert np.array_equal(np.load("line.npy"), np.load("window.npy"))
