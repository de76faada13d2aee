"""Nothing is lost: saving, closing, changes on disk and a killed IDE."""

import pytest
from conftest import EXAMPLES

KERNEL = "kernel void k(global int *x) { x[0] = 1; }\n"


def append(ide, text):
    ide.keys("ctrl+End")
    ide.type(text)
    ide.wait(lambda: ide.title().startswith("•"))


def editor_text(ide):
    return ide.copy("ctrl+0", "ctrl+a", "ctrl+c")


def test_saving_keeps_the_encoding_and_the_line_ends(agoge, open_ide):
    files = {
        "plain.cl": ("// é\n", "utf-8", "\n"),
        "bom.cl": ("\ufeff// é\r\n//\r\n", "utf-8", "\r\n"),
        "latin.cl": ("// é\r\n", "latin-1", "\r\n"),
        "control.cl": ("// \x81é\n", "latin-1", "\n"),
        "wide.cl": ("\ufeff// é\r\n", "utf-16-le", "\r\n"),
        "old.cl": ("// a\r// b\r", "utf-8", "\r"),
        "mixed.cl": ("// a\r\n// b\n", "utf-8", "\n"),
        "unended.cl": ("// a", "utf-8", "\n"),
    }
    ide = open_ide(
        *(agoge.write(name, text.encode(code)) for name, (text, code, _) in files.items())
    )
    for name, (text, code, newline) in reversed(files.items()):
        ide.wait_for_title(name)
        append(ide, "//+")
        ide.keys("Return", "ctrl+s", "ctrl+w")
        ide.expect(f"Saved {name}")
        assert (agoge.folder / name).read_bytes() == f"{text}//+{newline}".encode(code)


def test_a_character_that_the_encoding_lacks_is_never_dropped(agoge, open_ide):
    ide = open_ide(agoge.write("k.cl", b"// \xe9"))
    ide.keys("ctrl+End")
    ide.paste("λ")
    ide.wait_for_title("• k.cl")
    ide.keys("ctrl+s")
    ide.answer("Could Not Save", "Escape")
    assert (agoge.folder / "k.cl").read_bytes() == b"// \xe9"
    ide.keys("ctrl+s")
    ide.answer("Could Not Save", "alt+u")
    ide.expect("Saved")
    assert (agoge.folder / "k.cl").read_bytes() == "// éλ".encode()


def test_saving_goes_through_a_link_and_keeps_the_mode(agoge, open_ide):
    target = agoge.folder / agoge.write("real.cl", KERNEL)
    target.chmod(0o640)
    (agoge.folder / "link.cl").symlink_to(target)
    ide = open_ide("link.cl")
    append(ide, "//+")
    ide.keys("ctrl+s")
    ide.expect("Saved")
    assert (target.read_text(), target.stat().st_mode & 0o777) == (KERNEL + "//+", 0o640)


def test_unsaved_text_survives_a_kill_but_is_not_taken_from_a_living_ide(agoge, open_ide):
    drafts = agoge.folder / ".state" / "agoge" / "drafts"
    first = open_ide(agoge.write("k.cl", "// é\r\n".encode("latin-1")))
    append(first, "// precious")
    first.wait(lambda: any("precious" in d.read_text() for d in drafts.glob("*/*[0-9a-f]")))
    second = open_ide()
    assert second.title() == "Agoge"
    second.kill()
    first.kill()

    third = open_ide("k.cl")
    third.wait_for_title("• k.cl")
    third.keys("ctrl+s")
    third.expect("Saved")
    assert (agoge.folder / "k.cl").read_bytes() == "// é\r\n// precious".encode("latin-1")
    assert not list(drafts.glob("*/*"))


def test_a_terminated_ide_keeps_a_kernel_that_has_no_file(open_ide):
    first = open_ide()
    first.keys("ctrl+n")
    append(first, "// precious")
    text = editor_text(first)
    first.process.terminate()
    first.process.wait()
    second = open_ide()
    second.wait_for_title("• kernel-1.cl")
    assert editor_text(second) == text and text.endswith("// precious")


def test_a_change_on_disk_is_followed_or_else_asked_about(agoge, open_ide):
    path = agoge.folder / agoge.write("k.cl", KERNEL)
    ide = open_ide("k.cl")
    path.write_text("// theirs\n")
    ide.expect("Reloaded k.cl")
    assert editor_text(ide) == "// theirs\n"

    append(ide, "// mine")
    path.write_text("// theirs again\n")
    ide.expect("k.cl changed on disk")
    ide.keys("ctrl+s")
    ide.answer("Could Not Save", "Escape")
    assert path.read_text() == "// theirs again\n"
    assert editor_text(ide) == "// theirs\n// mine"

    ide.keys("ctrl+s")
    ide.answer("Could Not Save", "alt+o")
    ide.expect("Saved")
    assert path.read_text() == "// theirs\n// mine"
    path.unlink()
    ide.expect("k.cl was deleted")


@pytest.mark.parametrize(("key", "added"), [("alt+s", "//+"), ("alt+d", "")])
def test_closing_asks(agoge, open_ide, key, added):
    ide = open_ide(agoge.write("k.cl", KERNEL))
    append(ide, "//+")
    ide.keys("ctrl+q")
    ide.answer("Save Changes", "Escape")
    assert ide.title() == "• k.cl – Agoge"
    ide.keys("ctrl+q")
    ide.answer("Save Changes", key)
    assert ide.process.wait(120) == 0
    assert (agoge.folder / "k.cl").read_text() == KERNEL + added
    assert open_ide().title() == "Agoge"


def test_an_example_opens_as_a_copy_and_then_is_a_recent_file(agoge, open_ide):
    ide = open_ide()
    ide.keys("Tab", "Tab", "Return")
    ide.wait_for_title("flow.cl")
    original = (EXAMPLES / "flow/flow.cl").read_text()
    append(ide, "//+")
    ide.keys("ctrl+s")
    ide.answer("Save As", "Return", text="mine.cl")
    ide.wait_for_title("mine.cl")
    assert (agoge.folder / "mine.cl").read_text() == original + "//+"
    assert (EXAMPLES / "flow/flow.cl").read_text() == original
    ide.kill()

    ide = open_ide()
    ide.keys("Tab", "Tab", "Return")
    ide.wait_for_title("mine.cl")


def test_a_new_name_opens_empty_and_a_binary_file_is_refused(agoge, open_ide):
    ide = open_ide("<b>new & odd.cl", agoge.write("data.cl", b"\0\1\2"))
    ide.answer("Could Not Open", "Escape")
    ide.expect("It is not text")
    append(ide, "//+")
    ide.keys("ctrl+s")
    ide.expect("Saved")
    assert (agoge.folder / "<b>new & odd.cl").read_text() == "//+"
    assert "markup" not in ide.errors_path.read_text()


def test_without_a_display_it_says_so(agoge, display):
    done = agoge(agoge.write("k.cl", KERNEL), status=4, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    assert "display" in done.stderr
