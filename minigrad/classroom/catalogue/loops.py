"""Repair a training loop, or translate it into the other style. All of them fit a line."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import exercise, numbers
from minigrad.classroom.exercise import Case, Mistake

Inputs = dict[str, Any]
Variants = Callable[[Inputs], tuple[Any, list[tuple[Mistake, Any]]]]

_MODEL = """
        import minigrad as mg


        def loss_of(w, b, x, y):
            return mg.mean((w * x + b - y) ** 2)

"""
_CHECKS = """
        The checks make `w` and `b` tensors that require gradients, and `optimizer` an SGD over
        them with the `lr` and `momentum` shown. (Momentum is in lesson 12. The optimizer sees to
        it.) Each batch is a pair (x, y). The checks look at `w` and `b` afterwards, so `train`
        returns nothing."""
_loop = partial(exercise, notes=_CHECKS, tolerance=1e-6, driver=drivers.train)

_gradient = mg.grad(lambda line, x, y: mg.mean((line[0] * x + line[1] - y) ** 2))


def _fitted(
    inputs: Inputs,
    size: int = 100,
    combine: Callable[[Any, Any], Any] = lambda gradients, counts: gradients.sum(0),
    batches: Any = None,
    stale: Any = False,
) -> dict[str, float]:
    """The weights after one update a batch, with the gradients of its parts of `size` combined."""
    line = mg.Variable([inputs["w"], inputs["b"]])
    optimizer, g = mg.optim.SGD(inputs["lr"], momentum=inputs["momentum"]), 0
    for batch in batches or inputs["batches"]:
        parts = _split([batch], size)
        gradients = np.array([_gradient(line.numpy(), x, y) for x, y in parts])
        g = combine(gradients, np.array([[len(x)] for x, _ in parts])) + stale * g
        optimizer.apply_gradients([(g, line)])
    return dict(zip("wb", line.tolist()))


def _split(batches: Any, size: int) -> list[tuple[Any, Any]]:
    return [(x[i : i + size], y[i : i + size]) for x, y in batches for i in range(0, len(x), size)]


def _cases(variants: Variants, rng: Generator, **extra: Any) -> Iterator[Case]:
    """With a `size`, the batches are split into parts. Each case has some of unequal length."""
    for count, length, momentum in [(2, 4, 0.0), (3, 8, 0.0), (4, 5, 0.9)]:
        w, b = numbers(rng, 2).tolist()
        lengths = [length, length - 1, 2, 6][:count] if "size" in extra else [3] * count
        batches = [tuple(numbers(rng, 2, length)) for length in lengths]
        inputs = {
            "w": w,
            "b": b,
            "lr": 0.01 * (count + 3),
            "momentum": momentum,
            "batches": batches,
            **extra,
        }
        right, wrong = variants(inputs)
        wrong += [(m.NO_UPDATE, {"w": w, "b": b})]
        wrong += [(m.BYPASSED, variants(inputs | {"momentum": 0})[0])] if momentum else []
        yield Case(inputs, right, wrong)


def _whole_batches(inputs: Inputs) -> tuple[Any, list[tuple[Mistake, Any]]]:
    return _fitted(inputs), [
        *[(m.STALE, _fitted(inputs, stale=np.array(kept))) for kept in ([1, 1], [1, 0], [0, 1])],
        (m.MISALIGNED, _fitted(inputs, combine=lambda gradients, _: gradients[0, ::-1])),
        (m.MISSING_SCALE, _fitted(inputs, combine=lambda gradients, n: gradients[0] * n[0])),
        (m.WRONG_SIGN, _fitted(inputs, combine=lambda gradients, _: -gradients[0])),
        (m.FEW_STEPS, _fitted(inputs, combine=lambda gradients, _: gradients[0] * [1, 0])),
        (m.FEW_STEPS, _fitted(inputs, combine=lambda gradients, _: gradients[0] * [0, 1])),
    ]


def _in_parts(inputs: Inputs) -> list[tuple[Mistake, Any]]:
    """What goes wrong whenever a batch is run in parts."""
    size = inputs["size"]
    return [
        (m.EXTRA_STEPS, _fitted(inputs, batches=_split(inputs["batches"], size))),
        (m.OVERWRITTEN, _fitted(inputs, size, lambda g, n: g[-1])),
    ]


def _summed_parts(inputs: Inputs) -> tuple[Any, list[tuple[Mistake, Any]]]:
    fitted = partial(_fitted, inputs, inputs["size"])
    return fitted(), [
        (m.STALE, fitted(stale=True)),
        (m.AVERAGED, fitted(lambda g, n: g.mean(0))),
        *_in_parts(inputs),
    ]


def _unequal_parts(inputs: Inputs) -> tuple[Any, list[tuple[Mistake, Any]]]:
    fitted = partial(_fitted, inputs, inputs["size"])
    return _fitted(inputs), [
        (m.MEAN_OF_MEANS, fitted(lambda g, n: g.mean(0))),
        (m.MISSING_SCALE, fitted()),
        (m.MISSING_SCALE, fitted(lambda g, n: (g * n).sum(0))),
        (m.WRONG_COUNT, fitted(lambda g, n: (g * n).mean(0))),
        (m.WRONG_COUNT, fitted(lambda g, n: (g * inputs["size"]).sum(0) / n.sum())),
        (m.WRONG_SHARE, fitted(lambda g, n: g.sum(0) / n.sum())),
        (m.WRONG_COUNT, fitted(lambda g, n: (g * n).sum(0) / inputs["size"])),
        (m.OVERWRITTEN, fitted(lambda g, n: g[-1] * n[-1] / n.sum())),
        (m.STALE, _fitted(inputs, stale=True)),
        *_in_parts(inputs),
    ]


@_loop(
    "07_zero_grad",
    "A loop whose steps keep growing",
    f"""{_MODEL}
        def train(w, b, optimizer, batches):
            for x, y in batches:
                loss = loss_of(w, b, x, y)
                loss.backward()
                optimizer.step()""",
    "Print w.grad in each round, for two batches that are the same.",
    "backward() adds to .grad, and step() only reads it.",
    "Something must happen once in every round, but not between backward() and step().",
)
def repair_zero_grad(rng: Generator) -> Iterator[Case]:
    """This loop should make one update for each batch, from that batch's gradient. Its first
    update is right, but then the weights overshoot. Repair it.
    """
    return _cases(_whole_batches, rng)


@_loop(
    "07_zero_grad",
    "A loop with nothing to step with",
    f"""{_MODEL}
        def train(w, b, optimizer, batches):
            for x, y in batches:
                loss = loss_of(w, b, x, y)
                loss.backward()
                optimizer.zero_grad()
                optimizer.step()""",
    "Print w.grad after each line of the loop.",
    "Every line is needed. Two different orders of them work.",
)
def repair_step_order(rng: Generator) -> Iterator[Case]:
    """This loop should make one update for each batch, from that batch's gradient. In PyTorch
    it would run and learn nothing. minigrad stops it with an error. Repair it.
    """
    return _cases(_whole_batches, rng)


@_loop(
    "08_gradient_tape",
    "A loss that the tape never saw",
    """
        import minigrad as mg


        def train(w, b, optimizer, batches):
            for x, y in batches:
                prediction = w * x + b
                with mg.GradientTape() as tape:
                    squares = (prediction - y) ** 2
                loss = mg.reduce_mean(squares)
                gradients = tape.gradient(loss, [w, b])
                optimizer.apply_gradients(zip(gradients, [w, b]))""",
    "List the ops that lead from w to the loss. Which of them run while the tape is open?",
    "The chain is broken in two places: at its start and at its end.",
)
def repair_tape(rng: Generator) -> Iterator[Case]:
    """This loop should make one update for each batch, from the gradient of its mean squared
    error. In TensorFlow every gradient would be None. Repair it, and keep the tape.
    """
    return _cases(_whole_batches, rng, style="tape.gradient")


@_loop(
    "08_gradient_tape",
    "From backward() to a tape",
    f"""{_MODEL}
        def original(w, b, optimizer, batches):
            for x, y in batches:
                optimizer.zero_grad()
                loss = loss_of(w, b, x, y)
                loss.backward()
                optimizer.step()


        def train(w, b, optimizer, batches):
            raise NotImplementedError""",
    "A tape records what runs in its `with` block. Use a new one for each batch.",
    "The gradients come back as values, so you hand them to the optimizer yourself.",
    "One line of the original needs no translation, since nothing is stored.",
)
def translate_to_tape(rng: Generator) -> Iterator[Case]:
    """`original` is in PyTorch's style. Write `train` in TensorFlow's, with a `GradientTape` and
    no `backward()`, so that it ends with identical weights.
    """
    return _cases(_whole_batches, rng, style="tape.gradient")


@_loop(
    "09_applying_gradients",
    "Gradients that reach the wrong variables",
    f"""{_MODEL}
        def train(w, b, optimizer, batches):
            named = {{"weight": w, "bias": b}}
            variables = [named[name] for name in sorted(named)]
            for x, y in batches:
                with mg.GradientTape() as tape:
                    loss = loss_of(w, b, x, y)
                gradients = tape.gradient(loss, list(named.values()))
                optimizer.apply_gradients(zip(gradients, variables))""",
    "Whose gradient is gradients[0]? Which variable is variables[0]?",
    "The two can never disagree if one list serves both calls.",
)
def repair_zip(rng: Generator) -> Iterator[Case]:
    """This loop should make one update for each batch. In Keras it would run, and fit the wrong
    line. minigrad stops it with an error. Repair it.
    """
    return _cases(_whole_batches, rng)


@_loop(
    "09_applying_gradients",
    "From a tape to backward()",
    f"""{_MODEL}
        def original(w, b, optimizer, batches, size):
            for x, y in batches:
                totals = [0.0, 0.0]
                for start in range(0, len(x), size):
                    with mg.GradientTape() as tape:
                        loss = loss_of(w, b, x[start : start + size], y[start : start + size])
                    gradients = tape.gradient(loss, [w, b])
                    totals = [total + g for total, g in zip(totals, gradients)]
                optimizer.apply_gradients(zip(totals, [w, b]))


        def train(w, b, optimizer, batches, size):
            raise NotImplementedError""",
    "In PyTorch's style, what plays the part of `totals`?",
    "One call stands for the tape, its gradient and the adding. Another stands for the line "
    "that sets the totals to zero, and belongs in the same place.",
)
def translate_to_backward(rng: Generator) -> Iterator[Case]:
    """`original` is in TensorFlow's style. It adds up the gradients of the parts of a batch by
    hand. Write `train` in PyTorch's style, with `backward()` and no tape, so that it ends with
    identical weights.
    """
    return _cases(_summed_parts, rng, size=3, style="backward")


@_loop(
    "10_micro_batches",
    "Micro-batches of unequal size",
    f"""{_MODEL}
        def train(w, b, optimizer, batches, size):
            for x, y in batches:
                optimizer.zero_grad()
                starts = range(0, len(x), size)
                for start in starts:
                    x_part, y_part = x[start : start + size], y[start : start + size]
                    loss = loss_of(w, b, x_part, y_part) / len(starts)
                    loss.backward()
                optimizer.step()""",
    "Split three examples into two and one. What share of the update does each example get?",
    "Each micro-batch's mean should count by its share of the batch's examples.",
)
def repair_micro_batches(rng: Generator) -> Iterator[Case]:
    """This loop runs each batch as micro-batches of at most `size` examples. It should make the
    same update as the whole batch would, but it does so only when `size` divides the batch
    evenly. Repair it, and keep the micro-batches.
    """
    return _cases(_unequal_parts, rng, size=3)
