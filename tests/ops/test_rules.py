"""Every op's rules, at first and second order. An op without a row here fails the first test."""

import numpy as np
import pytest

from minigrad.core import tensor as core
from minigrad.ops import OPS, unread
from tests.ops.differences import check_derivatives
from tests.ops.everyday import CONSTANTS, INPUTS

a, b, c, h, hs, m, ms, p, q, s, t, u, v, z = map(
    INPUTS.get, ["a", "b", "c", "h", "hs", "m", "ms", "p", "q", "s", "t", "u", "v", "z"]
)
mask = CONSTANTS["mask"]
labels = np.array([2, 0, 2])

# The arguments of one call of the op. It is differentiated in each one that is a float array.
_ANY_SIGN = """
    negative positive square exp sin cos tanh absolute sign copy relu sigmoid softplus erf
    reciprocal cbrt exp2 expm1 tan arctan deg2rad rad2deg sinh cosh arcsinh sinc
    floor ceil trunc rint
"""
_POSITIVE = "sqrt root log log2 log10 log1p arcsin arccos arctanh"
_BINARY = """
    add subtract multiply divide divide_or_zero floor_divide remainder fmod maximum minimum
    logaddexp logaddexp2 arctan2 hypot heaviside copysign
"""
_REDUCTIONS = "sum mean max min prod logsumexp sum_of_squares"
_AXES = [(None, False), (-1, False), ((2, 0), False), (1, True)]

ROWS = {
    **{name: [(a,), (s,)] for name in _ANY_SIGN.split()},
    **{name: [(p,), (s,)] for name in _POSITIVE.split()},
    **{name: [(a, v), (c[:3, :1], v), (s, a), (a, 0.3), (-2, v)] for name in _BINARY.split()},
    **{name: [(t, *axes) for axes in _AXES] for name in _REDUCTIONS.split()},
    "arccosh": [(p + 1,)],
    "power": [(p, v), (a, 3), (a, 2), (a, 0), (p, -0.5), (2, a)],
    "ldexp": [(a, np.arange(4))],
    "round": [(a, 1)],
    "where": [(mask, a, v), (mask, s, 0), (mask[0], 2.0, t)],
    "clip": [(a, -q, s), (a, -0.5, 0.5), (a, v, s)],
    "astype": [(a, np.float64)],
    "spread": [(v, (3, 4))],
    "broadcast_to": [(a[:, :1], (2, 3, 4))],
    "reshape": [(t, (4, -1))],
    "transpose": [(t, (1, 2, 0))],
    "concatenate": [((1, (0, 4, 7)), a, m)],
    "stack": [(0, a, b), (2, a, b)],
    "index": [
        (a, 1),
        (t, (slice(None), labels, slice(1, None))),
        (a, (mask,)),
        (a, (labels, labels)),
    ],
    "gather": [(a, (labels,))],
    "scatter": [(((3, 4), ((labels,), 1)), a, v), (((3, 3), ((labels, labels),)), u)],
    "setitem": [(a, v, 1), (a, b, (labels,)), (a, s, (mask,))],
    "sliding_window_view": [(t, (2, 3), (1, 2)), (z, (5,), (0,))],
    "diagonal": [(t, 0), (a, 2), (c, -1), (a, 7), (a, -7)],
    "cumsum": [(t, 1)],
    "cumprod": [(t, 1), (z, 0), (a * mask, 1)],
    "median": [(a, False), (z, True)],
    "matmul": [(a, c), (u, a), (a, v), (v, q), (t, c), (m, t), (ms, t), (u, t), (t, v)],
    "convolve": [(z, u), (u, z)],
    "correlate": [(z, u)],
    "softmax": [(t, -1), (t, (0, 1))],
    "log_softmax": [(t, -1), (t, 0)],
    "linear": [(a, c.T, u[:2]), (t, c.T, u[:2])],
    "cross_entropy": [(a, labels, [])],
    "standardize": [(a, 1, -1, 0.1, []), (a, v, 0, 1e-5, []), (t, u[:, None], (0, 2), 0.0, [])],
    "inv": [(ms,)],
    "solve": [(m, a), (ms, a)],
    "det": [(m,), (ms,)],
    "slogdet": [(m,), (-ms,)],
    "pinv": [(a, 1e-15), (t.mT, 1e-15)],
    "cholesky": [(h,), (hs,)],
    "eigh": [(m, "L"), (m, "U"), (hs, "L")],
    "svd": [(c, False), (t, False), (a, True), (a.T, True), (ms, True)],
    "qr": [(c, "reduced"), (t, "reduced"), (a.T, "complete")],
}


def test_every_op_has_a_row():
    assert OPS.keys() == ROWS.keys()


def drop_above(limit, monkeypatch):
    monkeypatch.setattr(core, "LARGE", limit)
    monkeypatch.setattr(unread, "LARGE", limit)


@pytest.mark.parametrize("large", [unread.LARGE, 0], ids=["small", "large"])
@pytest.mark.parametrize(
    ("name", "row"), [(name, i) for name, rows in ROWS.items() for i in range(len(rows))]
)
def test_rules_match_central_differences(name, row, large, monkeypatch):
    # With every value counted as large, a rule that reads more than its op declares reads NaN.
    drop_above(large, monkeypatch)
    args = ROWS[name][row]
    places = [i for i, x in enumerate(args) if isinstance(x, np.ndarray) and x.dtype == float]

    def function(*inputs):
        given = dict(zip(places, inputs))
        return OPS[name](*[given.get(i, x) for i, x in enumerate(args)])

    check_derivatives(function, [args[i] for i in places])


@pytest.mark.parametrize(
    ("attribute", "wrong"),
    [("rules", [lambda g, out, x: out]), ("reads", "inputs")],
    ids=["ignores the upstream gradient", "reads more than it says"],
)
@pytest.mark.filterwarnings("ignore::minigrad.errors.NaNGradientWarning")
def test_the_check_catches_a_bad_op(attribute, wrong, monkeypatch):
    drop_above(0, monkeypatch)
    monkeypatch.setattr(OPS["exp"], attribute, wrong)
    with pytest.raises(AssertionError):
        check_derivatives(np.exp, [a])
