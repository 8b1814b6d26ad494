"""Your engine: a tensor that records."""

import itertools

import numpy as np

clock = itertools.count()


def apply(op, forward, *operands):
    inputs = [x if isinstance(x, Tensor) else Tensor(x) for x in operands]
    return Tensor(forward(*[x.value for x in inputs]), op, inputs)


class Tensor:
    __array_ufunc__ = None

    def __init__(self, value, op=None, inputs=(), extra=None):
        self.value = np.array(value, dtype=float)
        self.op, self.inputs, self.extra = op, inputs, extra
        self.grad = None
        self.time = next(clock)

    def __add__(self, other):
        return apply("add", np.add, self, other)

    def __mul__(self, other):
        return apply("multiply", np.multiply, self, other)

    def __matmul__(self, other):
        return apply("matmul", np.matmul, self, other)

    def __rmatmul__(self, other):
        return apply("matmul", np.matmul, other, self)

    __radd__, __rmul__ = __add__, __mul__

    def relu(self):
        return apply("relu", lambda x: np.maximum(x, 0), self)

    def sum(self):
        return apply("sum", np.sum, self)
