"""The misconceptions that the grader can name. Each table of `mistakes.toml` is a name here."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Mistake(NamedTuple):
    """A misconception: a few words for the chart, and advice that does not give away the code."""

    label: str
    advice: str


def _made(tables: dict[str, dict[str, str]]) -> dict[str, Mistake]:
    return {name: Mistake(t["label"], " ".join(t["advice"].split())) for name, t in tables.items()}


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8-sig"))
TROUBLES = _made(_TABLES.pop("troubles"))
"""What can keep code from giving a result at all, by the name that reports use."""

BY_NAME = _made(_TABLES)
globals().update(BY_NAME)


def __getattr__(name: str) -> Mistake:
    raise AttributeError(f"mistakes.toml has no table [{name}]")
