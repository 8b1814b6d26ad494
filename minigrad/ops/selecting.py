"""Picking elements out, into a new tensor. All of it is indexing, so none of it needs a rule."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit
from minigrad.ops.dispatch import FUNCTIONS, asarray, bare, implement_all
from minigrad.ops.elementwise import WHERE
from minigrad.ops.indexing import GETITEM, checked_ids
from minigrad.ops.op import Array, Recordable, derived
from minigrad.ops.rows import numbered
from minigrad.ops.shapes import RESHAPE, along
from minigrad.ops.views import diagonal, on_diagonal


def with_axis(a: Array, axis: int | None) -> tuple[Array, int]:
    """An array and a non-negative axis. No axis means the only axis of the flattened array."""
    a = asarray(a)
    if axis is None or not a.ndim:
        a, axis = a if a.ndim == 1 else RESHAPE(a, (-1,)), axis or 0
    return a, normalize_axis_index(axis, a.ndim)


def _for(a: Array, check: Any, indices: Any, *settings: Any) -> Any:
    """Checked indices into `a`. Only into a tensor can `mg.compile` follow them."""
    given = asarray(indices) if isinstance(a, Recordable) else bare(indices)
    return derived(check, given, *settings)


def _in_range(indices: Any, length: int, mode: str) -> Any:
    ids = bare(indices)
    if mode not in ("raise", "wrap", "clip"):
        raise mistakes.bad_value("mode", mode, "'raise', 'wrap' or 'clip'")
    if mode != "raise":
        ids = ids % length if mode == "wrap" else ids.clip(0, length - 1)
    return checked_ids(ids.astype(np.intp) if ids.dtype == bool else ids, length)


def take(
    a: Array, indices: Any, axis: int | None = None, out: None = None, mode: str = "raise"
) -> Array:
    """The slices at some places along an axis."""
    a, axis = with_axis(a, axis)
    return GETITEM(a, along(axis, _for(a, _in_range, indices, a.shape[axis], mode)))


def take_along_axis(arr: Array, indices: Any, axis: int | None = -1) -> Array:
    """From each row along an axis, the elements that the same row of `indices` names."""
    arr, axis = with_axis(arr, axis)
    ids = _for(arr, checked_ids, indices, arr.shape[axis])
    if ids.ndim != arr.ndim or any(
        m != n and 1 not in (m, n) and i != axis
        for i, (m, n) in enumerate(zip(arr.shape, ids.shape))
    ):
        raise misfit("take_along_axis", f"indices that match on all axes but {axis}", arr, ids)
    return along_checked(arr, ids, axis)


def along_checked(arr: Array, ids: Any, axis: int) -> Array:
    """`take_along_axis`, for an axis and indices that are known to be right."""
    # One flat index is much quicker to read through, and to add back through, than one per axis.
    before, after = arr.shape[:axis], arr.shape[axis + 1 :]
    step = math.prod(after)
    starts = numbered(before + (1,) * (1 + len(after))) * (arr.shape[axis] * step)
    places = derived(operator.mul, ids, step) if after else ids
    places = derived(operator.add, places, starts + numbered(after) if after else starts)
    return GETITEM(with_axis(arr, None)[0], (places,))


def compress(condition: Any, a: Array, axis: int | None = None, out: None = None) -> Array:
    """The slices along an axis for which the condition holds."""
    return take(a, np.flatnonzero(bare(condition)), axis)


FUNCTIONS[np.extract] = lambda condition, arr: compress(condition, arr)


def delete(arr: Array, obj: Any, axis: int | None = None) -> Array:
    """Everything but some slices along an axis."""
    arr, axis = with_axis(arr, axis)
    kept = np.ones(arr.shape[axis], bool)
    kept[obj if isinstance(obj, slice) else bare(obj) if np.size(obj) else []] = False
    return GETITEM(arr, along(axis, kept))


def choose(a: Any, choices: Any, out: None = None, mode: str = "raise") -> Array:
    """At each place, the element of the choice that `a` names."""
    ids, *options = np.broadcast_arrays(bare(a), *map(asarray, choices))
    if mode == "raise":
        checked_ids(ids.astype(np.intp), len(options), "choice", negative=False)
    return take_along_axis(np.stack(options), _in_range(ids, len(options), mode)[None], 0)[0]


def tril(m: Array, k: int = 0) -> Array:
    """Zero above a diagonal."""
    return WHERE(np.tri(*m.shape[-2:], k=k, dtype=bool), m, _zero(m))  # type: ignore[call-overload]


def triu(m: Array, k: int = 0) -> Array:
    """Zero below a diagonal."""
    return WHERE(~np.tri(*m.shape[-2:], k=k - 1, dtype=bool), m, _zero(m))  # type: ignore[call-overload]


def _zero(like: Array) -> int:
    return False if like.dtype == bool else 0  # so that a mask stays a mask


def diag(v: Array, k: int = 0) -> Array:
    """The diagonal of a matrix, or the matrix that has a vector for its diagonal."""
    if v.ndim not in (1, 2):
        raise misfit("diag", "a vector or a matrix", v)
    return diagonal(v, k) if v.ndim == 2 else on_diagonal(v, k, len(v) + abs(k), len(v) + abs(k))


FUNCTIONS[np.diagflat] = lambda v, k=0: diag(v.ravel(), k)


def trace(
    a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: None = None
) -> Array:
    """The sum along a diagonal."""
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype)


FUNCTIONS[np.linalg.trace] = lambda x, offset=0, dtype=None: trace(x, offset, -2, -1, dtype)


implement_all(globals())
