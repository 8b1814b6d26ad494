"""What the losses compute. The prediction comes first, as in PyTorch."""

import math
import operator
from typing import Any

import numpy as np

from minigrad import functions
from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.guards.layers import check_loss
from minigrad.nn.arguments import floats, fraction
from minigrad.nn.calls import one_box
from minigrad.ops.dispatch import real_array
from minigrad.ops.elementwise import WHERE
from minigrad.ops.indexing import all_within, checked_ids
from minigrad.ops.neural import CROSS_ENTROPY, LOG_SOFTMAX
from minigrad.ops.op import derived, layout, value
from minigrad.ops.precision import narrow, wide
from minigrad.ops.products import as_rows
from minigrad.optim.settings import number

__all__ = [
    "binary_cross_entropy", "binary_cross_entropy_with_logits", "cross_entropy", "huber_loss",
    "l1_loss", "mse_loss", "nll_loss", "smooth_l1_loss",
]  # fmt: skip


def reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise bad_value("reduction", reduction, "'mean', 'sum' or 'none'")
    return losses.mean() if reduction == "mean" else losses.sum() if reduction == "sum" else losses


def _like(prediction: Tensor, given: Any) -> Any:
    """`given` in the predictions' dtype, so that a float32 model has a float32 loss."""
    given = real_array(given)
    return given if given.dtype == prediction.dtype else given.astype(prediction.dtype)


def matching(prediction: Any, target: Any) -> tuple[Tensor, Any]:
    """The two in one dtype, if their shapes are equal."""
    prediction = floats(prediction)
    target = _like(prediction, target)
    if prediction.shape != target.shape:
        raise mistakes.loss_shapes(prediction.shape, target.shape)
    return prediction, target


def _any_outside(given: Any, low: float, high: float) -> bool:
    return bool(given.min(initial=math.inf) < low or given.max(initial=0) > high)


def _check_chances(given: Any, what: str) -> None:
    if derived(_any_outside, given, 0, 1):
        raise mistakes.outside_0_to_1(what, value(given).min(), value(given).max())


@one_box
def mse_loss(input: Any, target: Any, reduction: str = "mean") -> Tensor:
    """The mean of the squared differences. The two shapes must be equal."""
    prediction, target = matching(input, target)
    return reduced((prediction - target).square(), reduction)


@one_box
def l1_loss(input: Any, target: Any, reduction: str = "mean") -> Tensor:
    """The mean of the absolute differences. The two shapes must be equal."""
    prediction, target = matching(input, target)
    return reduced(abs(prediction - target), reduction)


@one_box
def huber_loss(input: Any, target: Any, reduction: str = "mean", delta: float = 1.0) -> Tensor:
    """Half the squared difference up to `delta`, and a straight line beyond."""
    prediction, target = matching(input, target)
    difference, delta = prediction - target, number("delta", delta, positive=True)
    inside = functions.clip(difference, -delta, delta)
    return reduced(inside * (difference - inside / 2), reduction)


def smooth_l1_loss(input: Any, target: Any, *, reduction: str = "mean", beta: float = 1.0) -> Any:
    """`huber_loss` divided by its `delta`, which is called `beta` here. At 0 it is `l1_loss`."""
    if not beta:
        return l1_loss(input, target, reduction)
    return huber_loss(input, target, reduction, beta) / beta


def _weights(name: str, given: Any, prediction: Tensor) -> Any:
    """Weights that broadcast to the predictions' shape without making it larger."""
    weights, shape = _like(prediction, given), prediction.shape
    lengths = zip(weights.shape[::-1], shape[::-1])
    if weights.ndim > len(shape) or any([n not in (1, wanted) for n, wanted in lengths]):
        raise mistakes.argument_shape(name, weights.shape, f"{shape}, or broadcast to it")
    return weights


@one_box
def binary_cross_entropy_with_logits(
    input: Any, target: Any, weight: Any = None, *, reduction: str = "mean", pos_weight: Any = None
) -> Tensor:
    """The loss of a yes-or-no classifier, from its raw scores. It is finite for any scores.

    >>> import minigrad as mg
    >>> score = mg.tensor(0.0, requires_grad=True)
    >>> mg.nn.functional.binary_cross_entropy_with_logits(score, 1).backward()
    >>> score.grad
    tensor(-0.5)

    Args:
        input: Scores, of any shape.
        target: 0 or 1, or a probability, for each score.
        weight: Multiplies each loss.
        reduction: "mean", "sum" or "none".
        pos_weight: Multiplies the part of each loss that comes from the answer being yes.
    """
    scores, target = matching(input, target)
    check_loss("binary_cross_entropy_with_logits", scores, target)
    _check_chances(target, "targets")
    # The usual max(x, 0) + log(1 + exp(-|x|)) has two kinks at 0 whose gradients don't cancel.
    if_yes = functions.softplus(-scores)
    if pos_weight is not None:
        if_yes = if_yes * (1 + (_weights("pos_weight", pos_weight, scores) - 1) * target)
    losses = scores * (1 - target) + if_yes
    losses = losses if weight is None else losses * _weights("weight", weight, scores)
    return reduced(losses, reduction)


def _floored_log(p: Tensor) -> Tensor:
    least = max(math.exp(-100), np.finfo(p.dtype).tiny)
    if derived(lambda bare: bool((bare < least).any()), p):
        return functions.where(p < least, -100, (p + (p < least)).log())
    return functions.log(p)


@one_box
def binary_cross_entropy(
    input: Any, target: Any, weight: Any = None, *, reduction: str = "mean"
) -> Tensor:
    """The loss of a yes-or-no classifier, from probabilities. A sure, wrong answer costs 100.

    Once a sigmoid has rounded to 0 or 1 its gradient is gone, so prefer the form with logits.
    """
    p, target = matching(input, target)
    check_loss("binary_cross_entropy", p, target)
    _check_chances(p, "predictions")
    _check_chances(target, "targets")
    losses = _floored_log(1 - p) * (target - 1) - _floored_log(p) * target
    losses = losses if weight is None else losses * _weights("weight", weight, p)
    return reduced(losses, reduction)


def _class_weights(weight: Any, scores: Tensor) -> Any:
    weights, wanted = _like(scores, weight), scores.shape[-1:]
    if weights.shape != wanted:
        raise mistakes.argument_shape("weight", weights.shape, f"{wanted}: one per class")
    return weights


def _classes_last(scores: Tensor) -> Tensor:
    return functions.moveaxis(scores, 1, -1) if scores.ndim > 2 else scores


def _label_loss(
    scores: Tensor, target: Any, weight: Any, ignore_index: int, reduction: str, smoothing: float
) -> Tensor:
    """Minus the log-probability, in `scores`, of each label that counts."""
    labels, shape = real_array(target), scores.shape
    wanted = shape[:1] + shape[2:] if len(shape) > 1 else ()
    if labels.shape != wanted or not shape:
        raise mistakes.label_shapes(shape, labels.shape, wanted)
    if len(shape) != 2:
        scores, labels = as_rows(_classes_last(scores)), labels.reshape(-1)

    counted = derived(operator.ne, labels, ignore_index)
    ids = derived(_class_ids, labels, counted, scores.shape[1])
    if weight is None:
        total = wrap(derived(_at_least_one, counted, np.promote_types(scores.dtype, np.float32)))
    else:
        weight = convert_to_tensor(_class_weights(weight, scores))
        scores, total = scores * weight, functions.where(counted, wide(weight)[ids], 0).sum()
        total = total + (total == 0)
    losses = -scores[np.arange(len(ids)), ids]
    if smoothing:
        losses = (1 - smoothing) * losses - smoothing * scores.mean(1)
    losses = apply(WHERE, counted, losses, 0)
    if reduction == "mean" and len(ids):  # a batch in which nothing counts costs 0, not NaN
        return narrow(functions.divide(wide(losses).sum(), total), losses)  # type: ignore[no-any-return]
    return functions.reshape(losses, wanted) if reduction == "none" else reduced(losses, reduction)


def _class_ids(labels: Any, counted: Any, classes: int) -> Any:
    """The labels, checked, with class 0 in place of those that do not count."""
    return checked_ids(labels * counted, classes, "label", negative=False)


def _at_least_one(counted: Any, dtype: Any) -> Any:
    return np.maximum(counted.sum(), 1).astype(dtype)


@one_box
def nll_loss(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability of each example's label. Arguments are as for `cross_entropy`."""
    check_loss("nll_loss", log_p := floats(input))
    return _label_loss(log_p, target, weight, ignore_index, reduction, 0)


@one_box
def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The loss of a classifier, from its raw scores (logits). It stays finite for any scores.

    >>> import minigrad as mg
    >>> round(mg.nn.functional.cross_entropy([[2.0, 1.0, -1.0]], [0]).item(), 5)
    0.34901

    Args:
        input: Scores of shape (examples, classes), (classes,) or (examples, classes, ...).
        target: An integer label for each example, or probabilities in the shape of `input`.
        weight: How much each class counts.
        ignore_index: Examples with this label do not count, in the sum or in the mean.
        reduction: "mean", "sum" or "none".
        label_smoothing: The share of each target to spread evenly over all classes.
    """
    scores = input if type(input) is Tensor and input._requires_grad else floats(input)
    target = target if type(target) is Tensor else real_array(target)
    check_loss("cross_entropy", scores, target)
    if weight is None and reduction == "mean" and not label_smoothing:
        shape, labels = scores._value.shape, layout(target)
        # The usual case, a matrix of scores and a label in range for each row, is one op.
        fits = len(shape) == 2 and labels.shape == shape[:1] and shape[0]
        if fits and not 0 <= ignore_index < shape[1] and derived(all_within, target, shape[1]):
            return apply(CROSS_ENTROPY, scores, target, [])
    if not scores.ndim:
        raise mistakes.layer_input("cross_entropy", (), "a score for each class")
    smoothing = label_smoothing and fraction("label_smoothing", label_smoothing)
    log_p = apply(LOG_SOFTMAX, scores, 1 if scores.ndim > 1 else 0)
    if target.dtype.kind != "f" or target.shape != scores.shape:
        return _label_loss(log_p, target, weight, ignore_index, reduction, smoothing)

    _check_chances(target, "targets")
    log_p, target = _classes_last(log_p), _classes_last(floats(_like(scores, target)))
    if smoothing:
        target = (1 - smoothing) * target + smoothing / target.shape[-1]
    if weight is not None:
        target = target * _class_weights(weight, log_p)
    return reduced(-(log_p * target).sum(-1), reduction)
