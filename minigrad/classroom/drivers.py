"""The ways of calling a student's code. Each takes that code and a case's inputs.

They run beside the student's code, so they hold no right answers: they only turn plain inputs
into tensors, functions and sequences of calls, and return what they saw. One that sees a condition
of the task broken raises `Missed`. They give a mistake by its name in `mistakes.toml`, so that a
student's process need not spend time on reading that.
"""

import inspect
import io
import re
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

import minigrad as mg
from minigrad.classroom import plain
from minigrad.core.scope import scope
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

BUGS: dict[str, Callable[[Any, Any], Any]] = {
    "has the wrong sign": lambda rule, g: -rule(g),
    "is 1% too large": lambda rule, g: 1.01 * rule(g),
    "is 1% too small": lambda rule, g: 0.99 * rule(g),
    "doubles the first element": lambda rule, g: rule(g) * [2, 1, 1],
    "doubles the last element": lambda rule, g: np.append(rule(g)[:-1], 2 * rule(g)[-1]),
    "swaps two elements": lambda rule, g: rule(g)[[0, 2, 1]],
    "ignores g": lambda rule, g: rule(np.ones(np.shape(g))),
    "reads g backwards": lambda rule, g: rule(g[::-1]),
    "is back to front": lambda rule, g: rule(g[::-1])[::-1],
}


@dataclass
class Missed(BaseException):
    """The code broke a condition of its task. Its own `except Exception` cannot hide that."""

    mistake: str
    detail: str = ""


class Clued(NamedTuple):
    """A result, and the mistake to name if it is wrong in no way that is known more exactly."""

    value: Any
    clue: str | None


def call(function: Any, /, **inputs: Any) -> Any:
    return function(*inputs.values())


def rule(function: Any, /, g: Any, **inputs: Any) -> Clued:
    """A backward rule's result. A second call shows whether it is proportional to `g`."""

    def flat(value: Any) -> Any:
        parts = value if isinstance(value, tuple | list) else [value]
        return np.concatenate([plain.as_numbers(part).ravel() for part in parts])

    again, clue = deepcopy([-2 * g, *inputs.values()]), None
    value = plain.decode(plain.encode(function(g, *inputs.values())))
    with suppress(Exception), redirect_stdout(io.StringIO()):
        first, second = flat(value), flat(function(*again))
        clue = "WHOLE_NUMBERS" if getattr(value, "dtype", None) == np.int64 else "UPSTREAM_MISUSED"
        clue = "UPSTREAM_IGNORED" if np.allclose(second, first) else clue
        clue = "WRONG_SLOPE" if np.allclose(second, -2 * first) else clue
    return Clued(value, clue)


def with_function(function: Any, f: str, **rest: Any) -> Any:
    value = function(FUNCTIONS[f], *rest.values())
    return value.reshape(()) if getattr(value, "shape", ()) == (1,) else value


def answer(predict: Any, question: str) -> Any:
    """One answer of a prediction. Quotes, the order of a list and letters' case do not count."""
    answers = predict()
    if not isinstance(answers, dict):
        raise Missed("NO_RESULT" if answers is None else "WRONG_FORM")
    if all(given is ... for given in answers.values()):
        raise NotImplementedError
    if (given := answers.get(question, ...)) is ... or given is None:
        return given and "..."
    text = str(given := plain.decode(plain.encode(given))).upper()
    words = re.findall(r"-?\d*\.?\d+(?:E-?\d+)?|[A-Z]", re.sub(r"\b(AND|NONE)\b", "", text))
    items = sorted({word if word.isalpha() else float(word) for word in words}, key=str)
    one_number = list(map(type, items)) == [float] and not isinstance(given, list | tuple)
    return items[0] if one_number else items


def sweep(function: Any, graph: Any, **rest: Any) -> Any:
    """Each local slope counts how often it is used, so that a walk of every path ends at once."""
    uses, most = count(), 100 * sum(map(len, graph.values())) * len(graph)

    class Slope(float):
        def __mul__(self, other: Any) -> Any:
            if next(uses) > most:
                raise Missed("EVERY_PATH")
            return float(self) * other

        __rmul__ = __mul__

    for inputs in graph.values():
        inputs[:] = [(name, Slope(slope)) for name, slope in inputs]
    return function(graph, *rest.values())


def steps(kind: Any, w: Any, gradients: list[Any], **settings: float) -> list[Any]:
    """The weights after each step of a student's optimizer."""
    optimizer, path = kind(*settings.values()), []
    for g in gradients:
        w = optimizer.step(w, g)
        if w is None:
            raise Missed("NO_RESULT")
        path.append(deepcopy(w))
    return path


def accumulate(kind: Any, batches: list[list[tuple[Any, int]]]) -> list[Any]:
    """The result for each batch of (gradient, count) pairs, with a reset after each."""
    accumulator, results = kind(), []
    for batch in batches:
        for pair in batch:
            accumulator.add(*pair)
        results.append(deepcopy(accumulator.result()))
        accumulator.reset()
    return results


def sparse(function: Any, indices: Any, values: Any, limit: float) -> Any:
    shape = (int(indices.max()) + 1, *values.shape[1:])
    return function(mg.IndexedSlices(values, indices, shape), limit)


def _rule_of(f: str, x: Any) -> Any:
    """The backward rule of `f` at `x`. A complex nudge has no rounding error."""
    slopes = np.array([FUNCTIONS[f](z).imag for z in x + 1e-30j * np.eye(len(x))]) * 1e30
    return partial(np.matmul, slopes)


def with_rule(function: Any, f: str, x: Any) -> Any:
    return function(_rule_of(f, x), len(FUNCTIONS[f](x)))


def module(kind: Any, weight: Any, bias: Any, x: Any) -> list[Any]:
    """A student's module's output, and the gradients of its sum for the weight and the bias."""
    model = kind(weight, bias)
    if len(found := sorted(model.parameters(), key=lambda w: -w.ndim)) != 2:
        raise Missed("NOT_PARAMETER")
    if (output := model(mg.tensor(x))) is None:
        raise Missed("NO_RESULT")
    if getattr(output, "requires_grad", False):
        output.sum().backward()
    if any(w.grad is None for w in found):
        raise Missed("PARAMETER_UNUSED")
    return [output, *[w.grad for w in found]]


def updates(kind: Any, parameters: Any, gradients: Any, lr: float) -> Any:
    """The parameters, one in each row, after a student's `Optimizer` has taken its steps."""
    variables = [mg.Variable(w) for w in parameters]
    optimizer = kind(variables, lr=lr)
    for step in gradients:
        optimizer.apply(list(step))
    return np.array([w.numpy() for w in variables])


def two_rules(checker: Any, f: str, x: Any, the_wrong_rule: str) -> dict[str, Any]:
    """A checker's verdicts on a right rule and on a wrong one, in an order that varies."""
    start, nudges = x.copy(), []

    def watched(x: Any) -> Any:
        nudges.append(x - start)
        return FUNCTIONS[f](x)

    def claim(bug: Any, g: Any, x: Any) -> Any:
        return bug(_rule_of(f, x), np.asarray(g))

    bugs = [("right", lambda rule, g: rule(g)), ("wrong", BUGS[the_wrong_rule])]
    verdicts = {
        f"accepts the {name} rule": checker(watched, partial(claim, bug), x)
        for name, bug in bugs[:: (-1) ** list(BUGS).index(the_wrong_rule)]
    }
    if abs(np.sum(nudges, 0)).sum() > 0.9 * np.abs(nudges).sum() and np.isrealobj(nudges):
        raise Missed("ONE_SIDED" if np.array_equal(x, start) else "IN_PLACE")
    return verdicts


def train(
    loop: Any, w: float, b: float, lr: float, momentum: float, batches: Any, **rest: Any
) -> Clued:
    """The weights that a student's training loop ends with.

    The loop must get its gradients from `style`, and run at most `size` examples at a time.
    """
    style, events, sizes = rest.pop("style", ""), list[str](), [0]
    weights = {"w": mg.tensor(w, True, name="w"), "b": mg.tensor(b, True, name="b")}
    optimizer = mg.optim.SGD(list(weights.values()), lr=lr, momentum=momentum)

    def follow(op: Any, operands: Any, result: Any) -> None:
        sizes.extend(result.size for operand in operands if operand is weights["w"])

    # Both are undone with the context that each case runs in.
    ledger.readers.set((*ledger.readers.get(), lambda event, *_: events.append(event)))
    scope.set((True, (), (follow,)))
    loop(*weights.values(), optimizer, batches, *rest.values())
    if style and {*events} & {"backward", "tape.gradient"} != {style}:
        raise Missed("WRONG_STYLE", f"The gradients must come from {style}() alone.")
    if max(sizes) > rest.get("size", np.inf):
        raise Missed("WHOLE_BATCH")
    updates = events.count("step") + events.count("apply_gradients")
    clues = {-1: "FEW_STEPS", 0: "WRONG_GRADIENT", 1: "EXTRA_STEPS"}
    clue = clues[np.sign(updates - len(batches))] if updates else "BYPASSED"
    return Clued({name: weight.item() for name, weight in weights.items()}, clue)


def train_in_style(loop: Any, **inputs: Any) -> dict[str, Any]:
    """As `train`, and which styles computed the gradients. A teacher's handout may name it."""
    events: set[str] = set()
    ledger.readers.set((lambda event, *_: events.add(event),))
    weights: dict[str, Any] = train(loop, **inputs).value
    styles = sorted(events & {"backward", "tape.gradient"})
    return weights | {"gradients from": " and ".join(styles) or "neither style"}


def program(target: Any, code: str, **arrays: Any) -> Any:
    """The value of the last line of `code`, which can use every name that `target` can."""
    members = [inspect.unwrap(target), *vars(target).values()]
    names = next(filter(inspect.isfunction, members)).__globals__ | {"np": np} | arrays
    rules: Any = names.get("RULES", {})
    before = dict(rules)
    *lines, last = code.splitlines()
    try:
        exec("\n".join(lines), names)
        return eval(last, names)
    finally:  # the code may have put in a rule of its own
        rules.clear()
        rules.update(before)
