"""`agoge igor`, called as bindings/igor/Agoge.ipf calls it, with that file's own format strings."""

import os
import re
import struct
import subprocess
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from conftest import BUILD, ROOT

IPF = (ROOT / "bindings/igor/Agoge.ipf").read_text()
TEXTS = dict(re.findall(r'^(?:static )?StrConstant (\w+) = "(.*)"', IPF, re.M))
NUMBERS = {k: int(v) for k, v in re.findall(r"^(?:static )?Constant (\w+) = (\d+)", IPF, re.M)}
WINDOWS_FOLDER = "C:\\Users\\Zo\u00eb O'Neil $HOME `id` & 100%\\Temp\\"
CODES = {"f4": 2, "f8": 4, "i1": 8, "i4": 0x20, "u1": 0x48, "c8": 3}

# Igor ends its lines with CR.
SOURCE = """
typedef struct { float x; float y; } Point; // a comment
kernel void add(global float *a, global float *b, global float *c)
{ size_t i = get_global_id(0) + get_global_id(1) * get_global_size(0); c[i] = a[i] + b[i]; }
kernel void reverse(global int *data, local int *tile, int shift)
{
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] + shift;
}
kernel void turn(global float2 *z, global float3 *v, global Point *p, float2 by)
{ size_t i = get_global_id(0); z[i] = z[i].yx * by; v[i] = v[i].zyx; p[i].y += p[i].x; }
kernel void crash(global int *x) { x[0] = 1; *(global volatile int *)(long)x[1] = 1; }
kernel void spin(global volatile int *x) { while (x[0] == 0); }
""".replace("\n", "\r")


def make_ibw(array):
    """Version 5, with a scaling and a note. The array's last axis is the wave's rows."""
    note = b"a note"
    header = bytearray(384)
    struct.pack_into("<hhiii", header, 0, 5, 0, 320 + array.nbytes, 0, len(note))
    struct.pack_into("<ih", header, 76, array.size, CODES[array.dtype.str[1:]])
    struct.pack_into("<h32s", header, 90, 1, b"_free_")
    struct.pack_into(f"<{array.ndim}i", header, 132, *array.shape[::-1])
    struct.pack_into("<8d", header, 148, 0.25, 1, 1, 1, -3, 0, 0, 0)
    struct.pack_into("<H", header, 2, -sum(struct.unpack("<192H", header)) % 65536)
    return bytes(header) + array.tobytes() + note


class Igor:
    """Does what the procedure file does. Like the real one, wsl.exe hands its line to a shell."""

    def __init__(self, folder):
        drive = folder / "c"
        self.folder = drive / WINDOWS_FOLDER[3:].replace("\\", "/")
        self.folder.mkdir(parents=True)
        tools = {
            "wsl.exe": 'exec sh -c "$*"',
            "wslpath": f"printf '{drive}%s\\n' \"${{2#C:}}\" | tr '\\\\' /",
        }
        for name, script in tools.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)
        self.env = {**os.environ, "PATH": f"{folder}:{BUILD}:{os.environ['PATH']}"}
        self.calls = 0
        self.log = ""

    def path(self, constant, *values):
        return self.folder / (f"Agoge{self.calls}_" + TEXTS[constant] % values)

    def ask(self, action, words=""):
        stem = quote(f"{WINDOWS_FOLDER}Agoge{self.calls}_", safe="")
        command = TEXTS["ksCommand"] % (TEXTS["ksAgogeLauncher"], action, stem, words)
        assert f'Ask("{action}"' in IPF
        done = subprocess.run(command.split(" "), env=self.env, capture_output=True, check=False)
        code, changed, self.log = self.path("ksReplyFile").read_text().split("\n", 2)
        assert (done.returncode == 0) == (code == "0")
        return int(code), [int(index) for index in changed.split(";")[:-1]]

    def begin(self, source, platform=-1, device=-1, device_type=""):
        self.calls += 1
        if source is not None:
            self.path("ksSourceFile").write_bytes(source.encode())
        return TEXTS["ksDevice"] % (platform, device, quote(device_type, safe=""))

    def compile(self, source, **choice):
        code, _ = self.ask("compile", self.begin(source, **choice))
        return code or self.path("ksBinaryFile").read_bytes()

    def run(self, kernel, *waves, source=SOURCE, binary=None, timeout=0, **options):
        lists = [options.pop(name, ()) for name in ("size", "group", "flags")]
        numbers = ["".join(TEXTS["ksNumber"] % n for n in items) for items in lists]
        words = self.begin(source, **options)
        words += TEXTS["ksLaunch"] % (quote(kernel, safe=""), *numbers, len(waves), timeout)
        if binary is not None:
            self.path("ksBinaryFile").write_bytes(binary)
        for i, wave in enumerate(waves):
            self.path("ksWaveFile", i).write_bytes(make_ibw(wave))

        code, self.changed = self.ask("run", words)
        for i in self.changed:
            data = self.path("ksWaveFile", i).read_bytes()
            points = np.frombuffer(data, waves[i].dtype, waves[i].size, NUMBERS["kDataOffset"])
            waves[i].flat = points
        for i, wave in enumerate(waves):
            data, expected = self.path("ksWaveFile", i).read_bytes(), make_ibw(wave)
            for part in (slice(76, 82), slice(132, 156), slice(180, 188), slice(384, None)):
                assert data[part] == expected[part]
        return code


@pytest.fixture
def igor(tmp_path):
    return Igor(tmp_path)


def floats(*values):
    return np.array(values, "f4")


def test_the_procedure_file_fills_its_formats_in_this_order():
    calls = re.findall(r"sprintf \w+, (ksCommand|ksDevice|ksLaunch), (.*)", IPF)
    choice = "ParamIsDefault(platform) ? -1 : platform, ParamIsDefault(device) ? -1 : device"
    assert set(calls) == {
        ("ksDevice", f"{choice}, URLEncode(deviceType)"),
        (
            "ksLaunch",
            "URLEncode(kernel), Numbers(globalSize), Numbers(groupSize), Numbers(memFlags), "
            "numpnts(waves), timeout",
        ),
        (
            "ksCommand",
            'ksAgogeLauncher, action, URLEncode(ParseFilePath(5, stem, "\\\\", 0, 0)), words',
        ),
    }


def test_waves_are_updated_in_place(igor):
    a = np.arange(12, dtype="f4").reshape(3, 4)
    b, c = a * 10, np.zeros_like(a)
    read, write, host = (NUMBERS[f"kAgoge{n}"] for n in ("ReadOnly", "WriteOnly", "UseHostPointer"))
    assert igor.run("add", a, b, c, size=(4, 3, 1), flags=(read, read | host, write)) == 0
    assert igor.changed == [2]
    np.testing.assert_array_equal(c, a + b)


def test_a_read_only_wave_is_not_copied_back(igor):
    flags = (0, 0, NUMBERS["kAgogeReadOnly"])
    assert igor.run("add", floats(1), floats(2), floats(0), flags=flags) == 0
    assert 2 not in igor.changed


def test_local_memory_and_scalars(igor):
    flags = (NUMBERS["kAgogeReadWrite"], NUMBERS["kAgogeLocalMemory"], NUMBERS["kAgogeScalar"])
    for options in ({"flags": flags, "size": (8, 1, 1)}, {}):
        data = np.arange(8, dtype="i4")
        assert igor.run("reverse", data, floats(16), floats(100), group=(4, 1, 1), **options) == 0
        assert data.tolist() == [103, 102, 101, 100, 107, 106, 105, 104]


def test_complex_waves_vectors_and_structs(igor):
    z = np.array([1 + 2j, 3 + 4j], "c8")
    v, p = floats(1, 2, 3, 4, 5, 6), floats([1, 10], [2, 20])
    assert igor.run("turn", z, v, p, floats(-1, 1), group=(0, 0, 0)) == 0
    assert z.tolist() == [-2 + 1j, -4 + 3j]
    assert v.tolist() == [3, 2, 1, 6, 5, 4]
    assert p.tolist() == [[1, 11], [2, 22]]


def test_compile_then_run_the_binary(igor):
    binary = igor.compile(SOURCE, platform=0, device_type="CPU")
    c = floats(0, 0)
    assert igor.run("add", floats(1, 2), floats(3, 4), c, source=None, binary=binary, device=0) == 0
    assert c.tolist() == [4, 6]
    assert igor.run("add", c, c, c, source=None, binary=binary[:-9]) == 2
    assert "truncated" in igor.log

    assert igor.compile("// one\rkernel void k() { oops; }") == -11
    assert "source.cl:2:19: error" in igor.log


def test_mistakes_have_a_code_and_a_reason_and_change_nothing(igor):
    f, n = floats(1, 2, 3, 4), np.zeros(4, "i4")
    cases = [
        (("add", f, f), {}, 2, "takes 3 waves"),
        (("add", f, f.astype("f8"), f), {}, 2, "wave 1, for 'b': the wave holds double"),
        (("add", f, f, f), {"size": (64, 1, 1)}, 1, "has 4 elements"),
        (("add", f, f, f), {"flags": (4, 4)}, 2, "2 memory flags for 3 waves"),
        (("add", f, f, f), {"flags": (32, 0, 0)}, 2, "bit 5"),
        (("add", f, f, f), {"flags": (16, 0, 0)}, 2, "bit 4"),
        (("add", f, f, f), {"flags": (6, 0, 0)}, 2, "choose one"),
        (("add", f, f, f), {"flags": (1024, 0, 0)}, 2, "other than 0 to 5"),
        (("add", f, f, f), {"device": 0, "device_type": "CPU"}, 2, "either a device"),
        (("add", f, f, f), {"platform": 99}, 4, "99:0"),
        (("add", f, f, f), {"platform": 99, "device_type": "GPU"}, 4, "platform 99"),
        (("add", f, f, f), {"source": None}, 2, "either a source or a binary"),
        (("a; echo $(id) 'b", f), {}, 2, "a; echo $(id) 'b"),
        (("reverse", n, floats(6), floats(1)), {}, 2, "a multiple of 4"),
        (("reverse", n, floats(16), floats(1.5)), {}, 2, "'shift'"),
        (("turn", f, f, f, floats(1, 1)), {}, 2, "one float3 takes 3 points"),
        (("crash", n), {"size": (1,)}, 1, "crash"),
        (("spin", n), {"size": (1,), "timeout": 0.2}, 1, "timed out"),
    ]
    for words, options, code, reason in cases:
        assert igor.run(*words, **options) == code, igor.log
        assert reason in igor.log
        assert igor.changed == []


def test_info(igor, agoge):
    igor.env["POCL_DEVICES"] = "basic pthread"
    assert igor.ask("info") == (0, [])
    text = igor.path("ksInfoFile").read_text()
    waves = {
        name: [re.findall(r'"(.*?)"', line) for line in body.splitlines()]
        for name, body in re.findall(r"^WAVES/T/O/N=\S+\t(\w+)\nBEGIN\n(.*?)END", text, re.M | re.S)
    }
    platform = waves["M_OpenCLPlatforms"][2].index("Portable Computing Language")
    labels = re.findall(rf"^X SetDimLabel 0, \d+, '(.*)', M_OpenCLDevices{platform}$", text, re.M)
    devices = dict(zip(labels, waves[f"M_OpenCLDevices{platform}"], strict=True))
    assert re.match("basic-|cpu-minimal-", devices["Name"][0])  # by PoCL's version
    assert re.match("pthread-|cpu-(?!minimal)", devices["Name"][1])
    assert [kind.upper() for kind in devices["Type"]] == ["CPU", "CPU"]
    assert all(int(size) > 2**20 for size in devices["Global Mem Size"])


def test_a_drive_is_under_mnt_without_wslpath(agoge):
    stem = quote("Q:\\No such\\x_", safe="")
    assert not Path("/mnt/q").exists()
    done = agoge("igor", "do=info", f"stem={stem}", status=2, env={"PATH": str(agoge.folder)})
    assert "'/mnt/q/No such/x_'" in done.stderr


def test_advice_is_in_the_terms_of_igor_and_leaves_the_source_alone(igor):
    assert igor.run("", floats(1))
    assert 'choose a kernel with kernel = "NAME"' in igor.log
    assert igor.run("run--local with --global", floats(1))
    assert "'run--local with --global' is not a name" in igor.log
    assert igor.compile("#error set it with x=fill:VALUE or with --global\r") == -11
    assert "error: set it with x=fill:VALUE or with --global\n" in igor.log


@pytest.mark.parametrize(("size", "words"), [((-4,), "none negative"), ((2**40, 2**40), "large")])
def test_impossible_sizes_are_refused(igor, size, words):
    assert igor.run("add", floats(1), floats(1), floats(1), size=size)
    assert words in igor.log
