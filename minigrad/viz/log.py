"""What a history keeps. `events.py` fills it in, and `timeline.py` and `loops.py` show it."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.errors import seeing as mistakes
from minigrad.viz import text

UPDATES = ("step", "apply_gradients", "flush", "update")
RETURNS = ("tape.gradient", "autograd.grad")
FIRST, LAST = 1000, 100  # the events that are kept
_WHOLE, _MOST_PARTS = 3, 5


class Reading(NamedTuple):
    """What is kept of an array, so that a long history of a large model stays small."""

    text: str
    element: float  # one element, the same each time: unlike norms, elements add up
    numbers: Any  # all of a tiny array, or else that element
    rows: str = ""  # those of a sparse gradient


class Part(NamedTuple):
    """One contribution in a pile of them."""

    element: float
    numbers: Any
    source: str
    rows: str = ""
    used: bool = False  # by an update
    passes: int = 1


class Change(NamedTuple):
    """One tensor's part in an event."""

    amount: Reading | None  # what was added, returned or used
    held: Reading | None  # `.grad` afterwards
    stale: bool  # an update used what an earlier one had used already
    from_grad: bool  # an update took its gradient from `.grad`
    pile: Sequence[Part]  # what `.grad` holds, or held until this event cleared it
    returned: Sequence[Part]  # the gradients returned since the last update
    before: Reading | None  # the weights; None until it is known which element to follow
    after: Reading | None
    moments: dict[str, Any]


class Event(NamedTuple):
    kind: str
    where: str
    changes: dict[Tensor, Change]
    line: tuple[str, int]  # the file, and the line in it
    number: int
    optimizer: str = ""
    remark: str = ""


class Log:
    def __init__(self, label: str = "") -> None:
        self.label = text.printable(label, 80)
        self.events: list[Event] = []
        self.count = 0
        self.names: dict[Tensor, str] = {}
        self.places: dict[Tensor, tuple[int, ...]] = {}  # the element that is followed
        self.sources: dict[str, list[str]] = {}  # the lines of each file, as they were then
        self.notes: list[str] = []

    def name_of_element(self, tensor: Tensor) -> str:
        place = self.places.get(tensor)
        return self.names[tensor] + (str(list(place)) if place and max(tensor.shape) > 1 else "")

    def chosen(self, asked: Sequence[Tensor]) -> list[Tensor]:
        """Those asked for, or else all that have a gradient, the two styles taking turns."""
        if any(tensor in self.names for tensor in asked):
            return [tensor for tensor in asked if tensor in self.names]
        given = {(t, e.kind) for e in self.events for t, x in e.changes.items() if x.amount}
        if not given:
            raise mistakes.no_events()
        summed = {tensor for tensor, kind in given if kind == "backward"}
        others = {tensor for tensor, _ in given} - summed
        styles = [[t for t in self.names if t in group] for group in (summed, others)]
        return [t for pair in zip_longest(*styles) for t in pair if t is not None]


def is_whole(x: Any) -> bool:
    """Whether the page shows every element of it."""
    return bool(np.prod(x.shape) <= _WHOLE)


def read(x: Any, place: tuple[int, ...] | None, in_words: bool = False) -> Reading:
    """With no `place`, every gradient so far has been zero."""
    element, rows = 0.0, ""
    if isinstance(x, IndexedSlices):
        ids, slices = x._joined()
        element = float(slices[(ids == place[0], *place[1:])].sum()) if place else 0.0
        rows = text.touched(x)
    elif place is not None:
        element = float(x[place])
    numbers = np.array(getattr(x, "_value", x), float) if is_whole(x) else np.float64(element)
    return Reading(text.brief(x) if in_words else "", element, numbers, rows)


def largest(gradient: Any) -> tuple[int, ...] | None:
    """The place of the element that is furthest from zero, unless all are zero."""
    if isinstance(gradient, IndexedSlices):
        ids, slices = gradient.coalesce()._joined()
        place = largest(slices)
        return place and (int(ids[place[0]]), *place[1:])
    if not gradient.any():
        return None
    return tuple(map(int, np.unravel_index(np.abs(gradient).argmax(), gradient.shape)))


def piled(pile: Sequence[Part], part: Part) -> list[Part]:
    """One more on top. A tall pile has its oldest parts added up, the used apart from the rest."""
    pile = [*pile, part]
    if len(pile) > _MOST_PARTS:
        i = int(pile[0].used != pile[1].used)
        a, b = pile[i : i + 2]
        passes = a.passes + b.passes
        merged = a.element + b.element, a.numbers + b.numbers, f"sum of {passes:,}"
        pile[i : i + 2] = [Part(*merged, "", a.used, passes)]
    return pile
