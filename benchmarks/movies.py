"""Saving a movie, beside an encoder alone on the same frames; and its memory as it grows."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from _measure import BUILD, Row, print_table

WIDTH, HEIGHT = 640, 360
FRAMES = 100
SOURCE = f"""
kernel void waves(/*value: zeros:{WIDTH}x{HEIGHT}*/ global float *u, /*iteration*/ uint t)
{{
    int x = get_global_id(0), y = get_global_id(1);
    u[y * {WIDTH} + x] = native_sin(0.05f * x + 0.1f * t) * native_cos(0.04f * y);
}}
"""
# What a user would type for such frames. A GIF gets a palette for each, as in Agoge.
ENCODINGS = {
    "mp4": "-c:v libx264 -preset veryfast -crf 16 -pix_fmt yuv420p",
    "gif": "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none",
}


def measure(*words: object) -> tuple[float, float]:
    """Seconds, and the peak MiB of the largest process."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def run(frames: int, *words: str) -> tuple[float, float]:
    view = ["--view", "u=diverging,-1:1"]
    return measure(BUILD / "agoge", "run", "waves.cl", "--iterations", frames, *view, *words)


def compare(extension: str) -> Row:
    seconds, memory = run(FRAMES, "-o", f"u=ours.{extension}")
    _, long_memory = run(5 * FRAMES, "-o", f"u=long.{extension}")
    print(f".{extension}: {memory:.0f} MiB; {long_memory:.0f} MiB for five times the frames")

    ffmpeg = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24"]
    measure(*ffmpeg, "-i", f"ours.{extension}", *raw, "frames.raw")
    peer, _ = measure(
        *ffmpeg,
        *raw,
        "-s",
        f"{WIDTH}x{HEIGHT}",
        "-i",
        "frames.raw",
        *ENCODINGS[extension].split(),
        f"peer.{extension}",
    )
    return Row(f"{FRAMES} frames as .{extension}", seconds, "ffmpeg, on finished frames", peer)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("waves.cl").write_text(SOURCE)
        run(FRAMES)
        print_table("Movie", [compare(extension) for extension in ENCODINGS])
