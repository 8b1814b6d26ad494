"""A lab as a notebook: it runs in a kernel, and is graded whatever else is left in it."""

import json
import re
from pathlib import Path

import pytest

from minigrad.classroom import check_folder
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.notebooks import Notebook
from tests.classroom.answers import solution
from tests.classroom.packing import folder, marks, notebook

RIGHT = "def exp_backward(g, x):\n    return g * np.exp(x)"
WRONG = "def exp_backward(g, x):\n    return g"
USING = "def exp_backward(g, x):\n    return g * helper(x)"
NUMPY, CHECK = "import numpy as np", 'check(exp_backward, "rule_exp")'
STARTER = EXERCISES["rule_exp"].code


def read(*cells):
    return Notebook(notebook(*cells).encode(), EXERCISES.values())


def solve(path, **answers):
    """Put the solutions, or these answers, into the cells of a lab."""
    book = json.loads(Path(path).read_text(encoding="utf-8"))
    for cell in book["cells"]:
        if cell["source"].startswith("# Exercise "):
            label = cell["source"].splitlines()[0]
            name = label.split()[2].rstrip(":")
            code = re.sub(r"from engine_.*\n", "", answers.get(name) or solution(name))
            cell["source"] = f"{label}\n{code}"
    Path(path).write_text(json.dumps(book), encoding="utf-8")


@pytest.mark.parametrize(
    "cells",
    [
        [NUMPY, RIGHT],
        [RIGHT, CHECK, NUMPY],
        [f"%matplotlib inline\n!pip install a\nfiles = !ls\nnp.exp?\n{NUMPY}", f"%%time\n{RIGHT}"],
        ["pip install minigrad\nimport numpy as np, os", f"{RIGHT}\n%timeit exp_backward(1, 1)"],
        ["%%bash\nfor x in a b; do echo $x; done", "%time import numpy as np", RIGHT],
        [NUMPY, "import absent\nx = g = 1 / 0", "while True: pass", f"{RIGHT}\nplt.plot(x)", CHECK],
        [NUMPY, "def broken(:", RIGHT, "def exp_backward(:", CHECK],
        [NUMPY, WRONG, RIGHT, CHECK, WRONG, "np = None"],
        [STARTER, CHECK, RIGHT],
        [STARTER, RIGHT.replace("exp_backward", "mine"), 'check(mine, "rule_exp")', CHECK],
        [NUMPY, "helper = np.sin", "helper = np.exp", USING, CHECK, "helper = None"],
        [NUMPY, "e = 1\ne = e * np.e", USING, "def helper(x): return e**x", CHECK],
        [NUMPY, "T = {}", "T['f'] = np.exp", "helper = lambda x: T['f'](x)", USING, CHECK],
        [NUMPY, "class A: ...", "A.f = np.exp", "def helper(x): return A.f(x)", USING, CHECK],
        [NUMPY, "np.append(nothing)", "T = []", "T.append(np.exp)", "helper = T[0]", USING],
        ["from numpy import *", "helper = exp", USING],
        ["from absent import *", NUMPY, RIGHT],
        [NUMPY, "def helper(x):\n    return np.exp(x) * (5\n%4)", USING],
        [NUMPY, f"  {RIGHT}".replace("\n", "\n  "), "await nothing()"],
    ],
)
def test_the_answer_is_found_among_what_students_leave(cells):
    names = {}
    exec(read(*cells).answers[EXERCISES["rule_exp"]], names)
    assert names["exp_backward"](2.0, 1.0) == pytest.approx(5.436564)


def test_the_teacher_hears_of_several_versions_and_of_unknown_exercises():
    assert read(NUMPY, STARTER, RIGHT, CHECK).notes == []
    assert "rule_exp has several versions" in read(NUMPY, RIGHT, CHECK, WRONG).notes[0]
    assert read("## Exercise own: Mine", "# Exercise own: Mine").notes[0].endswith("not set: own")


def test_every_exercise_is_checked_and_graded_from_one_notebook(exercises):
    exercises("start", "class/ann", "--notebook", "--only", *EXERCISES)
    assert sorted(path.suffix for path in Path("class/ann").iterdir())[:2] == [".ipynb", ".json"]
    assert {result.status for result in check_folder("class/ann")} == {"Not started"}
    solve("class/ann/ann.ipynb")
    assert exercises("check", "class/ann/ann.ipynb")[0] == 0

    # The exercise before it leaves a right `train` behind, which must not stand in.
    solve("class/ann/ann.ipynb", repair_step_order="de train(:", rule_exp="def exp_backward(:")
    Path("class/ann/ann.ipynb").rename("class/bo.ipynb")
    exercises("grade", "class", "--csv", "marks.csv", "--handout", "class/ann")
    assert [name for name, mark in marks()["bo"].items() if mark == "0"] == [
        "rule_exp",
        "repair_step_order",
    ]
    assert float(marks()["bo"]["total"]) == len(EXERCISES) - 2
    assert Path("marks-feedback/bo.txt").read_text().count("0%  Syntax error") == 2


def test_start_never_changes_a_notebook(exercises):
    exercises("start", "lab", "--notebook", "--only", "rule_exp")
    solve("lab/lab.ipynb")
    exercises("start", "lab", "--notebook")
    exercises("start", "lab", "--notebook", "--only", "rule_relu")
    assert sorted(path.name for path in Path("lab").glob("*.ipynb")) == ["lab-2.ipynb", "lab.ipynb"]
    assert [result.status for result in check_folder("lab")] == ["Right", "Not started"]


def test_a_lesson_left_beside_the_lab_is_no_answer(exercises):
    exercises("start", "lab", "--notebook", "--only", "rule_exp")
    folder("lab", {"lesson.ipynb": notebook(NUMPY, RIGHT)})
    assert check_folder("lab")[0].status == "Not started"


def test_the_lab_runs_in_a_kernel(exercises):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    exercises("start", "lab", "--notebook", "--only", *EXERCISES)
    solve("lab/lab.ipynb", rule_exp=WRONG)
    book = nbformat.read("lab/lab.ipynb", 4)
    nbformat.validate(book)
    nbclient.execute(book, cwd="lab")
    shown = [out.data["text/plain"] for cell in book.cells for out in cell.get("outputs", [])]
    (wrong,) = [text for text in shown if not text.endswith(": right.")]
    assert len(shown) == len(EXERCISES)
    assert wrong.startswith("rule_exp: 0%") and wrong.endswith("hint('rule_exp')")


def test_a_broken_stage_of_the_project_costs_no_earlier_one(exercises):
    exercises("start", "lab", "--notebook", "--only", "project")
    scratch = "\n%matplotlib inline\nx = Tensor(2.0)\nprint(x.grad, nothing)"
    styles = solution("engine_4_styles") + scratch
    solve("lab/lab.ipynb", engine_4_styles=styles, engine_5_gather="def gather(:")
    assert [result.mark for result in check_folder("lab")] == [1, 1, 1, 1, 0, 0, 0]
