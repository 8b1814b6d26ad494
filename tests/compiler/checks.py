"""A compiled function's results and gradients, beside those of the function itself."""

import warnings

import numpy as np

import minigrad as mg
from tests.ops.differences import leaves, numbers


def ran_as_code(result):
    return "op=compiled" in repr(result)


def warmed(function, *args):
    """`function`, compiled, and past the calls in which it records and checks."""
    compiled = mg.compile(function)
    compiled(*args), compiled(*args)
    return compiled


def outcome(function, arrays):
    """The results, and the gradients of a weighted sum of them, for fresh tensors."""
    tensors = [mg.tensor(x, requires_grad=x.dtype.kind == "f") for x in arrays]
    with warnings.catch_warnings(action="ignore"):
        results = leaves(function(*tensors))
        as_code = any(map(ran_as_code, results))
        for x in results:
            if getattr(x, "requires_grad", False):
                weights = np.cos(np.arange(x.size)).reshape(x.shape).astype(x.dtype)
                x.backward(weights, retain_graph=True)
    gradients = [None if x.grad is None else x.grad.numpy() for x in tensors]
    return [*map(numbers, results), *gradients], as_code


def assert_same(ours, theirs, tolerance=1e-9):
    assert len(ours) == len(theirs)
    for x, y in zip(ours, theirs):
        assert (x is None) == (y is None)
        if x is not None:
            x, y = numbers(x), numbers(y)
            assert (x.shape, x.dtype) == (y.shape, y.dtype)
            np.testing.assert_allclose(x * 1, y * 1, tolerance, tolerance)


def module_of(source):
    names = {}
    exec(source, names)
    return names["value_and_grad"]
