"""`minigrad run script.py`: what `python script.py` does, with its imports redirected."""

import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType

from minigrad.errors import frameworks as mistakes
from minigrad.run.imports import redirect
from minigrad.run.pictures import saving_pictures


def configure(parser: ArgumentParser) -> None:
    summary = "save the first backward pass and the first steps in this folder"
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help=summary)
    parser.add_argument("script", help="a Python file that imports torch, tensorflow or keras")
    parser.add_argument("args", nargs=REMAINDER, default=[], help="passed on to the script")


def run(arguments: Namespace) -> int:
    path = Path(arguments.script).absolute()
    if path.suffix == ".ipynb":
        raise mistakes.notebook_run(arguments.script)
    source, script = path.read_bytes(), ModuleType("__main__")
    redirect()
    script.__file__, sys.modules["__main__"] = str(path), script
    sys.argv, sys.path[0] = [arguments.script, *arguments.args], str(path.resolve().parent)
    with saving_pictures(arguments.pictures) if arguments.pictures else nullcontext():
        try:
            exec(compile(source, path, "exec"), vars(script))
        except Exception as error:  # shown as Python shows it, from the script's own first line
            if type(error) is ImportError and (error.name or "").startswith("minigrad."):
                _advise(error)
            trace = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(trace), trace)
            return 1
    return 0


def _advise(error: ImportError) -> None:
    """`from torch.nn import Name` drops the namespace's advice on a name that it lacks."""
    try:
        getattr(sys.modules[str(error.name)], str(error).partition("'")[2].partition("'")[0])
    except AttributeError as advice:
        error.add_note(str(advice))
