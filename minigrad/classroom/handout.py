"""The folder that students work in.

`handout.json` records which exercises it has, their weights, and the seed. It also holds the cases
of a teacher's own exercises, as plain values, so students can check those without the teacher's
code. Grading reads the teacher's copy of it, and never a student's.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import cleandoc
from itertools import count
from pathlib import Path
from typing import Any

from minigrad.classroom import drivers, plain
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import Case, Exercise, Mistake, cases_of
from minigrad.classroom.outputs import write_together
from minigrad.errors import classroom as refusals

RECORD = "handout.json"
FURNITURE = (RECORD, "test_exercises.py")
_FIELDS = ("name", "title", "task", "starter", "hints", "lesson", "parts", "tolerance", "secret")
_OPENING = """Complete each exercise in its cell, run that, and run the check below it. Add any
cells that you like: what is graded is the code that each check sees when the cells run from the
top. Save, and hand in this file."""
_TESTS = '''\
"""Run `pytest` in this folder to check every exercise. There is nothing to edit here."""

from pathlib import Path

import pytest

from minigrad.classroom import check_folder, names_in

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("name", names_in(FOLDER))
def test_exercise(name):
    (result,) = check_folder(FOLDER, name)
    if not result:
        pytest.fail(str(result), pytrace=False)
'''


@dataclass
class Handout:
    exercises: dict[str, Exercise]
    seed: int = 0
    weights: dict[str, float] = field(default_factory=dict)  # by name, where it is not 1
    added: list[Path] = field(default_factory=list)  # the files of the teacher's own exercises

    @property
    def most(self) -> float:
        """The total that full marks earn."""
        return sum(self.weights.get(name, 1) for name in self.exercises)


def read(folder: Path) -> Handout:
    """What was handed out in `folder`. Without a record, that is every built-in exercise."""
    path = folder / RECORD
    if not path.is_file():
        return Handout(dict(EXERCISES))
    try:
        record = json.loads(path.read_bytes())
        listed = [EXERCISES[e] if isinstance(e, str) else _thawed(e) for e in record["exercises"]]
        weights = dict(record.get("weights", {}))
        sound = all(0 <= weight < 1e9 for weight in weights.values())
        if not listed or not sound or type(record["seed"]) is not int or record["seed"] < 0:
            raise ValueError
        added = [(folder / file).resolve() for file in record.get("added", [])]
        return Handout({e.name: e for e in listed}, record["seed"], weights, added)
    except (KeyError, TypeError, ValueError) as error:
        raise refusals.damaged_handout(path) from error


def names_in(folder: str | Path) -> list[str]:
    """The names of the exercises of a handout."""
    return list(read(Path(folder)).exercises)


def record(folder: Path, given: Handout) -> bytes:
    """The `handout.json` for `folder`."""
    listed, folder = given.exercises, folder.resolve()
    entries: list[Any] = [name for name, e in EXERCISES.items() if listed.get(name) is e]
    entries += [_frozen(e, given.seed) for name, e in listed.items() if name not in entries]
    near = [Path(os.path.relpath(p, folder)) if p.drive == folder.drive else p for p in given.added]
    settings = {"seed": given.seed, "weights": given.weights, "added": [p.as_posix() for p in near]}
    return (json.dumps(settings | {"exercises": entries}, indent=1) + "\n").encode()


def write(folder: Path, given: Handout, notebook: bool = False) -> list[Path]:
    """Write what `folder` lacks of a handout. For each exercise that was new, return its file."""
    write_together({folder / RECORD: record(folder, given)})
    _create(folder / "test_exercises.py", _TESTS)
    if not notebook:
        starters = {folder / e.file: e.text for e in given.exercises.values()}
        return [path for path, text in starters.items() if _create(path, text)]
    there = b"".join(path.read_bytes() for path in folder.glob("*.ipynb"))
    new = [e for e in given.exercises.values() if f"# Exercise {e.name}:".encode() not in there]
    names = (folder / f"{folder.resolve().name}{f'-{n}' * (n > 1)}.ipynb" for n in count(1))
    return [next(path for path in names if _create(path, _notebook(new)))] * len(new) if new else []


def _notebook(exercises: Sequence[Exercise]) -> str:
    cells = [("markdown", _OPENING), ("code", "from minigrad.classroom import check, hint")]
    for e in exercises:
        label = f"# Exercise {e.name}: {e.title}"
        stuck = f'\n\nStuck? Run `hint("{e.name}")`.' * bool(e.hints)
        cells.append(("markdown", f"#{label}\n\n{cleandoc(e.task)}{stuck}"))
        cells += [("code", f"{label}\n{e.code}"), ("code", f'check({e.target}, "{e.name}")')]
    unrun: Any = {"code": {"execution_count": None, "outputs": []}, "markdown": {}}
    listed = [{"cell_type": k, "metadata": {}, "source": text, **unrun[k]} for k, text in cells]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    book = {"cells": listed, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(book, indent=1) + "\n"


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def _frozen(exercise: Exercise, seed: int) -> dict[str, Any]:
    cases = [
        plain.encode([case.inputs, case.expected, case.wrong, case.probes, case.minor])
        for case in cases_of(exercise, seed)
    ]
    fields = {name: getattr(exercise, name) for name in (*_FIELDS, "cap")}
    named = {"errors": dict(exercise.errors), "driver": exercise.driver.__name__}
    return fields | named | {"cases": cases}


def _thawed(entry: dict[str, Any]) -> Exercise:
    cases = [
        Case(given, right, [(Mistake(*m), v) for m, v in wrong], probe and Mistake(*probe), *minor)
        for given, right, wrong, probe, *minor in plain.decode(entry["cases"])
    ]
    errors = {name: Mistake(*mistake) for name, mistake in entry["errors"].items()}
    fields = {name: entry[name] for name in _FIELDS} | {"driver": vars(drivers)[entry["driver"]]}
    return Exercise(**fields, errors=errors, cap=entry.get("cap", 1), cases=lambda _: cases)
