"""Cholesky, eigenvalues, singular values and QR.

An op has one output, so the factors travel packed into one array and are sliced out of it. Where
other vectors would have been just as right as the ones NumPy chose, they have no derivative, and
a gradient that goes through them is refused.
"""

import math
from collections import namedtuple
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from minigrad.errors import numpy_calls as mistakes
from minigrad.ops.dispatch import implement_all
from minigrad.ops.elementwise import WHERE
from minigrad.ops.op import Array, Op, value

EighResult = namedtuple("EighResult", "eigenvalues eigenvectors")
SVDResult = namedtuple("SVDResult", "U S Vh")
QRResult = namedtuple("QRResult", "Q R")


def _pack(x: Any, factors: Any) -> Any:
    batch = x.shape[:-2]
    flat = [part.reshape(*batch, math.prod(part.shape[len(batch) :])) for part in factors]
    return np.concatenate(flat, -1)


def _unpack(packed: Array, *shapes: tuple[int, ...]) -> list[Array]:
    places = zip(pairwise(accumulate(map(math.prod, shapes), initial=0)), shapes)
    return [packed[..., i:j].reshape(packed.shape[:-1] + shape) for (i, j), shape in places]


def _lower_half(x: Array) -> Array:
    """The part below the diagonal, and half of the diagonal."""
    n = x.shape[-1]
    return x * (np.tri(n, dtype=x.dtype) - np.eye(n, dtype=x.dtype) / 2)


def _to_lower(gradient: Array) -> Array:
    """NumPy reads only the lower triangle of a symmetric matrix, so each element counts twice."""
    return _lower_half(gradient + gradient.mT)


def _cholesky_rule(g: Array, out: Array, x: Array) -> Array:
    inverse = np.linalg.inv(out)
    return _to_lower(inverse.mT @ _lower_half(out.mT @ g) @ inverse)


CHOLESKY = Op("cholesky", np.linalg.cholesky, _cholesky_rule, reads="out")


def cholesky(a: Array, *, upper: bool = False) -> Array:
    """The triangular `L` for which `L @ L.T` is `a`."""
    return CHOLESKY(a.mT).mT if upper else CHOLESKY(a)


def _noise(values: Array) -> Any:
    """How close two of these can be before rounding hides whether they are equal."""
    largest = np.abs(value(values)).max(-1, keepdims=True, initial=0)
    return largest * np.finfo(values.dtype).eps ** 0.8


def _used(g_vectors: Array) -> Any:
    """Which columns the gradient goes through."""
    return (value(g_vectors) != 0).any(-2)


def _over_gaps(function: str, values: Array, g_values: Array, used: Any) -> Array:
    """`1 / (values[j] - values[i])`: how readily one vector turns towards another."""
    gaps = values[..., None, :] - values[..., :, None]
    equal = np.abs(value(gaps)) <= _noise(values)[..., None]
    tied = equal & ~np.eye(values.shape[-1], dtype=bool)
    if tied.any() and used.any():
        pulled_apart = value(g_values)[..., None, :] != value(g_values)[..., :, None]
        if (tied & (used[..., None] | pulled_apart)).any():
            raise mistakes.repeated_values(function)
    return WHERE(equal, 0, 1 / (gaps + equal))


def _eigh_parts(packed: Array, x: Array) -> list[Array]:
    return _unpack(packed, x.shape[-1:], x.shape[-2:])


def _eigh_rule(g: Array, out: Array, x: Array, triangle: str) -> Array:
    (w, v), (gw, gv) = _eigh_parts(out, x), _eigh_parts(g, x)
    total, used = v * gw[..., None, :], _used(gv)
    if g is not value(g) or used.any():
        total = total + v @ (_over_gaps("eigh", w, gw, used) * (v.mT @ gv))
    lower = _to_lower(total @ v.mT)
    return lower if triangle == "L" else lower.mT


EIGH = Op(
    "eigh", lambda x, triangle: _pack(x, np.linalg.eigh(x, triangle)), _eigh_rule, reads="out"
)


def eigh(a: Array, UPLO: str = "L") -> EighResult:
    """The eigenvalues and eigenvectors of a symmetric matrix."""
    return EighResult(*_eigh_parts(EIGH(a, UPLO.upper()), a))


def eigvalsh(a: Array, UPLO: str = "L") -> Array:
    """The eigenvalues of a symmetric matrix, in rising order."""
    return EIGH(a, UPLO.upper())[..., : a.shape[-1]]


def _without_spares(q: Array, gq: Array, k: int, function: str, setting: str) -> list[Array]:
    """The first `k` columns and their gradient. The rest move only to stay at right angles."""
    if q.shape[-1] == k:
        return [q, gq]
    kept, spare, g_spare = q[..., :k], q[..., k:], gq[..., k:]
    if value(g_spare).any():
        twist = value(spare).mT @ value(g_spare)
        if (np.abs(twist - twist.mT) > _noise(value(g_spare).ravel())).any():
            raise mistakes.spare_vectors(function, setting)
    return [kept, gq[..., :k] - spare @ (g_spare.mT @ kept)]


def _svd_parts(packed: Array, x: Array, full: bool) -> list[Array]:
    m, n = x.shape[-2:]
    k = min(m, n)
    return _unpack(packed, (m, m if full else k), (k,), (n if full else k, n))


def _svd_rule(g: Array, out: Array, x: Array, full: bool) -> Array:
    (u, s, vh), (gu, gs, gvh) = _svd_parts(out, x, full), _svd_parts(g, x, full)
    (u, gu), (v, gv) = (
        _without_spares(q, gq, s.shape[-1], "svd", "full_matrices=False")
        for q, gq in ((u, gu), (vh.mT, gvh.mT))
    )
    from_values = u * gs[..., None, :]
    used = _used(gu) | _used(gv)
    if g is value(g) and not used.any():
        return from_values @ v.mT
    row, column, zero = s[..., None, :], s[..., :, None], value(s) <= _noise(s)
    j, k = u.mT @ gu, v.mT @ gv
    sums = row + column + (zero[..., None, :] & zero[..., None])
    turn = _over_gaps("svd", s, gs, used) / sums * ((j - j.mT) * row + column * (k - k.mT))
    total = (from_values + u @ turn) @ v.mT
    if x.shape[-2] == x.shape[-1]:
        return total
    # The longer vectors can also turn out of the space that they span.
    tall = x.shape[-2] > x.shape[-1]
    if used.any() and (zero & (_used(gu if tall else gv) | (value(gs) != 0))).any():
        raise mistakes.repeated_values("svd")
    row = row + zero[..., None, :]
    return total + ((gu - u @ j) / row @ v.mT if tall else u / row @ (gv - v @ k).mT)


SVD = Op("svd", lambda x, full: _pack(x, np.linalg.svd(x, full)), _svd_rule, reads="out")


def svd(
    a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """`U`, `S` and `Vh`, for which `U * S @ Vh` is `a`."""
    if hermitian:
        raise mistakes.no_rule_for_setting("np.linalg.svd", "hermitian", hermitian)
    full = bool(full_matrices and compute_uv)
    result = SVDResult(*_svd_parts(SVD(a, full), a, full))
    return result if compute_uv else result.S


def svdvals(x: Array) -> Array:
    """The singular values, largest first."""
    return svd(x, compute_uv=False)


def _qr_parts(packed: Array, x: Array, mode: str) -> list[Array]:
    m, n = x.shape[-2:]
    k = m if mode == "complete" else min(m, n)
    return _unpack(packed, (m, k), (k, n))


def _qr_rule(g: Array, out: Array, x: Array, mode: str) -> Array:
    (q, r), (gq, gr) = _qr_parts(out, x, mode), _qr_parts(g, x, mode)
    k = min(x.shape[-2:])
    q, gq = _without_spares(q, gq, k, "qr", "mode='reduced'")
    square, g_square, g_rest = r[..., :k, :k], gr[..., :k, :k], gr[..., :k, k:]
    pivots = np.abs(value(square).diagonal(0, -2, -1))
    if (pivots <= _noise(pivots)).any():
        raise mistakes.rank_deficient("qr", x)
    gq = gq + q @ (r[..., :k, k:] @ g_rest.mT)  # a wide matrix's last columns of R are Q.T @ x
    half = _lower_half(square @ g_square.mT - gq.mT @ q)
    first = (gq + q @ (half + half.mT)) @ np.linalg.inv(square).mT
    return np.concatenate([first, q @ g_rest], -1)


QR = Op("qr", lambda x, mode: _pack(x, np.linalg.qr(x, mode)), _qr_rule, reads="out")


def qr(a: Array, mode: str = "reduced") -> Any:
    """`Q` with perpendicular columns and a triangular `R`, for which `Q @ R` is `a`."""
    if mode == "r":
        return qr(a).R
    if mode not in ("reduced", "complete"):
        raise mistakes.no_rule_for_setting("np.linalg.qr", "mode", mode)
    return QRResult(*_qr_parts(QR(a, mode), a, mode))


implement_all(globals())
