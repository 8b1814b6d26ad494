"""A second lesson on tapes: pausing, custom gradients, higher orders and Jacobians."""

import tensorflow as tf

a, b = tf.Variable(1.5), tf.Variable(-2.0)
with tf.GradientTape() as tape:
    left = a**2
    with tape.stop_recording():
        right = b**2
    total = left * right + tf.stop_gradient(a)
print(tape.gradient(total, {"a": a, "b": b}))


@tf.custom_gradient
def with_short_gradient(value):
    def backward(upstream):
        return tf.clip_by_norm(upstream, 1.0)

    return value, backward


point = tf.Variable([3.0, 4.0])
with tf.GradientTape() as tape:
    out = with_short_gradient(point * point) * [3.0, 4.0]
print(tape.gradient(out, point))

with tf.GradientTape() as first, tf.GradientTape() as second:
    wave, ramp = tf.math.sin(a), tf.nn.sigmoid(b)
    both = tf.reduce_sum(wave + ramp)
print(first.gradient(both, a).numpy(), second.gradient(both, b).numpy())

with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        quartic = a * a * a * a
    slope = inner.gradient(quartic, a)
print(slope.numpy(), outer.gradient(slope, a).numpy())

batch = tf.reshape(tf.range(12, dtype=tf.float32), [4, 3]) / 10 - 0.5
start = tf.keras.initializers.Constant(0.3)
layer = tf.keras.layers.Dense(2, activation=tf.nn.elu, kernel_initializer=start)
with tf.GradientTape() as outer:
    with tf.GradientTape(watch_accessed_variables=False) as inner:
        inner.watch(batch)
        size = tf.norm(layer(batch))
    penalty = tf.norm(inner.gradient(size, batch) * batch)
print([g.numpy() for g in outer.gradient(penalty, layer.trainable_variables)])

with tf.GradientTape(persistent=True) as tape:
    tape.watch(batch)
    out = layer(batch)
whole = tape.jacobian(out, batch)
print(whole.shape, tf.einsum("bxby->bxy", whole).numpy()[0], tape.batch_jacobian(out, batch)[0])

with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        loss = tf.reduce_mean(layer(batch) ** 2)
    g = inner.gradient(loss, layer.kernel)
n = tf.reduce_prod(layer.kernel.shape)
hessian = tf.reshape(outer.jacobian(g, layer.kernel), [n, n])
newton = tf.linalg.solve(hessian + 0.1 * tf.eye(n), tf.reshape(g, [n, 1]))
layer.kernel.assign_sub(tf.reshape(newton, layer.kernel.shape))
print(layer.kernel.numpy())
