"""`reduce`, `accumulate`, `reduceat` and `outer`, for any ufunc of two inputs.

A loop over slices serves them all. The common ones are sent to a single op instead.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit
from minigrad.ops import cumulative, neural, reductions, skipping_nan  # noqa: F401
from minigrad.ops.dispatch import FUNCTIONS, asarray, bare
from minigrad.ops.indexing import checked_ids
from minigrad.ops.op import Array
from minigrad.ops.selecting import with_axis
from minigrad.ops.shapes import along, stack

_REDUCE: dict[Any, Callable[..., Array]] = {
    np.add: reductions.sum,
    np.multiply: cumulative.prod,
    np.maximum: reductions.max,
    np.minimum: reductions.min,
    np.fmax: FUNCTIONS[np.nanmax],
    np.fmin: FUNCTIONS[np.nanmin],
    np.logaddexp: neural.logsumexp,
}


def _fold(ufunc: np.ufunc, array: Array, axis: Any, *, keepdims: bool = False) -> Array:
    axis = reductions.as_axes(axis)
    slices = list(np.moveaxis(reductions.fold_axes(array, axis), -1, 0))
    if not slices:
        raise misfit(f"np.{ufunc.__name__}.reduce", "at least one element along the axis", array)
    result = functools.reduce(ufunc, slices[1:], slices[0].copy())
    return result.reshape(reductions.kept_shape(array, axis)) if keepdims else result


def reduce(ufunc: np.ufunc, array: Array, axis: Any = 0, dtype: Any = None, **others: Any) -> Array:
    array = asarray(array) if dtype is None else asarray(array).astype(dtype)
    if ufunc in _REDUCE:
        return _REDUCE[ufunc](array, axis, **others)
    for keyword in others.keys() - {"keepdims"}:
        raise mistakes.no_keyword(f"np.{ufunc.__name__}.reduce", keyword)
    return _fold(ufunc, array, axis, **others)


def accumulate(ufunc: np.ufunc, array: Array, axis: int = 0, dtype: Any = None) -> Array:
    array, axis = with_axis(array if dtype is None else array.astype(dtype), axis)
    if ufunc in (np.add, np.multiply):
        return (cumulative.cumsum if ufunc is np.add else cumulative.cumprod)(array, axis)
    if ufunc in (np.maximum, np.minimum, np.fmax, np.fmin):
        return cumulative.running_extreme(ufunc, array, axis)
    steps = list(itertools.accumulate(np.moveaxis(array, axis, 0), ufunc))
    return stack(steps, axis) if steps else array.copy()


def reduceat(
    ufunc: np.ufunc, array: Array, indices: Any, axis: int = 0, dtype: Any = None
) -> Array:
    array, axis = with_axis(array, axis)
    starts = checked_ids(bare(indices), array.shape[axis], negative=False).tolist()
    runs = [slice(i, max(j, i + 1)) for i, j in itertools.pairwise([*starts, array.shape[axis]])]
    return stack([reduce(ufunc, array[along(axis, run)], axis, dtype) for run in runs], axis)


def outer(ufunc: np.ufunc, a: Array, b: Array, **keywords: Any) -> Array:
    a, b = asarray(a), asarray(b)
    return ufunc(a.reshape(a.shape + (1,) * b.ndim), b, **keywords)


METHODS: dict[str, Any] = {f.__name__: f for f in (reduce, accumulate, reduceat, outer)}
