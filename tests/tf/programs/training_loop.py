"""Training loops written out: a line by hand, and a small classifier of images with Keras."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.layers import Conv2D, Dense, Flatten, MaxPooling2D

rng = np.random.default_rng(0)


class Line(tf.Module):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.slope, self.offset = tf.Variable(4.0), tf.Variable(0.0)

    def __call__(self, x):
        return self.slope * x + self.offset


line, xs = Line(), tf.cast(tf.linspace(-1, 1, 21), tf.float32)
ys = 2 * xs - 1 + rng.normal(size=21) / 10
for epoch in range(5):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(ys - line(xs)))
    for variable, g in zip(line.variables, tape.gradient(loss, line.variables)):
        variable.assign_sub(0.3 * g)
    print(f"Epoch {epoch}: slope {line.slope.numpy():1.3f}, loss {loss:2.5f}")


class Classifier(keras.Model):
    def __init__(self):
        super().__init__()
        self.conv, self.pool = Conv2D(3, 3, activation="relu"), MaxPooling2D()
        self.head = keras.Sequential([Flatten(), keras.layers.BatchNormalization(), Dense(2)])

    def call(self, x):
        return self.head(self.pool(self.conv(x)))


images = rng.normal(size=(44, 6, 6))
labels = (images[:, :3].sum((1, 2)) > 0).astype("uint8")
images = images[..., tf.newaxis].astype("float32")
train = tf.data.Dataset.from_tensor_slices((images[:36], labels[:36])).batch(8)

model = Classifier()
model(images[:1])
model.set_weights([w if w.ndim == 1 else rng.normal(size=w.shape) / 3 for w in model.get_weights()])
loss_fn = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
optimizer = keras.optimizers.Adam(learning_rate=0.01, epsilon=1e-3)
mean_loss, accuracy = keras.metrics.Mean(name="loss"), keras.metrics.SparseCategoricalAccuracy()


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        logits = model(x, training=True)
        loss = loss_fn(y, logits)
    grads = tape.gradient(loss, model.trainable_weights)
    optimizer.apply_gradients(zip(grads, model.trainable_weights))
    mean_loss(loss)
    accuracy.update_state(y, logits)
    return loss


for epoch in range(3):
    mean_loss.reset_state()
    accuracy.reset_state()
    for step, (x, y) in enumerate(train):
        value = train_step(x, y)
        if step % 4 == 0:
            print(f"step {step} of {len(train)}: {float(value):.4f}")
    print(f"Epoch {epoch + 1}, loss {mean_loss.result()}, accuracy {accuracy.result() * 100}")
print("held out:", loss_fn(labels[36:], model(images[36:], training=False)).numpy())
