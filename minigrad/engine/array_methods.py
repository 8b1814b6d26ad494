"""The attributes and methods that make a tensor behave like a NumPy array."""

from collections.abc import Iterator
from functools import wraps
from typing import Any

import numpy as np

from minigrad.engine import numpy_calls, views
from minigrad.engine.operators import Result
from minigrad.engine.torch_methods import TorchMethods
from minigrad.errors import values as mistakes
from minigrad.ops import indexing, no_gradient, shapes, writers
from minigrad.ops.dispatch import FUNCTIONS
from minigrad.ops.op import value


def _method(function: Any) -> Any:
    """`t.sum()` is `np.sum(t)`."""
    return FUNCTIONS.get(function) or wraps(function)(lambda *args, **kw: function(*args, **kw))


class _Flat:
    """`tensor.flat`. A reshape would not do, since it may copy, and a write would then be lost."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __len__(self) -> int:
        return int(self._tensor.size)

    def __iter__(self) -> Iterator[Any]:
        yield from self._tensor.reshape(-1)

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
        return views.items(self, len(self))

    def __reversed__(self) -> Iterator[Any]:
        return views.items(self[::-1], len(self))

    def __contains__(self, item: Any) -> bool:
        return bool((self == item).any())

    __array_ufunc__ = numpy_calls.array_ufunc
    __array_function__ = numpy_calls.array_function

    all, any = no_gradient.all, no_gradient.any
    argmax, argmin, argsort = no_gradient.argmax, no_gradient.argmin, no_gradient.argsort
    argpartition, nonzero = _method(np.argpartition), _method(np.nonzero)
    astype, copy, round = _method(np.astype), _method(np.copy), _method(np.round)
    choose, take, put = _method(np.choose), _method(np.take), _method(np.put)
    clip, max, min = _method(np.clip), _method(np.max), _method(np.min)
    cumprod, cumsum = _method(np.cumprod), _method(np.cumsum)
    diagonal, trace, dot = _method(np.diagonal), _method(np.trace), _method(np.dot)
    mean, std, var = _method(np.mean), _method(np.std), _method(np.var)
    prod, sum = _method(np.prod), _method(np.sum)
    ravel, squeeze, swapaxes = _method(np.ravel), _method(np.squeeze), _method(np.swapaxes)
    repeat, searchsorted = _method(np.repeat), _method(np.searchsorted)

    def conj(self: Any) -> Any:
        """This tensor itself, since every tensor is real."""
        return self

    conjugate = conj

    def compress(self, condition: Any, axis: int | None = None) -> Result:
        """The slices along an axis for which the condition holds."""
        return FUNCTIONS[np.compress](condition, self, axis)

    def sort(self: Any, axis: int = -1, *args: Any, **kwargs: Any) -> None:
        """Sort in place, as NumPy's method does. `np.sort(t)` gives a new tensor."""
        self[...] = FUNCTIONS[np.sort](self, axis, *args, **kwargs)

    def partition(self: Any, kth: Any, axis: int = -1) -> None:
        """Partition in place, as NumPy's method does."""
        self[...] = np.partition(self, kth, axis)

    def reshape(self, *shape: Any, order: str = "C") -> Result:
        """The same elements in another shape: `t.reshape(2, 3)` or `t.reshape((2, 3))`."""
        return shapes.reshape(self, shape[0] if len(shape) == 1 else shape, order)

    def transpose(self, *axes: Any) -> Result:
        """Put the axes in the given order, or reverse them. To exchange two, use `swapaxes`."""
        # On a matrix, NumPy's transpose(0, 1) changes nothing, and PyTorch's swaps the axes.
        if len(axes) == 2 and (self.ndim > 2 or axes[0] in (0, -2)):
            raise mistakes.differs_in_torch("transpose(a, b)", "Write t.swapaxes(a, b).")
        return shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> Result:
        """A copy with all elements along one axis."""
        if not isinstance(order, str):
            raise mistakes.differs_in_torch("flatten(1)", "Write t.reshape(len(t), -1).")
        return self.ravel(order).copy()

    T = property(transpose, doc="The axes in reverse order.")
    mT = property(lambda self: self.swapaxes(-1, -2), doc="The last two axes exchanged.")
    real = property(conj, doc="This tensor itself.")
    imag = property(_method(np.imag), doc="Zeros.")

    @property
    def flat(self) -> _Flat:
        """The elements as one sequence, to read or to write."""
        return _Flat(self)

    @flat.setter
    def flat(self, new: Any) -> None:
        _Flat(self)[:] = new
