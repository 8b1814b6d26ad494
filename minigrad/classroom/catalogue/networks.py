"""Build the parts of a network: softmax, a module, normalization, and examples from a text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers, vjp
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.exercise import Case


@exercise()
def build_softmax(rng: Generator) -> Iterator[Case]:
    for rows, classes in [(2, 2), (3, 3), (2, 3)]:
        logits = numbers(rng, rows, classes)
        powers, top = np.exp(logits), logits.max(1)[:, None]
        wrong = [(m.WRONG_AXIS, mg.softmax(logits, axis).numpy()) for axis in (0, None)]
        unscaled = powers, np.exp(logits - top), logits / logits.sum(1)[:, None]
        wrong += [(m.NOT_SOFTMAX, value) for value in (*unscaled, unscaled[1] / unscaled[1].sum())]
        yield Case({"logits": logits}, mg.softmax(logits, 1).numpy(), wrong, m.WRONG_AXIS)
    for offsets in [[900], [900]], [[900], [-900]], [[900, -900], [0, 0]]:
        logits = numbers(rng, 2, 2) + offsets
        yield Case({"logits": logits}, mg.softmax(logits, 1).numpy(), probes=m.UNSTABLE)


@exercise(parts=["output", "grad_weight", "grad_bias"], driver=drivers.module)
def build_module(rng: Generator) -> Iterator[Case]:
    for rows, size in [(1, 2), (2, 2), (3, 3)]:
        weight, bias, x = [
            numbers(rng, *shape) / 3 for shape in [(size, size), [size], (rows, size)]
        ]

        def forward(weight: Any, bias: Any, x: Any = x) -> Any:
            return mg.tanh(mg.nn.functional.linear(x, weight.T, bias)) + x

        right = forward(weight, bias).numpy(), *vjp(forward, np.ones_like(x), weight, bias)
        yield Case({"weight": weight, "bias": bias, "x": x}, right, probes=m.WRONG_OUTPUT)


@exercise()
def build_layer_norm(rng: Generator) -> Iterator[Case]:
    def normalized(x: Any, eps: float) -> Any:
        return mg.nn.functional.layer_norm(mg.tensor(x), x.shape[-1:], eps=eps).numpy()

    for rows, size, eps in [(3, 3, 1e-12), (2, 3, 1e-12), (3, 4, 1e-12), (2, 3, 0.5)]:
        x = numbers(rng, rows, size)
        right, spread = normalized(x, eps), x.std(1)[:, None]
        wrong = [(m.WRONG_AXIS, normalized(x.T, eps).T), (m.NO_ROOT, right / spread)]
        wrong += [(m.WRONG_AXIS, normalized(x.ravel(), eps).reshape(x.shape))]
        wrong += [(m.WRONG_COUNT, right * np.sqrt(n / size)) for n in (size - 1, 1)]
        wrong += [
            (m.NOT_CENTRED, x / spread),
            (m.NOT_CENTRED, x / np.sqrt((x * x).mean(1))[:, None]),
        ]
        wrong += [(m.WRONG_AXIS, (x - x.mean(1)) / x.std(1))] if rows == size else []
        probes = m.EPS_IN_ROOT if eps > 0.1 else None
        yield Case({"x": x, "eps": eps}, right, [] if probes else wrong, probes)


@exercise(parts=["contexts", "labels"])
def build_examples(rng: Generator) -> Iterator[Case]:
    for length, context in [(5, 2), (4, 1), (9, 3), (12, 4)]:
        ids = rng.permutation(50)[:length]
        windows = np.lib.stride_tricks.sliding_window_view(ids, context + 1)
        before, labels = windows[:, :-1], windows[:, -1]
        wrong = [(m.LABEL_LEAKED, (before, before[:, k])) for k in (0, -1)]
        wrong += [(m.LABEL_LEAKED, (rows, labels)) for rows in (windows, windows[:, 1:])]
        cuts = np.s_[:-1], np.s_[1:], np.s_[::context], np.s_[:: context + 1]
        wrong += [(m.WRONG_WINDOWS, (before[cut], labels[cut])) for cut in cuts]
        inputs = {"ids": ids, "context": context}
        yield Case(inputs, (before, labels), wrong, m.WRONG_WINDOWS)
