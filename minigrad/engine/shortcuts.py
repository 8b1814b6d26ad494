"""A quicker way into `run` for the commonest calls, such as `x * y`, `x + 1` and `tanh(x)`.

When each operand either requires a gradient or is plain data that no tape can be watching, `apply`
has nothing to sort out, and its loop would be a tenth of the cost of a small op. Any other call
goes the long way.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy import ndarray

from minigrad.engine import tensor
from minigrad.engine.scope import current_scope
from minigrad.ops.op import Op

if TYPE_CHECKING:
    from minigrad.engine.tensor import Tensor


def of_one(op: Op, convert: Callable[[Any], Any] = lambda x: x) -> Callable[[Any], Tensor]:
    """An elementwise op as a method, or as a function that first converts what is no tensor."""

    def function(x: Any) -> Any:
        for_backward, tapes = current_scope()
        if not isinstance(x, tensor.Tensor):
            x = convert(x)
        elif for_backward and x._requires_grad:
            parent = x if x._record is None else x._record
            return tensor.run(op, (x._value,), (parent,), True, tapes, True)
        return x._apply(op, x)

    return function


def of_two(op: Op, long_way: Callable[..., Any] | None = None) -> Callable[[Any, Any], Tensor]:
    """An elementwise op or `matmul` as an operator. `long_way` is called in place of `apply`."""
    elementwise = op.elementwise

    def operator(x: Any, y: Any) -> Any:
        for_backward, tapes = current_scope()
        left = x if x._record is None else x._record
        if for_backward and isinstance(y, tensor.Tensor):
            right = y if y._record is None else y._record
            if x._requires_grad and y._requires_grad:
                parents: Any = left, right
            elif y._requires_grad and left is x and x._ledger is None:  # x is plain data
                parents = None, right
            elif x._requires_grad and left is not x and right is y and y._ledger is None:
                parents = left, None
            else:
                return (long_way or x._apply)(op, x, y)
            a, b = x._value, y._value
            if type(a) is not ndarray:  # a single number, whose type is its dtype
                fits = type(a) is type(b)
            elif elementwise:
                fits = a.shape == b.shape and a.dtype is b.dtype
            else:
                fits = a.ndim == b.ndim == 2 and a.dtype is b.dtype
            return tensor.run(op, (a, b), parents, True, tapes, fits)
        if for_backward and x._requires_grad and (type(y) is float or type(y) is int):
            return tensor.run(op, (x._value, y), (left, None), True, tapes, True)
        return (long_way or x._apply)(op, x, y)

    return operator
