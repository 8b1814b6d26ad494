"""Optimizers. Each works in both styles: `zero_grad` and `step`, or `apply_gradients`."""

from minigrad.optim import lr_scheduler
from minigrad.optim.accumulator import GradientAccumulator
from minigrad.optim.adam import Adam, AdamW
from minigrad.optim.adaptive import Adagrad, RMSprop
from minigrad.optim.optimizer import Optimizer
from minigrad.optim.sgd import SGD

__all__ = [
    "SGD", "Adagrad", "Adam", "AdamW", "GradientAccumulator", "Optimizer", "RMSprop",
    "lr_scheduler",
]  # fmt: skip
