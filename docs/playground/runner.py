"""The playground's Python side. It runs or checks one file, and sends the page what came of it.

A message is a kind, a text, and then a line of the learner's file or the name of a picture.
"""

import ast
import io
import json
import linecache
import re
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from contextvars import Context
from pathlib import Path
from types import ModuleType
from typing import Any

import minigrad as mg
from minigrad.core.tensor import Record
from minigrad.run.pictures import making_pictures
from minigrad.viz import picture, style

Send = Callable[..., None]

MOST_PRINTED, END_KEPT, MOST_WARNINGS, MOST_FILES = 20_000, 1_000, 10, 6
TABS = {"graph.svg": "Graph", "backward.html": "Replay", "loop.html": "Training loop"}
NOTES = {  # by how an error starts
    "No module named": "The playground has NumPy and minigrad, and can't install anything else.",
    "Drawing needs Graphviz": "In the playground, save it as .svg instead.",
}


class Output(io.TextIOBase):
    """Sends the start of what is printed at once, and keeps the end of the rest for `close`."""

    encoding = "utf-8"

    def __init__(self, send: Send) -> None:
        self.send, self.room, self.end = send, MOST_PRINTED, ""

    def write(self, text: str) -> int:
        start, rest = text[: self.room], text[self.room :]
        self.room -= len(start)
        if start:
            self.send("printed", start)
        if rest and not self.end:
            self.send("note", f"Only the first {MOST_PRINTED:,} characters and the end are shown.")
        self.end = (self.end + rest)[-END_KEPT:]
        return len(text)

    def close(self) -> None:
        if self.end and not self.closed:
            self.send("printed", self.end)
        super().close()

    def reconfigure(self, **settings: Any) -> None:
        """Scripts written on Windows often begin by calling this."""


class NoInput(io.TextIOBase):
    def readline(self, size: int = -1) -> str:
        raise EOFError("The playground has no input(). Write the value in your code.")


def free_in_turn(record: Record, waiting: list[Any] = []) -> None:  # noqa: B006
    """Let go of a record's parents in a loop. Python would recurse, past the browser's stack."""
    waiting.append(getattr(record, "edges", ()))
    record.edges = ()
    if len(waiting) == 1:  # otherwise we are inside the loop below
        waiting.insert(0, None)
        while len(waiting) > 1:
            waiting.pop()
        waiting.clear()


def start(lay_out: Callable[[str, str], str]) -> None:
    def to_svg(dot: str, engine: str = "dot") -> str:
        # This Graphviz has no fonts to measure, but knows the widths of two that match ours.
        svg = lay_out(dot.replace(style.SANS, "Helvetica").replace(style.MONO, "Courier"), engine)
        svg = re.sub(r'(?<= font-family=")Helvetica[^"<]*', style.SANS, svg)
        return re.sub(r'(?<= font-family=")Courier[^"<]*', style.MONO, svg)

    picture.to_svg = to_svg
    Record.__del__ = free_in_turn
    sys.stdin = NoInput()
    mg.redirect()


def work(request: str, send: Send) -> None:
    """Do a job: "run" or "check" its `file`, which is among its `files`."""
    job = json.loads(request)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in job["files"].items():
            Path(name).write_text(text, "utf-8")
        linecache.clearcache()
        try:
            # In a context of its own, an open tape or `no_grad` ends with the job.
            Context().run(
                check if job["action"] == "check" else run, job["file"], job["files"], send
            )
        finally:
            for name in job["files"]:
                sys.modules.pop(Path(name).stem, None)


def check(file: str, files: dict[str, str], send: Send) -> None:
    from minigrad.classroom.checking import check_file

    result = check_file(file, files)
    words = str(result).replace(f"minigrad exercises hint {result.exercise.name}", "see the task")
    words = words.replace(f" The task is at the top of {file}.", "")
    send("right" if result else "feedback", words, 0 if result else result.findings[0].line)


def run(file: str, files: dict[str, str], send: Send) -> None:
    def show(name: str, make: Callable[[], Any]) -> None:
        tab = TABS.get(name, name)
        try:
            made = make()
            send("picture", made.html() if hasattr(made, "html") else made._repr_svg_(), tab)
        except Exception as problem:
            send("note", f"{tab}: no picture. {problem}")

    try:
        with reporting(file, send), making_pictures(show):
            value = execute(file, files[file])
            if isinstance(
                value, picture.Picture | mg.viz.Replay | mg.viz.LoopPage | mg.viz.History
            ):
                show("Yours", lambda: value)
            elif not isinstance(value, Path | None):  # `save` returns a path, which gets a tab
                print(repr(value))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            send("error", *explained(error, file, files))
    saved = [path for path in sorted(Path().rglob("*")) if path.suffix in (".svg", ".html")]
    for path in list(filter(Path.is_file, saved))[:MOST_FILES]:
        send("picture", path.read_text("utf-8", "replace"), str(path))


def execute(file: str, source: str) -> Any:
    """Run it as a script. As in a notebook, an expression at the end gives a value to show."""
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__, sys.argv = file, [file]
    tree = ast.parse(source, file)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, file, "exec"), vars(script))
    return last and eval(compile(ast.Expression(last.value), file, "eval"), vars(script))


@contextmanager
def reporting(file: str, send: Send) -> Iterator[None]:
    """Send what the block prints, and its first few warnings."""
    room = iter(range(MOST_WARNINGS))

    def warn(message: Warning, category: type, filename: str, line: int, *_: Any) -> None:
        if next(room, None) is not None:
            send("warning", f"{category.__name__}: {message}"[:4_000], line * (filename == file))

    with Output(send) as out, redirect_stdout(out), redirect_stderr(out), warnings.catch_warnings():
        warnings.showwarning = warn
        yield


def explained(error: BaseException, file: str, files: dict[str, str]) -> tuple[str, int]:
    """Python's traceback with only the learner's own calls, and the line to look at."""
    for opening in filter(str(error).startswith, NOTES):
        error.add_note(NOTES[opening])
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [call for call in report.stack if call.filename in files]
    lines = [call.lineno for call in report.stack if call.filename == file]
    if isinstance(error, SyntaxError) and error.filename == file:
        lines.append(error.lineno)
    what, where = "".join(report.format_exception_only()), "".join(report.stack.format())
    return f"{what[:4_000]}\n{where[-4_000:]}".rstrip(), (lines or [0])[-1] or 0
