"""`history`: every backward pass, clearing and update in a block, as a page, table or chart."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from minigrad.engine.tensor import Tensor
from minigrad.errors import seeing as mistakes
from minigrad.viz import text
from minigrad.viz.log import RETURNS, UPDATES, Event
from minigrad.viz.loops import LoopPage
from minigrad.viz.picture import FilePath
from minigrad.viz.recording import Recorder

if TYPE_CHECKING:
    from minigrad.viz.charts import Chart

_MOST_ROWS, _MOST_TENSORS = 60, 3
_VERBS = {"backward": "added"} | dict.fromkeys(RETURNS, "returned") | dict.fromkeys(UPDATES, "used")


class History(Recorder):
    """What `history` returns. It shows itself in a notebook as a page, and prints as a table.

    Attributes:
        events: The first 1,000 and the last 100, each with its `number`, its `kind`, `where` it
            happened, and its `changes` by tensor.
        count: How many events there were in all.
        label: What its page calls it.
    """

    def _table(self, only: Sequence[Tensor] = ()) -> str:
        rows = [["#", "event", "where", "tensor", "gradient", ".grad afterwards"]]
        names = {w: self.names[w] for w in only if w in self.names} or self.names
        events = [e for e in self.events if not only or e.changes.keys() & names]
        left_out = len(events) - _MOST_ROWS + self.count - len(self.events)
        del events[_MOST_ROWS - 10 : -10]
        for place, event in enumerate(events, 1):
            lines = [[name, *_cells(event, w)] for w, name in names.items() if w in event.changes]
            if len(lines) > _MOST_TENSORS + 1:
                lines[_MOST_TENSORS:] = [[f"{len(lines) - _MOST_TENSORS:,} more", "", ""]]
            start = [str(event.number), event.kind, event.where]
            rows += [(["", "", ""] if i else start) + line for i, line in enumerate(lines)]
            if left_out > 0 and place == _MOST_ROWS - 10:
                rows.append(["…", text.counted(left_out, "more event"), "", "", "", ""])
        return f"{self.label}\n" * bool(self.label) + text.table(rows, *self.notes)

    def __repr__(self) -> str:
        return self._table() if self.events else "Nothing has happened yet."

    def _compared(self, tensors: Sequence[Tensor], beside: object) -> tuple[list[History], str]:
        """The histories to show, and their tables."""
        if not isinstance(beside, History | None):
            raise mistakes.needs("beside=", "another history", beside)
        histories = [self] if beside is None else [self, beside]
        for tensor in tensors:
            if not isinstance(tensor, Tensor):
                raise mistakes.needs("A history's picture", "tensors (or beside=another)", tensor)
            if not any(tensor in history.names for history in histories):
                raise mistakes.no_events(" of that tensor")
        return histories, "\n\n".join(history._table(tensors) for history in histories)

    def page(self, *tensors: Tensor, beside: History | None = None) -> LoopPage:
        """A page that steps through the loop, line by line. It has `save(path)` and `html()`.

        Args:
            tensors: The weights to show. Unless given, the first eight.
            beside: Another history, to step through next to this one.
        """
        return LoopPage(*self._compared(tensors, beside), tensors)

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

        return timeline(*self._compared(tensors, beside), tensors)

    def plot_layers(self) -> Chart:
        """Over training, by layer: the size of gradients and of activations, and dead units.

        Returns a matplotlib `Figure`, as `plot` does. It prints as a table of the two ends.
        """
        return self._layers.chart()


def _cells(event: Event, tensor: Tensor) -> list[str]:
    change, verb = event.changes[tensor], _VERBS.get(event.kind)
    amount = f"{verb} {change.amount.text}" if change.amount and verb else ""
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
