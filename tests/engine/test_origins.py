"""Which writes are updates by hand. In tests, a stray `StaleGradientWarning` is an error."""

import numpy as np
import pytest

import minigrad as mg

UPDATES = {
    "copy_": lambda w, v: w.copy_(w - 0.1 * w.grad),
    "out=": lambda w, v: np.subtract(w, 0.1 * w.grad, out=w),
    "sign": lambda w, v: w.sub_(0.1 * np.sign(w.grad)),
    "clipped": lambda w, v: w.sub_(0.1 * w.grad.clamp(-1, 1)),
    "normalized": lambda w, v: w.sub_(0.1 * w.grad / np.linalg.norm(w.grad)),
    "a copy of the gradient": lambda w, v: w.sub_(0.1 * w.grad.detach().clone()),
    "momentum kept in place": lambda w, v: w.sub_(0.1 * v.mul_(0.9).add_(w.grad)),
}


def perturb_and_restore(w, v):
    kept = w.clone()
    w += 0.01
    w.copy_(kept)


OTHER_WRITES = {
    "perturb and restore": perturb_and_restore,
    "decay": lambda w, v: w.mul_(0.9),
    "clip the weights": lambda w, v: w.copy_(np.clip(w, -1, 1)),
    "through numpy()": lambda w, v: w.sub_(0.1 * w.grad.numpy()),
    "through item()": lambda w, v: w.sub_(0.1 * w.grad[0].item()),
}


def train(write, show, clear=False):
    """Three passes, each followed by the write. Returns how many updates were seen."""
    w, velocity = mg.tensor([3.0, -1.0], requires_grad=True), mg.zeros(2)
    with mg.history() as history:
        for _ in range(3):
            (w * w).sum().backward()
            if show:
                print(w.grad, w.grad.sum())
            with mg.no_grad():
                write(w, velocity)
            if clear:
                w.grad = None
    return [event.kind for event in history.events].count("update")


printing_or_not = pytest.mark.parametrize("show", [False, True], ids=["quiet", "printing"])


@printing_or_not
@pytest.mark.parametrize("name", UPDATES)
def test_a_write_computed_from_the_gradient_is_an_update(name, show):
    assert train(UPDATES[name], show, clear=True) == 3
    with pytest.warns(mg.StaleGradientWarning):
        train(UPDATES[name], show)


@printing_or_not
@pytest.mark.parametrize("name", OTHER_WRITES)
def test_any_other_write_is_not(name, show):
    assert train(OTHER_WRITES[name], show) == 0
