"""Arguments, settings and the controls. Kernels print or paint what they were given."""

import shlex
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

RESULTS = (800, 150, 1390, 450)
KERNELS = """
typedef struct { float mass; int2 place; } Body;

kernel void show(int n, float2 v, Body body, /*symbol*/ global const char *word,
                 /*range: 0..100*/ /*value: 10*/ int slid, global const int *data)
{
    if (get_global_id(0) == get_global_offset(0) && get_global_id(1) == get_global_offset(1))
        printf("%d %.1f %.1f %.1f %d %d %c %d %d\\n", n, v.x, v.y, body.mass, body.place.x,
               body.place.y, word[1], slid, data[1]);
}
"""
GRID = """
#ifndef N
#define N 0
#endif
kernel void grid(int n)
{
    if (get_global_id(0) == get_global_offset(0) && get_global_id(1) == get_global_offset(1))
        printf("%d %d %d %d %d\\n", (int)get_global_size(0), (int)get_global_size(1),
               (int)get_local_size(0), (int)get_global_offset(0), N);
}
kernel void second(int n) { if (get_global_id(0) == 0) printf("second %d\\n", n); }
"""
PAINT = """kernel void paint(/*range: 0..1*/ /*value: 0*/ float blue, /*iteration*/ uint frame,
                  write_only image2d_t out)
{
    float4 color = (float4)(1, 0, blue, 1);
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), color);
}
"""


def start(agoge, open_ide, source, **variables):
    ide = open_ide(agoge.write("k.cl", source), **variables)
    ide.expect("The kernel is")
    return ide


def run(ide):
    ide.keys("F5")
    assert ide.expect(r"Run (\w+(?<!started))\b").group(1) == "finished", ide.read_log()


def printed(ide):
    run(ide)
    return ide.copy("ctrl+6", "ctrl+a", "ctrl+c")


def command_line(ide):
    return shlex.split(ide.copy("ctrl+shift+c"))[1:]


def leave_popups(ide):
    """After a popup closes, GTK drops keys until its next frame, so knock until one is heard."""
    count = ide.read_log().count("Command line copied")

    def is_heard():
        ide.keys("Escape", "ctrl+shift+c")
        time.sleep(0.3)
        return ide.read_log().count("Command line copied") > count

    ide.wait(is_heard)


def fill(ide, *texts):
    """Types each text, and moves on by a number of tabs where one is given."""
    for text in texts:
        if isinstance(text, int):
            ide.keys(*["Tab"] * text)
        else:
            ide.type(text)


def shows(ide, color, tolerance=8):
    pixels = np.asarray(ide.screenshot().crop(RESULTS).convert("RGB")).astype(int)
    return (np.abs(pixels - color).max(axis=2) <= tolerance).sum() > 5000


def replace(ide, old, new):
    ide.keys("ctrl+0", "ctrl+Home", "ctrl+f")
    ide.type(old)
    ide.keys("Escape")
    ide.paste(new)


def test_every_editor_reaches_the_kernel_and_the_command_line_repeats_it(agoge, open_ide):
    ide = start(agoge, open_ide, KERNELS)
    assert "Run" not in ide.read_log()

    # A typed value wakes its Reset button a moment later, so each is entered from behind.
    for tabs, text in ((14, "5,6"), (8, "a b'c"), (6, "8,9"), (5, "2.5"), (3, "4.5"), (0, "7")):
        ide.keys("ctrl+1", *["Tab"] * tabs)
        ide.type(text)
    ide.keys("ctrl+2", "Tab")
    ide.type("1")
    expected = "7 1.0 4.5 2.5 8 9   10 6\n"
    assert printed(ide) == expected
    assert expected in agoge(*command_line(ide)).stdout

    ide.keys("ctrl+shift+r")
    assert command_line(ide) == ["run", str(agoge.folder / "k.cl")]


def test_the_table_follows_edits_and_keeps_values(agoge, open_ide):
    ide = start(agoge, open_ide, GRID)
    ide.keys("ctrl+1")
    ide.type("42")
    replace(ide, "grid(int n", "grid(int m")
    ide.expect(r"The kernel is grid\(m\)")
    run(ide)
    assert "n=42" not in command_line(ide)
    ide.keys("ctrl+0", "ctrl+z")
    ide.expect(r"The kernel is grid\(n\)")
    assert "n=42" in command_line(ide)

    ide.keys("ctrl+1")
    ide.type("4.5")
    ide.keys("F5")
    ide.expect(r"error: .*\bn\b.*\n.*Run failed")


def test_grid_build_options_device_and_kernel(agoge, open_ide):
    ide = start(agoge, open_ide, GRID, POCL_DEVICES="pthread pthread")
    ide.keys("ctrl+2", "Return", "Home", "Down", "Return")
    leave_popups(ide)
    ide.keys("ctrl+2")
    fill(ide, 1, "12", 1, "3", 1, "4", 1, "1", 1, "5")
    ide.keys("ctrl+4")
    fill(ide, "N=6", 2, " ")
    assert printed(ide) == "12 3 4 5 6\n"
    assert "-cl-fast-relaxed-math" in command_line(ide)

    ide.keys("ctrl+3", "Tab", "Return", "End", "Return")
    leave_popups(ide)
    assert any(word.endswith(":1") for word in command_line(ide))
    ide.keys("ctrl+shift+r", "ctrl+k", "End", "Return")
    ide.expect("The kernel is second")
    leave_popups(ide)
    assert printed(ide).startswith("second")


def test_live_follows_edits_and_sliders_and_keeps_the_last_good_result(agoge, open_ide):
    ide = start(agoge, open_ide, PAINT)
    ide.keys("ctrl+l")
    ide.wait(lambda: shows(ide, (255, 0, 0)))
    replace(ide, "1, 0, blue", "0, 1, blue")
    ide.wait(lambda: shows(ide, (0, 255, 0)))
    ide.keys("ctrl+1", "End")
    ide.wait(lambda: shows(ide, (0, 255, 255)))

    replace(ide, "0, 1, blue", "0, 1, bleu")
    ide.expect("k.cl:4:.*bleu.*\n.*Live run failed")
    assert shows(ide, (0, 255, 255), tolerance=130)
    replace(ide, "0, 1, bleu", "0, 0, blue")
    ide.wait(lambda: shows(ide, (0, 0, 255)))


def test_a_loop_counts_iterations_and_takes_a_slider_without_restarting(agoge, open_ide):
    ide = start(agoge, open_ide, PAINT.replace("1, 0, blue", "frame < 20, frame >= 20, blue"))
    ide.keys("F6")
    ide.wait(lambda: shows(ide, (0, 255, 0)))
    ide.keys("ctrl+1", "End")
    ide.wait(lambda: shows(ide, (0, 255, 255)))
    ide.keys("Tab", "0")  # over the selected value
    ide.wait(lambda: shows(ide, (0, 255, 0)))
    ide.keys("shift+F5")
    assert int(ide.expect(r"Loop stopped.*iteration (\d+)").group(1)) >= 20
    assert ide.read_log().count("Loop started") == 1


def test_a_picture_sets_the_grid(agoge, open_ide):
    Image.new("RGB", (300, 200), (255, 0, 0)).save("red.png")
    ide = start(
        agoge,
        open_ide,
        """kernel void invert(read_only image2d_t in, write_only image2d_t out) {
            int2 p = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, p, (float4)(1 - read_imagef(in, p).xyz, 1));
        }""",
    )
    ide.keys("ctrl+2", "Tab")
    ide.type("2")
    ide.keys("ctrl+1", "Tab", "Tab", "Return")
    ide.answer("Choose a File", "Return", text=str(agoge.folder / "red.png"))
    run(ide)
    ide.wait(lambda: shows(ide, (0, 255, 255)))
    assert agoge.json("args", *command_line(ide)[1:])["grid"]["global"] == [300, 200]


def test_an_endless_kernel_and_a_crash_leave_the_window_working(agoge, open_ide):
    source = """kernel void k(/*value: 0*/ int mode, volatile global int *x) {
        while (mode == 0) x[0]++;
        if (mode == 1) __builtin_trap();
        if (get_global_id(0) == 0) printf("alive\\n");
    }"""
    ide = start(agoge, open_ide, source)
    ide.keys("F7")
    ide.expect("Build finished")
    ide.keys("F5")
    ide.expect("Run started")
    replace(ide, "int *x)", "int *x, int more)")
    ide.expect(r"The kernel is k\(mode, x, more\)")
    ide.keys("shift+F5")
    ide.expect("Run stopped")
    assert "is k(mode, x)" not in ide.read_log().split("more)")[1]

    ide.keys("ctrl+1", "1", "F5")
    ide.expect("Run failed: the kernel crashed")
    ide.keys("ctrl+1", "2")
    assert printed(ide) == "alive\n"


def test_an_error_in_a_header_is_jumped_to_and_mended_there(agoge, open_ide):
    agoge.write("my parts/é.h", "// é\nint answer(void) { /* é */ return wrong; }\n")
    source = '#include "my parts/é.h"\nkernel void k(void) { printf("%d\\n", answer()); }\n'
    ide = open_ide(agoge.write("k.cl", source))
    ide.keys("F7")
    ide.expect("Build failed")
    ide.keys("F4")
    ide.wait_for_title("é.h")
    assert ide.copy("shift+End", "ctrl+c") == "wrong; }"
    ide.type("42; }")
    ide.keys("ctrl+s")
    ide.expect("The kernel is k")
    assert set(printed(ide).split()) == {"42"}


def test_a_saved_project_runs_to_the_same_result_and_opens_again(agoge, open_ide):
    ide = start(agoge, open_ide, GRID)
    ide.keys("ctrl+2", "Tab")
    ide.type("24")
    ide.keys("ctrl+4")
    ide.type("N=6")
    expected = printed(ide)
    assert expected.startswith("24 ") and expected.endswith(" 6\n")
    ide.keys("ctrl+shift+p")
    ide.answer("Save Project", "Return")
    ide.expect("Saved the project k.agoge")
    assert expected in agoge("run", "k.agoge").stdout
    ide.kill()

    ide = open_ide("k.agoge")
    ide.expect("The kernel is grid")
    assert printed(ide) == expected
    ide.keys("ctrl+4")
    ide.type("N=7")
    ide.keys("ctrl+q")
    ide.answer("Save Changes", "alt+s")
    assert ide.process.wait(120) == 0
    assert " 7\n" in agoge("run", "k.agoge").stdout


def test_check_finds_a_race_at_its_line(agoge, open_ide):
    source = "kernel void k(/*size: 8*/ global int *x)\n{\n    x[get_global_id(0) / 2] += 1;\n}\n"
    ide = start(agoge, open_ide, source)
    ide.keys("ctrl+2", "Tab")
    ide.type("8")
    ide.keys("F8")
    ide.expect(r"k.cl:3.*race(?s:.*)Check failed")
    replace(ide, " / 2", " / 1")
    ide.wait_for_title("• k.cl")
    ide.keys("F8")
    ide.expect("Check finished")


def test_details_set_memory_flags_and_resize_a_picture(agoge, open_ide):
    Image.new("L", (30, 20), 7).save("grey.png")
    ide = start(agoge, open_ide, "kernel void k(global uchar *in) { in[get_global_id(0)]++; }")
    ide.keys("ctrl+1")
    ide.type("grey.png")
    run(ide)
    ide.keys("Tab", "Tab", "Tab", "Tab", "Return")
    ide.keys("Tab", "Return", "Home", "Down", "Return")
    leave_popups(ide)
    ide.keys("ctrl+1", "Tab", "Tab", "Tab", "Tab", "Return")
    fill(ide, 2, "6x4", 4, "out.png")
    leave_popups(ide)
    run(ide)
    assert np.array_equal(Image.open("out.png"), np.full((4, 6), 8))
    assert "in=use-host" in command_line(ide)


@pytest.mark.parametrize("how", ["quit", "kill"])
def test_no_kernel_outlives_the_ide(agoge, open_ide, how):
    ide = start(agoge, open_ide, "kernel void k(volatile global int *x) { for (;;) x[0]++; }")
    ide.keys("F7")
    ide.expect("Build finished")
    ide.keys("F5")
    ide.expect("Run started")
    lists = Path(f"/proc/{ide.process.pid}/task").glob("*/children")
    helpers = [Path("/proc", pid, "exe") for path in lists for pid in path.read_text().split()]
    assert helpers
    if how == "quit":
        ide.keys("ctrl+q")
        assert ide.process.wait(120) == 0
    else:
        ide.kill()
    ide.wait(lambda: not any(helper.exists() for helper in helpers), even_if_ended=True)


def test_a_sampler_is_chosen_part_by_part(agoge, open_ide):
    ide = start(agoge, open_ide, "kernel void k(sampler_t s) {}")
    ide.keys("ctrl+1", "Tab", "Tab", "Return", "End", "Return")
    leave_popups(ide)
    assert "s=unnormalized,clamp-to-edge,linear" in command_line(ide)
