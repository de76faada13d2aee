"""Findings in the editor and in the results, partial checks, and runs with no bounds checks."""

import shlex

import numpy as np
import pytest
from PIL import Image

EDITOR, RESULTS = (60, 90, 700, 500), (860, 130, 1390, 480)
ERROR, WARNING, NOTE = (237, 51, 59), (230, 166, 10), (53, 133, 227)

RACE = """kernel void k(global float *first, global float *x)
{
    int i = get_global_id(0);
    first[i] = i;
    x[i] = sin(i / 20.0f);
    if (i == 20)
        first[i] = x[700];
}
"""
PICTURE = """kernel void k(write_only image2d_t out)
{
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, (float4)(0, p.x / 300.0f, p.y / 200.0f, 1));
    if (p.x == 3 && p.y == 4)
        write_imagef(out, (int2)(250, 150), (float4)(1));
}
"""
BUFFER = """kernel void k(global {} *x)
{{
    x[get_global_id(0)] = 9;
    if (get_global_id(0) == 1)
        x[1] = x[{}];
}}
"""
PARTIAL = """kernel void k(global int *x)
{
    x[get_global_id(0)] = 7;
    __asm__ volatile("" : : "r"(x) : "memory");
}
"""


def start(agoge, open_ide, source, lines):
    agoge.write("k.cl", source)
    ide = open_ide(agoge.write("k.agoge", f"[project]\nformat=1\nsource=k.cl\n{lines}\n"))
    ide.expect("Using")
    return ide


def count(ide, area, color):
    pixels = np.asarray(ide.screenshot().crop(area).convert("RGB")).astype(int)
    return (np.abs(pixels - color).max(axis=2) <= 4).sum()


def list_tinted_lines(ide, color):
    """The rows of the screen in which the editor's background has a tenth of this colour."""
    column = np.asarray(ide.screenshot().crop(EDITOR).convert("RGB")).astype(int)[:, -1]
    return np.flatnonzero(np.abs(column - (0.9 * 252 + 0.1 * np.array(color))).max(axis=1) <= 3)


def read_out(ide):
    """What the view says of an element. The pointer leaves it, so as to be on none."""
    ide.click(1000, 300)
    ide.xdotool("mousemove", 1399, 899)
    return ide.copy("ctrl+c")


def has_flag(ide, flag):
    return flag in shlex.split(ide.copy("ctrl+shift+c"))


def test_a_race_marks_both_lines_and_its_element_until_the_next_run(agoge, open_ide):
    ide = start(agoge, open_ide, RACE, "global=1000")
    ide.keys("F8")
    ide.expect(r"k.cl:5.*race on x\[700\](?s:.*)Check failed.*iteration 0")
    ide.wait(lambda: len(list_tinted_lines(ide, NOTE)) > 0)
    assert list_tinted_lines(ide, ERROR).max() < list_tinted_lines(ide, NOTE).min()
    assert count(ide, RESULTS, ERROR) == 0

    ide.keys("F4")
    ide.wait(lambda: count(ide, RESULTS, ERROR) > 200)
    assert ide.copy("shift+End", "ctrl+c").startswith("x[i] = sin")
    assert read_out(ide).startswith("Finding at x[700] = -0.428")

    ide.keys("alt+comma", "F4")
    assert ide.copy("shift+End", "ctrl+c") == "x[700];"
    ide.wait(lambda: count(ide, RESULTS, ERROR) > 200)

    ide.keys("F5")
    ide.expect("Run finished")
    ide.wait(lambda: count(ide, RESULTS, ERROR) == 0)
    assert len(list_tinted_lines(ide, NOTE)) == len(list_tinted_lines(ide, ERROR)) == 0


@pytest.mark.parametrize(
    ("source", "lines", "element"),
    [
        (PICTURE, "global=300x200", "out[250, 150]"),
        (
            PICTURE.replace("p.x == 3 && p.y == 4", "p.x == 250 && p.y == 150").replace(
                "(float4)(1)", "(float4)(0, NAN, 0, 1)"
            ),
            "global=300x200\nformat.out=rgba32f",
            "out[250, 150]",
        ),
        (
            "kernel void k(global float *v) { size_t i = get_global_id(0);"
            " v[i] = log(fabs(i - 1234.0f)); }",
            "global=2000\n[values]\nv=zeros:20x10x10",
            "v[14, 1, 6]",
        ),
        (
            "kernel void k(global int *to) { int i = get_global_id(0); if (i != 30) to[i] = 1; }",
            "[step one]\nkernel=k\narg.to=u\nglobal=100",
            "u[30]",
        ),
        (BUFFER.format("uchar", 961), "global=1800\n[values]\nx=photo.png", "x[20, 10]"),
        (BUFFER.format("uchar4", 320), "global=600\n[values]\nx=photo.png", "x[20, 10]"),
    ],
    ids=["race-in-pixels", "nan-in-channels", "slice", "step", "samples", "vectors"],
)
def test_a_finding_leads_to_its_element(agoge, open_ide, source, lines, element):
    Image.new("RGB", (30, 20)).save("photo.png")
    ide = start(agoge, open_ide, source, lines)
    ide.keys("F8")
    ide.expect("Check failed")
    ide.keys("F4")
    ide.wait(lambda: count(ide, RESULTS, ERROR) > 50)
    assert read_out(ide).startswith(f"Finding at {element} = ")


def test_a_warning_is_marked_and_is_not_nothing(agoge, open_ide):
    source = "kernel void k(global int *x) { x[get_global_id(0)] += 1; }"
    ide = start(agoge, open_ide, source, "global=100")
    ide.keys("F8")
    ide.expect("The checks have only warnings")
    ide.wait(lambda: count(ide, RESULTS, WARNING) > 50)


def test_a_partial_check_says_so_and_shows_its_result(agoge, open_ide):
    ide = start(agoge, open_ide, PARTIAL, "global=100")
    ide.keys("F8")
    ide.expect("Check is partial.*iteration 0\n.*The check is only partial")
    assert "found nothing" not in ide.read_log()


def test_an_overrun_marks_its_line_unless_the_checks_are_left_out(agoge, open_ide):
    source = """kernel void k(global int *x)
{
    struct { int first[4], second[4]; } pair = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    x[0] = pair.first[x[0]];
}
"""
    ide = start(agoge, open_ide, source, "global=1\n[values]\nx=fill:5:1")
    ide.keys("F5")
    ide.expect(r"k.cl:4.*in work-item 0\n.*Run failed: an access is out of bounds")
    ide.wait(lambda: len(list_tinted_lines(ide, ERROR)) > 0)

    ide.keys("ctrl+4", *["Tab"] * 14, "space")
    ide.wait(lambda: has_flag(ide, "--unchecked"))
    ide.keys("F5")
    ide.expect("Run finished")
    ide.keys("F8")
    ide.expect("k.cl:4.*out of bounds.*\n.*Check failed")

    ide.keys("ctrl+shift+p")
    ide.expect("Saved the project")
    assert "unchecked" not in (agoge.folder / "k.agoge").read_text()
    assert has_flag(ide, "--unchecked")
