"""The IDE's loop: its speed against the command line's, and how soon a slider or the mouse acts.

For the second, a kernel paints what it was given and its iteration. This script sends real X
events, and counts the frames that reach Xvfb's frame buffer up to the first that shows them.
"""

import argparse
import ctypes
import mmap
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from _measure import BUILD, EXAMPLES, ROOT, Row, print_table

sys.path.append(str(ROOT / "tests"))
import desktop  # noqa: E402

PROBE = (1100, 300)  # within the result
WARM_UP_SECONDS = 5
PATIENCE_SECONDS = 30

HEAT = """
kernel void heat(/*value: random:256x256*/ global float *u)
{
    int i = get_global_id(1) * 256 + get_global_id(0);
    u[i] += 0.01f * (0.5f - u[i]) * u[i];
}
"""
SHOW = """
kernel void show(/*range: 0..1*/ /*value: 0*/ int slider, /*mouse*/ float4 mouse,
                 /*size: 512, 384*/ global uchar4 *out, /*size: 512, 384*/ global float *state,
                 /*iteration*/ uint iteration)
{
    int i = get_global_id(1) * 512 + get_global_id(0);
    state[i] = cos(state[i]);
    out[i] = (uchar4)(iteration % 251, 200 * slider, 200 * mouse.z, 255);
}
"""


@contextmanager
def looping(folder: Path, file: str) -> Iterator[desktop.Ide]:
    display = desktop.Display("-fbdir", str(folder))
    try:
        ide = desktop.Ide(BUILD / "agoge", display, folder, file)
        try:
            ide.expect("Using")
            ide.keys("F6")
            ide.expect("Loop shows its first frame")
            yield ide
        finally:
            ide.kill()
    finally:
        display.close()


def pause(ide: desktop.Ide) -> int:
    ide.keys("shift+F6")
    return int(ide.expect(r"paused after (\d+) iterations")[1])


def time_command(path: Path, iterations: int) -> float:
    start = time.perf_counter()
    command = [str(BUILD / "agoge"), "run", str(path), "--iterations", str(iterations)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def compare_speed(what: str, path: Path, seconds: float, rounds: int) -> Row:
    """The round with the median ratio. The kernels are settled, and the start is not counted."""
    subprocess.run([BUILD / "agoge", "bench", path], check=True, capture_output=True)
    ours, theirs = [], []
    with looping(path.parent, path.name) as ide:
        time.sleep(WARM_UP_SECONDS)
        done = pause(ide)
        for _ in range(rounds):
            start = time.perf_counter()
            ide.keys("shift+F6")
            time.sleep(seconds)
            took = time.perf_counter() - start
            count = pause(ide) - done
            done += count
            ours.append(took / count)

            ide.process.send_signal(signal.SIGSTOP)
            theirs.append((time_command(path, count + 1) - time_command(path, 1)) / count)
            ide.process.send_signal(signal.SIGCONT)
    shares = ", ".join(f"{peer / own:.0%}" for own, peer in zip(ours, theirs, strict=True))
    print(f"{what}, round by round: {shares} of the command's speed")
    own, peer = sorted(zip(ours, theirs, strict=True), key=lambda t: t[0] / t[1])[rounds // 2]
    return Row(what, own, "agoge run", peer, 1.11)


def time_reaction(
    screen: mmap.mmap, act: Callable[[], object], channel: int, is_on: bool
) -> tuple[int, float]:
    """The frames up to the first that shows it, with that one, and the seconds."""
    place = len(screen) - 4 * (desktop.WIDTH * (desktop.HEIGHT - PROBE[1]) - PROBE[0])
    time.sleep(random.uniform(0.15, 0.3))
    last, frames, start = screen[place : place + 3], 0, time.perf_counter()
    act()
    while (last[channel] > 100) != is_on:
        time.sleep(0.001)
        pixel = screen[place : place + 3]
        frames += pixel != last
        last = pixel
        if time.perf_counter() - start > PATIENCE_SECONDS:
            sys.exit("The loop does not react.")
    return frames, time.perf_counter() - start


def measure_reactions(folder: Path, count: int) -> None:
    (folder / "show.cl").write_text(SHOW)
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    with looping(folder, "show.cl") as ide, (folder / "Xvfb_screen0").open("rb") as file:
        screen = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        server = ctypes.c_void_p(x11.XOpenDisplay(ide.display.name.encode()))

        def slide(is_on: bool) -> None:
            key = x11.XKeysymToKeycode(server, x11.XStringToKeysym(b"End" if is_on else b"Home"))
            xtest.XTestFakeKeyEvent(server, key & 0xFF, True, 0)
            xtest.XTestFakeKeyEvent(server, key & 0xFF, False, 0)
            x11.XFlush(server)

        def press(is_on: bool) -> None:
            xtest.XTestFakeButtonEvent(server, 1, is_on, 0)
            x11.XFlush(server)

        ide.keys("ctrl+1")
        ide.xdotool("mousemove", PROBE[0] + 50, PROBE[1] + 50)
        for name, act, channel in (("a slider", slide, 1), ("the mouse", press, 0)):
            states = [True, False] * (count // 2)
            frames, seconds = zip(
                *(time_reaction(screen, partial(act, on), channel, on) for on in states),
                strict=True,
            )
            print(f"{name} shows in frame {statistics.median(frames):g}, at worst {max(frames)}")
            print(f"  after {statistics.median(seconds):.3f} s, at worst {max(seconds):.3f}")
        x11.XCloseDisplay(server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--inputs", type=int, default=40)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(EXAMPLES / "flow", folder, dirs_exist_ok=True)
        project = folder / "flow.agoge"
        project.write_text(project.read_text().replace("iterations[gpu]", "# iterations[gpu]"))
        (folder / "heat.cl").write_text(HEAT)
        cases = {"the flow example": project, "a short kernel, 256x256": folder / "heat.cl"}
        rows = [compare_speed(*case, options.seconds, options.rounds) for case in cases.items()]
        print_table("An iteration in the IDE's loop", rows)
        measure_reactions(folder, options.inputs)


if __name__ == "__main__":
    main()
