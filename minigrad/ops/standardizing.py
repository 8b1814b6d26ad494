"""Shifting and scaling to mean 0 and variance 1, the heart of LayerNorm and BatchNorm.

It could be composed from seven ops. As one, it makes half as many passes over the numbers.
"""

from typing import Any

import numpy as np

from minigrad.ops.op import Array, Op
from minigrad.ops.reductions import ADD_UP, MEAN, Axes, count


def _mean(x: Array, axis: Axes) -> Array:
    if x.itemsize <= 2:  # whose sum may overflow
        return MEAN(x, axis, True)
    return ADD_UP(x, axis, True) / count(x, axis)


def _moments(x: Array, axis: Axes) -> tuple[Array, Array, Array]:
    """`x` less its mean, that mean, and the variance."""
    mean = _mean(x, axis)
    centred = x - mean
    return centred, mean, _mean(centred * centred, axis)


def _standardize(x: Any, gain: Any, axis: Axes, eps: float, memo: list[Any]) -> Any:
    """`gain` must be the same all along the axis. It leaves `x` and its `_moments` in `memo`."""
    memo[:] = x, *_moments(x, axis)
    return memo[1] * (gain / np.sqrt(memo[3] + eps))


def _remembered(x: Array, axis: Axes, eps: float, memo: list[Any]) -> tuple[Array, Array]:
    centred, _, variance = memo[1:] if memo[0] is x else _moments(x, axis)
    return centred, variance + eps


def _x_rule(g: Array, out: Array, x: Array, gain: Array, axis: Axes, *rest: Any) -> Array:
    centred, variance = _remembered(x, axis, *rest)
    # The output can neither shift nor grow as a whole, so the parts of g that ask for it are lost.
    lost = centred * (_mean(g * centred, axis) / variance)
    lost += _mean(g, axis)
    lost -= g
    lost *= -gain / np.sqrt(variance)
    return lost


def _gain_rule(g: Array, out: Array, x: Array, gain: Array, axis: Axes, *rest: Any) -> Array:
    centred, variance = _remembered(x, axis, *rest)
    return ADD_UP(g * centred, axis, True) / np.sqrt(variance)


STANDARDIZE = Op("standardize", _standardize, _x_rule, _gain_rule, reads="inputs")
