"""What the guards keep on each tensor."""

from __future__ import annotations

from typing import Any, NamedTuple
from weakref import ref

from minigrad.core.tensor import Tensor
from minigrad.errors.frames import Place
from minigrad.errors.silent import Cut
from minigrad.guards.sites import NEVER, Site

Entry = tuple[Site, str, Any]
"""A change to `.grad`: where, how ("backward", "assigned" or "edited"), and an amount or None.

The amount is what a backward pass added, or else the value that `.grad` was left with. It is a
NumPy value, or an `IndexedSlices`.
"""

MOST_ENTRIES = 100
MOST_ELEMENTS = 1024  # outside `history()`, the amounts of larger tensors are not kept


class Book:
    """One leaf's page in the ledger."""

    held = 0  # when an optimizer last took it
    patience = 64  # for how many more passes to ask whether anything trains it
    newcomers = 0  # how many of its passes also used a layer that had only just been made
    asked = 0  # how often it was a tape's first source
    cut: Cut | None = None  # what has kept a gradient from it
    asked_at: Place | None = None  # the call of `tape.gradient` that found that cut

    def __init__(self) -> None:
        self.entries: list[Entry] = []  # the changes to `.grad` since it was last cleared
        self.folded = 0  # how many were dropped after the first, to bound the memory
        self.added: Site = NEVER  # the last time that `.grad` was added to or assigned
        self.cleared: Site = NEVER
        self.zeroed: Site = NEVER  # the last clearing that was a write of zeros
        self.returned: Site = NEVER  # when a tape or autograd.grad was last asked for it
        self.written: Site = NEVER  # the last write by the user, of any kind
        self.updated: Site = NEVER  # the last update, by an optimizer or by hand
        self.stepped: Site = NEVER  # the last one by an optimizer
        self.used: Site = NEVER  # the last one that took its gradient from `.grad`
        self.missed: list[int] = []  # its first pass, and each that came after others' update
        self.told: tuple[str, ...] = ()

    def first_time(self, mistake: str) -> bool:
        """True once for each kind of mistake."""
        first = mistake not in self.told
        self.told += (mistake,) * first
        return first

    @property
    def wasted(self) -> bool:
        """Whether the last clearing threw away contributions that no update had used."""
        unused = max(self.updated, self.written) < self.added < self.cleared
        return unused and self.cleared is not self.zeroed


class Origin(NamedTuple):
    """The gradient that a constant was computed from."""

    owner: ref[Guarded]
    first: Site | None  # the oldest entry that `.grad` held then, or None if a pass returned it
    latest: Site


class Guarded(Tensor):
    _book: Book | None = None  # on each source, and on a result that retains its gradient
    _grad_of: ref[Guarded] | None = None  # on a gradient: whose it is
    _origin: Origin | None = None  # on a constant that was computed from a gradient
    _rebound: Site | None = None  # where it was made, if by `w - lr * w.grad`
    _trail: dict[Any, Cut] | None = None  # on a constant that was computed from weights
    _in_layer = False  # it is a module's weight
    _taken_at: Place | None = None  # where it became one

    def _snapshot(self, always: object) -> Any:
        """The value for the ledger to keep, or None if it is large and need not be kept."""
        return self._value if always or self._value.size <= MOST_ELEMENTS else None
