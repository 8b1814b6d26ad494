"""The ledger: for each leaf, which lines added to its `.grad`, cleared it and used it.

It answers `explain`, feeds `history`, and notices a forgotten `zero_grad`.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

from minigrad.engine.record import now
from minigrad.engine.sites import NEVER, Site, describe, here, is_library, user_level, way_in
from minigrad.errors import recording as mistakes

if TYPE_CHECKING:
    from minigrad.engine.tensor import Tensor

Entry = tuple[Site, str, Any]
"""A change to `.grad`: where, how ("backward", "assigned" or "edited"), and an amount or None.

The amount is what a backward pass added, or else the value that `.grad` was left with. It is a
NumPy value, or an `IndexedSlices`.
"""

MOST_ENTRIES = 100
SMALL = 1024  # outside `history()`, the amounts of larger tensors are not kept

Listener = Callable[[str, Site, Sequence[tuple["Tensor", "Tensor | None"]]], None]
listeners: ContextVar[tuple[Listener, ...]] = ContextVar("minigrad.listeners", default=())
"""Each is called after an event with its name, its site, and (tensor, gradient) pairs."""


_IN_GRAD: Any = object()  # in place of an amount that is still `.grad` itself


class Ledger:
    """It is always on, so a usual step stores only three sites. The rest is worked out later."""

    def __init__(self) -> None:
        self.first: Site = NEVER  # the oldest change that `.grad` holds, unless since cleared
        self.cleared: Site = NEVER
        self.updated: Site = NEVER
        self.used: Site = NEVER  # the last update that took its gradient from `.grad`
        self.by_hand: Site = NEVER  # the last update that was not an optimizer's
        self.returned: Site = NEVER  # when a tape or autograd.grad was last asked for it
        self.latest: Site = NEVER  # the newest change that went through `add`
        self.zeroed: Site = NEVER  # the last clearing that was a write of zeros
        self.read = 0  # when `.grad` was last looked at
        self.folded = 0  # how many entries were dropped after the first, to bound the memory
        self._entries: Sequence[Entry] = ()

    @property
    def entries(self) -> list[Entry]:
        """The changes since the last clearing. Call `settle` first to have every amount."""
        if self.first <= self.cleared:
            return []
        if not self._entries or self._entries[0][0] is not self.first:
            self._entries, self.folded = [(self.first, "backward", _IN_GRAD)], 0
        return cast("list[Entry]", self._entries)

    @property
    def wasted(self) -> bool:
        """Whether the last clearing threw away contributions that no update had used."""
        newest = max(self.first, self.latest)
        return self.updated < newest < self.cleared and self.cleared is not self.zeroed

    def add(self, site: Site, how: str, amount: Tensor, keep: object) -> None:
        entries = self.entries if how != "assigned" else []
        if not entries:
            self.first, self._entries, self.folded = site, entries, 0
        elif len(entries) >= MOST_ENTRIES:
            del entries[1]
            self.folded += 1
        entries.append((site, how, amount._snapshot(sys.maxsize if keep else SMALL)))
        self.latest = site


def settle(tensor: Tensor) -> None:
    """Note the amount of a lone contribution, before `.grad` changes and no longer shows it."""
    entries = tensor._ledger.entries if tensor._ledger else None
    if entries and entries[0][2] is _IN_GRAD:
        amount = None if tensor._grad is None else tensor._grad._snapshot(SMALL)
        entries[0] = (entries[0][0], "backward", amount)


def announce(event: str, site: Site, pairs: Sequence[tuple[Tensor, Tensor | None]]) -> None:
    for listener in listeners.get():
        listener(event, site, pairs)


def note_backward(added: Sequence[tuple[Any, Tensor]]) -> None:
    site, watching = here(4), listeners.get()
    for tensor, amount in added:
        if amount is tensor._grad and not watching:
            tensor._ledger.first = site
        else:
            tensor._ledger.add(site, "backward", amount, watching)
    if watching:
        announce("backward", site, added)


def note_returned(event: str, tensors: Sequence[Tensor], results: Sequence[Tensor | None]) -> None:
    site = here(3)
    for tensor in tensors:
        if tensor._ledger:
            tensor._ledger.returned = site
    if listeners.get():
        announce(event, site, list(zip(tensors, results)))


def note_cleared(tensors: Sequence[Tensor]) -> int:
    site = here(4)
    for tensor in tensors:
        if ledger := tensor._ledger:
            ledger.cleared = site
            ledger._entries = ()
    if listeners.get():
        announce("zero_grad", site, [(tensor, None) for tensor in tensors])
    return site[0]


def note_grad_written(tensor: Tensor, how: str) -> None:
    """`.grad` was "assigned" a new value, or "edited" in place. All zeros counts as clearing."""
    gradient, ledger = tensor._grad, tensor._ledger
    if gradient is None or gradient._is_zero():
        note_cleared([tensor])
        if ledger is not None and gradient is not None:
            ledger.zeroed = ledger.cleared  # these zeros may be a true gradient
    elif ledger is not None:
        site, how = here(), "assigned" if _starts_afresh(ledger, how) else "edited"
        ledger.add(site, how, gradient, listeners.get())
        announce(f"grad {how}", site, [(tensor, gradient)])


def _starts_afresh(ledger: Ledger, how: str) -> bool:
    """Whether a write put a new gradient in `.grad`, or only reworked what was there.

    The spelling does not tell: `w.grad = w.grad / n` reworks, and `w.grad.copy_(g)` replaces.
    """
    added = _last_added(ledger)
    unused = added > (ledger.updated[0] if ledger.updated else 0)
    returned = bool(ledger.returned) and ledger.returned[0] > added
    from_backward = any([kind == "backward" for _, kind, _ in ledger.entries])
    if how == "assigned":
        return returned or not (from_backward and unused and ledger.read > added)
    return not unused and (returned or not from_backward)


def rebinding(tensor: Tensor, step: Any) -> Site | None:
    """The site of `tensor - step`, if the user wrote it and it looks like `w - lr * w.grad`."""
    ledger = tensor._ledger
    if ledger is None or step._record is not None or step._ledger is not None:
        return None
    if is_library(sys._getframe(3).f_code.co_filename):
        return None
    asked = max(ledger.read, ledger.returned[0] if ledger.returned else 0)
    suspect = _last_added(ledger) < asked < step._born and step.shape == tensor.shape
    return here(4) if suspect else None


def update_by_hand(tensor: Tensor) -> Site | None:
    """The site of a write to `tensor`, if it follows a look at a `.grad` that is still unused."""
    ledger = tensor._ledger
    if ledger is None:
        return None
    last = ledger.updated[0] if ledger.updated else 0
    added = _last_added(ledger)
    if not added:  # nothing can be stale, but a history shows w.assign_sub(lr * g) too
        return here() if listeners.get() and ledger.returned > ledger.updated else None
    if not last < added < ledger.read:
        return None
    site, method = way_in()
    if method == "clamp_":  # which is no update, even if the user has just printed `w.grad`
        return None
    check_fresh([(tensor, None)], site)
    return site


def _last_added(ledger: Ledger) -> int:
    if ledger.first > ledger.cleared and ledger.first > ledger.latest:
        return ledger.first[0]  # the only one
    for site, how, _ in reversed(ledger.entries):
        if how != "edited":
            return site[0]
    return 0


def check_fresh(pairs: Sequence[tuple[Tensor, Any]], site: Site) -> None:
    """Warn, once, if one of these `.grad`s holds something from before the previous update."""
    for tensor, _ in pairs:
        ledger = tensor._ledger
        if ledger and ledger.updated > ledger.first > ledger.cleared:
            # A write by hand and then a step, such as weight decay and then Adam, are one update.
            if ledger.updated is ledger.by_hand and _last_added(ledger) < ledger.updated[0]:
                continue
            places = map(describe, (ledger.first, ledger.updated, site))
            warnings.warn(mistakes.stale_gradient(tensor, *places), stacklevel=user_level())
            return


last_update = 0  # of any tensor at all. What was cleared later cannot be stale


def note_updated(event: str, site: Site, pairs: Sequence[tuple[Tensor, Tensor | None]]) -> None:
    global last_update
    last_update = now()
    for tensor, gradient in pairs:
        if ledger := tensor._ledger:
            ledger.updated = site
            if gradient is tensor._grad:
                ledger.used = site
    if listeners.get():
        announce(event, site, pairs)


def note_updated_by_hand(tensor: Tensor, site: Site) -> None:
    if tensor._ledger:
        tensor._ledger.by_hand = site
    note_updated("update", site, [(tensor, tensor._grad)])
