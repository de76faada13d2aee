"""Arrays that stay on a device."""

from typing import Any

import numpy as np

from ._arrays import Array, Element, Sizes, address_of, to_shape
from ._errors import Error, checked
from ._library import slow
from ._session import Session


class Resident:
    """An array on a device, which kernels change in place. `Program.resident` makes one."""

    def __init__(self, session: Session, device: int, element: Element, value: object) -> None:
        held = element.hold(value)
        self.session = session
        self._element = element
        self._shape = element.shape_of(held)
        layout = element.handle, to_shape(self._shape)
        with session._gate, session._gate.lock:
            self._handle: int = checked(
                slow.agoge_resident_new, session._handle, device, *layout, address_of(held)
            )
            session._gate.own(self, slow.agoge_resident_unref, self._handle)

    @property
    def shape(self) -> Sizes:
        return self._shape + ((3,) if self._element.is_padded else self._element.axis)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element.dtype

    @property
    def is_lost(self) -> bool:
        """True after a crash, a timeout, Ctrl-C or a failed queued call, until the next `write`."""
        with self.session._gate, self.session._gate.lock:
            return bool(slow.agoge_resident_is_lost(self._handle))

    def read(self) -> Array:
        """A copy of the contents."""
        held = self._element.allocate(self._shape)
        with self.session._gate, self.session._gate.lock:
            checked(slow.agoge_resident_read, self._handle, address_of(held), held.nbytes)
        return self._element.show(held)

    def write(self, value: object) -> None:
        """Replaces the contents with an array of the same shape."""
        held = self._element.hold(value)
        if self._element.shape_of(held) != self._shape:
            shape = self._element.show(held).shape
            raise Error(f"the resident array has the shape {self.shape}, not {shape}")
        with self.session._gate, self.session._gate.lock:
            checked(slow.agoge_resident_write, self._handle, address_of(held), held.nbytes)

    def __array__(self, dtype: np.dtype[Any] | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a resident array can only be read as a copy")
        return np.asarray(self.read(), dtype)

    def __repr__(self) -> str:
        return f"<agoge.Resident {self._shape} of {self._element.name}>"
