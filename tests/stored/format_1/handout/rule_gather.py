"""The backward rule of a row lookup.

The forward pass is `out = table[indices]`, for a matrix and an array of row numbers. A row
number may repeat, and may be negative. Only the table gets a gradient, a dense one.

`g` is the upstream gradient: the gradient of the loss for the output, in the output's
shape. Each gradient that you return has the shape of the input that it is for. Use
NumPy only, and change none of the arguments.

Lesson: 10_sparse_gradients
Check:  minigrad exercises check . rule_gather
Stuck?  minigrad exercises hint rule_gather
"""

import numpy as np


def gather_backward(g, table, indices):
    """Return grad_table."""
    raise NotImplementedError
