"""The four of the five questions that are asked of TensorFlow."""

import keras
import numpy as np
import tensorflow as tf

X = np.random.default_rng(0).normal(size=(12, 3))
BATCHES = [(X[i : i + 4], np.arange(4) % 2) for i in (0, 4, 8)]
loss_object = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def new_model():
    model = keras.Sequential([keras.Input(shape=(3,)), keras.layers.Dense(2)])
    model.set_weights([X[:3, :2], np.zeros(2)])
    return model


def gradients_of(model, x, y):
    with tf.GradientTape() as tape:
        logits = model(x, training=True)
        loss_value = loss_object(y_true=y, y_pred=logits)
    return tape.gradient(loss_value, model.trainable_weights)


print("Where is zero_grad() in Keras?")
model, optimizer = new_model(), keras.optimizers.SGD(learning_rate=0.1)
print(hasattr(optimizer, "zero_grad"))
sums = [tf.Variable(tf.zeros_like(v), trainable=False) for v in model.trainable_variables]
for x, y in BATCHES:
    for total, grad in zip(sums, gradients_of(model, x, y)):
        total.assign_add(grad)
optimizer.apply_gradients(zip([total / 3 for total in sums], model.trainable_variables))
print(model.get_weights())

model, optimizer = new_model(), keras.optimizers.SGD(0.1, gradient_accumulation_steps=3)
for x, y in BATCHES:
    optimizer.apply_gradients(zip(gradients_of(model, x, y), model.trainable_variables))
print(model.get_weights())

print("How do I apply gradients myself?")
model, optimizer = new_model(), tf.optimizers.Adam()
with tf.GradientTape() as tape:
    loss = loss_object(BATCHES[0][1], model(BATCHES[0][0]))
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))
print(model.get_weights())

print("Why does accumulation break with gather?")
table, total = tf.Variable([[1.0], [2.0], [3.0], [4.0]]), None
for ids in ([0, 2], [2, 2], [3, 0]):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.gather(table, ids)))
    g = tape.gradient(loss, table)
    try:
        g / 3
    except TypeError:
        print("no division", g.indices, g.dense_shape)
    if type(g) == tf.IndexedSlices:  # noqa: E721
        g = tf.scatter_nd(tf.expand_dims(g.indices, 1), g.values, g.dense_shape)
    if total is None:
        total = g / 3
    else:
        total += g / 3
print(total)

print("Why does apply(grads) fail?")
model, optimizer = new_model(), keras.optimizers.SGD(learning_rate=0.1)
grads = gradients_of(model, *BATCHES[0])
try:
    optimizer.apply(grads)
except ValueError:
    print("not built")
optimizer.apply(*zip(*zip(grads, model.trainable_weights)))
optimizer.apply(grads)
print(model.get_weights())
