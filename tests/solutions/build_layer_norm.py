"""Layer normalization."""

import numpy as np


def layer_norm(x, eps):
    centred = x - x.mean(axis=1, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axis=1, keepdims=True) + eps)
