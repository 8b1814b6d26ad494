"""`history`: every backward pass, clearing and update in a block, as a table or a timeline."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.errors import seeing as mistakes
from minigrad.guards import ledger, sites
from minigrad.viz import text
from minigrad.viz.explaining import bare
from minigrad.viz.log import RETURNS, UPDATES, Change, Event, Log, Reading
from minigrad.viz.names import Names

if TYPE_CHECKING:
    from minigrad.viz.charts import Chart

_MOST_ROWS, _MOST_TENSORS, _LINES_IN_A_LOOP = 60, 3, 4


def _element(gradient: Any, place: tuple[int, ...]) -> float:
    if not isinstance(gradient, IndexedSlices):
        return float(gradient[place])
    ids, slices = gradient.data._joined()  # type: ignore[attr-defined]
    return float(slices[(ids == place[0], *place[1:])].sum())


def _largest(gradient: Any) -> tuple[int, ...] | None:
    """The place of the element that is furthest from zero, unless all are zero."""
    if isinstance(gradient, IndexedSlices):
        ids, slices = gradient.data.coalesce()._joined()  # type: ignore[attr-defined]
        place = _largest(slices)
        return place and (int(ids[place[0]]), *place[1:])
    if not gradient.any():
        return None
    return tuple(map(int, np.unravel_index(np.abs(gradient).argmax(), gradient.shape)))


class History(Log, text.Printed):
    """What `history` returns. Print it for a table, or call `plot`.

    Attributes:
        events: In order, each with its `kind`, `where` it happened, and its `changes` by tensor.
    """

    def __init__(self) -> None:
        super().__init__()
        self._used: dict[Tensor, int] = {}

    def __enter__(self) -> Self:
        if self._hear in ledger.readers.get():
            raise mistakes.history_open()
        ledger.readers.set((*ledger.readers.get(), self._hear))
        return self

    def __exit__(self, *exception: Any) -> None:
        ledger.readers.set(tuple(x for x in ledger.readers.get() if x != self._hear))

    def _hear(
        self, kind: str, site: sites.Site, pairs: Sequence[tuple[Tensor, Tensor | None]]
    ) -> None:
        if new := [tensor for tensor, _ in pairs if tensor not in self.names]:
            found = Names()
            for tensor in sorted(new, key=lambda tensor: tensor._born):
                used = tensor._book.used if tensor._book else site
                self._used[tensor] = 0 if used is site else used[0]
                name = found.of(tensor._node) or f"w{len(self.names) + 1}"
                if name in self.names.values():
                    name += f" ({len(self.names) + 1})"
                self.names[tensor] = name
        changes = {tensor: self._change(kind, site, tensor, amount) for tensor, amount in pairs}
        where = sites.describe(site)
        # A loop over the parameters makes one event of each line, and not one for each parameter.
        for recent in self.events[: -1 - _LINES_IN_A_LOOP : -1]:
            if recent.changes.keys() & changes or recent.kind in ("backward", *RETURNS):
                break
            if (recent.kind, recent.where) == (kind, where):
                recent.changes.update(changes)
                return
        self.events.append(Event(kind, where, changes))

    def _change(self, kind: str, site: sites.Site, tensor: Tensor, amount: Any) -> Change:
        stale, book = False, tensor._book
        if kind in UPDATES and book and book.entries and amount is tensor._grad:
            before = self._used[tensor]
            stale = book.entries[0][0][0] < before < book.entries[-1][0][0]
            self._used[tensor] = site[0]
        return Change(self._read(tensor, amount), self._read(tensor, tensor._grad), stale)

    def _read(self, tensor: Tensor, given: Tensor | None) -> Reading | None:
        if given is None:
            return None
        gradient = bare(given)
        if tensor not in self.places and (largest := _largest(gradient)) is not None:
            self.places[tensor] = largest
        place = self.places.get(tensor)
        return Reading(text.brief(gradient), 0.0 if place is None else _element(gradient, place))

    def _rows(self, only: Sequence[Tensor] = ()) -> list[list[str]]:
        rows = [["#", "event", "where", "tensor", "gradient", ".grad afterwards"]]
        chosen = dict.fromkeys(only) if self.names.keys() & only else self.names
        numbered = [
            (n, e) for n, e in enumerate(self.events, 1) if not only or e.changes.keys() & chosen
        ]
        left_out = len(numbered) - _MOST_ROWS
        if left_out > 0:
            del numbered[_MOST_ROWS - 10 : -10]
        for place, (number, event) in enumerate(numbered, 1):
            start = [str(number), event.kind, event.where]
            tensors = [tensor for tensor in chosen if tensor in event.changes]
            for tensor in tensors[:_MOST_TENSORS] if tensors[_MOST_TENSORS + 1 :] else tensors:
                rows.append(
                    [*start, self.names[tensor], *_cells(event.kind, event.changes[tensor])]
                )
                start = ["", "", ""]
            if tensors[_MOST_TENSORS + 1 :]:
                rows.append([*start, f"{len(tensors) - _MOST_TENSORS:,} more", "", ""])
            if left_out > 0 and place == _MOST_ROWS - 10:
                rows.append(["…", text.counted(left_out, "more event"), "", "", "", ""])
        return rows

    def __str__(self) -> str:
        return "\n".join(text.table(self._rows())) if self.events else "Nothing has happened yet."

    def _repr_html_(self) -> str:
        rows = [
            "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
            for i, cells in enumerate(self._rows())
            for tag in ["td" if i else "th"]
        ]
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"

    def plot(self, *tensors: Tensor, beside: History | None = None) -> Chart:
        """A timeline in which contributions stack up in `.grad` and are cleared.

        Returns a matplotlib `Figure`, which shows itself in a notebook and has `save(path)`.
        It prints as the tables that it was drawn from.

        Args:
            tensors: The tensors to give a panel each. Unless given, the first few.
            beside: Another history, such as that of a tape loop, to plot next to this one.
        """
        from minigrad.viz.timeline import timeline

        if not isinstance(beside, History | None):
            raise mistakes.needs("beside=", "another history", beside)
        for tensor in tensors:
            if not isinstance(tensor, Tensor):
                raise mistakes.needs("plot(w)", "a tensor (or beside=other_history)", tensor)
        histories = [self] if beside is None else [self, beside]
        figure = timeline(histories, tensors)
        figure.description = "\n\n".join("\n".join(text.table(h._rows(tensors))) for h in histories)
        return figure


def _cells(kind: str, change: Change) -> list[str]:
    verb = {"backward": "added "} | dict.fromkeys(RETURNS, "returned ")
    verb |= dict.fromkeys(UPDATES, "used ")
    amount = verb[kind] + change.amount.text if change.amount and kind in verb else ""
    return [amount + " (stale)" * change.stale, change.held.text if change.held else "None"]


def history() -> History:
    """Record each backward, zero_grad, step, tape.gradient and apply_gradients in a block.

    >>> import minigrad as mg
    >>> w = mg.tensor(3.0, requires_grad=True)
    >>> optimizer = mg.optim.SGD([w], lr=0.1)
    >>> with mg.history() as h:
    ...     (w * w).backward()
    ...     optimizer.step()
    ...     optimizer.zero_grad()
    >>> [event.kind for event in h.events]
    ['backward', 'step', 'zero_grad']
    """
    return History()
