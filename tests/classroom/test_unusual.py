"""Wrong answers get their diagnosis, and right ones full marks, however they are written."""

import gc
import re
import subprocess
import sys
from contextvars import Context
from pathlib import Path
from textwrap import indent

import pytest

import minigrad as mg
from minigrad.classroom import Case, Exercise, check, check_folder, drivers, handout, marking
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import cases_of
from minigrad.classroom.submissions import Submission
from tests.classroom.answers import run, solution

_, *_PARTS = re.split(
    r"^\[(\w+)\]\n", Path(__file__).with_name("answers.txt").read_text("utf-8"), flags=re.M
)
ANSWERS = dict(zip(_PARTS[::2], _PARTS[1::2]))
STAGES = [name for name, exercise in EXERCISES.items() if exercise.lesson == "project"]


def source_of(name, line):
    line, source = line.replace("\\n", "\n"), solution(name)
    if line.startswith("~"):
        source = solution(name, *line[1:].split("~"))
    else:
        head = re.search(rf"^def {EXERCISES[name].target}\(.*\n", source, re.M)
        source = source[: head.end()] + indent(line, "    ")
    return f"import numpy as np, minigrad as mg\n{source}"


@pytest.mark.parametrize("name", ANSWERS)
def test_each_answer_gets_its_mark_and_diagnosis(name):
    for line in ANSWERS[name].strip().split("\n"):
        label, answer = line.split(" | ", 1)
        result = run(name, source_of(name, answer))
        assert result.status == label, (answer, result)
        assert (result.mark > 0.5) == (label == "Right"), (answer, result)


def test_the_lines_that_checked_an_answer_can_stay_in_it():
    source = "from minigrad.classroom import check, hint\n" + solution("rule_exp")
    source += "hint('rule_exp')\nassert check(exp_backward)\nprint(check(exp_backward))"
    assert all(marking.mark([Submission({"rule_exp.py": source})], [EXERCISES["rule_exp"]])[0])
    assert run("rule_exp", source)
    assert not sys.modules["minigrad.classroom"].check(lambda g, x: g, "rule_exp")  # it is back


def test_the_engine_is_refused_by_name_but_may_be_used_outside_the_answer():
    text = str(check(lambda g, x: g * mg.tensor(x).exp().numpy(), "rule_exp"))
    assert "0%\n\n  Engine called. Your code called minigrad's tensor. The task says NumPy" in text
    trial = "import minigrad as mg\nprint(mg.grad(np.exp)(1.0))\n"
    assert run("rule_exp", solution("rule_exp") + trial)


def test_a_tape_that_is_collected_meanwhile_is_no_call_of_the_engine():
    litter = "import gc, minigrad as mg\nx = [mg.GradientTape()]\nx.append(x)\ndel x\n"
    assert run(
        "rule_exp", solution("rule_exp", "    return", "    gc.collect()\n    return") + litter
    )


def test_an_engine_that_listens_to_the_collector_is_not_called_by_the_answer():
    jax = {"__name__": "jax"}  # which does this once it is imported, as it is on Colab
    exec("def hear(phase, info): pass", jax)
    gc.callbacks.append(jax["hear"])
    try:
        answer = solution("rule_exp", "    return", "    gc.collect()\n    return")
        assert run("rule_exp", f"{answer}import gc\n")
    finally:
        gc.callbacks.remove(jax["hear"])


@pytest.mark.parametrize(
    ("starter", "target"),
    [
        ("def f(x):\n    raise NotImplementedError\ndef helper(x):\n    return x", "f"),
        ("def f(x):\n    ...\ndef helper(x):\n    return x", "f"),
        ("def f(x):\n    return helper(x)\ndef helper(x):\n    return x", "f"),
        ("def f(x):\n    return x\ndef helper(a, b):\n    return a", "f"),
        ("def blank(x):\n    pass\ndef given(x):\n    return blank(x)", "given"),
        ("def first(x):\n    pass\ndef last(x):\n    pass", "last"),
    ],
)
def test_a_helper_in_a_starter_is_not_what_is_checked(starter, target):
    cases = [Case({"x": 1}, 1)]
    own = Exercise(name="own", title="", task="", starter=starter, cases=lambda _: cases)
    assert own.target == target


def test_a_teachers_cap_and_details_reach_the_handout(tmp_path):
    cases = [Case({"x": n}, n, minor=n == 3) for n in range(4)]
    settings = {"title": "", "task": "", "starter": "def f(x): ...", "cases": lambda _: cases}
    listed = {"free": Exercise(name="free", **settings)}
    listed["capped"] = Exercise(name="capped", cap=0.5, **settings)
    handout.write(tmp_path, handout.Handout(listed))
    for missed, marks in [(3, [0.75, 0.75]), (2, [0.75, 0.5])]:
        for name in listed:
            (tmp_path / f"{name}.py").write_text(f"def f(x): return x + (x == {missed})")
        assert [result.mark for result in check_folder(tmp_path)] == marks


def test_a_teachers_exercise_can_still_ask_which_style_was_used():
    names = {}
    exec(solution("repair_tape"), names)
    inputs = {"w": 1.0, "b": 0.0, "lr": 0.5, "momentum": 0, "batches": [(1.0, 0.0)]}
    seen = Context().run(drivers.train_in_style, names["train"], **inputs)
    assert seen == {"w": 0, "b": -1, "gradients from": "tape.gradient"}


def test_a_match_on_one_case_alone_names_no_mistake():
    x = cases_of(EXERCISES["rule_exp"], 0)[0].inputs["x"]
    source = f"def exp_backward(g, x):\n    return g * x * (x - {x.item()} + 1)"
    assert run("rule_exp", source).status == "Wrong local slope"


def test_a_wrong_prediction_is_echoed_as_typed_and_blamed_on_one_mistake():
    values = "return {'after_two_passes': 21, 'from_the_tape': 15, 'after_the_step': 21}"
    result = run("predict_two_passes", source_of("predict_two_passes", values))
    assert [finding.mistake.label for finding in result.findings] == ["Another quantity given"]
    rows = run("predict_adam_rows", source_of("predict_adam_rows", "return {'sgd': [0, 10]}"))
    assert "sgd: [0, 10]" in str(rows)


def test_a_stage_runs_on_the_students_own_earlier_ones():
    stale = solution("engine_2_rules", "[g * (out.value > 0)]", "[g]")
    result = run("engine_7_digits", solution("engine_7_digits"), engine_2_rules=stale)
    assert result.mark == 0.5
    assert "An earlier stage is wrong. engine_2_rules fails its checks." in str(result)
    assert run("engine_6_optimizer", solution("engine_6_optimizer"), engine_2_rules=stale)
    broken = run("engine_3_sweep", solution("engine_3_sweep"), engine_1_tensor="class (")
    assert "engine_1_tensor.py does not load. SyntaxError" in str(broken)


def test_the_project_from_start_to_grade(exercises):
    exercises("start", "class/ann", "--only", "project")
    assert exercises("check", "class/ann")[1].count("Not started") == len(STAGES) == 7
    for name in STAGES:  # the handout's own import and its last lines stay
        path = Path(f"class/ann/{name}.py")
        given = path.read_text("utf-8")
        imports = re.findall(r"^from engine.*\n", given, re.M)
        ending = "".join(given.partition("\nif __name__")[1:])
        path.write_text("".join([*imports, re.sub("from engine.*", "", solution(name)), ending]))
    status, said = exercises("grade", "class", "--csv", "marks.csv", "--only", "project")
    assert (status, Path("marks.csv").read_text("utf-8-sig").count(",1")) == (0, 7), said
    said = subprocess.check_output([sys.executable, path], text=True)
    assert 86 <= int(re.search(r"reads (\d+)%", said)[1]) <= 95
