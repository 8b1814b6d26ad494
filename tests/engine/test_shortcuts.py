"""The short way into `run` records what `apply` would, and skips only checks that cannot fire."""

import operator
from itertools import product

import numpy as np
import pytest

import minigrad as mg
from minigrad.engine import shortcuts
from minigrad.engine.tensor import apply
from minigrad.ops import OPS, elementwise, products

FLOATS = [np.float16, np.float32, np.float64]
OPERATORS = {
    operator.add: elementwise.ADD,
    operator.sub: elementwise.SUBTRACT,
    operator.mul: elementwise.MULTIPLY,
    operator.truediv: elementwise.DIVIDE,
    operator.floordiv: elementwise.FLOOR_DIVIDE,
    operator.mod: elementwise.REMAINDER,
    operator.pow: elementwise.POWER,
}
SHAPES = [(), (1,), (3,), (1, 3), (2, 1), (2, 3)]
OF_ONE = [
    name
    for name, op in OPS.items()
    if op.elementwise and op.operands == 1 and (hasattr(mg, name) or hasattr(mg.Tensor, name))
    if op.rules[0].__code__.co_argcount == 3
]


def leaf(shape, dtype, lowest=1.25):
    values = lowest + np.arange(np.prod(shape, dtype=int)).reshape(shape) / 8
    return mg.tensor(values, requires_grad=True, dtype=dtype)


def assert_same_gradients(short, long, sources):
    found, expected = (mg.autograd.grad(out.sum(), sources) for out in (short, long))
    for source, ours, theirs in zip(sources, found, expected):
        assert (ours.shape, ours.dtype) == (source.shape, source.dtype)
        np.testing.assert_array_equal(ours.numpy(), theirs.numpy())


@pytest.mark.parametrize("function", OPERATORS, ids=lambda function: function.__name__)
def test_an_operator_on_any_two_shapes_and_dtypes(function):
    for left, right in product(product(SHAPES, FLOATS), repeat=2):
        x, y = leaf(*left), leaf(*right, lowest=0.5)
        assert_same_gradients(function(x, y), apply(OPERATORS[function], x, y), [x, y])


@pytest.mark.parametrize("function", OPERATORS, ids=lambda function: function.__name__)
@pytest.mark.parametrize("number", [0, 1, 3, 0.5, np.float64(0.5)], ids=repr)
@pytest.mark.filterwarnings("ignore")  # some divide by zero
def test_an_operator_with_a_number(function, number):
    for shape, dtype in product([(), (3,), (600,)], FLOATS):
        x = leaf(shape, dtype)
        assert_same_gradients(function(x, number), apply(OPERATORS[function], x, number), [x])


@pytest.mark.parametrize("name", [*OF_ONE, "negative", "positive", "absolute"])
def test_a_function_of_one_tensor(name):
    for shape, dtype in product([(), (3,), (20, 30)], FLOATS):
        x = mg.tensor(np.full(shape, 0.75), requires_grad=True, dtype=dtype)
        assert_same_gradients(shortcuts.of_one(OPS[name])(x), apply(OPS[name], x), [x])


def test_a_product_of_like_shapes_may_still_broadcast():
    x, y = leaf((2, 3, 3), np.float32), leaf((3, 3), np.float32)
    assert_same_gradients(x @ y, apply(products.MATMUL, x, y), [x, y])


def test_a_tape_sees_a_variable_beside_a_tensor_that_requires_a_gradient():
    x, w = mg.tensor(2.0, requires_grad=True), mg.Variable(3.0)
    with mg.GradientTape() as tape:
        loss = x * w + w * x
    assert tape.gradient(loss, [x, w]) == [6, 4]


def test_two_factors_that_share_an_array_but_not_a_past():
    x = mg.tensor([2.0, 3.0], requires_grad=True)
    twin = x.detach().requires_grad_()
    for product_of, expected in [(x, [4, 6]), (x.detach(), [2, 3]), (twin, [2, 3])]:
        assert mg.autograd.grad((product_of * x).sum(), x)[0].tolist() == expected
