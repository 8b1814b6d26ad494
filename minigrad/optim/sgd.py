"""Stochastic gradient descent, with PyTorch's formulas."""

import math
from typing import Any, ClassVar

from minigrad.errors.values import bad_value
from minigrad.optim.optimizer import Optimizer
from minigrad.optim.settings import Settings
from minigrad.optim.updates import State


class SGD(Optimizer):
    """Step against the gradient: `w -= lr * g`.

    >>> import minigrad as mg
    >>> w = mg.Variable(1.0)
    >>> mg.optim.SGD(0.25).apply_gradients([(2.0, w)])
    >>> w
    Variable(0.5)

    Args:
        params: The tensors to update. Leave it out to give them with the first update.
        lr: The learning rate, 0.001 unless given. `learning_rate` is the same.
        momentum: Step along `velocity = momentum * velocity + (1 - dampening) * g`.
        dampening: See `momentum`.
        weight_decay: Add `weight_decay * w` to the gradient.
        nesterov: Step along `g + momentum * velocity`.
        **options: Clipping and accumulation: see `Optimizer`.
    """

    def update(self, w: Any, g: Any, state: State) -> Any:
        """The new weights, one step downhill."""
        if self.weight_decay:
            g = g + self.weight_decay * w
        if self.momentum:
            push = (1 - self.dampening) * g if self.dampening and "momentum_buffer" in state else g
            velocity = self.momentum * state.get("momentum_buffer", 0) + push
            state["momentum_buffer"] = velocity
            g = g + self.momentum * velocity if self.nesterov else velocity
        return w - self.lr * g

    defaults: ClassVar = {"momentum": 0.0, "dampening": 0.0, "weight_decay": 0.0, "nesterov": False}

    def _check(self, group: Settings) -> None:
        if group["nesterov"] and (not group["momentum"] or group["dampening"]):
            raise bad_value("nesterov", True, "False unless momentum > 0 and dampening is 0")

    def _by_rows(self, variable: Any) -> bool:
        # A row with no gradient stays where it is. On a tiny table, skipping it saves no time.
        plain = type(self).update is SGD.update and not (self.momentum or self.weight_decay)
        return plain and math.prod(variable.shape) > 2048
