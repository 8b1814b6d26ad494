"""`Tensor`: the core's tensor, with NumPy's operators and methods and PyTorch's `.grad`."""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from minigrad.core import tensor as core
from minigrad.core.scope import announce
from minigrad.engine import autograd, storage, values, views, writes
from minigrad.engine.array_methods import ArrayMethods
from minigrad.engine.conversions import Conversions
from minigrad.engine.hooks import HookHandle, Hooks
from minigrad.engine.in_place import InPlaceMethods
from minigrad.engine.pickling import Picklable
from minigrad.errors import recording as mistakes
from minigrad.errors.values import copy_mid_graph, differs_in_torch
from minigrad.guards import exits, nans, origins, sites, untrained
from minigrad.guards.book import Book
from minigrad.ops.op import derived, value


class Tensor(InPlaceMethods, Conversions, ArrayMethods, Picklable):
    """An array of numbers that can be differentiated. It works wherever a NumPy array does.

    >>> import minigrad as mg
    >>> x = mg.tensor([1.0, 2.0], requires_grad=True)
    >>> (x * x).sum().backward()
    >>> x.grad
    tensor([2., 4.])
    """

    name: str | None = None
    _apply = staticmethod(core.apply)
    _view = staticmethod(views.view)
    _alias = views.alias

    def __init__(
        self, data: Any, requires_grad: bool = False, dtype: Any = None, name: str | None = None
    ) -> None:
        if type(requires_grad) is int and isinstance(data, int):
            raise differs_in_torch("Tensor(2, 3)", "For a matrix, write mg.zeros(2, 3).")
        if isinstance(data, Tensor):
            if not (requires_grad or self._stays_leaf):
                exits.check("mg.tensor(t)", data)
            data = storage.peek(data)
        storage.own(self, derived(values.owned, data, dtype))
        self._record, self._requires_grad, self._born = None, False, core.now()
        self._is_array = True
        if name is not None:
            self.name = name
        if requires_grad:
            self.requires_grad = True

    def _become_source(self) -> None:
        """Get a leaf ready to have gradients asked of it."""
        if self.dtype.kind != "f":
            storage.own(self, value(self).astype(np.float64))
        if not self._is_source:
            self._is_source, self._link, self._is_element = True, None, False
            self._book, self._origin, self._rebound = self._book or Book(), None, None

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
        if self._grad is not None:
            return origins.mark(self._grad, self)
        if self._rebound is not None:
            raise mistakes.rebound(self, sites.describe(self._rebound))
        if self._record is not None and self._record.retained is None:
            warnings.warn(mistakes.grad_of_non_leaf(self), stacklevel=2)
        return None

    @grad.setter
    def grad(self, given: Any) -> None:
        if given is self._grad is not None:
            return  # the second half of `t.grad /= n`
        gradient = given
        if given is not None:
            is_tensor = isinstance(given, Tensor)
            gradient = given.copy() if is_tensor else core.make(self._dense, values.owned(given))
            if gradient.shape != self.shape:
                raise mistakes.gradient_shape("The new .grad has", gradient.shape, self.shape)
            if self._record is None:
                self._become_source()
            gradient = gradient.astype(self.dtype, copy=False)
        self._grad = gradient
        announce("grad set", [(self, given)])

    @grad.deleter
    def grad(self) -> None:
        self.grad = None

    @property
    def data(self) -> Tensor:
        """The value without its past. Writes to it reach this tensor, and are not recorded."""
        return self._alias()  # type: ignore[no-any-return]

    @data.setter
    def data(self, value: Any) -> None:
        writes.warn_if_meant_to_tie(self, value)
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
            self._book = self._book or Book()

    def register_hook(self, hook: Callable[[Tensor], Any]) -> HookHandle:
        """Call `hook(gradient)` once in each pass. What it returns, unless None, is used instead.

        >>> import minigrad as mg
        >>> x = mg.tensor(3.0, requires_grad=True)
        >>> handle = x.register_hook(lambda g: g / 2)
        >>> (x * x).backward()
        >>> x.grad
        tensor(3.)
        >>> handle.remove()
        """
        if self._record is None and not self._is_source:
            raise mistakes.needs_recording("register_hook()", self)
        self._node._hooks = self._node._hooks or Hooks(self)
        nans.hooks_exist = True
        return HookHandle(self._node._hooks, hook)

    def _check_copyable(self) -> None:
        if self._record is not None and (
            exits.is_live(self) or (self._requires_grad and exits.reaches_a_leaf(self._record))
        ):
            raise copy_mid_graph(self)

    def __getstate__(self) -> dict[str, Any]:
        self._check_copyable()
        return {
            "value": value(self),
            "grad": None if self._grad is None else self._grad.data.copy(),
            "requires_grad": self._requires_grad and self._record is None,
            "trainable": self._trainable,
            "is_source": self._is_source,
            "attributes": {name: x for name, x in vars(self).items() if not name.startswith("_")},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_value" in state:  # format 1
            attributes = {name: x for name, x in state.items() if not name.startswith("_")}
            state = {name[1:]: x for name, x in state.items() if name not in attributes}
            state |= {"attributes": attributes, "is_source": state["trainable"]}
        Tensor.__init__(self, state["value"], state["requires_grad"])
        vars(self).update(state["attributes"])
        self._grad, self._trainable = state["grad"], state["trainable"]
        if state["is_source"]:
            self._become_source()
        untrained.excuse([self])


core.Tensor._dense = Tensor._plain = Tensor
apply: Callable[..., Tensor] = core.apply
wrap: Callable[..., Tensor] = partial(core.make, Tensor)
