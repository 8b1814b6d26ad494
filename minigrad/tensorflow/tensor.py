"""TensorFlow's tensor. `operators.py` gives it its operators."""

from typing import Any

import minigrad as mg
from minigrad.core.tensor import apply
from minigrad.engine.storage import peek
from minigrad.errors.tensorflow import refused
from minigrad.ops.op import value


class TensorShape(tuple[Any, ...]):
    """A tuple that also equals, and adds to, a list."""

    rank = ndims = property(len)
    __hash__, __ne__ = tuple.__hash__, object.__ne__  # the second is the opposite of `__eq__`

    def as_list(self) -> list[Any]:
        return list(self)

    def __getitem__(self, index: Any) -> Any:
        return TensorShape(tuple(self)[index]) if type(index) is slice else tuple(self)[index]

    def __add__(self, other: Any) -> Any:
        return TensorShape((*self, *other))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)


class Value(mg.Tensor):
    """What a `Tensor`, a `Variable` and an `IndexedSlices` share."""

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
        raise refused("Tensor")

    def __str__(self) -> str:
        return f"tf.Tensor({peek(self)!s}, shape={self.shape}, dtype={self.dtype})"

    def __repr__(self) -> str:
        return f"<tf.Tensor: {self._described(', ')}>"


Value._dense = Tensor
