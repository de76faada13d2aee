"""Follows docs/tutorial.md: saves its listings, runs its commands, and compares their output."""

import os
import re
import subprocess

from conftest import BUILD, EXAMPLES, ROOT, needs_oclgrind

TEXT = (ROOT / "docs" / "tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL)


def matches(shown, output):
    pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
    return re.fullmatch(pattern, output.strip(), re.DOTALL) is not None


@needs_oclgrind
def test_the_commands_print_what_is_shown(agoge):
    os.symlink(EXAMPLES, "examples")
    environment = {**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}
    n_run = 0

    for language, block in BLOCKS:
        if language != "console":
            agoge.write(block.split()[1], block)
            continue
        for exchange in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, shown = exchange.split("\n", 1)
            done = subprocess.run(
                ["sh", "-c", command],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=600,
                check=False,
            )
            assert done.returncode == 0, f"$ {command}\n{done.stdout}"
            assert matches(shown, done.stdout), f"$ {command}\n{done.stdout}"
            n_run += 1

    assert n_run == TEXT.count("\n$ ") > 0
