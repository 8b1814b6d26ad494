"""Elementwise functions that jump, or that choose between formulas. A flat step has gradient 0."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import array_or_number, asarray, bare, floats, implement_all, ufunc
from minigrad.ops.elementwise import ABSOLUTE, FLOOR_DIVIDE, REMAINDER, WHERE, flat
from minigrad.ops.op import Array, per_element, value

FLOOR = ufunc(np.floor, flat, reads="shapes")
CEIL = ufunc(np.ceil, flat, reads="shapes")
TRUNC = ufunc(np.trunc, flat, reads="shapes")
RINT = ufunc(np.rint, flat, reads="shapes")
ROUND = per_element("round", lambda x, digits: x.round(digits), flat, reads="shapes")
HEAVISIDE = ufunc(
    np.heaviside, flat, lambda g, out, x, at_zero: WHERE(x == 0, g, 0), reads="inputs"
)
COPYSIGN = ufunc(np.copysign, lambda g, out, x, y: g * np.sign(x) * np.sign(out), flat)
FMOD = ufunc(np.fmod, lambda g, out, x, y: g, lambda g, out, x, y: -g * np.rint((x - out) / y))


def round(a: Array, decimals: int = 0, out: None = None) -> Array:
    """Round to some decimal places, with gradient 0."""
    return ROUND(a, int(decimals))


around = round


def fix(x: Array, out: None = None) -> Array:
    """Round towards zero."""
    return TRUNC(x)


def divmod(x: Array, y: Array) -> tuple[Array, Array]:
    """`x // y` and `x % y`."""
    return FLOOR_DIVIDE(x, y), REMAINDER(x, y)


def modf(x: Array) -> tuple[Array, Array]:
    """The fraction and the whole part."""
    return x - TRUNC(floats(x)), TRUNC(floats(x))


def fabs(x: Array) -> Array:
    """The absolute value, as a float."""
    return ABSOLUTE(floats(x))


def frexp(x: Array) -> tuple[Array, Array]:
    """The mantissa and the exponent."""
    exponent = np.frexp(value(x))[1]
    return np.ldexp(x, -exponent), exponent


def _ignoring_nan(beats: np.ufunc) -> Any:
    def choose(x: Array, y: Array) -> Array:
        x, y = array_or_number(x), array_or_number(y)
        return WHERE(beats(value(x), value(y)) | np.isnan(value(y)), x, y)

    return choose


fmax, fmin = _ignoring_nan(np.greater_equal), _ignoring_nan(np.less_equal)


def nan_to_num(
    x: Array, copy: bool = True, nan: Array = 0.0, posinf: Array = None, neginf: Array = None
) -> Array:
    """Put numbers in place of NaN and the infinities. What is replaced gets gradient 0."""
    result, given = x, value(x)
    if x.dtype.kind == "f":
        limits = np.finfo(x.dtype)
        for bad, good in (
            (np.isnan(given), nan),
            (given == np.inf, limits.max if posinf is None else posinf),
            (given == -np.inf, limits.min if neginf is None else neginf),
        ):
            if bad.any() or good is not value(good):
                result = WHERE(bad, asarray(good).astype(x.dtype, copy=False), result)
    if copy:
        return x.copy() if result is x else result
    x[...] = result
    return x


def select(condlist: Any, choicelist: Any, default: Array = 0) -> Array:
    """At each place, the choice of the first condition that holds."""
    if not 0 < len(condlist) == len(choicelist):
        raise mistakes.bad_value("The number of choices", len(choicelist), "one for each condition")
    result = array_or_number(default)
    for condition, choice in reversed(list(zip(condlist, choicelist))):
        result = WHERE(bare(condition, bool), array_or_number(choice), result)
    return result


def piecewise(x: Array, condlist: Any, funclist: Any, *args: Any) -> Array:
    """Apply each function to the elements where its condition holds."""
    x, masks = asarray(x), bare(condlist, bool)
    conditions = list(masks if masks.ndim > x.ndim else masks[None])
    if len(funclist) == len(conditions) + 1:
        conditions.append(~np.any(conditions, axis=0))
    if len(funclist) != len(conditions):
        raise mistakes.bad_value("The number of functions", len(funclist), "one for each condition")
    result = np.zeros_like(x)
    for condition, piece in zip(conditions, funclist):
        if condition.any():
            result[condition] = piece(x[condition], *args) if callable(piece) else piece
    return result


implement_all(globals())
