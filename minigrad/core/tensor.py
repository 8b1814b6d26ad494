"""A tensor is a NumPy value that knows which op made it. `apply` records each op as it runs.

An array that anything else can see is never changed: a write gives the tensor a new one. That is
why a record can keep the values that forward saw without copying them.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

from numpy import ndarray

from minigrad.core.scope import scope
from minigrad.errors.values import forward_failed
from minigrad.ops.dispatch import NUMBERS, real_array
from minigrad.ops.op import Op, Recordable
from minigrad.ops.unread import LARGE, to_keep

now = itertools.count(1).__next__
"""A clock that ticks each time it is read. An op's inputs are always older than its output."""

Node: TypeAlias = "Record | Tensor"
"""What a gradient can flow to: the record of a result, or a leaf tensor itself."""


class Record:
    """One op that ran: the values that it saw and gave, and where its inputs came from."""

    __slots__ = (
        "__weakref__", "_hooks", "_requires_grad", "calls", "consumed", "edges", "inputs", "lent",
        "nbytes", "op", "origin", "out", "retained", "tapes", "time",
    )  # fmt: skip
    op: Op
    inputs: Any  # the values that forward saw, settings included
    out: Any
    edges: Sequence[tuple[int, Node]]  # the position and parent of each input but the constants
    time: int
    nbytes: int
    tapes: int  # how many tapes list it
    consumed: bool  # a pass has used it up, so backward() may not come this way again
    retained: Any  # a weak reference to the tensor that asked for `retain_grad()`
    calls: Any  # for pictures: (the layer that returned it, when that began, an inner such call)
    lent: Any  # for pictures, and set only by `to_keep`: the caller's arrays that it copied
    origin: Any  # for pictures, and set only by `conv2d`: the images that its constant was cut from
    # The rest are named as on a leaf, so that a node need not be asked which of the two it is.
    _requires_grad: bool  # backward() comes this way. Otherwise only tapes do
    _hooks: Any
    _trainable = False


class Tensor(Recordable):
    """What autodiff needs of a tensor. `mg.Tensor` adds the operators and NumPy's methods."""

    __slots__ = ("_born", "_record", "_requires_grad")
    _value: Any
    _record: Any  # the op that made it, or None for a leaf
    _requires_grad: bool
    _born: int
    _grad: Any = None
    _trainable = False  # tapes watch it unasked
    _hooks: Any = None  # a function that may replace its gradient
    _followers: tuple[Callable[..., None], ...] = ()  # they hear of each op on this constant
    _dense: ClassVar[Any]  # the class of an op's result
    _plain: ClassVar[Any]  # the class that rules run on, whose methods are NumPy's
    _sparse: ClassVar[Any]  # the class of a table's gradient

    @property
    def _node(self) -> Any:
        return self if self._record is None else self._record


_blank = object.__new__


def make(kind: Any, value: Any, record: Node | None = None) -> Any:
    """A tensor around a value that nobody will change, so that it need not be copied."""
    tensor = _blank(kind)
    tensor._value, tensor._record, tensor._born = value, record, now()
    tensor._requires_grad = record is not None and record._requires_grad
    return tensor


def apply(op: Op, *args: Any) -> Any:
    """Run one op. If anything wants the gradient of one of its inputs, record it."""
    for_backward, tapes, followers = scope.get()
    inputs: tuple[Any, ...]
    inputs, edges, kind = (), [], Tensor._dense
    requires_grad = borrowed = False
    for arg in args:
        if isinstance(arg, Tensor):
            node = arg if arg._record is None else arg._record
            if for_backward and arg._requires_grad:
                edges.append((len(inputs), node))
                requires_grad = True
            elif tapes and is_watched(node, tapes):
                edges.append((len(inputs), node))
            else:
                followers += arg._followers
            if arg._dense is not kind and issubclass(arg._dense, kind):
                kind = arg._dense  # the result is of the most particular class among the operands
            arg = arg._value
        elif type(arg) not in NUMBERS and (len(inputs) < op.operands or type(arg) is ndarray):
            arg, borrowed = real_array(arg), True  # the caller may change it, so a record copies it
            if isinstance(arg, Tensor):  # it was a list of tensors
                return apply(op, *args[: len(inputs)], arg, *args[len(inputs) + 1 :])
        inputs += (arg,)

    try:
        out = op.forward(*inputs)
    except (ValueError, IndexError) as cause:
        raise forward_failed(op.name, inputs, cause) from cause

    result = _blank(kind)
    result._value, result._record, result._born, result._requires_grad = out, None, now(), False
    if edges and op.rules:
        result._record = record = Record()
        record.op, record.inputs, record.out = op, inputs, out
        record.edges, record.time, record.tapes = edges, result._born, len(tapes)
        record.nbytes = out.nbytes if type(out) is ndarray else 0
        record._requires_grad = result._requires_grad = requires_grad
        record.consumed, record.retained, record._hooks, record.calls = False, None, None, None
        if borrowed or record.nbytes > LARGE or (op.shrinks and inputs[0].nbytes > LARGE):
            record.inputs, record.out, record.lent = to_keep(op, args, inputs, out)
        for tape in tapes:
            tape._records[record] = None
    for follower in followers:
        follower(op, args, result)
    return result


def is_watched(node: Node, tapes: Sequence[Any]) -> bool:
    """Whether one of these tapes wants the ops on a node recorded."""
    for tape in tapes:
        unasked = tape._watch_all and (node._requires_grad or node._trainable)
        if unasked or node in tape._records or node in tape._watched:
            return True
    return False
