"""PyTorch's shared memory: a tensor, its `.detach()` and its `.numpy()` change together.

A write in minigrad gives a tensor a new array, so each write is passed on to the others.
"""

from collections.abc import Callable, Iterable
from typing import Any
from weakref import ref

import numpy as np

from minigrad.engine import storage, views, writes
from minigrad.engine.tensor import Tensor
from minigrad.errors.pytorch import numpy_of_recorded
from minigrad.guards import exits
from minigrad.ops.op import layout, recorder, value


class Sharing(Tensor):
    _aliases: Any = None  # a weak reference to each `.data`
    _array: Any = None  # the user's own array

    @property
    def data(self) -> Any:
        root = alias = views.alias(self)
        while root._link.op:
            root = root._link.base
        base = root._link.base()
        base._aliases = living = getattr(base, "_aliases", None) or []
        while living and living[-1]() is None:
            living.pop()
        living.append(ref(root))
        return alias if self._array is None else _protected(alias)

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
        array = super().numpy() if self._array is None or recorder.get() else self._array
        if self._array is None and self.ndim and self._record is None and not self.is_sparse:
            self._share_with(array)
        return array

    def _become_source(self) -> None:
        if _keep_copies in self._followers and not self._is_source:
            storage.own(self, value(self).copy())  # no follower hears of a source's ops
        super()._become_source()

    def _share_with(self, array: Any) -> Any:
        self._array = array
        if not self._is_source:
            _protected(self)._value, self._buffer = array.view(), None
            writes.refresh_views(self)
        return self

    def _changed(self) -> None:
        if self._array is not None and self._array.flags.writeable:
            self._array[...] = storage.peek(self)
            self._share_with(self._array)
        if self._aliases:
            living = [x for each in self._aliases if (x := each()) is not None and x._link]
            self._aliases = list(map(ref, living))
            for alias in living:
                storage.share(alias, self)
                alias._link.version, alias._version = self._version, alias._version + 1
                writes.refresh_views(alias)
                alias._changed()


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
    shared = [(w, w._views) for w in tensors if w._views or getattr(w, "_aliases", None)]
    result = write()
    for w, living in shared:
        w._views = living
        writes.refresh_views(w)
        w._changed()
    return result
