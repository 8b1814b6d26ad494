"""The rest of NumPy's smooth elementwise functions: a table of derivatives, as in a textbook."""

import math

import numpy as np

from minigrad.ops.dispatch import FUNCTIONS, ufunc
from minigrad.ops.elementwise import DIVIDE_OR_ZERO, POSITIVE, POWER, WHERE, astype, or_zero
from minigrad.ops.neural import SIGMOID
from minigrad.ops.op import Array, per_element, value

# Python numbers, which unlike NumPy's leave float32 as it is.
LN2, LN10, PI = math.log(2), math.log(10), math.pi

RECIPROCAL = ufunc(np.reciprocal, lambda g, out, x: -g * out * out, reads="out")
CBRT = ufunc(np.cbrt, lambda g, out, x: g / (3 * out * out), reads="out")

EXP2 = ufunc(np.exp2, lambda g, out, x: g * out * LN2, reads="out")
EXPM1 = ufunc(np.expm1, lambda g, out, x: g * np.exp(x), reads="inputs")
LOG2 = ufunc(np.log2, lambda g, out, x: g / (x * LN2), reads="inputs")
LOG10 = ufunc(np.log10, lambda g, out, x: g / (x * LN10), reads="inputs")
LOG1P = ufunc(np.log1p, lambda g, out, x: g / (1 + x), reads="inputs")
# A term of -inf has no share in the sum, even beside another, where x - y is NaN.
LOGADDEXP = ufunc(
    np.logaddexp,
    lambda g, out, x, y: or_zero(x != -np.inf, g * SIGMOID(x - y)),
    lambda g, out, x, y: or_zero(y != -np.inf, g * SIGMOID(y - x)),
    reads="inputs",
)
LOGADDEXP2 = ufunc(
    np.logaddexp2,
    lambda g, out, x, y: or_zero(x != -np.inf, g * SIGMOID((x - y) * LN2)),
    lambda g, out, x, y: or_zero(y != -np.inf, g * SIGMOID((y - x) * LN2)),
    reads="inputs",
)
LDEXP = ufunc(np.ldexp, lambda g, out, x, n: np.ldexp(g, n), reads="inputs")

TAN = ufunc(np.tan, lambda g, out, x: g * (1 + out * out), reads="out")
ARCSIN = ufunc(np.arcsin, lambda g, out, x: g / np.sqrt((1 - x) * (1 + x)), reads="inputs")
ARCCOS = ufunc(np.arccos, lambda g, out, x: -g / np.sqrt((1 - x) * (1 + x)), reads="inputs")
ARCTAN = ufunc(np.arctan, lambda g, out, x: g / (1 + x * x), reads="inputs")
ARCTAN2 = ufunc(
    np.arctan2,
    lambda g, out, y, x: DIVIDE_OR_ZERO(g * x, x * x + y * y),
    lambda g, out, y, x: DIVIDE_OR_ZERO(-g * y, x * x + y * y),
    reads="inputs",
)
HYPOT = ufunc(
    np.hypot,
    lambda g, out, x, y: g * DIVIDE_OR_ZERO(x, out),
    lambda g, out, x, y: g * DIVIDE_OR_ZERO(y, out),
)
DEG2RAD = ufunc(np.deg2rad, lambda g, out, x: np.deg2rad(g), reads="shapes")
RAD2DEG = ufunc(np.rad2deg, lambda g, out, x: np.rad2deg(g), reads="shapes")

SINH = ufunc(np.sinh, lambda g, out, x: g * np.cosh(x), reads="inputs")
COSH = ufunc(np.cosh, lambda g, out, x: g * np.sinh(x), reads="inputs")
ARCSINH = ufunc(np.arcsinh, lambda g, out, x: g / np.cosh(out), reads="out")
ARCCOSH = ufunc(np.arccosh, lambda g, out, x: g / np.sinh(out), reads="out")
ARCTANH = ufunc(np.arctanh, lambda g, out, x: g / ((1 - x) * (1 + x)), reads="inputs")


def _sinc_rule(g: Array, out: Array, x: Array) -> Array:
    near_zero = np.abs(value(x)) < 0.1
    slope = (np.cos(PI * x) - out) / WHERE(near_zero, 1, x)
    if near_zero.any():  # where that subtraction cancels, so use the Taylor series
        angle, series = PI * WHERE(near_zero, x, 0), 0
        square = angle * angle
        for n in range(6, 0, -1):
            series = series * square + (-1) ** n * 2 * n / math.factorial(2 * n + 1)
        slope = WHERE(near_zero, PI * angle * series, slope)
    return g * slope


SINC = per_element("sinc", np.sinc, _sinc_rule)

FUNCTIONS[np.sinc] = lambda x: SINC(x)
FUNCTIONS[np.radians], FUNCTIONS[np.degrees] = DEG2RAD, RAD2DEG
FUNCTIONS[np.float_power] = lambda x, y: POWER(astype(x, np.float64), astype(y, np.float64))

# Every tensor is real, so these have nothing to do.
FUNCTIONS[np.conjugate] = POSITIVE
FUNCTIONS[np.real] = lambda val: val
FUNCTIONS[np.real_if_close] = lambda a, tol=100: a
FUNCTIONS[np.imag] = lambda val: WHERE(np.False_, val, 0)
