"""Adding up and writing whole rows of a table, in the ways that NumPy is quickest at.

These work on bare arrays, in C order, and on row numbers that have been checked.
"""

import math
from typing import Any

import numpy as np

from minigrad.ops.precision import narrow, wide

_PAIRS = {np.dtype(np.float32): np.complex64, np.dtype(np.float64): np.complex128}
_FEW = 4096  # about how many elements `np.add.at` gets through in the time of a few NumPy calls


def numbered(shape: tuple[int, ...]) -> Any:
    """An array in which each element is its own flat position."""
    return np.arange(math.prod(shape)).reshape(shape)


def add_rows(table: Any, ids: Any, rows: Any) -> None:
    """`table[ids] += rows`, with every repeated id counted."""
    if table.dtype.char == "e":  # in float16, a row's sum would stop growing at 2,048 repeats
        add_rows(wider := table.astype(np.float32), ids, rows.astype(np.float32))
        return np.copyto(table, wider)
    # np.add.at is many times faster on one flat axis than on whole rows.
    flat, amounts, places = table.ravel(), rows.ravel(), ids.ravel()
    if not amounts.size:
        return
    width = flat.size // len(table)
    if amounts.size > _FEW and width % 2 == 0 and amounts.dtype == flat.dtype in _PAIRS:
        # It costs the same for each element, and a complex number is two floats added at once.
        pair = _PAIRS[flat.dtype]
        width, flat, amounts = width // 2, flat.view(pair), amounts.view(pair)
    if width != 1:
        places = places.astype(np.intp, copy=False)
        if len(table) <= len(places):
            places = numbered((len(table), width)).take(places, 0)
        else:
            places = places[:, None] * width + np.arange(width)
    np.add.at(flat, places.ravel(), amounts)


_LARGEST = np.iinfo(np.intp).max


def _sorted(ids: Any, limit: int) -> tuple[Any, Any]:
    """Some ids below `limit` in rising order, and where each stood. Equal ones keep their order."""
    bits = len(ids).bit_length()
    if limit << bits > _LARGEST:
        order = ids.argsort(kind="stable")
        return ids[order], order
    keys = ids << bits | np.arange(len(ids))  # sorting is several times quicker than argsort
    keys.sort()
    return keys >> bits, keys & ((1 << bits) - 1)


def merge_rows(ids: Any, given: Any, limit: int) -> tuple[Any, Any]:
    """Each id once, in rising order, and for each the sum of its rows.

    They are added first to last, so merging part way through a long sum does not change its bits.
    """
    (ids, order), rows = _sorted(ids, limit), np.ascontiguousarray(wide(given))
    done = np.empty(len(ids) + 1, bool)  # at first, just the first row of each id
    done[0] = done[-1] = True
    np.not_equal(ids[1:], ids[:-1], done[1:-1])
    bounds = done.nonzero()[0]
    starts = bounds[:-1]
    sums, left = rows.take(order[starts], 0), bounds[1:] - starts - 1
    if (width := math.prod(rows.shape[1:])) >= 32:
        # The commonest ids, such as the word "the", are worth a sum each. The rest share a call.
        for common in (left > _FEW // width).nonzero()[0].tolist():
            run = slice(bounds[common], bounds[common + 1])
            np.add.reduce(rows.take(order[run], 0), 0, None, sums[common])
            done[run], left[common] = True, 0
    add_rows(sums, np.arange(len(sums)).repeat(left), rows.take(order[~done[:-1]], 0))
    return ids[starts], narrow(sums, given)


def put_rows(table: Any, ids: Any, rows: Any) -> None:
    """`table[ids] = rows`."""
    if rows.size > _FEW and rows.dtype == table.dtype and table.flags.c_contiguous:
        whole = np.dtype((np.void, rows.nbytes // len(rows)))  # each row is copied as one element
        table, rows = table.ravel().view(whole), rows.ravel().view(whole)
    table[ids] = rows
