"""The streams differ, so compare dtypes, shapes and distributions."""

import numpy as np
import pytest

from tests.tf.comparing import ours, real

SHAPE = (3, 3, 40, 100)
DRAWS = [
    lambda tf: tf.random.normal(SHAPE),
    lambda tf: tf.random.normal(SHAPE, 5, stddev=2, dtype=tf.float64),
    lambda tf: tf.random.truncated_normal(SHAPE, 1.0, 0.1),
    lambda tf: tf.random.uniform(SHAPE),
    lambda tf: tf.random.uniform(SHAPE, -1, 3),
    lambda tf: tf.random.uniform(SHAPE, maxval=4, dtype=tf.int32),
    lambda tf: tf.nn.dropout(tf.ones(SHAPE), 0.25),
    lambda tf: tf.keras.layers.Dropout(0.25)(tf.ones(SHAPE), training=True),
    lambda tf: tf.keras.initializers.RandomNormal()(SHAPE),
    lambda tf: tf.keras.initializers.RandomUniform()(SHAPE),
    lambda tf: tf.keras.initializers.GlorotUniform()(SHAPE),
    lambda tf: tf.keras.initializers.GlorotNormal()((30000,)),
    lambda tf: tf.keras.initializers.HeUniform()((300, 100)),
    lambda tf: tf.keras.initializers.HeNormal()(SHAPE),
    lambda tf: first_weight(tf.keras.layers.Dense(100), (1, 300)),
    lambda tf: first_weight(tf.keras.layers.Dense(99, kernel_initializer="he_normal"), (1, 300)),
    lambda tf: first_weight(tf.keras.layers.Conv2D(100, 3), (1, 3, 3, 40)),
    lambda tf: first_weight(tf.keras.layers.Embedding(300, 100), (1,)),
    lambda tf: tf.keras.layers.Layer().add_weight(shape=(300, 100)),
]


def first_weight(layer, shape):
    layer(np.zeros(shape))
    return layer.weights[0]


@pytest.mark.parametrize("draw", DRAWS)
def test_the_distribution_is_theirs(draw):
    real().keras.utils.set_random_seed(0)
    mine, theirs = (draw(tf).numpy() for tf in (ours, real()))
    assert (mine.dtype, mine.shape) == (theirs.dtype, theirs.shape)
    facts = [[x.mean(), x.std(), *np.quantile(x, [0.01, 0.1, 0.9, 0.99])] for x in (mine, theirs)]
    np.testing.assert_allclose(*facts, atol=0.08 * theirs.std(), rtol=0)
    assert mine.std() == pytest.approx(theirs.std(), rel=0.02)


@pytest.mark.parametrize("library", [lambda: ours, real])
def test_a_seed_repeats_and_a_shuffle_keeps_rows_together(library):
    tf, draws = library(), []
    for _ in range(2):
        tf.random.set_seed(1)
        draws.append(tf.random.shuffle(tf.range(20)).numpy().tolist())
    assert draws[0] == draws[1] != sorted(draws[0]) == list(range(20))

    data = tf.data.Dataset.from_tensor_slices((np.arange(40), -np.arange(40))).shuffle(5, seed=1)
    first, second = (np.array(list(data.as_numpy_iterator())) for _ in range(2))
    assert sorted(first[:, 0]) == list(range(40)) and not first.sum(1).any()
    assert (first[:, 0] < np.arange(40) + 5).all() and (first != second).any()
