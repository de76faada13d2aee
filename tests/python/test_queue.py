"""Queued calls: their order, their failures, and what they leave behind."""

import gc
import os
import subprocess
import sys

import numpy as np
import pytest
from conftest import BUILD
from numpy.testing import assert_array_equal

PACKAGE = BUILD / "bindings" / "python"
sys.path.insert(0, str(PACKAGE))
import agoge  # noqa: E402

DEVICE = os.environ.get("AGOGE_TEST_DEVICE", "cpu")
SOURCE = """
kernel void step(global uint *x, uint by) { x[get_global_id(0)] = x[get_global_id(0)] * 3 + by; }
kernel void copy(global const uint *from, global uint *to)
{ to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void count(global uint *x, /*iteration*/ uint i) { x[get_global_id(0)] += i; }
kernel void mark(global uint *x, float by)
{ x[get_global_id(1) * get_global_size(0) + get_global_id(0)] = by + get_global_id(1); }
kernel void put(global uint *into, global const int *where) { into[where[get_global_id(0)]] = 7; }
kernel void poke(global uint *x, global const int *where) { x[where[get_global_id(0)]] = 8; }
kernel void speak(global uint *x, int n) { printf("n is %d\\n", n); x[0] = n; }
kernel void spin(volatile global uint *x) { while (x[0] == 0) x[1]++; }
kernel void crash(global uint *x) { if (x[0] == 0) __builtin_trap(); }
"""

on_cpu = pytest.mark.skipif(DEVICE != "cpu", reason="a GPU must not hang, and has no guard pages")


@pytest.fixture(scope="module")
def isolated():
    return agoge.compile(SOURCE, device=DEVICE, session=agoge.Session())


@pytest.fixture(scope="module")
def in_process():
    return agoge.compile(SOURCE, device=DEVICE, session=agoge.Session(isolated=False))


@pytest.fixture(params=["isolated", "in_process"])
def program(request):
    return request.getfixturevalue(request.param)


def zeros(program, length=4):
    return program.resident(np.zeros(length, np.uint32))


def run_script(text, is_isolated=True):
    head = (
        "import agoge, os, signal, numpy as np\n"
        f"p = agoge.compile({SOURCE!r}, device={DEVICE!r}, isolated={is_isolated})\n"
        "x = p.resident(np.zeros(4, np.uint32))\n"
    )
    env = {**os.environ, "PYTHONPATH": str(PACKAGE)}
    done = subprocess.run(
        [sys.executable, "-c", head + text], env=env, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_any_mix_of_uses_keeps_its_order(program):
    random = np.random.default_rng(1)
    expected = np.zeros((2, 4), np.uint32)
    arrays = [zeros(program), zeros(program)]
    for _ in range(600):
        i, by, use = (int(random.integers(limit)) for limit in (2, 1000, 12))
        if use < 6:
            (program.step if use == 0 else program.step.queue)(arrays[i], by=by)
            expected[i] = expected[i] * 3 + by
        elif use < 9:
            program.copy.queue(to=arrays[i], from_=arrays[1 - i])
            expected[i] = expected[1 - i]
        elif use == 9:
            expected[i] = by
            arrays[i].write(expected[i])
        elif use == 10:
            assert_array_equal(arrays[i].read(), expected[i])
        else:
            assert_array_equal(program.copy(arrays[i])["to"], expected[i])
    assert program.wait() == ""
    assert_array_equal([array.read() for array in arrays], expected)


def test_iterations_go_on_over_batches(program):
    x = zeros(program)
    program.count.queue(x, iterations=2500)
    assert_array_equal(x.read(), [sum(range(2500))] * 4)


@pytest.mark.filterwarnings("ignore")
def test_each_call_has_its_own_grid_and_numbers(program):
    for size, by in ((2, 3), 1.0), ((3, 2), 5.0), ((3, 2), 9.0), ((6,), 2.0), (6, 3.0), (4, 4.0):
        x = zeros(program, 6)
        program.mark.queue(x, by, global_size=size)
        width, height = (*np.atleast_1d(size), 1)[:2]
        marked = np.repeat(by + np.arange(height), width)
        assert_array_equal(x.read(), np.pad(marked, (0, 6 - len(marked))))


def test_a_mistake_is_refused_at_once_and_spoils_nothing(program):
    x = zeros(program)
    program.step.queue(x, 1)
    for by in -1, 2**32, 2**70:
        with pytest.raises(agoge.Error, match="by"):
            program.step.queue(x, by)
    with pytest.raises(agoge.Error, match="'x': a queued call works only on resident arrays"):
        program.step.queue(np.zeros(4, np.uint32), 1)
    with pytest.raises(agoge.Error, match="'to': a queued call works only on resident arrays"):
        program.copy.queue(x)
    program.step.queue(x, 1)
    assert_array_equal(x.read(), [4] * 4)


def test_arrays_and_programs_may_be_freed_while_queued(program):
    other = agoge.compile(SOURCE, device=DEVICE, session=program.session)
    first, last = zeros(program), zeros(program)
    other.step.queue(first, 5)
    other.copy.queue(first, last)
    del first, other
    gc.collect()
    assert_array_equal(last.read(), [5] * 4)


@pytest.mark.parametrize("use", ["wait", "read", "write", "run"])
def test_an_overrun_names_its_kernel_and_loses_what_was_written(program, use):
    x, later, kept = zeros(program), zeros(program), program.resident([4], "int")
    program.step.queue(x, 1)
    program.put.queue(x, kept)
    program.step.queue(x, 1)
    program.copy.queue(x, later)
    uses = {
        "wait": program.wait,
        "read": later.read,
        "write": lambda: x.write([1, 2, 3, 4]),
        "run": lambda: program.step([1], 1),
    }
    with pytest.raises(agoge.Error, match=r"^kernel 'put' wrote into\[4\], past the end") as caught:
        uses[use]()
    assert caught.value.status == "overrun"

    program.wait()
    assert (x.is_lost, later.is_lost, kept.is_lost) == (True, True, False)
    with pytest.raises(agoge.Error, match="lost when a queued call failed"):
        later.read()
    x.write([1, 2, 3, 4])
    program.step.queue(x, 0)
    assert_array_equal(x.read(), [3, 6, 9, 12])


def test_a_failure_outlasts_builds_and_frees(program):
    x, later, where = zeros(program), zeros(program), program.resident([4], "int")
    program.put.queue(x, where)
    del x
    agoge.compile(SOURCE + "\n", device=DEVICE, session=program.session)
    program.step.queue(later, 1)
    with pytest.raises(agoge.Error, match=r"kernel 'put' wrote into\[4\]"):
        program.wait()
    assert later.is_lost


def test_an_overrun_names_its_own_kernel_among_queued_ones(in_process):
    x, inside, outside = zeros(in_process), *(in_process.resident([i], "int") for i in (0, 4))
    in_process.put.queue(x, inside)
    in_process.poke.queue(x, outside)
    with pytest.raises(agoge.Error, match=r"^kernel 'poke' wrote x\[4\]"):
        in_process.wait()


def test_checks_hold_in_a_long_series(program):
    x, inside, outside = zeros(program), *(program.resident([i], "int") for i in (0, -2))
    for _ in range(50):
        program.put(x, inside)
    with pytest.raises(agoge.Error, match=r"^kernel 'put' wrote into\[-2\], before the start"):
        program.put(x, outside)


def test_an_overrun_that_only_the_drivers_macros_cause_is_found(program):
    text = """#define QUOTE(name) #name
    #define IS_NUMBER(name) (sizeof(QUOTE(name)) < 9)
    kernel void k(global uint *x) {
        x += IS_NUMBER(__NV_CL_C_VERSION) + IS_NUMBER(POCL_DEVICE_ADDRESS_BITS);
        x[get_global_id(0)] = 1;
    }"""
    x = zeros(program)
    with pytest.raises(agoge.Error, match=r"would write x\[4\]"):
        agoge.compile(text, device=DEVICE, session=program.session).k.queue(x, global_size=4)


def test_large_arrays_are_moved_anew_by_each_call(isolated):
    for first in range(3):
        values = np.arange(first, first + 2**23 + 256, dtype=np.uint32)
        assert_array_equal(isolated.step(values, 1)["x"], values * 3 + 1)


@on_cpu
@pytest.mark.parametrize("n_later", [1, 3000])
@pytest.mark.parametrize("fault", ["crash", "far", "timeout"])
def test_a_fatal_fault_names_its_kernel(isolated, fault, n_later):
    x, y, far = zeros(isolated), zeros(isolated), isolated.resident([10**6], "int")
    isolated.speak.queue(y, 1, global_size=1)
    if fault == "crash":
        isolated.crash.queue(x, global_size=1)
    elif fault == "far":
        isolated.put.queue(x, far)
    else:
        isolated.spin.queue(x, global_size=1, timeout=0.2)
    for _ in range(n_later):
        isolated.step.queue(y, 1)

    with pytest.raises(agoge.Error) as caught:
        isolated.wait()
    status, start = {
        "crash": ("crashed", "kernel 'crash' crashed"),
        "far": ("overrun", "kernel 'put' wrote into[1000000]"),
        "timeout": ("timeout", "kernel 'spin' timed out: it was stopped after 0.2 seconds"),
    }[fault]
    assert (caught.value.status, caught.value.message[: len(start)]) == (status, start)
    assert caught.value.printf == "n is 1\n"
    assert y.is_lost
    y.write([1, 1, 1, 1])
    isolated.step.queue(y, 1)
    assert_array_equal(y.read(), [4] * 4)


def test_printf_waits_for_the_wait(isolated):
    x = zeros(isolated)
    isolated.speak.queue(x, 1, global_size=1, timeout=50)
    assert isolated.speak(x, 2, global_size=1).printf == "n is 2\n"
    isolated.speak.queue(x, 3, global_size=1)
    assert isolated.wait() == "n is 1\nn is 3\n"
    assert isolated.wait() == ""


@on_cpu
def test_more_printf_than_a_pipe_holds(isolated):
    x = zeros(isolated)
    for n in range(10**9, 10**9 + 6000):
        isolated.speak.queue(x, n, global_size=1)
    assert isolated.wait() == "".join(f"n is {n}\n" for n in range(10**9, 10**9 + 6000))


@on_cpu
@pytest.mark.parametrize("blocked", ["p.wait()", "x.read()", "while True: p.step.queue(x, 1)"])
def test_ctrl_c_ends_an_endless_queue(blocked):
    script = f"""
signal.signal(signal.SIGALRM, signal.default_int_handler)
p.step.queue(x, 0)
p.spin.queue(x, global_size=1)
signal.setitimer(signal.ITIMER_REAL, 1)
try:
    {blocked}
except KeyboardInterrupt:
    print("stopped", x.is_lost)
print(p.step([1], 1)["x"])
"""
    # An interrupt between two calls leaves the queue running, so it has to come in a blocked one.
    assert run_script(script) == "stopped True\n[4]\n"


def test_a_forked_child_leaves_the_queue_alone():
    script = """
p.step.queue(x, 5)
if os.fork() == 0:
    y = p.resident([1], "uint")
    p.step.queue(y, 1)
    os._exit(int(y.read()[0]))
print(os.waitstatus_to_exitcode(os.wait()[1]), x.read()[0])
"""
    assert run_script(script) == "4 5\n"


@pytest.mark.parametrize("is_isolated", [True, False])
def test_memory_stays_bounded_and_exit_is_clean(is_isolated):
    script = """
def megabytes():
    pids = [os.getpid(), *open(f"/proc/self/task/{os.getpid()}/children").read().split()]
    return sum(int(open(f"/proc/{pid}/statm").read().split()[1]) for pid in pids) * 4096 / 1e6

p.step.queue(x, 0)
p.count.queue(x, iterations=3000)
p.wait()
before = megabytes()
for _ in range(40000):
    p.step.queue(x, 1)
print(megabytes() - before < 4)
"""
    assert run_script(script, is_isolated) == "True\n"
