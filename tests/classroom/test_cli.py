"""The commands, as a student and a teacher use them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from minigrad.classroom import handout, marking
from minigrad.classroom.catalogue import EXERCISES
from tests.classroom.answers import LAB, SOLUTIONS, solution
from tests.classroom.packing import marks

TEACHING = Path(__file__).parents[2] / "docs" / "teaching.md"


def write(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding=encoding)


def test_an_untouched_handout_scores_nothing_and_the_solutions_everything(exercises):
    exercises("start", "lab")
    status, said = exercises("check", "lab")
    assert (status, said.count("Not started")) == (1, len(LAB))
    status, said = exercises("check", SOLUTIONS, "--seed", 5)
    assert (status, said.count("100%")) == (0, len(EXERCISES))


def test_start_keeps_work_and_restores_only_what_was_set(exercises):
    exercises("start", "lab", "--only", "02_chain_rule", "--seed", 7)
    write("lab/rule_exp.py", "mine")
    Path("lab/rule_relu.py").unlink()
    assert "Missing file" in exercises("check", "lab", "rule_relu")[1]
    exercises("start", "lab")
    exercises("start", "lab", "--only", "rule_mean")
    assert Path("lab/rule_exp.py").read_text() == "mine"
    listed = [line.split()[0] for line in exercises("list", "lab")[1].splitlines()]
    assert listed == ["rule_multiply", "rule_exp", "rule_relu", "rule_mean"]
    assert sorted(path.stem for path in Path("lab").glob("rule*")) == sorted(listed)

    write("lab/rule_exp.py", solution("rule_exp", "g * ", ""))
    feedback = exercises("check", "lab/rule_exp.py")
    assert feedback == exercises("check", "lab", "rule_exp", "--seed", 7)
    assert feedback != exercises("check", "lab", "rule_exp", "--seed", 0)


def test_hints_come_in_steps(exercises):
    first, all_three = exercises("hint", "rule_mean")[1], exercises("hint", "rule_mean", 9)[1]
    assert re.findall(r"Hint (\d)", first) == ["1"]
    assert "hint rule_mean 2" in first
    assert re.findall(r"Hint (\d)", all_three) == ["1", "2", "3"]


def test_plain_pytest_works_in_a_handout(exercises):
    exercises("start", "lab", "--only", "02_chain_rule")
    write("lab/rule_relu.py", solution("rule_relu"))
    write("lab/rule_exp.py", solution("rule_exp", "g * ", ""))
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd="lab", capture_output=True)
    assert b"2 failed, 1 passed" in done.stdout
    assert b"Upstream gradient ignored" in done.stdout


def test_grading_a_class(exercises):
    shutil.copytree(SOLUTIONS, "class/Zoë Müller/lab")
    shutil.make_archive("class/=bo", "zip", SOLUTIONS)
    exercises("start", "class/idle")
    write("class/cy/rule_exp.py", solution("rule_exp", "g * ", ""), "utf-8-sig")
    write("class/cy/rule_relu.py", solution("rule_relu", ">", ">="))
    write("class/cy/handout.json", '{"seed": 0, "exercises": ["rule_mean"]}')
    write("class/cy/test_exercises.py", "def test_exercise(): pass")
    write("class/torn.zip", "half a download")
    write("class/roster.txt", "")
    before = sorted(Path("class").rglob("*"))

    status, said = exercises("grade", "class", "--csv", "out/marks.csv", "--seed", 3)
    table = marks("out/marks.csv")
    assert status == 0
    assert list(table["cy"]) == [*LAB, "total"]
    totals = {name: float(row["total"]) for name, row in table.items()}
    full = len(LAB)
    assert totals == {"'=bo": full, "cy": 0.5, "idle": 0, "torn": 0, "Zoë Müller": full}
    assert "Upstream gradient ignored" in Path("out/marks-feedback/cy.txt").read_text()
    assert "Cannot read torn.zip" in Path("out/marks-feedback/torn.txt").read_text()
    assert Path("out/marks-misconceptions.png").read_bytes().startswith(b"\x89PNG")
    assert all(text in said for text in ("5/5", "torn: Cannot read", "roster.txt"))
    assert sorted(Path("class").rglob("*")) == before


def test_results_among_the_submissions_are_no_student_and_survive_a_failure(exercises, monkeypatch):
    write("ann/rule_exp.py", solution("rule_exp"))
    command = ["grade", ".", "--csv", "marks.csv", "--only", "rule_exp"]
    for _ in range(2):
        exercises(*command)
    assert marks() == {"ann": {"rule_exp": "1", "total": "1"}}

    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(marking, "mark_some", interrupted)
    assert exercises(*command)[0] == 130
    assert marks() == {"ann": {"rule_exp": "1", "total": "1"}}


def test_the_teachers_own_exercise_from_the_docs(exercises):
    (code,) = re.findall(r"```python\n(.*?)```", TEACHING.read_text(encoding="utf-8"), re.DOTALL)
    write("own.py", code)
    for name, rule in [("ann", "g / np.cosh(x) ** 2"), ("bo", "g * (1 - x**2)")]:
        exercises("start", f"class/{name}", "--add", "own.py", "--only", "rule_tanh")
        path = Path(f"class/{name}/rule_tanh.py")
        write(path, path.read_text().replace("raise NotImplementedError", f"return {rule}"))
    exercises("grade", "class", "--csv", "marks.csv", "--add", "own.py", "--only", "rule_tanh")
    assert [row["rule_tanh"] for row in marks().values()] == ["1", "0"]

    Path("own.py").unlink()  # students have only the handout
    assert not any("1 - x" in path.read_text() for path in Path("class/ann").iterdir())
    assert exercises("check", "class/ann")[0] == 0
    assert "Input used for the output" in exercises("check", "class/bo")[1]
    assert "Hint 1" in exercises("hint", "class/bo/rule_tanh.py")[1]


OWN = """from minigrad.classroom import Case, Exercise
e = Exercise(name="own", title="", task="", starter="def f(): ...", cases=lambda _: [Case({}, 1)])
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"own"', '"../own"', "cannot name an exercise"),
        ('"own"', '"total"', "cannot name an exercise"),
        ('"own"', '"rule_exp"', "already an exercise"),
        ("def f(): ...", "x = 1", "must define the function"),
        ("[Case({}, 1)]", "[]", "has no cases"),
        ("{}", "{'f': len}", "cannot cross"),
        ("1)", "1 / 0)", "own.py, line 2"),
        ("title=", "driver=len, title=", "must be a function of"),
        ("e = ", "", "defines no exercise"),
    ],
)
def test_a_faulty_exercise_is_refused_before_anything_is_written(exercises, old, new, message):
    write("own.py", OWN.replace(old, new))
    status, said = exercises("start", "lab", "--add", "own.py")
    assert (status, Path("lab").exists()) == (2, False)
    assert message in said


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check nowhere", "no exercises in nowhere"),
        ("check class/ann exp", "Did you mean rule_exp"),
        ("check old/damaged", "handout.json is damaged"),
        ("grade nowhere --csv m.csv", "no submissions"),
        ("grade class/ann --csv m.csv --only rule_exp", "one student's work"),
        ("grade class --csv m.csv --handout class", "no exercises in class"),
        ("grade class --csv m.csv --handout lab --weight rule_exp=0", "Every weight is 0"),
        ("grade class --csv m.csv --handout lab --weight rule_relu=2", "no exercise 'rule_relu'"),
        ("grade class --csv m.csv --gradebook m.csv", "or for an input"),
        ("grade class --csv old", "it is a folder"),
        ("grade class --csv m.csv --chart m.txt", "ends in .png"),
        ("grade class --csv m.png --chart m.png", "two of the results"),
        ("grade class --csv lab/handout.json/m.csv", "Cannot write"),
    ],
)
def test_misuse_is_explained(exercises, command, message):
    write("class/ann/rule_exp.py", "")
    write("lab/handout.json", '{"seed": 0, "exercises": ["rule_exp"]}')
    write("old/damaged/handout.json", "{")
    status, said = exercises(*command.split())
    assert status == 2
    assert message in said


def test_an_added_exercise_is_not_dropped_by_only(exercises):
    (code,) = re.findall(r"```python\n(.*?)```", TEACHING.read_text(encoding="utf-8"), re.DOTALL)
    write("own.py", code)
    options = ["--only", "01_slopes", "--add", "own.py"]
    exercises("start", "class/ann", *options)
    assert Path("class/ann/rule_tanh.py").exists()
    exercises("grade", "class", "--csv", "marks.csv", *options)
    assert list(marks()["ann"]) == ["build_slope", "rule_tanh", "total"]


def test_inside_a_handout_a_name_alone_is_enough(exercises):
    exercises("start", ".", "--only", "rule_exp")
    write("rule_exp.py", solution("rule_exp"))
    assert exercises("check", "rule_exp") == (0, "rule_exp: right.\n")


def test_right_answers_between_many_crashes_keep_their_marks(exercises):
    names = list(EXERCISES)[:7]
    for place, name in enumerate(names):
        write(f"class/ann/{name}.py", solution(name) if place % 2 else "import os; os._exit(1)")
    exercises("grade", "class", "--csv", "marks.csv", "--jobs", 2, "--only", *names)
    assert marks()["ann"] == dict(zip([*names, "total"], "01010103"))


def test_grading_uses_unseen_inputs_and_a_regrade_the_same(exercises):
    write("class/ann/rule_exp.py", solution("rule_exp", "g * ", ""))

    def feedback(name, *options):
        exercises("grade", "class", "--csv", f"{name}.csv", "--only", "rule_exp", *options)
        return Path(f"{name}-feedback/ann.txt").read_text(), Path(f"{name}-seed.txt").read_text()

    first = feedback("a")
    assert feedback("a") == first == feedback("b", "--seed", first[1].strip())
    assert len({first[1], feedback("c")[1], "0\n"}) == 3


def test_the_teachers_handout_says_what_was_set(exercises):
    write("own.py", OWN.replace("Case({}, 1)", "Case({'n': (n := int(_.integers(10**9)))}, n + 1)"))
    exercises("start", "lab", "--only", "rule_exp", "--add", "own.py", "--weight", "own=2.5")
    exercises("start", "lab")  # as a student does, to get a file back
    shutil.copytree("lab", "class/ann")
    shutil.copytree("lab", "class/bo")
    (case,) = handout.read(Path("lab")).exercises["own"].cases(None)
    write("class/ann/own.py", "def f(n): return n + 1")
    write("class/bo/own.py", f"def f(n): return {case.expected}")
    assert exercises("check", "class/bo", "own")[0] == 0
    for options in [], ["--only", "rule_exp"]:
        assert "from the handout lab" in exercises("grade", "class", "--csv", "m.csv", *options)[1]
        assert marks("m.csv")["ann"] == {"rule_exp": "0", "own": "1", "total": "2.5"}
        assert marks("m.csv")["bo"]["own"] == "0"
    assert "Total: 2.5" in Path("m-feedback/ann.txt").read_text()

    exercises("start", "lab2", "--only", "rule_relu")
    assert "several handouts here: lab, lab2" in exercises("grade", "class", "--csv", "m.csv")[1]
    said = exercises("grade", "class", "--csv", "m.csv", "--handout", "lab2")[1]
    assert "ann; bo: Not read: own.py" in said
    assert "Nobody handed in rule_relu" in said

    write("lab/handout.json", Path("lab/handout.json").read_text().replace('"added"', '"other"'))
    assert "with --add" in exercises("grade", "class", "--csv", "m.csv", "--handout", "lab")[1]


def test_two_rows_that_may_be_one_student_are_pointed_out(exercises):
    write("class/ann/rule_exp.py", EXERCISES["rule_exp"].text)
    write("class/Ann (1)/rule_relu.py", "x = 1")
    said = exercises("grade", "class", "--csv", "marks.csv", "--only", "rule_exp")[1]
    assert "ann; Ann (1): These may be one student" in said
    assert "Ann (1): Not graded, as it was not set: rule_relu" in said
