"""Record on one input and run on others: no op, rule or NumPy function is frozen as it was."""

import warnings

import numpy as np
import pytest

import minigrad as mg
from minigrad.guards import nans
from minigrad.ops import OPS
from tests.compiler.checks import assert_same, module_of, outcome
from tests.ops.everyday import CALLS, inputs_of, run
from tests.ops.test_rules import ROWS

NUMPY_ONLY = """
    add subtract multiply divide negative power square sqrt exp log log1p sin cos tanh absolute
    relu sigmoid softplus erf maximum minimum clip where sum mean max min logsumexp reshape
    transpose concatenate stack index gather matmul linear softmax log_softmax cross_entropy
    standardize sum_of_squares root astype copy broadcast_to
"""


def others(arrays):
    """Other values, and then ties, zeros, NaN and infinity."""
    rng = np.random.default_rng(0)

    def with_one(x, special):
        return np.where(np.arange(x.size).reshape(x.shape) == x.size // 2, special, x)

    yield [np.asarray(x * rng.uniform(0.5, 1.1, x.shape)) for x in arrays]
    yield [np.asarray(-40 * x) for x in arrays]
    yield [np.asarray(np.round(x)) for x in arrays]
    yield [np.zeros_like(x) for x in arrays]
    yield [with_one(x, np.nan) for x in arrays]
    yield [with_one(x, -np.inf) for x in arrays]


def expected(function, arrays):
    try:
        return outcome(function, arrays)[0]
    except (np.linalg.LinAlgError, mg.MinigradError, ValueError, IndexError):
        return None


@pytest.mark.parametrize(
    ("name", "row"), [(name, i) for name, rows in ROWS.items() for i in range(len(rows))]
)
def test_an_op_and_its_source_on_other_values(name, row, monkeypatch):
    # The code itself must be right, without the slow pass that a NaN would bring on.
    monkeypatch.setattr(nans, "is_spoiled", lambda x: False)
    args = ROWS[name][row]
    places = [i for i, x in enumerate(args) if isinstance(x, np.ndarray) and x.dtype == float]
    arrays = [args[i] for i in places]

    def function(*inputs):
        given = dict(zip(places, inputs))
        return OPS[name](*[given.get(i, [] if type(x) is list else x) for i, x in enumerate(args)])

    compiled = mg.compile(function)
    outcome(compiled, arrays), outcome(compiled, arrays)
    assert ("minigrad" not in compiled.source) or name not in NUMPY_ONLY.split()
    value_and_grad = module_of(compiled.source)
    for values in others(arrays):
        # LAPACK may never return from a matrix that holds an infinity.
        if name in ("svd", "pinv") and not np.isfinite(values[0]).all():
            continue
        if (wanted := expected(function, values)) is None:
            continue
        got, as_code = outcome(compiled, values)
        assert as_code, compiled.why
        assert_same(got, wanted)
        tensors = [mg.tensor(x, requires_grad=True) for x in values]
        with warnings.catch_warnings(action="ignore"):
            out = function(*tensors)
            sums = mg.autograd.grad(out.sum(), tensors, materialize_grads=True)
            value, gradients = value_and_grad(*values)
        assert_same([value, *gradients], [out, *[g.numpy() for g in sums]])


@pytest.mark.parametrize("call", CALLS)
def test_an_everyday_call_on_other_values(call):
    arrays = inputs_of(call)

    def function(*tensors):
        return run(call, dict(zip(arrays, tensors)))

    compiled, first = mg.compile(function), list(arrays.values())
    for values in [first, first, *list(others(first))[:3]]:
        if (wanted := expected(function, values)) is not None:
            assert_same(outcome(compiled, values)[0], wanted)
    assert "failed" not in compiled.why
    assert "too much" not in compiled.why
