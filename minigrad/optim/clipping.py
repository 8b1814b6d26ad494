"""Limiting the size of gradients. Repeated rows are merged first, so sparse agrees with dense."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad.engine.modes import no_grad
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor, wrap
from minigrad.ops.op import value
from minigrad.ops.precision import wide
from minigrad.optim.pairs import Pair


def merged(gradient: Tensor) -> Tensor:
    return gradient.coalesce() if isinstance(gradient, IndexedSlices) else gradient


def _numbers(gradient: Tensor) -> Any:
    """Every element that may not be zero, each once."""
    if isinstance(gradient, IndexedSlices):
        return value(gradient.coalesce()._joined()[1])
    return gradient._value


def total_norm(gradients: Sequence[Tensor], order: float = 2.0) -> float:
    """The norm of all the gradients, as if they were one long vector."""
    parts = [wide(x).reshape(-1) for x in map(_numbers, gradients) if x.size]
    with np.errstate(over="ignore"):
        if order == 2:
            norm = math.sqrt(sum([float(part @ part) for part in parts]))
            if math.isfinite(norm):
                return norm
        # In float64, where the squares of large float32 gradients do not overflow.
        norms = [np.linalg.norm(part.astype(np.float64), order) for part in parts]
        return float(np.linalg.norm(norms, order)) if norms else 0.0


def shrink_factor(norm: float, limit: float) -> float:
    """What to multiply by to bring `norm` within `limit`."""
    factor = limit / (norm + 1e-6)
    return 1.0 if factor >= 1 else factor


def by_norm(gradients: Sequence[Tensor], limit: float) -> list[Tensor]:
    gradients = [merged(gradient) for gradient in gradients]
    factor = shrink_factor(total_norm(gradients), limit)
    return gradients if factor == 1 else [wide(gradient) * factor for gradient in gradients]


def by_value(gradient: Tensor, limit: float) -> Tensor:
    if isinstance(gradient, IndexedSlices):
        return gradient.coalesce()._map(lambda slices: value(slices).clip(-limit, limit))
    return wrap(gradient._value.clip(-limit, limit))


def clipped(given: list[Pair], clip: dict[str, float]) -> list[Pair]:
    """The pairs, with their gradients limited in the one way that `clip` names."""
    ((how, limit),) = clip.items()
    with no_grad():
        if how == "global_clipnorm":
            return list(zip(dict(given), by_norm([g for _, g in given], limit)))
        if how == "clipnorm":
            return [(w, by_norm([g], limit)[0]) for w, g in given]
        return [(w, by_value(g, limit)) for w, g in given]
