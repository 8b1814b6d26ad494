"""The ways to spell a write: `t += x`, `t[i] = x`, `t.zero_()`. `writes.py` carries them out."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from minigrad.core.tensor import make
from minigrad.engine import storage, writes
from minigrad.engine.operators import Result
from minigrad.engine.storage import Stored


def _is_number(tensor: Any) -> bool:
    """Whether it is a computed scalar. As in NumPy, `+=` then makes a new one.

    So `total += x; totals.append(total)` lists every total, and not the last one many times.
    """
    has_a_role = tensor._stays_leaf or tensor._is_source or tensor._link or tensor._grad_of
    return not (tensor.ndim or tensor._is_array or has_a_role)


def _augmented(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    write = _named(operation)
    return lambda self, other: (operation if _is_number(self) else write)(self, other)


def _named(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        writes.check_not_an_element(self)
        writes.in_place(self, operation, other)
        return self

    return method


_add, _subtract = _named(operator.add), _named(operator.sub)


class InPlaceMethods(Stored):
    _row_moved: Any = (-1, None, None, None)  # the version, rows and loss of the last `t[i] = t[j]`
    _is_array = False  # made by `tensor`, `zeros` or the like: `+=` changes it even if a scalar

    __iadd__, __isub__ = _augmented(operator.add), _augmented(operator.sub)
    __imul__, mul_ = _augmented(operator.mul), _named(operator.mul)
    __itruediv__, div_ = _augmented(operator.truediv), _named(operator.truediv)
    __ipow__, pow_ = _augmented(operator.pow), _named(operator.pow)
    __ifloordiv__, __imod__ = _augmented(operator.floordiv), _augmented(operator.mod)
    __imatmul__ = _augmented(operator.matmul)
    __iand__, __ior__ = _augmented(operator.and_), _augmented(operator.or_)
    __ixor__ = _augmented(operator.xor)

    def __setitem__(self: Any, index: Any, new: Any) -> None:
        writes.set_item(self, index, new)

    def add_(self, other: Any, *, alpha: float = 1) -> Result:
        """`self += alpha * other`."""
        return _add(self, other if alpha == 1 else alpha * other)

    def sub_(self, other: Any, *, alpha: float = 1) -> Result:
        """`self -= alpha * other`."""
        return _subtract(self, other if alpha == 1 else alpha * other)

    def copy_(self: Any, new: Any) -> Result:
        """`self[...] = new`."""
        self[...] = new
        return self

    fill_ = fill = copy_

    def zero_(self) -> Result:
        """Set every element to zero. On a `.grad`, that clears it."""
        return self.fill_(0)

    def clamp_(self: Any, min: Any = None, max: Any = None) -> Result:
        """Limit each element to a range."""
        return self.copy_(self.clip(min, max))

    def _take(self, new: Stored) -> None:
        storage.share(self, new)

    def _changed(self) -> None:
        """Called after every write."""

    def _zeros(self) -> Any:
        return make(self._dense, np.zeros(self.shape, self.dtype)[()])

    def _is_zero(self) -> bool:
        return not self._value.any()
