"""`np.pad`: work out the two borders of one axis, join them on, and go on to the next axis."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import no_rule_for_setting
from minigrad.ops.dispatch import asarray, bare, implements
from minigrad.ops.indexing import SCATTER, SETITEM
from minigrad.ops.op import Array
from minigrad.ops.reductions import SPREAD
from minigrad.ops.selecting import take
from minigrad.ops.shapes import along, broadcast_to, concatenate

_COPIES = ("edge", "reflect", "symmetric", "wrap")
_STATISTICS: Any = {"maximum": np.max, "mean": np.mean, "median": np.median, "minimum": np.min}
_SETTING = {
    "constant": "constant_values",
    "empty": "",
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


def _border(x: Array, axis: int, side: int, width: int, mode: Any, setting: Array) -> Array:
    """What goes before (side 0) or after (side 1) `x` along one axis."""
    length = x.shape[axis]
    if mode in _COPIES:
        places = np.pad(np.arange(length), (0, width) if side else (width, 0), mode)
        return take(x, places[length:] if side else places[:width], axis)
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
def pad(array: Array, pad_width: Any, mode: Any = "constant", **settings: Any) -> Array:
    """Add a border before and after each axis.

    As in NumPy, a mode may take a setting: `constant_values`, `end_values` or `stat_length`.
    """
    if mode not in _SETTING:
        raise no_rule_for_setting("np.pad", "mode", mode)
    setting = settings.pop(_SETTING[mode], None)
    if mode in _COPIES and setting not in (None, "even"):
        raise no_rule_for_setting("np.pad", "reflect_type", setting)
    for name, stray in settings.items():
        if stray is not None:
            raise mistakes.bad_value(name, stray, f"left out when the mode is {mode!r}")

    widths = _widths(pad_width, array.ndim)
    if mode in ("constant", "empty") and isinstance(setting, int | float | None):
        shape = tuple([before + n + after for n, (before, after) in zip(array.shape, widths)])
        inside = tuple([slice(before, before + n) for n, (before, _) in zip(array.shape, widths)])
        if setting:
            return SETITEM(np.full(shape, setting, array.dtype), array, inside)
        return SCATTER((shape, (inside,)), array)

    if setting is None or mode in _COPIES:
        setting = max(array.shape, default=0) if mode in _STATISTICS else 0
    padded, each = array, SPREAD(asarray(setting), (array.ndim, 2))
    for axis, pair in enumerate(widths):
        before, after = (
            [_border(padded, axis, side, width, mode, each[axis, side])] if width else []
            for side, width in enumerate(pair)
        )
        if before or after:
            padded = concatenate([*before, padded, *after], axis)
    return array.copy() if padded is array else padded
