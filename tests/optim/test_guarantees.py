"""All or nothing, no ignored setting, low precision, and a short way from `step` to the formula."""

import os
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad as mg
from minigrad.engine import storage
from minigrad.optim import SGD, Adam
from tests.optim.recipes import assert_same_state
from tests.optim.test_own_optimizer import InPlace


@pytest.mark.parametrize("every", [None, 2])
@pytest.mark.parametrize("kind", [Adam, InPlace])
def test_an_update_that_is_interrupted_changes_nothing(kind, every, monkeypatch):
    ws = [mg.Variable([1.0]), mg.Variable([1.0, 2.0])]
    optimizer, real = kind(ws, lr=0.1, gradient_accumulation_steps=every), kind.update
    for _ in range(3):
        optimizer.apply([[1.0], [1.0, 1.0]])

    def update(self, w, g, state):
        if w.size == 2:
            raise KeyboardInterrupt
        return real(self, w, g, state)

    monkeypatch.setattr(kind, "update", update)
    values, state = [w.tolist() for w in ws], optimizer.state_dict()
    with pytest.raises(KeyboardInterrupt):
        optimizer.apply([[1.0], [1.0, 1.0]])
    assert [w.tolist() for w in ws] == values
    assert_same_state(optimizer.state_dict(), state)


def test_an_interrupted_commit_is_finished(monkeypatch):
    ws, real, calls = [mg.Variable([[1.0]]) for _ in range(3)], storage.replace, []

    def update(*arguments, **options):
        calls.append(real(*arguments, **options))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(storage, "replace", update)
    optimizer = Adam(ws, lr=0.1, lazy=True)
    with pytest.raises(KeyboardInterrupt):
        optimizer.apply([mg.IndexedSlices([[1.0]], [0], (1, 1))] * 3)
    assert_allclose([w.item() for w in ws], 0.9)
    assert_allclose([state["exp_avg"] for state in optimizer.state.values()], 0.1)
    assert optimizer.iterations == 1


def test_a_setting_acts_or_is_refused():
    w = mg.Variable(0.0)
    optimizer = SGD([w], lr=1)
    optimizer.clipvalue, optimizer.gradient_accumulation_steps = 0.5, 2
    optimizer.apply([3.0])
    for name in ("clipnorm", "betas", "momentun", "state", "gradient_accumulation_steps"):
        with pytest.raises(mg.MinigradError, match=name):
            setattr(optimizer, name, 1)
    optimizer.apply([3.0])
    assert w.item() == -0.5
    optimizer.param_groups[0]["learning_rate"] = 0.1
    with pytest.raises(mg.MinigradError, match="Unknown settings"):
        optimizer.apply([3.0])


def test_a_state_with_other_grouping_is_refused():
    a, b, c = (mg.Variable(0.0) for _ in range(3))
    saved = SGD([{"params": [a, b]}, {"params": [c]}]).state_dict()
    with pytest.raises(mg.MinigradError, match=r"\[2, 1\] parameters, and not \[1, 2\]"):
        SGD([{"params": [a]}, {"params": [b, c]}]).load_state_dict(saved)
    assert not any(part.flags.writeable for part in saved.values())


@pytest.mark.parametrize("settings", [{}, {"amsgrad": True}, {"lazy": True}], ids=str)
@pytest.mark.parametrize(
    ("dtype", "gradients"),
    [
        (np.float32, [1e20, 1, 1]),
        (np.float32, [1, 3e38, -1e30, 1]),
        (np.float32, [1e-30, 0, 1e-10]),
        (np.float16, [6e4, 1, 1]),
        (np.float16, [0, 1e-4, 1e-4]),
    ],
)
def test_adam_in_low_precision_follows_pytorch_in_float64(dtype, gradients, settings):
    torch = pytest.importorskip("torch")
    w, twin = mg.Variable(np.ones((1, 1), dtype)), torch.ones(1, dtype=torch.float64)
    ours = Adam([w], lr=0.1, **settings)
    theirs = torch.optim.Adam([twin], lr=0.1, amsgrad="amsgrad" in settings)
    for g in np.array(gradients, dtype):
        ours.apply([mg.IndexedSlices(np.full((1, 1), g), [0], (1, 1))])
        twin.grad = torch.full_like(twin, float(g))
        theirs.step()
    assert w.dtype == dtype
    assert w.item() == pytest.approx(twin.item(), abs=4 * float(np.finfo(dtype).eps))


def test_a_plain_step_is_short():
    w = mg.tensor([1.0], requires_grad=True)
    optimizer, lines = SGD([w]), set()

    def trace(frame, event, _):
        file = frame.f_code.co_filename
        if event == "line" and file.startswith(os.path.dirname(mg.optim.__file__)):
            lines.add((file, frame.f_lineno))
        return trace

    before = sys.gettrace()
    for tracer in (before, trace):
        sys.settrace(tracer)
        try:
            optimizer.zero_grad()
            w.sum().backward()
            optimizer.step()
        finally:
            sys.settrace(before)
    assert len(lines) <= 34


def test_float16_gradients_are_accumulated_and_clipped_in_a_wider_type():
    w = mg.Variable(np.zeros(2, np.float16))
    optimizer = SGD([w], lr=1000, gradient_accumulation_steps=2, clipnorm=1e-3)
    for _ in range(2):
        optimizer.apply([np.array([30_000, 40_000], np.float16)], weight=100)
    assert_allclose(w.numpy(), [-0.6, -0.8], 1e-3)
    assert w.dtype == np.float16
