"""Export Host Code and Save Binary, from the main menu."""

import subprocess

SOURCE = """kernel void first(global int *x) { x[0] = 1; }
kernel void second(global int *x) { x[0] = 2; }
"""


def choose(ide, mnemonic):
    before = ide.screenshot().crop((1100, 100, 1300, 300))
    ide.keys("F10")
    ide.wait(lambda: ide.screenshot().crop((1100, 100, 1300, 300)) != before)
    ide.keys(mnemonic)


def test_exports_the_text_in_the_editor(agoge, open_ide):
    ide = open_ide(agoge.write("k.cl", SOURCE))
    ide.expect("The kernel is")
    ide.keys("ctrl+a")
    ide.paste(SOURCE.replace("= 1", "= 7"))

    choose(ide, "n")
    ide.answer("Save Binary", "Return", text="compiled")
    ide.expect("Saved the binary compiled.clbin")
    agoge("run", "compiled.clbin", "-k", "first", "x=0", "--expect", "x=7")

    agoge.write("host/main.c", "mine")
    agoge.write("host/notes", "")  # newer GTKs complete a typed folder to its only file
    choose(ide, "h")
    ide.answer("Export Host Code", "Return", text=str(agoge.folder / "host"))
    ide.expect("Replace Files in “host”")
    assert (agoge.folder / "host/main.c").read_text() == "mine"
    ide.answer("Replace Files", "alt+r")
    ide.expect("Exported the host code to host")
    assert subprocess.check_output(["make", "-s", "-C", "host", "run"]).startswith(b"x = 7")

    ide.click(400, 400)
    ide.type("oops ")
    choose(ide, "n")
    ide.answer("Save Binary", "Return", text="broken")
    ide.expect("Could Not Save “broken.clbin”.*does not compile")
