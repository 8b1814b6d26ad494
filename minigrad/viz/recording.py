"""Listening to a training loop, and writing each event into a log of bounded size."""

import linecache
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Self

import numpy as np

from minigrad.core.scope import Pairs, listeners
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.storage import peek
from minigrad.engine.tensor import Tensor
from minigrad.errors import frames
from minigrad.errors import seeing as mistakes
from minigrad.guards import ledger, origins, sites
from minigrad.viz import log, text
from minigrad.viz.layers import Layers
from minigrad.viz.log import RETURNS, UPDATES, Change, Event, Part, piled
from minigrad.viz.names import Names

_FIRST, _LAST = 1000, 100  # the events that are kept
_LINES_IN_A_LOOP, _MOST_TENSORS = 4, 500


class Recorder:
    def __init__(self, label: str = "") -> None:
        self.label = text.printable(label, 80)
        self.events: list[Event] = []
        self.count = 0
        self.names: dict[Tensor, str] = {}
        self.places: dict[Tensor, tuple[int, ...]] = {}  # the element that is followed
        self.sources: dict[str, list[str]] = {}  # the lines of each file, as they were then
        self.notes: list[str] = []
        self._layers = Layers()

    def name_of_element(self, tensor: Tensor) -> str:
        place = self.places.get(tensor)
        return self.names[tensor] + (str(list(place)) if place and tensor.size > 1 else "")

    def chosen(self, asked: Sequence[Tensor]) -> list[Tensor]:
        """Those asked for, or else all that have a gradient, the two styles taking turns."""
        if known := [tensor for tensor in asked if tensor in self.names]:
            return known
        given = {(t, e.kind) for e in self.events for t, x in e.changes.items() if x.amount}
        if not given:
            raise mistakes.no_events()
        summed = {tensor for tensor, kind in given if kind == "backward"}
        others = {tensor for tensor, _ in given} - summed
        styles = [[t for t in self.names if t in group] for group in (summed, others)]
        return [t for pair in zip_longest(*styles) for t in pair if t is not None]

    def __enter__(self) -> Self:
        if self._hear in ledger.readers.get():
            raise mistakes.history_open()
        self._piles: dict[Tensor, tuple[list[Part], list[Part]]] = {}  # in `.grad`, and returned
        self._before: dict[Tensor, Part | None] = {}
        ledger.readers.set((*ledger.readers.get(), self._hear))
        listeners.insert(0, self._hear_first)
        return self

    def __exit__(self, *exception: Any) -> None:
        ledger.readers.set(tuple(x for x in ledger.readers.get() if x != self._hear))
        listeners.remove(self._hear_first)

    def _hear_first(self, kind: str, pairs: Pairs, by: Any) -> None:
        """Read the weights before they change, which the ledger does not pass on."""
        is_ours = self._hear in ledger.readers.get()  # and not another thread's
        if is_ours and kind == "before step":
            self._meet(pairs)
        for tensor, gradient in pairs if is_ours and kind.startswith("before") else ():
            if tensor in self.names:
                self._read(tensor, gradient if kind == "before step" else None)
                place = self.places.setdefault(tensor, (0,) * tensor.ndim)
                self._before[tensor] = log.read(peek(tensor), place)

    def _meet(self, pairs: Pairs) -> None:
        new = [tensor for tensor, _ in pairs if tensor not in self.names and tensor.size]
        room = _MOST_TENSORS - len(self.names)
        if len(new) > room:
            self.notes = [f"Only the first {_MOST_TENSORS} tensors were followed."]
        if new and room:
            found = Names()
            for tensor in sorted(new, key=lambda tensor: tensor._born)[:room]:
                number = len(self.names) + 1
                name = found.of(tensor) or f"w{number}"
                self.names[tensor] = f"{name} ({number})" if name in self.names.values() else name

    @np.errstate(all="ignore")
    def _hear(self, kind: str, site: sites.Site, pairs: Pairs, by: Any) -> None:
        self._meet(pairs)
        line = site[1][0].co_filename, frames.line_of(site[1]) or 0
        if line[0] not in self.sources:
            linecache.checkcache(line[0])
            self.sources[line[0]] = linecache.getlines(line[0])
        given = {tensor: amount for tensor, amount in pairs if tensor in self.names}
        if kind in ("backward", *RETURNS):
            reached = [tensor for tensor in self.names if given.get(tensor) is not None]
            self._layers.add(by, {self.names[w]: given[w]._snapshot(True) for w in reached})
        optimizer = by if kind in UPDATES else None
        changes = {w: self._change(kind, line[1], w, x, optimizer) for w, x in given.items()}
        # A loop over the parameters makes one event of each line, and not one for each parameter.
        for recent in self.events[: -1 - _LINES_IN_A_LOOP : -1]:
            if recent.changes.keys() & changes or recent.kind in ("backward", *RETURNS):
                break
            if (recent.kind, recent.line) == (kind, line):
                recent.changes.update(changes)
                return
        self.count += 1
        about = _about(optimizer, kind) if optimizer else ("", "")
        self.events.append(Event(kind, sites.describe(site), changes, line, self.count, *about))
        del self.events[_FIRST:-_LAST]

    def _change(self, kind: str, line: int, tensor: Tensor, given: Any, optimizer: Any) -> Change:
        amount, held = self._read(tensor, given), self._read(tensor, tensor._grad)
        added = amount if kind == "backward" else None
        pile, returned = self._piles.get(tensor) or (_left_over(tensor, held, added), [])
        if amount:
            rows = f"{text.touched(given)} · " if isinstance(given, IndexedSlices) else ""
            part = amount._replace(source=f"{rows}line {line}")
            if kind in RETURNS:
                returned = piled(returned, part)
            elif kind == "grad edited":
                pile = piled(pile, part.less(pile, f"edit, line {line}"))
            elif kind in ("backward", "grad assigned"):
                pile = piled(pile if added else [], part)
        origin = origins.of(given)  # an update may be handed `.grad / 2`
        reworked = origin and origin.first and origin.owner() is tensor
        from_grad = bool(kind in UPDATES and held and (given is tensor._grad or reworked))
        kept = [x._replace(used=x.used or from_grad) for x in pile if kind != "zero_grad"]
        self._piles[tensor] = kept, [] if kind in (*UPDATES, "grad assigned") else returned

        place, moments = self.places.get(tensor), {}
        after = None if place is None else log.read(peek(tensor), place)
        before = self._before.get(tensor, after) if kind in UPDATES and after else after
        self._before[tensor] = after
        for name, x in optimizer._states[optimizer._variables[tensor]].items() if optimizer else ():
            if isinstance(x, np.ndarray | np.floating | float) and np.shape(x) == tensor.shape:
                moments[text.printable(name)] = log.read(np.asarray(x), place).numbers
        return Change(amount, held, from_grad, pile, returned, before, after, moments)

    def _read(self, tensor: Tensor, given: Tensor | None) -> Part | None:
        if given is None:
            return None
        gradient = given._snapshot(True)
        if tensor not in self.places and (largest := log.largest(gradient)) is not None:
            self.places[tensor] = largest
        return log.read(gradient, self.places.get(tensor))._replace(text=text.brief(gradient))


def _left_over(tensor: Tensor, held: Part | None, added: Part | None) -> list[Part]:
    """What was in `.grad` before the history began."""
    book = tensor._book
    if held is None or (added and np.array_equal(held.numbers, added.numbers, True)):
        return []
    used = bool(book and book.entries and book.entries[0][0] < book.used and added)
    return [held.less([added] if added else [], "from before", used)]


def _about(optimizer: Any, kind: str) -> tuple[str, str]:
    """An optimizer's name, and what it does to the gradients that it is given."""
    name, remarks = text.printable(type(optimizer).__name__), []
    if (every := optimizer.gradient_accumulation_steps) and kind != "flush":
        count = optimizer._pending.count or every
        then = "so it updates with their mean" if count == every else "so nothing moves yet"
        remarks.append(f"{name} keeps its own total. This is call {count} of {every}, {then}.")
    remarks += [f"{name} clips first: {how}={limit:g}." for how, limit in optimizer._clip.items()]
    rates = {group["lr"] for group in optimizer.param_groups}
    return name + (f", lr {text.number(*rates)}" if len(rates) == 1 else ""), " ".join(remarks)
