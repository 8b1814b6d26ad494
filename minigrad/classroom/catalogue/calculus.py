"""Build the tools of differentiation: slopes, the reverse sweep, a checker, second derivatives."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers, vjp
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.drivers import FUNCTIONS
from minigrad.classroom.exercise import Case

Graph = dict[str, list[tuple[str, float]]]


@exercise(driver=drivers.with_function)
def build_slope(rng: Generator) -> Iterator[Case]:
    for f, h in [("x ** 3", 0.1), ("exp(x)", 0.25), ("sin(x)", 0.2), ("1 / (1 + x * x)", 0.05)]:
        x = numbers(rng, positive=h < 0.1)  # so that the last slope is negative
        nudges = h * np.array([1, 0.5, 2, 1e-4])
        heights = [FUNCTIONS[f](x + nudge * np.arange(-1, 2)) for nudge in nudges]
        (behind, right, ahead), *others = map(np.gradient, heights, nudges)
        low, _, high = heights[0]
        rises = high - low / (2 * h), high - low / 2 * h, (high + low) / (2 * h)
        wrong = [(m.ONE_SIDED, side / n) for side in (behind, ahead) for n in (1, 2)]
        wrong += [(m.WRONG_RUN, right * factor) for factor in (2, 2 * h, h * h, h, 2 / h, 0.5)]
        wrong += [(m.WRONG_NUDGE, other[1] / n) for other in others for n in (1, 2)]
        wrong += [(m.WRONG_RISE, rise) for rise in (*rises, 1.0)]
        yield Case({"f": f, "x": x, "h": h}, right, wrong)


def _engine_gradients(graph: Graph, upstream: float) -> dict[str, float]:
    """Run the graph, whose nodes are listed after their inputs, on minigrad's engine."""
    nodes: dict[str, Any] = {}
    with mg.GradientTape() as tape:
        for name, inputs in graph.items():
            terms = [slope * nodes[source] for source, slope in inputs]
            nodes[name] = sum(terms) if terms else mg.Variable(0.0)
    return {name: g.item() for name, g in tape.gradient(nodes["y"], nodes, upstream).items()}


@exercise(driver=drivers.sweep)
def build_reverse_sweep(rng: Generator) -> Iterator[Case]:
    def case(graph: Graph, probes: m.Mistake) -> Case:
        upstream = numbers(rng)
        wrong = [(m.UPSTREAM_IGNORED, _engine_gradients(graph, 1.0))]
        # Shuffled, so that the order of the dict is no help.
        shuffled = {str(name): graph[name] for name in rng.permutation(list(graph))}
        inputs = {"graph": shuffled, "output": "y", "upstream": upstream}
        return Case(inputs, _engine_gradients(graph, upstream), wrong, probes)

    # Each node, and the letters of its inputs.
    for wiring, probes in [
        ({"x": "", "y": "x"}, m.CHAIN_RULE),
        ({"x": "", "y": "xx"}, m.OVERWRITTEN),
        ({"x": "", "c": "x", "a": "c", "b": "a", "y": "b"}, m.SWEEP_ORDER),
        ({"x": "", "a": "x", "b": "x", "y": "ab"}, m.OVERWRITTEN),
        ({"x": "", "a": "x", "b": "a", "y": "ab"}, m.TOO_EARLY),
        ({"x": "", "a": "x", "b": "a", "y": "ba"}, m.TOO_EARLY),
        ({"w": "", "x": "", "a": "wx", "b": "aa", "c": "ba", "d": "cx", "y": "adb"}, m.TOO_EARLY),
    ]:
        slopes = numbers(rng, sum(map(len, wiring.values()))).tolist()
        yield case({name: [(i, slopes.pop()) for i in wiring[name]] for name in wiring}, probes)
    for length, slopes, probes in [(24, [0.7, 0.4], m.TOO_EARLY), (1200, [-1.0], m.RECURSION)]:
        names = [*(f"n{i}" for i in range(length - 1)), "y"]
        chain = {name: [(last, slope) for slope in slopes] for last, name in pairwise(names)}
        yield case({"n0": []} | chain, probes)


@exercise(driver=drivers.two_rules)
def build_gradient_checker(rng: Generator) -> Iterator[Case]:
    def verdicts(on_right: bool, on_wrong: bool) -> dict[str, bool]:
        return {"accepts the right rule": on_right, "accepts the wrong rule": on_wrong}

    for f, bug, blind_spot in [
        ("exp(x)", "is 1% too large", None),
        ("exp(x)", "is 1% too small", None),
        ("x ** 3", "has the wrong sign", None),
        ("x ** 3", "doubles the first element", None),
        ("x ** 3", "doubles the last element", None),
        ("x ** 3", "swaps two elements", m.SUMS_ONLY),
        ("sin(x)", "ignores g", m.ONES_UPSTREAM),
        ("exp(x)", "reads g backwards", m.ONES_UPSTREAM),
        ("cumsum(x)", "is back to front", None),
        ("sin(x[1:])", "has the wrong sign", None),
        ("1e9 * sin(x)", "is 1% too large", None),
    ]:
        wrong = [
            (mistake, verdicts(True, True)) for mistake in (blind_spot, m.TOO_LENIENT) if mistake
        ]
        wrong += [(m.TOO_STRICT, verdicts(False, False)), (m.REVERSED, verdicts(False, True))]
        x = numbers(rng, 3, positive=True) + 0.3 * (f == "x ** 3")  # where no slope is tiny
        yield Case({"f": f, "x": x, "the_wrong_rule": bug}, verdicts(True, False), wrong)


@exercise(tolerance=1e-9, driver=drivers.with_function)
def build_second_derivative(rng: Generator) -> Iterator[Case]:
    for f in ["x ** 3", "sin(x)", "x * sin(x)", "1 / (1 + x * x)"]:
        x, slope = numbers(rng), mg.grad(FUNCTIONS[f])
        first, second = float(slope(x)), float(mg.grad(slope)(x))
        wrong: list[Any] = [(m.GRADIENT_UNRECORDED, None), (m.GRADIENT_UNRECORDED, 0.0)]
        wrong += [(m.FIRST_DERIVATIVE, first), (m.FIRST_DERIVATIVE, first**2)]
        wrong += [(m.STALE, first + second), (m.WRONG_POINT, float(slope(first)))]
        yield Case({"f": f, "x": x}, second, wrong)
    yield Case({"f": "3 * x", "x": numbers(rng)}, 0.0, [(m.NONE_IS_ZERO, None)], m.NONE_IS_ZERO)


@exercise(driver=drivers.with_rule)
def build_jacobian(rng: Generator) -> Iterator[Case]:
    for f, size in [("sin(x[1:])", 3), ("cumsum(x)", 2), ("sin(x[1:])", 4), ("cumsum(x)", 4)]:
        right = np.asarray(mg.jacobian(FUNCTIONS[f])(x := numbers(rng, size)))
        total, so_far = right.sum(0), right.cumsum(0)
        added = total, np.diag(total), total + 0 * right, so_far
        yield Case({"f": f, "x": x}, right, [(m.ROWS_ADDED, value) for value in added])


@exercise(parts=["loss", "grad_w"])
def build_value_and_grad(rng: Generator) -> Iterator[Case]:
    for rows, inner, columns in [(2, 1, 1), (2, 2, 2), (1, 2, 3), (4, 3, 2)]:
        w, x = numbers(rng, inner, columns) / 5, numbers(rng, rows, inner) / 2
        hidden = np.tanh(x @ w)
        fit, road = mg.value_and_grad(lambda w, x: mg.mean(mg.tanh(x @ w) ** 2))(w, x)
        size, other = mg.value_and_grad(lambda w: mg.sum(w**2))(w)
        (unbent,) = vjp(partial(np.matmul, x), hidden / hidden.size, w)
        wrong = [
            (m.OVERWRITTEN, road),
            (m.OVERWRITTEN, other),
            (m.SLOPE_IGNORED, 2 * unbent + other),
        ]
        wrong += [(m.MISSING_SCALE, road * hidden.size + other)]
        wrong += [(m.WRONG_COUNT, road * n + other) for n in (rows, columns) if n < hidden.size]
        wrong += [(m.WRONG_SLOPE, value) for value in (road / 2 + other, road + other / 2)]
        loss = float(fit + size)
        yield Case({"w": w, "x": x}, (loss, road + other), [(why, (loss, g)) for why, g in wrong])
