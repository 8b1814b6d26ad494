"""Other ways to look at the same elements. As in NumPy, a write to one of these reaches the whole.

Only windows and diagonals need rules. The rest are slices, transposes and reshapes.
"""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise, product
from operator import add
from typing import Any

import numpy as np
from numpy.lib import stride_tricks
from numpy.lib.array_utils import normalize_axis_index

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit
from minigrad.ops.dispatch import FUNCTIONS, asarray, implement_all, implements
from minigrad.ops.indexing import SCATTER, Scattered
from minigrad.ops.op import Array, View, layout, value
from minigrad.ops.shapes import RESHAPE, TRANSPOSE, along, axes_of, broadcast_to, integers, swapaxes

Ints = tuple[int, ...]


def _windows(x: Any, sizes: Ints, axes: Ints) -> Any:
    # NumPy's own function hides whose memory it views, and the engine knows a view by `.base`.
    if x.base is not None and not (type(x.base) is np.ndarray and x.base.flags.owndata):
        x = x.copy()
    memory = (x if x.base is None else x.base).ravel("K")
    shape = list(x.shape)
    for axis, size in zip(axes, sizes):
        shape[axis] -= size - 1
    start = 0 if x.base is None or not x.size else x.ctypes.data - memory.ctypes.data
    strides = (*x.strides, *[x.strides[axis] for axis in axes])
    windows = np.ndarray((*shape, *sizes), x.dtype, memory, start, strides)
    windows.flags.writeable = False
    return windows


def _overlap_add(g: Array, out: Array, x: Array, sizes: Ints, axes: Ints) -> Array:
    """Element `j` of window `i` is `x[i + j]`, so each `j` sends one shifted slice back."""
    if not g.size:
        return np.zeros(x.shape, x.dtype)
    for within, axis in enumerate(axes, x.ndim):
        if g.shape[within] > g.shape[axis]:  # i + j is j + i, so loop over the shorter
            g = g.swapaxes(within, axis)
    parts = []
    for shifts in product(*map(range, g.shape[x.ndim :])):
        index = [slice(None)] * x.ndim
        for axis, shift in zip(axes, shifts):
            index[axis] = slice(shift, shift + g.shape[axis])
        parts.append(Scattered(x.shape, tuple(index), g[(..., *shifts)]))
    return reduce(add, parts)


WINDOWS = View("sliding_window_view", _windows, _overlap_add)


@implements(stride_tricks.sliding_window_view)
def sliding_window_view(
    x: Array, window_shape: Any, axis: Any = None, *, subok: bool = False
) -> Array:
    """Every window of a given shape, along new axes at the end. Read-only."""
    sizes = integers(window_shape)
    axes = axes_of(x, axis, repeats=True)
    if len(axes) != len(sizes) or not all([0 <= n <= x.shape[i] for n, i in zip(sizes, axes)]):
        raise misfit("sliding_window_view", f"room for a window {sizes} along axes {axes}", x)
    if len(set(axes)) < len(axes):
        return sliding_window_view(WINDOWS(x, sizes[:1], axes[:1]), sizes[1:], axes[1:])
    return WINDOWS(x, sizes, axes) if axes else x[...]


def on_diagonal(entries: Array, offset: int, rows: int, columns: int) -> Array:
    """Matrices of zeros, but for `entries` along one diagonal."""
    batch, length = entries.shape[:-1], entries.shape[-1]
    start = offset if offset >= 0 else -offset * columns
    places = (..., slice(start, start + length * (columns + 1), columns + 1))
    flat = SCATTER(((*batch, rows * columns), (places,)), entries)
    return flat.reshape(*batch, rows, columns)


DIAGONAL = View(
    "diagonal",
    lambda x, offset: x.diagonal(offset, -2, -1),
    lambda g, out, x, offset: on_diagonal(g, offset, *x.shape[-2:]),
)


def diagonal(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """The elements `a[i, i + offset]`, along a new last axis. Read-only."""
    if axes_of(a, (axis1, axis2)) != (a.ndim - 2, a.ndim - 1):
        a = moveaxis(a, (axis1, axis2), (-2, -1))
    return DIAGONAL(a, int(offset))


def moveaxis(a: Array, source: Any, destination: Any) -> Array:
    """Move some axes to new places. The others keep their order."""
    sources, places = (axes_of(a, x) for x in (source, destination))
    if len(sources) != len(places):
        raise mistakes.bad_value("destination", destination, f"as long as source, {source}")
    order = [axis for axis in range(a.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources)):
        order.insert(place, axis)
    return TRANSPOSE(a, tuple(order))


def rollaxis(a: Array, axis: int, start: int = 0) -> Array:
    """Move an axis to lie before the one at `start`."""
    axis, start = normalize_axis_index(axis, a.ndim), start + a.ndim if start < 0 else start
    return moveaxis(a, axis, start - (axis < start))


def flip(m: Array, axis: Any = None) -> Array:
    """Reverse the order along some axes, or along all."""
    axes = axes_of(m, axis)
    return m[tuple([slice(None, None, -1 if i in axes else 1) for i in range(m.ndim)])]


def rot90(m: Array, k: int = 1, axes: Any = (0, 1)) -> Array:
    """Rotate by `k` quarter turns."""
    first, second = axes_of(m, axes)
    flipped = flip(m, [(), second, (first, second), first][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


FUNCTIONS[np.fliplr] = lambda m: flip(m, 1)
FUNCTIONS[np.flipud] = lambda m: flip(m, 0)
FUNCTIONS[np.matrix_transpose] = FUNCTIONS[np.linalg.matrix_transpose] = lambda x: x.mT
FUNCTIONS[np.linalg.diagonal] = lambda x, offset=0: diagonal(x, offset, -2, -1)


def _at_least(numpy: Callable[[Any], Any]) -> Callable[..., Array]:
    def one(x: Array) -> Array:
        shape = numpy(layout(x)).shape
        return x if shape == x.shape else RESHAPE(x, shape)

    return lambda *xs: one(asarray(xs[0])) if len(xs) == 1 else tuple(one(asarray(x)) for x in xs)


FUNCTIONS.update({f: _at_least(f) for f in (np.atleast_1d, np.atleast_2d, np.atleast_3d)})


def broadcast_arrays(*args: Array, subok: bool = False) -> tuple[Array, ...]:
    """The arguments, all broadcast to one shape."""
    arrays = [asarray(arg) for arg in args]
    shape = np.broadcast_shapes(*[x.shape for x in arrays])
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in arrays)


def array_split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Cut at the given places, or into so many pieces of nearly equal length."""
    axis = normalize_axis_index(axis, ary.ndim)
    if np.ndim(indices_or_sections):
        cuts = integers(indices_or_sections)
    else:
        pieces = int(indices_or_sections)
        if pieces < 1:
            raise mistakes.bad_value("The number of pieces", pieces, "at least 1")
        each, longer = divmod(ary.shape[axis], pieces)
        cuts = tuple(i * each + min(i, longer) for i in range(1, pieces))
    return [ary[along(axis, slice(*ends))] for ends in pairwise((0, *cuts, None))]


_SPLIT_ADVICE = "Write np.split(t, pieces, axis=...), or np.split(t, places_to_cut, axis=...)."


@implements(np.split, torch_differs=_SPLIT_ADVICE)
def split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Cut at the given places, or into so many equal pieces."""
    pieces = array_split(ary, indices_or_sections, axis)
    if not np.ndim(indices_or_sections) and ary.shape[axis] % len(pieces):
        raise misfit("split", f"axis {axis} to divide into {len(pieces)} equal pieces", ary)
    return pieces


def hsplit(ary: Array, indices_or_sections: Any) -> list[Array]:
    """`split` into pieces that lie side by side."""
    return split(ary, indices_or_sections, min(1, ary.ndim - 1))


FUNCTIONS[np.vsplit] = lambda ary, indices_or_sections: split(ary, indices_or_sections, 0)
FUNCTIONS[np.dsplit] = lambda ary, indices_or_sections: split(ary, indices_or_sections, 2)
if hasattr(np, "unstack"):  # NumPy 2.1 and later
    FUNCTIONS[np.unstack] = lambda x, axis=0: tuple(moveaxis(x, axis, 0))


def trim_zeros(filt: Array, trim: str = "fb") -> Array:
    """Leave out the zeros at the front and back of a vector."""
    if filt.ndim != 1:
        raise mistakes.no_rule("np.trim_zeros of more than one axis")
    kept, trim = np.flatnonzero(value(filt)), trim.lower()
    if not kept.size:
        return filt[:0]
    return filt[kept[0] if "f" in trim else None : kept[-1] + 1 if "b" in trim else None]


implement_all(globals())
