"""Folding a run of ops into one box: a call of a layer, or the repeats of a loop.

A fold is always a stretch of the tape, so folding never makes a cycle.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from minigrad.viz import text
from minigrad.viz.graph import Box

WHOLE, MOST_OPS = 150, 300  # the most boxes unless asked, and the most that can be asked for
_ROOMY, _FULL = 14, 24  # boxes on a slide
_LONGEST_REPEAT = 200
_PLAIN = ("add", "multiply", "index", "reshape", "transpose")  # they say least about a loop

Unit: TypeAlias = "Box | Fold"


@dataclass(eq=False, repr=False)
class Fold:
    """A "function" or "layer" is a call of minigrad's own, and a "module" one of the learner's."""

    name: str
    about: str
    kind: Literal["function", "layer", "module", "loop", "stretch"]
    items: list[Unit]
    period: int = 0  # of a loop: how many items make one repeat

    @cached_property
    def ops(self) -> list[Box]:
        return [op for item in self.items for op in ops_of(item)]

    @cached_property
    def repeats(self) -> list[list[Unit]]:
        starts = range(0, len(self.items), self.period) if self.period else ()
        return [self.items[start : start + self.period] for start in starts]

    @cached_property
    def is_stack(self) -> bool:
        """Whether it is a loop over layers, in which each repeat has weights of its own."""
        own = [{x for x in _inputs(repeat) if x.kind == "leaf"} for repeat in self.repeats[-2:]]
        return bool(own and own[0] and own[0].isdisjoint(own[1]))

    @cached_property
    def opened(self) -> list[Unit]:
        """What takes its place. A long loop gives up only its last repeat."""
        count = len(self.repeats)
        if not count:
            return with_loops(self.items) if self.kind != "stretch" else _last(self.items, _FULL)
        if len(self.items) <= _FULL or count == 2:
            return self.items
        if self.is_stack and count <= _FULL:
            named = [(f"repeat {n} of {count}", x) for n, x in enumerate(self.repeats, 1)]
            return [Fold(name, _contents(items), "module", items) for name, items in named]
        return [_loop(self.items[: -self.period], self.period), *self.repeats[-1]]


def ops_of(unit: Unit) -> list[Box]:
    return unit.ops if isinstance(unit, Fold) else [unit]


def _inputs(units: Sequence[Unit]) -> list[Box]:
    return list(dict.fromkeys(x for unit in units for op in ops_of(unit) for x in op.inputs))


def _sort(unit: Unit) -> str:
    return unit.about if isinstance(unit, Fold) else text.printable(unit.op and unit.op.name)


def _contents(units: Sequence[Unit]) -> str:
    names = sorted(dict.fromkeys(map(_sort, units)), key=_PLAIN.__contains__)
    return ", ".join(names[:3]) + ", …" * (len(names) > 3)


def _loop(items: list[Unit], period: int) -> Fold:
    name = f"{len(items) // period:,} × " + (_sort(items[0]) if period == 1 else "loop")
    return Fold(name, _contents(items) if period > 1 else "loop", "loop", items, period)


def _last(units: list[Unit], most: int) -> list[Unit]:
    """Only so many, with the earlier ones in one box."""
    if not (earlier := units[:-most]):
        return units
    name = text.counted(sum(len(ops_of(unit)) for unit in earlier), "earlier op")
    return [Fold(name, _contents(earlier), "stretch", earlier), *units[-most:]]


def with_loops(units: list[Unit]) -> list[Unit]:
    """Fold whatever comes three times in a row with the same shapes, the longest runs first."""
    codes: dict[object, int] = {}
    looks = [(_sort(unit), ops_of(unit)[-1].value.shape) for unit in units]
    tokens, runs = np.array([codes.setdefault(look, len(codes)) for look in looks]), []
    for period in range(1, min(len(units) // 3, _LONGEST_REPEAT) + 1):
        edges = np.flatnonzero(np.diff(tokens[period:] == tokens[:-period], 1, 0, False, False))
        starts, counts = edges[::2], (edges[1::2] - edges[::2]) // period + 1
        runs += [(-n * period, period, i) for i, n in zip(starts[counts > 2], counts[counts > 2])]
    folded, taken = dict(enumerate(units)), np.zeros(len(units), bool)
    for length, period, start in sorted(runs):
        while length < 0 and taken[start]:  # a longer run may have taken its first repeats
            start, length = start + period, length + period
        if -length >= 3 * period and not taken[start : start - length].any():
            taken[start : start - length] = True
            folded[start] = _loop(units[start : start - length], int(period))
    return [unit for i, unit in folded.items() if not taken[i] or unit is not units[i]]


def _call(caller: Any, name: str | None, items: list[Unit]) -> Fold:
    is_function, is_ours = isinstance(caller, str), type(caller).__module__.startswith("minigrad.")
    about = caller if is_function else text.printable(type(caller).__name__)
    kind: Any = "function" if is_function else "layer" if is_ours else "module"
    match items:
        case [Fold(kind="function") as only] if kind != "module":
            items = only.items  # Conv2d's call of conv2d needs no box of its own
    fold = Fold(about if is_function else name or about, about, kind, items)
    for op in [item for item in items if isinstance(item, Box)]:
        op.within = fold.name
    return fold


def with_calls(ops: Sequence[Box], records: Any, name_of: Callable[..., Any]) -> list[Unit]:
    """Fold the ops of each call that is noted on the records, which come newest first."""
    units, calls = list[Unit](ops), dict[int, Any]()
    for record in records:
        call = record.calls
        while call:
            caller, start, call = call
            calls.setdefault(start, (record.time, caller))
    for start, (end, caller) in sorted(calls.items(), reverse=True):  # inner calls start later
        first, last = (bisect(units, t, key=lambda x: ops_of(x)[-1].time) for t in (start, end))
        if first < last:
            units[first:last] = [_call(caller, name_of(caller), units[first:last])]
    return units


def _opened(units: list[Unit], chosen: Sequence[Unit]) -> list[Unit]:
    return [x for u in units for x in (u.opened if isinstance(u, Fold) and u in chosen else [u])]


def _room(fold: Fold, shown: int) -> int:
    """The most boxes that there may be once it is open, for it to be opened unasked."""
    if fold.kind in ("function", "layer") and any(isinstance(item, Box) for item in fold.items):
        tiny = len(fold.ops) == 1 and all(text.is_small(x.value) for x in fold.ops[0].inputs)
        return _ROOMY * (tiny and shown <= 6)
    if fold.kind == "loop":
        short = len(fold.items) <= _ROOMY and len(fold.items) == len(fold.ops)
        return _FULL * (short or (fold.is_stack and len(fold.repeats) <= _FULL))
    return (WHOLE if shown <= 3 else _ROOMY) * (fold.kind != "stretch")


def fitted(units: list[Unit], depth: int | None = None, max_ops: int | None = None) -> list[Unit]:
    """Open folds to a depth, or else for as long as the picture stays fit for a slide."""
    if depth is None and max_ops:
        return _last([op for unit in units for op in ops_of(unit)], max_ops)
    tried: set[Unit] = set()
    while depth != 0 and (folds := [u for u in units if isinstance(u, Fold) and u not in tried]):
        if depth is not None:
            units, depth = _opened(units, folds), (depth - 1) * (len(units) < MOST_OPS)
            continue
        alike = [fold for fold in folds if fold.about == folds[0].about]  # all of them, or none
        tried.update(alike)
        if len(wider := _opened(units, alike)) <= min(_room(x, len(units)) for x in alike):
            units = wider
    crowded = depth is None and len(units) > WHOLE
    return _last(units, max_ops or (12 if crowded else MOST_OPS))


def distinct(units: Sequence[Unit]) -> Iterator[Box]:
    """The ops, with only the last repeat of each loop that uses the same weights throughout."""
    for unit in units:
        if not isinstance(unit, Fold):
            yield unit
        elif unit.repeats and not unit.is_stack:
            yield from distinct(unit.repeats[-1])
        else:
            yield from distinct(unit.items if unit.repeats else with_loops(unit.items))


class View:
    """The boxes that show some units, inputs before results.

    Attributes:
        drawn_as: For each tensor that is in view, the box that it is in.
    """

    def __init__(self, units: Sequence[Unit], inside: str) -> None:
        self.boxes: list[Box] = []
        self.folds: dict[Box, Fold] = {}
        self.drawn_as: dict[Box, Box] = {}
        self.not_drawn: set[Box] = set()
        sources = [_inputs([unit]) for unit in units]
        self._users = Counter([source for each in sources for source in each])
        self._room = 2 * len(units) + 8  # for inputs, of which one op may have hundreds
        for unit, used in zip(units, sources):
            if isinstance(unit, Fold):
                self._add_fold(unit, used)
            else:
                self._add(replace(unit), [unit], unit.inputs)
        for box in self.boxes if inside else ():  # in a module, its own name goes without saying
            box.within = f"{box.within}.".removeprefix(f"{inside}.")[:-1]
            box.name = box.name.removeprefix(f"{inside}.") if "." in inside else box.name

    def _add(self, box: Box, members: Iterable[Box], inputs: Sequence[Box]) -> None:
        for source in dict.fromkeys(inputs):
            if source not in self.drawn_as and self._room > 0:
                self._room -= 1
                self._add(replace(source, formula=None, time=0, within=""), [source], [])
        self.not_drawn.update([x for x in inputs if x not in self.drawn_as])
        box.inputs = [self.drawn_as[x] for x in inputs if x in self.drawn_as]
        self.drawn_as |= dict.fromkeys(members, box)
        self.boxes.append(box)

    def _add_fold(self, fold: Fold, used: list[Box]) -> None:
        weights = [x for x in used if x.kind == "leaf" and self._users[x] == 1]
        last, own = fold.ops[-1], {*fold.ops, *weights}
        constants = [y for x in used if x.kind == "constant" for y in x.inputs or [x] * x.named]
        outside = [x for x in used if x.kind != "constant" and x not in own]
        box = replace(last, name=fold.name, kind="folded", formula=None, weights=weights, within="")
        box.remarks = [f"{fold.about * (fold.about != fold.name)} → {last.name}".strip()]
        loops = [x for x in fold.opened if isinstance(x, Fold) and x.period > 1 and not fold.period]
        loops = [x for x in loops if len(x.repeats) > 4 and not x.is_stack]
        box.repeats = [ops_of(repeat[-1])[-1] for repeat in (loops or [fold])[-1].repeats]
        self.folds[box] = fold
        self._add(box, own, constants[:1] + outside)
        box.inputs = list(dict.fromkeys(box.inputs))
