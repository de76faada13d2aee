"""What bounds checks and `agoge check` cost, on the default device: checks.py [PART...]

The parts are runs, applications and inspections. Kernels are timed by the device's clock.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from _measure import BUILD, EXAMPLES, Row, print_table

KERNELS = Path(__file__).with_suffix(".cl")
RANDOM = np.random.default_rng(13)
ROUNDS = 3


def agoge(*words: object, env: dict[str, str] | None = None) -> Any:
    command = [str(BUILD / "agoge"), *map(str, words), "--json"]
    done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


IS_GPU = "(gpu" in subprocess.check_output([BUILD / "agoge", "devices"], text=True)


def time_kernels(*words: object) -> float:
    return float(agoge("run", *words)["time"]["kernel_ms"]) / 1000


def compare(what: str, goal: float, *words: object) -> Row:
    """The best of a few runs each, in turns."""
    pairs = [(time_kernels(*words), time_kernels(*words, "--unchecked")) for _ in range(ROUNDS)]
    checked, unchecked = map(min, zip(*pairs, strict=True))
    return Row(what, checked, "--unchecked", unchecked, goal)


def describe_gather(kernel: str, length: int, table: int) -> list[object]:
    np.save(
        "at.npy", RANDOM.integers(0, table, length * (1 if kernel == "gather" else 8), np.int32)
    )
    values = [f"table=random:{table}", "at=at.npy", f"out=zeros:{length}"]
    return [KERNELS, "-k", kernel, *values, "--global", length]


def measure_runs() -> Iterator[Row]:
    length, goal = (1 << 24, 1.3) if IS_GPU else (1 << 21, 1.8)
    for kernel, table in ("gather", 256), ("gather", length), ("neighbours", 4096):
        words = describe_gather(kernel, length, table)
        yield compare(f"{kernel}, from {table} floats", goal, *words, "--iterations", 20)


def measure_applications() -> Iterator[Row]:
    side = 8192 if IS_GPU else 2048
    square = f"random:{side}x{side}"
    for project, values in {
        "sum/sum": f"data={square} --iterations 20",
        "poisson/poisson": f"u={square} f={square} tolerance=0 max_iterations=64",
        "edges/edges": f"image={square} --iterations 20",
        "fast/blur": f"in={square} --iterations 20",
        "fast/distances": f"points=random:2x{side} --iterations 20",
        "search/search": f"text=random:{side * side * 4} pattern=random:16 --iterations 10",
        "fast/mandelbrot": "width=1024 height=1024 limit=500 --iterations 5",
        "integral/integral": "n=2000000 --iterations 5",
        "fem/fem": "--iterations 5",
    }.items():
        yield compare(Path(project).name, 1.05, EXAMPLES / f"{project}.agoge", *values.split())


def measure_inspections() -> Iterator[Row]:
    """The second opinion is left out. A launch's time includes the clearing of its shadows."""
    n, length = (2048, 1 << 24) if IS_GPU else (512, 1 << 22)
    picture = "4000x3000"
    for kernel, values in {
        "blur": f"in=random:{picture} out=zeros:{picture} width=4000 height=3000",
        "product": f"a=random:{n}x{n} b=random:{n}x{n} c=zeros:{n}x{n} n={n} --local 16x16",
        "tree": f"in=random:{length} --local 256",
        "scale": f"data=random:{length}",
    }.items():
        words = [KERNELS, "-k", kernel, *values.split()]
        plain = min(time_kernels(*words, "--iterations", 4) for _ in range(ROUNDS))
        env = {"AGOGE_OCLGRIND": "none"}
        inspected = agoge("check", *words, "--iterations", 4, env=env)["inspection_ms"] / 4000
        yield Row(kernel, inspected, "plain kernel", plain, 30 if IS_GPU else 12)
        if kernel == "blur":
            start = time.perf_counter()
            agoge("check", *words)
            whole = time.perf_counter() - start
            yield Row("blur, the whole command", whole, "plain kernel", plain)


def main() -> None:
    parts = {
        "runs": ("With bounds checks", measure_runs),
        "applications": ("Application", measure_applications),
        "inspections": ("Under check", measure_inspections),
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            title, measure = parts[name]
            print_table(title, list(measure()))


if __name__ == "__main__":
    main()
