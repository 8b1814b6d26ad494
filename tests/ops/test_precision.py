"""At large counts, float16 and float32 give float64's answer, rounded. So do their gradients."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import minigrad as mg
from minigrad.nn import functional as F
from tests.engine.helpers import close, leaf
from tests.test_properties import quick

N = 70_000  # more than float16 can count to
NAMES = {"mg": mg, "np": np, "F": F, "N": N, "labels": np.arange(N) % 3}
CALLS = [
    "x.mean()",
    "x.mean(0)",
    "x.T.mean(1)",
    "x[:, :2].mean()",
    "(x / 256).sum(0)",
    "(x / 256)[:, :2].sum()",
    "(x / 256).reshape(700, 100, 3).sum((0, 1))",
    "(x / 256).cumsum(0)[-1]",
    "np.mean(x, 0, where=labels[:, None] < 3)",
    "np.nanmean(x)",
    "x.var(0)",
    "x.std()",
    "np.nanstd(x, 0, ddof=1)",
    "np.average(x, 0, np.ones(N, x.dtype))",
    "mg.norm(x)",
    "np.linalg.vector_norm(x, axis=0, ord=3)",
    "np.floor(x.data / 8).__add__(x - x.data).max(0)",
    "mg.logsumexp(x / 64, 0)",
    "mg.log_softmax(x / 64, 0)[0]",
    "F.mse_loss(x, np.zeros(x.shape))",
    "F.l1_loss(x, np.zeros(x.shape))",
    "F.binary_cross_entropy_with_logits(x, np.zeros(x.shape))",
    "F.cross_entropy(x, labels)",
    "F.cross_entropy(x, labels, np.ones(3))",
    "F.cross_entropy(x.T / 64, labels[:3])",
    "(x[0] + x.data).mean()",
    "(x[0] + x.data.reshape(700, 100, 3)).mean()",
    "F.linear(x.data, x[:3], x[3]).mean()",
    "F.batch_norm(x.data * 200, None, None, x[0], x[1], training=True).square().mean()",
    "F.layer_norm(x.T * 200, N)[:, 0]",
]
HALF_ONLY = [  # float32 adds these one by one, as PyTorch does
    "F.avg_pool2d(x[:800].reshape(1, 48, 50), (48, 50))",
    "x[labels].mean()",
    "x[labels, labels].mean()",
    "mg.gather(x, labels).mean()",
    "mg.gather(x[:32].T, labels).mean()",
]


def answers(call, data, dtype):
    x = leaf(data.astype(dtype))
    y = eval(call, NAMES | {"x": x})
    y.backward(np.full(y.shape, 256, dtype))  # loss scaling, or 1 / N itself would be too small
    gradient = x.grad.coalesce() if x.grad.is_sparse else x.grad
    assert y.dtype == x.grad.dtype == gradient.dtype == dtype
    return y.numpy(), x.grad.numpy(), gradient.numpy()


def check(call, data, dtype):
    tolerance = 1e-2 if dtype == np.float16 else 1e-4
    for ours, exact in zip(answers(call, data, dtype), answers(call, data, np.float64)):
        assert abs(ours - exact).max() <= tolerance * abs(exact).max()


@pytest.mark.parametrize(
    ("call", "dtype"),
    [(call, np.float16) for call in CALLS + HALF_ONLY] + [(call, np.float32) for call in CALLS],
)
def test_large_counts(call, dtype):
    data = np.random.default_rng(0).uniform(1, 2, (N, 3)).astype(np.float16)
    check(call, data, dtype)


@settings(quick, max_examples=30)
@given(
    st.permutations([300, 250, 2]),
    st.permutations([0, 1, 2]),
    st.lists(st.integers(0, 2), min_size=1, unique=True).map(tuple),
    st.sampled_from([np.float16, np.float32]),
    st.sampled_from(["x.mean({})", "(x / 256).sum({})", "(x.data + x.mean({}, keepdims=True))"]),
)
def test_equal_numbers_along_any_axes_in_any_layout(shape, order, axes, dtype, template):
    call = f"(lambda x: {template.format(axes)}.mean())(x.transpose({order}))"
    check(call, np.full(shape, np.float16(1.1)), dtype)


def test_a_mean_of_more_than_float16_can_count():
    scale = leaf(np.float16(1))
    F.mse_loss(scale * np.ones(65_536, np.float16), np.zeros(65_536)).backward()
    assert scale.grad == 2


def test_a_float32_bias_used_a_million_times():
    bias = leaf(np.zeros(3, np.float32))
    (mg.ones(1000, 1000, 3, dtype=np.float32) + bias).mean().backward()
    close(bias.grad, [1 / 3] * 3, 1e-6)


@pytest.mark.parametrize(
    "total",
    [mg.logsumexp, np.logaddexp.reduce, lambda x: np.logaddexp(*x), lambda x: np.logaddexp2(*x)],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_terms_that_are_all_impossible_get_no_gradient(total):
    x = leaf([1.0, 2.0])
    np.exp(total(x + np.array([-np.inf, -np.inf]))).backward()
    assert x.grad.tolist() == [0, 0]


@pytest.mark.parametrize("product", [np.matmul, lambda x, w: F.linear(x, w.T, mg.zeros(1))])
@pytest.mark.parametrize("holder", [0, 1])
def test_a_lone_zero_times_nan_is_nan(product, holder):
    pair = [leaf([[1.0, 1.0]]), leaf([[1.0], [1.0]])]
    pair[holder].data[0, 0] = np.nan
    with pytest.warns(mg.NaNGradientWarning):
        product(*pair).backward([[0.0]])
    assert np.isnan(pair[1 - holder].grad[0, 0])
