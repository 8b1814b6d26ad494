"""Who may overwrite a tensor's array.

Records, slices and pictures share arrays without copying, so a write makes a new array. That is
too slow for a few rows of a large table. A large array is therefore kept in a `Buffer`, which notes
when anything reads `_value`. Until something has, its rows can be overwritten in place.
"""

import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from weakref import ref

import numpy as np

from minigrad.core import lifetime
from minigrad.core.scope import scope
from minigrad.core.tensor import apply
from minigrad.guards import threads
from minigrad.guards.book import Guarded
from minigrad.ops.indexing import SETITEM
from minigrad.ops.op import Op, recorder
from minigrad.ops.rows import put_rows
from minigrad.ops.unread import LARGE, SMALL, without_unread

lock = threading.RLock()
"""Held during a write, since threads may share a tensor."""

_MOST_HOLDERS = 8


class Buffer:
    def __init__(self, array: Any) -> None:
        self.array = array
        self.seen = False  # the array has been handed out, so it must never change again
        self.holders: list[ref[Stored]] = []  # its tensor, and each `.data` of that tensor

    def living_holders(self) -> list["Stored"]:
        living = [x for each in self.holders if (x := each()) is not None and x._buffer is self]
        self.holders = [ref(x) for x in living]
        return living


class _FromBuffer:
    """Python comes here for `_value` only if the tensor has no such attribute of its own."""

    def __get__(self, tensor: "Stored | None", kind: type) -> Any:
        if tensor is None:
            return self
        with lock:
            if tensor._buffer is None:  # another thread has just given it a new value
                return vars(tensor)["_value"]
            tensor._buffer.seen = True
            return tensor._buffer.array


class Stored(Guarded):
    """What writes and views keep on each tensor. Most tensors never have any of it."""

    _value: Any = _FromBuffer()
    _buffer: Buffer | None = None
    _version = 0  # how many times it has been written to
    _copied = (0, 0)  # a version, and how many of its elements `read_part` has copied
    _link: Any = None  # on a view or `.data`: how it was made
    _views: "list[ref[Stored]] | None" = None
    _is_element = False  # made by `t[i]`, and a single number: a copy, as in NumPy
    _elements_are_views = False  # as they are in PyTorch
    _is_source = False  # a leaf that gradients are, or once were, asked of
    _stays_leaf = False  # a Variable, trainable or not
    is_sparse = False

    @property
    def shape(self) -> tuple[int, ...]:
        return peek(self).shape  # type: ignore[no-any-return]

    @property
    def dtype(self) -> np.dtype[Any]:
        return peek(self).dtype  # type: ignore[no-any-return]

    @property
    def ndim(self) -> int:
        return peek(self).ndim  # type: ignore[no-any-return]

    @property
    def size(self) -> int:
        """The number of elements, as in NumPy."""
        return peek(self).size  # type: ignore[no-any-return]


def peek(tensor: Stored) -> Any:
    """A tensor's array, for a caller that keeps neither it nor any view of it."""
    buffer = tensor._buffer
    return tensor._value if buffer is None or buffer.seen else buffer.array


def own(tensor: Stored, array: Any) -> None:
    """Give a tensor an array that nothing else has seen."""
    if array.nbytes > LARGE:
        _keep_freed_memory()
        join(tensor, Buffer(array))
    else:
        tensor._value, tensor._buffer = array, None


def share(tensor: Stored, other: Stored) -> None:
    """Give a tensor the value of another, without its counting as seen."""
    buffer = other._buffer
    if buffer is None or buffer.seen or len(buffer.living_holders()) >= _MOST_HOLDERS:
        tensor._value, tensor._buffer = other._value, None
    else:
        join(tensor, buffer)


def join(tensor: Stored, buffer: Buffer) -> None:
    buffer.holders.append(ref(tensor))
    tensor._buffer = buffer
    vars(tensor).pop("_value", None)


def is_private(tensor: Stored) -> bool:
    """Whether nothing else can see this tensor's array."""
    buffer = tensor._buffer
    return buffer is not None and not buffer.seen and len(buffer.living_holders()) == 1


def overwrite(tensor: Stored, change: Callable[[Any], None]) -> None:
    """Let `change` write into the tensor's array, or into a copy if anything else can see it."""
    with lock:
        if is_private(tensor):
            change(peek(tensor))
        else:
            change(array := np.array(peek(tensor)))
            own(tensor, array)


def _is_followed() -> bool:
    """Whether something, such as a picture, may keep the arrays of the ops that run now."""
    return scope.get()[2] not in ((), (threads.mark,))


_SET_IN_PLACE = Op("setitem", partial(SETITEM.forward, copy=False), *SETITEM.rules, builtin=False)


def with_item(tensor: Stored, index: Any, new: Any, replaces: bool = False) -> Any:
    """`tensor` with a part changed, recorded. A result that `replaces` it may take its array."""
    with lock:
        unseen = not _is_followed()
        op = _SET_IN_PLACE if replaces and unseen and is_private(tensor) else SETITEM
        changed = apply(op, tensor, new, index)
        if record := changed._record:  # or a loop that fills a tensor would keep every version
            record.op = SETITEM
            record.inputs, record.out = without_unread(SETITEM, record.inputs, record.out, SMALL)
        if unseen:
            own(changed, changed._value)
    return changed


def read_part(op: Op, tensor: Stored, *settings: Any) -> tuple[Any, bool]:
    """Apply an op that picks elements out, and say whether NumPy made the result a view.

    A small part gets an array of its own, so that the whole can still be overwritten, and so that
    a loop of reads and writes does not keep every version of it. Once such copies add up to the
    whole, sharing is the cheaper.
    """
    with lock:
        buffer, whole = tensor._buffer, peek(tensor)
        unseen = buffer is not None and not buffer.seen and (recorder.get() or not _is_followed())
        result = apply(op, tensor, *settings)
        part, record = result._value, result._record
        shared = part.base is not None and (part.base is whole or part.base is whole.base)
        if shared and recorder.get():  # which knows a result by its array
            return result, shared
        copied = tensor._copied[1] if shared and tensor._copied[0] == tensor._version else 0
        small = whole.nbytes > SMALL and 4 * part.size <= whole.size and copied < whole.size
        if (unseen or tensor._version) and small:
            tensor._copied = (tensor._version, copied + part.size) if shared else tensor._copied
            result._value = part.copy("K") if shared else part
            if record is not None and (shared or whole.nbytes <= LARGE):
                record.inputs, record.out = without_unread(op, record.inputs, result._value, SMALL)
        elif shared:
            unseen = False
        if unseen and buffer:
            buffer.seen = False
    return result, shared


def replace(tensor: Stored, new: Any, rows: Any = None) -> None:
    """An optimizer's write, of all of a tensor or of some rows. Older slices keep their values."""
    if rows is not None:
        overwrite(tensor, lambda table: put_rows(table, rows, new))
    else:
        if new.nbytes > LARGE:
            lifetime.keep_latest(())  # or the graph kept for pictures would keep the old weights
            _keep_freed_memory()
        tensor._value, tensor._buffer = new, None
    tensor._views, tensor._version = None, tensor._version + 1


@cache
def _keep_freed_memory() -> None:
    """Called when large arrays come into use, which is when it pays.

    Linux's allocator hands large freed arrays back to the system, and then pays to fault every
    page in again. Once it has seen a block of some size freed, it keeps smaller ones for reuse.
    This block is never touched, so it costs no memory.
    """
    np.empty(30 * 2**20, np.uint8)
