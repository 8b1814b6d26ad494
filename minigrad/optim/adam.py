"""Adam and AdamW, with PyTorch's formulas."""

from typing import Any, ClassVar

import numpy as np

from minigrad.errors.values import bad_value
from minigrad.optim.optimizer import Optimizer
from minigrad.optim.settings import Settings, number
from minigrad.optim.updates import State


class Adam(Optimizer):
    """Step along the gradient's running mean, divided by its running root mean square.

    >>> import minigrad as mg
    >>> w = mg.tensor(1.0, requires_grad=True)
    >>> optimizer = mg.optim.Adam([w], lr=0.1)
    >>> (50 * w).backward()
    >>> optimizer.step()
    >>> round(w.item(), 6)
    0.9

    Args:
        params: The tensors to update. Leave it out to give them with the first update.
        lr: The learning rate, 0.001 unless given. `learning_rate` is the same.
        betas: How slowly the two running means forget: (0.9, 0.999), or `beta_1` and `beta_2`.
        eps: Added to the divisor: 1e-8.
        weight_decay: Add `weight_decay * w` to the gradient. `AdamW` shrinks `w` instead.
        amsgrad: Divide by the largest mean square seen so far.
        lazy: Given a sparse gradient, leave the other rows and their moments alone. That makes
            a step cost only the rows touched, and differs from the dense result.
        **options: Clipping and accumulation: see `Optimizer`.
    """

    def update(self, w: Any, g: Any, state: State) -> Any:
        """The new weights, each about `lr` from the old."""
        if self.weight_decay:
            w, g = self._decayed(w, g)
        step, (beta_1, beta_2) = state["step"], self.betas
        mean = beta_1 * state.get("exp_avg", 0) + (1 - beta_1) * g
        square = beta_2 * state.get("exp_avg_sq", 0) + (1 - beta_2) * g * g
        state["exp_avg"], state["exp_avg_sq"] = mean, square
        if self.amsgrad:
            square = state["max_exp_avg_sq"] = np.maximum(state.get("max_exp_avg_sq", 0), square)
        # Both means start at zero, so at first they are too small by these factors.
        bias_1, bias_2 = 1 - beta_1**step, 1 - beta_2**step
        return w - self.lr / bias_1 * mean / (np.sqrt(square / bias_2) + self.eps)

    def _decayed(self, w: Any, g: Any) -> tuple[Any, Any]:
        return w, g + self.weight_decay * w

    defaults: ClassVar = {"betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0.0}
    defaults |= {"amsgrad": False, "lazy": False}
    _aliases: ClassVar = {"beta_1": ("betas", 0), "beta_2": ("betas", 1)}
    _moments = ("exp_avg", "exp_avg_sq")

    def _check(self, group: Settings) -> None:
        betas = group["betas"]
        group["betas"] = tuple(number("Each beta", b) for b in betas) if np.iterable(betas) else ()
        if len(group["betas"]) != 2 or max(group["betas"]) >= 1:
            raise bad_value("betas", betas, "a pair of numbers from 0 up to, but not including, 1")

    def _by_rows(self, variable: Any) -> bool:
        return bool(self.lazy)


class AdamW(Adam):
    """Adam whose `weight_decay`, 0.01 unless given, shrinks the weights directly."""

    defaults: ClassVar = {"weight_decay": 0.01}

    def _decayed(self, w: Any, g: Any) -> tuple[Any, Any]:
        return w * (1 - self.lr * self.weight_decay), g
