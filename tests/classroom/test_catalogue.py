"""The grader, graded: right answers pass, and wrong ones get the right diagnosis."""

import re
from pathlib import Path

import numpy as np
import pytest

import minigrad
from minigrad.classroom import mistakes
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import Mistake, cases_of
from tests.classroom.answers import RIGHT, SOLUTIONS, WRONG, run, solution

SEEDS = [0, 1, 123456789]
DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", EXERCISES)
def test_different_right_answers_pass(name):
    for edits in [(), *RIGHT.get(name, [])]:
        for seed in SEEDS:
            result = run(name, solution(name, *edits), seed)
            assert result.mark == 1, result


@pytest.mark.parametrize("name", WRONG)
def test_wrong_answers_fail_with_their_diagnosis(name):
    for mistake, *edits in WRONG[name]:
        for seed in SEEDS:
            result = run(name, solution(name, *edits), seed)
            assert result.mark <= 0.5, (edits, result)
            assert result.status == mistake.label, (edits, seed, result)
            assert mistake.label in str(result)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_handout_earns_nothing_even_when_it_is_run(name):
    assert [run(name, EXERCISES[name].text, seed).score for seed in SEEDS] == [0] * len(SEEDS)


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize("junk", ["None", "'text'", "object()", "[[-1], [1, 2]]", "10**400", "1j"])
def test_junk_earns_nothing_and_gets_feedback(name, junk):
    result = run(name, f"def {EXERCISES[name].target}(*args):\n    return {junk}")
    assert result.score == 0
    assert str(result).startswith(f"{name}: 0%")


def test_the_seed_chooses_the_inputs():
    exercise = EXERCISES["rule_matmul"]
    first, again, other = (cases_of.__wrapped__(exercise, seed)[0].inputs for seed in (1, 1, 2))
    for name in ("g", "a", "b"):
        assert np.array_equal(first[name], again[name])
        assert not np.array_equal(first[name], other[name])


def test_each_part_of_a_result_earns_its_share():
    assert run("rule_multiply", solution("rule_multiply", "g * x", "x")).score == 0.5


def test_feedback_shows_the_smallest_failing_input_and_both_values():
    case = cases_of(EXERCISES["rule_exp"], 0)[0]
    (g,), (x,) = case.inputs["g"], case.inputs["x"]
    text = str(run("rule_exp", solution("rule_exp", "g * ", "")))
    assert f"g = [{g}]\n    x = [{x}]" in text
    assert f"right: [{g * np.exp(x):.6g}]\n    yours: [{np.exp(x):.6g}]" in text


def test_feedback_keeps_a_prediction_secret():
    text = str(run("predict_diamond", solution("predict_diamond", "108", "...")))
    assert "not answered" in text
    assert "108" not in text


def test_an_error_is_shown_with_its_line_and_what_was_printed():
    text = str(run("rule_exp", "def exp_backward(g, x):\n    print('here')\n    return 1 / 0"))
    assert "At line 3:\n    | return 1 / 0\n    | ZeroDivisionError" in text
    assert "Your code printed:\n    | here" in text


def test_a_leftover_placeholder_is_pointed_out():
    source = solution("rule_exp", "    return", "    raise NotImplementedError\n    return")
    assert "Line 7 still raises NotImplementedError" in str(run("rule_exp", source))


def test_the_solutions_are_laid_out_as_a_handout():
    assert {path.name for path in SOLUTIONS.glob("*.py")} == {e.file for e in EXERCISES.values()}


def test_no_solution_is_in_the_package():
    """A line of arithmetic that a student has to write must not be there to copy."""
    package = Path(minigrad.__file__).parent / "classroom"
    files = [*package.rglob("*.py"), *package.rglob("*.toml")]
    shipped = "".join(path.read_text(encoding="utf-8") for path in files)
    for name, exercise in EXERCISES.items():
        for line in map(str.strip, solution(name).splitlines()[1:]):
            if re.search(r" [-+*/@]=? ", line) and line not in exercise.text:
                assert line.removeprefix("return ") not in shipped


def test_labels_tell_mistakes_apart():
    named = [value for value in vars(mistakes).values() if isinstance(value, Mistake)]
    labels = [mistake.label for mistake in [*named, *mistakes.TROUBLES.values()]]
    assert len(labels) == len(set(labels))


def test_every_lesson_has_exercises_in_order_and_with_hints():
    lessons = [exercise.lesson for exercise in EXERCISES.values()]
    assert lessons == sorted(lessons)
    assert {*lessons} == {path.stem for path in DOCS.parent.glob("tutorials/*.py")} | {"project"}
    assert all(len(exercise.hints) >= 2 for exercise in EXERCISES.values())


def test_the_docs_list_every_exercise():
    page = (DOCS / "exercises.md").read_text(encoding="utf-8")
    assert [line for line in page.splitlines() if "](../tutorials/" in line] == [
        f"| `{e.name}` | {e.title} | [{e.lesson}](../tutorials/{e.lesson}.py) |"
        for e in EXERCISES.values()
        if e.lesson != "project"
    ]
    assert all(f"| `{name}` |" in page for name in EXERCISES)
