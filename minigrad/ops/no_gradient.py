"""NumPy functions whose results have no gradient: tests, places, counts and blank arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigrad.ops.dispatch import FUNCTIONS, NO_GRADIENT, implements
from minigrad.ops.op import Array, Op, value

NO_GRADIENT.update(
    getattr(np, name)
    for name in """
    all allclose any argmax argmin argpartition argsort argwhere array2string array_equal
    array_equiv array_repr array_str can_cast common_type count_nonzero diag_indices_from digitize
    einsum_path flatnonzero isclose iscomplex iscomplexobj isfinite isin isinf isnan isneginf
    isposinf isreal isrealobj lexsort logical_and logical_not logical_or logical_xor
    may_share_memory min_scalar_type nanargmax nanargmin ndim nonzero result_type save savetxt savez
    savez_compressed searchsorted shape shares_memory signbit size spacing tril_indices_from
    triu_indices_from
    """.split()  # noqa: SIM905
)
NO_GRADIENT.add(np.linalg.matrix_rank)


def constant_op(function: Callable[..., Any], x: Array, *args: Any, **kwargs: Any) -> Array:
    """`function(x, ...)` as a tensor that is not recorded."""
    return Op(function.__name__, lambda bare: function(bare, *args, **kwargs))(x)


def _blank(function: Callable[..., Any]) -> Callable[..., Array]:
    # These give tensors, so that `out = np.zeros_like(x); out[i] = f(x)` keeps its gradient.
    return lambda a, *args, **kwargs: constant_op(function, a, *args, **kwargs)


FUNCTIONS[np.zeros_like] = FUNCTIONS[np.empty_like] = _blank(np.zeros_like)
FUNCTIONS[np.ones_like] = _blank(np.ones_like)


def _along_axes(function: Callable[..., Any], doc: str) -> Callable[..., Array]:
    def constant(a: Array, axis: Any = None, out: None = None, keepdims: bool = False) -> Array:
        return constant_op(function, a, value(axis), keepdims=keepdims)

    return implements(name=function.__name__, doc=doc)(constant)


argmax = _along_axes(np.argmax, "The place of the largest element.")
argmin = _along_axes(np.argmin, "The place of the smallest element.")
any = _along_axes(np.any, "Whether at least one element is true.")
all = _along_axes(np.all, "Whether every element is true.")


@implements()
def argsort(a: Array, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Array:
    """The places of the elements, from smallest to largest."""
    return constant_op(np.argsort, a, axis, kind, stable=stable)
