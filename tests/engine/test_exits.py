"""Leaving the engine is refused exactly while a gradient would be lost."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure

import minigrad as mg
from minigrad import errors
from tests.engine.helpers import close, leaf


def into_array(t):
    array = np.zeros(1)
    array[0] = t
    return array[0]


def added_to_array(t):
    array = np.zeros(1)
    array += t
    return array[0]


EXITS = [
    float,
    np.asarray,
    np.float64,
    math.fabs,
    into_array,
    added_to_array,
    lambda t: np.array([t, t])[0],
    lambda t: mg.tensor([t, t])[0],
    mg.tensor,
]


def refused(leave, tensor):
    with pytest.raises((errors.ConversionError, ValueError)) as caught:
        leave(tensor)
    error = caught.value.__cause__ or caught.value  # NumPy wraps ours, for array[0] = t
    return isinstance(error, errors.ConversionError) and ".numpy()" in str(error)


@pytest.mark.parametrize("leave", EXITS)
def test_with_backward(leave):
    loss = leaf(3.0) * 2
    assert refused(leave, loss)
    with mg.no_grad():
        assert leave(loss) == 6
    loss.backward()
    assert leave(loss) == leave((loss + loss) / 2) == leave(mg.constant(6.0)) == 6


@pytest.mark.parametrize("leave", EXITS)
@pytest.mark.parametrize("make", [mg.Variable, leaf])
def test_with_a_tape(leave, make):
    x = make(3.0)
    with mg.GradientTape() as tape:
        loss = x * 2
        assert refused(leave, x)
        assert refused(leave, loss)
    tape.gradient(loss, x)
    assert leave(loss) == leave(mg.Variable(6.0)) == 6


def test_printing_always_works():
    t = leaf(1.5, name="w") * 2
    assert (f"{t:.2f}", repr(t)) == ("3.00", "tensor(3., op=multiply)")


def test_percent_formatting_is_a_conversion_and_the_error_says_what_to_write():
    t = leaf(1.5) * 2
    # From 3.15, Python puts its own words in place of any TypeError.
    with pytest.raises(TypeError, match=r'"%.3f" % t.item|%f requires a real number'):
        "%.1f" % t  # noqa: UP031
    assert "%.1f" % t.item() == "3.0"  # noqa: UP031


def test_losses_can_be_plotted():
    w, losses = leaf(2.0), []
    for k in (1, 2, 3):
        losses.append(w * k)
        losses[-1].backward()
    (line,) = Figure().subplots().plot(losses)
    close(line.get_xydata()[:, 1], [2, 4, 6])
