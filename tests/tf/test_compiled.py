"""`mg.compile` stands in for a function of TensorFlow's tensors."""

import numpy as np
import pytest

import minigrad as mg
import minigrad.tensorflow as tf
from minigrad.tensorflow import keras
from tests.tf import cases
from tests.tf.comparing import ARRAYS, assert_same, described, names

layers = keras.layers
MODELS = {
    "dense": lambda: [layers.Flatten(), layers.Dense(4, "relu"), layers.LayerNormalization()],
    "embedding": lambda: [layers.Embedding(5, 2), layers.Flatten(), layers.Dropout(0.5)],
    "images": lambda: [
        layers.Conv2D(2, 2, padding="same"),
        layers.BatchNormalization(),
        layers.MaxPool2D(),
        layers.Flatten(),
    ],
}


def trained(make, wrap):
    tf.random.set_seed(0)
    rng, model = np.random.default_rng(0), keras.Sequential([*make(), layers.Dense(3, "softmax")])
    model.build((None, 4, 4, 1))
    optimizer, loss_fn = keras.optimizers.SGD(0.1), keras.losses.SparseCategoricalCrossentropy()
    loss_of, losses = wrap(lambda x, y: loss_fn(y, model(x, training=True))), []
    for _ in range(5):
        with tf.GradientTape() as tape:
            losses.append(
                loss_of(5 * rng.random((6, 4, 4, 1)), tf.constant(rng.integers(3, size=6)))
            )
        gradients = tape.gradient(losses[-1], model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables))
    return described(tf, [losses, gradients, model.weights]), loss_of


@pytest.mark.parametrize("name", MODELS)
def test_a_keras_model_trains_the_same(name):
    found, compiled = trained(MODELS[name], mg.compile)
    assert_same(found, trained(MODELS[name], lambda f: f)[0])
    assert "eager" not in compiled.why and "kernel" in compiled.source


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "typed", [x for x in cases.FUNCTIONS if "v." not in x and ".assign" not in x]
)
def test_no_function_goes_stale(typed):
    """The third call, on other numbers, is the first that does not run the function itself."""
    scope = names(tf)
    function = eval(f"lambda {', '.join(ARRAYS)}, ids: ({typed})", scope)
    compiled = mg.compile(function)
    for call in range(3):
        given = [scope[name][::-1] / 2 if call == 2 else scope[name] + 0 for name in ARRAYS]
        given.append(tf.constant([1, 0] if call == 2 else [2, 0]))
        results = []
        for each in (function, compiled):
            with tf.GradientTape() as tape:
                tape.watch(given)
                result = each(*given)
            parts = [x for x in flat(result) if isinstance(x, tf.Tensor)]
            results.append(described(tf, [result, tape.gradient(parts, given) if parts else None]))
        assert_same(*results)


def flat(result):
    return [x for part in result for x in flat(part)] if type(result) in (list, tuple) else [result]
