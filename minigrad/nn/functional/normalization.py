"""Shifting and scaling to mean 0 and variance 1: within each example, or across the batch."""

import operator
from typing import Any

from minigrad.engine import writes
from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import training as mistakes
from minigrad.nn.arguments import floats, fraction
from minigrad.nn.calls import one_box
from minigrad.ops.dispatch import real_array
from minigrad.ops.op import derived
from minigrad.ops.shapes import integers
from minigrad.ops.standardizing import STANDARDIZE
from minigrad.optim.settings import number


def _standardized(
    x: Tensor, gain: Any, axes: tuple[int, ...], eps: float
) -> tuple[Tensor, Any, Any]:
    """`x` standardized along some axes and times `gain`, and the bare mean and variance it had."""
    memo: list[Any] = []
    out = apply(STANDARDIZE, x, gain, axes[0] if len(axes) == 1 else axes, eps, memo)
    return out, memo[3], memo[4]


def _check_shapes(layer: str, wanted: tuple[int, ...], **given: Any) -> None:
    for name, part in given.items():
        if part is not None and (shape := real_array(part).shape) != wanted:
            raise mistakes.argument_shape(f"{layer}'s {name}", shape, wanted)


@one_box
def layer_norm(
    input: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Tensor:
    """Normalize each example over its last axes, then multiply by `weight` and add `bias`.

    >>> import minigrad as mg
    >>> mg.nn.functional.layer_norm([1.0, 5.0], 2, eps=0)
    tensor([-1.,  1.])
    """
    x, shape = floats(input), integers(normalized_shape)
    if not shape or x.shape[-len(shape) :] != shape:
        raise mistakes.layer_input("LayerNorm", x.shape, f"its shape to end in {shape}")
    _check_shapes("layer_norm", shape, weight=weight, bias=bias)
    out = _standardized(x, 1, tuple(range(-len(shape), 0)), number("eps", eps))[0]
    out = out if weight is None else out * weight
    return out if bias is None else out + bias


@one_box
def batch_norm(
    input: Any,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize each feature (axis 1) over all other axes, then scale and shift it.

    While `training` it uses the batch's own mean and variance, and moves the running ones a
    fraction `momentum` towards them. Otherwise it uses the running ones.
    """
    x, momentum, eps = floats(input), fraction("momentum", momentum), number("eps", eps)
    shape = x.shape
    if len(shape) < 2:
        raise mistakes.layer_input("BatchNorm", shape, "(batch, features, ...)")
    features = shape[1]
    running = {"running_mean": running_mean, "running_var": running_var}
    _check_shapes("batch_norm", (features,), weight=weight, bias=bias, **running)

    def per_feature(numbers: Any) -> Tensor:
        tensor = numbers if isinstance(numbers, Tensor) else convert_to_tensor(numbers)
        return tensor if len(shape) == 2 else tensor.reshape(features, *[1] * (len(shape) - 2))

    gain = 1 if weight is None else per_feature(weight)
    if training:
        count = x.size // features
        if count < 2:
            raise mistakes.batch_of_one(shape)
        out, mean, variance = _standardized(x, gain, (0, *range(2, len(shape))), eps)
        _move(running_mean, mean, momentum)
        unbiased = derived(operator.mul, variance, count / (count - 1))
        _move(running_var, unbiased, momentum)
    elif running_mean is None or running_var is None:
        raise mistakes.no_statistics()
    else:
        out = (x - per_feature(running_mean)) * (gain / (per_feature(running_var) + eps).sqrt())
    return out if bias is None else out + per_feature(bias)


def _move(running: Tensor | None, seen: Any, momentum: float) -> None:
    if running is not None:
        writes.assign(running, wrap(derived(_moved, running, seen, momentum)))


def _moved(running: Any, seen: Any, momentum: float) -> Any:
    return (1 - momentum) * running + momentum * seen.ravel()
