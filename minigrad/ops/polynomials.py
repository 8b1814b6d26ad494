"""Polynomials as vectors of coefficients, the highest power first."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit, no_rule_for_setting
from minigrad.ops.dispatch import FUNCTIONS, array_or_number, asarray, floats, implement_all
from minigrad.ops.linalg import lstsq
from minigrad.ops.numerics import convolve
from minigrad.ops.op import Array
from minigrad.ops.shapes import concatenate


def polyval(p: Array, x: Array) -> Array:
    """The polynomial's value at `x`, by Horner's rule."""
    x = asarray(x)
    total = np.zeros(x.shape, x.dtype)
    for coefficient in asarray(p):
        total = total * x + coefficient
    return total


def _aligned(a1: Array, a2: Array) -> list[Array]:
    both = [np.atleast_1d(asarray(p)) for p in (a1, a2)]
    return [np.pad(p, (max(map(len, both)) - len(p), 0)) for p in both]


FUNCTIONS[np.polyadd] = lambda a1, a2: np.add(*_aligned(a1, a2))
FUNCTIONS[np.polysub] = lambda a1, a2: np.subtract(*_aligned(a1, a2))
# NumPy drops leading zeros here. They stay, as a coefficient of zero still has a gradient.
FUNCTIONS[np.polymul] = lambda a1, a2: convolve(a1, a2)


def _order(m: int) -> range:
    if m < 0:
        raise mistakes.bad_value("The order m", m, "zero or more")
    return range(int(m))


def polyder(p: Array, m: int = 1) -> Array:
    """The coefficients of the derivative."""
    for _ in _order(m):
        p = p[:-1] * np.arange(len(p) - 1, 0, -1)
    return p


def polyint(p: Array, m: int = 1, k: Array = None) -> Array:
    """The coefficients of the integral, with the constants `k`."""
    constants = asarray(0.0 if k is None else k).reshape(-1)
    if 1 != len(constants) < m:
        raise misfit("polyint", f"one constant, or {m}", constants)
    for i in _order(m):
        p = concatenate([p / np.arange(len(p), 0, -1), constants[i % len(constants)]], None)
    return p


def poly(seq_of_zeros: Array) -> Array:
    """The coefficients of the polynomial with the given roots."""
    if seq_of_zeros.ndim > 1:
        raise mistakes.no_rule("np.poly of a matrix")
    roots = floats(seq_of_zeros).reshape(-1)
    p = np.ones(1, roots.dtype)
    for root in roots:
        p = np.pad(p, (0, 1)) - root * np.pad(p, (1, 0))
    return p


def vander(x: Array, N: int | None = None, increasing: bool = False) -> Array:
    """A column for each power of `x`."""
    if x.ndim != 1:
        raise misfit("vander", "a vector", x)
    powers = np.arange(len(x) if N is None else N)
    return x[:, None] ** (powers if increasing else powers[::-1])


def polyfit(
    x: Array,
    y: Array,
    deg: int,
    rcond: Any = None,
    full: bool = False,
    w: Array = None,
    cov: Any = False,
) -> Array:
    """The polynomial that fits some points best, by least squares."""
    if cov:
        raise no_rule_for_setting("np.polyfit", "cov", cov)
    x, y = floats(x), floats(y)
    powers = vander(x, len(_order(deg)) + 1)
    if w is not None:
        powers, y = powers * array_or_number(w)[:, None], (y.T * array_or_number(w)).T
    rcond = len(x) * np.finfo(x.dtype).eps if rcond is None else rcond
    scale = np.linalg.norm(powers, axis=0)  # columns of one size are better conditioned
    scaled, *details = lstsq(powers / scale, y, rcond)
    coefficients = (scaled.T / scale).T
    return (coefficients, *details, rcond) if full else coefficients


implement_all(globals())
