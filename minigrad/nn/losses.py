"""Losses as objects, called as `loss(prediction, target)`. `mg.losses` has Keras's order."""

from typing import Any

from minigrad.engine.tensor import Tensor
from minigrad.nn import functional
from minigrad.nn.function_layer import FunctionLayer

__all__ = [
    "BCELoss", "BCEWithLogitsLoss", "CrossEntropyLoss", "HuberLoss", "L1Loss", "MSELoss", "NLLLoss",
    "SmoothL1Loss",
]  # fmt: skip


class _Loss(FunctionLayer):
    def _keep(self, name: str, given: Any) -> None:
        keep = self.register_buffer if name in ("weight", "pos_weight") else super()._keep
        keep(name, given)

    def forward(self, input: Any, target: Any) -> Tensor:
        return self._run(input, target)


class MSELoss(_Loss, function=functional.mse_loss, by_name=True):
    """The mean squared error. See `functional.mse_loss`."""


class L1Loss(_Loss, function=functional.l1_loss, by_name=True):
    """The mean absolute error. See `functional.l1_loss`."""


class HuberLoss(_Loss, function=functional.huber_loss):
    """Squared for small errors, and absolute for large ones. See `functional.huber_loss`."""


class SmoothL1Loss(_Loss, function=functional.smooth_l1_loss):
    """`HuberLoss` with slope 1 for large errors. See `functional.smooth_l1_loss`."""


class NLLLoss(_Loss, function=functional.nll_loss):
    """The loss of a classifier, from log-probabilities. See `functional.nll_loss`."""


class CrossEntropyLoss(_Loss, function=functional.cross_entropy):
    """The loss of a classifier, from raw scores. See `functional.cross_entropy`."""


class BCELoss(_Loss, function=functional.binary_cross_entropy):
    """A yes-or-no loss, from probabilities. See `functional.binary_cross_entropy`."""


class BCEWithLogitsLoss(_Loss, function=functional.binary_cross_entropy_with_logits):
    """A yes-or-no loss, from raw scores. See `functional.binary_cross_entropy_with_logits`."""
