"""The sizes of vectors and matrices. At zero, where a norm has a corner, its gradient is 0."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit
from minigrad.ops.dispatch import array_or_number, floats, implement_all
from minigrad.ops.elementwise import WHERE
from minigrad.ops.factorizations import svdvals
from minigrad.ops.op import Array, value
from minigrad.ops.precision import narrow, wide
from minigrad.ops.reductions import MAX, MIN, as_axes, kept_shape
from minigrad.ops.shapes import axes_of
from minigrad.ops.statistics import ROOT, SUM_OF_SQUARES


def vector_norm(x: Array, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Array:
    """The norm of all elements, or of those along some axes, taken as one vector."""
    x, axis = floats(x), as_axes(axis)
    if isinstance(ord, str):
        raise mistakes.bad_value("The order of a vector's norm", ord, "a number")
    if ord is value(ord) or ord in (0, np.inf, -np.inf):  # else it may need a gradient of its own
        if ord is None or ord == 2:
            return narrow(ROOT(SUM_OF_SQUARES(wide(x), axis, keepdims)), x)
        if ord == np.inf and x.size:
            return MAX(abs(x), axis, keepdims)
        if ord == -np.inf:
            return MIN(abs(x), axis, keepdims)
        if ord in (0, 1, np.inf):
            return abs(x if ord else np.sign(x)).sum(axis, keepdims=keepdims)
    total = _power(abs(wide(x)), array_or_number(ord)).sum(axis, keepdims=keepdims)
    return _power(total, 1 / ord).astype(x.dtype, copy=False)


def _power(size: Array, p: Array) -> Array:
    """`size ** p`, with gradient 0 at 0 where it would be infinite."""
    zero = value(size) == 0
    if p >= 1 or not zero.any():
        return size**p
    return WHERE(zero, 0 if p > 0 else np.inf, (size + zero) ** p)


def matrix_norm(x: Array, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    """The norm of each matrix in the last two axes."""
    x, ord = floats(x), value(ord)
    if x.ndim < 2:
        raise misfit("matrix_norm", "a matrix", x)
    if ord in (None, "fro", "f"):
        size = vector_norm(x, axis=(-2, -1))
    elif ord == "nuc":
        size = svdvals(x).sum(-1)
    elif ord in (1, -1, 2, -2, np.inf, -np.inf):
        sizes = svdvals(x) if abs(ord) == 2 else abs(x).sum(-2 if abs(ord) == 1 else -1)
        size = vector_norm(sizes, axis=-1, ord=np.inf if ord > 0 else -np.inf)
    else:
        raise mistakes.bad_value(
            "The order of a matrix's norm", ord, "'fro', 'nuc', ±1, ±2 or ±inf"
        )
    return size[..., None, None] if keepdims else size


def norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    """The norm of a vector (one axis) or of a matrix (two).

    >>> import minigrad as mg
    >>> mg.norm([3.0, 4.0])
    tensor(5.)
    """
    if ord is None and axis is None:
        return vector_norm(x, keepdims=keepdims)
    axes = axes_of(x, axis)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise misfit(f"norm(ord={ord!r})", "one axis or two", x)
    size = matrix_norm(np.moveaxis(x, axes, (-2, -1)), ord=ord)
    return size.reshape(kept_shape(x, axes)) if keepdims else size


def cond(x: Array, p: Any = None) -> Array:
    """The condition number: the norm of a matrix times that of its inverse."""
    if p in (None, 2, -2):
        s = svdvals(x)
        return s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    return matrix_norm(x, ord=p) * matrix_norm(np.linalg.inv(x), ord=p)


implement_all(globals())
