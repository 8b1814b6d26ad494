"""Arithmetic, comparisons and the functions that act on each element alone.

In every rule `g` is the upstream gradient, `out` the op's output, and `x` and `y` its inputs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import FUNCTIONS, array_or_number, asarray, bare, implement_all, ufunc
from minigrad.ops.op import Array, Op, Recordable, derived, is_symbol, per_element, value


def _ready(number: int) -> Callable[[Array], Array]:
    """To convert a Python number takes NumPy as long as a small op does, so have it ready."""
    ready = {np.dtype(kind): np.array(number, kind) for kind in (np.float32, np.float64)}
    return lambda like: ready.get(like.dtype, number) if type(like) is ndarray else number


zero, one = _ready(0), _ready(1)


def flat(g: Array, out: Array, *inputs: Array) -> Array:
    """The rule of a function that changes only by jumps."""
    return np.zeros_like(g)


ADD = ufunc(np.add, lambda g, out, x, y: g, lambda g, out, x, y: g, reads="shapes")
SUBTRACT = ufunc(np.subtract, lambda g, out, x, y: g, lambda g, out, x, y: -g, reads="shapes")
MULTIPLY = ufunc(
    np.multiply, lambda g, out, x, y: g * y, lambda g, out, x, y: g * x, reads="inputs"
)
DIVIDE = ufunc(np.divide, lambda g, out, x, y: g / y, lambda g, out, x, y: -g * out / y)
FLOOR_DIVIDE = ufunc(np.floor_divide, flat, flat, reads="shapes")
REMAINDER = ufunc(
    np.remainder, lambda g, out, x, y: g, lambda g, out, x, y: -g * (x // y), reads="inputs"
)
# Lengths have a corner at zero, where their rules divide 0 by 0 and the gradient is taken to be 0.
# Its own slope is then 0 too, unless x is also 0, as in `norm(w) ** 2`. That may have a second
# derivative that these rules cannot see, so it is left as NaN, which is reported.
DIVIDE_OR_ZERO: Op = per_element(
    "divide_or_zero",
    lambda x, y: (
        x * (y != 0) / (y + (y == 0)) if is_symbol(y) or not np.asarray(y).all() else x / y
    ),
    lambda g, out, x, y: DIVIDE_OR_ZERO(g, y),
    lambda g, out, x, y: -g * out / (y + ((y == 0) & (x != 0))),
)
NEGATIVE = ufunc(np.negative, lambda g, out, x: -g, reads="shapes")
POSITIVE = ufunc(np.positive, lambda g, out, x: g, reads="shapes")


def _power(x: Any, y: Any) -> Any:
    if type(x) is ndarray and type(y) is int and y > 2 and x.size > 512 and x.dtype.kind == "f":
        size = np.abs(x) ** y  # NumPy is many times slower on a negative base
        return np.copysign(size, x, out=size) if y % 2 else size
    return x**y


def _power_base(g: Array, out: Array, x: Array, y: Array) -> Array:
    # x**0 is flat everywhere, but y * x**(y - 1) would be 0 * inf at x = 0.
    if isinstance(y, int | float):
        return g * y * _power(x, y - 1) if y else np.zeros_like(g)
    return g * y * x ** (y - 1.0 + ((x == 0) & (y == 0)))


POWER = FUNCTIONS[np.power] = per_element(
    "power",
    _power,
    _power_base,
    lambda g, out, x, y: g * out * np.log(x + (x == 0)),  # 0**y is flat in y
)

SQUARE = ufunc(np.square, lambda g, out, x: g * 2 * x, reads="inputs")
SQRT = ufunc(np.sqrt, lambda g, out, x: g / (2 * out), reads="out")
EXP = ufunc(np.exp, lambda g, out, x: g * out, reads="out")
LOG = ufunc(np.log, lambda g, out, x: g / x, reads="inputs")
SIN = ufunc(np.sin, lambda g, out, x: g * np.cos(x), reads="inputs")
COS = ufunc(np.cos, lambda g, out, x: -g * np.sin(x), reads="inputs")
TANH = ufunc(np.tanh, lambda g, out, x: g * (one(out) - out * out), reads="out")
ABSOLUTE = ufunc(np.absolute, lambda g, out, x: g * np.sign(x), reads="inputs")
SIGN = ufunc(np.sign, flat, reads="shapes")

LESS = ufunc(np.less)
LESS_EQUAL = ufunc(np.less_equal)
GREATER = ufunc(np.greater)
GREATER_EQUAL = ufunc(np.greater_equal)
EQUAL = ufunc(np.equal)
NOT_EQUAL = ufunc(np.not_equal)
AND = ufunc(np.bitwise_and)
OR = ufunc(np.bitwise_or)
XOR = ufunc(np.bitwise_xor)
INVERT = ufunc(np.invert)
LEFT_SHIFT = ufunc(np.left_shift)
RIGHT_SHIFT = ufunc(np.right_shift)

_INTEGER_OF_WIDTH: dict[int, Any] = {4: np.dtype("i4"), 8: np.dtype("i8")}


def or_zero(condition: Array, x: Array) -> Array:
    """`where(condition, x, 0)`, as many rules need."""
    if not type(x) is type(condition) is ndarray:
        return WHERE(condition, x, 0)
    size, dtype = x.size, x.dtype
    if size <= 256 or dtype.char not in "fd":
        return np.where(condition, x, 0)
    # np.where branches on every element. Multiplying the bits by 0 or 1 is several times faster
    # and, unlike x * condition, turns inf and NaN into 0 as well.
    integer = _INTEGER_OF_WIDTH[dtype.itemsize]
    ones = condition.astype(integer) if size <= 1 << 14 else condition
    return (x.view(integer) * ones).view(dtype)


def _select(condition: Any, x: Any, y: Any) -> Any:
    zero_elsewhere = type(y) is int and y == 0 and type(x) is type(condition) is ndarray
    return or_zero(condition, x) if zero_elsewhere else np.where(condition, x, y)


WHERE: Op = per_element(
    "where",
    _select,
    None,
    lambda g, out, condition, x, y: or_zero(condition, g),
    lambda g, out, condition, x, y: or_zero(~condition, g),
    reads="inputs",
)


def where(condition: Array, x: Array = None, y: Array = None) -> Array:
    """`x` where the condition holds and `y` elsewhere. What is not selected contributes zero."""
    if x is None and y is None:
        return np.nonzero(bare(condition, bool))
    x, y = array_or_number(x), array_or_number(y)
    if isinstance(x, Recordable) or isinstance(y, Recordable):
        return WHERE(derived(np.asarray, asarray(condition), bool), x, y)
    return WHERE(bare(condition, bool), x, y)


def _unless(loses: Array, ties: Array, g: Array) -> Array:
    """Nothing for the loser of a comparison, and half each in a tie."""
    kept = or_zero(~loses, g)
    return WHERE(ties, g / 2, kept) if is_symbol(ties) or value(ties).any() else kept


MAXIMUM = ufunc(
    np.maximum,
    lambda g, out, x, y: _unless(x < y, x == y, g),
    lambda g, out, x, y: _unless(y < x, x == y, g),
    reads="inputs",
)
MINIMUM = ufunc(
    np.minimum,
    lambda g, out, x, y: _unless(x > y, x == y, g),
    lambda g, out, x, y: _unless(y > x, x == y, g),
    reads="inputs",
)
CLIP = per_element(
    "clip",
    lambda x, low, high: np.minimum(np.maximum(x, low), high),
    lambda g, out, x, low, high: or_zero((x >= low) & (x <= high), g),
    lambda g, out, x, low, high: or_zero((x < low) & (low <= high), g),
    lambda g, out, x, low, high: or_zero((x > high) | (low > high), g),
    reads="inputs",
)


def clip(
    a: Array,
    a_min: Array = None,
    a_max: Array = None,
    out: None = None,
    *,
    min: Array = None,
    max: Array = None,
) -> Array:
    """Limit each element to a range. The gradient passes inside the range and on its edges."""
    a = asarray(a)
    low, high = (min if a_min is None else a_min), (max if a_max is None else a_max)
    whole = a.dtype.kind in "iu"
    least, most = (np.iinfo(a.dtype).min, np.iinfo(a.dtype).max) if whole else (-np.inf, np.inf)
    return CLIP(a, least if low is None else low, most if high is None else high)


# The reverse loop gives every contribution its input's dtype, so a cast has nothing to undo.
CAST = per_element(
    "astype", lambda x, dtype: x.astype(dtype), lambda g, out, x, dtype: g, reads="shapes"
)
TRUNCATE = Op("astype", CAST.forward)


def astype(x: Array, dtype: Any, *, copy: bool = True) -> Array:
    """The same numbers in another dtype. Integers and booleans carry no gradient."""
    x, dtype = asarray(x), np.dtype(dtype)
    if dtype.kind not in "biuf":
        raise mistakes.not_real(dtype)
    if not copy and dtype == x.dtype:
        return x
    if dtype.kind != "f" and isinstance(x, Recordable):
        return x._cut_by_cast(TRUNCATE(x, dtype))
    return CAST(x, dtype)


COPY = per_element("copy", lambda x: x.copy(), lambda g, out, x: g, reads="shapes")


def copy(a: Array, order: str = "K", subok: bool = False) -> Array:
    """A tensor of its own with the same value. Gradients flow through it."""
    return COPY(a)


implement_all(globals())
