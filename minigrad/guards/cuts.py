"""Weights that the loss uses but that no gradient reaches, because the road to them was cut.

A missing gradient proves nothing, as a head may be unused on purpose. So a constant made from
weights carries a trail that leads back to them, and a cut counts once the loss takes that in.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from minigrad.core.scope import Pairs, scope
from minigrad.core.tensor import Node, Record, is_watched
from minigrad.errors import frames
from minigrad.errors import silent as mistakes
from minigrad.errors.silent import Cut
from minigrad.guards import exits
from minigrad.guards.book import Book, Guarded
from minigrad.guards.sites import here
from minigrad.ops.op import Op

Trail = dict[Any, Cut]
"""The weights that a constant was computed from, each with what cut it off."""

_MOST_NODES, _MOST_WEIGHTS = 1000, 8  # what is searched, and what a trail remembers

_taken_in: WeakKeyDictionary[Record, Trail] = WeakKeyDictionary()
_waiting: WeakSet[Book] = WeakSet()  # in an optimizer's first steps, those with no gradient yet


def leaves(node: Node) -> list[Any]:
    """The leaves behind a node, nearest first, whichever style recorded it."""
    nodes, seen = [node], {node}
    for each in islice(nodes, _MOST_NODES):  # which grows as we go
        parents = {x: None for _, x in getattr(each, "edges", ()) if x not in seen}
        nodes += parents
        seen.update(parents)
    return [x for x in nodes if isinstance(x, Guarded) and x._book]


def follow(op: Op, args: Sequence[Any], result: Any) -> None:
    """Hears of each op on a `Variable` that no tape is watching, or on a constant with a trail."""
    trail: Trail = {}
    for x in args if scope.get()[0] else ():  # under no_grad, a constant is what was asked for
        if isinstance(x, Guarded) and x._trail and x._book is None:
            trail |= x._trail
        elif isinstance(x, Guarded) and x._trainable and result._record is None:
            trail[x] = Cut("early", op.name, *here())
    if result._record is not None:
        _taken_in[result._record] = trail
        for w, cut in trail.items():
            w._book.cut = cut if cut.kind == "cast" else w._book.cut
    elif trail:
        many = len(trail) > _MOST_WEIGHTS
        result._trail = dict(islice(trail.items(), _MOST_WEIGHTS)) if many else trail
        result._followers = result._followers or (follow,)  # unless it is followed as a gradient


def cast(tensor: Any, whole: Any) -> Any:
    """`whole` is `tensor` in a dtype that carries no gradient."""
    if exits.is_live(tensor):
        cut = Cut("cast", whole.dtype.name, *here())
        whole._trail, whole._followers = dict.fromkeys(leaves(tensor._node), cut), (follow,)
    return whole


def to_numpy(tensor: Any) -> None:
    """An array can carry no trail, so it counts at once."""
    if _waiting and tensor._record is not None and exits.is_live(tensor):
        for book in _waiting.intersection([w._book for w in leaves(tensor._record)]):
            book.cut = Cut("numpy", "", *here())


def before_block(tape: Any, records: Iterable[Record]) -> Trail:
    """The watched weights that these records use by way of something older than the tape."""
    found: Trail = {}
    opened, older = tape._times[0], dict[Record, None]()
    for record in records:
        found |= {w: cut for w, cut in _taken_in.get(record, {}).items() if cut.time < opened}
        older |= {x: None for _, x in record.edges if type(x) is Record and x.time < opened}
    for x in [x for x in older if x not in tape._watched][:_MOST_WEIGHTS]:
        found |= dict.fromkeys(leaves(x), Cut("early", x.op.name, x.time, None))
    return {w: cut for w, cut in found.items() if cut.kind == "early" and is_watched(w, [tape])}


def look_at_tape(tape: Any, targets: Pairs, sources: Sequence[Any]) -> None:
    """Note on each source what cut it off from the targets, in whole or in part."""
    trail, asked_at = before_block(tape, tape._records), frames.place()
    for target, _ in targets:
        cuts = (target._trail or {}).items()
        trail |= {w: cut for w, cut in cuts if cut.kind == "cast" or cut.time < tape._times[0]}
    for w in trail.keys() & sources:
        w._book.cut, w._book.asked_at = trail[w], asked_at


def look_at_update(variables: Iterable[Any], given: Pairs, event: str, done: int) -> None:
    """Warn of an optimizer's weights that have had no gradient yet, if the cause is known."""
    if done.bit_count() > 1:  # so after 0, 1, 2, 4, 8, ... updates
        return
    trainable = [w for w in variables if w._requires_grad or w._trainable]
    fed, starved = dict(given), {}
    for w in [w for w in trainable if w not in fed and w._book.stepped[0] < w._book.held]:
        (_waiting.add if done < 4 else _waiting.discard)(w._book)
        needs_tape = event == "step" and not (w._requires_grad or w._book.returned[0])
        if (cut := Cut("variable", "", 0, None) if needs_tape else w._book.cut) is not None:
            starved[w] = cut
    if starved and any([w._book.first_time("starved") for w in starved]):
        frames.warn(mistakes.no_gradient(list(starved), next(iter(starved.values()))))
