"""What `profile` finds, as plain records."""

from dataclasses import dataclass, field

from ._arrays import Array, Sizes
from ._errors import Diagnostic
from ._reports import Json, fill


@dataclass(frozen=True)
class ProfiledKernel:
    """One step's typical launch. Each dictionary says where its figures come from."""

    kernel: str
    step: str | None
    local: Sizes
    launch: int
    launches: int
    measured: Json
    model: Json
    driver: Json = field(repr=False)


@dataclass(frozen=True)
class ProfiledLine:
    """`arithmetic` has the counts by type, and then by kind."""

    kernel: str
    step: str | None
    file: str
    line: int
    executions: int
    active_lanes: float | None
    heat: float
    arithmetic: dict[str, dict[str, int]]


@dataclass(frozen=True)
class ProfiledAccess:
    """A figure that does not apply to its space or its kind is None."""

    kernel: str
    step: str | None
    file: str
    line: int
    column: int
    argument: str
    kind: str
    space: str
    size: int
    executions: int
    requests: float
    sectors_per_request: float | None
    least_sectors: float | None
    cache_lines: float | None
    bank_ways: float | None
    meeting: float | None
    meeting_in_launch: float | None
    stride_bytes: float | None
    round_stride_bytes: float | None


@dataclass(frozen=True)
class Advice:
    """`saving` is the share of the time that following it could save, by the model."""

    kernel: str
    step: str | None
    file: str
    line: int
    kind: str
    message: str
    saving: float
    for_gpu: bool
    handled: bool


@dataclass(frozen=True)
class Profile:
    """`advice` has the worst first."""

    summary: str
    advice: tuple[Advice, ...]
    kernels: tuple[ProfiledKernel, ...] = field(repr=False)
    lines: tuple[ProfiledLine, ...] = field(repr=False)
    accesses: tuple[ProfiledAccess, ...] = field(repr=False)
    results: dict[str, Array] = field(repr=False, compare=False)
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text + "".join(f"{note}\n" for note in self.diagnostics)


def read_profile(report: Json, **rest: object) -> Profile:
    return fill(
        Profile,
        report,
        advice=tuple(fill(Advice, one) for one in report["advice"]),
        kernels=tuple(
            fill(ProfiledKernel, one, local=tuple(one["local"])) for one in report["kernels"]
        ),
        lines=tuple(fill(ProfiledLine, one) for one in report["lines"]),
        accesses=tuple(fill(ProfiledAccess, one) for one in report["accesses"]),
        **rest,
    )
