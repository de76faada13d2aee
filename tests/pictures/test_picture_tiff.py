"""TIFF against tifffile and Pillow."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from picture_library import (
    CHANNELS,
    DTYPES,
    PICTURE,
    RefusedError,
    assert_same,
    load,
    load_with_notes,
    noise,
    quiet_folder,  # noqa: F401
    save,
)
from PIL import Image


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [(19, 21), (19, 21, 3), (5, 19, 21), (2, 19, 21, 4)], ids=str)
def test_every_type_both_ways(dtype, shape):
    values = noise(shape, dtype)
    photometric = "rgb" if shape[-1] < 5 else "minisblack"
    tifffile.imwrite("in.tif", values, photometric=photometric, byteorder=">")
    assert_same(load("in.tif"), values)
    assert save("out.tif", values) == ""
    assert_same(tifffile.imread("out.tif"), values)


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"tile": (16, 32)},
        {"rowsperstrip": 7, "compression": "zlib", "predictor": True},
        {"bigtiff": True, "tile": (16, 16), "compression": "lzma"},
    ],
    ids=str,
)
def test_layouts(options, planar):
    values = noise((2, 37, 41, 3), "u2")
    stored = np.moveaxis(values, 3, 1) if planar else values
    planes = "separate" if planar else "contig"
    tifffile.imwrite("a.tif", stored, photometric="rgb", planarconfig=planes, **options)
    assert_same(load("a.tif"), values)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("RGB", "tiff_lzw"),
        ("RGB", "packbits"),
        ("RGB", "jpeg"),
        ("YCbCr", "jpeg"),
        ("CMYK", "raw"),
        ("1", "group4"),
    ],
)
def test_compressions_and_colour_spaces(mode, compression):
    Image.fromarray(noise((24, 40, 3))).convert(mode).save("a.tif", compression=compression)
    expected = Image.open("a.tif").convert("L" if mode == "1" else "RGB")
    assert_same(load("a.tif"), expected)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_min_is_white(dtype):
    tifffile.imwrite("a.tif", noise((5, 9), dtype), photometric="miniswhite")
    assert_same(load("a.tif"), ~noise((5, 9), dtype))


def test_12_bit_samples_keep_their_numbers():
    tifffile.imwrite("a.tif", np.uint8([[0x12, 0x3F, 0xED]]))
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        file.pages[0].tags["ImageWidth"].overwrite(2)
        file.pages[0].tags["BitsPerSample"].overwrite(12)
    assert_same(load("a.tif"), np.uint16([[0x123, 0xFED]]))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(orientation):
    values = noise((2, 5, 70), "f4")
    turned = values.swapaxes(1, 2)
    upright = [values, values[:, :, ::-1], values[:, ::-1, ::-1], values[:, ::-1]]
    upright += [turned, turned[:, :, ::-1], turned[:, ::-1, ::-1], turned[:, ::-1]]
    tifffile.imwrite("a.tif", values, extratags=[(274, "H", 1, orientation, False)])
    assert_same(load("a.tif"), upright[orientation - 1])


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("one_directory", [False, True])
def test_imagej_stacks(one_directory, byteorder, dtype):
    values = noise((6, 7, 9), dtype)
    tifffile.imwrite("a.tif", values, imagej=True, truncate=one_directory, byteorder=byteorder)
    assert_same(load("a.tif"), values)

    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:-70])
    with pytest.raises(RefusedError, match="cut short"):
        load("a.tif")


def test_an_imagej_palette_leaves_measurements_alone():
    tifffile.imwrite("a.tif", noise((7, 9)), imagej=True, colormap=noise((3, 256), "u2"))
    assert_same(load("a.tif"), noise((7, 9)))


def test_thumbnails_are_skipped_and_other_pages_reported():
    with tifffile.TiffWriter("a.tif") as file:
        file.write(noise((2, 2)), subfiletype=1)
        for shape in (8, 9), (7, 9), (8, 9):
            file.write(noise(shape))
    values, notes = load_with_notes("a.tif")
    assert_same(values, [noise((8, 9))] * 2)
    assert "1 of its pages differ" in notes


def test_half_a_jpeg_strip_is_refused():
    Image.fromarray(noise((40, 40))).save("a.tif", compression="jpeg")
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        sizes = file.pages[0].tags["StripByteCounts"]
        sizes.overwrite(sizes.value[0] // 2)
    with pytest.raises(RefusedError, match="cut short"):
        load("a.tif")


def test_a_sparse_strip_of_jpeg():
    picture = Image.fromarray(noise((32, 40, 3))).convert("YCbCr")
    picture.save("a.tif", compression="jpeg", strip_size=16 * 40 * 3)
    expected = np.array(Image.open("a.tif").convert("RGB"))
    expected[16:] = 0
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        sizes = file.pages[0].tags["StripByteCounts"]
        sizes.overwrite((sizes.value[0], 0))
    assert_same(load("a.tif"), expected)


def test_complex_samples_are_refused():
    tifffile.imwrite("a.tif", np.zeros((5, 5), "c8"))
    with pytest.raises(RefusedError, match="no OpenCL type"):
        load("a.tif")


def test_bigtiff_many_strips_and_special_values():
    values = noise((2, 700, 500), "f4")
    values[0, 0, :3] = np.nan, np.inf, -1e-42
    save("a.btf", values)
    assert Path("a.btf").read_bytes()[2] == 43
    assert_same(tifffile.imread("a.btf"), values)


@pytest.mark.parametrize("channels", [2, 7])
def test_any_number_of_channels(channels):
    values = noise((8, 9, channels), "f4")
    save("a.tif", values, CHANNELS)
    assert_same(tifffile.imread("a.tif"), values)
    assert_same(load("a.tif"), values)


def test_a_narrow_stack_is_not_taken_for_colour():
    save("a.tif", noise((5, 6, 3)), PICTURE)
    with tifffile.TiffFile("a.tif") as file:
        assert [page.shape for page in file.pages] == [(6, 3)] * 5
