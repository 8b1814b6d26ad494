"""PyTorch's shared memory: a tensor, its `.detach()` and its `.numpy()` change together.

A write in minigrad gives a tensor a new array, so each write is passed on to the others. A tensor
that is given to `nn.Parameter`, `.data` or `.grad` joins them, by becoming a `.data` of its taker.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from operator import attrgetter
from typing import Any, cast
from weakref import ref

import numpy as np

from minigrad.engine import storage, views, writes
from minigrad.engine.tensor import Tensor
from minigrad.engine.values import read_only
from minigrad.errors import pytorch as mistakes
from minigrad.guards import exits
from minigrad.ops.op import layout, recorder, value


class _Shared(storage.Buffer):
    """The user's own array. Records copy what they read of it, so it can always be written to."""

    seen = property(lambda self: False, lambda self, seen: None)


class Sharing(Tensor):
    _aliases: Any = ()  # a weak reference to each `.data`
    _array: Any = None  # the user's own array
    _gradient: Any = None

    def _keep_gradient(self, new: Any) -> None:
        """`.grad` stays one tensor until it is None, so whoever kept it sees each later pass."""
        old = self._gradient
        if old is None or new is None or not (_is_constant(old) and _is_constant(new)):
            self._gradient = new
        else:
            passing_on([old], lambda: storage.replace(old, value(new)))

    _grad = property(attrgetter("_gradient"), _keep_gradient)

    @Tensor.grad.setter  # type: ignore[attr-defined, untyped-decorator]
    def grad(self, given: Any) -> None:
        if given is not (old := self._gradient) or given is None:
            try:
                self._gradient = None  # whoever kept the old one keeps its values
                Tensor.grad.fset(self, given)  # type: ignore[attr-defined]
            except Exception:
                self._gradient = old
                raise
            if old is not None and views.is_alias(given, old):
                given._link = None  # it is given again
            adopt(self._gradient, given)

    @property
    def data(self) -> Any:
        alias = views.alias(self)
        root, steps = views.way_back(alias)
        if steps and isinstance(root, Sharing):
            living = root._aliases = root._aliases or []
            while living and living[-1]() is None:
                living.pop()
            living.append(ref(steps[-2].base if steps[1:] else alias))
        return _protected(alias) if _keep_copies in self._followers else alias

    @data.setter
    def data(self, new: Any) -> None:
        if isinstance(new, Tensor) and not views.is_alias(new, self):
            writes.warn_if_meant_to_tie(self, new)
            self._let_go()
            if new.dtype != self.dtype and new.shape == self.shape:
                storage.replace(self, value(self).astype(new.dtype))
        writes.assign(self, new)
        adopt(self, new)

    def numpy(self, *, force: bool = False) -> Any:
        if not force and self._requires_grad and exits.is_recorded(self):
            raise mistakes.numpy_of_recorded()
        root, steps = cast(Any, views.way_back(self))
        is_plain = isinstance(root, Sharing) and not (root._record or root.is_sparse)
        if not (is_plain and self.ndim) or recorder.get():
            return super().numpy()
        array = root._array if root._array is not None else root._share(Tensor.numpy(root))._array
        for step in [step for step in reversed(steps) if step.op]:
            array = step.op.forward(array, *step.settings)
        return read_only(array) if root._is_source else array

    def _share(self, array: Any) -> Any:
        self._array = array
        if not self._is_source:  # no follower hears of the ops on a source, so it keeps its own
            storage.join(_protected(self), _Shared(array))
        self._pass_on()
        return self

    def _let_go(self) -> None:
        """It is to have new memory. Whatever shared the old keeps that."""
        for alias in _living(self._aliases):
            alias._link = None
        self._aliases = self._array = None

    def _become_source(self) -> None:
        if _keep_copies in self._followers and not self._is_source:
            storage.own(self, value(self).copy())
        super()._become_source()

    def _changed(self) -> None:
        if self._array is not None and storage.peek(self) is not self._array:
            self._array[...] = storage.peek(self)
            self._share(self._array)
        elif self._aliases:
            self._pass_on()

    def _pass_on(self) -> None:
        writes.refresh_views(self)
        living = [x for x in _living(self._aliases) if x._link]
        self._aliases = list(map(ref, living))
        for alias in living:
            storage.share(alias, self)
            alias._link.version, alias._version = self._version, alias._version + 1
            (_protected(alias) if self._array is not None else alias)._pass_on()


def _living(references: Any) -> list[Any]:
    return [x for each in references or () if (x := each()) is not None]


def _is_constant(x: Any) -> bool:
    return isinstance(x, Sharing) and not (x._record or x._is_source or x.is_sparse)


def adopt(taker: Any, given: Any) -> None:
    """Make `given` a `.data` of the tensor that has just copied it, if its memory is its own."""
    if not (_is_constant(given) and isinstance(taker, Sharing)) or given is taker:
        return
    is_a_grad = given._grad_of and getattr(given._grad_of(), "_grad", None) is given
    is_shared = views.way_back(given)[1] or given._array is not None or given._stays_leaf
    if not (is_shared or is_a_grad or taker._link) and given.dtype == taker.dtype:
        given._link = views.Link(taker, None, (), False)
        taker._aliases = [*(taker._aliases or ()), ref(given)]


def written(x: Any, result: Any, inplace: bool = True) -> Any:
    """What an op that may be in place returns."""
    if inplace and result is not x:
        writes.overwrite(x, result)
    return x if inplace else result


def rebound(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The form in place of a function that changes a tensor's shape or past, and no element."""

    @wraps(function)
    def rebind(x: Any, *args: Any, **named: Any) -> Any:
        shared = x._link or x._array is not None or _living(x._views) or _living(x._aliases)
        if shared or x._is_source or x._grad_of:
            raise mistakes.reshaped_in_place(name)
        new = function(x, *args, **named)
        x._take(new)
        x._record, x._requires_grad = new._record, new._requires_grad
        return x

    return rebind


def _protected(tensor: Any) -> Any:
    tensor._followers = (*{*tensor._followers, _keep_copies},)
    return tensor


def _keep_copies(op: Any, args: Any, result: Any) -> None:
    """Follows each op on shared memory, so that no later write changes what a record saw."""
    if (record := result._record) and op.reads != "shapes":
        given = [(x, getattr(arg, "_followers", ())) for x, arg in zip(record.inputs, args)]
        record.inputs = tuple([np.array(x) if _keep_copies in its else x for x, its in given])
    elif layout(result).base is not None:
        _protected(result)


def passing_on(tensors: Iterable[Any], write: Callable[[], Any]) -> Any:
    """Make an optimizer's write, a load or a cast reach these tensors' views and aliases."""
    shared = [w for w in tensors if w._views or w._aliases or w._array is not None]
    before, result = [(w, w._views, w.dtype) for w in shared], write()
    for w, living, dtype in before:
        if w.dtype == dtype:
            w._views = living
            writes.refresh_views(w)
            w._changed()
        else:
            w._let_go()
    return result
