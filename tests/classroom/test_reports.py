"""Students' text stays text in the marks, the feedback and the chart."""

import csv
import io
from xml.etree import ElementTree

import pytest

from minigrad.classroom import Mistake, chart, mistakes, reports
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.feedback import Result
from minigrad.classroom.judge import Finding
from minigrad.classroom.sites import Student


def result(name, *found, score=0.0, **details):
    return Result(EXERCISES[name], score, [Finding([mistake], **details) for mistake in found])


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Zoë Müller", "Zoë Müller"),
        ('O\'Neil, "Jo"', 'O\'Neil, "Jo"'),
        ("Anne-Marie", "Anne-Marie"),
        ("علی\u200cرضا", "علی\u200cرضا"),
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2;+3", "'-2;'+3"),
        ("\t=1", "\\t=1"),
    ],
)
def test_names_in_the_marks(name, cell):
    theirs = [result("rule_exp", score=1), result("rule_relu", mistakes.KINK, score=0.999)]
    data = reports.marks_csv({Student(name, name): theirs}, {})
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["student", "id", "rule_exp", "rule_relu", "total"],
        [cell, cell, "1", "0.99", "1.99"],
    ]


def test_feedback_cannot_command_a_terminal_or_pose_as_the_grader():
    theirs = [result("rule_exp", mistakes.WRONG_SIGN, printed="\x1b[2J\ud800\rrule_exp: right.")]
    text = reports.feedback_files({Student("ann"): theirs}, {})["ann.txt"].decode()
    assert "| \\x1b[2J\\ud800\n    | rule_exp: right." in text


def test_every_student_gets_a_file_of_their_own():
    names = ["ann", "Ann", "a:b", "a?b", "con", "Aux.x"]
    files = reports.feedback_files({Student(n): [result("rule_exp", score=1)] for n in names}, {})
    assert list(files) == [
        "ann.txt",
        "Ann (2).txt",
        "a_b.txt",
        "a_b (2).txt",
        "_con.txt",
        "_Aux.x.txt",
    ]


def test_misconceptions_count_students_and_reach_the_chart():
    odd, crash = Mistake("Costs $x^ or <b>$", ""), mistakes.TROUBLES["crash"]
    results = {
        "$secret$": [result("rule_exp", odd), result("rule_relu", odd, mistakes.KINK)],
        "bo": [result("rule_exp", crash), result("rule_relu", odd)],
    }
    assert reports.misconceptions(results) == [
        (odd.label, 2, ["rule_relu", "rule_exp"]),
        (mistakes.KINK.label, 1, ["rule_relu"]),
    ]
    texts = list(ElementTree.fromstring(chart.picture(results, ".svg")).itertext())
    assert odd.label in texts
    assert "secret" not in "".join(texts)
