"""What the convenience of `agoge run` costs: start-up, memory, transfers and --watch."""

import ctypes
import importlib.util
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from _measure import BUILD, EXAMPLES, Row, print_table, time_in_turns

AGOGE = str(BUILD / "agoge")
GIB = 1 << 30
ADD = [AGOGE, "run", str(EXAMPLES / "add.cl"), "a=ones:1024", "b=ones:1024"]
CHECK_ALL = ["env", "AGOGE_CHECK_ALL=1"]  # as if no access could be proven
PYOPENCL = f"""
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
c = np.ones(1024, np.float32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=c) for _ in range(3)]
source = open({str(EXAMPLES / "add.cl")!r}).read()
cl.Program(context, source).build().add(queue, c.shape, None, *buffers)
cl.enqueue_copy(queue, c, buffers[2])
assert c[-1] == 2
"""
EDITED = """kernel void add(global const float *a, global const float *b, global float *c)
{{ size_t i = get_global_id(0); c[i] = a[i] + b[i] + {}; }}
"""
TRANSFERS = """kernel void flip(global const uint *data, /*out*/ global uint *out)
{ out[get_global_id(0)] = ~data[get_global_id(0)]; }
"""


def run(command: Sequence[str], cache: Path) -> str:
    env = os.environ | {"XDG_CACHE_HOME": str(cache), "CUDA_CACHE_PATH": str(cache)}
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure_start(folder: Path, host: str) -> list[Row]:
    commands = {"agoge": ADD, "C": [host, "add"]}
    fresh = (folder / f"cold-{i}" for i in itertools.count())

    def run_cold(command: Sequence[str]) -> None:
        run(command, next(fresh))

    cold_commands = commands | {"checked": CHECK_ALL + ADD}
    cold = time_in_turns({n: partial(run_cold, c) for n, c in cold_commands.items()}, 7)
    if importlib.util.find_spec("pyopencl"):
        commands["PyOpenCL"] = [sys.executable, "-c", PYOPENCL]
    warm = time_in_turns({n: partial(run, c, folder) for n, c in commands.items()}, 9, 3)

    rows = [Row("warm run", warm["agoge"], "C host", warm["C"], 1)]
    if "PyOpenCL" in warm:
        rows.append(Row("warm run", warm["agoge"], "PyOpenCL script", warm["PyOpenCL"], 0.4))
    return [
        *rows,
        Row("cold run", cold["agoge"], "C host", cold["C"], 1.15),
        Row("cold run, with checks", cold["checked"], "C host", cold["C"], 1.25),
    ]


def measure_watch(folder: Path, host: str, has_checks: bool) -> Row:
    source = folder / "edited.cl"
    source.write_text(EDITED.format(0))
    cache = str(folder / f"watch-{has_checks}")
    env = os.environ | {"XDG_CACHE_HOME": cache, "CUDA_CACHE_PATH": cache}
    command = [AGOGE, "run", str(source), "a=ones:1024", "b=ones:1024", "--watch", "--json"]
    command = CHECK_ALL + command if has_checks else command
    pipe, edits = subprocess.PIPE, itertools.count(1)
    with (
        subprocess.Popen(command, env=env, stdout=pipe, stderr=subprocess.DEVNULL) as watcher,
        subprocess.Popen([host, "edit"], env=env, stdin=pipe, stdout=pipe, bufsize=0) as peer,
    ):

        def edit_file() -> None:
            assert watcher.stdout
            source.write_text(EDITED.format(extra := next(edits)))
            report = json.loads(watcher.stdout.readline())
            assert report["results"]["c"]["statistics"]["mean"] == 2 + extra

        def edit_in_host() -> None:
            assert peer.stdin and peer.stdout
            peer.stdin.write(b"%d\n" % (extra := next(edits)))
            assert float(peer.stdout.readline()) == 2 + extra

        try:
            assert watcher.stdout and watcher.stdout.readline()
            times = time_in_turns({"agoge": edit_file, "C": edit_in_host}, 9)
        finally:
            watcher.terminate()
    what = "--watch, with checks" if has_checks else "--watch, from a save to the result"
    return Row(what, times["agoge"], "C host", times["C"], 1.25)


class Times(ctypes.Structure):
    """AgogeTimes."""

    _fields_ = [
        ("iterations", ctypes.c_uint64),
        ("others", ctypes.c_double * 3),
        ("transfer_ms", ctypes.c_double),
    ]


def time_job_transfers(source: Path, length: int) -> list[float]:
    """Seconds of a job's upload, its first download and a later one, by its own clock."""
    library = ctypes.CDLL(str(BUILD / "libagoge.so.0"))

    def call(name: str, *arguments: object) -> ctypes.c_void_p:
        function = library[f"agoge_{name}"]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    words = [str(source), "-k", "flip", f"data=ones:{length}", f"out=zeros:{length}"]
    listed = (ctypes.c_char_p * (len(words) + 1))(*map(str.encode, words))
    session = call("session_new", 0)
    job = call("job_new", session, call("settings_parse", b"run", listed, None))
    times = ctypes.cast(
        call("result_get_times", call("job_get_result", job)), ctypes.POINTER(Times)
    )
    totals = [0.0]
    for stage in ("start", "fetch", "fetch"):
        assert library[f"agoge_job_{stage}"](job, None) & 0xFF
        totals.append(times.contents.transfer_ms / 1000)
    call("job_free", job)
    call("session_unref", session)
    return [after - before for before, after in itertools.pairwise(totals)]


def measure_transfers(folder: Path, host: str) -> list[Row]:
    source = folder / "transfers.cl"
    source.write_text(TRANSFERS)
    ours = (time_job_transfers(source, GIB // 2) for _ in range(3))
    peers = (map(float, run([host, "transfer", str(2 * GIB)], folder).split()) for _ in range(3))
    names = ["upload of 2 GiB", "download into new memory", "download into used memory"]
    return [
        Row(name, statistics.median(own), "pageable memory", statistics.median(peer), 0.333)
        for name, own, peer in zip(
            names, zip(*ours, strict=True), zip(*peers, strict=True), strict=True
        )
    ]


def list_children(pid: int) -> list[int]:
    with suppress(OSError):
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return []


def count_memory(pid: int) -> int:
    """Bytes of a process and its children, with a shared page counted once."""
    with suppress(OSError, IndexError):
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        return 1024 * int(own) + sum(map(count_memory, list_children(pid)))
    return 0


def find_peaks(command: Sequence[str], folder: Path) -> dict[int, int]:
    """The most memory of the command as a whole, under 0, and of each of its children."""
    peaks: dict[int, int] = {}
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            now = {child: count_memory(child) for child in list_children(process.pid)}
            for key, size in (now | {0: count_memory(process.pid)}).items():
                peaks[key] = max(peaks.get(key, 0), size)
            time.sleep(0.05)
    assert process.returncode == 0 and np.load(folder / "c.npy", mmap_mode="r")[-1] == 2
    return peaks


def print_memory(folder: Path) -> None:
    np.save(folder / "a.npy", np.ones(GIB // 4, np.float32))
    words = [*ADD[1:3], "a=a.npy", "b=a.npy", "-o", "c=c.npy"]
    ratio = find_peaks([AGOGE, *words], folder)[0] / (3 * GIB)
    verdict = "met" if ratio <= 1.15 else "MISSED"
    print(f"Peak memory over all processes for 3 GiB of data: {ratio:.3f} (goal 1.15, {verdict})")

    if (BUILD / "agoge-mpi").exists():
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "4"]
        peaks = find_peaks([*launcher, str(BUILD / "agoge-mpi"), *words], folder)
        largest = max(size for rank, size in peaks.items() if rank)
        print(f"The largest of 4 ranks, with its worker: {largest / (3 * GIB):.3f} of the data")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        host = str(folder / "host")
        source = Path(__file__).with_name("overhead-host.c")
        flags = ["-O2", "-DCL_TARGET_OPENCL_VERSION=120"]
        subprocess.run(["cc", *flags, source, "-o", host, "-lOpenCL"], check=True)
        devices = json.loads(run([AGOGE, "devices", "--json"], folder))["devices"]
        device = next(device for device in devices if device["default"])

        if device["type"] == "gpu":
            print_table(device["name"], measure_transfers(folder, host))
        watches = [measure_watch(folder, host, has_checks) for has_checks in (False, True)]
        print_table(device["name"], measure_start(folder, host) + watches)
        if device["type"] == "cpu":
            print_memory(folder)


if __name__ == "__main__":
    main()
