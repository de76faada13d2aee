"""Capturing a program in the IDE, and the table of a capture."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from test_ide_dropping import drop

PRELUDE = f"""import os, signal, sys
sys.path.insert(0, {str(ROOT / "tests/cli")!r})
from plain_host import *
ramp = np.arange(64, dtype="f4")
SCALE = "kernel void scale(global float *x, float by) {{ x[get_global_id(0)] *= by; }}"
"""

THREE_KINDS = """
program = build(SCALE + '''
kernel void shift(global const float *a, global float *b) {
    b[get_global_id(0) + 32] = a[get_global_id(0)] + 1;
}
kernel void paint(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at) * 2);
}''')
x = buffer(ramp)
for _ in range(3):
    launch(kernel(program, "scale", x, np.float32(2)), [64])
launch(kernel(program, "shift", x, x), [32])
pictures = image(ramp.reshape(8, 8), RED, FLOAT), image(np.full((8, 8, 4), 9, "f4"), RGBA, FLOAT)
launch(kernel(program, "paint", *pictures), [4, 2])
read(x, 1)
os.write(1, b"<b>said</b> \\xff\\0 " + repr(sys.argv[1:]).encode() + b"\\n")
os.write(2, b"complained")
sys.exit(7)
"""

SAVING_A_BINARY = """
program = build(SCALE + f"constant int own = {hash(os.getcwd()) % 10**9};")
binary = np.zeros(ask("clGetProgramInfo", program, 0x1165, 8), "u1")
call("clGetProgramInfo", program, 0x1166, 8, [binary.ctypes.data], None)
binary.tofile("cache.bin")
"""

STUBBORN = """
binary = np.fromfile("cache.bin", "u1")
sizes, addresses = [binary.size], [binary.ctypes.data]
cached = make("clCreateProgramWithBinary", context, 1, [device], sizes, addresses, None)
program, x = build(SCALE + SCALE.replace("scale", "other")), buffer(ramp)
for name in ["scale", "other"] * 2:
    launch(kernel(program, name, x, np.float32(2)), [64])
read(x, 1)
signal.signal(signal.SIGTERM, lambda *_: open("asked", "w").close())
sys.stdout.write("x" * 5500 + ("\\ntaken\\n" if cached else "\\nrefused\\n"))
sys.stdout.flush()
open("ready", "w").close()
while True:
    signal.pause()
"""

SUMMARY = """[capture]
format=1
command=touch ran <i>&
exit-status=0
transfers=5
nanoseconds=2000000
notes=<b>a note</b>;
[kernel <u>minor</u>]
launches=4
timed=3
nanoseconds=1000000
problems=a <reason> & more;
[kernel major]
launches=2
timed=2
nanoseconds=3000000
folders=001-major;002-major;
"""

START = (770, 322)
SECOND_LAUNCH = (600, 229)


def focus_capture_window(ide):
    ide.focus(ide.wait(lambda: ide.find_windows("^Capture$"))[0])


def show(ide, keys):
    ide.focus()
    ide.keys(keys)
    focus_capture_window(ide)


def fill(ide, key, text):
    ide.keys(key, "ctrl+a", "BackSpace")
    ide.type(text)


def read_output(ide):
    return ide.copy("alt+p", "alt+o", "ctrl+a", "ctrl+c")


def read_rows(table):
    return [line.split("\t") for line in table.splitlines() if "%\t" in line]


def is_running(process):
    return Path(f"/proc/{process}").exists()


def test_a_program_is_captured_and_each_kind_of_launch_runs(agoge, open_ide):
    agoge.write("work/host.py", PRELUDE + THREE_KINDS)
    ide = open_ide()
    show(ide, "ctrl+shift+k")
    ide.type(f"{shlex.quote(sys.executable)} host.py 'a b' $HOME '>' *")
    fill(ide, "alt+w", "work")
    ide.keys("Return")
    ide.expect(r"exit status 7\. 3 launches are captured in ~/work/shots")
    table = ide.copy("alt+y")
    rows = read_rows(table)

    assert sorted((row[4], row[0], row[1]) for row in rows) == [
        ("001-scale", "scale", "3"),
        ("002-shift", "shift", "1"),
        ("003-paint", "paint", "1"),
    ]
    assert sum(float(row[3][:-1]) for row in rows) == pytest.approx(100, abs=0.2)
    assert "Transfers: 1, in " in table

    for index, row in enumerate(rows):
        path = Path("work/shots", row[4], "launch.agoge")
        captured = path.read_text()
        assert ("images=exact" in captured) == (row[0] == "paint")
        assert ("[step" in captured) == (row[0] == "shift")
        ide.keys("Home", *["Down"] * index, "Return")
        ide.expect("Opened the project launch.agoge")
        ide.focus()
        ide.keys("F5")
        assert ide.expect(r"Run (finished|failed)")[1] == "finished"
        path.unlink()
        ide.keys("ctrl+shift+p")
        ide.expect("Saved the project")
        assert ("images=exact" in path.read_text()) == (row[0] == "paint")
        agoge("run", path)
        show(ide, "ctrl+shift+l")

    assert read_output(ide) == "<b>said</b> \ufffd\ufffd ['a b', '$HOME', '>', '*']\ncomplained"


def test_mistakes_are_told_and_a_stopped_program_is_still_captured(agoge, open_ide):
    subprocess.run([sys.executable, "-c", PRELUDE + SAVING_A_BINARY], check=True)
    agoge.write("host.py", PRELUDE + STUBBORN)
    ide = open_ide()
    show(ide, "ctrl+shift+k")
    for key, text, complaint in [
        ("alt+c", "", "needs a program"),
        ("alt+c", "'open", "quote"),
        ("alt+c", "./<absent>", "cannot start './<absent>'"),
        ("alt+n", "first", "first"),
        ("alt+w", "nowhere", "there is no folder .*nowhere"),
    ]:
        fill(ide, key, text)
        ide.keys("Return")
        ide.expect(f"Capture failed: .*{complaint}")

    for key, text in {"w": "", "n": "1", "k": "other", "i": "kept", "c": "true"}.items():
        fill(ide, f"alt+{key}", text)
    ide.keys("alt+r")
    ide.click(*START)
    ide.expect(r"exit status 0\. 0 launches")
    assert "the layer never loaded" in ide.copy("alt+y")

    ide.keys("Return", "alt+p")
    fill(ide, "alt+c", f"{shlex.quote(sys.executable)} host.py")
    ide.click(*START)
    ide.wait(Path("ready").exists)
    ide.keys("alt+t")
    ide.wait(Path("asked").exists)
    assert ide.read_log().count("Capture finished") == 1
    ide.keys("alt+t")
    ide.expect(r"signal 9 .* 1 launch is captured in ~/kept")

    assert ide.read_log().count("Capture started") == 2
    assert sorted(row[4] for row in read_rows(ide.copy("alt+y"))) == ["001-other", "none"]
    assert memoryview(Path("kept/001-other/x.bin").read_bytes()).cast("f")[1] == 2**3
    output = read_output(ide)
    assert output.endswith("x\nrefused\n")
    assert max(map(len, output.splitlines())) == 1000


@pytest.mark.parametrize("ending", ["quit", "signal"])
def test_no_program_outlives_its_window(agoge, open_ide, ending):
    agoge.write("wait.sh", "trap '' TERM PIPE; echo $$ > new; mv new id; exec sleep 600")
    ide = open_ide()

    def start():
        Path("id").unlink(missing_ok=True)
        show(ide, "ctrl+shift+k")
        fill(ide, "alt+c", "sh wait.sh")
        ide.keys("Return")
        ide.wait(Path("id").exists)
        return int(Path("id").read_text())

    if ending == "quit":
        process = start()
        ide.keys("Escape")
        ide.expect("Capture finished: .* signal 9")
        assert not is_running(process)

    process = start()
    if ending == "quit":
        ide.focus()
        ide.keys("ctrl+q")
    else:
        ide.process.send_signal(signal.SIGTERM)
    ide.wait(lambda: ide.process.poll() is not None, even_if_ended=True)

    assert ide.process.returncode == 0
    assert not is_running(process)
    assert os.listdir("shots") == ["summary.capture"]


def test_a_capture_opens_as_its_table_and_runs_nothing(agoge, open_ide):
    agoge.write("shots/summary.capture", SUMMARY)
    agoge.write("dropped/summary.capture", SUMMARY.replace("transfers=5", "transfers=6"))
    agoge.write("damaged/summary.capture", "[capture]\nformat=2\n")
    agoge.write("shots/001-major/launch.agoge", "")
    agoge.write("shots/002-major/k.cl", "kernel void second(int n) {}")
    agoge.write("shots/002-major/launch.agoge", "[project]\nformat=1\nsource=k.cl\n")
    ide = open_ide("shots")
    focus_capture_window(ide)
    table = ide.copy("alt+y")

    assert re.sub(r"\.0+ ms", " ms", table).splitlines() == [
        "touch ran <i>&",
        "The program ended with exit status 0. 2 launches are captured in ~/shots",
        "Note: <b>a note</b>",
        "Kernel\tLaunches\tDevice time\tShare\tOpen a launch",
        "major\t2\t3 ms\t75.0%\t001-major",
        "002-major",
        "<u>minor</u>\t4\t1 ms\t25.0%\tnone",
        "The time is estimated from 3 of them",
        "Not captured: a <reason> & more",
        "Transfers: 5, in 2 ms",
    ]
    os.rename("shots/001-major", "aside")
    ide.keys("Return")
    ide.expect("Could Not Open “launch.agoge”")
    ide.answer("Could Not Open", "Escape")
    os.rename("aside", "shots/001-major")
    drop(ide, agoge.folder / "dropped", (1000, 700), lambda: "capture dropped" in ide.read_log())
    focus_capture_window(ide)
    assert "Transfers: 6" in ide.copy("alt+y")

    ide.focus()
    ide.keys("ctrl+o")
    ide.answer("^Open$", "Return", text=str(agoge.folder / "damaged/summary.capture"))
    ide.expect("Could Not Open .* is from a newer Agoge")
    ide.answer("Could Not Open", "Escape")
    ide.keys("ctrl+o")
    ide.answer("^Open$", "Return", text=str(agoge.folder / "shots/summary.capture"))
    ide.expect("Opened the capture shots")
    focus_capture_window(ide)
    assert ide.copy("alt+y") == table
    ide.click(*SECOND_LAUNCH)
    ide.expect("The kernel is second")

    assert not Path("ran").exists()
    assert "Capture started" not in ide.read_log()
