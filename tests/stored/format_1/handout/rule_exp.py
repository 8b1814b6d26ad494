"""The backward rule of exp."""

import numpy as np


def exp_backward(g, x):
    return g * np.exp(x)
