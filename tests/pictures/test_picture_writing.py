"""Saved and resized pictures against Pillow."""

from pathlib import Path

import numpy as np
import pytest
from picture_library import (
    CHANNELS,
    FILTERS,
    PICTURE,
    UNIT_RANGE,
    RefusedError,
    assert_same,
    load,
    noise,
    quiet_folder,  # noqa: F401
    resize,
    save,
)
from PIL import Image

SHAPES = {"L": (13, 17), "LA": (13, 17, 2), "RGB": (13, 17, 3), "RGBA": (13, 17, 4)}


@pytest.mark.parametrize("content", [noise, lambda shape: np.full(shape, 255, "u1")])
@pytest.mark.parametrize(
    ("extension", "mode"),
    [*(("png", mode) for mode in SHAPES), ("bmp", "RGB"), ("ppm", "RGB"), ("pgm", "L")],
)
def test_channels_are_kept_whatever_the_content(extension, mode, content):
    assert save(f"a.{extension}", content(SHAPES[mode])) == ""
    assert_same(np.asarray(Image.open(f"a.{extension}")), content(SHAPES[mode]))


@pytest.mark.parametrize("channels", [3, 4])
def test_grey_content_stays_colour_in_16_bits(channels):
    values = np.repeat(noise((13, 17, 1), "u2"), channels, axis=2)
    save("a.png", values)
    assert_same(load("a.png"), values)


@pytest.mark.parametrize(
    ("extension", "mode", "stored"),
    [("bmp", "L", "RGB"), ("bmp", "RGBA", "RGBA"), ("bmp", "LA", "RGBA"), ("ppm", "L", "RGB")],
)
def test_channels_that_are_widened(extension, mode, stored):
    save(f"a.{extension}", noise(SHAPES[mode]))
    expected = Image.fromarray(noise(SHAPES[mode])).convert(stored)
    assert_same(np.asarray(Image.open(f"a.{extension}")), expected)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_jpeg(mode):
    ramp = np.uint8(np.indices(SHAPES[mode]).sum(axis=0) * 8)
    save("a.jpg", ramp)
    np.testing.assert_allclose(np.int16(Image.open("a.jpg")), ramp, atol=4)


@pytest.mark.parametrize("mode", SHAPES)
def test_16_bit_png(mode):
    values = noise(SHAPES[mode], "u2")
    assert save("a.png", values) == ""
    assert_same(load("a.png"), values)
    if mode != "LA":
        np.testing.assert_array_equal(Image.open("a.png"), values if mode == "L" else values >> 8)


def test_16_bits_in_an_8_bit_format():
    values = np.uint16([[0, 200, 40000, 65535]])
    assert "reduced to 8" in save("picture.bmp", values, PICTURE)
    assert "2 values outside 0..255 were clipped" in save("buffer.bmp", values)
    assert_same(load("picture.bmp")[..., 0], np.uint8([[0, 1, 156, 255]]))
    assert_same(load("buffer.bmp")[..., 0], np.uint8([[0, 200, 255, 255]]))


def test_buffers_are_rounded_and_never_stretched():
    notes = save("a.png", np.float32([[-3, 0.4, 99.6], [255.4, np.inf, np.nan]]))
    assert_same(np.asarray(Image.open("a.png")), np.uint8([[0, 0, 100], [255, 255, 0]]))
    assert "a.png: 2 values outside 0..255 were clipped" in notes
    assert "a.png: 1 NaN value became 0" in notes


def test_unit_range():
    values = np.float32([[0, 0.25, 1]])
    assert "nearly black" in save("buffer.png", values)
    assert "1 value outside 0..1 was clipped" in save("a.png", values * 2, PICTURE | UNIT_RANGE)
    assert_same(load("buffer.png"), np.uint8([[0, 0, 1]]))
    assert_same(load("a.png"), np.uint8([[0, 128, 255]]))


def test_vectors_are_channels():
    save("a.png", noise((5, 6, 4)), width=4)
    assert_same(np.asarray(Image.open("a.png")), noise((5, 6, 4)))
    save("b.png", np.float32([[[10, 20]]]), width=2)
    assert_same(np.asarray(Image.open("b.png")), np.uint8([[[10, 20, 0]]]))


def test_what_a_format_loses_is_reported():
    assert "transparency was left out" in save("a.jpg", noise(SHAPES["RGBA"]))
    assert save("a.jpg", np.full(SHAPES["RGBA"], 255, "u1")) == ""
    assert "the picture is transparent" in save("a.png", np.zeros(SHAPES["RGBA"], "u1"))
    assert "reduced to grey" in save("a.pgm", noise(SHAPES["RGB"]))
    grey = Image.fromarray(noise(SHAPES["RGB"])).convert("L")
    np.testing.assert_allclose(np.int16(Image.open("a.pgm")), grey, atol=1)


@pytest.mark.parametrize(
    ("name", "shape", "flags", "message"),
    [
        ("a.png", (100,), 0, "give the buffer a shape"),
        ("a.png", (5, 6, 7), 0, "not a stack of 5; save it as .tif"),
        ("a.png", (5, 6, 7), CHANNELS, "up to 4 channels"),
        ("a.png", (0, 6), 0, "cannot be empty"),
        ("a.jpg", (1, 70000), 0, "up to 65500 pixels"),
        ("a.tif", (100,), 0, "give the buffer a shape"),
    ],
)
def test_refusals_keep_the_old_file(name, shape, flags, message):
    Path(name).write_text("old")
    with pytest.raises(RefusedError, match=message):
        save(name, np.zeros(shape, "u1"), flags)
    assert Path(name).read_text() == "old"


def pillow_resize(values, size, name):
    return np.asarray(Image.fromarray(values).resize(size, Image.Resampling[name.upper()]))


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("size", [(7, 5), (101, 67), (45, 9), (1, 1), (45, 31), (13, 83)], ids=str)
def test_resize(name, size):
    stack = noise((2, 31, 45), "f4")
    expected = [pillow_resize(values, size, name) for values in stack]
    np.testing.assert_allclose(resize(stack, size, name), expected, atol=1e-3)

    # Pillow clips between its two passes, so these values stay clear of the ends.
    colour = noise((31, 45, 3)) // 2 + 64
    actual = resize(colour, size, name, PICTURE | CHANNELS)
    np.testing.assert_allclose(np.int16(actual), pillow_resize(colour, size, name), atol=1)


def test_resize_clips_overshoot():
    step = np.uint16([[0, 0, 0, 65535, 65535, 65535]])
    expected = np.clip(pillow_resize(np.float32(step), (17, 1), "lanczos"), 0, 65535)
    np.testing.assert_allclose(resize(step, (17, 1), "lanczos"), expected, atol=0.51)


def test_resize_weighs_colours_by_alpha():
    values = np.uint8([[[200, 0, 0, 254], [0, 255, 0, 0]], [[10, 0, 0, 0], [30, 0, 0, 0]]])
    expected = np.uint8([[[200, 0, 0, 127]], [[20, 0, 0, 0]]])
    assert_same(resize(values, (1, 2), "bilinear", PICTURE | CHANNELS), expected)
    assert_same(resize(np.float32(values), (1, 2), "bilinear")[0, 0], np.float32(values[0].mean(0)))
