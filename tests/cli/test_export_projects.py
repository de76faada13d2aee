"""`agoge export` of projects: the hosts are compiled strictly, and run at other sizes too."""

import math
import random
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES
from test_export import STRICT, assert_same, call

KERNELS = """
kernel void count(global const int *data, global int *total)
{ if (data[get_global_id(0)] > 0) atomic_inc(total); }

kernel void keep(global const int *data, int n, global int *kept)
{ for (int i = 0, at = 0; i < n; i++) if (data[i] > 0) kept[at++] = data[i]; }

kernel void scale(global const int *in, global int *out, int factor)
{ size_t i = get_global_id(0); out[i] = in[i] * factor; }

kernel void differ(global const int *data, global int *out, int n)
{ int i = get_global_id(0); if (i < n) out[i] = data[i] - data[0]; }

kernel void note(global int *log, global int *used, int what, /*iteration*/ int round)
{ log[(*used)++] = what + round; }

kernel void gather(global const int *at, global const int *table, global int *out)
{ out[at[get_global_id(0)]] = table[0]; }

kernel void put(global double *found, int at, double real) { found[at] = real; }
kernel void put_whole(global double *found, int at, long whole) { found[at] = whole; }
"""


def export(agoge, text, *words, **options):
    agoge.write("k.cl", KERNELS)
    agoge.write("p.agoge", "[project]\nformat=1\nsource=k.cl\n" + text)
    return agoge("export", "p.agoge", *words, "-o", "host", **options)


def run_demo(compiler="cc", status=0):
    flags = " ".join(["CFLAGS=-std=c99", *STRICT])
    return call("make", "-s", "-C", "host", "run", "OUT=.", flags, f"CC={compiler}", status=status)


def result(name, dtype=np.int32):
    return np.fromfile(f"host/{name}.out.bin", dtype).tolist()


def run_program(agoge, body):
    """Runs statements of C on an open `host`, and returns the lines that they print."""
    agoge.write(
        "program.c",
        f"""
        #include <stdio.h>
        #include "host/p_host.h"

        #define RUN(name, ...) do {{ \\
            if (p_host_run(&host, &(p_args){{__VA_ARGS__}})) \\
                printf("%s: %s", host.failed_call, host.reason ? host.reason : "size"); \\
            for (size_t i = 0; !host.status && i < host.results.name##_length; i++) \\
                printf("%s%d", i ? " " : "", host.results.name[i]); \\
            puts(""); }} while (0)

        int main(void)
        {{
            p_host host;
            if (p_host_open(&host, NULL))
                return 1;
            {body}
            return p_host_close(&host);
        }}
        """,
    )
    call("cc", *STRICT, "program.c", "host/p_host.c", "-lOpenCL", "-lm")
    return call("./a.out").stdout.splitlines()


@pytest.mark.parametrize("example", sorted(EXAMPLES.rglob("*.agoge")), ids=lambda path: path.stem)
def test_every_example(agoge, example):
    agoge("export", example, "-o", "host")
    run_demo()
    names = [path.name.split(".")[0] for path in Path("host").glob("*.out.bin")]
    report = agoge.json("run", example, *(f"-o{name}={name}.npy" for name in names))
    assert names and sorted(names) == sorted(report["results"])
    for name in names:
        assert_same(Path(f"host/{name}.out.bin").read_bytes(), np.load(f"{name}.npy"))


def test_loops_tests_leaps_and_counters(agoge):
    steps = {"one": 100, "three": 200, "test": 300, "after": "1000 * inner", "last": "400 + outer"}
    text = """results=log
iterations=2
[values]
log=zeros:40
[sizes]
used=1
[loop outer]
steps=inner;after
count=2 - iteration
[loop inner]
steps=one
leap=3
leap-steps=three
count=6
every=4
test-steps=test
until=used > 8
"""
    for name, what in steps.items():
        text += f"[step {name}]\nkernel=note\nglobal=1\narg.what={what}\n"
    export(agoge, text + "count=1 + iteration\n")
    assert "loop 'inner' has not converged" in run_demo().stderr
    first = [200, 103, 303, 104, 105, 305, 6000, 200, 103, 303, 4001, 402]
    second = [200, 103, 303, 4000, 402, 402]
    assert result("log") == first + second + [0] * 22


def make_expression(rng, depth, is_exact):
    """Returns its text, its value, and whether it is whole."""
    if depth == 0:
        leaves = [("n", 7, True), ("x", 2.5, False), ("3", 3, True), ("K", -4, True)]
        return rng.choice(
            [*leaves, ("len(found)", 42, True), ("half", 3.5, False), ("two", 2, True)]
        )
    op = rng.choice("+ - * / / / % < >= == && || min max abs ceil floor neg << >>".split())
    is_exact = is_exact or op in ("ceil", "floor")
    left, a, is_a_whole = make_expression(rng, depth - 1, is_exact)
    right, b, is_b_whole = make_expression(rng, rng.randrange(depth), is_exact)
    if op in ("abs", "neg"):
        return (
            (f"abs({left})", abs(a), is_a_whole) if op == "abs" else (f"(-{left})", -a, is_a_whole)
        )
    if op in ("ceil", "floor"):
        return f"{op}({left})", getattr(math, op)(a), True
    if op in ("<<", ">>"):
        return f"({left} {op} 2)", math.floor(a * 4 if op == "<<" else a / 4), True
    is_whole = is_a_whole and is_b_whole
    if op in ("min", "max"):
        return f"{op}({left}, {right})", (min if op == "min" else max)(a, b), is_whole
    op = "+" if op in "/%" and b == 0 else op
    text = f"({left} {op} {right})"
    if op == "/":
        value = math.trunc(a / b) if is_whole and not is_exact else a / b
        return text, value, is_whole and value == int(value)
    if op in "+-*%":
        return text, {"+": a + b, "-": a - b, "*": a * b, "%": math.fmod(a, b or 1)}[op], is_whole
    tests = {"<": a < b, ">=": a >= b, "==": a == b, "&&": a and b, "||": a or b}
    return text, int(bool(tests[op])), True


def test_expressions_compute_what_they_do_in_a_run(agoge):
    """`half` and `two` go into real parameters, so each is whole only if its division is."""
    rng = random.Random(3)
    cases = [("real", "half + 0", 3.5), ("real", "two + 0", 2)]
    for _ in range(20):
        cases.append(("real", *make_expression(rng, 3, True)[:2]))
        text, value, _ = make_expression(rng, 3, False)
        cases.append(("whole", f"({text} * 64) >> 0", math.floor(value * 64)))
    text = "define=K=-4\n[values]\nn=7\nx=2.5\n[sizes]\nfound=42\n[formulas]\nhalf=n / 2\n"
    text += "two=(n + 1) / 4\n"
    for at, (kind, expression, _) in enumerate(cases):
        kernel = "put" if kind == "real" else "put_whole"
        text += f"[step s{at}]\nkernel={kernel}\nglobal=1\narg.at={at}\narg.{kind}={expression}\n"
    export(agoge, text)
    run_demo("clang" if Path("/usr/bin/clang").exists() else "cc")
    call("cc", *STRICT, "-fsyntax-only", "host/p_host.c")
    assert result("found", np.float64) == [value for _, _, value in cases]


def test_sizes_follow_the_data_and_the_device(agoge):
    text = """results=out
[values]
data=3,-1,4
out=like:kept
most=4
[sizes]
total=1
kept=total
[step check]
require=len(data) > 1
otherwise=too "few", */ 100%s ??/ divide(run
[step count]
kernel=count
require=total <= most
[step keep]
kernel=keep
arg.n=len(data)
global=1
[step scale]
kernel=scale
arg.in=kept
arg.factor=12 / (total - 3) + (compute_units == 0)
"""
    export(agoge, text)
    body = """
        const int data[] = {-5, -6, 1, 2, 3, 4, 5};
        for (size_t n = 1; n <= 7; n++)
            RUN(out, .data = data, .data_length = n, .most = 4);
        RUN(out, .data = (int[]){7, 8}, .data_length = 2, .most = 2);
        RUN(out, .data = (int[]){1, 2, 3, 4}, .data_length = 4, .most = 4);
        RUN(out, .data = host.results.out, .data_length = 4, .most = 4);
    """
    assert run_program(agoge, body) == [
        '[step check] require: too "few", */ 100%s ??/ divide(run',
        "",
        "-6",
        "-12 -24",
        "an expression: division by zero",
        "12 24 36 48",
        "[step count] require: total <= most does not hold",
        "-84 -96",
        "12 24 36 48",
        "144 288 432 576",
    ]


@pytest.mark.parametrize(
    ("lines", "inferred"),
    [
        ("global=len(data)\n[values]\nout=like:data", "arg.n"),
        ("arg.n=len(data)\n[values]\nout=like:data", "global"),
        ("arg.n=len(data)\nglobal=len(data)\n[values]", "the shape of 'out'"),
    ],
)
def test_what_was_inferred_is_not_applied_to_other_sizes(agoge, lines, inferred):
    export(agoge, f"[step a]\nkernel=differ\n{lines}\ndata=1,2,3\n")
    body = (
        "for (size_t n = 2; n < 5; n++) RUN(out, .data = (int[]){5, 7, 11, 13}, .data_length = n);"
    )
    shorter, same, longer = run_program(agoge, body)
    assert same == "0 2 6"
    assert shorter == longer and longer.startswith(f"[step a]: {inferred} holds only for the")


def test_a_size_that_was_inferred_from_data_needs_those_data(agoge):
    source = (
        "kernel void k(global const int *at, global int *out) { out[at[get_global_id(0)]] = 1; }"
    )
    agoge.write("own.cl", source)
    export(agoge, "[values]\nat=0,2\n[step a]\nsource=own.cl\nkernel=k\n")
    body = "for (int i = 2; i < 4; i++) RUN(out, .at = (int[]){0, i}, .at_length = 2);"
    same, other = run_program(agoge, body)
    assert same == "1 0 1" and "holds only for the exported" in other


def test_an_array_that_is_refused_as_short_is_not_read(agoge):
    """The host has a checksum of `at`, which is 4 MB. The caller's has one element."""
    text = "[values]\nat=zeros\ntable=7\n[sizes]\nat=1000000\n[step a]\nkernel=gather\n"
    export(agoge, text)
    assert "checksum(run" in Path("host/p_host.c").read_text()
    body = """static int one[1];
        RUN(out, .at = one, .at_length = 1, .table = one, .table_length = 1);"""
    assert run_program(agoge, body) == ["the check of at_length: size"]


def test_arguments_and_arrays_that_do_not_fit(agoge):
    text = """results=data
[values]
data=1,2
next=zeros:2
bias=like:data
n=2
[step a]
kernel=scale
global=len(data)
arg.in=bias
arg.out=next
arg.factor=n * n
swap=data;next
[step unused]
kernel=count
count=0
[sizes]
total=1
"""
    export(agoge, text, "--memory", "data=use-host")
    given = ".data = data, .data_length = 2"
    body = f"""
        static const int data[] = {{1, 2, 3}};
        RUN(data, {given}, .next_length = 2, .n = 3);
        RUN(data, {given}, .next_length = 2, .n = 3, .bias = data, .bias_length = 2);
        RUN(data, {given}, .next_length = 2, .bias = data, .bias_length = 3);
        RUN(data, {given}, .next_length = 1);
        RUN(data, {given}, .next_length = 3);
        RUN(data, {given}, .next_length = 2, .n = 50000);
    """
    assert run_program(agoge, body) == [
        "0 0",
        "9 18",
        "the check of bias_length: size",
        "the check of next_length: size",
        "[step a] swap: the two differ in size",
        "[step a] arg.factor: this is no whole number, or out of range",
    ]


def test_images_local_memory_null_and_names(agoge):
    agoge.write(
        "more *_.cl",
        """
        typedef struct { int class; float gain; } Setup;
        kernel void blend(read_only image2d_t in, sampler_t how, write_only image2d_t out,
                          Setup setup, float2 shift, global const float *mask)
        {
            int2 p = (int2)(get_global_id(0), get_global_id(1));
            float4 seen = read_imagef(in, how, p + (int2)(setup.class, 0));
            write_imagef(out, p, seen * setup.gain + shift.x - shift.y + (mask ? 99 : 0));
        }
        kernel void mirror(global int2 *pairs, local int2 *tile, uint host)
        {
            size_t i = get_local_id(0), id = get_global_id(0);
            tile[i] = pairs[id];
            barrier(CLK_LOCAL_MEM_FENCE);
            pairs[id] = tile[get_local_size(0) - 1 - i] + (int)host;
        }
        """,
    )
    text = """results=run;errno
format.run=r32f
[constants]
GROUP=min(2, max_group_size)
[values]
run=iota:3x2
static=like:run
how=clamp
setup=1,2
mask=null
errno=like:int
int=iota:12
host=10
[formulas]
floor=run.x / 2
[step for]
source=more *_.cl
kernel=blend
count=2
global=run.x, run.y
arg.in=run
arg.out=static
arg.shift=floor, len(mask) + 1
swap=run;static
[step kernel]
kernel=scale
arg.in=int
arg.out=errno
arg.factor=host
[step host]
source=more *_.cl
kernel=mirror
global=4
offset=2
local=GROUP
arg.pairs=errno
arg.tile=GROUP
"""
    export(agoge, text)
    run_demo()
    pixels = np.reshape(result("run", np.float32), (6, -1))  # in the device's own format
    assert pixels[:, 0].tolist() == [9.5, 1.5, 0.5, 21.5, 1.5, 0.5]
    assert result("errno_") == [0, 10, 20, 30, 70, 80, 50, 60, 110, 120, 90, 100]
    call("c++", "-xc++", *STRICT, "-fsyntax-only", "host/p_host.h")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("kernel=differ\narg.data=kept\narg.out=kept\nglobal=total", "works out arg.n anew"),
        ("kernel=keep\narg.n=2\nglobal=1\n[values]\nkept=ones", "can only start as zeros"),
    ],
)
def test_what_a_host_cannot_do_is_refused(agoge, lines, cause):
    text = f"[sizes]\ntotal=1\nkept=total\n[step count]\nkernel=count\n[step a]\n{lines}\n"
    message = export(agoge, text, "data=1,2", status=2).stderr
    assert message.startswith("p.agoge:") and cause in message
    assert not Path("host").exists()


def test_a_division_by_zero_that_planning_skips_fails_the_host(agoge):
    text = "[sizes]\nfound=1\n[step put]\nkernel=put\nglobal=1\narg.at=0\n"
    export(agoge, text + "arg.real=iteration != 0 || 1 / 0")
    assert "division by zero" in run_demo(status=2).stderr


def test_an_empty_buffer_keeps_its_other_sizes(agoge):
    text = "[sizes]\nfound=1\nout=3, 0\n[step scale]\nkernel=scale\nglobal=len(out)\n"
    text += "arg.in=out\narg.factor=1\n[step put]\nkernel=put\nglobal=1\narg.at=0\n"
    export(agoge, text + "arg.real=10 * out.x + out.y")
    run_demo()
    assert result("found", np.float64) == [30]
