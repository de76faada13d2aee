"""Programs and projects."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import element_of, make_plain, type_of
from ._errors import Diagnostic, Error, checked, encode, read_diagnostics
from ._job import Job, Runnable, do_once
from ._kernel import Kernel
from ._library import decode, quick, read_list, slow
from ._parameter import Parameter
from ._resident import Resident
from ._result import Result
from ._session import Device, Session, default_session, read_device
from ._settings import Settings

PathName = str | os.PathLike[str]


class Program:
    """A built source. Its kernels are attributes, and items: `program["save"]`."""

    def __init__(self, session: Session, settings: Settings) -> None:
        self.session = session
        self._settings = settings
        self._kernels: dict[str | None, Kernel] = {}
        with session._gate, session._gate.lock:
            self._handle: int = quick.agoge_program_new(session._handle, settings.handle)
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
                self._kernels[name] = Kernel(self.session, self._handle, record, self._settings)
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


class Project(Program, Runnable):
    """A .agoge file. Calling it runs all its steps, as `agoge run` does."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session, settings)
        parameters = do_once(Job(session, settings), Job.list_parameters)
        self._by_name = {one.name: one for one in parameters}
        names = read_list(quick.agoge_settings_get_value_names(settings.handle))
        self._names = frozenset([*map(decode, names), *self._by_name])

    def __call__(self, /, *arguments: object, **named: Any) -> Result:
        """Arguments override the project's named values, and a kernel's options its options."""
        return self._run_as_job(arguments, named)


def _set_options(
    settings: Settings,
    device: str | Device | None,
    defines: Mapping[str, object] | None,
    include: PathName | Sequence[PathName],
    options: str | None,
    unchecked: bool,
    as_written: bool,
) -> None:
    folders = [include] if isinstance(include, str | os.PathLike) else include
    pairs = [("device", device.id if isinstance(device, Device) else device), ("options", options)]
    pairs += [("include", os.fspath(folder)) for folder in folders]
    pairs.append(("unchecked", "true" if unchecked else None))
    pairs.append(("as-written", "true" if as_written else None))
    for name, value in (defines or {}).items():
        spelled = int(value) if isinstance(value, bool | np.bool_) else value
        pairs.append(("define", name if value is None else f"{name}={spelled}"))
    for option, text in pairs:
        if text is not None:
            settings.set_option(option, text)


def load(
    path: PathName,
    *,
    device: str | Device | None = None,
    isolated: bool = True,
    defines: Mapping[str, object] | None = None,
    include: PathName | Sequence[PathName] = (),
    options: str | None = None,
    unchecked: bool = False,
    as_written: bool = False,
    session: Session | None = None,
) -> Program:
    """Builds a .cl source, a .clbin or a .agoge project.

    `device`, `defines`, `include`, `options`, `unchecked` and `as_written` are --device, -D, -I,
    --options, --unchecked and --as-written. Without a `session`, the program joins its thread's
    own: isolated, or with `isolated=False` in-process.
    """
    name = encode(path)
    is_project = quick.agoge_is_project_path(name)
    handle = checked(slow.agoge_project_load, name) if is_project else quick.agoge_settings_new()
    settings = Settings(handle)
    if not is_project:
        quick.agoge_settings_set_source(handle, name, None)
    _set_options(settings, device, defines, include, options, unchecked, as_written)
    return (Project if is_project else Program)(session or default_session(isolated), settings)


def compile(
    text: str,
    *,
    device: str | Device | None = None,
    isolated: bool = True,
    defines: Mapping[str, object] | None = None,
    include: PathName | Sequence[PathName] = (),
    options: str | None = None,
    unchecked: bool = False,
    as_written: bool = False,
    session: Session | None = None,
) -> Program:
    """Builds source text, with the options of `load`."""
    if isinstance(text, os.PathLike):
        raise Error("compile takes the text of a source; load takes a path")
    settings = Settings(quick.agoge_settings_new())
    quick.agoge_settings_set_source(settings.handle, b"source.cl", encode(text))
    _set_options(settings, device, defines, include, options, unchecked, as_written)
    return Program(session or default_session(isolated), settings)
