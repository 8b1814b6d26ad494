"""What docs/frameworks.md and docs/questions.md say about TensorFlow and Keras, beside minigrad."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad as mg
from tests.peers.claims import ERROR, NAN, UPDATES, check, claim

tf = pytest.importorskip("tensorflow")
keras = pytest.importorskip("keras")
CLAIMS = []


def optimizers(lib):
    return keras.optimizers if lib is tf else mg.optim


def losses(lib):
    return keras.losses if lib is tf else mg.losses


def gradient(lib, f, at, then=lambda x, y: y):
    x = lib.Variable(at)
    with np.errstate(divide="ignore"), lib.GradientTape() as tape:
        y = f(x)
    found = tape.gradient(then(x, y), x)
    return None if found is None else lib.convert_to_tensor(found).numpy()


# Values and gradients.


@claim(CLAIMS, theirs=4, ours=8)
def bytes_in_a_python_float(lib):
    return lib.constant(1.0).numpy().itemsize


@claim(CLAIMS, theirs=None, ours=6)
def gradient_at_an_integer(lib):
    return gradient(lib, lambda x: x * x, 3)


@claim(CLAIMS, theirs=6, ours=6)
def assigned_after_forward(lib):
    return gradient(lib, lambda x: x * x, 3.0, lambda x, y: (x.assign(10.0), y)[1])


@claim(CLAIMS, theirs=[0, 0, 1], ours=[1, 0, 0])
def index_changed_after_forward(lib):
    # TensorFlow shares an array's memory only if it starts on a 64-byte boundary.
    room = np.zeros(8, np.int64)
    index = room[-room.ctypes.data % 64 // 8 :][:1]
    return gradient(
        lib, lambda x: lib.gather(x, index), [1.0, 2, 3], lambda x, y: (index.fill(2), y)[1]
    )


@claim(CLAIMS, theirs=3, ours=ERROR)
def asarray_while_recorded(lib):
    return gradient(lib, lambda x: x * np.asarray(x), 3.0)


@claim(CLAIMS, theirs=NAN, ours=1)
def untaken_branch(lib):
    log = tf.math.log if lib is tf else mg.log
    return gradient(lib, lambda x: lib.where(x > 0, log(x), x), 0.0)


@claim(CLAIMS, theirs=NAN, ours=0)
def power_zero_at_zero(lib):
    return gradient(lib, lambda x: x**0, 0.0)


@claim(CLAIMS, theirs=[NAN] * 3, ours=[0] * 3)
def std_of_equal_numbers(lib):
    return gradient(lib, tf.math.reduce_std if lib is tf else np.std, [2.0, 2, 2])


@claim(CLAIMS, theirs=[1, 0], ours=[0.5, 0.5])
def maximum_in_a_tie(lib):
    return gradient(lib, lambda x: lib.maximum(x[0], x[1]), [2.0, 2])


def twice(lib, persistent):
    x = lib.Variable(3.0)
    with lib.GradientTape(persistent=persistent) as tape:
        y = x * x
    return [tape.gradient(y, x).numpy() for _ in range(2)]


@claim(CLAIMS, theirs=RuntimeError, ours=ERROR)
def a_second_pass(lib):
    return twice(lib, persistent=False)


@claim(CLAIMS, theirs=[6, 6], ours=[6, 6])
def a_persistent_tape_stores_no_gradient(lib):
    return twice(lib, persistent=True)


@claim(CLAIMS, theirs=None, ours=ERROR)
def scaled_after_the_block(lib):
    return gradient(lib, lambda x: x * x, 3.0, lambda x, y: y / 2)


@claim(CLAIMS, theirs=None, ours=ERROR)
def computed_before_the_block(lib):
    x = lib.Variable(3.0)
    y = x * x
    with lib.GradientTape() as tape:
        return tape.gradient(y, x)


@claim(CLAIMS, theirs=6, ours=6)
def gradient_called_inside_the_block(lib):
    x = lib.Variable(3.0)
    with lib.GradientTape() as tape:
        return tape.gradient(x * x, x).numpy()


# Updates, losses and models.


def updated(lib, update, **settings):
    ws = [lib.Variable(1.0), lib.Variable(1.0)]
    update(optimizers(lib).SGD(0.1, **settings), lib.constant(1.0), ws)
    return [w.numpy() for w in ws]


@claim(CLAIMS, theirs=False, ours=True)
def there_is_a_zero_grad(lib):
    return hasattr(optimizers(lib).SGD(), "zero_grad")


@claim(CLAIMS, theirs=[0.8, 0.9], ours=[0.8, 0.9])
def accumulation_steps_take_the_mean(lib):
    def update(optimizer, g, ws):
        optimizer.apply([g, g], ws)
        optimizer.apply([3 * g, g], ws)

    return updated(lib, update, gradient_accumulation_steps=2)


@claim(CLAIMS, theirs=ValueError, ours=ERROR)
def apply_before_build(lib):
    return updated(lib, lambda optimizer, g, ws: optimizer.apply([g, g]))


@claim(CLAIMS, theirs=[0.9, 0.8], ours=[0.9, 0.8])
def apply_after_build(lib):
    return updated(lib, lambda optimizer, g, ws: (optimizer.build(ws), optimizer.apply([g, 2 * g])))


@claim(CLAIMS, theirs=[0.8, 0.7], ours=[0.8, 0.7])
def apply_gradients_calls_apply_and_builds(lib):
    def update(optimizer, g, ws):
        apply, calls = optimizer.apply, []
        optimizer.apply = lambda *lists, **more: (calls.append(lists), apply(*lists, **more))
        optimizer.apply_gradients(zip([g, g], ws))
        ((grads, variables),) = calls
        assert list(map(id, [*grads, *variables])) == list(map(id, [g, g, *ws]))
        apply([g, 2 * g])

    return updated(lib, update)


@claim(CLAIMS, theirs=ValueError, ours=ERROR)
def every_gradient_is_none(lib):
    return updated(lib, lambda optimizer, g, ws: optimizer.apply([None, None], ws))


@claim(CLAIMS, theirs=[0.8, 1], ours=ERROR)
def a_variable_listed_twice(lib):
    return updated(lib, lambda optimizer, g, ws: optimizer.apply([g, g], [ws[0], ws[0]]))


@claim(CLAIMS, theirs=[0.9, 1], ours=ERROR)
def fewer_gradients_than_variables(lib):
    return updated(lib, lambda optimizer, g, ws: optimizer.apply_gradients(zip([g], ws)))


@claim(CLAIMS, theirs=0, ours=ERROR)
def a_column_against_a_vector(lib):
    return losses(lib).MeanSquaredError()(np.array([1.0, 2]), np.array([[1.0], [2]]))


@claim(CLAIMS, theirs=0.69315, ours=ERROR)  # from logits, the loss is 0.34901
def scores_taken_for_probabilities(lib):
    return losses(lib).SparseCategoricalCrossentropy()(np.array([0]), np.array([[2.0, 1, -1]]))


@claim(CLAIMS, theirs=0, ours=0)
def every_label_ignored(lib):
    loss = losses(lib).SparseCategoricalCrossentropy(from_logits=True, ignore_class=0)
    return loss(np.array([0]), np.array([[2.0, 1]])).numpy()


@claim(CLAIMS, theirs=[True, False], ours=[False, False])
def dropout_is_off_with_no_mode_and_with_training(lib):
    layer, x = (keras.layers if lib is tf else mg.nn).Dropout(0.5), lib.ones((1, 9))
    return [(out.numpy() == 1).all() for out in (layer(x), layer(x, training=True))]


# Sparse gradients.


def looked_up(lib, ids):
    table = lib.Variable([[1.0], [1.0]])
    with lib.GradientTape() as tape:
        loss = lib.reduce_sum(lib.gather(table, ids))
    return tape.gradient(loss, table), table


def rows_after(lib, kind, ids, densify=False, **settings):
    g, table = looked_up(lib, ids)
    optimizer = getattr(optimizers(lib), kind)(0.1, **settings)
    optimizer.apply([lib.convert_to_tensor(g) if densify else g], [table])
    return table.numpy().ravel()


@claim(CLAIMS, theirs=True, ours=True)
def an_embedding_is_sparse(lib):
    layer = (keras.layers if lib is tf else mg.nn).Embedding(2, 1)
    with lib.GradientTape() as tape:
        rows = layer(lib.constant([0]))
    return isinstance(tape.gradient(rows, layer.trainable_variables)[0], lib.IndexedSlices)


@claim(CLAIMS, theirs=TypeError, ours=True)
def a_sum_is_sparse(lib):
    g, _ = looked_up(lib, [0])
    return isinstance(g + g, lib.IndexedSlices)


@claim(CLAIMS, theirs=TypeError, ours=True)
def a_half_is_sparse(lib):
    return isinstance(looked_up(lib, [0])[0] / 2, lib.IndexedSlices)


@claim(CLAIMS, theirs=[[0.5], [1]], ours=[[0.5], [1]])
def the_scatter_nd_workaround(lib):
    g, _ = looked_up(lib, [1, 0, 1])
    return (lib.scatter_nd(lib.expand_dims(g.indices, 1), g.values, g.dense_shape) / 2).numpy()


@claim(CLAIMS, theirs=[0.8, 0.9], ours=[0.9, 0.9])
def adam_on_a_repeated_row_sparse_then_dense(lib):
    return [rows_after(lib, "Adam", [0] * 4, densify)[0] for densify in (False, True)]


@claim(CLAIMS, theirs=[0.8, 0.9], ours=[0.9, 0.9])
def clipping_a_repeated_row_sparse_then_dense(lib):
    return [rows_after(lib, "SGD", [0] * 4, dense, global_clipnorm=1)[0] for dense in (False, True)]


@claim(CLAIMS, theirs=[0.89, 0.99], ours=[0.89, 0.99])
def sparse_weight_decay(lib):
    return rows_after(lib, "SGD", [0], weight_decay=0.1)


@claim(CLAIMS, theirs=tf.errors.InvalidArgumentError, ours=[1, 0.9])
def row_minus_one(lib):
    return rows_after(lib, "SGD", [-1])


# Defaults, and the same name with another meaning.


@claim(CLAIMS, theirs=[0.01, 1e-7, 0.004], ours=[0.001, 1e-8, 0.01])
def default_rate_epsilon_and_decay(lib):
    kinds = optimizers(lib)
    epsilon = kinds.Adam().eps if lib is mg else kinds.Adam().epsilon
    return [float(kinds.SGD().learning_rate), epsilon, kinds.AdamW().weight_decay]


@claim(CLAIMS, theirs=15, ours=0)
def rounding_of_the_rate_in_the_tenth_place(lib):
    w = lib.Variable(np.float64(1))
    optimizers(lib).SGD(0.1).apply([lib.constant(np.float64(1))], [w])
    return round((0.9 - w.numpy()) * 1e10)


@claim(CLAIMS, theirs=[4, 3, 2, 3, 4, 2], ours=[4, 3, 2, 3, 4, 2])
def transpose_reverses_or_reorders(lib):
    x = lib.ones((2, 3, 4))
    return [*lib.transpose(x).shape, *lib.transpose(x, (1, 2, 0)).shape]


@claim(CLAIMS, theirs=[2, 1, 3], ours=[2, 1, 3])
def size_variance_and_max(lib):
    x = lib.constant([1.0, 3.0])
    size, variance = (tf.size(x), tf.math.reduce_variance(x)) if lib is tf else (x.size, x.var())
    return [int(size), float(variance), float(lib.reduce_max(x, axis=0))]


@pytest.mark.parametrize("row", CLAIMS, ids=lambda row: row.run.__name__)
def test_claim(row):
    check(row, tf)


def test_a_dense_weight_is_in_by_out():
    layer = keras.layers.Dense(3)
    layer.build((None, 2))
    assert layer.kernel.shape == (2, 3)


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
@pytest.mark.parametrize(("kind", "settings", "steps", "_", "expected"), UPDATES)
def test_numbers_that_differ_in_keras(kind, settings, steps, _, expected):
    ws = [keras.Variable(1.0), keras.Variable(1.0)]
    settings = {"epsilon" if name == "eps" else name: v for name, v in settings.items()}
    optimizer = getattr(keras.optimizers, kind)(**settings)
    for rate, g in steps:
        optimizer.learning_rate = rate
        optimizer.apply([g and tf.constant(g), tf.constant(1.0)], ws)
    assert_allclose(ws[0].numpy(), expected, atol=1e-5)
