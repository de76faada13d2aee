"""`agoge lsp`: with a bare client for the protocol's corners, and with Neovim."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from lsp_client import Client, frame, position, span

SOURCE = """\
/* 😀 */ float twice(float é) { return 2 * é; }
kernel void pairs(global const float *in, global float *out, float gain)
{
    size_t i = get_global_id(0);
    /* é😀 */ out[2 * i + 1] = clamp(twice(in[i]), 0.0f, gain);
}
kernel void other(/*size: 7*/ global int *out) { out[0] = printf("ran\\n"); }
"""
PROJECT = "[project]\nformat=1\nsource=k.cl\n"


@pytest.fixture
def start(agoge):
    clients = []

    def start(params=None, **env):
        clients.append(Client(agoge.program, agoge.folder, **env))
        if params is not None:
            assert clients[-1].request("initialize", params)["result"]["capabilities"]
        return clients[-1]

    yield start
    for client in clients:
        client.process.stdin.close()
        assert client.process.wait(timeout=60) in (0, 1)


@pytest.fixture
def uri(agoge):
    return (agoge.folder / "k.cl").as_uri()


@pytest.mark.parametrize("mark, end", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_positions_are_in_utf16(start, uri, mark, end):
    client, text = start({}), mark + SOURCE.replace("\n", end)
    assert client.open(uri, text) == []
    found = client.ask("definition", uri, position(text, "twice(in"))
    assert found == {"uri": uri, "range": span(text, "twice(f", 5)}
    assert client.ask("definition", uri, position(text, "é; }"))["range"] == span(text, "é)", 1)

    change = {"range": span(text, "gain);", 4), "text": "/*😀*/lost"}
    client.tell("didChange", uri, {"contentChanges": [change]}, version=2)
    (problem,) = client.diagnostics()
    assert problem["range"] == span(text.replace("gain);", "/*😀*/lost);"), "lost", 4)
    assert (problem["severity"], "'lost'" in problem["message"]) == (1, True)

    client.tell("didChange", uri, {"contentChanges": [{"text": text}]}, version=3)
    assert client.diagnostics() == []


def test_completion_signatures_and_symbols(start, uri):
    client = start({})
    client.open(uri, SOURCE)
    items = client.ask("completion", uri, position(SOURCE, "al_id"))["items"]
    assert {"get_global_id", "get_global_size"} <= {item["label"] for item in items}
    assert all(item["label"].lower().startswith("get_glob") for item in items)

    form = client.ask("signatureHelp", uri, position(SOURCE, "in[i]"))["signatures"][0]
    assert (form["label"], form["parameters"]) == ("float twice(float é)", [{"label": "float é"}])
    symbols = client.ask("documentSymbol", uri)
    assert [symbol["name"] for symbol in symbols] == ["twice", "pairs", "other"]
    assert symbols[0]["location"]["range"]["start"] == position(SOURCE, "float twice")
    for method in ("hover", "definition", "signatureHelp"):
        assert client.ask(method, uri, {"line": 2**40, "character": 2**40}) is None


def test_hover_gives_the_planned_size(agoge, start, uri):
    agoge.write("any.agoge", PROJECT + "kernel=pairs\noutput.out=o.npy\n[values]\nin=iota:50\n")
    client = start({})
    client.open(uri, SOURCE)
    assert "Size 100 (" in client.hover(uri, SOURCE, "out[2")
    assert "Size 50 (given" in client.hover(uri, SOURCE, "in, global")
    assert "Size 7 (" in client.hover(uri, SOURCE, "out[0")
    assert re.search(r"Value \S+ \(made up\)", client.hover(uri, SOURCE, "gain);"))
    assert client.hover(uri, SOURCE, "é; }") == "float é"
    assert not Path("o.npy").exists()

    agoge.write("k.agoge", PROJECT + "[values]\nin=iota:8\ngain=1\n[step s]\nkernel=pairs\n")
    assert "Size 16 (" in client.hover(uri, SOURCE, "out[2")
    assert "Size 7 (" in client.hover(uri, SOURCE, "out[0")
    agoge.write("k.agoge", PROJECT + "kernel=pairs\n[values]\nin=absent.npy\n")
    assert re.search("Not planned: .*absent.npy", client.hover(uri, SOURCE, "out[2"))


def test_hover_launches_nothing(start, uri):
    client = start({})
    text = "kernel void spin(/*size: 3*/ volatile global int *a) { for (;;) a[0]++; }"
    client.open(uri, text)
    assert "Size 3 (" in client.hover(uri, text, "a[0]")


def test_headers_in_a_folder_that_needs_escapes(agoge, start):
    folder, header = agoge.folder / "a b#é%41", "/* é */ int one(void) { return 1; }\n"
    agoge.write(folder / "h.h", header.encode("latin-1"))
    uri, text = (folder / "k.cl").as_uri(), '#include "h.h"\nint two(void) { return one(); }'
    client = start({})
    assert client.open(uri, text) == []
    found = client.ask("definition", uri.replace("%C3%A9", "%c3%a9"), position(text, "one"))
    assert found == {"uri": (folder / "h.h").as_uri(), "range": span(header, "one", 3)}

    agoge.write(folder / "h.h", "int one(void) { return none; }\n")
    client.tell("didSave", (folder / "h.h").as_uri())
    (problem,) = client.diagnostics()
    assert (problem["range"]["start"]["line"], "'none'" in problem["message"]) == (0, True)
    client.tell("didClose", uri)
    assert client.diagnostics() == []

    (problem,) = client.open("untitled:1", '\n#include "absent.h"\n')
    assert (problem["range"]["start"]["line"], "absent.h" in problem["message"]) == (1, True)


def test_settings_come_from_the_client_and_the_project(agoge, start, uri):
    agoge.write("root/inc/h.h", "#define C 1\n")
    text = "#include <h.h>\nconstant int sum = A + B + C;\n"
    options = {"define": ["A=1"], "include": "inc", "defines": []}
    client = start({"rootUri": (agoge.folder / "root").as_uri(), "initializationOptions": options})
    assert "'defines'" in client.notes[0]["params"]["message"]
    (problem,) = client.open(uri, text)
    assert "'B'" in problem["message"]

    agoge.write("k.agoge", PROJECT + "define[cpu]=B=2\ndefine[gpu]=B=3\n")
    assert client.open(uri, text) == []
    agoge.write("k.agoge", PROJECT + "defin=B=2\n")
    assert "k.agoge:4" in client.open(uri, text)[0]["message"]


def test_the_source_of_a_step_gets_the_settings_of_its_project(agoge, start, uri):
    project = "[project]\nformat=1\nsource=main.cl\ndefine=B=2\n[step s]\nsource=k.cl\nkernel=k\n"
    agoge.write("p.agoge", project)
    assert start({}).open(uri, "constant int b = B;\n") == []


def test_malformed_messages_are_answered_and_survived(start, uri):
    client = start({})
    for data, code in [
        (frame(b"{"), -32700),
        (frame(b""), -32700),
        (frame(b"[" * 100_000), -32700),
        (frame(b"['\\ud800']"), -32700),
        (frame(b"[1]"), -32600),
        (frame(b'{"id": 1}'), -32600),
        (frame(b'{"id": {}, "method": "shutdown"}'), -32600),
        (frame(b'{"id": 1, "method": "\xff\\ud800"}'), -32601),
        (frame(b'{"id": 1, "method": "textDocument/hover", "params": 3}'), -32602),
        (b"Content-Length: -1\r\n\r\n{}", -32700),
        (b"Content-Length: 99999999999\r\n\r\n", -32700),
        (b"\0noise" * 50_000 + b"\r\n\r\n", -32700),
        (b"Content-Length: 3\r\n\r\n" + b'{"too": "short"}', -32700),
    ]:
        client.write(data)
        assert client.receive()["error"]["code"] == code, data[:60]
        assert client.request("unknown")["error"]["code"] == -32601

    for method in ("didOpen", "didChange", "didClose", "unknown"):
        client.tell(method, 5, {"contentChanges": [1]})
    text = "/* \ud800\0\x1f */ int f(void) { return x; }"
    assert client.open(uri, text)[0]["range"]["start"]["character"] == text.index("x")
    client.tell("didChange", uri, {"contentChanges": [{"range": 1, "text": ""}]})
    assert "open the file again" in client.receive("window/showMessage")["params"]["message"]

    body = b'{"id": "\\u001f", "method": "shutdown"}'
    for byte in b"content-length:%d\nContent-Type: x\n\n%s" % (len(body), body):
        client.write(bytes([byte]))
    assert client.receive() == {"jsonrpc": "2.0", "id": "\x1f", "result": None}


@pytest.mark.parametrize("shuts_down", [True, False])
def test_life_cycle(start, uri, shuts_down):
    client = start()
    assert client.request("shutdown")["error"]["code"] == -32002
    client.request("initialize", {})
    assert client.request("initialize", {})["error"]["code"] == -32600
    client.open(uri, SOURCE)
    tasks = Path(f"/proc/{client.process.pid}/task").glob("*/children")
    helpers = [pid for task in tasks for pid in task.read_text().split()]
    if shuts_down:
        assert client.request("shutdown")["result"] is None
        assert client.request("textDocument/hover")["error"]["code"] == -32600
    client.send(method="exit")
    assert client.process.wait(timeout=60) == (0 if shuts_down else 1)
    assert [pid for pid in helpers if Path("/proc", pid).exists()] == []


def test_it_needs_no_driver(agoge, start, uri):
    client = start({}, OCL_ICD_VENDORS=str(agoge.folder))
    assert client.open(uri, SOURCE) == []
    assert "Size 7 (" in client.hover(uri, SOURCE, "out[0")


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_with_the_lines_of_the_manual(agoge):
    manual = (ROOT / "docs/editors.md").read_text()
    agoge.write("init.lua", re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1])
    agoge.write("é 1/k.cl", SOURCE.replace("\n", "\r\n"))
    agoge.write("é 1/k.agoge", PROJECT + "kernel=pairs\n[values]\nin=iota:50\n")
    shutil.copy(Path(__file__).with_name("neovim.lua"), ".")
    env = {f"XDG_{name}_HOME": str(agoge.folder) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    env["PATH"] = f"{agoge.program.parent}:{os.environ['PATH']}"
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "é 1/k.cl", "-S", "neovim.lua"]
    subprocess.run([*command, "+qa!"], env=os.environ | env, check=True, timeout=300)

    seen = json.loads(Path("seen.json").read_text())
    assert "Size 100 (" in seen["hover"]
    assert seen["definition"] == "twice"
    assert seen["parameter"] == "float é"
    assert seen["symbols"] == ["twice", "pairs", "other"]
    assert seen["underlined"] == "gai"
    assert seen["completion"] == "gain"
