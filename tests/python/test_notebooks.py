"""The cell magic and the pictures of results, in a real IPython shell."""

import base64
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import BUILD
from numpy.testing import assert_array_equal
from PIL import Image

PACKAGE = str(BUILD / "bindings" / "python")
sys.path.insert(0, PACKAGE)
import agoge  # noqa: E402

SCALE = """
kernel void scale(global const float *a, /*out*/ global float *b)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    b[i] = GAIN * a[i];
}"""
RAMP = np.arange(20 * 40, dtype="f4").reshape(20, 40)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    shells = pytest.importorskip("IPython.core.interactiveshell")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    made = shells.InteractiveShell.instance(colors="NoColor")
    made.run_cell("%load_ext agoge").raise_error()
    yield made
    shells.InteractiveShell.clear_instance()


def decode(png):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))))


def to_grey(values, low, high):
    return np.floor(255 * np.clip((values.astype(float) - low) / (high - low), 0, 1) + 0.5)


def test_a_cell_gives_its_kernels_and_their_results_are_pictures(shell):
    shell.push({"a": RAMP})
    shell.run_cell("%%agoge -D GAIN=2 --options -cl-mad-enable" + SCALE).raise_error()
    result = shell.run_cell("scale(a)").result
    assert_array_equal(result["b"], 2 * RAMP)

    shown, _ = shell.display_formatter.format(result)
    picture = decode(shown["image/png"])
    assert picture.shape == (200, 400, 4)
    lightness = picture[::10, ::10, :3] @ [0.2126, 0.7152, 0.0722]
    assert np.all(np.diff(lightness.mean(axis=1)) > 0)
    assert "b float32[20, 40]" in shown["text/html"]
    assert re.search(r">0 <img [^>]*> 1598<", shown["text/html"])
    assert shown["image/png"] in shown["text/html"]


def test_a_name_takes_the_program_and_leaves_other_variables_alone(shell):
    shell.run_cell("scale = 7")
    shell.run_cell("%%agoge filters -DGAIN=2 --options=-cl-mad-enable" + SCALE).raise_error()
    assert shell.run_cell("filters.scale([[1, 2]])['b'].tolist(), scale").result == ([[2, 4]], 7)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", ":5:12: error: .*GAIN"),
        ("--fast", "unrecognized arguments: --fast"),
        ("a.b", "not a name"),
    ],
)
def test_a_mistake_fails_the_cell_with_its_own_line_and_no_traceback(shell, capsys, line, message):
    done = shell.run_cell(f"%%agoge {line}{SCALE}")
    printed = capsys.readouterr().out
    assert isinstance(done.error_in_exec, agoge.Error)
    assert re.search(message, printed)
    assert "Traceback" not in printed
    assert "scale" not in shell.user_ns


def test_importing_is_enough_in_a_shell_and_loads_no_ipython_elsewhere(shell, tmp_path):
    def run(code):
        words = [sys.executable, "-c", f"import sys; sys.path.insert(0, {PACKAGE!r}); {code}"]
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    assert run("import agoge; print('IPython' in sys.modules)") == "False\n"
    inside = "import IPython; s = IPython.InteractiveShell.instance(); s.run_cell('import agoge')"
    assert run(inside + "; print(bool(s.find_cell_magic('agoge')))") == "True\n"


def test_small_results_and_what_is_printed_stay_text(shell):
    source = 'kernel void k(global int *n) { n[0] += 1; printf("<b>hi"); }'
    shown, _ = shell.display_formatter.format(agoge.compile(source)(n=[41], global_size=1))
    assert "image/png" not in shown
    assert "<pre>[42]</pre>" in shown["text/html"]
    assert "&lt;b&gt;hi" in shown["text/html"]


def test_a_project_says_how_its_results_are_shown(tmp_path):
    (tmp_path / "k.cl").write_text(SCALE)
    (tmp_path / "k.agoge").write_text(
        "[project]\nformat=1\nsource=k.cl\ndefine=GAIN=2\nview.b=grey,0:400,over:a,opacity:0.4\n"
    )
    result = agoge.load(tmp_path / "k.agoge")(a=RAMP)
    picture = result.draw("b")
    assert picture.range == (0, 400)
    expected = 0.4 * to_grey(2 * RAMP, 0, 400) + 0.6 * to_grey(RAMP, 0, 799)
    assert np.abs(picture.pixels[::10, ::10, 0] - expected).max() <= 1
    assert_array_equal(result.draw("b", "grey").pixels[::10, ::10, 0], to_grey(RAMP, 0, 799))


def test_arrays_of_any_kind_are_drawn():
    colours = np.random.default_rng(1).integers(0, 256, (20, 40, 3), "u1")
    assert_array_equal(agoge.draw(colours).pixels[::10, ::10, :3], colours)
    assert_array_equal(agoge.draw(RAMP.T, "grey").pixels[::10, ::10, 0], to_grey(RAMP.T, 0, 799))

    assert agoge.draw(RAMP * (3 + 4j)).range == (0, 5 * 799)
    assert agoge.draw(np.dstack([RAMP, -RAMP]), "part:y").range == (-799, 0)
    assert agoge.draw(RAMP - 9, "diverging").range == (-790, 790)
    assert agoge.draw(np.ones((5, 6, 7))).caption == "float64[5, 6, 7], slice z:2"
    assert agoge.draw(RAMP.ravel()).caption == "float32[800], values 0 to 799"
    assert agoge.draw(RAMP.reshape(-1, 2)).caption == "float32[400, 2], x 0 to 798, y 1 to 799"
    for array, view, message in [(RAMP, "fier", "did you mean 'fire'"), ([], "", "empty")]:
        with pytest.raises(agoge.Error, match=message):
            agoge.draw(array, view)
