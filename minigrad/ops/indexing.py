"""Reading and writing parts of a tensor.

The gradient of a read is zero except at the places read. Its rule returns just those places, as
a `Scattered`, so that a thousand reads of one tensor fill one buffer and not a thousand, and so
that a table lookup never needs a buffer at all.
"""

import math
import operator
from itertools import repeat
from types import EllipsisType, NoneType
from typing import Any, NamedTuple

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import asarray
from minigrad.ops.elementwise import WHERE
from minigrad.ops.op import MOST_OPERANDS, Array, Op, Recordable, View, derived, is_symbol, value
from minigrad.ops.rows import add_rows, numbered
from minigrad.ops.shapes import integers, variadic
from minigrad.ops.unread import LARGE

_FIXED = frozenset({int, NoneType, EllipsisType})


def fixed_index(index: Any) -> Any:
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
    parts = tuple(map(_fixed_part, parts))
    return parts[0] if len(parts) == 1 and type(parts[0]) is int else parts


def _fixed_part(part: Any) -> Any:
    if type(part) in _FIXED:
        return part
    if type(part) is not np.ndarray and getattr(part, "ndim", 1) == 0 and part.dtype.kind in "iu":
        return int(part)  # such as an argmax. As an array it would pick a copy, and lose a write
    if type(part) is slice:
        bounds = (part.start, part.stop, part.step)
        return slice(*[None if bound is None else operator.index(bound) for bound in bounds])
    array = derived(np.array, part)
    return array if array.size or array.dtype == bool else array.astype(np.intp)


def may_repeat(index: Any) -> bool:
    """Whether a fixed index can name one place twice, as only an array of integers can."""
    if type(index) is tuple:
        for part in index:
            if type(part) is np.ndarray and part.dtype.kind != "b":
                return True
    return False


def _scatter(layout: Any, *parts: Any, into: Any = None) -> Any:
    shape, indices = layout
    total = np.zeros(shape, parts[0].dtype) if into is None else into
    for i, (index, part) in enumerate(zip(indices, parts)):
        if not may_repeat(index):
            if i or total is into:
                total[index] += part
            else:
                total[index] = part
        elif len(index) == 1:
            add_rows(total, index[0], part)
        elif part.size * 8 > total.size or part.itemsize == 2:  # worth numbering every place
            add_rows(total.reshape(-1), numbered(shape)[index], part)
        else:
            np.add.at(total, index, part)
    return total


SCATTER = variadic("scatter", _scatter, lambda i, g, out, layout, *parts: GETITEM(g, layout[1][i]))


class Split(NamedTuple):
    """The upstream gradient of a write, as the shares of the old values and of the new."""

    kept: "Scattered"
    written: Any


class Scattered:
    """A gradient on its way through the reverse loop, as parts and the places where they go.

    Attributes:
        rest: The sum of any dense contributions, or None.
        owned: Nothing else can see `rest`, so it may be changed in place.
        held: How many bytes the parts take.
    """

    __array_ufunc__ = None  # makes `array + scattered` call our __radd__
    owned = False

    def __init__(self, shape: tuple[int, ...], index: Any, part: Array) -> None:
        self.shape, self.dtype = shape, part.dtype
        self.indices, self.parts = [index], [part]
        self.rest: Array = None
        self.held = part.nbytes if type(part) is np.ndarray else 0

    @staticmethod
    def owning(array: Any) -> "Scattered":
        total = Scattered(array.shape, None, array)
        total.indices, total.parts, total.held, total.rest, total.owned = [], [], 0, array, True
        return total

    def __add__(self, other: Array) -> "Scattered":
        """Add in place: only the reverse loop holds these, and it keeps only the sum."""
        total = self
        if type(self) not in (Scattered, type(other)):  # a subclass lasts only among its own kind
            total = Scattered.__new__(Scattered)
            vars(total).update(vars(self))
        if isinstance(other, Scattered):
            total.indices += other.indices
            total.parts += other.parts
            total.held += other.held
            other = other.rest
        if other is not None:
            total.rest, total.owned = other if total.rest is None else total.rest + other, False
        if total.held > 16 * LARGE and total.held > 2 * math.prod(self.shape) * self.dtype.itemsize:
            return total.compacted()
        return total

    __radd__ = __add__

    def compacted(self) -> "Scattered":
        """The same sum with no parts, for when they outweigh the whole. This one is used up."""
        rest = self.rest if self.owned or self.rest is None else np.array(self.rest, order="C")
        return self.owning(_scatter((self.shape, self.indices), *self.parts, into=rest))

    def for_rules(self, record: Any) -> Array:
        """The dense form or, for a write, a `Split` that costs only the elements written."""
        if not (self.owned and record.op is SETITEM and record.edges[0][0] == 0):
            return self.to_dense()
        kept, index = self.compacted(), record.inputs[2]
        written = kept.rest[index].copy()
        kept.rest[index] = 0
        return Split(kept, written)

    def to_dense(self) -> Array:
        total = self.rest
        # Bare arrays need no rules, so any number of them can share one buffer.
        bare = not any(map(isinstance, self.parts, repeat(Recordable)))
        most = len(self.parts) + 1 if bare else MOST_OPERANDS
        for start in range(0, len(self.parts), most):
            group = slice(start, start + most)
            dense = SCATTER((self.shape, tuple(self.indices[group])), *self.parts[group])
            total = dense if total is None else total + dense
        return total


GETITEM: Op = View("index", operator.getitem, lambda g, out, x, index: Scattered(x.shape, index, g))


def _with_item(x: Any, new: Any, index: Any, copy: bool = True) -> Any:
    changed = np.array(x, copy=copy)
    changed[index] = new
    return changed


def _kept_part(g: Array, out: Array, x: Array, new: Array, index: Any) -> Array:
    if type(g) is Split:
        return g.kept
    kept = SETITEM(g, 0, index)
    # A large tensor that was filled in by a loop has its gradient copied once, and then split.
    large = type(kept) is np.ndarray and kept.nbytes > LARGE and not is_symbol(kept)
    return Scattered.owning(np.asarray(kept, order="C")) if large else kept


def _written_part(g: Array, out: Array, x: Array, new: Array, index: Any) -> Array:
    part = g.written if type(g) is Split else g[index]
    if not may_repeat(index):
        return part
    # Where one place is written twice, only the last write survives to have an effect.
    writes, last = np.arange(part.size).reshape(part.shape), np.empty(x.shape, np.intp)
    last[index] = writes
    return WHERE(last[index] == writes, part, 0)


SETITEM: Op = Op("setitem", _with_item, _kept_part, _written_part, reads="shapes")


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
