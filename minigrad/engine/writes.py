"""Changing a tensor in place, without changing what any record saw.

A write gives the tensor a new array and leaves the old one to whoever else holds it. A write to a
view is turned into a write to the tensor that it came from, whose views are then made afresh.
"""

from __future__ import annotations

import operator
import sys
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minigrad.engine import exits, ledger, record, values, views
from minigrad.engine.record import now
from minigrad.engine.scope import scope, unrecorded
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import values as mistakes
from minigrad.ops.indexing import SETITEM, frozen
from minigrad.ops.op import value
from minigrad.ops.rows import put_rows

_WHOLE: Any = object()  # in place of an index


def in_place(tensor: Tensor, operation: Callable[..., Any], other: Any) -> None:
    """`tensor += other` and its like."""
    if (
        isinstance(other, IndexedSlices)
        and not isinstance(tensor, IndexedSlices)
        and operation in (operator.add, operator.sub)
        and (other.shape, "f") == (tensor.shape, tensor.dtype.kind)
        and not (exits.is_recorded(tensor) or exits.is_recorded(other))
    ):  # a sparse update by hand costs only the rows that it touches
        rows, slices = other.coalesce()._joined()
        set_item(tensor, rows, operation(tensor._value[rows], value(slices)))
    else:
        overwrite(tensor, operation(tensor, other))


def overwrite(tensor: Tensor, new: Tensor) -> None:
    """Make `tensor` stand for `new`, as an in-place op does."""
    _write(tensor, _WHOLE, _fitted(new, tensor))


def set_item(tensor: Tensor, index: Any, new: Any) -> None:
    """`tensor[index] = new`."""
    check_not_an_element(tensor)
    index = frozen(index)
    if not isinstance(new, int | float):
        new = values.operand(new)
    if isinstance(new, Tensor):
        if views.was_written_at(new, tensor, index):
            return
        if tensor.dtype.kind != "f" and exits.is_recorded(new):
            raise mistakes.write_dtype(tensor, new.dtype)
    _write(tensor, index, new)


def assign(tensor: Tensor, new: Any) -> None:
    """`tensor.data = new`: a whole new value. Slices taken earlier keep the old one."""
    check_not_an_element(tensor)
    if new is tensor or views.is_alias(new, tensor):
        return  # the second half of `t.data -= x`
    new = _fitted(wrap(new._value if isinstance(new, Tensor) else values.owned(new)), tensor)
    if tensor._link is None:
        tensor._views = None
    unrecorded(_write, tensor, _WHOLE, new)


def update(tensor: Tensor, new: Any, rows: Any = None) -> None:
    """An optimizer's write, of a value that it has just made: all of it, or some rows."""
    tensor._version += 1
    tensor._views = None
    if rows is None:
        if new.nbytes > record.LARGE:
            record.release_latest()  # or the graph kept for pictures would keep the old weights
        tensor._value = new
    elif _is_only_holder(tensor):
        put_rows(tensor._value, rows, new)
    else:
        _write_part(tensor, rows, new)


def check_not_an_element(tensor: Tensor) -> None:
    """`t[0].zero_()` is meant for `t`, which it would not reach."""
    if tensor._is_element:
        raise mistakes.element_written()


def _fitted(new: Tensor, tensor: Tensor) -> Tensor:
    """A write keeps the shape and the dtype."""
    if new.shape != tensor.shape:
        raise mistakes.write_shape(tensor, new.shape)
    if new.dtype == tensor.dtype:
        return new
    if not np.can_cast(new.dtype, tensor.dtype, "same_kind"):
        raise mistakes.write_dtype(tensor, new.dtype)
    return new.astype(tensor.dtype)


def _write(tensor: Tensor, index: Any, new: Any) -> None:
    """Every write by a user ends here. All that can be refused is refused before any change."""
    while (base := views.base_of(tensor)) is not None and (link := tensor._link) and link.op:
        if index is not _WHOLE:
            new = _with_item(tensor, index, new)
        index = views.place(link)
        tensor._value = tensor._value.copy("K")  # or this view alone would force a copy of its base
        tensor = base

    if index is not _WHOLE and any(
        isinstance(x, Tensor) and exits.is_recorded(x) for x in (new, tensor)
    ):
        index, new = _WHOLE, _with_item(tensor, index, new)
    if index is _WHOLE:
        _check_not_a_recorded_leaf(tensor, new._record is not None)

    if tensor._grad_of and (owner := tensor._grad_of()) is not None:
        ledger.settle(owner)
    site = ledger.update_by_hand(tensor) if tensor._ledger else None
    if base is not None:
        _write_through(tensor, base, index, value(new))
    if index is _WHOLE:
        _become(tensor, new)
    elif base is None:
        _write_part(tensor, index, value(new))
    tensor._version += 1
    if tensor._views:
        _refresh_views(tensor)
    if site:
        ledger.note_updated_by_hand(tensor, site)
    tensor._changed()


def _with_item(tensor: Tensor, index: Any, new: Any) -> Tensor:
    changed = apply(SETITEM, tensor, new, index)
    if changed._record is not None:  # or filling a tensor in a loop would keep every version of it
        record.drop_unread(changed._record, record.SMALL)
    return changed


def _write_through(alias: Tensor, base: Tensor, index: Any, new: Any) -> None:
    """A write to `base.data` reaches `base`, unrecorded."""
    assert alias._link is not None
    check_not_an_element(base)
    try:
        alias._value = None  # or this alias alone would force a copy
        unrecorded(_write, base, index, wrap(new) if index is _WHOLE else new)
    finally:
        alias._value, alias._link.version = base._value, base._version


def _holders(tensor: Tensor) -> int:
    return sys.getrefcount(tensor._value)


_ONLY_THE_TENSOR = _holders(wrap(np.zeros(1)))


def _is_only_holder(tensor: Tensor) -> bool:
    """Whether nothing else can see this tensor's array, so that it may be written to."""
    return (
        not isinstance(tensor, IndexedSlices)
        and type(tensor._value) is np.ndarray
        and tensor._value.base is None
        and _holders(tensor) == _ONLY_THE_TENSOR
    )


def _write_part(tensor: Tensor, index: Any, new: Any) -> None:
    """A real write to memory. If anything else can see the array, it works on a copy."""
    try:
        if isinstance(tensor, IndexedSlices):
            tensor._set_item(index, new)
        elif _is_only_holder(tensor):
            tensor._value[index] = new
        else:
            tensor._value = SETITEM.forward(tensor._value, new, index)
    except (ValueError, IndexError) as cause:
        raise mistakes.forward_failed("setitem", [tensor, new], cause) from cause
    _forget_stale_record(tensor)


def _check_not_a_recorded_leaf(tensor: Tensor, result_is_recorded: bool) -> None:
    is_source = tensor._record is None and (tensor._requires_grad or tensor._stays_leaf)
    if is_source and result_is_recorded:
        raise mistakes.leaf_written(tensor)
    for tape in scope.get()[1]:
        if tensor._node in tape._watched:
            raise mistakes.leaf_written(tensor)


def _become(tensor: Tensor, new: Tensor) -> None:
    tensor._take(new)
    if new._record is None:
        _forget_stale_record(tensor)
        return
    if tensor._record is not None and tensor._record.retained is not None:
        new._record.retained, tensor._record.retained = tensor._record.retained, None
    tensor._record, tensor._requires_grad = new._record, new._requires_grad
    tensor._born = new._born


def _forget_stale_record(tensor: Tensor) -> None:
    """After `loss /= n` outside a tape's block, the tape's record no longer describes `loss`."""
    if scope.get()[0] and tensor._ledger is None and not tensor._requires_grad:
        tensor._record, tensor._born = None, now()


def _refresh_views(tensor: Tensor) -> None:
    """Make each living view again from the new value, and then the views of those views."""
    changed = [tensor]
    while changed:
        base = changed.pop()
        refs, base._views = base._views or [], None
        for view in [ref() for ref in refs]:
            if view is not None and (link := view._link) and link.op:
                _become(view, apply(link.op, base, *link.settings))
                view._version += 1
                views.attach(view, base, link.op, link.settings)
                changed.append(view)


def set_grad(tensor: Tensor, gradient: Any) -> None:
    """`tensor.grad = gradient`."""
    if gradient is not None:
        if gradient is tensor._grad:
            return  # the second half of `t.grad /= n`
        gradient = gradient.copy() if isinstance(gradient, Tensor) else Tensor(gradient)
        if gradient.shape != tensor.shape:
            raise mistakes.grad_shape(tensor, gradient.shape)
        if tensor._record is None:
            tensor._become_source()
        gradient = gradient.astype(tensor.dtype, copy=False)
        ledger.settle(tensor)
    tensor._grad = gradient
    ledger.note_grad_written(tensor, "assigned")


def zero_grad(tensors: Sequence[Tensor], set_to_none: bool = True) -> int:
    """Clear each `.grad`, and return the time."""
    for tensor in tensors:
        tensor._grad = None if set_to_none or tensor._grad is None else tensor._grad._zeros()
    return ledger.note_cleared(tensors)


def grad_to_edit(tensor: Tensor) -> Tensor:
    """`tensor.grad`, marked so that the ledger hears of writes to it."""
    assert tensor._grad is not None
    tensor._grad._grad_of = weakref.ref(tensor)
    return tensor._grad
