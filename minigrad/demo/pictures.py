"""The demo's pictures: its loss curves, a backward pass through a small net, and two loops."""

from pathlib import Path

import numpy as np

import minigrad as mg
from minigrad.demo import accumulation, digits

BLUE, ORANGE = "#0072b2", "#e69f00"  # told apart in every kind of colour blindness


def save(folder: Path, classifier: digits.Result, word_losses: list[float]) -> dict[str, str]:
    """Write each picture, and return its file's name with a caption."""
    _loss_curves(folder / "losses.svg", classifier, word_losses)
    _backprop(folder / "graph.svg", folder / "replay.html")
    accumulation.page().save(folder / "loop.html")
    return {
        "losses.svg": "the loss curves",
        "graph.svg": "a 2-3-1 net, with its values and gradients",
        "replay.html": "its backward pass, step by step: open it in a browser",
        "loop.html": "a training loop with and without zero_grad, step by step",
    }


def _loss_curves(path: Path, classifier: digits.Result, word_losses: list[float]) -> None:
    from matplotlib.figure import Figure  # slow to load, so not before the progress bar

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    looks = [(BLUE, "-", 4.0), (ORANGE, "--", 1.8)]
    for (style, losses), (colour, dashes, width) in zip(classifier.losses.items(), looks):
        means = np.reshape(losses, (digits.EPOCHS, -1)).mean(axis=1)
        left.plot(np.arange(len(means)) + 1, means, dashes, c=colour, lw=width, label=style)
    left.set(title="Digits: two styles, one curve", xlabel="epoch", ylabel="training loss")
    left.locator_params(axis="x", integer=True)
    left.legend(frameon=False)
    right.plot(word_losses, c=BLUE, lw=1)
    right.set(title="Word embeddings, from sparse gradients", xlabel="step", ylabel="training loss")
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)


def _backprop(graph: Path, replay: Path) -> None:
    x, target = mg.tensor([1.0, -2.0]), mg.tensor(1.0)
    W1 = mg.tensor([[0.5, -0.3, 0.8], [0.1, 0.4, -0.2]], requires_grad=True)
    b1 = mg.tensor([0.0, 0.5, -0.5], requires_grad=True)
    w2 = mg.tensor([0.7, -0.6, 0.2], requires_grad=True)
    hidden = mg.tanh(x @ W1 + b1)
    prediction = hidden @ w2
    loss = (prediction - target) ** 2
    mg.draw(loss).save(graph)
    mg.replay(loss).save(replay)
