"""Checking one function or class in this process, as from a notebook.

Nothing here imports what starts or watches processes, so it also runs in a browser.
"""

import inspect
import linecache
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from minigrad.classroom import attempt, handout, plain
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import Exercise, cases_of
from minigrad.classroom.feedback import WIDTH, Result, hint_command
from minigrad.classroom.judge import judge
from minigrad.classroom.selection import pick
from minigrad.errors import classroom as refusals


def check(
    answer: Callable[..., Any], name: str | None = None, *, seed: int | None = None
) -> Result:
    """Check a function or a class here and now, as from a notebook cell. There is no time limit.

    >>> def slope(f, x, h):
    ...     return (f(x + h) - f(x)) / h
    >>> check(slope).status
    'One-sided difference'

    Args:
        answer: Your function or class.
        name: The exercise. It can be left out if only one exercise uses the name of `answer`.
        seed: Chooses the inputs. By default it is that of the handout in the current folder, or 0.
    """
    if not callable(answer):
        raise refusals.not_callable(answer)
    here = handout.read(Path())
    available, seed = EXERCISES | here.exercises, valid_seed(here.seed if seed is None else seed)
    called = getattr(answer, "__name__", "answer")
    fitting = pick(available, [name] if name else [])
    if not name or len(fitting) > 1:
        fitting = [exercise for exercise in fitting if exercise.target == called]
    if len(fitting) != 1:
        raise refusals.which_exercise(called, [exercise.name for exercise in fitting])
    (exercise,) = fitting

    functions = [answer, *(vars(answer).values() if inspect.isclass(answer) else [])]
    file = next((f.__code__.co_filename for f in functions if inspect.isfunction(f)), "")
    inputs = inputs_of(exercise, seed)
    depth = sys.getrecursionlimit()
    try:
        sys.setrecursionlimit(min(depth, 1000))  # notebooks raise it, but grading does not
        driver = exercise.driver.__name__
        reports = list(attempt.run_cases(answer, driver, inputs, file, exercise.numpy_only))
    finally:
        sys.setrecursionlimit(depth)
    source = "".join(linecache.getlines(file))
    return result_of(exercise, source, seed, reports)


def check_file(file: str, files: Mapping[str, str]) -> Result:
    """Check a built-in exercise's file as grading does, but in this process.

    `files` has its text, and that of its earlier stages, by name.
    """
    (exercise,) = pick(EXERCISES, [file])
    reports = list(attempt.run_file(**job(exercise, files[file], 0, files)))
    return result_of(exercise, files[file], 0, reports)


def hint(name: str, step: int = 1) -> None:
    """Print an exercise's first hint, or the first `step` of them."""
    available = EXERCISES | handout.read(Path(name).parent).exercises
    for exercise in pick(available, [name]):
        count = len(exercise.hints)
        for number, text in enumerate(exercise.hints[:step], 1):
            print(textwrap.fill(f"Hint {number} of {count}: {text}", WIDTH, subsequent_indent="  "))
        if step < count:
            print("For the next:", hint_command(name, step + 1))
        elif not count:
            print(f"{exercise.name} has no hints.")


def job(
    exercise: Exercise, source: str, seed: int, files: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """All that the student's process is told about an exercise."""
    return {
        "source": source,
        "file": exercise.file,
        "target": exercise.target,
        "driver": exercise.driver.__name__,
        "inputs": inputs_of(exercise, seed),
        "numpy_only": exercise.numpy_only,
        "earlier": {stage.file: (files or {}).get(stage.file, "") for stage in exercise.after},
    }


@cache
def inputs_of(exercise: Exercise, seed: int) -> list[Any]:
    return [plain.encode(dict(case.inputs)) for case in cases_of(exercise, seed)]


def result_of(
    exercise: Exercise, source: str, seed: int, reports: Sequence[attempt.Report]
) -> Result:
    return Result(exercise, *judge(exercise, cases_of(exercise, seed), reports), source)


def valid_seed(seed: object) -> int:
    if not isinstance(seed, int) or seed < 0:
        raise refusals.bad_seed(seed)
    return seed
