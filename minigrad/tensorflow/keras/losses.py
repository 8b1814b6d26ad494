"""`keras.losses`. Each is called as `loss(y_true, y_pred)`, and averages the last axis first."""

from functools import partial
from typing import Any

import minigrad as mg
from minigrad.errors.training import loss_shapes, not_probabilities
from minigrad.errors.values import bad_value
from minigrad.namespaces import check_arguments
from minigrad.ops.op import derived
from minigrad.tensorflow import arrays, nn
from minigrad.tensorflow.names import convert, floats, method, publish, redefine

_REDUCTIONS = {"sum_over_batch_size": mg.mean, "sum": mg.sum, "none": None, None: None}


def _paired(y_true: Any, y_pred: Any) -> Any:
    """The two in one dtype and shape. A last axis of length 1 on just one of them does no harm."""
    y_true = arrays.cast(y_true, (y_pred := floats(y_pred)).dtype)
    short, long = sorted([y_true.shape, y_pred.shape], key=len)
    if long not in (short, (*short, 1)):
        raise loss_shapes(y_pred.shape, y_true.shape)
    shape = long if len(short) < 2 else short
    return tuple([x if x.shape == shape else x.reshape(shape) for x in (y_true, y_pred)])


def _are_not_chances(p: Any, classes: bool) -> bool:
    return bool((p < 0).any() or (abs(p.sum(-1) - 1) > 1e-3 if classes else p > 1).any())


def _logits(y_pred: Any, from_logits: bool, classes: bool = True) -> Any:
    """Raw scores. Where Keras would take them for probabilities in silence, this refuses."""
    scores = convert(getattr(y_pred, "_logits", y_pred))
    if from_logits or hasattr(y_pred, "_logits"):
        return scores
    if derived(_are_not_chances, scores, classes):
        raise not_probabilities()
    chances = scores.clip(1e-7, 1 - 1e-7)
    return chances.log() if classes else (chances / (1 - chances)).log()


def binary_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False) -> Any:
    pair = _paired(y_true, _logits(y_pred, from_logits, classes=False))
    return nn.sigmoid_cross_entropy_with_logits(*pair).mean(-1)


def categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False) -> Any:
    return nn.softmax_cross_entropy_with_logits(*_paired(y_true, _logits(y_pred, from_logits)))


def sparse_categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False) -> Any:
    labels, logits = arrays.cast(y_true, "int64"), _logits(y_pred, from_logits)
    return nn.sparse_softmax_cross_entropy_with_logits(labels, logits)


def huber(y_true: Any, y_pred: Any, delta: float = 1.0) -> Any:
    size = abs(mg.subtract(*_paired(y_true, y_pred)))
    return mg.where(size <= delta, size * size / 2, delta * (size - delta / 2)).mean(-1)


MSE = method(lambda y_true, y_pred: mg.subtract(*_paired(y_true, y_pred)).square().mean(-1))
MAE = method(lambda y_true, y_pred: abs(mg.subtract(*_paired(y_true, y_pred))).mean(-1))


class Loss:
    """Subclass it, and write `call(y_true, y_pred)` to give one loss for each example."""

    _function: Any = staticmethod(lambda y_true, y_pred: None)

    def __init__(self, *args: Any, reduction: Any = "sum_over_batch_size", **settings: Any) -> None:
        check_arguments(type(self).__name__, partial(self._function, 0, 0), args, settings)
        if reduction not in _REDUCTIONS:
            raise bad_value("reduction", reduction, f"one of {[*_REDUCTIONS]}")
        self.reduction, self._args, self._settings = reduction, args, settings

    def call(self, y_true: Any, y_pred: Any) -> Any:
        return self._function(y_true, y_pred, *self._args, **self._settings)

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        losses = self.call(arrays.cast(y_true, "float32"), arrays.cast(y_pred, "float32"))
        if sample_weight is not None:
            weights = arrays.cast(sample_weight, "float32")
            losses *= weights[..., 0] if weights.ndim > losses.ndim else weights
        return reduce(losses) if (reduce := _REDUCTIONS[self.reduction]) else losses


def _loss(function: Any) -> Any:
    return type("<loss>", (Loss,), {"_function": staticmethod(function)})


MeanSquaredError, MeanAbsoluteError, Huber = map(_loss, (MSE, MAE, huber))
BinaryCrossentropy = _loss(binary_crossentropy)
CategoricalCrossentropy = _loss(categorical_crossentropy)
SparseCategoricalCrossentropy = _loss(sparse_categorical_crossentropy)

redefine(Loss)
__all__ = publish(globals())
