"""Running a student's code, and noting what happened. Nothing here knows what is right."""

import io
import random
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from contextvars import Context
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

import minigrad as mg
from minigrad.classroom import drivers, plain
from minigrad.errors import frames

Report = dict[str, Any]
"""JSON data: a "value" and the inputs "after" the call, or a "trouble" and its "detail".

Either may come with what was "printed", and with the name of a "mistake" that was seen in how the
code ran. With "last", no more cases of the exercise follow.
"""

MOST_PRINTED = 1000
ENGINES = ("minigrad", "torch", "tensorflow", "keras", "jax", "autograd")


class _Printed(io.TextIOBase):
    """Keeps the start of what is printed. Printing too much costs no marks."""

    encoding = "utf-8"
    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MOST_PRINTED:
            self.text += text[:MOST_PRINTED]
            if len(self.text) >= MOST_PRINTED:
                self.text = self.text[:MOST_PRINTED] + "\n(the rest is cut)"
        return len(text)

    def reconfigure(self, **settings: Any) -> None:
        """Scripts written on Windows often begin by calling this."""


def _trouble(error: BaseException, file: str) -> Report:
    kinds = {
        NotImplementedError: "not started",
        SyntaxError: "syntax",
        SystemExit: "exit",
        EOFError: "input",
        MemoryError: "memory",
    }
    trouble = next((name for kind, name in kinds.items() if isinstance(error, kind)), "error")
    calls = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in calls if frame.f_code.co_filename == file]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, message = [error.lineno or 0], error.msg
    elif isinstance(error, SyntaxError) and lines:  # in something that the file imports
        trouble = "error"
    kind = type(error).__name__
    detail = f"{kind}: {message[:MOST_PRINTED]}" if message else f"{kind}."
    return {"trouble": trouble, "error": kind, "detail": detail, "line": lines[-1] if lines else 0}


def _observe(action: Callable[[], Report], file: str) -> Report:
    printed = _Printed()
    with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings():
        warnings.simplefilter("default")
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}")
        try:
            # In a context of its own, an open tape or `no_grad` cannot reach in or leak out.
            report = Context().run(action)
        except KeyboardInterrupt:
            raise
        except drivers.Missed as missed:
            report = _trouble(missed, file) | {"mistake": missed.mistake}
            report["detail"] = missed.detail
        except BaseException as error:
            report = _trouble(error, file)
    return report | {"printed": printed.text}


def run_cases(
    target: Any, driver: str, inputs: list[Any], file: str, numpy_only: bool = False
) -> Iterator[Report]:
    """A report on `target` for each of the encoded `inputs`."""

    def run(encoded: Any) -> Report:
        arguments, called = plain.decode(encoded), list[str]()
        try:
            with frames.noting_calls(ENGINES if numpy_only else (), called):
                value = getattr(drivers, driver)(target, **arguments)
                value, clue = value if isinstance(value, drivers.Clued) else (value, None)
                report = {"value": plain.encode(value), "mistake": clue}
        finally:
            if called:
                raise drivers.Missed("ENGINE_CALLED", f"Your code called {called[0]}.")
        return report | {"after": plain.encode(arguments)}

    for encoded in inputs:
        yield _observe(partial(run, encoded), file)


def run_file(
    source: str,
    file: str,
    target: str,
    driver: str,
    inputs: list[Any],
    numpy_only: bool = False,
    earlier: Mapping[str, str] | None = None,
) -> Iterator[Report]:
    """Import `source` as a module, and report on the `target` that it defines.

    `earlier` has the source of each earlier stage by its file name. Their names carry over, as
    from one notebook cell to the next.
    """
    names: dict[str, Any] = {}
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    mg.manual_seed(0)

    def load(source: str, file: str) -> Report:
        module = ModuleType(file.removesuffix(".py"))
        vars(module).update(names, __name__=module.__name__, __file__=file)
        sys.modules[module.__name__] = module  # for later stages, and for dataclasses
        undo.callback(sys.modules.pop, module.__name__, None)
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        names.update(vars(module))
        return {}

    with ExitStack() as undo:
        # An answer may keep the lines with which its author checked it. Here they do nothing.
        classroom = sys.modules["minigrad.classroom"]
        for name in {"check", "check_folder", "hint"} - vars(classroom).keys():
            setattr(classroom, name, lambda *_, **__: "It is being checked.")
            undo.callback(delattr, classroom, name)
        for name, text in [*(earlier or {}).items(), (file, source)]:
            loaded = _observe(partial(load, text, name), name)
            if "trouble" in loaded:
                blame = {"mistake": "EARLIER_STAGE", "trouble": "error", "line": 0}
                blame["detail"] = f"{name} does not load. {loaded['detail']}"
                yield loaded | (blame if name != file else {}) | {"last": True}
                return
        if target in names:
            yield from run_cases(names[target], driver, inputs, file, numpy_only)
        else:
            detail = f"{file} does not define {target}."
            yield {"trouble": "undefined", "detail": detail, "last": True}
