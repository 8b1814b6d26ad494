"""The same tape loop on minigrad and on TensorFlow with Keras follows the same path."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad as mg
from tests.nn.checks import drawn
from tests.optim.recipes import batches

tf = pytest.importorskip("tensorflow")
keras = pytest.importorskip("keras")


def loop(lib, optimizer, loss_object, densify=False):
    table, w, b = ws = [lib.Variable(drawn(*s, seed=s[0])) for s in [(9, 3), (3, 4), (4,)]]
    for ids, labels in batches(12):
        with lib.GradientTape() as tape:
            loss = loss_object(y_true=labels, y_pred=lib.tanh(lib.gather(table, ids)) @ w + b)
        grads = tape.gradient(loss, ws)
        assert isinstance(grads[0], lib.IndexedSlices)
        optimizer.apply_gradients(zip(map(lib.convert_to_tensor, grads) if densify else grads, ws))
    return np.concatenate([w.numpy().ravel() for w in ws])


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("SGD", {}),
        ("SGD", {"momentum": 0.9}),
        ("SGD", {"momentum": 0.9, "nesterov": True}),
        ("SGD", {"momentum": 0.9, "gradient_accumulation_steps": 3}),
        ("SGD", {"global_clipnorm": 0.3}),
        ("SGD", {"clipnorm": 0.3}),
        ("SGD", {"clipvalue": 0.05}),
        # The two place ε differently, so it is made too small to matter.
        ("Adam", {"epsilon": 1e-15, "beta_1": 0.75, "beta_2": 0.875}),
        ("Adam", {"epsilon": 1e-15, "beta_2": 0.5, "amsgrad": True}),
        ("AdamW", {"epsilon": 1e-15, "beta_2": 0.875, "weight_decay": 0.1}),
    ],
    ids=str,
)
def test_the_same_loop(kind, settings):
    # Keras's Adam and clipping mishandle repeated rows, so there it gets dense gradients.
    densify = kind != "SGD" or any("clip" in name for name in settings)
    expected = loop(
        tf,
        getattr(keras.optimizers, kind)(learning_rate=0.125, **settings),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True, dtype="float64"),
        densify,
    )
    settings = {"eps" if name == "epsilon" else name: x for name, x in settings.items()}
    found = loop(
        mg,
        getattr(mg.optim, kind)(learning_rate=0.125, **settings),
        mg.losses.SparseCategoricalCrossentropy(from_logits=True),
    )
    assert_allclose(found, expected, rtol=0, atol=2e-6)


SCORES = drawn(2, 3, 4)
CHANCES, LABELS = mg.softmax(SCORES).numpy(), np.array([[0, 3, 1], [1, 1, 2]])


@pytest.mark.parametrize("reduction", ["sum_over_batch_size", "sum", "none"])
@pytest.mark.parametrize(
    ("name", "settings", "y_true", "y_pred"),
    [
        ("MeanSquaredError", {}, CHANCES, SCORES),
        ("SparseCategoricalCrossentropy", {}, LABELS, CHANCES),
        ("SparseCategoricalCrossentropy", {"from_logits": True}, LABELS[..., None], SCORES),
        ("SparseCategoricalCrossentropy", {"from_logits": True, "ignore_class": 1}, LABELS, SCORES),
    ],
)
def test_losses_and_their_gradients(name, settings, y_true, y_pred, reduction):
    def run(lib, losses):
        x = lib.Variable(y_pred.astype(np.float32))
        with lib.GradientTape() as tape:
            loss = getattr(losses, name)(reduction=reduction, **settings)(y_true, x)
        return loss.numpy(), tape.gradient(loss, x).numpy()

    for found, expected in zip(run(mg, mg.losses), run(tf, keras.losses)):
        assert_allclose(found, expected, rtol=1e-5, atol=1e-6, strict=True)
