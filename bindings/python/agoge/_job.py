"""Runs that go on in steps, and what else a kernel and a project can both do."""

import json
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from ctypes import CFUNCTYPE, POINTER, c_void_p, string_at
from operator import index
from typing import Any, TypeVar

from . import _records as records
from ._arrays import owning, to_numpy, wrap
from ._errors import Diagnostic, Error, checked, encode, naming
from ._library import decode, quick, slow
from ._options import BENCH_OPTIONS, CHECK_OPTIONS, DEBUG_OPTIONS, JOB_OPTIONS, set_job_options
from ._parameter import Parameter, unescape_keywords
from ._profile import Profile, read_profile
from ._reports import Bench, Check, Json, Plan, read_finding, read_steps, read_timing
from ._result import Result, add_context, read_arrays, read_grid, read_notes, read_views
from ._session import Session
from ._settings import Settings, prepare_value
from ._trace import Debug, read_trace, read_writers

Outcome = TypeVar("Outcome")


def _take_text(address: int) -> str:
    try:
        return decode(string_at(address))
    finally:
        quick.g_free(address)


class Job:
    """Owns an AgogeJob. Its other members are for use inside `use`."""

    def __init__(self, session: Session, settings: Settings) -> None:
        self._gate = session._gate
        self.handle = c_void_p()
        self._gate.own(self, slow.agoge_job_free, self.handle)
        with self._gate, self._gate.lock:
            self.handle.value = quick.agoge_job_new(session._handle, settings.handle)
            self.result: int = quick.agoge_job_get_result(self.handle)

    def use(self, action: Callable[["Job"], Outcome]) -> Outcome:
        with self._gate, self._gate.lock:
            if not self.handle:
                raise Error("this run is closed")
            try:
                return action(self)
            except Error as error:
                raise add_context(error, self.result) from None

    def close(self) -> None:
        with self._gate, self._gate.lock:
            address, self.handle.value = self.handle.value, None
            slow.agoge_job_free(address)

    def read_report(self) -> Json:
        report: Json = json.loads(_take_text(slow.agoge_result_to_json(self.result, None)))
        return report

    def read_plan(self) -> Plan:
        report = self.read_report()
        text = _take_text(quick.agoge_result_describe_plan(self.result))
        return Plan(read_steps(report), report.get("device"), read_notes(self.result), text)

    def read_result(self) -> Result:
        plan = quick.agoge_result_get_plan(self.result)
        result = Result(read_arrays(self.result))
        result._views = read_views(self.result, quick.agoge_job_get_settings(self.handle))
        result.grid = read_grid(plan) if plan else None
        result.diagnostics = read_notes(self.result)
        result.kernel_ms = quick.agoge_result_get_times(self.result)[0].kernel_ms
        result.printf = decode(quick.agoge_result_get_printf(self.result))
        return result

    def list_parameters(self) -> list[Parameter]:
        found: list[Parameter] = []
        take = CFUNCTYPE(None, POINTER(records.Param))(lambda one: found.append(Parameter(one[0])))
        slow.agoge_job_list_parameters(self.handle, take)
        return found

    def run(self) -> Result:
        checked(slow.agoge_job_run, self.handle)
        return self.read_result()

    def plan(self) -> Plan:
        checked(slow.agoge_job_plan, self.handle)
        checked(slow.agoge_job_explain_speed, self.handle)
        return self.read_plan()

    def check(self) -> Check:
        try:
            checked(slow.agoge_job_check, self.handle)
        except Error as error:
            # A partial check is "missing" too, but unlike a missing device it has a report.
            is_partial = error.status == "missing" and "checks" in self.read_report()
            if error.status != "check-failed" and not is_partial:
                raise
        report = self.read_report()
        return Check(
            tuple(map(read_finding, report["findings"])),
            {one["check"]: one["status"] for one in report["checks"]},
            read_arrays(self.result),
            read_notes(self.result),
            _take_text(quick.agoge_result_describe_checks(self.result)),
        )

    def debug(self) -> Debug:
        failure = None
        try:
            checked(slow.agoge_job_debug, self.handle)
        except Error as error:
            if error.status not in ("overrun", "timeout") or "trace" not in self.read_report():
                raise
            failure = error.message
        report = self.read_report()
        return Debug(
            read_trace(report),
            read_writers(report),
            failure,
            read_arrays(self.result),
            read_notes(self.result),
            _take_text(quick.agoge_result_describe_trace(self.result)),
        )

    def profile(self) -> Profile:
        checked(slow.agoge_job_profile, self.handle)
        return read_profile(
            self.read_report()["profile"],
            results=read_arrays(self.result),
            diagnostics=read_notes(self.result),
            text=_take_text(quick.agoge_result_describe_profile(self.result)),
        )

    def bench(self) -> Bench:
        try:
            checked(slow.agoge_job_bench, self.handle)
        except Error:
            # A row that fails says so itself, unless there is no other to compare it with.
            statuses = {row["status"] for row in self.read_report().get("bench", ())}
            if "ok" not in statuses or len(statuses) == 1:
                raise
        return Bench(
            tuple(map(read_timing, self.read_report()["bench"])),
            read_notes(self.result),
            _take_text(quick.agoge_result_describe_bench(self.result)),
        )


class Run:
    """A kernel or a project whose values stay on the device. `start` makes one.

    `run[name]` is a copy of a value, and `run[name] = value` replaces it.
    """

    # Python would otherwise ask for run[0], run[1] and so on.
    __iter__ = None

    def __init__(self, job: Job, parameters: Mapping[str, Parameter]) -> None:
        self._job = job
        self._parameters = parameters
        self._n_warned = 0

    def _do(self, function: Callable[..., Any], *arguments: object, stacklevel: int = 3) -> None:
        def act(job: Job) -> tuple[Diagnostic, ...]:
            checked(function, job.handle, *arguments)
            return read_notes(job.result, self._n_warned)

        for note in self._job.use(act):
            self._n_warned += 1
            warnings.warn(str(note), stacklevel=stacklevel)

    def advance(self, iterations: int = 1) -> None:
        """Launches the kernel, or runs all of the project's steps, this many times."""
        if not 0 <= index(iterations) < 2**63:
            raise Error(f"iterations is a count of 0 or more, not {iterations}")
        self._do(slow.agoge_job_advance, index(iterations))

    def __getitem__(self, name: str) -> Any:
        """An array; for a scalar, a formula or a loop's rounds, a NumPy scalar."""

        def read(job: Job) -> Any:
            with owning(checked(slow.agoge_job_read, job.handle, encode(name))) as array:
                return to_numpy(array)[()]

        return self._job.use(read)

    def __setitem__(self, name: str, value: object) -> None:
        """A value that is wrong, or would change a size, raises and leaves the run as it was."""
        try:
            given = prepare_value(value, self._parameters.get(name))
            view = None if isinstance(given, bytes) else wrap(given)
        except Error as error:
            raise naming(name, error) from None
        if view is None:
            self._do(slow.agoge_job_set_scalar, encode(name), given)
            return
        with owning(view):
            self._do(slow.agoge_job_write, encode(name), view)

    def fetch(self) -> Result:
        """Copies of all the results so far, as a call returns them."""
        self._do(slow.agoge_job_fetch)
        return self._job.use(Job.read_result)

    @property
    def iteration(self) -> int:
        """How many have been done."""
        return int(
            self._job.use(lambda job: quick.agoge_result_get_times(job.result)[0].iterations)
        )

    @property
    def plan(self) -> Plan:
        return self._job.use(Job.read_plan)

    def close(self) -> None:
        """Frees the device's memory now, and not when the run is collected."""
        self._job.close()

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Runnable:
    """What a kernel and a project share. Each method takes the values and options of a call."""

    session: Session
    _settings: Settings
    _names: frozenset[str]  # of its values, which win over options of the same names
    _by_name: Mapping[str, Parameter]

    def _name_arguments(self, arguments: Sequence[object], named: dict[str, object]) -> None:
        raise Error("a project takes its values by name")

    def _make_job(
        self,
        session: Session,
        arguments: Sequence[object],
        named: dict[str, Any],
        options: Collection[str] = JOB_OPTIONS,
    ) -> Job:
        settings = self._settings.copy()
        if "unchecked" not in options:
            settings.set_option("unchecked", "false")
            settings.set_option("as-written", "false")
        spellings = [(name + end, name) for name in options for end in ("", "_")]
        keywords = {key: name for key, name in spellings if key not in self._names}
        unescape_keywords(named, self._names)
        given = {name: named.pop(key) for key, name in keywords.items() if key in named}
        given["select"] = dict(given.get("select") or {})
        unescape_keywords(given["select"], self._names)
        set_job_options(settings, given)
        if arguments:
            self._name_arguments(arguments, named)
        for name, value in named.items():
            try:
                settings.set_value(name, value, self._by_name.get(name))
            except Error as error:
                raise naming(name, error) from None
        return Job(session, settings)

    def _run_as_job(self, arguments: Sequence[object], named: dict[str, Any]) -> Result:
        result = do_once(self._make_job(self.session, arguments, named), Job.run)
        for note in result.diagnostics:
            warnings.warn(str(note), stacklevel=3)
        return result

    def start(self, /, *arguments: object, **named: Any) -> Run:
        """Puts the values on the device, and launches nothing yet."""
        options = [name for name in JOB_OPTIONS if name != "iterations"]
        run = Run(self._make_job(self.session, arguments, named, options), self._by_name)
        try:
            run._do(slow.agoge_job_start)
        except BaseException:
            run.close()
            raise
        return run

    def plan(self, /, *arguments: object, **named: Any) -> Plan:
        """How it would run, and why, as `agoge args` tells."""
        return do_once(self._make_job(self.session, arguments, named), Job.plan)

    def check(self, /, *arguments: object, **named: Any) -> Check:
        """As `agoge check`, in a worker of its own, since it may well crash."""
        return do_once(self._make_job(Session(), arguments, named, CHECK_OPTIONS), Job.check)

    def debug(self, /, *arguments: object, **named: Any) -> Debug:
        """As `agoge debug`, in a worker of its own.

        Also takes `at`, `item`, `probe`, `step`, `iteration`, `launch` and `window`.
        """
        return do_once(self._make_job(Session(), arguments, named, DEBUG_OPTIONS), Job.debug)

    def profile(self, /, *arguments: object, **named: Any) -> Profile:
        """As `agoge profile`."""
        return do_once(self._make_job(self.session, arguments, named), Job.profile)

    def bench(self, /, *arguments: object, **named: Any) -> Bench:
        """As `agoge bench`. Also takes `params`, `versus`, `repeats` and `budget`."""
        return do_once(self._make_job(self.session, arguments, named, BENCH_OPTIONS), Job.bench)


def do_once(job: Job, action: Callable[[Job], Outcome]) -> Outcome:
    try:
        return job.use(action)
    finally:
        job.close()
