"""Each example against an independent answer. AGOGE_TEST_DEVICE picks the device."""

import functools
import json
import os
import re
import shlex
import string
import subprocess

import numpy as np
import pytest
from conftest import BUILD, EXAMPLES
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist

DEVICE_ID = os.environ.get("AGOGE_TEST_DEVICE")
DEVICE = ["--device", DEVICE_ID] if DEVICE_ID else []
FIRST_STEPS = [
    "add",
    "add-grid-stride",
    "add-guarded",
    "add-images",
    "add-scalar",
    "blur",
    "brightness",
    "caesar",
    "distances",
    "ids",
    "julia",
    "mandelbrot",
    "particles",
]

needs_image_files = pytest.mark.skipif(
    not any(BUILD.glob("*magick*.so")), reason="built without the image modules"
)


@functools.cache
def describe_device():
    listing = subprocess.check_output([BUILD / "agoge", "devices", "--json"])
    devices = json.loads(listing)["devices"]
    return next(d for d in devices if (d["id"] == DEVICE_ID if DEVICE_ID else d["default"]))


@pytest.fixture
def rng():
    return np.random.default_rng(2)


@pytest.fixture
def run(agoge):
    """Runs an example with arrays as .npy files, and returns the result named `output`."""

    def run(example, output, *words, **values):
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                np.save(f"{name}.npy", value)
                value = f"{name}.npy"
            words += (f"{name}={value}",)
        agoge("run", EXAMPLES / f"{example}.cl", *DEVICE, *words, "-o", f"{output}=result.npy")
        return np.load("result.npy")

    return run


def gaussian(picture):
    weights = np.array([1, 4, 6, 4, 1]) / 16
    rows = ndimage.correlate1d(picture.astype(float), weights, axis=0, mode="nearest")
    return ndimage.correlate1d(rows, weights, axis=1, mode="nearest")


def plane(width, height, span):
    """The centres of the pixels as complex numbers, around 0."""
    y, x = np.mgrid[:height, :width] + 0.5
    return (x - width / 2 + 1j * (height / 2 - y)) * span / width


def escape_steps(z, c, limit):
    steps = np.zeros(z.shape, int)
    for _ in range(limit):
        inside = abs(z) <= 2
        z = np.where(inside, z * z + c, z)
        steps += inside
    return steps


@pytest.mark.parametrize("example", FIRST_STEPS)
def test_runs_with_no_arguments(agoge, example):
    report = agoge.json("run", EXAMPLES / f"{example}.cl", *DEVICE)
    assert report["results"]
    warnings = [item["message"] for item in report["diagnostics"] if item["severity"] != "note"]
    assert ["--global" in text for text in warnings] == ([True] if example == "ids" else [])


@pytest.mark.parametrize("example", FIRST_STEPS)
def test_commands_in_the_comment_work(agoge, rng, example):
    text = (EXAMPLES / f"{example}.cl").read_text()
    agoge.write(f"{example}.cl", text)
    agoge.write("points.csv", "x,y\n0,0\n1,1\n")
    Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)).save("photo.jpg")
    for name in ("first.tif", "second.tif"):
        Image.fromarray(rng.random((6, 8), np.float32)).save(name)

    commands = re.findall(r"^//   agoge (.*)", text.replace("\\\n//", ""), re.MULTILINE)
    assert commands
    for command in commands:
        if not (needs_image_files.args[0] and re.search(r"\.(png|tif)", command)):
            assert "warning" not in agoge(*shlex.split(command), *DEVICE).stderr


def test_ids(agoge):
    grid = ["--global", 12, "--local", 4, "--offset", 100]
    results = agoge.json("run", EXAMPLES / "ids.cl", *DEVICE, *grid)["results"]
    assert results["global_id"]["values"][:12] == list(range(100, 112))
    assert results["group_id"]["values"][:12] == [i // 4 for i in range(12)]
    assert results["local_id"]["values"][:12] == [i % 4 for i in range(12)]


@pytest.mark.parametrize(
    ("example", "grid"),
    [
        ("add", []),
        ("add-guarded", ["--global", 1024, "--local", 32]),
        ("add-grid-stride", ["--global", 64]),
    ],
)
def test_add(run, rng, example, grid):
    a, b = rng.random((2, 1001), np.float32)
    np.testing.assert_array_equal(run(example, "c", *grid, a=a, b=b), a + b)


def test_add_scalar(run):
    data = np.arange(50, dtype=np.float32)
    result = run("add-scalar", "data", "--iterations", 3, data=data, amount=0.25)
    np.testing.assert_array_equal(result, data + 0.75)


@pytest.mark.parametrize("shift", [3, -29])
def test_caesar(run, shift):
    plain = "Zebras, at Dawn: 42 [a-z]!"
    table = {}
    for letters in (string.ascii_lowercase, string.ascii_uppercase):
        table |= str.maketrans(letters, letters[shift % 26 :] + letters[: shift % 26])
    cipher = run("caesar", "cipher", plain=f"text:{plain}", shift=shift)
    assert cipher.tobytes().decode() == plain.translate(table)


@pytest.mark.parametrize("shape", [(23, 37), (23, 37, 3), (23, 37, 4)])
def test_blur_of_an_array(run, rng, shape):
    picture = rng.random(shape, np.float32)
    np.testing.assert_allclose(run("blur", "out", **{"in": picture}), gaussian(picture), atol=1e-5)


def test_blur_of_8_bit_pixels(run, rng):
    picture = rng.integers(0, 256, (23, 37, 3), np.uint8)
    np.testing.assert_allclose(run("blur", "out", **{"in": picture}), gaussian(picture), atol=0.61)


@needs_image_files
def test_blur_of_a_jpeg(agoge, rng):
    Image.fromarray(rng.integers(0, 256, (45, 67, 3), np.uint8)).save("photo.jpg", subsampling=0)
    agoge("run", EXAMPLES / "blur.cl", *DEVICE, "in=photo.jpg", "-o", "out=blurred.png")
    expected = gaussian(np.asarray(Image.open("photo.jpg")))
    np.testing.assert_allclose(np.asarray(Image.open("blurred.png")), expected, atol=1)


def test_brightness(agoge, rng):
    picture = rng.random((5, 7, 4), np.float32)
    np.save("in.npy", picture)
    loop = ["period=8", "--iterations", 8, "-o", "out=f_%02d.npy"]
    agoge("run", EXAMPLES / "brightness.cl", *DEVICE, "in=in.npy", *loop)
    for frame in range(8):
        gain = 1 + 0.5 * np.sin(2 * np.pi * frame / 8)
        expected = picture * [gain, gain, gain, 1]
        np.testing.assert_allclose(np.load(f"f_{frame:02}.npy"), expected, atol=1e-5)


def test_mandelbrot(run):
    words = ["width=160", "height=120", "--format", "out=rgba32f"]
    picture = run("mandelbrot", "out", *words, limit=50, zoom=1, centre_y=0.25)
    c = plane(160, 120, 1.7) + complex(-0.6, 0.25)
    steps = escape_steps(0 * c, c, 50)[..., None]
    expected = (0.5 - 0.5 * np.cos(0.6 * np.sqrt(steps) + [-0.6, -0.1, 0.5])) * (steps < 50)
    # Orbits at the edge are chaotic, so a few pixels depend on rounding.
    assert np.mean(abs(picture[..., :3] - expected) < 1e-4) > 0.995
    assert np.all(picture[..., 3] == 1)


def test_julia(run):
    words = ["-DWIDTH=200", "-D", "HEIGHT=150", "--options", "-cl-fast-relaxed-math"]
    shade = run("julia", "shade", *words, c_real=-0.4, c_imaginary=0.65)
    assert shade.shape == (150, 200)
    assert np.mean(shade == escape_steps(plane(200, 150, 3.2), -0.4 + 0.65j, 255)) > 0.99


def test_add_images(run, rng):
    a, b = rng.normal(0, 100, (2, 9, 14)).astype(np.float32)
    np.testing.assert_array_equal(run("add-images", "sum", a=a, b=b), a + b)


def test_add_images_stretches_the_second(run, rng):
    a, b = rng.random((8, 12), np.float32), rng.random((4, 3), np.float32)
    total = run("add-images", "sum", a=a, b=b, sampler="normalized,clamp-to-edge,linear")
    stretched = ndimage.zoom(b, (2, 4), order=1, mode="nearest", grid_mode=True)
    # GPUs interpolate with weights of 8 bits.
    np.testing.assert_allclose(total, a + stretched, atol=1 / 128)


def test_distances(run, rng):
    points = rng.random((37, 2), np.float32)
    matrix = run("distances", "matrix", points=points)
    np.testing.assert_allclose(matrix, cdist(points, points), atol=1e-6)


def test_particles(run, rng):
    start = np.zeros(20, [("position", "f4", 3), ("velocity", "f4", 3), ("mass", "f4")])
    for field in start.dtype.names:
        start[field] = rng.uniform(1, 5, start[field].shape)
    world = '{"gravity": [0, 1, -9], "drag": 0.5}'
    end = run("particles", "particles", "--iterations", 25, particles=start, world=world, dt=0.02)

    position, velocity = start["position"].astype(float), start["velocity"].astype(float)
    for _ in range(25):
        velocity += 0.02 * ([0, 1, -9] - 0.5 / start["mass"][:, None] * velocity)
        position += 0.02 * velocity
    np.testing.assert_allclose(end["position"], position, atol=1e-4)
    np.testing.assert_allclose(end["velocity"], velocity, atol=1e-4)
    np.testing.assert_array_equal(end["mass"], start["mass"])


def test_a_group_can_be_as_large_as_the_driver_allows(agoge):
    size = 1024
    words = ["run", EXAMPLES / "ids.cl", "--expect", "local_id=iota", *DEVICE]
    done = agoge(*words, "--global", size, "--local", size, status=None)
    # NVIDIA's driver says 256 for every kernel, which is not to be believed.
    if "NVIDIA" not in describe_device()["platform"] and done.returncode == 2:
        size = int(re.search(r"allows (\d+)", done.stderr)[1])
    agoge(*words, "--global", size, "--local", size)


def test_non_uniform_groups_work_where_the_device_has_them(agoge):
    device = describe_device()
    has_them = device.get("non_uniform_groups", device["version"].startswith("OpenCL 2."))
    words = ["--global", 10, "--local", 4, "--options", "-cl-std=CL2.0", *DEVICE]
    report = agoge.json("run", EXAMPLES / "ids.cl", *words, status=0 if has_them else 2)
    if has_them:
        assert report["results"]["group_id"]["values"] == [i // 4 for i in range(10)]
        assert report["results"]["local_id"]["values"] == [i % 4 for i in range(10)]
    else:
        assert "does not divide" in report["error"]
