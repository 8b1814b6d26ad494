"""Clipping `.grad` in place, between `backward()` and `step()`."""

import math
from collections.abc import Iterable

import numpy as np

from minigrad.engine import nested, writes
from minigrad.engine.modes import no_grad
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import training as mistakes
from minigrad.guards import origins
from minigrad.optim import clipping
from minigrad.optim.settings import number


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    tensors = nested.leaves(nested.reusable(parameters))
    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            raise mistakes.not_parameters(tensor)
    gradients = [w.grad for w in dict.fromkeys(tensors) if w._grad is not None]
    if not gradients:
        raise mistakes.nothing_to_clip()
    return gradients


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, norm_type: float | str = 2.0
) -> Tensor:
    """Scale all the `.grad`s together so that their joint norm is at most `max_norm`.

    Returns the norm that they had before.

    >>> import minigrad as mg
    >>> w = mg.zeros(2, requires_grad=True)
    >>> w.grad = mg.tensor([3.0, 4.0])
    >>> mg.nn.utils.clip_grad_norm_([w], 1.0)
    tensor(5.)
    >>> f"{w.grad:.1f}"
    '[0.6 0.8]'
    """
    limit = math.inf if max_norm == math.inf else number("max_norm", max_norm)
    infinite = norm_type in (math.inf, "inf")
    order = math.inf if infinite else number("norm_type", norm_type, positive=True)
    gradients = _gradients(parameters)
    norm = clipping.total_norm(gradients, order)
    factor = clipping.shrink_factor(norm, limit)
    if factor != 1:
        with no_grad():
            for gradient in gradients:
                gradient *= factor
    return wrap(np.float64(norm))


def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Limit each element of each `.grad` to ± `clip_value`."""
    limit = number("clip_value", clip_value)
    with no_grad():
        for gradient in _gradients(parameters):
            writes.overwrite(
                gradient, origins.pass_on(clipping.by_value(gradient, limit), gradient)
            )
