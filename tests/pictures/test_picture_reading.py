"""Pictures that Pillow wrote read as Pillow reads them."""

import os
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from picture_library import (
    RefusedError,
    assert_same,
    chunk,
    load,
    load_with_notes,
    noise,
    quiet_folder,  # noqa: F401
    save,
)
from PIL import Image, ImageOps

RGB = noise((23, 37, 3))


def picture(mode):
    if mode in ("LA", "RGBA"):
        return Image.fromarray(noise((23, 37, len(mode))), mode)
    return Image.fromarray(RGB).convert(mode)


def write_mng(path, frames):
    header = struct.pack(">7I", *frames[0].size, 10, 0, 0, 0, 1)
    content = b"\x8aMNG\r\n\x1a\n" + chunk(b"MHDR", header)
    for frame in frames:
        frame.save("frame.png")
        content += Path("frame.png").read_bytes()[8:]
    Path(path).write_bytes(content + chunk(b"MEND", b""))


@pytest.mark.parametrize(
    ("extension", "mode"),
    [
        (extension, mode)
        for extension, modes in {
            "png": "1 L LA P RGB RGBA",
            "bmp": "1 L P RGB",
            "jpg": "L RGB CMYK",
            "jp2": "L LA RGB RGBA",
            "j2k": "L RGB",
            "ppm": "1 L RGB",
            "gif": "L P",
            "tga": "L P RGB RGBA",
            "tif": "1 L LA P RGB RGBA",
        }.items()
        for mode in modes.split()
    ],
)
def test_formats(extension, mode):
    path = f"a.{extension}"
    picture(mode).save(path)
    expected = Image.open(path).convert({"1": "L", "P": "RGB", "CMYK": "RGB"}.get(mode, mode))
    assert load(path).shape == np.shape(expected)
    np.testing.assert_allclose(load(path), np.int16(expected), atol=mode == "CMYK")


@pytest.mark.parametrize("extension", ["png", "bmp", "ppm", "tga", "jp2", "jpg"])
def test_grey_content_in_a_colour_file_stays_colour(extension):
    picture("L").convert("RGB").save(f"a.{extension}")
    assert_same(load(f"a.{extension}"), Image.open(f"a.{extension}"))


@pytest.mark.parametrize("extension", ["png", "pgm"])
def test_16_bits(extension):
    values = noise((9, 11), "u2")
    Image.fromarray(values.astype("i4")).save(f"a.{extension}")
    assert_same(load(f"a.{extension}"), values)


@pytest.mark.parametrize("extension", ["png", "gif"])
def test_transparent_palette(extension):
    image = picture("P")
    image.save(f"a.{extension}", transparency=image.getpixel((0, 0)))
    assert_same(load(f"a.{extension}"), Image.open(f"a.{extension}").convert("RGBA"))


@pytest.mark.parametrize("rle", [False, True])
@pytest.mark.parametrize("orientation", [1, -1])
def test_tga_row_order(orientation, rle):
    picture("RGB").save("a.tga", orientation=orientation, rle=rle)
    assert_same(load("a.tga"), RGB)


@pytest.mark.parametrize("extension", ["jpg", "png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(extension, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    picture("RGB").save(f"a.{extension}", exif=exif)
    assert_same(load(f"a.{extension}"), ImageOps.exif_transpose(Image.open(f"a.{extension}")))


def test_animations_are_stacks():
    stack = np.stack([RGB // 128 * 255] * 3)
    stack[1, 5:9, 7:12] = (255, 0, 0)
    frames = [Image.fromarray(frame) for frame in stack]
    frames[0].save("a.gif", save_all=True, append_images=frames[1:])
    write_mng("a.mng", frames)
    write_mng("one.mng", [picture("RGB")])
    assert_same(load("a.gif"), stack)
    assert_same(load("a.mng"), stack)
    assert_same(load("one.mng"), RGB)


@pytest.mark.parametrize("content", ["png", "tiff", "tga"])
@pytest.mark.parametrize("name", ["a.jpg", "a.TIF", "svg:a[0] %d.png", "@é|.png"])
def test_content_decides_and_names_are_only_names(name, content):
    picture("RGB").save(name, format=content)
    assert_same(load(name), RGB)


@pytest.mark.parametrize("content", ["", '<svg width="9" height="9"></svg>', "%!PS-Adobe-3.0\n"])
def test_other_content_is_refused(content):
    Path("a.png").write_text(content)
    with pytest.raises(RefusedError, match=r"'a\.png' is not a BMP, GIF"):
        load("a.png")


@pytest.mark.parametrize("extension", "png bmp jpg jp2 j2k ppm gif tga tif mng".split())
def test_truncated_files_are_refused(extension):
    path = Path(f"a.{extension}")
    frames = [picture("RGB"), picture("RGB").rotate(90), picture("RGB").rotate(180)]
    if extension == "mng":
        write_mng(path, frames)
    else:
        frames[0].save(path, save_all=extension in ("gif", "tif"), append_images=frames[1:])
    content = path.read_bytes()
    for size in range(19, len(content) - 40, len(content) // 41):
        path.write_bytes(content[:size])
        with pytest.raises(RefusedError, match="cut short"):
            load(path)


def test_stray_bytes_in_a_jpeg_are_only_noted():
    picture("RGB").save("a.jpg")
    Path("b.jpg").write_bytes(Path("a.jpg").read_bytes().replace(b"\xff\xda", b"abc\xff\xda"))
    values, notes = load_with_notes("b.jpg")
    assert_same(values, Image.open("a.jpg"))
    assert "extraneous bytes" in notes


@pytest.mark.parametrize("extension", ["png", "jpg", "jp2", "j2k", "bmp"])
def test_a_very_wide_picture_works_or_names_the_limit(extension):
    """The limit is in the machine's policy for ImageMagick."""
    values = np.zeros((2, 40000, 3), "u1")
    Image.fromarray(values).save(f"a.{extension}")
    for action in lambda: load(f"a.{extension}"), lambda: save("b.png", values) or load("b.png"):
        try:
            assert_same(action(), values)
        except RefusedError as error:
            assert "policy.xml allows" in str(error)


def test_several_threads():
    def round_trip(index):
        path = f"{index}.{['png', 'tif', 'bmp', 'ppm'][index % 4]}"
        save(path, RGB + np.uint8(index))
        assert_same(load(path), RGB + np.uint8(index))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(round_trip, range(64)))


def run_python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", "from picture_library import *\n" + code],
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parent), **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def test_modules_load_on_first_use_and_leave_the_host_alone():
    done = run_python(
        """
import locale
def state():
    lines = Path("/proc/self/status").read_text().splitlines()
    masks = [int(line[7:], 16) % 2**31 for line in lines if line[:6] in ("SigCgt", "SigIgn")]
    return masks, locale.setlocale(locale.LC_ALL)
before = state()
for name in "a.npy", "a.tif", "a.png":
    save(name, noise((4, 5)))
    load(name)
    maps = Path("/proc/self/maps").read_text()
    print("libtiff" in maps, "libMagick" in maps, state() == before)
""",
        LC_ALL="C.UTF-8",
    )
    assert done.stdout.splitlines() == ["False False True", "True False True", "True True True"]


@pytest.mark.parametrize(("name", "package"), [("a.png", "magickwand"), ("a.tif", "tiff")])
def test_a_missing_module_says_what_to_install(name, package):
    done = run_python(f"save('{name}', noise((4, 5))); load('{name}')", AGOGE_HELPER_DIR=".")
    assert f"install lib{package}-dev" in done.stderr
