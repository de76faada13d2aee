"""Programs and projects."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import element_of, make_plain, owning, type_of, wrap
from ._errors import Diagnostic, Error, checked, encode, naming, read_diagnostics
from ._kernel import Kernel
from ._library import decode, quick, read_list, slow
from ._options import set_job_options, take_options
from ._parameter import InPlace, Parameter, spell, unescape_keywords
from ._resident import Resident
from ._result import Result, add_context, read_arrays, read_grid, read_notes
from ._session import Device, Session, default_session, read_device

PathName = str | os.PathLike[str]


class Program:
    """A built source. Its kernels are attributes, and items: `program["save"]`."""

    def __init__(self, session: Session, settings: int) -> None:
        self.session = session
        self._kernels: dict[str | None, Kernel] = {}
        with session._gate, session._gate.lock:
            self._handle: int = quick.agoge_program_new(session._handle, settings)
            session._gate.own(self, slow.agoge_program_unref, self._handle)
            try:
                checked(slow.agoge_program_build, self._handle)
            except Error as error:
                error.diagnostics, error.log = self._read_messages()
                raise
            messages = self._read_messages()

        self.diagnostics: tuple[Diagnostic, ...] = messages[0]
        self.log: str = messages[1]
        self._signature: int = quick.agoge_program_get_signature(self._handle)
        self._device: int = quick.agoge_program_get_device(self._handle)
        self.device: Device = read_device(self._device)
        self._records = [
            quick.agoge_signature_get_kernel(self._signature, index)[0]
            for index in range(quick.agoge_signature_get_n_kernels(self._signature))
        ]
        self.kernels: tuple[str, ...] = tuple(decode(record.name) for record in self._records)

    def _read_messages(self) -> tuple[tuple[Diagnostic, ...], str]:
        diagnostics = read_diagnostics(quick.agoge_program_get_diagnostics(self._handle))
        return diagnostics, decode(quick.agoge_program_get_log(self._handle))

    def __getitem__(self, name: str | None) -> Kernel:
        if name not in self._kernels:
            key = None if name is None else encode(name)
            record = checked(quick.agoge_signature_find_kernel, self._signature, key)[0]
            with self.session._gate, self.session._gate.lock:
                self._kernels[name] = Kernel(self.session, self._handle, record)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name not in vars(self).get("kernels", ()):
            raise AttributeError(f"there is no kernel '{name}' among {vars(self).get('kernels')}")
        kernel = vars(self)[name] = self[name]
        return kernel

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.kernels})

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernels)

    def __repr__(self) -> str:
        return f"<agoge.{type(self).__name__} {', '.join(self.kernels)} on {self.device.name}>"

    def __call__(self, /, *arguments: object, **named: Any) -> Result:
        """Calls the only kernel."""
        return self[None](*arguments, **named)

    def wait(self) -> str:
        """As `Session.wait`, for this program's session."""
        return self.session.wait()

    def resident(self, value: object, type: Parameter | DTypeLike | None = None) -> Resident:
        """A copy of an array on this program's device, for any program of its session there.

        `type` converts the elements: to a name like "float3", a dtype, or what a parameter takes.
        """
        if isinstance(type, Parameter):
            handle = type._element and type._element.handle
        elif type is None:
            value = make_plain(value)
            handle = type_of(value.dtype)
        elif isinstance(type, str):
            handle = quick.agoge_type_from_name(encode(type))
        else:
            handle = type_of(np.dtype(type).newbyteorder("="))
        if not handle:
            raise Error(f"{type} is not a type of number or vector, or a parameter with a type")
        return Resident(self.session, self._device, element_of(handle), value)

    def save(self, path: PathName) -> None:
        """Writes a .clbin file, which `load` takes in place of the source."""
        with self.session._gate, self.session._gate.lock:
            checked(slow.agoge_program_save_binary, self._handle, encode(path))


@contextmanager
def _owning_settings(handle: int) -> Iterator[int]:
    try:
        yield handle
    finally:
        quick.agoge_settings_free(handle)


def _set_value(settings: int, name: str, value: object) -> None:
    if value is None:
        return
    if (text := spell(value)) is not None:
        quick.agoge_settings_set_value(settings, encode(name), text)
        return
    if isinstance(value, InPlace | Resident):
        raise Error("a project works on copies; give it a plain array, and take its result")
    # A job works in place, so it gets a copy.
    array = make_plain(value)
    with owning(wrap(array)) as given, owning(checked(slow.agoge_array_copy, given)) as copy:
        quick.agoge_settings_set_array(settings, encode(name), copy)


class Project(Program):
    """A .agoge file. Calling it runs all its steps, as `agoge run` does."""

    def __init__(self, session: Session, settings: int) -> None:
        super().__init__(session, settings)
        self._settings: int = quick.agoge_settings_copy(settings)
        session._gate.own(self, quick.agoge_settings_free, self._settings)
        names = read_list(quick.agoge_settings_get_value_names(settings))
        for record in self._records:
            names += [param[0].name for param in record.params[: record.n_params]]
        self._names = frozenset(map(decode, names))

    def __call__(self, /, *arguments: object, **named: Any) -> Result:
        """Arguments override the project's named values, and a kernel's options its options."""
        if arguments:
            raise Error("a project takes its values by name")
        with _owning_settings(quick.agoge_settings_copy(self._settings)) as settings:
            unescape_keywords(named, self._names)
            set_job_options(settings, take_options(named, self._names))
            for name, value in named.items():
                try:
                    _set_value(settings, name, value)
                except Error as error:
                    raise naming(name, error) from None
            with self.session._gate, self.session._gate.lock:
                job = quick.agoge_job_new(self.session._handle, settings)
                try:
                    return _run_job(job)
                finally:
                    slow.agoge_job_free(job)


def _run_job(job: int) -> Result:
    try:
        checked(slow.agoge_job_run, job)
    except Error as error:
        raise add_context(error, quick.agoge_job_get_result(job)) from None
    handle = quick.agoge_job_get_result(job)
    plan = quick.agoge_result_get_plan(handle)
    result = Result(read_arrays(handle))
    result.grid = read_grid(plan) if plan else None
    result.diagnostics = read_notes(handle)
    result.kernel_ms = quick.agoge_result_get_times(handle)[0].kernel_ms
    result.printf = decode(quick.agoge_result_get_printf(handle))
    return result


def _set_options(
    settings: int,
    device: str | Device | None,
    defines: Mapping[str, object] | None,
    include: PathName | Sequence[PathName],
    options: str | None,
) -> None:
    folders = [include] if isinstance(include, str | os.PathLike) else include
    pairs = [("device", device.id if isinstance(device, Device) else device), ("options", options)]
    pairs += [("include", os.fspath(folder)) for folder in folders]
    for name, value in (defines or {}).items():
        spelled = int(value) if isinstance(value, bool | np.bool_) else value
        pairs.append(("define", name if value is None else f"{name}={spelled}"))
    for option, text in pairs:
        if text is not None:
            checked(quick.agoge_settings_set, settings, option.encode(), encode(text))


def load(
    path: PathName,
    *,
    device: str | Device | None = None,
    isolated: bool = True,
    defines: Mapping[str, object] | None = None,
    include: PathName | Sequence[PathName] = (),
    options: str | None = None,
    session: Session | None = None,
) -> Program:
    """Builds a .cl source, a .clbin or a .agoge project.

    `device`, `defines`, `include` and `options` are --device, -D, -I and --options. Without a
    `session`, the program joins its thread's own: isolated, or with `isolated=False` in-process.
    """
    name = encode(path)
    is_project = quick.agoge_is_project_path(name)
    handle = checked(slow.agoge_project_load, name) if is_project else quick.agoge_settings_new()
    with _owning_settings(handle) as settings:
        if not is_project:
            quick.agoge_settings_set_source(settings, name, None)
        _set_options(settings, device, defines, include, options)
        return (Project if is_project else Program)(session or default_session(isolated), settings)


def compile(
    text: str,
    *,
    device: str | Device | None = None,
    isolated: bool = True,
    defines: Mapping[str, object] | None = None,
    include: PathName | Sequence[PathName] = (),
    options: str | None = None,
    session: Session | None = None,
) -> Program:
    """Builds source text, with the options of `load`."""
    if isinstance(text, os.PathLike):
        raise Error("compile takes the text of a source; load takes a path")
    with _owning_settings(quick.agoge_settings_new()) as settings:
        quick.agoge_settings_set_source(settings, b"source.cl", encode(text))
        _set_options(settings, device, defines, include, options)
        return Program(session or default_session(isolated), settings)
