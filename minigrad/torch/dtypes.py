"""PyTorch's dtypes and its one device, and which dtype an op on mixed operands has."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from minigrad.engine.tensor import Tensor
from minigrad.errors.training import no_device
from minigrad.errors.values import bad_value

_NAMES = "float16 float32 float64 int8 int16 int32 int64 uint8 bool"
DTYPES = {name: np.dtype(name) for name in _NAMES.split()}
CASTS = {"half": "f2", "float": "f4", "double": "f8", "int": "i4", "long": "i8", "bool": "?"}
DTYPES |= {name: np.dtype(code) for name, code in CASTS.items()}
_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2}
_default = [DTYPES["float32"]]


def get_default_dtype() -> np.dtype[Any]:
    return _default[0]


def set_default_dtype(d: Any) -> None:
    if np.dtype(d).kind != "f":
        raise bad_value("The default dtype", d, "torch.float32 or torch.float64")
    _default[0] = np.dtype(d)


def inferred(dtype: Any) -> np.dtype[Any]:
    """The dtype for Python numbers that NumPy would give this one."""
    return _default[0] if np.dtype(dtype).kind == "f" else np.dtype(dtype)


def _widest(dtypes: list[Any]) -> Any:
    rank = max([_RANKS[dtype.kind] for dtype in dtypes])
    return reduce(np.promote_types, [dtype for dtype in dtypes if _RANKS[dtype.kind] == rank])


def promoted(*operands: Any, floating: bool = False) -> list[Any]:
    """The operands, with each tensor in the dtype that PyTorch computes in.

    Tensors with axes decide it. Scalar tensors, and then numbers, count only if they are of a
    higher kind: an integer among booleans, or a float among integers.
    """
    given = [x.item() if isinstance(x, np.generic) else x for x in operands]
    groups: list[list[Any]] = [[], [], [_default[0]] * floating]
    for x in given:
        if isinstance(x, Tensor | np.ndarray):
            groups[not x.ndim].append(x.dtype)
        elif isinstance(x, int | float):
            groups[2].append(inferred(np.int64 if type(x) is int else type(x)))
    dtype = max(map(_widest, filter(None, groups)), key=lambda each: _RANKS[each.kind])
    return [x.astype(dtype, copy=False) if isinstance(x, Tensor) else x for x in given]


@dataclass(frozen=True)
class device:
    """Any device can be named, but only "cpu" can be used."""

    name: Any
    type = property(lambda self: str(self).partition(":")[0])

    def __str__(self) -> str:
        return str(self.name)

    def __repr__(self) -> str:
        return f"device(type='{self}')"


def check_device(given: Any) -> None:
    if given is not None and str(given) not in ("cpu", "cpu:0"):
        raise no_device(str(given))


FUNCTIONS: dict[str, Any] = {f.__name__: f for f in (get_default_dtype, set_default_dtype)}
FUNCTIONS |= {"set_default_device": check_device, "get_default_device": lambda: device("cpu")}
FUNCTIONS |= {"set_num_threads": lambda count: None}
