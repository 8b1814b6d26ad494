"""`draw_rows`: which rows a sparse gradient touches, and which rows each optimizer then moves."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import Context
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors import seeing as mistakes
from minigrad.errors.values import bad_value
from minigrad.ops.op import value
from minigrad.optim import SGD, Adam
from minigrad.viz import style, text
from minigrad.viz.picture import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from minigrad.viz.charts import Chart

_MOST_ROWS, _MOST_STEPS = 16, 12


def _sparse(given: Any) -> IndexedSlices:
    if not isinstance(given, Tensor):
        raise mistakes.needs("draw_rows", "a sparse gradient, or a list of them", given)
    gradient = given if isinstance(given, IndexedSlices) else given._grad
    if not isinstance(gradient, IndexedSlices):
        raise mistakes.not_sparse(given)
    return gradient


def _distances(gradients: Sequence[IndexedSlices], lr: float, warm: bool) -> dict[str, Any]:
    """How far each real optimizer moves each row of a fresh table, as (row, step)."""
    shape, distances = gradients[0].shape, {}
    for name, optimizer in [
        ("SGD", SGD(lr)), ("Adam", Adam(lr)), ("lazy Adam", Adam(lr, lazy=True))
    ]:  # fmt: skip
        table, moves = Variable(np.zeros(shape)), []
        if warm:
            optimizer.apply_gradients([(np.ones(shape), table)])
        for gradient in gradients:
            before = table.numpy()
            optimizer.apply_gradients([(gradient, table)])
            moves.append(np.linalg.norm((table.numpy() - before).reshape(shape[0], -1), axis=1))
        distances[name] = np.stack(moves, axis=1)
    return distances


class RowsPicture(text.Printed):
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

        small = []
        for ids, slices in chunks:
            kept = np.isin(ids, rows)
            places = np.searchsorted(rows, ids[kept])
            small.append(IndexedSlices(value(slices)[kept], places, (len(self.labels), *rest)))
        counts = [np.bincount(g._joined()[0], minlength=len(self.labels)) for g in small]
        self.lookups = np.stack(counts, axis=1)
        # An empty context has no open tape or history to overhear these updates.
        self.moved = Context().run(_distances, small, lr, warm)

    def __str__(self) -> str:
        rows = [["step", "rows", "looked up", *[f"{name} moves" for name in self.moved]]]
        for step, counts in enumerate(self.lookups.T):
            for row, label in enumerate(self.labels):
                moves = [text.number(far[row, step], 3) for far in self.moved.values()]
                looked_up = f"{counts[row]}×" if counts[row] else "-"
                rows.append(["" if row else str(step + 1), label, looked_up, *moves])
        return "\n".join(text.table(rows) + self.notes)

    @cached_property
    def figure(self) -> Chart:
        """The matplotlib `Figure`, to customise."""
        from matplotlib.patches import Patch

        from minigrad.viz.charts import chart, plain

        rows, steps = self.lookups.shape
        figure = chart(1 + 4 * max(1.9, 0.62 * steps + 0.2), 1.5 + 0.36 * rows)
        panels = figure.subplots(1, 4, sharey=True)
        for axes, (name, amounts) in zip(panels, [("", self.lookups), *self.moved.items()]):
            self._panel(axes, amounts, is_gradient=not name)
            plain(axes, f"{name} moves" if name else "Gradient touches")
        key = [
            Patch(color=style.AMBER, label="looked up (times)"),
            Patch(color=style.BLUE, label="moved (distance)"),
            Patch(facecolor=style.VALUE_TINT, edgecolor=style.BLUE, linestyle="--",
                  label="moved by momentum, though not looked up"),
        ]  # fmt: skip
        figure.legend(
            handles=key, loc="outside lower center", ncols=3, frameon=False, labelcolor=style.INK
        )
        if self.notes:
            figure.suptitle(" ".join(self.notes), fontsize=10, color=style.MUTED)
        return figure

    def _panel(self, axes: Axes, amounts: Any, is_gradient: bool) -> None:
        for (row, step), amount in np.ndenumerate(amounts):
            look: dict[str, Any] = {"color": style.SHADE}
            label, ink = text.number(amount, 2), style.INK
            if amount and is_gradient:
                look, label = {"color": style.AMBER}, f"{amount}×"
            elif amount and self.lookups[row, step]:
                look, ink = {"color": style.BLUE}, style.PAPER
            elif amount:
                look = {"color": style.VALUE_TINT, "edgecolor": style.BLUE, "linestyle": "--"}
            axes.bar(step, 0.84, 0.9, row - 0.42, **look)
            if amount:
                axes.text(step, row, label, ha="center", va="center", color=ink, fontsize=9.5)
        rows, steps = amounts.shape
        axes.set_yticks(range(rows), self.labels)
        axes.set_xticks(range(steps), [f"step {i + 1}" * (steps > 1) for i in range(steps)])
        axes.set(xlim=(-0.5, steps - 0.5), ylim=(rows - 0.5, -0.5))

    def save(self, path: FilePath) -> Path:
        """Write an .svg, .png or .pdf file, and return its path."""
        return self.figure.save(path)

    def _repr_svg_(self) -> str:
        return self.figure._repr_svg_()

    def _repr_png_(self) -> bytes:
        return self.figure._repr_png_()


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
