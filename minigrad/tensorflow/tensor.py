"""TensorFlow's tensor, its rules for dtypes, and `op`, which makes each function keep to them."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np

import minigrad as mg
from minigrad.core.tensor import apply, make
from minigrad.engine import nested, values
from minigrad.engine.storage import peek
from minigrad.errors import tensorflow as mistakes
from minigrad.namespaces import check_arguments, relabel
from minigrad.ops.op import derived, value
from minigrad.tensorflow.names import inside


class TensorShape(tuple[Any, ...]):
    """A tuple that also equals, and adds to, a list."""

    rank = ndims = property(len)
    __hash__ = tuple.__hash__

    def as_list(self) -> list[Any]:
        return list(self)

    def __getitem__(self, index: Any) -> Any:
        return TensorShape(tuple(self)[index]) if type(index) is slice else tuple(self)[index]

    def __add__(self, other: Any) -> Any:
        return TensorShape((*self, *other))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Value(mg.Tensor):
    """What a `Tensor`, a `Variable` and an `IndexedSlices` share. `operators.py` adds the rest."""

    _view: Any = staticmethod(apply)  # nothing is written through a slice, so none is linked
    _shapeless = False  # an IndexedSlices that was given no dense_shape

    def numpy(self) -> Any:
        """A copy of the value: an array, or a NumPy number."""
        return super().numpy()[()]

    def __format__(self, spec: str) -> str:
        return format(value(self), spec)

    def _described(self, gap: str) -> str:
        text = repr(peek(self)) if self.ndim else str(peek(self))
        return f"shape={self.shape}{gap}dtype={self.dtype}, numpy=" + "\n" * ("\n" in text) + text


class Tensor(Value):
    """The result of an op, or of `tf.constant`. It never changes."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise mistakes.refused("Tensor")

    def __str__(self) -> str:
        return f"tf.Tensor({peek(self)!s}, shape={self.shape}, dtype={self.dtype})"

    def __repr__(self) -> str:
        return f"<tf.Tensor: {self._described(', ')}>"


Value._dense = Tensor


def convert(x: Any, dtype: Any = None) -> Any:
    """A dense tensor. Python's numbers are float32 or int32, and a tensor's dtype must fit."""
    if isinstance(x, mg.Tensor):
        if dtype is not None and x.dtype != dtype:
            raise mistakes.wrong_dtype(x, np.dtype(dtype))
        if x.is_sparse and getattr(x, "_shapeless", False):
            raise mistakes.refused("no shape")
        return x.to_dense() if x.is_sparse else x
    leaves = nested.leaves(x)
    if any([isinstance(leaf, mg.Tensor) for leaf in leaves]):
        return mg.stack(alike(x, dtype))
    python = {*map(type, leaves)} <= {float, int, bool, range}
    return make(Tensor, derived(_array, x, dtype, python))


def _array(data: Any, dtype: Any, python: bool) -> Any:
    array = values.owned(data)
    if dtype is None and python and array.dtype.kind != "b":
        whole = np.int32 if abs(array).max(initial=0) < 2**31 else np.int64
        dtype = np.float32 if array.dtype.kind == "f" else whole
    new = array if dtype is None else array.astype(dtype, copy=False)
    if new.dtype.kind != "f" and np.any((new != array) | (python and array.dtype.kind == "f")):
        raise mistakes.wrong_dtype(array, new.dtype)  # nothing may be cut off
    return new


def alike(things: Any, dtype: Any = None) -> list[Any]:
    """Tensors of one dtype: that of the first tensor among them, or else of the first."""
    if dtype is None and len(things) > 1:
        dtype = convert(next((x for x in things if isinstance(x, mg.Tensor)), things[0])).dtype
    return [convert(x, dtype) for x in things]


def op(function: Callable[..., Any], operands: int = 1, kinds: str = "fiub") -> Any:
    """A TensorFlow function, from one that is written in NumPy's terms.

    Its first few arguments, the `operands`, are made tensors of one dtype, which must be of one of
    NumPy's `kinds`. As everywhere in TensorFlow, it accepts a `name=`.
    """
    parameters = function.__code__.co_varnames

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        args += tuple([kwargs.pop(k) for k in parameters[len(args) : operands] if k in kwargs])
        if "name" not in parameters:
            kwargs.pop("name", None)
        if "dtype" in parameters:  # Python's `float` means float32 here, and float64 to NumPy
            args = tuple([np.float32 if x is float else x for x in args])
            kwargs = {k: np.float32 if x is float else x for k, x in kwargs.items()}
        outer = inside.get()
        try:
            inside.set(True)
            tensors = alike(args[:operands])
            if tensors and tensors[0].dtype.kind not in kinds:
                raise mistakes.wrong_dtype(tensors[0], mistakes.KINDS[kinds])
            result = function(*tensors, *args[operands:], **kwargs)
            if operands and isinstance(result, mg.Variable):
                result = result.copy()  # a result keeps the value that it read
            return result if type(result) is Tensor else relabel(result, Tensor, args)
        except TypeError:
            check_arguments(call.__name__, function, args, kwargs)
            raise
        finally:
            inside.set(outer)

    return call


method: Callable[..., Any] = partial(op, operands=0)
"""For a function that converts its own arguments."""

floats = op(lambda x: x, kinds="f")
