"""Schedulers resume where they were. `tests/pytorch` compares their rates with PyTorch's."""

import numpy as np
import pytest

import minigrad as mg
from minigrad.optim import lr_scheduler


def made(name, *settings):
    return getattr(lr_scheduler, name)(mg.optim.SGD([mg.Variable(1.0)], lr=0.5), *settings)


def rates(scheduler, steps):
    losses = [1.0] * isinstance(scheduler, lr_scheduler.ReduceLROnPlateau)
    return [scheduler.step(*losses) or scheduler.optimizer.lr for _ in range(steps)]


@pytest.mark.parametrize(
    "kind",
    [
        ("StepLR", 2), ("MultiStepLR", [2, 4]), ("ExponentialLR", 0.5), ("CosineAnnealingLR", 4),
        ("LambdaLR", lambda step: 1 / (1 + step)), ("ReduceLROnPlateau", "min", 0.5, 2),
    ],
    ids=lambda kind: kind[0],
)  # fmt: skip
def test_resuming_from_files(kind, tmp_path):
    first, second = made(*kind), made(*kind)
    rates(first, 3)
    for old, new in [(first, second), (first.optimizer, second.optimizer)]:
        np.savez(tmp_path / "state.npz", **old.state_dict())
        with np.load(tmp_path / "state.npz") as state:
            new.load_state_dict(state)
    assert rates(second, 6) == rates(first, 6) == rates(made(*kind), 9)[3:]


def test_what_makes_no_sense_is_refused():
    with pytest.raises(mg.MinigradError, match="step_size"):
        made("StepLR", 0)
    with pytest.raises(mg.MinigradError, match="lacks"):
        made("StepLR", 2).load_state_dict(made("ExponentialLR", 0.5).state_dict())
