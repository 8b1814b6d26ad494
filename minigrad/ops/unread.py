"""A record drops a large value that no rule reads. Small ones stay, for pictures."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from weakref import ref

from numpy import ndarray

from minigrad.ops.op import Op, Recordable

LARGE = 256 * 1024
"""A value of more bytes than this is kept only if a rule reads it."""

SMALL = 1024
"""The same limit for a tensor that is being filled in, which has a version for every write."""

_NOTHING = b"\xff" * 16  # NaN in every float dtype, so a rule that does read it cannot go unseen


@lru_cache(maxsize=64)
def _placeholder(shape: tuple[int, ...], dtype: Any) -> Any:
    return ndarray(shape, dtype, _NOTHING, 0, (0,) * len(shape))


def is_dropped(value: Any) -> bool:
    """Whether a record kept only this value's shape and dtype."""
    return getattr(value, "base", None) is _NOTHING


def without_unread(op: Op, inputs: Sequence[Any], out: Any, limit: int) -> tuple[Any, Any]:
    """An op's inputs and output, with only the shapes of unread values over `limit` bytes."""
    if op.reads in ("out", "shapes"):
        inputs = tuple([_dropped(x, limit) for x in inputs])
    return inputs, _dropped(out, limit) if op.reads in ("inputs", "shapes") else out


def _dropped(x: Any, limit: int) -> Any:
    return _placeholder(x.shape, x.dtype) if type(x) is ndarray and x.nbytes > limit else x


def to_keep(op: Op, args: Sequence[Any], inputs: Sequence[Any], out: Any) -> tuple[Any, Any, Any]:
    """`without_unread`, with copies of the caller's own arrays, and weak references to those."""
    inputs, out = without_unread(op, inputs, out, LARGE)
    kept, lent = list(inputs), []
    for position, (arg, x) in enumerate(zip(args, inputs)):
        if type(x) is ndarray and not (isinstance(arg, Recordable) or is_dropped(x)):
            kept[position] = x.copy("K")  # the caller may change it later
            if type(arg) is ndarray:
                lent.append(ref(arg))
    return tuple(kept), out, lent
