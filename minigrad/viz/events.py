"""`history`: every backward pass, clearing and update in a block, as a page, table or chart."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from minigrad.engine.tensor import Tensor
from minigrad.errors import seeing as mistakes
from minigrad.viz import text
from minigrad.viz.log import RETURNS, UPDATES, Change
from minigrad.viz.loops import LoopPage
from minigrad.viz.picture import FilePath
from minigrad.viz.recording import Recorder

if TYPE_CHECKING:
    from minigrad.viz.charts import Chart

_MOST_ROWS, _MOST_TENSORS = 60, 3


class History(Recorder, text.Printed):
    """What `history` returns. It shows itself in a notebook as a page, and prints as a table.

    Attributes:
        events: The first 1,000 and the last 100, each with its `number`, its `kind`, `where` it
            happened, and its `changes` by tensor.
        count: How many events there were in all.
        label: What its page calls it.
    """

    def _rows(self, only: Sequence[Tensor] = ()) -> list[list[str]]:
        rows = [["#", "event", "where", "tensor", "gradient", ".grad afterwards"]]
        chosen = dict.fromkeys(only) if self.names.keys() & only else self.names
        events = [e for e in self.events if not only or e.changes.keys() & chosen]
        left_out = len(events) - _MOST_ROWS + self.count - len(self.events)
        del events[_MOST_ROWS - 10 : -10]
        for place, event in enumerate(events, 1):
            start = [str(event.number), event.kind, event.where]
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

    def _table(self, only: Sequence[Tensor] = ()) -> str:
        return "\n".join(filter(None, [self.label, *text.table(self._rows(only)), *self.notes]))

    def __str__(self) -> str:
        return self._table() if self.events else "Nothing has happened yet."

    def _compared(self, tensors: Sequence[Tensor], beside: History | None) -> list[History]:
        if not isinstance(beside, History | None):
            raise mistakes.needs("beside=", "another history", beside)
        histories = [self] if beside is None else [self, beside]
        for tensor in tensors:
            if not isinstance(tensor, Tensor):
                raise mistakes.needs("A history's picture", "tensors (or beside=another)", tensor)
            if not any(tensor in history.names for history in histories):
                raise mistakes.no_events(" of that tensor")
        return histories

    def page(self, *tensors: Tensor, beside: History | None = None) -> LoopPage:
        """A page that steps through the loop, line by line. It has `save(path)` and `html()`.

        Args:
            tensors: The weights to show. Unless given, the first eight.
            beside: Another history, to step through next to this one.
        """
        histories = self._compared(tensors, beside)
        return LoopPage(histories, tensors, "\n\n".join(h._table(tensors) for h in histories))

    def html(self) -> str:
        """Its whole page, which needs no network and no other file."""
        return self.page().html()

    def save(self, path: FilePath, *, beside: History | None = None) -> Path:
        """Write its page (.html) or its table (.txt), and return the path."""
        return self.page(beside=beside).save(path)

    def _repr_html_(self) -> str | None:
        has_gradients = any(x.amount for event in self.events for x in event.changes.values())
        return self.page()._repr_html_() if has_gradients else None

    def plot(self, *tensors: Tensor, beside: History | None = None) -> Chart:
        """A timeline in which contributions stack up in `.grad` and are cleared.

        Returns a matplotlib `Figure`, which shows itself in a notebook and has `save(path)`.
        It prints as the tables that it was drawn from.

        Args:
            tensors: The tensors to give a panel each. Unless given, the first few.
            beside: Another history, such as that of a tape loop, to plot next to this one.
        """
        from minigrad.viz.timeline import timeline

        histories = self._compared(tensors, beside)
        figure = timeline(histories, tensors)
        figure.description = "\n\n".join(h._table(tensors) for h in histories)
        return figure

    def plot_layers(self) -> Chart:
        """Over training, by layer: the size of gradients and of activations, and dead units.

        Returns a matplotlib `Figure`, as `plot` does. It prints as a table of the two ends.
        """
        return self._layers.chart()


def _cells(kind: str, change: Change) -> list[str]:
    verb = {"backward": "added "} | dict.fromkeys(RETURNS, "returned ")
    verb |= dict.fromkeys(UPDATES, "used ")
    amount = verb[kind] + change.amount.text if change.amount and kind in verb else ""
    return [amount + " (stale)" * change.stale, change.held.text if change.held else "None"]


def history(label: str = "") -> History:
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

    Args:
        label: What to call this loop, when it is shown beside another.
    """
    return History(label)
