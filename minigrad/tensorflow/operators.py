"""What Python's operators, NumPy's functions and inherited methods do to TensorFlow's tensors."""

from functools import partial
from typing import Any

import numpy as np

from minigrad.engine import nested
from minigrad.engine.numpy_calls import bare
from minigrad.errors import tensorflow as mistakes
from minigrad.guards import exits
from minigrad.namespaces import ARITHMETIC, COMPARISONS
from minigrad.ops.dispatch import asarray
from minigrad.ops.op import value
from minigrad.ops.products import MATMUL
from minigrad.tensorflow import linalg, math
from minigrad.tensorflow.names import convert, method, op, redefine
from minigrad.tensorflow.tensor import Tensor, TensorShape, Value
from minigrad.tensorflow.variables import IndexedSlices, Variable

_OPS = ARITHMETIC | COMPARISONS | {"matmul": MATMUL}
_KINDS = {"and": "iub", "or": "iub", "xor": "iub", "eq": "fiub", "ne": "fiub"}
_BINARY = {name: math._binary(each, _KINDS.get(name, "fiu")) for name, each in _OPS.items()}
_BINARY |= {"truediv": math.divide, "floordiv": math.floordiv, "matmul": linalg.matmul}
# NumPy calls a ufunc, in place of the operator, when an array stands on the left.
_FOR_UFUNC = {getattr(np, _OPS[name].name): function for name, function in _BINARY.items()}


def _operator(function: Any, reflected: bool = False) -> Any:
    def operate(x: Any, y: Any) -> Any:
        if y is None:
            return NotImplemented
        if x.is_sparse and not isinstance(y, Tensor | Variable):
            raise mistakes.refused("slices")
        return function(y, x) if reflected else function(x, y)

    return operate


def _write(*_: Any) -> None:
    raise mistakes.refused("write")


@method
def _item(x: Any, index: Any) -> Any:
    # To TensorFlow a list is one index for each axis, unless it is a mask.
    is_mask = isinstance(index, Value | list | np.ndarray) and asarray(index).dtype == bool
    parts = index if is_mask or type(index) is not list else tuple(index)
    if x.is_sparse:
        raise mistakes.refused("slices")
    if not is_mask and any(map(np.ndim, parts if type(parts) is tuple else [parts])):
        raise mistakes.refused("index")
    part = x[parts]
    if isinstance(x, Variable):
        part.assign = partial(x._assign_at, parts)
    return part


def _leave(tensors: Any, result: Any) -> Any:
    """Let plain numbers out, unless they are floats that a tape is still following."""
    if any([np.asarray(part).dtype.kind == "f" for part in nested.leaves(result)]):
        for tensor in filter(exits.is_live, tensors):
            raise mistakes.leaves_tape(tensor)
    return result


def _in_numpy(self: Any, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
    (args, kwargs), tensors = bare(function, args, kwargs)
    return _leave(tensors, function(*args, **kwargs))


def _ufunc(self: Any, ufunc: Any, how: str, *inputs: Any, **kwargs: Any) -> Any:
    is_operator = how == "__call__" and ufunc in _FOR_UFUNC and not isinstance(inputs[0], Value)
    if is_operator and all([k == "out" and x[0] is inputs[0] for k, x in kwargs.items()]):
        return _FOR_UFUNC[ufunc](*inputs)  # `array * t` and `array += t` give tensors
    return _in_numpy(self, getattr(ufunc, how), (), inputs, kwargs)


_KEPT = "dtype shape get_shape ndim numpy name is_sparse size"  # the last 3, for pictures
_arithmetic = {name: function for name, function in _BINARY.items() if name not in COMPARISONS}
_in_place = {f"__i{name}__": _operator(function) for name, function in _arithmetic.items()}
_writes = dict.fromkeys(_in_place, _write)
redefine(
    Value,
    _KEPT,
    mistakes.METHODS,
    **_in_place,
    **{f"__{name}__": _operator(function) for name, function in _BINARY.items()},
    **{f"__r{name}__": _operator(function, True) for name, function in _arithmetic.items()},
    shape=property(method(lambda x: TensorShape(x.shape))),
    get_shape=lambda x: x.shape,
    __neg__=math.negative,
    __abs__=math.abs,
    __round__=op(lambda x, digits=0: np.round(x, digits)),
    __contains__=lambda x, item: bool(math.reduce_any(x == item)),
    __invert__=op(lambda x: ~x, 1, "iub"),
    __getitem__=_item,
    __setitem__=_write,
    __float__=lambda x: _leave([x], float(x._only_element("float(t)"))),
    __array__=lambda x, dtype=None, copy=None: _leave([x], np.array(value(x), dtype)),
    __array_function__=_in_numpy,
    __array_ufunc__=_ufunc,
)
redefine(TensorShape, "count index", {"": "Work it out from shape.as_list()."})
redefine(Variable, f"{_KEPT} assign_add assign_sub", mistakes.METHODS, **_writes)
redefine(
    IndexedSlices,
    "dtype shape ndim name is_sparse size data coalesce",
    mistakes.SLICES,
    __neg__=method(lambda g: -g),
    values=property(method(lambda g: g.values.copy())),
    indices=property(method(lambda g: g.indices.astype("int32"))),
    dense_shape=property(lambda g: None if g._shapeless else convert(g.shape)),
)
