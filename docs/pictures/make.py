"""Make the pictures in this folder: `python docs/pictures/make.py`."""

import shutil
import warnings
from pathlib import Path

import matplotlib
import numpy as np
from playwright.sync_api import sync_playwright

import minigrad as mg
from minigrad import nn
from minigrad.demo import accumulation

HERE = Path(__file__).parent


def net() -> None:
    """A 2-3-1 net on one example."""
    x = mg.tensor([1.0, -2.0])
    W1 = mg.tensor([[0.5, -0.3, 0.8], [0.2, 0.4, -0.1]], requires_grad=True)
    b1 = mg.tensor([0.1, 0.2, -0.3], requires_grad=True)
    W2 = mg.tensor([0.7, -0.5, 0.9], requires_grad=True)
    b2 = mg.tensor(0.2, requires_grad=True)
    z = x @ W1 + b1
    h = np.tanh(z)
    y = h @ W2 + b2
    loss = (y - 1) ** 2
    mg.draw(loss).save(HERE / "net.svg")


def step() -> None:
    """The frame of a replay in which two contributions add."""
    a = mg.tensor(2.0, requires_grad=True)
    b = mg.tensor(-3.0, requires_grad=True)
    c = a * b
    d = c + a
    loss = d**2
    mg.replay(loss).frames[-3].save(HERE / "step.svg")


def history() -> None:
    """A loop that once forgets zero_grad, beside a tape loop."""
    w, v = mg.tensor(3.0, requires_grad=True), mg.Variable(3.0)
    for_w, for_v = mg.optim.SGD([w], lr=0.1), mg.optim.SGD(0.1)
    with mg.history() as h, warnings.catch_warnings(action="ignore"):
        for clear in (True, False, True):
            (w * w).backward()
            for_w.step()
            if clear:
                for_w.zero_grad()
            with mg.GradientTape() as tape:
                loss = v * v
            for_v.apply_gradients([(tape.gradient(loss, v), v)])
    h.plot().save(HERE / "history.svg")


def loop() -> None:
    """The demo's page, at the third update."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 600}, reduced_motion="reduce")
        page.set_content(accumulation.page().html())
        for _ in range(8):
            page.keyboard.press("ArrowRight")
        page.screenshot(path=HERE / "loop.png")


def cnn() -> None:
    layers = nn.Conv2d(1, 4, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()
    model = nn.Sequential(*layers, nn.Linear(64, 10))
    loss = nn.functional.cross_entropy(model(mg.randn(8, 1, 8, 8)), np.arange(8))
    mg.draw(loss).save(HERE / "cnn.svg")


def sigmoids() -> None:
    model = nn.Sequential(*[x for _ in range(10) for x in (nn.Linear(8, 8), nn.Sigmoid())])
    loss = model(mg.randn(8, 8)).mean()
    mg.draw(loss).save(HERE / "sigmoids.svg")


def layers() -> None:
    """A ReLU net whose learning rate is too high."""
    hidden = [x for _ in range(4) for x in (nn.Linear(16, 16), nn.ReLU())]
    model, x = nn.Sequential(*hidden, nn.Linear(16, 2)), mg.randn(64, 16)
    optimizer = mg.optim.Adam(model.parameters(), lr=0.15)
    with mg.history() as h:
        for _ in range(30):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x), np.arange(64) % 2).backward()
            optimizer.step()
    h.plot_layers().save(HERE / "layers.svg")


def paths() -> None:
    optimizers = {
        "SGD": mg.optim.SGD(0.09),
        "momentum": mg.optim.SGD(0.02, momentum=0.8),
        "Adam": mg.optim.Adam(0.3),
    }
    chart = mg.draw_paths(
        lambda w: (w[0] ** 2 + 20 * w[1] ** 2) / 2, optimizers, start=[-5, 1], steps=40
    )
    chart.save(HERE / "paths.svg")


def rows() -> None:
    table = mg.zeros(5, 1, requires_grad=True)
    batches = [[1, 3, 3], [0, 1], [4]]
    gradients = [mg.autograd.grad(mg.gather(table, ids).sum(), table)[0] for ids in batches]
    mg.draw_rows(gradients).save(HERE / "rows.svg")


if __name__ == "__main__":
    # Text kept as text makes small files, and a fixed salt makes the same file each time.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "minigrad"}):
        for make in (net, step, history, loop, cnn, sigmoids, layers, paths, rows):
            mg.manual_seed(0)
            make()
