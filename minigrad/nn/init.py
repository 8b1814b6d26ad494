"""Starting values for weights, with PyTorch's names. Each fills a tensor in place and returns it.

>>> from minigrad import nn
>>> nn.init.zeros_(nn.Linear(3, 2).bias)
Parameter([0., 0.], requires_grad=True)
"""

import math
from typing import Any

import numpy as np

from minigrad.engine.creation import generator
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value


def _filled(tensor: Tensor, numbers: Any) -> Tensor:
    tensor.data = np.broadcast_to(numbers, tensor.shape)
    return tensor


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Every element becomes `val`."""
    return _filled(tensor, val)


def zeros_(tensor: Tensor) -> Tensor:
    """Every element becomes 0."""
    return _filled(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Every element becomes 1."""
    return _filled(tensor, 1)


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0) -> Tensor:
    """Draws from the uniform distribution between `a` and `b`."""
    return _filled(tensor, generator().uniform(a, b, tensor.shape))


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    """Draws from a normal distribution."""
    return _filled(tensor, generator().normal(mean, std, tensor.shape))


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """How much larger weights must be to make up for what an activation takes away."""
    slope = 0.01 if param is None else param
    gains = {"linear": 1.0, "conv1d": 1.0, "conv2d": 1.0, "sigmoid": 1.0, "tanh": 5 / 3}
    gains |= {"relu": math.sqrt(2), "leaky_relu": math.sqrt(2 / (1 + slope**2))}
    if nonlinearity not in gains:
        raise bad_value("nonlinearity", nonlinearity, f"one of {list(gains)}")
    return gains[nonlinearity]


def _fans(weight: Tensor) -> dict[str, int]:
    """How many inputs each output reads, and how many outputs each input feeds."""
    if weight.ndim < 2:
        raise mistakes.argument_shape("The weight to fill", weight.shape, "(out, in, ...)")
    return {"fan_in": weight.size // weight.shape[0], "fan_out": weight.size // weight.shape[1]}


def _xavier_std(weight: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_fans(weight).values()))


def _kaiming_std(weight: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    fans = _fans(weight)
    if mode not in fans:
        raise bad_value("mode", mode, "'fan_in' or 'fan_out'")
    return calculate_gain(nonlinearity, a) / math.sqrt(fans[mode])


def _uniform_with_std(tensor: Tensor, std: float) -> Tensor:
    return uniform_(tensor, -math.sqrt(3) * std, math.sqrt(3) * std)


def xavier_normal_(tensor: Tensor, gain: float = 1.0) -> Tensor:
    """Normal draws with variance `gain² × 2 / (fan_in + fan_out)`."""
    return normal_(tensor, 0, _xavier_std(tensor, gain))


def xavier_uniform_(tensor: Tensor, gain: float = 1.0) -> Tensor:
    """Uniform draws with the variance of `xavier_normal_`."""
    return _uniform_with_std(tensor, _xavier_std(tensor, gain))


def kaiming_normal_(
    tensor: Tensor, a: float = 0.0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    """Normal draws with variance `gain² / fan`: by default `2 / fan_in`, which suits ReLU."""
    return normal_(tensor, 0, _kaiming_std(tensor, a, mode, nonlinearity))


def kaiming_uniform_(
    tensor: Tensor, a: float = 0.0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    """Uniform draws with the variance of `kaiming_normal_`."""
    return _uniform_with_std(tensor, _kaiming_std(tensor, a, mode, nonlinearity))
