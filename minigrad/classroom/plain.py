"""Values as JSON, the only form in which they cross between processes.

Unpickling can run code. Decoding these can only make numbers, strings, arrays and containers.

>>> decode(encode({"shape": (2, 1), "g": np.ones(2)}))
{'shape': (2, 1), 'g': array([1., 1.])}
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from minigrad.engine.tensor import Tensor
from minigrad.errors import classroom as refusals

MOST_ITEMS = 100_000
DEEPEST = 20
_DTYPES = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}


class Other(NamedTuple):
    """Stands in for a value that is not plain data."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


def encode(value: Any, strict: bool = False) -> Any:
    """`value` as JSON data. What is not plain becomes its description, or if `strict` an error."""
    room = MOST_ITEMS

    def other(description: str) -> Any:
        if strict:
            raise refusals.not_plain(description)
        return {"other": description}

    def walk(x: Any, depth: int) -> Any:
        nonlocal room
        room -= max(1, x.size) if isinstance(x, np.ndarray | Tensor) else 1
        if room < 0 or depth > DEEPEST:
            raise OverflowError
        if isinstance(x, Tensor):
            x = x.numpy()
        if isinstance(x, np.ndarray | np.generic) and x.dtype.kind in _DTYPES:
            if not x.ndim:
                return x.astype(_DTYPES[x.dtype.kind]).item()
            return {"array": [x.dtype.kind, list(x.shape), np.asarray(x).ravel().tolist()]}
        if isinstance(x, np.ndarray):  # of objects or strings
            return walk(x.tolist(), depth + 1)
        if isinstance(x, int) and abs(x) > 1e300:
            return other("an enormous integer")
        if x is None or isinstance(x, bool | int | float | str):
            return x
        if isinstance(x, Mapping):
            return {"dict": [[walk(k, depth + 1), walk(v, depth + 1)] for k, v in x.items()]}
        if isinstance(x, Number) and not isinstance(x, complex) and not strict:
            return float(x)  # type: ignore[arg-type]  # a Fraction or a Decimal
        if isinstance(x, list | tuple) or (isinstance(x, Collection | Iterator) and not strict):
            items = [walk(item, depth + 1) for item in x]
            return items if isinstance(x, list) else {"tuple": items}
        return other(f"an object of type {type(x).__name__}")

    try:
        return walk(value, 0)
    except OverflowError:
        return other("a value too large to check")


def decode(data: Any) -> Any:
    """The value that `encode` was given, with tensors as arrays."""
    match data:
        case list():
            return [decode(item) for item in data]
        case {"array": [kind, shape, items]}:
            return np.array(items, _DTYPES[kind]).reshape(shape)
        case {"tuple": items}:
            return tuple(decode(item) for item in items)
        case {"dict": pairs}:
            return {decode(key): decode(item) for key, item in pairs}
        case dict():
            return Other(str(data["other"]))
    return data


def as_numbers(value: Any) -> Any:
    """`value` as an array of floats, or None if it is not numbers in a regular shape."""
    with suppress(ValueError):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array.astype(float)
    return None
