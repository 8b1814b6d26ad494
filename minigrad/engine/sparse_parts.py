"""The parts of an `IndexedSlices`: the chunks that it stores, and its `indices` and `values`."""

from typing import Any

import numpy as np

from minigrad.engine import values, writes
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import values as mistakes
from minigrad.guards import origins
from minigrad.ops.dispatch import real_array
from minigrad.ops.op import Array, value

Chunk = tuple[Any, Array]
"""Row numbers, and one slice for each: an array, or a tensor if the slices are being recorded."""


def join(chunks: list[Chunk]) -> Chunk:
    ids, slices = zip(*chunks)
    return np.concatenate(ids), np.concatenate(slices)


def unwrapped(slices: Array) -> Array:
    """The bare slices, unless they are being recorded."""
    return slices if isinstance(slices, Tensor) and slices._record is not None else value(slices)


def owned_slices(given: Any) -> Array:
    given = real_array(given)
    if isinstance(given, Tensor):
        return unwrapped(given.copy() if given.dtype.kind == "f" else given.astype(float))
    return values.owned(given, None if given.dtype.kind == "f" else float)


def flat(ids: Any, slices: Array, shape: tuple[int, ...]) -> Chunk:
    if ids.ndim == 1:
        return ids, slices
    return ids.ravel(), slices.reshape((ids.size, *shape[1:]))


class Part(Tensor):
    """The `indices` or `values` of an `IndexedSlices`. Writes to it reach the whole."""

    _kind = "tensor"

    def __init__(self, whole: Any, part: Array, which: str) -> None:
        like = part if isinstance(part, Tensor) else wrap(part)
        self._value, self._born = like._value, like._born
        self._record, self._requires_grad = like._record, like._requires_grad
        self._whole, self._which, self._seen = whole, which, whole._version
        origins.pass_on(self, whole)

    def _alias(self) -> Tensor:
        return self if self._record is None else Part(self._whole, self._value, self._which)

    def _set(self, new: Any) -> None:
        """`whole.values = new`, which after `whole.values *= 2` has been done already."""
        same = isinstance(new, Part) and new._whole is self._whole and new._which == self._which
        if not (same and new._seen == self._seen):
            self[...] = new

    def _changed(self) -> None:
        whole = self._whole
        if whole._version != self._seen:
            raise mistakes.stale_view(self)
        parts = {"indices": whole.indices, "values": whole.values, self._which: self}
        changed = type(whole)(**parts, dense_shape=whole.shape)
        writes.overwrite(whole, origins.pass_on(changed, whole))
        self._seen = whole._version

    def __reduce_ex__(self, protocol: Any) -> Any:
        return wrap(self._value).__reduce_ex__(protocol)
