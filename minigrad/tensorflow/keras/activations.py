"""`keras.activations`."""

from typing import Any

from minigrad.errors.values import bad_value
from minigrad.tensorflow import math, nn
from minigrad.tensorflow.names import publish


def _of_logits(logits: Any, chances: Any) -> Any:
    """A cross-entropy then starts from the logits, so it is right where a chance rounds to 0."""
    chances._logits = logits
    return chances


def softmax(x: Any, axis: int = -1) -> Any:
    return _of_logits(x, nn.softmax(x, axis))


def sigmoid(x: Any) -> Any:
    return _of_logits(x, math.sigmoid(x))


def _of_x(function: Any) -> Any:
    return lambda x: function(x)


linear, relu, tanh, softplus = map(_of_x, (lambda x: x, nn.relu, math.tanh, math.softplus))
elu, gelu, leaky_relu, silu = map(_of_x, (nn.elu, nn.gelu, nn.leaky_relu, nn.silu))


def get(identifier: Any) -> Any:
    """The function for a name. None stands for "linear"."""
    if not (callable(identifier) or identifier is None or identifier in __all__):
        raise bad_value("activation", identifier, f"a function, or one of {__all__}")
    return identifier if callable(identifier) else globals()[identifier or "linear"]


__all__ = publish(globals())
