"""Helpers that fail, disks that are full, and caches that are damaged or shared."""

import json
import os
import select
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import relay
from conftest import BUILD

SOURCE = """
kernel void twice(global const int *a, global int *c)
{ size_t i = get_global_id(0); c[i] = 2 * a[i]; }
"""
PROJECT = """[project]
format=1
source=k.cl
[loop again]
steps=twice
count=2
until=c > 99
[step twice]
kernel=twice
"""
RUN = ["run", "k.cl", "a=21", "-o", "c=c.npy"]


@pytest.fixture(autouse=True)
def own_cache(agoge, monkeypatch):
    """Agoge's cache starts empty. The driver keeps the usual one, which spares a build a test."""
    monkeypatch.setenv("POCL_CACHE_DIR", os.environ["XDG_CACHE_HOME"] + "/pocl/kcache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(agoge.folder / "cache"))
    agoge.write("k.cl", SOURCE)
    agoge.write("k.agoge", PROJECT)


def assert_result(name="c.npy"):
    assert np.load(name).tolist() == [42]
    os.unlink(name)


def list_steps(agoge, env, program, words):
    """What a run asks of a program: of the worker with a warm cache, of the analyzer without."""
    for _ in range(1 if program == relay.ANALYZER else 3):
        relay.take_log(agoge.folder / "relay", program)
        agoge(*words, env=env)
    assert_result()
    return [kind for _, kind in relay.take_log(agoge.folder / "relay", program)]


def assert_gone(agoge, program):
    log = relay.take_log(agoge.folder / "relay", program)
    assert not any(Path(f"/proc/{pid}").exists() for pid, _ in log)


@pytest.mark.parametrize(
    ("program", "file"),
    [(relay.ANALYZER, "k.cl"), (relay.WORKER, "k.cl"), (relay.WORKER, "k.agoge")],
)
def test_a_fault_at_any_step_is_a_message(agoge, program, file):
    env = relay.install(agoge.folder / "relay", BUILD)
    words = ["run", file, *RUN[2:]]
    steps = list_steps(agoge, env, program, words)
    assert steps

    for step, kind in enumerate(steps):
        if file == "k.agoge" and kind != relay.EXECUTE:
            continue
        for fault in "killed", "half", "garbage", "nonsense":
            if program == relay.ANALYZER:
                shutil.rmtree("cache", ignore_errors=True)
            agoge.write("c.npy", "precious")
            case = f"{program} {step} {fault}"
            done = agoge(*words, "--json", env={**env, "RELAY_FAULT": case}, status=None)
            assert_gone(agoge, program)
            if done.returncode == 0:  # it was only asked to tidy up, or got a second chance
                is_retried = program == relay.ANALYZER and step > 0
                assert is_retried or (kind, step) == (relay.EXECUTE, len(steps) - 1), case
                assert_result()
                continue
            is_listing = (program, kind) == (relay.WORKER, relay.LIST)
            report = json.loads(done.stdout)
            assert done.returncode == (4 if is_listing else 1), (case, report)
            assert program in report["diagnostics"][-1]["message"], case
            assert ("garbled" in done.stdout) == (fault in ("garbage", "nonsense")), case
            assert ("killed" in done.stdout) != ("garbled" in done.stdout), case
            assert Path("c.npy").read_text() == "precious"
    agoge(*words)
    assert_result()


def test_a_fault_while_the_binary_is_cached_costs_no_result(agoge):
    env = relay.install(agoge.folder / "relay", BUILD)
    agoge(*RUN, env=env)
    step = len(relay.take_log(agoge.folder / "relay", relay.WORKER))
    for fault in "half", "nonsense":
        agoge(*RUN, env={**env, "RELAY_FAULT": f"{relay.WORKER} {step} {fault}"})
        assert relay.take_log(agoge.folder / "relay", relay.WORKER)[step][1] == relay.GET_BINARY
        assert_result()


@pytest.mark.parametrize("program", [relay.ANALYZER, relay.WORKER])
def test_a_hang_at_any_step_can_be_interrupted(agoge, program):
    env = {**os.environ, **relay.install(agoge.folder / "relay", BUILD)}
    os.mkfifo("hanging")
    hanging = os.open("hanging", os.O_RDWR)
    for step, _ in enumerate(list_steps(agoge, env, program, RUN)):
        if program == relay.ANALYZER:
            shutil.rmtree("cache", ignore_errors=True)
        env["RELAY_FAULT"] = f"{program} {step} hang"
        with subprocess.Popen([agoge.program, *RUN], env=env) as command:
            has_hung = select.select([hanging], [], [], 120)[0] and os.read(hanging, 3)
            command.terminate()
            assert has_hung
            assert command.wait(30) == -signal.SIGTERM
        relay.take_log(agoge.folder / "relay", program)
    os.close(hanging)


def test_the_time_limit_ends_a_hang_at_any_step(agoge):
    hangs = {
        "cannot list the OpenCL devices": (relay.WORKER, 0),
        "opening the device timed out": (relay.WORKER, 1),
        "the build timed out": (relay.WORKER, 2),
        "a transfer timed out": (relay.WORKER, 3),
        "kernel 'twice' timed out": (relay.WORKER, 4),
        "reading the source timed out": (relay.ANALYZER, 0),
    }
    agoge(*RUN)

    def hang(message):
        program, step = hangs[message]
        folder = agoge.folder / f"{program}-{step}"
        env = {**relay.install(folder, BUILD), "RELAY_FAULT": f"{program} {step} hang"}
        report = agoge.json(
            *RUN, "--timeout", 0.5, env={**env, "XDG_CACHE_HOME": str(folder)}, status=None
        )
        assert report["error"].startswith(message)
        assert not any(Path(f"/proc/{pid}").exists() for pid, _ in relay.take_log(folder, program))

    # Side by side, since each waits for half a minute.
    with ThreadPoolExecutor(len(hangs)) as pool:
        list(pool.map(hang, hangs))


@pytest.fixture
def on_disk(agoge):
    """Runs a script in which disk/ is a file system of 256 KiB, and `fill` uses that up."""
    isolate = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    start = "mount -t tmpfs -o size=256k disk disk || exit 99\n"
    functions = f"PATH='{BUILD}':$PATH\nfill() {{ cat /dev/zero >disk/fill 2>&-; }}\n"
    os.mkdir("disk")
    if subprocess.run([*isolate, start], check=False).returncode != 0:
        pytest.skip("needs user namespaces, to mount a small file system")

    def run(script, status):
        command = [*isolate, start + functions + script]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.mark.parametrize(
    "name", ["c.npy", "c.csv", "c.json", "c.ibw", "c.itx", "c.bin", "c.png", "c.tif", "k.clbin"]
)
def test_a_full_disk_keeps_the_old_file(on_disk, name):
    words = "build k.cl -o " if name == "k.clbin" else "run k.cl a=iota:8x8 -o c="
    done = on_disk(
        f"echo precious >disk/{name}; fill; agoge {words}disk/{name} >/dev/null\n"
        f"status=$?; rm disk/fill; ls -A disk; cat disk/{name}; exit $status",
        status=2,
    )
    assert f"'disk/{name}': No space left" in done.stderr
    assert done.stdout == f"{name}\nprecious\n"


@pytest.mark.parametrize("spoil", ["fill", "mount -o remount,ro disk"])
def test_a_cache_that_cannot_be_written_is_left_out(on_disk, spoil):
    run = "XDG_CACHE_HOME=$PWD/disk agoge " + " ".join(RUN)
    for before in "", run:
        assert not on_disk(f"{before}\n{spoil}; rm -f c.npy; {run}", status=0).stderr
        assert_result()


@pytest.mark.parametrize("spoil", ["fill", "mount -o remount,ro disk"])
def test_the_drivers_cache_cannot_be_written_either(on_disk, spoil):
    variables = "unset POCL_CACHE_DIR; export TMPDIR=$PWD XDG_CACHE_HOME=$PWD/disk"
    on_disk(f"{spoil}; {variables}; agoge " + " ".join(RUN), status=0)
    assert_result()


def test_a_damaged_cache_is_a_miss(agoge):
    damages = [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(byte ^ (at == len(data) // 2) for at, byte in enumerate(data)),
        lambda data: bytes(len(data)),
    ]
    for damage in damages:
        agoge(*RUN)
        agoge(*RUN)
        files = [path for path in Path("cache/agoge").rglob("*") if path.is_file()]
        assert {"signatures", "binaries"} <= {path.parent.name for path in files}
        for path in files:
            path.write_bytes(damage(path.read_bytes()))
        assert not agoge(*RUN).stderr
        assert_result()

    shutil.rmtree("cache/agoge")
    agoge.write("cache/agoge", "not a folder")
    assert not agoge(*RUN).stderr
    assert_result()


def test_sixteen_runs_share_a_cache(agoge):
    """Three waves: entries are first noted, then filled in, and then used."""
    agoge(*RUN)
    shutil.rmtree("cache/agoge")
    for _ in range(3):
        runs = [
            subprocess.Popen(
                [agoge.program, "run", "k.cl", f"a={n}", "--expect", f"c={2 * n}"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            for n in range(16)
        ]
        assert [(run.communicate()[1], run.returncode) for run in runs] == [(b"", 0)] * 16
    assert sorted(path.parent.name for path in Path("cache/agoge").glob("*/*")) == [
        "binaries",
        "rewrites",
        "signatures",
    ]
