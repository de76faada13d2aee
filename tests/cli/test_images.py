"""Image arguments, samplers and pictures in buffers, against Pillow and tifffile."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

SOURCE = """
#define XY (int2)(get_global_id(0), get_global_id(1))
#define XYZ (int4)(XY, get_global_id(2), 0)
#define I (get_global_id(0) + get_global_size(0) * \\
           (get_global_id(1) + get_global_size(1) * get_global_id(2)))
constant sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void copy(read_only image2d_t in, write_only image2d_t out)
{ write_imagef(out, XY, read_imagef(in, plain, XY)); }
kernel void tint(read_only image2d_t in, write_only image2d_t out)
{ write_imagef(out, XY, read_imagef(in, plain, XY) * (float4)(1, 0, 1, 1)); }
kernel void invert(read_only image2d_t in, write_only image2d_t out)
{ write_imageui(out, XY, 255 - read_imageui(in, plain, XY)); }
kernel void negate(read_only image2d_t in, write_only image2d_t out)
{ write_imagei(out, XY, -read_imagei(in, plain, XY)); }
kernel void paint(write_only image2d_t out)
{ write_imagef(out, XY, (float4)(convert_float2(XY) / 255, 0, 1)); }
kernel void peek1(read_only image1d_t in, global float4 *out)
{ out[I] = read_imagef(in, plain, (int)get_global_id(0)); }
kernel void peek2(read_only image2d_t in, global float4 *out)
{ out[I] = read_imagef(in, plain, XY); }
kernel void peek3(read_only image3d_t in, global float4 *out)
{ out[I] = read_imagef(in, plain, XYZ); }
kernel void copy3(read_only image3d_t in, write_only image3d_t out)
{ write_imagef(out, XYZ, read_imagef(in, plain, XYZ)); }
kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out)
{ write_imagef(out, XY, read_imagef(in, s, (convert_float2(XY) + (float2)(1, 0.5f)) /
                                           convert_float2(get_image_dim(in)))); }
kernel void twice(global const float *in, global float *out) { out[I] = 2 * in[I]; }
kernel void swap(global const uchar4 *in, global uchar4 *out) { out[I] = in[I].zyxw; }
"""

RGBA = np.random.default_rng(2).integers(0, 256, (12, 20, 4), "u1")
RGB = RGBA[..., :3]
GREY = RGBA[..., 0]
DEEP = np.random.default_rng(3).integers(0, 65536, (5, 12, 20), "u2")
FLOATS = np.float32(DEEP[0]) / 7 - 4000


@pytest.fixture
def run(agoge, tmp_path_factory):
    """Runs a kernel on `values`, saved as `source`; returns its result and its messages."""
    kernels = tmp_path_factory.getbasetemp() / "images.cl"
    if not kernels.exists():
        kernels.write_text(SOURCE)

    def run(kernel, values, source, target, *words, status=0):
        if source.endswith(".npy"):
            np.save(source, values)
        elif source.endswith(".tif"):
            tifffile.imwrite(source, values)
        elif source:
            Image.fromarray(values).save(source)
        words += (f"in={source}",) if source else ()
        done = agoge("run", kernels, "-k", kernel, "-o", f"out={target}", *words, status=status)
        if status != 0:
            return None, done.stderr
        read = {".npy": np.load, ".tif": tifffile.imread}.get(Path(target).suffix, Image.open)
        return np.asarray(read(target)), done.stderr

    return run


def as_read(grey):
    return np.stack([grey, grey, grey, np.ones_like(grey)], axis=-1)


@pytest.mark.parametrize(
    ("values", "extension"),
    [
        (GREY, "png"),
        (RGBA[..., :2], "png"),
        (RGB, "png"),
        (RGBA, "png"),
        (DEEP[0], "tif"),
        (FLOATS, "tif"),
        (np.float16(FLOATS), "tif"),
        (np.stack([FLOATS, -FLOATS], axis=-1), "npy"),
        (RGB, "npy"),
    ],
    ids=lambda value: value if isinstance(value, str) else f"{value.dtype}{value.shape}",
)
def test_an_output_takes_the_inputs_size_channels_and_depth(run, values, extension):
    result, _ = run("copy", values, f"in.{extension}", f"out.{extension}")
    assert_array_equal(result, values, strict=True)


@pytest.mark.parametrize(
    ("kernel", "values", "source", "expected"),
    [
        ("peek1", FLOATS[0], "in.npy", FLOATS[0]),
        ("peek2", GREY, "in.png", GREY / 255),
        ("peek2", DEEP[0], "in.tif", DEEP[0] / 65535),
        ("peek2", np.float64(FLOATS), "in.npy", FLOATS),
        ("peek2", np.int32(FLOATS), "in.tif", np.int32(FLOATS)),
        ("peek3", DEEP, "in.tif", DEEP / 65535),
    ],
)
def test_grey_reads_as_opaque_grey(run, kernel, values, source, expected):
    grid = "x".join(map(str, values.shape[::-1]))
    result, _ = run(kernel, values, source, "out.npy", "--global", grid)
    assert_allclose(result, as_read(expected), rtol=1e-6)


def test_a_volume_is_written_as_a_stack(run):
    assert_array_equal(run("copy3", DEEP, "in.tif", "out.tif")[0], DEEP, strict=True)


def test_a_stack_is_not_a_2d_image(run):
    assert "--each" in run("copy", DEEP, "in.tif", "out.tif", status=2)[1]


def test_integer_images(run):
    assert_array_equal(run("invert", RGB, "in.png", "out.png")[0], 255 - RGB, strict=True)
    values = np.int16(FLOATS)
    assert_array_equal(run("negate", values, "in.tif", "out.tif")[0], -values, strict=True)


def test_an_output_alone_takes_the_grids_size(run):
    result, _ = run("paint", None, "", "out.png", "--global", "20x12")
    assert_array_equal(result[..., [1, 0]], np.moveaxis(np.indices((12, 20)), 0, -1))


@pytest.mark.parametrize(("addressing", "mode"), [("repeat", "wrap"), ("clamp-to-edge", "edge")])
def test_samplers(run, addressing, mode):
    result, _ = run("shift", FLOATS, "in.tif", "out.tif", f"s=normalized,{addressing},linear")
    assert_allclose(result, (FLOATS + np.pad(FLOATS, ((0, 0), (0, 1)), mode)[:, 1:]) / 2, atol=0.1)


def test_colour_in_a_grey_output_is_reported(run):
    assert "--format" in run("tint", GREY, "in.png", "out.png")[1]
    result, _ = run("tint", GREY, "in.png", "out.png", "--format", "out=rgb8")
    assert_array_equal(result, GREY[..., None] * [1, 0, 1])


def test_an_input_takes_the_given_format(run):
    result, _ = run("copy", RGB, "in.png", "out.tif", "--format", "in=r32f")
    assert_allclose(result, np.asarray(Image.fromarray(RGB).convert("F")) / 255, atol=1e-6)


@pytest.mark.parametrize("name", ["nearest", "lanczos"])
def test_resize(run, name):
    result, _ = run("copy", FLOATS, "in.tif", "out.tif", "--resize", f"in=8x32:{name}")
    expected = Image.fromarray(FLOATS).resize((8, 32), Image.Resampling[name.upper()])
    assert_allclose(result, expected, atol=0.01)


def test_a_buffer_gets_raw_values(run):
    result, _ = run("twice", DEEP, "in.tif", "out.tif")
    assert_array_equal(result, np.float32(DEEP) * 2, strict=True)


def test_a_saved_buffer_reports_clipping(run):
    result, messages = run("twice", GREY, "in.png", "out.png")
    assert_array_equal(result, np.minimum(2.0 * GREY, 255))
    assert f"{np.sum(GREY > 127)} values outside 0..255 were clipped" in messages


def test_a_photograph_fills_a_buffer_of_vectors(run):
    result, _ = run("swap", RGB, "in.png", "out.png")
    assert_array_equal(result, Image.fromarray(RGB[..., ::-1]).convert("RGBA"))


def test_a_flat_buffer_needs_a_shape(run):
    assert "shape" in run("twice", GREY.ravel(), "in.npy", "out.png", status=2)[1]
    assert not Path("out.png").exists()
    result, _ = run("twice", GREY.ravel() // 2, "in.npy", "out.png", "out=zeros:20x12")
    assert_array_equal(result, GREY // 2 * 2, strict=True)


def test_a_format_gives_a_buffer_16_bits(run):
    result, _ = run("twice", DEEP[0] // 2, "in.tif", "out.png", "--format", "out=r16")
    assert_array_equal(result, DEEP[0] // 2 * 2)


def test_a_colour_picture_for_a_grey_kernel_gets_a_warning(agoge):
    source = """kernel void halve(global const float *in, global float *out, int w) {
        int at = get_global_id(1) * w + get_global_id(0);
        out[at] = in[at] / 2;
    }"""
    Image.new("RGB", (7, 5), (40, 40, 40)).save("in.jfif", "JPEG")
    words = "run", agoge.write("k.cl", source), "in=in.jfif", "-o", "out=out.npy"
    assert "add --format in=r8" in agoge(*words).stderr
    assert agoge(*words, "--format", "in=r8").stderr == ""
    assert_array_equal(np.load("out.npy"), np.full((5, 7), 20))


LABELS = GREY % 4
PALETTE = np.uint8([[0, 0, 0], [200, 0, 0], [0, 200, 0], [10, 20, 30]])


def save_labels(path):
    picture = Image.fromarray(LABELS, "P")
    picture.putpalette(PALETTE.tobytes())
    picture.save(path)
    return f"in={path}"


def test_a_palette_gives_indices_or_colours(run):
    given = save_labels("in.png")
    result, messages = run("twice", None, "", "out.npy", given)
    assert_array_equal(result, 2 * LABELS)
    assert "indices" in messages
    result, messages = run("twice", None, "", "out.npy", given, "--format", "in=r8ui")
    assert_array_equal(result, 2 * LABELS)
    assert "indices" not in messages
    assert_array_equal(run("swap", None, "", "out.npy", given)[0][..., 2::-1], PALETTE[LABELS])
    assert_array_equal(run("copy", None, "", "out.png", given)[0], PALETTE[LABELS])
    result, _ = run("invert", None, "", "out.npy", given, "--format", "in=r8ui")
    assert_array_equal(result, 255 - LABELS)


def test_indices_are_not_blended(run):
    words = save_labels("in.png"), "--resize", "in=40x24"
    assert ":nearest" in run("twice", None, "", "out.npy", *words, status=2)[1]


@pytest.mark.parametrize("words", [(), ("--each", "in")])
def test_only_read_imagef_sees_white_as_zero_inverted(run, words):
    tifffile.imwrite("in.tif", GREY, photometric="miniswhite")
    for kernel, expected in ("twice", 2.0 * GREY), ("invert", 255 - GREY), ("copy", 255 - GREY):
        result, _ = run(kernel, None, "", "out.npy", "in=in.tif", *words)
        assert_array_equal(result.squeeze(), expected)


def test_grey_with_alpha_for_read_imagei(run):
    result, _ = run("negate", RGBA[..., :2], "in.png", "out.npy")
    assert_array_equal(result, -np.int16(RGBA[..., [0, 0, 0, 1]]))


def test_an_expected_picture_with_a_palette_is_its_colours(run):
    save_labels("expected.png")
    words = "--expect", "out=expected.png"
    result, _ = run("copy", PALETTE[LABELS], "in.png", "out.png", *words)
    assert_array_equal(result, PALETTE[LABELS])
