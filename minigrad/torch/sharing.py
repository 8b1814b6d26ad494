"""PyTorch's shared memory: a tensor, its `.detach()` and its `.numpy()` change together.

A write in minigrad gives a tensor a new array, so each write is passed on to the others.
"""

from collections.abc import Callable, Iterable
from typing import Any, cast
from weakref import ref

import numpy as np

from minigrad.engine import storage, views, writes
from minigrad.engine.tensor import Tensor
from minigrad.engine.values import read_only
from minigrad.errors.pytorch import numpy_of_recorded
from minigrad.guards import exits
from minigrad.ops.op import layout, recorder, value


class _Shared(storage.Buffer):
    """The user's own array. Records copy what they read of it, so it can always be written to."""

    seen = property(lambda self: False, lambda self, seen: None)


class Sharing(Tensor):
    _aliases: Any = ()  # a weak reference to each `.data`
    _array: Any = None  # the user's own array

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
            self._aliases = self._array = None  # they keep the old memory
            if new.dtype != self.dtype and new.shape == self.shape:
                storage.replace(self, value(self).astype(new.dtype))
        writes.assign(self, new)

    def numpy(self, *, force: bool = False) -> Any:
        if not force and self._requires_grad and exits.is_recorded(self):
            raise numpy_of_recorded()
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
        living = [x for each in self._aliases or () if (x := each()) is not None and x._link]
        self._aliases = list(map(ref, living))
        for alias in living:
            storage.share(alias, self)
            alias._link.version, alias._version = self._version, alias._version + 1
            writes.refresh_views(_protected(alias) if self._array is not None else alias)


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
    """Make an optimizer's write, or a load, reach these tensors' views and aliases."""
    shared = [(w, w._views) for w in tensors if w._views or w._aliases or w._array is not None]
    result = write()
    for w, living in shared:
        w._views = living
        writes.refresh_views(w)
        w._changed()
    return result
