"""Fixtures that run the built product as a user would."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import desktop
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("AGOGE_BUILD_DIR", ROOT / "build"))
EXAMPLES = ROOT / "examples"

needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")

os.environ.setdefault("XDG_CACHE_HOME", str(BUILD / "test-cache"))

# A suite that is started in the background would pass an ignored SIGINT on to its programs.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The IDE's tests mostly wait, so they come first, while the C tests keep a core busy."""
    items.sort(key=lambda item: "display" not in item.fixturenames)


class Agoge:
    """The `agoge` command, run in a test's own folder."""

    program = BUILD / "agoge"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, status=0, env=None):
        """Runs the command, and checks its exit status unless `status` is None."""
        done = subprocess.run(
            [self.program, *map(str, words)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        if status is not None:
            assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def peak_mib(self, *words, env=None):
        """A child's peak starts at its parent's, so a small process stands in between."""
        meter = (
            "import os, sys; pid = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]);"
            "_, status, usage = os.wait4(pid, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
        )
        command = [sys.executable, "-c", meter, self.program, *words]
        output = subprocess.check_output(command, cwd=self.folder, env=os.environ | (env or {}))
        return int(output.split()[-1]) / 1024

    def write(self, name, content):
        """Writes a file into the test's folder, and returns its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name


@pytest.fixture(scope="session", autouse=True)
def own_folder_for_mpi(tmp_path_factory):
    """Open MPI 4's launchers share a folder, and one that ends removes it under one that starts."""
    os.environ.update(OMPI_MCA_orte_tmpdir_base=str(tmp_path_factory.mktemp("mpi")))


@pytest.fixture(autouse=True)
def same_random_data(request):
    """A module's generator RANDOM starts anew for each test, whichever tests ran before."""
    if generator := getattr(request.module, "RANDOM", None):
        generator.bit_generator.state = np.random.PCG64(5).state


@pytest.fixture
def agoge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{folder}_HOME", str(tmp_path / f".{folder.lower()}"))
    return Agoge(tmp_path)


@pytest.fixture(scope="session")
def display():
    if not (desktop.has_tools() and (BUILD / "agoge-ide").exists()):
        pytest.skip("needs the IDE, Xvfb, xdotool and xclip")
    server = desktop.Display()
    yield server
    server.close()


@pytest.fixture
def open_ide(agoge, display):
    """Starts the IDE in the test's folder, as `agoge FILE...` does."""
    started = []

    def start(*files, **variables):
        started.append(desktop.Ide(agoge.program, display, agoge.folder, *files, **variables))
        return started[-1]

    yield start
    statuses = [ide.process.poll() for ide in started]
    for ide in started:
        ide.kill()
    assert set(statuses) <= {None, 0, -9}, started[0].errors_path.read_text()
