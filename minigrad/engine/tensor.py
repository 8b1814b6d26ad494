"""A tensor is a NumPy value that knows which op made it. `apply` records each op as it runs.

A tensor's array is never changed while anything else can see it: a write gives the tensor a new
array (see `writes.py`). That is why a record can keep the values that forward saw without copying.
"""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy import ndarray

from minigrad.engine import ledger, record, sites, values
from minigrad.engine.array_methods import ArrayMethods
from minigrad.engine.conversions import Conversions
from minigrad.engine.in_place import InPlaceMethods
from minigrad.engine.record import Node, Record, now
from minigrad.engine.scope import current_scope
from minigrad.errors import recording as mistakes
from minigrad.errors.values import forward_failed
from minigrad.ops.op import Op

if TYPE_CHECKING:
    from minigrad.engine.tape import GradientTape

_NUMBERS = frozenset({float, int, bool, np.float32, np.float64})
_blank = object.__new__


def apply(op: Op, *args: Any) -> Tensor:
    """Run one op. If anything wants the gradient of one of its inputs, record it."""
    for_backward, tapes = current_scope()
    inputs: tuple[Any, ...] = ()
    parents: tuple[Node | None, ...] = ()
    borrowed: tuple[int, ...] = ()  # the positions of arrays that the caller could change later
    requires_grad = watched = False
    for arg in args:
        parent = None
        if isinstance(arg, Tensor):
            node: Any = arg if arg._record is None else arg._record
            if for_backward and arg._requires_grad:
                parent, requires_grad = node, True
            elif tapes and (node is not arg or arg._ledger):
                for tape in tapes:
                    if node in tape._records or tape._watches(arg):
                        parent, watched = node, True
                        break
            arg = arg._value
        elif type(arg) not in _NUMBERS and (len(inputs) < op.operands or type(arg) is ndarray):
            arg, position = values.operand(arg), len(inputs)
            if isinstance(arg, Tensor):  # it was a list of tensors
                return apply(op, *args[:position], arg, *args[position + 1 :])
            borrowed += (position,)
        inputs += (arg,)
        parents += (parent,)

    parents = parents if requires_grad or watched else ()
    result = run(op, inputs, parents, requires_grad, tapes, False)
    if (made := result._record) is not None:
        if op.shrinks and made.nbytes <= record.LARGE < inputs[0].nbytes:
            record.drop_unread(made, record.LARGE)
        if borrowed:
            record.copy_inputs(made, borrowed)
        if op.discards and record.follows_an_op(made):
            record.note_discard()
    if op.view:
        views.link(result, op, args, inputs[0])
    return result


def run(
    op: Op,
    inputs: tuple[Any, ...],
    parents: tuple[Node | None, ...],
    requires_grad: bool,
    tapes: Sequence[GradientTape],
    fits: bool,
) -> Tensor:
    """Compute an op from bare values. If it has parents, make its `Record`."""
    result = _blank(Tensor)
    try:
        result._value = out = op.forward(*inputs)
    except (ValueError, IndexError) as cause:
        if type(cause) in (ValueError, IndexError):
            raise forward_failed(op.name, inputs, cause) from cause
        raise
    if not (parents and op.rules):
        result._born, result._record, result._requires_grad = now(), None, False
        return result

    result._record = made = Record()
    made.op = op
    made.inputs = inputs
    made.out = out
    made.parents = parents
    made.fits = fits
    made.time = result._born = now()
    made._requires_grad = result._requires_grad = requires_grad
    made.consumed = False
    made._hooks = made.retained = None
    made.nbytes = nbytes = out.nbytes if type(out) is ndarray else 0
    if nbytes > record.LARGE:
        record.drop_unread(made, record.LARGE)
    made.tapes = unlisted = len(tapes)
    while unlisted:  # quicker than `for`
        unlisted -= 1
        tapes[unlisted]._records[made] = None
    return result


def wrap(value: Any, made_by: Any = None, requires_grad: bool = False) -> Tensor:
    """A tensor around a value that no caller can change, so that it need not be copied."""
    result = _blank(Tensor)
    result._value = value
    result._born = now()
    result._record = made_by
    result._requires_grad = requires_grad
    return result


class Tensor(ArrayMethods, InPlaceMethods, Conversions):
    """An array of numbers that can be differentiated. It works wherever a NumPy array does.

    >>> import minigrad as mg
    >>> x = mg.tensor([1.0, 2.0], requires_grad=True)
    >>> (x * x).sum().backward()
    >>> x.grad
    tensor([2., 4.])
    """

    __slots__ = ("_born", "_record", "_requires_grad", "_value")
    _born: int
    _record: Record | None  # None for a leaf
    _requires_grad: bool
    # Most tensors never have the rest, so the class holds the defaults.
    name: str | None = None
    _grad: Tensor | None = None
    _trainable = False  # a Variable that tapes watch unasked
    _stays_leaf = False  # any Variable, trainable or not
    _ledger: ledger.Ledger | None = None  # every leaf that gradients are asked of has one
    _hooks: dict[object, Callable[[Tensor], Any]] | None = None
    _grad_of: weakref.ref[Tensor] | None = None  # on a gradient: whose it is
    _rebound: sites.Site | None = None  # where it was made, if by `w - lr * w.grad`
    _version = 0
    _is_element = False  # made by `t[i]`, and a single number: a copy, as in NumPy
    _link: views.Link | None = None
    _views: list[weakref.ref[Tensor]] | None = None

    _apply = staticmethod(apply)

    def __init__(
        self, data: Any, requires_grad: bool = False, dtype: Any = None, name: str | None = None
    ) -> None:
        if isinstance(data, Tensor):
            if not requires_grad and type(self) is Tensor:
                exits.check("mg.tensor(t)", data)
            data = data._value
        self._value, self._born = values.owned(data, dtype), now()
        self._record, self._requires_grad, self._is_array = None, False, True
        if name is not None:
            self.name = name
        if requires_grad:
            self.requires_grad = True

    @property
    def _node(self) -> Node:
        return self if self._record is None else self._record

    def _become_source(self) -> ledger.Ledger:
        """Get a leaf ready to have gradients asked of it."""
        if self.dtype.kind != "f":
            self._value = self._value.astype(np.float64)
        if self._ledger is None:
            self._ledger, self._link, self._is_element = ledger.Ledger(), None, False
        return self._ledger

    @property
    def is_leaf(self) -> bool:
        """True unless a recorded op made this tensor. Only leaves collect a `.grad`."""
        return self._record is None

    @property
    def requires_grad(self) -> bool:
        """Whether ops on this tensor are recorded for `backward()`."""
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if self._record is not None and bool(wanted) != self._requires_grad:
            raise mistakes.flag_of_non_leaf(self)
        if wanted and self._record is None:
            self._become_source()
        self._requires_grad = bool(wanted)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Set `requires_grad`, and return this tensor."""
        self.requires_grad = requires_grad
        return self

    @property
    def grad(self) -> Any:
        """The sum of what every `backward()` has added since it was last cleared, or None."""
        if self._ledger is not None:
            self._ledger.read = now()
        if self._grad is not None:
            return writes.grad_to_edit(self)
        if self._rebound is not None and self._ledger is None:
            raise mistakes.rebound(self, sites.describe(self._rebound))
        if self._record is not None and self._record.retained is None:
            warnings.warn(mistakes.grad_of_non_leaf(self), stacklevel=2)
        return None

    @grad.setter
    def grad(self, gradient: Any) -> None:
        writes.set_grad(self, gradient)

    @grad.deleter
    def grad(self) -> None:
        writes.set_grad(self, None)

    @property
    def data(self) -> Tensor:
        """The value without its past. Writes to it reach this tensor, and are not recorded."""
        return views.alias(self)

    @data.setter
    def data(self, value: Any) -> None:
        writes.assign(self, value)

    def detach(self) -> Tensor:
        """The same as `.data`: a constant with this tensor's value."""
        return self.data

    def backward(
        self, gradient: Any = None, retain_graph: bool | None = False, create_graph: bool = False
    ) -> None:
        """Add the gradient of this tensor to the `.grad` of every leaf that it depends on.

        Args:
            gradient: The upstream gradient, needed unless this tensor has one element.
            retain_graph: Keep the graph, so that another pass can go through it.
            create_graph: Record this pass too, so that `.grad` can itself be differentiated.
        """
        autograd.backward(self, gradient, retain_graph, create_graph)

    def retain_grad(self) -> None:
        """Have `backward()` fill in `.grad` for this tensor, though it is not a leaf."""
        if not self._requires_grad:
            raise mistakes.needs_recording("retain_grad()", self)
        if self._record is not None:
            self._record.retained = weakref.ref(self)
            self._ledger = self._ledger or ledger.Ledger()

    def register_hook(self, hook: Callable[[Tensor], Any]) -> passes.HookHandle:
        """Call `hook(gradient)` once in each pass. What it returns, unless None, is used instead.

        >>> import minigrad as mg
        >>> x = mg.tensor(3.0, requires_grad=True)
        >>> handle = x.register_hook(lambda g: g / 2)
        >>> (x * x).backward()
        >>> x.grad
        tensor(3.)
        >>> handle.remove()
        """
        if self._record is None and self._ledger is None:
            raise mistakes.needs_recording("register_hook()", self)
        self._node._hooks = self._node._hooks or {}
        return passes.HookHandle(self._node._hooks, hook)


# These need `Tensor`, and its methods need them, so they are imported once it exists.
from minigrad.engine import autograd, exits, passes, views, writes  # noqa: E402
