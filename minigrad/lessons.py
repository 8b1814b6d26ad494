"""Getting a lesson to its reader: as a notebook (`minigrad tutorials`), or in a terminal.

A lesson is one Python file in the percent format, where `# %%` starts a cell. It calls `narrate`,
`show`, `new_axes` and `on_purpose`, so that the same lines suit both places.
"""

import argparse
import itertools
import linecache
import os
import re
import shutil
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any

import jupytext
from matplotlib.axes import Axes

from minigrad import viz
from minigrad.errors import ArgumentError, MinigradError, MinigradWarning
from minigrad.viz.charts import chart

PICTURES = Path("minigrad-pictures")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_reading: Path | None = None  # the lesson that is being narrated


def sources() -> list[Path]:
    """The lessons in order. A wheel holds them inside the package, and a checkout beside it."""
    inside = Path(__file__).with_name("tutorials")
    folder = inside if inside.is_dir() else inside.parent.with_name("tutorials")
    return sorted(folder.glob("[0-9][0-9]_*.py"))


def notebook(source: Path) -> Any:
    """A lesson as a notebook that has not been run."""
    form = {"extension": ".py", "format_name": "percent", "comment_magics": False}
    book = jupytext.reads(source.read_text("utf-8-sig"), form)
    book.metadata = {"kernelspec": dict(_KERNEL)}
    return book


def _create(path: Path, content: bytes) -> bool:
    """Write a new file. If the name is taken, change nothing and return False."""
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # or the next run would keep half a file, as if it were someone's work
        raise
    return True


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="where to write them; no file is ever overwritten"
    )


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.folder.expanduser()
    if folder.is_file():
        raise ArgumentError(f"{folder} is a file. Name a folder to write the lessons into.")
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources():
        path = folder / f"{source.stem}.ipynb"
        is_new = _create(path, jupytext.writes(notebook(source), "ipynb").encode())
        print(f"wrote {path.name}" if is_new else f"kept  {path.name}, which was already there")
    print(f"\nThe lessons are in {folder.resolve()}")
    print("Open them in Jupyter or VS Code. For a fresh copy of one, rename it and run this again.")
    return 0


def _in_notebook() -> bool:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel")


def cells(source: Path) -> Iterator[tuple[str, CodeType | None]]:
    """The text of each cell, and unless it is prose, its code with the file's own line numbers."""
    text, place = source.read_text("utf-8-sig"), 0
    for cell in notebook(source).cells:
        code = None
        if cell.cell_type == "code":
            place = text.index(cell.source, place)
            code = compile("\n" * text.count("\n", 0, place) + cell.source, source, "exec")
            place += len(cell.source)
        yield cell.source, code


def _as_plain_text(markdown: str) -> str:
    width, blocks = min(shutil.get_terminal_size().columns, 100) - 1, []
    for block in re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", markdown).split("\n\n"):
        if heading := re.fullmatch(r"(#+) (.*)", block):
            block = f"\n{heading[2]}\n" + ("=" if heading[1] == "#" else "-") * len(heading[2])
        elif not block.startswith(("|", "    ")):  # tables and commands keep their shape
            indent = "  " * block.startswith("- ")
            wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_on_hyphens=False)
            items = re.split(r"\n(?=- )", block)
            block = "\n".join(wrapper.fill(" ".join(item.split())) for item in items)
        blocks.append(block)
    return "\n\n".join(blocks)


def _is_lesson(file: str) -> bool:
    """Whether a script calls `narrate` itself. One that only imports a lesson is left to run."""
    return any(re.match(r"\s*(\w+\.)*narrate\(\)", line) for line in linecache.getlines(file))


def narrate() -> None:
    """In a script, print each cell's prose or code, and run it.

    Python would skip the prose, which is all comments. So this call takes over the script, goes
    through it cell by cell, and exits. With `--pause`, it waits after each call for a prediction.

    In a notebook, it only lets a cell that holds one `minigrad ...` command run.
    """
    global _reading
    script = vars(sys.modules["__main__"])
    if _in_notebook():
        alias = f'minigrad "{sys.executable}" -m minigrad'.replace("%", "%%")
        sys.modules["IPython"].get_ipython().run_line_magic("alias", alias)
    if _reading or _in_notebook() or not _is_lesson(script.get("__file__", "")):
        return
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)
    _reading, asked = Path(script["__file__"]), False
    try:
        for text, code in cells(_reading):
            if code is None:
                print(_as_plain_text(text), end="\n\n")
                asked = "**Predict.**" in text
                continue
            print(textwrap.indent(text, "  | ", lambda line: True), end="\n\n")
            if asked and "--pause" in sys.argv[1:]:
                print("Make your prediction, then press Enter.")
                sys.stdin.readline()
            asked = False
            exec(code, script)
            print()
    except BrokenPipeError:  # the reader has quit a pager, such as `less`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        _reading = None
    raise SystemExit


def new_axes(x_label: str, y_label: str, **settings: Any) -> Axes:
    """Empty matplotlib axes to plot on and `show`. They never open a window."""
    axes: Axes = chart(6.6, 3.8).add_subplot(xlabel=x_label, ylabel=y_label, **settings)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def show(picture: Any, name: str) -> None:
    """Display a picture in a notebook. Anywhere else, print its text, save it and say where.

    Args:
        picture: Any of minigrad's pictures, charts and pages, or axes from `new_axes`.
        name: The file's name, without an ending. It goes under `minigrad-pictures`.
    """
    as_text = None if isinstance(picture, Axes) else picture
    if isinstance(picture, Axes):
        what = " against ".join(filter(None, [picture.get_ylabel(), picture.get_xlabel()]))
        labels = picture.get_legend_handles_labels()[1]
        words = [f"A chart of {what}", picture.get_title(), ", ".join(labels)]
        vars(picture.figure)["description"] = ": ".join(filter(None, words))
        if labels:
            picture.figure.legend(loc="outside lower center", ncols=4, frameon=False)
        picture = picture.figure
    if _in_notebook():
        sys.modules["IPython.display"].display(picture)
        return
    if as_text is not None:
        print(as_text, end="\n\n")
    is_page = isinstance(picture, viz.Replay | viz.History | viz.LoopPage)
    with tempfile.TemporaryDirectory() as scratch:
        draft = picture.save(Path(scratch, name + (".html" if is_page else ".png")))
        try:
            path = _keep(draft, PICTURES / (_reading.stem if _reading else ""))
        except OSError as error:
            print(f"[The picture was not saved: {error}]")
        else:
            print(f"[{'Step through it in a browser' if is_page else 'Picture'}: {path}]")


def _keep(draft: Path, folder: Path) -> Path:
    """Copy a picture into a folder, unless it is there. A changed picture gets a new number."""
    content, path, numbers = draft.read_bytes(), folder / draft.name, itertools.count(2)
    folder.mkdir(parents=True, exist_ok=True)
    while not (_create(path, content) or (path.is_file() and path.read_bytes() == content)):
        path = path.with_stem(f"{draft.stem}-{next(numbers)}")
    return path


@contextmanager
def on_purpose() -> Iterator[None]:
    """Make a mistake on purpose: print minigrad's error, or one warning of each kind, and go on.

    >>> import minigrad as mg
    >>> with on_purpose():
    ...     mg.tensor(3.0).backward()  # doctest: +ELLIPSIS
    RecordingError: There is nothing to go backward through...
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MinigradWarning)
        try:
            yield
        except MinigradError as error:
            complaints: list[Any] = [error]
        else:
            complaints = [warning.message for warning in caught]
    for kind, complaint in {type(each): each for each in reversed(complaints)}.items():
        print(f"{kind.__name__}: {complaint}")
