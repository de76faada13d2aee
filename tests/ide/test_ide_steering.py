"""A loop's controls, edits, the mouse and the diagram. test-simulation.c has the rules."""

import re

import numpy as np
from test_ide_running import replace, shows

CANVAS = (1050, 300)
FIRST_PROBLEM = (10, 760, 40, 785)
ARGUMENTS = (870, 605, 1040, 870)

SOURCE = """kernel void grow(global int *x, int by) { x[get_global_id(0)] += 1 * by; }

kernel void turn(global const int *x, global int *y, /*range: 0..9*/ int by)
{
    y[get_global_id(0)] = x[get_global_id(0)];
}
"""
PROJECT = """[project]
format=1
source=steps.cl
results=x

[values]
by=2
x=zeros:4
y=like:x

[step grow]
kernel=grow

[loop thrice]
steps=turn
count=3

[step turn]
kernel=turn
swap=x;y
"""
# The elements that each button has touched are red or green, and the rest blue.
DRAW = """kernel void draw(/*size: 64, 48*/ global uchar4 *seen, /*mouse*/ float4 mouse)
{
    int x = get_global_id(0), y = get_global_id(1);
    uchar4 was = seen[y * 64 + x];
    bool is_here = x == (int)mouse.x && y == (int)mouse.y;
    uchar red = was.x | (is_here && mouse.z ? 255 : 0);
    uchar green = was.y | (is_here && mouse.w ? 255 : 0);
    seen[y * 64 + x] = (uchar4)(red, green, red || green ? 0 : 255, 255);
}
"""


def open_project(agoge, open_ide):
    agoge.write("steps.cl", SOURCE)
    ide = open_ide(agoge.write("steps.agoge", PROJECT))
    ide.expect("Using")
    return ide


def save(ide):
    ide.keys("ctrl+alt+s")
    ide.answer("Save", "Return", text=str(path := ide.folder / f"{ide.position}.npy"))
    ide.expect("Saved")
    return np.load(path)


def step(ide, count):
    ide.keys("ctrl+F6")
    ide.expect(f"paused after {count} iterations")


def test_the_state_outlasts_sliders_edits_and_mistakes_until_a_reset(agoge, open_ide):
    ide = open_project(agoge, open_ide)
    ide.keys("F6")
    ide.expect("Loop shows its first frame")
    ide.keys("shift+F6")
    count = int(ide.expect(r"paused after (\d+) iterations")[1])

    # Only the second step has the range. The edit does not count before F7.
    ide.keys("ctrl+1", "End")
    replace(ide, "1 * by", "1000 * bye")
    ide.wait_for_title("• steps.cl")
    step(ide, count + 1)
    ide.keys("F7")
    ide.expect(r"bye.*\n(?s:.*)The loop goes on without the last change")
    step(ide, count + 2)
    replace(ide, "bye", "by")
    ide.wait(lambda: "bye" not in ide.copy("ctrl+0", "ctrl+a", "ctrl+c"))
    ide.keys("ctrl+s")
    ide.expect(f"The loop goes on from iteration {count + 2}\n")
    step(ide, count + 3)
    assert save(ide).tolist() == [2 * count + 9 + 9 + 9000] * 4
    assert ide.read_log().count("Loop started") == 1

    ide.keys("ctrl+shift+F6")
    ide.expect("paused after 0 iterations")
    step(ide, 1)
    assert save(ide).tolist() == [9000] * 4


def test_live_takes_each_edit_into_a_lone_kernels_loop_and_says_what_does_not_fit(agoge, open_ide):
    source = (
        "kernel void k(/*size: 4*/ /*value: zeros*/ global int *x) { x[get_global_id(0)] += 1; }"
    )
    ide = open_ide(agoge.write("k.cl", source))
    ide.expect("The kernel is")
    step(ide, 1)
    ide.keys("ctrl+l")
    replace(ide, "+= 1", "+= 50")
    ide.expect("The loop goes on from iteration 1\n")
    step(ide, 2)
    assert save(ide).tolist() == [51] * 4

    replace(ide, "size: 4", "size: 6")
    ide.expect("The loop starts again, since the size of 'x' is now 6, not 4")
    step(ide, 1)
    assert save(ide).tolist() == [50] * 6


def test_a_warning_of_a_later_iteration_shows_at_once(agoge, open_ide):
    agoge.write("k.cl", "kernel void k(global int *x) { x[0]++; }")
    project = "[values]\nx=0\n[loop solve]\nsteps=add\ncount=1\nuntil=x < 2\n"
    project += "[step add]\nkernel=k\nglobal=1\n"
    ide = open_ide(agoge.write("k.agoge", "[project]\nformat=1\nsource=k.cl\n" + project))

    def has_warning():
        icon = np.asarray(ide.screenshot().crop(FIRST_PROBLEM).convert("RGB"), int)
        return np.any(icon[..., 0] - icon[..., 2] > 100)

    ide.expect("Using")
    step(ide, 1)
    assert not has_warning()
    step(ide, 2)
    ide.wait(has_warning)


def test_the_mouse_is_in_the_results_elements_under_zoom_and_pan(agoge, open_ide):
    ide = open_ide(agoge.write("k.cl", DRAW))
    ide.expect("The kernel is")
    ide.keys("F6")
    ide.wait(lambda: shows(ide, (0, 0, 255)))

    def touch(place, button, colour):
        """The colour comes under the pointer. Returns the element that the view says is there."""
        ide.xdotool("mousemove", *place, "click", button)
        ide.wait(lambda: ide.screenshot().getpixel(place)[:3] == colour)
        x, y = re.match(r"seen\[(\d+), (\d+)\]", ide.copy("ctrl+c")).groups()
        return [int(y), int(x)]

    left = touch(CANVAS, 1, (255, 0, 0))
    ide.xdotool("mousemove", 1000, 350, "click", "--repeat", 4, 4)
    ide.xdotool("keydown", "ctrl", "mousedown", 1, "mousemove", 970, 330, "mousemove", 940, 300)
    ide.xdotool("mouseup", 1, "keyup", "ctrl")
    ide.wait(lambda: shows(ide, (0, 0, 255)) and ide.screenshot().getpixel(CANVAS)[0] == 0)
    ide.wait(lambda: ide.screenshot().getpixel((1380, 300))[:3] == (0, 0, 255))
    right = touch((1250, 400), 3, (0, 255, 0))

    # A click during a pause counts for the next step, where it was made.
    ide.keys("shift+F6")
    count = int(ide.expect(r"paused after (\d+) iterations")[1])
    ide.xdotool("mousemove", 1150, 250, "click", 1, "mousemove", 1300, 300)
    step(ide, count + 1)
    ide.wait(lambda: ide.screenshot().getpixel((1150, 250))[:3] == (255, 0, 0))

    seen = save(ide)
    assert seen[(*left, 0)] and np.count_nonzero(seen[..., 0]) == 2
    assert np.argwhere(seen[..., 1]).tolist() == [right]
    assert "Debugging" not in ide.read_log()


def test_a_step_of_the_diagram_leads_to_its_kernel(agoge, open_ide):
    ide = open_project(agoge, open_ide)
    ide.keys("F5")
    ide.expect("Run finished")

    def find_line():
        ide.keys("ctrl+2")
        ide.click(960, 706)
        return ide.copy("ctrl+0", "Home", "shift+End", "ctrl+c")

    ide.wait(lambda: find_line().startswith("kernel void turn("))


def test_ten_arguments_fit(agoge, open_ide):
    parameters = ", ".join(f"/*range: 0..1*/ float WWW{i}, global int *MMM{i}" for i in range(5))
    ide = open_ide(agoge.write("k.cl", f"kernel void k({parameters}) {{}}"))

    def count_names():
        has_ink = (np.asarray(ide.screenshot().crop(ARGUMENTS).convert("L")) < 150).any(axis=1)
        return (has_ink[:-1] & ~has_ink[1:]).sum()

    ide.wait(lambda: count_names() == 10)
