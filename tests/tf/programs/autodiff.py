"""A first lesson on tapes: what is watched, what comes back, and when it is None."""

import numpy as np
import tensorflow as tf

height = tf.Variable(2.5)
with tf.GradientTape() as tape:
    volume = 4 * height**3
print(tape.gradient(volume, height))

kernel = tf.Variable(np.arange(6).reshape(3, 2) / 10, dtype=tf.float32, name="kernel")
shift = tf.Variable(tf.ones(2), name="shift")
features = [[0.5, -1.0, 2.0]]
with tf.GradientTape(persistent=True) as tape:
    scores = features @ kernel + shift
    loss = tf.reduce_mean(scores**2)
by_name = tape.gradient(loss, {"kernel": kernel, "shift": shift})
print(by_name["kernel"].shape, by_name["shift"].numpy(), tape.gradient(loss, scores).numpy())
print([variable.name for variable in tape.watched_variables()])
del tape

layer = tf.keras.layers.Dense(2, activation="relu", kernel_initializer="ones")
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(layer(tf.constant(features)) ** 2)
for variable, g in zip(layer.trainable_variables, tape.gradient(loss, layer.trainable_variables)):
    print(f"{variable.name}, shape: {g.shape}, sum: {tf.reduce_sum(g):.3f}")

trained, frozen = tf.Variable(1.0), tf.Variable(2.0, trainable=False)
computed, fixed = tf.Variable(3.0) + 1.0, tf.constant(4.0)
with tf.GradientTape() as tape:
    total = trained**2 + frozen**2 + computed**2 + fixed**2
print(tape.gradient(total, [trained, frozen, computed, fixed]))

with tf.GradientTape(watch_accessed_variables=False) as tape:
    tape.watch(shift)
    total = tf.reduce_sum(tf.nn.softplus(shift) * tf.math.sin(trained))
print(tape.gradient(total, [trained, shift]))

grid = tf.linspace(-2.0, 2.0, 5)
with tf.GradientTape() as tape:
    tape.watch(grid)
    curve = tf.nn.sigmoid(grid)
print(tape.gradient(curve, grid).numpy())

for switch in (tf.constant(1.0), tf.constant(-1.0)):
    with tf.GradientTape() as tape:
        result = trained * 3 if switch > 0.0 else height**2
    print(tape.gradient(result, [trained, height]))

count = tf.constant(7)
with tf.GradientTape() as tape:
    tape.watch(count)
    square = count * count
print(tape.gradient(square, count))

running = tf.Variable(0.0)
with tf.GradientTape() as tape:
    running.assign_add(height)
    square = running**2
print(tape.gradient(square, height, unconnected_gradients=tf.UnconnectedGradients.ZERO))
