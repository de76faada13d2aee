"""`agoge tune` against Kernel Tuner, on one space, each as a whole process with cold caches.

Both check every variant's output. The quality of a winner is its time against the best of the
exhaustive search, with all of them timed again in turns.
"""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from _measure import BUILD, Row, print_table

SIZE = 1024
SPACE = {"ROWS": [1, 2, 4, 8], "block_size_x": [8, 16, 32, 64, 128], "block_size_y": [1, 2, 4, 8]}
SOURCE = """
kernel void blur(global const float *in, global float *out)
{
    int x = get_global_id(0);
    for (int row = 0; row < ROWS; row++) {
        int y = get_global_id(1) * ROWS + row;
        float sum = 0;
        for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
                sum += in[(y + dy) * (SIZE + 2) + x + dx];
        out[y * SIZE + x] = sum / 9;
    }
}
""".replace("SIZE", str(SIZE))
GRID = ["--global", f"{SIZE},{SIZE}/ROWS", "--local", "block_size_x,block_size_y"]
Variant = tuple[int, ...]


def search_as_peer(strategy: str) -> None:
    from kernel_tuner import tune_kernel  # type: ignore[import-not-found]

    picture, expected = np.load("in.npy"), np.load("expected.npy")
    results, _ = tune_kernel(
        "blur",
        SOURCE,
        (SIZE, SIZE),
        [picture, np.zeros_like(expected)],
        SPACE,
        grid_div_y=["block_size_y", "ROWS"],
        answer=[None, expected],
        atol=1e-5,
        lang="OpenCL",
        strategy=strategy,
        quiet=True,
    )
    ranked = sorted(results, key=lambda result: result["time"])
    print(json.dumps([[result[name] for name in SPACE] for result in ranked]))


def run_cold(folder: Path, *command: str | Path) -> tuple[float, str]:
    home = tempfile.mkdtemp(dir=folder)
    env = os.environ | {f"XDG_{kind}_HOME": home for kind in ("CACHE", "DATA", "STATE")}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start, done.stdout.decode()


def time_again(variants: set[Variant], folder: Path) -> dict[Variant, float]:
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    picture = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.load(folder / "in.npy"))
    out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 4 * SIZE * SIZE)
    kernels = {v: cl.Program(context, SOURCE).build(f"-DROWS={v[0]}").blur for v in variants}
    samples: dict[Variant, list[float]] = {variant: [] for variant in variants}
    for _ in range(100):
        for variant, kernel in kernels.items():
            event = kernel(queue, (SIZE, SIZE // variant[0]), variant[1:], picture, out)
            event.wait()
            samples[variant].append((event.profile.end - event.profile.start) / 1e9)
    return {variant: statistics.median(times) for variant, times in samples.items()}


def main(folder: Path) -> None:
    picture = np.random.default_rng(1).random((SIZE + 2, SIZE + 2), np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(picture, (3, 3))
    np.save(folder / "in.npy", picture)
    np.save(folder / "expected.npy", windows.mean(axis=(2, 3)))
    (folder / "blur.cl").write_text(SOURCE)

    params = [f"--param={name}={','.join(map(str, values))}" for name, values in SPACE.items()]
    values = ["in=in.npy", f"out=zeros:{SIZE}x{SIZE}"]
    ours, text = run_cold(
        folder, BUILD / "agoge", "tune", "blur.cl", *values, *GRID, *params, "--json"
    )
    report = json.loads(text)
    winner = tuple(int(report["tune"]["winner"]["params"][name]) for name in SPACE)
    peer, text = run_cold(folder, sys.executable, Path(__file__).resolve(), "brute_force")
    ranked = [tuple(variant) for variant in json.loads(text.splitlines()[-1])]
    times = time_again({winner, *ranked[:10]}, folder)

    tried = f"the search, {len(report['variants'])} of {len(ranked)} variants"
    rows = [
        Row(tried, ours, "Kernel Tuner, all of them", peer, 0.5),
        Row("the winner", times[winner], "the exhaustive best", min(times.values()), 1.05),
        Row("the winner", times[winner], "Kernel Tuner's winner", times[ranked[0]]),
    ]
    print_table("A 3x3 blur", rows)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        search_as_peer(sys.argv[1])
    elif not importlib.util.find_spec("kernel_tuner"):
        print("Kernel Tuner is not installed, so there is nothing to compare with.")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
