"""Your engine: the local rules."""

import numpy as np


def shrink(g, shape):
    while g.ndim > len(shape):
        g = g.sum(axis=0)
    return g.sum(axis=tuple(i for i, length in enumerate(shape) if length == 1), keepdims=True)


def add_rule(out, g):
    return [shrink(g, x.value.shape) for x in out.inputs]


def multiply_rule(out, g):
    x, y = (t.value for t in out.inputs)
    return [shrink(g * y, x.shape), shrink(g * x, y.shape)]


def matmul_rule(out, g):
    x, y = (t.value for t in out.inputs)
    return [g @ y.T, x.T @ g]


def relu_rule(out, g):
    return [g * (out.value > 0)]


def sum_rule(out, g):
    (x,) = out.inputs
    return [np.full(x.value.shape, g)]


RULES = {
    "add": add_rule,
    "multiply": multiply_rule,
    "matmul": matmul_rule,
    "relu": relu_rule,
    "sum": sum_rule,
}
