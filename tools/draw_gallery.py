"""Draws examples/pictures, for the IDE's gallery, from what the examples compute.

Arguments name the examples to draw; by default it draws all.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("AGOGE_BUILD_DIR", ROOT / "build"))
EXAMPLES = ROOT / "examples"

SIZE = (336, 168)
WIDTH, HEIGHT = 3 * SIZE[0], 3 * SIZE[1]  # drawn larger, for smooth edges
NIGHT, BLUE, ORANGE, WHITE, GREY = "#0b1020", "#3d9bff", "#ff8f33", "#f2f4f8", "#5a6480"
SHADES = np.array([(11, 16, 32), (30, 80, 170), (61, 155, 255), (255, 143, 51), (255, 240, 200)])

Array = NDArray[Any]


def run(example: str, result: str, *words: object, **values: object) -> Array:
    project = EXAMPLES / example / f"{example}.agoge"
    source = project if project.exists() else EXAMPLES / f"{example}.cl"
    with tempfile.TemporaryDirectory() as folder:
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                np.save(Path(folder, name), value)
            words += (f"{name}={name}.npy" if isinstance(value, np.ndarray) else f"{name}={value}",)
        words += ("-o", f"{result}=result.npy")
        command = [str(word) for word in (BUILD / "agoge", "run", source, *words)]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE)
        array: Array = np.load(Path(folder, "result.npy"))
    return array


def shade(values: Array) -> Array:
    level = (values - values.min()) / np.ptp(values) * (len(SHADES) - 1)
    channels = [np.interp(level, range(len(SHADES)), channel) for channel in SHADES.T]
    return np.stack(channels, axis=-1).astype(np.uint8)


def show(pixels: Array) -> Image.Image:
    return Image.fromarray(pixels[..., :3])


def sheet() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGB", (WIDTH, HEIGHT), NIGHT)
    return picture, ImageDraw.Draw(picture)


def bars(*layers: tuple[Array, list[str]]) -> Image.Image:
    """Each layer is heights and colours, and stands in front of the one before."""
    picture, pen = sheet()
    top = max(heights.max() for heights, _ in layers)
    for heights, colours in layers:
        step = (WIDTH - 120) / len(heights)
        for i, height in enumerate(heights):
            x, y = 60 + i * step, HEIGHT - 60 - (HEIGHT - 130) * height / top
            pen.rectangle((x + 4, y, x + step - 4, HEIGHT - 54), colours[i % len(colours)])
    return picture


def lines(*texts: tuple[str, str], marked: tuple[int, ...] = ()) -> Image.Image:
    """Each line is a text and a colour. The letters at `marked` in the first one are orange."""
    picture, pen = sheet()
    size = min(int(1.5 * WIDTH / max(len(text) for text, _ in texts)), 120)
    font = ImageFont.truetype("DejaVuSansMono-Bold.ttf", size)
    for row, (text, colour) in enumerate(texts):
        for i, letter in enumerate(text):
            place = (
                WIDTH / 2 + 0.6 * size * (i - len(text) / 2),
                HEIGHT * (row + 1) / (len(texts) + 1),
            )
            pen.text(place, letter, ORANGE if row == 0 and i in marked else colour, font, "lm")
    return picture


def julia() -> Array:
    return shade(np.sqrt(run("julia", "shade").astype(float)))


def before_and_after(
    example: str, source: str, result: str, step: int, *words: object
) -> Image.Image:
    before = np.ascontiguousarray(julia()[80:400:step, ::step])
    after = run(example, result, *words, **{source: before})
    middle = before.shape[1] // 2
    return show(np.hstack([before[:, :middle], after[:, middle:, :3]]))


def add(example: str, count: int, *words: object) -> Image.Image:
    turn = np.linspace(0, 2 * np.pi, count, dtype=np.float32)
    a, b = 1.2 + np.sin(turn), 1.2 + np.cos(2 * turn)
    return bars((run(example, "c", *words, a=a, b=b), [ORANGE]), (a, [BLUE]))


def add_scalar() -> Image.Image:
    data = np.arange(1, 13, dtype=np.float32)
    return bars((run("add-scalar", "data", data=data, amount=6), [ORANGE]), (data, [BLUE]))


def add_images() -> Image.Image:
    sampler = "normalized,clamp-to-edge,nearest"
    added = run("add-images", "sum", a="linspace:0:2:336x168", b="random:8x4", sampler=sampler)
    return show(shade(added[..., 0]))


def ids() -> Image.Image:
    grid = ("--global", 32, "--local", 8)
    colours = [(BLUE, ORANGE)[group % 2] for group in run("ids", "group_id", *grid)]
    return bars((run("ids", "global_id", *grid), [GREY]), (run("ids", "local_id", *grid), colours))


def caesar() -> Image.Image:
    plain = "Attack at dawn!"
    cipher = run("caesar", "cipher", plain=f"text:{plain}").tobytes().decode().rstrip("\0")
    return lines((plain, BLUE), (cipher, ORANGE))


def search() -> Image.Image:
    text, pattern = "she sells sea shells", "ells"
    found = run("search", "positions", text=f"text:{text}", pattern=f"text:{pattern}").tolist()
    marked = tuple(start + i for start in found for i in range(len(pattern)))
    return lines((text, WHITE), (f"at {' and '.join(map(str, found))}", GREY), marked=marked)


def cells() -> Image.Image:
    noise = np.random.default_rng(4).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    labels = run("cells", "labels", image=noise, sigma=9)
    return show(shade(np.where(labels > 0, 3 + labels * 5 % 11, 0)))


def distances() -> Image.Image:
    turn = np.linspace(0, 2 * np.pi, SIZE[0], dtype=np.float32)
    points = np.stack([np.sin(3 * turn), np.cos(5 * turn)], axis=1)
    return show(shade(run("distances", "matrix", points=points)))


def particles() -> Image.Image:
    throws = (f'{{"position":[0,0,0],"velocity":[{2 + i},0,{12 - i}],"mass":1}}' for i in range(5))
    start = f"[{','.join(throws)}]"
    picture, pen = sheet()
    for count in range(1, 25):
        moved = run("particles", "particles", "--iterations", 10 * count, particles=start)
        for i, place in enumerate(moved["position"]):
            x, y = 70 + 95 * place[0], HEIGHT - 40 - 62 * place[2]
            pen.ellipse((x - 9, y - 9, x + 9, y + 9), (BLUE, ORANGE)[i % 2])
    return picture


def fem() -> Image.Image:
    nodes = np.loadtxt(EXAMPLES / "fem/nodes.csv", delimiter=",")
    triangles = np.loadtxt(EXAMPLES / "fem/triangles.csv", int, delimiter=",")
    colours = shade(run("fem", "u")[triangles].mean(axis=1))
    places = nodes / np.abs(nodes).max() * 0.46 * WIDTH + (WIDTH / 2, HEIGHT - 10)
    picture, pen = sheet()
    for corners, colour in zip(places[triangles], colours, strict=True):
        pen.polygon(corners.ravel().tolist(), tuple(colour), GREY, 3)
    return picture


def poisson() -> Image.Image:
    y, x = np.mgrid[:84, :168]
    sources = np.sin(x / 13.0) * np.sin(y / 13.0)
    return show(shade(run("poisson", "u", u="like:f", f=sources, tolerance=1e-7)))


def simulation(example: str, iterations: int, **values: object) -> Callable[[], Image.Image]:
    return lambda: show(run(example, "picture", "--iterations", iterations, **values))


DRAWINGS: dict[str, Callable[[], Image.Image]] = {
    "flow": simulation("flow", 400),
    "gray-scott": simulation("gray-scott", 130, u="ones:338x170", seeds=8),
    "n-body": simulation("n-body", 400, picture="zeros:448x224"),
    "add": lambda: add("add", 12),
    "add-guarded": lambda: add("add-guarded", 21, "--global", 24, "--local", 8),
    "add-grid-stride": lambda: add("add-grid-stride", 48, "--global", 8),
    "add-images": add_images,
    "add-scalar": add_scalar,
    "blur": lambda: before_and_after("blur", "in", "out", 3),
    "brightness": lambda: before_and_after("brightness", "in", "out", 2, "--iterations", 19),
    "caesar": caesar,
    "cells": cells,
    "distances": distances,
    "edges": lambda: before_and_after("edges", "image", "edges", 2),
    "fem": fem,
    "ids": ids,
    "integral": lambda: lines(
        ("∫ f(x) dx", BLUE), (f"{run('integral', 'integral')[0]:.10f}", ORANGE)
    ),
    "julia": lambda: show(julia()),
    "mandelbrot": lambda: show(run("mandelbrot", "out", width=WIDTH, height=HEIGHT, zoom=-0.45)),
    "particles": particles,
    "poisson": poisson,
    "search": search,
    "sum": lambda: lines(("0 + 1 + … + 999999", BLUE), (str(run("sum", "total")[0]), ORANGE)),
}


def main() -> None:
    (EXAMPLES / "pictures").mkdir(exist_ok=True)
    for name in sys.argv[1:] or DRAWINGS:
        picture = ImageOps.fit(DRAWINGS[name](), SIZE, Image.Resampling.LANCZOS)
        picture.save(
            EXAMPLES / "pictures" / f"{name}.jpg", quality=80, subsampling=0, optimize=True
        )


if __name__ == "__main__":
    main()
