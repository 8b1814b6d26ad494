"""Following a gradient through arithmetic, to see what becomes of it.

`lr * w.grad` still comes from `w.grad`. Written into `w` it is an update by hand, and subtracted
from `w` it may be the mistake `w = w - lr * w.grad`. The trail ends at `.item()` or `.numpy()`.
"""

from collections.abc import Sequence
from typing import Any
from weakref import ref

from minigrad.guards.book import Guarded, Origin
from minigrad.guards.sites import here
from minigrad.ops.elementwise import ADD, SUBTRACT
from minigrad.ops.op import Op


def mark(gradient: Any, owner: Guarded) -> Any:
    """Note whose gradient this is, before the user gets it."""
    gradient._grad_of, gradient._followers = ref(owner), _FOLLOWERS
    return gradient


def of(tensor: Any) -> Origin | None:
    """The gradient that this is, or was computed from."""
    if not isinstance(tensor, Guarded):
        return None
    if tensor._grad_of is None or (owner := tensor._grad_of()) is None or owner._book is None:
        return tensor._origin
    book = owner._book
    if owner._grad is not tensor:
        return Origin(tensor._grad_of, None, book.returned)
    return Origin(tensor._grad_of, book.entries[0][0], book.added) if book.entries else None


def pass_on(result: Any, *operands: Any) -> Any:
    """Give a constant the origin of its operands: that of the largest, and then of the newest."""
    if result._record is None and result._book is None:
        most = (-1, 0)
        for x in operands:
            if (origin := of(x)) and (rank := (x.size, origin.latest[0])) > most:
                result._origin, result._followers, most = origin, _FOLLOWERS, rank
    return result


def _follow(op: Op, args: Sequence[Any], result: Any) -> None:
    pass_on(result, *args)
    if op is ADD or op is SUBTRACT:
        w, step = args
        if (origin := of(step)) and step.shape == getattr(w, "shape", None) and origin.owner() is w:
            result._rebound = here()


_FOLLOWERS = (_follow,)
