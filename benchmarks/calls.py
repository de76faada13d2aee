"""The cost of a call, beside a hand-written C host, CuPy, PyOpenCL and NumPy.

Resident and huge arrays go to the strongest device, and the rest to the CPU.
"""

import importlib
import statistics
import subprocess
from collections.abc import Callable
from typing import Any

import agoge
import numpy as np
from _measure import BUILD, EXAMPLES, Row, print_table, time_in_turns
from numpy.typing import NDArray

Floats = NDArray[np.float32]

ADD = EXAMPLES / "add.cl"
SMALL, LARGE, POINTS = 1024, 1_000_000, 4096
HUGE = 256 * 2**20 // 4
IN_A_ROW = 100
PROCESSES = 9
CUDA_ADD = """extern "C" __global__ void add(const float *a, const float *b, float *c)
{ int i = blockIdx.x * blockDim.x + threadIdx.x; c[i] = a[i] + b[i]; }"""
RANDOM = np.random.default_rng(0)


def time_c(length: int, rounds: int, repeats: int, *device: str) -> dict[str, float]:
    """The median of several processes, since each settles on its own placing of threads."""
    command = [str(word) for word in (BUILD / "calls-host", ADD, length, rounds, repeats, *device)]
    outputs = [subprocess.check_output(command, text=True) for _ in range(PROCESSES)]
    runs = [dict(map(str.split, output.splitlines())) for output in outputs]
    return {name: statistics.median(float(run[name]) for run in runs) for name in runs[0]}


def add_with_pyopencl(a: Floats, b: Floats) -> Callable[[], Floats] | None:
    """As lean as PyOpenCL gets: it keeps its kernel and buffers, and blocks only to read."""
    try:
        cl: Any = importlib.import_module("pyopencl")
    except ImportError:
        return None
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    context = cl.Context([next(one for one in devices if one.type & cl.device_type.CPU)])
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, ADD.read_text()).build(), "add")
    buffers = [cl.Buffer(context, cl.mem_flags.READ_WRITE, a.nbytes) for _ in range(3)]

    def add() -> Floats:
        c = np.empty_like(a)
        # An event that is dropped waits for its copy.
        writes = [
            cl.enqueue_copy(queue, buffers[0], a, is_blocking=False),
            cl.enqueue_copy(queue, buffers[1], b, is_blocking=False),
        ]
        kernel(queue, a.shape, None, *buffers)
        cl.enqueue_copy(queue, c, buffers[2])
        del writes
        return c

    return add


def compare_small_calls() -> None:
    c = time_c(SMALL, rounds=60, repeats=20)
    rows = [
        Row("C, in-process", c["in-process"], "C host", c["host"], 1.05),
        Row("C, isolated", c["isolated"], "C host", c["host"], 1.5),
        Row("C, in-process", c["in-process"], "bare launch", c["host-in-place"]),
        Row("C, in-process, copy-host", c["copy-host"], "C host", c["host"]),
    ]

    a, b = RANDOM.random((2, SMALL), np.float32)
    near, far = (agoge.load(ADD, device="cpu", isolated=choice) for choice in (False, True))
    if peer := add_with_pyopencl(a, b):
        cases = {
            "near": lambda: near.add(a=a, b=b)["c"],
            "far": lambda: far.add(a=a, b=b)["c"],
            "peer": peer,
        }
        assert all(np.array_equal(case(), a + b) for case in cases.values())
        times = time_in_turns(cases, rounds=400, repeats=20)
        rows.append(Row("Python, in-process", times["near"], "PyOpenCL", times["peer"], 1))
        rows.append(Row("Python, isolated", times["far"], "PyOpenCL", times["peer"]))
    print_table(f"Add {SMALL} floats", rows)


def compare_large_calls() -> None:
    c = time_c(LARGE, rounds=4, repeats=5)
    rows = [
        Row("in-process, use-host", c["in-process"], "copy-host", c["copy-host"]),
        Row("in-process, use-host", c["in-process"], "C host", c["host"]),
        Row("isolated", c["isolated"], "C host", c["host"]),
    ]
    print_table(f"Add {LARGE:,} floats", rows)


def compare_distances() -> None:
    points = RANDOM.random((POINTS, 2), np.float32)
    x, y = points.T.copy()
    source = EXAMPLES / "distances.cl"
    near, far = (agoge.load(source, device="cpu", isolated=choice) for choice in (False, True))
    cases: dict[str, Callable[[], Floats]] = {
        "in-process": lambda: near.distances(points)["matrix"],
        "isolated": lambda: far.distances(points)["matrix"],
        "NumPy": lambda: np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2),
    }
    assert all(np.allclose(case(), cases["NumPy"](), atol=1e-6) for case in cases.values())
    times = time_in_turns(cases, rounds=9)
    rows = [Row(name, times[name], "NumPy", times["NumPy"]) for name in ("in-process", "isolated")]
    print_table(f"Distances of {POINTS} points, from Python", rows)


def add_with_cupy(a: Floats, b: Floats, count: int) -> Callable[[], object] | None:
    """A raw kernel, which is CuPy's cheapest launch."""
    try:
        cupy: Any = importlib.import_module("cupy")
    except ImportError:
        return None
    kernel = cupy.RawKernel(CUDA_ADD, "add")
    arrays = cupy.asarray(a), cupy.asarray(b), cupy.zeros(len(a), "float32")
    grid, wait = (len(a) // 256,), cupy.cuda.Stream.null.synchronize

    def add() -> None:
        for _ in range(count):
            kernel(grid, (256,), arrays)
        wait()

    add()
    assert np.array_equal(arrays[2].get(), a + b)
    return add


def add_resident(
    program: agoge.Program, a: Floats, b: Floats, count: int, is_queued: bool
) -> Callable[[], object]:
    x, y, sums = (program.resident(array) for array in (a, b, np.zeros_like(a)))

    def queue() -> None:
        for _ in range(count):
            program.add.queue(x, y, sums)
        program.wait()

    def run() -> None:
        for _ in range(count):
            program.add(x, y, sums)

    add = queue if is_queued else run
    add()
    assert np.array_equal(sums.read(), a + b)
    return add


def compare_resident_calls() -> None:
    programs = {"in-process": agoge.load(ADD, isolated=False), "isolated": agoge.load(ADD)}
    device = programs["isolated"].device
    c = time_c(SMALL, 30, 20, device.id)
    rows = []
    for name, goal in ("in-process", 1.25), ("isolated", 2):
        rows.append(Row(f"C, {name}, queued", c[f"{name}-queued"], "C host", c["host"], goal))
        rows.append(Row(f"C, {name}, run and timed", c[name], "C host", c["host"], goal))

    a, b = RANDOM.random((2, SMALL), np.float32)
    for count in 1, IN_A_ROW:
        cases = {
            f"{name}, {count} {how}": add_resident(program, a, b, count, how == "queued")
            for name, program in programs.items()
            for how in ("queued", "run and timed")
        }
        cupy = add_with_cupy(a, b, count) if "NVIDIA" in device.name else None
        times = time_in_turns(cases | ({"CuPy": cupy} if cupy else {}), rounds=20, repeats=5)
        peer = ("CuPy", times["CuPy"]) if cupy else (f"{count} by the C host", count * c["host"])
        for name in cases:
            aim = 1.5 if cupy and count > 1 and "queued" in name else None
            rows.append(Row(f"Python, {name}", times[name], *peer, aim))
    print_table(f"Add {SMALL} resident floats and wait, on {device.name}", rows)


def compare_huge_calls() -> None:
    a, b = RANDOM.random((2, HUGE), np.float32)
    near, far = (agoge.load(ADD, isolated=choice) for choice in (False, True))
    cases: dict[str, Callable[[], Floats]] = {
        "near": lambda: near.add(a, b)["c"],
        "far": lambda: far.add(a, b)["c"],
    }
    assert all(np.array_equal(case(), a + b) for case in cases.values())
    times = time_in_turns(cases, rounds=5, repeats=2)
    row = Row("Python, isolated", times["far"], "in-process", times["near"], 1.5)
    print_table(f"Add arrays of 256 MiB, on {far.device.name}", [row])


if __name__ == "__main__":
    compare_small_calls()
    compare_large_calls()
    compare_distances()
    compare_resident_calls()
    compare_huge_calls()
