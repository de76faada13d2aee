"""What the benchmarks share: the build, fair timing, and tables of ratios to a peer."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("AGOGE_BUILD_DIR", ROOT / "build"))
EXAMPLES = ROOT / "examples"


@dataclass(frozen=True)
class Row:
    """Two times in seconds, and the ratio that ours should stay within."""

    what: str
    ours: float
    peer_name: str
    peer: float
    goal: float | None = None


def time_in_turns(
    cases: Mapping[str, Callable[[], object]], rounds: int, repeats: int = 1
) -> dict[str, float]:
    """Each case's median seconds. They take turns, so that a change of load hits all alike."""
    samples: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            case()
            for _ in range(repeats):
                start = time.perf_counter()
                case()
                samples[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in samples.items()}


def time_command(cache: str, *words: object) -> float:
    """Agoge's cache and the driver's are both in the folder `cache`."""
    places = {name: cache for name in ("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")}
    command = [str(word) for word in (BUILD / "agoge", *words)]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | places, check=True, capture_output=True)
    return time.perf_counter() - start


def spell_seconds(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1e3:.2f} ms" if seconds < 1 else f"{seconds:.2f} s"


def print_table(title: str, rows: Sequence[Row]) -> None:
    """As Markdown, ready for docs/performance.md."""
    lines = [(title, "Time", "Peer", "Its time", "Ratio", "Goal")]
    for row in rows:
        ratio = row.ours / row.peer
        goal = f"{row.goal:g}, {'met' if ratio <= row.goal else 'MISSED'}" if row.goal else ""
        ours, peer = spell_seconds(row.ours), spell_seconds(row.peer)
        lines.append(
            (
                row.what,
                ours,
                row.peer_name,
                peer,
                f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:#.2g}",
                goal,
            )
        )

    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = [list(map(str.ljust, line, widths)) for line in lines]
    for cells in [padded[0], ["-" * width for width in widths], *padded[1:]]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
