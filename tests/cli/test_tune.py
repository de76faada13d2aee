"""agoge tune. The variants differ by orders of magnitude, so load cannot change the winner."""

import signal
import subprocess
import time

import numpy as np
import pytest

WORK = """
#ifndef WORK
#define WORK 3000
#endif
float waste(float x, int count)
{
    float y = x;
    for (int i = 0; i < count; i++)
        y = y * 0.5f + 1;
    return y < -1 ? y : x;
}
"""
SLOW = (
    WORK
    + """
kernel void twice(global const float *a, global float *c)
{
    size_t i = get_global_id(0);
#if WORK == 1
#error not this one
#elif WORK == 2
    *(volatile global int *)(size_t)(a[i] * 0 + 8) = 0;
#elif WORK == 3
    while (((volatile global const float *)a)[i] >= 0)
        ;
#endif
    c[i] = waste(a[i], WORK) * (WORK == 4 ? 3 : 2);
}
"""
)
CHUNKS = (
    WORK
    + """
kernel void chunks(global const float *a, global float *c, int n)
{
    float first = waste(0, WORK);
    for (int i = get_global_id(0) * PER; i < (get_global_id(0) + 1) * PER && i < n; i++)
        c[i] = first + 2 * a[i];
}
"""
)
GROUPS = (
    WORK
    + """
kernel void groups(global const float *a, global float *c)
{
    c[get_global_id(0)] = waste(a[get_global_id(0)], get_local_size(0) == 32 ? 0 : WORK);
}
"""
)
A = "a=iota:4096"


def tune(agoge, source, *words, **options):
    return agoge.json("tune", agoge.write("k.cl", source), *words, **options)


def statuses(report):
    return {variant["label"]: variant["status"] for variant in report["variants"]}


def messages(report):
    return " ".join(entry["message"] for entry in report["diagnostics"])


def test_survives_bad_variants_and_saves_the_winner(agoge):
    report = tune(agoge, SLOW, A, "--local", 64, "--param", "WORK=0,1,2,3,4", "-o", "c=c.npy")
    assert statuses(report) == {
        "default": "ok",
        "WORK=0": "ok",
        "WORK=1": "build-error",
        "WORK=2": "overrun",
        "WORK=3": "timeout",
        "WORK=4": "mismatch",
    }
    assert report["tune"]["winner"]["params"] == {"WORK": "0"}
    assert np.array_equal(np.load("c.npy"), 2 * np.arange(4096))

    def tuned(*words):
        return agoge.json("args", "k.cl", A, *words).get("tuned")

    assert "using WORK=0" in agoge("run", "k.cl", A).stderr
    assert tuned() == tuned("-k", "twice") == "WORK=0"
    for words in (["--untuned"], ["-D", "WORK=9"], ["--local", 8]):
        assert tuned(*words) is None

    agoge.write("k.cl", SLOW + "// edited\n")
    report = agoge.json("args", "k.cl", A)
    assert "tuned" not in report
    assert "has changed" in messages(report)
    assert not messages(agoge.json("args", "k.cl", A))


def test_expect_is_the_reference(agoge):
    words = ["a=1,2", "--local", 1, "--param", "WORK=0,4"]
    report = tune(agoge, SLOW, *words, "--expect", "c=2,4")
    assert statuses(report)["WORK=4"] == "mismatch"
    assert "not as expected" in tune(agoge, SLOW, *words, "--expect", "c=3,6", status=1)["error"]


def test_local_size_is_found_and_dropped_where_it_does_not_fit(agoge):
    report = tune(agoge, GROUPS, A, "--constraint", "local >= 16 && local <= 64")
    assert set(statuses(report)) == {"default", "local=16", "local=32", "local=64"}
    assert report["grid"]["local"] == [32]

    grid = agoge.json("args", "k.cl", "a=iota:640")["grid"]
    assert (grid["local"], grid["local_why"]) == ([32], "saved by agoge tune")
    for command in ("args", "run"):
        report = agoge.json(command, "k.cl", "a=iota:100")
        assert report["grid"]["local"] != [32]
        assert "does not fit" in messages(report)


def test_local_sizes_that_the_kernel_cannot_take_are_not_failures(agoge):
    report = tune(agoge, GROUPS, "a=iota:101", "-D", "WORK=1")
    assert statuses(report) == {"default": "ok", "local=1": "ok", "local=101": "ok"}
    assert report["tune"]["space"] == 3
    for variant in (report["variants"][0], report["tune"]["winner"]):
        assert len(variant["samples_ms"]) >= 3


def test_grid_and_constraints_follow_the_constants(agoge):
    words = ["--param", "PER=1,3,64", "--global", "len(a)/PER", "--local", 1]
    report = tune(agoge, CHUNKS, A, "n=4096", *words, "--constraint", "n % PER == 0")
    assert statuses(report) == {"PER=1": "ok", "PER=64": "ok"}
    assert report["grid"]["global"] == [64]

    report = agoge.json("run", "k.cl", "a=iota:128", "n=128", "-o", "c=c.npy")
    assert report["grid"]["global"] == [2]
    assert np.array_equal(np.load("c.npy"), 2 * np.arange(128))
    assert "does not fit" in messages(agoge.json("run", "k.cl", "a=iota:100", "n=100", status=3))


PAIRS = (
    WORK
    + """
#ifndef PER
#define PER 1
#endif
kernel void doubles(global const float *a, global float *c)
{
    size_t i = get_global_id(0) * PER;
    for (int k = 0; k < PER; k++)
        c[i + k] = 2 * waste(a[i + k], PER == 1 ? WORK : 0);
}
kernel void sums(global const float *a, global float *c, int w)
{
    float sum = 0;
    for (int x = 0; x < w / PER * PER; x++)
        sum += waste(a[get_global_id(0) * w + x], PER == 1 ? WORK : 0);
    c[get_global_id(0)] = sum;
}
kernel void runs(global const float *a, global const int *ends, global float *c)
{
    int i = get_global_id(0);
    for (int at = 8 * i; at + PER <= 8 * i + ends[i]; at += PER)
        for (int k = 0; k < PER; k++)
            c[i] += waste(a[at + k], PER == 1 ? WORK : 0);
}
"""
)
PER = ["--param", "PER=1,4", "--param", "local=auto"]


def run_tuned(agoge, *words):
    report = agoge.json("run", *words, "-o", "c=c.npy")
    return report.get("tuned"), np.load("c.npy").tolist()


def test_a_winner_is_left_out_where_its_formula_drops_the_tail(agoge):
    words = ["k.cl", "-k", "doubles"]
    tune(agoge, PAIRS, *words[1:], "a=iota:512", *PER, "--global", "len(a)/PER")
    assert run_tuned(agoge, *words, "a=iota:12") == ("PER=4", list(range(0, 24, 2)))
    assert run_tuned(agoge, *words, "a=iota:14") == (None, list(range(0, 28, 2)))
    assert run_tuned(agoge, *words, "a=iota:14", "c=zeros:14") == (None, list(range(0, 28, 2)))

    assert "leaves a remainder" in agoge("args", *words, "a=iota:14").stderr

    for length in (12, 14):
        stack = np.arange(3 * length, dtype=np.float32).reshape(3, length)
        np.save("a.npy", stack)
        assert run_tuned(agoge, *words, "a=a.npy", "--each", "a")[1] == (2 * stack).tolist()


def test_a_winner_that_rounds_its_grid_up_suits_any_length(agoge):
    grid = ["--global", "(len(a) + PER - 1) / PER", "--local", 1]
    tune(agoge, CHUNKS, A, "n=4096", "--param", "PER=1,64", *grid)
    assert run_tuned(agoge, "k.cl", "a=iota:100", "n=100") == ("PER=64", list(range(0, 200, 2)))


def test_a_winner_is_left_out_where_its_loop_drops_the_tail(agoge):
    words = ["k.cl", "-k", "sums", "--global", 2]
    tune(agoge, PAIRS, *words[1:], "a=iota:256x2", "w=256", *PER)
    assert run_tuned(agoge, *words, "a=ones:8x2", "w=8") == ("PER=4", [8, 8])
    assert run_tuned(agoge, *words, "a=ones:7x2", "w=7") == (None, [7, 7])


def test_a_winner_is_left_out_where_other_data_end_its_loop(agoge):
    words = ["k.cl", "-k", "runs", "a=ones:24", "c=zeros:3", "--global", 3]
    tune(agoge, PAIRS, *words[1:], "ends=8,4,8", *PER, "--options", "-DWORK=30000")
    words += ["--options", "-DWORK=30000"]
    assert run_tuned(agoge, *words, "ends=8,4,8") == ("PER=4", [8, 4, 8])
    assert run_tuned(agoge, *words, "ends=8,5,8") == (None, [8, 5, 8])


def test_zeros_do_not_hide_a_dropped_tail_from_the_search(agoge):
    report = tune(agoge, PAIRS, "-k", "sums", "a=zeros:7x2", "w=7", "--global", 2, *PER)
    assert statuses(report)["PER=4"] == "mismatch"


def test_an_interrupted_search_resumes(agoge):
    words = [A, "--local", "64", "--param", "WORK=0,5,6,7,3", "--jobs", "1"]
    with subprocess.Popen([agoge.program, "tune", agoge.write("k.cl", SLOW), *words]) as search:
        while not any(path.read_text() for path in agoge.folder.glob(".state/agoge/searches/*")):
            assert search.poll() is None
            time.sleep(0.02)
        search.send_signal(signal.SIGINT)
    assert search.returncode == -signal.SIGINT

    report = tune(agoge, SLOW, *words)
    assert len(report["variants"]) == 6
    assert report["tune"]["resumed"] >= 1
    assert not list(agoge.folder.glob(".state/agoge/searches/*"))


def test_the_budget_ends_a_vast_search(agoge):
    values = ",".join(map(str, range(5, 105)))
    names = ["WORK", "B", "C", "D"]
    params = [word for name in names for word in ("--param", f"{name}={values}")]
    report = tune(agoge, SLOW + "// B C D\n", A, "--local", 64, *params, "--budget", 0.001)
    assert (report["tune"]["end"], report["tune"]["space"]) == ("budget", 100**4)
    assert not report["tune"]["saved"]


def test_project(agoge):
    agoge.write("k.cl", SLOW)
    steps = "[step twice]\nkernel=twice\nswap=a;c\ncount=2\n"
    head = "[project]\nformat=1\nsource=k.cl\nresults=a\ndefine=WORK=4\ndefine[cpu]=WORK=3000\n"
    agoge.write("p.agoge", head + "[values]\na=iota:4096\nc=like:a\n" + steps)
    report = agoge.json("tune", "p.agoge", "--param", "WORK=0,4", "--local", "twice=4")
    assert statuses(report) == {"default": "ok", "WORK=0": "ok", "WORK=4": "mismatch"}
    assert agoge.json("run", "p.agoge", "-o", "a=a.npy")["tuned"] == "WORK=0"
    assert np.array_equal(np.load("a.npy"), 4 * np.arange(4096))
    assert agoge.json("args", "p.agoge", "a=iota:100")["tuned"] == "WORK=0"


STEPS = """[project]
format=1
source=k.cl
results=d
[values]
a=iota:1024
b=like:a
c=like:a
d=like:a
times=1
[step first]
kernel=groups
arg.c=b
count=times
[step second]
source=other.cl
kernel=groups
arg.a=b
[step fixed]
kernel=groups
arg.a=c
arg.c=d
local=16
"""


def test_each_step_gets_its_own_local_size(agoge):
    agoge.write("k.cl", GROUPS)
    agoge.write("other.cl", GROUPS.replace("== 32", "== 64"))
    agoge.write("p.agoge", STEPS)
    report = agoge.json("tune", "p.agoge", "--constraint", "local == 32 || local == 64")
    winner = {"first.local": "32", "second.local": "64"}
    assert report["tune"]["winner"]["params"] == winner
    assert len(report["variants"]) == 1 + 2 + 2

    def sizes(*words):
        report = agoge.json("args", "p.agoge", *words)
        return "tuned" in report and [step["grid"]["local"][0] for step in report["steps"]]

    assert sizes() == sizes("a=iota:128", "times=5") == [32, 64, 16]
    assert sizes("--local", "first=32") == [32, 64, 16]
    assert not sizes("--local", "first=8")
    assert not sizes("a=iota:96")
    assert agoge.json("run", "p.agoge", "a=iota:128", "-o", "d=d.npy")["tuned"]
    assert np.array_equal(np.load("d.npy"), np.arange(128))

    agoge.write("other.cl", GROUPS)
    assert not sizes()


def test_a_projects_winner_is_left_out_where_a_step_drops_the_tail(agoge):
    agoge.write("k.cl", PAIRS)
    values = "[values]\na=iota:256x2\nc=zeros:2\n"
    step = "[step sums]\nkernel=sums\narg.w=a.x\nglobal=2\nlocal=1\n"
    agoge.write("p.agoge", "[project]\nformat=1\nsource=k.cl\n" + values + step)
    agoge.json("tune", "p.agoge", "--param", "PER=1,4")
    assert run_tuned(agoge, "p.agoge", "a=ones:8x2") == ("PER=4", [8, 8])
    assert run_tuned(agoge, "p.agoge", "a=ones:7x2") == (None, [7, 7])


def test_a_projects_winner_is_left_out_where_its_search_skipped_a_step(agoge):
    wrong = "kernel void scale(global float *c) { c[get_global_id(0)] *= PER; }"
    agoge.write("k.cl", PAIRS + wrong)
    values = "[values]\na=iota:256x2\nc=zeros:2\ntimes=0\n"
    steps = "[step sums]\nkernel=sums\narg.w=a.x\nglobal=2\nlocal=1\n"
    steps += "[step scale]\nkernel=scale\nglobal=2\nlocal=1\ncount=times\n"
    agoge.write("p.agoge", "[project]\nformat=1\nsource=k.cl\n" + values + steps)
    agoge.json("tune", "p.agoge", "--param", "PER=1,4")
    assert run_tuned(agoge, "p.agoge", "a=ones:8x2") == ("PER=4", [8, 8])
    assert run_tuned(agoge, "p.agoge", "a=ones:8x2", "times=1") == (None, [8, 8])


def test_a_value_never_wins_for_later_runs(agoge):
    source = """kernel void halve(global float *c, int n)
    {
        for (int i = 0; i < n; i++)
            c[get_global_id(0)] = c[get_global_id(0)] * 0.5f + 1;
    }"""
    report = tune(agoge, source, "c=zeros:512", "n=9000", "--local", 8, "--param", "n=1,40")
    assert statuses(report) == {"default": "ok", "n=1": "mismatch", "n=40": "ok"}
    assert (report["tune"]["winner"]["params"], report["tune"]["saved"]) == ({"n": "40"}, False)
    assert "tuned" not in agoge.json("args", "k.cl", "c=zeros:512", "n=9000")


@pytest.mark.parametrize(
    ("source", "words", "message"),
    [
        ("#define WORK 9\n" + SLOW, ["--param", "WORK=5,6"], "#ifndef WORK"),
        (SLOW, ["--param", "a=1,2"], "is a value"),
        (SLOW, ["--param", "local=8,many"], "'many'"),
        (SLOW, ["--local", 64, "--as-written"], "nothing to search"),
        (SLOW, ["--param", "WORK=5,6", "--constraint", "WORK > 6"], "no variant meets"),
        (SLOW, ["--param", "WORK=5,6", "--constraint", "WROK > 6"], "'WROK'"),
        (SLOW, ["--global", "len(a)/0"], "--global"),
    ],
)
def test_wrong_usage(agoge, source, words, message):
    assert message in tune(agoge, source, A, *words, status=2)["error"]
