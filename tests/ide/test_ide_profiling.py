"""Profile in the window. Sectors and banks are worked out by hand, and no check is of a time."""

import re
import signal

import numpy as np
import pytest

BLUE, LIGHT_BLUE, AMBER = (28, 113, 216), (120, 174, 237), (245, 158, 26)
CHOSEN_ROW, LINE_LIST = (217, 229, 245), (440, 580, 441, 865)
ROOFLINE, WARP, GUTTER = (860, 115, 1390, 320), (860, 385, 1390, 530), 50
FIRST_LINE, LINE_HEIGHT, TAB_BAR = 68, 18, 41
FIRST_ADVICE, STEPS, CLOSE = (200, 592), (745, 562), (828, 562)

STRIDED = """kernel void k(global const float *in, global float *out)
{
    int i = get_global_id(0);
    out[i] = in[i * 32];
}
"""
STRIDED_LINES = "global=65536\nlocal=64\n[values]\nin=random:2097152\nout=zeros:65536"
BANKS = """kernel void k(global float *out)
{
    local float tile[32][32];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    float v = tile[x][y];
    out[get_global_id(1) * 32 + x] = v;
}
"""
HEADER = """float fetch(global const float *in, int i)
{
    return in[i * 32];
}
"""


class Profiling:
    """The IDE on a project, with the words for what a user does with a profile."""

    def __init__(self, agoge, open_ide, source, lines, name="k.cl"):
        agoge.write(name, source)
        project = agoge.write("k.agoge", f"[project]\nformat=1\nsource={name}\n{lines}\n")
        self.ide = open_ide(project)
        self.ide.expect("Using")

    def profile(self):
        self.ide.keys("ctrl+p")
        self.ide.expect("Profile finished")
        self.ide.wait(lambda: (self.find(ROOFLINE, BLUE) | self.find(ROOFLINE, LIGHT_BLUE)).any())
        return self.until("Roofline")

    def until(self, *patterns):
        """Waits for the panel and the charts' titles to match these, and returns all they say."""

        def read():
            text = self.ide.copy("ctrl+alt+p")
            return text if all(re.search(pattern, text) for pattern in patterns) else None

        return self.ide.wait(read)

    def go_to(self, place):
        self.ide.keys("ctrl+i")
        self.ide.type(str(place))
        self.ide.keys("Return")

    def copy_line(self):
        return self.ide.copy("Home", "shift+End", "ctrl+c").strip()

    def read(self, area):
        return np.asarray(self.ide.screenshot().crop(area).convert("RGB")).astype(int)

    def find(self, area, color):
        return np.abs(self.read(area) - color).max(axis=2) <= 12

    def read_tint(self, line, top=FIRST_LINE):
        """How far each channel of the gutter is below the background, from 0 to 1."""
        y = top + (line - 1) * LINE_HEIGHT
        return 1 - self.read((GUTTER, y, GUTTER + 1, y + 1))[0, 0] / 252

    def read_heat(self, line, top=FIRST_LINE):
        """The tint is orange, so its opacity is the blue that it takes away."""
        return (max(self.read_tint(line, top)[2] - 0.07, 0) / 0.75) ** 2

    def count_runs(self, color):
        """Of columns of the warp's picture that have this colour."""
        columns = self.find(WARP, color).sum(axis=0) > 8
        return np.count_nonzero(np.diff(columns.astype(int), prepend=0) == 1)


@pytest.fixture
def open_project(agoge, open_ide):
    return lambda *words, **options: Profiling(agoge, open_ide, *words, **options)


def test_a_stride_has_heat_advice_and_a_picture(open_project):
    user = open_project(STRIDED, STRIDED_LINES)
    ide = user.ide
    assert "uncoalesced\tk.cl:4" in user.profile()
    user.until("One Warp\tline 4, read in: 32 sectors", "measured", "model")
    assert user.read_heat(4) > 0.5 > user.read_heat(3)
    assert user.count_runs(AMBER) == 32

    user.go_to("4:5")
    user.until("One Warp\tline 4, write out: 4 sectors")
    ide.wait(lambda: (user.count_runs(BLUE), user.count_runs(AMBER)) == (4, 0))

    user.go_to(1)
    ide.click(*FIRST_ADVICE)
    user.until("One Warp\tline 4, read in")
    assert ide.copy("shift+End", "ctrl+c") == "in[i * 32];"
    ide.wait(lambda: user.count_runs(AMBER) == 32)
    ide.click(700, LINE_LIST[1] + np.nonzero(user.find(LINE_LIST, CHOSEN_ROW))[0].max() + 8)
    user.until("One Warp\tline 4, write out")

    def measure_tooltip(line):
        y = FIRST_LINE + (line - 1) * LINE_HEIGHT
        ide.xdotool("mousemove", 70, y, "mousemove_relative", 1, 0)
        return lambda: user.find((20, 60, 21, 300), (0, 0, 0)).sum()

    height = ide.wait(measure_tooltip(3))
    taller = measure_tooltip(4)
    ide.wait(lambda: taller() > height + 24)  # two accesses


@pytest.mark.parametrize(("style", "blue"), [("light", BLUE), ("dark", LIGHT_BLUE)])
def test_a_bank_conflict_is_a_tower(agoge, open_project, style, blue):
    agoge.write(".state/agoge/ide.ini", f"[IDE]\nstyle={style}\n")
    user = open_project(BANKS, "global=32x16384\nlocal=32x32\n[values]\nout=zeros:32x16384")
    assert "bank-conflict\tk.cl:7\tfor a GPU" in user.profile()
    user.go_to(5)
    user.until("One Warp\tline 5, write tile")
    user.ide.wait(lambda: (user.count_runs(blue), user.count_runs(AMBER)) == (32, 0))
    user.go_to(7)
    user.until("One Warp\tline 7, read tile: 32-way")
    user.ide.wait(lambda: (user.count_runs(blue), user.count_runs(AMBER)) == (0, 1))


def test_heat_follows_its_line_and_goes_with_it(open_project):
    user = open_project(STRIDED, STRIDED_LINES)
    ide = user.ide
    assert "Out of date" not in user.profile()

    def list_hot_lines():
        return [line for line in range(1, 9) if user.read_tint(line)[2] > 0.16]

    assert list_hot_lines() == [4]
    user.go_to("4:5")
    ide.keys("Return", "ctrl+Home", "Return")
    user.until("Out of date")
    ide.wait(lambda: list_hot_lines() == [6])
    assert np.ptp(user.read_tint(6)) < 0.02  # grey
    ide.click(*FIRST_ADVICE)
    assert user.copy_line() == "out[i] = in[i * 32];"

    ide.keys("ctrl+p")
    ide.expect("Profile finished")
    assert "Out of date" not in user.until("uncoalesced\tk.cl:6")
    ide.wait(lambda: user.read_heat(6) > 0.5)

    user.go_to("6:1")
    ide.keys("shift+Down", "Delete")
    ide.wait(lambda: list_hot_lines() == [])


def test_steps_share_the_heat_of_a_header(agoge, open_project):
    agoge.write("fetch.h", HEADER)
    source = '#include "fetch.h"\n' + STRIDED.replace("in[i * 32]", "fetch(in, i)")
    user = open_project(
        source,
        "[values]\nin=random:2097152\nout=zeros:65536\n"
        "[step all]\nkernel=k\nglobal=65536\nlocal=64\n"
        "[step most]\nkernel=k\nglobal=49152\nlocal=64",
    )
    ide = user.ide
    user.profile()
    heats = []
    for key, step in (("Home", "all"), ("End", "most")):
        ide.click(*STEPS)
        ide.keys(key, "Return")
        text = user.until(f"Roofline\t{step}:")
        heats.append(int(re.search(r"fetch\.h\n(?:\d.*\n)*3\t(\d*)", text)[1] or 0) / 100)

    ide.click(*FIRST_ADVICE)
    ide.wait_for_title("fetch.h")
    assert user.copy_line() == "return in[i * 32];"
    assert 0 < sum(heats) <= 1.01
    ide.wait(lambda: abs(user.read_heat(3, FIRST_LINE + TAB_BAR) - sum(heats)) < 0.04)


def test_the_cursor_chooses_the_step_and_a_broadcast_is_no_waste(open_project):
    source = STRIDED + "kernel void spread(global float *in, global float *out)\n{\n"
    source += "    out[get_global_id(0)] = in[7];\n}\n"
    user = open_project(
        source,
        "[values]\nin=random:32768\nout=zeros:1024\n"
        "[step first]\nkernel=k\nglobal=1024\n[step second]\nkernel=spread\nglobal=1024",
    )
    user.profile()
    user.go_to(3)
    user.until("Roofline\tfirst:")
    user.go_to("8:30")
    user.until("Roofline\tsecond:", "One Warp\tline 8, read in: 1 sector")
    user.ide.wait(lambda: (user.count_runs(BLUE), user.count_runs(AMBER)) == (1, 0))


@pytest.mark.parametrize(
    ("statement", "side"),
    [("out[get_global_id(0)] = 0", 0), ("if (sin((float)get_global_id(0)) > 2) out[0] = 0", 1)],
    ids=["no-operations", "no-bytes"],
)
def test_a_kernel_with_a_zero_stands_at_an_edge_of_the_roofline(open_project, statement, side):
    user = open_project(f"kernel void k(global float *out) {{ {statement}; }}", "global=4096")
    user.profile()
    dot = np.nonzero(user.find(ROOFLINE, BLUE).sum(axis=0) >= 7)[0]
    edge = dot.max() if side else dot.min()
    assert abs(edge / (ROOFLINE[2] - ROOFLINE[0]) - side) < 0.15


def test_the_profile_stays_with_its_tab_until_it_is_closed(open_project):
    name = "<b>&amp;.cl"
    user = open_project(STRIDED, STRIDED_LINES, name=name)
    ide = user.ide
    assert f"uncoalesced\t{name}:4" in user.profile()
    ide.keys("F5")
    ide.wait(lambda: user.count_runs(AMBER) == 0)
    ide.keys("ctrl+9")
    ide.wait(lambda: user.count_runs(AMBER) == 32)

    ide.keys("ctrl+n")
    ide.wait(lambda: user.count_runs(AMBER) == 0)
    ide.keys("ctrl+w")
    ide.wait(lambda: user.read_heat(4) > 0.5)

    ide.keys("ctrl+9")
    ide.wait(lambda: user.count_runs(AMBER) == 32)
    ide.click(*CLOSE)
    ide.expect("Closed the profile")
    ide.wait(lambda: user.count_runs(AMBER) == 0 and user.read_heat(4) == 0)
    user.profile()
    ide.keys("ctrl+q")
    assert ide.process.wait(60) == 0
    assert "markup" not in ide.errors_path.read_text()


def test_an_endless_profile_can_be_stopped_and_a_broken_one_says_why(open_project):
    user = open_project(
        "kernel void k(volatile global int *x) { while (x[0] == 0) {} }", "global=1"
    )
    ide = user.ide
    ide.click(957, 28)
    ide.expect("Profile started")
    ide.keys("shift+F5")
    ide.expect("Profile stopped")
    ide.keys("ctrl+End", "at", "ctrl+p")
    ide.expect("Profile failed: the source has errors")


def test_a_kernel_with_no_project_is_profiled_as_it_is_in_the_editor(agoge, open_ide):
    ide = open_ide(agoge.write("k.cl", "kernel void k(global int *x) { x[get_global_id(0)]++; }"))
    ide.expect("The kernel is")
    # A busy window gets the edit and the command at once.
    ide.process.send_signal(signal.SIGSTOP)
    ide.keys("ctrl+Home", "Return", "ctrl+p")
    ide.process.send_signal(signal.SIGCONT)
    ide.expect("Profile finished")
    text = ide.copy("ctrl+alt+p")
    assert re.search(r"One Warp\tline 2, \w+ x", text)
    assert "Out of date" not in text
