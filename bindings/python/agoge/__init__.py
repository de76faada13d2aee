"""Call OpenCL kernels with NumPy arrays.

>>> program = agoge.load("add.cl")
>>> program.add(a=[1, 2], b=[10, 20])["c"]
array([11., 22.], dtype=float32)
"""

from ._errors import Diagnostic, Error
from ._job import Run
from ._kernel import Kernel
from ._library import quick as _quick
from ._magic import join_running_shell as _join_running_shell
from ._magic import load_ipython_extension as load_ipython_extension
from ._parameter import InPlace, Parameter, inplace
from ._picture import Picture, draw
from ._profile import Advice, Profile, ProfiledAccess, ProfiledKernel, ProfiledLine
from ._program import Program, Project, compile, load
from ._reports import Argument, Bench, Check, Finding, Plan, Step, StepTiming, Timing
from ._resident import Resident
from ._result import Grid, Result
from ._session import Device, Session, devices
from ._trace import Access, Debug, Trace, TraceStep, Writer

__version__: str = _quick.agoge_get_version().decode()

__all__ = [
    "Access",
    "Advice",
    "Argument",
    "Bench",
    "Check",
    "Debug",
    "Device",
    "Diagnostic",
    "Error",
    "Finding",
    "Grid",
    "InPlace",
    "Kernel",
    "Parameter",
    "Picture",
    "Plan",
    "Profile",
    "ProfiledAccess",
    "ProfiledKernel",
    "ProfiledLine",
    "Program",
    "Project",
    "Resident",
    "Result",
    "Run",
    "Session",
    "Step",
    "StepTiming",
    "Timing",
    "Trace",
    "TraceStep",
    "Writer",
    "compile",
    "devices",
    "draw",
    "inplace",
    "load",
]

# Tracebacks and pickles then have the public names, whichever file holds a class.
for _name in __all__:
    globals()[_name].__module__ = __name__

_join_running_shell()
