"""The one module that reads frames, to name a line or a variable for a person.

`noting_calls` is the exception: the grader marks a "NumPy only" answer by what it sees.
"""

import gc
import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from types import CodeType, FrameType
from typing import Any

import numpy as np

Place = tuple[CodeType, int]
"""A point in the user's code. It is noted at every step, so its line is looked up only to show."""

_PACKAGE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")
_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_PROGRAMS = tuple(_PACKAGE + part for part in ("classroom", "demo", "tutorials"))


@cache
def is_library(filename: str) -> bool:
    """Whether it is NumPy's or ours. The demo, lessons and exercises count as the user's."""
    inside = filename.startswith((_PACKAGE, os.path.join(np.__path__[0], "")))
    return inside and not filename.startswith(_PROGRAMS)


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def place(skip: int = 1) -> Place:
    """Where the user's code called into minigrad, at least `skip` calls back."""
    frame = sys._getframe(skip)
    while is_library(frame.f_code.co_filename) and (outer := frame.f_back):
        frame = outer
    return frame.f_code, frame.f_lasti


def nearest_frame(skip: int, passed_over: Callable[[str], bool]) -> FrameType:
    """The nearest caller whose file is not passed over. Its variables outlast its return."""
    frame = sys._getframe(skip)
    while passed_over(frame.f_code.co_filename) and (outer := frame.f_back):
        frame = outer
    return frame


def line_of(place: Place) -> int | None:
    code, offset = place
    return next((n for start, end, n in code.co_lines() if start <= offset < end), None)


def describe(place: Place) -> str:
    """`file:line`, or the cell and line in a notebook."""
    file, line = place[0].co_filename, line_of(place)
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if cell := shell and shell.compile.format_code_name(file):
        return f"{cell[0]} {cell[1]}, line {line}"
    return f"{os.path.basename(file)}:{line}"


def warn(warning: Warning) -> None:
    """Give a warning that points at the user's code."""
    files = [frame.f_code.co_filename for frame in _outwards(sys._getframe())]
    level = next((level for level, file in enumerate(files, 1) if not is_library(file)), 1)
    warnings.warn(warning, stacklevel=level)


def called_among(package: str, *names: str) -> str | None:
    """Which of a package's functions the user called, if we are inside one."""
    inside = [x for x in _outwards(sys._getframe()) if package in x.f_globals.get("__name__", "")]
    return next((x.f_code.co_name for x in inside[::-1] if x.f_code.co_name in names), None)


def users_variables() -> Iterator[tuple[str, Any]]:
    """The variables of the nearest code outside any library, and of its callers, nearest first."""
    frames = [x for x in _outwards(sys._getframe()) if not is_library(x.f_code.co_filename)]
    own = [frame for frame in frames if not _is_installed(frame.f_code.co_filename)]
    home = (own or frames)[0].f_globals if frames else {}
    for frame in frames:
        if frame.f_globals is home or frame.f_globals.get("__name__") == "__main__":
            yield from list(frame.f_locals.items())
    yield from list(home.items())


def _is_installed(file: str) -> bool:
    return not file.startswith(_PROGRAMS) and (
        file.startswith(_STANDARD_LIBRARY) or "-packages" in file
    )


def locals_up_to(code: CodeType) -> Iterator[tuple[str, Any]]:
    """The module and the variables of each caller, nearest first, as far as a call of `code`."""
    for frame in _outwards(sys._getframe(1)):
        if frame.f_code is code:
            break
        yield frame.f_globals.get("__name__", ""), frame.f_locals


@contextmanager
def noting_calls(packages: Collection[str], called: list[str]) -> Iterator[None]:
    """Name in `called` the first function of these packages that runs in the block.

    The grader's own code and the data sets do not count, nor do imports and garbage collection.
    """

    @cache
    def package(module: object) -> str:
        top, part, *_ = f"{module}.".split(".")
        return top if top in packages and part not in ("classroom", "datasets") else ""

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and (top := package(frame.f_globals.get("__name__"))) and not called:
            inside = takewhile(lambda outer: outer not in callers, _outwards(frame))
            names = [n for x in inside for n in (x.f_code.co_name, x.f_globals.get("__package__"))]
            collectors = [getattr(callback, "__name__", "") for callback in gc.callbacks]
            unasked = {"__del__", "__getattr__", "importlib", "noting_calls", *collectors}
            if unasked.isdisjoint(names):
                called.append(f"{top}'s {frame.f_code.co_qualname.removesuffix('.__init__')}")

    earlier, callers = sys.getprofile(), set(_outwards(sys._getframe(1)))
    sys.setprofile(note if packages else None)
    try:
        yield
    finally:
        sys.setprofile(earlier if callable(earlier) else None)
