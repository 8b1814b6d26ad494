"""`tf.linalg`."""

from typing import Annotated, Any

import numpy as np

import minigrad as mg
from minigrad.errors.values import bad_value
from minigrad.tensorflow import tapes
from minigrad.tensorflow.names import Floats, alike, convert, method, op, publish

_Numbers = Annotated[Any, "fiu"]


def _matrix(x: Any, transposed: bool = False) -> Any:
    if x.ndim < 2:
        raise bad_value("The shape", x.shape, "a matrix's (for a vector, write v[:, None])")
    return x.mT if transposed else x


def norm(tensor: Floats, ord: Any = "euclidean", axis: Any = None, keepdims: Any = None) -> Any:
    """Without an axis, of all elements as one vector."""
    of: Any = np.linalg.vector_norm if axis is None else np.linalg.norm
    usual = 2 if axis is None else None
    return of(tensor, ord=usual if ord == "euclidean" else ord, axis=axis, keepdims=bool(keepdims))


def matmul(a: _Numbers, b: _Numbers, transpose_a: bool = False, transpose_b: bool = False) -> Any:
    return _matrix(a, transpose_a) @ _matrix(b, transpose_b)


matvec = op(lambda a, b: (_matrix(a) @ b[..., None])[..., 0], 2, "fiu")
tensordot = op(lambda a, b, axes: mg.tensordot(a, b, axes), 2, "fiu")
einsum = method(lambda equation, *inputs: mg.einsum(equation, *alike(inputs)))
inv = op(lambda input: np.linalg.inv(input), 1, "f")
det = op(lambda input: np.linalg.det(input), 1, "f")
solve = op(lambda matrix, rhs: np.linalg.solve(matrix, _matrix(rhs)), 2, "f")
matrix_transpose = op(lambda a: _matrix(a, True))
trace = op(lambda x: x.trace(0, -2, -1).astype(x.dtype, copy=False))
diag_part = op(lambda input: input.diagonal(0, -2, -1))
diag = op(lambda diagonal: mg.where(np.eye(diagonal.shape[-1]), diagonal[..., None], 0))
eye = method(lambda num_rows, *, dtype="float32": convert(np.eye(num_rows), dtype))

__all__ = publish(globals(), (tapes, "global_norm"))
