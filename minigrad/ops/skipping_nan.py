"""Reductions that skip NaN, by putting in its place a number that has no effect."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigrad.ops import cumulative, reductions
from minigrad.ops.dispatch import FUNCTIONS, bare, implements
from minigrad.ops.elementwise import WHERE
from minigrad.ops.op import Array, value


def _with_nan_as(neutral: int, reduce: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, *args, **kwargs: reduce(WHERE(np.isnan(a), neutral, a), *args, **kwargs)


def _extreme(loser: float, reduce: Callable[..., Array]) -> Callable[..., Array]:
    def function(a: Array, axis: Any = None, *args: Any, **kwargs: Any) -> Array:
        if a.dtype.kind == "f":
            missing = np.isnan(value(a))
            if kwargs.get("initial") is None:  # where there is nothing else, NaN is the answer
                missing = missing & ~missing.all(reductions.as_axes(axis), keepdims=True)
            a = WHERE(missing, loser, a)
        return reduce(a, axis, *args, **kwargs)

    return function


FUNCTIONS[np.nansum] = _with_nan_as(0, reductions.sum)
FUNCTIONS[np.nanprod] = _with_nan_as(1, cumulative.prod)
FUNCTIONS[np.nancumsum] = _with_nan_as(0, cumulative.cumsum)
FUNCTIONS[np.nancumprod] = _with_nan_as(1, cumulative.cumprod)
FUNCTIONS[np.nanmax] = _extreme(-np.inf, reductions.max)
FUNCTIONS[np.nanmin] = _extreme(np.inf, reductions.min)


@implements(np.nanmean)
def nanmean(a: Array, *args: Any, where: Any = True, **kwargs: Any) -> Array:
    """`mean` of the elements that are not NaN."""
    return reductions.mean(a, *args, where=bare(where, bool) & ~np.isnan(value(a)), **kwargs)
