"""The everyday maths as `mg.` functions: they take tensors, arrays or lists, and give tensors.

Each is the very function that answers for NumPy's, so `mg.sum(t)`, `np.sum(t)` and `t.sum()` agree.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np

from minigrad.engine import gather as gathering
from minigrad.engine.creation import convert_to_tensor, tensor
from minigrad.engine.tensor import Tensor, apply
from minigrad.ops import elementwise, indexing, joining, neural, no_gradient, products, smooth
from minigrad.ops.dispatch import FUNCTIONS
from minigrad.ops.op import Op

P = ParamSpec("P")
_IMPORTED = set(globals())


def _of_tensor(function: Callable[P, Any], convert: bool = True) -> Callable[P, Tensor]:
    """`function`, with its first argument (if `convert`) and its result made tensors."""

    @wraps(function)
    def on_tensors(*args: Any, **kwargs: Any) -> Tensor:
        if convert and args and not isinstance(args[0], Tensor):
            args = (convert_to_tensor(args[0]), *args[1:])
        result = function(*args, **kwargs)
        return result if isinstance(result, (Tensor, tuple)) else convert_to_tensor(result)  # type: ignore[return-value]

    return on_tensors


def _unary(op: Op, doc: str) -> Callable[[Any], Tensor]:
    def function(x: Any) -> Tensor:
        return apply(op, x if isinstance(x, Tensor) else convert_to_tensor(x))

    function.__name__, function.__qualname__, function.__doc__ = op.name, op.name, doc
    return function


def _binary(op: Op, doc: str) -> Callable[[Any, Any], Tensor]:
    def function(x: Any, y: Any) -> Tensor:
        has_tensor = isinstance(x, Tensor) or isinstance(y, Tensor)
        return apply(op, x if has_tensor else convert_to_tensor(x), y)

    function.__name__, function.__qualname__, function.__doc__ = op.name, op.name, doc
    return function


abs = _unary(elementwise.ABSOLUTE, "The absolute value, with gradient 0 at 0.")
cos = _unary(elementwise.COS, "The cosine of each element.")
erf = _unary(neural.ERF, "The error function of each element.")
exp = _unary(elementwise.EXP, "e to the power of each element.")
log = _unary(elementwise.LOG, "The natural logarithm of each element.")
log1p = _unary(smooth.LOG1P, "`log(1 + x)`, accurate for small `x`.")
relu = _unary(neural.RELU, "`max(x, 0)`, with gradient 0 at 0.")
sigmoid = _unary(neural.SIGMOID, "`1 / (1 + exp(-x))`, finite for every `x`.")
sign = _unary(elementwise.SIGN, "-1, 0 or 1, with gradient 0.")
sin = _unary(elementwise.SIN, "The sine of each element.")
softplus = _unary(neural.SOFTPLUS, "`log(1 + exp(x))`, without overflow.")
sqrt = _unary(elementwise.SQRT, "The square root of each element.")
square = _unary(elementwise.SQUARE, "Each element times itself.")
tan = _unary(smooth.TAN, "The tangent of each element.")
tanh = _unary(elementwise.TANH, "The hyperbolic tangent of each element.")

add = _binary(elementwise.ADD, "`x + y`.")
divide = _binary(elementwise.DIVIDE, "`x / y`.")
equal = _binary(elementwise.EQUAL, "`x == y`, for each element.")
matmul = _binary(products.MATMUL, "The matrix product, `x @ y`.")
maximum = _binary(elementwise.MAXIMUM, "The larger of each pair. A tie gives each half.")
minimum = _binary(elementwise.MINIMUM, "The smaller of each pair. A tie gives each half.")
multiply = _binary(elementwise.MULTIPLY, "`x * y`.")
power = pow = _binary(elementwise.POWER, "`x ** y`.")
subtract = _binary(elementwise.SUBTRACT, "`x - y`.")

argmax = _of_tensor(no_gradient.argmax)
argmin = _of_tensor(no_gradient.argmin)
broadcast_to = _of_tensor(FUNCTIONS[np.broadcast_to])
cast = _of_tensor(FUNCTIONS[np.astype])
clip = clamp = _of_tensor(FUNCTIONS[np.clip])
concatenate = concat = cat = _of_tensor(FUNCTIONS[np.concatenate], convert=False)
cumsum = _of_tensor(FUNCTIONS[np.cumsum])
diag = _of_tensor(FUNCTIONS[np.diag])
dot = _of_tensor(FUNCTIONS[np.dot])
einsum = _of_tensor(FUNCTIONS[np.einsum], convert=False)
expand_dims = _of_tensor(FUNCTIONS[np.expand_dims])
flip = _of_tensor(FUNCTIONS[np.flip])
full = _of_tensor(joining.full, convert=False)
gather = _of_tensor(gathering.gather)
linspace = _of_tensor(FUNCTIONS[np.linspace], convert=False)
log_softmax = _of_tensor(neural.log_softmax)
logsumexp = _of_tensor(neural.logsumexp)
max = _of_tensor(FUNCTIONS[np.max])
mean = _of_tensor(FUNCTIONS[np.mean])
min = _of_tensor(FUNCTIONS[np.min])
moveaxis = _of_tensor(FUNCTIONS[np.moveaxis])
norm = _of_tensor(FUNCTIONS[np.linalg.norm])
outer = _of_tensor(FUNCTIONS[np.outer])
pad = _of_tensor(FUNCTIONS[np.pad])
prod = _of_tensor(FUNCTIONS[np.prod])
repeat = _of_tensor(FUNCTIONS[np.repeat])
reshape = _of_tensor(FUNCTIONS[np.reshape])
roll = _of_tensor(FUNCTIONS[np.roll])
scatter_nd = _of_tensor(indexing.scatter_nd, convert=False)
softmax = _of_tensor(neural.softmax)
sort = _of_tensor(FUNCTIONS[np.sort])
squeeze = _of_tensor(FUNCTIONS[np.squeeze])
stack = _of_tensor(FUNCTIONS[np.stack], convert=False)
std = _of_tensor(FUNCTIONS[np.std])
sum = _of_tensor(FUNCTIONS[np.sum])
swapaxes = _of_tensor(FUNCTIONS[np.swapaxes])
take = _of_tensor(FUNCTIONS[np.take])
take_along_axis = _of_tensor(FUNCTIONS[np.take_along_axis])
tensordot = _of_tensor(FUNCTIONS[np.tensordot])
tile = _of_tensor(FUNCTIONS[np.tile])
trace = _of_tensor(FUNCTIONS[np.trace])
transpose = _of_tensor(FUNCTIONS[np.transpose])
tril = _of_tensor(FUNCTIONS[np.tril])
triu = _of_tensor(FUNCTIONS[np.triu])
var = _of_tensor(FUNCTIONS[np.var])
where = _of_tensor(FUNCTIONS[np.where], convert=False)


def reduce_sum(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """TensorFlow's name for `sum`."""
    return sum(input_tensor, axis, keepdims=keepdims)


def reduce_mean(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """TensorFlow's name for `mean`."""
    return mean(input_tensor, axis, keepdims=keepdims)


def reduce_max(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """TensorFlow's name for `max`."""
    return max(input_tensor, axis, keepdims=keepdims)


def reduce_min(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """TensorFlow's name for `min`."""
    return min(input_tensor, axis, keepdims=keepdims)


def allclose(x: Any, y: Any, *limits: Any, **named: Any) -> bool:
    """Whether each element of `x` is near that of `y`. The other arguments are NumPy's."""
    return np.allclose(convert_to_tensor(x), convert_to_tensor(y), *limits, **named)


def zeros_like(x: Any, dtype: Any = None, *, requires_grad: bool = False) -> Tensor:
    """Zeros in the shape of `x`."""
    return tensor(np.zeros_like(x, dtype), requires_grad)


def ones_like(x: Any, dtype: Any = None, *, requires_grad: bool = False) -> Tensor:
    """Ones in the shape of `x`."""
    return tensor(np.ones_like(x, dtype), requires_grad)


# Without `pow`, or `from minigrad import *` would replace Python's own.
__all__ = sorted(name for name in globals().keys() - _IMPORTED - {"pow"} if name[0] != "_")
