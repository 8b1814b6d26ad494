"""`keras.metrics`. Each is a running mean, of values or of a function of `y_true` and `y_pred`."""

from typing import Any

import numpy as np

from minigrad.tensorflow.keras import losses
from minigrad.tensorflow.module import default_name
from minigrad.tensorflow.names import convert, method, publish, redefine


class Mean:
    """The mean of all that it was given since `reset_state`."""

    def __init__(self, name: Any = None) -> None:
        self.name = name or default_name(self)
        self.reset_state()

    def reset_state(self) -> None:
        self._total = self._count = 0.0

    def update_state(self, values: Any, sample_weight: Any = None) -> None:
        values = convert(values).numpy()
        weights = convert(1 if sample_weight is None else sample_weight).numpy()
        weights = np.broadcast_to(weights.T, values.shape[::-1]).T  # one for each example
        self._total += (values * weights).sum(dtype=float)
        self._count += weights.sum(dtype=float)

    def result(self) -> Any:
        return convert(self._total / (self._count or 1), "float32")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.update_state(*args, **kwargs)
        return self.result()


def _metric(function: Any) -> Any:
    def update_state(self: Any, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        Mean.update_state(self, method(function)(convert(y_true), convert(y_pred)), sample_weight)

    return type("<metric>", (Mean,), {"update_state": update_state})


def _same(y_true: Any, y_pred: Any) -> Any:
    return np.equal(*losses._paired(y_true, y_pred.astype(float)))


Accuracy = _metric(_same)
BinaryAccuracy = _metric(lambda y, p: _same(y, p > 0.5))
CategoricalAccuracy = _metric(lambda y, p: _same(y.argmax(-1), p.argmax(-1)))
SparseCategoricalAccuracy = _metric(lambda y, p: _same(y, p.argmax(-1)))
MeanSquaredError = _metric(lambda y, p: losses.MSE(y, p.astype(float)))
MeanAbsoluteError = _metric(lambda y, p: losses.MAE(y, p.astype(float)))

redefine(Mean)
__all__ = publish(globals())
