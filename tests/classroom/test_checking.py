"""Checking one function, as in a notebook."""

import subprocess
import sys

import numpy as np
import pytest

import minigrad as mg
from minigrad.classroom import check
from tests.classroom.answers import solution


def defined(name, target):
    names = {}
    exec(solution(name), names)
    return names[target]


def test_the_name_of_a_function_or_class_finds_its_exercise():
    assert repr(check(defined("rule_exp", "exp_backward"))) == "rule_exp: right."
    assert check(defined("build_adam", "Adam"), seed=3).score == 1


def test_a_wrong_answer_is_false_and_shows_its_feedback():
    result = check(lambda g, x: np.exp(x), "rule_exp")
    assert not result
    assert "Upstream gradient ignored" in repr(result)


def test_an_error_points_at_the_line():
    def exp_backward(g, x):
        return g.no_such_thing

    assert "| return g.no_such_thing" in repr(check(exp_backward))


def test_the_callers_no_grad_does_not_reach_the_answer():
    with mg.no_grad():
        assert check(defined("repair_zero_grad", "train"), "repair_zero_grad")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check(defined("repair_zip", "train")), "train is the name in repair_zero_grad"),
        (lambda: check(len), "name in no exercise"),
        (lambda: check(len, "rule_epx"), "Did you mean rule_exp"),
        (lambda: check("rule_exp"), "function or class itself"),
        (lambda: check(len, "rule_exp", seed=-1), "whole number"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(mg.MinigradError, match=message):
        call()


def test_checking_needs_nothing_that_a_browser_lacks():
    code = (
        "import sys; from minigrad.classroom import check\n"
        "print(check(lambda g, x: g, 'rule_exp').score, *sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "minigrad.classroom.judge" in loaded
    assert not {"psutil", "matplotlib", "tqdm", "yaml", "minigrad.classroom.supervisor"} & {*loaded}
