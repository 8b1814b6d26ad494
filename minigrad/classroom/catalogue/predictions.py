"""Predict what some code does. The right answers come from running the code that is shown."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from textwrap import dedent
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.catalogue.texts import TEXTS, named
from minigrad.classroom.exercise import Case, Exercise, Mistake


def _prediction(
    name: str,
    questions: Mapping[str, Mapping[Mistake, Sequence[Any]]],
    probes: Mapping[str, Mistake] = {},
) -> Exercise:
    """Each question is an expression to evaluate after the task's code, with some wrong answers.

    If its answer is a list, those are the items that each mistake wrongly puts in or leaves out.
    """
    code = dedent("".join(re.findall(r"^    .*\n", TEXTS[name]["task"], re.MULTILINE)))

    def as_given(value: Any) -> Any:
        return drivers.answer(lambda: {"": value, "another": 0}, "")

    def cases(rng: Generator) -> Iterator[Case]:
        names: dict[str, Any] = {"mg": mg, "np": np}
        with warnings.catch_warnings(action="ignore", category=mg.StaleGradientWarning):
            exec(code, names)
            answers = [eval(question, names) for question in questions]
        for (question, wrong), right in zip(questions.items(), answers):
            known = [(mistake, value) for mistake in wrong for value in wrong[mistake]]
            if isinstance(right, list):
                items = {*right, *(item for _, item in known)}
                lists = [{*some} for n in range(len(items) + 1) for some in combinations(items, n)]
                known = [(why, x) for x in lists for why, item in known if item in x ^ {*right}]
            known = [(mistake, as_given(x)) for mistake, x in [*known, (m.UNANSWERED, ...)]]
            yield Case({"question": question}, as_given(right), known, probes.get(question))

    return named(name, cases=cases, secret=True, driver=drivers.answer)


DIAMOND = _prediction(
    "predict_diamond",
    questions={
        "a.grad": {m.SWAPPED: [12], m.SLOPE_IGNORED: [1], m.VALUE_FOR_GRADIENT: [4, 3, 12, 108]},
        "b.grad": {m.SWAPPED: [9], m.SLOPE_IGNORED: [1], m.VALUE_FOR_GRADIENT: [6, 3, 9, 108]},
        "x.grad": {
            m.OVERWRITTEN: [36],
            m.VALUE_FOR_GRADIENT: [3],
            m.UPSTREAM_IGNORED: [10],
            m.ADDED_ALONG_PATH: [31],
            m.SLOPE_IGNORED: [21],
            m.AVERAGED: [54],
        },
    },
    probes={"a.grad": m.CHAIN_RULE, "b.grad": m.CHAIN_RULE, "x.grad": m.WRONG_TOTAL},
)

TWO_PASSES = _prediction(
    "predict_two_passes",
    questions={
        "after_two_passes": {m.OVERWRITTEN: [4, 6], m.AVERAGED: [5], m.VALUE_FOR_GRADIENT: [21, 3]},
        "from_the_tape": {m.TAPE_STORES: [15, 9, 10], m.VALUE_FOR_GRADIENT: [3, 15]},
        "after_the_step": {
            m.STEP_CLEARS: [0, None],
            m.TAPE_STORES: [15, 5],
            m.OVERWRITTEN: [4],
            m.VALUE_FOR_GRADIENT: [2, 1.5, 2.5, 2.6, 1, 21],
        },
    },
    probes={"after_two_passes": m.WRONG_TOTAL},
)

_SPARE = {m.SPARE_CLEAR: "E", m.A_LEFT_OUT: "A"}
LOOP_ORDERS = _prediction(
    "predict_loop_orders",
    questions={
        "same_as_a": {m.ORDER_MATTERS: "C", m.STEP_CLEARS: "D", m.CLEARED_EARLY: "B", **_SPARE},
        "never_learn": {m.CLEARED_EARLY: "B", m.SPARE_CLEAR: "ACE", m.STILL_LEARNS: "D"},
        "same_as_a_despite_leftover": {m.LEFTOVER: "CD", m.CLEARED_EARLY: "B", **_SPARE},
    },
)

ADAM_ROWS = _prediction(
    "predict_adam_rows",
    questions={
        "sgd": {m.IDLE_ROWS: [0, 1, 4], m.LOOKED_UP: [2, 3]},
        "adam": {m.ABSENT_ROWS: [0, 1], m.IDLE_ROWS: [4], m.LOOKED_UP: [2, 3]},
        "lazy_adam": {m.IDLE_ROWS: [0, 1, 4], m.LOOKED_UP: [2, 3]},
        "adamw": {m.ABSENT_ROWS: [0, 1], m.DECAY_OVERLOOKED: [4], m.LOOKED_UP: [2, 3]},
    },
)

PARAMETERS = _prediction(
    "predict_parameters",
    questions={
        "tensors": {m.SHARED_TWICE: [6, 7], m.CONSTANT_COUNTED: [5], m.PART_MISSED: [2, 3]},
        "numbers": {m.SHARED_TWICE: [32, 34], m.CONSTANT_COUNTED: [22], m.PART_MISSED: [12, 15]},
    },
)

DEPTH = _prediction(
    "predict_depth",
    questions={
        "small": {m.ADDED_ALONG_PATH: [1.5], m.ONE_LAYER: [0.5], m.VALUE_FOR_GRADIENT: [0]},
        "large": {m.ADDED_ALONG_PATH: [12], m.ONE_LAYER: [3], m.VALUE_FOR_GRADIENT: [0]},
        "sigmoid": {m.ADDED_ALONG_PATH: [2], m.ONE_LAYER: [0.5], m.SLOPE_IGNORED: [16, 1 / 256]},
        "residual": {m.ADDED_ALONG_PATH: [3], m.ONE_LAYER: [1.5], m.OVERWRITTEN: [0.25, 1]},
    },
)

RECORDS = _prediction(
    "predict_records",
    questions={
        "records": {m.CONSTANT_COUNTED: [6], m.LEAF_RECORDED: [7, 8, 9]},
        "edges": {m.CONSTANT_COUNTED: [8, 9, 10], m.WRONG_TOTAL: [6, 5]},
    },
)
