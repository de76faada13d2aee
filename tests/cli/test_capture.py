"""`agoge capture` on small programs. Each capture is moved, and then has to replay."""

import configparser
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD
from test_examples import DEVICE

PRELUDE = f"""import os, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from plain_host import *
ramp = np.arange(64, dtype="f4")
SCALE = "kernel void scale(global float *x, float by) {{ x[get_global_id(0)] *= by; }}"
"""


def write_host(agoge, script):
    return [sys.executable, agoge.write("host.py", PRELUDE + textwrap.dedent(script))]


def capture(agoge, script, *words, status=0):
    """What the program has printed, and the kernels of the report by their names."""
    done = agoge(
        "capture", "-o", "shots", "--json", *words, "--", *write_host(agoge, script), status=status
    )
    *printed, report = done.stdout.splitlines()
    return list(filter(None, printed)), {one["name"]: one for one in json.loads(report)["kernels"]}


def replay(agoge, count):
    shutil.move("shots", "moved")
    assert agoge("run", "moved", *DEVICE).stdout.endswith(f"{count} of {count} launches passed\n")


def read_project(folder):
    project = configparser.ConfigParser(interpolation=None)
    assert project.read(Path(folder) / "launch.agoge")
    return project


def load(path, dtype="f4"):
    return np.fromfile(path, dtype).tolist()


def test_a_launch_is_a_project_with_its_grid_its_inputs_and_its_outputs(agoge):
    printed, kernels = capture(
        agoge,
        """
        source = '''typedef struct { char tag; float by; } Gain;
        kernel void stir(global const float *in, /*out*/ global float *out, global float *none,
                        Gain gain, local float *tile, float2 pair, long big) {
            int i = get_global_id(0);
            tile[get_local_id(0)] = in[i] * gain.by;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = tile[7 - get_local_id(0)] + pair.y + !none + (big & 1) + SHIFT + TAG;
        }'''
        gain = np.array((1, 2), np.dtype([("tag", "i1"), ("by", "f4")], align=True))
        out = buffer(-ramp)
        made = kernel(build(source, "-D SHIFT=10 -DTAG=(2-1) -cl-mad-enable"), "stir",
                buffer(ramp), out, 0, gain,
                      (32,), np.float32([0.1, 100]), np.int64(2**60 + 1))
        for _ in range(3):
            launch(made, [16], [8], [4])
        print(read(out, 6).tolist())
        sys.exit(7)
        """,
        status=7,
    )
    project = read_project("shots/001-stir")
    want = -np.arange(64.0)
    want[4:20] = 2 * np.arange(4, 20).reshape(2, 8)[:, ::-1].ravel() + 113

    assert printed == [str(want[:6].tolist())]
    assert [kernels["stir"][key] for key in ("launches", "timed", "share")] == [3, 3, 1]
    assert [project["project"][key] for key in ("global", "local", "offset")] == ["16", "8", "4"]
    assert (project["values"]["none"], project["values"]["tile"]) == ("null", "8")
    assert load("shots/001-stir/out-expected.bin") == want.tolist()
    replay(agoge, 1)


def test_a_folder_of_captures_is_a_test_that_can_fail(agoge):
    script = """
        for text in SCALE, SCALE.replace("*=", "+="):
            launch(kernel(build(text), "scale", buffer(ramp), np.float32(2)), [64])
    """
    capture(agoge, script)
    source = Path("shots/002-scale/kernel.cl")
    source.write_text(source.read_text().replace("+=", "-="))
    lines = agoge("run", "shots", *DEVICE, status=1).stdout.splitlines()
    report = agoge.json("run", "shots", *DEVICE, status=1)

    assert [line.split()[0] for line in lines] == ["ok", "FAILED", "1"]
    assert [one["report"]["status"] for one in report["launches"]] == ["ok", "mismatch"]
    agoge("check", "shots/001-scale/launch.agoge", *DEVICE)


def test_equal_data_are_stored_once_and_for_their_owner_alone(agoge):
    script = """
        program = build(SCALE + SCALE.replace("scale", "again"))
        for name in "scale", "again":
            launch(kernel(program, name, buffer(ramp), np.float32(2)), [64])
    """
    capture(agoge, script)
    paths = [Path("shots"), *Path("shots").rglob("*")]

    assert os.path.samefile("shots/001-scale/x.bin", "shots/002-again/x.bin")
    assert sorted(os.listdir("shots")) == ["001-scale", "002-again", "summary.capture"]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o77] == []


def test_a_kernel_and_a_launch_can_be_chosen_and_added_to_a_folder(agoge):
    script = """
        program, x = build(SCALE + SCALE.replace("scale", "other")), buffer(ramp)
        for name in ["scale", "other"] * 3:
            launch(kernel(program, name, x, np.float32(2)), [64])
        read(x, 1)
    """
    _, kernels = capture(agoge, script, "-k", "other", "--launch", 2)
    capture(agoge, script, "-k", "scale")
    missing = agoge(
        "capture", "-o", "none", "-k", "scale,skale", "--launch", 3, "--", sys.executable, "host.py"
    )

    assert (kernels["scale"]["launches"], kernels["scale"]["projects"]) == (3, [])
    assert load("shots/001-other/x.bin")[1] == 2**5
    assert load("shots/002-scale/x.bin")[1] == 1
    assert "never launched a kernel 'skale'" in missing.stderr
    assert "'scale' has no launch 3: they count from 0, and the last is 2" in missing.stderr


SHIFT = """kernel void shift(global const float *a, global %s *b) {
    for (int i = 0; i < 40; i++)
        b[i + 1] = a[i] + 1;
}"""


@pytest.mark.parametrize(
    ("element", "arguments"),
    [
        ("float", "whole, whole"),
        ("int", "whole, whole"),
        ("float", "whole, part(whole, 0, 256)"),
        ("float", "part(whole, 1024, 256), part(whole, 512, 1024)"),
        ("float", "part(whole, 0, 512), part(whole, 512, 512)"),
        ("float", "buffer(data, USE_HOST), buffer(data[:128], USE_HOST)"),
        (
            "float",
            "buffer(data, COPY_HOST | NO_HOST_ACCESS), buffer(data, COPY_HOST | NO_HOST_ACCESS)",
        ),
        ("float4", "whole, buffer(data[:170])"),
        ("float2", "whole, whole"),
    ],
)
def test_memory_is_shared_as_in_the_program(agoge, element, arguments):
    script = f"""
        data = np.arange(1024, dtype="f4") % 7
        whole = buffer(data)
        launch(kernel(build({SHIFT % element!r}), "shift", {arguments}), [1])
    """
    capture(agoge, script)
    replay(agoge, 1)


def test_images_and_samplers_are_as_the_kernel_saw_them(agoge):
    capture(
        agoge,
        """
        source = '''kernel void blend(read_only image2d_t grey, read_only image2d_t colour,
                sampler_t how,
                                      write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            float2 far = convert_float2(at) * 0.375f;
            write_imagef(out, at, read_imagef(grey, at) + read_imagef(colour, how, far));
        }'''
        colour = np.arange(4 * 8 * 4, dtype="u1").reshape(4, 8, 4)
        how = make("clCreateSampler", context, 1, 0x1133, 0x1140)
        made = kernel(build(source), "blend", image(ramp.reshape(8, 8), RED, FLOAT), image(colour,
                BGRA, UNORM_8),
                      how, image(np.full((8, 8, 4), 9, "f4"), RGBA, FLOAT))
        launch(made, [4, 2])
        """,
    )
    out = np.load("shots/001-blend/out-expected.npy")

    assert read_project("shots/001-blend")["values"]["how"] == "normalized,repeat,nearest"
    np.testing.assert_allclose(
        out[0, 1], np.array([14, 13, 12, 15]) / 255 + [1, 0, 0, 1], rtol=1e-6
    )
    assert (out[2:] == 9).all()
    replay(agoge, 1)


def test_headers_are_taken_before_the_program_removes_them(agoge):
    capture(
        agoge,
        """
        import shutil
        os.makedirs("inc/deep")
        for path, text in {"inc/deep/a.h": '#include "../b.h"', "inc/b.h": "#define B 2",
                           "inc/c.h": "#define C 3", "here.h": "#define D 5"}.items():
            with open(path, "w") as file:
                file.write(text + "\\n")
        includes = f'#include <deep/a.h>\\n#include "{os.getcwd()}/inc/c.h"\\n#include "here.h"\\n'
        program = build(includes + SCALE.replace("by;", "by * B * C * D;"),
                f"-I {os.getcwd()}/inc -I.")
        shutil.rmtree("inc")
        os.remove("here.h")
        launch(kernel(program, "scale", buffer(ramp), np.float32(1)), [64])
        """,
    )

    assert load("shots/001-scale/x-expected.bin")[1] == 30
    replay(agoge, 1)


def test_parts_that_are_compiled_and_linked_keep_their_own_macros(agoge):
    capture(
        agoge,
        """
        header = from_source("float gain(void);")
        parts = [from_source('#include "gain.h"\\n#define OWN 7\\n'
                             'float gain(void) { return N * OWN; }'),
                 from_source('#include "gain.h"\\n#ifndef OWN\\n#define OWN 1\\n#endif\\n'
                             + SCALE.replace("by;", "gain() + N * OWN;"))]
        for one, options in zip(parts, ["-DN=10", "-DN=2"]):
            call("clCompileProgram", one, 0, None, options, 1, [header], ["gain.h"], None, None)
        program = make("clLinkProgram", context, 0, None, None, 2, parts, None, None)
        launch(kernel(program, "scale", buffer(ramp), np.float32(0)), [64])
        """,
    )

    assert load("shots/001-scale/x-expected.bin")[1] == 72
    replay(agoge, 1)


CACHING = """
    program = None
    if os.path.exists("cache.bin"):
        binary = np.fromfile("cache.bin", "u1")
        program = make("clCreateProgramWithBinary", context, 1, [device], [binary.size],
                [binary.ctypes.data], None)
    if not program:
        program = build(SCALE + f"constant int own = {os.getpid()};")
        binary = np.zeros(ask("clGetProgramInfo", program, 0x1165, 8), "u1")
        call("clGetProgramInfo", program, 0x1166, 8, [binary.ctypes.data], None)
        binary.tofile("cache.bin")
    else:
        build(program)
        print("from the cache")
    launch(kernel(program, "scale", buffer(ramp), np.float32(2)), [64])
    call("clFinish", queue)
"""


def test_a_binary_is_captured_if_its_source_is_or_can_be_known(agoge):
    subprocess.run(write_host(agoge, CACHING), check=True)
    printed, kernels = capture(agoge, CACHING)
    assert (printed, kernels["scale"]["projects"]) == (["from the cache"], [])
    assert "as a binary, with no source" in kernels["scale"]["problems"][0]

    assert capture(agoge, CACHING, "--rebuild")[0] == []
    assert capture(agoge, CACHING)[0] == ["from the cache"]
    replay(agoge, 2)


def test_shared_virtual_memory_is_listed(agoge):
    _, kernels = capture(
        agoge,
        """
        library.clSVMAlloc.restype = c.c_void_p
        made = kernel(build(SCALE), "scale", 0, np.float32(2))
        call("clSetKernelArgSVMPointer", made, 0, attempt("clSVMAlloc", context, READ_WRITE, 256,
                0))
        launch(made, [64])
        call("clFinish", queue)
        """,
    )

    assert kernels["scale"]["projects"] == []
    assert "shared virtual memory" in kernels["scale"]["problems"][0]


def test_a_launch_that_waits_for_the_program_does_not_hang_it(agoge):
    printed, _ = capture(
        agoge,
        """
        gate, x, free = make("clCreateUserEvent", context), buffer(ramp), new_queue(1)
        filled, fives = np.zeros(1, "u8"), np.full(64, 5, "f4")
        call("clEnqueueWriteBuffer", queue, x, 0, 0, 256, fives, 1, [gate], filled)
        done = launch(kernel(build(SCALE), "scale", x, np.float32(2)), [64], on=free,
                after=[int(filled[0])])
        call("clSetUserEventStatus", gate, 0)
        call("clWaitForEvents", 1, [done])
        print(read(x, 1), ask("clGetCommandQueueInfo", free, 0x1093, 8))
        """,
    )

    assert printed == ["[10.] 1"]
    assert load("shots/001-scale/x.bin") == [5] * 64
    replay(agoge, 1)


def test_a_launch_from_a_callback_is_kept_with_its_own_event(agoge, monkeypatch):
    monkeypatch.setenv("POCL_MAX_PTHREAD_COUNT", "1")
    printed, kernels = capture(
        agoge,
        """
        import queue as messages, time
        made, events = kernel(build(SCALE), "scale", buffer(ramp), np.float32(2)), messages.Queue()
        gate, marker = make("clCreateUserEvent", context), np.zeros(1, "u8")
        then = c.CFUNCTYPE(None)(lambda: events.put(launch(made, [64])))
        call("clEnqueueMarkerWithWaitList", queue, 1, [gate], marker)
        call("clSetEventCallback", int(marker[0]), 0, c.cast(then, c.c_void_p).value, None)
        call("clSetUserEventStatus", gate, 0)
        call("clFlush", queue)
        event = events.get()
        call("clFlush", queue)
        while ask("clGetEventInfo", event, 0x11D3, 8):
            time.sleep(0.01)
        print(hex(ask("clGetEventInfo", event, 0x11D1, 8)))
        """,
    )

    assert (printed, kernels["scale"]["timed"]) == (["0x11f0"], 1)
    replay(agoge, 1)


def test_a_callback_that_waits_for_the_launching_thread_does_not_hang_it(agoge, monkeypatch):
    monkeypatch.setenv("POCL_MAX_PTHREAD_COUNT", "1")
    printed, _ = capture(
        agoge,
        """
        import threading
        x, gate = buffer(ramp), make("clCreateUserEvent", context)
        made = kernel(build(SCALE), "scale", x, np.float32(2))
        has_begun, has_launched = threading.Event(), threading.Event()
        then = c.CFUNCTYPE(None)(lambda: (has_begun.set(), has_launched.wait()))
        first = launch(kernel(build("kernel void first() {}"), "first"), [1], after=[gate])
        call("clSetEventCallback", first, 0, c.cast(then, c.c_void_p).value, None)
        call("clSetUserEventStatus", gate, 0)
        call("clFlush", queue)
        has_begun.wait()
        launch(made, [64])
        has_launched.set()
        print(read(x, 2))
        """,
        "-k",
        "scale",
    )

    assert printed == ["[0. 2.]"]
    replay(agoge, 1)


def test_awkward_names_and_options_replay(agoge):
    script = """
        source = "kernel void k(global float *null) { null[0] = SUM * 2; }"
        launch(kernel(build(source, '-DSUM="1+2"'), "k", buffer(ramp)), [1])
    """
    capture(agoge, script)

    assert load("shots/001-k/null-expected.bin")[0] == 5
    replay(agoge, 1)


def test_linked_parts_whose_macros_would_clash_are_listed(agoge):
    agoge.write("fast.h", "#define FAST 1\n")
    _, kernels = capture(
        agoge,
        """
        parts = [from_source('#include "fast.h"\\nint fast(void) { return FAST; }'),
                 from_source("#ifdef FAST\\n#error\\n#endif\\n" + SCALE)]
        for one in parts:
            call("clCompileProgram", one, 0, None, "-I.", 0, None, None, None, None)
        program = make("clLinkProgram", context, 0, None, None, 2, parts, None, None)
        launch(kernel(program, "scale", buffer(ramp), np.float32(0)), [64])
        call("clFinish", queue)
        """,
    )

    assert "macros would clash" in kernels["scale"]["problems"][0]


def test_a_refused_launch_is_none(agoge):
    printed, kernels = capture(
        agoge,
        """
        made = kernel(build(SCALE), "scale", buffer(ramp), np.float32(2))
        print(attempt("clEnqueueNDRangeKernel", queue, made, 1, None, [64], [1 << 20], 0, None,
                None) < 0)
        launch(made, [64])
        """,
    )

    assert (printed, kernels["scale"]["launches"], kernels["scale"]["problems"]) == (
        ["True"],
        1,
        [],
    )
    replay(agoge, 1)


@pytest.mark.parametrize("is_threaded", [False, True])
def test_what_another_queue_writes_is_no_part_of_a_launch(agoge, is_threaded):
    script = f"""
        import threading
        program = build(
            "kernel void count(volatile global int *x, int at, int n) {{ while (n--) x[at]++; }}"
            "kernel void kept(volatile global int *x, int n) {{ while (n--) x[0]++; }}")
        x, other, done = buffer(np.zeros(64, "i4")), new_queue(), threading.Event()
        count = kernel(program, "count", x, np.int32(32), np.int32(1 << 18))
        def work(rounds):
            for _ in range(rounds):
                launch(count, [1], on=other)
            call("clFlush", other)
        def go_on():
            while not done.is_set():
                work(2), call("clFinish", other)
        # The driver compiles at a first launch, which may outlast the others' patience.
        work(1), call("clFinish", other)
        launch(kernel(program, "kept", x, np.int32(0)), [1]), call("clFinish", queue)
        threading.Thread(target=go_on).start() if {is_threaded} else work(40)
        launch(kernel(program, "kept", x, np.int32(1 << 22)), [1])
        call("clFinish", queue), done.set(), call("clFinish", other)
    """
    capture(agoge, script, "-k", "kept", "--launch", 1)

    before, after = (load(f"shots/001-kept/x{end}.bin", "i4") for end in ["", "-expected"])
    assert after == [1 << 22, *before[1:]]


def test_a_launch_beside_a_queue_that_never_rests_is_listed(agoge, monkeypatch):
    monkeypatch.setenv("POCL_MAX_PTHREAD_COUNT", "2")
    printed, kernels = capture(
        agoge,
        """
        import threading
        done, other, x = threading.Event(), new_queue(), buffer(ramp)
        busy = c.CFUNCTYPE(None, c.c_void_p)(lambda _: done.wait(60) and None)
        address = c.cast(busy, c.c_void_p).value
        call("clEnqueueNativeKernel", other, address, ramp, 4, 0, None, None, 0, None, None)
        launch(kernel(build(SCALE), "scale", x, np.float32(2)), [64])
        done.set(), call("clFinish", other)
        print(read(x, 2))
        """,
    )

    assert (printed, kernels["scale"]["projects"]) == (["[0. 2.]"], [])
    assert "did not rest" in kernels["scale"]["problems"][0]


def test_a_forked_child_and_a_second_capture_leave_the_first_whole(agoge):
    host = write_host(
        agoge,
        """
        program = build(SCALE.replace("scale", sys.argv[1]))
        launch(kernel(program, sys.argv[1], buffer(ramp), np.float32(2)), [64])
        if os.fork() == 0:
            sys.exit(0)
        assert os.wait()[1] == 0
        call("clFinish", queue)
        """,
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: agoge("capture", "-o", "shots", "--", *host, name), "ab"))

    summary = configparser.ConfigParser(interpolation=None)
    summary.read("shots/summary.capture")
    assert {"kernel a", "kernel b"} <= set(summary.sections())
    replay(agoge, 2)


def test_threads_and_children_share_one_capture(agoge):
    _, kernels = capture(
        agoge,
        """
        import subprocess, threading
        program = build(SCALE + SCALE.replace("scale", "other"))
        def work(name):
            own, made = new_queue(), kernel(program, name, buffer(ramp), np.float32(1))
            for _ in range(300):
                launch(made, [64], on=own)
            call("clFinish", own)
        children = [] if sys.argv[1:] else [subprocess.Popen([sys.executable, "host.py", "-"])]
        threads = [threading.Thread(target=work, args=[name]) for name in ["scale", "other"] * 2]
        [one.start() for one in threads]
        [one.join() for one in threads]
        sys.exit(sum(one.wait() for one in children))
        """,
    )

    assert [one["launches"] for one in kernels.values()] == [1200] * 2
    assert all(one["timed"] >= 100 for one in kernels.values())
    replay(agoge, 2)


@pytest.mark.parametrize(
    ("words", "limit", "reason"),
    [(["--disk", 1], -1, "disk budget of 1 MiB"), ([], 2 << 20, "cannot be saved: File too large")],
)
def test_a_lack_of_room_does_not_harm_the_program(agoge, words, limit, reason):
    script = f"""
        import resource, signal
        program = build(SCALE + SCALE.replace("scale", "small"))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, -1))
        for name, count in ("scale", 1 << 20), ("small", 64):
            x = buffer(np.ones(count, "f4"))
            launch(kernel(program, name, x, np.float32(2)), [count])
            print(read(x, 1))
    """
    printed, kernels = capture(agoge, script, *words)

    assert printed == ["[2.]", "[2.]"]
    assert reason in kernels["scale"]["problems"][0]
    replay(agoge, 1)


def test_a_program_that_crashes_leaves_its_captures_and_its_signal(agoge):
    script = """
        launch(kernel(build(SCALE), "scale", buffer(ramp), np.float32(2)), [64])
        call("clFinish", queue)
        os.kill(os.getppid(), 15)
        import time; time.sleep(60)
    """
    done = agoge("capture", "-o", "shots", "--", *write_host(agoge, script), status=-signal.SIGTERM)

    assert done.stdout == ""
    assert done.stderr.splitlines()[1].split()[:2] == ["scale", "1"]
    replay(agoge, 1)


def test_it_says_why_nothing_was_seen(agoge):
    idle = agoge(
        "capture", "-o", "a", "--", "sh", "-c", "echo --help $1; exit 3", "-", "--json", status=3
    )
    quiet = agoge("capture", "-o", "b", "--", *write_host(agoge, ""))

    assert idle.stdout == "--help --json\n"
    assert "the layer never loaded: the program was not seen to use OpenCL" in idle.stderr
    assert "used OpenCL, but launched no kernel" in quiet.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-- true", "needs a folder"),
        ("-o shots", "needs a program"),
        ("-o shots true", "the program comes after --"),
        ("-o shots -- ./absent", "cannot start './absent': No such file"),
        ("-o shots --global 4 -- true", "--global does not apply to 'capture'"),
        ("-o /dev/null/shots -- true", "cannot write into the folder"),
    ],
)
def test_wrong_words_are_named(agoge, words, message):
    assert message in agoge("capture", *words.split(), status=2).stderr


def test_the_layer_needs_little():
    needed = subprocess.check_output(["ldd", BUILD / "agoge-capture.so"], text=True)

    assert "libglib" in needed
    assert [name for name in ("clang", "gtk", "libagoge", "libOpenCL") if name in needed] == []
