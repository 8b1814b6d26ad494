"""Layers for images of shape (batch, channels, height, width)."""

import math
from typing import Any

from minigrad.engine.tensor import Tensor
from minigrad.nn import functional
from minigrad.nn.arguments import Size2d, check_sizes, pair, single
from minigrad.nn.function_layer import FunctionLayer
from minigrad.nn.layers import uniform
from minigrad.nn.module import Module


class _Convolution(Module):
    _lengths: Any = staticmethod(pair)
    _function = staticmethod(functional.conv2d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size2d,
        stride: Size2d = 1,
        padding: Size2d | str = 0,
        dilation: Size2d = 1,
        *,
        bias: bool = True,
        dtype: Any = None,
    ) -> None:
        check_sizes(in_channels=in_channels, out_channels=out_channels)
        self.in_channels, self.out_channels = in_channels, out_channels
        lengths = self._lengths
        self.kernel_size = lengths("kernel_size", kernel_size)
        self.stride, self.dilation = lengths("stride", stride), lengths("dilation", dilation)
        self.padding = padding if isinstance(padding, str) else lengths("padding", padding, 0)
        fan_in = in_channels * math.prod(self.kernel_size)
        self.weight = uniform((out_channels, in_channels, *self.kernel_size), fan_in, dtype)
        self.bias = uniform((out_channels,), fan_in, dtype) if bias else None

    def forward(self, x: Any) -> Tensor:
        return self._function(x, self.weight, self.bias, self.stride, self.padding, self.dilation)

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, kernel_size={self.kernel_size}, "
            f"stride={self.stride}, padding={self.padding!r}"
        )


class Conv2d(_Convolution):
    """Learned filters that slide over an image. See `functional.conv2d`.

    >>> import minigrad as mg
    >>> mg.nn.Conv2d(1, 4, kernel_size=3, padding=1)(mg.ones(5, 1, 8, 8)).shape
    (5, 4, 8, 8)
    """


class Conv1d(_Convolution):
    """Learned filters that slide along a sequence of shape (batch, channels, length)."""

    _lengths, _function = staticmethod(single), staticmethod(functional.conv1d)


class _Pooling(FunctionLayer):
    def _keep(self, name: str, given: Any) -> None:
        given = vars(self)["kernel_size"] if name == "stride" and given is None else given
        setattr(self, name, pair(name, given, least=0 if name == "padding" else 1))

    def forward(self, x: Any) -> Tensor:
        return self._run(x)

    def extra_repr(self) -> str:
        return "kernel_size={kernel_size}, stride={stride}, padding={padding}".format(**vars(self))


class AvgPool2d(_Pooling, function=functional.avg_pool2d):
    """The mean of each window. Windows do not overlap unless `stride` says so."""


class MaxPool2d(_Pooling, function=functional.max_pool2d):
    """The largest pixel of each window. Windows do not overlap unless `stride` says so."""
