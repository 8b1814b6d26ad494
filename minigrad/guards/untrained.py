"""Weights that the loss uses but that nothing updates.

That is often meant: a backbone, a target network or an input is left out of the optimizer. Those
are older than the weights being trained, or were loaded or copied, or are no layer's weights.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from minigrad.core.tensor import now
from minigrad.errors import frames
from minigrad.errors import silent as mistakes
from minigrad.guards.book import Book
from minigrad.guards.cuts import leaves

_SOON, _LATE = 2, 16  # how many updates a weight may miss


def excuse(weights: Iterable[Any], held: bool = False) -> None:
    """These were loaded or copied, or else are now `held` by an optimizer."""
    for w in [w for w in weights if w._book or held]:
        w._book = book = w._book or Book()  # a frozen one has none yet
        book.patience, book.held = 0, now() if held else book.held


def look_at_pass(used: Sequence[Any]) -> None:
    """`used` are the leaves of one pass. Each is looked at in its first few passes only."""
    trained = [w for w in used if w._book.held]
    oldest = {w._in_layer: w for w in sorted(trained, key=lambda w: -w._born)}
    stepped = max([w._book.stepped[0] for w in trained], default=0)
    strays, fresh = [], []
    for w in [w for w in used if w._book.patience]:
        book = w._book
        book.patience -= 1
        if not book.missed and w._taken_at and w._born > stepped > book.written[0]:
            fresh.append(w)
        if not book.missed or stepped > book.missed[-1]:
            book.missed.append(now())
        if max(book.written, book.updated, book.returned)[0] > book.missed[0]:
            book.patience = 0  # it is updated by hand, or its gradient is wanted for its own sake
        elif len(book.missed) > _SOON and _is_overdue(w, oldest):
            strays.append(w)
            book.patience = 0
    if strays:
        frames.warn(mistakes.untrained(strays))
    elif fresh:
        trained[0]._book.newcomers += 1
        if trained[0]._book.newcomers == _SOON + 1:
            frames.warn(mistakes.made_in_every_step(fresh))


def _is_overdue(w: Any, oldest: dict[bool, Any]) -> bool:
    """`oldest` has the oldest trained weight that is in a layer, and the oldest that is not."""
    if (peer := oldest.get(w._in_layer, oldest.get(True))) is None:
        return False  # a fixed model, whose input is being trained
    if w._in_layer and w._born > peer._book.held:  # it came after the optimizer was made
        return True
    # A plain tensor may be an input, unless it is one number whose gradients just pile up.
    is_weight = w._stays_leaf or (not w._record and w.size == 1 and not w._book.cleared[0])
    is_late = len(w._book.missed) > _LATE and not w._book.written[0]
    return bool(is_weight and is_late and w._born > peer._born)


def look_at_members(tensors: Sequence[Any]) -> None:
    """Warn of a model's attribute that is a result made from a weight which nothing else holds."""
    for x in [x for x in tensors if x._book and x._record is None]:
        x._in_layer = True
    for x in [x for x in tensors if x._record is not None or x._trail]:
        behind = list(x._trail or leaves(x._record))
        if len(behind) == 1 and (w := behind[0]).size == x.size:
            in_use = w._in_layer or w._book.held or w._book.added[0] or w._book.returned[0]
            if not in_use and w._book.first_time("lost"):
                frames.warn(mistakes.not_a_parameter(x))
