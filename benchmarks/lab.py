"""A lab's data: examples/cells over a folder of stacks, and a stencil that streams from the disk.

The files go into the build folder, which needs 8 GiB free.
"""

import csv
import importlib.util
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from _measure import BUILD, EXAMPLES, Row, print_table
from scipy import ndimage

GIB, MIB = 1 << 30, 1 << 20
N_STACKS, N_SLICES, SIDE = 4, 10, 1024
WIDTH, HEIGHT = 32768, 32768
STENCIL = """
kernel void laplace(global const float *in, /*out*/ global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4 * in[i];
}
"""
# PoCL can be made small. Any other driver is, by the tests' layer.
SMALL_DEVICE = {
    "POCL_MEMORY_LIMIT": "1",
    "OPENCL_LAYERS": str(BUILD / "tests/layer/quirks.so"),
    "QUIRK_MEMORY": str(GIB),
    "QUIRK_LARGEST_BUFFER": str(GIB // 4),
}

Measure = Callable[[Any], Any]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def make_stacks(folder: Path) -> None:
    """Some hundreds of spots in each slice, on a noisy ground."""
    random = np.random.default_rng(1)
    folder.mkdir()
    for number in range(N_STACKS):
        field = ndimage.gaussian_filter(random.standard_normal((SIDE, SIDE), np.float32), 7)
        spots = np.stack([np.roll(field, 99 * z, z % 2) > field.std() for z in range(N_SLICES)])
        stack = 300 + 900 * spots + random.integers(0, 400, spots.shape)
        tifffile.imwrite(folder / f"s{number}.tif", stack.astype(np.uint16))


def with_scikit_image(image: Any) -> Any:
    from skimage import filters, measure  # noqa: PLC0415

    smooth = filters.gaussian(image.astype(np.float32), 2, preserve_range=True)
    labels = measure.label(smooth > filters.threshold_otsu(smooth), connectivity=1)
    return np.bincount(labels.ravel())[1:]


def with_clesperanto(device: str, image: Any) -> Any:
    import pyclesperanto as cle  # noqa: PLC0415

    if cle.get_device().name != device:
        cle.select_device(device)
    smooth = cle.gaussian_blur(cle.push(image), sigma_x=2, sigma_y=2)
    labels = cle.connected_component_labeling(cle.threshold_otsu(smooth), connectivity="diamond")
    # That is faster than its own statistics, which find much more than the areas.
    return np.bincount(cle.pull(labels).ravel())[1:]


def tabulate(measure: Measure, stacks: Path, table: Path) -> None:
    with table.open("w") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "slice", "label", "area"])
        for path in sorted(stacks.iterdir()):
            for z, image in enumerate(tifffile.imread(path)):
                writer.writerows((path, z, i + 1, area) for i, area in enumerate(measure(image)))


def sum_up(table: Path) -> Any:
    areas = np.loadtxt(table, delimiter=",", skiprows=1, usecols=3)
    return np.array([len(areas), areas.sum()])


def measure_cells(folder: Path) -> list[Row]:
    """Agoge's time is a whole process's. The peers have been imported, and have run once."""
    stacks, ours, theirs = folder / "stacks", folder / "ours.csv", folder / "theirs.csv"
    command = [BUILD / "agoge", "run", EXAMPLES / "cells/cells.agoge", "--each", "image:slice"]
    command += [f"image={stacks}", "-o", f"objects={ours}", "--json"]
    make_stacks(stacks)
    run = partial(subprocess.check_output, list(map(str, command)))
    device = json.loads(run())["device"]
    own = sorted(seconds(run) for _ in range(3))[1]

    rows = []
    peers: list[tuple[str, str, Measure]] = [
        ("scikit-image", "skimage", with_scikit_image),
        ("pyclesperanto", "pyclesperanto", partial(with_clesperanto, device)),
    ]
    for name, module, measure in peers:
        if importlib.util.find_spec(module):
            measure(tifffile.imread(stacks / "s0.tif", key=0))
            peer = seconds(partial(tabulate, measure, stacks, theirs))
            np.testing.assert_allclose(sum_up(ours), sum_up(theirs), rtol=0.03)
            rows.append(Row(f"cells, {N_STACKS * N_SLICES} slices", own, name, peer, 1))
    return rows


def settle(path: Path) -> None:
    """Puts a file on the disk, and takes it out of the system's cache."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def make_field(path: Path, height: int) -> None:
    rows = np.random.default_rng(2).integers(0, 100, (256, WIDTH)).astype(np.float32)
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (height, WIDTH)}
        np.lib.format.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call]
        for _ in range(height // len(rows)):
            file.write(rows.data)
    settle(path)


def count_memory(pid: int) -> int:
    """Of a process and its children, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) << 10
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own + sum(count_memory(int(child)) for child in children)
    return 0


def stream(folder: Path) -> tuple[float, float, int]:
    """Its seconds until the result is on the disk, those of its transfers, and its peak bytes."""
    command = [str(BUILD / "agoge"), *"run k.cl in=in.npy -o out=out.npy --json".split()]
    start, peak = time.perf_counter(), 0
    with (folder / "report.json").open("w") as report:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | SMALL_DEVICE, stdout=report
        )
        while process.poll() is None:
            peak = max(peak, count_memory(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    assert process.returncode == 0
    settle(folder / "out.npy")
    took = time.perf_counter() - start
    return took, json.loads((folder / "report.json").read_text())["time"]["transfer_ms"] / 1e3, peak


def copy(folder: Path) -> None:
    subprocess.run(
        ["dd", "if=in.npy", "of=out.npy", "bs=16M", "status=none"], cwd=folder, check=True
    )
    settle(folder / "out.npy")


def measure_stream(folder: Path) -> list[Row]:
    (folder / "k.cl").write_text(STENCIL)
    make_field(folder / "in.npy", HEIGHT)
    stream(folder)  # builds
    (folder / "out.npy").unlink()
    settle(folder / "in.npy")
    own, transfers, peak = stream(folder)

    field, result = (np.load(folder / name, mmap_mode="r") for name in ("in.npy", "out.npy"))
    expected = ndimage.laplace(np.array(field[-600:]))
    np.testing.assert_array_equal(result[-599:-1, 1:-1], expected[1:-1, 1:-1])
    del field, result
    (folder / "out.npy").unlink()
    settle(folder / "in.npy")
    disk = seconds(partial(copy, folder))

    print(f"The stream's processes hold at most {peak // MIB} MiB together.\n")
    name = "dd" if disk > transfers else "the transfers alone"
    return [Row("a stencil, 4 GiB through 1 GiB", own, name, max(disk, transfers), 1 / 0.8)]


def main() -> None:
    for title, measure in ("Batch", measure_cells), ("Stream", measure_stream):
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            print_table(title, measure(Path(folder)))


if __name__ == "__main__":
    main()
