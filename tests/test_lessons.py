"""`minigrad tutorials`, and the calls that let one lesson suit a notebook and a terminal."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder

import minigrad as mg
from minigrad import lessons
from minigrad.cli import main

LESSON = """\
# %% [markdown]
# # A title
#
# Some **bold** prose, and `x**2`.

# %%
from minigrad.lessons import narrate

narrate()
print("once")

# %% [markdown]
# **Predict.** What is ∂y?

# %%
print(6 * 7)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(*words, **environment):
    return subprocess.run(
        [sys.executable, *words],
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
        input="",
        capture_output=True,
        encoding="utf-8",
    )


def script(text, *options, **environment):
    Path("lesson.py").write_bytes(text.encode())
    return python("lesson.py", *options, **environment)


def drawing(number):
    return mg.draw(mg.tensor(2.0, requires_grad=True) * number)


def test_tutorials_writes_a_valid_notebook_for_each_lesson():
    assert main(["tutorials", "week one/lessons"]) == 0
    paths = sorted(Path("week one/lessons").iterdir())
    assert [path.name for path in paths] == [f"{s.stem}.ipynb" for s in lessons.sources()]
    for path in paths:
        book = nbformat.read(path, 4)
        nbformat.validate(book)
        assert book.metadata.kernelspec.name == "python3"
        assert [cell.cell_type for cell in book.cells[:2]] == ["markdown", "code"]
        assert "jupytext" not in book.metadata


def test_tutorials_keeps_what_is_there_and_fills_the_gaps(capsys):
    Path("01_slopes.ipynb").write_text("my work")
    Path("02_chain_rule.ipynb").mkdir()
    assert main(["tutorials", "."]) == 0
    assert Path("01_slopes.ipynb").read_text() == "my work"
    said = capsys.readouterr().out
    assert "kept  01_slopes.ipynb" in said
    assert said.count("wrote ") == len(lessons.sources()) - 2


def test_tutorials_refuses_a_file_for_a_folder(capsys):
    Path("notes").write_text("my notes")
    assert main(["tutorials", "notes"]) == 2
    assert "notes is a file" in capsys.readouterr().err
    assert Path("notes").read_text() == "my notes"


def test_a_wheel_carries_the_lessons(tmp_path):
    builder = WheelBuilder(str(Path(__file__).parents[1]))
    (wheel,) = builder.build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, "installed", "zip")
    installed = str(tmp_path / "installed")
    where = python(
        "-c", "import minigrad.lessons as m; print(m.sources()[0])", PYTHONPATH=installed
    )
    assert where.stdout.startswith(installed)
    assert python("-m", "minigrad", "tutorials", "out", PYTHONPATH=installed).returncode == 0
    assert len(list(Path("out").glob("*.ipynb"))) == len(lessons.sources())


def test_a_script_prints_prose_then_code_then_results():
    done = script(LESSON)
    assert (done.returncode, done.stderr) == (0, "")
    assert [line.strip() for line in done.stdout.splitlines() if line.strip(" |")] == [
        "A title",
        "=======",
        "Some bold prose, and `x**2`.",
        "| from minigrad.lessons import narrate",
        "| narrate()",
        '| print("once")',
        "once",
        "Predict. What is ∂y?",
        "| print(6 * 7)",
        "42",
    ]


def test_a_script_saved_on_windows_reads_the_same():
    assert script("\ufeff" + LESSON.replace("\n", "\r\n")).stdout == script(LESSON).stdout


def test_a_console_that_lacks_a_character_does_not_stop_a_script():
    assert "What is dy?" in script(LESSON, PYTHONIOENCODING="ascii").stdout


def test_pause_waits_between_a_prediction_and_its_answer():
    before, after = script(LESSON, "--pause").stdout.split("press Enter")
    assert "print(6 * 7)" in before
    assert "42" in after


def test_a_readers_mistake_is_reported_at_its_own_line():
    done = script(LESSON + "1 / 0\n")
    assert done.returncode == 1
    assert f'lesson.py", line {len(LESSON.splitlines()) + 1}' in done.stderr


def test_show_never_overwrites_a_picture_nor_saves_it_twice(capsys):
    lessons.show(drawing(3), "graph")
    first = Path("minigrad-pictures/graph.png")
    content = first.read_bytes()
    for number in [3, 4, 4, 3]:
        lessons.show(drawing(number), "graph")
    assert sorted(path.name for path in first.parent.iterdir()) == ["graph-2.png", "graph.png"]
    assert first.read_bytes() == content
    assert capsys.readouterr().out.count("graph-2.png") == 2


def test_show_goes_on_when_it_cannot_save(capsys):
    Path("minigrad-pictures").write_text("in the way")
    lessons.show(drawing(3), "graph")
    said = capsys.readouterr().out
    assert str(drawing(3)) in said
    assert "not saved" in said


def test_on_purpose_prints_each_kind_of_warning_once(capsys):
    with lessons.on_purpose():
        for number in range(3):
            warnings.warn(f"number {number}", mg.StaleGradientWarning, stacklevel=1)
    assert capsys.readouterr().out == "StaleGradientWarning: number 0\n"


def test_on_purpose_lets_other_errors_through():
    with pytest.raises(ZeroDivisionError), lessons.on_purpose():
        print(1 / 0)
