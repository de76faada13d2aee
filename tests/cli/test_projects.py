"""Projects of several steps, on one device."""

import numpy as np
import pytest
from conftest import needs_oclgrind

KERNELS = """
kernel void scale(global float *data, float factor) { data[get_global_id(0)] *= factor; }
kernel void halve(global const float *in, global float *out)
{
    out[get_global_id(0)] = in[get_global_id(0)] / 2;
}
kernel void first(global const float *data, global float *change) { *change = data[0]; }
kernel void count_positive(global const float *data, global uint *total)
{
    if (data[get_global_id(0)] > 0)
        atomic_inc(total);
}
kernel void keep_positive(global const float *data, int n, global float *kept)
{
    for (int i = 0, k = 0; i < n; i++)
        if (data[i] > 0)
            kept[k++] = data[i];
}
kernel void add_round(global uint *sums, /*iteration*/ uint round) { sums[0] += round; }
kernel void add_wide(global float4 *data) { data[get_global_id(0)] += (float4)(1, 2, 3, 4); }
kernel void scatter(global const int *where, global float *data)
{
    data[where[get_global_id(0)]] = 1;
}
kernel void spread(float reach, /*size: ceil(reach)*/ local float *room, global float *data)
{
    room[(int)ceil(reach) - 1] = reach;
    data[0] += room[(int)ceil(reach) - 1];
}
kernel void add_count(global ulong *sum, ulong count) { sum[0] += count; }
kernel void tally(global const float *kept, global uint *seen)
{
    if (kept[get_global_id(0)] >= 0)
        atomic_inc(seen);
}
kernel void tally_all(global const float *kept, int n, global uint *seen)
{
    for (int i = 0; i < n; i++)
        *seen += kept[i] >= 0;
}
kernel void ends(global const float *kept, /*size: len(kept) + 1*/ global int *out)
{
    out[get_global_id(0)] = 7;
}
kernel void offset_by(global int *where, int by) { where[get_global_id(0)] += by; }
"""

HALVING = """
[values]
data=64,32
next=like:data
tolerance=1
limit=100
[sizes]
change=1
[loop shrink]
steps=halve
count=limit
until=change <= tolerance
test-steps=measure
[step halve]
kernel=halve
arg.in=data
arg.out=next
swap=data;next
[step measure]
kernel=first
"""


@pytest.fixture
def project(agoge):
    """Writes a project beside the kernels. Its own lines start at line 4."""
    agoge.write("work/k.cl", KERNELS)
    return lambda text: agoge.write("work/p.agoge", "[project]\nformat=1\nsource=k.cl" + text)


def values(report, name):
    return report["results"][name]["values"]


def test_one_kernel_takes_paths_from_the_project_and_overrides_from_the_caller(agoge, project):
    path = project("\nkernel=scale\n[values]\ndata=in.npy\nfactor=2\n")
    np.save("work/in.npy", np.float32([1, 2, 3]))
    np.save("in.npy", np.float32([5]))
    assert values(agoge.json("run", path), "data") == [2, 4, 6]
    agoge("run", path, "data=in.npy", "factor=3", "-o", "data=out.npy")
    assert np.load("out.npy").tolist() == [15]


def test_a_loop_swaps_until_its_test_passes(agoge, project):
    report = agoge.json("run", project("\nresults=data" + HALVING))
    assert list(report["results"]) == ["data"]
    assert values(report, "data") == [1, 0.5]
    assert report["loops"] == {"shrink": {"rounds": 6, "converged": True}}


def test_a_test_is_read_only_every_so_often(agoge, project):
    report = agoge.json("run", project(HALVING.replace("count=limit", "count=limit\nevery=4")))
    assert values(report, "data") == [64 / 2**8, 32 / 2**8]


def test_an_unconverged_loop_warns_and_still_saves(agoge, project):
    done = agoge("run", project(HALVING), "limit=3", "-o", "data=out.npy")
    assert "work/p.agoge:14:1: warning: loop 'shrink' has not converged" in done.stderr
    assert np.load("out.npy").tolist() == [8, 4]


def test_a_leap_stands_for_rounds_but_never_passes_a_test(agoge, project):
    path = project("""
define=LEAP=4
[values]
data=1
[loop grow]
steps=once
leap=LEAP
leap-steps=many
count=13
until=data < 0
every=6
[step once]
kernel=scale
arg.factor=2
[step many]
kernel=scale
arg.factor=3
""")
    report = agoge.json("run", path)
    assert values(report, "data") == [(3 * 2 * 2) ** 2 * 2]
    assert report["loops"]["grow"]["rounds"] == 13
    assert values(agoge.json("run", path, "-D", "LEAP=0"), "data") == [2**13]


def test_a_requirement_can_read_the_device(agoge, project):
    path = project("""
[sizes]
total=1
[step count]
kernel=count_positive
require=total > 0
otherwise=nothing is positive
""")
    assert values(agoge.json("run", path, "data=-1,5"), "total") == [1]
    assert "nothing is positive" in agoge("run", path, "data=-1,-5", status=2).stderr


def test_a_step_that_is_always_skipped_cannot_overrun(agoge, project):
    path = project("\n[values]\ndata=1,2\nn=0\nfactor=2\n[step a]\nkernel=scale\nglobal=9\ncount=n")
    assert agoge.json("run", path)["diagnostics"] == []
    assert "data[8]" in agoge("run", path, "n=1", status=1).stderr


def test_formulas_counts_and_variants(agoge, project):
    path = project("""
[values]
data=1,1,1,1
power=3
[formulas]
factor=len(data) / 2
[step grow]
kernel=halve
kernel[cpu]=scale
kernel[gpu]=scale
count=power
""")
    assert values(agoge.json("run", path), "data") == [8] * 4
    assert values(agoge.json("run", path, "power=0"), "data") == [1] * 4
    assert values(agoge.json("run", path, "factor=3", "data=1"), "data") == [27]


@pytest.mark.parametrize(
    ("formulas", "words", "factor"),
    [
        ("factor=1 / (data.x - 1)", "", 0.5),
        ("h=1 / (data.x - 1)\nfactor=h * h", "", 0.25),
        ("factor=dt / 4", "dt=1", 0.25),
        ("factor=floor(data.x / 2)", "", 1),
    ],
)
def test_a_quotient_for_a_real_parameter_is_not_truncated(agoge, project, formulas, words, factor):
    path = project(f"\n[values]\ndata=1,1,1\n[formulas]\n{formulas}\n[step a]\nkernel=scale")
    assert values(agoge.json("run", path, *words.split()), "data") == [factor] * 3


def test_counts_divide_as_in_c_and_a_real_value_stays_real(agoge, project):
    path = project("""
[values]
data=1,1,1
factor=2
dt=0.5
[step a]
kernel=scale
count=data.x / 2 + (dt / 2 > 0)
""")
    assert values(agoge.json("run", path, "dt=1"), "data") == [4] * 3


def test_a_value_needs_no_default_but_cannot_stand_for_a_constant(agoge, project):
    path = project("\ndefine=N=2\n[step a]\nkernel=scale\narg.factor=N\ncount=rounds")
    assert values(agoge.json("run", path, "data=1", "rounds=3"), "data") == [8]
    assert "no value 'N'" in agoge("args", path, "data=1", "rounds=3", "N=3", status=2).stderr


@pytest.mark.parametrize("group", ["values", "formulas"])
def test_a_value_that_nothing_uses_is_pointed_out(agoge, project, group):
    message = agoge("args", project(f"\n[{group}]\nfactr=2\n[step a]\nkernel=scale")).stderr
    assert f"p.agoge:5:1: warning: [{group}] factr: no step uses this value; did you" in message


def test_a_bad_override_is_not_blamed_on_the_project(agoge, project):
    path = project(HALVING.replace("change=1", "change=min(data.x, 1)"))
    message = agoge("args", path, "data=absent.npy", status=2).stderr
    assert message.startswith("agoge: error: argument 'data': ")


def test_a_generator_with_no_shape_takes_the_one_of_the_project(agoge, project):
    words = ["limit=0", "next=fill:4", "change=ones", "-o", "next=n.npy", "-o", "change=c.npy"]
    agoge("run", project(HALVING), *words)
    assert (np.load("n.npy").tolist(), np.load("c.npy").tolist()) == ([4, 4], [1])


@pytest.mark.parametrize("data", [[3, -1, 4, -1, 5], [-1, -2]])
def test_a_size_can_come_from_the_device(agoge, project, data):
    path = project("""
[sizes]
total=1
kept=total
[step count]
kernel=count_positive
[step keep]
kernel=keep_positive
arg.n=len(data)
global=1
""")
    agoge("run", path, "data=" + ",".join(map(str, data)), "-o", "kept=kept.npy")
    assert np.load("kept.npy").tolist() == [x for x in data if x > 0]


def test_a_value_like_one_that_the_device_sizes_follows_it(agoge, project):
    path = project("""
[values]
out=like:kept
[sizes]
total=1
kept=total
[step count]
kernel=count_positive
[step keep]
kernel=keep_positive
arg.n=len(data)
global=1
[step halve]
kernel=halve
arg.in=kept
[step double]
kernel=scale
arg.data=out
arg.factor=4
""")
    assert values(agoge.json("run", path, "data=3,-1,4,5"), "out") == [6, 8, 10]
    assert agoge.json("run", path, "data=-1")["results"]["out"]["shape"] == [0]


@pytest.mark.parametrize("tally", ["tally", "tally_all\nglobal=1"])
def test_nothing_is_inferred_from_the_stand_in_of_an_empty_buffer(agoge, project, tally):
    """The buffer has 0, 1, 2 and again 0 elements."""
    path = project(f"""
[sizes]
kept=iteration % 3
seen=1
[step tally]
kernel={tally}
""")
    for iterations, seen in [(1, 0), (2, 1), (4, 3)]:
        assert values(agoge.json("run", path, "--iterations", iterations), "seen") == [seen]


def test_what_takes_its_shape_from_an_empty_buffer_is_empty(agoge, project):
    path = project("\n[sizes]\nin=n\n[step halve]\nkernel=halve")
    assert agoge.json("run", path, "n=0")["results"]["out"]["shape"] == [0]


def test_an_empty_buffer_keeps_its_other_sizes(agoge, project):
    path = project("""
[values]
data=1
[sizes]
in=3, n
seen=1
[step scale]
kernel=scale
arg.factor=10 * in.x + in.y + len(in)
[step halve]
kernel=halve
[step tally]
kernel=tally_all
arg.kept=in
arg.n=len(in)
global=1
""")
    report = agoge.json("run", path, "n=0", "-o", "out=out.npy")
    assert values(report, "data") == [30] and values(report, "seen") == [0]
    assert np.load("out.npy").shape == (0, 3)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("kernel=ends", "it takes an empty buffer"),
        ("kernel=ends\nglobal=1", "arg.out: this cannot be inferred from an empty buffer"),
        ("kernel=halve\narg.in=kept\narg.out=one\nglobal=1\nswap=kept;one", "'kept' is 0 of"),
        ("kernel=first\narg.data=one\narg.change=kept\nrequire=kept == 0", "'kept' is empty"),
    ],
)
def test_an_empty_buffer_is_not_taken_for_one_element(agoge, project, step, message):
    path = project(f"\n[values]\none=5\n[sizes]\nkept=0\n[step only]\n{step}")
    assert message in agoge("run", path, status=2).stderr


def test_a_buffer_that_has_been_empty_starts_anew(agoge, project):
    path = project("""
[sizes]
sum=iteration != 1
[step add]
kernel=add_count
arg.count=5
global=len(sum)
""")
    assert values(agoge.json("run", path, "--iterations", 3), "sum") == [5]


def test_the_steps_show_the_flags_that_memory_is_made_with(agoge, project):
    halve = agoge.json("args", project(HALVING))["steps"][0]
    assert [argument["memory"] for argument in halve["args"]] == ["read-write"] * 2


def test_and_and_or_skip_what_they_need_not_know(agoge, project):
    path = project("""
[values]
data=1
[formulas]
share=10 / t
[step scale]
kernel=scale
arg.factor=2
count=(t == 0 || share > 1) + (t != 0 && 10 % t == 1)
require=t == 0 || 10 / t > data
""")
    assert values(agoge.json("run", path, "t=0"), "data") == [2]
    assert values(agoge.json("run", path, "t=1"), "data") == [2]
    assert "does not hold" in agoge("run", path, "t=3", status=2).stderr

    text = "\n[sizes]\ndata=min(4 / t, 4)\n[step scale]\nkernel=scale\ncount=t == 0 || len(data)"
    assert "division by zero" in agoge("args", project(text), "t=0", "factor=2", status=2).stderr

    path = project("\n[step scale]\nkernel=scale\ncount=iteration == 0 || slip")
    assert "'slip' has no value" in agoge("args", path, "data=1", "factor=2", status=2).stderr


@pytest.mark.parametrize(("text", "factor"), [("010", 4), ("0x10u", 8), ("7", 3), ("7e0", 3.5)])
def test_a_constant_means_what_it_does_to_the_compiler(agoge, project, text, factor):
    path = project("\n[step scale]\nkernel=scale\narg.factor=1\nrequire=N / 2 == half")
    agoge("run", path, "data=1", f"half={factor}", "-D", f"N={text}")
    agoge("run", path, "data=1", f"half={factor + 0.5}", "-D", f"N={text}", status=2)


def test_no_expression_fails_on_what_the_run_has_yet_to_tell(agoge, project):
    path = project("""
[values]
data=3,-1,4,5
sum=0
[sizes]
total=1
[loop twice]
steps=count
count=2
[step count]
kernel=count_positive
[step scale]
kernel=scale
arg.factor=1 / (total - 1) + 1 / twice
[step add]
kernel=add_count
global=1
arg.count=total - 2
""")
    report = agoge.json("run", path)
    np.testing.assert_allclose(values(report, "data"), 0.7 * np.array([3, -1, 4, 5]), rtol=1e-6)
    assert values(report, "sum") == [4]


@needs_oclgrind
def test_a_real_argument_that_sizes_something_is_planned_anew(agoge, project):
    loop = (
        "[loop grow]\nsteps=a\ncount=3\n[step a]\nkernel=spread\nglobal=1\narg.reach=grow * 9 + 1"
    )
    done = agoge.json("check", project(f"\n[values]\ndata=0\n{loop}"))
    assert values(done, "data") == [1 + 10 + 19]


@pytest.mark.parametrize(
    "skipping",
    [
        "count=0",
        "count=iteration\n[loop never]\nsteps=a\ncount=0",
        "[loop l]\nsteps=b\ncount=1\nleap=1\nleap-steps=a\n[step b]\nrequire=1",
    ],
)
def test_a_step_that_never_runs_requires_nothing(agoge, project, skipping):
    keys = f"kernel=scale\narg.factor=2\nglobal=9\nrequire=0\n{skipping}"
    report = agoge.json("run", project(f"\n[values]\ndata=1,2\n[step a]\n{keys}"))
    assert (values(report, "data"), report["diagnostics"]) == ([1, 2], [])


def test_args_gives_the_projects_own_words_as_reasons(agoge, project):
    keys = "global=len(data) - 1\nlocal=2\nlocal[cpu]=auto\nlocal[gpu]=auto\narg.factor=iteration"
    (step,) = agoge.json("args", project(f"\n[step a]\nkernel=scale\n{keys}"), "data=1,2")["steps"]
    assert (step["grid"]["why"], step["grid"]["local"]) == ("the project's len(data) - 1", None)
    assert step["args"][1]["why"] == "stands in for iteration, which the run will tell"


def test_the_iteration_mark_counts_the_innermost_loop(agoge, project):
    path = project("""
[sizes]
sums=1
[loop outer]
steps=inner
count=3
[loop inner]
steps=add
count=outer + 2
[step add]
kernel=add_round
global=1
""")
    expected = sum(sum(range(outer + 2)) for outer in range(3))
    assert values(agoge.json("run", path), "sums") == [expected]
    assert values(agoge.json("run", path, "--iterations", 2), "sums") == [2 * expected]


def test_a_buffer_can_be_seen_in_another_width_and_cleared(agoge, project):
    path = project("""
[values]
data=iota:8
[step reset]
clear=data
count=iteration == 1
[step double]
kernel=scale
arg.factor=2
[step add]
kernel=add_wide
""")
    assert values(agoge.json("run", path), "data") == [2 * i + i % 4 + 1 for i in range(8)]
    assert values(agoge.json("run", path, "--iterations", 2), "data") == [1, 2, 3, 4] * 2


def test_args_prints_every_step(agoge, project):
    steps = agoge.json("args", project(HALVING))["steps"]
    assert [(step["name"], step["grid"]["global"]) for step in steps][0] == ("halve", [2])
    assert [step["kernel"] for step in steps] == ["halve", "first"]
    assert "Step    measure" in agoge("args", "work/p.agoge").stdout


def test_an_overrun_names_the_kernel_and_the_value(agoge, project):
    path = project("""
[values]
where=0,1
target=zeros:4
[step move]
kernel=offset_by
arg.by=3
[step scatter]
kernel=scatter
arg.data=target
""")
    assert "kernel 'scatter' wrote target[4]" in agoge("run", path, status=1).stderr


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\nglobl=4", 4, "[project] globl: there is no such key; did you mean 'global'?"),
        ("\nglobal=4x", 4, "[project] global: --global: '4x' is not a size"),
        ("\nsource=other.cl", 4, "'source' is already on line 3"),
        ("\njust words", 4, "this line is not a [group]"),
        ("\n[values]\ndata=C:\\data.npy", 5, "a backslash is written"),
        ("\n[stage a]", 4, "a group is [project]"),
        ("\n[step a]\nkernal=scale", 5, "[step a] kernal: there is no such key; did you mean"),
        ("\n[step a]\nkernel=scael", 5, "[step a] kernel: "),
        ("\n[step a]\nkernel[tpu]=scale", 5, "a variant is [cpu]"),
        ("\n[step a]\nkernel=scale\narg.factr=2", 6, "did you mean 'factor'?"),
        ("\n[step a]\nkernel=scale\nglobal=n +", 6, "[step a] global: "),
        ("\n[step a]\nkernel=scale\ncount=1.5", 6, "has to be a whole number"),
        ("\n[step a]\nkernel=scale\nswap=data;dta", 6, "did you mean 'data'?"),
        ("\n[step a]\nkernel=scale\nfactor=2", 6, "an argument is set as arg.NAME="),
        ("\n[step a]\nkernel=scale\ncount=2 # twice", 6, "a comment needs a line of its own"),
        ("\n[step a]\nkernel=halve\nswap=in, out", 6, "are separated by ;"),
        ("\n[step a]\nkernel=scale\notherwise=no", 6, "no effect in a step without require="),
        ("\n[step a]\nclear=data\nglobal=4", 6, "no effect in a step without kernel="),
        ("\n[step a]\nkernel=add_count\narg.count=1 << 60", 6, "exact only up to 2^53"),
        ("\n[step a]\nkernel=scale\nsplit.data=rows:iteration", 6, "known before the run"),
        ("\n[values]\nn=1\n[formulas]\nn=2", 7, "the value on line 5 would always hide this"),
        ("\n[formulas]\nmy n=2", 5, "this is not a name"),
        ("\n[loop a]\nsteps=b\ncount=1", 5, "there is no step or loop 'b'"),
        ("\n[loop a]\nsteps=a\ncount=1", 5, "this loop contains itself"),
        ("\n[step a]\nrequire=1 > 2", 5, "1 > 2 does not hold"),
        ("\n[loop a]\nsteps=a\ncount=1\nleap=2", 7, "go together"),
        ("\n[loop a]\nsteps=a", 4, "a loop needs a count"),
        ("\n[formulas]\nfactor=factor + 1\n[step a]\nkernel=scale", 5, "depends on itself"),
        ("\nkernel=scale\n[values]\ndata=1,x", 6, "[values] data: argument 'data': at index 1"),
        ("\nkernel=scale\n[values]\nfactr=2", 6, "did you mean 'factor'?"),
        ("\n[values]\nf=abc\n[step a]\nkernel=scale\narg.factor=f", 5, "[values] f: "),
        (HALVING.replace("data=64,32", "data=absent.npy"), 5, "[values] data: "),
        ("\n[step a]\nkernel=scale\nsplit.data=row", 6, "write rows, rows:HALO"),
        ("\n[formulas]\ndata=2\n[step a]\nkernel=scale", 5, "this is a buffer"),
        (HALVING.replace("limit=100", "limit=many"), 8, "has to be one number"),
        (HALVING.replace("<= tolerance", "<= tolerence"), 14, "did you mean 'tolerance'?"),
        (HALVING.replace("like:data", "zeros:3"), 20, "'data' is 2 of float, but 'next' is 3"),
    ],
)
def test_errors_name_the_file_the_line_and_the_key(agoge, project, text, line, cause):
    message = agoge("run", project(text), status=2).stderr
    assert f"work/p.agoge:{line}:1: error: " in message
    assert cause in message


def test_a_newer_format_and_an_unknown_value_are_refused(agoge, project):
    newer = agoge.write("new.agoge", "[project]\nformat=2\nsource=k.cl\n")
    assert "needs a newer Agoge" in agoge("run", newer, status=2).stderr
    assert "did you mean 'limit'?" in agoge("run", project(HALVING), "limt=3", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_project_saved_on_windows_gives_the_same_result(agoge, project, encoding):
    text = "# Größe\n[project] \nformat = 1\n  source = k.cl\n" + HALVING
    path = agoge.write("work/P.AGOGE", text.replace("\n", " \r\n").encode(encoding))
    assert values(agoge.json("run", path), "data") == [1, 0.5]
