"""The debugger and expected results. Each value is worked out here too, with NumPy or by hand."""

import re

import numpy as np
import pytest
from PIL import Image

VALUE, NEVER_RUNS, READ = (28, 113, 216), (183, 183, 183), (255, 51, 204)
RESULTS = (860, 130, 1390, 480)
FIRST_LINE, LINE_HEIGHT = 100, 18
SLIDERS, FIRST_ROW, ROW_HEIGHT = 680, 726, 20
VARIABLES, ACCESSES, STACK = 100, 450, 720

PRODUCT = """#define TILE 4
kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    local float ta[TILE][TILE], tb[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    if (n % TILE != 0)
        return;
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        ta[y][x] = a[row * n + t + x];
        tb[y][x] = b[(t + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += ta[y][k] * tb[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
"""
HEADER = """typedef struct { float2 at; int hits[2]; } Ray;
float reach(Ray ray)
{
    float d = ray.at.x - ray.at.y;
    return sqrt(d);
}
"""
CALLER = """#include "ray.h"
kernel void k(global float *out)
{
    int i = get_global_id(0);
    Ray ray = {(float2)(i, 3), {i * 10, 7}};
    float r = reach(ray);
    out[i] = r;
}
"""


class Debugging:
    """The IDE on a project, with the words for what a user does while debugging."""

    def __init__(self, agoge, open_ide, source, lines):
        agoge.write("k.cl", source)
        self.ide = open_ide(agoge.write("k.agoge", f"[project]\nformat=1\nsource=k.cl\n{lines}\n"))
        self.ide.expect("Using")

    def run(self, outcome="Run finished"):
        self.ide.keys("F5")
        self.ide.expect(outcome)

    def start(self, item, *keys):
        self.ide.keys("ctrl+d")
        self.ide.type(item)
        self.ide.keys(*keys, "Return")
        self.ide.expect("Debugging work-item")

    def until(self, *parts):
        """Waits for the debugger's bar and panel to say all of these, and returns all they say."""

        def read():
            text = self.ide.copy("ctrl+alt+c")
            return text if all(part in text for part in parts) else None

        return self.ide.wait(read)

    def go_to_line(self, line):
        self.ide.keys("ctrl+i")
        self.ide.type(f"{line}\n")

    def point_at(self, x, y):
        """The element there, as the view reads it out."""
        self.ide.xdotool("mousemove", x, y, "click", 3, "key", "Escape")
        return self.ide.wait(lambda: re.search(r"\[(.*)\] = (.*)", self.ide.copy("ctrl+c")))

    def double_click(self, x, y):
        self.ide.xdotool("mousemove", x, y, "click", "--repeat", 2, "--delay", 30, 1)

    def click_row(self, column, row):
        self.ide.click(column, FIRST_ROW + row * ROW_HEIGHT)

    def find(self, area, color):
        pixels = np.asarray(self.ide.screenshot().crop(area).convert("RGB")).astype(int)
        return np.abs(pixels - color).max(axis=2) <= 12

    def line_has(self, line, color):
        top = FIRST_LINE + (line - 1) * LINE_HEIGHT
        return self.find((60, top, 830, top + LINE_HEIGHT - 4), color).any()


@pytest.fixture
def debug(agoge, open_ide):
    return lambda source, lines: Debugging(agoge, open_ide, source, lines)
