"""Started runs, plans, checks and benchmarks, of kernels and projects, against NumPy."""

import os
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

sys.path.insert(0, str(BUILD / "bindings" / "python"))
import agoge  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error")

SOURCE = Path(__file__).with_name("runs.cl")
RANDOM = np.random.default_rng(5)
AFFINE = np.dtype([("gain", "f4"), ("shift", "i4")])

HEAT = """results=u
[values]
next=like:u
speed=0.5
radius=1
tolerance=0.0
limit=3
[formulas]
dt=speed / 4
[sizes]
change=1
[loop solve]
steps=sweep
count=limit
until=change < tolerance
test-steps=measure
[step sweep]
kernel=smooth
arg.from=u
arg.to=next
arg.n=len(u)
global=len(u)
swap=u;next
require=dt <= 0.5
otherwise=this is unstable
[step measure]
kernel=largest_change
arg.n=len(u)
global=1
"""
PLAIN_HEAT = HEAT.replace("until=change < tolerance\n", "until=iteration >= tolerance\n")

LATE = """[values]
least=0.5
step=1
[formulas]
length=len(found)
[sizes]
total=1
found=total
[step count]
kernel=count_above
clear=total
[step mark]
kernel=add_to_each
global=length
"""


def floats(*shape):
    return RANDOM.random(shape, np.float32)


def smoothed(u, dt, radius=1, times=1):
    i = np.arange(len(u))
    for _ in range(times):
        u = u + dt * (u[np.maximum(i - radius, 0)] + u[np.minimum(i + radius, i[-1])] - 2 * u)
    return u


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-5, atol=1e-6)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load_project(text, **options):
        path = tmp_path_factory.mktemp("project") / "p.agoge"
        path.write_text(f"[project]\nformat=1\nsource={SOURCE}\n{text}")
        return agoge.load(path, **{"device": "cpu"} | options)

    return load_project


@pytest.fixture(scope="module")
def kernels():
    return agoge.load(SOURCE, device="cpu")


@pytest.fixture(scope="module")
def heat(load):
    return load(PLAIN_HEAT)


@pytest.fixture(scope="module")
def two_devices():
    """The options that split a grid. A worker reads the variable as it starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_DEVICES", "pthread pthread")
        session = agoge.Session()
        ids = [device.id for device in session.devices() if "pthread" in device.name]
        if len(ids) != 2:
            pytest.skip("needs PoCL 3")
        yield {"session": session, "device": ",".join(ids)}


@pytest.fixture(params=["isolated", "in-process", "two-devices"])
def where(request):
    if request.param == "two-devices":
        return request.getfixturevalue("two_devices")
    return {"device": "cpu", "isolated": request.param == "isolated"}


def test_a_kernel_goes_on_with_new_values(where):
    first, second = floats(2, 512), floats(2, 512)
    given = first.copy(), second.copy()
    with agoge.load(SOURCE, **where).grow.start(given[0], 0.5, step=1) as run:
        assert_array_equal(run["x"], first, strict=True)
        run.advance(2)
        x = (first * 0.5 + 1) * 0.5 + 1
        earlier = run["x"]
        run["rate"], run["step"] = 2, np.int64(-3)
        run.advance()
        assert_close(run["x"], x * 2 - 3)
        assert_close(earlier, x)

        run["x"] = given[1]
        run["rate"] = "0.25"
        run["x"] += 1
        run.advance()
        assert_close(run.fetch()["x"], (second + 1) * 0.25 - 3)
        assert (run["rate"], run["step"], run.iteration) == (0.25, -3, 4)
        assert (type(run["rate"]), type(run["step"])) == (np.float32, np.int32)
    assert_array_equal(given, (first, second))
    with pytest.raises(agoge.Error, match="this run is closed"):
        run.advance()


def test_a_project_goes_on_with_new_values(load, where):
    u = floats(1024)
    with load(PLAIN_HEAT, **where).start(u=u) as run:
        assert len(run.plan.steps["sweep"].bands) == (2 if "session" in where else 0)
        run.advance(3)
        u = smoothed(u, 0.125, times=3)
        assert_close(run["u"], u)

        # A whole number must not make the formula's division a whole one.
        run["speed"] = 1
        assert (run["dt"], run["speed"]) == (0.25, 1)
        run.advance()
        u = smoothed(u, 0.25)
        assert_close(run["u"], u)

        # Each band now needs rows that its device did not hold.
        run["radius"] = 200
        run["dt"] = 0.5
        run.advance()
        assert_close(run["next"], u)
        assert_close(run["u"], smoothed(u, 0.5, 200))

        run["u"] = u = floats(1024)
        run["radius"] = 2
        run.advance(2)
        assert_close(run["u"], smoothed(u, 0.5, 2, times=2))
        assert run["iteration"] == run.iteration == 7


def test_a_loop_follows_its_count_and_its_tolerance(load):
    u = floats(1024)
    with load(HEAT).start(u=u) as run:
        run["limit"] = 5
        with pytest.warns(UserWarning, match="reached its limit of 5 rounds"):
            run.advance()
        u = smoothed(u, 0.125, times=5)
        assert run["solve"] == 5
        assert_close(run["u"], u)

        run["limit"], run["tolerance"] = 1000, 0.004
        run.advance()
        rounds, change = 0, 1
        while change >= 0.004:
            u, before = smoothed(u, 0.125), u
            rounds, change = rounds + 1, abs(u - before).max()
        assert run["solve"] == rounds > 2
        assert_close(run["change"], [change])
        assert_close(run["u"], u)


def refuses(run, name, value, message):
    with pytest.raises(agoge.Error, match=message) as raised:
        run[name] = value
    assert raised.value.status == "input-error"


def test_a_project_is_as_it_was_after_a_refusal(heat):
    u = floats(1024)
    with heat.start(u=u) as run:
        run.advance()
        refuses(run, "sped", 1, "there is no value 'sped'; did you mean 'speed'")
        refuses(run, "iteration", 1, "there is no value 'iteration'")
        refuses(run, "speed", 3, "this is unstable")
        refuses(run, "speed", "fast", "'speed' has to be one number")
        refuses(run, "tolerance", [1, 2], "'tolerance' has to be one number")
        refuses(run, "radius", 1.5, "argument 'radius'.*1.5")
        refuses(run, "radius", 2**70, "argument 'radius'")
        refuses(run, "limit", -1, "has to be a whole number, 0 or more")
        refuses(run, "u", floats(1023), "argument 'u': its size is 1024, not 1023")
        refuses(run, "u", 0, "its size is 1024, not 1;")
        refuses(run, "u", None, "argument 'u': NumPy's object")
        refuses(run, "u", "zeros", "'u' is not a scalar")
        with pytest.raises(agoge.Error, match="'v' has no value"):
            run["v"]
        assert (run["speed"], run["radius"], run["limit"]) == (0.5, 1, 3)
        run.advance()
        assert_close(run["u"], smoothed(u, 0.125, times=2))


def test_a_kernel_is_as_it_was_after_a_refusal(kernels):
    x = floats(4, 256)
    with kernels.grow.start(x, 2, 1) as run:
        refuses(run, "rat", 1, "did you mean 'rate'")
        refuses(run, "rate", [1, 2], "argument 'rate': it takes one float")
        refuses(run, "rate", 1j, "complex numbers do not fit float")
        refuses(run, "step", 2**31, "argument 'step'")
        refuses(run, "x", x.T, "its size is 256x4, not 4x256")
        run.advance()
        assert_close(run["x"], x * 2 + 1)
        run["x"] = np.arange(1024)
        assert_array_equal(run["x"], np.arange(1024, dtype="f4").reshape(4, 256), strict=True)


def test_a_value_that_changes_a_size_is_refused(load):
    project = load(
        "[values]\nn=1024\nrate=1\n[sizes]\nx=n\n[step a]\nkernel=grow\narg.step=n / 2\n"
    )
    with project.start() as run:
        run.advance()
        refuses(run, "n", 8, "this value of 'n' changes sizes")
        run.advance()
        assert_array_equal(run["x"], np.full(1024, 1024))


def test_steps_of_two_sources_share_their_values(load, tmp_path):
    other = tmp_path / "other.cl"
    other.write_text("kernel void grow(global float *x, int by) { x[get_global_id(0)] *= by; }")
    text = f"[step a]\nkernel=grow\n[step b]\nsource={other}\nkernel=grow\narg.by=step * 2\n"
    x = floats(1024)
    with load(text).start(x=x, rate=1, step=1, memory={"x": "alloc-host"}) as run:
        other.unlink()
        run.advance()
        run["step"] = 2
        run.advance()
        assert_close(run["x"], ((x + 1) * 2 + 2) * 4)
        assert run.plan.steps["b"].arguments["x"].memory == "read-write,alloc-host"


def test_vectors_and_structs(kernels):
    at, maps = floats(4, 3), np.array([(i, i) for i in range(4)], AFFINE)
    with kernels.push.start(at, maps, by=[1, 2, 3], map={"gain": 2, "shift": 5}) as run:
        run.advance()
        at = at + [2, 4, 6] + maps["gain"][:, None]
        assert_close(run["at"], at)

        run["by"], run["map"] = (0, 1, 0), {"gain": 10, "shift": 1}
        changed = run["maps"]
        changed["gain"] = 0
        run["maps"], run["at"] = changed, -at
        run.advance()
        assert_close(run["at"], [0, 10, 0] - at)
        assert run["maps"].tolist() == [(0, i + 6) for i in range(4)]
        assert (run["by"].tolist(), run["map"].tolist()) == ([0, 1, 0], (10, 1))
        run["map"] = changed[1]
        assert run["map"].tolist() == (0, 6)


@pytest.mark.parametrize("is_project", [False, True])
def test_a_table_of_indices_is_checked_again(load, where, is_project):
    text = "[step a]\nkernel=gather\n" if is_project else "kernel=gather\n"
    table, at = floats(1024), np.arange(1024)
    with load(text, **where).start(at=at, table=table, sum=np.zeros(1024), times=1) as run:
        run.advance()
        run["at"] = at[::-1]
        run.advance()
        with pytest.raises(agoge.Error, match=r"table\[1024\]"):
            run["at"] = at + 1
        run["table"] = -table
        run["times"] = 3
        run.advance()
        assert_close(run["sum"], table - 2 * table[::-1])
        assert_array_equal(run["at"], at[::-1])


@pytest.mark.parametrize("is_project", [False, True])
def test_files_are_read_once(load, tmp_path, is_project):
    files = {name: tmp_path / f"{name}.npy" for name in ("at", "maps", "by")}
    for name, array in zip(files, (floats(4, 3), np.zeros(4, AFFINE), [1, 2, 3]), strict=True):
        np.save(files[name], array)
    at = np.load(files["at"])

    text = "[step a]\nkernel=push\n" if is_project else "kernel=push\n"
    with load(text).start(**files, map={"gain": 1, "shift": 1}) as run:
        files["at"].unlink()
        np.save(files["maps"], np.ones(9, AFFINE))
        np.save(files["by"], [7, 8, 9])
        run["map"] = {"gain": 2, "shift": 1}
        run.advance()
        assert_close(run["at"], at + [2, 4, 6])
        run["by"] = files["by"]
        assert run["by"].tolist() == [7, 8, 9]


def test_a_buffer_whose_size_the_run_tells(load):
    x = floats(1024)
    with load(LATE).start(x=x) as run:
        assert run["found"].shape == (0,)
        run.advance()
        count = (x > 0.5).sum()
        run["step"] = 10
        run.advance()
        assert_array_equal(run["found"], np.full(count, 11))

        run["total"] = [3]
        assert run["length"] == count
        refuses(run, "found", [1, 2, 3], f"its size is {count}, not 3")
        run["found"] += np.arange(count, dtype="i4")
        run.advance()
        assert_array_equal(run["found"], np.arange(count) + 21)

        run["least"] = 0.75
        run.advance()
        assert_array_equal(run["found"], np.full((x > 0.75).sum(), 10))


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_images(kernels, tmp_path, channels):
    warnings.filterwarnings("ignore", "note: the device has no rgb8")
    first, second = RANDOM.integers(0, 64, (2, 5, 6, *channels), "u1") * 4
    Image.fromarray(first).save(tmp_path / "in.png")
    with kernels.dim.start(in_=tmp_path / "in.png", divisor=1) as run:
        (tmp_path / "in.png").unlink()
        run["divisor"] = 2
        run.advance()
        assert_array_equal(run["out"], first // 2, strict=True)

        run["in"] = second
        refuses(run, "in", second[:4], "its size is 6x5, not 6x4")
        run["divisor"] = 4
        run.advance()
        assert_array_equal(run["in"], second, strict=True)
        assert_array_equal(run["out"], second // 4, strict=True)


def test_values_mean_what_they_do_in_a_call(kernels):
    x = floats(8)
    with kernels.reverse.start(x.tobytes(), None, 8, None, local_size=8) as run:
        run.advance()
        assert_array_equal(run["y"], x[::-1])
        refuses(run, "weights", x, "'weights' is null")
        refuses(run, "tile", 16, "'tile' is not a scalar")


def test_a_projects_values_mean_what_they_do_in_a_call(load):
    steps = "[step a]\nkernel=reverse\narg.x=source\narg.tile=room\nlocal=8\n"
    steps += "[step b]\nkernel=turn\narg.z=points\narg.word=text\n"
    x, points = floats(8), np.array([1 + 2j, 3 - 4j])
    named = {"source": x.tobytes(), "room": 8, "weights": None, "points": points, "text": "7"}
    result = load(steps)(**named)
    assert_array_equal(result["y"], x[::-1])
    assert_array_equal(result["points"].view("c8").ravel(), points * 1j * ord("7"))
    assert_array_equal(load("[values]\nweights=fill:2:8\n" + steps)(**named)["y"], 2 * x[::-1])


def test_a_projects_call_warns(load):
    with pytest.warns(UserWarning, match="has not converged"):
        load(HEAT)(u=floats(64))


STRIDES = """
#ifndef U
#define U 1
#endif
kernel void add(global int *a)
{
    float idle = a[get_global_id(0)];
    for (int i = 0; i < (U == 1 ? 2000 : 0); i++)
        idle = idle * 0.5f + 1;
    a[get_global_id(0)] += idle < -1 ? 0 : U;
}
kernel void copy(global const int *wanted, global int *found) { *found = *wanted; }
"""


@pytest.mark.filterwarnings("ignore:.*tuned")
@pytest.mark.parametrize(
    "steps",
    [
        "[step add]\nkernel=add\ncount=wanted / U",
        "[loop all]\nsteps=add\ncount=99\nuntil=all >= wanted / U\n[step add]\nkernel=add",
        "[step a]\nkernel=copy\nglobal=1\n[step add]\nkernel=add\ncount=found / U",
    ],
    ids=["count", "until", "from-the-device"],
)
def test_a_winner_that_counts_in_eights_is_never_used_for_13(tmp_path, monkeypatch, steps):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "k.cl").write_text(STRIDES)
    path = tmp_path / "p.agoge"
    head = "[project]\nformat=1\nsource=k.cl\ndefine=U=1\n[values]\na=zeros:256\nwanted=16\n"
    path.write_text(head + steps)
    tune = [BUILD / "agoge", "tune", path, "--param", "U=1,8", "--param", "local=auto"]
    subprocess.run([*tune, "--device", "cpu"], check=True, capture_output=True)
    script = f"""
import agoge, pytest
project = agoge.load({str(path)!r}, device="cpu")
assert "using U=8" in str(project(wanted=16).diagnostics)
assert set(project(wanted=13)["a"]) == {{13}}
with project.start() as run, pytest.raises(agoge.Error, match="start again"):
    run["wanted"] = 13
"""
    # GLib reads XDG_DATA_HOME once in a process.
    subprocess.run([sys.executable, "-c", script], check=True, cwd=BUILD / "bindings" / "python")


@pytest.mark.parametrize(("mode", "status"), [(1, "crashed"), (2, "timeout")])
def test_a_failure_ends_the_runs_of_its_worker(mode, status):
    program = agoge.load(SOURCE, device="cpu", session=agoge.Session())
    bystander = program.grow.start(floats(1024), 1, 1)
    run = program.risk.start([0, 0], 0, global_size=1, timeout=0.3 if mode == 2 else None)
    run["mode"] = mode
    with pytest.raises(agoge.Error) as raised:
        run.advance()
    assert raised.value.status == status

    with program.risk.start([5, 0], 0, global_size=1) as again:
        for lost in (run, bystander):
            for use in (lost.advance, lost.fetch, lambda: lost["x"]):  # noqa: B023
                with pytest.raises(agoge.Error, match="has to start again"):
                    use()
            lost.close()
        again.advance(2)
        assert again["x"].tolist() == [7, 0]


def test_a_failed_requirement_leaves_nothing_for_the_next_call(load):
    text = "[step a]\nkernel=grow\ncount=50\nrequire=iteration < 1\n"
    project = load(text)
    with project.start(x=floats(1024), rate=1, step=1) as run:
        with pytest.raises(agoge.Error, match="iteration < 1 does not hold"):
            run.advance(2)
        with pytest.raises(agoge.Error, match="has to start again"):
            run["step"] = 2
        assert_array_equal(project(x=np.zeros(1024), rate=1, step=1)["x"], np.full(1024, 50))


@pytest.mark.parametrize("isolated", [True, False])
def test_ctrl_c_stops_a_long_run(isolated):
    program = agoge.load(SOURCE, device="cpu", isolated=isolated)
    with program.grow.start(floats(1024), 1, 1) as run:
        run.advance()
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            run.advance(2**62)
        with pytest.raises(agoge.Error, match="has to start again"):
            run["x"]
    assert_array_equal(program.grow(np.zeros(1024), 1, 1)["x"], np.ones(1024))


def test_a_plan_has_its_reasons(kernels, heat):
    plan = kernels.smooth.plan(floats(64), dt=1, radius=1, local_size=8, memory={"to": "use-host"})
    step = plan.steps["smooth"]
    assert (step.grid.global_size, step.grid.local_size) == ((64,), (8,))
    assert (step.grid.origin, step.grid.local_why) == ("inferred", "given with local_size=")
    n, to = step.arguments["n"], step.arguments["to"]
    assert (n.value, n.origin, n.type) == ("64", "inferred", "int")
    assert n.why in str(plan)
    assert (to.shape, to.memory) == ((64,), "read-write,use-host")
    assert kernels.grow.plan(floats(2, 3), 1, 1).steps["grow"].arguments["x"].shape == (2, 3)

    steps = heat.plan(u=floats(64), local_size={"sweep": 16}).steps
    assert [(name, step.kernel, step.grid.local_size) for name, step in steps.items()] == [
        ("sweep", "smooth", (16,)),
        ("measure", "largest_change", None),
    ]
    assert steps["sweep"].arguments["dt"].why == "the project's speed / 4"
    with pytest.raises(agoge.Error, match="or with local_size={STEP: SIZES}"):
        heat.plan(u=floats(64), local_size=16)


def test_a_check_has_its_findings(kernels, heat):
    check = kernels.race.check(np.zeros(4, "i4"), repeats=1, global_size=8)
    line = 1 + SOURCE.read_text().split("x[get_global_id(0) / 2]")[0].count("\n")
    race = next(finding for finding in check.findings if finding.check == "race")
    assert not check and check.checks["race"] == "failed"
    assert (race.kernel, race.argument, race.line) == ("race", "x", line)
    assert race.work_item[0] // 2 == race.index
    assert race.message in str(check)

    u = floats(64)
    check = heat.check(u=u)
    assert check and check.checks["race"] == "passed"
    assert_close(check.results["u"], smoothed(u, 0.125))
    with pytest.raises(agoge.Error, match="there is no value 'v'"):
        heat.check(u=u, v=1)


def test_a_benchmark_has_each_steps_share(heat):
    options = {"params": {"limit": [2, 5]}, "repeats_": 3, "budget": 0.1}
    bench = heat.bench(u=floats(1024), tolerance=1, **options)
    assert [row.params for row in bench.rows] == [{"limit": "2"}, {"limit": "5"}]
    for row, rounds in zip(bench.rows, (2, 5), strict=True):
        assert (row.status, len(row.samples_ms)) == ("ok", 3)
        assert row.kernel_ms == np.median(row.samples_ms)
        assert [(name, step.launches) for name, step in row.steps.items()] == [
            ("sweep", rounds),
            ("measure", rounds),
        ]
        assert_close(
            [step.kernel_ms for step in row.steps.values()],
            [step.share * row.kernel_ms for step in row.steps.values()],
        )
        assert_close(sum(step.share for step in row.steps.values()), 1)
        assert row.label in str(bench)


def test_a_row_that_fails_leaves_the_others(kernels):
    # The kernel has a parameter `repeats`, so the option takes an underscore.
    values = {"x": np.zeros(4, "i4"), "repeats": 7, "global_size": 8, "repeats_": 2, "budget": 0.1}
    good, bad = kernels.race.bench(**values, params={"local": [8, 3]}).rows
    assert (good.params, len(good.samples_ms), good.bytes_written) == ({"local": "8"}, 2, 16)
    assert (bad.status, bad.kernel_ms, bad.steps) == ("input-error", None, {})
    assert "3 does not divide" in bad.error
    with pytest.raises(agoge.Error, match="3 does not divide"):
        kernels.race.bench(**values, local_size=3)
