"""What a history keeps. `events.py` fills it in, and `timeline.py` plots it."""

from typing import NamedTuple

from minigrad.engine.tensor import Tensor

UPDATES = ("step", "apply_gradients", "update")
RETURNS = ("tape.gradient", "autograd.grad")


class Reading(NamedTuple):
    """What is kept of a gradient, so that a long history of a large model stays small."""

    text: str
    element: float  # one element, the same each time: unlike norms, elements add up


class Change(NamedTuple):
    """One tensor's part in an event."""

    amount: Reading | None  # what was added, returned or used
    held: Reading | None  # `.grad` afterwards
    stale: bool  # an update used what an earlier one had used already


class Event(NamedTuple):
    kind: str
    where: str
    changes: dict[Tensor, Change]


class Log:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.names: dict[Tensor, str] = {}
        self.places: dict[Tensor, tuple[int, ...]] = {}  # the element that is followed
