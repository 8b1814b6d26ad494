"""Messages use the learner's own names, and say what to write."""

import copy

import numpy as np
import pytest

import minigrad as mg


def test_a_message_names_the_variable():
    loss, scores = mg.tensor(1.0), mg.ones(2, 3)
    with pytest.raises(mg.MinigradError, match=r"'loss' \(a scalar\) was never"):
        loss.backward()
    with pytest.raises(mg.MinigradError, match=r"'scores' \(shape \(2, 3\)\)"):
        scores.item()
    scores.name = "logits"
    with pytest.raises(mg.MinigradError, match="'logits'"):
        scores.item()


def test_a_message_names_a_parameter_by_its_place_in_the_model():
    model = mg.nn.Sequential(mg.nn.Linear(2, 3))
    with pytest.raises(mg.MinigradError, match=r"'model\.0\.bias'"):
        mg.optim.SGD([*model.parameters(), model[0].bias])


def test_a_tensor_with_no_name_does_not_take_one_from_a_library():
    with pytest.raises(mg.MinigradError, match="turn a scalar into"):
        np.asarray_chkfinite(mg.tensor(1.0, requires_grad=True))


def test_differentiating_a_gradient_again_asks_for_create_graph():
    x = mg.tensor([2.0], requires_grad=True)
    (slope,) = mg.autograd.grad(x**3, x)
    (x**3).backward()
    for gradient in (slope, x.grad):
        with pytest.raises(mg.MinigradError, match=r"(?s)It is a gradient.*create_graph=True"):
            gradient.backward()
    with pytest.raises(mg.MinigradError, match="create_graph=True"):
        slope.sum().backward()


def test_an_inner_gradient_taken_after_the_outer_block_is_named():
    x = mg.Variable(2.0)
    with mg.GradientTape() as outer, mg.GradientTape() as inner:
        y = x**3
    with pytest.raises(mg.MinigradError, match="inside the outer block"):
        outer.gradient(inner.gradient(y, x), x)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("mg.function", "mg.compile"),
        ("mg.keras", "import minigrad.tensorflow as tf"),
        ("mg.cuda", "CPU"),
        ("mg.ones(1).cuda", "CPU"),
        ("mg.nn.ReLU().fit", "loop"),
        ("mg.nn.ParameterList", "plain list"),
        ("mg.linalg", r"np\.linalg"),
        ("mg.nonsense", "no attribute 'nonsense'"),
    ],
)
def test_a_name_that_is_lacking_says_what_to_write(typed, advice):
    with pytest.raises(AttributeError, match=advice):
        eval(typed)


def test_a_name_that_is_lacking_is_free_for_the_learner():
    model = mg.nn.ReLU()
    model.fit = 3
    assert copy.deepcopy(model).fit == 3


@pytest.mark.parametrize("axes", [(0, 1), (-2, -1)])
def test_pytorchs_transpose_of_a_matrix_does_not_silently_do_nothing(axes):
    x = mg.tensor([[1, 2], [3, 4]])
    with pytest.raises(mg.MinigradError, match="swapaxes"):
        x.transpose(*axes)
    assert x.transpose(axes).tolist() == x.permute(*axes).tolist() == [[1, 2], [3, 4]]
    assert x.transpose(*axes[::-1]).tolist() == [[1, 3], [2, 4]]


def test_the_two_betas_say_which_they_are():
    assert "betas[0]" in mg.optim.Adam.beta_1.__doc__
    assert "betas[1]" in mg.optim.Adam.beta_2.__doc__


def test_a_message_does_not_borrow_a_name_from_the_standard_library():
    doubled = mg.tensor([1.0, 2.0], requires_grad=True) * 2
    with pytest.raises(mg.MinigradError, match="'doubled'"):
        copy.deepcopy(doubled)
