"""Tensors that stand for part of another: slices, reshapes, transposes and `.data`.

NumPy users expect a write to a slice to reach the whole, and PyTorch users expect that of `.data`.
Shared memory cannot do that here, because a write replaces the array. A `Link` does it instead.
"""

from collections.abc import Iterator, Sequence
from typing import Any
from weakref import ref

import numpy as np

from minigrad.core.scope import scope
from minigrad.core.tensor import apply, make
from minigrad.engine import storage
from minigrad.engine.storage import Stored
from minigrad.errors import values as mistakes
from minigrad.guards import origins
from minigrad.ops.indexing import GETITEM
from minigrad.ops.op import Op

paused: list[Any] = []
"""The tapes that are in a `stop_recording` block."""


class Link:
    """How a view (`op` applied to `base`) or an alias (`.data`, with no op) was made."""

    __slots__ = ("base", "constant", "op", "settings", "version")

    def __init__(
        self, base: Stored, op: Op | None, settings: Sequence[Any], constant: bool
    ) -> None:
        # An alias must not keep its base alive: `.detach()` is how one lets go of a graph.
        self.base: Any = base if op else ref(base)
        self.op, self.settings, self.version = op, settings, base._version
        self.constant = constant  # it was taken with recording off, so it never carries a gradient


def unlinked(op: Op, base: Stored, settings: Sequence[Any]) -> tuple[Any, bool]:
    """The result of a `View` op, and whether it would share its base's memory in NumPy."""
    if op is GETITEM and (base._buffer or base._version) and not base.is_sparse:
        return storage.read_part(op, base, *settings)
    result = apply(op, base, *settings)
    owner = None if base.is_sparse else result._value.base
    return result, owner is not None and (owner is base._value or owner is base._value.base)


def view(op: Op, base: Stored, *settings: Any) -> Any:
    """Apply a `View` op, and link the result to its base if NumPy would have made it a view."""
    result, shared = unlinked(op, base, settings)
    if not shared:
        if op is not GETITEM:
            if base.ndim and not _is_kept(base):
                return result
        elif _has_arrays(settings[0]):
            return result
        elif type(result._value) is not np.ndarray and not base._elements_are_views:
            result._is_element = True
            return result
    if result._value.size:
        attach(result, base, op, settings)
    return result


def attach(part: Stored, base: Stored, op: Op, settings: Sequence[Any]) -> None:
    """From now on, a write to either of the two reaches the other."""
    unheard = paused and any([base._node in tape._records for tape in paused])
    constant = part._record is None and bool(unheard or not any(scope.get()[:2]))
    part._link = part._link or Link(base, op, settings, constant)
    part._link.version = base._version
    living = base._views
    if living is None:
        base._views = [ref(part)]
        return
    living.append(ref(part))
    if not len(living) & 63 and len(living).bit_count() == 1:  # now and then, forget the dead
        fewer = [each for each in living if each() is not None]
        if 2 * len(fewer) <= len(living):
            base._views = fewer


def _has_arrays(index: Any) -> bool:
    return type(index) is tuple and np.ndarray in map(type, index)


def _is_kept(tensor: Stored) -> bool:
    """A parameter, gradient or `.data`. Its layout in memory is our doing, so must not matter."""
    if tensor._link is not None:
        return tensor._link.op is None
    return tensor._is_source or tensor._grad_of is not None or tensor.is_sparse


def way_back(tensor: Stored) -> tuple[Stored, list[Link]]:
    """What a chain of up-to-date views and `.data` leads back to, and its links."""
    root, steps = tensor, []
    while (step := root._link) and (base := step.base if step.op else step.base()) is not None:
        if base._version != step.version:
            break
        root = base
        steps.append(step)
    return root, steps


def items(tensor: Any, length: int) -> Iterator[Any]:
    """`for p in w`. If `w` is a parameter or a gradient, `p -= x` is meant for it."""
    kept = tensor.ndim == 1 and (_is_kept(whole := way_back(tensor)[0]) or whole._stays_leaf)
    for item in map(tensor.__getitem__, range(length)):
        item._is_array = kept  # so it is refused, and does not just make a new number
        yield item


def alias(tensor: Stored) -> Any:
    """`tensor.data`. It links to the root of any chain of views, as the views may not last."""
    root, steps = way_back(tensor)
    twin = make(tensor._dense, None)
    storage.share(twin, root)
    twin._link, twin._is_element = Link(root, None, (), False), root._is_element
    for step in reversed(steps):
        twin = view(step.op, twin, *step.settings) if step.op else twin
    return origins.pass_on(twin, tensor) if tensor._followers else twin


def base_of(tensor: Stored) -> Any:
    """The tensor that a write to this one must reach as well, or None."""
    step = tensor._link
    if step is None:
        return None
    base = step.base if step.op else step.base()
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


def index_in(part: Any, tensor: Stored) -> Any:
    """If `part` is an up-to-date `tensor[index]`, that index. Otherwise `NotImplemented`."""
    step = part._link if isinstance(part, Stored) else None
    if step and step.op is GETITEM and step.base is tensor and step.version == tensor._version:
        return step.settings[0]
    return NotImplemented


def was_written_at(part: Stored, tensor: Stored, index: Any) -> bool:
    """Whether `part` is `tensor[index]` after the first half of `tensor[index] += x`."""
    return part._version > 0 and not _has_arrays(index) and index_in(part, tensor) == index


def is_alias(twin: Any, tensor: Stored) -> bool:
    """Whether `twin` is an up-to-date `tensor.data`."""
    step = twin._link if isinstance(twin, Stored) else None
    return bool(step and not step.op and step.base() is tensor and step.version == tensor._version)
