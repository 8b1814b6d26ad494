"""Spread, weighted averages and correlation, composed from sums."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit, zero_weights
from minigrad.ops import reductions
from minigrad.ops.dispatch import asarray, bare, floats, implement_all, implements
from minigrad.ops.elementwise import DIVIDE_OR_ZERO
from minigrad.ops.indexing import SCATTER, checked_ids
from minigrad.ops.op import Array, Op, per_element, value
from minigrad.ops.precision import narrow, wide
from minigrad.ops.reductions import SPREAD, SUM, as_axes, count_where, keep_axes, only
from minigrad.ops.shapes import integers

# One op and not two, which saves several passes over a large input.
SUM_OF_SQUARES = Op(
    "sum_of_squares",
    lambda x, axis, keepdims: SUM.forward(x * x, axis, keepdims),
    lambda g, out, x, axis, keepdims: keep_axes(2 * g, x, axis) * x,
    reads="inputs",
)
# The square root of such a sum. Unlike `sqrt`, it passes nothing back from 0.
ROOT = per_element("root", np.sqrt, lambda g, out, x: DIVIDE_OR_ZERO(g, 2 * out), reads="out")


def _spread(name: str, doc: str, root: bool, skip_nan: bool) -> Any:
    """`var`, `std`, `nanvar` and `nanstd` take the same long list of arguments."""

    def function(
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Array = None,
        correction: float | None = None,
    ) -> Array:
        if correction is not None and ddof:
            raise mistakes.both_spellings(name, "correction", "ddof")
        given = floats(a) if dtype is None else a.astype(dtype)
        a, axis = wide(given), as_axes(axis)
        if skip_nan:
            where = bare(where, bool) & ~np.isnan(value(a))
        if mean is None:
            mean = reductions.mean(a, axis, keepdims=True, where=where)
        squares = SUM_OF_SQUARES(only(where, a - mean, 0), axis, keepdims)
        free = count_where(where, a, axis, keepdims) - (ddof if correction is None else correction)
        variance = squares / (free * (free > 0))
        return narrow(ROOT(variance) if root else variance, given)

    advice = f"Write x.{name}(axis=..., ddof=1) for PyTorch's result, or ddof=0 for NumPy's."
    return implements(getattr(np, name), torch_differs=advice, name=name, doc=doc)(function)


var = _spread("var", "The mean squared distance from the mean.", False, False)
std = _spread("std", "The square root of `var`, with gradient 0 for equal numbers.", True, False)
nanvar = _spread("nanvar", "`var` of the elements that are not NaN.", False, True)
nanstd = _spread("nanstd", "`std` of the elements that are not NaN.", True, True)


def average(
    a: Array,
    axis: Any = None,
    weights: Array = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Array:
    """The weighted mean, and with `returned` the sum of the weights too."""
    a, axis = asarray(a), as_axes(axis)
    if weights is None:
        result = a.mean(axis, keepdims=keepdims)
        total = wide(result).dtype.type(reductions.count(a, axis))
    else:
        weights = asarray(weights)
        if weights.shape != a.shape:
            axes = [] if axis is None else integers(axis)
            if axis is None or weights.shape != tuple(a.shape[i] for i in axes):
                raise misfit("average", "a weight for each element along `axis`", a, weights)
            weights = weights.reshape(weights.shape + (1,) * (a.ndim - len(axes)))
            weights = np.moveaxis(weights, range(len(axes)), axes)
        weights = weights.astype(np.result_type(floats(a).dtype, weights.dtype), copy=False)
        total = wide(weights).sum(axis, keepdims=keepdims)
        if not value(total).all():
            raise zero_weights()
        result = narrow((a * wide(weights)).sum(axis, keepdims=keepdims) / total, weights)
    return (result, SPREAD(total, result.shape)) if returned else result


def _variables(data: Array, rowvar: bool, dtype: Any) -> Array:
    """One row for each variable."""
    data = asarray(data)
    if data.ndim > 2:
        raise misfit("cov", "a vector or a matrix", data)
    rows = data.T if data.ndim == 2 and not rowvar else np.atleast_2d(data)
    return rows.astype(dtype or np.float64, copy=False)


def cov(
    m: Array,
    y: Array = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Array = None,
    aweights: Array = None,
    *,
    dtype: Any = None,
) -> Array:
    """The covariance of each pair of variables."""
    x = _variables(m, rowvar, dtype)
    if y is not None:
        x = np.concatenate([x, _variables(y, rowvar, dtype)])
    ddof = int(not bias) if ddof is None else ddof
    if fweights is None and aweights is None:
        centred = x - x.mean(1, keepdims=True)
        return (centred @ centred.T / max(x.shape[1] - ddof, 0)).squeeze()
    repeats, trust = (1 if w is None else floats(w) for w in (fweights, aweights))
    if np.any(repeats < 0) or np.any(trust < 0):
        raise mistakes.bad_value("Each weight of cov", "negative", "zero or more")
    weights: Array = repeats * trust
    centred = x - average(x, 1, weights, keepdims=True)
    free = weights.sum() - ddof * (weights * trust).sum() / weights.sum()
    return ((centred * weights) @ centred.T / np.maximum(free, 0)).astype(x.dtype).squeeze()


def corrcoef(x: Array, y: Array = None, rowvar: bool = True, *, dtype: Any = None) -> Array:
    """The correlation of each pair of variables."""
    covariance = cov(x, y, rowvar, dtype=dtype)
    if not covariance.ndim:
        return covariance / covariance
    spread = np.sqrt(np.diagonal(covariance))
    ratio = covariance / spread[:, None] / spread
    # Rounding can pass 1. Take that off as a constant, since `clip` would stop the gradient.
    return ratio - (value(ratio) - value(ratio).clip(-1, 1))


def bincount(x: Any, weights: Array = None, minlength: int = 0) -> Array:
    """How often each integer occurs, or the sum of its weights."""
    counts = np.bincount(bare(x), minlength=minlength)
    if weights is None:
        return counts
    ids, weights = checked_ids(bare(x), len(counts)), asarray(weights)
    if ids.shape != weights.shape:
        raise misfit("bincount", "one weight for each integer", ids, weights)
    return SCATTER((counts.shape, ((ids,),)), weights.astype(np.float64, copy=False))


implement_all(globals())
