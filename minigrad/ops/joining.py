"""Building a larger tensor by joining, repeating and filling. None of it needs a rule."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit
from minigrad.ops.dispatch import FUNCTIONS, asarray, bare, implement_all
from minigrad.ops.indexing import GETITEM
from minigrad.ops.op import Array
from minigrad.ops.reductions import SPREAD
from minigrad.ops.rows import numbered
from minigrad.ops.selecting import take, with_axis
from minigrad.ops.shapes import along, axes_of, broadcast_to, concatenate, integers, stack


def _each(widen: Callable[[Array], Array], arrays: Any) -> list[Array]:
    return [widen(asarray(x)) for x in arrays]


def _with_ndim(x: Array, ndim: int) -> Array:
    return x if x.ndim >= ndim else x.reshape((1,) * (ndim - x.ndim) + x.shape)


def vstack(tup: Any, *, dtype: Any = None) -> Array:
    """Join one above another."""
    return concatenate(_each(np.atleast_2d, tup), 0, dtype=dtype)


def hstack(tup: Any, *, dtype: Any = None) -> Array:
    """Join side by side."""
    parts = _each(np.atleast_1d, tup)
    return concatenate(parts, min(1, parts[0].ndim - 1), dtype=dtype)


FUNCTIONS[np.dstack] = lambda tup: concatenate(_each(np.atleast_3d, tup), 2)
FUNCTIONS[np.column_stack] = lambda tup: concatenate(
    _each(lambda x: x if x.ndim > 1 else x.reshape(-1, 1), tup), 1
)
FUNCTIONS[np.append] = lambda arr, values, axis=None: concatenate([arr, values], axis)


def block(arrays: Any) -> Array:
    """Join nested lists of blocks: the innermost along the last axis, and so on outwards."""

    def join(nested: Any) -> tuple[Array, int]:
        if not isinstance(nested, list):
            return asarray(nested), 0
        parts, depths = zip(*map(join, nested))
        if len(set(depths)) > 1:
            raise mistakes.bad_value("The depth of the lists in block", depths, "the same for all")
        ndim = max(depths[0] + 1, *[part.ndim for part in parts])
        return concatenate([_with_ndim(x, ndim) for x in parts], -depths[0] - 1), depths[0] + 1

    return join(arrays)[0] if isinstance(arrays, list) else arrays.copy()


def insert(arr: Array, obj: Any, values: Array, axis: int | None = None) -> Array:
    """Put new slices before some places along an axis."""
    arr, values = asarray(arr), asarray(values)
    before: Any = obj if isinstance(obj, slice) else bare(obj) if np.size(obj) else []
    # Let NumPy insert the elements' numbers, and then look the elements up.
    places = np.insert(numbered(arr.shape), before, numbered(values.shape) + arr.size, axis)
    return GETITEM(concatenate([arr, values], None, dtype=arr.dtype), (places,))


def repeat(a: Array, repeats: Any, axis: int | None = None) -> Array:
    """Repeat each element. PyTorch calls this `repeat_interleave`; its `repeat` is `tile`."""
    a, axis = with_axis(a, axis)
    return GETITEM(a, along(axis, np.arange(a.shape[axis]).repeat(bare(repeats))))


def tile(A: Array, reps: Any) -> Array:
    """Repeat the whole, some number of times along each axis."""
    reps = integers(reps)
    whole = _with_ndim(asarray(A), len(reps))
    pairs = list(zip((1,) * (whole.ndim - len(reps)) + reps, whole.shape))
    spaced = whole.reshape([length for _, n in pairs for length in (1, n)])
    copies = SPREAD(spaced, tuple([length for pair in pairs for length in pair]))
    return copies.reshape([times * n for times, n in pairs])


def resize(a: Array, new_shape: Any) -> Array:
    """Fill a new shape, going round the elements as often as it takes."""
    if not a.size:
        return np.zeros_like(a, shape=integers(new_shape))
    return take(a, numbered(integers(new_shape)), mode="wrap")


def roll(a: Array, shift: Any, axis: Any = None) -> Array:
    """Shift along some axes. What falls off one end comes in at the other."""
    if axis is None:
        return roll(a.reshape(-1), shift, 0).reshape(a.shape)
    rolled = a
    simple = type(shift) is type(axis) is int
    for steps, given in (
        [(shift, axis)] if simple else np.broadcast(integers(shift), integers(axis))
    ):
        axis = normalize_axis_index(given, a.ndim)
        cut = int(-steps % (a.shape[axis] or 1))
        ends = slice(cut, None), slice(cut)
        rolled = concatenate([GETITEM(rolled, along(axis, end)) for end in ends], axis)
    return a.copy() if rolled is a else rolled


def meshgrid(
    *xi: Array, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """The coordinates of every point of a grid."""
    if indexing not in ("xy", "ij"):
        raise mistakes.bad_value("indexing", indexing, "'xy' or 'ij'")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids: Any = [
        asarray(x).reshape([-1 if i == axis else 1 for i in range(len(xi))])
        for x, axis in zip(xi, axes)
    ]
    grids = grids if sparse else np.broadcast_arrays(*grids)
    return tuple(grid.copy() if copy else grid for grid in grids)


def full(shape: Any, fill_value: Array, dtype: Any = None) -> Array:
    """A tensor filled with one value, which may have a gradient.

    >>> import minigrad as mg
    >>> mg.full(2, mg.tensor(3.0, requires_grad=True))
    tensor([3., 3.], op=spread)
    """
    fill = asarray(fill_value)
    return SPREAD(fill if dtype is None else fill.astype(dtype, copy=False), integers(shape))


def full_like(a: Array, fill_value: Array, dtype: Any = None, *, shape: Any = None) -> Array:
    """`full`, with the shape and dtype of `a`."""
    filled = np.zeros_like(a, dtype, shape=shape)
    filled[...] = broadcast_to(asarray(fill_value).astype(filled.dtype), filled.shape)
    return filled


def apply_along_axis(
    func1d: Callable[..., Array], axis: int, arr: Array, *args: Any, **kwargs: Any
) -> Array:
    """Call a function on each row along an axis, and put the results in the rows' places."""
    axis = normalize_axis_index(axis, arr.ndim)
    moved = np.moveaxis(arr, axis, -1)
    others = moved.shape[:-1]
    if 0 in others:
        raise misfit("apply_along_axis", "at least one row", arr)
    rows = moved.reshape(math.prod(others), moved.shape[-1])
    results = stack([func1d(row, *args, **kwargs) for row in rows])
    new = range(results.ndim - 1)
    results = results.reshape(others + results.shape[1:])
    return np.moveaxis(results, [len(others) + i for i in new], [axis + i for i in new])


def apply_over_axes(func: Callable[..., Array], a: Array, axes: Any) -> Array:
    """Call `func(a, axis)` for one axis after another, keeping the axes."""
    for axis in axes_of(a, axes, repeats=True):
        result = func(a, axis)
        a = result if result.ndim == a.ndim else np.expand_dims(result, axis)
    return a


implement_all(globals())
