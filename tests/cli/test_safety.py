"""A kernel that overruns, crashes or hangs ends only its worker, and harms no file."""

import os
import select
import signal
import subprocess
from pathlib import Path

import pytest

# Indices pass through memory that the kernel may write, so no analysis refuses them first.
SOURCE = """\
kernel void put(global int *at, global float *other, global float *a) {
    a[atomic_add(at, 0)] = other[0] + 1;
}
kernel void get(global int *at, global const float *a, global float *out) {
    out[0] = a[atomic_add(at, 0)];
}
kernel void put_wide(global int *at, global float3 *a) { a[atomic_add(at, 0)] = 1; }
kernel void put_local(global int *at, local float *s, global float *out) {
    s[atomic_add(at, 0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = s[0];
}
kernel void wild(global ulong *at, global float *out, uint /*iteration*/ round, uint when) {
    out[0] = round + 1;
    printf("round %u\\n", round);
    if (round == when) *(global float *)at[0] = 1;
}
kernel void deep(global int *at) {
    volatile int huge[1 << 26];
    for (int i = at[0]; i < 1 << 26; i += 512) huge[i] = i;
    at[0] = huge[at[0]];
}
kernel void divide(global int *a) { a[1] = a[1] / a[0]; }
kernel void endless(volatile global int *a, uint /*iteration*/ round) {
    if (round == 0) printf("started\\n");
    while (round > 0 && a[0] == 0);
}
"""
ENDLESS = ["-k", "endless", "a=0", "--global", "1", "--iterations", "2"]


def run(agoge, kernel, words, status=1):
    source = agoge.write("k.cl", SOURCE)
    return agoge("run", source, "-k", kernel, "--global", 1, *words.split(), status=status)


@pytest.mark.parametrize("memory", ["read-write", "use-host", "copy-host", "alloc-host"])
@pytest.mark.parametrize("index", [100, 101, 4000, -1, -4000])
def test_a_write_outside_a_buffer_names_it_and_the_index(agoge, memory, index):
    done = run(agoge, "put", f"at={index} other=ones:8 a=ones:100 --memory a={memory}")
    assert f"wrote a[{index}]" in done.stderr
    assert "which has 100 elements" in done.stderr
    assert done.stderr.startswith("k.cl:2:5:")


@pytest.mark.parametrize("index", [10**6, 2**31 - 1, -(10**6), -(2**31)])
def test_far_accesses_are_named_too(agoge, index):
    assert f"wrote a[{index}]" in run(agoge, "put", f"at={index} other=1 a=ones:100").stderr
    assert f"read a[{index}]" in run(agoge, "get", f"at={index} a=ones:100 out=0").stderr


@pytest.mark.parametrize(("length", "index"), [(1024, 1024), (1024, -1), (100, 128)])
def test_a_near_read_is_named(agoge, length, index):
    assert f"read a[{index}]" in run(agoge, "get", f"at={index} a=ones:{length} out=0").stderr


@pytest.mark.parametrize("memory", ["read-write", "copy-host"])
def test_the_ends_of_a_buffer_are_no_overrun(agoge, memory):
    for index in (0, 99):
        run(agoge, "put", f"at={index} other=1 a=ones:100 --memory a={memory}", status=0)


def test_the_index_counts_elements(agoge):
    assert "wrote a[5]" in run(agoge, "put_wide", "at=5 a=ones:5").stderr


@pytest.mark.parametrize(
    ("kernel", "words"),
    [("wild", "at=16 out=0 when=0"), ("deep", "at=0"), ("put_local", "at=2000000000 s=4 out=0")],
)
def test_a_crash_is_a_message(agoge, kernel, words):
    assert f"error: kernel '{kernel}' " in run(agoge, kernel, words).stderr


def test_a_division_by_zero_ends_no_run(agoge):
    run(agoge, "divide", "a=0,7", status=0)


def test_a_failed_run_keeps_its_printf_and_replaces_no_file(agoge):
    for name in ("out.npy", "f_0.npy", "f_1.npy"):
        agoge.write(name, "precious")
    for path in ("out.npy", "f_%d.npy"):
        for option, cause in ("--unchecked", "invalid memory access"), ("", "through a pointer"):
            done = run(agoge, "wild", f"at=16 out=0 when=1 --iterations 3 -o out={path} {option}")
            assert "round 0\n" in done.stdout
            assert cause in done.stderr
    run(agoge, "put", "at=1 other=1 a=1 -o a=out.npy")
    left = {path.name: path.read_bytes() for path in agoge.folder.iterdir() if path.name != "k.cl"}
    assert left == dict.fromkeys(["out.npy", "f_0.npy", "f_1.npy"], b"precious")


def test_an_endless_kernel_times_out(agoge):
    report = agoge.json("run", agoge.write("k.cl", SOURCE), *ENDLESS, "--timeout", 0.5, status=1)
    assert report["status"] == "timeout"


def find_children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


@pytest.fixture
def spinning(agoge):
    """A command in an endless kernel, with a pidfd for each of its helpers by name."""
    words = [agoge.program, "run", agoge.write("k.cl", SOURCE), *ENDLESS, "-o", "a=a.npy"]
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            assert command.stdout.readline() == "started\n"
            helpers = [
                (Path(f"/proc/{pid}/comm").read_text().strip(), os.pidfd_open(pid))
                for pid in find_children(command.pid)
            ]
            assert "agoge-worker" in dict(helpers)
            yield command, helpers
        finally:
            command.kill()
    for name, pidfd in helpers:
        assert select.select([pidfd], [], [], 30)[0], f"{name} is left behind"
        os.close(pidfd)
    assert [path.name for path in agoge.folder.iterdir()] == ["k.cl"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_file(spinning, number):
    command, _ = spinning
    command.send_signal(number)
    assert command.wait(30) == -number


def test_a_killed_worker_is_a_message(spinning):
    command, helpers = spinning
    for name, pidfd in helpers:
        if name == "agoge-worker":
            signal.pidfd_send_signal(pidfd, signal.SIGKILL)
    assert command.wait(30) == 1
    assert "was killed" in command.stderr.read()


def test_large_private_arrays_fit_on_the_stack(agoge):
    source = """kernel void k(global int *a) {
        int own[2048], i = get_global_id(0);
        for (int j = 0; j < 2048; j++) own[j] = i + j;
        barrier(CLK_LOCAL_MEM_FENCE);
        a[i] = own[a[i]] - i;
    }"""
    agoge("run", agoge.write("k.cl", source), "a=iota:2048", "--local", 2048, "--expect", "a=iota")
