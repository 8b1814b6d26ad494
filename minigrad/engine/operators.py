"""Python's operators on a tensor. Each one only picks an op."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from minigrad.core.sparse import PARTS
from minigrad.engine.storage import Stored
from minigrad.ops import elementwise, piecewise, products
from minigrad.ops.op import Op, Recordable

Result: TypeAlias = Any
"""A `Tensor`, which is built on these methods, and so cannot be named in them."""
_COMPARABLE = (Recordable, int, float, np.ndarray, np.generic, list, tuple)


def unary(op: Op) -> Callable[[Any], Result]:
    return lambda self: self._apply(op, self)


def _binary(op: Op) -> Callable[[Any, Any], Result]:
    return lambda self, other: self._apply(op, self, other)


def _reflected(op: Op) -> Callable[[Any, Any], Result]:
    return lambda self, other: self._apply(op, other, self)


def _equality(op: Op) -> Callable[[Any, Any], Any]:
    return lambda self, other: (
        self._apply(op, self, other) if isinstance(other, _COMPARABLE) else NotImplemented
    )


class Operators(Stored):
    __radd__ = _reflected(elementwise.ADD)
    __sub__, __rsub__ = _binary(elementwise.SUBTRACT), _reflected(elementwise.SUBTRACT)
    __mul__, __rmul__ = _binary(elementwise.MULTIPLY), _reflected(elementwise.MULTIPLY)
    __truediv__, __rtruediv__ = _binary(elementwise.DIVIDE), _reflected(elementwise.DIVIDE)
    __floordiv__ = _binary(elementwise.FLOOR_DIVIDE)
    __rfloordiv__ = _reflected(elementwise.FLOOR_DIVIDE)
    __mod__, __rmod__ = _binary(elementwise.REMAINDER), _reflected(elementwise.REMAINDER)
    __divmod__ = piecewise.divmod
    __lshift__, __rlshift__ = _binary(elementwise.LEFT_SHIFT), _reflected(elementwise.LEFT_SHIFT)
    __rshift__, __rrshift__ = _binary(elementwise.RIGHT_SHIFT), _reflected(elementwise.RIGHT_SHIFT)
    __pow__, __rpow__ = _binary(elementwise.POWER), _reflected(elementwise.POWER)
    __matmul__, __rmatmul__ = _binary(products.MATMUL), _reflected(products.MATMUL)
    __and__ = __rand__ = _binary(elementwise.AND)
    __or__ = __ror__ = _binary(elementwise.OR)
    __xor__ = __rxor__ = _binary(elementwise.XOR)
    __neg__, __pos__ = unary(elementwise.NEGATIVE), unary(elementwise.POSITIVE)
    __abs__, __invert__ = unary(elementwise.ABSOLUTE), unary(elementwise.INVERT)
    __lt__, __le__ = _binary(elementwise.LESS), _binary(elementwise.LESS_EQUAL)
    __gt__, __ge__ = _binary(elementwise.GREATER), _binary(elementwise.GREATER_EQUAL)
    __eq__, __ne__ = _equality(elementwise.EQUAL), _equality(elementwise.NOT_EQUAL)
    __hash__ = object.__hash__  # by identity, so that tensors can be dict keys

    def __add__(self, other: Any) -> Result:
        if type(other) in PARTS:  # in a pass that is itself recorded
            return NotImplemented
        return self._apply(elementwise.ADD, self, other)

    def __rdivmod__(self, other: Any) -> tuple[Result, Result]:
        return piecewise.divmod(other, self)
