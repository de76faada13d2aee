"""The hosts that Agoge is measured against. Each gives a launch's time by the device's clock.

Both build the text as it is, and launch it with the conventional local size.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from _cuda import make_twin


@dataclass
class Launch:
    """`values` has arrays, NumPy scalars, or the bytes of a local argument as a Python int."""

    source: Path
    kernel: str
    values: dict[str, Any]
    outputs: list[str]
    grid: tuple[int, ...]
    local: tuple[int, ...] | None
    options: list[str] = field(default_factory=list)


def take_median(run: Callable[[], float]) -> float:
    run()
    samples: list[float] = []
    end = time.perf_counter() + 0.3
    while len(samples) < 3 or (len(samples) < 30 and time.perf_counter() < end):
        samples.append(run())
    return statistics.median(samples)


@cache
def open_queue() -> Any:
    context = cl.Context([cl.get_platforms()[0].get_devices()[0]])
    return cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)


def is_gpu() -> bool:
    return bool(open_queue().device.type & cl.device_type.GPU)


def time_opencl(launch: Launch) -> tuple[float, dict[str, Any]]:
    """Seconds, and the outputs. Like `agoge bench`, it starts each launch from the same values."""
    queue = open_queue()
    program = cl.Program(queue.context, launch.source.read_text()).build(launch.options)
    kernel = cl.Kernel(program, launch.kernel)

    def upload(array: Any) -> Any:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(queue.context, flags, hostbuf=array)

    def convert(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return upload(value)
        return cl.LocalMemory(value) if isinstance(value, int) else value

    arguments = {name: convert(value) for name, value in launch.values.items()}
    starts = {name: upload(launch.values[name]) for name in launch.outputs}
    results = {name: np.empty_like(launch.values[name]) for name in launch.outputs}

    def run() -> float:
        for name, start in starts.items():
            cl.enqueue_copy(queue, arguments[name], start)
        event = kernel(queue, launch.grid, launch.local, *arguments.values())
        event.wait()
        return float(event.profile.end - event.profile.start) / 1e9

    run()
    for name, result in results.items():
        cl.enqueue_copy(queue, result, arguments[name])
    # Zeros are outputs alone, and putting them back would only disturb the caches.
    starts = {name: start for name, start in starts.items() if launch.values[name].view("u1").any()}
    return take_median(run), results


def time_cupy(launch: Launch) -> float | None:
    try:
        import cupy
    except ImportError:
        return None
    assert launch.local
    kernel = make_twin(launch.source, launch.kernel)
    values = [cupy.asarray(v) if isinstance(v, np.ndarray) else v for v in launch.values.values()]
    blocks = tuple(size // side for size, side in zip(launch.grid, launch.local, strict=True))

    def run() -> float:
        """The first launch keeps the device busy while the others are queued."""
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        kernel(blocks, launch.local, values)
        start.record()
        kernel(blocks, launch.local, values)
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end)) / 1000

    return take_median(run)
