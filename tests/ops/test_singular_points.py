"""Zeros, ties, corners and singular matrices. The expected values are worked by hand."""

import itertools
import math

import numpy as np
import pytest
from numpy import linalg as la

import minigrad as mg
from minigrad.errors import ArgumentError
from tests.ops.differences import check_derivatives

NAN, INF = np.nan, np.inf


def slope(function, at, dtype=float):
    x = mg.tensor(at, requires_grad=True, dtype=dtype)
    function(x).sum().backward()
    return x.grad.numpy()


def curvature(function, at):
    return np.array(mg.hessian(function)(np.array(at, float)))


POINTS = {
    "x**0": (lambda x: x**0, [0], [0]),
    "x**[0, 1, 2]": (lambda x: x ** np.arange(3), [0, 0, 0], [0, 1, 0]),
    "0**x": (lambda x: 0**x, [2], [0]),
    "prod, one zero": (np.prod, [3, 0, 5], [0, 15, 0]),
    "prod, two zeros": (np.prod, [3, 0, 0], [0, 0, 0]),
    "prod underflows": (lambda x: x.prod() * 1e200, [1e-200, 1e-200], [1, 1]),
    "cumprod": (np.cumprod, [2, 0, 3, 0], [1, 8, 0, 0]),
    "std": (np.std, [2, 2, 2], [0, 0, 0]),
    "std, mean rounded": (np.std, [0.1, 0.1, 0.1], [0, 0, 0]),
    "std of rows": (lambda x: x.std(1), [[2, 2], [1, 3]], [[0, 0], [-0.5, 0.5]]),
    "nanstd": (np.nanstd, [2, NAN, 2], [0, 0, 0]),
    "norm": (la.norm, [0, 0], [0, 0]),
    "norm of rows": (lambda x: la.norm(x, axis=1), [[0, 0], [3, 4]], [[0, 0], [0.6, 0.8]]),
    "1-norm": (lambda x: la.norm(x, 1), [0, -2], [0, -1]),
    "3-norm": (lambda x: la.norm(x, 3), [0, 0], [0, 0]),
    "half-norm": (lambda x: la.norm(x, 0.5), [0, 4], [0, 1]),
    "hypot": (lambda x: np.hypot(x[0], x[1]), [0, 0], [0, 0]),
    "arctan2": (lambda x: np.arctan2(x[0], x[1]), [0, 0], [0, 0]),
    "abs": (np.abs, [0], [0]),
    "relu": (mg.relu, [0], [0]),
    "sqrt": (np.sqrt, [0], [INF]),
    "sinc": (np.sinc, [0, 1e-9], [0, -(math.pi**2) / 3 * 1e-9]),
    "round": (np.round, [0.5], [0]),
    "clip edges": (lambda x: np.clip(x, 0, 1), [0, 1, 2], [1, 1, 0]),
    "maximum(x, x)": (lambda x: np.maximum(x, x), [1], [1]),
    "maximum": (lambda x: np.maximum(x[0], x[1]), [1, 1], [0.5, 0.5]),
    "fmax": (lambda x: np.fmax(x[0], x[1]), [[1, NAN, 1], [1, 1, NAN]], [[1, 0, 1], [0, 1, 0]]),
    "max": (np.max, [7, 7, 1], [0.5, 0.5, 0]),
    "nanmax": (np.nanmax, [7, NAN, 7], [0.5, 0, 0.5]),
    "median": (np.median, [1, 5, 1], [0.5, 0, 0.5]),
    "even median": (np.median, [1, 1, 3, 9], [0.25, 0.25, 0.5, 0]),
    "sort": (lambda x: np.sort(x) * [1, 2, 3], [4, 4, 0], [2, 3, 1]),
    "running max": (np.maximum.accumulate, [4, 4, 0], [1, 2, 0]),
    "interp at knots": (lambda x: np.interp(x, [0, 1, 2], [0, 1, 4]), [0, 1, 2, INF], [1, 3, 3, 0]),
    "logaddexp": (lambda x: np.logaddexp(x, 0), [-800, 800, -INF], [0, 1, 0]),
    "sigmoid": (mg.sigmoid, [-800, 800], [0, 0]),
    "logsumexp": (mg.logsumexp, [-800, 800], [0, 1]),
    "nansum of a NaN made here": (lambda x: np.nansum(np.sqrt(x)), [-1, 4], [0, 0.25]),
    "nanmean of a NaN made here": (lambda x: np.nanmean(np.sqrt(x)), [-1, 4], [0, 0.25]),
    "nan_to_num": (lambda x: np.nan_to_num(np.log(x), neginf=0), [-1, 0, 2], [0, 0, 0.5]),
    "select": (lambda x: np.select([x > 0], [np.log(x)], x), [0, 2], [1, 0.5]),
    "einsum trace": (lambda x: np.einsum("ii->", x), [[1, 2], [3, 4]], [[1, 0], [0, 1]]),
    "det, rank 1": (la.det, [[1, 2], [2, 4]], [[4, -2], [-2, 1]]),
    "det of zero": (la.det, [[0]], [[1]]),
    "eigenvalues of I": (la.eigvalsh, np.eye(2), np.eye(2)),
    "nuclear norm of I": (lambda x: la.norm(x, "nuc"), np.eye(2), np.eye(2)),
}


@pytest.mark.parametrize("name", POINTS)
@pytest.mark.filterwarnings("ignore::minigrad.errors.InfiniteGradientWarning")
def test_slope(name):
    function, at, expected = POINTS[name]
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(slope(function, at), expected, 1e-12, 1e-14)


@pytest.mark.parametrize("zeros", list(itertools.product([0, 1], repeat=5)))
@pytest.mark.parametrize("function", [np.prod, np.cumprod])
def test_products_with_zeros_anywhere(function, zeros):
    check_derivatives(function, [np.array([1.5, -2, 0.5, 3, -0.7]) * zeros])


def test_third_derivative_of_a_product_of_zeros():
    third = mg.jacobian(mg.hessian(np.prod))(np.zeros(3))
    expected = [[[len({i, j, k}) == 3 for k in range(3)] for j in range(3)] for i in range(3)]
    np.testing.assert_array_equal(third, expected)


def test_second_derivative_of_a_product_with_a_tiny_factor_does_not_cancel():
    np.testing.assert_array_equal(curvature(np.prod, [3e-11, 7]), [[0, 1], [1, 0]])


@pytest.mark.parametrize("function", [np.std, la.norm])
def test_second_derivative_at_a_corner_is_zero_or_reported(function):
    np.testing.assert_array_equal(curvature(function, [0, 0]), np.zeros((2, 2)))
    with pytest.warns(mg.NaNGradientWarning):  # the square is smooth, so 0 would be wrong
        curvature(lambda x: function(x) ** 2, [0, 0])


@pytest.mark.parametrize(("n", "rank"), [(n, rank) for n in (2, 3, 4) for rank in range(n)])
def test_det_of_a_singular_matrix(n, rank):
    rng = np.random.default_rng(rank)
    singular = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, n))
    check_derivatives(la.det, [singular])
    check_derivatives(la.det, [np.stack([singular, np.eye(n)])])


def test_third_derivative_of_det_at_zero():
    third = np.array(mg.jacobian(mg.hessian(la.det))(np.zeros((3, 3))))
    sign = np.cross(np.eye(3)[:, None], np.eye(3))
    np.testing.assert_allclose(third, np.einsum("ikm,jln->ijklmn", sign, sign), atol=1e-12)


RANK_ONE = np.outer([1.0, 2, 3], [1.0, 2, 3])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: la.eigh(x).eigenvectors[:, -1] ** 2,
        lambda x: la.svd(x).U[:, 0] ** 2,
        lambda x: la.svd(x[:, :2]).Vh[0] ** 2,
        lambda x: la.norm(x, 2),
    ],
)
def test_the_leading_vector_has_a_derivative_though_the_others_repeat(function):
    check_derivatives(function, [RANK_ONE], second_order=False)


def rebuilt(x):
    w, v = la.eigh(x)
    return v * np.exp(w) @ v.T


@pytest.mark.parametrize(
    ("function", "at", "words"),
    [
        (rebuilt, np.eye(2), "eigh.*repeated"),
        (lambda x: la.svd(x).U, np.eye(2), "svd.*repeated"),
        (lambda x: la.svd(x, False).U, RANK_ONE[:, :2], "svd.*zero"),
        (lambda x: la.svd(x).U[:, 1], [[1], [2], [3]], "(?s)svd.*full_matrices=False"),
        (lambda x: la.qr(x, "complete").Q[:, 1], [[1], [2], [3]], "(?s)qr.*reduced"),
        (lambda x: la.qr(x).Q, RANK_ONE, "qr.*singular"),
        (la.pinv, RANK_ONE, "pinv.*singular"),
        (lambda x: la.pinv(x, 0.5), np.diag([4, 1]), "pinv.*singular"),
        (lambda x: la.lstsq(x, [1, 0, 0])[0], RANK_ONE, "lstsq.*singular"),
        (lambda x: la.slogdet(x)[1], np.ones((2, 2)), "slogdet.*singular"),
    ],
)
def test_a_derivative_that_does_not_exist_is_refused(function, at, words):
    x = mg.tensor(at, requires_grad=True)
    with pytest.raises(ArgumentError, match=words):
        function(x).sum().backward()
    assert x.grad is None


@pytest.mark.parametrize(
    "function", [np.median, np.nanmedian, np.nanmax, np.nanmean, np.nanstd, np.sort, np.cumprod]
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_nan_and_inf_give_numpys_values(function):
    x = np.array([[1, NAN, 3, 2], [NAN, NAN, NAN, NAN], [INF, 1, NAN, INF], [4, -INF, 1, 2]])
    np.testing.assert_array_equal(function(mg.tensor(x), axis=1).numpy(), function(x, axis=1))


@pytest.mark.parametrize("function", [np.quantile, np.nanquantile])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_quantiles_of_nan_give_numpys_values(function):
    x = np.array([[1, NAN, 3, 2], [NAN, NAN, NAN, NAN], [4, 0, 1, 2], [NAN, 5, NAN, NAN]])
    np.testing.assert_allclose(
        function(mg.tensor(x), [0, 0.4], 1).numpy(), function(x, [0, 0.4], 1)
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-15), (np.float32, 4e-7)])
def test_erf_is_as_accurate_as_the_standard_librarys(dtype, tolerance):
    x = np.r_[np.linspace(-7, 7, 20_001), np.logspace(-30, 0, 99), INF, -INF, NAN].astype(dtype)
    assert mg.erf(x).dtype == dtype
    np.testing.assert_allclose(mg.erf(x).numpy(), [math.erf(one) for one in x], tolerance)
