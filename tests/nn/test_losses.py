"""Losses in PyTorch's argument order."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad as mg
from minigrad import nn
from minigrad.nn import functional as F
from tests.nn.checks import assert_differentiable, drawn

P = np.array([[0.5, 0.25, 0.25], [0.125, 0.125, 0.75], [0.25, 0.5, 0.25]])
LOG_P, LN2 = np.log(P), math.log(2)
CHANCES = np.array([0.25, 0.5])
LOGITS = np.log(CHANCES / (1 - CHANCES))


@pytest.mark.parametrize(
    ("loss", "prediction", "target", "expected"),
    [
        (nn.MSELoss(), [1, 4], [2.0, 1.0], 5),
        (nn.MSELoss(reduction="sum"), [1, 4], [2, 1], 10),
        (nn.L1Loss(reduction="none"), [1, 4], [2, 1], [1, 3]),
        (nn.NLLLoss(), LOG_P, [0, 1, 2], 2 * LN2),
        (nn.CrossEntropyLoss(), LOG_P + 7, [0, 1, 2], 2 * LN2),
        (nn.CrossEntropyLoss(), LOG_P[0], 1, 2 * LN2),
        (nn.CrossEntropyLoss(), LOG_P, np.eye(3), 2 * LN2),
        (
            nn.CrossEntropyLoss(reduction="none"),
            LOG_P.T[None],
            [[0, 1, 2]],
            [[LN2, 3 * LN2, 2 * LN2]],
        ),
        (nn.CrossEntropyLoss(), LOG_P, [0, -100, 2], 1.5 * LN2),
        (nn.CrossEntropyLoss(ignore_index=1, reduction="sum"), LOG_P, [0, 1, 2], 3 * LN2),
        (nn.NLLLoss(ignore_index=0, reduction="none"), LOG_P, [0, 1, 2], [0, 3 * LN2, 2 * LN2]),
        (nn.CrossEntropyLoss([1, 2, 5]), LOG_P, [0, 1, 2], 17 / 8 * LN2),
        (nn.CrossEntropyLoss(label_smoothing=0.3), LOG_P[:1], [0], 1.2 * LN2),
        (nn.CrossEntropyLoss([1, 2, 0], label_smoothing=0.3), LOG_P[0], [1.0, 0, 0], 1.2 * LN2),
        (nn.BCELoss(), CHANCES, [1, 0], 1.5 * LN2),
        (nn.BCELoss([2, 1], reduction="sum"), CHANCES, [True, False], 5 * LN2),
        (nn.BCEWithLogitsLoss(), LOGITS, [1, 0.3], 1.5 * LN2),
        (
            nn.BCEWithLogitsLoss(2, pos_weight=[3], reduction="none"),
            LOGITS,
            [1, 0],
            [12 * LN2, 2 * LN2],
        ),
    ],
)
def test_worked_by_hand(loss, prediction, target, expected):
    assert_allclose(loss(prediction, target).numpy(), np.float64(expected), strict=True)
    assert_differentiable(lambda x: loss(x, target), np.array(prediction, float))


@pytest.mark.parametrize(
    "loss",
    [F.mse_loss, F.cross_entropy, F.binary_cross_entropy, F.binary_cross_entropy_with_logits],
)
def test_targets_get_gradients_too(loss):
    assert_differentiable(loss, P, P.T / 2)


@pytest.mark.parametrize("target", [0, 1, 0.25])
def test_binary_logits_are_right_at_zero_at_both_orders(target):
    slope = mg.grad(lambda x: F.binary_cross_entropy_with_logits(x, target))
    assert (float(slope(0.0)), float(mg.grad(slope)(0.0))) == (0.5 - target, 0.25)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_extreme_predictions_stay_finite(dtype):
    def run(loss, prediction, target):
        x = mg.tensor(prediction, requires_grad=True, dtype=dtype)
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            out = loss(x, target, reduction="none")
            out.sum().backward()
        return out.tolist(), x.grad.tolist()

    scores = [800, -800, 800, -800]
    found = run(F.binary_cross_entropy_with_logits, scores, [0, 1, 1, 0])
    assert found == ([800, 800, 0, 0], [1, -1, 0, 0])
    assert run(F.binary_cross_entropy, [0, 1, 1, 0], [1, 0, 1, 0]) == (
        [100, 100, 0, 0],
        [0, 0, -1, 1],
    )
    assert run(F.cross_entropy, [[800, -800, -np.inf]], [1]) == ([1600], [[1, -1, 0]])


def test_a_batch_in_which_every_label_is_ignored_costs_nothing():
    x = mg.tensor(drawn(2, 3), requires_grad=True)
    loss = F.cross_entropy(x, [-100, -100])
    loss.backward()
    assert (loss.item(), x.grad.any()) == (0, False)


def test_unsigned_integers_do_not_wrap_around():
    assert F.l1_loss(np.uint8([1]), np.uint8([3])).item() == 2


@pytest.mark.parametrize("loss", [nn.MSELoss, nn.L1Loss, nn.BCELoss, nn.BCEWithLogitsLoss])
def test_a_column_against_a_vector_is_refused(loss):
    with pytest.raises(mg.MinigradError, match=r"(?s)\(3, 1\).*\(3,\).*reshape"):
        loss()(np.ones((3, 1)), np.ones(3))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: F.cross_entropy(P, [0, 1, 3]), "label.*3"),
        (lambda: F.cross_entropy(P, [0, 1, -1]), "label.*-1"),
        (lambda: F.cross_entropy(P, [-100, 1, 3]), "label.*3"),
        (lambda: F.cross_entropy(P, [0.0, 1.0, 2.0]), "float64"),
        (lambda: F.cross_entropy(P, [[0], [1], [2]]), r"in shape \(3,\)"),
        (lambda: F.cross_entropy([0, 1, 2], P), "Check the order"),
        (lambda: F.cross_entropy(P, LOG_P), "targets must lie between 0 and 1"),
        (lambda: F.cross_entropy(1.0, 0), "a score for each class"),
        (lambda: F.cross_entropy(P, [0, 1, 2], [1, 2]), "one per class"),
        (lambda: F.cross_entropy(P, [0, 1, 2], label_smoothing=2), "between 0 and 1"),
        (lambda: F.cross_entropy(P, [0, 1, 2], reduction="average"), "reduction must be"),
        (lambda: F.binary_cross_entropy([-2.0], [1]), "(?s)from -2 to -2.*BCEWithLogitsLoss"),
        (lambda: F.binary_cross_entropy_with_logits([1, 1], [-1, 1]), "no as 0"),
        (lambda: F.binary_cross_entropy(P[:, :1], P[:, :1], P[0]), "or broadcast to it"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(mg.MinigradError, match=message):
        mistake()


@pytest.mark.parametrize("shape", [(5, 3), (5, 200), (9000, 2)], ids=str)
@pytest.mark.parametrize("spread", [1, 29.9, 31, 500])
@pytest.mark.parametrize("kind", [np.int8, np.int64, np.uint64])
def test_cross_entropy_in_float32_at_any_size_and_spread(shape, spread, kind):
    rng = np.random.default_rng(0)
    scores, labels = rng.choice([-1, 0.5, 1], shape) * spread, rng.integers(2, size=shape[0])
    logs = scores - np.logaddexp.reduce(scores, 1, keepdims=True)
    one_hot = labels[:, None] == np.arange(shape[1])
    x = mg.tensor(scores, requires_grad=True, dtype=np.float32)
    loss = F.cross_entropy(x, labels.astype(kind))
    loss.backward()
    assert loss.dtype == np.float32
    np.testing.assert_allclose(loss.item(), -logs[one_hot].mean(), rtol=1e-4)
    np.testing.assert_allclose(x.grad.numpy() * shape[0], np.exp(logs) - one_hot, atol=1e-5)


def test_a_loss_class_called_like_a_function_says_what_it_takes():
    with pytest.raises(TypeError, match=r"(?s)nn\.MSELoss: too many.*\(\*, reduction='mean'\)"):
        mg.nn.MSELoss(mg.ones(2), mg.ones(2))
