"""Errors carry their facts, advise in Python's terms, and leave the user's text alone."""

import sys

import numpy as np
import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "bindings" / "python"))
import agoge  # noqa: E402

SOURCE = """
kernel void copy(global const float *a, global float *b)
{ b[get_global_id(0)] = a[get_global_id(0)]; }
kernel void scatter(global const int *at, global float *b) { b[at[at[0]] * at[2]] = 1; }
kernel void speak(int n) { printf("%d with --global\\n", n); }
"""
NAMES = [
    "run--local.npy",
    "a with --global (--timeout).npy",
    "with agoge_call_set_local().npy",
    "a; set it with x=fill:VALUE.npy",
    "{}.npy",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wording")
    (folder / "k.cl").write_text(SOURCE)
    (folder / "k.agoge").write_text("[project]\nformat=1\nsource=k.cl\n[step copy]\nkernel=copy\n")
    return folder


@pytest.fixture(scope="module")
def program(folder):
    return agoge.load(folder / "k.cl", device="cpu")


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_file_keeps_its_name(program, folder, name):
    with pytest.raises(agoge.Error) as raised:
        program.copy(folder / name)
    assert name in raised.value.message
    assert (raised.value.argument, raised.value.remedy) == ("a", "value")
    with pytest.raises(agoge.Error) as raised:
        agoge.load(folder / "k.agoge", device="cpu")(a=folder / name)
    assert name in raised.value.message


def test_a_compilers_message_and_printed_text_stay_as_they_are(program, tmp_path):
    assert program.speak(3, global_size=1).printf == "3 with --global\n"
    (tmp_path / "k.cl").write_text("#error build with --device\n")
    with pytest.raises(agoge.Error) as raised:
        agoge.load(tmp_path / "k.cl", device="cpu")
    assert "build with --device" in raised.value.diagnostics[0].message


def test_an_overrun_has_its_argument_and_index(program):
    with pytest.raises(agoge.Error) as foreseen:
        program.copy(np.ones(3, "f4"), global_size=4)
    with pytest.raises(agoge.Error) as caught:
        program.scatter(np.int32([1, 2, 2]), np.ones(4, "f4"), global_size=1)
    for error, argument, index in [(foreseen.value, "a", 3), (caught.value, "b", 4)]:
        facts = (error.status, error.argument, error.index, error.remedy)
        assert facts == ("overrun", argument, index, "size")


def test_a_projects_advice_is_in_the_terms_of_python(folder):
    project = (folder / "k.agoge").read_text() + "global=8\nlocal=3\n"
    (folder / "odd.agoge").write_text(project)
    with pytest.raises(agoge.Error, match="change the local size or the global size$") as raised:
        agoge.load(folder / "odd.agoge", device="cpu")(a=np.ones(8, "f4"))
    assert raised.value.remedy == "local"


@pytest.mark.parametrize(
    ("name", "text", "example"),
    [
        ("t.csv", "day,volt\nMon,1\nTue,3\n", "COLUMN,COLUMN"),
        ("t.json", '{"x": [1, 2], "y": [3, 4]}', "KEY"),
        ("t.itx", "IGOR\nWAVES a\nBEGIN\n1\nEND\nWAVES b\nBEGIN\n1\n2\nEND\n", "WAVE"),
    ],
)
def test_advice_on_columns_names_no_flag(program, tmp_path, name, text, example):
    (tmp_path / name).write_text(text)
    with pytest.raises(agoge.Error) as raised:
        program.copy(tmp_path / name)
    assert f"with the project key columns.NAME={example}" in raised.value.message
    assert "--" not in raised.value.message.replace(str(tmp_path), "")


def test_advice_on_macros_and_headers_names_no_flag(folder, tmp_path, monkeypatch):
    with pytest.raises(agoge.Error) as raised:
        agoge.load(folder / "k.cl", device="cpu", defines={"N": "/*"})
    assert raised.value.message.startswith("'N=/*': a macro must be one line")

    with pytest.raises(agoge.Error, match="^the constants: '1x' is not a name"):
        agoge.load(folder / "k.cl", device="cpu", defines={"1x": 1})

    monkeypatch.chdir(tmp_path)
    (tmp_path / "here.h").write_text("")
    (folder / "includes.cl").write_text('#include "here.h"\n')
    with pytest.raises(agoge.Error) as raised:
        agoge.load(folder / "includes.cl", device="cpu")
    assert "add '.' to the include folders" in raised.value.diagnostics[0].message


def test_a_grid_too_large_to_count_is_refused(program):
    with pytest.raises(agoge.Error, match="the size 1099511627776x1099511627776 is too large"):
        program.speak(3, global_size=(2**40, 2**40))
