"""A buffer gets the numbers that a file stores, and an image gets how they look."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from picture_library import (
    RefusedError,
    assert_same,
    chunk,
    load,
    load_stored,
    noise,
    quiet_folder,  # noqa: F401
)
from PIL import Image

BYTES = noise((7, 13))


def spread(values, white):
    full = np.iinfo(values.dtype).max
    return np.floor(np.float64(values) * full / white + 0.5).astype(values.dtype)


def pack(values, bits):
    """Rows of bytes."""
    digits = values[..., None] >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(values), -1), axis=1)


def write_png(values, bits, colour_type, extra=b""):
    header = struct.pack(">2I5B", *values.shape[1::-1], bits, colour_type, 0, 0, 0)
    rows = np.pad(pack(values, bits), ((0, 0), (1, 0)))
    content = chunk(b"IHDR", header) + extra + chunk(b"IDAT", zlib.compress(rows.tobytes()))
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + content + chunk(b"IEND", b""))


def write_packed_tiff(values, bits, photometric, colours=None):
    tags = [] if colours is None else [(320, "H", colours.size, colours.T.ravel().tolist(), False)]
    tifffile.imwrite("a.tif", pack(values, bits), metadata=None, extratags=tags)
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        for code, value in {256: values.shape[1], 258: bits, 262: photometric}.items():
            file.pages[0].tags[code].overwrite(value)


@pytest.mark.parametrize("white", [1, 15, 200, 255, 256, 1000, 4095, 65535])
@pytest.mark.parametrize(("kind", "channels"), [(2, 1), (3, 3), (5, 1), (6, 3), (7, 2), (7, 4)])
def test_netpbm(kind, channels, white):
    values = (noise((2, 5, 6, channels), "u4") % (white + 1)).astype("u2" if white > 255 else "u1")
    header = f"P{kind} # six\n6 5\r\n{white}\n"
    if kind == 7:
        header = f"P7\nWIDTH 6\nHEIGHT 5\nDEPTH {channels}\nMAXVAL {white}\nTUPLTYPE X\nENDHDR\n"
    with Path("a.pam").open("wb") as file:
        for picture in values:
            text = " ".join(map(str, picture.ravel())).encode() + b"\n"
            raw = picture.astype(picture.dtype.newbyteorder(">")).tobytes()
            file.write(header.encode() + (text if kind <= 3 else raw))
    assert_same(load_stored("a.pam"), values.squeeze())
    assert_same(load("a.pam"), spread(values.squeeze(), white))


@pytest.mark.parametrize("kind", [1, 4])
def test_in_a_pbm_1_is_black(kind):
    bits = BYTES % 2
    pixels = (bits + ord("0") if kind == 1 else pack(bits, 1)).tobytes()
    Path("a.pbm").write_bytes(b"P%d 13 7\n" % kind + pixels)
    assert_same(load_stored("a.pbm"), bits)
    assert_same(load("a.pbm"), Image.open("a.pbm").convert("L"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"P2 2 1 100 5 101", "above the greatest"),
        (b"P5 2 1 64 AA", "above the greatest"),
        (b"P2 2 1 100 5", "cut short"),
        (b"P5 2 1 255 AAP5 1 1 255 A", "differ in size"),
    ],
)
def test_bad_netpbm(content, cause):
    Path("a.pgm").write_bytes(content)
    with pytest.raises(RefusedError, match=cause):
        load("a.pgm")


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_few_bits(bits):
    white = 2**bits - 1
    values = BYTES & white
    write_png(values, bits, 0)
    write_packed_tiff(values, bits, photometric=1)
    for name in "a.png", "a.tif":
        assert_same(load_stored(name), values)
        assert_same(load(name), spread(values, white))


@pytest.mark.parametrize("bits", [1, 4, 8, 12])
def test_white_is_zero(bits):
    values = noise((7, 13), "u2" if bits > 8 else "u1") & 2**bits - 1
    write_packed_tiff(values, bits, photometric=0)
    assert_same(load_stored("a.tif"), values)
    assert_same(load_stored("a.tif", width=4), values)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("is_opaque", [False, True])
def test_grey_with_alpha(bits, is_opaque):
    values = noise((7, 13, 2), f"u{bits // 8}")
    values[..., 1] |= (2**bits - 1) * is_opaque
    write_png(values, bits, 4)
    tifffile.imwrite("a.tif", values, photometric="minisblack", extrasamples=["unassalpha"])
    for name in "a.png", "a.tif":
        assert_same(load_stored(name), values)
        assert_same(load(name), values)


@pytest.mark.parametrize("extension", ["tga", "jp2", "j2k"])
def test_grey_with_alpha_from_pillow(extension):
    Image.fromarray(noise((7, 13, 2)), "LA").save(f"a.{extension}")
    assert_same(load_stored(f"a.{extension}"), noise((7, 13, 2)))


def test_float_grey_with_alpha_is_not_red_and_green():
    values = noise((7, 13, 2), "f4")
    tifffile.imwrite("a.tif", values, photometric="minisblack", extrasamples=["unassalpha"])
    assert_same(load_stored("a.tif"), values)
    assert_same(load("a.tif"), values[..., [0, 0, 0, 1]])


def test_a_transparent_colour_is_no_stored_channel():
    write_png(BYTES, 8, 0, chunk(b"tRNS", struct.pack(">H", BYTES[0, 0])))
    assert_same(load_stored("a.png"), BYTES)
    assert_same(load("a.png"), Image.open("a.png").convert("LA"))


@pytest.mark.parametrize("extension", ["png", "gif", "bmp", "tga", "tif"])
@pytest.mark.parametrize("palette", ["colour", "grey", "repeated"])
@pytest.mark.parametrize("count", [2, 256])
def test_palettes(extension, palette, count):
    mixed = noise((count, 3))
    colours = {"grey": mixed[:, [0, 0, 0]], "repeated": mixed[[0] * count]}.get(palette, mixed)
    labels = BYTES & count - 1
    picture = Image.fromarray(labels, "P")
    picture.putpalette(colours.tobytes())
    picture.save(f"a.{extension}", optimize=False)
    assert_same(load_stored(f"a.{extension}"), labels)
    expected = colours[labels, 0] if palette == "grey" else colours[labels]
    assert_same(load_stored(f"a.{extension}", width=4), expected)


@pytest.mark.parametrize("extension", ["png", "gif"])
def test_labels_with_a_transparent_background(extension):
    picture = Image.fromarray(BYTES % 4, "P")
    picture.putpalette(noise((4, 3)).tobytes())
    picture.save(f"a.{extension}", transparency=0, optimize=False)
    assert_same(load_stored(f"a.{extension}"), BYTES % 4)


def test_a_gif_that_does_not_fill_its_canvas():
    picture = Image.fromarray(BYTES % 4, "P")
    picture.putpalette(noise((4, 3)).tobytes())
    picture.save("a.gif", transparency=2, optimize=False)
    content = Path("a.gif").read_bytes()
    Path("a.gif").write_bytes(content[:6] + struct.pack("<2H", 20, 9) + content[10:])
    assert_same(load_stored("a.gif"), np.pad(BYTES % 4, ((0, 2), (0, 7)), constant_values=2))
    assert load("a.gif").shape == (9, 20, 4)


@pytest.mark.parametrize("bits", [1, 4, 8, 12])
@pytest.mark.parametrize("entry", ["u1", "u2"])
def test_tiff_palettes_of_any_depth(bits, entry):
    labels = noise((7, 13), "u2" if bits > 8 else "u1") & 2**bits - 1
    colours = noise((2**bits, 3), entry)
    write_packed_tiff(labels, bits, photometric=3, colours=colours)
    assert_same(load_stored("a.tif"), labels)
    is_cut = entry == "u2" and bits <= 8
    assert_same(load("a.tif"), np.uint8(colours[labels] >> 8) if is_cut else colours[labels])


def test_a_tiff_palette_with_alpha():
    picture = Image.fromarray(noise((7, 13, 3))).convert("P").convert("PA")
    picture.putalpha(Image.fromarray(BYTES))
    picture.save("a.tif")
    assert_same(load_stored("a.tif"), picture)
    assert_same(load("a.tif"), Image.open("a.tif").convert("RGBA"))


def test_each_page_has_its_own_palette():
    palettes = np.uint16([[np.arange(256)] * 3, noise((3, 256))])
    with tifffile.TiffWriter("a.tif") as file:
        for palette in palettes:
            file.write(BYTES, colormap=palette * 257)
    assert_same(load("a.tif"), np.uint8([palette.T[BYTES] for palette in palettes]))


@pytest.mark.parametrize("extension", ["tif", "jpg"])
def test_inks(extension):
    Image.fromarray(noise((7, 13, 4)), "CMYK").save(f"a.{extension}")
    assert_same(load_stored(f"a.{extension}"), Image.open(f"a.{extension}"))
    assert load_stored(f"a.{extension}", width=4).shape == (7, 13, 3)


@pytest.mark.parametrize(("bits", "dtype"), [(4, "u1"), (12, "u2"), (12, "i2"), (20, "u4")])
def test_jpeg_2000_of_any_depth(bits, dtype):
    """Samples are coded around half their range, so another depth in the header only moves them."""
    is_signed = dtype[0] == "i"
    offsets = np.int32(BYTES % 16) - 8
    stream = io.BytesIO()
    Image.fromarray(np.uint8(offsets + 128)).save(stream, "JPEG2000", no_jp2=True)
    content = bytearray(stream.getvalue()[stream.getvalue().index(b"\xff\x4f\xff\x51") :])
    content[42] = bits - 1 + 128 * is_signed
    Path("a.j2k").write_bytes(content)
    unsigned = (offsets + 2 ** (bits - 1)).astype("u" + dtype[1])
    assert_same(load_stored("a.j2k"), offsets.astype(dtype) if is_signed else unsigned)
    assert_same(load("a.j2k"), spread(unsigned, 2**bits - 1) if bits <= 16 else unsigned)


@pytest.mark.parametrize("has_still", [False, True])
def test_an_animated_png_is_refused(has_still):
    frames = [Image.fromarray(BYTES), Image.fromarray(~BYTES)]
    frames[0].save("a.png", save_all=True, append_images=frames[1:], default_image=has_still)
    with pytest.raises(RefusedError, match="animated"):
        load("a.png")
