"""The library and the package as a user gets them: installed, and then moved."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT
from PIL import Image

HOST = Path(__file__).with_name("host.c")
CLEAN = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("AGOGE_", "PYTHONPATH", "LD_LIBRARY_PATH"))
}
ADD = "import agoge, sys; print(agoge.load(sys.argv[1]).add([1], [2])['c'])"


def output(*command, cwd=None, **env):
    done = subprocess.run(command, cwd=cwd, env=CLEAN | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    (description,) = folder.rglob("agoge.pc")
    description.write_text(description.read_text().replace("prefix=", f"prefix={folder}", 1))
    return folder


@pytest.fixture(scope="module")
def library(root):
    return next(root.rglob("libagoge.so"))


def compile_program(library, compiler, source, program, *flags):
    (description,) = library.parent.rglob("agoge.pc")
    query = ["pkg-config", "--cflags", "--libs", "agoge"]
    found = output(*query, PKG_CONFIG_PATH=str(description.parent)).split()
    strict = ["-Wall", "-Wextra", "-Werror", "-pthread", f"-Wl,-rpath,{library.parent}"]
    output(compiler, *flags, *strict, source, *found, "-o", program)
    return program


@pytest.fixture(scope="module")
def host(root, library):
    return compile_program(library, "cc", HOST, root / "host", "-std=gnu99", "-pedantic")


def test_the_installed_example_adds(root, library):
    source = next(root.rglob("examples/c/add.c"))
    program = compile_program(library, "cc", source, root / "add")
    assert output(program, cwd=source.parent) == "11 22 33\n"


def test_the_installed_example_steps_a_project(root, library):
    source = next(root.rglob("examples/c/step.c"))
    program = compile_program(library, "cc", source, root / "step")
    lines = [line.split() for line in output(program, cwd=source.parent).splitlines()]

    # Jacobi's method for the same equation, after as many sweeps in all.
    u = np.zeros((33, 33))
    for words in lines:
        for _ in range(int(words[2])):
            around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
            u[1:-1, 1:-1] = (around + 1 / 32**2) / 4
        assert float(words[5]) == pytest.approx(u[16, 16], abs=1e-6)
    assert len(lines) == 3
    assert u[16, 16] == pytest.approx(0.07367, abs=1e-4)


def test_the_command_blurs_a_photo_away_from_the_checkout(root, tmp_path):
    Image.new("RGB", (16, 8), (90, 90, 90)).save(tmp_path / "photo.jpg")
    shutil.copy(next(root.rglob("examples/blur.cl")), tmp_path)
    words = ["run", "blur.cl", "in=photo.jpg", "-o", "out=blurred.png"]
    output(next(root.rglob("bin/agoge")), *words, cwd=tmp_path)
    assert Image.open(tmp_path / "blurred.png").getcolors() == [(16 * 8, (90, 90, 90))]


def test_containers_work_away_from_the_checkout(root, library, tmp_path):
    np.savez(tmp_path / "in.npz", a=np.float32([1, 2]))
    command = [next(root.rglob("bin/agoge")), "run", next(root.rglob("examples/add.cl"))]
    output(*command, "a=in.npz", "b=in.npz", "-o", "c=c.h5", cwd=tmp_path)
    output(*command, "a=c.h5", "b=in.npz", "-o", "c=c.npz", cwd=tmp_path)
    assert np.load(tmp_path / "c.npz")["c"].tolist() == [3, 6]
    # Without it, good files would be read all the same.
    assert os.access(library.parent / "agoge" / "agoge-hdf5-trial", os.X_OK)


def test_only_the_api_is_exported(library):
    symbols = output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    headers = "".join(path.read_text() for path in (ROOT / "include/agoge").rglob("*.h"))
    assert "agoge_call_run" in symbols
    assert [name for name in symbols if not name.startswith("agoge_")] == []
    assert [name for name in symbols if f"{name}(" not in headers] == []
    assert "[libagoge.so.0]" in output("readelf", "--dynamic", library)
    assert "<CL/" not in headers


def test_the_headers_have_the_librarys_version(host):
    headers, library = output(host, "versions").split()
    assert headers == library


def test_no_stable_header_brings_in_an_unstable_one():
    headers = [path for path in (ROOT / "include/agoge").glob("*.h") if path.stem != "unstable"]
    assert [path for path in headers if "#include <agoge/unstable" in path.read_text()] == []


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_cpp_can_use_it(root, library):
    program = compile_program(library, "c++", HOST, root / "host++", "-xc++", "-std=c++11")
    assert output(program, "once", LC_ALL="C") == "1.5 1.5\n"


def test_each_thread_may_have_a_session(host):
    assert output(host, "threads") == "1\n2\n3\n4\n"


def test_a_comma_locale_changes_no_value(host, tmp_path):
    definition = tmp_path / "comma.def"
    definition.write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    subprocess.run(["localedef", "-c", "-i", definition, tmp_path / "comma"], capture_output=True)
    if not (tmp_path / "comma" / "LC_NUMERIC").exists():
        pytest.skip("localedef needs the package 'locales'")
    locale = {"LOCPATH": str(tmp_path), "LANG": "C", "LC_ALL": "", "LC_NUMERIC": "comma"}
    assert output(host, "once", **locale) == "1,5 1,5\n"


def test_the_host_keeps_its_signals(host, tmp_path):
    done = subprocess.run([host, "divide"], cwd=tmp_path, env=CLEAN, capture_output=True, text=True)
    assert done.stdout == "SIGINT is ours\n"
    assert done.returncode == -signal.SIGFPE


def test_meson_installs_the_package(root):
    (marker,) = root.rglob("agoge/py.typed")
    path = str(marker.parent.parent)
    bare = ["env", "-i", f"PYTHONPATH={path}", f"XDG_CACHE_HOME={root / 'cache'}", sys.executable]
    assert output(*bare, "-c", ADD, ROOT / "examples/add.cl") == "[3.]\n"


@pytest.mark.skipif("AGOGE_TEST_PIP" not in os.environ, reason="needs PyPI; set AGOGE_TEST_PIP")
def test_pip_installs_the_package(tmp_path):
    output(sys.executable, "-m", "venv", "--system-site-packages", tmp_path)
    output(tmp_path / "bin/pip", "install", ROOT)
    assert output(tmp_path / "bin/python", "-c", ADD, ROOT / "examples/add.cl") == "[3.]\n"
