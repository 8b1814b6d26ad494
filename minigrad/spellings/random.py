"""`tf.random`. It draws from the same source as `mg.randn`."""

from typing import Any

import numpy as np

from minigrad.engine.creation import manual_seed as set_seed
from minigrad.engine.creation import rand, randn
from minigrad.engine.tensor import Tensor
from minigrad.errors.values import bad_value
from minigrad.spellings.pytorch import randint

__all__ = ["normal", "set_seed", "uniform"]


def normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None) -> Tensor:
    """Draws from a normal distribution."""
    draws: Tensor = randn(shape) * stddev + mean
    return draws.to(dtype)  # type: ignore[no-any-return]


def uniform(shape: Any, minval: Any = 0, maxval: Any = None, dtype: Any = None) -> Tensor:
    """Draws from `minval` up to `maxval`, which for floats is 1 unless given."""
    if np.dtype(dtype).kind == "f":
        width = (1 if maxval is None else maxval) - minval
        draws: Tensor = rand(shape) * width + minval
        return draws.to(dtype)  # type: ignore[no-any-return]
    if maxval is None:
        raise bad_value("maxval", maxval, "given for an integer dtype")
    return randint(minval, maxval, shape, dtype=dtype)
