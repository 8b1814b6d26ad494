"""Adam and AdamW, with PyTorch's formulas."""

from typing import Any, ClassVar, Unpack

import numpy as np

from minigrad.engine.tensor import Tensor
from minigrad.errors.values import bad_value
from minigrad.optim.groups import SharedOptions
from minigrad.optim.optimizer import Optimizer
from minigrad.optim.settings import Settings, attribute, either, number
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
        eps: Added to the divisor: 1e-8. `epsilon` is the same.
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

    betas: tuple[float, float]
    eps: float
    weight_decay: float
    amsgrad: bool
    lazy: bool
    defaults: ClassVar = {
        "betas": (0.9, 0.999),
        "eps": 1e-8,
        "weight_decay": 0.0,
        "amsgrad": False,
        "lazy": False,
    }
    beta_1, beta_2, epsilon = attribute("betas", 0), attribute("betas", 1), attribute("eps")
    _moments = ("exp_avg", "exp_avg_sq")

    def __init__(
        self,
        params: Any = None,
        lr: float | None = None,
        betas: tuple[float, float] | None = None,
        eps: float | None = None,
        weight_decay: float | None = None,
        amsgrad: bool = False,
        *,
        lazy: bool = False,
        beta_1: float | None = None,
        beta_2: float | None = None,
        epsilon: float | None = None,
        **options: Unpack[SharedOptions],
    ) -> None:
        if betas is not None and np.shape(betas) != (2,):
            raise bad_value("betas", betas, "a pair, such as (0.9, 0.999)")
        first, second = (None, None) if betas is None else betas
        settings = {
            "betas": (
                either(0.9, betas=first, beta_1=beta_1),
                either(0.999, betas=second, beta_2=beta_2),
            ),
            "eps": either(1e-8, eps=eps, epsilon=epsilon),
            "weight_decay": either(self.defaults["weight_decay"], weight_decay=weight_decay),
            "amsgrad": amsgrad,
            "lazy": lazy,
        }
        super().__init__(params, lr, **settings, **options)

    def _checked(self, group: Settings) -> Settings:
        group = super()._checked(group)
        betas = group["betas"]
        if np.shape(betas) != (2,) or any(number("Each beta", beta) >= 1 for beta in betas):
            raise bad_value("betas", betas, "two numbers from 0 up to, but not including, 1")
        return group | {"betas": (float(betas[0]), float(betas[1]))}

    def _by_rows(self, variable: Tensor) -> bool:
        return self.lazy


class AdamW(Adam):
    """Adam whose `weight_decay`, 0.01 unless given, shrinks the weights directly."""

    defaults: ClassVar = {"weight_decay": 0.01}

    def _decayed(self, w: Any, g: Any) -> tuple[Any, Any]:
        return w * (1 - self.lr * self.weight_decay), g
