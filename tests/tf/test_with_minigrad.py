"""minigrad's pictures, guards and pickles, on TensorFlow's tensors."""

import copy
import pickle

import numpy as np
import pytest

import minigrad as mg
import minigrad.tensorflow as tf
from minigrad.errors import MinigradWarning
from minigrad.tensorflow import keras

IDS = tf.constant([[1, 1], [3, 0]])


def new_model():
    layers = keras.layers
    return keras.Sequential([layers.Embedding(5, 2), layers.Flatten(), layers.Dense(2, "tanh")])


def step(model, optimizer):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(model(IDS) ** 2)
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))
    return loss, tape, gradients


def test_pictures_use_the_learners_names():
    w, unused = tf.Variable(3.0), tf.Variable([1.0, 2.0], name="bias")
    with tf.GradientTape() as tape:
        y = tf.reduce_sum(w**2 * unused)
    assert mg.draw(y, tape).gradients["w"] == 18
    assert "∂y/∂bias = [9 9]" in str(mg.replay(y, tape))
    assert "tape.gradient(loss, w)" in str(mg.explain(w))


def test_a_keras_loop_can_be_seen(tmp_path):
    model, optimizer = new_model(), keras.optimizers.Adam()
    with mg.history() as loop:
        loss, tape, gradients = step(model, optimizer)
    assert "model.layers.0.embeddings" in str(loop) and "used rows 0, 1, 3" in str(loop)
    drawn = mg.draw(loss, tape).gradients["model.layers.2.bias"]
    np.testing.assert_allclose(drawn, gradients[2].numpy())
    pictures = {
        "a.html": loop,
        "b.html": mg.replay(loss, tape),
        "c.svg": mg.draw_rows(gradients[0]),
    }
    assert all(picture.save(tmp_path / name).stat().st_size for name, picture in pictures.items())


def test_a_sparse_gradient_that_is_still_recorded_can_be_merged():
    table = tf.Variable([[1.0], [2.0]])
    with tf.GradientTape(persistent=True) as tape:
        gradient = tape.gradient(tf.gather(table, [1, 0, 1]) ** 2, table)
        merged = gradient.coalesce().values
    assert merged.numpy().tolist() == [[2], [8]]
    assert tf.convert_to_tensor(tape.gradient(merged, table)).numpy().tolist() == [[2], [4]]


def test_a_warning_points_at_the_users_line():
    x = tf.Variable(0.0)
    with tf.GradientTape() as tape:
        y = tf.sqrt(x * x)
    with pytest.warns(mg.NaNGradientWarning) as caught:
        tape.gradient(y, x)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("leave", [np.mean, np.exp, np.asarray, float])
def test_numpy_may_not_take_a_tensor_off_the_tape(leave):
    with tf.GradientTape():
        y = tf.Variable(2.0) * 3
        assert np.argmax(y) == 0
        with pytest.raises(mg.MinigradError, match=r"(?s)'y'.*tf\.reduce_mean"):
            leave(y)
    assert leave(y) == leave(np.float32(6))


def test_a_rebound_variable_and_a_loss_from_outside_the_block_are_named():
    w = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        loss = w * w
    with pytest.raises(mg.MinigradError, match="after"):
        tape.gradient(loss / 2, w)
    w = w - 0.1 * tape.gradient(loss, w)
    with tf.GradientTape() as tape:
        loss = w * w
    with pytest.raises(mg.MinigradError, match="assign_sub"):
        tape.gradient(loss, w)


def test_a_gradient_that_was_cut_off_is_named_at_the_users_line():
    w, b, optimizer = tf.Variable(1.0), tf.Variable(2.0), keras.optimizers.SGD()
    with pytest.warns(MinigradWarning, match=r"reaches 'w'.*\.numpy\(\)") as caught:
        for _ in range(25):
            with tf.GradientTape() as tape:
                loss = b * (w * 2).numpy()
            optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b]))
    assert caught[0].filename == __file__


def test_a_layer_that_skips_its_parents_init_is_told_so():
    class Scale(keras.layers.Layer):
        def __init__(self):
            self.w = self.add_weight()

    with pytest.raises(mg.MinigradError, match=r"super\(\).__init__"):
        Scale()


def test_weights_that_would_go_untracked_are_refused():
    layer, module = keras.layers.Layer(), tf.Module()
    layer.w, module.layer = tf.Variable(1.0), keras.Sequential([keras.Input([1]), new_model()])
    for holder in (layer, module):
        with pytest.raises(mg.MinigradError, match="add_weight"):
            _ = holder.trainable_variables


def test_a_custom_gradient_may_not_capture_a_variable():
    w = tf.Variable(1.0)
    with pytest.raises(mg.MinigradError, match="as an argument"):
        tf.custom_gradient(lambda x: (x * w, lambda g: g))(1.0)


def test_weights_that_do_not_fit_change_nothing():
    model = new_model()
    model(IDS)
    before = model.get_weights()
    with pytest.raises(mg.MinigradError, match="get_weights"):
        model.set_weights([before[0] * 0, before[1].T, before[2]])
    np.testing.assert_equal(model.get_weights(), before)


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_training_as_the_original_does(twin):
    both = new_model(), keras.optimizers.Adam(0.1)
    step(*both)
    copies = twin(both)
    for _ in range(2):
        assert step(*both)[0] == step(*copies)[0]
    assert repr(twin(tf.Variable(1, name="n"))) == repr(tf.Variable(1, name="n"))
    assert twin(tf.Variable(1)).trainable


def test_the_engines_own_second_derivative_keeps_numpys_meanings():
    x = tf.Variable([1.0, -2.0])
    with mg.GradientTape() as outer:
        with mg.GradientTape() as inner:
            y = tf.reduce_max(tf.maximum(x, 0.0) ** 3)
        slope = inner.gradient(y, x)
    assert outer.gradient(slope, x).numpy().tolist() == [6, 0]


@pytest.mark.parametrize(
    "typed", ["mg.keras", "mg.math", "mg.optimizers", "mg.shape", "mg.optim.Adam(epsilon=0.1)"]
)
def test_minigrad_itself_names_the_namespace(typed):
    with pytest.raises(mg.MinigradError, match=r"minigrad\.tensorflow"):
        eval(typed)
