"""Reading and writing parts of a tensor.

The gradient of a read is zero except at the places read. Its rule returns just those places, as
a `Scattered`, so that a thousand reads of one tensor fill one buffer and not a thousand, and so
that a table lookup never needs a buffer at all.
"""

import operator
from itertools import repeat
from types import EllipsisType, NoneType
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import asarray, implements
from minigrad.ops.elementwise import WHERE
from minigrad.ops.op import MOST_OPERANDS, Array, Op, Recordable, value, variadic
from minigrad.ops.rows import add_rows, numbered
from minigrad.ops.shapes import along, integers

_FIXED = frozenset({int, NoneType, EllipsisType})


def frozen(index: Any) -> Any:
    """An index that later changes to the caller's lists and arrays cannot affect."""
    parts = index if isinstance(index, tuple) else (index,)
    for part in parts:
        if type(part) is slice:
            if part.start is part.stop is part.step is None:
                continue
            fixed = type(part.start) in _FIXED and type(part.stop) in _FIXED
            if not (fixed and type(part.step) in _FIXED):
                break
        elif type(part) not in _FIXED:
            break
    else:
        return index
    return tuple(map(_frozen_part, parts))


def _frozen_part(part: Any) -> Any:
    if type(part) in _FIXED or isinstance(part, np.integer):
        return part
    if type(part) is slice:
        bounds = (part.start, part.stop, part.step)
        return slice(*[None if bound is None else operator.index(bound) for bound in bounds])
    array = np.array(value(part))
    return array if array.size or array.dtype == bool else array.astype(np.intp)


def may_repeat(index: Any) -> bool:
    """Whether a frozen index can name one place twice, as only an array of integers can."""
    if type(index) is tuple:
        for part in index:
            if type(part) is np.ndarray and part.dtype.kind != "b":
                return True
    return False


def _scatter(layout: Any, *parts: Any) -> Any:
    shape, indices = layout
    total = np.zeros(shape, parts[0].dtype)
    for i, (index, part) in enumerate(zip(indices, parts)):
        if not may_repeat(index):
            if i:
                total[index] += part
            else:
                total[index] = part
        elif len(index) == 1:
            add_rows(total, index[0], part)
        elif part.size * 8 > total.size:  # large enough to be worth numbering every place
            add_rows(total.reshape(-1), numbered(shape)[index], part)
        else:
            np.add.at(total, index, part)
    return total


SCATTER = variadic(
    "scatter", _scatter, lambda i, g, out, layout, *parts: GETITEM(g, layout[1][i]), "shapes"
)


class Scattered:
    """A gradient on its way through the reverse loop, as parts and the places where they go.

    Attributes:
        rows_only: Every part came from `gather`, so the sum can stay sparse.
        rest: The sum of any dense contributions, or None.
    """

    __array_ufunc__ = None  # makes `array + scattered` call our __radd__

    def __init__(self, shape: tuple[int, ...], index: Any, part: Array, rows_only: bool) -> None:
        self.shape, self.dtype = shape, part.dtype
        self.indices, self.parts = [index], [part]
        self.rows_only = rows_only
        self.rest: Array = None

    def __add__(self, other: Array) -> "Scattered":
        """Add in place: only the reverse loop holds these, and it keeps only the sum."""
        if type(other) is Scattered:
            self.indices += other.indices
            self.parts += other.parts
            self.rows_only &= other.rows_only
            other = other.rest
        if other is not None:
            self.rest = other if self.rest is None else self.rest + other
            self.rows_only = False
        return self

    __radd__ = __add__

    def to_dense(self) -> Array:
        total = self.rest
        # Bare arrays need no rules, so any number of them can share one buffer.
        bare = not any(map(isinstance, self.parts, repeat(Recordable)))
        most = len(self.parts) if bare else MOST_OPERANDS
        for start in range(0, len(self.parts), most):
            group = slice(start, start + most)
            dense = SCATTER((self.shape, tuple(self.indices[group])), *self.parts[group])
            total = dense if total is None else total + dense
        return total


GETITEM: Op = Op(
    "index",
    operator.getitem,
    lambda g, out, x, index: Scattered(x.shape, index, g, rows_only=False),
    reads="shapes",
    discards=True,
    view=True,
)
GATHER = Op(
    "gather",
    lambda x, index: x.take(index[0], 0),
    lambda g, out, x, index: Scattered(x.shape, index, g, rows_only=True),
    reads="shapes",
    discards=True,
)


def _with_item(x: Any, new: Any, index: Any) -> Any:
    changed = np.array(x)
    changed[index] = new
    return changed


def _written_part(g: Array, out: Array, x: Array, new: Array, index: Any) -> Array:
    part = g[index]
    if not may_repeat(index):
        return part
    # Where one place is written twice, only the last write survives to have an effect.
    writes = np.arange(part.size).reshape(part.shape)
    return WHERE(_with_item(np.empty(x.shape, np.intp), writes, index)[index] == writes, part, 0)


SETITEM: Op = Op(
    "setitem",
    _with_item,
    lambda g, out, x, new, index: SETITEM(g, 0, index),
    _written_part,
    reads="shapes",
    discards=True,
)


def all_within(ids: Any, size: int) -> bool:
    """Whether an array that is not empty holds only integers in `range(size)`."""
    return ids.dtype.kind in "iu" and ids.item(ids.argmin()) >= 0 and ids.item(ids.argmax()) < size


def checked_ids(ids: Any, size: int, what: str = "index", negative: bool = True) -> Any:
    """A private copy of some integers, each checked to lie in `range(size)`.

    Negative ones count from the end, if they are allowed.
    """
    given = np.asarray(value(ids))
    if not given.size or all_within(given, size):
        return given.astype(np.intp)
    if given.dtype.kind not in "iu":
        raise mistakes.not_integers(f"{what} values", given.dtype)
    lowest = -size if negative else 0
    if given.min() < lowest or given.max() >= size:
        raise mistakes.out_of_range(what, given, size, lowest)
    ids = given.astype(np.intp)
    ids[ids < 0] += size
    return ids


TORCH_GATHER = (
    "gather(params, indices, axis) takes whole slices. For torch.gather(input, dim, index), "
    "write np.take_along_axis(input, index, axis=dim)."
)


@implements(torch_differs=TORCH_GATHER)
def gather(params: Array, indices: Any, axis: Any = 0) -> Array:
    """Look up slices along an axis. Rows of a leaf give a sparse gradient, an `IndexedSlices`.

    >>> import minigrad as mg
    >>> table = mg.zeros(5, 2, requires_grad=True)
    >>> mg.gather(table, [3, 1, 3]).sum().backward()
    >>> table.grad.indices.tolist()
    [3, 1, 3]
    """
    if type(axis) is not int and np.ndim(axis):
        raise mistakes.differs_in_torch("gather(input, dim, index)", TORCH_GATHER)
    axis = normalize_axis_index(axis, params.ndim)
    ids = checked_ids(indices, params.shape[axis])
    return GETITEM(params, along(axis, ids)) if axis else GATHER(params, (ids,))


def scatter_nd(indices: Any, updates: Array, shape: Any) -> Array:
    """Add `updates` into zeros of the given shape. Each row of `indices` names one place.

    >>> import minigrad as mg
    >>> mg.scatter_nd([[2], [0], [2]], [1.0, 5.0, 3.0], [4]).tolist()
    [5.0, 0.0, 4.0, 0.0]
    """
    places, updates, shape = np.asarray(indices), asarray(updates), integers(shape)
    depth = places.shape[-1] if places.ndim else 0
    if not 0 < depth <= len(shape) or updates.shape != places.shape[:-1] + shape[depth:]:
        raise mistakes.slices_shape(updates.shape, places.shape, shape)
    index = tuple(checked_ids(places[..., axis], shape[axis]) for axis in range(depth))
    return SCATTER((shape, (index,)), updates)
