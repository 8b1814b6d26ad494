"""`tf.Variable`, and `tf.IndexedSlices`, which is the gradient of a table of them."""

from typing import Any

import minigrad as mg
from minigrad.errors.values import write_shape
from minigrad.tensorflow.names import convert, floats, method, op
from minigrad.tensorflow.tensor import Value


class IndexedSlices(Value, mg.IndexedSlices):
    """The gradient of `tf.gather`: some rows, and a slice for each."""

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        values, ids, self._shapeless = floats(values), convert(indices), dense_shape is None
        least = (ids.numpy().max(initial=0) + 1, *values.shape[ids.ndim :])
        super().__init__(values, ids, least if dense_shape is None else dense_shape)


Value._sparse = IndexedSlices


class Variable(Value, mg.Variable):
    """A value that `assign` changes. Open tapes watch it if it is `trainable` and holds floats."""

    def __init__(
        self, initial_value: Any, trainable: Any = None, *, name: Any = None, dtype: Any = None
    ) -> None:
        start = convert(initial_value() if callable(initial_value) else initial_value, dtype)
        super().__init__(start, trainable is None or trainable, name=name)

    @property
    def trainable(self) -> bool:
        return bool(vars(self)["trainable"])

    @trainable.setter
    def trainable(self, wanted: bool) -> None:
        vars(self)["trainable"] = wanted
        self._trainable = wanted and self.dtype.kind == "f"  # no tape watches integers
        if self._trainable:
            self._become_source()

    @property
    def name(self) -> Any:
        return f"{vars(self).get('name') or 'Variable'}:0"

    @name.setter
    def name(self, name: Any) -> None:
        vars(self)["name"] = name

    def assign(self, value: Any) -> Any:
        return super().assign(convert(value, self.dtype))

    @method
    def _assign_with(self, operation: Any, delta: Any) -> Any:
        if (delta := convert(delta, self.dtype)).shape != self.shape:
            raise write_shape(self, delta.shape)
        return super()._assign_with(operation, delta)

    @method
    def _assign_at(self, index: Any, value: Any) -> Any:
        with mg.no_grad():
            self.data[index] = mg.stop_gradient(convert(value, self.dtype))
        return self

    def scatter_update(self, sparse_delta: Any) -> Any:
        rows = IndexedSlices(sparse_delta.values, sparse_delta.indices, self.shape)  # a check
        return self._assign_at(rows.indices, rows.values)

    def scatter_add(self, sparse_delta: Any) -> Any:
        return self.assign_add(IndexedSlices(sparse_delta.values, sparse_delta.indices, self.shape))

    def scatter_sub(self, sparse_delta: Any) -> Any:
        return self.scatter_add(-sparse_delta)

    read_value = value = op(lambda self: self)

    def __repr__(self) -> str:
        return f"<tf.Variable {self.name!r} {self._described(' ')}>"
