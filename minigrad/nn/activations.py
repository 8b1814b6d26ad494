"""Activation functions as layers, for use in `Sequential`."""

from typing import Any

from minigrad.engine.tensor import Tensor
from minigrad.nn import functional
from minigrad.nn.module import Module
from minigrad.optim.settings import either

__all__ = [
    "GELU", "Identity", "LeakyReLU", "LogSoftmax", "ReLU", "SiLU", "Sigmoid", "Softmax", "Softplus",
    "Tanh",
]  # fmt: skip


class Identity(Module):
    """Gives back its input."""

    def forward(self, x: Any) -> Any:
        return x


class ReLU(Module):
    """`max(x, 0)`. PyTorch's `inplace` is accepted, but a layer never changes its input."""

    def __init__(self, inplace: bool = False) -> None:
        pass

    forward = staticmethod(functional.relu)


class LeakyReLU(Module):
    """`x` above zero, and `negative_slope * x` below."""

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.negative_slope = negative_slope

    def forward(self, x: Any) -> Tensor:
        return functional.leaky_relu(x, self.negative_slope)


class Tanh(Module):
    """The hyperbolic tangent."""

    forward = staticmethod(functional.tanh)


class Sigmoid(Module):
    """`1 / (1 + exp(-x))`."""

    forward = staticmethod(functional.sigmoid)


class Softplus(Module):
    """`log(1 + exp(x))`."""

    forward = staticmethod(functional.softplus)


class SiLU(Module):
    """`x * sigmoid(x)`."""

    forward = staticmethod(functional.silu)


class GELU(Module):
    """A smooth ReLU. See `functional.gelu`."""

    def __init__(self, approximate: str = "none") -> None:
        self.approximate = approximate

    def forward(self, x: Any) -> Tensor:
        return functional.gelu(x, self.approximate)


class Softmax(Module):
    """Scores to probabilities, along the last axis unless `dim` or `axis` says otherwise."""

    def __init__(self, dim: int | None = None, *, axis: int | None = None) -> None:
        self.axis = either(-1, dim=dim, axis=axis)

    def forward(self, x: Any) -> Tensor:
        return functional.softmax(x, self.axis)


class LogSoftmax(Softmax):
    """The logarithm of `Softmax`."""

    def forward(self, x: Any) -> Tensor:
        return functional.log_softmax(x, self.axis)
