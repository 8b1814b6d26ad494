"""`tf.random`. The numbers come from NumPy, so a seed gives others than it does in TensorFlow."""

from typing import Any

import numpy as np

import minigrad as mg
from minigrad.engine.creation import generator
from minigrad.errors.values import bad_value
from minigrad.ops.shapes import integers
from minigrad.tensorflow.names import convert, method, op, publish


def normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = "float32") -> Any:
    return mg.randn(shape, dtype=dtype) * convert(stddev, dtype) + convert(mean, dtype)


def truncated_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = "float32") -> Any:
    draws = generator().standard_normal(integers(shape))
    while (far := abs(draws) > 2).any():
        draws[far] = generator().standard_normal(far.sum())
    return convert(draws, dtype) * convert(stddev, dtype) + convert(mean, dtype)


def uniform(shape: Any, minval: Any = 0, maxval: Any = None, dtype: Any = "float32") -> Any:
    if np.dtype(dtype).kind == "f":
        low, high = convert(minval, dtype), convert(1 if maxval is None else maxval, dtype)
        return convert(generator().random(integers(shape), dtype)) * (high - low) + low
    if maxval is None:
        raise bad_value("maxval", maxval, "given for an integer dtype")
    return convert(generator().integers(int(minval), int(maxval), integers(shape)), dtype)


set_seed = method(lambda seed: mg.manual_seed(seed))
shuffle = op(lambda value: value[generator().permutation(len(value))])

__all__ = publish(globals())
