"""Tapes, variables and modules, beside the real ones."""

import numpy as np
import pytest

import minigrad as mg
from tests.tf.comparing import agree, ours, real


def what_is_watched(tf):
    frozen, whole = tf.Variable(2.0, trainable=False), tf.Variable(3)
    a, b, c = tf.Variable(1.0, name="a"), tf.Variable(5.0), tf.constant(4.0)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(count := tf.constant(2))
        y = b * a * frozen * c * tf.cast(whole * count, tf.float32)
        with tape.stop_recording():
            z = a * a
        y += z
    zero = tape.gradient(y, c, unconnected_gradients=tf.UnconnectedGradients.ZERO)
    sources = {"a": a, "others": [frozen, whole, c, count]}
    return tape.gradient(y, sources), zero, [v.name for v in tape.watched_variables()[-2:]], whole


def resetting_and_seeding(tf):
    x = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        y = x * x
        tape.reset()
        y = y * x
    return tape.gradient(y, x, output_gradients=tf.constant([1.0, 10.0]))


def values_are_read_when_used(tf):
    x = tf.Variable([3.0, 1.0])
    with tf.GradientTape() as tape:
        seen = [tf.convert_to_tensor(x), x[:1], tf.reshape(x, [2, 1]), x.read_value()]
        y = x * x
        x.assign_add([7.0, 7.0])
        x[0].assign(0.5)
        y += x * x
    return seen, tape.gradient(y, x)


def jacobians(tf):
    x, w = tf.constant([[1.0, 2.0], [3.0, 0.5], [0.0, 1.0]]), tf.Variable([[0.1, 0.2], [0.3, 0.4]])
    with tf.GradientTape() as outer:
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = tf.tanh(x @ w)
        slope = tape.gradient(y, w)
    return tape.jacobian(y, w), tape.batch_jacobian(y, x), outer.jacobian(slope, w)


def custom_gradients(tf):
    @tf.custom_gradient
    def softplus(x):
        e = tf.exp(x)

        def gradient(upstream):
            with pytest.raises(AttributeError):
                upstream.sum()
            return upstream * (1 - 1 / (1 + e))

        return tf.math.log(1 + e), gradient

    x = tf.Variable([0.0, 2.0])
    with tf.GradientTape() as outer:
        with tf.GradientTape() as tape:
            y = softplus(x)
        slope = tape.gradient(y, x)
    return y, slope, outer.gradient(slope, x)


def sparse_gradients(tf):
    table = tf.Variable(np.arange(8.0).reshape(4, 2), dtype=tf.float32)
    with tf.GradientTape() as tape:
        loss = tf.gather(table, [3, 1, 3]) ** 2
    g = tape.gradient(loss, table)
    clipped = [tf.clip_by_global_norm([g], 1.0), tf.clip_by_value(g, 0, 5), tf.clip_by_norm(g, 2)]
    densely = [table - g, tf.square(g), tf.add_n([g, g]), g.shape, g.dtype == tf.float32]
    table.scatter_sub(g)
    return g, g.values, g.indices, g.dense_shape, clipped, densely, table.assign_sub(g)


def modules(tf):
    class Scale(tf.Module):
        def __init__(self, start, inner=None, name=None):
            super().__init__(name=name)
            self.inner, self.w = inner, tf.Variable(start)
            self.b = [tf.Variable(start + 1), tf.Variable(start + 2, trainable=False)]
            self.same = self.w

        def __call__(self, x):
            return self.w * (self.inner(x) if self.inner else x)

    model = Scale(1.0, Scale(5.0, Scale(9.0), "middle"))
    return model(2.0), model.variables, model.trainable_variables, model.name, model.inner.name


PROGRAMS = [what_is_watched, resetting_and_seeding, values_are_read_when_used, jacobians]


@pytest.mark.parametrize("program", [*PROGRAMS, custom_gradients, sparse_gradients, modules])
def test_it_agrees_with_tensorflow(program):
    agree(program)


def slope(tf, function, at):
    x = tf.Variable(at)
    with tf.GradientTape() as tape:
        y = function(tf, x)
    return tape.gradient(y, x).numpy()


@pytest.mark.parametrize(
    ("function", "at"),
    [
        (lambda tf, x: tf.where(x > 0, tf.math.log(x), x), 0.0),
        (lambda tf, x: x**0, 0.0),
        (lambda tf, x: tf.math.reduce_std(x), [1.0, 1.0]),
    ],
)
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_where_their_gradient_is_nan_and_ours_is_finite(function, at):
    assert np.isnan(slope(real(), function, at)).all()
    assert np.isfinite(slope(ours, function, at)).all()


@pytest.mark.parametrize("function", [lambda tf, x: 0 * tf.sqrt(x), lambda tf, x: (-2.0) ** x])
def test_where_their_gradient_is_zero_and_ours_is_a_reported_nan(function):
    assert slope(real(), function, 0.0) == 0
    with pytest.warns(mg.NaNGradientWarning):
        assert np.isnan(slope(ours, function, 0.0))
