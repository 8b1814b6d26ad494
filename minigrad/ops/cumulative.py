"""Running sums and products, and `prod`.

The slope of a product in one factor is the product of the others. Dividing the whole by that
factor is the quick way to get it, but fails at a zero, so each rule also has a way that does not.
"""

from typing import Any

import numpy as np

from minigrad.ops.dispatch import FUNCTIONS, implement_all
from minigrad.ops.elementwise import MULTIPLY, astype
from minigrad.ops.op import Array, Op, value
from minigrad.ops.precision import sum_dtype
from minigrad.ops.reductions import Axes, fold_axes, keep_axes, totalling, unfold_axes
from minigrad.ops.selecting import take_along_axis, with_axis
from minigrad.ops.shapes import along, concatenate


def _sums_from(x: Array, axis: int) -> Array:
    """For each element, the sum of it and those after it."""
    backwards = along(axis, slice(None, None, -1))
    return CUMSUM(x[backwards], axis)[backwards]


def _cumsum(x: Any, axis: int) -> Any:
    dtype = sum_dtype(x, x.shape[axis])
    return x.cumsum(axis, dtype).astype(x.dtype) if dtype else x.cumsum(axis)


CUMSUM: Op = Op("cumsum", _cumsum, lambda g, out, x, axis: _sums_from(g, axis), reads="shapes")


def _starting_with(first: int, x: Array, axis: int) -> Array:
    edge = np.full((*x.shape[:axis], 1, *x.shape[axis + 1 :]), first, x.dtype)
    return concatenate([edge, x], axis)


def _products_before(x: Array) -> Array:
    """For each element along the last axis, the product of those before it."""
    return CUMPROD(_starting_with(1, x, x.ndim - 1), x.ndim - 1)[..., :-1]


def product_of_others(x: Array) -> Array:
    """For each element along the last axis, the product of all the rest."""
    return _products_before(x) * _products_before(x[..., ::-1])[..., ::-1]


def _can_divide(g: Array, out: Array) -> bool:
    """Not if a product is zero or out of range, nor for a higher derivative, which would cancel."""
    if g is not value(g):
        return False
    size, limits = np.abs(out), np.finfo(out.dtype)
    return bool(((size > limits.tiny**0.5) & (size < limits.max**0.5)).all())


def _cumprod_rule(g: Array, out: Array, x: Array, axis: int) -> Array:
    if _can_divide(g, out):
        return _sums_from(g * out, axis) / x
    g, x = g.swapaxes(axis, -1), x.swapaxes(axis, -1)
    return (_products_before(x) * _carried_back(g, x[..., 1:])).swapaxes(axis, -1)


def _carried_back(g: Array, links: Array) -> Array:
    """Solve `s[i] = g[i] + links[i] * s[i + 1]`, by first solving it for every second place."""
    n = g.shape[-1]
    if n < 2:
        return g
    zero = np.zeros((*g.shape[:-1], 1), g.dtype)
    if n % 2:
        return _carried_back(concatenate([g, zero], -1), concatenate([links, zero], -1))[..., :n]
    to_odd, to_even = links[..., ::2], links[..., 1::2]
    even = _carried_back(g[..., ::2] + to_odd * g[..., 1::2], to_odd[..., :-1] * to_even)
    odd = g[..., 1::2] + concatenate([to_even * even[..., 1:], zero], -1)
    return np.stack([even, odd], -1).reshape(g.shape)


def _prod_rule(g: Array, out: Array, x: Array, axis: Axes, keepdims: bool) -> Array:
    if _can_divide(g, out):
        return keep_axes(g * out, x, axis) / x
    return keep_axes(g, x, axis) * unfold_axes(product_of_others(fold_axes(x, axis)), x, axis)


CUMPROD: Op = Op("cumprod", lambda x, axis: x.cumprod(axis), _cumprod_rule)
PROD = Op("prod", lambda x, axis, keepdims: x.prod(axis, keepdims=keepdims), _prod_rule)


prod = totalling(PROD, MULTIPLY, 1, "Multiply all elements, or those along some axes.")


def cumsum(a: Array, axis: int | None = None, dtype: Any = None, out: None = None) -> Array:
    """The running sum along an axis."""
    return CUMSUM(*with_axis(a if dtype is None else astype(a, dtype), axis))


def cumprod(a: Array, axis: int | None = None, dtype: Any = None, out: None = None) -> Array:
    """The running product along an axis."""
    return CUMPROD(*with_axis(a if dtype is None else astype(a, dtype), axis))


def running_extreme(ufunc: np.ufunc, a: Array, axis: int) -> Array:
    """`np.maximum.accumulate` and its like. Of equal elements, the latest gets the gradient."""
    a, axis = with_axis(a, axis)
    running = ufunc.accumulate(value(a), axis)
    leads = (value(a) == running) | (np.isnan(value(a)) & np.isnan(running))
    places = np.arange(a.shape[axis]).reshape(-1, *[1] * (a.ndim - axis - 1))
    return take_along_axis(a, np.maximum.accumulate(leads * places, axis), axis)


def _with_initial(running: Any, first: int) -> Any:
    def function(
        x: Array, *, axis: Any = None, dtype: Any = None, include_initial: bool = False
    ) -> Array:
        result, axis = with_axis(running(x, axis, dtype), axis)
        return _starting_with(first, result, axis) if include_initial else result

    return function


if hasattr(np, "cumulative_sum"):  # NumPy 2.1 and later
    FUNCTIONS[np.cumulative_sum] = _with_initial(cumsum, 0)
    FUNCTIONS[np.cumulative_prod] = _with_initial(cumprod, 1)


implement_all(globals())
