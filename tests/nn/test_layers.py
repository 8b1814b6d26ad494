"""The basic layers, activations and normalization."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad as mg
from minigrad import nn
from minigrad.nn import functional as F
from tests.nn.checks import assert_differentiable, drawn
from tests.optim.recipes import assert_same_state

X = drawn(4, 3, 5)
normal_cdf = np.vectorize(lambda x: (1 + math.erf(x / math.sqrt(2))) / 2)


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (nn.Identity(), X),
        (nn.ReLU(inplace=True), X * (X > 0)),
        (nn.LeakyReLU(np.float64(0.2)), np.maximum(X, 0.2 * X)),
        (nn.Tanh(), np.tanh(X)),
        (nn.Sigmoid(), 1 / (1 + np.exp(-X))),
        (nn.SiLU(), X / (1 + np.exp(-X))),
        (nn.Softplus(), np.log(1 + np.exp(X))),
        (nn.GELU(), X * normal_cdf(X)),
        (nn.GELU("tanh"), X / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (X + 0.044715 * X**3)))),
        (nn.Softmax(dim=1), np.exp(X) / np.exp(X).sum(1, keepdims=True)),
        (nn.LogSoftmax(), X - np.log(np.exp(X).sum(-1, keepdims=True))),
        (nn.Flatten(), X.reshape(4, 15)),
        (nn.Flatten(0, 1), X.reshape(12, 5)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_layers_without_weights(layer, expected):
    assert_allclose(layer(mg.tensor(X)).numpy(), expected, atol=1e-12)
    assert_differentiable(layer, X)


@pytest.mark.parametrize("shape", [(5,), (2, 5), (4, 3, 5)])
def test_linear(shape):
    x, w, b = drawn(*shape), drawn(2, 5, seed=5), drawn(2)
    assert_allclose(F.linear(x, mg.tensor(w), mg.tensor(b)).numpy(), x @ w.T + b)
    assert_differentiable(F.linear, x, w, b)
    assert_differentiable(F.linear, x, w)


def test_starting_weights_are_seeded_and_scaled_by_the_fan_in():
    for make in (lambda: nn.Linear(100, 50), lambda: nn.Conv2d(4, 50, 5)):
        mg.manual_seed(3)
        first = make().state_dict()
        mg.manual_seed(3)
        assert_same_state(make().state_dict(), first)
        assert 0.099 < abs(first["weight"]).max() <= 0.1


def test_embedding_has_a_sparse_gradient_and_none_for_padding():
    layer = nn.Embedding(4, 1, padding_idx=-1)
    out = layer([[1, 3], [1, 0]])
    out.sum().backward()
    assert out[0, 1].item() == 0
    assert isinstance(layer.weight.grad, mg.IndexedSlices)
    assert layer.weight.grad.tolist() == [[1], [2], [0], [0]]


def test_dropout_zeroes_a_share_and_sends_the_gradient_the_same_way():
    x = mg.ones(10_000, requires_grad=True, dtype=np.float32)
    out = nn.Dropout(0.2)(x)
    out.sum().backward()
    assert (out.dtype, set(out.tolist())) == (np.float32, {0, 1.25})
    assert out.mean().item() == pytest.approx(1, abs=0.02)
    assert x.grad.tolist() == out.tolist()


def test_dropout_is_seeded_and_off_in_eval():
    layer = nn.Dropout()
    mg.manual_seed(1)
    first, second = layer(X).tolist(), layer(X).tolist()
    mg.manual_seed(1)
    assert layer(X).tolist() == first != second
    assert layer.eval()(X).tolist() == F.dropout(X, 0).tolist() == X.tolist()
    assert not F.dropout(X, 1).any()


def standardized(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


@pytest.mark.parametrize(("shape", "axes"), [((5,), -1), ((3, 5), (1, 2))])
def test_layer_norm(shape, axes):
    w, b = drawn(*shape, seed=5), drawn(*shape, seed=6)
    assert_allclose(nn.LayerNorm(shape)(X).numpy(), standardized(X, axes))
    assert_allclose(F.layer_norm(X, shape, w, b).numpy(), standardized(X, axes) * w + b)
    assert_differentiable(lambda x, w, b: F.layer_norm(x, shape, w, b), X, w, b)


def test_normalizing_is_accurate_far_from_zero_and_finite_on_constants():
    x = mg.tensor([[1e4 - 1, 1e4 + 1], [7, 7]], requires_grad=True, dtype=np.float32)
    out = nn.LayerNorm(2, dtype=np.float32)(x)
    out.backward([[0, 0], [1, 0]])
    assert_allclose(out.numpy(), [[-1, 1], [0, 0]], atol=1e-4)
    assert_allclose(x.grad.numpy()[1], np.array([0.5, -0.5]) / 1e-5**0.5, rtol=1e-5)


@pytest.mark.parametrize("shape", [(6, 3), (4, 3, 5), (2, 3, 4, 5)])
def test_batch_norm(shape):
    x, axes = 2 * drawn(*shape) + 1, (0, *range(2, len(shape)))
    layer = (nn.BatchNorm2d if len(shape) == 4 else nn.BatchNorm1d)(3)
    assert_allclose(layer(x).numpy(), standardized(x, axes))
    mean, variance = 0.1 * x.mean(axes), 0.9 + 0.1 * x.var(axes, ddof=1)

    resumed = type(layer)(3).eval()
    resumed.load_state_dict(layer.state_dict())
    expected = (x.swapaxes(1, -1) - mean) / np.sqrt(variance + 1e-5)
    assert_allclose(resumed(x).numpy(), expected.swapaxes(1, -1))
    assert_same_state(resumed.state_dict(), layer.state_dict())
    assert layer.state_dict()["num_batches_tracked"] == 1
    assert [name for name, _ in layer.named_parameters()] == ["weight", "bias"]
    assert_differentiable(
        lambda x, w, b: F.batch_norm(x, None, None, w, b, training=True), x, drawn(3), drawn(3)
    )


def test_batch_norm_without_momentum_averages_all_batches_in_float32():
    layer = nn.BatchNorm1d(1, momentum=None, dtype=np.float32)
    for batch in ([[0], [2]], [[4], [6]], [[8], [10]]):
        assert layer(np.float32(batch)).dtype == np.float32
    assert (layer.running_mean.item(), layer.running_mean.dtype) == (pytest.approx(5), np.float32)


def test_a_refused_batch_leaves_the_statistics_alone():
    layer = nn.BatchNorm1d(3)
    with pytest.raises(mg.MinigradError, match=r"model\.eval\(\)"):
        layer(np.ones((1, 3)))
    assert_same_state(layer.state_dict(), nn.BatchNorm1d(3).state_dict())


def test_one_hot():
    assert F.one_hot([2, 0]).tolist() == [[0, 0, 1], [1, 0, 0]]
    assert F.one_hot(mg.tensor(1), num_classes=3).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: nn.Linear(4, 2)(X), r"\(4, 3, 5\), but needs 4 numbers"),
        (lambda: nn.Linear(4.0, 2), "in_features must be"),
        (lambda: nn.Embedding(4, 2)([4]), "4"),
        (lambda: nn.Embedding(4, 2)([1.0]), "float64"),
        (lambda: nn.Embedding(4, 2, padding_idx=4), "padding_idx"),
        (lambda: nn.Dropout(50), "between 0 and 1"),
        (lambda: nn.Flatten()(X[0, 0]), "axes 1 and -1"),
        (lambda: nn.Flatten(2, 1)(X), "no later than"),
        (lambda: nn.GELU("fast")(X), "'none' or 'tanh'"),
        (lambda: nn.LayerNorm(3)(X), r"end in \(3,\)"),
        (lambda: F.layer_norm(X, 5, np.ones(1)), "weight"),
        (lambda: nn.BatchNorm1d(5)(X), r"\(batch, 5, length\)"),
        (lambda: nn.BatchNorm2d(3)(X), "height, width"),
        (lambda: F.batch_norm(X, None, None), "training=True"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(mg.MinigradError, match=message):
        mistake()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int64])
def test_relu_on_any_layout_in_memory(dtype):
    whole = (np.arange(600).reshape(20, 30) % 7 - 3).astype(dtype)
    for index in [..., np.s_[::-1], np.s_[::3, ::-2], np.s_[:0], np.s_[1, 1], np.s_[:, 2]]:
        for tensor, array in (mg.tensor(whole), whole), (mg.tensor(whole).T, whole.T):
            expected = np.asarray(np.maximum(array[index], 0))
            np.testing.assert_array_equal(mg.relu(tensor[index]).numpy(), expected, strict=True)


def test_sequential_calls_a_layer_that_has_its_own_way_of_being_called():
    class Doubled(nn.Identity):
        def __call__(self, x):
            return 2 * super().__call__(x)

    class Moody(nn.Module):
        def forward(self, x, training=True):
            return x if training else -x

    model = nn.Sequential(Doubled(), Moody(), lambda x: x + 1)
    assert (model(3), model(3, training=False)) == (7, -5)
