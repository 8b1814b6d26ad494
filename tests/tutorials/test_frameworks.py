"""What the lessons say of PyTorch and TensorFlow, tried on the real ones."""

import inspect

import pytest

from tests.tutorials.reader import SOURCES, Lesson


@pytest.mark.parametrize(
    ("framework", "loop"), [("torch", "in_pytorch"), ("tensorflow", "in_tensorflow")]
)
def test_the_capstone_loop_gives_the_same_losses(framework, loop):
    pytest.importorskip(framework)
    lesson = Lesson(SOURCES["20_language_model"], ("frameworks = []", f"frameworks = [{loop}]"))
    results = lesson.variables.results
    assert len(set(results[loop])) == 5
    assert results[loop] == pytest.approx(results["in_minigrad"], abs=1e-11)


def test_pytorch_is_silent_about_a_misplaced_or_missing_zero_grad(recwarn):
    torch = pytest.importorskip("torch")
    w = torch.tensor(3.0, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.25)
    recwarn.clear()
    (w * w).backward()
    optimizer.zero_grad()
    optimizer.step()
    assert w.item() == 3
    for _ in range(2):
        (w * w).backward()
        optimizer.step()
    assert w.item() == 3 - 0.25 * 6 - 0.25 * (6 + 3)
    assert not recwarn
    assert not hasattr(optimizer, "apply_gradients")


def test_tensorflow_gives_none_for_a_loss_scaled_after_the_block():
    tf = pytest.importorskip("tensorflow")
    w = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        loss = w * w
    assert tape.gradient(loss / 2, w) is None


def test_tensorflow_can_neither_add_nor_divide_slices():
    tf = pytest.importorskip("tensorflow")
    g = tf.IndexedSlices(tf.ones((1, 2)), tf.constant([3]), tf.constant([5, 2]))
    with pytest.raises(TypeError):
        g + g
    with pytest.raises(TypeError):
        g / 2


def test_keras_unzips_the_pairs_and_has_no_zero_grad():
    optimizer = pytest.importorskip("tensorflow").keras.optimizers.SGD()
    source = inspect.getsource(optimizer.apply_gradients)
    assert source.index("zip(*") < source.index("self.apply(")
    assert not hasattr(optimizer, "zero_grad")
