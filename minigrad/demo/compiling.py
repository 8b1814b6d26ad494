"""A 2-3-1 net's tape, written out as the NumPy code that then trains it."""

import time
from typing import Any

import numpy as np

import minigrad as mg

STEPS = 1000


def _train(compiled: bool) -> tuple[Any, list[mg.Tensor], float]:
    rng = np.random.default_rng(0)
    x, y = mg.tensor([[0.0, 0], [0, 1], [1, 0], [1, 1]]), mg.tensor([[0.0], [1], [1], [0]])
    shapes = [(2, 3), (3,), (3, 1), (1,)]
    weights = [mg.tensor(rng.normal(size=shape), requires_grad=True) for shape in shapes]
    w1, b1, w2, b2 = weights

    def net(x: Any, y: Any) -> Any:
        hidden = np.tanh(x @ w1 + b1)
        error = hidden @ w2 + b2 - y
        loss = (error**2).mean()
        return loss

    loss_of = mg.compile(net, x, y) if compiled else net
    optimizer, start = mg.optim.SGD(weights, lr=0.1), time.perf_counter()
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss_of(x, y).backward()
        optimizer.step()
    return loss_of, weights, (time.perf_counter() - start) / STEPS


def report() -> str:
    (_, eager, slow), (net, compiled, quick) = _train(False), _train(True)
    gap = max([abs(a - b).max().item() for a, b in zip(eager, compiled)])
    lines = [
        "A tape is a program: mg.compile(net, x, y).source, for a 2-3-1 net that learns XOR\n",
        *[f"   {line}".rstrip() for line in net.source.splitlines()],
        f"\n   A step takes {quick * 1e6:.0f} µs compiled, and {slow * 1e6:.0f} µs eagerly.",
        f"   The two sets of weights differ by at most {gap:.1e}, after {STEPS:,} steps.",
    ]
    return "\n".join(lines)
