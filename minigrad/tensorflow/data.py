"""`tf.data`: data sets from arrays in memory."""

from itertools import islice
from typing import Any

import numpy as np

from minigrad.core.tensor import make
from minigrad.engine import nested
from minigrad.engine.creation import generator
from minigrad.errors.tensorflow import DATA
from minigrad.errors.values import bad_value
from minigrad.namespaces import refusing
from minigrad.nn.arguments import check_sizes
from minigrad.ops.op import value
from minigrad.tensorflow.names import convert, publish, redefine
from minigrad.tensorflow.tensor import Tensor

AUTOTUNE = -1


def _each(function: Any, *elements: Any) -> Any:
    """Go through the parts of elements. Tuples and dicts have parts, but a list is one tensor."""
    if isinstance(first := elements[0], dict):
        return {key: _each(function, *[x[key] for x in elements]) for key in first}
    if isinstance(first, tuple):
        return tuple([_each(function, *parts) for parts in zip(*elements)])
    return function(*elements)


def _stacked(*parts: Any) -> Any:
    return make(Tensor, np.array([value(x) for x in parts]))


class _Refusing(type):
    __getattr__: Any = staticmethod(refusing("Dataset", DATA))  # for `Dataset.range` and its like


class Dataset(metaclass=_Refusing):
    """A sequence of elements that can be gone through again and again."""

    def __init__(self, elements: Any, length: int) -> None:
        self._elements, self._length = elements, length

    def __iter__(self) -> Any:
        return self._elements()

    def __len__(self) -> int:
        return self._length

    @staticmethod
    def from_tensor_slices(tensors: Any) -> "Dataset":
        arrays = _each(lambda x: convert(x).numpy(), tensors)
        lengths = [x.shape[:1] for x in nested.leaves(arrays)]
        if len({*lengths}) != 1 or not lengths[0]:
            raise bad_value("The parts' first axes", lengths, "of one length")

        def row(i: int) -> Any:
            return _each(lambda x: make(Tensor, x[i]), arrays)

        return Dataset(lambda: map(row, range(*lengths[0])), *lengths[0])

    def shuffle(self, buffer_size: Any, seed: Any = None) -> "Dataset":
        """Draw each element from among the next `buffer_size`, in a new order each time."""
        check_sizes(buffer_size=(size := int(buffer_size)))
        source = generator() if seed is None else np.random.default_rng(seed)

        def elements() -> Any:
            waiting = [*islice(rest := iter(self), size)]
            while waiting:
                at = source.integers(len(waiting))
                waiting[at], waiting[-1] = waiting[-1], waiting[at]
                yield waiting.pop()
                waiting += islice(rest, 1)

        return Dataset(elements, self._length)

    def batch(self, batch_size: Any, drop_remainder: bool = False) -> "Dataset":
        check_sizes(batch_size=(size := int(batch_size)))
        count = (self._length + (0 if drop_remainder else size - 1)) // size

        def elements() -> Any:
            rest = iter(self)
            for _ in range(count):
                yield _each(_stacked, *islice(rest, size))

        return Dataset(elements, count)

    def map(self, map_func: Any, num_parallel_calls: Any = None) -> "Dataset":
        def mapped(x: Any) -> Any:
            result = map_func(*x) if type(x) is tuple else map_func(x)
            return _each(convert, tuple(result) if type(result) is list else result)

        return Dataset(lambda: map(mapped, self), self._length)

    def take(self, count: int) -> "Dataset":
        count = self._length if count == -1 else min(count, self._length)
        return Dataset(lambda: islice(self, count), count)

    def prefetch(self, buffer_size: Any) -> "Dataset":
        """This data set itself, since it is in memory already."""
        return self

    def as_numpy_iterator(self) -> Any:
        return (_each(Tensor.numpy, element) for element in self)


redefine(Dataset, advice=DATA)
__all__ = publish(globals(), (None, "AUTOTUNE"))
