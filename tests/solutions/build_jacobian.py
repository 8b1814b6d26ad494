"""A Jacobian from a backward rule."""

import numpy as np


def jacobian(rule, outputs):
    return np.array([rule(g) for g in np.eye(outputs)])
