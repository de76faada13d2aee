"""The Python package, and through it the call API, against NumPy."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, EXAMPLES
from numpy.testing import assert_array_equal

PACKAGE = BUILD / "bindings" / "python"
sys.path.insert(0, str(PACKAGE))
import agoge  # noqa: E402

KERNELS = Path(__file__).with_name("kernels.cl")
RANDOM = np.random.default_rng(5)


@pytest.fixture(scope="module")
def isolated():
    return agoge.load(KERNELS, device="cpu")


@pytest.fixture(scope="module")
def in_process():
    return agoge.load(KERNELS, device="cpu", isolated=False)


@pytest.fixture(params=["isolated", "in_process"])
def program(request):
    return request.getfixturevalue(request.param)


def floats(*shape):
    return RANDOM.random(shape, np.float32)


def misaligned(count, by):
    """Floats at an address that is `by` past a multiple of 128."""
    block = floats(count + 64)
    start = (by - block.ctypes.data) % 128 // 4
    return block[start : start + count]


def run_script(text):
    head = f"import agoge, os, signal, sys, numpy as np\nKERNELS = {str(KERNELS)!r}\n"
    env = {**os.environ, "PYTHONPATH": str(PACKAGE)}
    return subprocess.run(
        [sys.executable, "-c", head + text], env=env, capture_output=True, text=True, timeout=60
    )


def test_results_are_new_arrays_in_the_shape_of_the_inputs(program):
    a, b = floats(3, 5), floats(3, 5)
    first = program.add(a=a, b=b)
    second = program.add(b, b)
    assert_array_equal(first["c"], a + b, strict=True)
    assert_array_equal(second["c"], b + b, strict=True)
    assert list(first) == ["c"]
    assert first.kernel_ms > 0


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a.astype(np.float64),
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.float16),
        lambda a: (a * 100).astype(np.int64),
        lambda a: a > 0.5,
        np.asfortranarray,
        lambda a: a[::-1, ::2],
        lambda a: np.broadcast_to(a[0], a.shape),
        lambda a: np.frombuffer(b"x" + a.tobytes(), np.float32, offset=1),
        lambda a: a.tolist(),
    ],
)
def test_any_layout_and_type_gives_the_plain_result(program, change):
    a = change(floats(4, 6))
    assert_array_equal(program.add(a, a)["c"], 2 * np.asarray(a, np.float32))


def test_arguments_stay_as_they_were(program):
    x = floats(100)
    before = x.copy()
    assert_array_equal(program.scale(x, 2)["x"], 2 * before)
    assert_array_equal(program.add(x, x, x)["c"], 2 * before)
    program.cheat(x)
    assert_array_equal(x, before)


def test_inplace_changes_the_array_whatever_its_layout(program):
    for whole in floats(6, 4), floats(6, 4).astype(">f8"):
        for part in whole, whole[:, 1]:
            expected = 2 * part
            assert program.scale(agoge.inplace(part), 2)["x"] is part
            assert_array_equal(part, expected)
    with pytest.raises(agoge.Error, match="writable"):
        agoge.inplace(np.broadcast_to(1.0, 3))


def test_an_output_may_be_an_input_too(program):
    a, b = floats(64), floats(64)
    expected = a + b
    program.add(a, b, agoge.inplace(a))
    assert_array_equal(a, expected)


def test_integers_are_exact_or_refused(program):
    result = program.bytes(b"\x01\xff", np.int8(2), 2**64 - 1)
    assert result["y"].tolist() == [2**64 - 4, 2**64 - 258]
    for name, value in ("step", 300), ("step", 1.5), ("big", 2**64), ("x", [1, -1]):
        with pytest.raises(agoge.Error, match=f"argument '{name}'"):
            program.bytes(**{"x": [1], "step": 1, "big": 9, name: value})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"a": [1]}, "missing a value for 'b'"),
        ({"a": [], "b": []}, "empty"),
        ({"a": [1], "bb": [1]}, "did you mean 'b'"),
        ({"a": [1], "b": ["one"]}, "argument 'b'.*no counterpart"),
        ({"a": [1], "b": [1], "local_size": 2, "global_size": 1}, "does not divide"),
        ({"a": [1], "b": [1], "global_size": (1, 1, 1, 1)}, "3 dimensions"),
        ({"a": [1], "b": [1], "global_size": -1}, "sizes of a grid"),
        ({"a": [1], "b": [1], "global_size": 2}, "'a'"),
        ({"a": [1], "b": [1], "iterations": 0}, "at least 1"),
        ({"a": [1], "b": [1], "memory": {"a": "pinned"}}, "alloc-host"),
        ({"a": np.ma.masked_equal([1, 2], 1), "b": [1, 2]}, "mask"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_trace(isolated, arguments, message):
    with pytest.raises(agoge.Error, match=message):
        isolated.add(**arguments)
    assert isolated.add([1], [2])["c"] == [3]


def test_a_plan_is_not_reused_when_a_size_changes(program):
    for n, offset in (4, 0), (4, 7), (9, 7), (2, 1):
        assert_array_equal(program.ramp(n=n, offset=offset)["y"], np.arange(n) + offset)


def test_a_plan_is_not_reused_when_indices_change(program):
    where, x = np.array([2, 0, 1], np.int32), floats(3)
    assert_array_equal(program.gather(where, x)["y"], x[where])
    where[1] = 3
    with pytest.raises(agoge.Error) as caught:
        program.gather(where, x)
    assert caught.value.status == "overrun"


def test_a_repeated_call_sees_every_change(program):
    a, b = floats(2, 8)
    frozen = floats(8)
    frozen.flags.writeable = False
    kept = []
    for x in (a, a, b, frozen, floats(16)[::2], a[::-1], a.astype("f8"), a, misaligned(8, 4)):
        kept.append((program.add(a=x, b=b)["c"], x.astype("f4") + b))
        a += 1
    for actual, expected in kept:
        assert_array_equal(actual, expected)

    for factor in (2.0, 3.0, 4, np.float32(5), "6"):
        assert_array_equal(program.scale(a, factor)["x"], a * np.float32(factor))
    for n, offset in ((4, 0), (4, 9), (6, 9), (4, 1)):
        assert_array_equal(program.ramp(n=n, offset=offset)["y"], np.arange(n) + offset)
    for size in (8, 4, None):
        assert program.scale(a, 2.0, global_size=size).grid.global_size == (size or 8,)
    with pytest.raises(agoge.Error, match="'factor'"):
        program.scale(a, 1e300)
    with pytest.raises(agoge.Error, match="'b'"):
        program.add(a=a, c=b)


def test_complex_numbers_are_not_taken_for_twice_as_many_floats(isolated):
    with pytest.raises(agoge.Error, match="'x': complex numbers do not fit float"):
        isolated.scale(floats(4) * 1j, 2)


def test_an_input_is_left_out_in_part_only_on_request(isolated):
    with pytest.raises(agoge.Error, match="gets to only 2 of the 4 elements of 'a'"):
        isolated.add(floats(4), floats(2))
    assert isolated.add(floats(4), floats(2), global_size=2)["c"].shape == (2,)


def test_refusals_are_in_the_terms_of_python():
    program = agoge.compile(
        "kernel void least(global const int *a, global int *o)"
        "{ atomic_min(o, a[get_global_id(0)]); }"
        "kernel void up(global const float *a, global float *o, int w, int h)"
        "{ int x = get_global_id(0), y = get_global_id(1);"
        "  if (x < w && y < h) o[y * w + x] = a[max(y - 1, 0) * w + x]; }",
        device="cpu",
    )
    with pytest.raises(agoge.Error, match="; pass 'o' with its start$"):
        program.least(np.int32([5, 7]))
    with pytest.raises(agoge.Error, match=r"h=\d+ and the global size .* one slice of 'a'"):
        program.up(np.ones((7, 6, 5), "f4"))


def test_advice_is_in_the_terms_of_python(isolated):
    with pytest.raises(agoge.Error, match="change the local size or the global size$"):
        isolated.scale(floats(8), 2, local_size=3)
    with pytest.raises(agoge.Error, match="^the memory flags of x: "):
        isolated.scale(floats(8), 2, memory={"x": "use-host,copy-host"})
    with pytest.raises(agoge.Error, match="give one$"):
        isolated.scale(floats(8))
    with pytest.raises(agoge.Error, match=r"with program\[NAME\]"):
        isolated()
    assert isolated.scale(floats(8), 2, global_size=4).grid.why == "given with global_size="


def test_vectors_are_the_last_axis(program):
    p = floats(5, 3)
    assert_array_equal(program.shift3(p, (1, 2, 3))["q"], p + np.float32([1, 2, 3]), strict=True)
    z = (floats(4) + 1j * floats(4)).astype(np.complex64)
    expected = z.conj()
    program.conjugate(agoge.inplace(z))
    assert_array_equal(z, expected)


def test_structs_go_by_field_name(program):
    mine = np.zeros(4, [("mass", ">f8"), ("tag", "i2", 3), ("position", "f4", 3)])
    mine["mass"], mine["position"] = [1, 2, 3, 4], floats(4, 3)
    by = {"position": np.ones(3), "mass": 2, "tag": [0, 0, 5]}
    once = program.push(mine, by)["all"]
    assert once.dtype.itemsize == 32
    assert_array_equal(once["position"], mine["position"] + 1)
    twice = program.push(once, once[1])["all"]
    assert_array_equal(twice["mass"], [8, 16, 24, 32])
    program.push(agoge.inplace(mine[::2]), by)
    assert_array_equal(mine["tag"][:, 2], [5, 0, 5, 0])
    with pytest.raises(agoge.Error, match="lack the field 'tag"):
        program.push(mine[["mass", "position"]], by)


def test_grid_local_memory_iterations_and_text(program):
    a = floats(3, 5)
    result = program.transpose(a, w=5, h=3)
    assert_array_equal(result["t"], a.T)
    assert result.grid.global_size == (5, 3)
    x = np.arange(32)
    assert_array_equal(program.group_sums(x, 8, local_size=8)["sums"], x.reshape(4, 8).sum(1))
    result = program.scale.run({"x": [1, 1, 1, 1], "factor": 3}, global_size=2, global_offset=[1])
    assert_array_equal(result["x"], [1, 3, 3, 1])
    assert program.count_up([0], iterations=5000)["x"] == [sum(range(5000))]
    assert program.upper("zeros")["text"].tobytes() == b"ZEROS"
    assert_array_equal(program.add("iota:3", "ones:3")["c"], [1, 2, 3])


@pytest.mark.parametrize("flags", ["use-host", "alloc-host", "copy-host", "read-write"])
def test_memory_flags_keep_results_across_calls(program, flags):
    pairs = [(floats(300), floats(300)) for _ in range(3)]
    sums = [program.add(a, b, memory=dict.fromkeys("abc", flags))["c"] for a, b in pairs]
    assert_array_equal(sums, [a + b for a, b in pairs])


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_images(program, channels):
    for shape in (6, 8), (6, 8), (8, 6):
        pixels = RANDOM.integers(256, size=shape + channels, dtype=np.uint8)
        assert_array_equal(program.invert(pixels)["out"], 255 - pixels, strict=True)
    for _ in range(2):
        pixels = floats(6, 8, *channels).astype(np.float64)
        assert_array_equal(program.invert(pixels)["out"], 1 - pixels.astype(np.float32))


def test_in_process_memory_is_not_copied(in_process):
    for by in 4, 16:
        x = misaligned(64, by)
        assert in_process.locate(x)["address"] == [x.ctypes.data]


def test_a_kernel_may_cast_to_wider_vectors(in_process):
    x = misaligned(4096, 16)
    expected = 2 * x
    in_process.wide(agoge.inplace(x), global_size=256)
    assert_array_equal(x, expected)
    assert in_process.locate_wide(x)["address"] % 64 == [0]
    x = misaligned(64, 64)
    assert in_process.locate_wide(x)["address"] == [x.ctypes.data]


def test_resident_arrays_pass_between_kernels_and_programs(program):
    a = floats(2, 8)
    x, y = program.resident(a), program.resident(np.zeros((2, 8)), "float")
    other = agoge.load(EXAMPLES / "add.cl", session=program.session, device=program.device)
    program.scale(x, 2)
    assert not other.add(x, a, y)
    program.add(y, y, y)
    assert_array_equal(y, 2 * (2 * a + a))
    x.write(np.ones((2, 8)))
    assert_array_equal(program.add(x, x)["c"], np.full((2, 8), 2))
    where = program.resident([1, 0], program.gather.parameters[0])
    assert_array_equal(program.gather(where, [5, 6])["y"], [6, 5])
    with pytest.raises(agoge.Error, match="declared as float, but was given int"):
        program.scale(where, 1)
    with pytest.raises(agoge.Error, match=r"shape \(2, 8\), not \(16,\)"):
        x.write(np.ones(16))


def test_a_resident_array_stays_in_its_session(isolated, in_process):
    with pytest.raises(agoge.Error, match="another session"):
        isolated.scale(in_process.resident(floats(2)), 1)
    with pytest.raises(agoge.Error, match="within one of its own calls"):
        isolated.scale([isolated.resident(floats(2))], 1)


def test_a_session_outlives_crashes_and_timeouts(tmp_path):
    source = tmp_path / "kernels.cl"
    source.write_text(KERNELS.read_text())
    program = agoge.load(source, session=agoge.Session(), device="cpu", unchecked=True)
    source.unlink()
    x = program.resident(floats(4))
    failures = {
        "crashed": lambda: program.crash([1], 8, global_size=1),
        "timeout": lambda: program.spin([0, 0], global_size=1, timeout=0.2),
    }
    for status, fail in failures.items():
        with pytest.raises(agoge.Error) as caught:
            fail()
        assert caught.value.status == status
        assert caught.value.diagnostics[0].file == str(source)
        assert x.is_lost
        for use in x.read, lambda: program.scale(x, 2):
            with pytest.raises(agoge.Error, match="lost"):
                use()
        x.write([1, 2, 3, 4])
        program.scale(x, 2)
        assert_array_equal(x, [2, 4, 6, 8])


def test_an_in_process_timeout_is_refused(in_process):
    with pytest.raises(agoge.Error, match="isolated"):
        in_process.add([1], [1], timeout=1)


def test_printf_belongs_to_its_call(isolated):
    assert [isolated.speak(n, global_size=1).printf for n in (1, 2)] == ["n is 1\n", "n is 2\n"]


def test_a_build_error_keeps_everything():
    with pytest.raises(agoge.Error) as caught:
        agoge.compile("kernel void k(global int *x)\n{ x[0] = missing; }")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.cl_status) == ("build-error", -11)
    assert "missing" in error.log
    assert [(one.line, one.column) for one in error.diagnostics] == [(2, 10)]
    assert "source.cl:2:10: error" in str(error)


def test_defines_and_binaries(tmp_path):
    text = "kernel void save(global int *x) { x[get_global_id(0)] = N; }"
    agoge.compile(text, defines={"N": 7}, device=agoge.devices()[0]).save(tmp_path / "k.clbin")
    program = agoge.load(tmp_path / "k.clbin")
    assert program.kernels == ("save",)
    assert_array_equal(program([0, 0])["x"], [7, 7])
    assert_array_equal(program["save"]([0])["x"], [7])


def test_a_project_runs_with_overrides(tmp_path):
    path = tmp_path / "scale.agoge"
    path.write_text(f"[project]\nformat=1\nsource={KERNELS}\nkernel=scale\n[values]\nfactor=3\n")
    x = np.float32([1, 2])
    assert_array_equal(agoge.load(path)(x=x)["x"], [3, 6])
    assert_array_equal(agoge.load(path)(x=x, factor=2)["x"], [2, 4])
    with path.open("a") as file:
        file.write("x=0\n[loop twice]\nsteps=once\ncount=2\n[step once]\nkernel=scale\n")
    path.write_text(path.read_text().replace("kernel=scale\n[values]", "results=x\n[values]"))
    project = agoge.load(path)
    assert_array_equal(project(x=x, factor=None)["x"], [9, 18])
    assert_array_equal(project(x=x, iterations=2, timeout=600)["x"], [81, 162])
    for kept in (agoge.inplace(x), project.resident(x)):
        with pytest.raises(agoge.Error, match="argument 'x': a project works on copies"):
            project(x=kept)


def test_a_project_takes_the_options_of_a_call(tmp_path):
    path = tmp_path / "spin.agoge"
    path.write_text(f"[project]\nformat=1\nsource={KERNELS}\nkernel=spin\n")
    with pytest.raises(agoge.Error) as caught:
        agoge.load(path)(x=[0, 0], global_size=1, timeout=0.1, memory={"x": "use-host"})
    assert caught.value.status == "timeout"


def test_an_underscore_spells_the_keywords_of_python(isolated):
    assert_array_equal(isolated.invert(in_=np.uint8([[0, 55]]))["out"], [[255, 200]])
    with pytest.raises(agoge.Error, match="'in' is given twice"):
        isolated.invert([[0]], in_=[[0]])

    source = "kernel void f(global int *x, int lambda, int in, int in_) { *x = lambda * in - in_; }"
    assert agoge.compile(source)([0], lambda_=5, in_=1, **{"in": 3})["x"] == 14


def test_bytes_are_the_memory_of_the_elements(isolated):
    x = floats(2, 2)
    assert_array_equal(isolated.scale(x.tobytes(), 2)["x"], x.ravel() * 2)
    assert_array_equal(isolated.conjugate(x.tobytes())["z"], x * [1, -1])
    with pytest.raises(agoge.Error, match="each float takes 4 bytes, but there are 3"):
        isolated.scale(b"abc", 2)


def test_a_resident_array_takes_a_dtype(isolated):
    x = isolated.resident([1, 2], np.float32)
    isolated.scale(x, 3)
    assert_array_equal(x.read(), [3, 6])


def test_a_define_needs_no_value_and_a_path_is_no_source():
    source = "kernel void f(global int *x) { *x = BARE + ON; }"
    assert agoge.compile(source, defines={"BARE": None, "ON": np.True_})([0])["x"] == 2
    with pytest.raises(agoge.Error, match="load takes a path"):
        agoge.compile(KERNELS)


def test_a_call_is_not_split_over_devices():
    text = "print(agoge.load(KERNELS, device='cpu').scale([1], 2)['x'])\n"
    text += "agoge.load(KERNELS, device='all').scale([1], 2)"
    done = run_script("os.environ['POCL_DEVICES'] = 'pthread pthread'\n" + text)
    assert done.stdout == "[2.]\n"
    assert "agoge.Error: a call runs on one device" in done.stderr


def test_other_threads_run_during_a_call(isolated):
    ticks = []
    timer = threading.Timer(0.2, lambda: ticks.append(time.monotonic()))
    timer.start()
    with pytest.raises(agoge.Error):
        isolated.spin([0, 0], global_size=1, timeout=2)
    end = time.monotonic()
    timer.join()
    assert ticks[0] < end - 0.5


def test_threads_may_share_a_program(program):
    def total(n):
        return [program.add(np.full(n, k), np.ones(n))["c"].sum() for k in range(20)]

    with ThreadPoolExecutor(3) as pool:
        totals = list(pool.map(total, (8, 16, 24)))
    assert totals == [[n * (k + 1) for k in range(20)] for n in (8, 16, 24)]


def test_nothing_outlives_its_session():
    def census():
        gc.collect()
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text()
        return sorted(os.listdir("/proc/self/fd")), children

    before = census()
    program = agoge.load(EXAMPLES / "add.cl", session=agoge.Session())
    x = program.resident(floats(4))
    program.add(x, x)
    assert census() != before
    del program, x
    assert census() == before


def test_ctrl_c_ends_an_endless_kernel():
    done = run_script("""
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
program, near = agoge.load(KERNELS), agoge.load(KERNELS, isolated=False)
for endless in (
    lambda: program.spin([0, 0], global_size=1),
    lambda: program.scale([1], 1, iterations=10**12),
    lambda: near.scale([1], 1, iterations=10**12),
):
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        endless()
    except KeyboardInterrupt:
        print(program.add([1], [2])["c"], near.add([1], [3])["c"])
""")
    assert (done.stdout, done.stderr) == ("[3.] [4.]\n" * 3, "")


def test_ctrl_c_at_any_moment_leaves_the_program_working():
    done = run_script("""
program, x = agoge.load(KERNELS, isolated=False), np.ones(4, "f4")
program.add(x, x)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for i in range(1000):
    try:
        signal.setitimer(signal.ITIMER_REAL, (100 + i) * 1e-6)
        while True:
            program.add(x, x, global_size=1)
    except KeyboardInterrupt:
        assert program.add(x, x)["c"].tolist() == [2] * 4
""")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_forked_child_gets_its_own_worker():
    done = run_script("""
program, near = agoge.load(KERNELS), agoge.load(KERNELS, isolated=False)
x = program.resident([1, 2], "float")
program.add([1], [2]), near.add([1], [2])
import warnings
warnings.filterwarnings("ignore", ".*use of fork")  # Python's own, from 3.12 on
if os.fork() == 0:
    print(x.is_lost, program.add([3], [4])["c"])
    x.write([0, 0])
    try:
        near.add([1], [2])
    except agoge.Error as error:
        print("fork" in str(error))
    del program, near, x
    sys.exit()
print(os.wait()[1], x.read(), program.add([5], [6])["c"])
""")
    assert (done.stdout, done.stderr) == ("True [7.]\nTrue\n0 [1. 2.] [11.]\n", "")


@pytest.mark.parametrize("is_isolated", [True, False])
def test_none_is_a_null_input(is_isolated):
    source = """kernel void k(global const int *a, global const int *w, global int *o)
        { int i = get_global_id(0); o[i] = w ? a[i] * w[i] : a[i]; }"""
    weigh = agoge.compile(source, device="cpu", isolated=is_isolated)
    a = np.array([1, 2, 3], np.int32)
    for w, expected in [(None, a), (None, a), (a, a * a), (None, a), ("null", a)]:
        assert_array_equal(weigh(a, w, None)["o"], expected)
