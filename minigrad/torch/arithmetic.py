"""Functions of each element, and products."""

import operator
from typing import Any

import numpy as np

from minigrad.core.tensor import apply
from minigrad.engine.nested import leaves
from minigrad.errors import pytorch as mistakes
from minigrad.errors.values import bad_value
from minigrad.namespaces import COMPARISONS
from minigrad.ops import einsum, elementwise, neural, piecewise, products
from minigrad.ops.dispatch import FUNCTIONS as NUMPY
from minigrad.ops.op import Op
from minigrad.torch.dtypes import get_default_dtype, promoted
from minigrad.torch.tensors import Table, matmul

quietly = np.errstate(all="ignore")
"""PyTorch says nothing of log(0), and NumPy would warn from a line of ours."""


def floats(x: Any) -> Any:
    return x if x._value.dtype.kind == "f" else x.astype(get_default_dtype())


def only_floats(name: str, x: Any) -> Any:
    if x._value.dtype.kind != "f":
        raise mistakes.needs_floats(name, x.dtype)
    return x


def _of_floats(op: Any) -> Any:
    return quietly(lambda input: op(floats(input)))


def _rounding(op: Any) -> Any:
    return lambda input: apply(op if input.dtype.kind == "f" else elementwise.COPY, input)


def _of_pair(function: Any, floating: bool = False) -> Any:
    return quietly(lambda input, other: function(*promoted(input, other, floating=floating)))


def _test(function: Any) -> Any:
    op = Op(function.__name__, function)
    return lambda input, *others: apply(op, input, *others)


def _isclose(input: Any, other: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return _test(np.isclose)(input, other, rtol, atol)


def div(input: Any, other: Any, *, rounding_mode: str | None = None) -> Any:
    if rounding_mode == "trunc":
        return (abs(input) // abs(other)) * (input * other).sign()
    if rounding_mode not in (None, "floor"):
        raise bad_value("rounding_mode", rounding_mode, "None, 'floor' or 'trunc'")
    return input // other if rounding_mode else input / other


def clamp(input: Any, min: Any = None, max: Any = None) -> Any:
    if min is None and max is None:
        raise bad_value("One of min and max", None, "given")
    return elementwise.clip(*promoted(input, min, max))


def _product(name: str, *ndims: int) -> Any:
    def product(input: Any, other: Any) -> Any:
        if (input.ndim, other.ndim) != ndims or input.shape[:-2] != other.shape[:-2]:
            raise mistakes.needs_axes(name, f"{ndims} axes, unlike the operator @", input, other)
        return matmul(input, other)

    return product


def _einsum(equation: str, *operands: Any) -> Any:
    given = [x if x.dtype == np.int64 else only_floats("einsum", x) for x in leaves(operands)]
    return einsum.einsum(equation, *promoted(*given))


_SAME = "exp expm1 log log2 log10 log1p sqrt sin cos tan sinh cosh tanh reciprocal"
IN_PLACE: Table = {
    **{name: _of_floats(NUMPY[getattr(np, name)]) for name in _SAME.split()},
    **{f"a{name}": _of_floats(NUMPY[getattr(np, f"arc{name}")]) for name in ("sin", "cos", "tan")},
    **{name: _rounding(NUMPY[getattr(np, name)]) for name in ("floor", "ceil", "trunc")},
    "sigmoid": _of_floats(neural.SIGMOID),
    "erf": _of_floats(neural.ERF),
    "rsqrt": _of_floats(lambda x: x**-0.5),
    "relu": lambda input: apply(neural.RELU, input),
    "abs": lambda input: abs(input),
    "neg": lambda input: -input,
    "sign": lambda input: elementwise.SIGN(input).masked_fill(input.isnan(), 0),
    "square": lambda input: input**2,
    "round": lambda input, *, decimals=0: piecewise.round(input, decimals),
    "add": lambda input, other, *, alpha=1: input + (other if alpha == 1 else alpha * other),
    "sub": lambda input, other, *, alpha=1: input - (other if alpha == 1 else alpha * other),
    "mul": lambda input, other: input * other,
    "div": div,
    "pow": lambda input, exponent: input**exponent,
    "remainder": lambda input, other: input % other,
    "clamp": clamp,
    "clip": clamp,
    "addcmul": lambda input, tensor1, tensor2, *, value=1: input + value * tensor1 * tensor2,
    "addcdiv": lambda input, tensor1, tensor2, *, value=1: input + value * tensor1 / tensor2,
    "lerp": lambda input, end, weight: input + weight * (end - input),
}
"""Each is a function, a method, and with an underscore a method that writes its result."""

_TESTS = "isnan isinf isfinite logical_not logical_and logical_or"
BOTH: Table = {
    **{name: _test(getattr(np, name)) for name in _TESTS.split()},
    **{name: _of_pair(getattr(operator, name)) for name in COMPARISONS},
    "maximum": _of_pair(elementwise.MAXIMUM),
    "minimum": _of_pair(elementwise.MINIMUM),
    "atan2": _of_pair(NUMPY[np.arctan2], floating=True),
    "equal": lambda input, other: input.shape == other.shape and bool((input == other).all()),
    "isclose": _isclose,
    "allclose": lambda input, *args, **named: bool(_isclose(input, *args, **named).all()),
    "matmul": matmul,
    "dot": _product("dot", 1, 1),
    "mv": _product("mv", 2, 1),
    "mm": _product("mm", 2, 2),
    "bmm": _product("bmm", 3, 3),
    "outer": _of_pair(products.outer),
}
FUNCTIONS: Table = {"einsum": _einsum}
