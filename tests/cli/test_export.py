"""`agoge export`: its code is compiled strictly, run, and compared with `agoge run`."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]


def call(*words, status=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def make_and_run(folder="host"):
    flags = " ".join(["CFLAGS=-O2 -std=c99", *STRICT])
    return call("make", "-s", "-C", folder, "run", "OUT=.", flags).stdout


def assert_same(raw, expected):
    """`raw` has the device's layout: padded vectors, and pixels widened to four channels."""
    actual = np.frombuffer(raw, expected.dtype)
    if actual.size != expected.size:
        width = expected.shape[-1] if actual.size * 3 == expected.size * 4 else 1
        actual = actual.reshape(-1, 4)[:, :width]
    if expected.dtype.names:
        for name in expected.dtype.names:
            np.testing.assert_array_equal(actual[name], expected[name].reshape(actual[name].shape))
    else:
        np.testing.assert_array_equal(actual.ravel(), expected.ravel())


def test_a_variable_of_the_environment_saves_nothing(agoge, monkeypatch):
    agoge("export", EXAMPLES / "add.cl", "a=1,2", "b=10,20", "-o", "host")
    monkeypatch.setenv("OUT", ".")
    assert "c = 11 22" in call("make", "-s", "-C", "host", "run").stdout
    assert not list(agoge.folder.glob("host/*.out.bin"))


def export_and_compare(agoge, *words, renamed=None):
    """Returns what the exported program printed."""
    agoge("export", *words, "-o", "host")
    printed = make_and_run()

    # A run that saves makes nothing up, so it is given what the plan made up.
    args = agoge.json("args", *words)["args"]
    made_up = [f"{a['name']}={a['value']}" for a in args if a["origin"] == "made-up"]
    names = {path.name.split(".")[0] for path in Path("host").glob("*.out.bin")}
    originals = {name: (renamed or {}).get(name, name) for name in names}
    assert names
    agoge("run", *words, *made_up, *(f"-o{old}={new}.npy" for new, old in originals.items()))
    for name in names:
        assert_same(Path(f"host/{name}.out.bin").read_bytes(), np.load(f"{name}.npy"))
    return printed


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.cl")), ids=lambda path: path.stem)
def test_every_example(agoge, example):
    kernels = agoge.json("args", example)["kernels"]
    grid = ["--global", 12, "--local", 4] if example.stem == "ids" else []
    export_and_compare(agoge, example, "-k", kernels[0], "--iterations", 3, *grid)


def test_types_and_settings(agoge):
    agoge.write("my headers/types.h", "typedef enum { OFF, ON = 5 } Mode;\n")
    agoge.write(
        "k.cl",
        """
        #include "types.h"
        typedef struct __attribute__((packed)) { char tag; float value; } Packed;
        typedef union { int whole; char bytes[6]; } Either;
        typedef struct { char c; union { short s; int i; }; Packed p; } Mixed;
        typedef struct { char c; float3 v; int m[2][2]; Mode mode; Packed p; } Outer;
        __attribute__((reqd_work_group_size(2, 1, 1)))
        kernel void k(global Outer *outer, constant Packed *packed, Outer by_value, Either either,
                      Mixed mixed, global const float (*rows)[2], /*out*/ global double3 *out,
                      /*out*/ global long *extremes, global half *halves, local int *scratch,
                      long low, ulong high, float4 odd, /*iteration*/ int step)
        {
            size_t i = get_global_id(0) - get_global_offset(0);
            scratch[get_local_id(0)] = by_value.m[1][0] + either.whole + mixed.c + mixed.p.tag;
            barrier(CLK_LOCAL_MEM_FENCE);
            outer[i].m[0][1] += scratch[1] * SCALE + step + get_global_id(0);
            outer[i].v += by_value.v + packed[i].value + by_value.p.value;
            out[i] += (double3)(rows[i][1], odd.x + odd.y, isnan(odd.z) + isinf(odd.w));
            extremes[i] = i % 2 ? low : high / 3;
            vstore_half(vload_half(i, halves) * 2, i, halves);
        }
        """,
    )
    printed = export_and_compare(
        agoge,
        *("k.cl", "-I", "my headers", "-DSCALE=3", "--options", "-cl-mad-enable"),
        *("outer=random:4", "packed=random:4", "rows=random:8", "halves=1,2,3,4", "scratch=2"),
        'by_value={"c":1,"v":[1,0.1,1e20],"m":[[1,2],[3,4]],"mode":5,"p":{"tag":1,"value":2}}',
        *("either=ones", "mixed=ones", "out=zeros:4", "extremes=zeros:4", "step=7"),
        *(f"low={-(2**63)}", f"high={2**64 - 1}", "odd=-0,1e-40,nan,-inf"),
        *("--global", 4, "--offset", 6, "--iterations", 3, "--device", "cpu"),
        *("--memory", "out=use-host", "--memory", "outer=alloc-host"),
    )
    assert f"extremes = {(2**64 - 1) // 3} {-(2**63)} " in printed

    for compiler in (["cc", "-std=gnu11", "-xc"], ["c++", "-xc++"]):
        call(*compiler, *STRICT, "-fsyntax-only", "host/k_host.h")
    header = Path("host/k_host.h")
    header.write_text(header.read_text().replace("#pragma pack(push, 1)", "#pragma pack(push, 4)"))
    assert "layout_is_right" in call("make", "-C", "host", status=2).stderr


def test_every_kind_of_image(agoge):
    agoge.write(
        "k.cl",
        """
        kernel void k(read_only image1d_t line, read_only image1d_array_t lines,
                      read_only image2d_array_t planes, read_only image3d_t volume,
                      read_only image2d_t counts, sampler_t wrap, write_only image2d_t out)
        {
            int2 p = (int2)(get_global_id(0), get_global_id(1));
            float4 at = (float4)(p.x * 0.4f, p.y * 0.7f, 1, 0);
            float4 sum = read_imagef(line, p.x) + read_imagef(lines, p) +
                         read_imagef(planes, (int4)(p, 1, 0)) + read_imagef(volume, wrap, at);
            if (p.x > 0)
                write_imagef(out, p, sum + convert_float4(read_imageui(counts, p)));
        }
        """,
    )
    values = ("line=iota:4", "lines=iota:4x3", "planes=iota:4x3x2", "volume=random:2x3x5")
    more = ("counts=iota:4x3", "out=zeros:4x3", "wrap=normalized,repeat,linear", "--global", "4x3")
    formats = ("--format", "out=rgba32f", "--format", "counts=rgba16ui")
    export_and_compare(agoge, "k.cl", *values, *more, *formats)


def test_text_and_names_stay_what_they_are(agoge):
    source = agoge.write(
        'a "b" ??).cl',
        "// */ \"quotes\" \\d @k@ %s ??) caf\u00e9 \u202e\n"
        f"constant int many[] = {{{'1, ' * 3000}7}};\n"
        "typedef struct { int class; int EOF; int padding_13; char new; } host;\n"
        "kernel void run(/*size: 4 */ global host *args, global int *errno, int errno_length,\n"
        "                int global_size, int stdin, int this, int BUFSIZ, int _Ok, int \u03bb)\n"
        "{\n"
        "    errno[0] = args->class + errno_length + global_size * stdin - this + BUFSIZ;\n"
        "    args->EOF = many[3000] + _Ok * \u03bb;\n"
        '    printf("say \\"%d\\" \\\\ ?" "?/ */\\t|\\n", many[3000]);\n'
        "}\n",
    )
    names = ("errno_length", "global_size", "stdin", "this", "BUFSIZ", "_Ok")
    values = [f"{name}={i + 2}" for i, name in enumerate(names)]
    words = (source, "args=ones:4", "errno=zeros:1", *values, "--global", 1)
    printed = export_and_compare(agoge, *words, renamed={"errno_": "errno"})
    assert 'say "7" \\ ??/ */\t|\n' in printed
    call("c++", "-xc++", *STRICT, "-fsyntax-only", "host/run_host.h")


def test_drops_into_a_program_at_other_sizes_and_frees_everything(agoge):
    agoge("export", EXAMPLES / "add.cl", "a=1,2,3", "b=10,20,30", "-o", "host")
    assert make_and_run() == "c = 11 22 33\n"
    agoge("export", agoge.write("idle.cl", "kernel void idle() {}"), "-o", "host")
    assert make_and_run() == ""
    agoge.write(
        "program.c",
        """
        #include <assert.h>
        #include <string.h>
        #include "host/add_host.h"
        #include "host/idle_host.h"

        int main(void)
        {
            float a[1000], c[1000];
            add_host host;
            cl_uint references;

            assert(add_host_open(&host, NULL) == CL_SUCCESS);
            for (size_t n = 10; n <= 1000; n *= 10) {
                add_args args = {a, n, a, n, c, n, .global_size = {n}};
                for (size_t i = 0; i < n; i++)
                    a[i] = i + n;
                assert(add_host_run(&host, &args) == CL_SUCCESS && c[n - 1] == 4 * n - 2);
                args.c_length = n - 1;
                assert(add_host_run(&host, &args) == CL_INVALID_BUFFER_SIZE);
                assert(strcmp(host.failed_call, "the check of c_length") == 0);
            }
            add_args wrong = {a, 3, a, 3, c, 3, .global_size = {0}};
            assert(add_host_run(&host, &wrong) == CL_INVALID_GLOBAL_WORK_SIZE);

            /* Each object that is left holds a reference to the context. */
            cl_context context = host.context;
            clRetainContext(context);
            assert(add_host_close(&host) == CL_SUCCESS);
            for (time_t end = time(NULL) + 20; time(NULL) < end; usleep(1000)) {
                clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, 4, &references, NULL);
                if (references == 1)
                    return 0;
            }
            return 1;
        }
        """,
    )
    sources = ("program.c", "host/add_host.c", "host/idle_host.c")
    call("cc", "-include", "time.h", "-include", "unistd.h", *sources, "-lOpenCL")
    call("./a.out")

    no_driver = {**os.environ, "OCL_ICD_VENDORS": str(agoge.folder / "host")}
    assert "clGetDeviceIDs failed" in call("host/idle_demo", status=1, env=no_driver).stderr
    assert "a.in.bin" in call("host/add_demo", status=1).stderr


def test_the_exported_launch_refuses_shorter_arrays(agoge):
    kernel = """
        kernel void k(global float *guarded, global float *rows, global float *groups,
                      local float *scratch, global float *looked_up, global int *where,
                      int n, int m, float gain)
        {
            int i = get_global_id(0);
            if (i < n)
                guarded[2 * i + 1] = gain;
            for (int j = 0; j < m; j++)
                rows[i * m + j] = 1;
            scratch[get_local_id(0)] = 1;
            if (get_local_id(0) == 0)
                groups[get_group_id(0)] = scratch[0];
            looked_up[where[i]] = 1;
        }
        """
    words = ("n=6", "m=2", "gain=1", "where=iota:8", "--global", 8, "--local", 4)
    agoge("export", agoge.write("k.cl", kernel), *words, "-o", "host")
    needs = {"guarded": 12, "rows": 16, "groups": 2, "where": 8}
    members = "".join(f".{name} = (void *)zeros[{i}], " for i, name in enumerate(needs))
    needs["scratch"] = 4
    members += "".join(f".{name}_length = {need}, " for name, need in needs.items())
    agoge.write(
        "program.c",
        f"""
        #include <stdio.h>
        #include "host/k_host.h"

        #define SHORTEN(length) \\
            (args.length--, k_host_run(&host, &args), args.length++, puts(host.failed_call))

        int main(void)
        {{
            /* With other indices, one element to look up is enough. */
            static float zeros[5][16];
            k_args args = {{{members} .looked_up = zeros[4], .looked_up_length = 1, .n = 6, .m = 2,
                           .gain = 5, .global_size = {{8}}, .local_size = {{4}}}};
            k_host host;

            if (k_host_open(&host, NULL) || k_host_run(&host, &args))
                return puts(host.failed_call), 1;
            {" ".join(f"SHORTEN({name}_length);" for name in needs)}
            args.m = 1;
            args.rows_length = 8;
            return k_host_run(&host, &args) || k_host_close(&host);
        }}
        """,
    )
    call("cc", *STRICT, "program.c", "host/k_host.c", "-lOpenCL")
    assert call("./a.out").stdout.splitlines() == [f"the check of {name}_length" for name in needs]


def test_refusals_replace_nothing(agoge):
    add = EXAMPLES / "add.cl"
    agoge.write("host/add_host.h", "Exported by Agoge")
    (agoge.folder / "host/Makefile").mkdir()
    agoge("build", add, "-o", "add.clbin")

    assert "-o DIR" in agoge("export", add, status=2).stderr
    assert "host/Makefile" in agoge("export", add, "-o", "host", status=2).stderr
    assert "needs the kernel's source" in agoge("export", "add.clbin", "-o", "x", status=2).stderr
    agoge("export", agoge.write("bad.cl", "kernel void add() { oops }"), "-o", "host", status=3)
    assert sorted(os.listdir("host")) == ["Makefile", "add_host.h"]
    assert Path("host/add_host.h").read_text() == "Exported by Agoge"
    assert not Path("x").exists()


@pytest.mark.parametrize("name", ["main.c", "Makefile", "add_host.c", "add_host.h"])
def test_only_an_earlier_export_is_replaced(agoge, name):
    words = ("export", EXAMPLES / "add.cl", "b=1", "-o", "host")
    agoge(*words, "a=1")
    agoge(*words, "a=2")
    assert make_and_run() == "c = 3\n"

    agoge.write(f"host/{name}", "my own")
    before = {path: path.read_bytes() for path in Path("host").iterdir()}
    assert f"'host/{name}' does not come from an export" in agoge(*words, "a=3", status=2).stderr
    assert {path: path.read_bytes() for path in Path("host").iterdir()} == before


@pytest.mark.parametrize("name", ["main.c", "Makefile", "add_host.c", "add_host.h", "a.in.bin"])
def test_an_edited_file_is_never_replaced(agoge, name):
    words = ("export", EXAMPLES / "add.cl", "b=1,1", "-o", "host")
    agoge(*words, "a=1,2")
    path = Path("host", name)
    exported = path.read_bytes()

    for edited in exported + b"\n", exported[:5] + b"!" + exported[6:]:
        path.write_bytes(edited)
        before = {path: path.read_bytes() for path in Path("host").iterdir()}
        assert f"'{path}' may have been edited" in agoge(*words, "a=3,4", status=2).stderr
        assert {path: path.read_bytes() for path in Path("host").iterdir()} == before


def test_an_input_of_an_older_export_is_still_known(agoge):
    agoge.write("k.cl", "kernel void p(global int *a) { *a += 1; } kernel void q(global int *b) {}")
    for kernel, value in ("p", "a=1,2"), ("q", "b=1,2"), ("p", "a=5,6"):
        agoge("export", "k.cl", "-k", kernel, value, "--global", 1, "-o", "host")
    assert make_and_run() == "a = 6 6\n"


@pytest.mark.parametrize("name", ["dot", "step"])
def test_a_kernel_may_be_called_like_a_built_in(agoge, name):
    source = f"kernel void {name}(global int *x) {{ x[get_global_id(0)] += 7; }}"
    agoge("export", agoge.write("k.cl", source), "-o", "host")
    assert make_and_run().startswith("x = 7 7 ")
    assert "--global" not in Path(f"host/{name}_host.h").read_text()


def test_a_project_of_one_kernel_on_one_device(agoge):
    project = f"[project]\nformat=1\nsource={EXAMPLES / 'add.cl'}\n[values]\na=1,2\nb=3,4\n"
    agoge("export", agoge.write("one.agoge", project), "b=5,6", "-o", "host")
    assert make_and_run() == "c = 6 8\n"

    env = {"POCL_DEVICES": "pthread pthread"}
    done = agoge("export", "one.agoge", "--device", "all", "-o", "x", status=2, env=env)
    assert "one device" in done.stderr
