"""Repair a training loop, or translate it into the other style. All of them fit a line."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.exercise import Case, Mistake

Inputs = dict[str, Any]
Variants = Callable[[Inputs], tuple[Any, list[tuple[Mistake, Any]]]]

_loop = partial(exercise, tolerance=1e-6, driver=drivers.train)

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


@_loop()
def repair_zero_grad(rng: Generator) -> Iterator[Case]:
    return _cases(_whole_batches, rng)


@_loop()
def repair_step_order(rng: Generator) -> Iterator[Case]:
    return _cases(_whole_batches, rng)


@_loop()
def repair_tape(rng: Generator) -> Iterator[Case]:
    return _cases(_whole_batches, rng, style="tape.gradient")


@_loop()
def translate_to_tape(rng: Generator) -> Iterator[Case]:
    return _cases(_whole_batches, rng, style="tape.gradient")


@_loop()
def repair_zip(rng: Generator) -> Iterator[Case]:
    return _cases(_whole_batches, rng)


@_loop()
def translate_to_backward(rng: Generator) -> Iterator[Case]:
    return _cases(_summed_parts, rng, size=3, style="backward")


@_loop()
def repair_micro_batches(rng: Generator) -> Iterator[Case]:
    return _cases(_unequal_parts, rng, size=3)
