"""`tf.math`."""

from typing import Any

import numpy as np

import minigrad as mg
from minigrad.ops.indexing import checked_ids
from minigrad.ops.op import Op
from minigrad.ops.reductions import as_axes
from minigrad.tensorflow.names import Operand, alike, convert, method, op, publish


def _unary(function: Any, kinds: str = "f") -> Any:
    return op(lambda x: function(x), 1, kinds)


def _binary(function: Any, kinds: str = "fiu") -> Any:
    return op(lambda x, y: function(x, y), 2, kinds)


def _divide(x: Any, y: Any) -> Any:
    return (x.astype("float32") if x.dtype.kind != "f" and x.itemsize < 4 else x) / y


def _reduction(f: Any, kinds: str = "fiu") -> Any:
    """The result keeps its dtype, so the mean of integers is cut to a whole number."""

    def reduce(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Any:
        result = convert(f(input_tensor, as_axes(axis), keepdims=keepdims))
        return result.astype(input_tensor.dtype, copy=False)

    return op(reduce, kinds=kinds)


def _place(f: Any) -> Any:
    return op(lambda input, axis=None, output_type="int64": f(input, axis or 0).astype(output_type))


exp, log, log1p, sqrt, sin, cos = map(_unary, (mg.exp, mg.log, mg.log1p, mg.sqrt, mg.sin, mg.cos))
tan, tanh, sigmoid, erf = map(_unary, (mg.tan, mg.tanh, mg.sigmoid, mg.erf))
rsqrt, reciprocal, is_nan = map(_unary, (lambda x: x**-0.5, lambda x: 1 / x, lambda x: x != x))
softplus = op(lambda features: mg.softplus(features), 1, "f")
abs, square, sign, negative = (_unary(f, "fiu") for f in (np.abs, np.square, np.sign, np.negative))
# An op with no rule gives a constant, so that the gradient is None.
floor, ceil = _unary(Op("floor", np.floor)), _unary(Op("ceil", np.ceil))
round, floordiv = _unary(Op("round", np.round), "fiu"), _binary(Op("floordiv", np.floor_divide))

add, subtract, multiply, pow = map(_binary, (mg.add, mg.subtract, mg.multiply, mg.power))
divide, floormod = _binary(_divide), _binary(np.remainder)
squared_difference = _binary(lambda x, y: np.square(x - y))
# As with the edges of a clip, in a tie all of the gradient goes to `x`.
maximum, minimum = _binary(lambda x, y: x.clip(min=y)), _binary(lambda x, y: x.clip(max=y))
less, less_equal = _binary(np.less), _binary(np.less_equal)
greater, greater_equal = _binary(np.greater), _binary(np.greater_equal)
equal, not_equal = _binary(np.equal, "fiub"), _binary(np.not_equal, "fiub")
logical_and, logical_or = _binary(np.bitwise_and, "b"), _binary(np.bitwise_or, "b")
logical_not = _unary(np.invert, "b")

reduce_sum, reduce_mean, reduce_prod = map(_reduction, (mg.sum, mg.mean, mg.prod))
reduce_max, reduce_min = _reduction(mg.max), _reduction(mg.min)
reduce_std, reduce_variance = _reduction(mg.std, "f"), _reduction(mg.var, "f")
reduce_all, reduce_any = _reduction(np.all, "b"), _reduction(np.any, "b")
reduce_logsumexp = _reduction(mg.logsumexp, "f")
argmax, argmin = _place(mg.argmax), _place(mg.argmin)
cumsum = op(lambda x, axis=0: mg.cumsum(x, axis or 0).astype(x.dtype, copy=False), 1, "fiu")
add_n = method(lambda inputs: mg.add_n(alike(inputs)))


def unsorted_segment_sum(data: Operand, segment_ids: Any, num_segments: Any) -> Any:
    ids = checked_ids(convert(segment_ids), num_segments, "segment id", negative=False)
    return mg.scatter_nd(ids[..., None], data, (num_segments, *data.shape[ids.ndim :]))


__all__ = publish(globals())
