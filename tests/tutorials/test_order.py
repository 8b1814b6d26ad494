"""Nothing is asked or used before it is taught. A lesson teaches a term by putting it in bold."""

import re
from pathlib import Path

import pytest

from minigrad.classroom.catalogue import EXERCISES
from tests.classroom.answers import solution
from tests.tutorials.reader import SOURCES, prose_of

DOCS = Path(__file__).parents[2] / "docs"
PROSE = {int(name[:2]): " ".join(prose_of(source).split()) for name, source in SOURCES.items()}
TEXT = {int(name[:2]): source.read_text("utf-8") for name, source in SOURCES.items()}
TAUGHT = {}
for number, prose in PROSE.items():
    for term in re.findall(r"\*\*([\w`][^*]*)\*\*", prose):
        if len(term.split()) <= 3 and term[-1] not in ".?":
            TAUGHT.setdefault(term.lower(), number)

# These have a plain meaning too, in which they may come earlier.
EVERYDAY = {"`forward`", "`none`", "`update`", "`state`", "`parameters()`", "label", "rule"}
EVERYDAY |= {"edge", "mean", "spread", "sum", "pytorch", "tensorflow"}
A_LITTLE_NUMPY = {"abs", "arange", "array", "asarray", "exp", "log", "maximum", "ones_like", "sqrt"}
A_LITTLE_NUMPY |= {"random", "zeros", "zeros_like", "concatenate", "dtype"}
NEEDS = dict(re.findall(r"^\| `(\w+)` \| (.*) \|", (DOCS / "needs.md").read_text("utf-8"), re.M))


def lesson_before(name):
    if EXERCISES[name].lesson != "project":
        return int(EXERCISES[name].lesson[:2])
    return int(re.search(r"follows lesson (\d+)", (DOCS / "exercises.md").read_text("utf-8"))[1])


def used_early(text, number):
    """The terms of later lessons in a text, except in a paragraph that points to such a lesson."""
    found = []
    for paragraph in re.split(r"\n#? *\n", text):
        words = " ".join(paragraph.replace("\n#", " ").lower().split())
        ahead = [int(n) for n in re.findall(r"lesson (\d+)", words)]
        ahead += [number + 1] * ("next lesson" in words)
        for term, taught in TAUGHT.items():
            pattern = rf"(?<![\w-]){re.escape(term.strip('`').removesuffix('()'))}(e?s)?\b"
            if taught > number and taught not in ahead and term not in EVERYDAY:
                found += [term] * bool(re.search(pattern, words))
    return found


def test_a_term_that_comes_early_is_noticed():
    assert used_early("Use AdamW.\n\nTake\n# the softmax.", 11) == ["adamw", "softmax"]
    assert used_early("Use AdamW, as lesson 12 will.", 11) == used_early("Use AdamW.", 12) == []


@pytest.mark.parametrize("number", TEXT)
def test_a_lesson_uses_no_term_of_a_later_one(number):
    assert used_early(TEXT[number], number) == []


def test_the_table_has_every_exercise():
    assert list(NEEDS) == list(EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
def test_what_an_exercise_needs_is_taught_where_the_table_says_and_in_time(name):
    for need in NEEDS[name].split("; "):
        terms, number = re.fullmatch(r"(.+) \((\d+)\)", need).groups()
        assert {TAUGHT.get(term.lower()) for term in terms.split(", ")} == {int(number)}, need
        assert int(number) <= lesson_before(name)


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_and_its_solution_use_nothing_that_is_still_to_come(name):
    exercise, number = EXERCISES[name], lesson_before(name)
    given = "\n\n".join([exercise.text, *exercise.hints])
    assert used_early(given, number) == []
    seen = set(re.findall(r"\w+", given + "".join(TEXT[n] for n in TEXT if n <= number)))
    called = re.findall(r"\b(?:np|mg|nn)\.(\w+)|, (\w+)=\w+\)", solution(name))
    assert {"".join(match) for match in called} - seen - A_LITTLE_NUMPY == set()


def test_the_teaching_plan_has_every_lesson_and_counts_its_exercises():
    page = (DOCS / "teaching.md").read_text("utf-8")
    labs = re.findall(r"^\| Week [^|]+\| ([^|]+) \| (\d+) \|", page, re.M)
    assert re.findall(r"\w+", " ".join(names for names, _ in labs)) == list(SOURCES)
    for names, count in labs:
        assert sum(exercise.lesson in names for exercise in EXERCISES.values()) == int(count)
