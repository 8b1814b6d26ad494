"""Write the backward rule: from the upstream gradient to the gradient of each input."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers, rule_case, vjp
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.exercise import Case

rule = partial(exercise, driver=drivers.rule)


@rule(parts=["grad_x", "grad_y"])
def rule_multiply(rng: Generator) -> Iterator[Case]:
    def wrong(g: Any, right: Any) -> list[Any]:
        return [(m.SWAPPED, right[::-1]), (m.SLOPE_IGNORED, (g, g))]

    for shape in [(1,), (3,), (2, 2), (2, 3)]:
        x, y = numbers(rng, 2, *shape)
        yield rule_case(rng, np.multiply, {"x": x, "y": y}, wrong=wrong)
    x, y = numbers(rng, 2, 2) * np.eye(2)
    yield rule_case(rng, np.multiply, {"x": x, "y": y}, {}, wrong, m.DIVIDED_BY_INPUT)


@rule()
def rule_exp(rng: Generator) -> Iterator[Case]:
    def wrong(x: Any, g: Any, right: Any) -> list[Any]:
        return [(m.WRONG_POINT, value) for value in (np.exp(g), np.exp(g) * x, np.exp(g * x))]

    for shape in [(1,), (3,), (2, 2), (2, 3)]:
        x = numbers(rng, *shape)
        yield rule_case(rng, np.exp, {"x": x}, wrong=partial(wrong, x))


@rule()
def rule_relu(rng: Generator) -> Iterator[Case]:
    def wrong(g: Any, right: Any) -> list[Any]:
        return [(m.WRONG_SIDE, g - right), (m.WRONG_POINT, np.maximum(right, 0))]

    for x in [numbers(rng, 2), numbers(rng, 5) / 10, numbers(rng, 2, 3), numbers(rng, 3, 4)]:
        yield rule_case(rng, mg.relu, {"x": x}, wrong=wrong)
    x = np.array([0.0, numbers(rng, positive=True)])
    yield rule_case(rng, mg.relu, {"x": x}, {}, lambda g, _: [(m.KINK, g)], m.KINK)


@rule(parts=["grad_x", "grad_y"])
def rule_broadcast_add(rng: Generator) -> Iterator[Case]:
    def wrong(g: Any, right: Any) -> list[Any]:
        stretched = any(1 in part.shape for part in right)
        return [
            (m.BROADCAST, (g, g)),
            (m.AVERAGED, [part * part.size / g.size for part in right]),
            *[(m.WRONG_AXIS, (g.sum(-1), g.sum(-1)))] * (not stretched),
        ]

    for x, y in [
        ((2,), (2,)),
        ((2, 2), (2,)),
        ((2,), (1,)),
        ((2, 3), (3,)),
        ((3,), (2, 3)),
        ((2, 1), (1, 3)),
        ((2, 1, 2), (3, 1)),
        ((2,), (2, 2, 1)),
        ((1, 2, 1), (2, 1, 3)),
    ]:
        inputs = {"x": numbers(rng, *x), "y": numbers(rng, *y)}
        yield rule_case(rng, np.add, inputs, {}, wrong, m.BROADCAST if x != y else None)


@rule()
def rule_mean(rng: Generator) -> Iterator[Case]:
    def wrong(shape: tuple[int, ...], axis: int, g: Any, right: Any) -> list[Any]:
        summed = right * shape[axis]
        return [
            (m.MISSING_SCALE, summed),
            *[(m.WRONG_COUNT, summed / n) for n in (*shape, right.size, g.size, right.ndim)],
            *[(m.WRONG_AXIS, right.T)] * (shape == (3, 3)),
        ]

    for shape, axis in [((2, 3), 0), ((3, 3), 1), ((2, 3), 1), ((3, 2), -1), ((2, 3, 4), 1)]:
        x, spoil = numbers(rng, *shape), partial(wrong, shape, axis)
        yield rule_case(
            rng, np.mean, {"x": x}, {"axis": axis}, spoil, m.WRONG_AXIS if axis else None
        )


@rule(parts=["grad_a", "grad_b"])
def rule_matmul(rng: Generator) -> Iterator[Case]:
    def wrong(a: Any, b: Any, g: Any, right: Any) -> list[Any]:
        if not a.shape == b.shape == g.shape:
            return []

        def products(other: Any) -> list[Any]:
            pairs = list(product((g, g.T), (other, other.T)))
            return [p @ q for p, q in pairs] + [q @ p for p, q in pairs]

        return [
            *[(m.TRANSPOSED, pair) for pair in zip(products(b), products(a))],
            *[(m.SWAPPED, pair) for pair in zip(products(a), products(b))],
            (m.ELEMENTWISE, (g * b, g * a)),
            (m.ELEMENTWISE, (g * b.T, g * a.T)),
        ]

    for rows, inner, columns in [(2, 2, 2), (1, 2, 3), (3, 2, 1), (2, 3, 4), (3, 3, 3)]:
        a, b = numbers(rng, rows, inner), numbers(rng, inner, columns)
        yield rule_case(rng, np.matmul, {"a": a, "b": b}, wrong=partial(wrong, a, b))


@rule()
def rule_cross_entropy(rng: Generator) -> Iterator[Case]:
    def wrong(logits: Any, g: Any, right: Any) -> list[Any]:
        rows, classes = logits.shape
        push, *other_ways = [
            vjp(lambda z, axis=axis: mg.logsumexp(z, axis).sum() / rows, g, logits)[0]
            for axis in (1, 0, None)
        ]
        pull, kept = right - push, logits - logits.max(1)[:, None]
        misplaced = [-pull, pull.sum(0), pull.min(0), pull.max(0), pull.sum(1)[:, None]]
        return [
            (m.MISSING_SCALE, right * rows),
            *[(m.WRONG_COUNT, right * rows / n) for n in (classes, logits.size)],
            (m.LABEL_IGNORED, push),
            *[(m.WRONG_LABEL, push + term) for term in misplaced],
            *[(m.WRONG_AXIS, pull + term) for term in other_ways],
            *[(m.NOT_SOFTMAX, pull + g * p / rows) for p in (0, logits, kept, np.exp(kept))],
        ]

    # Each row's logits are moved by its offset, and the last case spreads them too.
    moves: Any = [0, 0], [0, 0, 0], [0, 0, 0], [900, 900], [900, -900], [[900, -900], [0, 0]]
    for classes, offsets in zip([3, 2, 3, 3, 3, 2], moves):
        logits = numbers(rng, len(offsets), classes) + np.reshape(offsets, (len(offsets), -1))
        labels = {"labels": np.resize(rng.permutation(classes), len(offsets))}
        forward, probes = mg.nn.functional.cross_entropy, m.UNSTABLE if any(offsets) else None
        yield rule_case(rng, forward, {"logits": logits}, labels, partial(wrong, logits), probes)
