"""Losses with Keras's names and argument order: `loss(y_true, y_pred)`."""

from typing import Any

import numpy as np

from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.guards.layers import check_loss
from minigrad.nn import functional
from minigrad.nn.functional.losses import reduced
from minigrad.ops.dispatch import real_array
from minigrad.ops.op import derived
from minigrad.ops.products import as_rows

_REDUCTIONS = {"sum_over_batch_size": "mean", "mean": "mean", "sum": "sum", "none": "none"}


def _reduction(name: str | None) -> str:
    if name is not None and name not in _REDUCTIONS:
        raise bad_value("reduction", name, f"one of {list(_REDUCTIONS)}")
    return _REDUCTIONS[name or "none"]


class MeanSquaredError:
    """The mean of the squared differences. As in Keras, the last axis is always averaged.

    >>> import minigrad as mg
    >>> mg.losses.MeanSquaredError()(y_true=[1.0, 2.0], y_pred=[1.0, 4.0])
    tensor(2.)
    """

    def __init__(self, reduction: str | None = "sum_over_batch_size") -> None:
        self._reduction = _reduction(reduction)

    def __call__(self, y_true: Any, y_pred: Any) -> Tensor:
        if self._reduction == "mean":
            return functional.mse_loss(y_pred, y_true)
        errors = functional.mse_loss(y_pred, y_true, "none")
        return reduced(errors.mean(-1) if errors.ndim else errors, self._reduction)


class SparseCategoricalCrossentropy:
    """The loss of a classifier whose labels are integers. The classes are the last axis.

    >>> import minigrad as mg
    >>> loss = mg.losses.SparseCategoricalCrossentropy(from_logits=True)
    >>> round(loss(y_true=[0], y_pred=[[2.0, 1.0, -1.0]]).item(), 5)
    0.34901

    Args:
        from_logits: `y_pred` holds raw scores. Otherwise it must hold probabilities.
        ignore_class: Examples with this label do not count.
        reduction: "sum_over_batch_size" (the mean), "sum" or "none".
    """

    def __init__(
        self,
        from_logits: bool = False,
        ignore_class: int | None = None,
        reduction: str | None = "sum_over_batch_size",
    ) -> None:
        self.from_logits, self._reduction = from_logits, _reduction(reduction)
        self._ignored = np.iinfo(np.int64).min if ignore_class is None else ignore_class

    def __call__(self, y_true: Any, y_pred: Any) -> Tensor:
        scores, labels = convert_to_tensor(y_pred), real_array(y_true)
        wanted = scores.shape[:-1]
        if not scores.ndim or labels.shape not in (wanted, (*wanted, 1)):
            raise mistakes.label_shapes(scores.shape, labels.shape, wanted)
        if labels.dtype.kind == "f" and (labels == np.floor(labels)).all():
            labels = labels.astype(np.intp)  # Keras users often keep their labels as floats
        if not self.from_logits:
            if derived(lambda p: bool((p < 0).any() or (abs(p.sum(-1) - 1) > 1e-3).any()), scores):
                raise mistakes.not_probabilities()
            scores = scores.clip(1e-7, 1 - 1e-7).log()
        check_loss("cross_entropy", scores)
        loss = functional.cross_entropy(
            as_rows(scores),
            labels if labels.ndim == 1 else labels.reshape(-1),
            ignore_index=self._ignored,
            reduction=self._reduction,
        )
        return loss.reshape(wanted) if loss.ndim else loss
