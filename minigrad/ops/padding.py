"""`np.pad`: work out the two borders of one axis, join them on, and go on to the next axis."""

from functools import lru_cache
from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import no_rule_for_setting
from minigrad.ops.dispatch import asarray, bare, implements
from minigrad.ops.indexing import SCATTER, SETITEM, Scattered
from minigrad.ops.op import Array, Op
from minigrad.ops.reductions import SPREAD
from minigrad.ops.selecting import take
from minigrad.ops.shapes import along, broadcast_to, concatenate

_COPIES = ("edge", "reflect", "symmetric", "wrap")
_STATISTICS: dict[str, Any] = {
    "maximum": np.max,
    "mean": np.mean,
    "median": np.median,
    "minimum": np.min,
}
_SETTING = {
    "constant": "constant_values",
    "empty": None,
    "linear_ramp": "end_values",
    **dict.fromkeys(_COPIES, "reflect_type"),
    **dict.fromkeys(_STATISTICS, "stat_length"),
}


def _widths(pad_width: Any, ndim: int) -> list[list[int]]:
    widths = np.zeros((ndim, 2), np.intp)
    for axis, given in pad_width.items() if isinstance(pad_width, dict) else [(..., pad_width)]:
        pairs = bare(given)
        if pairs.dtype.kind not in "iu" or min(pairs.flat, default=0) < 0:
            raise mistakes.bad_value("pad_width", pad_width, "whole numbers, none negative")
        if pairs.ndim > 2 or any(n not in (1, m) for n, m in zip(pairs.shape[::-1], (2, ndim))):
            raise mistakes.bad_value("pad_width", pad_width, f"(before, after) for {ndim} axes")
        widths[axis] = pairs
    return widths.tolist()


@lru_cache(maxsize=64)
def _copied(length: int, before: int, after: int, mode: Any) -> tuple[Any, Any]:
    """The places that each of the two borders repeats."""
    ids = np.pad(np.arange(length), (before, after), mode)
    return ids[:before].copy(), ids[before + length :].copy()


def _extend(x: Any, axis: int, borders: tuple[Any, Any]) -> Any:
    return np.concatenate([x.take(borders[0], axis), x, x.take(borders[1], axis)], axis)


def _extend_rule(g: Array, out: Array, x: Array, axis: int, borders: tuple[Any, Any]) -> Array:
    start, end = len(borders[0]), len(borders[0]) + x.shape[axis]
    inside = Scattered(x.shape, ..., g[along(axis, slice(start, end))])
    edges = np.concatenate([g[along(axis, slice(start))], g[along(axis, slice(end, None))]], axis)
    return inside + Scattered(x.shape, along(axis, np.concatenate(borders)), edges)


# Joining on the borders would do the same, but at the cost of more passes over a large gradient.
EXTEND = Op("pad", _extend, _extend_rule, reads="shapes")


def _border(x: Array, axis: int, side: int, width: int, mode: str, setting: Array) -> Array:
    """What goes before (side 0) or after (side 1) `x` along one axis."""
    length = x.shape[axis]
    if mode == "linear_ramp":
        ramp = np.linspace(setting, take(x, -side, axis), width, False, dtype=x.dtype, axis=axis)
        return np.flip(ramp, axis) if side else ramp
    if mode in _STATISTICS:
        near = min(int(setting), length)
        part = x[along(axis, slice(length - near, None) if side else slice(near))]
        setting = _STATISTICS[mode](part, axis, keepdims=True)
        setting = setting if x.dtype.kind == "f" else np.rint(setting)
    shape = (*x.shape[:axis], width, *x.shape[axis + 1 :])
    return broadcast_to(setting.astype(x.dtype, copy=False), shape)


@implements(np.pad)
def pad(
    array: Array,
    pad_width: Any,
    mode: Any = "constant",
    *,
    constant_values: Array = None,
    end_values: Array = None,
    stat_length: Any = None,
    reflect_type: str | None = None,
) -> Array:
    """Add a border before and after each axis."""
    if mode not in _SETTING:
        raise no_rule_for_setting("np.pad", "mode", mode)
    if reflect_type not in (None, "even"):
        raise no_rule_for_setting("np.pad", "reflect_type", reflect_type)
    given = {"constant_values": constant_values, "end_values": end_values}
    given |= {"stat_length": stat_length, "reflect_type": reflect_type}
    setting = given.pop(_SETTING[mode] or "", None)
    for name, stray in given.items():
        if stray is not None:
            raise mistakes.bad_value(name, stray, f"left out when the mode is {mode!r}")

    widths = _widths(pad_width, array.ndim)
    if mode in ("constant", "empty") and isinstance(setting, int | float | None):
        shape = tuple([before + n + after for n, (before, after) in zip(array.shape, widths)])
        inside = tuple([slice(before, before + n) for n, (before, _) in zip(array.shape, widths)])
        if setting:
            return SETITEM(np.full(shape, setting, array.dtype), array, inside)
        return SCATTER((shape, (inside,)), array)

    padded = array
    if mode in _COPIES:
        for axis, (first, last) in enumerate(widths):
            if first or last:
                padded = EXTEND(padded, axis, _copied(array.shape[axis], first, last, mode))
        return array.copy() if padded is array else padded

    if setting is None:
        setting = max(array.shape, default=0) if mode in _STATISTICS else 0
    settings = SPREAD(asarray(setting), (array.ndim, 2))
    for axis, pair in enumerate(widths):
        before, after = (
            [_border(padded, axis, side, width, mode, settings[axis, side])] if width else []
            for side, width in enumerate(pair)
        )
        if before or after:
            padded = concatenate([*before, padded, *after], axis)
    return array.copy() if padded is array else padded
