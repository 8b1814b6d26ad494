"""The attributes and methods that make a tensor behave like a NumPy array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minigrad.engine import numpy_calls
from minigrad.engine.operators import Result, method
from minigrad.engine.torch_methods import TorchMethods
from minigrad.errors import values as mistakes
from minigrad.ops import (
    cumulative,
    elementwise,
    indexing,
    joining,
    no_gradient,
    ordering,
    piecewise,
    products,
    reductions,
    selecting,
    shapes,
    smooth,
    statistics,
    views,
    writers,
)
from minigrad.ops.dispatch import bare
from minigrad.ops.op import value


class _Flat:
    """`tensor.flat`. A reshape would not do, since it may copy, and a write would then be lost."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __len__(self) -> int:
        return int(self._tensor.size)

    def __iter__(self) -> Iterator[Any]:
        yield from self._tensor.flatten()

    def __getitem__(self, index: Any) -> Any:
        return self._tensor.reshape(-1)[index].copy()

    def __setitem__(self, index: Any, new: Any) -> None:
        writers.put(self._tensor, np.arange(len(self))[value(index)], new)


class ArrayMethods(TorchMethods):
    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise mistakes.no_length()
        return self.shape[0]

    def __getitem__(self, index: Any) -> Result:
        return self._view(indexing.GETITEM, self, indexing.fixed_index(index))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, item: Any) -> bool:
        return bool((self == item).any())

    __array_ufunc__ = numpy_calls.array_ufunc
    __array_function__ = numpy_calls.array_function

    all = method(no_gradient.all)
    any = method(no_gradient.any)
    argmax = method(no_gradient.argmax)
    argmin = method(no_gradient.argmin)
    argsort = method(no_gradient.argsort)
    astype = method(elementwise.astype)
    choose = method(selecting.choose)
    clip = method(elementwise.clip)
    copy = method(elementwise.copy)
    cumprod = method(cumulative.cumprod)
    cumsum = method(cumulative.cumsum)
    diagonal = method(views.diagonal)
    dot = method(products.dot)
    max = method(reductions.max)
    mean = method(reductions.mean)
    min = method(reductions.min)
    prod = method(cumulative.prod)
    put = method(writers.put)
    ravel = method(shapes.ravel)
    repeat = method(joining.repeat)
    round = method(piecewise.round)
    squeeze = method(shapes.squeeze)
    std = method(statistics.std)
    sum = method(reductions.sum)
    swapaxes = method(shapes.swapaxes)
    take = method(selecting.take)
    trace = method(selecting.trace)
    var = method(statistics.var)

    def conj(self: Any) -> Any:
        """This tensor itself, since every tensor is real."""
        return self

    conjugate = conj

    def argpartition(self, kth: Any, axis: int | None = -1) -> Any:
        """The places that would partition this tensor."""
        return np.argpartition(self._value, value(kth), axis)

    def nonzero(self) -> tuple[Any, ...]:
        """The places of the elements that are not zero, as one array for each axis."""
        return np.nonzero(self._value)

    def searchsorted(self, v: Any, side: Any = "left", sorter: Any = None) -> Any:
        """The places at which `v` would go into this sorted vector."""
        return np.searchsorted(self._value, bare(v), side, sorter)

    def compress(self, condition: Any, axis: int | None = None) -> Result:
        """The slices along an axis for which the condition holds."""
        return method(lambda a: selecting.compress(condition, a, axis))(self)

    def sort(self: Any, axis: int = -1, *args: Any, **kwargs: Any) -> None:
        """Sort in place, as NumPy's method does. `np.sort(t)` gives a new tensor."""
        self[...] = ordering.sort(self, axis, *args, **kwargs)

    def partition(self: Any, kth: Any, axis: int = -1) -> None:
        """Partition in place, as NumPy's method does."""
        self[...] = ordering.partition(self, kth, axis)

    def reshape(self, *shape: Any, order: str = "C") -> Result:
        """The same elements in another shape: `t.reshape(2, 3)` or `t.reshape((2, 3))`."""
        return method(shapes.reshape)(self, shape[0] if len(shape) == 1 else shape, order)

    def transpose(self, *axes: Any) -> Result:
        """Put the axes in the given order, or reverse them. To exchange two, use `swapaxes`."""
        # On a matrix, NumPy's transpose(0, 1) changes nothing, and PyTorch's swaps the axes.
        if len(axes) == 2 and (self.ndim > 2 or axes[0] in (0, -2)):
            raise mistakes.differs_in_torch("transpose(a, b)", "Write t.swapaxes(a, b).")
        return method(shapes.transpose)(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> Result:
        """A copy with all elements along one axis."""
        if not isinstance(order, str):
            raise mistakes.differs_in_torch("flatten(1)", "Write t.reshape(len(t), -1).")
        return self.ravel(order).copy()

    @property
    def T(self) -> Result:
        """The axes in reverse order."""
        return self.transpose()

    @property
    def mT(self) -> Result:
        """The last two axes exchanged."""
        return self.swapaxes(-1, -2)

    @property
    def real(self) -> Result:
        """This tensor itself."""
        return self.conj()

    @property
    def imag(self) -> Result:
        """Zeros."""
        return method(smooth.imag)(self)

    @property
    def flat(self) -> _Flat:
        """The elements as one sequence, to read or to write."""
        return _Flat(self)

    @flat.setter
    def flat(self, new: Any) -> None:
        _Flat(self)[:] = new
