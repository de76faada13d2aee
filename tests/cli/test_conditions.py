"""The analyzer takes the branches that the driver takes."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import BUILD
from test_drivers import TWO_DEVICES, quirks

# Each branch has its own type and its own stride, and says which branch it is.
BRANCHES = """
#if CONDITION
kernel void k(global const short *a, global short *o)
{
    o[get_global_id(0)] = a[2 * get_global_id(0)] + a[2 * get_global_id(0) + 1] + 100;
}
#else
kernel void k(global const float *a, global float *o)
{
    o[get_global_id(0)] = a[get_global_id(0)] / 2;
}
#endif
"""
A = np.arange(1, 13)
RESULTS = {True: (A[::2] + A[1::2] + 100).astype(np.int16), False: (A / 2).astype(np.float32)}
RUN = ["run", "k.cl", "a=" + ",".join(map(str, A)), "-o", "o=o.npy"]


def write(agoge, condition, before=""):
    agoge.write("k.cl", before + BRANCHES.replace("CONDITION", condition))


def branch_of(agoge, *words, env=None):
    """Which branch ran, if it ran right and in silence."""
    assert agoge(*RUN, *words, env=env).stderr == ""
    result = np.load("o.npy")
    is_true = result.dtype == np.int16
    np.testing.assert_array_equal(result, RESULTS[is_true], strict=True)
    return is_true


def own_cache(agoge):
    """An empty one for Agoge, but not for PoCL."""
    pocl = os.environ.get("POCL_CACHE_DIR", os.environ["XDG_CACHE_HOME"] + "/pocl/kcache")
    return {"XDG_CACHE_HOME": str(agoge.folder / "cache"), "POCL_CACHE_DIR": pocl}


def asking(agoge, *words):
    """How many probes a run builds, and how many it launches."""
    log = agoge(*RUN, *words, env=own_cache(agoge) | {"G_MESSAGES_DEBUG": "agoge"}).stderr
    assert "build: k.cl" in log
    return log.count("build: <macros>"), log.count("launch agoge_tell")


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("defined sin", True),
        ("POCL_DEVICE_ADDRESS_BITS == 64", True),
        ("defined(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)", True),
        ("__clang_major__ == CLANG_MAJOR", True),
        ("defined(inline)", True),
        ("defined(cl_clang_storage_class_specifiers)", False),
        ("defined(__clang__) && !defined(__NV_CL_C_VERSION) && __LINE__ == 2", True),
    ],
)
def test_conditions_that_pocl_decides(agoge, condition, truth):
    write(agoge, condition)
    assert branch_of(agoge) == truth


@pytest.mark.parametrize(
    "condition",
    [
        "defined(__AVX2__)",
        "defined(FP_FAST_FMAF)",
        "defined(__OPTIMIZE__)",
        "defined(cl_khr_depth_images)",
        "defined(cl_khr_fp16)",
        "__clang_major__ >= 17",
        "__has_builtin(__builtin_elementwise_sin)",
        "__has_attribute(counted_by) || __has_feature(nothing) || __has_extension(nothing)",
    ],
)
def test_conditions_that_depend_on_the_installation(agoge, condition):
    write(agoge, condition)
    branch_of(agoge)


@pytest.mark.parametrize(
    ("before", "condition", "words"),
    [
        ("#define BITS WIDTH\n#define WIDTH POCL_DEVICE_ADDRESS_BITS", "BITS == 64", []),
        ("", "BITS == 64", ["-DBITS=POCL_DEVICE_ADDRESS_BITS"]),
        ("#define OF(x) POCL_DEVICE_##x", "OF(ADDRESS_BITS) == 64", []),
        ("#if 0\n#undef sin\n#endif", "defined(sin)", []),
        ("#if 0\n#define sin 1\n#elif defined(sin)\n#define YES 1\n#endif", "YES", []),
        ('#include "h.h"', "YES", []),
        ("#define HAS(x) __has_builtin(x)", "HAS(__builtin_clz) && !HAS(__builtin_no)", []),
        ("#define NAME aligned", "__clang_major__ && __has_attribute(NAME)", []),
        ("", "!defined(M_PI_F)", ["--options=-UM_PI_F"]),
        ("", "FLT_DIG == 3", ["-DFLT_DIG=3", "--options=-w"]),
    ],
)
def test_names_that_a_condition_reaches(agoge, before, condition, words):
    agoge.write("h.h", "#pragma once\n#ifdef sin\n#define YES 1\n#endif\n")
    write(agoge, condition, before)
    assert branch_of(agoge, *words)


def test_odd_expansions(agoge):
    env = {"POCL_EXTRA_BUILD_FLAGS": "-DPAIR=1,2 -DSELF=SELF -DCALL(x)=x -DEMPTY= -DSUM=(OTHER+3)"}
    names = " && ".join(f"defined({name})" for name in ["PAIR", "CALL", "EMPTY", "SELF"])
    write(agoge, names + " && !SELF && SUM == 3", "constant int pair[2] = {PAIR EMPTY};")
    assert branch_of(agoge, env=env)


def test_a_type_from_the_drivers_environment(agoge):
    agoge.write(
        "k.cl",
        "#ifndef REAL\n#define REAL float\n#endif\n"
        "kernel void k(global const REAL *a, global REAL *o)"
        "{ o[get_global_id(0)] = a[get_global_id(0)] / 4; }",
    )
    for env, dtype in [({}, np.float32), ({"POCL_EXTRA_BUILD_FLAGS": "-DREAL=double"}, np.float64)]:
        agoge(*RUN, env=env)
        np.testing.assert_array_equal(np.load("o.npy"), (A / 4).astype(dtype), strict=True)


def test_built_ins_keep_their_meaning(agoge):
    names = ["sin", "max", "as_int", "INFINITY", "NULL", "M_PI_F", "printf", "get_global_id"]
    agoge.write(
        "k.cl",
        "".join(f"#ifdef {name}\n#endif\n" for name in names)
        + "kernel void k(global const float *a, global float *o) { size_t i = get_global_id(0);"
        "o[i] = max(sin(a[i] / M_PI_F), -INFINITY) + as_int(0.f) + (a == NULL); }",
    )
    assert agoge(*RUN).stderr == ""
    np.testing.assert_allclose(np.load("o.npy"), np.sin(A / np.pi), atol=1e-6)


def test_built_ins_outlive_their_extensions_macro(agoge):
    agoge.write(
        "k.cl",
        "#ifndef cl_khr_int64_base_atomics\nkernel void k(global const long *a, global long *o)"
        "{ atom_add(o, a[get_global_id(0)]); }\n#endif",
    )
    env = own_cache(agoge) | quirks(prelude="#undef cl_khr_int64_base_atomics\n")
    agoge(*RUN, env=env)
    assert np.load("o.npy")[0] == A.sum()


def test_halves_that_only_a_macro_claims(agoge):
    agoge.write(
        "k.cl",
        "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(global half *a) { a[get_global_id(0)] *= 2; }\n#endif",
    )
    agoge("args", "k.cl", "a=1,2", env={"POCL_EXTRA_BUILD_FLAGS": "-Dcl_khr_fp16"})


def test_each_device_of_a_split(agoge):
    write(agoge, "defined(sin)")
    assert branch_of(agoge, "--device", "all", env=TWO_DEVICES)
    write(agoge, "defined(SECOND)")
    env = own_cache(agoge) | TWO_DEVICES | quirks(prelude_1="#define SECOND\n", without_1="spir")
    assert "other types" in agoge(*RUN, "--device", "all", status=2, env=env).stderr


def test_in_process_and_silent(agoge):
    write(agoge, "POCL_DEVICE_ADDRESS_BITS == 64")
    script = (
        "import agoge, numpy as np\n"
        "program = agoge.load('k.cl', isolated=False)\n"
        "print(program.k(a=np.arange(1, 13, dtype=np.int16))['o'].tolist())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | own_cache(agoge) | {"PYTHONPATH": str(BUILD / "bindings/python")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.stderr, done.stdout) == ("", f"{RESULTS[True].tolist()}\n")


def test_each_name_is_asked_once_for_each_set_of_options(agoge):
    write(agoge, "defined(sin) && POCL_DEVICE_ADDRESS_BITS && !defined(MINE)")
    assert asking(agoge) == (1, 1)
    assert asking(agoge) == (0, 0)
    write(agoge, "defined(sin) || MINE", "// edited")
    assert asking(agoge, "-DOTHER") == (0, 0)
    assert asking(agoge, "--options=-cl-std=CL1.2") == (1, 1)


def test_names_that_the_driver_lacks_need_no_launch(agoge):
    write(agoge, "N > 2", "#ifndef N\n#define N 4\n#endif")
    assert asking(agoge) == (1, 0)


def test_nothing_is_asked_where_the_source_decides(agoge):
    agoge.write("k.cl", BRANCHES.split("#else")[1].replace("#endif", ""))
    assert asking(agoge) == (0, 0)
    agoge.write("h.h", "#pragma once\n#define TWICE(x) (2 * x)\n#undef GONE\n")
    condition = "TWICE(N) > 0x1fUL + 'a' || defined(GONE) || defined T"
    write(agoge, condition, '#include "h.h"\n#if 1\n#define M 1\n#if M\n#endif\n#endif')
    assert asking(agoge, "-DN=4", "-DT=float") == (0, 0)


def test_an_option_that_the_driver_refuses(agoge):
    write(agoge, "defined(sin)")
    message = agoge(*RUN, "--options=-cl-nonsense", status=None).stderr
    assert "-cl-nonsense" in message
    assert "macros" not in message


def test_a_probe_that_fails_is_no_guess(agoge):
    write(agoge, "defined(OPEN)")
    done = agoge(*RUN, status=3, env={"POCL_EXTRA_BUILD_FLAGS": "-DOPEN=("})
    assert "cannot ask the driver about the macros" in done.stderr


def test_a_branch_for_devices_without_doubles(agoge):
    agoge.write("k.cl", "#ifndef cl_khr_fp64\n#error doubles\n#endif\nkernel void k() {}")
    env = own_cache(agoge) | quirks(without="fp64", prelude="#undef cl_khr_fp64\n")
    assert "needs doubles" in agoge("build", "k.cl", status=3, env=env).stderr


def test_only_a_build_gives_the_driver_unusual_options(agoge):
    write(agoge, "defined(sin)")
    env = own_cache(agoge) | {"G_MESSAGES_DEBUG": "agoge"}

    def builds(*words):
        log = agoge(*words, "--options=-g -cl-mad-enable", env=env).stderr
        return re.findall(r'build: (\S+) .* with the options "(.*)"', log)

    assert builds("args", *RUN[1:3]) == [("<macros>", "-cl-mad-enable")]
    assert builds(*RUN) == [("k.cl", "-g -cl-mad-enable"), ("<macros>", "-g -cl-mad-enable")]


@pytest.mark.parametrize("command", ["bench", "check", "build"])
def test_commands_that_may_read_before_they_build(agoge, command):
    write(agoge, "defined(sin)")
    agoge(command, *RUN[1 : 2 if command == "build" else 3], "--options=-g")
