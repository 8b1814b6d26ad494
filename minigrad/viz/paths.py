"""`draw_paths`: where optimizers go, over the contours of a loss of two weights."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from contextvars import Context
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from minigrad.calculus import grad
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors.values import bad_value
from minigrad.ops.op import value
from minigrad.optim import Optimizer
from minigrad.viz import style, text

if TYPE_CHECKING:
    from minigrad.viz.charts import Chart

_MOST_STEPS, _GRID = 10_000, 60


def _path(loss: Callable[[Any], Any], way: Any, start: Any, steps: int) -> Any:
    if not isinstance(way, Optimizer):
        if np.shape(way)[1:] != (2,) or not np.isfinite(np.array(value(way))[:1]).any():
            raise bad_value("A path", way, "an optimizer, or points of shape (n, 2)")
        return np.array(value(way), float)
    if way._variables:
        raise bad_value("An optimizer", way, "one with no parameters yet, such as SGD(lr=0.1)")
    if np.shape(start) != (2,) or not np.isfinite(value(start)).all():
        raise bad_value("start", start, "two numbers, such as start=[-5, 1]")
    optimizer, w = copy.deepcopy(way), Variable(np.array(value(start), float))
    path = [w.numpy()]
    while len(path) <= steps and np.abs(path[-1]).max() < 1e30:
        optimizer.apply_gradients([(grad(loss)(path[-1]), w)])
        path.append(w.numpy())
    return np.array(path)


@np.errstate(all="ignore")
def _chart(loss: Callable[[Any], Any], ways: Mapping[str, Any], start: Any, steps: int) -> Chart:
    from minigrad.viz.charts import chart, plain

    def height(*point: float) -> float:
        return float(np.asarray(value(loss(Tensor(point)))).item())

    paths = {text.printable(name): _path(loss, way, start, steps) for name, way in ways.items()}
    # A path that blows up must not set the scale.
    reach = 3 * max(np.abs(x[0]).max() for x in paths.values()) + 3
    tame = [
        x if height(*x[-1]) <= height(*x[0]) else x[abs(x).max(1) < reach] for x in paths.values()
    ]
    points = np.concatenate([x[np.isfinite(x).all(1)] for x in tame])
    margin = 0.2 * np.ptp(points, axis=0) + 0.05 * (np.ptp(points) or 1)
    xs, ys = np.linspace(points.min(0) - margin, points.max(0) + margin, _GRID).T
    heights = np.ma.masked_invalid([[height(x, y) for x in xs] for y in ys])
    levels = heights.min() + np.linspace(0, 1, 15)[1:] ** 2 * (heights.max() - heights.min())
    figure, rows = chart(8.8, 4.95), [["path", "steps", "ends at", "loss"]]
    axes = figure.add_subplot(xlabel="first weight", ylabel="second weight")
    axes.contour(xs, ys, heights, np.unique(levels), colors=style.FAINT, linewidths=1)
    colours = cycle([style.BLUE, style.ORANGE, "#009e73", "#cc79a7", style.INK])
    for (name, path), colour, mark in zip(paths.items(), colours, cycle("os^Dv*")):
        last = text.number(height(*path[-1]), 3)
        rows.append([name, str(len(path) - 1), text.brief(path[-1]), last])
        label = f" {name}: loss {last}".replace("$", r"\$")
        axes.plot(*path.T, f"{mark}-", c=colour, ms=3.5, lw=1.2, label=label)
    for first in {tuple(path[0]) for path in paths.values()}:
        axes.annotate("start", first, (0, 7), textcoords="offset points", ha="center")
    axes.set(xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    plain(axes, "Paths over the contours of the loss")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.description = text.table(rows)
    return figure


def draw_paths(
    loss: Callable[[Any], Any], paths: Mapping[str, Any], *, start: Any = None, steps: int = 50
) -> Chart:
    """Chart optimizers' paths over the contours of a loss. It prints as a table of their ends.

    >>> import minigrad as mg
    >>> mg.draw_paths(lambda w: (w**2).sum(), {"SGD": mg.optim.SGD(0.25)}, start=[4, 8], steps=2)
    path  steps  ends at  loss
    SGD   2      [1, 2]   5

    Args:
        loss: A function of one tensor, which holds the two weights.
        paths: By name, optimizers that have no parameters yet, or arrays of points. Copies of the
            optimizers take the steps.
        start: Where the optimizers begin.
        steps: How many steps each takes, unless it blows up first.
    """
    if not (isinstance(paths, Mapping) and paths):
        raise bad_value("paths", paths, 'a dict, such as {"SGD": mg.optim.SGD(lr=0.1)}')
    if not (isinstance(steps, int | np.integer) and 1 <= steps <= _MOST_STEPS):
        raise bad_value("steps", steps, f"a whole number from 1 to {_MOST_STEPS:,}")
    # An empty context has no open tape or history to overhear these updates.
    return Context().run(_chart, loss, paths, start, steps)
