"""Changing a tensor in place, without changing what any record saw.

A write gives the tensor a new array and leaves the old one to whoever else holds it. A write to a
view is turned into a write to the tensor that it came from, whose views are then made afresh.
"""

import operator
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from minigrad.core.scope import announce, scope
from minigrad.core.tensor import make, now
from minigrad.engine import storage, values, views
from minigrad.engine.modes import no_grad
from minigrad.engine.storage import Stored
from minigrad.errors import frames
from minigrad.errors import values as mistakes
from minigrad.guards import exits, origins
from minigrad.ops.dispatch import real_array
from minigrad.ops.indexing import fixed_index
from minigrad.ops.op import value

_WHOLE: Any = object()  # in place of an index


def in_place(tensor: Any, operation: Callable[..., Any], other: Any) -> None:
    """`tensor += other` and its like."""
    with storage.lock:
        if (
            isinstance(other, Stored)
            and (other.is_sparse, tensor.is_sparse) == (True, False)
            and operation in (operator.add, operator.sub)
            and (other.shape, "f") == (tensor.shape, tensor.dtype.kind)
            and not exits.is_recorded(tensor, other)
        ):  # a sparse update by hand costs only the rows that it touches
            rows, slices = other.coalesce()._joined()  # type: ignore[attr-defined]
            new = make(tensor._dense, operation(storage.peek(tensor)[rows], value(slices)))
            set_item(tensor, rows, origins.pass_on(new, other))
        else:
            overwrite(tensor, operation(tensor, other))


def overwrite(tensor: Any, new: Any) -> None:
    """Make `tensor` stand for `new`, as an in-place op does."""
    _write(tensor, _WHOLE, _fitted(new, tensor))


def set_item(tensor: Any, index: Any, new: Any) -> None:
    """`tensor[index] = new`."""
    check_not_an_element(tensor)
    index = fixed_index(index)
    if not isinstance(new, int | float):
        new = real_array(new)
    if isinstance(new, Stored):
        if views.was_written_at(new, tensor, index):
            return
        if tensor.dtype.kind != "f" and exits.is_live(new):
            raise mistakes.write_dtype(tensor, new.dtype)
    moved = views.index_in(new, tensor)
    if type(index) is type(moved) is int and index != moved:
        _move_row(tensor, index, new, moved)
    else:
        _write(tensor, index, new if tensor.dtype.kind == "f" else value(new))


def _move_row(tensor: Any, index: int, row: Any, moved: int) -> None:
    """`t[i] = t[j]`. If that ends a swap, one row is lost, so put it back and refuse."""
    version, last_index, last_moved, lost = tensor._row_moved
    if (version, last_index, last_moved) == (tensor._version, moved, index) and row._version:
        _write(tensor, moved, lost)
        raise mistakes.rows_swapped()
    lost = tensor[index].copy()
    _write(tensor, index, row)
    tensor._row_moved = tensor._version, index, moved, lost


def assign(tensor: Any, new: Any) -> None:
    """`tensor.data = new`: a whole new value. Slices taken earlier keep the old one."""
    check_not_an_element(tensor)
    if new is tensor or views.is_alias(new, tensor):
        return  # the second half of `t.data -= x`
    new = _fitted(_without_past(tensor, new), tensor)
    assigning(_write, tensor, _WHOLE, new)


def assigning(write: Callable[..., None], tensor: Stored, *how: Any) -> None:
    """Write unrecorded. As in TensorFlow, slices taken earlier keep the values that they read."""
    taken, tensor._views = tensor._views, tensor._views if tensor._link else None
    try:
        with no_grad():
            write(tensor, *how)
    except BaseException:
        tensor._views = taken
        raise


def warn_if_meant_to_tie(tensor: Stored, given: Any) -> None:
    """In PyTorch, a weight that is given another as its data shares that one's memory."""
    other = views.way_back(given)[0] if isinstance(given, Stored) else tensor
    if other is not tensor and _trains(other) and _trains(tensor) and other.size == tensor.size:
        frames.warn(mistakes.not_tied(other))


def _trains(tensor: Stored) -> bool:
    return tensor._record is None and (tensor._requires_grad or tensor._trainable)


def _without_past(tensor: Stored, new: Any) -> Any:
    if not isinstance(new, Stored):
        return make(tensor._dense, values.owned(new))
    return origins.pass_on(make(tensor._dense, new._value), new)


def check_not_an_element(tensor: Stored) -> None:
    """`t[0].zero_()` is meant for `t`, which it would not reach."""
    if tensor._is_element:
        raise mistakes.element_written()


def _fitted(new: Any, tensor: Stored) -> Any:
    """A write keeps the shape and the dtype."""
    if new.shape != tensor.shape:
        raise mistakes.write_shape(tensor, new.shape)
    if new.dtype == tensor.dtype:
        return new
    if not np.can_cast(new.dtype, tensor.dtype, "same_kind"):
        raise mistakes.write_dtype(tensor, new.dtype)
    return new.astype(tensor.dtype)


def _write(tensor: Any, index: Any, new: Any) -> None:
    """Every write by a user ends here. All that can be refused is refused before any change."""
    while (base := views.base_of(tensor)) is not None and tensor._link.op:
        if tensor._link.constant and exits.is_recorded(base, new):
            raise mistakes.constant_view(tensor)
        if index is not _WHOLE:
            new = storage.with_item(tensor, index, new)
        tensor, index = base, views.place(tensor._link)

    whole = index is _WHOLE or index is ... or (type(index) is slice and index == slice(None))
    if index is _WHOLE:
        _check_not_a_recorded_leaf(tensor, new._record is not None)
    elif exits.is_recorded(tensor, new):
        _check_not_a_recorded_leaf(tensor, True)
        index, new = _WHOLE, storage.with_item(tensor, index, new, replaces=base is None)

    announce("before write", [(tensor, new)])
    if base is not None:
        _write_through(tensor, base, index, new)
    if index is _WHOLE:
        _become(tensor, new)
    elif base is None:
        _write_part(tensor, index, value(new))
    tensor._version += 1
    if tensor._views:
        refresh_views(tensor)
    tensor._changed()
    announce("write" if whole else "write to a part", [(tensor, new)])


def _write_through(alias: Stored, base: Stored, index: Any, new: Any) -> None:
    """A write to `base.data` reaches `base`, unrecorded."""
    check_not_an_element(base)
    new = _without_past(base, new) if isinstance(new, Stored) else new
    try:
        alias._buffer = None  # or this alias alone would force a copy
        with no_grad():
            _write(base, index, new)
    finally:
        storage.share(alias, base)
        alias._link.version = base._version


def _write_part(tensor: Any, index: Any, new: Any) -> None:
    try:
        if tensor.is_sparse:
            tensor._set_item(index, new)
        else:
            storage.overwrite(tensor, lambda array: operator.setitem(array, index, new))
    except (ValueError, IndexError) as cause:
        raise mistakes.forward_failed("setitem", [tensor, new], cause) from cause
    _forget_stale_record(tensor)


def _check_not_a_recorded_leaf(tensor: Any, result_is_recorded: bool) -> None:
    is_variable = tensor._record is None and (tensor._requires_grad or tensor._stays_leaf)
    if is_variable and result_is_recorded:
        raise mistakes.leaf_written(tensor)
    for tape in scope.get()[1]:
        if tensor._node in tape._watched:
            raise mistakes.leaf_written(tensor)


def _become(tensor: Any, new: Any) -> None:
    tensor._take(new)
    if new._record is None:
        _forget_stale_record(tensor)
        return
    if tensor._record is not None and tensor._record.retained is not None:
        new._record.retained, tensor._record.retained = tensor._record.retained, None
    tensor._record, tensor._requires_grad = new._record, new._requires_grad
    tensor._born, tensor._followers = new._born, new._followers


def _forget_stale_record(tensor: Stored) -> None:
    """After `loss /= n` outside a tape's block, the tape's record no longer describes `loss`."""
    if scope.get()[0] and not tensor._is_source and not tensor._requires_grad:
        tensor._record, tensor._born = None, now()


def refresh_views(tensor: Stored) -> None:
    """Make each living view again from the new value, and then the views of those views."""
    changed = [tensor]
    while changed:
        base = changed.pop()
        refs, base._views = base._views or [], None
        for view in [ref() for ref in refs]:
            if view is not None and (link := view._link) and link.op:
                with no_grad() if link.constant else nullcontext():
                    _become(view, views.unlinked(link.op, base, link.settings)[0])
                view._version += 1
                views.attach(view, base, link.op, link.settings)
                changed.append(view)
