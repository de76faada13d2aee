"""All planes of a TIFF stack arrive, however they are stored."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from picture_library import (
    RefusedError,
    assert_same,
    load,
    load_stored,
    load_with_notes,
    noise,
    quiet_folder,  # noqa: F401
)

STACK = noise((6, 7, 9), "u2")


def cut_short(path, count):
    Path(path).write_bytes(Path(path).read_bytes()[:-count])


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (STACK, {"byteorder": ">", "rowsperstrip": 3}),
        (noise((2, 5, 7, 9), "f8"), {"bigtiff": True, "photometric": "miniswhite"}),
        (noise((5, 7, 9, 3)), {"photometric": "rgb"}),
        (noise((5, 2, 7, 9)), {"photometric": "minisblack", "planarconfig": "separate"}),
        (noise((5, 7, 9)), {"colormap": noise((3, 256), "u2")}),
    ],
)
def test_one_directory(values, options):
    tifffile.imwrite("a.tif", values, truncate=True, **options)
    assert_same(load_stored("a.tif").reshape(values.shape), values)
    cut_short("a.tif", 20)
    with pytest.raises(RefusedError, match="cut short"):
        load_stored("a.tif")


def test_one_directory_for_each_of_two_stacks():
    with tifffile.TiffWriter("a.tif") as file:
        file.write(STACK, truncate=True)
        file.write(~STACK[:5], truncate=True)
    assert_same(load("a.tif"), np.concatenate([STACK, ~STACK[:5]]))


@pytest.mark.parametrize("options", [{}, {"tile": (16, 16), "compression": "zlib"}], ids=str)
@pytest.mark.parametrize("shape", [(2, 7, 9), (3, 7, 9), (2, 5, 7, 9)], ids=str)
def test_planes_of_grey(shape, options):
    values = noise(shape, "f4")
    tifffile.imwrite("a.tif", values, photometric="minisblack", planarconfig="separate", **options)
    assert_same(load("a.tif"), values)


def test_three_planes_that_tifffile_calls_rgb():
    options = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite("a.tif", STACK[:3], **options)
    tifffile.imwrite("photograph.tif", STACK[:3], metadata=None, **options)
    assert_same(load_stored("a.tif"), STACK[:3])
    assert_same(load_stored("photograph.tif"), np.moveaxis(STACK[:3], 0, -1))


def test_metamorph():
    per_plane = (33629, "2I", len(STACK), [1] * 2 * len(STACK), False)
    tags = [(33628, "I", 2, [0, 0], False), per_plane]
    tifffile.imwrite("a.stk", STACK[0], rowsperstrip=2, metadata=None, extratags=tags)
    with Path("a.stk").open("ab") as file:
        file.write(STACK[1:].tobytes())
    assert_same(load("a.stk"), STACK)
    cut_short("a.stk", 1)
    with pytest.raises(RefusedError, match="describes 6 planes"):
        load("a.stk")


def test_a_description_from_a_larger_stack_is_noted():
    tifffile.imwrite(
        "a.tif", STACK, description="ImageJ=1.53\nimages=9\n", metadata=None, compression="zlib"
    )
    values, notes = load_with_notes("a.tif")
    assert_same(values, STACK)
    assert "describes 9 planes, but holds only 6" in notes


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(("dtype", "missing"), [("u1", 0), ("i2", -9999), ("f4", np.nan)])
def test_sparse_tiles(dtype, missing, compression):
    tile = noise((16, 16), dtype)
    tags = [(42113, "s", 0, str(missing), False)] if missing else []
    options = {"tile": (16, 16), "compression": compression, "extratags": tags}
    tifffile.imwrite("a.tif", iter([tile, None, None]), shape=(16, 40), dtype=dtype, **options)
    expected = np.full((16, 40), missing, dtype)
    expected[:, :16] = tile
    assert_same(load("a.tif"), expected)


def test_strips_that_are_not_listed_are_not_sparse():
    tifffile.imwrite("a.tif", STACK[0], rowsperstrip=2, compression="zlib")
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        for name in "StripOffsets", "StripByteCounts":
            tag = file.pages[0].tags[name]
            tag.overwrite(tag.value[:-1])
    with pytest.raises(RefusedError, match="damaged"):
        load("a.tif")


def ome(content, own=None):
    uuid = "" if own is None else f'UUID="urn:uuid:{own}"'
    space = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    return f'<?xml version="1.0"?><!-- a > b --><OME xmlns="{space}" {uuid}>{content}</OME>'


def ome_image(entries, z=3, c=2):
    sizes = f'SizeX="9" SizeY="7" SizeZ="{z}" SizeC="{c}" SizeT="1"'
    return f'<Image><Pixels DimensionOrder="XYCZT" Type="uint16" {sizes}>{entries}</Pixels></Image>'


def ome_entry(file, attributes):
    uuid = f'<UUID FileName="c{file}.ome.tif">urn:uuid:{file}</UUID>'
    return f"<TiffData {attributes}>{uuid}</TiffData>"


def write_ome(path, planes, text):
    tifffile.imwrite(path, planes, description=text, metadata=None, photometric="minisblack")


def write_a_file_for_each_channel(master=None):
    places = [(c, f'IFD="{z}" FirstZ="{z}" FirstC="{c}"') for c in range(2) for z in range(3)]
    image = ome_image("".join(ome_entry(*place) for place in places))
    Path("all.companion.ome").write_text(ome(image))
    for c in range(2):
        name = f"c{c}.ome.tif"
        content = image if master in (None, name) else f'<BinaryOnly MetadataFile="{master}"/>'
        write_ome(name, STACK[c::2], ome(content, own=c))


@pytest.mark.parametrize("master", [None, "c0.ome.tif", "all.companion.ome"])
def test_ome_over_several_files(master):
    write_a_file_for_each_channel(master)
    assert master == "all.companion.ome" or np.array_equal(
        tifffile.imread("c0.ome.tif").reshape(STACK.shape), STACK
    )
    assert_same(load_with_notes("c0.ome.tif")[0], STACK.reshape(3, 2, 7, 9))
    Path("c1.ome.tif").rename("renamed.tif")
    values, notes = load_with_notes("renamed.tif")
    assert_same(values, STACK.reshape(3, 2, 7, 9))
    assert "from 2 files" in notes
    with pytest.raises(RefusedError, match=r"c1\.ome\.tif', which is missing"):
        load("c0.ome.tif")


@pytest.mark.parametrize(
    ("planes", "uuid", "cause"),
    [
        (STACK[:2], 1, "cut short"),
        (STACK[:3, :5], 1, "differ in size"),
        (STACK[:3], 7, "another recording"),
    ],
)
def test_ome_with_a_wrong_file(planes, uuid, cause):
    write_a_file_for_each_channel()
    write_ome("c1.ome.tif", planes, ome("", own=uuid))
    with pytest.raises(RefusedError, match=cause):
        load("c0.ome.tif")


def test_ome_orders_the_pages_of_one_file():
    entries = "".join(f'<TiffData IFD="{5 - z}" FirstZ="{z}"/>' for z in range(6))
    write_ome("a.tif", STACK[::-1], ome(ome_image(entries, z=6, c=1)))
    assert_same(load("a.tif"), STACK)


@pytest.mark.parametrize("values", [STACK, noise((5, 7, 9, 3))], ids=["grey", "rgb"])
def test_ome_from_tifffile(values):
    tifffile.imwrite("a.ome.tif", values)
    assert_same(load("a.ome.tif"), values)


def test_a_file_of_a_plate_gives_its_own_image():
    images = "".join(ome_image(ome_entry(c, 'PlaneCount="3"'), c=1) for c in range(2))
    write_ome("c1.ome.tif", STACK[3:], ome(images, own=1))
    assert_same(load("c1.ome.tif"), STACK[3:])


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('<TiffData IFD="1" FirstZ="1"/>', "no page for plane 1"),
        ('<TiffData FirstC="1"><UUID FileName="../b.tif">b</UUID></TiffData>', "not in its folder"),
        ("<TiffData>", "OME-XML that lists its planes is damaged"),
    ],
)
def test_bad_ome(entry, cause):
    write_ome("a.tif", STACK, ome(ome_image('<TiffData IFD="0"/>' + entry)))
    with pytest.raises(RefusedError, match=cause):
        load("a.tif")


def test_pages_under_other_pages():
    with tifffile.TiffWriter("a.tif") as tiff:
        for planes in STACK.reshape(2, 3, 7, 9):
            tiff.write(planes[0], subifds=3, metadata=None)
            tiff.write(planes[0, ::2, ::2], subfiletype=1, metadata=None)
            for plane in planes[1:]:
                tiff.write(plane, metadata=None)
    assert_same(load_stored("a.tif"), STACK)


def test_a_picture_under_its_thumbnail():
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(STACK[0, ::2, ::2], subifds=1, subfiletype=1, metadata=None)
        tiff.write(STACK[0], metadata=None)
    assert_same(load_stored("a.tif"), STACK[0])
