"""What `where` leaves out contributes exactly zero. Any other NaN is reported."""

import numpy as np
import pytest

import minigrad as mg
from tests.engine.helpers import by_backward, by_tape, close, differences, leaf

pytestmark = pytest.mark.filterwarnings("ignore:.* encountered in:RuntimeWarning")
X = np.array([[-1.0, -2.0], [2.0, 3.0], [0.5, 1.5]])
ROWS, MIX = np.array([[False], [True], [True]]), np.array([[1.0, 2.0], [3.0, -1.0]])

BRANCHES = [
    np.log,
    lambda x: np.sqrt(x) * x,
    lambda x: x**1.5 / np.sqrt(x),
    lambda x: np.exp(-800 * x) * x,
    lambda x: 1 / np.maximum(x, 0),
    lambda x: np.log(x).T.reshape(2, 3).T ** 2,
    lambda x: np.log(x)[:, [1, 1]] ** 2,
    lambda x: np.log(x) @ MIX,
    lambda x: np.tanh(np.log(x) @ x[1:]),
    lambda x: np.log(x) * x[1],
    lambda x: np.log(x).sum(axis=1, keepdims=True) ** 2,
    lambda x: np.log(x).max(axis=1, keepdims=True) ** 2,
    lambda x: np.stack([np.sqrt(x)])[0],
    lambda x: np.where(x > 1, np.log(x - 1), np.sqrt(x)),
]


@pytest.mark.parametrize("branch", BRANCHES)
def test_first_and_second_derivatives_ignore_the_untaken_branch(branch):
    def function(x):
        return np.where(ROWS, branch(x), x * x).sum()

    for gradient in (by_backward, by_tape):
        close(gradient(function, X), differences(function, X), 1e-6)
    slope = mg.grad(function)
    close(mg.grad(lambda x: (slope(x) * X).sum())(X), differences(lambda x: slope(x) * X, X), 1e-5)


def test_hooks_see_the_shielded_gradient_once():
    x, seen = leaf([0.0, 2.0]), []
    x.register_hook(lambda g: seen.append(g.tolist()))
    np.where(x > 0, np.log(x), x).sum().backward()
    assert seen == [[1, 0.5]]


@pytest.mark.parametrize("gradient", [by_backward, by_tape])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: np.sqrt(x) ** 2, "made a NaN at 'sqrt'"),
        (lambda x: np.where(x >= 0, np.sqrt(x) ** 2, 0), "made a NaN at 'sqrt'"),
        (lambda x: np.sqrt(x - 1) * 2, "already had a NaN, first at 'sqrt'"),
        (lambda x: (x * [np.nan, 1])[1], "first at 'multiply'"),
        (lambda x: np.sqrt(x - 1)[x > 1], "first at 'sqrt'"),
    ],
)
def test_other_nans_are_reported_with_their_op(gradient, function, message):
    with pytest.warns(mg.NaNGradientWarning, match=message) as caught:
        gradient(function, [0.0, 4.0])
    assert caught.pop(mg.NaNGradientWarning).filename.endswith("helpers.py")


def test_a_nan_from_a_hook_is_not_blamed_on_an_op():
    x = leaf(1.0)
    x.register_hook(lambda g: g / g)
    with pytest.warns(mg.NaNGradientWarning, match="hook"):
        (x * 0).backward()


@pytest.mark.parametrize("gradient", [by_backward, by_tape, lambda f, x: mg.jacobian(f)(x)])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: 2 * np.sqrt(x * 1), "made an infinity at 'sqrt'"),
        (lambda x: np.sqrt(mg.gather(x, [0])), "made an infinity at 'sqrt'"),
        (lambda x: np.exp(x + 1000) + 1, "already had an infinity, first at 'exp'"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_an_infinity_is_reported_with_its_op(gradient, function, message):
    with pytest.warns(mg.errors.InfiniteGradientWarning, match=message):
        gradient(function, np.array([0.0]))


@pytest.mark.parametrize(("dtype", "slope"), [("f2", 6e4), ("f4", 1e38), ("f8", 1e300)])
def test_a_gradient_that_is_only_large_is_not_reported(dtype, slope):
    assert by_backward(lambda x: x * slope, np.zeros(2, dtype))[0] == np.array(slope, dtype)
