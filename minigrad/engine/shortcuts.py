"""A quicker way into `run` for the commonest calls, such as `x * y`, `x + 1` and `tanh(x)`.

When every operand requires a gradient, `apply` has nothing to sort out: each one is a parent. Its
loop over them is a tenth of the cost of a small op. Any other call goes the long way.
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
    """An op as an operator. `long_way`, if given, is called in place of `apply`."""
    elementwise = op.elementwise

    def operator(x: Any, y: Any) -> Any:
        for_backward, tapes = current_scope()
        if for_backward and x._requires_grad:
            a, left = x._value, x if x._record is None else x._record
            if isinstance(y, tensor.Tensor):
                if y._requires_grad:
                    b, right = y._value, y if y._record is None else y._record
                    if type(a) is ndarray:
                        alike = elementwise and a.shape == b.shape and a.dtype is b.dtype
                    else:  # a single number, whose type is its dtype
                        alike = elementwise and type(a) is type(b)
                    return tensor.run(op, (a, b), (left, right), True, tapes, alike)
            elif type(y) is float or type(y) is int:
                return tensor.run(op, (a, y), (left, None), True, tapes, elementwise)
        return (long_way or x._apply)(op, x, y)

    return operator
