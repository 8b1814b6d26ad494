"""Adagrad and RMSprop, with PyTorch's formulas. Each weight gets a step size of its own."""

from typing import Any, ClassVar

import numpy as np

from minigrad.errors.values import bad_value
from minigrad.optim.optimizer import Optimizer
from minigrad.optim.settings import Settings
from minigrad.optim.updates import State


class Adagrad(Optimizer):
    """Step along the gradient, divided by the root of the sum of all its squares so far.

    Args:
        params: The tensors to update. Leave it out to give them with the first update.
        lr: The learning rate, 0.01 unless given.
        lr_decay: Divide the rate by `1 + lr_decay * (step - 1)`.
        weight_decay: Add `weight_decay * w` to the gradient.
        initial_accumulator_value: What the sum starts from.
        eps: Added to the divisor: 1e-10.
        **options: Clipping and accumulation: see `Optimizer`.
    """

    def update(self, w: Any, g: Any, state: State) -> Any:
        """The new weights. The steps shrink as the sum grows."""
        if self.weight_decay:
            g = g + self.weight_decay * w
        state["sum"] = state.get("sum", self.initial_accumulator_value) + g * g
        rate = self.lr / (1 + self.lr_decay * (state["step"] - 1))
        return w - rate * g / (np.sqrt(state["sum"]) + self.eps)

    defaults: ClassVar = {"lr": 0.01, "lr_decay": 0.0, "weight_decay": 0.0}
    defaults |= {"initial_accumulator_value": 0.0, "eps": 1e-10}
    _moments = ("sum",)


class RMSprop(Optimizer):
    """Step along the gradient, divided by its running root mean square.

    Args:
        params: The tensors to update. Leave it out to give them with the first update.
        lr: The learning rate, 0.01 unless given.
        alpha: How slowly the running mean forgets: 0.99.
        eps: Added to the divisor: 1e-8.
        weight_decay: Add `weight_decay * w` to the gradient.
        momentum: Step along `velocity = momentum * velocity + g / divisor`.
        centered: Divide by the running standard deviation instead.
        **options: Clipping and accumulation: see `Optimizer`.
    """

    def update(self, w: Any, g: Any, state: State) -> Any:
        """The new weights."""
        if self.weight_decay:
            g = g + self.weight_decay * w
        alpha = self.alpha
        square = state["square_avg"] = alpha * state.get("square_avg", 0) + (1 - alpha) * g * g
        if self.centered:
            mean = state["grad_avg"] = alpha * state.get("grad_avg", 0) + (1 - alpha) * g
            square = np.maximum(square - mean * mean, 0)  # rounding can take it below zero
        step = g / (np.sqrt(square) + self.eps)
        if self.momentum:
            step = state["momentum_buffer"] = self.momentum * state.get("momentum_buffer", 0) + step
        return w - self.lr * step

    defaults: ClassVar = {"lr": 0.01, "alpha": 0.99, "eps": 1e-8, "weight_decay": 0.0}
    defaults |= {"momentum": 0.0, "centered": False}
    _moments = ("square_avg",)

    def _check(self, group: Settings) -> None:
        if group["alpha"] > 1:
            raise bad_value("alpha", group["alpha"], "between 0 and 1")
