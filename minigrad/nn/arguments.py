"""Checking what layers are given, and putting it in the one form that they compute with."""

from typing import Any

import numpy as np

from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tensor import Tensor
from minigrad.errors.values import bad_value
from minigrad.optim.settings import number

Size2d = int | tuple[int, int]
"""A length along the height and the width: one number for both, or a pair."""

_WHOLE = (int, np.integer)


def floats(x: Any) -> Tensor:
    """`x` as a tensor of floats. Integers, such as pixels, become float64."""
    tensor = x if type(x) is Tensor else convert_to_tensor(x)
    return tensor if tensor._value.dtype.kind == "f" else tensor.astype(np.float64)


def check_sizes(**sizes: Any) -> None:
    for name, size in sizes.items():
        if not isinstance(size, _WHOLE) or size < 1:
            raise bad_value(name, size, "a whole number, 1 or more")


def pair(name: str, given: Any, least: int = 1) -> tuple[int, int]:
    """A `Size2d` as a pair."""
    both = given if isinstance(given, (tuple, list)) else (given, given)
    if len(both) == 2 and isinstance(both[0], _WHOLE) and isinstance(both[1], _WHOLE):
        height, width = int(both[0]), int(both[1])
        if height >= least <= width:
            return height, width
    raise bad_value(name, given, f"a whole number, {least} or more, or a pair of them")


def single(name: str, given: Any, least: int = 1) -> tuple[int]:
    """A length along a sequence, given as a number or as a tuple of one."""
    boxed = isinstance(given, (tuple, list)) and len(given) == 1
    if not isinstance(length := given[0] if boxed else given, _WHOLE) or length < least:
        raise bad_value(name, given, f"a whole number, {least} or more")
    return (int(length),)


def fraction(name: str, given: Any) -> float:
    result = number(name, given)
    if result > 1:
        raise bad_value(name, given, "between 0 and 1")
    return result
