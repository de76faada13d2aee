"""The cell magic %%agoge, for IPython and Jupyter."""

import argparse
import shlex
import sys
from typing import Any, NoReturn

from ._errors import Error
from ._program import Program, compile


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}\n{self.format_usage().strip()}")


def _read_line(line: str) -> argparse.Namespace:
    parser = _Parser(prog="%%agoge", add_help=False)
    parser.add_argument("name", nargs="?")
    parser.add_argument("-D", "--define", action="append", default=[], metavar="NAME=V")
    parser.add_argument("-I", "--include", action="append", default=[], metavar="DIR")
    parser.add_argument("--device")
    parser.add_argument("--options", action="append", default=[], metavar="FLAGS")
    parser.add_argument("--unchecked", action="store_true")
    parser.add_argument("--as-written", action="store_true")
    try:
        words = shlex.split(line)
    except ValueError as error:
        parser.error(str(error).lower())

    # Build options start with a dash, which argparse would take for another flag.
    while "--options" in words[:-1]:
        place = words.index("--options")
        words[place : place + 2] = [f"--options={words[place + 1]}"]
    flags = parser.parse_args(words)
    if flags.name and not flags.name.isidentifier():
        parser.error(f"'{flags.name}' is not a name for a variable")
    return flags


def _build(flags: argparse.Namespace, cell: str) -> Program:
    pairs = (define.partition("=") for define in flags.define)
    return compile(
        "\n" + cell,  # the magic has the cell's first line
        device=flags.device,
        defines={name: value if equals else None for name, equals, value in pairs},
        include=flags.include,
        options=" ".join(flags.options) or None,
        unchecked=flags.unchecked,
        as_written=flags.as_written,
    )


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext agoge` calls."""

    def agoge(line: str, cell: str) -> None:
        """%%agoge [NAME] [-D NAME=V] [-I DIR] [--device DEVICE] [--options FLAGS]

        Builds the cell as OpenCL C. Each kernel becomes a variable, or with NAME, the program does.
        """
        try:
            flags = _read_line(line)
            program = _build(flags, cell)
        except Error as error:
            # IPython shows these lines in place of a traceback through this package.
            vars(error)["_render_traceback_"] = str(error).splitlines
            raise
        for warning in program.diagnostics:
            print(warning, file=sys.stderr)
        if flags.name:
            shell.push({flags.name: program})
        else:
            shell.push({name: program[name] for name in program})

    shell.register_magic_function(agoge, "cell")


def join_running_shell() -> None:
    """So that `import agoge` is enough. It never imports IPython itself."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell:
        load_ipython_extension(shell)
