"""Hyperstacks keep their axes and calibration, as tifffile reads and writes them."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from picture_library import (
    RefusedError,
    assert_same,
    copy,
    load_stored,
    noise,
    open_array,
    quiet_folder,  # noqa: F401
    read,
    save,
    write,
)

TZCYX = noise((3, 4, 2, 7, 9), "u2")
FIJI = {"axes": "TZCYX", "unit": "um", "spacing": 0.7, "finterval": 2.5}
OME = {"PhysicalSizeX": 0.13, "PhysicalSizeY": 0.26, "PhysicalSizeZ": 0.7, "TimeIncrement": 2.5}


def write_hyperstack(path="a.tif", **options):
    resolution = ((100, 13), (100, 26))
    tifffile.imwrite(path, TZCYX, imagej=True, resolution=resolution, metadata=FIJI, **options)


@pytest.mark.parametrize("options", [{}, {"truncate": True}, {"compression": "zlib"}], ids=str)
def test_imagej(options):
    write_hyperstack(**options)
    values, axes = read("a.tif")
    assert_same(values, TZCYX)
    assert axes == [
        ("t", "sec", 0, 2.5),
        ("z", "um", 0, 0.7),
        ("c", None, 0, 0),
        ("y", "um", 0, 0.26),
        ("x", "um", 0, 0.13),
    ]


SELECTIONS = [
    ("t:1,c:0", np.s_[1, :, 0]),
    ("z:1-2", np.s_[:, 1:3]),
    (" Z : 3-3 , channel:1", np.s_[:, 3:4, 1]),
    ("x:2-,y:5,t:2", np.s_[2, :, :, 5, 2:]),
    ("y:1-5,c:1", np.s_[:, :, 1, 1:6]),
]


@pytest.mark.parametrize("options", [{}, {"rowsperstrip": 2}, {"tile": (16, 16)}], ids=str)
@pytest.mark.parametrize(("selection", "index"), SELECTIONS)
def test_selection(selection, index, options):
    write_hyperstack(**options)
    assert_same(read("a.tif", selection)[0], TZCYX[index])


@pytest.mark.parametrize("dtype", ["<u2", ">u2"])
@pytest.mark.parametrize("order", "CF")
def test_selection_from_numpy(order, dtype):
    np.save("a.npy", TZCYX.astype(dtype, order))
    assert_same(read("a.npy", "x:3,z:1,t:1-2,4:1-")[0], TZCYX[1:, 1:3, 1, :, 3])


def test_a_range_moves_the_start():
    write_hyperstack()
    assert read("a.tif", "z:2-3,c:0,t:0")[1][0] == ("z", "um", 1.4, 0.7)


def test_only_the_selection_is_read():
    write_hyperstack(compression="zlib")
    with tifffile.TiffFile("a.tif") as file:
        place = file.pages[1].dataoffsets[0]
    with Path("a.tif").open("r+b") as file:
        file.seek(place)
        file.write(b"ruined")
    assert_same(read("a.tif", "c:0")[0], TZCYX[:, :, 0])
    with pytest.raises(RefusedError, match="damaged"):
        read("a.tif", "c:1")


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ("q:1", r"no axis 'q'; the axes are x \(9\), y \(7\), c \(2\), z \(4\) and t \(3\)"),
        ("c:2", "'c' has 2 positions, counted from 0, so there is no 2"),
        ("z:1-4", "there is no 4"),
        ("z:2-1", "runs backwards"),
        ("z:-1", "not an axis with a position"),
        ("z", "not an axis with a position"),
        ("c:0,channel:1", "selected twice"),
        ("series:1", "it has 1 series"),
    ],
)
def test_bad_selections(selection, cause):
    write_hyperstack()
    with pytest.raises(RefusedError, match=cause):
        read("a.tif", selection)


def test_an_axis_of_one_position_can_be_selected():
    tifffile.imwrite("a.tif", TZCYX[0, :, 0], imagej=True, metadata={"axes": "ZYX"})
    assert_same(read("a.tif", "c:0,t:0,series:0")[0], TZCYX[0, :, 0])
    tifffile.imwrite("plain.tif", TZCYX[0, :, 0], photometric="minisblack")
    with pytest.raises(RefusedError, match="no axis 't'"):
        read("plain.tif", "t:0")


def test_flat():
    write_hyperstack()
    values, axes = read("a.tif", "flat,t:1-2")
    assert_same(values, TZCYX[1:].reshape(-1, 7, 9))
    assert [axis[0] for axis in axes] == [None, "y", "x"]


@pytest.mark.parametrize("order", ["TZCYX", "TCZYX", "CZTYX"])
def test_ome_goes_through(order):
    tifffile.imwrite("a.ome.tif", TZCYX, photometric="minisblack", metadata={"axes": order, **OME})
    steps = {"X": 0.13, "Y": 0.26, "Z": 0.7, "T": 2.5, "C": 0}
    values, axes = read("a.ome.tif")
    assert_same(values, TZCYX)
    assert [(axis[0], axis[3]) for axis in axes] == [(a.lower(), steps[a]) for a in order]

    for name in "b.tif", "b.ome.tif":
        copy("a.ome.tif", name)
        assert read(name)[1] == axes
        with tifffile.TiffFile(name) as file:
            assert file.series[0].axes == order
            assert file.is_imagej == (name == "b.tif" and order == "TZCYX")
            assert_same(file.asarray(), TZCYX)
    assert 'PhysicalSizeY="0.26"' in tifffile.tiffcomment("b.ome.tif")


def test_a_name_that_asks_for_ome():
    plane = [("y", "um", 0, 1), ("x", "um", 0, 1)]
    assert write("a.ome.tif", TZCYX[:, 0, 0], [("t", "µs", 0, 20), *plane]) == ""
    pixels = tifffile.xml2dict(tifffile.tiffcomment("a.ome.tif"))["OME"]["Image"]["Pixels"]
    assert (pixels["TimeIncrement"], pixels["TimeIncrementUnit"]) == (20, "µs")
    assert "no OME-TIFF" in write("a.ome.tif", TZCYX[:, 0, 0], [("angle", "deg", 0, 2), *plane])


def write_series(*arrays):
    with tifffile.TiffWriter("a.ome.tif") as file:
        for values in arrays:
            file.write(values, photometric="minisblack", metadata={"axes": "ZCYX"})


def test_series_that_are_alike_are_one_more_axis():
    write_series(*TZCYX)
    values, axes = read("a.ome.tif")
    assert_same(values, TZCYX)
    assert axes[0][0] == "series"
    assert_same(read("a.ome.tif", "series:2,c:1")[0], TZCYX[2, :, 1])
    assert_same(read("a.ome.tif", "series:1-")[0], TZCYX[1:])


def test_series_that_differ():
    write_series(TZCYX[0], TZCYX[1, :3], TZCYX[2, :, :, :5])
    with pytest.raises(RefusedError, match=r"series:0 \(9x7x2x4\), series:1 \(9x7x2x3\)"):
        read("a.ome.tif")
    assert_same(read("a.ome.tif", "series:1")[0], TZCYX[1, :3])
    assert_same(read("a.ome.tif", "series:2")[0], TZCYX[2, :, :, :5])


def test_pages_of_another_size_are_a_series():
    with tifffile.TiffWriter("a.tif") as file:
        for plane in TZCYX[0, :, 0]:
            file.write(plane, metadata=None)
            file.write(plane[:3], metadata=None)
    assert "it has 2 series" in open_array("a.tif")[1]
    assert_same(read("a.tif", "series:1")[0], TZCYX[0, :, 0, :3])


def test_a_recording_that_was_stopped_keeps_its_axes():
    description = "ImageJ=1.53\nimages=24\nchannels=2\nslices=4\nframes=3\n"
    planes = TZCYX.reshape(-1, 7, 9)[:19]
    tifffile.imwrite("a.tif", planes, description=description, metadata=None, compression="zlib")
    assert "last 3 planes" in open_array("a.tif")[1]
    assert_same(read("a.tif")[0], TZCYX[:2])


def test_saving_for_fiji():
    write_hyperstack()
    copy("a.tif", "b.tif", "z:1-3")
    with tifffile.TiffFile("b.tif") as file:
        assert file.series[0].axes == "TZCYX"
        assert_same(file.asarray(), TZCYX[:, 1:])
        wanted = {"unit": "um", "spacing": 0.7, "finterval": 2.5, "zorigin": -1, "images": 18}
        assert wanted.items() <= file.imagej_metadata.items()
        assert file.pages[0].tags["XResolution"].value == (100, 13)
        assert file.pages[0].tags["YResolution"].value == (50, 13)
        # Fiji looks at no directory but the first.
        assert set(np.diff([page.dataoffsets[0] for page in file.pages])) == {7 * 9 * 2}


@pytest.mark.parametrize("name", ["a.tif", "a.btf"])
@pytest.mark.parametrize(
    "axes",
    [
        [("z", "µm", 0, 0.7), ("x", "µm", 1.0, 0.25)],
        [("time", "ms", 5, 2.5), ("lat", "degrees\\N", -3, 1.5), ("lon", None, 0, 2)],
        [(None, None, 0, 0), (None, "nm", 0, 3), (None, "nm", 0, 3)],
        [
            ("series", None, 0, 0),
            *((n, None, 0, 0) for n in "tzc"),
            ("y", "m", 0, 2),
            ("x", None, 0, 0),
        ],
    ],
    ids=lambda axes: ",".join(str(axis[0]) for axis in axes),
)
def test_any_axes_come_back(axes, name):
    values = noise((2, 3, 2, 5, 6, 7)[-len(axes) :], "f8")
    assert write(name, values, axes) == ""
    assert_same(tifffile.imread(name), values)
    assert read(name)[1] == axes


def test_text_stays_in_its_place():
    write("a.tif", TZCYX[0, 0, 0], [("y", "um", 0, 1), ("x", "um\nslices=9", 0, 1)])
    with tifffile.TiffFile("a.tif") as file:
        assert "slices" not in file.imagej_metadata


def test_any_shape_is_kept():
    values = noise((2, 3, 5, 6, 7), "i4")
    save("a.tif", values)
    assert_same(tifffile.imread("a.tif"), values)
    assert_same(load_stored("a.tif"), values)


@pytest.mark.parametrize(("dots", "scale"), [(72, (None, 0, 0)), (400, ("inch", 0, 1 / 400))])
def test_dots_an_inch(dots, scale):
    tifffile.imwrite("a.tif", TZCYX[0, 0, 0], resolution=(dots, dots), resolutionunit="inch")
    assert read("a.tif")[1][1][1:] == scale
