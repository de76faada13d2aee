"""A profile's sectors and bank conflicts against Nsight Compute's counters, on CUDA twins.

It needs an NVIDIA GPU, `ncu` and CuPy.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from _cuda import make_twin
from _measure import BUILD

KERNELS = Path(__file__).with_name("counters.cl")
ROW, SQUARE = ((1 << 20,), (256,)), ((1024, 1024), (16, 16))
GRIDS = {
    **dict.fromkeys(["shifted", "fields", "gather", "ragged_rows"], ROW),
    **dict.fromkeys(["stencil", "transpose", "tile_16", "padded_tile_16"], SQUARE),
    **dict.fromkeys(["interleaved_sum", "local_table"], ROW),
}
SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum"
REQUESTS = "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum"

# Each figure is a quotient of two counters.
FIGURES = {
    "sectors of a load": (SECTORS.format("ld"), REQUESTS.format("ld")),
    "sectors of a store": (SECTORS.format("st"), REQUESTS.format("st")),
    "ways of a bank": ("memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal"),
}
GOAL = 0.1


def make_arrays() -> dict[str, Any]:
    random = np.random.default_rng(1)
    return {
        "in": random.random(4 << 20, np.float32),
        "index": random.integers(0, 256, 1 << 20, np.int32),
        "out": np.zeros(2 << 20, np.float32),
    }


def launch_twins() -> None:
    import cupy

    arrays = [cupy.asarray(array) for array in make_arrays().values()]
    for kernel, (grid, local) in GRIDS.items():
        blocks = tuple(size // side for size, side in zip(grid, local, strict=True))
        make_twin(KERNELS, kernel)(blocks, local, arrays)
    cupy.cuda.Device().synchronize()


def read_counters() -> dict[str, dict[str, float]]:
    metrics = ",".join(name for pair in FIGURES.values() for name in pair)
    command = ["ncu", "--clock-control", "none", "--csv", "--metrics", metrics]
    output = subprocess.check_output([*command, sys.executable, __file__, "--twins"], text=True)
    counters: dict[str, dict[str, float]] = {kernel: {} for kernel in GRIDS}
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        counters[row["Kernel Name"]][row["Metric Name"]] = float(
            row["Metric Value"].replace(",", "")
        )
    return counters


def read_profile(kernel: str, folder: Path) -> dict[str, float]:
    grid, local = ("x".join(map(str, sizes)) for sizes in GRIDS[kernel])
    values = [f"{path.stem}={path}" for path in folder.glob("*.npy")]
    command = ["profile", str(KERNELS), "-k", kernel, *values, "--global", grid, "--local", local]
    report = json.loads(subprocess.check_output([BUILD / "agoge", *command, "--json"]))
    figures = {}
    for figure, key, kinds in zip(
        FIGURES,
        ["sectors_per_request", "sectors_per_request", "bank_ways"],
        [["read"], ["write"], ["read", "write"]],
        strict=True,
    ):
        own = [one for one in report["profile"]["accesses"] if key in one and one["kind"] in kinds]
        if own:
            weights = [one["requests"] for one in own]
            figures[figure] = float(np.average([one[key] for one in own], weights=weights))
    return figures


def compare(folder: Path) -> None:
    counters = read_counters()
    for name, array in make_arrays().items():
        np.save(folder / f"{name}.npy", array)
    print(f"| Kernel | Figure | Agoge | Nsight Compute | Off by (goal {GOAL:.0%}) |")
    print("|---|---|---|---|---|")
    for kernel in GRIDS:
        for figure, ours in read_profile(kernel, folder).items():
            above, below = (counters[kernel][name] for name in FIGURES[figure])
            miss = abs(ours / (above / below) - 1)
            verdict = f"{miss:.1%}{', MISSED' if miss > GOAL else ''}"
            print(f"| {kernel} | {figure} | {ours:.2f} | {above / below:.2f} | {verdict} |")


if __name__ == "__main__":
    if "--twins" in sys.argv:
        launch_twins()
    elif not shutil.which("ncu"):
        print("Nsight Compute is missing, so there is nothing to compare with.")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch))
