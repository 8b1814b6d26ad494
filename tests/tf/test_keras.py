"""Layers, models and optimizers, beside Keras's."""

import numpy as np
import pytest

from tests.tf.comparing import ARRAYS, agree, real

IMAGES, ROWS = ARRAYS["images"], ARRAYS["x"]
LAYERS = [
    (ROWS, lambda keras: keras.layers.Dense(4)),
    (IMAGES, lambda keras: keras.layers.Dense(2, "tanh", False, dtype="float64")),
    (ROWS.astype(int), lambda keras: keras.layers.Dense(units=2, activation="softmax")),
    (np.array([[1, 3, 1], [0, 1, 2]], np.int32), lambda keras: keras.layers.Embedding(5, 2)),
    (np.array([1.0, 2.0]), lambda keras: keras.layers.Embedding(5, 2)),
    (IMAGES, lambda keras: keras.layers.Conv2D(2, (3, 2), activation="relu")),
    (IMAGES, lambda keras: keras.layers.Conv2D(2, 4, 2, "same", use_bias=False)),
    (IMAGES, lambda keras: keras.layers.MaxPooling2D()),
    (IMAGES, lambda keras: keras.layers.MaxPool2D(3, 2, padding="same")),
    (IMAGES, lambda keras: keras.layers.AveragePooling2D((2, 3))),
    (IMAGES, lambda keras: keras.layers.AvgPool2D(2, padding="same")),
    (IMAGES, lambda keras: keras.layers.GlobalAveragePooling2D()),
    (IMAGES, lambda keras: keras.layers.Flatten()),
    (ROWS, lambda keras: keras.layers.ReLU()),
    (ROWS, lambda keras: keras.layers.Activation(keras.activations.gelu)),
    (ROWS, lambda keras: keras.layers.Dropout(0.0)),
    (IMAGES, lambda keras: keras.layers.LayerNormalization()),
    (IMAGES, lambda keras: keras.layers.BatchNormalization()),
    (ROWS, lambda keras: keras.layers.BatchNormalization(momentum=0.5, epsilon=0.1)),
    (ROWS, lambda keras: keras.layers.BatchNormalization(trainable=False)),
]


def set_weights(model):
    draw = np.random.default_rng(0).uniform
    model.set_weights([draw(0.1, 1, w.shape) for w in model.get_weights()])


@pytest.mark.parametrize(("data", "make"), LAYERS)
def test_a_layer(data, make):
    def program(tf):
        layer, x = make(tf.keras), tf.constant(data)
        layer(data)
        fixed = [(w.name, w.trainable, w.shape) for w in layer.weights], layer.get_weights()[1:]
        set_weights(layer)
        sources = [x, *layer.trainable_variables]
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as tape:
                tape.watch(x)
                out = layer(x, training=True)
                loss = tf.sin(out)
            gradients = tape.gradient(loss, sources)
            squares = [tf.square(g) for g in gradients if g is not None]
        second = [
            tf.convert_to_tensor(g) for g in outer.gradient(squares, sources) if g is not None
        ]
        return fixed, out, gradients, second, layer.get_weights(), layer(x), layer.count_params()

    agree(program)


def subclasses(tf):
    keras, heard = tf.keras, []

    class Scale(keras.layers.Layer):
        def build(self, input_shape):
            heard.append(input_shape)
            self.calls = self.add_weight(shape=(), initializer="zeros", trainable=False)
            self.w = self.add_weight(shape=input_shape[-1:], initializer="ones", name="w")

        def call(self, x, training=False):
            heard.append(training)
            return x * self.w

    class Net(keras.Model):
        def __init__(self):
            super().__init__(name="net")
            self.z, self.a = keras.layers.Dense(2), [Scale(), keras.layers.BatchNormalization()]
            self.drop, self.own = keras.layers.Dropout(0.0), self.add_weight((1,), "ones")

        def call(self, inputs):
            return self.drop(self.a[1](self.a[0](self.z(inputs)))) * self.own

    model = Net()
    before = model.built, len(model.weights)
    model(ROWS)
    set_weights(model)
    shape, heard[:] = heard[0][1:], []
    outs = [model(ROWS, training=True), model(inputs=ROWS), model.predict(ROWS, verbose=0)]
    lists = [model.variables, model.trainable_weights, model.non_trainable_weights]
    model.a[0].trainable = False
    counts = [len(model.trainable_variables), len(model.non_trainable_variables)]
    for model.trainable in (True, False, True):
        counts.append(len(model.trainable_variables))
    counts += [len(model.layers), model.built, model.name]
    kinds = isinstance(model, keras.Layer), isinstance(model.own, keras.Variable), model.dtype
    return before, list(shape), heard[:2], outs, lists, counts, kinds


def sequentials(tf):
    keras = tf.keras
    model = keras.Sequential([keras.Input((5, 6, 3)), keras.layers.Conv2D(2, 3)])
    model.add(keras.layers.Flatten())
    model.add(keras.layers.Dropout(0.5))
    model.add(keras.layers.Dense(2))
    set_weights(model)
    old = keras.models.Sequential([keras.layers.Dense(2, input_shape=(3,))])
    late = keras.Sequential([keras.layers.Embedding(4, 2), keras.layers.Dense(1)])
    unbuilt = len(late.weights)
    late.build((None, 7))
    shapes = [[w.shape for w in each.weights] for each in (model, old, late)]
    return model(IMAGES), shapes, unbuilt, len(model.layers), model.layers[-1].kernel


def own_loss_and_metric(tf):
    class Quartic(tf.keras.losses.Loss):
        def call(self, y_true, y_pred):
            return tf.reduce_mean((y_true - y_pred) ** 4, axis=-1)

    mean = tf.keras.metrics.Mean("m")
    mean.update_state(9.0)
    mean.reset_state()
    mean.update_state([1, 2, 3])
    mean.update_state(6.0)
    return Quartic()(ROWS, ROWS / 2), Quartic(reduction="sum").reduction, mean.result(), mean.name


@pytest.mark.parametrize("program", [subclasses, sequentials, own_loss_and_metric])
def test_a_program(program):
    agree(program)


def test_keras_and_tf_module_do_not_track_each_others_weights():
    """Which is why minigrad refuses to list those of either."""
    tf = real()
    layer, module = tf.keras.layers.Layer(), tf.Module()
    layer.w, module.layer = tf.Variable(1.0), tf.keras.layers.Dense(1)
    module.layer(ROWS)
    assert (layer.trainable_variables, module.trainable_variables) == ([], ())


OPTIMIZERS = [
    lambda keras: keras.optimizers.SGD(),
    lambda keras: keras.optimizers.SGD(0.1, 0.9, weight_decay=0.1),
    lambda keras: keras.optimizers.SGD(0.1, momentum=0.9, nesterov=True, clipvalue=0.5),
    lambda keras: keras.optimizers.SGD(0.1, clipnorm=1.0),
    lambda keras: keras.optimizers.SGD(0.1, global_clipnorm=1.0),
    lambda keras: keras.optimizers.SGD(0.1, gradient_accumulation_steps=2),
    lambda keras: keras.optimizers.Adam(),
    lambda keras: keras.optimizers.Adam(0.1, 0.5, 0.6, 0.01, True, name="a"),
    lambda keras: keras.optimizers.Adam(0.1, gradient_accumulation_steps=2, weight_decay=0.1),
    lambda keras: keras.optimizers.AdamW(0.1),
    lambda keras: keras.optimizers.AdamW(0.1, 0.5, beta_1=0.5),
    lambda keras: keras.optimizers.RMSprop(),
    lambda keras: keras.optimizers.RMSprop(0.1, 0.95, 0.5, 0.1, centered=True),
    lambda keras: keras.optimizers.Adagrad(),
    lambda keras: keras.optimizers.Adagrad(learning_rate=0.1, initial_accumulator_value=1.0),
]


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
@pytest.mark.parametrize("make", OPTIMIZERS)
def test_an_optimizer(make):
    """With repeated rows, a tiny gradient, one that comes late, and a change of rate."""

    def program(tf):
        starts = [ROWS.T, 0.0, [0.0, 0.0]]
        weights = table, tiny, late = [tf.Variable(x, dtype=tf.float32) for x in starts]
        optimizer = make(tf.keras)
        optimizer.build(weights)
        for step in range(6):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.gather(table, [step % 3, 1, 1]) ** 2) + 1e-6 * tiny
                loss += tf.reduce_sum(tf.exp(late)) if step > 1 else 0
            gradients = tape.gradient(loss, weights)
            if step % 2:
                optimizer.apply(gradients)
            else:
                optimizer.apply_gradients(zip(gradients, weights))
            if step == 3:
                optimizer.learning_rate.assign(optimizer.learning_rate / 2)
        clips = optimizer.clipnorm, optimizer.clipvalue, optimizer.global_clipnorm
        counts = optimizer.iterations.numpy(), optimizer.gradient_accumulation_steps
        return table - ROWS.T, tiny, late, optimizer.learning_rate, clips, counts

    agree(program)


def test_adams_settings():
    def program(tf):
        adam = tf.keras.optimizers.Adam(weight_decay=0.5)
        adam.learning_rate = 0.5
        settings = adam.beta_1, adam.beta_2, adam.epsilon, adam.amsgrad, adam.weight_decay
        return settings, float(adam.learning_rate)

    agree(program)
