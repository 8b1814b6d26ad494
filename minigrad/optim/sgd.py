"""Stochastic gradient descent, with PyTorch's formulas."""

from typing import Any, Unpack

from minigrad.errors.values import bad_value
from minigrad.optim.optimizer import Optimizer, SharedOptions, Update
from minigrad.optim.settings import Settings, as_arrays, attribute, check_range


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

    momentum = attribute("momentum")

    def __init__(
        self,
        params: Any = None,
        lr: float | None = None,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        **options: Unpack[SharedOptions],
    ) -> None:
        settings = {
            "momentum": momentum,
            "dampening": dampening,
            "weight_decay": weight_decay,
            "nesterov": nesterov,
        }
        super().__init__(params, lr, settings, **options)

    def _check(self, settings: Settings) -> None:
        check_range(settings, "lr", "momentum", "dampening", "weight_decay")
        if settings["nesterov"] and (not settings["momentum"] or settings["dampening"]):
            raise bad_value("nesterov", True, "False unless momentum > 0 and dampening is 0")

    def _moves_only_given_rows(self, settings: Settings) -> bool:
        return not (settings["momentum"] or settings["weight_decay"])

    def _moments(self, settings: Settings) -> tuple[str, ...]:
        return ("momentum_buffer",) if settings["momentum"] else ()

    def _update(self, settings: Settings, dtype: Any) -> Update:
        decay, momentum = settings["weight_decay"], settings["momentum"]
        dampening, nesterov = settings["dampening"], settings["nesterov"]
        (minus_lr,) = as_arrays(dtype, -settings["lr"])

        def update(w: Any, g: Any, state: dict[str, Any]) -> Any:
            if decay:
                g = g + decay * w
            if momentum:
                velocity = state["momentum_buffer"]
                velocity *= momentum
                velocity += (1 - dampening) * g if dampening and state["step"] > 1 else g
                g = g + momentum * velocity if nesterov else velocity
            new = g * minus_lr
            new += w
            return new

        return update
