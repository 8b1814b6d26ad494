"""Names from TensorFlow that mean nothing else anywhere, and so need no namespace."""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np

from minigrad import functions
from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.errors.values import bad_value
from minigrad.nn import functional
from minigrad.optim.settings import number


def _tensor(x: Any) -> Tensor:
    """Unlike `convert_to_tensor`, this leaves a sparse gradient sparse."""
    return x if isinstance(x, IndexedSlices) else convert_to_tensor(x)


def add_n(inputs: Iterable[Any]) -> Any:
    """The sum of tensors of one shape. Sparse gradients stay sparse."""
    tensors = [_tensor(x) for x in inputs]
    shapes = [x.shape for x in tensors]
    if len(set(shapes)) != 1:
        raise bad_value("The list of shapes for add_n", shapes, "of one shape, given at least once")
    return reduce(operator.add, tensors[1:], tensors[0].copy())


def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any) -> Tensor:
    """Limit each element to a range."""
    return functions.clip(t, clip_value_min, clip_value_max)


def clip_by_global_norm(t_list: Iterable[Any], clip_norm: float) -> tuple[list[Any], Tensor]:
    """The gradients scaled together to a joint norm of at most `clip_norm`, and their old norm.

    >>> import minigrad as mg
    >>> mg.clip_by_global_norm([mg.constant(6.0), None, mg.constant(8.0)], 5)
    ([tensor(3.), None, tensor(4.)], tensor(10.))
    """
    limit = number("clip_norm", clip_norm, positive=True)
    tensors = [None if x is None else _tensor(x) for x in t_list]
    # Written in ops, unlike an optimizer's clipping, since a tape may be recording it.
    norm = functions.norm([0.0, *[_norm(x) for x in tensors if x is not None]])
    factor = limit / functions.maximum(norm, limit)
    clipped = [x if x is None else x * factor.astype(np.result_type(x.dtype, 1.0)) for x in tensors]
    return clipped, norm


def _norm(x: Tensor) -> Any:
    """In float64, where the squares of large float32 gradients do not overflow."""
    return (x.coalesce().values if isinstance(x, IndexedSlices) else x).double().norm()


def one_hot(indices: Any, depth: int, *, dtype: Any = None) -> Tensor:
    """For each label, a row of zeros with a one at that label. One out of range is an error."""
    return functional.one_hot(indices, operator.index(depth), dtype)


def embedding_lookup(params: Any, ids: Any) -> Tensor:
    """The rows of a table for some ids: `gather(params, ids)`, with its sparse gradient."""
    return functions.gather(params, ids)
