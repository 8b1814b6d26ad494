"""The ways of calling a student's code. Each takes that code and a case's inputs.

They run beside the student's code, so they hold no right answers: they only turn plain inputs
into tensors, functions and sequences of calls, and return what they saw.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

import minigrad as mg
from minigrad.guards import ledger

FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "x ** 3": lambda x: x**3,
    "sin(x)": np.sin,
    "exp(x)": np.exp,
    "x * sin(x)": lambda x: x * np.sin(x),
    "1 / (1 + x * x)": lambda x: 1 / (1 + x * x),
    "3 * x": lambda x: 3 * x,
    "1e9 * sin(x)": lambda x: 1e9 * np.sin(x),
    "cumsum(x)": np.cumsum,
    "sin(x[1:])": lambda x: np.sin(x[1:]),
}

Gradient = Callable[[Any], Any]
BUGS: dict[str, Callable[[Gradient, Any], Any]] = {
    "has the wrong sign": lambda rule, g: -rule(g),
    "is 1% too large": lambda rule, g: 1.01 * rule(g),
    "doubles the last element": lambda rule, g: np.append(rule(g)[:-1], 2 * rule(g)[-1]),
    "ignores g": lambda rule, g: rule(np.ones(np.shape(g))),
    "is back to front": lambda rule, g: rule(g[::-1])[::-1],
}


def call(function: Any, /, **inputs: Any) -> Any:
    return function(*inputs.values())


def with_function(function: Any, f: str, **rest: Any) -> Any:
    return function(FUNCTIONS[f], *rest.values())


def answer(predict: Any, question: str) -> Any:
    """One answer of a prediction. The order of a list, and the case of letters, do not count."""
    answers = predict()
    if all(given is ... for given in answers.values()):
        raise NotImplementedError
    given = answers.get(question, ...)
    if isinstance(given, str) and any(map(str.isalpha, given)):
        given = [letter for letter in given.upper() if letter.isalpha()]
    if isinstance(given, list | tuple | set | range | np.ndarray):
        return sorted({item.upper() if isinstance(item, str) else item for item in given})
    return "..." if given is ... else given


def steps(kind: Any, w: Any, gradients: list[Any], **settings: float) -> list[Any]:
    """The weights after each step of a student's optimizer."""
    optimizer, path = kind(*settings.values()), []
    for g in gradients:
        w = optimizer.step(w, g)
        path.append(deepcopy(w))
    return path


def accumulate(kind: Any, batches: list[list[tuple[Any, int]]]) -> list[Any]:
    """The result for each batch of (gradient, count) pairs, with a reset after each."""
    accumulator, results = kind(), []
    for batch in batches:
        for gradient, count in batch:
            accumulator.add(gradient, count)
        results.append(deepcopy(accumulator.result()))
        accumulator.reset()
    return results


def sparse(function: Any, indices: Any, values: Any, limit: float) -> Any:
    shape = (int(indices.max()) + 1, *values.shape[1:])
    return function(mg.IndexedSlices(values, indices, shape), limit)


def two_rules(checker: Any, f: str, x: Any, the_wrong_rule: str) -> dict[str, Any]:
    """A checker's verdicts on a right rule and on a wrong one."""

    def right(g: Any, x: Any) -> Any:
        return vjp(FUNCTIONS[f], g, x)[0]

    def wrong(g: Any, x: Any) -> Any:
        return BUGS[the_wrong_rule](lambda g: right(g, x), g)

    rules = {"accepts the right rule": right, "accepts the wrong rule": wrong}
    return {verdict: checker(FUNCTIONS[f], rule, x) for verdict, rule in rules.items()}


def vjp(forward: Callable[..., Any], g: Any, *inputs: Any) -> tuple[Any, ...]:
    """What minigrad's engine passes back to each input, given the upstream gradient `g`."""
    leaves = [mg.tensor(x, requires_grad=True) for x in inputs]
    with mg.GradientTape() as tape:
        output = forward(*leaves)
    return tuple(gradient.numpy() for gradient in tape.gradient(output, leaves, g))


def train(
    loop: Any, w: float, b: float, lr: float, momentum: float, batches: Any, **rest: Any
) -> dict[str, Any]:
    """The weights that a student's training loop ends with."""
    weights = {"w": mg.tensor(w, True, name="w"), "b": mg.tensor(b, True, name="b")}
    optimizer = mg.optim.SGD(list(weights.values()), lr=lr, momentum=momentum)
    loop(*weights.values(), optimizer, batches, *rest.values())
    return {name: weight.item() for name, weight in weights.items()}


def train_in_style(loop: Any, **inputs: Any) -> dict[str, Any]:
    """As `train`, and which of the two styles computed the gradients."""
    events: set[str] = set()
    token = ledger.readers.set((lambda event, site, pairs: events.add(event),))
    try:
        weights = train(loop, **inputs)
    finally:
        ledger.readers.reset(token)
    styles = sorted(events & {"backward", "tape.gradient"})
    return weights | {"gradients from": " and ".join(styles) or "neither style"}
