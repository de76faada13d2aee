"""Files dragged in from another program."""

import itertools
import shlex
import subprocess
import time

import numpy as np
from conftest import BUILD
from PIL import Image

EDITOR = (400, 300)
FIRST_VALUE = (1120, 616)


def drop(ide, path, place, has_landed):
    """A busy machine may miss a drag, as it would a person's, so each try goes more slowly."""
    source = subprocess.Popen([BUILD / "tests/ide/drag-source", path], env=ide.environment)
    pauses = itertools.count(0.2, 0.2)

    def try_once():
        pause = next(pauses)
        ide.xdotool("mousemove", 20, 60, "mousedown", 1)
        for x, y in ((40, 70), (70, 80), (200, 200), (place[0] - 3, place[1]), place):
            time.sleep(pause)
            ide.xdotool("mousemove", x, y)
        time.sleep(pause)
        ide.xdotool("mouseup", 1)
        time.sleep(3 * pause)
        return has_landed()

    try:
        ide.wait(lambda: ide.find_windows("Drag Source"))
        ide.wait(try_once)
    finally:
        source.kill()
        source.wait()
    ide.focus()


def test_a_kernel_opens_and_a_picture_becomes_its_argument(agoge, open_ide):
    source = "kernel void k(global uchar *in) { in[get_global_id(0)]++; }"
    kernel = agoge.folder / agoge.write("k.cl", source)
    picture = agoge.folder / "my é#1.png"
    Image.new("L", (30, 20), 7).save(picture)
    ide = open_ide()
    drop(ide, kernel, EDITOR, lambda: "Opened k.cl" in ide.read_log())
    ide.expect("The kernel is k")
    drop(ide, picture, FIRST_VALUE, lambda: "Loaded my é#1.png" in ide.read_log())

    assert "Run" not in ide.read_log()
    agoge(*shlex.split(ide.copy("ctrl+shift+c"))[1:], "-o", "in=out.png")
    assert np.array_equal(Image.open("out.png"), np.full((20, 30), 8))
