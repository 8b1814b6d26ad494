"""NumPy's functions that write into their first argument. Each becomes one item assignment."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import array_or_number, asarray, bare, implement_all, implements
from minigrad.ops.indexing import SCATTER, fixed_index
from minigrad.ops.op import Array, value
from minigrad.ops.reductions import SPREAD
from minigrad.ops.rows import numbered


def _write(target: Array, values: Array, numpy: Callable[[Any, Any], None]) -> None:
    """Have NumPy write the numbers of the values, to learn which value goes where."""
    values = asarray(values)
    sources = np.full(target.shape, -1)
    numpy(sources, numbered(values.shape))
    written = sources >= 0
    target[written] = values.reshape(-1)[sources[written]]


def copyto(dst: Array, src: Array, casting: Any = "same_kind", where: Any = True) -> None:
    """`dst[...] = src`, at the places that `where` allows."""
    src = array_or_number(src)
    dtype = np.result_type(src, dst.dtype) if type(src) in (int, float) else np.result_type(src)
    if not np.can_cast(dtype, dst.dtype, casting):
        raise mistakes.write_dtype(dst, dtype)
    if where is True:
        dst[...] = src
    else:
        _write(dst, src, lambda to, ids: np.copyto(to, ids, where=bare(where, bool)))


def fill_diagonal(a: Array, val: Array, wrap: bool = False) -> None:
    """Write along the main diagonal."""
    _write(a, val, lambda to, ids: np.fill_diagonal(to, ids, wrap))


def put(a: Array, ind: Any, v: Array, mode: Any = "raise") -> None:
    """Write at some flat places."""
    _write(a, v, lambda to, ids: np.put(to, bare(ind) if np.size(ind) else [], ids, mode))


def put_along_axis(arr: Array, indices: Any, values: Array, axis: int | None) -> None:
    """Write at the places that `take_along_axis` would read."""
    _write(arr, values, lambda to, ids: np.put_along_axis(to, bare(indices), ids, axis))


def putmask(a: Array, mask: Any, values: Array) -> None:
    """Where the mask holds, write the value for the same flat place."""
    _write(a, values, lambda to, ids: np.putmask(to, bare(mask), ids))


def place(arr: Array, mask: Any, vals: Array) -> None:
    """Where the mask holds, write one value after another."""
    _write(arr, vals, lambda to, ids: np.place(to, bare(mask), ids))


@implements((np.add, "at"))
def add_at(a: Array, indices: Any, b: Array) -> None:
    """`a[indices] += b`, with every repeated index counted."""
    index, b = fixed_index(indices), asarray(b)
    if a is value(a) and b is value(b):  # only the indices were a tensor
        return np.add.at(a, index, b)
    if not np.can_cast(b.dtype, a.dtype, "same_kind"):
        raise mistakes.write_dtype(a, b.dtype)
    amounts = SPREAD(b.astype(a.dtype, copy=False), value(a)[index].shape)
    a += SCATTER((a.shape, (index,)), amounts)


@implements((np.subtract, "at"))
def subtract_at(a: Array, indices: Any, b: Array) -> None:
    """`a[indices] -= b`, with every repeated index counted."""
    add_at(a, indices, -asarray(b))


implement_all(globals())
