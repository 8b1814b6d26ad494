"""What the basic layers compute."""

import math
from typing import Any

import numpy as np

from minigrad import functions
from minigrad.engine.creation import convert_to_tensor, generator, stop_gradient
from minigrad.engine.gather import rows_of
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import ShapeError
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.guards import layers
from minigrad.nn.arguments import floats, fraction
from minigrad.nn.calls import one_box
from minigrad.ops import neural
from minigrad.ops.dispatch import real_array
from minigrad.ops.indexing import checked_ids
from minigrad.ops.op import derived, value
from minigrad.ops.shapes import RESHAPE

__all__ = ["dropout", "embedding", "flatten", "gelu", "leaky_relu", "linear", "one_hot", "silu"]


def linear(x: Any, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias`."""
    try:
        if bias is None:
            return functions.matmul(x, weight.T)
        return apply(
            neural.LINEAR, x, weight if isinstance(weight, Tensor) else Tensor(weight), bias
        )
    except ShapeError:
        given = real_array(x).shape
        if weight.ndim != 2 or given[-1:] == weight.shape[1:]:
            raise
    raise mistakes.layer_input("Linear", given, f"{weight.shape[-1]} numbers along the last axis")


def embedding(ids: Any, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The rows of `weight` for some ids. The row `padding_idx` gets no gradient."""
    ids = derived(checked_ids, ids, weight.shape[0])
    rows: Tensor = rows_of(weight if isinstance(weight, Tensor) else Tensor(weight), ids)
    if padding_idx is None:
        return rows
    padded = wrap(ids) == checked_ids(padding_idx, weight.shape[0])
    return functions.where(padded[..., None], stop_gradient(rows), rows)


@one_box
def leaky_relu(x: Any, negative_slope: float = 0.01) -> Tensor:
    """`x` above zero, and `negative_slope * x` at and below it."""
    x = convert_to_tensor(x)
    return functions.where(x > 0, x, float(negative_slope) * x)


@one_box
def silu(x: Any) -> Tensor:
    """`x * sigmoid(x)`."""
    return functions.multiply(functions.sigmoid(x), x)


@one_box
def gelu(x: Any, approximate: str = "none") -> Tensor:
    """`x` times the chance that a standard normal draw is below `x`, or its "tanh" estimate."""
    t = floats(x)
    if approximate == "none":
        step = apply(neural.ERF, t * math.sqrt(0.5))
    elif approximate == "tanh":
        slope = math.sqrt(2 / math.pi)
        step = (t * (slope + 0.044715 * slope * t.square())).tanh()
    else:
        raise bad_value("approximate", approximate, "'none' or 'tanh'")
    return functions.multiply(t, 0.5 * step + 0.5)


@one_box
def dropout(x: Any, p: float = 0.5, training: bool | None = None) -> Tensor:
    """Zero each element with probability `p`, and scale up the rest so that the mean is kept.

    It acts unless `training` is False, so in a module pass `training=self.training`.

    >>> import minigrad as mg
    >>> sorted(set(mg.nn.functional.dropout(mg.ones(1000), 0.75).tolist()))
    [0.0, 4.0]
    """
    t, p = floats(x), fraction("p", p)
    if training is None and p:
        layers.check_dropout()
    elif not training or p == 0:
        return t
    return functions.multiply(t, wrap(derived(_dropout_mask, t.shape, p, t.dtype)))


def _dropout_mask(shape: tuple[int, ...], p: float, dtype: Any) -> Any:
    kept = generator().random(shape, np.float32) >= p
    return kept * dtype.type(1 / (1 - p) if p < 1 else 0)


def flatten(x: Any, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Join the axes from `start_dim` to `end_dim` into one, as `torch.flatten` does.

    >>> import minigrad as mg
    >>> mg.nn.functional.flatten(mg.ones(5, 2, 3), 1).shape
    (5, 6)
    """
    tensor = convert_to_tensor(x)
    given = tensor.shape
    shape = given or (1,)
    axes = len(shape)
    if not (-axes <= start_dim < axes and -axes <= end_dim < axes):
        raise mistakes.layer_input("Flatten", given, f"axes {start_dim} and {end_dim}")
    first, after = start_dim % axes, end_dim % axes + 1
    if first >= after:
        raise bad_value("start_dim", start_dim, f"no later than end_dim, {end_dim}")
    flat: Tensor = RESHAPE(tensor, (*shape[:first], math.prod(shape[first:after]), *shape[after:]))
    return flat


def one_hot(labels: Any, num_classes: int = -1, dtype: Any = None) -> Tensor:
    """For each label, a row of zeros with a one at that label. It is float64 unless told."""
    if num_classes == -1:
        num_classes = int(np.max(value(labels))) + 1
    return wrap(derived(_one_hot, labels, num_classes, dtype))


def _one_hot(labels: Any, classes: int, dtype: Any) -> Any:
    ids = checked_ids(labels, classes, "label", negative=False)
    return (ids[..., None] == np.arange(classes)).astype(dtype)
