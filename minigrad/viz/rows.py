"""`draw_rows`: which rows a sparse gradient touches, and which rows each optimizer then moves."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import Context
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors import seeing as mistakes
from minigrad.errors.values import bad_value
from minigrad.ops.op import value
from minigrad.optim import SGD, Adam, Optimizer
from minigrad.viz import style, text
from minigrad.viz.picture import Image

if TYPE_CHECKING:
    from minigrad.viz.charts import Chart

_MOST_ROWS, _MOST_STEPS = 16, 12
_LOOKED_UP, _MOVED = {"color": style.AMBER}, {"color": style.BLUE}
_COASTED = {"facecolor": style.VALUE_TINT, "edgecolor": style.BLUE, "linestyle": "--"}
_KEY = {"looked up (times)": _LOOKED_UP, "moved (distance)": _MOVED}
_KEY |= {"moved by momentum, though not looked up": _COASTED}


def _sparse(given: Any) -> IndexedSlices:
    if not isinstance(given, Tensor):
        raise mistakes.needs("draw_rows", "a sparse gradient, or a list of them", given)
    gradient = given if isinstance(given, IndexedSlices) else given._grad
    if not isinstance(gradient, IndexedSlices):
        raise mistakes.not_sparse(given)
    return gradient


def _distances(optimizer: Optimizer, gradients: Sequence[IndexedSlices], warm: bool) -> Any:
    """How far it moves each row of a fresh table, as (row, step)."""
    table, tables = Variable(np.zeros(gradients[0].shape)), []
    for gradient in [np.ones(table.shape) if warm else None, *gradients]:
        if gradient is not None:
            optimizer.apply_gradients([(gradient, table)])
        tables.append(table.numpy().reshape(len(table), -1))
    return np.linalg.norm(np.diff(tables, axis=0), axis=2).T


class RowsPicture(Image):
    """What `draw_rows` returns. It shows itself in a notebook, and prints as a table.

    Attributes:
        labels: The rows that are shown. The last may stand for all those never looked up.
        lookups: How often each was looked up, as (row, step).
        moved: By optimizer, how far each moved, as (row, step).
    """

    def __init__(self, gradients: Sequence[IndexedSlices], lr: float, warm: bool) -> None:
        size, *rest = gradients[0].shape
        chunks = [gradient._joined() for gradient in gradients]
        touched = np.unique(np.concatenate([ids for ids, _ in chunks]))
        rows = np.arange(size) if size <= _MOST_ROWS else touched[: _MOST_ROWS - 1]
        self.labels = [f"row {row}" for row in rows]
        # Each row is updated on its own, so one row can stand for all that are never looked up.
        if size > max(_MOST_ROWS, len(touched)):
            self.labels.append(text.counted(size - len(touched), "other"))
        self.notes = ["Every row had a gradient of ones in an earlier step."] * warm
        if len(touched) > len(rows):
            self.notes.append(f"The first {len(rows)} of {len(touched):,} touched rows are shown.")

        small, counts = [], []
        for ids, slices in chunks:
            kept = np.isin(ids, rows)
            places = np.searchsorted(rows, ids[kept])
            small.append(IndexedSlices(value(slices)[kept], places, (len(self.labels), *rest)))
            counts.append(np.bincount(places, minlength=len(self.labels)))
        self.lookups = np.stack(counts, axis=1)
        optimizers = {"SGD": SGD(lr), "Adam": Adam(lr), "lazy Adam": Adam(lr, lazy=True)}
        # An empty context has no open tape or history to overhear these updates.
        self.moved = {k: Context().run(_distances, x, small, warm) for k, x in optimizers.items()}

        lines = [["step", "rows", "looked up", *[f"{name} moves" for name in self.moved]]]
        for (step, row), count in np.ndenumerate(counts):
            start = ["" if row else str(step + 1), self.labels[row], f"{count}×" if count else "-"]
            lines.append(start + [text.number(far[row, step], 3) for far in self.moved.values()])
        self.description = text.table(lines, *self.notes)

    @cached_property
    def figure(self) -> Chart:
        """The matplotlib `Figure`, to customise."""
        from minigrad.viz.charts import chart, plain

        rows, steps = self.lookups.shape
        figure = chart(1 + 4 * max(1.9, 0.62 * steps + 0.2), 1.5 + 0.36 * rows)
        panels = {"": self.lookups} | self.moved
        for axes, (name, amounts) in zip(figure.subplots(1, 4, sharey=True), panels.items()):
            for (row, step), amount in np.ndenumerate(amounts):
                look = (_MOVED if self.lookups[row, step] else _COASTED) if name else _LOOKED_UP
                axes.bar(step, 0.84, 0.9, row - 0.42, **look if amount else {"color": style.SHADE})
                if amount:
                    label = text.number(amount, 2) if name else f"{amount}×"
                    ink = style.PAPER if look is _MOVED else style.INK
                    axes.text(step, row, label, ha="center", va="center", color=ink, fontsize=9.5)
            axes.set_yticks(range(rows), self.labels)
            axes.set_xticks(range(steps), [f"step {i + 1}" * (steps > 1) for i in range(steps)])
            axes.set(xlim=(-0.5, steps - 0.5), ylim=(rows - 0.5, -0.5))
            plain(axes, f"{name} moves" if name else "Gradient touches")
        figure.key(_KEY, 3)
        if self.notes:
            figure.suptitle(" ".join(self.notes), fontsize=10, color=style.MUTED)
        figure.description = self.description
        return figure

    def _render(self, kind: str, dpi: int = 192) -> bytes:
        return self.figure._render(kind, dpi)


def draw_rows(*gradients: Any, lr: float = 0.1, warm: bool | None = None) -> RowsPicture:
    """Show the rows that sparse gradients touch, and the rows that SGD, Adam and lazy Adam move.

    The real optimizers run on a copy, so no table changes.

    >>> import minigrad as mg
    >>> first = mg.IndexedSlices([[1.0], [1.0]], indices=[0, 0], dense_shape=(2, 1))
    >>> second = mg.IndexedSlices([[1.0]], indices=[1], dense_shape=(2, 1))
    >>> mg.draw_rows(first, second)
    step  rows   looked up  SGD moves  Adam moves  lazy Adam moves
    1     row 0  2×         0.2        0.1         0.1
          row 1  -          0          0           0
    2     row 0  -          0          0.067       0
          row 1  1×         0.1        0.0744      0.0744

    Args:
        gradients: An `IndexedSlices` for each step, one by one or in a list. A table stands for
            its `.grad`.
        lr: The learning rate of all three.
        warm: Begin with an unseen step that touches every row, as in the midst of training. On a
            very first step Adam and lazy Adam agree, so a lone gradient gets this unless told not.
    """
    if len(gradients) == 1 and isinstance(gradients[0], list | tuple):
        gradients = tuple(gradients[0])
    if not 1 <= len(gradients) <= _MOST_STEPS:
        raise bad_value("The number of gradients", len(gradients), f"from 1 to {_MOST_STEPS}")
    sparse = [_sparse(given) for given in gradients]
    shapes = sorted({gradient.shape for gradient in sparse})
    if len(shapes) > 1 or not shapes[0][0]:
        raise bad_value("The shape of the gradients", shapes, "that of one table with rows")
    return RowsPicture(sparse, lr, len(sparse) == 1 if warm is None else warm)
