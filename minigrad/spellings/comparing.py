"""Comparing two tensors as wholes."""

from typing import Any

import numpy as np

from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tensor import Tensor
from minigrad.ops.op import value


def allclose(
    input: Any, other: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether every pair of elements is within `atol + rtol * abs(other)`."""
    x, y = convert_to_tensor(input), convert_to_tensor(other)
    return np.allclose(value(x), value(y), rtol, atol, equal_nan)


class _Agreement(Tensor):
    _kind, _same_shape = "tensor", False

    def __bool__(self) -> bool:
        return self._same_shape and bool(value(self).all())


def equal(x: Any, y: Any) -> Tensor:
    """`x == y` for each element, as in TensorFlow. As a truth value it is PyTorch's answer.

    >>> import minigrad as mg
    >>> mg.equal([1, 2], [1, 3])
    tensor([ True, False])
    >>> bool(mg.equal([1, 2], [1, 3])), bool(mg.equal([1, 2], [1, 2]))
    (False, True)
    """
    x, y = convert_to_tensor(x), y if isinstance(y, int | float) else convert_to_tensor(y)
    fit = all([m == n or 1 in (m, n) for m, n in zip(x.shape[::-1], np.shape(y)[::-1])])
    agreement = _Agreement(x == y if fit else False)
    agreement._same_shape = not isinstance(y, Tensor) or x.shape == y.shape
    return agreement
