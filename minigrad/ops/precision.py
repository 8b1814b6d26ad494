"""Counting and adding up in a wider type, and rounding once at the end.

In float16, 2048 + 1 is 2048 and 65,536 is inf. float32 drifts too: a million equal numbers, added
one by one, come out 1% wrong.
"""

from typing import Any

import numpy as np

from minigrad.ops.op import Array

RUN = 4096
"""How many float32 numbers may be added one by one. Their sum keeps at least four digits."""


def wide(x: Array) -> Array:
    """float16 as float32, and anything else as it is."""
    return x.astype(np.float32) if x.dtype.char == "e" else x


def narrow(result: Array, like: Array) -> Array:
    """Round what was computed from `wide(like)`."""
    return result.astype(np.float16) if like.dtype.char == "e" else result


def divisor(count: int, like: Array) -> Any:
    """A count to divide `like` by. A Python integer would first be rounded to its dtype."""
    return np.float32(count) if count > 2048 and like.dtype.char == "e" else count


def sum_dtype(x: Any, terms: int) -> Any:
    """What to add up so many elements of `x` in, one by one. None stands for its own dtype."""
    return np.float64 if x.dtype.char == "e" or (terms > RUN and x.dtype.char == "f") else None
