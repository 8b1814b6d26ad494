"""Shifting and scaling to mean 0 and variance 1, the heart of LayerNorm and BatchNorm.

It could be composed from seven ops. As one, it makes far fewer passes over the numbers.
"""

from typing import Any

import numpy as np

from minigrad.ops.op import Array, Op, is_stand_in
from minigrad.ops.precision import narrow, wide
from minigrad.ops.reductions import ADD_UP, MEAN, Axes, count


def _average(x: Any, axis: Axes, keepdims: bool) -> Any:
    return ADD_UP.forward(x, axis, keepdims) / count(x, axis)


# MEAN, as quick as ADD_UP.
AVERAGE = Op("mean", _average, *MEAN.rules, reads="shapes", builtin=False)


def _moments(x: Array, axis: Axes, eps: float) -> tuple[Array, Array, Array, Array]:
    """`x` less its mean, the standard deviation with `eps` in it, the mean and the variance."""
    mean = AVERAGE(wide(x), axis, True)
    centred = x - mean
    variance = AVERAGE(centred * centred, axis, True)
    return centred, np.sqrt(variance + eps), mean, variance


def _standardize(x: Any, gain: Any, axis: Axes, eps: float, memo: list[Any]) -> Any:
    """`gain` must be the same all along the axis. It leaves `x` and its `_moments` in `memo`."""
    memo[:] = x, *_moments(x, axis, eps)
    return narrow(memo[1] * (gain / memo[2]), x)


def _remembered(x: Array, axis: Axes, eps: float, memo: list[Any]) -> Any:
    """When a rule is being recorded, the moments must be too, so they are computed again."""
    return memo[1:3] if memo[0] is x or is_stand_in(x) else _moments(x, axis, eps)[:2]


def _x_rule(
    g: Array, out: Array, x: Array, gain: Array, axis: Axes, eps: float, memo: list[Any]
) -> Array:
    centred, std = _remembered(x, axis, eps, memo)
    scale = gain / std
    # The output can neither shift nor grow as a whole, so the parts of g that ask for it are lost.
    kept = g - AVERAGE(wide(g), axis, True)
    kept -= centred * (AVERAGE(g * centred, axis, True) / std / std)
    kept *= scale
    return kept


def _gain_rule(
    g: Array, out: Array, x: Array, gain: Array, axis: Axes, eps: float, memo: list[Any]
) -> Array:
    centred, std = _remembered(x, axis, eps, memo)
    return ADD_UP(g * centred, axis, True) / std


STANDARDIZE = Op("standardize", _standardize, _x_rule, _gain_rule, reads="inputs")
