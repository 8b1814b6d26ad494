import numpy as np
import pytest

import minigrad as mg
from minigrad import errors
from tests.engine.helpers import close, leaf


def test_backward_adds_and_grad_returns():
    x = leaf(3.0)
    loss = x * x
    for total in (6, 12):
        loss.backward(retain_graph=True)
        assert mg.autograd.grad(loss, x, retain_graph=True)[0].item() == 6
        assert x.grad.item() == total


def test_grad_takes_dicts_intermediates_repeats_and_unused_inputs():
    x, unused = leaf(2.0), leaf([1.0])
    h = x * x
    got = mg.autograd.grad(h * 3, {"x": x, "h": h, "again": x, "unused": unused}, None, True)
    got["again"] += 1
    assert got == {"x": 12, "h": 3, "again": 13, "unused": None}
    close(mg.autograd.grad(h, unused, materialize_grads=True)[0], [0])


def test_outputs_may_come_from_a_generator():
    x = leaf(1.0)
    close(mg.autograd.grad((x * k for k in (1, 2, 3)), x)[0], 6.0)


def test_derivatives_of_every_order_until_none_is_left():
    x = leaf(2.0)
    y, seen = x * x * x, []
    for _ in range(4):
        (y,) = mg.autograd.grad(y, x, create_graph=True)
        seen.append(None if y is None else y.item())
    assert seen == [12, 12, 6, None]


def test_create_graph_records_the_sum_of_passes_even_under_no_grad():
    x = leaf(2.0)
    losses = [x**2, x**3]
    with mg.no_grad():
        for loss in losses:
            loss.backward(create_graph=True)
    close(mg.autograd.grad(x.grad, x)[0], 14.0)


def test_hooks_run_once_on_the_sum_in_order_and_retain_grad_sees_their_result():
    x, seen = leaf(1.0), []
    h = 2 * x
    h.retain_grad()
    h.register_hook(lambda g: seen.append(g.item()))
    h.register_hook(lambda g: g + 1)
    h.register_hook(lambda g: g * 10)
    h.register_hook(lambda g: g * 0).remove()
    (h * 3 + h).backward()
    assert (seen, h.grad.item(), x.grad.item()) == ([4], 50, 100)


def test_a_hook_that_edits_its_gradient_affects_no_other():
    a, b = leaf([1.0]), leaf([1.0])
    a.register_hook(lambda g: g.mul_(5))
    (a + b).backward()
    assert (a.grad.item(), b.grad.item()) == (5, 1)


def test_grad_of_a_result_warns():
    with pytest.warns(errors.MinigradWarning, match="retain_grad"):
        assert (leaf(1.0) * 2).grad is None


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("y = w.sum(); y.backward(retain_graph=False); w.grad = None; y.backward()", "second time"),
        ("(w * 2).backward()", r"shape \(2,\)"),
        ("(w * 2).backward([1.0, 2.0, 3.0])", r"shape \(3,\)"),
        ("w.data.sum().backward()", "never recorded"),
        ("mg.autograd.grad(w.sum(), mg.ones(2))", "requires_grad=False"),
        ("mg.autograd.grad(w.sum(), 2.0)", "must be a tensor"),
        ("mg.autograd.grad(w.sum(), (w * 2), allow_unused=False)", "does not depend"),
        ("(w * 2).requires_grad = False", "only be changed on a leaf"),
        ("mg.ones(2).retain_grad()", "constant"),
        ("w.register_hook(3)", "must be a function"),
        ("w.register_hook(lambda g: g.sum()); w.sum().backward()", "hook returned shape"),
        ("w.sum().backward(); v = w - 0.1 * w.grad; w.grad = None; v.grad", "Update in place"),
        ("w + np.ones(3)", r"\(2,\) and \(3,\)"),
        ("w[2]", "out of bounds"),
        ("mg.tensor([[1, 2], [3]])", "differ in length"),
        ("w * 1j", "complex"),
        ("w - w.grad", "None"),
    ],
)
def test_mistakes_teach_and_change_nothing(code, message):
    w = leaf([1.0, 2.0])
    with pytest.raises(mg.MinigradError, match=message):
        exec(code, {"mg": mg, "np": np, "w": w})
    assert w.grad is None
    close(w, [1, 2])
