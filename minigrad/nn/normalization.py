"""Layers that keep activations at mean 0 and variance 1, and then learn a scale and a shift."""

import operator
from typing import Any

import numpy as np

from minigrad.engine import storage
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors import training as mistakes
from minigrad.nn import functional
from minigrad.nn.arguments import check_sizes, floats, fraction
from minigrad.nn.module import Module, Parameter
from minigrad.ops.op import derived


class LayerNorm(Module):
    """Normalize each example on its own, over its last axes. See `functional.layer_norm`."""

    def __init__(
        self,
        normalized_shape: int | tuple[int, ...],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        *,
        dtype: Any = None,
    ) -> None:
        listed = isinstance(normalized_shape, tuple | list)
        shape: Any = normalized_shape if listed else [normalized_shape]
        for length in shape:
            check_sizes(normalized_shape=length)
        self.normalized_shape, self.eps = tuple(shape), eps
        self.weight = Parameter(np.ones(shape, dtype)) if elementwise_affine else None
        self.bias = Parameter(np.zeros(shape, dtype)) if elementwise_affine and bias else None

    def forward(self, x: Any) -> Tensor:
        return functional.layer_norm(x, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return str(self.normalized_shape)


class BatchNorm1d(Module):
    """Normalize each feature across the batch. After `eval()` it uses the statistics it has seen.

    >>> import minigrad as mg
    >>> layer = mg.nn.BatchNorm1d(1)
    >>> f"{layer([[10.0], [30.0]]).ravel():.2f}", layer.running_mean
    ('[-1.00 1.00]', Variable([2.]))

    Args:
        num_features: The length of axis 1, in (batch, features) or (batch, features, length).
        eps: Added to the variance.
        momentum: How far each batch moves the running statistics. None averages all batches.
        affine: Learn a scale and a shift.
        dtype: float64 unless given.
    """

    _ndims: tuple[int, ...] = (2, 3)
    _layout = "(batch, {0}) or (batch, {0}, length)"

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        *,
        dtype: Any = None,
    ) -> None:
        check_sizes(num_features=num_features)
        self.num_features, self.eps = num_features, eps
        self.momentum = None if momentum is None else fraction("momentum", momentum)
        ones, zeros = np.ones(num_features, dtype), np.zeros(num_features, dtype)
        self.weight = Parameter(ones) if affine else None
        self.bias = Parameter(zeros) if affine else None
        self.running_mean = Variable(zeros, trainable=False)
        self.running_var = Variable(ones, trainable=False)
        self.num_batches_tracked = Variable(0, trainable=False)

    def forward(self, x: Any) -> Tensor:
        x, training = floats(x), self.training and self._trainable
        if x.ndim not in self._ndims or x.shape[1] != self.num_features:
            wanted = self._layout.format(self.num_features)
            raise mistakes.layer_input(type(self).__name__, x.shape, wanted)
        batches = self.num_batches_tracked
        momentum = 1 / (batches.item() + 1) if self.momentum is None else self.momentum
        held = self.running_mean, self.running_var, self.weight, self.bias
        out = functional.batch_norm(x, *held, training, momentum, self.eps)
        if training:
            storage.replace(batches, derived(operator.add, batches, 1))
        return out

    def extra_repr(self) -> str:
        return str(self.num_features)


class BatchNorm2d(BatchNorm1d):
    """`BatchNorm1d` for images: each channel is normalized over the batch and all its pixels."""

    _ndims, _layout = (4,), "(batch, {0}, height, width)"
