"""The debugger and expected results. Each value is worked out here too, with NumPy or by hand."""

import re

import numpy as np
import pytest
from PIL import Image

VALUE, KEYWORD, READ = (28, 113, 216), (198, 70, 0), (255, 51, 204)
WARNING, BLUE = (156, 110, 3), (53, 133, 227)
RESULTS, STALE_LABEL = (860, 130, 1390, 480), (960, 55, 1210, 125)
FIRST_LINE, LINE_HEIGHT = 110, 18
SLIDERS, FIRST_ROW, ROW_HEIGHT = 659, 705, 20
VARIABLES, PROBES, ACCESSES, STACK = 150, 367, 550, 750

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
COUNTER = """kernel void k(global int *out)
{
    int s = get_global_id(0);
    for (int i = 0; i < 20; i++)
        s += i;
    out[get_global_id(0)] = s;
}
"""
ROUNDS = """int twice(int n)
{
    // Two to the power of n.
    int r = 1;
    for (int j = 0; j < n; j++)
        r *= 2;
    return r;
}
kernel void k(global int *out)
{
    int s = 0, c = 0;
    do {
        if (c == 1) { c++; continue; }
        s += twice(c + 1);
        c++;
    } while (c < 4);
    out[0] = s;
}
"""
FILL = """kernel void fill(global int *u)
{
    u[get_global_id(0)] += get_global_id(0);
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
        self.wait_for_view()

    def wait_for_view(self):
        """It is white, and the window around it grey."""
        self.ide.wait(lambda: self.ide.screenshot().getpixel((860, 400))[:3] == (255, 255, 255))

    def start(self, item):
        self.ide.keys("ctrl+d")
        self.ide.type(item)
        self.ide.keys("Return")
        self.ide.expect("Debugging work-item")

    def start_in_step(self, item, *keys):
        """Tab goes by position, so the form is waited for. The keys start at its list of steps."""
        self.ide.keys("ctrl+d")
        self.ide.wait(lambda: self.find((860, 205, 900, 225), BLUE).all())
        self.ide.type(item)
        self.ide.keys("Tab", *keys)
        self.ide.click(995, 215)
        self.ide.expect("Debugging work-item")

    def until(self, *parts):
        """Waits for the debugger's bar and panel to say all of these, and returns all they say."""

        def read():
            text = self.ide.copy("ctrl+alt+c")
            return text if all(part in text for part in parts) else None

        return self.ide.wait(read)

    def go_to(self, place):
        self.ide.keys("ctrl+i")
        self.ide.type(str(place))
        self.ide.keys("Return")

    def read_out(self, x, y):
        """The coordinates and the value of the element there. In a probe, this debugs it too."""
        self.ide.click(x, y)
        found = re.search(r"\[([\d, ]+)\] = (.*)", self.ide.copy("ctrl+c"))
        return [int(part) for part in found[1].split(",")], found[2]

    def double_click(self, x, y):
        self.ide.xdotool("mousemove", x, y, "click", "--repeat", 2, "--delay", 30, 1)

    def click_row(self, column, row):
        self.ide.click(column, FIRST_ROW + row * ROW_HEIGHT)

    def find(self, area, color):
        pixels = np.asarray(self.ide.screenshot().crop(area).convert("RGB")).astype(int)
        return np.abs(pixels - color).max(axis=2) <= 30

    def line_has(self, line, color):
        middle = FIRST_LINE + (line - 1) * LINE_HEIGHT
        return self.find((55, middle - 7, 830, middle + 7), color).any()


@pytest.fixture
def debug(agoge, open_ide):
    return lambda source, lines: Debugging(agoge, open_ide, source, lines)


@pytest.fixture
def product(debug):
    a, b = np.random.default_rng(1).integers(1, 10, (2, 12, 12)).astype("f4")
    np.save("a.npy", a)
    np.save("b.npy", b)
    values = "a=a.npy\nb=b.npy\nc=zeros:12x12\nn=12"
    return debug(PRODUCT, f"global=12x12\nlocal=4x4\n[values]\n{values}"), a, b


def test_a_pixel_leads_through_its_loops_to_local_memory_and_its_inputs(product):
    user, a, b = product
    ide = user.ide
    user.run()
    (x, y), _ = user.read_out(1100, 260)
    user.double_click(1101, 261)
    user.until(f"Work-item ({x}, {y})", f"store\tc[{x}, {y}] ← {(a @ b)[y, x]:g}\n", "a\t3 of 144")
    ide.wait(lambda: user.line_has(9, VALUE))
    assert user.line_has(7, KEYWORD)
    assert not user.line_has(8, KEYWORD)

    def sum_up_to(k):
        return f"sum\t{a[y, : k + 1] @ b[: k + 1, x]:g}\t"

    user.go_to(15)
    ide.keys("shift+F2")
    ide.type("t == 4 && k == 2")
    ide.keys("Return", "ctrl+F3")
    user.until(sum_up_to(6), "line 10\tround 2 of 3", "line 14\tround 3 of 4")
    ide.click(550, SLIDERS)
    user.until(sum_up_to(4), "line 14\tround 1 of 4")
    ide.keys("End")
    here = user.until(sum_up_to(7), f"load\tta[{y % 4}][3] → {a[y, 7]:g}\n")

    user.click_row(ACCESSES, 0)
    user.until(f"Work-item ({x // 4 * 4 + 3}, {y})", f"load\ta[7, {y}] → {a[y, 7]:g}\n", "of 144")
    assert not user.find(RESULTS, READ).any()
    user.click_row(ACCESSES - 100, 0)  # elsewhere, or it would be a double click
    ide.wait(lambda: user.find(RESULTS, READ).any())
    rows, columns = np.nonzero(user.find(RESULTS, READ))
    for column, element in ((columns.min() + 8, 3), (columns.max() - 8, 11)):
        assert user.read_out(RESULTS[0] + column, RESULTS[1] + rows.min() + 8)[0] == [element, y]
    ide.keys("alt+Left")
    user.until(here)

    ide.keys("shift+F5")
    ide.expect("Debugging ended")
    ide.wait(lambda: not user.find(RESULTS, READ).any())


def test_a_variable_is_a_heat_map_whose_elements_can_be_debugged(product):
    user, a, b = product
    user.start("0,0")
    user.go_to(15)
    user.ide.keys("shift+F3")
    user.until("k\t0\tint\nt\t0\tint\nsum")
    user.click_row(PROBES, 2)
    user.ide.expect("Probed sum at line 15")
    (x, y), value = user.read_out(1040, 380)
    assert float(value) == (a @ b)[y, x]
    user.until(f"Work-item ({x}, {y})", f"sum\t{value}\t", "product\tline 15")

    user.go_to("6:10")
    user.ide.keys("ctrl+m")
    user.ide.expect("Probed column at line 6")
    (x, y), value = user.read_out(1150, 250)
    assert int(value) == x


def test_steps_go_into_a_header_and_back_and_values_unfold(agoge, debug):
    agoge.write("ray.h", HEADER)
    user = debug(CALLER, "global=8")
    ide = user.ide
    user.start("7")
    ide.xdotool("key", "--delay", 0, *["F10"] * 4, *["ctrl+F10"] * 2)
    user.until("k\tline 5")
    user.click_row(VARIABLES, 0)
    user.until("\nhits\t")
    user.click_row(VARIABLES, 2)
    user.until("\n[0]\t70\t", "\n[1]\t7\t")

    ide.keys("F11", "F11", "F11")
    user.until("reach\tline 4\nk\tline 6", "d\t4\t")
    ide.wait_for_title("ray.h")
    user.click_row(STACK, 1)
    user.until("i\t7\t", "\n[0]\t70\t")
    ide.wait_for_title("k.cl")
    ide.keys("shift+F11")
    user.until("r\t2\t")
    ide.keys("ctrl+F11")
    user.until("reach\tline 5")
    ide.keys("ctrl+shift+F11")
    user.until("Call Stack\nk\t")
    ide.keys("ctrl+shift+n")
    ide.expect("meets no NaN")

    user.start("1")
    ide.keys("ctrl+shift+n")
    user.until("Work-item 1 ", "d\t-2\t", "reach\tline 5")


def test_the_pointer_shows_a_value_and_sets_a_breakpoint(debug):
    user = debug(COUNTER, "global=4")
    ide = user.ide
    user.start("2")
    ide.click(12, FIRST_LINE + 4 * LINE_HEIGHT)
    ide.xdotool("key", "--delay", 0, *["F3"] * 12, *["ctrl+F3"] * 5)
    user.until(f"s\t{2 + sum(range(7))}\t", "round 7 of 20")

    above = (55, FIRST_LINE - 8, 200, FIRST_LINE + 2 * LINE_HEIGHT - 8)
    below = (55, FIRST_LINE + 6 * LINE_HEIGHT, 200, FIRST_LINE + 10 * LINE_HEIGHT)
    assert not user.find(above, VALUE).any()
    ide.xdotool("mousemove", 120, FIRST_LINE + 4 * LINE_HEIGHT, "mousemove_relative", 1, 0)
    ide.wait(lambda: user.find(above, VALUE).any() or user.find(below, VALUE).any())

    ide.keys("shift+F2")
    ide.type("nothing > 1")
    ide.keys("Return", "F3")
    ide.expect("nothing")
    ide.keys("F2", "F3")
    user.until(f"store\tout[2] ← {2 + sum(range(20))}")


def test_values_follow_an_edit_only_when_they_are_traced_again(debug):
    user = debug(COUNTER, "global=4")
    ide = user.ide
    user.start("2")
    user.go_to(5)
    ide.keys("F2", "F3", "F3", "F3", "F3")
    user.until(f"s\t{2 + 0 + 1 + 2 + 3}\t", "round 4 of")
    ide.wait(lambda: user.line_has(4, VALUE))

    ide.keys("ctrl+Home", "Return")
    user.until("have changed")
    ide.wait(lambda: not user.line_has(5, VALUE))
    ide.keys("F3")
    user.until(f"s\t{2 + sum(range(5))}\t", "k\tline 6")

    ide.keys("ctrl+l")
    user.go_to("6:15")
    ide.type(" *")
    ide.expect("Tracing failed")
    ide.wait(lambda: not user.line_has(5, VALUE))
    ide.type(" 3")
    user.until(f"s\t{2 + 3 * sum(range(5))}\t", "k\tline 6", "round 5 of")
    ide.wait(lambda: user.line_has(5, VALUE))


def test_values_of_an_earlier_call_or_round_are_not_shown_as_current(debug):
    user = debug(ROUNDS, "global=1")
    user.start("0")
    user.go_to(6)
    user.ide.keys("shift+F2")
    user.ide.type("n == 3")
    user.ide.keys("Return", "F3")
    user.until("twice\tline 6", "round 3 of 4", "round 1 of 3")

    def count_values(line):
        """Values stand three spaces apart, and their words one."""
        middle = FIRST_LINE + (line - 1) * LINE_HEIGHT
        columns = np.nonzero(user.find((55, middle - 7, 830, middle + 7), VALUE).any(axis=0))[0]
        return len(columns) and 1 + np.count_nonzero(np.diff(columns) > 24)

    user.ide.wait(lambda: count_values(6) == 1)
    assert count_values(4) == 1
    assert count_values(7) == 0  # the first call's result
    assert count_values(13) == 1  # the test, without the second round's c
    assert count_values(15) == 0  # the first round's c

    user.ide.keys("ctrl+F3")
    user.go_to(16)
    user.ide.keys("shift+F3", "shift+F3")
    user.until("k\tline 16", "round 2 of 4")
    user.ide.wait(lambda: [count_values(line) for line in (13, 14, 15)] == [2, 0, 0])

    user.go_to(17)
    user.ide.keys("shift+F3")
    user.until("store\tout[0] ← 26")
    user.ide.wait(lambda: count_values(17) > 0)
    assert [count_values(line) for line in (7, 13, 15)] == [1, 1, 1]


def test_steps_have_the_numbers_of_the_command_line(agoge, debug):
    user = debug(COUNTER, "global=4")
    steps = agoge.json("debug", "k.agoge", "--item", 2)["trace"]["steps"]
    first, last = steps[0]["number"], steps[-1]["number"]
    user.start("2")
    user.ide.keys("ctrl+F3")
    user.until(f"step {first}\nof {first}–{last}\n")
    user.ide.keys("F3")
    user.until(f"step {last}\n")


def test_several_writers_are_listed_and_none_is_said(debug):
    source = """kernel void k(global int *bins)
{
    int i = get_global_id(0);
    atomic_add(&bins[i % 2], i);
}
"""
    user = debug(source, "global=6\n[values]\nbins=zeros:3")
    user.run()
    user.double_click(950, 222)
    user.ide.expect(r"Nobody wrote bins\[2\]")
    user.ide.keys("Up", "Return")
    user.until("atomic\tbins[1]", "3 work-items")
    user.ide.click(780, 110)
    user.ide.keys("End", "Return")
    items = {user.ide.expect(r"Debugging work-item (\d)")[1] for _ in range(2)}
    assert len(items) == 2
    assert items < {"1", "3", "5"}


@pytest.mark.parametrize(
    ("parameter", "store", "lines", "place"),
    [
        ("global float *v", "v[x] = x", "global=100", (1200, 300)),
        (
            "global float4 *v",
            "v[x] = (float4)(x == 33 ? 0 : x % 2 - 0.5f)",
            "global=40",
            (1125, 331),
        ),
        (
            "write_only image2d_t v",
            "write_imagef(v, (int2)(x, get_global_id(1)), (float4)(1))",
            "global=30x20",
            (1200, 300),
        ),
    ],
    ids=["plot", "points", "picture"],
)
def test_the_menu_of_an_element_debugs_it(debug, parameter, store, lines, place):
    user = debug(f"kernel void k({parameter}) {{ int x = get_global_id(0); {store}; }}", lines)
    user.run()
    index = [33] if "float4 " in parameter else user.read_out(*place)[0]
    user.ide.xdotool("mousemove", *place, "click", 3, "key", "Return")
    user.until(f"\nx\t{index[0]}\t", f"store\tv[{', '.join(map(str, index))}]")


def test_a_step_leads_to_the_one_before_it_in_another_file(agoge, debug):
    agoge.write("fill.cl", FILL)
    source = "kernel void flip(global const int *in, global int *v)\n{\n"
    source += "    v[get_global_id(0)] = in[7 - get_global_id(0)];\n}\n"
    user = debug(
        source,
        "[sizes]\nu=8\nv=8\n[step fill]\nsource=fill.cl\nkernel=fill\nglobal=8\ncount=3\n"
        "[step flip]\nkernel=flip\narg.in=u\nglobal=8",
    )
    user.start_in_step("2", "Return", "End", "Return")
    user.ide.keys("F3")
    user.until("load\tu[5] → 15\n", "u\t1 of 8")
    user.click_row(ACCESSES, 0)
    user.ide.wait(lambda: user.find(RESULTS, BLUE).any())
    user.click_row(ACCESSES + 115, 0)
    user.until("Work-item 5 ", "store\tu[5] ← 15\n")
    user.ide.wait_for_title("fill.cl")
    user.start_in_step("4", "Tab", "1")
    user.ide.keys("F3")
    user.until("store\tu[4] ← 8\n")


@pytest.mark.parametrize(
    ("statement", "key", "expected"),
    [
        ("x[x[i] + (i == 5 ? 9 : i)] = 1", "F5", "store\tx[9] is out of bounds"),
        ("while (i == 5 && ((volatile global int *)x)[0] == 0) x[5]++", "F5", "the time ran out"),
        ("x[i] = i == 5 ? 0.0f / x[i] : 1", "F8", "k\tline 4"),
    ],
    ids=["overrun", "timeout", "finding"],
)
def test_a_problem_leads_to_its_work_item(debug, statement, key, expected):
    kind = "float" if key == "F8" else "int"
    source = (
        f"kernel void k(global {kind} *x)\n{{\n    int i = get_global_id(0);\n    {statement};\n}}"
    )
    limit = "timeout=0.3" if "while" in statement else ""
    user = debug(source, f"global=8\n{limit}\n[values]\nx=zeros:8")
    user.ide.keys(key)
    user.ide.expect("failed")
    user.ide.keys("shift+F4")
    user.until("Work-item 5 ", expected)


def test_a_loop_is_debugged_in_the_frame_that_it_shows(debug):
    user = debug("kernel void k(global int *x) { x[0] += 3; }", "global=1\n[values]\nx=zeros:1")
    user.ide.keys("F6")
    user.ide.expect("Loop shows its first frame")
    user.wait_for_view()
    user.ide.wait(lambda: int(user.read_out(950, 160)[1]) > 6)
    user.ide.keys("Return")
    iteration = int(user.ide.expect(r"Debugging .* iteration (\d+)")[1])
    user.until(f"store\tx[0] ← {3 * (iteration + 1)}\n")
    assert int(user.read_out(950, 160)[1]) == 3 * (iteration + 1)


def test_a_trace_keeps_saying_that_it_lacks_a_loops_steering(debug):
    source = "kernel void k(global int *x, /*range: 0..9*/ int by) { x[0] += by; }"
    user = debug(source, "global=1\n[values]\nby=2\nx=zeros:1")
    user.ide.keys("ctrl+F6")
    user.ide.expect("paused after 1 iterations")
    user.ide.keys("F7")
    user.ide.expect("The loop goes on from iteration 1\n")
    user.ide.keys("ctrl+F6")
    user.ide.expect("paused after 2 iterations")
    user.start("0")
    user.until("iteration 1", "without your steering")


def test_an_endless_trace_can_be_stopped_and_the_window_closed(debug):
    user = debug("kernel void k(volatile global int *x) { while (x[0] == 0) {} }", "global=1")
    user.ide.keys("ctrl+d", "0", "Return")
    user.until("Tracing…")
    user.ide.keys("shift+F5")
    user.ide.expect("Tracing stopped(?s:.*)Debugging ended")
    user.ide.keys("ctrl+d", "Return", "F10", "F5")
    user.until("Tracing…")
    user.ide.keys("ctrl+q")
    assert user.ide.process.wait(60) == 0


def test_a_miss_shows_its_difference_and_offers_the_worst(agoge, debug):
    wanted = np.full((20, 30, 3), 10, "u1")
    wanted[4, 5, 1], wanted[12, 21, 2] = 11, 50
    Image.fromarray(wanted).save("wanted.png")
    Image.new("RGB", (30, 20)).save("black.png")
    source = "kernel void k(global uchar *p) { p[get_global_id(0)] = 10; }"
    user = debug(source, "global=1800\n[values]\np=black.png")
    ide = user.ide
    ide.keys("ctrl+1", *["Tab"] * 4, "Return", *["Tab"] * 7)
    ide.type("wanted.png")
    ide.keys("Escape")
    user.run("2 of 1800 values differ")
    ide.click(1390, 300)
    assert ide.copy("ctrl+c") == "Worst: |p − expected|[21, 12] = 40"
    ide.keys("alt+w")
    assert int(ide.expect(r"Debugging work-item (\d+)")[1]) // 3 == 12 * 30 + 21
    ide.keys("ctrl+shift+p")
    ide.expect("Saved the project")
    assert "expect.p=wanted.png" in (agoge.folder / "k.agoge").read_text()


def test_a_miss_is_not_called_good(debug):
    user = debug(COUNTER, "global=1\nexpect.out=190")

    def measure_stale_label(outcome):
        user.run(outcome)
        user.ide.wait(lambda: not user.find(STALE_LABEL, WARNING).any())
        user.ide.keys("ctrl+End", "at")
        user.run("Run failed")
        user.ide.wait(lambda: user.find(STALE_LABEL, WARNING).any())
        width = np.ptp(np.nonzero(user.find(STALE_LABEL, WARNING))[1])
        user.ide.keys("BackSpace")
        return width

    good = measure_stale_label("Run finished")
    user.go_to("5:15")
    user.ide.type(" + 1")
    missed = measure_stale_label("Run failed: the result is not")
    assert missed < 0.75 * good  # "Last result" against "Last good result"
