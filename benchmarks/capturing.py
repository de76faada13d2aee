"""What `agoge capture` adds to the launches that it does not keep, on the first device."""

import statistics
import subprocess
import tempfile

from _measure import BUILD, Row, print_table

ROUNDS = 5
CASES = {
    "256 work-items, queued": (256, 10000, 1000),
    "256 work-items, each awaited": (256, 5000, 1),
    "4M work-items, queued": (1 << 22, 400, 100),
    "4M work-items, each awaited": (1 << 22, 400, 1),
}


def time_launch(sizes: tuple[int, ...], is_captured: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        wrapper = [BUILD / "agoge", "capture", "-o", folder, "--"] if is_captured else []
        command = [str(word) for word in (*wrapper, BUILD / "capturing-host", *sizes)]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)


def measure(what: str, sizes: tuple[int, ...]) -> Row:
    rounds = [(time_launch(sizes, True), time_launch(sizes, False)) for _ in range(ROUNDS)]
    captured, plain = map(statistics.median, zip(*rounds, strict=True))
    return Row(what, captured, "the program alone", plain, 1.05)


if __name__ == "__main__":
    print_table("Launch", [measure(what, sizes) for what, sizes in CASES.items()])
