"""Failures, and the messages that come with them."""

import os
from collections.abc import Callable
from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import Any

from . import _records as records
from ._library import decode, quick


@dataclass(frozen=True)
class Diagnostic:
    """A message about a source. An unknown part of its place is empty or 0."""

    severity: str
    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    code: str | None = None
    argument: str | None = None
    index: int | None = None
    remedy: str | None = None

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line, self.column) if part)
        return f"{place} {self.severity}: {self.message}".lstrip()


class Error(Exception):
    """Any failure of a build or a call.

    `status` is as in the command's JSON reports, such as "build-error" or "crashed". `cl_status` is
    the OpenCL code behind it, or 0. `log` is the driver's build log, and `printf` is what the
    kernel had printed. `argument`, `index` and `remedy` are None where they do not apply.
    """

    def __init__(self, message: str, status: str = "input-error", cl_status: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.cl_status = cl_status
        self.argument: str | None = None
        self.index: int | None = None
        self.remedy: str | None = None
        self.diagnostics: tuple[Diagnostic, ...] = ()
        self.log = ""
        self.printf = ""

    def __str__(self) -> str:
        shown = self.diagnostics if self.status == "build-error" else ()
        return "\n".join([self.message, *map(str, shown)])


def naming(name: str, error: Error) -> Error:
    """The error, as one of an argument."""
    named = Error(f"argument '{name}': {error.message}", error.status)
    named.argument, named.remedy = name, "value"
    return named


def _read_diagnostic(record: records.Diagnostic) -> Diagnostic:
    return Diagnostic(
        decode(quick.agoge_severity_get_name(record.severity)),
        decode(record.message),
        os.fsdecode(record.place.file or b""),
        record.place.line,
        record.place.column,
        decode(record.code) or None,
        decode(record.argument) or None,
        record.index if record.has_index else None,
        decode(record.remedy) or None,
    )


def read_diagnostics(handle: int, first: int = 0) -> tuple[Diagnostic, ...]:
    places = range(first, quick.agoge_diagnostics_get_count(handle))
    return tuple(_read_diagnostic(quick.agoge_diagnostics_get(handle, i)[0]) for i in places)


def take_error(handle: c_void_p) -> Error:
    """Frees a GError, and empties `handle`."""
    assert handle.value
    facts = _read_diagnostic(quick.agoge_error_to_diagnostic(handle))
    assert facts.code
    error = Error(facts.message, facts.code, quick.agoge_error_get_cl_status(handle))
    error.argument, error.index, error.remedy = facts.argument, facts.index, facts.remedy
    if facts.file:
        error.diagnostics = (facts,)
    address, handle.value = handle.value, None
    quick.g_error_free(address)
    return error


def checked(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls a function that takes a GError last."""
    failure = c_void_p()
    result = function(*arguments, byref(failure))
    if failure:
        raise take_error(failure)
    return result


def encode(text: str | os.PathLike[str]) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise Error("text cannot hold a NUL character")
    return data
