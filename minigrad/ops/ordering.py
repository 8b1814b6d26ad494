"""Sorting and quantiles. NumPy finds the order, and indexing carries the gradient back."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import array_or_number, bare, floats, implement_all, implements, setting
from minigrad.ops.op import Array, Op, value
from minigrad.ops.reductions import as_axes, fold_axes, kept_shape
from minigrad.ops.selecting import along_checked, take, take_along_axis, with_axis

_SORT_ADVICE = "Write np.sort(x, axis=...) for values, np.argsort(x, axis=...) for places."


@implements(np.sort, torch_differs=_SORT_ADVICE)
def sort(
    a: Array, axis: int | None = -1, kind: Any = None, order: None = None, *, stable: Any = None
) -> Array:
    """The elements in rising order along an axis. Equal ones keep their order."""
    a, axis = with_axis(a, axis)
    return along_checked(a, value(a).argsort(axis, "stable", order), axis)


def partition(
    a: Array, kth: Any, axis: int | None = -1, kind: Any = "introselect", order: None = None
) -> Array:
    """The elements with the `kth` in its sorted place, smaller ones before it and larger after."""
    a, axis = with_axis(a, axis)
    # np.argpartition may arrange the others differently, so go by the ranks in NumPy's answer.
    ranks = np.partition(value(a), bare(kth), axis, kind, order).argsort(axis).argsort(axis)
    return take_along_axis(sort(a, axis), ranks, axis)


def unique(
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """Each distinct element once. Of equal elements, the first gets the gradient."""
    found = np.unique(value(ar), True, True, True, axis, equal_nan=equal_nan)
    distinct = take(ar, found[1], axis) if ar.dtype.kind == "f" else found[0]
    wanted = (return_index, return_inverse, return_counts)
    extras = [extra for extra, asked in zip(found[1:], wanted) if asked]
    return (distinct, *extras) if extras else distinct


def _not_empty(rows: Array) -> Array:
    """A quantile of nothing is NaN."""
    if rows.shape[-1]:
        return rows
    return np.concatenate([rows, np.full((*rows.shape[:-1], 1), np.nan, floats(rows).dtype)], -1)


def _counted(rows: Any, skip_nan: bool) -> tuple[Any, Any]:
    """How many elements of each row count, and whether its result is NaN."""
    nans = np.isnan(rows).sum(-1)
    spoiled = nans == rows.shape[-1] if skip_nan else nans > 0
    return np.where(spoiled, rows.shape[-1], rows.shape[-1] - nans), spoiled


def _middle_two(x: Any, skip_nan: bool) -> Any:
    """The two middle elements of each row, which for an odd number are the same."""
    rows, n = np.sort(x), x.shape[-1]  # NaN sorts to the end
    if not np.isnan(rows[..., -1]).any():
        return rows[..., [(n - 1) // 2, n // 2]]
    counts, spoiled = _counted(rows, skip_nan)
    ranks = (counts[..., None] - [1, 0]) // 2
    return np.take_along_axis(rows, np.where(spoiled[..., None], -1, ranks), -1)


def _median_rule(g: Array, out: Array, x: Array, skip_nan: bool) -> Array:
    """Each middle element gets half, and shares it with its equals, as in `max`."""
    equals = value(x)[..., None, :] == _middle_two(value(x), skip_nan)[..., None]
    return g[..., None] * (equals / (2 * equals.sum(-1, g.dtype, keepdims=True))).sum(-2)


MEDIAN = Op(
    "median", lambda x, skip_nan: _middle_two(x, skip_nan).sum(-1) / 2, _median_rule, reads="inputs"
)


def _median(name: str, doc: str, skip_nan: bool) -> Any:
    def function(
        a: Array,
        axis: Any = None,
        out: None = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Array:
        middle = MEDIAN(_not_empty(fold_axes(floats(a), as_axes(axis))), skip_nan)
        return middle.reshape(kept_shape(a, as_axes(axis))) if keepdims else middle

    advice = f"Write np.{name}(x, axis=...), which averages the middle two of an even number."
    return implements(getattr(np, name), torch_differs=advice, name=name, doc=doc)(function)


median = _median("median", "The middle element, or the mean of the middle two.", False)
nanmedian = _median("nanmedian", "`median` of the elements that are not NaN.", True)

_NO_BLENDING = ("closest_observation", "higher", "inverted_cdf", "lower", "nearest")


def _positions(q: Array, counts: Any, method: Any) -> Array:
    """Where each quantile lies in each sorted row, as a number with a fraction."""
    if method == "linear":
        return (counts[..., None] - 1.0) * q
    q = setting(q, f"np.quantile(method={method!r})", "q")
    lengths, which = np.unique(counts, return_inverse=True)
    table = [np.quantile(np.arange(float(n)), q, method=method) for n in lengths]
    return np.reshape(table, (len(lengths), len(q)))[which.reshape(counts.shape)]


def _quantile(name: str, doc: str, whole: int, skip_nan: bool) -> Any:
    def function(
        a: Array,
        q: Array,
        axis: Any = None,
        out: None = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Array:
        a = array_or_number(a) if method in _NO_BLENDING else floats(a)
        q, axis = array_or_number(q), as_axes(axis)
        if not np.all((q >= 0) & (q <= whole)):
            raise mistakes.bad_value(f"The q of {name}", value(q), f"between 0 and {whole}")
        rows = sort(_not_empty(fold_axes(a, axis)))
        counts, spoiled = _counted(value(rows), skip_nan)
        last = counts[..., None] - 1
        position = _positions(floats(q).reshape(-1).astype(np.float64) / whole, counts, method)
        nearest = np.where(spoiled[..., None], last, np.rint(value(position)).astype(np.intp))
        result = take_along_axis(rows, nearest)
        if method not in _NO_BLENDING:
            below = np.minimum(value(position).astype(np.intp), np.maximum(last - 1, 0))
            rise = take_along_axis(rows, np.minimum(below + 1, last)) - take_along_axis(rows, below)
            result = (result + rise * (position - nearest)).astype(np.result_type(a, value(q)))
        shape = kept_shape(a, axis) if keepdims else counts.shape
        return np.moveaxis(result, -1, 0).reshape(np.shape(q) + shape)

    return implements(getattr(np, name), name=name, doc=doc)(function)


quantile = _quantile("quantile", "The value below which a fraction `q` lies.", 1, False)
percentile = _quantile("percentile", "`quantile`, with `q` out of 100.", 100, False)
nanquantile = _quantile("nanquantile", "`quantile`, leaving out NaN.", 1, True)
nanpercentile = _quantile("nanpercentile", "`percentile`, leaving out NaN.", 100, True)


implement_all(globals())
