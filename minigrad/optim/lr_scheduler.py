"""Learning rates that change as training goes on, with PyTorch's names and formulas.

Call `scheduler.step()` after `optimizer.step()`: once in each epoch, or in each batch.

>>> import minigrad as mg
>>> optimizer = mg.optim.SGD([mg.Variable(1.0)], lr=0.5)
>>> scheduler = mg.optim.lr_scheduler.ExponentialLR(optimizer, gamma=0.5)
>>> scheduler.step()
>>> optimizer.lr
0.25
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

from minigrad.errors.training import state_mismatch
from minigrad.errors.values import bad_value
from minigrad.ops.op import value
from minigrad.optim.settings import number

__all__ = [
    "CosineAnnealingLR", "ExponentialLR", "LRScheduler", "LambdaLR", "MultiStepLR",
    "ReduceLROnPlateau", "StepLR",
]  # fmt: skip


@dataclass(eq=False)
class LRScheduler:
    """The base of every scheduler. To make your own, write `get_lr`.

    Attributes:
        base_lrs: The rate that each group of parameters started with.
        last_epoch: How many times `step` has been called.
    """

    optimizer: Any

    def __post_init__(self) -> None:
        for name in vars(self).keys() & {"step_size", "T_max"}:
            number(name, getattr(self, name), positive=True)
        self.base_lrs, self.last_epoch = self.get_last_lr(), 0
        self._set(self.get_lr())

    def get_lr(self) -> list[float]:
        """Each group's next rate. Most are a factor of its last, so that schedulers combine."""
        factor = self._factor(self.last_epoch)
        return [lr * factor for lr in self.get_last_lr()]

    def _factor(self, epoch: int) -> float:
        raise NotImplementedError(f"Write {type(self).__name__}.get_lr(self).")

    def _set(self, rates: list[float]) -> None:
        for group, lr in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = lr

    def step(self) -> None:
        """Move on to the next rate."""
        self.last_epoch += 1
        self._set(self.get_lr())

    def get_last_lr(self) -> list[float]:
        """The rate that each group has now."""
        return [group["lr"] for group in self.optimizer.param_groups]

    def state_dict(self) -> dict[str, Any]:
        """Its settings and count. The rates themselves are in the optimizer's."""
        return {k: x for k, x in vars(self).items() if k not in ("optimizer", "lr_lambda")}

    def load_state_dict(self, state_dict: Any) -> None:
        """Resume from a `state_dict()`, or from the result of `np.load`."""
        if lost := [name for name in self.state_dict() if name not in state_dict]:
            raise state_mismatch(f"it lacks {lost}")
        saved = {name: state_dict[name] for name in self.state_dict()}
        vars(self).update({k: x.tolist() if hasattr(x, "tolist") else x for k, x in saved.items()})


@dataclass(eq=False)
class StepLR(LRScheduler):
    """Multiply the rate by `gamma` at every `step_size`th step."""

    step_size: int
    gamma: float = 0.1

    def _factor(self, epoch: int) -> float:
        return 1 if epoch % self.step_size or not epoch else self.gamma


@dataclass(eq=False)
class MultiStepLR(LRScheduler):
    """Multiply the rate by `gamma` at each of the steps in `milestones`."""

    milestones: Any
    gamma: float = 0.1

    def _factor(self, epoch: int) -> float:
        return float(self.gamma ** list(self.milestones).count(epoch))


@dataclass(eq=False)
class ExponentialLR(LRScheduler):
    """Multiply the rate by `gamma` at every step."""

    gamma: float

    def _factor(self, epoch: int) -> float:
        return self.gamma if epoch else 1


@dataclass(eq=False)
class CosineAnnealingLR(LRScheduler):
    """Lower the rate to `eta_min` in `T_max` steps, along half a cosine."""

    T_max: int
    eta_min: float = 0.0

    def get_lr(self) -> list[float]:
        epoch, low = self.last_epoch, self.eta_min
        now, before = (1 + math.cos(math.pi * t / self.T_max) for t in (epoch, max(epoch - 1, 0)))
        rates = zip(self.get_last_lr(), self.base_lrs)
        if not before:  # it has reached the bottom, and starts to rise again
            return [lr + (start - low) * now / 2 for lr, start in rates]
        return [low + (lr - low) * now / before for lr, _ in rates]


@dataclass(eq=False)
class LambdaLR(LRScheduler):
    """Multiply the starting rate by `lr_lambda(step)`. A list gives each group its own function."""

    lr_lambda: Any

    def get_lr(self) -> list[float]:
        each = [self.lr_lambda] * len(self.base_lrs) if callable(self.lr_lambda) else self.lr_lambda
        return [lr * f(self.last_epoch) for lr, f in zip(self.base_lrs, each, strict=True)]


@dataclass(eq=False)
class ReduceLROnPlateau(LRScheduler):
    """Multiply the rate by `factor` once `step(loss)` has not improved for over `patience` steps.

    To improve is to beat the best by the share `threshold`. `mode="max"` is for an accuracy.
    """

    mode: str = "min"
    factor: float = 0.1
    patience: int = 10
    threshold: float = 1e-4
    _: KW_ONLY
    min_lr: float = 0.0

    def __post_init__(self) -> None:
        if self.mode not in ("min", "max"):
            raise bad_value("mode", self.mode, "'min' or 'max'")
        self.best = math.inf if self.mode == "min" else -math.inf
        self.last_epoch = self.num_bad_epochs = 0

    def step(self, metrics: Any) -> None:  # type: ignore[override]
        """Note one more result, and lower the rate if it is time to."""
        now, sign = float(value(metrics)), 1 if self.mode == "min" else -1
        self.last_epoch, self.num_bad_epochs = self.last_epoch + 1, self.num_bad_epochs + 1
        if sign * now < sign * self.best * (1 - sign * self.threshold):
            self.best, self.num_bad_epochs = now, 0
        if self.num_bad_epochs > self.patience:
            lower = [(lr, max(lr * self.factor, self.min_lr)) for lr in self.get_last_lr()]
            self._set([new if lr - new > 1e-8 else lr for lr, new in lower])
            self.num_bad_epochs = 0
