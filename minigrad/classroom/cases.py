"""Making cases. Right values come from minigrad's engine, so there is no answer here to copy."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import minigrad as mg
from minigrad.classroom import mistakes
from minigrad.classroom.exercise import Case, Mistake

# Easy to work by hand. 0, 1 and 2 are left out, since they make wrong formulas look right.
_SIZES = np.array([n / 10 for n in range(2, 30) if n % 10])


def numbers(rng: np.random.Generator, *shape: int, positive: bool = False) -> Any:
    """Random numbers with one decimal, of both signs, and of different sizes where there is room.

    >>> numbers(np.random.default_rng(0), 2, 3).shape
    (2, 3)
    """
    count = int(np.prod(shape))
    signs = 1 if positive else rng.permutation(np.resize(rng.permutation([-1, 1]), count))
    drawn = (np.resize(rng.permutation(_SIZES), count) * signs).reshape(shape)
    return drawn if shape else float(drawn)


def vjp(forward: Callable[..., Any], g: Any, *inputs: Any) -> tuple[Any, ...]:
    """What minigrad's engine passes back to each input, given the upstream gradient `g`."""
    leaves = [mg.tensor(x, requires_grad=True) for x in inputs]
    with mg.GradientTape() as tape:
        output = forward(*leaves)
    return tuple(gradient.numpy() for gradient in tape.gradient(output, leaves, g))


def rule_case(
    rng: np.random.Generator,
    forward: Callable[..., Any],
    inputs: Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
    wrong: Callable[[Any, Any], list[tuple[Mistake, Any]]] = lambda g, right: [],
    probes: Mistake | None = None,
    minor: bool = False,
) -> Case:
    """A case for a backward rule `rule(g, *inputs, *settings)`, with a random upstream gradient.

    The right result is the gradient of the one input, or a tuple of them for several inputs.

    >>> case = rule_case(np.random.default_rng(0), np.square, {"x": np.array([3.0])})
    >>> (case.expected / case.inputs["g"]).round(6)
    array([6.])

    Args:
        rng: The generator that `cases` was given.
        forward: The function to differentiate, written with NumPy or minigrad.
        inputs: Its arguments that get a gradient.
        settings: Further arguments, such as an axis.
        wrong: Given `g` and the right result, lists mistakes and their results. Those that any
            rule of its kind invites, such as an ignored upstream gradient, are added.
        probes: As in `Case`.
        minor: As in `Case`.
    """
    fixed = settings or {}

    def backward(g: Any, *at: Any) -> Any:
        gradients = vjp(lambda *xs: forward(*xs, *fixed.values()), g, *(at or inputs.values()))
        return gradients if len(inputs) > 1 else gradients[0]

    out = np.asarray(forward(*inputs.values(), *fixed.values()))
    g, ones, x = numbers(rng, *out.shape), np.ones(out.shape), next(iter(inputs.values()))
    right = backward(g)
    known = [(mistakes.UPSTREAM_IGNORED, backward(ones)), *wrong(g, right)]
    if len(inputs) == 1 and not fixed and np.shape(x) == out.shape:  # element by element
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            known += [(mistakes.SLOPE_IGNORED, g), (mistakes.WRONG_POINT, backward(g, g))]
            known += [(mistakes.VALUE_FOR_SLOPE, g * value) for value in (x, out)]
    return Case({"g": g, **inputs, **fixed}, right, known, probes, minor)
