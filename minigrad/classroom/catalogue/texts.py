"""Joining each built-in exercise's cases to its words, which are in the TOML files here."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from minigrad.classroom.exercise import Exercise

TEXTS = {
    name: table
    for path in Path(__file__).parent.glob("*.toml")
    for name, table in tomllib.loads(path.read_text("utf-8-sig")).items()
}


def named(name: str, **settings: Any) -> Exercise:
    """The exercise whose words are in the table `name`."""
    hints = [" ".join(hint.split()) for hint in TEXTS[name]["hints"]]
    return Exercise(name=name, cap=0.5, **TEXTS[name] | {"hints": hints}, **settings)


def exercise(**settings: Any) -> Callable[[Any], Exercise]:
    """Make an exercise of a function that has its name, and yields its cases."""
    return lambda cases: named(cases.__name__, cases=cases, **settings)
