"""What `agoge debug` costs on the default device. All times are of whole commands."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from _measure import Row, print_table, time_command

KERNELS = Path(__file__).with_name("checks.cl")
ROUNDS = 3
CASES = {
    "blur": (
        "in=random:4000x3000 out=zeros:4000x3000 width=4000 height=3000",
        "out[2000,1500]",
        "7,9",
    ),
    "product": (
        "a=random:512x512 b=random:512x512 c=zeros:512x512 n=512 --local 16x16",
        "c[300,200]",
        "7,9",
    ),
    "scale": ("data=random:4194304", "data[1000000]", "7"),
}


def time_case(words: list[object], element: str, item: str) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as traced:
        return (
            time_command(plain, "run", *words),
            time_command(plain, "run", *words),
            time_command(traced, "debug", *words, "--at", element),
            time_command(traced, "debug", *words, "--item", item),
        )


def measure() -> Iterator[Row]:
    for kernel, (values, element, item) in CASES.items():
        words: list[object] = [KERNELS, "-k", kernel, *values.split()]
        rounds = [time_case(words, element, item) for _ in range(ROUNDS)]
        cold, warm, first, other = map(min, zip(*rounds, strict=True))
        yield Row(f"{kernel}, the first", first, "a build and three runs", cold + 2 * warm, 1.5)
        yield Row(f"{kernel}, another work-item", other, "a run", warm)


if __name__ == "__main__":
    print_table("Trace", list(measure()))
