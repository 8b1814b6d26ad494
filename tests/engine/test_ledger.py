"""When `StaleGradientWarning` comes, and when it must not: in tests, a stray one is an error."""

import sys
import tracemalloc

import numpy as np
import pytest

import minigrad as mg
from minigrad.guards.book import MOST_ELEMENTS, MOST_ENTRIES

LR = 0.1


def weight():
    return mg.tensor([3.0, -1.0], requires_grad=True)


def backward(w):
    (w * w).sum().backward()


def under_no_grad(w):
    with mg.no_grad():
        w -= LR * w.grad


def data_in_place(w):
    w.data -= LR * w.grad


def data_assigned(w):
    w.data = w.data - LR * w.grad.data


def method(w):
    w.data.add_(w.grad, alpha=-LR)


def element_by_element(w):
    for i in range(len(w)):
        w.data[i] -= LR * w.grad[i]


def by_step(w):
    mg.optim.SGD([w], lr=LR).step()


def by_apply_gradients(w):
    mg.optim.SGD(LR).apply_gradients([(w.grad, w)])


UPDATES = [
    under_no_grad, data_in_place, data_assigned, method, element_by_element, by_step,
    by_apply_gradients,
]  # fmt: skip
CLEARINGS = {
    "zero_grad": lambda w: mg.optim.SGD([w], lr=LR).zero_grad(),
    "zeros kept": lambda w: mg.optim.SGD([w], lr=LR).zero_grad(set_to_none=False),
    "None": lambda w: setattr(w, "grad", None),
    "zero_": lambda w: w.grad.zero_(),
    "data.zero_": lambda w: w.grad.data.zero_(),
    "times zero": lambda w: w.grad.mul_(0),
    "zeros assigned": lambda w: setattr(w, "grad", np.zeros(w.shape)),
    "data assigned": lambda w: setattr(w.grad, "data", np.zeros(w.shape)),
    "slice": lambda w: w.grad.__setitem__(slice(None), 0),
}


@pytest.mark.parametrize("update", UPDATES)
def test_a_forgotten_zero_grad_warns_and_keeps_pytorchs_numbers(update):
    w = weight()
    backward(w)  # 6
    update(w)  # 2.4
    backward(w)  # 6 + 4.8
    with pytest.warns(mg.StaleGradientWarning) as caught:
        update(w)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert w.tolist() == pytest.approx([1.32, -0.44])


def test_the_warning_names_the_lines_and_the_fix():
    w = weight()
    optimizer = mg.optim.Adam([w])
    line = sys._getframe().f_lineno
    w.sum().backward()
    optimizer.step()
    w.sum().backward()
    with pytest.warns(mg.StaleGradientWarning, match=r"zero_grad\(\)") as caught:
        optimizer.step()
    for offset in (1, 2, 5):
        assert f"test_ledger.py:{line + offset}" in str(caught[0].message)


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("clear", CLEARINGS.values(), ids=CLEARINGS)
@pytest.mark.parametrize("clear_first", [True, False])
def test_deliberate_accumulation_is_quiet_in_either_order(update, clear, clear_first):
    w = weight()
    for _ in range(3):
        if clear_first and w.grad is not None:
            clear(w)
        backward(w)
        backward(w)
        update(w)
        if not clear_first:
            clear(w)
    assert w.tolist() == pytest.approx([3 * 0.6**3, -(0.6**3)])


@pytest.mark.parametrize("update", UPDATES)
def test_a_gan_loop_clears_its_stale_gradients_before_use(update):
    critic, generator = weight(), weight()
    for _ in range(3):
        print(critic.grad)
        critic.data.clamp_(-2, 2)
        critic.grad = None
        (critic * generator.detach()).sum().backward()
        update(critic)
        generator.grad = None
        (-critic * generator).sum().backward()  # this adds to the critic's .grad too
        update(generator)
    assert len(critic._book.entries) == 2


@pytest.mark.parametrize("update", UPDATES)
def test_clipping_weights_after_a_step_is_not_a_second_update(update):
    w = weight()
    for _ in range(3):
        w.grad = None
        backward(w)
        update(w)
        assert w.grad is not None  # a look at .grad, as for a log
        w.data.clamp_(-2, 2)
    assert w.tolist() == pytest.approx([2 * 0.8**2, -(0.8**3)])


def test_weight_decay_by_hand_and_then_a_step_are_one_update():
    w = weight()
    for _ in range(2):
        w.grad = None
        backward(w)
        if w.grad is not None:
            w.data *= 0.5
        by_step(w)
    assert w[0].item() == pytest.approx(3 * 0.3**2)


def scale_in_place(w):
    w.grad /= 2


def scale_by_assignment(w):
    w.grad = w.grad / 2


@pytest.mark.parametrize(
    "rework", [scale_in_place, scale_by_assignment, lambda w: mg.nn.utils.clip_grad_norm_(w, 1)]
)
def test_scaling_a_gradient_does_not_hide_that_it_is_stale(rework):
    w = weight()
    backward(w), rework(w), by_step(w)
    backward(w), rework(w)
    with pytest.warns(mg.StaleGradientWarning):
        by_step(w)


@pytest.mark.parametrize(
    "put", [lambda w, g: setattr(w, "grad", g), lambda w, g: w.grad.copy_(g)], ids=["=", "copy_"]
)
@pytest.mark.parametrize(
    "compute", [lambda w: mg.autograd.grad((w * w).sum(), w)[0], lambda w: 2 * w.numpy()]
)
def test_putting_a_fresh_gradient_in_grad_replaces_the_old_one(put, compute):
    w = weight()
    w.grad = np.zeros(2)
    for _ in range(3):
        put(w, compute(w))
        by_step(w)
    assert w[0].item() == pytest.approx(3 * 0.8**3)


def test_a_tape_loop_never_warns_though_grad_holds_something_old():
    w, optimizer = weight(), mg.optim.SGD(LR)
    backward(w)
    for _ in range(3):
        with mg.GradientTape() as tape:
            loss = (w * w).sum()
        optimizer.apply_gradients([(tape.gradient(loss, w), w)])
    assert w[0].item() == pytest.approx(3 * 0.8**3)


def test_a_sparse_gradient_goes_stale_too():
    table = mg.ones(4, 2, requires_grad=True)
    mg.gather(table, [0]).sum().backward()
    by_step(table)
    mg.gather(table, [1]).sum().backward()
    with pytest.warns(mg.StaleGradientWarning):
        by_step(table)


def test_the_oldest_pass_is_remembered_however_many_follow():
    w = weight()
    backward(w)
    by_step(w)
    for _ in range(3 * MOST_ENTRIES):
        backward(w)
    assert len(w._book.entries) == MOST_ENTRIES
    with pytest.warns(mg.StaleGradientWarning):
        by_step(w)


@pytest.mark.parametrize("size", [MOST_ELEMENTS, 100 * MOST_ELEMENTS])
def test_memory_is_bounded_when_grad_is_never_cleared(size):
    w = mg.ones(size, requires_grad=True)
    tracemalloc.start()
    try:
        for _ in range(10 * MOST_ENTRIES):
            w.sum().backward()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 1_200_000  # the amounts of a small tensor, or else just .grad


def test_a_stale_gradient_that_was_scaled_on_its_way_to_the_optimizer_warns():
    w, optimizer = weight(), mg.optim.SGD(LR)
    backward(w)
    optimizer.apply_gradients([(w.grad / 2, w)])
    backward(w)
    with pytest.warns(mg.StaleGradientWarning):
        optimizer.apply_gradients([(w.grad / 2, w)])


def test_undoing_a_nudge_with_a_grad_that_has_grown_since_warns():
    w = weight()
    backward(w)  # 6
    w.data += LR * w.grad  # 3.6
    backward(w)  # 6 + 7.2
    with pytest.warns(mg.StaleGradientWarning):
        w.data -= LR * w.grad
    assert w[0].item() == pytest.approx(2.28)  # and not the 3 that was meant
