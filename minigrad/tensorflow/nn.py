"""`tf.nn`. Images are (batch, height, width, channels)."""

from functools import partial
from typing import Any

import numpy as np

import minigrad as mg
from minigrad.errors.values import bad_value
from minigrad.nn import functional as F
from minigrad.nn.arguments import pair
from minigrad.ops.shapes import integers
from minigrad.tensorflow import arrays, math
from minigrad.tensorflow.names import Floats, Integers, floats, method, op, publish

_on_floats = partial(op, kinds="f")

relu = op(lambda features: mg.relu(features), 1, "fiu")
leaky_relu = _on_floats(lambda features, alpha=0.2: F.leaky_relu(features, alpha))
elu = _on_floats(lambda features: mg.where(features > 0, features, np.expm1(features.clip(max=0))))
silu = _on_floats(lambda features: F.silu(features))
gelu = _on_floats(lambda features: F.gelu(features))
softmax = _on_floats(lambda logits, axis=None: logits.softmax(-1 if axis is None else axis))
log_softmax = _on_floats(lambda logits, axis=None: logits.log_softmax(-1 if axis is None else axis))
dropout = _on_floats(lambda x, rate: F.dropout(x, rate))
bias_add = op(lambda value, bias: value + bias, 2)
l2_loss = _on_floats(lambda t: t.square().sum() / 2)
embedding_lookup = method(lambda params, ids: arrays.gather(params, ids))


def moments(x: Floats, axes: Any, *, keepdims: bool = False) -> Any:
    return x.mean(axes, keepdims=keepdims), x.var(axes, keepdims=keepdims)


def sigmoid_cross_entropy_with_logits(labels: Floats, logits: Floats) -> Any:
    return F.binary_cross_entropy_with_logits(logits, labels, reduction="none")


def softmax_cross_entropy_with_logits(labels: Any, logits: Any) -> Any:
    return -((log_p := log_softmax(logits)) * arrays.cast(labels, log_p.dtype)).sum(-1)


def sparse_softmax_cross_entropy_with_logits(labels: Integers, logits: Any) -> Any:
    return mg.losses.SparseCategoricalCrossentropy(True, reduction="none")(labels, floats(logits))


def _two(name: str, given: Any) -> tuple[int, int]:
    """A height and a width, from one number, two, or the middle two of four."""
    lengths = integers(given)
    ends_are_ones = len(lengths) == 4 and lengths[0] == lengths[3] == 1
    return pair(name, lengths[1:3] if ends_are_ones else lengths * (2 if len(lengths) == 1 else 1))


def _slide(function: Any, x: Any, size: Any, strides: Any, padding: str, fill: float = 0) -> Any:
    """Pad the images, and give them to one of `nn.functional`, which wants the channels first."""
    size, strides = _two("The window", size), _two("strides", strides)
    if x.ndim != 4:
        raise bad_value("The images' shape", x.shape, "(batch, height, width, channels)")
    if padding not in ("SAME", "VALID"):
        raise bad_value("padding", padding, "'SAME' or 'VALID'")
    extra = [max(k - (n % step or step), 0) for n, k, step in zip(x.shape[1:], size, strides)]
    if padding == "SAME" and any(extra):
        margins = [(0, 0), *[(n // 2, n - n // 2) for n in extra], (0, 0)]
        x = mg.pad(x, margins, constant_values=fill)
    return function(x.transpose(0, 3, 1, 2), size, strides).transpose(0, 2, 3, 1)


def conv2d(input: Floats, filters: Floats, strides: Any, padding: str) -> Any:
    """`filters` is (height, width, channels in, channels out)."""
    weight, size = filters.transpose(3, 2, 0, 1), filters.shape[:2]
    return _slide(lambda x, _, by: F.conv2d(x, weight, None, by), input, size, strides, padding)


def avg_pool2d(input: Floats, ksize: Any, strides: Any, padding: str) -> Any:
    """Padding does not count towards a mean."""
    ones = mg.ones_like(input[:1, ..., :1])
    mean, share = (_slide(F.avg_pool2d, x, ksize, strides, padding) for x in (input, ones))
    return mean / share if padding == "SAME" else mean


def max_pool2d(input: Floats, ksize: Any, strides: Any, padding: str) -> Any:
    return _slide(F.max_pool2d, input, ksize, strides, padding, -np.inf)


max_pool, avg_pool = max_pool2d, avg_pool2d

__all__ = publish(globals(), (math, "sigmoid softplus tanh"))
