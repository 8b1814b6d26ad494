"""Turning the user's data into the arrays that tensors hold."""

from typing import Any

import numpy as np

from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import real_array


def owned(data: Any, dtype: Any = None) -> Any:
    """A copy of `data` that nothing else can see. A single number stays a NumPy scalar."""
    fresh = isinstance(data, list | tuple)
    try:  # `np.array` refuses a list of recorded tensors, which `real_array` would stack
        array = real_array(np.array(data) if fresh else data)
    except ValueError as cause:
        if "inhomogeneous" not in str(cause):
            raise
        raise mistakes.ragged() from cause
    dtype = array.dtype if dtype is None else np.dtype(dtype)
    if not dtype.isnative:  # as read from some files. Results and gradients are always native.
        dtype = dtype.newbyteorder()
    array = real_array(array.astype(dtype, "C", copy=not fresh))
    return array if array.ndim else array[()]


def read_only(x: Any) -> Any:
    """Recorded values are shared, so the user's code must not be able to write to them."""
    if type(x) is np.ndarray:
        x = x.view()
        x.flags.writeable = False
    return x
