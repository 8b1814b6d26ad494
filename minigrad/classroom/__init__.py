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
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minigrad.classroom import mistakes as mistakes
    from minigrad.classroom.cases import numbers as numbers
    from minigrad.classroom.cases import rule_case as rule_case
    from minigrad.classroom.checking import check as check
    from minigrad.classroom.checking import hint as hint
    from minigrad.classroom.exercise import Case as Case
    from minigrad.classroom.exercise import Exercise as Exercise
    from minigrad.classroom.exercise import Mistake as Mistake
    from minigrad.classroom.handout import names_in as names_in
    from minigrad.classroom.marking import check_folder as check_folder

_HOMES = {
    "Case": "exercise",
    "Exercise": "exercise",
    "Mistake": "exercise",
    "check": "checking",
    "check_folder": "marking",
    "hint": "checking",
    "names_in": "handout",
    "numbers": "cases",
    "rule_case": "cases",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so a student's process starts quickly and holds no checks."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
