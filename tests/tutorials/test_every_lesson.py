"""Each lesson has the same parts, and runs as a script and as a notebook."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from minigrad import lessons
from minigrad.classroom.catalogue import EXERCISES
from tests.tutorials.reader import SOURCES, prose_of

each_lesson = pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)


def pictures_in(source):
    return len(re.findall(r"^\s*show\(", source.read_text("utf-8"), re.MULTILINE))


def test_the_lessons_are_numbered_and_listed():
    assert [int(name[:2]) for name in SOURCES] == list(range(1, 21))
    listing = (Path(__file__).parents[2] / "tutorials/README.md").read_text("utf-8")
    assert re.findall(r"\]\((\d\d_\w+)\.py\)", listing) == list(SOURCES)


@each_lesson
def test_it_asks_a_question_calls_for_predictions_and_ends_with_work(source):
    prose = prose_of(source)
    assert re.match(rf"# {int(source.name[:2])}\. .*\n\n\*\*[^*]+\?\*\*\n", prose)
    assert re.findall(r"^## (.*)", prose, re.MULTILINE)[-2:] == ["Try it", "Exercises"]
    assert all(1 <= int(n) <= len(SOURCES) for n in re.findall(r"[Ll]esson (\d+)", prose))
    assert "**Predict.**" in prose
    assert pictures_in(source)
    assert max(len(text.splitlines()) for text, code in lessons.cells(source) if code) <= 22


@each_lesson
def test_it_names_the_exercises_that_name_it(source):
    ending = prose_of(source).partition("## Exercises")[2]
    named = re.findall(r"`(\w+)`", ending)
    assert named == [name for name, exercise in EXERCISES.items() if exercise.lesson == source.stem]
    assert ending.endswith(f"minigrad exercises check lab {named[0]}")


def test_every_exercise_follows_a_lesson():
    assert {exercise.lesson for exercise in EXERCISES.values()} == {*SOURCES, "project"}


@each_lesson
def test_as_a_script_it_tells_its_story_and_says_where_its_pictures_are(source, tmp_path):
    # The frameworks and pyplot are out of reach: a lesson needs neither, and opens no window.
    barred = "sys.modules.update(dict.fromkeys(['torch', 'tensorflow', 'matplotlib.pyplot']))"
    program = f"import runpy, sys; {barred}; runpy.run_path(sys.argv[1], run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", program, source],
        cwd=tmp_path,
        env=os.environ | {"PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Predict. ") == prose_of(source).count("**Predict.**")
    named = {tmp_path / path for path in re.findall(r": (minigrad-pictures.*)\]", done.stdout)}
    assert named == {path for path in tmp_path.rglob("*") if path.is_file()}
    assert {path.parent.name for path in named} == {source.stem}


@each_lesson
def test_as_a_notebook_it_shows_its_pictures_and_writes_nothing(source, tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient")
    pytest.importorskip("ipykernel")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    book = nbclient.execute(lessons.notebook(source), cwd=tmp_path)
    outputs = [output for cell in book.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "display_data"]
    assert len(shown) >= pictures_in(source)
    assert all({"image/svg+xml", "text/html"} & set(data) for data in shown)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert list(tmp_path.iterdir()) == []


def test_a_lessons_commands_work_when_pasted_into_its_notebook(tmp_path):
    nbclient = pytest.importorskip("nbclient")
    from nbformat.v4 import new_code_cell

    source = SOURCES["01_slopes"]
    book, commands = (
        lessons.notebook(source),
        re.findall(r"minigrad exercises[\w ]+", prose_of(source)),
    )
    book.cells = [book.cells[1], *map(new_code_cell, commands)]
    nbclient.execute(book, cwd=tmp_path)
    assert (tmp_path / "lab/build_slope.py").exists()
    assert "build_slope: not started" in "".join(output.text for output in book.cells[-1].outputs)
