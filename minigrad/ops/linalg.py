"""Inverses, linear systems and determinants. Each works on a stack of matrices as well."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from minigrad.errors import numpy_calls as mistakes
from minigrad.ops.cumulative import product_of_others
from minigrad.ops.dispatch import asarray, bare, floats, implement_all
from minigrad.ops.elementwise import WHERE
from minigrad.ops.factorizations import svdvals
from minigrad.ops.op import Array, Op, value

INV = Op("inv", np.linalg.inv, lambda g, out, x: -out.mT @ g @ out.mT, reads="out")
SOLVE: Op = Op(
    "solve",
    np.linalg.solve,
    lambda g, out, a, b: -SOLVE(a.mT, g) @ out.mT,
    lambda g, out, a, b: SOLVE(a.mT, g),
)


def inv(a: Array) -> Array:
    """The inverse of a matrix."""
    return INV(a)


def solve(a: Array, b: Array) -> Array:
    """The `x` for which `a @ x` is `b`."""
    a, b = asarray(a), asarray(b)
    return SOLVE(a, b[:, None])[..., 0] if b.ndim == 1 else SOLVE(a, b)


def _cofactors(x: Array, det: Array) -> Array:
    """The slope of the determinant in each element: `det * inv(x).T`, if there is an inverse."""
    given = value(x)
    limit = np.finfo(x.dtype).eps ** -0.5
    with suppress(np.linalg.LinAlgError):
        inverse = INV(x)
        sizes = [np.abs(m).max((-2, -1), initial=0) for m in (given, value(inverse))]
        if (sizes[0] * sizes[1] < limit).all() or not np.isfinite(given).all():
            return det[..., None, None] * inverse.mT
    u, s, vh = np.linalg.svd(given)
    if x is given:
        sign = np.linalg.det(u @ vh)[..., None, None]
        return sign * (u * product_of_others(s)[..., None, :]) @ vh
    # A higher derivative needs a formula that also holds near x. Along a line in a direction of
    # rank k the cofactors are a polynomial of degree k, so k + 1 invertible points on it fix them.
    missing = s * limit <= s[..., :1]
    size = np.where(s[..., :1] > 0, s[..., :1], 1)
    direction = (u * (missing * size)[..., None, :]) @ vh
    points = int(missing.sum(-1).max()) // 2 * 2 + 2  # an even number, so that x is not among them
    angles = (np.arange(points) + 0.5) * np.pi / points
    weights = (-1) ** np.arange(points) * np.tan(angles)  # interpolation at Chebyshev's points
    total = 0
    for step, weight in zip(np.cos(angles).tolist(), (weights / weights.sum()).tolist()):
        moved = x + step * direction
        total = total + weight * DET(moved)[..., None, None] * INV(moved).mT
    return total


DET: Op = Op("det", np.linalg.det, lambda g, out, x: g[..., None, None] * _cofactors(x, out))


def det(a: Array) -> Array:
    """The determinant. It has derivatives of every order, at a singular matrix too."""
    return DET(a)


def _slogdet_rule(g: Array, out: Array, x: Array) -> Array:
    singular = value(out)[..., 0] == 0
    if singular.any():
        if (value(g)[..., 1][singular] != 0).any():
            raise mistakes.rank_deficient("slogdet", x)
        x = WHERE(singular[..., None, None], np.eye(x.shape[-1], dtype=x.dtype), x)
    return g[..., 1, None, None] * INV(x).mT


SLOGDET = Op("slogdet", lambda x: np.stack(np.linalg.slogdet(x), -1), _slogdet_rule)


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def slogdet(a: Array) -> SlogdetResult:
    """The sign of the determinant, and the logarithm of its size."""
    both = SLOGDET(a)
    return SlogdetResult(both[..., 0], both[..., 1])


def _pinv_rule(g: Array, out: Array, x: Array, rcond: Any) -> Array:
    if x.shape[-2] < x.shape[-1]:
        return _pinv_rule(g.mT, out.mT, x.mT, rcond).mT
    rank = (value(out).mT * value(x)).sum((-2, -1))  # the trace of a projection
    if (rank < x.shape[-1] - 0.5).any():
        raise mistakes.rank_deficient("pinv or lstsq", x)
    return (g.mT - x @ (out @ g.mT)) @ (out @ out.mT) - out.mT @ (g @ out.mT)


PINV = Op("pinv", np.linalg.pinv, _pinv_rule)


def pinv(a: Array, rcond: Any = None, hermitian: bool = False, *, rtol: Any = 1e-15) -> Array:
    """The pseudo-inverse. It has a derivative only at full rank."""
    if hermitian:
        raise mistakes.no_rule_for_setting("np.linalg.pinv", "hermitian", hermitian)
    rcond = rtol if rcond is None else rcond
    return PINV(floats(a), bare(_usual_cutoff(floats(a)) if rcond is None else rcond))


def _usual_cutoff(a: Array) -> Any:
    return max(a.shape[-2:]) * np.finfo(a.dtype).eps


def lstsq(a: Array, b: Array, rcond: Any = None) -> tuple[Array, Array, Any, Array]:
    """The `x` that brings `a @ x` closest to `b`, the squared errors, the rank and `svdvals(a)`."""
    a, b = floats(a), floats(b)
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise mistakes.misfit("lstsq", "a matrix, and one target for each of its rows", a, b)
    dtype = np.result_type(a.dtype, b.dtype)
    a = a.astype(np.float64, copy=False)  # as NumPy does, whatever it is given
    if rcond is None or rcond < 0:
        rcond = _usual_cutoff(a) if rcond is None else np.finfo(a.dtype).eps
    x, s = pinv(a, rcond) @ b, svdvals(a)
    rank = np.int32(np.count_nonzero(value(s) > value(rcond) * value(s).max(initial=0)))
    errors = np.square(a @ x - b).sum(0).reshape(-1)
    errors = errors if rank == a.shape[1] < len(a) else errors[:0]
    return x.astype(dtype, copy=False), errors.astype(dtype), rank, s.astype(dtype, copy=False)


def matrix_power(a: Array, n: int) -> Array:
    """A matrix times itself `n` times, by repeated squaring."""
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise mistakes.misfit("matrix_power", "a square matrix", a)
    n = n.__index__()
    if n <= 0:
        identity = np.eye(a.shape[-1], dtype=a.dtype)
        return matrix_power(INV(a), -n) if n else WHERE(np.False_, a, identity)
    result = a
    for bit in bin(n)[3:]:
        result = result @ result @ a if bit == "1" else result @ result
    return result


def tensorinv(a: Array, ind: int = 2) -> Array:
    """`inv`, with the first `ind` axes as rows and the rest as columns."""
    return INV(a.reshape(math.prod(a.shape[:ind]), -1)).reshape(a.shape[ind:] + a.shape[:ind])


def tensorsolve(a: Array, b: Array, axes: Any = None) -> Array:
    """`solve`, with the axes of `b` as rows and the rest of `a`'s as columns."""
    a, b = asarray(a), asarray(b)
    if axes is not None:
        a = np.moveaxis(a, axes, range(-len(axes), 0))
    return solve(a.reshape(b.size, -1), b.reshape(-1)).reshape(a.shape[b.ndim :])


implement_all(globals())
