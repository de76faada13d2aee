"""Plans, checks and benchmarks as plain records, read from the library's JSON report."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from ._arrays import Array, Sizes
from ._errors import Diagnostic
from ._result import Grid

Json = Mapping[str, Any]
Record = TypeVar("Record")


@dataclass(frozen=True)
class Argument:
    """What a parameter gets, and why. `shape` counts elements or pixels, in NumPy's order."""

    name: str
    kind: str
    type: str
    access: str
    shape: Sizes
    value: str | None  # as on the command line; None for an array of yours
    origin: str
    why: str
    memory: str | None
    format: str | None


@dataclass(frozen=True)
class Step:
    """One kernel's launch. `bands` has each device's work-items, if the grid is split."""

    name: str
    kernel: str
    grid: Grid
    arguments: dict[str, Argument]
    bands: Sizes


@dataclass(frozen=True)
class Plan:
    """`steps` is in the order of the run. A single kernel is one step, with the kernel's name."""

    steps: dict[str, Step]
    device: str | None
    diagnostics: tuple[Diagnostic, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Finding:
    """A fault. `index` is the argument's flat element, and `work_item` has x first.

    The `other_` fields are of the second party to a race or a divergent barrier. `step` and
    `iteration` name the launch, if the fault was seen in one.
    """

    check: str
    message: str
    kernel: str | None
    file: str | None
    line: int
    column: int
    argument: str | None
    index: int | None
    work_item: Sizes | None
    other_file: str | None
    other_line: int | None
    other_work_item: Sizes | None
    step: str | None
    iteration: int | None
    launch: int | None

    def __str__(self) -> str:
        return str(Diagnostic("error", self.message, self.file or "", self.line, self.column))


@dataclass(frozen=True)
class Check:
    """True if there are no findings, and no check is partial.

    Each of `checks` is "passed", "failed", "skipped" or "partial".
    """

    findings: tuple[Finding, ...]
    checks: dict[str, str]
    results: dict[str, Array] = field(repr=False, compare=False)
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return not self.findings and "partial" not in self.checks.values()

    def __str__(self) -> str:
        return "".join(f"{finding}\n" for finding in self.findings) + self.text


@dataclass(frozen=True)
class StepTiming:
    """All the launches of a step in one iteration. `share` is from 0 to 1."""

    name: str
    kernel: str
    launches: int
    kernel_ms: float
    share: float


@dataclass(frozen=True)
class Timing:
    """One row of a benchmark. `kernel_ms` is the median of one iteration. What was not measured, as
    in a row that failed, is None or empty."""

    label: str
    status: str
    error: str | None
    device: str | None
    params: dict[str, str]
    kernel_ms: float | None
    lower_quartile_ms: float | None
    upper_quartile_ms: float | None
    stable: bool | None
    samples_ms: tuple[float, ...] = field(repr=False)
    steps: dict[str, StepTiming]
    build_ms: float | None
    upload_ms: float | None
    download_ms: float | None
    bytes_read: int | None
    bytes_written: int | None
    gb_per_s: float | None
    share_of_copy: float | None
    as_written_ms: float | None


@dataclass(frozen=True)
class Bench:
    """`rows` is in the order of measuring."""

    rows: tuple[Timing, ...]
    diagnostics: tuple[Diagnostic, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def fill(kind: type[Record], report: Json, **converted: object) -> Record:
    """A record with the report's keys of the same names."""
    names = [one.name for one in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: report.get(name) for name in names} | converted)


def _read_step(report: Json) -> Step:
    grid = report["grid"]
    return Step(
        report.get("name", report["kernel"]),
        report["kernel"],
        fill(
            Grid,
            grid,
            global_size=tuple(grid["global"]),
            local_size=grid["local"] and tuple(grid["local"]),
            global_offset=tuple(grid["offset"]),
        ),
        {
            argument["name"]: fill(Argument, argument, shape=tuple(argument["shape"][::-1]))
            for argument in report["args"]
        },
        tuple(report.get("split", {}).get("bands", ())),
    )


def read_steps(report: Json) -> dict[str, Step]:
    steps = map(_read_step, [report] if "grid" in report else report.get("steps", ()))
    return {step.name: step for step in steps}


def read_finding(report: Json) -> Finding:
    items = {key: tuple(report.get(key, ())) or None for key in ("work_item", "other_work_item")}
    return fill(Finding, report, **items)


def read_timing(report: Json) -> Timing:
    return fill(
        Timing,
        report,
        params=report["params"] | ({"local": report["local"]} if report["local"] else {}),
        samples_ms=tuple(report.get("samples_ms", ())),
        steps={step["name"]: fill(StepTiming, step) for step in report.get("steps", ())},
    )
