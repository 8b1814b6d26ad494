"""Compile a function by hand."""

import numpy as np


def value_and_grad(w, x):
    hidden = np.tanh(x @ w)
    loss = (hidden**2).mean() + (w**2).sum()
    grad_hidden = 2 * hidden / hidden.size
    return loss, x.T @ (grad_hidden * (1 - hidden**2)) + 2 * w
