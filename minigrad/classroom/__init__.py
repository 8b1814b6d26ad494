"""Exercises, and a grader that names the misconception behind a wrong answer.

An answer goes through four steps:

1. `catalogue/` makes each exercise's cases: inputs, the right value, and the values that known
   mistakes would give.
2. `attempt.py` calls the student's code on the inputs. `supervisor.py` has that done in another
   process, which sees nothing but the inputs.
3. `judge.py` turns the values that came back into a mark and a diagnosis.
4. `feedback.py` puts that into words.
"""

from importlib import import_module
from typing import Any

from minigrad.classroom.cases import numbers, rule_case
from minigrad.classroom.exercise import Case, Exercise, Mistake

_HOMES = {"check": "checking", "check_folder": "marking", "hint": "checking", "names_in": "handout"}
__all__ = ["Case", "Exercise", "Mistake", "numbers", "rule_case"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    """What needs the catalogue loads on first use, so that a student's process holds no checks."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
