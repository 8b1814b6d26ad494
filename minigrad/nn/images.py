"""Layers for images of shape (batch, channels, height, width)."""

import math
from typing import Any

from minigrad.engine.tensor import Tensor
from minigrad.nn import functional
from minigrad.nn.arguments import Size2d, check_sizes, pair, single
from minigrad.nn.layers import uniform
from minigrad.nn.module import Module


class _Convolution(Module):
    _lengths: Any = staticmethod(pair)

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

    def forward(self, x: Any) -> Tensor:
        settings = self.stride, self.padding, self.dilation
        return functional.conv2d(x, self.weight, self.bias, *settings)


class Conv1d(_Convolution):
    """Learned filters that slide along a sequence of shape (batch, channels, length)."""

    _lengths = staticmethod(single)

    def forward(self, x: Any) -> Tensor:
        settings = self.stride, self.padding, self.dilation
        return functional.conv1d(x, self.weight, self.bias, *settings)


class _Pooling(Module):
    def __init__(
        self, kernel_size: Size2d, stride: Size2d | None = None, padding: Size2d = 0
    ) -> None:
        self.kernel_size = pair("kernel_size", kernel_size)
        self.stride = self.kernel_size if stride is None else pair("stride", stride)
        self.padding = pair("padding", padding, least=0)

    def extra_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, padding={self.padding}"


class AvgPool2d(_Pooling):
    """The mean of each window. Windows do not overlap unless `stride` says so."""

    def forward(self, x: Any) -> Tensor:
        return functional.avg_pool2d(x, self.kernel_size, self.stride, self.padding)


class MaxPool2d(_Pooling):
    """The largest pixel of each window. Windows do not overlap unless `stride` says so."""

    def __init__(
        self,
        kernel_size: Size2d,
        stride: Size2d | None = None,
        padding: Size2d = 0,
        dilation: Size2d = 1,
    ) -> None:
        super().__init__(kernel_size, stride, padding)
        self.dilation = pair("dilation", dilation)

    def forward(self, x: Any) -> Tensor:
        return functional.max_pool2d(x, self.kernel_size, self.stride, self.padding, self.dilation)
