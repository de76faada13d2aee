"""tools/install-packages, against stand-ins for dpkg and apt."""

import shutil
import subprocess

import pytest
from conftest import ROOT

PACKAGES = """# build comment
build gcc
build libclang-19-dev

lint clang-tidy
extra make
extra oclgrind optional
recent meson 1.10
"""


@pytest.fixture
def install(tmp_path):
    """Runs a copy of the script, and returns its stderr and the calls of apt-get."""
    if not shutil.which("dpkg"):
        pytest.skip("needs dpkg, to compare versions")
    for folder in ("bin", "data", "tools"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data" / "packages.txt").write_text(PACKAGES)
    script = shutil.copy(ROOT / "tools" / "install-packages", tmp_path / "tools")
    for name in ("bash", "dirname", "dpkg", "env", "readlink"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    calls = tmp_path / "calls"
    calls.touch()

    def install(group, installed=(), available=(), has_lists=True, has_apt=True, status=0):
        programs = {
            "sudo": '"$@"',
            "dpkg-query": f"printf 'installed %s\\n' base {' '.join(installed)}",
            "apt-get": f"echo \"${{@:3}}\" >> '{calls}'",
            "apt-cache": f"[[ ' {' '.join(available)} ' == *\" $2 \"* ]] && "
            f"{{ {str(has_lists).lower()} || [[ -s '{calls}' ]]; }} && echo 'Candidate: 1.9-2'",
        }
        for name, body in programs.items() if has_apt else ():
            (tmp_path / "bin" / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
            (tmp_path / "bin" / name).chmod(0o755)
        env = {"PATH": str(tmp_path / "bin")}
        done = subprocess.run([script, group], env=env, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stderr, calls.read_text().replace(" -y --no-install-recommends", "")

    return install


def test_nothing_happens_when_all_is_there(install):
    assert install("build", installed=["gcc", "libclang-18-dev"]) == ("", "")


def test_only_what_is_missing_in_a_version_that_exists(install):
    _, calls = install("build", installed=["gcc"], available=["libclang-17-dev", "libclang-18-dev"])
    assert calls == "install libclang-18-dev\n"


def test_absent_lists_are_fetched(install):
    _, calls = install("lint", available=["clang-tidy"], has_lists=False)
    assert calls == "update\ninstall clang-tidy\n"


@pytest.mark.parametrize(
    "installed, available, calls",
    [
        ([], ["make", "oclgrind"], "install make oclgrind\n"),
        ([], ["make"], "install make\n"),
        (["make"], ["make"], ""),
    ],
)
def test_an_optional_package_comes_where_it_exists(install, installed, available, calls):
    assert install("extra", installed, available)[1] == calls


@pytest.mark.parametrize("has_lists, calls", [(True, ""), (False, "update\n")])
def test_an_old_release_is_refused_before_anything_is_installed(install, has_lists, calls):
    message, made = install("recent", available=["meson"], has_lists=has_lists, status=4)
    assert "cannot be built on this release: it has meson 1.9, and 1.10 or newer" in message
    assert made == calls


def test_a_release_that_lacks_a_package_is_refused(install):
    message, calls = install("build", available=["gcc"], status=4)
    assert "no libclang-19-dev" in message
    assert calls == "update\n"


def test_other_systems_get_a_list(install):
    message, _ = install("build", has_apt=False)
    assert message.endswith("  gcc\n  libclang-19-dev\n")


@pytest.mark.parametrize(
    "saved, options, groups",
    [
        ("auto", [], "build ide mpi"),
        ("auto", ["-Dide=disabled", "-D", "mpi=disabled"], "build"),
        ("disabled", [], "build mpi"),
        ("disabled", ["-Dide=enabled"], "build ide mpi"),
    ],
)
def test_dev_skips_the_packages_of_disabled_parts(tmp_path, saved, options, groups):
    (tmp_path / "meson.build").write_text("project('empty')")
    (tmp_path / "meson_options.txt").write_text(
        "option('ide', type: 'feature')\noption('mpi', type: 'feature')"
    )
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/install-packages").write_text('#!/bin/sh\necho "$*" > groups\n')
    (tmp_path / "tools/install-packages").chmod(0o755)
    dev = shutil.copy(ROOT / "dev", tmp_path)
    for words in ([f"-Dide={saved}"], options):
        subprocess.run([dev, "setup", *words], cwd=tmp_path, capture_output=True, check=True)
    assert (tmp_path / "groups").read_text() == groups + "\n"
