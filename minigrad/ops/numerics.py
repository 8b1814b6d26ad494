"""Numerical methods along one axis: ranges, differences, integrals, convolution, interpolation."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import misfit
from minigrad.ops.dispatch import array_or_number, asarray, floats, implement_all, setting
from minigrad.ops.elementwise import CLIP, WHERE
from minigrad.ops.op import Array, Op, layout, value
from minigrad.ops.shapes import along, axes_of, broadcast_to, concatenate


def _common_float(*given: Array) -> list[Array]:
    numbers = [array_or_number(x) for x in given]
    dtype = np.result_type(*map(layout, numbers), 1.0)
    return [asarray(x).astype(dtype, copy=False) for x in numbers]


def _placed(points: Array, dtype: Any = None, axis: int = 0) -> Array:
    """Points that lie along the first axis, in the dtype and along the axis that were asked for."""
    points = np.moveaxis(points, 0, axis) if axis else points
    return points if dtype is None else points.astype(dtype)


def linspace(
    start: Array,
    stop: Array,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Array:
    """Evenly spaced numbers. Both ends may have gradients."""
    if num < 0:
        raise mistakes.bad_value("num", num, "zero or more")
    start, stop = _common_float(start, stop)
    gaps = int(num) - bool(endpoint)
    step = (stop - start) / max(gaps, 1)
    counts = np.arange(int(num), dtype=step.dtype).reshape(int(num), *[1] * step.ndim)
    points = start + counts * step
    if endpoint and gaps > 0:
        points = WHERE(counts == gaps, stop, points)  # exactly, whatever the rounding
    whole = dtype is not None and np.dtype(dtype).kind in "iu"
    points = _placed(np.floor(points) if whole else points, dtype, axis)
    return (points, step if gaps > 0 else np.nan) if retstep else points


def logspace(
    start: Array,
    stop: Array,
    num: int = 50,
    endpoint: bool = True,
    base: Array = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> Array:
    """`base` to evenly spaced powers."""
    start, stop, base = np.broadcast_arrays(*_common_float(start, stop, base))
    return _placed(base ** linspace(start, stop, num, endpoint), dtype, axis)


def geomspace(
    start: Array, stop: Array, num: int = 50, endpoint: bool = True, *rest: Any, **named: Any
) -> Array:
    """Numbers with one ratio between neighbours."""
    start, stop = (asarray(x).astype(np.float64, copy=False) for x in (start, stop))
    if np.any(start == 0) or np.any(stop == 0):
        raise mistakes.bad_value("An end of geomspace", 0, "other than zero")
    return _placed(start * logspace(0, 1, num, endpoint, stop / start), *rest, **named)


def _neighbours(x: Array, axis: int) -> tuple[Array, Array]:
    return x[along(axis, slice(None, -1))], x[along(axis, slice(1, None))]


def diff(
    a: Array, n: int = 1, axis: int = -1, prepend: Array = None, append: Array = None
) -> Array:
    """Each element minus the one before it, `n` times over."""
    if n < 0:
        raise mistakes.bad_value("n", n, "zero or more")
    a = asarray(a)
    axis = normalize_axis_index(axis, a.ndim)
    if n and (prepend is not None or append is not None):
        edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        parts = [asarray(x) for x in (prepend, a, append) if x is not None]
        a = concatenate([x if x.ndim else broadcast_to(x, edge) for x in parts], axis)
    for _ in range(n):
        earlier, later = _neighbours(a, axis)
        a = later != earlier if a.dtype == bool else later - earlier
    return a


def ediff1d(ary: Array, to_end: Array = None, to_begin: Array = None) -> Array:
    """`diff` of all elements, with more numbers at either end."""
    steps = diff(asarray(ary).reshape(-1))
    parts = [x for x in (to_begin, steps, to_end) if x is not None]
    return concatenate(parts, None, dtype=steps.dtype)


def unwrap(p: Array, discont: Any = None, axis: int = -1, *, period: Any = 2 * np.pi) -> Array:
    """Add whole periods, so that neighbours differ as little as they can."""
    period = setting(period, "np.unwrap", "period")
    return p + (np.unwrap(value(p), value(discont), axis, period=period) - value(p))


def _slopes(f: Array, spacing: Array, edge_order: int) -> Array:
    """`np.gradient` along the last axis."""
    if f.shape[-1] <= edge_order or np.shape(spacing) not in ((), f.shape[-1:]):
        need = f"more than {edge_order} points, and one spacing or a coordinate for each"
        raise misfit("gradient", need, f, asarray(spacing))
    if np.ndim(spacing):
        gaps = diff(floats(spacing))
        chords = diff(f) / gaps
        before, after = _neighbours(gaps, 0)
        inside = (chords[..., :-1] * after + chords[..., 1:] * before) / (before + after)
        first, last = chords[..., :1], chords[..., -1:]
    else:
        inside = (f[..., 2:] - f[..., :-2]) / (2 * spacing)
        first, last = diff(f[..., :2]) / spacing, diff(f[..., -2:]) / spacing
    if edge_order == 2:  # a parabola's chord has the mean of the slopes at its two ends
        first, last = 2 * first - inside[..., :1], 2 * last - inside[..., -1:]
    return concatenate([first, inside, last], -1, dtype=f.dtype)


def gradient(f: Array, *varargs: Array, axis: Any = None, edge_order: int = 1) -> Array:
    """The slopes of sampled values, by central differences."""
    f = floats(f)
    axes = axes_of(f, axis)
    spacings = [array_or_number(spacing) for spacing in varargs or (1.0,)]
    if len(spacings) == 1 and not np.ndim(spacings[0]):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise mistakes.bad_value("The number of spacings", len(spacings), "one for each axis")
    if edge_order not in (1, 2):
        raise mistakes.bad_value("edge_order", edge_order, "1 or 2")
    slopes = [
        _slopes(f.swapaxes(i, -1), spacing, edge_order).swapaxes(i, -1)
        for i, spacing in zip(axes, spacings)
    ]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def trapezoid(y: Array, x: Array = None, dx: Array = 1.0, axis: int = -1) -> Array:
    """The area under sampled values, joined by straight lines."""
    y, widths = asarray(y), array_or_number(dx if x is None else x)
    axis = normalize_axis_index(axis, y.ndim)
    if x is not None and widths.ndim == 1:
        widths = diff(widths).reshape(len(widths[1:]), *[1] * (y.ndim - axis - 1))
    elif x is not None:
        widths = diff(widths, axis=axis - y.ndim)
    left, right = _neighbours(y, axis)
    if not np.ndim(widths):
        return widths * (left + right).sum(axis) / 2
    return (widths * (left + right)).sum(axis - y.ndim) / 2


# Every overlap of `y` with `x`, and only the complete overlaps. Each is the other's rule.
CONVOLVE: Op = Op(
    "convolve",
    np.convolve,
    lambda g, out, x, y: CORRELATE(g, y),
    lambda g, out, x, y: CORRELATE(g, x),
    reads="inputs",
)
CORRELATE: Op = Op(
    "correlate",
    np.correlate,
    lambda g, out, x, y: CONVOLVE(g, y),
    lambda g, out, x, y: CORRELATE(x, g),
    reads="inputs",
)


def _signals(name: str, a: Array, v: Array, mode: str) -> tuple[Array, Array]:
    a, v = np.atleast_1d(asarray(a)), np.atleast_1d(asarray(v))
    if mode not in ("full", "same", "valid"):
        raise mistakes.bad_value("mode", mode, "'full', 'same' or 'valid'")
    if not (a.ndim == v.ndim == 1 and a.size and v.size):
        raise misfit(name, "two vectors that are not empty", a, v)
    return a, v


def convolve(a: Array, v: Array, mode: str = "full") -> Array:
    """Slide one vector, reversed, along another."""
    short, long = sorted(_signals("convolve", a, v, mode), key=len)
    if mode == "valid":
        return CORRELATE(long, short[::-1])
    full, start = CONVOLVE(long, short), (len(short) - 1) // 2
    return full if mode == "full" else full[start : start + len(long)]


def correlate(a: Array, v: Array, mode: str = "valid") -> Array:
    """Slide one vector along another."""
    a, v = _signals("correlate", a, v, mode)
    if len(a) < len(v):
        return correlate(v, a, mode)[::-1]
    return CORRELATE(a, v) if mode == "valid" else convolve(a, v[::-1], mode)


def interp(
    x: Array, xp: Array, fp: Array, left: Array = None, right: Array = None, period: Array = None
) -> Array:
    """Read between known points, along straight lines. Every argument may have a gradient."""
    x, xp, fp = (asarray(z).astype(np.float64, copy=False) for z in (x, xp, fp))
    if not (xp.ndim == 1 and xp.shape == fp.shape and xp.size):
        raise misfit("interp", "xp and fp to be vectors of one length", xp, fp)
    if period is not None:
        period, left, right = abs(period), None, None
        x, xp = x % period, xp % period
        order = np.argsort(xp)
        xp, fp = xp[order], fp[[order[-1], *order, order[0]]]
        xp = concatenate([xp[-1:] - period, xp, xp[:1] + period])
    at, knots = value(x), value(xp)
    below = np.clip(np.searchsorted(knots, at, "right") - 1, 0, max(len(knots) - 2, 0))
    above = np.minimum(below + 1, len(knots) - 1)
    start, width = xp[below], xp[above] - xp[below]
    empty = value(width) == 0  # only a repeated last point can be found
    fraction = (CLIP(x, knots[0], knots[-1]) - start + empty) / (width + empty)
    inside = fp[below] + fraction * (fp[above] - fp[below])
    inside = WHERE(at < knots[0], fp[0] if left is None else left, inside)
    return WHERE(at > knots[-1], fp[-1] if right is None else right, inside)


implement_all(globals())
