"""Calling one kernel."""

import struct
import warnings
from collections.abc import Mapping, Sequence
from ctypes import byref, c_void_p
from typing import Any

import numpy as np

from . import _records as records
from ._arrays import Array, Sizes, address_of, element_of, from_shape, type_of
from ._errors import Diagnostic, Error, checked, encode, naming, take_error
from ._job import Runnable
from ._library import as_pointer, decode, quick, slow
from ._options import OPTIONS, GridSizes, set_call_options, take_options
from ._parameter import InPlace, Parameter, unescape_keywords
from ._repeat import Repeat
from ._resident import Resident
from ._result import Grid, Result, add_context, read_arrays, read_grid, read_notes
from ._session import Session
from ._settings import Settings
from ._words import Form, make_form

_call_again = slow.agoge_call_repeat
_run_words = slow.agoge_call_run_words
_queue_words = slow.agoge_call_queue_words
_QUEUED = Result()  # stands for the result that a queued call does not have


class _Plan:
    """What Python needs of an AgogePlan."""

    def __init__(self, handle: int, parameters: Sequence[Parameter], result: int) -> None:
        self.handle = handle
        self.grid: Grid = read_grid(handle)
        self.notes: tuple[Diagnostic, ...] = read_notes(result)
        self.buffers: list[tuple[str, bytes, Sizes, np.dtype[Any]]] = []
        self.padded: list[str] = []
        self.has_images = False
        for index, parameter in enumerate(parameters):
            argument = quick.agoge_plan_get_argument(handle, index)[0]
            element = parameter._element
            if argument.is_result and element:
                shape = from_shape(argument.shape) + element.axis
                self.buffers.append((parameter.name, parameter._key, shape, element.dtype))
                self.padded += [parameter.name] * element.is_padded
            self.has_images |= argument.is_result and parameter.kind == "image"


def _store(array: Array, value: Array) -> Array:
    """Copies a result into a caller's array of another type or layout."""
    if array.dtype.kind == "c":
        array[...] = (value[..., 0] + 1j * value[..., 1]).reshape(array.shape)
    else:
        element = element_of(type_of(array.dtype.newbyteorder("=")))
        array[...] = element.hold(value).reshape(array.shape)
    return array


class Kernel(Runnable):
    """A kernel of a program. Call it with its arguments, by name or by position."""

    def __init__(
        self, session: Session, program: int, record: records.Kernel, settings: Settings
    ) -> None:
        self.name = decode(record.name)
        self.parameters = tuple(Parameter(one[0]) for one in record.params[: record.n_params])
        self.session = session
        self._record = record
        self._settings = settings.copy()
        self._settings.set_option("kernel", self.name)
        self._by_name = {parameter.name: parameter for parameter in self.parameters}
        self._call: int = slow.agoge_call_new(program, record.name)
        session._gate.own(self, slow.agoge_call_free, self._call)
        self._pointer = as_pointer(self._call)
        self._result: int = quick.agoge_call_get_result(self._call)
        self._times = quick.agoge_result_get_times(self._result)[0]
        self._plan: _Plan | None = None
        # This reference keeps the plan's address from being reused by another.
        self._kept_plan = c_void_p()
        session._gate.own(self, quick.agoge_plan_unref, self._kept_plan)
        self._repeat: Repeat | None = None
        self._forms: dict[tuple[object, ...], Form | None] = {}  # by the types, then the names
        self._names = frozenset(self._by_name)
        self._is_bound = False
        self._failure = c_void_p()
        self._failure_address = byref(self._failure)

    def __repr__(self) -> str:
        return f"<agoge.Kernel {self.name}({', '.join(self._by_name)})>"

    def __call__(self, /, *arguments: object, **named: Any) -> Result:
        """Also takes the options of `run`, except those whose names the kernel has too."""
        if self._forms and (result := self._use_words(False, arguments, named)) is not None:
            return result
        if "select" in named and "select" not in self._names:
            return self._run_as_job(arguments, named)
        given = named.copy()
        result = self._run(given, self._sort_arguments(arguments, given))
        if not result:
            self._learn_form(arguments, named)
        return result

    def queue(self, /, *arguments: object, **named: Any) -> None:
        """Starts a call on resident arrays, and does not wait for it. See `Session.wait`."""
        if self._use_words(True, arguments, named) is not None:
            return
        given = named.copy()
        self._run(given, self._sort_arguments(arguments, given), is_queued=True)
        self._learn_form(arguments, named)

    def _use_words(
        self, is_queued: bool, arguments: Sequence[object], named: Mapping[str, object]
    ) -> Result | None:
        """None, with nothing done, if the arguments are of a new kind or need a new plan."""
        values = (*arguments, *named.values()) if named else arguments
        form = self._forms.get((*map(type, values), *named))
        gate = self.session._gate
        if not form or gate.lock._is_owned():
            return None
        roles, pack = form
        try:
            words = pack(*[one._handle if type(one) is Resident else one for one in values])
            with gate.lock:
                if self._is_bound or self._failure or not self._plan:
                    return None
                if is_queued:
                    if _queue_words(self._pointer, roles, words, self._failure_address):
                        return _QUEUED
                elif _run_words(self._pointer, roles, words, self._failure_address):
                    return self._describe(Result())
                if self._failure:
                    raise add_context(take_error(self._failure), self._result)
                return None
        except (struct.error, OverflowError):
            return None
        finally:
            # This is `with gate`, at a fraction of its cost.
            if gate._unused or gate._raised:
                gate.__exit__()

    def _learn_form(self, arguments: Sequence[object], named: Mapping[str, object]) -> None:
        values = (*arguments, *named.values())
        key = (*map(type, values), *named)
        if key not in self._forms:
            names = [*list(self._by_name)[: len(arguments)], *named]
            self._forms[key] = make_form(self._by_name, names, values)

    def _sort_arguments(
        self, arguments: Sequence[object], named: dict[str, Any]
    ) -> dict[str, Any] | None:
        """Leaves all of the kernel's arguments in `named`, and returns the options."""
        options = None
        if not self._names.issuperset(named):
            unescape_keywords(named, self._names)
            options = take_options(named, self._names)
        if arguments:
            self._name_arguments(arguments, named)
        return options

    def _name_arguments(self, arguments: Sequence[object], named: dict[str, object]) -> None:
        if len(arguments) > len(self.parameters):
            most = len(self.parameters)
            raise Error(f"kernel '{self.name}' has {most} parameters, not {len(arguments)}")
        for parameter, value in zip(self.parameters, arguments, strict=False):
            if parameter.name in named:
                raise Error(f"argument '{parameter.name}' is given twice")
            named[parameter.name] = value

    def run(
        self,
        arguments: Mapping[str, object],
        *,
        global_size: GridSizes | None = None,
        local_size: GridSizes | None = None,
        global_offset: GridSizes | None = None,
        iterations: int | None = None,
        timeout: float | None = None,
        memory: Mapping[str, str] | None = None,
    ) -> Result:
        """Sizes have x first, `timeout` is in seconds, and `memory` has flags as for --memory."""
        options = global_size, local_size, global_offset, iterations, timeout, memory
        return self._run(arguments, dict(zip(OPTIONS, options, strict=True)))

    def _run(
        self,
        arguments: Mapping[str, object],
        options: dict[str, Any] | None,
        is_queued: bool = False,
    ) -> Result:
        gate = self.session._gate
        with gate, gate.lock:
            if self._is_bound or self._failure:
                self._reset()  # Ctrl-C cut the last one short
            try:
                self._is_bound = True
                if options:
                    set_call_options(self._call, options)
                if not is_queued and (repeat := self._repeat):
                    held: list[object] = []
                    result = repeat.prepare(self._call, arguments, held)
                    if result is not None and _call_again(
                        self._call, repeat.inputs, repeat.targets, self._failure_address
                    ):
                        return self._describe(result)
                    if self._failure:
                        raise add_context(take_error(self._failure), self._result)
                    self._repeat = None
                bound = self._bind(arguments)
                plan = self._get_plan()
                if not is_queued:
                    return self._launch(arguments, bound, plan)
                checked(slow.agoge_call_queue, self._call)
                return _QUEUED
            finally:
                self._reset()

    def _reset(self) -> None:
        quick.agoge_call_reset(self._call)
        if self._failure:
            take_error(self._failure)
        self._is_bound = False

    def _bind(self, arguments: Mapping[str, object]) -> dict[str, object]:
        held = {}
        for name, value in arguments.items():
            if name not in self._by_name:
                checked(quick.agoge_kernel_find_param, byref(self._record), encode(name))
            held[name] = self._by_name[name]._bind(self._call, value)
        return held

    def _adopt_plan(self, handle: int) -> _Plan:
        previous = self._kept_plan.value
        self._kept_plan.value = quick.agoge_plan_ref(handle)
        quick.agoge_plan_unref(previous)
        plan = self._plan = _Plan(handle, self.parameters, self._result)
        for note in plan.notes:
            warnings.warn(str(note), stacklevel=5)
        return plan

    def _get_plan(self) -> _Plan:
        # Ctrl-C must not leave an older plan here than the library has.
        plan, self._plan = self._plan, None
        handle = slow.agoge_call_plan(self._call, self._failure_address)
        if not handle:
            raise take_error(self._failure)
        if plan and plan.handle == handle:
            self._plan = plan
            return plan
        self._repeat = None
        return self._adopt_plan(handle)

    def _launch(self, arguments: Mapping[str, object], held: dict[str, Any], plan: _Plan) -> Result:
        result = Result()
        is_plain = not plan.has_images and not plan.padded
        for name, key, shape, dtype in plan.buffers:
            given = arguments.get(name)
            if given is None or not isinstance(given, Resident | InPlace):
                array = np.empty(shape, dtype)
            elif isinstance(given, Resident):
                continue
            elif held[name] is given.array:
                array = given.array
            else:
                array, is_plain = np.empty(shape, dtype), False
            result[name] = array
            quick.agoge_call_set_target(self._call, key, address_of(array), array.nbytes)
        if not slow.agoge_call_run(self._call, self._failure_address):
            raise add_context(take_error(self._failure), self._result)
        if not is_plain:
            self._convert_back(result, plan, arguments)
        elif not any(isinstance(value, InPlace) for value in arguments.values()):
            self._repeat = self._remember(arguments, held, result)
        return self._describe(result)

    def _remember(
        self, arguments: Mapping[str, object], held: dict[str, Any], result: Result
    ) -> Repeat:
        repeat = Repeat(len(self.parameters))
        repeat.count = len(arguments)
        for name, value in arguments.items():
            parameter = self._by_name[name]
            if type(value) is np.ndarray and held[name] is value and parameter.kind == "buffer":
                repeat.arrays.append((name, parameter._index, value.dtype, value.shape))
            else:
                repeat.others.append((name, type(value), parameter._bind))
        for name, array in result.items():
            repeat.outputs.append((name, self._by_name[name]._index, array.dtype, array.shape))
        return repeat

    def _describe(self, result: Result) -> Result:
        plan = self._plan
        assert plan
        result.grid = plan.grid
        result.diagnostics = read_notes(self._result) if plan.has_images else plan.notes
        result.kernel_ms = self._times.kernel_ms
        is_captured = self.session.isolated
        result.printf = decode(quick.agoge_result_get_printf(self._result)) if is_captured else ""
        return result

    def _convert_back(self, result: Result, plan: _Plan, arguments: Mapping[str, object]) -> None:
        result.update(read_arrays(self._result))
        for name, array in result.items():
            given = arguments.get(name)
            if name in plan.padded:
                array = result[name] = array[..., :3].copy()
            if isinstance(given, InPlace) and given.array is not array:
                try:
                    result[name] = _store(given.array, array)
                except Error as error:
                    raise naming(name, error) from None
