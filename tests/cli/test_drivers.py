"""What the OpenCL specification allows a driver to do, and PoCL does not. tests/layer/quirks.c
makes it do so."""

import os
import subprocess

import numpy as np
import pytest
from conftest import BUILD, EXAMPLES
from test_apps import PROJECTS, jacobi, laplacian, matches

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
LAUNCH, UPLOAD, FILL = 0x11F0, 0x11F4, 0x1207  # types of command
ADD = ["run", EXAMPLES / "add.cl", "a=1,2,3", "b=10,20,30"]
GROUP_SIZES = "kernel void k(global int *o) { o[get_global_id(0)] = get_local_size(0); }"
LOCAL = """
kernel void k(global int *o, local int *given)
{
    local int own[OWN];
    own[get_local_id(0) * o[0]] = get_local_id(0);
    given[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0) + 1] = own[3] + given[4];
}"""


def quirks(**values):
    # This one comes first, since mpirun's ranks get no other.
    layers = filter(None, (str(BUILD / "tests/layer/quirks.so"), os.environ.get("OPENCL_LAYERS")))
    layer = {"OPENCL_LAYERS": ":".join(layers)}
    return layer | {f"QUIRK_{name.upper()}": str(value) for name, value in values.items()}


def result(agoge, name, *words, env=None):
    agoge("run", *words, "-o", f"{name}=result.npy", env=env)
    return np.load("result.npy")


@pytest.mark.parametrize(
    ("command", "cause", "words"),
    [
        (LAUNCH, "its launch failed", []),
        (LAUNCH, "its launch failed", ["--device", "all"]),
        (UPLOAD, "a transfer failed", ["--memory", "a=alloc-host"]),
        (FILL, "a transfer failed", ["--memory", "c=alloc-host"]),
    ],
)
def test_failure_that_only_an_event_tells(agoge, command, cause, words):
    big = "random:300000" if command == FILL else "1,2,3"
    words = [*ADD[:2], f"a={big}", f"b={big}", *words, "-o", "c=c.npy"]
    done = agoge(*words, status=1, env=quirks(failing=command) | TWO_DEVICES)
    assert cause in done.stderr
    assert not os.path.exists("c.npy")


def test_finish_that_does_not_wait(agoge):
    words = [EXAMPLES / "add-scalar.cl", "data=zeros:4000000", "amount=1", "--iterations", 25]
    assert np.all(result(agoge, "data", *words, env=quirks(hasty=1, resolution=0)) == 25)


def test_clock_of_resolution_0_is_not_believed(agoge):
    words = [*ADD[:2], "a=ones:1000000", "b=ones:1000000", "--iterations", 3]
    report = agoge.json(*words, env=quirks(resolution=0))
    # Nothing moves 12 MB in a microsecond; that clock says a nanosecond.
    assert report["time"]["kernel_ms"] > 0.001


@pytest.mark.parametrize("quirk", ["available_0", "compiler_0", "little_endian_0"])
def test_device_that_cannot_run_is_not_the_default(agoge, quirk):
    env = quirks(**{quirk: 0}) | TWO_DEVICES
    devices = agoge.json("devices", env=env)["devices"]
    assert [device["default"] for device in devices] == [False, True]
    for choice in "all", "cpu":
        agoge(*ADD, "--device", choice, env=env | quirks(failing_0=LAUNCH))


@pytest.mark.parametrize("choice", [[], ["--device", "0:0"], ["--device", "all"]])
def test_unavailable_device_is_refused(agoge, choice):
    assert "not available" in agoge(*ADD, *choice, status=4, env=quirks(available=0)).stderr


class TestAddressBits:
    SOURCE = """
    typedef struct { int tag; size_t count; long big; size_t last; } Item;
    kernel void k(global const Item *items, global const size_t *more, global long *o)
    {
        int i = get_global_id(0);
        o[i] = items[i].tag + items[i].count + items[i].big + items[i].last + more[i];
    }"""
    WORDS = ("k.cl", "items=items.csv", "more=7,8")

    @pytest.fixture(autouse=True)
    def files(self, agoge, tmp_path, monkeypatch):
        # The layer keeps the device's name, which keys the cache of binaries.
        self.env = {
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "POCL_CACHE_DIR": str(BUILD / "test-cache/pocl/kcache"),
        }
        agoge.write("k.cl", self.SOURCE)
        agoge.write("items.csv", "tag,count,big,last\n1,20,300,4000\n2,30,400,5000\n")

    @pytest.mark.parametrize("bits", [32, 64])
    def test_layouts_are_the_devices(self, agoge, bits):
        env = self.env | quirks(address_bits=bits)
        assert result(agoge, "o", *self.WORDS, env=env).tolist() == [4328, 5440]

    def test_split_over_two_layouts_is_refused(self, agoge):
        env = self.env | quirks(address_bits_1=32) | TWO_DEVICES
        done = agoge("run", *self.WORDS, "--device", "all", status=2, env=env)
        assert "other types on one device" in done.stderr


class TestKernelLimitInASplit:
    WORDS = ("k.cl", "o=zeros:2048", "--global", "2048")
    SOURCE = GROUP_SIZES.replace("get_local_size(0)", "max((int)get_local_size(0), 16)")

    @pytest.mark.parametrize("weaker", [0, 1])
    def test_chosen_groups_suit_all(self, agoge, weaker):
        agoge.write("k.cl", self.SOURCE)
        env = quirks(**{f"kernel_group_{weaker}": 16}) | TWO_DEVICES
        assert set(result(agoge, "o", *self.WORDS, "--device", "all", env=env)) == {16}

    def test_given_groups_are_refused(self, agoge):
        agoge.write("k.cl", self.SOURCE)
        env = quirks(kernel_group_1=16) | TWO_DEVICES
        done = agoge("run", *self.WORDS, "--local", 32, "--device", "all", status=2, env=env)
        assert "allows 16 for this kernel" in done.stderr

    @pytest.mark.skipif(not (BUILD / "agoge-mpi").exists(), reason="built without MPI")
    @pytest.mark.parametrize(
        ("words", "output", "expected"),
        [(WORDS, "o", {16}), ([PROJECTS["sum"], "data=iota:5000", "tree=3"], "total", {12497500})],
    )
    def test_ranks(self, agoge, words, output, expected):
        agoge.write("k.cl", self.SOURCE)
        rank = [BUILD / "agoge-mpi", "run", *words, "-o", f"{output}=result.npy"]
        weaken = '[ $OMPI_COMM_WORLD_RANK = 1 ] && export QUIRK_KERNEL_GROUP=16; exec "$@"'
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        mpirun = ["mpirun", "--oversubscribe", "-n", "2", "sh", "-c", weaken, "sh", *rank]
        subprocess.run(mpirun, env=os.environ | as_root | quirks(), check=True, timeout=300)
        assert set(np.load("result.npy")) == expected


def skip_on_pocl_6(agoge, fault):
    if "PoCL 6." in agoge("devices").stdout:
        pytest.skip(f"PoCL 6 {fault}")


@pytest.mark.parametrize("device", [[], ["--device", "all"]])
def test_own_local_arrays_count(agoge, device):
    agoge.write("k.cl", LOCAL)
    room = agoge.json("devices")["devices"][0]["local_memory"] // 4

    def run(own, given, status):
        words = ["k.cl", f"-DOWN={own}", f"given={given}", "o=1,0,0,0,0,0,0,0,0", *device]
        return agoge("run", *words, "--global", 8, "--local", 8, status=status, env=TWO_DEVICES)

    assert "[1, 7, 7, 7, 7, 7, 7, 7, 7]" in run(room // 2, room // 2, 0).stdout
    assert "own local variables and 'given'" in run(room // 2, room // 2 + 1, 2).stderr
    assert "declare smaller ones" in run(room + 1, 8, 2).stderr


def test_own_local_arrays_that_any_device_has_room_for(agoge):
    words = [agoge.write("k.cl", LOCAL), "-DOWN=7000", "given=8", "o=ones:9"]
    assert result(agoge, "o", *words, "--global", 8, "--local", 8).tolist() == [1] + [7] * 8


def test_own_local_arrays_may_fill_the_memory_on_nvidia(agoge):
    skip_on_pocl_6(agoge, "reports no local memory for a kernel's own arrays")
    room = agoge.json("devices")["devices"][0]["local_memory"] // 4
    source = agoge.write("k.cl", LOCAL.replace(", local int *given", "").replace("given", "own"))
    words = [source, f"-DOWN={room}", "o=ones:9", "--global", 8, "--local", 8]
    agoge("run", *words, status=2, env=quirks(more_local=4))
    nvidia = quirks(more_local=4, vendor="0x10de")
    assert result(agoge, "o", *words, env=nvidia).tolist() == [1] + [7] * 8


def test_last_group_may_be_smaller(agoge):
    agoge.write("k.cl", GROUP_SIZES)
    words = ["k.cl", "o=zeros:10", "--global", 10, "--local", 4]
    newer = ["--options", "-cl-std=CL3.0"]
    able = quirks(non_uniform=1)
    assert result(agoge, "o", *words, *newer, env=able).tolist() == [4] * 8 + [2] * 2

    assert "-cl-std=CL2.0" in agoge("run", *words, status=2, env=able).stderr
    uniform = ["--options", "-cl-std=CL3.0 -cl-uniform-work-group-size"]
    assert "does not divide" in agoge("run", *words, *uniform, status=2, env=able).stderr
    assert "does not divide" in agoge("run", *words, *newer, status=2).stderr
    only_first = quirks(non_uniform_0=1) | TWO_DEVICES
    done = agoge("run", *words, *newer, "--device", "all", status=2, env=only_first)
    assert "does not divide" in done.stderr


@pytest.mark.parametrize(
    ("declaration", "use", "message"),
    [
        ("int __attribute__((overloadable)) lost(int);", "lost(1)", "2:35: error: the function"),
        ("extern constant int lost[];", "lost[o[0]]", "4:12: error: 'lost' is used but never"),
        ("", "work_group_reduce_add(o[0])", "4:12: error: the function 'work_group_reduce_add'"),
    ],
)
def test_link_error_has_its_line(agoge, declaration, use, message):
    comment = "/* lost(1), work_group_reduce_add(2) */"
    agoge.write(
        "k.cl", f"{comment}\n{declaration}\nkernel void k(global int *o) {{\n    o[0] = {use}; }}"
    )
    if not declaration:
        skip_on_pocl_6(agoge, "has no OpenCL C 2.0")
    options = [] if declaration else ["--options", "-cl-std=CL2.0"]
    done = agoge("run", "k.cl", "o=1", "--local", 1, *options, status=3)
    assert f"k.cl:{message}" in done.stderr and "_Z" not in done.stderr


def test_externs_that_need_no_linker(agoge):
    source = """extern constant int late[], sized[3], idle[];
    static int unused(void) { return idle[0]; }
    kernel void k(global int *o) { o[0] = late[o[0]] + sizeof sized; }
    constant int late[] = {10, 20};"""
    assert result(agoge, "o", agoge.write("k.cl", source), "o=1") == [32]


@pytest.mark.parametrize(("n_kernels", "is_saved"), [(1, True), (2, False)])
def test_no_binary_is_made_of_kernels_that_did_not_run(agoge, tmp_path, n_kernels, is_saved):
    agoge.write("k.cl", "\n".join(GROUP_SIZES.replace(" k(", f" k{i}(") for i in range(n_kernels)))
    for _ in range(2):
        words = ["k.cl", "-k", "k0", "--global", 4, "--local", 4]
        agoge("run", *words, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    (entry,) = (tmp_path / "cache/agoge/binaries").iterdir()
    assert (entry.stat().st_size > 1000) == is_saved


class TestExamplesOnASmallDevice:
    def test_search(self, agoge):
        text = b"abracadabra" * 2000
        agoge.write("text.txt", text)
        words = [PROJECTS["search"], "text=text.txt", "pattern=text:abra"]
        positions = result(agoge, "positions", *words, env=quirks(kernel_group=32))
        assert positions.tolist() == matches(text, b"abra")

    def test_sum_on_groups_that_are_no_power_of_two(self, agoge):
        words = [PROJECTS["sum"], "data=iota:1000", "tree=3"]
        assert result(agoge, "total", *words, env=quirks(kernel_group=48)) == [499500]

    def test_poisson(self, agoge):
        u, f = np.random.default_rng(1).random((2, 9, 70))
        np.save("u.npy", u)
        np.save("f.npy", f)
        words = [PROJECTS["poisson"], "u=u.npy", "f=f.npy", "max_iterations=11"]
        solved = result(agoge, "u", *words, env=quirks(kernel_group=32))
        np.testing.assert_allclose(solved, jacobi(u, f, 11), atol=1e-12)

    def test_edges_in_tiles(self, agoge):
        image = np.random.default_rng(1).integers(0, 256, (21, 45), np.uint8)
        np.save("image.npy", image)
        words = [PROJECTS["edges"], "image=image.npy", "method=3"]
        edges = result(agoge, "edges", *words, env=quirks(kernel_group=32))
        np.testing.assert_array_equal(edges, laplacian(image))

    @pytest.mark.parametrize(
        ("name", "hidden", "need"),
        [
            ("integral", "fp64", "doubles"),
            ("poisson", "fp64", "doubles"),
            ("fem", "fp64", "doubles"),
            ("sum", "int64_", "64-bit atomics"),
        ],
    )
    def test_what_is_lacking_takes_one_line(self, agoge, name, hidden, need):
        done = agoge("run", PROJECTS[name], status=3, env=quirks(without=hidden))
        (line,) = done.stderr.splitlines()
        assert f"needs {need}" in line

    def test_a_slip_is_not_blamed_on_the_device(self, agoge):
        agoge.write("k.cl", "kernel void k(global double *o) { o[0] = slip; }")
        assert "'slip'" in agoge("build", "k.cl", status=3, env=quirks(without="fp64")).stderr


class TestConstants:
    def project(self, agoge, constants):
        agoge.write("k.cl", "kernel void k(global int *o) { o[0] = A; o[1] = B; }")
        head = "[project]\nformat=1\nsource=k.cl\nglobal=1\n[values]\no=zeros:2\n"
        return agoge.write("p.agoge", f"{head}[constants]\n{constants}\n")

    def test_they_follow_the_device_and_yield_to_flags(self, agoge):
        project = self.project(agoge, "A=max_group_size / 2\nB=0\nB[cpu]=A + 1")
        env = quirks(kernel_group=24)
        assert result(agoge, "o", project, env=env).tolist() == [12, 13]
        assert result(agoge, "o", project, "-DA=5", env=env).tolist() == [5, 6]

    @pytest.mark.parametrize(
        ("constants", "cause"), [("A=B\nB=1", "not known before"), ("A=0.5", "whole number")]
    )
    def test_a_slip_gets_its_line(self, agoge, constants, cause):
        message = agoge("run", self.project(agoge, constants), status=2).stderr
        assert "p.agoge:8:" in message and cause in message
