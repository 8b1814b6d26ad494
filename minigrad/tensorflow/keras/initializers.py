"""`keras.initializers`. Each gives a function from a shape and a dtype to starting weights."""

import math
from typing import Any

from minigrad.errors.values import bad_value
from minigrad.tensorflow import arrays, random
from minigrad.tensorflow.names import method, publish


def _drawing(draw: Any, *settings: Any) -> Any:
    return lambda shape, dtype="float32": draw(shape, *settings, dtype)


def _scaled(shape: Any, both_fans: bool, normal: bool, dtype: Any) -> Any:
    """Draws whose variance is 2 over the number of inputs, or of inputs and outputs."""
    fan_in, fan_out = shape[-2:] if len(shape) > 1 else [math.prod(shape)] * 2
    spread = math.sqrt(2 / (math.prod(shape[:-2]) * (fan_in + both_fans * fan_out)))
    if normal:  # cutting off the tails leaves this much of a standard deviation
        return random.truncated_normal(shape, 0, spread / 0.8796256610342398, dtype)
    return random.uniform(shape, -math.sqrt(3) * spread, math.sqrt(3) * spread, dtype)


Constant = method(lambda value=0.0: lambda shape, dtype="f": arrays.constant(value, dtype, shape))
Zeros, Ones = method(lambda: Constant(0)), method(lambda: Constant(1))
RandomNormal = method(lambda mean=0.0, stddev=0.05: _drawing(random.normal, mean, stddev))
RandomUniform = method(lambda minval=-0.05, maxval=0.05: _drawing(random.uniform, minval, maxval))
GlorotUniform = method(lambda: _drawing(_scaled, True, False))
GlorotNormal = method(lambda: _drawing(_scaled, True, True))
HeUniform = method(lambda: _drawing(_scaled, False, False))
HeNormal = method(lambda: _drawing(_scaled, False, True))


def get(identifier: Any) -> Any:
    """The initializer for a name such as "glorot_uniform"."""
    name = "RandomUniform" if identifier == "uniform" else str(identifier).title().replace("_", "")
    if not (callable(identifier) or name in __all__):
        raise bad_value("An initializer", identifier, f"a function, or one of {__all__}")
    return identifier if callable(identifier) else globals()[name]()


__all__ = publish(globals())
