"""Build what turns gradients into updates: an accumulator, momentum and Adam."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.exercise import Case
from minigrad.optim.optimizer import Optimizer

_optimizer = partial(exercise, driver=drivers.steps)


def _mean_of(pairs: Sequence[tuple[Any, int]]) -> Any:
    accumulator = mg.GradientAccumulator()
    for gradient, count in pairs:
        accumulator.add([gradient], count)
    return accumulator.result()[0].numpy()


@exercise(driver=drivers.accumulate)
def build_accumulator(rng: Generator) -> Iterator[Case]:
    for sizes in [[[2, 3]], [[4, 4, 2]], [[2, 5, 1, 3]], [[3, 1], [2, 5]]]:
        batches = [list(zip(numbers(rng, len(counts), 2), counts)) for counts in sizes]
        right = np.array([_mean_of(batch) for batch in batches])
        unweighted = np.array([_mean_of([(g, 1) for g, _ in batch]) for batch in batches])
        parts, total, last = len(sizes[0]), np.sum(sizes, 1)[:, None], np.array(sizes)[:, -1:]
        latest = np.array([batch[-1][0] for batch in batches])
        wrong = [(m.MEAN_OF_MEANS, unweighted), (m.MEAN_OF_MEANS, unweighted * parts / total)]
        wrong += [(m.MISSING_SCALE, right * total), (m.MISSING_SCALE, unweighted * parts)]
        wrong += [(m.WRONG_COUNT, right * total / n) for n in (parts, last, total + 1)]
        wrong += [(m.OVERWRITTEN, latest), (m.OVERWRITTEN, latest * last / total)]
        yield Case(
            {"batches": batches}, list(right), wrong, m.PARTLY_RESET if sizes[1:] else m.WRONG_SHARE
        )


def _stepping_case(
    w: Any, gradients: Any, settings: dict[str, float], ours: Optimizer, wrong: Any, probes: Any
) -> Case:
    """`ours` gives the right weights. `wrong` pairs mistakes with their steps, before `lr`."""
    weights, path, lr = mg.Variable(w), [w], settings["lr"]
    for g in gradients:
        ours.apply_gradients([(g, weights)])
        path.append(weights.numpy())
    moves = np.diff(path, axis=0)
    spoiled = [(m.WRONG_SIGN, -moves), (m.WRONG_RATE, moves / lr), (m.WRONG_RATE, moves * lr)]
    spoiled += [(m.NO_UPDATE, 0 * moves), *[(mistake, -lr * steps) for mistake, steps in wrong]]
    paths = [(mistake, w + np.cumsum(steps, axis=0)) for mistake, steps in spoiled]
    paths += [(m.RETURNS_STEP, moves * factor) for factor in (1, -1, -1 / lr)]
    return Case({"w": w, "gradients": list(gradients), **settings}, path[1:], paths, probes)


def _fading(values: Any, kept: Any) -> Any:
    """At each step, the sum of the values so far, each shrunk by `kept` for every step since."""
    age = np.subtract.outer(*[np.arange(len(values))] * 2)
    return np.tril(kept ** abs(age)) @ values


@_optimizer()
def build_momentum(rng: Generator) -> Iterator[Case]:
    for count, size, lr, momentum in [
        (1, 2, 0.1, 0),
        (2, 1, 0.2, 0.9),
        (3, 2, 0.3, 0.6),
        (5, 3, 0.4, 0.8),
    ]:
        w, g = numbers(rng, size), numbers(rng, count, size)
        right = _fading(g, momentum)
        wrong = [(m.FORGETFUL, g), (m.DAMPED, right * (1 - momentum))]
        wrong += [(m.OLD_VELOCITY, (right - g) / n) for n in (1, momentum or 1)]
        others = [_fading(g, kept) for kept in (1, 1 - momentum, -momentum)]
        others += [right * momentum, others[0] * momentum, g + momentum * right]
        others.append(g + momentum * np.vstack([0 * w, g[:-1]]))
        wrong += [(m.WRONG_VELOCITY, velocity) for velocity in others]
        ours = mg.optim.SGD(lr, momentum=momentum)
        yield _stepping_case(
            w,
            g,
            {"lr": lr, "momentum": momentum},
            ours,
            wrong,
            m.WRONG_VELOCITY if momentum else m.WRONG_UPDATE,
        )


def _wrong_adams(g: Any, betas: tuple[float, float], eps: float) -> Iterator[tuple[Any, Any]]:
    """Each mistake in the first running mean, in the second, and in both."""
    t = np.arange(1, len(g) + 1)[:, None]

    def means(x: Any, beta: float, other: float) -> Iterator[tuple[Any, Any]]:
        mean, weight = _fading(x, beta) * (1 - beta), 1 - beta**t
        yield None, mean / weight
        yield m.NO_BIAS_CORRECTION, mean
        yield from ((m.STEP_COUNT, mean / (1 - beta**n)) for n in (1, t - 1, t + 1))
        yield from ((m.FORGETFUL, x * n) for n in (1, (1 - beta) / weight))
        yield m.SHARES_SWAPPED, _fading(x, 1 - beta) * beta / weight
        yield m.BETAS_SWAPPED, _fading(x, other) * (1 - other) / (1 - other**t)
        yield m.BETAS_SWAPPED, mean / (1 - other**t)
        kept = np.cumprod(beta / weight, axis=0)
        yield m.CORRECTION_KEPT, kept * np.cumsum(x * (1 - beta) / weight / kept, axis=0)

    firsts, seconds = list(means(g, *betas)), list(means(g * g, *betas[::-1]))
    for (mistake, first), (_, second) in zip(firsts[1:], seconds[1:]):
        for top, bottom in (first, second), (first, seconds[0][1]), (firsts[0][1], second):
            yield mistake, top / (bottom**0.5 + eps)
    for slip in (2 * g, g, abs(g)):
        yield m.NOT_SQUARED, firsts[0][1] / (next(means(slip, *betas[::-1]))[1] ** 0.5 + eps)
    yield m.NO_ROOT, firsts[0][1] / (seconds[0][1] + eps)


@_optimizer()
def build_adam(rng: Generator) -> Iterator[Case]:
    # Each case brings in one more part of the formula. Only the last has an eps that matters.
    for count, size, beta1, beta2, eps, probes in [
        (1, 2, 0.0, 0.0, 1e-8, m.WRONG_UPDATE),
        (3, 2, 0.7, 0.0, 1e-8, m.FIRST_MEAN),
        (2, 1, 0.9, 0.999, 1e-8, m.SECOND_MEAN),
        (3, 2, 0.6, 0.9, 1e-8, m.SECOND_MEAN),
        (6, 2, 0.8, 0.95, 1e-8, None),
        (2, 1, 0.9, 0.99, 0.5, m.EPSILON),
    ]:
        w, g, lr = numbers(rng, size), numbers(rng, count, size), 0.05 if count < 6 else 0.3
        settings = {"lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps}
        ours = mg.optim.Adam(lr, betas=(beta1, beta2), eps=eps)
        with np.errstate(all="ignore"):  # some mistakes divide by zero
            wrong = _wrong_adams(g, (beta1, beta2), eps)
            case = _stepping_case(w, g, settings, ours, wrong, probes)
        yield case


@exercise(driver=drivers.updates)
def build_adagrad(rng: Generator) -> Iterator[Case]:
    for count, rows, lr in [(1, 1, 0.1), (2, 1, 0.3), (1, 2, 0.2), (4, 3, 0.4)]:
        w, g = numbers(rng, rows, 2), numbers(rng, count, rows, 2)
        squares = np.square(g)
        total, pooled = squares.cumsum(0), squares.reshape(-1, 2).cumsum(0).reshape(g.shape)
        faded = _fading(squares.reshape(count, -1), 0.9).reshape(g.shape) / 10
        totals = [(None, total), (m.FORGETFUL, squares), (m.SHARED_STATE, pooled)]
        totals += [(m.NO_ROOT, total**2), (m.WRONG_SQUARES, faded), (m.WRONG_RATE, total * lr**2)]
        (_, steps), *others = [(why, lr * g / np.sqrt(kept)) for why, kept in totals]
        wrong: list[Any] = [(why, w - x.sum(0)) for why, x in [*others, (m.WRONG_SIGN, -steps)]]
        wrong += [(m.RETURNS_STEP, steps[-1]), (m.RETURNS_STEP, -steps[-1])]
        inputs = {"parameters": w, "gradients": g, "lr": lr}
        yield Case(inputs, w - steps.sum(0), wrong, m.WRONG_SQUARES if count > 1 else None)
    tiny = {"parameters": np.ones((1, 2)), "gradients": np.array([[[0, 1e-10]]]), "lr": 0.5}
    yield Case(tiny, np.array([[1, 0.75]]), probes=m.EPSILON)
