"""The shipped applications beside their peers, on the default device: kernels.py [JOB...]

A GPU needs PyTorch and CuPy. Every result is checked against the peer's.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from _kernel_peers import Array, Cpu, Gpu, Peer
from _measure import BUILD, EXAMPLES, Row, print_table

RANDOM = np.random.default_rng(7)
CHECKED_SWEEPS = 19


def agoge(*words: object) -> str:
    return subprocess.run(
        [BUILD / "agoge", *map(str, words)], capture_output=True, text=True, check=True
    ).stdout


@dataclass(frozen=True)
class Job:
    """`variants` has, by title, more words for `agoge run`, and the goal as a speed-up."""

    project: str
    values: dict[str, object]
    output: str
    peer: Peer
    variants: dict[str, tuple[str, float | None]]
    agrees: Callable[[Array, Any], object] = np.array_equal
    repeat: str = "--iterations="
    counts: tuple[int, int] = (1, 31)


def within(margin: float) -> Callable[[Array, Any], object]:
    return lambda ours, theirs: abs(ours - theirs).max() <= margin


class Suite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.is_gpu = any("(gpu" in line for line in agoge("devices").splitlines())
        self.peers = Gpu(folder) if self.is_gpu else Cpu(folder)
        self.side = 16384 if self.is_gpu else 8192
        self.square = (self.side, self.side)

    def pick(self, gpu: Any, cpu: Any) -> Any:
        return gpu if self.is_gpu else cpu

    def sum(self) -> Job:
        data = RANDOM.integers(-(2**31), 2**31, self.square, np.int32)
        variants = {"sum": ("", self.pick(1, 2)), "sum, classic tree": ("tree=3", None)}
        return Job("sum/sum", {"data": data}, "total", self.peers.sum(data), variants, within(0))

    def jacobi(self) -> Job:
        side = self.pick(self.side, 4096)
        u, f = RANDOM.random((2, side, side), np.float32)
        f *= side**2
        variants = {
            "Jacobi sweep": ("-DREAL=float", self.pick(2.5, 8)),
            "Jacobi sweep, plain": ("-DREAL=float plain=1", None),
            "Jacobi sweep, double": ("", None),
        }
        peer = self.peers.jacobi(u, f, CHECKED_SWEEPS)
        values = {"u": u, "f": f, "tolerance": 0}
        counts = CHECKED_SWEEPS, CHECKED_SWEEPS + self.pick(512, 128)
        return Job(
            "poisson/poisson", values, "u", peer, variants, within(1e-5), "max_iterations=", counts
        )

    def edges(self) -> Job:
        image = RANDOM.integers(0, 256, self.square, np.uint8)
        variants = {"Laplacian": ("", self.pick(10, 1)), "Laplacian, plain": ("method=1", None)}
        if self.is_gpu:
            variants["Laplacian, tiles, one pixel"] = "method=2", None
            variants["Laplacian, tiles, 8 pixels"] = "method=3", None
        return Job("edges/edges", {"image": image}, "edges", self.peers.edges(image), variants)

    def blur(self) -> Job:
        picture = RANDOM.random(self.square, np.float32)
        peer, variants = self.peers.blur(picture), {"5x5 blur": ("", self.pick(5, 1))}
        return Job("fast/blur", {"in": picture}, "out", peer, variants, within(1e-5))

    def distances(self) -> Job:
        points = RANDOM.random((self.side, 2), np.float32)
        peer, variants = self.peers.distances(points), {"distances": ("", self.pick(4, 3))}
        return Job("fast/distances", {"points": points}, "matrix", peer, variants, within(1e-5))

    def search(self) -> Job:
        """Random letters, with the pattern put in at a thousand places."""
        text = RANDOM.integers(ord("a"), ord("z") + 1, 2**30, np.uint8)
        pattern = text[:16].copy()
        text[RANDOM.integers(0, len(text) - 16, (1000, 1)) + np.arange(16)] = pattern
        variants = {"search": ("", self.pick(None, 1)), "search, plain": ("plain=1", None)}
        values: dict[str, object] = {"text": text, "pattern": pattern}
        peer = self.peers.search(text, pattern)
        return Job("search/search", values, "positions", peer, variants, counts=(1, 11))

    def mandelbrot(self) -> Job:
        side, limit = 2048, 1000
        variants = {"Mandelbrot": ("", self.pick(None, 8))}
        if not self.is_gpu:
            variants["Mandelbrot, no vectors"] = "plain=1", 1.8
        # Orbits at the edge are chaotic, so a few pixels depend on rounding.
        return Job(
            "fast/mandelbrot",
            {"width": side, "height": side, "limit": limit},
            "steps",
            self.peers.mandelbrot(side, limit),
            variants,
            lambda ours, theirs: np.mean(ours == theirs) > 0.995,
            counts=(1, 4),
        )

    def integral(self) -> Job:
        n = 20_000_000
        peer, variants = self.peers.integral(n), {"integral": ("", self.pick(None, 1.8))}
        if not self.is_gpu:
            variants["integral, no vectors"] = "plain=1", None
        return Job(
            "integral/integral", {"n": n}, "integral", peer, variants, within(1e-11), counts=(1, 4)
        )

    def spell(self, name: str, value: object) -> str:
        if not isinstance(value, np.ndarray):
            return f"{name}={value}"
        np.save(self.folder / f"{name}.npy", value)
        return f"{name}={self.folder / name}.npy"

    def measure(self, job: Job) -> Iterator[Row]:
        """A short run is taken from a long one, which leaves out the first touch of memory."""
        values = [self.spell(name, value) for name, value in job.values.items()]
        saved = self.folder / "result.npy"
        few, many = job.counts

        def seconds(words: str, count: int, *more: str) -> float:
            repeat = f"{job.repeat}{count}"
            project = EXAMPLES / f"{job.project}.agoge"
            fixed = ["--json", "--as-written"]  # a change of form would spoil the difference
            report = agoge("run", project, *fixed, *values, *words.split(), repeat, *more)
            times = json.loads(report)["time"]
            return float(times["kernel_ms"] * times["iterations"] / 1e3)

        for title, (words, factor) in job.variants.items():
            short = seconds(words, few, "-o", f"{job.output}={saved}")
            assert job.agrees(np.load(saved), job.peer.answer), f"{title}: wrong result"
            ours, theirs = [], []
            for _ in range(self.pick(1, 3 if factor else 1)):
                # A CPU's driver finishes its build in the first launch.
                short = short if self.is_gpu else seconds(words, few)
                ours.append((seconds(words, many) - short) / (many - few))
                theirs.append(job.peer.seconds())
            goal = round(1 / factor, 3) if factor else None
            yield Row(
                title, statistics.median(ours), job.peer.name, statistics.median(theirs), goal
            )


def main() -> None:
    known = ["sum", "jacobi", "edges", "blur", "distances", "search", "mandelbrot", "integral"]
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(Path(folder))
        for name in sys.argv[1:] or known:
            try:
                rows += suite.measure(getattr(suite, name)())
            except ImportError as error:
                print(f"{name} is left out: {error}", file=sys.stderr)
    print_table("Job", rows)


if __name__ == "__main__":
    main()
