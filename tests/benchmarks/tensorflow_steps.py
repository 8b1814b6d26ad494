"""A step of one Keras program, through `minigrad.tensorflow` and on eager TensorFlow."""

from importlib.util import find_spec

import numpy as np

import minigrad.tensorflow
from tests.benchmarks.engines import check_losses_agree
from tests.benchmarks.timing import duration, header, race, row


def mlp(*widths):
    return lambda layers: [*(layers.Dense(n, "relu") for n in widths), layers.Dense(10)]


def embedding(layers):
    return [layers.Embedding(1000, 16), layers.Flatten(), *mlp(64)(layers)]


def cnn(layers):
    return [
        layers.Conv2D(8, 3, activation="relu"),
        layers.MaxPool2D(),
        layers.Flatten(),
        *mlp()(layers),
    ]


MODELS = {  # the layers, the shape of a batch, and the optimizer
    "MLP 64-32-10, batch 32, SGD": (mlp(32), (32, 64), "SGD"),
    "Embedding 1000×16 and MLP, batch 32, Adam": (embedding, (32, 3), "Adam"),
    "CNN on 8×8 images, batch 32, Adam": (cnn, (32, 8, 8, 1), "Adam"),
    "MLP 784-256-10, batch 128, Adam": (mlp(256), (128, 784), "Adam"),
}


def step_of(tf, layers, shape, kind):
    rng, model = np.random.default_rng(0), tf.keras.Sequential(layers(tf.keras.layers))
    x = tf.constant(rng.random(shape) * (1000 if layers is embedding else 1), tf.float32)
    labels = tf.constant(rng.integers(10, size=shape[0]))
    model(x)
    model.set_weights([rng.normal(size=w.shape) / 20 for w in model.get_weights()])
    optimizer = getattr(tf.keras.optimizers, kind)()
    loss_of = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)

    def step():
        with tf.GradientTape() as tape:
            loss = loss_of(labels, model(x, training=True))
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables))
        return loss.numpy()

    return step


def report(wanted, seconds):
    if not find_spec("tensorflow"):
        return
    import tensorflow

    tensorflow.config.threading.set_intra_op_parallelism_threads(1)
    tensorflow.config.threading.set_inter_op_parallelism_threads(1)
    header("Keras model", "minigrad.tensorflow", "TensorFlow, eager", "× TensorFlow")
    for name in filter(wanted, MODELS):
        steps = {
            tf.__name__: step_of(tf, *MODELS[name]) for tf in (minigrad.tensorflow, tensorflow)
        }
        check_losses_agree(steps)
        ours, theirs = race(steps, seconds).values()
        row(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}")
