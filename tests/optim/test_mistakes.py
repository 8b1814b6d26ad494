"""Each mistake gets an error that says what to write, and changes nothing."""

import itertools

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.optim import SGD, Adam
from tests.optim.recipes import assert_same_state


def taped(ws):
    with mg.GradientTape() as tape:
        loss = sum((w * w).sum() for w in ws)
    return tape.gradient(loss, ws)


def used_up(pairs):
    list(pairs)
    return pairs


def cleared_too_late(optimizer, ws, set_to_none):
    sum(w.sum() for w in ws).backward()
    optimizer.zero_grad(set_to_none)
    optimizer.step()


STRANGER = mg.Variable([1.0, 1.0])
MISTAKES = {
    "swapped": (lambda o, g, w: o.apply_gradients(zip(w, g)), "swapped"),
    "swapped lists": (lambda o, g, w: o.apply(w, g), "swapped"),
    "exhausted": (lambda o, g, w: o.apply_gradients(used_up(zip(g, w))), "read only once"),
    "misaligned shapes": (lambda o, g, w: o.apply_gradients(zip(g[::-1], w)), "misaligned"),
    "misaligned twins": (lambda o, g, w: o.apply([g[1], g[0], g[2]], w), "computed for"),
    "scalar gradient": (lambda o, g, w: o.apply([*g[:2], 1.0], w), r"2 has shape \(\)"),
    "short zip": (lambda o, g, w: o.apply_gradients(zip(g[:2], w)), "2 gradients for 3"),
    "long zip": (lambda o, g, w: o.apply_gradients(zip(g, w[:2])), "3 gradients for 2"),
    "short list": (lambda o, g, w: o.apply(g[:2], w), "2 gradients for 3"),
    "twice": (lambda o, g, w: o.apply([*g, g[0]], [*w, w[0]]), "twice"),
    "all None": (lambda o, g, w: o.apply([None] * 3, w), "Every gradient is None"),
    "zip to apply": (lambda o, g, w: o.apply(zip(g, w)), "not .gradient, variable. pairs"),
    "pairs to apply": (lambda o, g, w: o.apply(list(zip(g, w))), "not .gradient, variable. pairs"),
    "no pairs": (lambda o, g, w: o.apply_gradients(g), "takes .gradient, variable. pairs"),
    "bare tensor": (lambda o, g, w: o.apply(g[0], w[0]), r"Write \[w\]"),
    "result": (lambda o, g, w: o.apply(g, [*w[:2], w[2] * 2]), "result of an op"),
    "array": (lambda o, g, w: o.apply(g, [*w[:2], w[2].numpy()]), "given ndarray"),
    "complex": (lambda o, g, w: o.apply([*g[:2], np.ones(3) * 1j], w), "complex"),
    "set": (lambda o, g, w: o.apply(g, set(w)), "in a set"),
    "rate": (lambda o, g, w: setattr(o, "lr", -1), "lr must be"),
}
ONCE_BUILT = {
    "unknown": (lambda o, g, w: o.apply([g[0], [1, 1]], [w[0], STRANGER]), "does not know"),
    "short": (lambda o, g, w: o.apply(g[:1]), "1 gradients for 3"),
    "reordered": (lambda o, g, w: o.build(w[::-1]), "cannot change"),
    "step after a tape": (lambda o, g, w: o.step(), "A tape returns its gradients"),
    "cleared": (lambda o, g, w: cleared_too_late(o, w, True), r"test_mistakes.py:\d+ came between"),
    "zeroed": (lambda o, g, w: cleared_too_late(o, w, False), "came between backward"),
}
BEFORE_BUILD = {
    "apply": (lambda o, g, w: o.apply(g), r"optimizer\.build\(variables\)"),
    "step": (lambda o, g, w: o.step(), "has none yet"),
    "zero_grad": (lambda o, g, w: o.zero_grad(), "has none yet"),
}
CASES = [
    pytest.param(built, *row, id=f"{name}-{'built' if built else 'new'}")
    for built, more in [(True, ONCE_BUILT), (False, BEFORE_BUILD)]
    for name, row in (MISTAKES | more).items()
]


@pytest.mark.parametrize("every", [None, 2])
@pytest.mark.parametrize(("built", "mistake", "message"), CASES)
def test_a_refused_update_changes_nothing(built, mistake, message, every):
    ws = [nn.Parameter([1.0, 2.0]), nn.Parameter([3.0, 4.0]), nn.Parameter([5.0, 6.0, 7.0])]
    optimizer = Adam(0.1, gradient_accumulation_steps=every)
    for _ in range(3 * built):
        optimizer.apply(taped(ws), ws)
    values, state = [w.tolist() for w in ws], optimizer.state_dict()
    with pytest.raises(mg.MinigradError, match=message):
        mistake(optimizer, taped(ws), ws)
    assert [w.tolist() for w in ws] == values
    assert_same_state(optimizer.state_dict(), state)


W = nn.Parameter([1.0])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: SGD([W, W]), "twice"),
        (lambda: SGD([{"params": [W]}, {"params": [W]}]), "twice"),
        (lambda: SGD(W), r"Write \[w\]"),
        (lambda: SGD(used_up(itertools.chain([W]))), "read once"),
        (lambda: SGD(nn.Linear(1, 1)), r"model\.parameters\(\)"),
        (lambda: SGD(nn.Linear(1, 1).parameters), r"model\.parameters\(\)"),
        (lambda: SGD(nn.Linear(1, 1).named_parameters()), r"model\.parameters\(\)"),
        (lambda: SGD([mg.ones(2)]), "constant"),
        (lambda: SGD([{"params": [W], "rate": 1}]), "Unknown settings"),
        (lambda: SGD(lr=1, learning_rate=1), "not both"),
        (lambda: SGD(0.1, lr=1), "not both"),
        (lambda: SGD(lr="0.1"), "lr must be"),
        (lambda: SGD(lr=np.nan), "lr must be"),
        (lambda: SGD(nesterov=True), "momentum > 0"),
        (lambda: SGD(clipnorm=1, clipvalue=1), "not both"),
        (lambda: SGD(global_clipnorm=0), "above 0"),
        (lambda: SGD(gradient_accumulation_steps=1.5), "whole number"),
        (lambda: Adam(betas=0.9), "a pair"),
        (lambda: Adam(beta_1=1), "not including, 1"),
        (lambda: Adam(beta_1="0.9"), "beta must be"),
        (lambda: Adam(lr=1, learning_rate=1), "not both"),
    ],
)
def test_a_bad_optimizer_is_refused(make, message):
    with pytest.raises(mg.MinigradError, match=message):
        make()


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [("lr", -1, "lr must be"), ("lr", np.ones(2), "lr must be"), ("params", [W], "cannot change")],
)
def test_a_bad_edit_of_a_group_is_caught_at_the_next_update(name, setting, message):
    w = mg.Variable([1.0, 1.0])
    optimizer = SGD([w], lr=1)
    optimizer.apply([[1.0, 1.0]])
    optimizer.param_groups[0][name] = setting
    with pytest.raises(mg.MinigradError, match=message):
        optimizer.apply([[1.0, 1.0]])
    assert w.tolist() == [0, 0]


def test_step_before_backward():
    with pytest.raises(mg.MinigradError, match=r"Call loss\.backward\(\) before step"):
        SGD([nn.Parameter(1.0)]).step()


def test_an_overflow_does_not_stop_an_update_half_way():
    ws = [mg.Variable(1.0), mg.Variable(1.0)]
    with np.errstate(all="raise"):
        SGD(1e10).apply([1e300, 1e-10], ws)
    assert [w.item() for w in ws] == [-np.inf, 0]
