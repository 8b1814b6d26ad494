"""Adam and AdamW, with PyTorch's formulas."""

import math
from functools import lru_cache
from typing import Any, Unpack

import numpy as np
from numpy import divide, multiply, sqrt

from minigrad.errors.values import bad_value
from minigrad.optim.optimizer import Optimizer, SharedOptions, Update
from minigrad.optim.settings import Settings, as_arrays, attribute, check_range, either, number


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

    _decoupled, _default_decay = False, 0.0
    betas, beta_1, beta_2 = attribute("betas"), attribute("betas", 0), attribute("betas", 1)
    eps = epsilon = attribute("eps")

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
            "weight_decay": self._default_decay if weight_decay is None else weight_decay,
            "amsgrad": amsgrad,
            "lazy": lazy,
        }
        super().__init__(params, lr, settings, **options)

    def _check(self, settings: Settings) -> None:
        check_range(settings, "lr", "eps", "weight_decay")
        betas = settings["betas"]
        if np.shape(betas) != (2,) or any(number("Each beta", beta) >= 1 for beta in betas):
            raise bad_value("betas", betas, "two numbers from 0 up to, but not including, 1")
        settings["betas"] = (float(betas[0]), float(betas[1]))

    def _moves_only_given_rows(self, settings: Settings) -> bool:
        return bool(settings["lazy"])

    def _moments(self, settings: Settings) -> tuple[str, ...]:
        both = ("exp_avg", "exp_avg_sq")
        return (*both, "max_exp_avg_sq") if settings["amsgrad"] else both

    def _update(self, settings: Settings, dtype: Any) -> Update:
        lr, decay, (beta_1, beta_2) = settings["lr"], settings["weight_decay"], settings["betas"]
        eps, amsgrad, decoupled = settings["eps"], settings["amsgrad"], self._decoupled
        old_1, new_1, old_2, new_2 = as_arrays(dtype, beta_1, 1 - beta_1, beta_2, 1 - beta_2)

        def update(w: Any, g: Any, state: dict[str, Any]) -> Any:
            if decay and decoupled:
                w = w * (1 - lr * decay)
            elif decay:
                g = g + decay * w

            # One scratch array serves every line, and ends up as the new weights.
            mean, square = state["exp_avg"], state["exp_avg_sq"]
            scratch = g * new_1
            mean *= old_1
            mean += scratch  # mean = β₁ mean + (1 − β₁) g
            multiply(g, g, scratch)
            scratch *= new_2
            square *= old_2
            square += scratch  # square = β₂ square + (1 − β₂) g²
            if amsgrad:
                square = np.maximum(state["max_exp_avg_sq"], square, out=state["max_exp_avg_sq"])

            rate, floor = _corrected(state["step"], lr, eps, beta_1, beta_2, dtype)
            sqrt(square, scratch)
            scratch += floor
            divide(mean, scratch, scratch)
            scratch *= rate
            scratch += w  # w − lr (mean / bias₁) / (√(square / bias₂) + ε)
            return scratch

        return update


@lru_cache(maxsize=8)
def _corrected(step: int, lr: float, eps: float, beta_1: float, beta_2: float, dtype: Any) -> Any:
    """`-lr` and `eps`, scaled to make up for both means starting at zero, and so too small."""
    bias_1, root_bias_2 = 1 - beta_1**step, math.sqrt(1 - beta_2**step)
    return np.array(-lr * root_bias_2 / bias_1, dtype), np.array(eps * root_bias_2, dtype)


class AdamW(Adam):
    """Adam whose `weight_decay`, 0.01 unless given, shrinks the weights directly."""

    _decoupled, _default_decay = True, 0.01
