"""Devices, flags, loops and --watch, as a user types them."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, ROOT, needs_oclgrind

COUNT = """
kernel void count(global uint *total, /*out*/ global uint *last, /*iteration*/ uint round)
{
    *total += round;
    *last += 1;
}
"""
TWO_DEVICES = {"POCL_DEVICES": "basic pthread"}


def test_the_reference_shows_the_current_help(agoge):
    assert f"```\n{agoge('--help').stdout}```" in (ROOT / "docs/command-line.md").read_text()


def test_devices_have_limits_extensions_and_image_formats(agoge):
    devices = agoge.json("devices", env=TWO_DEVICES)["devices"]
    basic, pthread = (d for d in devices if d["platform"] == "Portable Computing Language")
    assert (basic["compute_units"], basic["default"]) == (1, False)
    assert pthread["type"] == "cpu" and pthread["max_work_group_size"] >= 256
    assert "cl_khr_fp64" in pthread["extensions"] and "rgba8" in pthread["image_formats"]
    assert f"{pthread['id']}  {pthread['name']}" in agoge("devices", env=TWO_DEVICES).stdout


def test_a_device_is_chosen_by_number_or_by_name(agoge):
    devices = agoge.json("devices", env=TWO_DEVICES)["devices"]
    basic = next(d for d in devices if re.search("basic|minimal", d["name"]))  # by PoCL's version
    for choice in (basic["id"], re.search("basic|minimal", basic["name"])[0].upper()):
        report = agoge.json("args", EXAMPLES / "add.cl", "--device", choice, env=TWO_DEVICES)
        assert report["device"] == basic["name"]
    message = agoge("run", EXAMPLES / "add.cl", "--device", "abacus", status=4).stderr
    assert "no device matches 'abacus'; this machine has 0:0" in message


def test_with_no_platform_a_run_says_what_to_install_and_args_still_plans(agoge, tmp_path):
    nothing = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "pocl-opencl-icd" in agoge.json("devices", env=nothing, status=4)["error"]
    assert "pocl-opencl-icd" in agoge("run", EXAMPLES / "add.cl", env=nothing, status=4).stderr
    assert agoge.json("args", EXAMPLES / "add.cl", "a=1,2", env=nothing)["grid"]["global"] == [2]


@needs_oclgrind
def test_each_driver_has_a_worker_and_a_broken_one_hides_no_other(agoge, tmp_path):
    agoge.write("vendors/a-broken.icd", "libnothing.so\n")
    agoge.write("vendors/b.icd", str(next(Path("/usr/lib").rglob("liboclgrind-rt-icd.so"))))
    agoge.write("vendors/c.icd", Path("/etc/OpenCL/vendors/pocl.icd").read_text())
    vendors = {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    devices = agoge.json("devices", env=vendors)["devices"]
    assert [(d["id"], d["type"], d["default"]) for d in devices] == [
        ("0:0", "other", False),
        ("1:0", "cpu", True),
    ]
    for device in devices:
        words = ["a=1,2", "b=3,4", "--expect", "c=4,6", "--device", device["id"]]
        assert (
            agoge.json("run", EXAMPLES / "add.cl", *words, env=vendors)["device"] == device["name"]
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("rnu k.cl", "there is no command 'rnu'; did you mean 'run'?"),
        ("run", "'run' needs a file"),
        ("run k.cl --globl 4", "did you mean --global?"),
        ("run k.cl --global", "--global needs a value"),
        ("run k.cl --global 0", "each size must be at least 1"),
        ("run k.cl --global 1x2x3x4", "at most 3 dimensions"),
        ("run k.cl --iterations 1.5", "not a whole number"),
        ("run k.cl --timeout soon", "not a number of seconds"),
        ("run k.cl --memory total=readonly", "did you mean 'read-only'?"),
        ("run k.cl --memory total=use-host,copy-host", "cannot go with"),
        ("run k.cl -o out.npy", "-o takes NAME=PATH"),
        ("run k.cl -o total=a.npy -o total=b.npy", "given twice"),
        ("run k.cl -o total=a.npy -o last=./a.npy", "is saved to the same file"),
        ("run k.cl -o total=nowhere/a.npy", "nowhere"),
        ("run k.cl -cl-mad-enable", "--options '-cl-mad-enable'"),
        ("run k.cl totl=1", "did you mean 'total'?"),
        ("run k.cl total = 5", "write it with no spaces"),
        ("run k.cl total=[]", "argument 'total': the value is empty"),
        ("run k.cl 5", "'5' is not NAME=VALUE"),
    ],
)
def test_wrong_usage_names_the_cause(agoge, words, cause):
    agoge.write("k.cl", COUNT)
    assert cause in agoge.json(*words.split(), status=2)["error"]


def test_a_loop_keeps_its_buffers_counts_and_saves_frames(agoge):
    words = ["run", agoge.write("k.cl", COUNT), "total=100", "--iterations"]
    report = agoge.json(*words, 5000)
    assert report["results"]["total"]["values"] == [100 + sum(range(5000))]
    assert report["results"]["last"]["values"] == [5000]
    assert report["time"]["iterations"] == 5000 and report["time"]["kernel_ms"] > 0

    agoge.write("f_01.npy", "an earlier frame")
    agoge(*words, 3, "-o", "total=f_%02d.npy")
    assert sorted(os.listdir()) == ["f_00.npy", "f_01.npy", "f_02.npy", "k.cl"]
    assert [np.load(f"f_0{i}.npy")[0] for i in range(3)] == [100, 101, 103]


def test_a_long_loop_shows_progress_on_a_terminal(agoge):
    words = ["run", agoge.write("k.cl", COUNT), "total=0", "--iterations", "1e12"]
    ours, theirs = pty.openpty()
    with subprocess.Popen([agoge.program, *words], stderr=theirs) as process:
        os.close(theirs)
        seen = b""
        try:
            while not re.search(rb"iteration \d+ of 1000000000000", seen):
                seen += os.read(ours, 1000)
        finally:
            process.terminate()
            os.close(ours)


def test_watch_runs_again_on_each_save_and_ends_an_endless_kernel(agoge):
    source = '#include "k.h"\nkernel void k(global volatile int *v) { while (STAY); *v += STEP; }'
    agoge.write("k.cl", source)
    agoge.write("k.h", "#define STAY 0\n#define STEP 1\n")
    agoge.write("v.csv", "10\n")
    command = [agoge.program, "run", "k.cl", "v=v.csv", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:

        def next_report():
            report = json.loads(process.stdout.readline())
            while report["status"] != "cancelled" and b"watching" not in process.stderr.readline():
                pass
            return report

        try:
            assert next_report()["results"]["v"]["values"] == [11]
            agoge.write("v.csv", "20\n")
            assert next_report()["results"]["v"]["values"] == [21]
            agoge.write("k.h", "#define STAY oops\n")
            assert next_report()["status"] == "build-error"
            agoge.write("k.h", "#warning begun\n#define STAY (*v >= 0)\n#define STEP 1\n")
            while b"begun" not in process.stderr.readline():
                pass
            agoge.write("k.h", "#define STAY 0\n#define STEP 5\n")
            assert next_report()["status"] == "cancelled"
            assert next_report()["results"]["v"]["values"] == [25]
        finally:
            process.terminate()
