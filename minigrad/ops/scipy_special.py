"""The commonest ufuncs of `scipy.special`. They are known by name, so SciPy is never imported."""

import sys
from collections.abc import Callable

import numpy as np

from minigrad.ops.dispatch import array_or_number
from minigrad.ops.elementwise import WHERE
from minigrad.ops.neural import ERF, SIGMOID, SOFTPLUS
from minigrad.ops.op import Array


def _xlogy(x: Array, y: Array) -> Array:
    x, y = array_or_number(x), array_or_number(y)
    return x * np.log(WHERE(np.logical_and(x == 0, y <= 0), 1, y) if np.any(y <= 0) else y)


SPECIAL: dict[str, Callable[..., Array]] = {
    "erf": ERF,
    "expit": SIGMOID,
    "expm1": np.expm1,
    "log1p": np.log1p,
    "log_expit": lambda x: -SOFTPLUS(-x),
    "logit": lambda p: np.log(p / (1 - p)),
    "xlogy": _xlogy,
}


def is_from_scipy(ufunc: np.ufunc) -> bool:
    return getattr(sys.modules.get("scipy.special"), ufunc.__name__, None) is ufunc
