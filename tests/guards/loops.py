"""One small problem, and a training step in each style."""

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn

X = np.random.default_rng(0).normal(size=(8, 3))
Y, LABELS = X[:, :1] * 2, np.arange(8) % 3
STEPS = 20  # past the last look that any guard takes before it warns


def mlp(outputs=1):
    return nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, outputs))


def sgd(weights):
    return mg.optim.SGD(weights, lr=0.01)


def error(prediction):
    return ((prediction - Y) ** 2).mean()


def by_backward(optimizer, loss):
    optimizer.zero_grad()
    loss().backward()
    optimizer.step()


def by_tape(optimizer, loss):
    variables = optimizer.param_groups[0]["params"]
    with mg.GradientTape() as tape:
        value = loss()
    optimizer.apply_gradients(zip(tape.gradient(value, variables), variables))


def train(step, optimizer, loss):
    for _ in range(STEPS):
        step(optimizer, loss)


both_styles = pytest.mark.parametrize("step", [by_backward, by_tape])
