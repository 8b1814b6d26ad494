"""The charts of layers over training, and of optimizers' paths."""

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from tests.viz.nets import HOSTILE


def lines(axes):
    return {line.get_label(): list(line.get_ydata()) for line in axes.lines}


@pytest.mark.parametrize("taped", [False, True])
def test_layers_shows_gradients_activations_and_dead_units(taped):
    W, x = nn.Parameter([[1.0, -1.0], [1.0, -1.0]]), np.array([[1.0, 2.0]])
    with mg.history() as h:
        for scale in (1, 10):
            with mg.GradientTape() as tape:
                loss = scale * mg.relu(x @ W).sum()  # of [3, 0]
            tape.gradient(loss, W) if taped else loss.backward()
    gradients, activations, dead = map(lines, h.plot_layers().axes)
    assert gradients == {"W": pytest.approx([5**0.5 / 2, 10 * 5**0.5 / 2])}  # of [[1, 0], [2, 0]]
    assert activations == {"relu 1": pytest.approx([3 / 2**0.5] * 2)}
    assert dead == {"relu 1": [50, 50]}


def test_an_activation_of_several_ops_is_one_line():
    with mg.history() as h:
        nn.Sequential(nn.Linear(2, 2), nn.SiLU(), nn.Tanh())(mg.ones(1, 2)).sum().backward()
    assert list(lines(h.plot_layers().axes[1])) == ["silu 1", "tanh 2"]


def test_a_long_run_is_sampled_from_end_to_end(tmp_path):
    w = nn.Parameter(1.0, name=HOSTILE + "$\\x$")
    with mg.history() as h:
        for _ in range(900):
            mg.autograd.grad(w * w, w)
    (axes,) = (chart := h.plot_layers()).axes
    passes = axes.lines[0].get_xdata()
    assert 100 <= len(passes) <= 200 and passes[0] == 1 and passes[-1] > 890
    assert "<img" not in chart.save(tmp_path / "x.svg").read_text("utf-8").split("<!--")[0]


def test_paths_are_those_of_the_real_optimizers_and_change_nothing():
    optimizer, given = mg.optim.SGD(0.25, momentum=0.5), np.array([[4, 8], [0, 0]])
    with mg.history() as h:
        ways = {"momentum": optimizer, "mine": given, "too fast": mg.optim.SGD(1e20)}
        chart = mg.draw_paths(lambda w: w[0] ** 2 + w[1] ** 2, ways, start=[4, 8], steps=2)
    momentum, mine, _ = chart.axes[0].lines
    assert momentum.get_xydata().tolist() == [[4, 8], [2, 4], [0, 0]]
    assert mine.get_xydata().tolist() == given.tolist()
    assert max(map(abs, chart.axes[0].get_xlim())) < 100
    assert (optimizer.iterations, h.events) == (0, [])


@pytest.mark.parametrize(
    ("paths", "options", "message"),
    [
        ([mg.optim.SGD(0.1)], {}, "a dict"),
        ({"SGD": mg.optim.SGD(0.1)}, {}, "two numbers"),
        ({"SGD": mg.optim.SGD([nn.Parameter(1.0)])}, {"start": [1, 1]}, "no parameters yet"),
        ({"SGD": mg.optim.SGD}, {"start": [1, 1]}, "an optimizer, or points"),
        ({"mine": [1, 2, 3]}, {}, "an optimizer, or points"),
        ({"SGD": mg.optim.SGD(0.1)}, {"start": [1, 1], "steps": 10**9}, "steps"),
    ],
)
def test_paths_refuses_what_it_cannot_draw(paths, options, message):
    with pytest.raises(mg.MinigradError, match=message):
        mg.draw_paths(lambda w: (w**2).sum(), paths, **options)
