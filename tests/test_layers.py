"""The shape of the source that docs/architecture.md describes."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = sorted(path for path in (ROOT / "src").rglob("*.[ch]"))

# From the bottom up. A folder includes only itself and those on earlier lines.
LAYERS = [
    "model",
    "protocol device formats cache",
    "source value analyzer worker",
    "project draft capture",
    "reach",
    "infer speed",
    "plan report",
    "view",
    "exec/runner",
    "exec/session",
    "exec/binary",
    "exec",
    "api/job",
    "api/call api",
    "tools/batch tools/bench tools/check tools/debug tools/export tools/igor tools/language",
    "tools/capture tools/profile tools/simulation tools/tune",
]
LEVELS = {folder: level for level, line in enumerate(LAYERS) for folder in line.split()}
FRONT_ENDS = {"cli", "ide", "lsp", "mpi"}


def folder_of(path):
    """The innermost folder around a path under src/ that has a layer or is a front end."""
    around = (str(parent) for parent in Path(path).parents)
    return next(folder for folder in around if folder in LEVELS or folder in FRONT_ENDS)


def list_includes():
    for source in SOURCES:
        for header in re.findall(r'^#include "(.+)"', source.read_text(), re.MULTILINE):
            if (ROOT / "src" / header).exists():
                yield str(source.relative_to(ROOT / "src")), header


def may_include(source, header):
    own, other = folder_of(source), folder_of(header)
    if own == other:
        return True
    if own in FRONT_ENDS or other in FRONT_ENDS:
        return own in FRONT_ENDS and other in FRONT_ENDS
    return LEVELS[other] < LEVELS[own]


def test_includes_run_one_way():
    includes = list(list_includes())
    assert len(includes) > 900
    assert [pair for pair in includes if not may_include(*pair)] == []


def test_the_inside_of_a_job_or_an_executor_stays_in_its_layer():
    def layer_of(path):
        return path.split("/")[0]

    private = [pair for pair in list_includes() if pair[1].endswith("private.h")]
    assert private
    assert [pair for pair in private if layer_of(pair[0]) != layer_of(pair[1])] == []


def test_a_type_name_has_one_meaning():
    definition = r"^(?:\} ([A-Z]\w+);|(?:typedef )?struct _?([A-Z]\w+) \{)"
    files = defaultdict(set)
    for path in [*SOURCES, *(ROOT / "include").rglob("*.h")]:
        for names in re.findall(definition, path.read_text(), re.MULTILINE):
            files["".join(names)].add(str(path.relative_to(ROOT)))
    assert len(files) > 200
    assert {name: where for name, where in files.items() if len(where) > 1} == {}
