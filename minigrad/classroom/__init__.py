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

_HOMES = {
    "cases": ["numbers", "rule_case"],
    "checking": ["check", "hint"],
    "exercise": ["Case", "Exercise", "Mistake"],
    "handout": ["names_in"],
    "marking": ["check_folder"],
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so a student's process starts quickly and holds no checks."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for names in _HOMES.values() for name in names]
