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
from minigrad.classroom.cases import blanks, exercise, numbers, vjp
from minigrad.classroom.catalogue.rules import starter
from minigrad.classroom.drivers import FUNCTIONS
from minigrad.classroom.exercise import Case

Graph = dict[str, list[tuple[str, float]]]


@exercise(
    "01_slopes",
    "Measure a slope by nudging",
    blanks("slope(f, x, h)", result="the measured slope"),
    "Call f twice. Neither call is at x itself.",
    "A slope is rise over run. How far is it from the left point to the right one?",
    driver=drivers.with_function,
)
def build_slope(rng: Generator) -> Iterator[Case]:
    """Measure the slope of the function `f` at the number `x` by central differences: the slope
    of the straight line through the points of `f` that lie `h` to either side of `x`.
    """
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


@exercise(
    "04_build_an_engine",
    "The reverse sweep",
    blanks(
        "reverse_sweep(graph, output, upstream)",
        result="a dict from each node's name to its gradient",
    ),
    "A node gives each of its inputs its own gradient times that input's local slope. An input "
    "adds up all that it is given.",
    "A node may give only once it has received everything. In the example, y goes before a.",
    "First count the uses of each node. Keep a list of ready nodes, which starts with the "
    "output. An input becomes ready when the last of its uses has given to it.",
    driver=drivers.sweep,
)
def build_reverse_sweep(rng: Generator) -> Iterator[Case]:
    """A forward pass has left `graph`: a dict from each node's name to a list of (input's name,
    local slope) pairs. For y = a * x with a = 3 * x, at x = 2, it would be

        {"y": [("a", 2.0), ("x", 6.0)], "x": [], "a": [("x", 3.0)]}

    The dict is in no useful order, and every node leads to `output`. The output's own
    gradient is `upstream`. Find the gradient of every node, without changing `graph`. The
    last check is a chain of 1,200 nodes.
    """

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


@exercise(
    "16_debugging",
    "A gradient checker",
    starter("is_right(f, rule, x)", "True or False"),
    "For a fixed g, the rule claims to give the gradient of the one number sum(g * f(x)).",
    "Measure that gradient one element at a time, by nudging a copy of x by about 1e-6.",
    "Which g would let a rule that forgets g pass? And slopes may be huge or zero, so look at "
    "rtol and atol in np.allclose.",
    driver=drivers.two_rules,
)
def build_gradient_checker(rng: Generator) -> Iterator[Case]:
    """`f` turns a vector into a vector, perhaps of another length. `rule(g, x)` claims to be its
    backward rule: given an upstream gradient shaped like `f(x)`, it returns the gradient
    for `x`. Decide by central differences whether the rule is right at `x`, to about four
    significant digits. Use NumPy only, and leave `x` as it was.

    Each check calls your function twice: with a right rule, and with a wrong one.
    """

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


@exercise(
    "17_second_derivatives",
    "A gradient of a gradient",
    "import minigrad as mg\n\n\n" + blanks("second_derivative(f, x)", result="a float"),
    "A gradient is computed by ordinary ops, so it can be recorded and differentiated too.",
    "Open one tape inside another. The inner tape's `gradient` must run while the outer tape "
    "is still open.",
    "A tape gives None for a source that the target does not depend on.",
    tolerance=1e-9,
    driver=drivers.with_function,
)
def build_second_derivative(rng: Generator) -> Iterator[Case]:
    """`f` turns a tensor of one number into another, and `x` is a float. Find the exact second
    derivative of `f` at `x`, with two tapes or with `mg.autograd.grad`. For a straight line
    it is 0.0.
    """
    for f in ["x ** 3", "sin(x)", "x * sin(x)", "1 / (1 + x * x)"]:
        x, slope = numbers(rng), mg.grad(FUNCTIONS[f])
        first, second = float(slope(x)), float(mg.grad(slope)(x))
        wrong: list[Any] = [(m.GRADIENT_UNRECORDED, None), (m.GRADIENT_UNRECORDED, 0.0)]
        wrong += [(m.FIRST_DERIVATIVE, first), (m.FIRST_DERIVATIVE, first**2)]
        wrong += [(m.STALE, first + second), (m.WRONG_POINT, float(slope(first)))]
        yield Case({"f": f, "x": x}, second, wrong)
    yield Case({"f": "3 * x", "x": numbers(rng)}, 0.0, [(m.NONE_IS_ZERO, None)], m.NONE_IS_ZERO)


@exercise(
    "06_matrix_products",
    "A Jacobian from a backward rule",
    starter("jacobian(rule, outputs)", "the Jacobian"),
    "rule(g) is g @ jacobian. Which g makes that the first row, and nothing else?",
    "Call the rule once for each output. The rows of np.eye(outputs) are one-hot.",
    driver=drivers.with_rule,
)
def build_jacobian(rng: Generator) -> Iterator[Case]:
    """A function `f` has turned a vector `x` into a vector of `outputs` numbers. You are given only
    its backward rule there: `rule(g)` turns an upstream gradient into the gradient for `x`.
    Find the Jacobian, with a row for each output. Use NumPy only.
    """
    for f, size in [("sin(x[1:])", 3), ("cumsum(x)", 2), ("sin(x[1:])", 4), ("cumsum(x)", 4)]:
        right = np.asarray(mg.jacobian(FUNCTIONS[f])(x := numbers(rng, size)))
        total, so_far = right.sum(0), right.cumsum(0)
        added = total, np.diag(total), total + 0 * right, so_far
        yield Case({"f": f, "x": x}, right, [(m.ROWS_ADDED, value) for value in added])


@exercise(
    "19_compile",
    "Compile a function by hand",
    starter("value_and_grad(w, x)", "(loss, grad_w)"),
    "Write the forward lines, and keep `hidden`. Then take the ops from the last to the first.",
    "`w` reaches the loss by two roads. The mean is over every element of `hidden`.",
    "Print the `source` that mg.compile writes for it, and find where yours departs from that.",
    parts=["loss", "grad_w"],
)
def build_value_and_grad(rng: Generator) -> Iterator[Case]:
    """Write out the tape of these lines, forward and then backward, for two matrices:

        hidden = np.tanh(x @ w)
        loss = (hidden**2).mean() + (w**2).sum()

    Use NumPy only, and change neither argument.
    """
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
