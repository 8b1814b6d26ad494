"""The words in the TOML files and the Python that uses them fit each other."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from minigrad.classroom import mistakes
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import cases_of

PACKAGE = Path(mistakes.__file__).parent
CODE = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))


def test_each_exercise_has_one_table_and_each_table_an_exercise():
    files = [tomllib.loads(path.read_text("utf-8")) for path in PACKAGE.glob("catalogue/*.toml")]
    assert sorted(name for tables in files for name in tables) == sorted(EXERCISES)
    keys = {frozenset(table) for tables in files for table in tables.values()}
    assert keys == {frozenset(["lesson", "title", "task", "starter", "hints"])}


def test_the_mistakes_that_python_names_are_those_in_the_file():
    used = set(re.findall(r"\b(?:m|mistakes)\.([A-Z][A-Z_\d]+)\b", CODE))
    for module in "drivers.py", "attempt.py":  # which give them as text
        used |= set(re.findall(r'"([A-Z][A-Z_]+)"', (PACKAGE / module).read_text("utf-8")))
    assert used - {"TROUBLES", "BY_NAME", "RULES"} == set(mistakes.BY_NAME)


def test_so_are_the_troubles():
    ways = r'TROUBLES\[|stop\(|"trouble": |trouble(?:, detail)? = |(?:Error|Exit): '
    assert set(re.findall(rf'(?:{ways})"([a-z ]+)"', CODE)) == set(mistakes.TROUBLES)


def test_a_predictions_starter_asks_the_questions_that_are_marked():
    for exercise in [exercise for exercise in EXERCISES.values() if exercise.secret]:
        names = {}
        exec(exercise.code, names)
        assert list(names["predict"]()) == [c.inputs["question"] for c in cases_of(exercise, 0)]


def test_a_wheel_hands_out_the_same_texts_even_without_docstrings(tmp_path, monkeypatch):
    (wheel,) = WheelBuilder(str(PACKAGE.parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    shutil.unpack_archive(wheel, tmp_path / "installed", "zip")
    monkeypatch.chdir(tmp_path / "installed")  # which `-m` looks in first
    command = [sys.executable, "-OO", "-m", "minigrad", "exercises", "start", tmp_path]
    subprocess.run([*command, "--only", *EXERCISES], check=True, capture_output=True)
    assert all((tmp_path / e.file).read_text("utf-8") == e.text for e in EXERCISES.values())
