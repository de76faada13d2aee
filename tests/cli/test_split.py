"""One grid on several devices, and on the ranks of MPI."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from conftest import BUILD, EXAMPLES

KERNELS = """
kernel void smooth(global const float *in, global float *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    int up = max(y - 1, 0), down = min(y + 1, h - 1);
    out[y * w + x] = (in[up * w + x] + in[y * w + x] + in[down * w + x]) / 3;
}
size_t from_end(void) { return get_global_size(0) - 1 - get_global_id(0); }
kernel void ids(global uint4 *restrict const out)
{
    out[get_global_id(0)] =
        (uint4)(from_end(), get_group_id(0), get_num_groups(0), get_local_id(0));
}
kernel void group_sums(global const int *data, global int *sums)
{
    local int part[8];
    part[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = part[0] + part[1] + part[2] + part[3] + part[4] + part[5] +
                                part[6] + part[7];
}
kernel void tally(global const uchar *data, global uint *bins, global int *largest)
{
    atomic_inc(&bins[data[get_global_id(0)]]);
    atomic_max(largest, data[get_global_id(0)]);
}
kernel void transpose(global const float *in, global float *out, int w, int h)
{
    out[get_global_id(0) * h + get_global_id(1)] = in[get_global_id(1) * w + get_global_id(0)];
}
#define NEGATE(name) kernel void name(global float *v) { v[get_global_id(0)] *= -1; }
NEGATE(negate)
kernel void add(global float2 *v, float2 t) { v[get_global_id(0)] += t; }
kernel void poke(global float *v, global float *seen) { *seen = v[9000]; v[9001] = 0; }
kernel void in_place(global float *v) { v[get_global_id(0)] += v[get_global_id(0) / 2]; }
kernel void scatter(global const int *where, global int *out)
{
    out[where[get_global_id(0)]] = get_global_id(0);
}
kernel void tickets(global int *next, global int *out) { out[get_global_id(0)] = atomic_inc(next); }
kernel void follow(global const float *in, global const int *jump, global float *out, int w)
{
    size_t i = get_work_dim() == 1 ? get_global_id(0) : get_global_id(1) * w + get_global_id(0);
    out[i] = in[i + jump[i] * w];
}
kernel void reduce(global const float *data, global float *sum, global float *low,
                   global float *high)
{
    for (int x = 0; x < 4; x++) {
        float value = data[get_global_id(1) * 4 + x];
        union { float real; uint bits; } seen, wanted;
        do {
            seen.real = *(volatile global float *)sum;
            wanted.real = seen.real + value;
        } while (atomic_cmpxchg((global uint *)sum, seen.bits, wanted.bits) != seen.bits);
        atomic_min((global int *)low, as_int(value));
        atomic_max((global int *)high, as_int(value));
    }
}
typedef struct { char tag; float3 at; } Body;
kernel void layers(global const Body *in, global float3 *out, local float *row, int w, int h)
{
    size_t i = (get_global_id(2) * h + get_global_id(1)) * w + get_global_id(0);
    row[get_local_id(0)] = in[i - w * h].at.x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = in[i].at + row[0] + get_global_offset(2);
}
kernel void casts(global const int *data, global uint *low, global int *high, global uchar *total)
{
    atomic_min((volatile global int *)low, data[get_global_id(0)]);
    atomic_max((volatile global uint *)high, data[get_global_id(0)]);
    atomic_add((volatile global int *)total, data[get_global_id(0)]);
}
kernel void far(global const float *in, global const float *where, global float *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    out[i] = in[i + (int)where[i]];
    if (in[i] >= 0)
        out[i] += in[min(y + 3, h - 1) * w + x];
}
kernel void say(global int *out) { printf("%d\\n", out[get_global_id(0)]++); }
kernel void crash_at_end(global int *out, global const long *address)
{
    if (get_global_id(0) == get_global_size(0) - 1)
        out[get_global_id(0)] = *(global int *)address[0];
}
"""

SWEEPS = """[project]
format=1
source=k.cl
results=u
[values]
next=like:u
[loop sweeps]
steps=sweep
count=7
[step sweep]
kernel=smooth
arg.in=u
arg.out=next
swap=u;next
"""

RANDOM = np.random.default_rng(6)


def launch_ranks(count):
    if not (shutil.which("mpirun") and (BUILD / "agoge-mpi").exists()):
        pytest.skip("Agoge was built without MPI")
    manners = ["--mca", "mpi_yield_when_idle", "1", "--mca", "pml", "ob1", "--bind-to", "none"]
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", *manners]
    return [*launcher, "-n", str(count), BUILD / "agoge-mpi"]


@pytest.fixture(params=["2 devices", "2 ranks", "3 ranks"])
def split(request, agoge):
    """Runs like the `agoge` fixture's json(), over a team."""
    agoge.write("k.cl", KERNELS)
    count, kind = request.param.split()
    launcher = launch_ranks(count) if kind == "ranks" else None

    def run(*words, status=0):
        if kind == "devices":
            devices = {"POCL_DEVICES": "pthread pthread"}
            return agoge.json("run", *words, "--device", "all", env=devices, status=status)
        done = subprocess.run(
            [*launcher, "run", *map(str, words), "--json"],
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        # Open MPI 5's mpirun may add a zero byte of its own when a rank fails.
        return json.loads(done.stdout.strip("\0"))

    run.parts = int(count)
    return run


def project_of(agoge, kernel, keys):
    text = f"[project]\nformat=1\nsource=k.cl\n[step s]\nkernel={kernel}\n{keys}"
    return agoge.write("p.agoge", text)


def smooth(u):
    padded = np.pad(u, ((1, 1), (0, 0)), mode="edge")
    return (padded[:-2] + padded[1:-1] + padded[2:]) / np.float32(3)


def test_a_loop_exchanges_only_its_halos(agoge, split):
    u = RANDOM.random((101, 37))
    np.save("u.npy", u)
    report = split(agoge.write("p.agoge", SWEEPS), "u=u.npy", "-o", "u=out.npy")

    expected = u.astype(np.float32)
    for _ in range(7):
        expected = smooth(expected)
    np.testing.assert_allclose(np.load("out.npy"), expected, rtol=1e-5)
    bands = report["steps"][0]["split"]["bands"]
    assert len(bands) == split.parts and sum(bands) == 101 and min(bands) > 30
    assert report["bytes_exchanged"] == 6 * 2 * (split.parts - 1) * 37 * 4
    assert sorted(os.listdir()) == ["k.cl", "out.npy", "p.agoge", "u.npy"]


def test_kernels_see_the_whole_grid(split):
    split("k.cl", "-k", "ids", "--global", 1001, "--local", 7, "-o", "out=out.npy")
    i = np.arange(1001)
    expected = np.stack([1000 - i, i // 7, np.full(1001, 143), i % 7], axis=1)
    np.testing.assert_array_equal(np.load("out.npy"), expected)


def test_groups_keep_their_local_memory(split):
    data = RANDOM.integers(-99, 99, 8 * 1237, dtype=np.int32)
    data.tofile("data.bin")
    split("k.cl", "-k", "group_sums", "data=data.bin", "--local", 8, "-o", "sums=sums.bin")
    np.testing.assert_array_equal(np.fromfile("sums.bin", np.int32), data.reshape(-1, 8).sum(1))


def test_atomics_are_combined(split):
    data = RANDOM.integers(0, 200, 10007, dtype=np.uint8)
    np.save("data.npy", data)
    words = ["data=data.npy", "bins=fill:5:256", "largest=-1", "--iterations", 2]
    results = split("k.cl", "-k", "tally", *words)["results"]
    assert results["bins"]["values"] == (5 + 2 * np.bincount(data, minlength=256)).tolist()
    assert results["largest"]["values"] == [data.max()]


def test_another_axis_is_cut_when_the_slowest_one_would_interleave(split):
    matrix = RANDOM.random((45, 70), dtype=np.float32)
    np.save("in.npy", matrix)
    report = split("k.cl", "-k", "transpose", "in=in.npy", "-o", "out=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), matrix.T)
    assert report["split"]["dimension"] == 0


def test_a_kernel_made_by_a_macro_and_a_grid_smaller_than_the_team(split):
    split("k.cl", "-k", "negate", "v=iota:999", "-o", "v=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), -np.arange(999))
    assert split("k.cl", "-k", "negate", "v=1,2")["results"]["v"]["values"] == [-1, -2]


def test_images_equal_those_of_one_device(agoge, split):
    np.save("in.npy", RANDOM.integers(0, 256, (67, 31, 3), dtype=np.uint8))
    agoge("run", EXAMPLES / "blur.cl", "in=in.npy", "-o", "out=one.npy")
    split(EXAMPLES / "blur.cl", "in=in.npy", "-o", "out=split.npy")
    np.testing.assert_array_equal(np.load("split.npy"), np.load("one.npy"))


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("-k in_place v=iota:100", "one band may read a part of 'v' that another writes"),
        ("-k scatter where=5,0,4,1,3,2 out=zeros:6", "may write the same part of 'out'"),
        ("-k tickets next=0 out=zeros:64", "its atomics on 'next' depend on their order"),
    ],
)
def test_an_unsafe_kernel_is_refused_with_the_reason(split, words, reason):
    report = split("k.cl", *words.split(), status=2)
    assert "cannot be split" in report["error"] and reason in report["error"]


@pytest.mark.parametrize("declaration", ["split.out=merge", "split.out=sum", "split=no"])
def test_a_project_declares_what_the_analysis_cannot_show(agoge, split, declaration):
    where = RANDOM.permutation(3000).astype(np.int32)
    np.save("where.npy", where)
    path = project_of(agoge, "scatter", declaration)
    split(path, "where=where.npy", "out=fill:7:3000", "-o", "out=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), np.argsort(where))


@pytest.mark.parametrize(
    ("grid", "first_row"),
    [("global=len(in)", 0), ("global=in.x, in.y - 40\noffset=0, 40", 40)],
    ids=["flat", "offset"],
)
def test_declared_rows_follow_the_grid(agoge, split, grid, first_row):
    data = RANDOM.random((101, 37), dtype=np.float32)
    jump = RANDOM.integers(-2, 3, data.shape, dtype=np.int32)
    jump[:2] = jump[-2:] = 0
    np.save("in.npy", data)
    np.save("jump.npy", jump)
    keys = f"{grid}\narg.w=in.x\nsplit.in=rows:2\nsplit.jump=rows\nsplit.out=rows"
    words = ["in=in.npy", "jump=jump.npy", "out=like:in", "-o", "out=out.npy"]
    split(project_of(agoge, "follow", keys), *words)

    expected = np.take_along_axis(data, np.arange(101)[:, None] + jump, axis=0)
    expected[:first_row] = 0
    np.testing.assert_array_equal(np.load("out.npy"), expected)


@pytest.mark.parametrize("data", [[500, 600, 700, -8], [-8, 500, -9, 700], [500, 600, 7, 700]])
def test_atomics_are_combined_in_the_type_of_their_cast(split, data):
    data = np.int32(data)
    np.save("data.npy", data)
    results = split("k.cl", "-k", "casts", "data=data.npy", "low=9", "high=3", "total=zeros:4")
    found = [results["results"][name]["values"] for name in ("low", "high", "total")]
    assert found[0] == [data.min().view(np.uint32)]
    assert found[1] == [data.view(np.uint32).max().view(np.int32)]
    assert bytes(found[2]) == data.sum(dtype=np.int32).tobytes()


def test_a_halo_that_is_declared_too_short_is_widened(agoge, split):
    """Beside an index that is not understood, and under a guard that is not."""
    keys = "global=in.x, in.y\narg.w=in.x\narg.h=in.y\nsplit.in=rows:1"
    words = ["in=iota:40x60", "where=like:in", "out=like:in", "-o", "out=out.npy"]
    split(project_of(agoge, "far", keys), *words)
    data = np.arange(2400).reshape(60, 40)
    expected = data + data[np.minimum(np.arange(60) + 3, 59)]
    np.testing.assert_array_equal(np.load("out.npy"), expected)


@pytest.mark.parametrize(
    ("kernel", "key", "words", "reason"),
    [
        ("transpose", "split.out=rows", "in=iota:8x6 out=zeros:6x8", "outside its own rows"),
        ("tickets", "split.next=sum", "next=0 out=zeros:64", "what its atomics find"),
        ("tickets", "split.next=merge", "next=0 out=zeros:64", "atomics on the same part"),
    ],
)
def test_a_contradicted_declaration_is_refused(agoge, kernel, key, words, reason):
    agoge.write("k.cl", KERNELS)
    command = ["run", project_of(agoge, kernel, key), *words.split(), "--device", "all"]
    message = agoge(*command, env={"POCL_DEVICES": "pthread pthread"}, status=2).stderr
    assert "p.agoge:6" in message and reason in message


def test_a_wrong_way_of_combining_yields_to_the_analysis(agoge, split):
    keys = "split.largest=sum\nsplit.bins=max\n[step t]\nkernel=negate\nsplit.v=max"
    words = ["data=1,3,3,1", "bins=zeros:4", "largest=0", "v=1,2,3,4"]
    results = split(project_of(agoge, "tally", keys), *words)["results"]
    found = [results[name]["values"] for name in ("bins", "largest", "v")]
    assert found == [[0, 2, 0, 2], [3], [-1, -2, -3, -4]]


def test_a_step_that_never_runs_is_not_refused(agoge, split):
    keys = "count=0\n[step t]\nkernel=negate"
    report = split(project_of(agoge, "in_place", keys), "v=1,2")
    assert report["results"]["v"]["values"] == [-1, -2]


def test_a_real_argument_may_change_from_round_to_round(agoge, split):
    keys = "arg.t=time / 4\n[loop time]\nsteps=s\ncount=5"
    report = split(project_of(agoge, "add", keys), "v=iota:1001", "-o", "v=out.npy")
    np.testing.assert_array_equal(np.load("out.npy").ravel(), np.arange(2002) + 2.5)
    assert min(report["steps"][0]["split"]["bands"]) > 0


@pytest.mark.parametrize("keys", ["", "split=no"])
def test_a_step_on_one_device_fetches_only_what_it_touches(agoge, split, keys):
    steps = f"[step t]\nkernel=poke\nglobal=1\n{keys}\n[step u]\nkernel=negate"
    report = split(project_of(agoge, "negate", steps), "v=iota:9999", "seen=0", "-o", "v=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), np.arange(9999) * (np.arange(9999) != 9001))
    assert report["results"]["seen"]["values"] == [-9000]
    assert report["bytes_exchanged"] == 3 * 4


def test_declared_reductions_are_combined(agoge, split):
    data = RANDOM.integers(1, 9999, (301, 4)).astype(np.float32) / 4
    np.save("data.npy", data)
    keys = "global=1, data.y\nsplit.sum=sum\nsplit.low=min\nsplit.high=max"
    report = split(project_of(agoge, "reduce", keys), "data=data.npy", "sum=7", "low=inf", "high=0")
    found = [report["results"][name]["values"] for name in ("sum", "low", "high")]
    assert np.float32(found).tolist() == [[7 + data.sum(dtype=float)], [data.min()], [data.max()]]


def test_a_3d_grid_with_an_offset_structs_and_local_memory(split):
    bodies = np.zeros((23, 5, 4), [("tag", "i1"), ("at", "f4", 3)])
    at = bodies["at"] = RANDOM.integers(0, 99, (23, 5, 4, 3))
    np.save("in.npy", bodies)
    grid = ["--global", "4x5x20", "--offset", "0x0x3", "--local", "4x1x1"]
    words = ["in=in.npy", "out=zeros:4x5x23", "row=4", "-o", "out=o.npy"]
    split("k.cl", "-k", "layers", *words, *grid)
    expected = np.zeros_like(at)
    expected[3:] = at[3:] + at[2:-1, :, :1, :1] + 3
    np.testing.assert_array_equal(np.load("o.npy"), expected)


def test_frames_and_printed_text_come_from_all_parts(split):
    report = split("k.cl", "-k", "say", "out=0,2,4", "--iterations", 2, "-o", "out=f%d.npy")
    assert sorted(report["printf"].split()) == list("012345")
    assert [np.load(f"f{i}.npy").tolist() for i in range(2)] == [[1, 3, 5], [2, 4, 6]]


@pytest.mark.parametrize("pattern", ["out0.npy", "out%d.npy"])
def test_a_replaced_output_keeps_its_link_and_its_mode(agoge, split, pattern):
    kept = agoge.folder / agoge.write("store/kept.npy", "earlier")
    kept.chmod(0o600)
    os.symlink(kept, "out0.npy")
    split("k.cl", "-k", "negate", "v=1,2", "-o", f"v={pattern}")
    assert np.load(kept).tolist() == [-1, -2] and kept.stat().st_mode & 0o777 == 0o600


def test_a_missed_expectation_saves_nothing(split):
    words = ["v=1,2,3", "--expect", "v=1,2,3", "-o", "v=out.npy"]
    assert split("k.cl", "-k", "negate", *words, status=1)["status"] == "mismatch"
    assert os.listdir() == ["k.cl"]


def test_a_failing_part_ends_the_job_and_leaves_the_output(agoge, split):
    agoge.write("out.npy", "earlier")
    words = ["out=zeros:6000", "address=8", "-o", "out=out.npy", "--unchecked"]
    report = split("k.cl", "-k", "crash_at_end", *words, status=1)
    assert "kernel 'crash_at_end' crashed" in report["error"]
    assert (agoge.folder / "out.npy").read_text() == "earlier"
    assert sorted(os.listdir()) == ["k.cl", "out.npy"]


def test_a_missing_file_is_told_once(split):
    assert "absent.npy" in split("k.cl", "-k", "negate", "v=absent.npy", status=2)["error"]


def test_unlike_devices_are_measured_and_share_the_grid(agoge):
    agoge.write("k.cl", KERNELS)
    unlike = {"POCL_DEVICES": "basic pthread"}
    words = ["-k", "negate", "v=iota:100000", "--device", "0:0,0:1", "-o", "v=out.npy"]
    report = agoge.json("run", "k.cl", *words, env=unlike)
    np.testing.assert_array_equal(np.load("out.npy"), -np.arange(100000))
    assert sum(report["split"]["bands"]) == 100000


@pytest.mark.parametrize("value", ["iota", "fill:3"])
def test_a_generated_band_has_the_values_of_one_device(agoge, split, value):
    words = ["k.cl", "-k", "layers", "--global", "4x5x20", "--offset", "0x0x3", "--local", "4x1x1"]
    words += ["in=random:4x5x23", f"out={value}:4x5x23", "row=4"]
    agoge("run", *words, "-o", "out=one.npy", "-o", "in=one-in.npy")
    report = split(*words, "-o", "out=split.npy", "-o", "in=split-in.npy")
    np.testing.assert_array_equal(np.load("split.npy"), np.load("one.npy"))
    np.testing.assert_array_equal(np.load("split-in.npy"), np.load("one-in.npy"))
    assert report["results"]["out"].items() >= {"type": "float3", "shape": [4, 5, 23]}.items()


def test_even_steps_run_on_through_the_bands(split):
    split("k.cl", "-k", "negate", "v=linspace:0:5002:5003", "-o", "v=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), -np.arange(5003))


def test_no_rank_makes_a_generated_value_whole(agoge):
    """Arrays are files in memory, so a limit on files holds for them."""
    words = ["-k", "group_sums", f"data=random:{24 << 20}", "--local", 8, "-o", "sums=sums.npy"]
    launcher = ["prlimit", f"--fsize={64 << 20}", *launch_ranks(2)]
    done = subprocess.run(
        [*launcher, "run", agoge.write("k.cl", KERNELS), *map(str, words)],
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert f"sums: int[{3 << 20}], saved to sums.npy" in done.stdout, done.stderr
