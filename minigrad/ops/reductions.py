"""Ops that combine the elements along some axes. Each rule spreads the gradient back over them."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from minigrad.errors.values import bad_value
from minigrad.ops.dispatch import asarray, bare, implements
from minigrad.ops.elementwise import ADD, MAXIMUM, MINIMUM, WHERE, astype, or_zero
from minigrad.ops.op import Array, Op, per_element, value
from minigrad.ops.precision import RUN, divisor, narrow, sum_dtype, wide
from minigrad.ops.shapes import arranged, integers

Axes = int | tuple[int, ...] | None

# What np.sum, np.max and np.min end up calling, with (x, axis, dtype, out, keepdims).
_sum: Any = np.add.reduce
_max: Any = np.maximum.reduce
_min: Any = np.minimum.reduce


def as_axes(axis: Any) -> Axes:
    """An `axis` argument in a form that cannot change after the call."""
    return axis if axis is None or type(axis) is int else integers(axis)


def keep_axes(reduced: Array, x: Array, axis: Axes) -> Array:
    """Give a reduction of `x` its axes back, with length 1, so that it broadcasts against `x`."""
    if axis is None or reduced.ndim == x.ndim:
        return reduced
    shape = list(x.shape)
    for gone in (axis,) if isinstance(axis, int) else axis:
        shape[gone] = 1
    return reduced.reshape(shape)


def count(x: Array, axis: Axes) -> int:
    """How many elements of `x` go into each element of a reduction."""
    if axis is None:
        return int(x.size)
    return int(x.shape[axis] if isinstance(axis, int) else math.prod([x.shape[i] for i in axis]))


def _kept_and_gone(x: Array, axis: Axes) -> tuple[list[int], list[int]]:
    gone = range(x.ndim) if axis is None or not x.ndim else normalize_axis_tuple(axis, x.ndim)
    return [i for i in range(x.ndim) if i not in gone], list(gone)


def fold_axes(x: Array, axis: Axes) -> Array:
    """`x` with the axes of a reduction moved to the end and merged into one."""
    kept, gone = _kept_and_gone(x, axis)
    lengths = [x.shape[i] for i in kept]
    return arranged(x, kept + gone, (*lengths, count(x, tuple(gone))))


def unfold_axes(folded: Array, x: Array, axis: Axes) -> Array:
    """Undo `fold_axes(x, axis)`."""
    order = [i for axes in _kept_and_gone(x, axis) for i in axes]
    return folded.reshape([x.shape[i] for i in order]).transpose(np.argsort(order).tolist())


def kept_shape(x: Array, axis: Axes) -> tuple[int, ...]:
    """The shape of a reduction of `x` with `keepdims=True`."""
    gone = _kept_and_gone(x, axis)[1]
    return tuple([1 if i in gone else length for i, length in enumerate(x.shape)])


def only(where: Any, x: Array, otherwise: Array) -> Array:
    """Carry out `where=`: what it leaves out is replaced by something that has no effect."""
    return x if where is True else WHERE(np.broadcast_to(bare(where, bool), x.shape), x, otherwise)


def count_where(where: Any, x: Array, axis: Axes, keepdims: bool) -> Any:
    """`count`, of only the elements that `where=` lets in."""
    if where is True:
        return count(x, axis)
    counts = _sum(np.broadcast_to(bare(where, bool), x.shape), axis, None, None, keepdims)
    return counts.astype(x.dtype if x.dtype.kind == "f" else np.float64)


def _fill(x: Any, shape: tuple[int, ...]) -> Any:
    if not x.ndim and math.prod(shape) > 8192:  # one number, seen at every place
        return np.ndarray(shape, x.dtype, x[()], 0, (0,) * len(shape))
    filled = np.empty(shape, x.dtype)
    filled[...] = x
    return filled


# A broadcast that is quicker to make than np.broadcast_to, and to multiply by.
SPREAD = per_element("spread", _fill, lambda g, out, x, shape: g, reads="shapes")


def _total(x: Any, axis: Axes, keepdims: bool) -> Any:
    """NumPy adds in pairs along the axis that is contiguous, and one by one along the others."""
    terms = x.size
    if terms > RUN:
        gone = _kept_and_gone(x, axis)[1]
        terms = math.prod([x.shape[i] for i in gone if x.strides[i] != x.itemsize])
    dtype = sum_dtype(x, terms)
    total = _sum(x, axis, dtype, None, keepdims)
    return total.astype(x.dtype) if dtype else total


SUM = Op(
    "sum",
    lambda x, axis, keep: _sum(x, None, keepdims=keep) if axis is None else _total(x, axis, keep),
    lambda g, out, x, axis, keepdims: SPREAD(keep_axes(g, x, axis), x.shape),
    reads="shapes",
)


@lru_cache(maxsize=64)
def ones(shape: int | tuple[int, ...], dtype: Any) -> Any:
    return np.ones(shape, dtype)


def column_sums(x: Any) -> Any:
    """NumPy's own sum is slow along an axis of a matrix. A product with ones is not."""
    if len(x) <= RUN:
        return ones(len(x), x.dtype).dot(x)
    if x.itemsize == 2 or not x.flags.c_contiguous:
        return _total(x, 0, False)
    return column_sums(np.array([column_sums(x[i : i + RUN]) for i in range(0, len(x), RUN)]))


def _add_up(x: Any, axis: Axes, keepdims: bool) -> Any:
    if x.ndim == 2 and type(axis) is int and -2 <= axis < 2 and x.dtype.kind == "f":
        total = column_sums(x.T if axis % 2 else x)
        return total if not keepdims else total[:, None] if axis % 2 else total[None]
    return _total(x, axis, keepdims)


# SUM for the inside of rules, where the last digit need not agree with np.sum's.
ADD_UP = Op("sum", _add_up, *SUM.rules, reads="shapes", builtin=False)


def _average(x: Any, axis: Axes, keepdims: bool) -> Any:
    if x.dtype.char in "fd" and x.size:
        if axis is None:
            return _sum(x, None, None, None, keepdims) / x.size
        return _total(x, axis, keepdims) / count(x, axis)
    return narrow(x.mean(axis, sum_dtype(x, x.size), keepdims=keepdims), x)


def _mean_rule(g: Array, out: Array, x: Array, axis: Axes, keepdims: bool) -> Array:
    return SPREAD(keep_axes(g, x, axis) / divisor(count(x, axis), g), x.shape)


MEAN = Op("mean", _average, _mean_rule, reads="shapes")


def share_among_winners(g: Array, out: Array, x: Array, axis: Axes, keepdims: bool) -> Array:
    """The elements that equal a maximum or minimum share its gradient equally."""
    winners = (value(x) == keep_axes(value(out), x, axis)) | np.isnan(value(x))
    ties = _sum(winners, axis, np.promote_types(g.dtype, np.float32), None, True)
    return or_zero(winners, keep_axes(g, x, axis) / ties)


MAX = Op("max", lambda x, axis, keepdims: _max(x, axis, None, None, keepdims), share_among_winners)
MIN = Op("min", lambda x, axis, keepdims: _min(x, axis, None, None, keepdims), share_among_winners)


def totalling(op: Op, join: Op, neutral: int, doc: str) -> Callable[..., Array]:
    """`sum` or `prod`. `join` combines two numbers, and `neutral` is the one with no effect."""

    def function(
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: None = None,
        keepdims: bool = False,
        initial: Array = None,
        where: Any = True,
    ) -> Array:
        if where is True and dtype is None and initial is None:
            return op(a, as_axes(axis), keepdims)
        a = a if dtype is None else astype(a, dtype)
        total = op(only(where, a, neutral), as_axes(axis), keepdims)
        return total if initial is None else join(total, astype(initial, total.dtype, copy=False))

    return implements(getattr(np, op.name), name=op.name, doc=doc)(function)


sum = totalling(SUM, ADD, 0, "Add up all elements, or those along some axes.")


@implements(np.mean)
def mean(
    a: Array,
    axis: Any = None,
    dtype: Any = None,
    out: None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    """The average of all elements, or of those along some axes."""
    a, axis = a if dtype is None else astype(a, dtype), as_axes(axis)
    if where is True:
        return MEAN(a, axis, keepdims)
    x = wide(a)
    return narrow(SUM(only(where, x, 0), axis, keepdims) / count_where(where, x, axis, keepdims), a)


def _extreme(op: Op, join: Op, doc: str) -> Callable[..., Array]:
    name = op.name

    def function(
        a: Array,
        axis: Any = None,
        out: None = None,
        keepdims: bool = False,
        initial: Array = None,
        where: Any = True,
    ) -> Array:
        if initial is None:
            if where is not True:
                raise bad_value(f"The `initial` of {name}", None, "given along with where=")
            return op(a, as_axes(axis), keepdims)
        initial = asarray(initial).astype(a.dtype, copy=False)
        if not a.size:
            return SUM(a, as_axes(axis), keepdims) + initial
        return join(op(only(where, a, initial), as_axes(axis), keepdims), initial)

    advice = f"Write x.{name}(axis=...) for values, x.arg{name}(axis=...) for places."
    numpys = getattr(np, name), getattr(np, f"a{name}")
    return implements(*numpys, torch_differs=advice, name=name, doc=doc)(function)


max = _extreme(MAX, MAXIMUM, "The largest element. Ties share the gradient equally.")
min = _extreme(MIN, MINIMUM, "The smallest element. Ties share the gradient equally.")


@implements(np.ptp)
def ptp(a: Array, axis: Any = None, out: None = None, keepdims: bool = False) -> Array:
    """The largest element minus the smallest."""
    return max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims)
