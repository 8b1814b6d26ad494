"""Python's operators on a tensor. Each one only picks an op."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import numpy as np

from minigrad.engine import ledger
from minigrad.engine.shortcuts import of_one, of_two
from minigrad.ops import elementwise, piecewise, products
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Op, Recordable

if TYPE_CHECKING:
    from minigrad.engine.tensor import Tensor

P = ParamSpec("P")
_COMPARABLE = (Recordable, int, float, np.ndarray, np.generic, list, tuple)


def method(function: Callable[Concatenate[Any, P], Any]) -> Callable[Concatenate[Any, P], Tensor]:
    """A function of `ops` serves as a method just as it is. This only gives it its type."""
    return function


def _reflected(op: Op) -> Callable[[Any, Any], Tensor]:
    return lambda self, other: self._apply(op, other, self)


def _equality(op: Op) -> Callable[[Any, Any], Any]:
    return lambda self, other: (
        self._apply(op, self, other) if isinstance(other, _COMPARABLE) else NotImplemented
    )


def _step(op: Op, self: Any, other: Any) -> Any:
    """`+` or `-`, which may be the mistake `w = w - lr * w.grad`. Using the result will tell."""
    if type(other) is Scattered:
        return NotImplemented
    result = self._apply(op, self, other)
    if self._record is None and self._ledger and isinstance(other, Recordable):
        result._rebound = ledger.rebinding(self, other)
    return result


class Operators(Recordable):
    __add__, __radd__ = of_two(elementwise.ADD, _step), _reflected(elementwise.ADD)
    __sub__, __rsub__ = of_two(elementwise.SUBTRACT, _step), _reflected(elementwise.SUBTRACT)
    __mul__, __rmul__ = of_two(elementwise.MULTIPLY), _reflected(elementwise.MULTIPLY)
    __truediv__, __rtruediv__ = of_two(elementwise.DIVIDE), _reflected(elementwise.DIVIDE)
    __floordiv__ = of_two(elementwise.FLOOR_DIVIDE)
    __rfloordiv__ = _reflected(elementwise.FLOOR_DIVIDE)
    __mod__, __rmod__ = of_two(elementwise.REMAINDER), _reflected(elementwise.REMAINDER)
    __divmod__ = piecewise.divmod
    __lshift__, __rlshift__ = of_two(elementwise.LEFT_SHIFT), _reflected(elementwise.LEFT_SHIFT)
    __rshift__, __rrshift__ = of_two(elementwise.RIGHT_SHIFT), _reflected(elementwise.RIGHT_SHIFT)
    __pow__, __rpow__ = of_two(elementwise.POWER), _reflected(elementwise.POWER)
    __matmul__, __rmatmul__ = of_two(products.MATMUL), _reflected(products.MATMUL)
    __and__ = __rand__ = of_two(elementwise.AND)
    __or__ = __ror__ = of_two(elementwise.OR)
    __xor__ = __rxor__ = of_two(elementwise.XOR)
    __neg__, __pos__ = of_one(elementwise.NEGATIVE), of_one(elementwise.POSITIVE)
    __abs__, __invert__ = of_one(elementwise.ABSOLUTE), of_one(elementwise.INVERT)
    __lt__, __le__ = of_two(elementwise.LESS), of_two(elementwise.LESS_EQUAL)
    __gt__, __ge__ = of_two(elementwise.GREATER), of_two(elementwise.GREATER_EQUAL)
    __eq__, __ne__ = _equality(elementwise.EQUAL), _equality(elementwise.NOT_EQUAL)
    __hash__ = object.__hash__  # by identity, so that tensors can be dict keys

    def __rdivmod__(self, other: Any) -> tuple[Tensor, Tensor]:
        return piecewise.divmod(other, self)
