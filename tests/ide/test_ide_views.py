"""Looks, histories, the filled window and Record, in the IDE's window."""

import re

import numpy as np
from PIL import Image, ImageSequence

CANVAS = (1000, 230)
PICTURE_TOP = (1050, 160)  # where the controls for the colours appear
LEFT, RIGHT, MIDDLE = (300, 400), (1000, 400), (650, 400)

SOURCE = """
kernel void paint(global const float *photo, global float *u, global float *v,
                  /*range: 0..200*/ int level)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    u[i] = level;
    v[i] = 100 + photo[i] * 0;
}

kernel void halve(global float *error) { error[0] /= 2; }
kernel void count(global float *total) { total[0] += 3; }
"""
PAINT = """[values]
photo=fill:5:8x8
u=zeros:8x8
v=zeros:8x8
level=60
[step paint]
kernel=paint
global=8, 8
"""


def run(agoge, open_ide, project, key="F5"):
    agoge.write("k.cl", SOURCE)
    ide = open_ide(agoge.write("k.agoge", "[project]\nformat=1\nsource=k.cl\n" + project))
    ide.wait_for_title("k.cl")
    ide.keys(key)
    ide.expect("Run finished" if key == "F5" else "first frame")
    return ide


def wait_for_grey(ide, place, level):
    ide.wait(lambda: ide.screenshot().getpixel(place)[:3] == (level,) * 3)


def test_a_project_opens_with_its_looks_and_two_results_fill_the_window(agoge, open_ide):
    """The input is even, so it is a middle grey of 128."""
    ide = run(
        agoge,
        open_ide,
        "view.u=grey,0:255\nview.v=grey,0:255,over:photo,opacity:0.5,beside\n" + PAINT,
    )
    ide.keys("ctrl+shift+f")
    wait_for_grey(ide, LEFT, 60)
    wait_for_grey(ide, RIGHT, 114)
    ide.keys("alt+2")
    wait_for_grey(ide, MIDDLE, 60)

    ide.keys("alt+Return")
    wait_for_grey(ide, (650, 20), 60)
    assert np.mean(np.asarray(ide.screenshot().convert("L")) == 60) > 0.5
    ide.keys("Escape")
    ide.expect("The editor is back")
    wait_for_grey(ide, CANVAS, 60)


def test_side_by_side_opens_with_two_different_results(agoge, open_ide):
    ide = run(agoge, open_ide, "view.u=grey,0:255,beside\nview.v=grey,0:255\n" + PAINT)
    ide.keys("ctrl+shift+f")
    wait_for_grey(ide, LEFT, 100)
    wait_for_grey(ide, RIGHT, 60)
    ide.keys("alt+2")
    wait_for_grey(ide, MIDDLE, 60)
    ide.keys("alt+2")
    wait_for_grey(ide, RIGHT, 100)
    wait_for_grey(ide, LEFT, 60)


def test_two_results_stand_as_before_when_the_editor_is_back(agoge, open_ide):
    views = "view.u=grey,0:255\nview.v=grey,0:255\n"
    ide = run(agoge, open_ide, views + PAINT.replace("8x8", "8x5").replace("8, 8", "8, 5"))
    above, below = (1090, 200), (1090, 460)
    wait_for_grey(ide, CANVAS, 60)
    ide.keys("alt+2")
    wait_for_grey(ide, below, 100)
    ide.keys("ctrl+shift+f")
    wait_for_grey(ide, LEFT, 60)
    wait_for_grey(ide, RIGHT, 100)
    ide.keys("Escape")
    ide.wait(lambda: ide.screenshot().getpixel(LEFT)[:3] != (60,) * 3)
    wait_for_grey(ide, above, 60)
    wait_for_grey(ide, below, 100)


def test_a_typed_range_is_saved_and_record_takes_only_movies(agoge, open_ide):
    ide = run(agoge, open_ide, "view.u=grey,0:255\n" + PAINT)
    wait_for_grey(ide, PICTURE_TOP, 60)
    ide.keys("alt+slash")
    ide.wait(lambda: ide.screenshot().getpixel(PICTURE_TOP)[:3] != (60,) * 3)
    ide.keys("Tab", "Tab")
    ide.type("300")
    wait_for_grey(ide, CANVAS, 51)
    ide.keys("ctrl+shift+p")
    ide.wait(lambda: "view.u=grey,0:300\n" in (agoge.folder / "k.agoge").read_text())

    ide.keys("ctrl+r")
    ide.answer("Record the View", "Return", text=str(agoge.folder / "seen.avi"))
    ide.expect(r"ends in \.mp4 or \.gif")
    assert not (agoge.folder / "seen.avi").exists()


def test_a_slider_over_the_result_steers_it_and_record_saves_what_was_shown(agoge, open_ide):
    ide = run(agoge, open_ide, "view.u=grey,0:255\n" + PAINT, "F6")
    ide.keys("ctrl+shift+f")
    wait_for_grey(ide, MIDDLE, 60)
    ide.keys("ctrl+r")
    ide.answer("Record the View", "Return", text=str(agoge.folder / "seen.gif"))
    ide.expect("Recording seen.gif")

    # The slider comes after the view's footer.
    ide.click(*MIDDLE)
    ide.keys(*["Tab"] * 5, "End")
    wait_for_grey(ide, MIDDLE, 200)
    shown = np.asarray(ide.screenshot().convert("L"))[MIDDLE[1]] == 200
    ide.keys("ctrl+r")
    ide.expect("Recorded")

    frames = [
        np.asarray(frame.convert("L")) for frame in ImageSequence.Iterator(Image.open("seen.gif"))
    ]
    assert [frames[0][300, 650], frames[-1][300, 650]] == [60, 200]
    assert np.sum(frames[-1][300] == 200) == np.sum(shown)


def focus_history(ide):
    """A click finds the view only once its blue curve is drawn."""

    def has_curve():
        pixels = np.asarray(ide.screenshot().crop((950, 160, 1350, 400)), int)
        return np.any(pixels[..., 2] - pixels[..., 0] > 100)

    ide.wait(has_curve)
    ide.click(*CANVAS)
    ide.xdotool("mousemove", 0, 0)


def save_history(ide, readout, name):
    def has_readout():
        ide.keys("ctrl+c")
        return re.fullmatch(readout, ide.clipboard())

    ide.wait(has_readout)
    ide.keys("ctrl+alt+s")
    ide.answer("the extension picks", "Return", text=str(ide.folder / name))
    ide.expect("Saved")
    return np.load(name)


def test_the_history_of_a_residual_has_each_round_of_its_loop(agoge, open_ide):
    project = (
        "view.error=history\n[values]\nerror=1\n[loop solve]\nsteps=halve\ncount=99\nevery=2\n"
    )
    ide = run(
        agoge, open_ide, project + "until=error < 1e-6\n[step halve]\nkernel=halve\nglobal=1\n"
    )
    focus_history(ide)
    history = save_history(ide, "9.53674e-07 after 20 rounds", "error.npy")
    assert history.tolist() == [(round, 0.5**round) for round in range(1, 21)]


def test_a_long_history_is_thinned_evenly_and_a_loop_has_one_too(agoge, open_ide):
    project = "view.total=history\niterations=3001\n[values]\ntotal=0\n"
    ide = run(agoge, open_ide, project + "[step count]\nkernel=count\nglobal=1\n")
    focus_history(ide)
    history = save_history(ide, "9003 after 3001 iterations", "run.npy")
    assert history.tolist() == [(done, 3 * done) for done in range(1, 3002, 4)]

    ide.keys("F6")
    history = save_history(ide, r"\d+ after \d{5,} iterations", "loop.npy")
    assert len(history) > 2 and np.all(np.diff(history["iteration"]) % 3001 == 0)
    early = history[history["value"] < 2**24]
    assert np.array_equal(early["value"], 3 * early["iteration"]) and len(early) > 0
