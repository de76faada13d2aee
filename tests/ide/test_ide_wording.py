"""The window advises without the command line's terms, and leaves the user's text alone."""

import json
import re
import subprocess
import sys

import pytest
from conftest import BUILD

KERNELS = [
    "kernel void k(global const float *a, global float *b, float gain)"
    "{ b[get_global_id(0)] = gain * a[get_global_id(0)]; }",
    "kernel void k(global float *a, global const int *at, local float *room, int n)"
    "{ if (get_global_id(0) < n) a[at[get_global_id(0)]] = room[at[0]]; }",
    "kernel void k(read_only image2d_t in) {}",
]
COMMAND_LINE = re.compile(r"--\w|=(VALUE|FILE|LENGTH)|:SHAPE")

# Prints the plan for a command's words as the IDE gets it. A wording holds for a whole process.
PLAN_FOR_FORMS = """
import sys
from ctypes import CDLL, c_char_p, c_void_p

library = CDLL(sys.argv[1])

def call(name, *arguments):
    function = getattr(library, "agoge_" + name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))

call("set_wording", 4)
words = (c_char_p * len(sys.argv))(*map(str.encode, sys.argv[2:]))
settings = call("settings_parse", b"args", words, None)
call("settings_set_make_up_values", settings, True)
job = call("job_new", call("session_new", 0), settings)
call("job_plan", job, None)
call("job_explain_speed", job, None)
print(c_char_p(call("result_to_json", call("job_get_result", job), None).value).value.decode())
"""


def list_texts(plan):
    texts = [part["why"] for part in [plan["grid"], *plan["args"]]] + [plan["grid"]["local_why"]]
    return texts + [note["message"] for note in plan["diagnostics"]]


@pytest.mark.parametrize("flags", [[], ["--global", "8", "--local", "2"]])
def test_no_reason_keeps_advice_for_the_command_line(agoge, flags):
    for source in KERNELS:
        words = [str(agoge.folder / agoge.write("k.cl", source)), *flags]
        script = [sys.executable, "-c", PLAN_FOR_FORMS, BUILD / "libagoge.so", *words]
        shown = list_texts(json.loads(subprocess.check_output(script)))
        texts = list_texts(agoge.json("args", *words))
        assert any(map(COMMAND_LINE.search, texts))
        for ours, theirs in zip(shown, texts, strict=True):
            assert ours[:4] == theirs[:4] and not COMMAND_LINE.search(ours), theirs


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("[values]\na=run--local with --global.npy", r"run--local with --global\.npy"),
        ("global=8\nlocal=3", "change the local size or the global size"),
    ],
)
def test_the_window_gets_its_own_terms_and_the_users_text(agoge, open_ide, lines, message):
    agoge.write("k.cl", KERNELS[0])
    ide = open_ide(agoge.write("k.agoge", f"[project]\nformat=1\nsource=k.cl\n{lines}\n"))
    ide.expect("Using")
    ide.keys("F5")
    ide.expect(message)
