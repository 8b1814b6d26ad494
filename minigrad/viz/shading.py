"""Numbers as colours: a heat map for a large array, and a shade for the size of a gradient."""

import math
from typing import Any

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.ops.unread import is_dropped
from minigrad.viz import style, text


def mixed(start: str, end: str, share: float) -> str:
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]))
    return "#" + bytes([round(a + share * (b - a)) for a, b in pairs]).hex()


PALETTES = {
    kind: [mixed(style.PAPER, colour if n > 0 else style.MUTED, abs(n) / 4) for n in range(-4, 5)]
    + [style.RED]
    for kind, colour in [("value", style.BLUE), ("grad", style.ORANGE)]
}
"""Levels 0 to 3 are negative, 4 is zero, 5 to 8 are positive, and 9 is NaN or infinite."""


def levels(x: Any, rows: int, columns: int) -> list[str]:
    """A digit for each cell of a heat map, from the element in it that is furthest from zero.

    A sparse gradient gets a strip of its table's rows: 6 if touched, and 8 if more than once.
    """
    if isinstance(x, IndexedSlices):
        strip = ["4"] * (cells := min(x.shape[0], 2 * columns))
        for row, count in sorted(text.lookups(x).items(), key=lambda pair: pair[1]):
            strip[row * cells // x.shape[0]] = "8" if count > 1 else "6"
        return ["".join(strip)]
    if is_dropped(x) or not x.size:
        return []
    high = low = x.reshape(-1, x.shape[-1]) if x.ndim < 3 else x.reshape(len(x), -1)
    for axis, most in enumerate([rows, columns]):
        starts = np.unique(np.arange(most) * high.shape[axis] // most)
        high, low = np.maximum.reduceat(high, starts, axis), np.minimum.reduceat(low, starts, axis)
    high, low = high.astype(float), low.astype(float)
    furthest = np.where(high >= -low, high, low)
    scaled = np.where(finite := np.isfinite(furthest), furthest, 0)
    scaled = 4 + np.round(4 * scaled / (np.abs(scaled).max() or 1)).astype(int)
    return ["".join(map(str, line)) for line in np.where(finite, scaled, 9)]


def strength(norm: float) -> float:
    """From 0 at 1e-9 to 1 at 10, on one scale for all pictures so that two can be compared."""
    return min(max((math.log10(norm) + 9) / 10, 0), 1) if 0 < norm < math.inf else float(norm != 0)


def shade(norm: float) -> str:
    return mixed(style.PAPER, style.AMBER, strength(norm) ** 1.4) if norm < 1e3 else style.PINK
