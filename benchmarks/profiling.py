"""Whether the first advice of `agoge profile` names a planted slowness, what following it gains,
and what a profile costs, on the default device."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from _measure import BUILD, Row, print_table, time_command

KERNELS = Path(__file__).with_name("profiling.cl")
ROUNDS = 2


class Case(NamedTuple):
    kernel: str
    kind: str
    words: str
    mended_words: str = ""
    only_on: str = ""


def run(*words: object) -> Any:
    return json.loads(subprocess.check_output([BUILD / "agoge", *map(str, words), "--json"]))


def list_cases(side: int) -> list[Case]:
    n = side * side
    row = f"--global {n} --local 256"
    tiles = f"--global {side}x{side // 4} --local 32x8"
    blocks = f"--global {side // 16}x{side // 16}"
    return [
        Case("columns_first", "uncoalesced", f"--global {side}x{side} --local 32x8"),
        Case("one_field", "uncoalesced", f"--global {n // 16} --local 256"),
        Case("transpose", "uncoalesced", tiles, only_on="gpu"),
        Case("transpose_on_cpu", "uncoalesced", f"--global {side}x{side}", blocks, "cpu"),
        Case("tile", "bank-conflict", tiles, only_on="gpu"),
        Case("total", "atomic-contention", row),
        Case("double_constants", "double", row),
        Case("square", "transcendental", row),
        Case("waves", "transcendental", row),
        Case("digits", "division", f"{row} base=10"),
        Case("every_eighth", "divergence", row, only_on="gpu"),
        Case("constant_table", "constant-conflict", f"{row} table=random:32", only_on="gpu"),
        Case("down_columns", "cache-lines", f"--global {side}", f"--global {side // 16}", "cpu"),
        Case("few_groups", "small-grid", "--global 256 --local 256", row),
        Case("tiny_groups", "small-groups", f"--global {n} --local 4", row, "gpu"),
    ]


def spell(case: Case, side: int, is_mended: bool) -> list[object]:
    words = (case.mended_words if is_mended else "") or case.words
    defines = f"-D SIDE={side} -D MENDED={int(is_mended)}"
    values = f"in=random:{side * side} out=zeros:{side * side}"
    return [KERNELS, "-k", case.kernel, *f"{defines} {values} {words}".split()]


def follow_advice(cases: list[Case], side: int) -> None:
    """All as written, since Agoge's own passes mend some of these."""
    print(
        "| Kernel | First advice | Is the planted one | Gain of following it |\n|---|---|---|---|"
    )
    for case in cases:
        planted, mended = ([*spell(case, side, one), "--as-written"] for one in (False, True))
        advice = run("profile", *planted)["profile"]["advice"]
        kind = advice[0]["kind"] if advice else "none"
        before, after = (run("bench", *one)["bench"][0]["kernel_ms"] for one in (planted, mended))
        verdict = "yes" if kind == case.kind else "NO"
        print(f"| {case.kernel} | {kind} | {verdict} | {before / after:.3g} |", flush=True)
    print()


def time_case(words: list[object], other: list[object]) -> tuple[float, ...]:
    """A profile of `other` makes the device's rates known."""
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as profiled:
        time_command(plain, "run", *other)
        time_command(profiled, "profile", *other)
        return (
            time_command(plain, "run", *words),
            time_command(plain, "run", *words),
            time_command(profiled, "profile", *words),
        )


def measure_cost(cases: list[Case], side: int) -> Iterator[Row]:
    for case in cases:
        if case.kernel in ("columns_first", "total", "waves"):
            words, other = spell(case, side, False), spell(case, side, True)
            times = zip(*(time_case(words, other) for _ in range(ROUNDS)), strict=True)
            cold, warm, profile = map(min, times)
            yield Row(case.kernel, profile, "two builds and five runs", 2 * cold + 3 * warm, 1)


if __name__ == "__main__":
    device_type = run("devices")["devices"][0]["type"]
    size = 8192 if device_type == "gpu" else 2048
    own_cases = [case for case in list_cases(size) if case.only_on in ("", device_type)]
    follow_advice(own_cases, size)
    print_table("Profile", list(measure_cost(own_cases, size)))
