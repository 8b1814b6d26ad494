"""Functions along axes: sums, extremes, orders and norms."""

from collections import namedtuple
from functools import partial
from typing import Any

import numpy as np

from minigrad.errors import pytorch as mistakes
from minigrad.ops import cumulative, neural, norms, reductions, statistics
from minigrad.ops.no_gradient import constant_op
from minigrad.ops.op import value
from minigrad.ops.selecting import take_along_axis
from minigrad.torch.arithmetic import floats, only_floats, quietly
from minigrad.torch.tensors import Table, Tensor, wrap

Pair = namedtuple("Pair", ["values", "indices"])
Histogram = namedtuple("Histogram", ["hist", "bin_edges"])


def _axes(x: Any, dim: Any) -> Any:
    """NumPy's `axis`. In PyTorch a scalar has an axis 0, and no axes means all of them."""
    return None if dim is None or not x.ndim or dim in ((), []) else reductions.as_axes(dim)


def _wide(x: Any, dtype: Any) -> Any:
    """In the dtype that was asked for. Otherwise, integers add up as int64."""
    if dtype is None and x._value.dtype.kind == "f":
        return x
    return x.astype(np.int64 if dtype is None else dtype, copy=False)


def _totalling(function: Any, prepare: Any = None) -> Any:
    def total(input: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
        x = prepare(_wide(input, dtype)) if prepare else _wide(input, dtype)
        result = function(x, _axes(x, dim), keepdims=keepdim)
        return result if dtype is None else result.to(dtype)

    return total


def _along(f: Any) -> Any:
    return lambda input, dim=None, keepdim=False: f(input, _axes(input, dim), keepdims=keepdim)


def _truth(function: Any, x: Any, axis: Any, keepdims: bool) -> Any:
    return constant_op(function, x, axis, keepdims=keepdims).to(x if x.dtype == "u1" else bool)


def _running(function: Any) -> Any:
    def run(input: Any, dim: int, dtype: Any = None) -> Any:
        x = _wide(input, dtype)
        return (function(x, dim) if x.ndim else function(x[None], dim)[0]).to(x)

    return run


@quietly
def _spread(
    f: Any, input: Any, dim: Any = None, unbiased: Any = 1, keepdim: Any = 0, correction: Any = None
) -> Any:
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    x, lost = only_floats(f.__name__, input), unbiased if correction is None else correction
    return f(x, _axes(x, dim), ddof=lost, keepdims=bool(keepdim))


def _picked(x: Any, find: Any, dim: int) -> Pair:
    """The elements at the places that `find` gives for an array of one or more axes."""
    places = constant_op(find, x if x.ndim else x[None])
    pair = Pair(take_along_axis(x, places, dim), places)
    return pair if x.ndim else Pair(pair.values[0], places[0])


def _extreme(name: str, input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    if dim is None or isinstance(dim, Tensor):
        return getattr(input, f"a{name}")() if dim is None else getattr(input, f"{name}imum")(dim)
    pair = _picked(input, lambda x: getattr(x, f"arg{name}")(dim, keepdims=True), dim)
    return pair if keepdim else Pair(*[part.squeeze(dim) for part in pair])


def _order(values: Any, dim: int, descending: bool) -> Any:
    """Equal elements keep their order, whichever the direction."""
    if not descending:
        return values.argsort(dim, "stable")
    return np.flip(values.shape[dim] - 1 - np.flip(values, dim).argsort(dim, "stable"), dim)


def sort(input: Any, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Pair:
    return _picked(input, lambda x: _order(x, dim, descending), dim)


def topk(input: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Pair:
    if not 0 <= k <= (input.shape or (1,))[dim]:
        raise mistakes.needs_axes("topk", f"at least {k} elements along axis {dim}", input)
    return _picked(input, lambda x: _order(x, dim, largest).take(np.arange(k), dim), dim)


def unique(input: Any, *, return_inverse: Any = False, return_counts: Any = False) -> Any:
    found = np.unique(value(input), False, return_inverse, return_counts, equal_nan=False)
    return tuple([wrap(x) for x in found]) if type(found) is tuple else wrap(found)


def histogram(input: Any, bins: Any = 100, *, range: Any = None, density: bool = False) -> Any:
    found = np.histogram(value(only_floats("histogram", input)), value(bins), range, density)
    return Histogram(*[wrap(part.astype(input.dtype)) for part in found])


def norm(input: Any, p: Any = 2, dim: Any = None, keepdim: bool = False) -> Any:
    x = only_floats("norm", input)
    return norms.vector_norm(x, ord=2 if p == "fro" else p, axis=_axes(x, dim), keepdims=keepdim)


BOTH: Table = {
    "sum": _totalling(reductions.sum),
    "prod": _totalling(cumulative.prod),
    "mean": _totalling(reductions.mean, partial(only_floats, "mean")),
    "logsumexp": _totalling(neural.logsumexp, floats),
    "amax": _along(reductions.max),
    "amin": _along(reductions.min),
    **{f.__name__: _along(partial(constant_op, f)) for f in (np.argmax, np.argmin)},
    **{f.__name__: _along(partial(_truth, f)) for f in (np.any, np.all)},
    **{f.__name__: partial(_spread, f) for f in (statistics.var, statistics.std)},
    **{name: partial(_extreme, name) for name in ("max", "min")},
    **{f.__name__: f for f in (sort, topk, unique, norm, histogram)},
    "cumsum": _running(cumulative.cumsum),
    "cumprod": _running(cumulative.cumprod),
    "softmax": _running(lambda x, dim: neural.SOFTMAX(only_floats("softmax", x), dim)),
    "log_softmax": _running(lambda x, dim: neural.LOG_SOFTMAX(only_floats("softmax", x), dim)),
    "argsort": lambda input, *args, **named: sort(input.detach(), *args, **named).indices,
    "bincount": lambda input, *, minlength=0: wrap(np.bincount(value(input), None, minlength)),
}
