"""A subclass with only `update` gets everything else, and cannot corrupt anything."""

import copy
import inspect
import pickle
from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minigrad as mg
from minigrad.optim import SGD, Optimizer
from tests.optim.recipes import OPTIONS, batches, embedding_model, train, weights_of
from tests.optim.test_saving import COPIES


class Momentum(Optimizer):
    defaults: ClassVar = {"beta": 0.9}

    def update(self, w, g, state):
        state["v"] = self.beta * state.get("v", 0) + g
        state["calls"] = state.get("calls", 0) + 1
        assert type(state["calls"]) is int
        return w - self.lr * state["v"]


class InPlace(Optimizer):
    def __init__(self, params=None, lr=None, beta=0.9, **options):
        super().__init__(params, lr, **options)
        self.beta = beta

    def update(self, w, g, state):
        v = state.setdefault("v", np.zeros_like(w))
        v *= self.beta
        v += g
        g *= 2
        w -= self.lr * v
        return w


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("kind", [Momentum, InPlace])
def test_it_trains_and_resumes_as_sgd_does(kind, options):
    reference, model, data = embedding_model(), embedding_model(), batches(9)
    train(reference, SGD(reference.parameters(), 0.1, 0.9, **options), data, "step")
    optimizer = kind(model.parameters(), lr=0.1, **options)
    train(model, optimizer, data[:5], "step")
    for twin, resumed in [make(model, optimizer) for make in COPIES]:
        train(twin, resumed, data[5:], "pairs")
        assert_array_equal(weights_of(twin), weights_of(reference))


def test_each_group_has_its_own_settings():
    a, b = mg.Variable(0.0), mg.Variable(0.0)
    optimizer = Momentum([{"params": a}, {"params": b, "lr": 2, "beta": 0}], lr=1, beta=0.5)
    for _ in range(2):
        optimizer.apply([1.0, 1.0])
    assert (a.item(), b.item(), optimizer.lr) == (-2.5, -4, 1)


def test_writing_in_place_reaches_no_record_and_no_grad():
    w = mg.tensor([3.0], requires_grad=True)
    loss = (w * w).sum()
    loss.backward(retain_graph=True)
    InPlace([w], lr=0.5).step()
    assert (w.tolist(), w.grad.tolist()) == ([0], [6])
    loss.backward()
    assert w.grad.tolist() == [12]


def test_copies_keep_added_attributes():
    optimizer = InPlace(beta=0.25)
    assert copy.deepcopy(optimizer).beta == pickle.loads(pickle.dumps(optimizer)).beta == 0.25


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda self, w, g, state: None, "returned None"),
        (lambda self, w, g, state: w.sum(), r"shape \(2,\), but returned float64 of shape \(\)"),
        (lambda self, w, g, state: mg.tensor(w), "are NumPy arrays"),
        (lambda self, w, g, state: w * 1j, "complex"),
        (lambda self, w, g, state: state.update(step=5), "counts for you"),
        (Optimizer.update, "needs an update"),
    ],
)
def test_a_bad_update_is_explained(update, message):
    w = mg.Variable([1.0, 2.0])
    with pytest.raises(mg.MinigradError, match=message):
        type("Mine", (Optimizer,), {"update": update})([w]).apply([[1.0, 1.0]])
    assert w.tolist() == [1, 2]


def test_a_changed_sgd_sees_the_absent_rows():
    class Shrinking(SGD):
        def update(self, w, g, state):
            return super().update(w / 2, g, state)

    w = mg.Variable(np.ones((3000, 1)))
    Shrinking([w], lr=1).apply([mg.IndexedSlices([[1.0]], [0], w.shape)])
    assert_allclose(w.numpy()[:2, 0], [-0.5, 0.5])


def test_the_table_of_defaults_gives_the_arguments():
    assert Momentum(None, 0.5, 0.25).beta == 0.25
    assert str(inspect.signature(mg.optim.AdamW)) == (
        "(params=None, lr=0.001, betas=(0.9, 0.999), eps=1e-08, weight_decay=0.01, "
        "amsgrad=False, lazy=False, **options)"
    )
    assert "beta" in inspect.signature(InPlace).parameters
    with pytest.raises(mg.MinigradError, match="only params, lr, beta by position"):
        Momentum(None, 0.5, 0.25, 1)
    with pytest.raises(mg.MinigradError, match="not both"):
        Momentum(None, 0.5, lr=0.25)


@pytest.mark.parametrize("kind", [SGD, Momentum])
def test_an_edited_rate_is_read_and_used(kind):
    w = mg.Variable(0.0)
    optimizer = kind([w], 1, 0)
    for rate in (2, 4):
        optimizer.param_groups[0]["lr"] = rate
        assert optimizer.lr == optimizer.learning_rate == rate
        optimizer.apply([1.0])
    assert w.item() == -6
