"""Predict what some code does. The right answers come from running the code that is shown."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from inspect import cleandoc
from itertools import combinations
from textwrap import indent
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.exercise import Case, Exercise, Mistake


def _prediction(
    *,
    code: str,
    ask: str,
    questions: Mapping[str, Mapping[Mistake, Sequence[Any]]],
    probes: Mapping[str, Mistake] = {},
    **details: Any,
) -> Exercise:
    """Each question is an expression to evaluate after `code`, with some wrong answers to it.

    If its answer is a list, those are the items that each mistake wrongly puts in or leaves out.
    """
    code = cleandoc(code)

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

    blanks = "".join(f'        "{question}": ...,\n' for question in questions)
    return Exercise(
        task=f"Read this code, but do not run it.\n\n{indent(code, '    ')}\n\n{cleandoc(ask)}",
        starter=f'def predict():\n    """Replace each ... with your answer."""\n    return {{\n'
        f"{blanks}    }}",
        secret=True,
        cap=0.5,
        driver=drivers.answer,
        cases=cases,
        **details,
    )


DIAMOND = _prediction(
    name="predict_diamond",
    lesson="03_fan_out",
    title="Gradients in a diamond graph",
    code="""
        x = mg.tensor(3.0, requires_grad=True)
        a = 4 * x
        b = x * x
        y = a * b
        a.retain_grad()  # asks to keep .grad, which otherwise only leaves do
        b.retain_grad()
        y.backward()""",
    ask="What number is in each `.grad` at the end?",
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
    hints=[
        "Draw the graph, and write each node's value on it.",
        "Write the local slope on each edge. x * x has two edges from x.",
        "Multiply along each path from y back to x, and add up the paths.",
    ],
)

TWO_PASSES = _prediction(
    name="predict_two_passes",
    lesson="08_gradient_tape",
    title="What .grad holds after two passes",
    code="""
        w = mg.tensor(3.0, requires_grad=True)
        optimizer = mg.optim.SGD([w], lr=0.1)

        (w * w).backward()
        (4 * w).backward()
        after_two_passes = w.grad.item()

        with mg.GradientTape() as tape:
            loss = 5 * w
        from_the_tape = tape.gradient(loss, w).item()

        optimizer.step()
        after_the_step = w.grad.item()""",
    ask="What number does each of these hold at the end?",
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
    hints=[
        "Work out the gradient of each of the three losses on its own.",
        "For each line, ask whether it writes to .grad, only reads it, or does neither.",
    ],
)

_SPARE = {m.SPARE_CLEAR: "E", m.A_LEFT_OUT: "A"}
LOOP_ORDERS = _prediction(
    name="predict_loop_orders",
    lesson="07_zero_grad",
    title="Which loop orders agree",
    code="""
        LOOPS = {
            "A": ["zero_grad", "backward", "step"],
            "B": ["backward", "zero_grad", "step"],
            "C": ["backward", "step", "zero_grad"],
            "D": ["backward", "step"],
            "E": ["zero_grad", "backward", "step", "zero_grad"],
        }

        def final_w(loop, leftover=None):
            w = mg.tensor(1.0, requires_grad=True)
            w.grad = leftover
            optimizer = mg.optim.SGD([w], lr=0.1)
            for call in loop * 3:
                if call == "zero_grad":
                    optimizer.zero_grad()
                if call == "backward":
                    (w * w).backward()
                if call == "step" and w.grad is not None:
                    optimizer.step()
            return w.item()

        def ending_at(w, leftover=None):
            return [name for name in LOOPS if final_w(LOOPS[name], leftover) == w]

        same_as_a = ending_at(final_w(LOOPS["A"]))
        never_learn = ending_at(1.0)
        same_as_a_despite_leftover = ending_at(final_w(LOOPS["A"]), mg.tensor(5.0))""",
    ask='Which loops are in each list? Answer with letters, as in ["A", "D"]. A itself counts.',
    questions={
        "same_as_a": {m.ORDER_MATTERS: "C", m.STEP_CLEARS: "D", m.CLEARED_EARLY: "B", **_SPARE},
        "never_learn": {m.CLEARED_EARLY: "B", m.SPARE_CLEAR: "ACE", m.STILL_LEARNS: "D"},
        "same_as_a_despite_leftover": {m.LEFTOVER: "CD", m.CLEARED_EARLY: "B", **_SPARE},
    },
    hints=[
        "All that matters is what .grad holds at each step().",
        "Write out two rounds of a loop in a row. Is each backward() alone in .grad at its step()?",
        "A leftover gradient harms a loop only if nothing clears it before the first step().",
    ],
)

ADAM_ROWS = _prediction(
    name="predict_adam_rows",
    lesson="12_optimizers",
    title="Which rows Adam moves",
    code="""
        def moved_by_last_step(optimizer):
            table = mg.Variable(np.ones((5, 2)))
            for rows in [[0, 3], [1], [2, 2, 3]]:
                with mg.GradientTape() as tape:
                    loss = mg.reduce_sum(mg.gather(table, rows))
                before = table.numpy()
                optimizer.apply_gradients([(tape.gradient(loss, table), table)])
            return [row for row in range(5) if any(table.numpy()[row] != before[row])]

        sgd = moved_by_last_step(mg.optim.SGD(0.1))
        adam = moved_by_last_step(mg.optim.Adam(0.1))
        lazy_adam = moved_by_last_step(mg.optim.Adam(0.1, lazy=True))
        adamw = moved_by_last_step(mg.optim.AdamW(0.1, weight_decay=0.01))""",
    ask="Which rows are in each list? Answer with row numbers, as in [0, 4].",
    questions={
        "sgd": {m.IDLE_ROWS: [0, 1, 4], m.LOOKED_UP: [2, 3]},
        "adam": {m.ABSENT_ROWS: [0, 1], m.IDLE_ROWS: [4], m.LOOKED_UP: [2, 3]},
        "lazy_adam": {m.IDLE_ROWS: [0, 1, 4], m.LOOKED_UP: [2, 3]},
        "adamw": {m.ABSENT_ROWS: [0, 1], m.DECAY_OVERLOOKED: [4], m.LOOKED_UP: [2, 3]},
    },
    hints=[
        "A sparse gradient means the same as its dense form, with zeros in the other rows.",
        "Adam steps along a running mean of the gradients. Which rows have one that is not zero?",
        "lazy=True skips the rows that the gradient does not list. Weight decay needs no gradient.",
    ],
)

PARAMETERS = _prediction(
    name="predict_parameters",
    lesson="14_modules",
    title="What parameters() finds",
    code="""
        class Net(mg.nn.Module):
            def __init__(self):
                super().__init__()
                self.first = mg.nn.Linear(3, 3)
                self.again = self.first
                self.rest = mg.nn.Sequential(mg.nn.ReLU(), mg.nn.Linear(3, 2))
                self.scale = np.ones(2)

        sizes = [parameter.size for parameter in Net().parameters()]
        tensors, numbers = len(sizes), sum(sizes)""",
    ask="How many tensors does the optimizer get, and how many numbers are in them?",
    questions={
        "tensors": {m.SHARED_TWICE: [6, 7], m.CONSTANT_COUNTED: [5], m.PART_MISSED: [2, 3]},
        "numbers": {m.SHARED_TWICE: [32, 34], m.CONSTANT_COUNTED: [22], m.PART_MISSED: [12, 15]},
    },
    hints=["A Linear holds a weight and a bias.", "Which attributes hold a tensor of their own?"],
)

DEPTH = _prediction(
    name="predict_depth",
    lesson="15_vanishing_gradients",
    title="A gradient through many layers",
    code="""
        def slope_at_zero(layer, depth):
            x = y = mg.tensor(0.0, requires_grad=True)
            for _ in range(depth):
                y = layer(y)
            y.backward()
            return x.grad.item()

        small = slope_at_zero(lambda y: mg.tanh(0.5 * y), 3)
        large = slope_at_zero(lambda y: mg.tanh(3 * y), 4)
        sigmoid = slope_at_zero(lambda y: mg.sigmoid(2 * y) - 0.5, 4)
        residual = slope_at_zero(lambda y: y + mg.tanh(0.5 * y), 2)""",
    ask="What is each slope? Every layer here turns 0 into 0.",
    questions={
        "small": {m.ADDED_ALONG_PATH: [1.5], m.ONE_LAYER: [0.5], m.VALUE_FOR_GRADIENT: [0]},
        "large": {m.ADDED_ALONG_PATH: [12], m.ONE_LAYER: [3], m.VALUE_FOR_GRADIENT: [0]},
        "sigmoid": {m.ADDED_ALONG_PATH: [2], m.ONE_LAYER: [0.5], m.SLOPE_IGNORED: [16, 1 / 256]},
        "residual": {m.ADDED_ALONG_PATH: [3], m.ONE_LAYER: [1.5], m.OVERWRITTEN: [0.25, 1]},
    },
    hints=[
        "At 0, tanh has a slope of 1, and the sigmoid a slope of a quarter.",
        "Find one layer's slope first. In the last case, y reaches the output by two roads.",
    ],
)

RECORDS = _prediction(
    name="predict_records",
    lesson="18_reading_the_core",
    title="The records behind a loss",
    code="""
        from minigrad.core.reverse import behind

        w, b = mg.tensor(2.0, requires_grad=True), mg.tensor(1.0, requires_grad=True)
        x = mg.tensor([1.0, 3.0])
        loss = (w * w * x + mg.exp(x) + b).sum()

        order = behind([loss._record]).order
        records, edges = len(order), sum(len(record.edges) for record in order)""",
    ask="How many records are there, and how many edges?",
    questions={
        "records": {m.CONSTANT_COUNTED: [6], m.LEAF_RECORDED: [7, 8, 9]},
        "edges": {m.CONSTANT_COUNTED: [8, 9, 10], m.WRONG_TOTAL: [6, 5]},
    },
    hints=[
        "List the ops in the order that Python runs them. Which have no input that depends on a "
        "weight?",
        "An edge stands for one input of one op. The same tensor can be two inputs.",
    ],
)
