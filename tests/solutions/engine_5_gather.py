"""Your engine: sparse gather."""

import numpy as np
from engine_1_tensor import Tensor
from engine_2_rules import RULES


class Rows:
    __array_ufunc__ = None

    def __init__(self, shape, indices, values):
        self.shape, self.indices, self.values = shape, indices, values

    def dense(self):
        table = np.zeros(self.shape)
        np.add.at(table, self.indices, self.values)
        return table

    def __add__(self, other):
        if not isinstance(other, Rows):
            return self.dense() + other
        indices = np.concatenate([self.indices, other.indices])
        return Rows(self.shape, indices, np.concatenate([self.values, other.values]))

    __radd__ = __add__


def gather_rule(out, g):
    (table,) = out.inputs
    return [Rows(table.value.shape, out.extra, g)]


def gather(table, indices):
    return Tensor(table.value[indices], "gather", [table], indices)


RULES["gather"] = gather_rule
