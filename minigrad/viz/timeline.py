"""A history as bars: at each event, the contributions that `.grad` holds, one on another."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from minigrad.engine.tensor import Tensor
from minigrad.viz import style, text
from minigrad.viz.charts import Chart, chart, plain
from minigrad.viz.log import RETURNS, UPDATES, Change
from minigrad.viz.recording import Recorder

_MOST_EVENTS, _MOST_PANELS = 40, 4
_LOOKS: dict[str, dict[str, Any]] = {
    "just added to .grad": {"facecolor": style.ORANGE, "edgecolor": style.PAPER},
    "held in .grad": {"facecolor": style.AMBER, "edgecolor": style.PAPER},
    "held, and already used": {"facecolor": style.GRADIENT_TINT, "hatch": "///",
                               "edgecolor": style.GRADIENT},
    "cleared": {"facecolor": "none", "edgecolor": style.LINE, "linestyle": "--"},
    "returned, not stored": {"facecolor": style.BLUE, "edgecolor": style.PAPER},
    "handed to the optimizer": {"facecolor": style.SKY, "edgecolor": style.PAPER},
}  # fmt: skip
ADDED, HELD, USED, CLEARED, RETURNED, HANDED = _LOOKS
_NUMBER: Any = {"textcoords": "offset points", "ha": "center", "fontsize": 9, "color": style.INK}


def _bar(kind: str, change: Change) -> list[tuple[float, str]]:
    """The parts of an event's bar, from the bottom up."""
    if kind == "zero_grad":
        return [(sum(part.element for part in change.pile), CLEARED)] * bool(change.pile)
    if kind in RETURNS or (kind in UPDATES and not change.from_grad):
        look = RETURNED if kind in RETURNS else HANDED
        return [(change.amount.element, look)] if change.amount else []
    parts = [(part.element, USED if part.used else HELD) for part in change.pile]
    return [*parts[:-1], (parts[-1][0], ADDED)] if kind == "backward" else parts


def _panel(axes: Axes, history: Recorder, tensor: Tensor) -> set[str]:
    every = [event for event in history.events if tensor in event.changes]
    events, looks, label = every[:_MOST_EVENTS], set(), ""
    for x, event in enumerate(events):
        parts = _bar(event.kind, event.changes[tensor])
        ends = {True: 0.0, False: 0.0}  # positive parts stack upwards, and negative ones down
        for amount, look in parts:
            if math.isfinite(amount):
                axes.bar(x, amount, 0.78, ends[amount >= 0], linewidth=1, **_LOOKS[look])
                ends[amount >= 0] += amount
                looks.add(look)
        if event.kind in UPDATES:
            axes.axvspan(x - 0.5, x + 0.5, color=style.SHADE, zorder=0, linewidth=0)
        total = sum(amount for amount, _ in parts)
        label, before = text.number(total, 3), label
        repeated = label == before and len(label) > 5
        crowded = event.kind not in UPDATES if len(events) > 20 else repeated
        if parts and event.kind != "zero_grad" and not crowded:
            up = not total < 0
            side, shift = ("bottom", (0, 3)) if up else ("top", (0, -3))
            axes.annotate(label, (x, ends[up]), shift, va=side, **_NUMBER)
    labels = [e.kind + " (stale)" * e.changes[tensor].stale for e in events]
    axes.set_xticks(range(len(events)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.axhline(0, color=style.LINE, linewidth=1)
    axes.set_xlim(-0.6, max(len(events), 4) - 0.4)
    axes.use_sticky_edges = False
    axes.margins(y=0.12)

    how = "nothing is stored"
    if any(e.changes[tensor].held for e in every):
        adds = any(e.kind == "backward" and len(e.changes[tensor].pile) > 1 for e in every)
        how = "it adds up in .grad" if adds else "it is put in .grad"
    title = f"{history.label}\n".lstrip() + f"Gradient of {history.name_of_element(tensor)}: {how}"
    count = len(every) if history.count == len(history.events) else history.count
    cut = f" (first {len(events)} of {count:,} events)" if len(every) > len(events) else ""
    plain(axes, title + cut)
    return looks


def timeline(histories: Sequence[Recorder], tables: str, asked: Sequence[Tensor]) -> Chart:
    most = None if asked else _MOST_PANELS // len(histories)
    columns = [[(h, tensor) for tensor in h.chosen(asked)[:most]] for h in histories]
    counts = [sum(t in e.changes for e in h.events) for column in columns for h, t in column]
    longest = min(max(counts), _MOST_EVENTS)
    if len(columns) == 1 and len(counts) % 2 == 0 and longest <= 20:
        columns = [columns[0][::2], columns[0][1::2]]
    rows = max(map(len, columns))
    figure = chart(min(14, len(columns) * max(5.4, 1 + 0.42 * longest)), 1 + 3.3 * rows)
    grid, looks = figure.add_gridspec(rows, len(columns)), set()
    for column, panels in enumerate(columns):
        for row, (history, tensor) in enumerate(panels):
            # Two loops are compared on one scale. Two parameters need not be.
            left = columns[0][row][1] if column and row < len(columns[0]) else None
            together = any(e.changes.keys() >= {left, tensor} for e in history.events)
            compared = left is not None and (len(histories) > 1 or not together)
            scale = figure.axes[row] if compared else None
            axes = figure.add_subplot(grid[row, column], sharey=scale)
            looks |= _panel(axes, history, tensor)
    key = {meaning: look for meaning, look in _LOOKS.items() if meaning in looks}
    figure.key(key, len(key) if figure.get_figwidth() > 2.2 * len(key) else 2 + (len(key) > 4))
    figure.description = tables
    return figure
