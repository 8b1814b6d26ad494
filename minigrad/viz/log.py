"""What a history keeps. `recording.py` fills it in, and `timeline.py` and `loops.py` show it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor

UPDATES = ("step", "apply_gradients", "flush", "update")
RETURNS = ("tape.gradient", "autograd.grad")
WHOLE, _MOST_PARTS = 3, 5


class Part(NamedTuple):
    """What is kept of an array, so that a long history of a large model stays small."""

    element: float  # one element, the same each time: unlike norms, elements add up
    numbers: Any  # all of a tiny array, or else that element
    source: str = ""  # in a pile of contributions, where this one came from
    used: bool = False  # by an update
    passes: int = 1
    text: str = ""  # the whole array, in brief

    def less(self, parts: list[Part], source: str, used: bool = False) -> Part:
        """What is in it besides those parts."""
        element, numbers = sum(x.element for x in parts), sum(x.numbers for x in parts)
        return Part(self.element - element, self.numbers - numbers, source, used)


class Change(NamedTuple):
    """One tensor's part in an event."""

    amount: Part | None  # what was added, returned or used
    held: Part | None  # `.grad` afterwards
    from_grad: bool  # an update took its gradient from `.grad`
    pile: list[Part]  # what `.grad` holds, or held until this event cleared it
    returned: list[Part]  # the gradients returned since the last update
    before: Part | None  # the weights; None until it is known which element to follow
    after: Part | None
    moments: dict[str, Any]

    @property
    def stale(self) -> bool:
        """Whether an update used what an earlier one had used already."""
        return self.from_grad and {part.used for part in self.pile} == {True, False}


class Event(NamedTuple):
    kind: str
    where: str
    changes: dict[Tensor, Change]
    line: tuple[str, int]  # the file, and the line in it
    number: int
    optimizer: str = ""
    remark: str = ""


def read(x: Any, place: tuple[int, ...] | None) -> Part:
    """With no `place`, every gradient so far has been zero."""
    if isinstance(x, IndexedSlices):
        ids, slices = x._joined()
        element = slices[(ids == place[0], *place[1:])].sum() if place else 0
    else:
        element = 0 if place is None else x[place]
    numbers = getattr(x, "_value", x) if x.size <= WHOLE else element
    return Part(float(element), np.array(numbers, float))


def largest(gradient: Any) -> tuple[int, ...] | None:
    """The place of the element that is furthest from zero, unless all are zero."""
    if isinstance(gradient, IndexedSlices):
        ids, slices = gradient.coalesce()._joined()
        place = largest(slices)
        return place and (int(ids[place[0]]), *place[1:])
    if not gradient.any():
        return None
    return tuple(map(int, np.unravel_index(np.abs(gradient).argmax(), gradient.shape)))


def piled(pile: list[Part], part: Part) -> list[Part]:
    """One more on top. A tall pile has its oldest parts added up, the used apart from the rest."""
    pile = [*pile, part]
    if len(pile) > _MOST_PARTS:
        i = int(pile[0].used != pile[1].used)
        a, b = pile[i : i + 2]
        passes = a.passes + b.passes
        merged = a.element + b.element, a.numbers + b.numbers, f"sum of {passes:,}"
        pile[i : i + 2] = [Part(*merged, a.used, passes)]
    return pile
