"""Listening to a training loop, and writing each event into a log of bounded size."""

import linecache
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from minigrad.core.scope import Pairs, listeners
from minigrad.engine.storage import peek
from minigrad.engine.tensor import Tensor
from minigrad.errors import frames
from minigrad.errors import seeing as mistakes
from minigrad.guards import ledger, origins, sites
from minigrad.viz import log, text
from minigrad.viz.explaining import bare
from minigrad.viz.layers import Layers
from minigrad.viz.log import RETURNS, UPDATES, Change, Event, Log, Part, Reading, piled
from minigrad.viz.names import Names

_LINES_IN_A_LOOP, _MOST_TENSORS = 4, 500
_TOO_MANY = f"Only the first {_MOST_TENSORS} tensors were followed."


class Recorder(Log):
    def __init__(self, label: str = "") -> None:
        super().__init__(label)
        self._layers = Layers()

    def __enter__(self) -> Self:
        if self._hear in ledger.readers.get():
            raise mistakes.history_open()
        self._piles: dict[Tensor, Sequence[Part]] = {}
        self._returned: dict[Tensor, Sequence[Part]] = {}
        self._before: dict[Tensor, Reading | None] = {}
        self._by: Any = None
        ledger.readers.set((*ledger.readers.get(), self._hear))
        listeners.insert(0, self._hear_first)
        return self

    def __exit__(self, *exception: Any) -> None:
        ledger.readers.set(tuple(x for x in ledger.readers.get() if x != self._hear))
        listeners.remove(self._hear_first)

    def _hear_first(self, kind: str, pairs: Pairs, by: Any) -> None:
        """What the ledger does not pass on: who makes an event, and the weights before it."""
        if self._hear not in ledger.readers.get():  # it is another thread's
            return
        self._by = by
        if kind == "before step":
            self._meet(pairs)
        for tensor, gradient in pairs if kind in ("before step", "before write") else ():
            if tensor in self.names:
                self._read(tensor, gradient if kind == "before step" else None)
                place = self.places.setdefault(tensor, (0,) * len(tensor.shape))
                self._before[tensor] = log.read(peek(tensor), place)

    def _meet(self, pairs: Pairs) -> None:
        new = [tensor for tensor, _ in pairs if tensor not in self.names and all(tensor.shape)]
        room = _MOST_TENSORS - len(self.names)
        if len(new) > room and _TOO_MANY not in self.notes:
            self.notes.append(_TOO_MANY)
        if new and room:
            found = Names()
            for tensor in sorted(new, key=lambda tensor: tensor._born)[:room]:
                name = found.of(tensor._node) or f"w{len(self.names) + 1}"
                if name in self.names.values():
                    name += f" ({len(self.names) + 1})"
                self.names[tensor] = name

    def _hear(self, kind: str, site: sites.Site, pairs: Pairs) -> None:
        by, self._by = self._by, None  # or it would keep a graph
        self._meet(pairs)
        line = site[1][0].co_filename, frames.line_of(site[1]) or 0
        if line[0] not in self.sources:
            linecache.checkcache(line[0])
            self.sources[line[0]] = linecache.getlines(line[0])
        if kind in ("backward", *RETURNS):
            self._layers.add(by, pairs, self.names)
        optimizer = by if kind in UPDATES else None
        with np.errstate(all="ignore"):
            changes = {
                tensor: self._change(kind, f"line {line[1]}", tensor, amount, optimizer)
                for tensor, amount in pairs
                if tensor in self.names
            }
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
        if len(self.events) > log.FIRST + log.LAST:
            del self.events[log.FIRST]

    def _change(self, kind: str, line: str, tensor: Tensor, given: Any, optimizer: Any) -> Change:
        amount, held = self._read(tensor, given), self._read(tensor, tensor._grad)
        if tensor not in self._piles:
            self._piles[tensor] = _left_over(tensor, held, amount if kind == "backward" else None)
        pile, returned = self._piles[tensor], self._returned.get(tensor, ())
        part = amount and Part(amount.element, amount.numbers, line, amount.rows)
        if part and kind == "backward":
            pile = piled(pile, part)
        elif part and kind == "grad assigned":
            pile = [part]
        elif part and kind == "grad edited":
            element = part.element - sum([x.element for x in pile])
            numbers = part.numbers - sum([x.numbers for x in pile])
            pile = piled(pile, Part(element, numbers, f"edit, {line}"))
        elif part and kind in RETURNS:
            returned = piled(returned, part)
        origin = origins.of(given)  # an update may be handed `.grad / 2`
        reworked = origin and origin.first and origin.owner() is tensor
        from_grad = bool(kind in UPDATES and held and (given is tensor._grad or reworked))
        stale = from_grad and {x.used for x in pile} == {True, False}
        kept = [x._replace(used=True) for x in pile] if from_grad else pile
        self._piles[tensor] = kept if kind != "zero_grad" else ()
        self._returned[tensor] = () if kind in (*UPDATES, "grad assigned") else returned

        place, moments = self.places.get(tensor), {}
        after = None if place is None else log.read(peek(tensor), place)
        before = self._before.get(tensor, after) if kind in UPDATES and after else after
        self._before[tensor] = after
        for name, x in optimizer._states[optimizer._variables[tensor]].items() if optimizer else ():
            if isinstance(x, np.ndarray | np.floating | float) and np.shape(x) == tensor.shape:
                moments[text.printable(name)] = log.read(np.asarray(x), place).numbers
        return Change(amount, held, stale, from_grad, pile, returned, before, after, moments)

    def _read(self, tensor: Tensor, given: Tensor | None) -> Reading | None:
        if given is None:
            return None
        if tensor not in self.places and (largest := log.largest(bare(given))) is not None:
            self.places[tensor] = largest
        return log.read(bare(given), self.places.get(tensor), in_words=True)


def _left_over(tensor: Tensor, held: Reading | None, added: Reading | None) -> list[Part]:
    """What was in `.grad` before the history began."""
    book = tensor._book
    if held is None or (added and np.array_equal(held.numbers, added.numbers, True)):
        return []
    used = bool(book and book.entries and book.entries[0][0] < book.used and added)
    element, numbers = (added.element, added.numbers) if added else (0, 0)
    return [Part(held.element - element, held.numbers - numbers, "from before", used=used)]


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
