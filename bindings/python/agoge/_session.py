"""Sessions, which own the worker process and everything on a device."""

import atexit
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, byref, c_bool, c_char_p, c_void_p
from dataclasses import dataclass
from typing import Any

from . import _records as records
from ._errors import Error, checked, take_error
from ._library import as_pointer, decode, quick, read_list, slow

IN_PROCESS = 1


@dataclass(frozen=True)
class Device:
    """`id` is what selects it, such as "0:0"; `type` is "cpu", "gpu", "accelerator" or "other"."""

    id: str
    type: str
    name: str
    platform: str
    driver_version: str


def read_device(handle: int) -> Device:
    record = records.Device.from_address(handle)
    return Device(
        f"{record.platform_index}:{record.index}",
        decode(quick.agoge_device_type_get_name(record.type)),
        decode(record.name),
        decode(record.platform_name),
        decode(record.driver_version),
    )


def _watch_signals(raised: list[BaseException]) -> Iterator[bool]:
    """Signal handlers run when this resumes. A function would meet them before its `try`."""
    while True:
        try:
            while True:
                yield bool(raised) and _is_main_thread()
        except GeneratorExit:
            return
        except BaseException as error:
            raised.append(error)


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class Gate:
    """Lets one thread at a time into a session, and raises what a signal handler raised in there.

    Write `with gate, gate.lock`: Ctrl-C could leave a lock held that Python code had taken.
    """

    def __init__(self) -> None:
        self.lock: Any = threading.RLock()  # for its _is_owned()
        self._unused: deque[tuple[Callable[[Any], None], object]] = deque()
        self._raised: list[BaseException] = []
        watcher = _watch_signals(self._raised)
        next(watcher)
        self.stop_func = CFUNCTYPE(c_bool)(watcher.__next__)
        _gates.add(self)

    def __enter__(self) -> None:
        if self.lock._is_owned():
            raise Error("a session cannot be used from within one of its own calls")

    def __exit__(self, *_: object) -> None:
        if self._unused:
            self._tidy()
        if self._raised and _is_main_thread():
            raised = self._raised[-1]
            self._raised.clear()
            raise raised from None

    def own(self, owner: object, release: Callable[[Any], None], handle: object) -> None:
        """Releases the handle once its owner is collected."""
        # At exit, a daemon thread may still be using it, and workers end by themselves.
        weakref.finalize(owner, self._discard, release, handle).atexit = False

    def _discard(self, release: Callable[[Any], None], handle: object) -> None:
        # The collector runs in any thread and at any time, so it must not wait for the lock.
        self._unused.append((release, handle))
        self._tidy()

    def _tidy(self) -> None:
        while self._unused and not self.lock._is_owned():
            try:
                if not self.lock.acquire(blocking=False) or not self._unused:
                    return
                release, handle = self._unused.popleft()
                release(handle)
            finally:
                if self.lock._is_owned():
                    self.lock.release()


_gates: "weakref.WeakSet[Gate]" = weakref.WeakSet()


def _reopen_gates() -> None:
    for gate in _gates:
        gate.lock = threading.RLock()


os.register_at_fork(after_in_child=_reopen_gates)


class Session:
    """A worker process, or with `isolated=False` this process, and all that it holds on devices.

    Threads may share a session, but their calls then take turns. It ends when it and all that was
    made from it have been collected.
    """

    def __init__(self, *, isolated: bool = True) -> None:
        self.isolated = isolated
        self._gate = Gate()
        self._handle: int = quick.agoge_session_new(0 if isolated else IN_PROCESS)
        quick.agoge_session_set_stop_func(self._handle, self._gate.stop_func, None)
        self._gate.own(self, slow.agoge_session_unref, self._handle)
        self._printed, self._failure = c_char_p(), c_void_p()
        self._wait_arguments = as_pointer(self._handle), byref(self._printed), byref(self._failure)
        if not isolated:
            _in_process.add(self)

    def wait(self) -> str:
        """Waits for all queued calls, and returns what they have printed since the last wait."""
        gate = self._gate
        with gate, gate.lock:
            # Ctrl-C may have left a failure unraised. Its arrays are lost, so it still shows.
            if self._failure:
                take_error(self._failure)
            has_run = slow.agoge_session_wait(*self._wait_arguments)
            printed = ""
            if self._printed:
                printed = decode(self._printed.value)
                quick.g_free(self._printed)
            if has_run:
                return printed
            error = take_error(self._failure)
            error.printf = printed
            raise error

    def devices(self) -> list[Device]:
        with self._gate, self._gate.lock:
            handles = checked(slow.agoge_session_get_devices, self._handle)
            return [read_device(one) for one in read_list(handles)]

    def __reduce__(self) -> Any:
        raise TypeError("what is on a device cannot be pickled or copied; load the program again")


_in_process: "weakref.WeakSet[Session]" = weakref.WeakSet()


@atexit.register
def _finish_queued_calls() -> None:
    """A driver that is unloaded while its kernels run can crash."""
    for session in list(_in_process):
        if session._gate.lock.acquire(blocking=False):
            session._gate.lock.release()
            session.wait()


_defaults = threading.local()


def default_session(isolated: bool) -> Session:
    """Each thread has one of each kind."""
    sessions: dict[bool, Session] = vars(_defaults).setdefault("sessions", {})
    if isolated not in sessions:
        sessions[isolated] = Session(isolated=isolated)
    return sessions[isolated]


def devices() -> list[Device]:
    """Every OpenCL device of this machine."""
    return default_session(isolated=True).devices()
