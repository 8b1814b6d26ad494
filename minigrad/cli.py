"""The `minigrad` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from minigrad import __version__
from minigrad.errors import MinigradError, console

# Each module has `configure(parser)`, and `run(arguments)`, which returns the exit status.
COMMANDS = {
    "demo": ("minigrad.demo", "train real models in both styles, and draw what happened"),
    "tutorials": ("minigrad.lessons", "write the lessons into a folder, as notebooks"),
    "run": ("minigrad.run.command", "run a PyTorch or TensorFlow script, unchanged, on minigrad"),
    "exercises": ("minigrad.classroom.cli", "hand out, check and grade the exercises"),
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    console.tolerate_any_sign()
    parser = argparse.ArgumentParser("minigrad", description="An autodiff engine for learning.")
    parser.add_argument("--version", action="version", version=f"minigrad {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary[0].upper() + summary[1:]
        )
        if words[:1] == [name]:  # load only the command that was asked for
            import_module(module).configure(command)
    arguments = parser.parse_args(words or ["--help"])
    try:
        return int(import_module(COMMANDS[arguments.command][0]).run(arguments))
    except (MinigradError, OSError) as error:
        print(f"minigrad: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
