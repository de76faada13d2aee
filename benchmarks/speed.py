"""Unchanged textbook kernels under Agoge and under plain hosts: speed.py [KERNEL... | tuned]

It runs on the first device. Agoge has its default settings, bounds checks among them, and is not
told the local size. Its results must have the plain host's bits.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from _measure import BUILD, EXAMPLES, Row, print_table, spell_seconds
from _plain_hosts import Launch, is_gpu, time_cupy, time_opencl

SOURCE = Path(__file__).with_suffix(".cl").resolve()
RANDOM = np.random.default_rng(14)
CONVENTIONAL = {1: (256,), 2: (32, 8), 3: (32, 8, 1)}


def floats(*shape: int) -> Any:
    return RANDOM.random(shape, np.float32)


def zeros(*shape: int, dtype: Any = np.float32) -> Any:
    return np.zeros(shape, dtype)


def describe(kernel: str, grid: tuple[int, ...], outputs: str, **values: Any) -> Launch:
    typed = {
        name: np.int32(v) if isinstance(v, int) else np.float32(v) if isinstance(v, float) else v
        for name, v in values.items()
    }
    local = (16, 16) if kernel == "tiled_product" else CONVENTIONAL[len(grid)]
    return Launch(SOURCE, kernel, typed, outputs.split(), grid, local)


def list_launches() -> dict[str, Callable[[], Launch]]:
    """Products have the side n, pictures and tables the side s, and vectors s * s elements."""
    n, s, cube, many = (2048, 8192, 512, 1 << 22) if is_gpu() else (512, 2048, 160, 1 << 17)
    square, crowd = {"width": s, "height": s}, 16 * n if is_gpu() else 8 * n

    def pixels(*shape: int, below: int = 256) -> Any:
        return RANDOM.integers(0, below, shape, np.uint8)

    def product(kernel: str) -> Launch:
        return describe(kernel, (n, n), "c", a=floats(n, n), b=floats(n, n), c=zeros(n, n), n=n)

    def sparse_product() -> Launch:
        near = np.arange(many)[:, None] + RANDOM.integers(-500, 500, (many, 16))
        return describe(
            "sparse_product", (many,), "y", starts=np.arange(many + 1, dtype=np.int32) * 16,
            columns=(near % many).astype(np.int32).ravel(), values=floats(many * 16),
            x=floats(many), y=zeros(many), n=many,
        )  # fmt: skip

    # fmt: off
    return {
        "saxpy": lambda: describe(
            "saxpy", (s * s,), "y", x=floats(s * s), y=floats(s * s), a=1.5, n=s * s),
        "product": lambda: product("product"),
        "gemm": lambda: describe(
            "gemm", (n, n), "c", a=floats(n, n), b=floats(n, n), c=floats(n, n), alpha=1.5,
            beta=0.7, n=n),
        "tiled_product": lambda: product("tiled_product"),
        "matrix_vector": lambda: describe(
            "matrix_vector", (s,), "y", a=floats(s, s), x=floats(s), y=zeros(s), n=s),
        "column_means": lambda: describe(
            "column_means", (s,), "means", table=floats(s, s), means=zeros(s), rows=s, columns=s),
        "transpose": lambda: describe(
            "transpose", (s, s), "out", **{"in": floats(s, s)}, out=zeros(s, s), **square),
        "add_matrices": lambda: describe(
            "add_matrices", (s, s), "c", a=floats(s, s), b=floats(s, s), c=zeros(s, s), rows=s,
            columns=s),
        "laplacian": lambda: describe(
            "laplacian", (s, s), "out", **{"in": pixels(s, s)}, out=zeros(s, s, dtype="u1"),
            **square),
        "blur": lambda: describe(
            "blur", (s, s), "out", **{"in": floats(s, s)}, weights=floats(25), out=zeros(s, s),
            **square, radius=2),
        "jacobi": lambda: describe(
            "jacobi", (s, s), "next", u=floats(s, s), f=floats(s, s), next=zeros(s, s), **square),
        "heat_3d": lambda: describe(
            "heat_3d", (cube,) * 3, "next", u=floats(cube, cube, cube),
            next=zeros(cube, cube, cube), rate=0.1, n=cube),
        "life": lambda: describe(
            "life", (s, s), "next", cells=pixels(s, s, below=2), next=zeros(s, s, dtype="u1"),
            **square),
        "grey": lambda: describe(
            "grey", (s * s,), "out", rgb=pixels(3 * s * s), out=zeros(s * s, dtype="u1"), n=s * s),
        "fir": lambda: describe(
            "fir", (4 * many,), "out", signal=floats(4 * many), taps=floats(32),
            out=zeros(4 * many), n=4 * many, length=32),
        "nearest_centre": lambda: describe(
            "nearest_centre", (many,), "nearest", points=floats(many * 8), centres=floats(32 * 8),
            nearest=zeros(many, dtype="i4"), n=many, count=32, dimensions=8),
        "bodies": lambda: describe(
            "bodies", (crowd,), "ax ay", x=floats(crowd), y=floats(crowd), mass=floats(crowd),
            ax=zeros(crowd), ay=zeros(crowd), n=crowd),
        "mandelbrot": lambda: describe(
            "mandelbrot", (n, n), "steps", steps=zeros(n, n, dtype="i4"), width=n, height=n,
            limit=256),
        "histogram": lambda: describe(
            "histogram", (4 * many,), "bins", values=pixels(4 * many), bins=zeros(256, dtype="i4"),
            n=4 * many),
        "sparse_product": sparse_product,
    }
    # fmt: on


def spell_values(launch: Launch, folder: Path) -> Iterator[str]:
    for name, value in launch.values.items():
        if isinstance(value, np.ndarray):
            np.save(folder / f"{name}.npy", value)
            yield f"{name}={folder / name}.npy"
        else:
            yield f"{name}={value.item()}"


def compare(launch: Launch, words: list[str], folder: Path) -> tuple[float, float, float, str]:
    """The seconds of the plain host, of Agoge's first form and of its settled one, and the name of
    that. A CPU's speed comes and goes, so there the hosts take turns, and the best counts."""
    plain, outputs = time_opencl(launch)

    def report(command: str, *more: str) -> Any:
        saving = [word for name in outputs for word in ("-o", f"{name}={folder / name}.out.npy")]
        line = [str(BUILD / "agoge"), command, *words, *more, *saving, "--device", "0:0", "--json"]
        env = os.environ | {"XDG_CACHE_HOME": str(folder)}  # so that it starts in its first form
        return json.loads(subprocess.run(line, env=env, stdout=subprocess.PIPE, check=True).stdout)

    def check_bits(form: str) -> None:
        for name, expected in outputs.items():
            if np.load(folder / f"{name}.out.npy").tobytes() != expected.tobytes():
                raise ValueError(f"'{name}' has other bits in the form {form}")

    report("run")
    check_bits("of the first launch")
    too_few_to_heat = str(min(max(int(0.2 / plain), 1), 200))
    first = report("run", "--iterations", too_few_to_heat)["time"]["kernel_ms"] / 1000
    bench = report("bench", "--budget", "0.3")
    speed, settled = bench["speed"][0], bench["bench"][0]["kernel_ms"] / 1000
    check_bits(speed["form"])
    for _ in range(0 if is_gpu() else 2):
        plain = min(plain, time_opencl(launch)[0])
        settled = min(settled, report("bench", "--budget", "0.3")["bench"][0]["kernel_ms"] / 1000)
    return plain, first, settled, speed["form"]


def compare_with_tuned() -> Iterator[Row]:
    """The textbook kernels, and the plain ones of the examples, beside versions tuned by hand."""
    side = 16384 if is_gpu() else 4096
    shape, sizes = f"{side}x{side}", [f"width={side}", f"height={side}"]

    def bench(*words: object) -> float:
        line = [str(BUILD / "agoge"), "bench", *map(str, words), "--budget", "0.3", "--json"]
        report = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
        return float(report["bench"][0]["kernel_ms"]) / 1000

    picture = [f"in=random:{shape}", f"out=zeros:{shape}", *sizes, "--global", shape]
    tuned = bench(EXAMPLES / "edges/edges.agoge", f"image=random:{shape}")
    yield Row("laplacian", bench(SOURCE, "-k", "laplacian", *picture), "examples/edges", tuned, 2)
    plain = [EXAMPLES / "edges/edges.cl", "-k", "edges_plain", f"image=random:{shape}"]
    plain += [f"pitch={side}", f"height={side}", "channels=1", "--global", shape]
    yield Row("edges_plain", bench(*plain), "examples/edges", tuned, 2)

    tuned = bench(EXAMPLES / "fast/blur.agoge", picture[0])
    blur = bench(SOURCE, "-k", "blur", *picture, "weights=random:25", "radius=2")
    yield Row("blur", blur, "examples/fast", tuned, 2)

    grids = [f"u=random:{shape}", f"f=random:{shape}", *sizes]
    vectors = [word.replace(shape, f"{side // 4}x{side}") for word in grids]
    vectors += ["--global", f"{side // 4}x{side}", "--local", "128x2", "--as-written"]
    tuned = bench(SOURCE.with_name("speed-tuned.cl"), *vectors)
    yield Row("jacobi", bench(SOURCE, "-k", "jacobi", *grids), "speed-tuned.cl", tuned, 2)


def compare_with_plain_hosts(names: list[str]) -> None:
    launches = list_launches()
    gains: dict[str, list[float]] = {"first": [], "settled": [], "cupy": []}
    print("| Kernel | Plain host | First form, faster by | Settled, faster by | Than CuPy | Form |")
    print("|---|---|---|---|---|---|")
    for name in names or launches:
        launch = launches[name]()
        cupy = time_cupy(launch) if is_gpu() else None
        with tempfile.TemporaryDirectory() as folder:
            words = [str(SOURCE), "-k", name, *spell_values(launch, Path(folder))]
            words += ["--global", "x".join(map(str, launch.grid))]
            plain, first, settled, form = compare(launch, words, Path(folder))
        gains["first"].append(plain / first)
        gains["settled"].append(plain / settled)
        gains["cupy"] += [cupy / settled] if cupy else []
        cells = [f"{each[-1]:.2f}" if each else "" for each in gains.values()]
        print(f"| {name} | {spell_seconds(plain)} | {' | '.join(cells)} | {form} |", flush=True)
    means = [f"{statistics.geometric_mean(each):.2f}" if each else "" for each in gains.values()]
    print(f"| geometric mean | | {' | '.join(means)} | |")
    print(f"\nGoal: {3 if is_gpu() else 1.5}, and none under 0.95; the least is", end=" ")
    print(f"{min(gains['settled']):.2f}.\n")


def main() -> None:
    if sys.argv[1:] != ["tuned"]:
        compare_with_plain_hosts(sys.argv[1:])
    if sys.argv[1:] in ([], ["tuned"]):
        print_table("Unchanged, under Agoge", list(compare_with_tuned()))


if __name__ == "__main__":
    main()
