"""The ledger: for each leaf, which lines added to its `.grad`, cleared it and used it.

It hears the events that the core, writes and optimizers announce. It answers `explain`, feeds
`history`, and notices a forgotten `zero_grad`.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from minigrad.core.scope import Pairs
from minigrad.core.tensor import now
from minigrad.errors import frames
from minigrad.errors import recording as mistakes
from minigrad.guards import origins, untrained
from minigrad.guards.book import MOST_ENTRIES, Book
from minigrad.guards.sites import Site, describe, here

readers: ContextVar[tuple[Callable[[str, Site, Pairs, Any], None], ...]]
readers = ContextVar("minigrad.readers", default=())
"""Each is called after an event with its name, its site, (tensor, gradient) pairs and its maker."""


def hear(event: str, pairs: Pairs, by: Any = None) -> None:
    if event in _CHECKS:
        return _CHECKS[event](pairs)
    _NOTES[event](site := (now(), frames.place(4)), pairs)
    for reader in readers.get():
        reader(event, site, pairs, by)


def _added(site: Site, pairs: Pairs, how: str = "backward") -> None:
    for tensor, amount in pairs:
        (book := tensor._book).entries.append((site, how, amount._snapshot(readers.get())))
        book.added = book.added if how == "edited" else site
        if len(book.entries) > MOST_ENTRIES:
            del book.entries[1]
            book.folded += 1
    if how == "backward" and any([w._book.patience for w, _ in pairs]):
        untrained.look_at_pass([w for w, _ in pairs])


def _assigned(site: Site, pairs: Pairs) -> None:
    for tensor, _ in pairs:
        tensor._book.entries, tensor._book.folded = [], 0
    _added(site, pairs, "assigned")


def _cleared(site: Site, pairs: Pairs) -> None:
    for tensor, _ in pairs:
        if book := tensor._book:
            book.entries, book.folded, book.cleared = [], 0, site


def _returned(site: Site, pairs: Pairs) -> None:
    for tensor, gradient in pairs:
        if gradient is not None:
            origins.mark(gradient, tensor)
        if tensor._book:
            tensor._book.returned = site


def _stepped(site: Site, pairs: Pairs) -> None:
    for tensor, gradient in pairs:
        tensor._book.updated = tensor._book.stepped = site
        tensor._book.used = site if gradient is tensor._grad else tensor._book.used


def _updated_by_hand(site: Site, pairs: Pairs) -> None:
    for tensor, _ in pairs:
        tensor._book.updated = tensor._book.used = site


def _before_step(pairs: Pairs) -> None:
    """Warn, once, if a gradient comes from a `.grad` that the previous step had used too."""
    for tensor, gradient in pairs:
        if (book := tensor._book) and book.entries and book.entries[0][0] < book.stepped:
            origin = origins.of(gradient)
            if gradient is tensor._grad or (origin and origin.first is book.entries[0][0]):
                _warn_stale(tensor, book.entries[0][0], book.stepped)
                return


def _warn_stale(tensor: Any, added: Site, used: Site) -> None:
    places = map(describe, (added, used, here()))
    frames.warn(mistakes.stale_gradient(tensor, *places))


def _update_in(tensor: Any, new: Any) -> Any:
    """If `new` comes from a gradient of `tensor` that no update has used, that origin."""
    origin = origins.of(new) if tensor._book else None
    unused = origin and origin.latest > tensor._book.updated and origin.owner() is tensor
    return origin if unused else None


def _before_write(pairs: Pairs) -> None:
    for tensor, new in pairs:
        origin = _update_in(tensor, new)
        if origin and origin.first and origin.first < tensor._book.updated:
            _warn_stale(tensor, origin.first, tensor._book.updated)


def _written(pairs: Pairs, whole: bool) -> None:
    """A user's write may be an update by hand, or a change to a `.grad`."""
    for tensor, new in pairs:
        if tensor._book:
            tensor._book.written = here()
            if _update_in(tensor, new):
                hear("update", [(tensor, tensor._grad)])
        elif tensor._grad_of and (owner := tensor._grad_of()) is not None and owner._grad is tensor:
            _grad_written(owner, new, whole)
        else:
            origins.pass_on(tensor, tensor, new)


def _grad_written(tensor: Any, new: Any, whole: bool) -> None:
    """All zeros counts as clearing. Anything else is a fresh gradient or the old one reworked.

    The spelling does not tell: `w.grad = w.grad / n` reworks, and `w.grad.copy_(g)` replaces.
    """
    gradient, book = tensor._grad, tensor._book
    if gradient is None or gradient._is_zero():
        hear("zero_grad", [(tensor, None)])
        if book and gradient is not None:
            book.zeroed = book.cleared  # these zeros may be a true gradient
    elif book:
        reworked = (origin := origins.of(new)) and origin.owner() is tensor and origin.first
        afresh = (whole and not reworked) or _is_refilled(book)
        hear("grad assigned" if afresh else "grad edited", [(tensor, gradient)])


def _is_refilled(book: Book) -> bool:
    """Whether `.grad` is empty, or was used and is no longer being fed by `backward()`."""
    from_backward = any([how == "backward" for _, how, _ in book.entries])
    used = book.added < book.updated
    return not book.entries or (used and (book.returned > book.added or not from_backward))


_NOTES: dict[str, Callable[[Site, Pairs], None]] = {
    "backward": _added,
    "tape.gradient": _returned,
    "autograd.grad": _returned,
    "zero_grad": _cleared,
    "step": _stepped,
    "apply_gradients": _stepped,
    "flush": lambda site, pairs: None,  # its gradients were noted when they were handed over
    "update": _updated_by_hand,
    "grad assigned": _assigned,
    "grad edited": lambda site, pairs: _added(site, pairs, "edited"),
}
_CHECKS: dict[str, Callable[[Pairs], None]] = {
    "before step": _before_step,
    "before write": _before_write,
    "write": lambda pairs: _written(pairs, whole=True),
    "write to a part": lambda pairs: _written(pairs, whole=False),
    "grad set": lambda pairs: _grad_written(*pairs[0], whole=True),
}
