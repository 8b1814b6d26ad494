"""Products. Most have no rule: they arrange their inputs, and then call `matmul` or multiply."""

import math
from typing import Any

import numpy as np
from numpy import ndarray

from minigrad.errors.numpy_calls import misfit
from minigrad.ops.dispatch import FUNCTIONS, asarray, implement_all
from minigrad.ops.op import Array, Op
from minigrad.ops.shapes import arranged, axes_of


def _matmul(x: Any, y: Any) -> Any:
    """On matrices, `dot` has half the overhead. It takes a lone 0 times NaN for 0, though."""
    both = type(x) is type(y) is ndarray and x.ndim == y.ndim == 2
    return x.dot(y) if both and x.size > 1 < y.size else np.matmul(x, y)


def _matmul_left(g: Array, out: Array, x: Array, y: Array) -> Array:
    if x.ndim == y.ndim == 2:
        return g.dot(y.T) if g.size > 1 < y.size else g @ y.T
    if y.ndim == 1:
        return g[..., None] * y
    if x.ndim == 1:
        return (y @ g[..., None])[..., 0]
    return g @ y.mT


def _matmul_right(g: Array, out: Array, x: Array, y: Array) -> Array:
    if x.ndim == y.ndim == 2:
        return x.T.dot(g) if type(x) is type(g) and x.size > 1 < g.size else x.T @ g
    if x.ndim == 1:
        return g * x if y.ndim == 1 else x[:, None] * g[..., None, :]
    if y.ndim == 1:
        return g.reshape(-1) @ as_rows(x)
    if y.ndim == 2 < x.ndim:  # one product over the whole batch, not one for each matrix in it
        return as_rows(x).mT @ as_rows(g)
    return x.mT @ g


def as_rows(x: Array) -> Array:
    """`x` as a matrix, with every axis but the last folded into the rows."""
    return x if x.ndim == 2 else x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


MATMUL = Op("matmul", _matmul, _matmul_left, _matmul_right, reads="inputs")
FUNCTIONS[np.matmul] = FUNCTIONS[np.linalg.matmul] = MATMUL


def tensordot(a: Array, b: Array, axes: Any = 2) -> Array:
    """Multiply, and add up over pairs of axes."""
    a, b = asarray(a), asarray(b)
    pair = (range(-axes, 0), range(axes)) if isinstance(axes, int | np.integer) else axes
    a_summed, b_summed = axes_of(a, pair[0]), axes_of(b, pair[1])
    lengths = [a.shape[i] for i in a_summed]
    if lengths != [b.shape[i] for i in b_summed]:
        raise misfit("tensordot", f"axes {a_summed} and {b_summed} of equal lengths", a, b)
    a_free = [i for i in range(a.ndim) if i not in a_summed]
    b_free = [i for i in range(b.ndim) if i not in b_summed]
    rows, columns = [a.shape[i] for i in a_free], [b.shape[i] for i in b_free]
    left = arranged(a, [*a_free, *a_summed], (math.prod(rows), math.prod(lengths)))
    right = arranged(b, [*b_summed, *b_free], (math.prod(lengths), math.prod(columns)))
    return arranged(MATMUL(left, right), (), (*rows, *columns))


def dot(a: Array, b: Array, out: None = None) -> Array:
    """The product of vectors or matrices."""
    a, b = asarray(a), asarray(b)
    if not (a.ndim and b.ndim):
        return a * b
    return MATMUL(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))


def inner(a: Array, b: Array) -> Array:
    """Multiply, and add up over the last axis of each."""
    a, b = asarray(a), asarray(b)
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim > 1 else dot(a, b)


def vdot(a: Array, b: Array) -> Array:
    """The dot product of all elements."""
    return MATMUL(asarray(a).ravel(), asarray(b).ravel())


def outer(a: Array, b: Array, out: None = None) -> Array:
    """Every element of `a` times every element of `b`."""
    return MATMUL(asarray(a).reshape(-1, 1), asarray(b).reshape(1, -1))


def vecdot(x1: Array, x2: Array, *, axis: int = -1) -> Array:
    """The dot product of each pair of vectors."""
    x1, x2 = _last(x1, axis), _last(x2, axis)
    if x1.shape[-1] != x2.shape[-1]:
        raise misfit("vecdot", "vectors of one length", x1, x2)
    return (x1 * x2).sum(-1)


if hasattr(np, "matvec"):  # NumPy 2.2 and later
    FUNCTIONS[np.matvec] = lambda x1, x2: MATMUL(asarray(x1), asarray(x2)[..., None])[..., 0]
    FUNCTIONS[np.vecmat] = lambda x1, x2: MATMUL(asarray(x1)[..., None, :], asarray(x2))[..., 0, :]


def kron(a: Array, b: Array) -> Array:
    """A copy of `b` for each element of `a`, scaled by that element."""
    a, b = asarray(a), asarray(b)
    pairs = list(zip((1,) * (b.ndim - a.ndim) + a.shape, (1,) * (a.ndim - b.ndim) + b.shape))
    blocks = a.reshape([length for m, _ in pairs for length in (m, 1)])
    within = b.reshape([length for _, n in pairs for length in (1, n)])
    return (blocks * within).reshape([m * n for m, n in pairs])


def _last(x: Array, axis: int) -> Array:
    return asarray(x) if axis == -1 else np.moveaxis(asarray(x), axis, -1)


def cross(
    a: Array, b: Array, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross product. A vector of two elements has 0 for its third."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = _last(a, axisa), _last(b, axisb)
    if not {a.shape[-1], b.shape[-1]} <= {2, 3}:
        raise misfit("cross", "vectors of 2 or 3 elements", a, b)
    if a.shape[-1] == b.shape[-1] == 2:
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    a, b = (x if x.shape[-1] == 3 else np.insert(x, 2, 0, axis=-1) for x in (a, b))
    following, previous = (..., [1, 2, 0]), (..., [2, 0, 1])
    return np.moveaxis(a[following] * b[previous] - a[previous] * b[following], -1, axisc)


def multi_dot(arrays: Any, *, out: None = None) -> Array:
    """A chain of matrix products, taken in a cheap order."""
    first, *middle, last = map(asarray, arrays)
    n = len(middle)
    if not 0 < n < 50:  # einsum has 52 letters
        for matrix in middle:
            first = dot(first, matrix)
        return dot(first, last)
    chain = [item for i, matrix in enumerate(middle, 1) for item in (matrix, [i, i + 1])]
    return np.einsum(first, [0, 1][-first.ndim :], *chain, last, [n + 1, n + 2][: last.ndim])


implement_all(globals())
