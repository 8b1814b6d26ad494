"""The ops of neural networks that NumPy lacks, in forms that do not overflow."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy import maximum, ndarray

from minigrad.ops.dispatch import implements
from minigrad.ops.elementwise import one, or_zero, zero
from minigrad.ops.op import Array, Op, is_symbol, per_element, value
from minigrad.ops.precision import divisor, narrow, wide
from minigrad.ops.products import MATMUL, as_rows
from minigrad.ops.reductions import ADD_UP, MAX, Axes, as_axes, keep_axes, ones

_NOTHING = bytes(1 << 21)  # never written to, so it takes up no memory


@lru_cache(maxsize=64)
def _zero(shape: tuple[int, ...], strides: tuple[int, ...], dtype: Any) -> Any:
    """NumPy has its fast loops for two like arrays only, so where there is room this is one."""
    try:
        return np.ndarray(shape, dtype, _NOTHING, 0, strides) if dtype.kind == "f" else 0
    except ValueError:
        return 0


RELU = per_element(
    "relu",
    lambda x: maximum(x, _zero(x.shape, x.strides, x.dtype)),
    lambda g, out, x: or_zero(out > zero(out), g),
    reads="out",
)


def _floats(x: Any) -> Any:
    return x if x.dtype.kind == "f" else x.astype(np.float64)


@np.errstate(over="ignore")  # far below zero exp(-x) is inf, which gives the right answer, 0
def _sigmoid(x: Any) -> Any:
    below = np.exp(-_floats(x))
    below += 1
    return 1 / below


SIGMOID = per_element(
    "sigmoid", _sigmoid, lambda g, out, x: g * out * (one(out) - out), reads="out"
)
SOFTPLUS = per_element(
    "softplus",
    lambda x: np.maximum(x, 0) + np.log1p(np.exp(-np.abs(_floats(x)))),
    lambda g, out, x: g * SIGMOID(x),
    reads="inputs",
)

_ERF_STEPS, _ERF_END = 1024, 6  # table entries per unit; beyond 6, erf rounds to 1
_ERF_SLOPE = 2 / math.sqrt(math.pi)


@cache
def _erf_table(dtype: Any) -> Any:
    last = _ERF_STEPS * _ERF_END
    return np.array([math.erf(i / _ERF_STEPS) for i in range(-last, last + 1)], dtype)


def _erf(x: Any) -> Any:
    """NumPy has no erf. Take the nearest entry of a table, and integrate the slope from there."""
    x = _floats(x)
    inside = np.minimum(np.maximum(x, -_ERF_END), _ERF_END)
    entry = np.rint(np.fmax(inside, -_ERF_END) * _ERF_STEPS)  # fmax, so that NaN has an entry
    step = inside - entry / _ERF_STEPS
    square = np.square(inside - step / 2)
    area = _ERF_SLOPE * step * np.exp(-square)
    if x.itemsize > 4:  # the midpoint rule's error, which float32 is too coarse to see
        area += area * step * step * (square - 0.5) / 6
    return _erf_table(x.dtype).take(entry.astype(np.intp) + _ERF_STEPS * _ERF_END) + area


ERF = per_element("erf", _erf, lambda g, out, x: g * _ERF_SLOPE * np.exp(-x * x), reads="inputs")


_rows = lru_cache(maxsize=16)(np.arange)


def _peak(x: Any, axis: Axes) -> Any:
    """What to subtract before `exp`, so that the largest exponent is 0."""
    if not x.size:
        return np.zeros((), x.dtype)
    if x.ndim > 1 and axis in (-1, x.ndim - 1) and x.flags.c_contiguous and x.size > 4096:
        rows = as_rows(x)  # along many short rows, argmax is several times faster than max
        return rows[_rows(len(rows)), rows.argmax(1)].reshape(*x.shape[:-1], 1)
    return MAX.forward(x, axis, True)


def _order(shape: tuple[int, ...]) -> Any:
    """NumPy works a row at a time, so many short rows go faster stored column by column."""
    return "F" if len(shape) == 2 and shape[1] <= 32 and shape[1] < shape[0] else "C"


def _scores(x: Any) -> Any:
    return np.asarray(wide(x), None if x.dtype.kind == "f" else np.float64, _order(x.shape))


def _softmax(x: Any, axis: Axes) -> Any:
    scores = _scores(x)
    weights = np.exp(scores - _peak(scores, axis))
    weights /= ADD_UP.forward(weights, axis, True)
    return np.asarray(narrow(weights, x), order="C")  # so that a reshape of it is a view


def _log_softmax(x: Any, axis: Axes) -> Any:
    scores = _scores(x)
    shifted = scores - _peak(scores, axis)
    shifted -= np.log(ADD_UP.forward(np.exp(shifted), axis, True))
    return np.asarray(narrow(shifted, x), order="C")


def _logsumexp(x: Any, axis: Axes, keepdims: bool) -> Any:
    x = _floats(x)
    peak = _peak(x, axis)
    peak = np.where(np.isfinite(peak), peak, 0)
    with np.errstate(divide="ignore"):  # the logsumexp of nothing but -inf is -inf
        total = np.log(ADD_UP.forward(np.exp(wide(x) - peak), axis, keepdims))
    return narrow(total + (peak.reshape(total.shape) if x.size else 0), x)


SOFTMAX = Op(
    "softmax",
    _softmax,
    lambda g, out, x, axis: out * (g - ADD_UP(g * out, axis, True)),
    reads="out",
)
LOG_SOFTMAX = Op(
    "log_softmax",
    _log_softmax,
    lambda g, out, x, axis: g - np.exp(wide(out)) * ADD_UP(wide(g), axis, True),
    reads="out",
)
# A term of -inf has no share in a logsumexp, even where all are -inf and `softmax` gives 0 / 0.
LOGSUMEXP = Op(
    "logsumexp",
    _logsumexp,
    lambda g, out, x, axis, keepdims: or_zero(
        x != -np.inf, keep_axes(g, x, axis) * SOFTMAX(x, axis)
    ),
    reads="inputs",
)


def _linear(x: Any, weight: Any, bias: Any) -> Any:
    if type(x) is not ndarray or weight.ndim != 2:
        raise ValueError("it needs an array and a matrix of weights")
    if x.ndim != 2:
        return _linear(as_rows(x), weight, bias).reshape(*x.shape[:-1], len(weight))
    out = MATMUL.forward(x, weight.T)
    if out.dtype is not bias.dtype:
        return out + bias
    out += bias
    return out


# One op and not three, so that a layer is one box in a picture and one step of the loop.
LINEAR = Op(
    "linear",
    _linear,
    lambda g, out, x, weight, bias: (
        g.dot(weight) if g.ndim == 2 and g.size > 1 < weight.size else g @ weight
    ),
    lambda g, out, x, weight, bias: (
        g.T.dot(x) if g.ndim == 2 and g.size > 1 < x.size else as_rows(g).T @ as_rows(x)
    ),
    lambda g, out, x, weight, bias: g,
    reads="inputs",
)


_identity = lru_cache(maxsize=16)(lambda size, dtype: np.eye(size, dtype=dtype))


def _cross_entropy(x: Any, labels: Any, memo: list[Any]) -> Any:
    """The mean over rows of -log_softmax(x)[row, label]. It leaves softmax(x) in `memo`."""
    (rows, classes), dtype = x.shape, x.dtype
    # On a few scores it is the number of NumPy calls that counts, and not the arithmetic.
    few = rows * classes * classes <= 1 << 15 and dtype.itemsize > 2 and not is_symbol(x)
    if few and x.item(x.argmin()) > -30 and x.item(x.argmax()) < 30:  # so exp needs no shift
        one_hot = _identity(classes, dtype).take(labels.astype(int, copy=False), 0)
        weights = np.exp(x)
        weights /= weights.dot(ones((classes, classes), dtype))
        memo[:] = x, weights, one_hot
        return 0 - np.vdot(one_hot, np.log(weights)) / rows

    scores = _scores(x)
    shifted = scores - _peak(scores, 1)
    weights = np.exp(shifted)
    totals = weights.dot(ones(classes, scores.dtype))
    weights /= totals[:, None]
    memo[:] = x, weights, None
    losses = np.log(totals)
    losses -= shifted[_rows(rows), labels]
    return narrow(losses.sum() / rows, x)


def _cross_entropy_rule(g: Array, out: Array, x: Array, labels: Any, memo: list[Any]) -> Array:
    scored, probabilities, one_hot = memo
    if scored is not x:  # it is a tensor, so this rule is being recorded
        probabilities = SOFTMAX(x, 1)
    if one_hot is None:
        one_hot = np.zeros(x.shape, g.dtype, _order(x.shape))
        one_hot[_rows(len(x)), value(labels)] = 1
    return g / divisor(len(x), g) * (probabilities - one_hot)


CROSS_ENTROPY = Op("cross_entropy", _cross_entropy, _cross_entropy_rule, reads="inputs")


@implements()
def softmax(x: Array, axis: Any = -1) -> Array:
    """Turn scores into probabilities that add up to 1 along an axis."""
    return SOFTMAX(x, as_axes(axis))


@implements()
def log_softmax(x: Array, axis: Any = -1) -> Array:
    """The logarithm of `softmax`, accurate even where the probability rounds to 0."""
    return LOG_SOFTMAX(x, as_axes(axis))


@implements()
def logsumexp(x: Array, axis: Any = None, keepdims: bool = False) -> Array:
    """`log(sum(exp(x)))`, without overflow."""
    return LOGSUMEXP(x, as_axes(axis), keepdims)
