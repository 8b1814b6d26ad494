"""Each displayed formula, read back from its text, gives what the real reverse loop gave."""

import re

import numpy as np
import pytest

import minigrad as mg
from minigrad.core.reverse import fitted
from minigrad.nn import functional
from minigrad.ops import OPS
from minigrad.ops.indexing import Scattered
from tests.ops.differences import leaves, numbers
from tests.ops.everyday import CALLS, inputs_of, run
from tests.viz.reading import WORDS, work_out

# What NumPy's own calls do not reach.
NEURAL = [
    mg.relu, mg.sigmoid, mg.softmax, mg.log_softmax, mg.logsumexp, functional.softplus,
    functional.gelu,
    lambda x: functional.cross_entropy(x, [1, 0, 3]),
    lambda x: functional.linear(x, x * 2, x[:, 0]),
    lambda x: functional.linear(x[0], x, x[:, 0]),
    lambda x: functional.batch_norm(x, None, None, x[0], training=True),
    lambda x: mg.gather(x, [2, 0, 2]),
    lambda x: mg.scatter_nd([[1], [1], [0]], x, (2, 4)),
]  # fmt: skip


def replays(result, inputs):
    """Of a loss made from `result`, and of its gradient, which has ops of its own."""
    rng = np.random.default_rng(0)
    loss = sum((x * rng.normal(size=x.shape)).sum() for x in leaves(result) if is_recorded(x))
    if is_recorded(loss):
        yield mg.replay(loss, max_ops=300)
        slopes = mg.autograd.grad(loss * loss, inputs, create_graph=True)
        yield mg.replay(sum((g * g).sum() for g in slopes if g is not None), max_ops=300)


def is_recorded(x):
    return isinstance(x, mg.Tensor) and x.requires_grad


def every_step():
    for call in CALLS:
        inputs = {name: mg.tensor(x, True, name=name) for name, x in inputs_of(call).items()}
        for steps in replays(run(call, inputs), list(inputs.values())):
            yield from ((call, step) for step in steps)
    for function in NEURAL:
        x = mg.randn(3, 4, requires_grad=True)
        for steps in replays(function(x), [x]):
            yield from ((function, step) for step in steps)


def check(step, case=""):
    expected = numbers(step.contribution)
    words = WORDS
    if "shown as code" in " ".join(step.notes):  # which uses the names in the rule's own module
        words = next(filter(None, OPS[step.op].rules)).__globals__
    found = work_out(step.formula, step.symbols, words)
    found = np.asarray(found.to_dense() if isinstance(found, Scattered) else found)
    if not found.ndim and step.formula == "0":
        found = np.zeros(expected.shape)
    if found.shape != expected.shape:
        found = fitted(found, expected, None)
    counts = np.isfinite(found) | ("did not select" not in " ".join(step.notes))
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(
        found[counts], expected[counts], 1e-5, 1e-6 * scale, err_msg=f"{case}: {step.formula}"
    )


def test_every_formula_is_true_to_its_rule():
    seen = set()
    for case, step in every_step():
        # Every loss has the same few ops around the one under test. A few of each will do.
        kind = step.op, re.sub(r"\bt\d+", "t", step.formula), step.upstream.shape
        if kind not in seen:
            check(step, case)
        seen.add(kind)
    assert {op for op, *_ in seen} >= OPS.keys()


@pytest.mark.parametrize(
    ("expression", "formulas"),
    [
        ("a + b", ["g", "g"]),
        ("a - b", ["g", "−g"]),
        ("a * b", ["g · b", "g · a"]),
        ("a / b", ["g / b", "−g · y / b"]),
        ("a ** 2", ["g · 2 · a"]),
        ("a ** 3", ["g · 3 · a²"]),
        ("a ** -1", ["g · (−1) · a⁻²"]),
        ("a ** b", ["g · b · a^(b − 1)", "g · y · log(a)"]),
        ("a @ b", ["g @ bᵀ", "aᵀ @ g"]),
        ("a @ v", ["outer(g, v)", "g @ a"]),
        ("v @ a", ["a @ g", "outer(v, g)"]),
        ("v @ u", ["g · u", "g · v"]),
        ("F.linear(a, b, v)", ["g @ b", "gᵀ @ a", "g"]),
        ("F.linear(u, b, v)", ["g @ b", "outer(g, u)", "g"]),
        ("a.tanh()", ["g · (1 − y²)"]),
        ("a.relu()", ["where(y > 0, g, 0)"]),
        ("a.sigmoid()", ["g · y · (1 − y)"]),
        ("a.exp()", ["g · y"]),
        ("a.log()", ["g / a"]),
        ("a.sum()", ["g · ones(2, 2)"]),
        ("a.sum(axis=1)", ["g[:, None] · ones(2, 2)"]),
        ("a.mean()", ["g / 4 · ones(2, 2)"]),
        ("a.log_softmax(1)", ["g − exp(y) · sum(g, axis=1, keepdims=True)"]),
        ("F.cross_entropy(a, labels)", ["g / 2 · (softmax(a, axis=1) − one_hot)"]),
        ("a[1, :1]", ["g added into zeros(2, 2) at [1, :1]"]),
        ("mg.gather(a, [1, 1])", ["g added into rows [1, 1] of zeros(2, 2)"]),
    ],
)
def test_everyday_formulas_read_as_a_teacher_would_write_them(expression, formulas):
    a, b, u, v = (mg.rand(*shape, requires_grad=True) for shape in [(2, 2), (2, 2), (2,), (2,)])
    labels = np.array([1, 0])
    y = eval(expression, dict(a=a, b=b, u=u, v=v, labels=labels, F=functional, mg=mg))
    shown = [step.formula.replace("(∂y/∂y)", "g").replace("∂y/∂y", "g") for step in mg.replay(y)]
    assert shown == formulas


def in_steps(g, out, x):
    slope = np.vectorize(lambda number: 2 * number)(np.asarray(x))
    return g * slope


def twice(x):
    return 2 * np.asarray(x)


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        (lambda g, out, x: 2 * g * np.sqrt(out), "2 · ∂y/∂y · sqrt(y)"),
        (lambda up, result, v: up * twice(v), "∂y/∂y * twice(w)"),
        (in_steps, "in_steps(∂y/∂y, y, w)"),
        (eval("lambda g, out, x: g * twice(x)"), "rule(∂y/∂y, y, w)"),
    ],
)
def test_a_learners_own_op_gets_a_formula(rule, formula):
    w = mg.tensor([1.0, 3.0], requires_grad=True)
    y = mg.primitive(np.square, rule, name="multiply")(w)
    (step,) = mg.replay(y)
    assert (step.title, step.formula) == ("y = multiply(w): back to w", formula)
    assert step.contribution.tolist() == [2, 6]


def test_the_rule_of_layer_norm_is_written_out_with_named_parts():
    x = mg.randn(2, 3, requires_grad=True)
    y = functional.layer_norm(x, 3)
    (step,) = mg.replay(y, gradient=np.ones((2, 3)))
    mean = "mean({}, axis=−1, keepdims=True)".format
    expected = f"(g − {mean('g')} − centred · ({mean('g · centred')} / std / std)) · scale"
    assert step.formula.replace("(∂y/∂y)", "g").replace("∂y/∂y", "g") == expected
