"""`IndexedSlices`: a gradient that is zero except in some rows, stored as just those rows.

It always means the same as its dense form, in which the slices for a repeated index add up. It
stays sparse under addition and scaling. Anything else makes the dense form and works on that.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy import ndarray

from minigrad.core.sparse import Rows
from minigrad.core.tensor import make, now
from minigrad.engine import views, writes
from minigrad.engine.operators import Result
from minigrad.engine.sparse_parts import Chunk, Part, flat, join, owned_slices, unwrapped
from minigrad.engine.tensor import Tensor
from minigrad.errors import values as mistakes
from minigrad.guards import exits, origins
from minigrad.guards.book import MOST_ELEMENTS
from minigrad.ops.indexing import GETITEM, SCATTER, SETITEM, checked_ids
from minigrad.ops.op import Array, value
from minigrad.ops.rows import add_rows, merge_rows
from minigrad.ops.shapes import integers

MERGE_AFTER = 8192
"""A sum merges its repeated rows once it has doubled and has this many more."""

MOST_CHUNKS = 16
"""Past this many, chunks of like size are joined, so that a sum of n of them has about log n."""


class IndexedSlices(Tensor):
    """The gradient of a row lookup.

    >>> import minigrad as mg
    >>> g = mg.IndexedSlices([[1.0], [2.0], [4.0]], indices=[2, 0, 2], dense_shape=(3, 1))
    >>> (g / 2).to_dense().tolist()
    [[1.0], [0.0], [2.5]]
    """

    is_sparse = True
    _chunks: list[Chunk]  # joined only when needed, so that adding to a long sum is quick
    _shape: tuple[int, ...]
    _merged: bool

    def __init__(self, values: Any, indices: Any, dense_shape: Any) -> None:
        shape = integers(dense_shape)
        slices = owned_slices(values)
        ids = checked_ids(indices, shape[0] if shape else 0)
        if not shape or slices.shape != ids.shape + shape[1:]:
            raise mistakes.slices_shape(slices.shape, ids.shape, shape)
        self._hold([flat(ids, slices, shape)], shape)

    def _hold(self, chunks: list[Chunk], shape: tuple[int, ...], merged: bool = False) -> Self:
        self._chunks, self._shape, self._merged = chunks, shape, merged
        if not self._is_source:  # a leaf that gradients are asked of stays one through a write
            self._born, self._record, self._requires_grad = now(), None, False
        if any([type(slices) is not ndarray for _, slices in chunks]):
            # A gradient of this gradient may be wanted, and it goes through the dense form.
            ids, slices = self._joined()
            dense = SCATTER((shape, ((ids,),)), slices)
            self._record, self._requires_grad = dense._record, dense._requires_grad
            if dense._record is None:
                self._chunks = [(ids, value(slices)) for ids, slices in self._chunks]
        return self

    def _like(self, chunks: list[Chunk], merged: bool = False) -> IndexedSlices:
        like = object.__new__(type(self))._hold(chunks, self._shape, merged)
        return origins.pass_on(like, self) if self._followers else like

    @classmethod
    def _of_rows(cls, total: Rows) -> IndexedSlices:
        lookups = zip(total.indices[::-1], total.parts[::-1])  # the last was met first
        chunks = [flat(ids, unwrapped(part), total.shape) for (ids,), part in lookups]
        return object.__new__(cls)._hold(chunks, total.shape)

    def _count(self) -> int:
        return sum([len(ids) for ids, _ in self._chunks])

    def _joined(self) -> Chunk:
        if len(self._chunks) > 1:
            self._chunks = [join(self._chunks)]
        return self._chunks[0]

    @property
    def indices(self) -> Part:
        """The row that each slice belongs to. A row may appear more than once."""
        return Part(self, self._joined()[0], "indices")

    @indices.setter
    def indices(self, new: Any) -> None:
        self.indices._set(new)

    @property
    def values(self) -> Part:
        """The slices, one for each index."""
        return Part(self, (self if self._is_plain() else self.coalesce())._joined()[1], "values")

    @values.setter
    def values(self, new: Any) -> None:
        self.values._set(new)

    @property
    def dense_shape(self) -> tuple[int, ...]:
        """The shape of the tensor that this is the gradient of."""
        return self._shape

    shape = dense_shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._chunks[0][1].dtype  # type: ignore[no-any-return]

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    def _alias(self) -> Tensor:
        return self if self._record is None else views.alias(self)

    def _take(self, new: Any) -> None:
        if isinstance(new, IndexedSlices):
            self._hold(new._chunks, self._shape, new._merged)
        else:
            self._value = new._value

    @property
    def _value(self) -> Any:
        ids, slices = self._joined()
        dense = np.zeros(self._shape, slices.dtype)
        add_rows(dense, ids, value(slices))
        return dense

    @_value.setter
    def _value(self, dense: Any) -> None:
        """After any write in place, hold the rows held before and every other that isn't zero."""
        held = dense.any(axis=tuple(range(1, dense.ndim)))
        held[self._joined()[0]] = True
        self._hold([(np.flatnonzero(held), dense[held])], self._shape, merged=True)

    def _set_item(self, index: Any, new: Any) -> None:
        """`self[index] = new`, which for whole rows needs no dense form."""
        rows = index[0] if type(index) is tuple and len(index) == 1 else index
        if type(rows) is not int and getattr(rows, "dtype", np.dtype(bool)).kind not in "iu":
            self._value = SETITEM.forward(self._value, new, index)
            return
        rows = checked_ids(rows, self._shape[0])
        written, places = np.unique(rows, return_inverse=True)
        fresh = np.zeros((len(written), *self._shape[1:]), self.dtype)
        fresh[places.reshape(rows.shape)] = new
        ids, slices = self._joined()
        others = ~np.isin(ids, written)
        self._hold([(ids[others], value(slices)[others]), (written, fresh)], self._shape)

    def _become_source(self) -> None:
        if not self._is_source:  # a repeated row has no one gradient to share among its slices
            self._take(self.coalesce())
        super()._become_source()

    def to_dense(self) -> Result:
        """An ordinary tensor with the same meaning."""
        if self._record is None and not self._is_source:
            return origins.pass_on(make(self._dense, self._value), self)
        return Tensor.copy(self)

    def coalesce(self) -> IndexedSlices:
        """The same gradient with each row once, in rising order."""
        ids, slices = self._joined()
        if self._is_source or self._record is not None:
            rows = np.unique(ids)
            return self._like([(rows, unwrapped(GETITEM(self, (rows,))))], merged=True)
        chunk = (ids, slices) if self._merged else merge_rows(ids, slices, self._shape[0])
        return self._like([chunk], merged=True)

    def _map(self, change: Callable[[Array], Array]) -> IndexedSlices:
        chunks = [(ids, unwrapped(change(slices))) for ids, slices in self._chunks]
        return self._like(chunks, self._merged)

    def _is_plain(self) -> bool:
        """Whether the slices tell the whole story, which they don't once it is used as a leaf."""
        if self._is_source:
            return False
        return self._record is None or isinstance(self._chunks[0][1], Tensor)

    def _scales_by(self, factor: Any) -> bool:
        """Whether multiplying by `factor` leaves the absent rows at zero."""
        number = value(factor) if not isinstance(factor, IndexedSlices) else None
        return (
            isinstance(number, int | float | np.integer | np.floating | np.ndarray)
            and np.ndim(number) == 0
            and math.isfinite(number)
            and not (isinstance(factor, Tensor) and exits.is_live(factor))
            and self._is_plain()
        )

    def __add__(self, other: Any) -> Result:
        same_kind = isinstance(other, IndexedSlices) and other._shape == self._shape
        if not (same_kind and self._is_plain() and other._is_plain()):
            if isinstance(other, int | float) and other == 0:  # where sum(list) starts
                return self.copy()
            return super().__add__(other)
        if other.dtype != self.dtype:
            dtype = np.result_type(self.dtype, other.dtype)
            return self.astype(dtype) + other.astype(dtype)
        chunks = self._chunks + other._chunks
        while len(chunks) > MOST_CHUNKS and len(chunks[-2][0]) <= 2 * len(chunks[-1][0]):
            chunks[-2:] = [join(chunks[-2:])]
        total = self._like(chunks)
        return total.coalesce() if total._count() > 2 * len(chunks[0][0]) + MERGE_AFTER else total

    __radd__ = __add__

    def __neg__(self) -> Result:
        return self.__mul__(-1)

    def __sub__(self, other: Any) -> Result:
        return self.__add__(-other) if isinstance(other, IndexedSlices) else super().__sub__(other)

    def __mul__(self, factor: Any) -> Result:
        if self._scales_by(factor):
            return self._map(lambda slices: slices * value(factor))
        return super().__mul__(factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Result:
        if self._scales_by(divisor) and value(divisor) != 0:
            return self._map(lambda slices: slices / value(divisor))
        return super().__truediv__(divisor)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        name = _SPARSE_OPERATORS.get(ufunc) if method == "__call__" and not kwargs else None
        if name and (inputs[0] is self or ufunc in (np.add, np.multiply)):
            return getattr(self, name)(*(inputs[1:] if inputs[0] is self else inputs[:1]))
        return super().__array_ufunc__(ufunc, method, *inputs, **kwargs)

    def copy(self, order: str = "K", subok: bool = False) -> Result:
        return self._map(lambda slices: slices) if self._is_plain() else self.to_dense()

    clone = copy

    def astype(self, dtype: Any, *, copy: bool = True) -> Result:
        if np.dtype(dtype).kind == "f" and self._is_plain():
            return self._map(lambda slices: slices.astype(dtype, copy=False))
        return self.to_dense().astype(dtype)

    def zero_(self) -> Self:
        writes.overwrite(self, self._zeros())
        return self

    def _zeros(self) -> IndexedSlices:
        nothing = np.zeros((0, *self._shape[1:]), self.dtype)
        return self._like([(np.zeros(0, np.intp), nothing)], merged=True)

    def _is_zero(self) -> bool:
        return not any(value(slices).any() for _, slices in self._chunks)

    def _snapshot(self, always: object) -> Any:
        if not always and self._count() * math.prod(self._shape[1:]) > MOST_ELEMENTS:
            return None
        chunks = [(ids, value(slices)) for ids, slices in self._chunks]
        return object.__new__(type(self))._hold(chunks, self._shape, self._merged)

    def __repr__(self) -> str:
        ids, slices = self._joined()
        rows = np.array2string(value(slices), separator=", ", prefix="    values=")
        return (
            f"IndexedSlices(\n    indices={np.array2string(ids, separator=', ')},\n"
            f"    values={rows},\n    dense_shape={self._shape})"
        )

    def __getstate__(self) -> dict[str, Any]:
        self._check_copyable()
        ids, slices = self._joined()
        return {"values": value(slices), "indices": ids, "dense_shape": self._shape}

    def __setstate__(self, state: dict[str, Any]) -> None:
        IndexedSlices.__init__(self, **state)


Tensor._sparse = IndexedSlices

_SPARSE_OPERATORS = {
    np.add: "__add__",
    np.subtract: "__sub__",
    np.multiply: "__mul__",
    np.divide: "__truediv__",
    np.negative: "__neg__",
}
