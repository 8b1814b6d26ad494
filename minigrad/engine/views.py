"""Tensors that stand for part of another: slices, reshapes, transposes and `.data`.

NumPy users expect a write to a slice to reach the whole, and PyTorch users expect that of `.data`.
Shared memory cannot do that here, because a write replaces the array. A `Link` does it instead.
"""

from __future__ import annotations

import opcode
import sys
from collections.abc import Sequence
from typing import Any
from weakref import ref

import numpy as np

from minigrad.engine import record
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import values as mistakes
from minigrad.ops.indexing import GETITEM
from minigrad.ops.op import Op


class Link:
    """How a view (`op` applied to `base`) or an alias (`.data`, with no op) was made."""

    __slots__ = ("base", "op", "settings", "version")

    def __init__(self, base: Tensor, op: Op | None, settings: Sequence[Any]) -> None:
        # An alias must not keep its base alive: `.detach()` is how one lets go of a graph.
        self.base: Any = base if op else ref(base)
        self.op, self.settings, self.version = op, settings, base._version


def link(view: Tensor, op: Op, args: Sequence[Any], whole: Any) -> None:
    """Link the result of `op` to its first argument, if NumPy would have made it a view.

    `whole` is that argument's value.
    """
    base, part = args[0], view._value
    if op is GETITEM and base._version:
        _unpin(view, base)
    owner = part.base
    if owner is None or (owner is not whole and owner is not whole.base):  # no memory is shared
        if op is not GETITEM:
            if whole.ndim and not _is_stored(base):
                return
        elif _has_arrays(args[1]):
            return
        elif type(part) is not np.ndarray:
            view._is_element = True
            return
    if part.size:
        attach(view, base, op, args[1:])


def attach(view: Tensor, base: Tensor, op: Op, settings: Sequence[Any]) -> None:
    """From now on, a write to either of the two reaches the other."""
    view._link = Link(base, op, settings)
    living = base._views
    if living is None:
        base._views = [ref(view)]
        return
    living.append(ref(view))
    if not len(living) & 63 and len(living).bit_count() == 1:  # now and then, forget the dead
        fewer = [each for each in living if each() is not None]
        if 2 * len(fewer) <= len(living):
            base._views = fewer


def _has_arrays(index: Any) -> bool:
    return type(index) is tuple and np.ndarray in map(type, index)


def _is_stored(tensor: Tensor) -> bool:
    """A parameter, gradient or `.data`. Its layout in memory is our doing, so must not matter."""
    if tensor._link is not None:
        return tensor._link.op is None
    return bool(tensor._ledger or tensor._grad_of) or isinstance(tensor, IndexedSlices)


def _unpin(part: Tensor, base: Tensor) -> None:
    """A loop that reads and writes parts of a tensor must not keep every version of the whole."""
    if base.size * base.dtype.itemsize > record.SMALL and 4 * part.size <= base.size:
        part._value = part._value.copy("K")
        if part._record is not None:
            part._record.out = part._value
            record.drop_unread(part._record, record.SMALL)


def alias(tensor: Tensor) -> Tensor:
    """`tensor.data`. It links to the root of any chain of views, as the views may not last."""
    root, steps = tensor, []
    while (step := root._link) and (base := step.base if step.op else step.base()) is not None:
        if base._version != step.version:
            break
        root = base
        steps.append(step)
    twin = wrap(root._value)
    twin._link, twin._is_element = Link(root, None, ()), root._is_element
    for step in reversed(steps):
        twin = apply(step.op, twin, *step.settings) if step.op else twin
    return twin


def base_of(tensor: Tensor) -> Tensor | None:
    """The tensor that a write to this one must reach as well."""
    step = tensor._link
    if step is None:
        return None
    base: Tensor | None = step.base if step.op else step.base()
    if base is not None and base._version != step.version:
        raise mistakes.stale_view(tensor)
    return base


def place(step: Link) -> Any:
    """The index that picks a view's elements out of its base."""
    if step.op is GETITEM:
        return step.settings[0]
    assert step.op is not None
    shape = step.base.shape
    places = step.op.forward(np.arange(step.base.size).reshape(shape), *step.settings)
    if places.ndim and not places.flags.writeable:
        raise mistakes.read_only_view(step.op.name)
    return np.unravel_index(places, shape) if shape else (None,) * places.ndim


def was_written_at(view: Tensor, tensor: Tensor, index: Any) -> bool:
    """Whether `view` is `tensor[index]` after the first half of `tensor[index] += x`."""
    step = view._link
    if step is None or step.op is not GETITEM or step.base is not tensor or _has_arrays(index):
        return False
    return step.version == tensor._version and step.settings[0] == index and view._version > 0


def is_alias(twin: Any, tensor: Tensor) -> bool:
    """Whether `twin` is an up-to-date `tensor.data`."""
    step = twin._link if isinstance(twin, Tensor) else None
    return bool(step and not step.op and step.base() is tensor and step.version == tensor._version)


def allow_swap(tensor: Tensor, index: Any, new: Any) -> None:
    """Let `np.random.shuffle(t)` work. It runs `t[i], t[j] = t[j], t[i]`, and expects copies.

    Written in Python, that line repeats a row of an array too, and so it does here.
    """
    step = new._link if isinstance(new, Tensor) else None
    if step is None or step.base is not tensor or not isinstance(index, int | np.integer):
        return
    caller = sys._getframe(2)
    if opcode.opname[caller.f_code.co_code[caller.f_lasti]] != "STORE_SUBSCR":
        for view in [each() for each in tensor._views or ()]:
            place = view._link.settings if view is not None and view._link else ()
            if view is not None and place and isinstance(place[0], int | np.integer):
                view._link = None if place[0] == index else view._link
