"""HDF5, NetCDF-4, MATLAB 7.3 and .npz against h5py, netCDF4 and NumPy; and Igor's scaling."""

import struct
import zipfile
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from picture_library import (
    DTYPES,
    RefusedError,
    assert_same,
    copy,
    noise,
    quiet_folder,  # noqa: F401
    read,
    save,
    write,
)

CUBE = noise((4, 5, 6), "i2")
AXES = [("z", "um", 1.5, 0.7), ("y", "um", 0, 0.25), ("x", "um", -2, 0.125)]


def values_of(path, selection=None, wanted="f4"):
    return read(path, selection, wanted)[0]


def put(path="a.h5", name="set", **options):
    with h5py.File(path, "a") as file:
        file.create_dataset(name, **{"data": CUBE, **options})


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_type_both_ways(dtype):
    values = noise((3, 4), dtype)
    put(data=values.astype(dtype.newbyteorder(">")))
    assert_same(values_of("a.h5"), values)
    save("b.h5:/deep/er", values)
    save("b.npz:one", values)
    with h5py.File("b.h5") as file:
        assert_same(file["deep/er"][()], values)
    assert_same(np.load("b.npz")["one"], values)


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (np.array([True, False]), np.int8([1, 0])),
        (np.complex64([[1 + 2j], [3 - 4j]]), np.float32([[[1, 2]], [[3, -4]]])),
        (np.array([b"ab", b"c"]), np.uint8([[97, 98], [99, 0]])),
        (np.longdouble([1.5]), np.float64([1.5])),
        (np.float32(2.5), np.float32(2.5)),
        (np.zeros((0, 3), "f4"), np.zeros((0, 3), "f4")),
    ],
)
def test_other_elements(stored, expected):
    put(data=stored)
    assert_same(values_of("a.h5:set"), expected)


@pytest.mark.parametrize(
    "options",
    [{}, {"chunks": (2, 2, 4), "compression": "gzip", "shuffle": True, "fletcher32": True}],
)
def test_selection(options):
    put(**options)
    assert_same(values_of("a.h5", "z:1-2,x:4"), CUBE[1:3, :, 4])


@pytest.mark.parametrize("pack", [np.savez, np.savez_compressed])
def test_npz(pack):
    large = noise((40, 50, 60), "f8")
    pack("a.npz", first=CUBE, turned=np.asfortranarray(large), large=large)
    assert_same(values_of("a.npz:first"), CUBE)
    assert_same(values_of("a.npz:turned.npy", "y:3-9,z:30-"), large[30:, 3:10])
    assert_same(values_of("a.npz:large", "y:7"), large[:, 7])
    with pytest.raises(RefusedError, match=r"3 arrays: first, turned, large; .* a\.npz:first"):
        read("a.npz")


def test_names():
    put(name="g/one")
    with h5py.File("a.h5", "a") as file:
        file["title"], file["gain"], file["alias"] = "a run", 2.0, h5py.SoftLink("/g/one")
    for path in "a.h5", "a.h5:g/one", "a.h5:/g//one", "a.h5:alias":
        assert_same(values_of(path), CUBE)
    put(name="two")
    with pytest.raises(RefusedError, match="holds 2 arrays: /g/one, /two"):
        read("a.h5")
    for name in "g", "g/none", "none/one", "two/under":
        with pytest.raises(RefusedError, match=f"no array '{name}'; it has /g/one, /two"):
            read(f"a.h5:{name}")
    with pytest.raises(RefusedError, match="vary in length"):
        read("a.h5:title")


def test_nothing_leads_to_other_files_or_code():
    put("secret.h5")
    Path("secret.bin").write_bytes(bytes(16))
    layout = h5py.VirtualLayout(CUBE.shape, CUBE.dtype)
    layout[:] = h5py.VirtualSource("secret.h5", "set", CUBE.shape)
    with h5py.File("a.h5", "w") as file:
        file["link"] = h5py.ExternalLink("secret.h5", "/")
        file["soft"] = h5py.SoftLink("/link/set")
        file.create_dataset("stored", (4,), "f4", external="secret.bin")
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("packed", (4,), "f4", compression=32015, allow_unknown_filter=True)
    for name, cause in [
        ("link/set", "link into the file 'secret.h5'"),
        ("soft", "link into the file 'secret.h5'"),
        ("stored", "stored in other files"),
        ("virtual", "virtual dataset"),
        ("packed", "filter 32015 .* is a plug-in"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            read(f"a.h5:{name}")

    before = Path("secret.h5").read_bytes()
    with pytest.raises(RefusedError, match="link into the file"):
        save("a.h5:link/new", CUBE)
    assert Path("secret.h5").read_bytes() == before


@pytest.mark.parametrize("chunks", [None, (64, 64)])
def test_a_dataset_that_was_never_written(chunks):
    put(data=None, shape=(10**6, 10**6), dtype="f4", chunks=chunks)
    with pytest.raises(RefusedError, match=r"claims 3\.6.TiB, but holds 0"):
        read("a.h5", "y:0")
    put(name="small", data=None, shape=(3,), dtype="f4", fillvalue=7)
    assert_same(values_of("a.h5:small"), np.float32([7, 7, 7]))


@pytest.mark.parametrize("name", ["a.h5", "a.nc", "a.mat", "a.npz"])
def test_a_file_that_is_cut_short(name):
    save(name, noise((50, 60), "f8"))
    short = Path(name).read_bytes()[:-9000]
    Path(name).write_bytes(short)
    with pytest.raises(RefusedError, match="cut short"):
        read(name)
    with pytest.raises(RefusedError, match="cut short"):
        save(f"{name}:more", CUBE)
    assert Path(name).read_bytes() == short


def test_damage_on_which_libhdf5_never_returns():
    """In the heap with the lists of dimensions, an entry claims to be longer than it is."""
    write("a.nc", CUBE, AXES)
    content = bytearray(Path("a.nc").read_bytes())
    struct.pack_into("<Q", content, content.index(b"GCOL") + 24, 2048)
    Path("a.nc").write_bytes(content)
    with pytest.raises(RefusedError, match="damaged"):
        read("a.nc")


def test_a_member_that_is_damaged_or_claims_too_much():
    np.savez("a.npz", cube=noise((50, 60), "f8"))
    content = bytearray(Path("a.npz").read_bytes())
    content[9000] ^= 1
    Path("flipped.npz").write_bytes(content)
    with pytest.raises(RefusedError, match="CRC"):
        read("flipped.npz")

    np.save("cube.npy", CUBE)
    with zipfile.ZipFile("b.npz", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("a.npy", Path("cube.npy").read_bytes().replace(b"6), }     ", b"600000), }"))
    with pytest.raises(RefusedError, match="claims"):
        read("b.npz")


@pytest.mark.parametrize(
    ("name", "start", "advice"),
    [
        ("a.nc", b"CDF\1", "nccopy"),
        ("a.mat", b"MATLAB 5.0", "-v7.3"),
        ("a.h5", b"1,2", "not an HDF5"),
    ],
)
def test_other_formats_of_these_names(name, start, advice):
    Path(name).write_bytes(start + bytes(600))
    with pytest.raises(RefusedError, match=advice):
        read(name)


def test_a_file_that_another_program_is_writing():
    with h5py.File("a.h5", "w", locking=True) as file:
        file["early"] = CUBE
        file.flush()
        for use in lambda: save("a.h5:new", CUBE), lambda: read("a.h5:early"):
            with pytest.raises(RefusedError, match="open for writing"):
                use()
        file["late"] = CUBE
    with h5py.File("a.h5", locking=True):
        save("a.h5:new", CUBE)
    assert_same(values_of("a.h5:late"), CUBE)


def test_saving_keeps_all_else():
    put(name="g/raw", compression="gzip")
    with h5py.File("a.h5", "a") as file:
        file.attrs["who"], file["g/raw"].attrs["gain"] = "me", 3
    save("a.h5:g/new", CUBE[0])
    save("a.h5:g/new", CUBE[1, :2])
    with h5py.File("a.h5") as file:
        assert (file.attrs["who"], file["g/raw"].attrs["gain"], list(file["g"])) == (
            "me",
            3,
            ["new", "raw"],
        )
        assert_same(file["g/raw"][()], CUBE)
        assert_same(file["g/new"][()], CUBE[1, :2])
    for name, cause in ("g", "is a group"), ("g/raw/x", "is a dataset there"):
        with pytest.raises(RefusedError, match=cause):
            save(f"a.h5:{name}", CUBE)

    np.savez_compressed("a.npz", raw=CUBE, new=[1])
    save("a.npz:new", CUBE[0])
    with np.load("a.npz") as file:
        assert sorted(file) == ["new", "raw"]
        assert_same(file["raw"], CUBE)
        assert_same(file["new"], CUBE[0])


@pytest.mark.parametrize("times", [1, 2], ids=["new", "merged"])
@pytest.mark.parametrize("name", ["a.h5", "a.nc", "a.mat", "a.ibw", "a.itx"])
def test_calibration_comes_back(name, times):
    for _ in range(times):
        write(name, CUBE, AXES)
    assert_same(values_of(name, wanted="i2"), CUBE)
    assert read(name)[1] == AXES
    assert read(name, "z:2-")[1][0] == ("z", "um", 1.5 + 2 * 0.7, 0.7)


def test_calibration_for_h5py_and_fiji():
    write("a.h5", CUBE, AXES)
    with h5py.File("a.h5") as file:
        assert [axis.label for axis in file["data"].dims] == ["z", "y", "x"]
        assert list(file["data"].attrs["element_size_um"]) == [0.7, 0.25, 0.125]
    put("b.h5")
    with h5py.File("b.h5", "a") as file:
        file["set"].attrs["element_size_um"] = np.float32([2, 0.3, 0.1])
    assert [axis[1:] for axis in read("b.h5")[1]] == [("um", 0, step) for step in (2, 0.3, 0.1)]


def make_netcdf(dtype="i2", values=CUBE, fill=None, **attributes):
    with netCDF4.Dataset("a.nc", "w") as file:
        for name, size in zip(("time", "lat", "lon"), values.shape, strict=False):
            file.createDimension(name, None if name == "time" else size)
        file.createVariable("lat", "f4", "lat")[:] = 50.1 - 0.1 * np.arange(5)
        file["lat"].units = "degrees_north"
        file.createVariable("lon", "f8", "lon")[:] = [0, 1, 2, 4, 8, 16]
        variable = file.createVariable(
            "v", dtype, ("time", "lat", "lon"), fill_value=fill, zlib=True
        )
        variable[:] = values
        variable.setncatts(attributes)


@pytest.mark.parametrize(
    "options",
    [
        {
            "scale_factor": np.float32(0.013),
            "add_offset": np.float32(273.15),
            "fill": CUBE[0, 0, 1],
        },
        {"scale_factor": 0.013, "missing_value": CUBE[1, 0, :2]},
        {"add_offset": 0.1, "valid_range": np.int16([-9000, 20000])},
        {"dtype": "f4", "fill": CUBE[0, 0, 1], "valid_min": np.float32(0)},
        {"dtype": "f8", "values": np.ma.masked_less(CUBE / 3, 0)},
        {"_Unsigned": "true", "scale_factor": np.float32(0.5), "fill": CUBE.min()},
        {"fill": CUBE[0, 0, 1]},
    ],
    ids=lambda options: ",".join(options),
)
def test_packed_and_missing_values(options):
    make_netcdf(**options)
    with netCDF4.Dataset("a.nc") as file:
        expected = file["v"][:]
    assert np.ma.is_masked(expected)
    values = values_of("a.nc")
    assert values.dtype == expected.dtype or expected.dtype == "i2"
    assert_same(values, expected.astype(values.dtype).filled(np.nan))


def test_missing_integers():
    make_netcdf(fill=CUBE[0, 0, 1])
    assert_same(values_of("a.nc", "time:1-", wanted="i4"), CUBE[1:])
    with pytest.raises(RefusedError, match="missing values"):
        read("a.nc", wanted="i4")


def test_coordinates():
    make_netcdf()
    axes = [("time", None, 0, 0), ("lat", "degrees_north", 50.1, -0.1), ("lon", None, 0, 0)]
    assert read("a.nc")[1] == axes
    for _ in range(2):
        copy("a.nc:v", "a.nc:same")
    copy("a.nc:v", "a.nc:part", "t:1,lat:1-3")
    copy("a.nc:v", "new.nc:part", "t:1,lat:1-3")
    for name, lat in ("a.nc", "lat_2"), ("new.nc", "lat"):
        with netCDF4.Dataset(name, "a") as file:
            assert file["part"].dimensions == (lat, "lon")
            np.testing.assert_allclose(file[lat][:], [50, 49.9, 49.8])
            assert file[lat].units == "degrees_north"
            np.testing.assert_array_equal(file["part"][:], CUBE[1, 1:4])
            file.createVariable("more", "f4", "lon")[:] = 1
    with netCDF4.Dataset("a.nc") as file:
        assert file["same"].dimensions[1:] == ("lat", "lon")
        np.testing.assert_array_equal(file["v"][:], CUBE)


def test_a_calendar_travels_with_its_dates():
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("time", 3)
        days = file.createVariable("time", "f8", "time")
        days.units, days.calendar, days[:] = "days since 2000-01-01", "360_day", [30, 60, 90]
        file.createVariable("v", "f4", "time")[:] = 1
    copy("a.nc", "b.nc", "t:1-")
    with netCDF4.Dataset("b.nc") as file:
        dates = netCDF4.num2date(file["time"][:], file["time"].units, file["time"].calendar)
    assert [(date.month, date.day) for date in dates] == [(3, 1), (4, 1)]


def make_matlab(**variables):
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file["#refs#/a"] = [0, 0]
        for name, values in variables.items():
            file[name] = values.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with Path("a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def test_matlab():
    """A(i, j, k) is at [i, j, k], as with SciPy and mat73."""
    cube = CUBE.astype("f8")
    make_matlab(A=cube)
    assert_same(values_of("a.mat"), cube)
    assert_same(values_of("a.mat", "x:1-4,z:2"), cube[2, :, 1:5])

    pairs = np.stack([cube, -cube], -1)
    make_matlab(
        row=cube[0, :1],
        column=cube[0, :, :1],
        z=pairs.view([("real", "f8"), ("imag", "f8")])[..., 0],
    )
    assert_same(values_of("a.mat:row", "x:2-"), cube[0, 0, 2:])
    assert_same(values_of("a.mat:column", "x:2-"), cube[0, 2:, 0])
    assert_same(values_of("a.mat:z"), pairs)
    assert_same(values_of("a.mat:z", "x:1"), -cube)

    save("a.mat:B", CUBE)
    save("b.mat:v", CUBE[0, 0])
    with h5py.File("a.mat") as file, h5py.File("b.mat") as other:
        assert_same(file["B"][()].T, CUBE)
        assert file["B"].attrs["MATLAB_class"] == b"int16"
        assert_same(other["v"][()].T, CUBE[0, :1])
    assert Path("a.mat").read_bytes().startswith(b"MATLAB 7.3 MAT-file")
    assert Path("b.mat").read_bytes()[124:128] == b"\0\2IM"


def test_the_scaling_of_a_binary_wave():
    write("a.ibw", CUBE[0], [("delay", "seconds", -1, 0.5), (None, "m", 2e-6, 1e-9)])
    content = Path("a.ibw").read_bytes()
    assert struct.unpack_from("8d", content, 148) == (1e-9, 0.5, 1, 1, 2e-6, -1, 0, 0)
    assert content[216:224] == b"m" + bytes(7)
    assert content[384 + CUBE[0].nbytes :] == b"seconds" + b"delay".ljust(32, b"\0")
    copy("a.ibw", "a.tif")
    assert read("a.tif")[1][1][1:] == ("um", pytest.approx(2), pytest.approx(1e-3))


def test_the_scaling_of_a_text_wave():
    Path("a.itx").write_text(
        "IGOR\rWAVES/N=(3,2) 'a b'\rBEGIN\r1 2\r3 4\r5 6\rEND\r"
        "X SetScale/I x 1,2,\"µ;s\", other, 'a b'; SetScale y 0,8e-1,\"\", 'a b'"
        "; SetScale d 0,0,\"V\", 'a b'\r"
        'X SetScale/P x 5,5,"m", other\rX // ; SetScale/P y 9,9,"m", \'a b\'\r'
    )
    assert read("a.itx")[1] == [(None, None, 0, 0.4), (None, "µ;s", 1, 0.5)]
    write("b.itx", CUBE[0, 0], [("a'; Quit", '"\nX Quit', 0, 2)])
    assert Path("b.itx").read_text().splitlines()[-2:] == [
        'X SetScale/P x 0,2,\t"\\"\\nX Quit", b',
        "X SetDimLabel 0,-1,'a___Quit',b",
    ]
