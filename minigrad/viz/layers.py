"""Gradients and activations by layer, sampled over training, and their chart."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from minigrad.core.reverse import Plan
from minigrad.errors import seeing as mistakes
from minigrad.ops.unread import is_dropped
from minigrad.viz import style, text

if TYPE_CHECKING:
    from minigrad.viz.charts import Chart

_MOST_SAMPLES, _MOST_LINES = 200, 12
_FLAT = {
    "sigmoid": lambda y: abs(y - 0.5) > 0.49,
    "tanh": lambda y: abs(y) > 0.99,
    "leaky_relu": lambda y: y <= 0,
} | dict.fromkeys(["relu", "gelu", "silu", "softplus"], lambda y: abs(y) < 1e-4)
"""For each activation function, the outputs at which it has next to no slope."""
_PANELS = ["Gradient of the weights (RMS)", "Activations (RMS)", "Dead or saturated units (%)"]


def _size(x: Any) -> float:
    return text.norm(x) / math.sqrt(math.prod(x.shape) or 1)


def _activations(plan: Plan) -> list[tuple[str, Any]]:
    """The output of each activation function in a pass, oldest first."""
    found, since = [], math.inf
    for record in plan.order:
        name, call, began = record.op.name, record.calls, record.time
        while call:  # gelu is made of several ops, and one may be a tanh
            caller, start, call = call
            if isinstance(caller, str) and caller in _FLAT:
                name, began = caller, start
        if name in _FLAT and record.time < since:
            found.append((name, record.out))
            since = began
    return found[::-1][: 4 * _MOST_LINES]


class Layers:
    """Samples every pass at first, and then ever fewer, so that its size is bounded."""

    def __init__(self) -> None:
        self.samples: dict[int, list[dict[str, float]]] = {}  # by pass, each panel's numbers
        self._passes, self._stride = 0, 1

    def add(self, plan: Plan | None, gradients: Mapping[str, Any]) -> None:
        number, self._passes = self._passes, self._passes + 1
        if number % self._stride:
            return
        matrices = {name: x for name, x in gradients.items() if x.ndim > 1}
        slopes = {name: _size(x) for name, x in (matrices or gradients).items()}
        sizes, dead = {}, {}
        for place, (kind, y) in enumerate(_activations(plan) if plan else (), 1):
            if y.size and not is_dropped(y):
                # A unit is a channel of an image, or else a column. It is dead if it always is.
                units = np.moveaxis(_FLAT[kind](np.atleast_1d(y)), 1 if y.ndim == 4 else -1, 0)
                sizes[name := f"{kind} {place}"] = _size(y)
                dead[name] = 100 * float(units.reshape(len(units), -1).all(1).mean())
        self.samples[number + 1] = [slopes, sizes, dead]
        if len(self.samples) > _MOST_SAMPLES:
            self.samples, self._stride = dict(list(self.samples.items())[::2]), 2 * self._stride

    def chart(self) -> Chart:
        from matplotlib import colormaps

        from minigrad.viz.charts import chart, plain

        if not any(sample[0] for sample in self.samples.values()):
            raise mistakes.no_events()
        count = 3 if any(sample[1] for sample in self.samples.values()) else 1
        figure, rows = chart(1.5 + 3.7 * count, 5.4), [["", "layer", "at first", "at last"]]
        for panel, axes in enumerate(figure.subplots(1, count, squeeze=False)[0]):
            every = list(dict.fromkeys(name for x in self.samples.values() for name in x[panel]))
            places = np.linspace(0, len(every) - 1, min(len(every), _MOST_LINES)).round()
            lines = []
            for place in places.astype(int):
                name, colour = every[place], colormaps["viridis"](0.85 * place / (places[-1] or 1))
                ys = {n: x[panel][name] for n, x in self.samples.items() if name in x[panel]}
                lines += axes.plot(list(ys), list(ys.values()), ".-", ms=3, c=colour, label=name)
                ends = [text.number(ys[n], 3) for n in (min(ys), max(ys))]
                rows.append([_PANELS[panel] * (not place), name, *ends])
            cut = f"\n{len(lines)} of {len(every)} layers" * (len(lines) < len(every))
            plain(axes, _PANELS[panel] + cut)
            if panel == 2:
                axes.set_ylim(-3, 103)
            elif any(0 < y < math.inf for line in lines for y in np.ravel(line.get_ydata())):
                axes.set_yscale("log")
            axes.set_xlabel("backward pass", color=style.MUTED)
            axes.locator_params(axis="x", integer=True, nbins=5)
            axes.grid(axis="y", color=style.FAINT)
            names = [str(line.get_label()).replace("$", r"\$") for line in lines]
            below: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.14)}
            axes.legend(lines, names, ncols=2, frameon=False, columnspacing=1, **below)
        figure.description = text.table(rows)
        return figure
