"""Whether two values agree, and if not, what the difference looks like."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from minigrad.classroom import mistakes
from minigrad.classroom.mistakes import Mistake
from minigrad.classroom.plain import as_numbers


def has_items(value: Any, count: int) -> bool:
    return isinstance(value, list | tuple | np.ndarray) and len(value) == count


def same(given: Any, right: Any, tolerance: float) -> bool:
    """Lists, tuples and arrays of the same numbers agree. Different shapes never do.

    >>> same([1, 2.0000001], np.array([1.0, 2.0]), 1e-5), same([1.0], 1.0, 1e-5)
    (True, False)
    """
    if isinstance(right, Mapping):
        if not isinstance(given, Mapping) or given.keys() != right.keys():
            return False
        return all(same(given[key], right[key], tolerance) for key in right)
    if isinstance(right, list | tuple):
        if not has_items(given, len(right)):
            return False
        return all(same(mine, theirs, tolerance) for mine, theirs in zip(given, right))
    wanted = as_numbers(right)
    if wanted is None:  # None, or a string
        return type(given) is type(right) and bool(given == right)
    got = as_numbers(given)
    if got is None or got.shape != wanted.shape:
        return False
    with np.errstate(all="ignore"):
        close = abs(got - wanted) <= tolerance * (abs(wanted) + 1e-2)
    unusual = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    return bool(np.where(np.isfinite(wanted), close, unusual).all())


@np.errstate(all="ignore")
def proportional(given: Any, other: Any, tolerance: float, least: int = 2) -> bool:
    """Whether one is a multiple of the other, in at least `least` different numbers."""
    got, wanted = as_numbers(given), as_numbers(other)
    if got is None or wanted is None or got.shape != wanted.shape:
        return False
    factor = (got * wanted).sum() / (wanted * wanted).sum()
    varied = len(set(wanted.flat) - {0}) >= least and 0 < abs(factor) < np.inf
    return varied and same(got / factor, wanted, tolerance)


@np.errstate(all="ignore")
def symptoms(given: Any, right: Any, tolerance: float) -> list[Mistake]:
    """The mistakes that show in a wrong value, whatever the exercise."""
    if isinstance(right, Mapping) and given is not None:
        if not isinstance(given, Mapping) or given.keys() != right.keys():
            fewer = isinstance(given, Mapping) and given.keys() < right.keys()
            return [mistakes.LEFT_OUT if fewer else mistakes.WRONG_FORM]
        given, right = [given[key] for key in right], list(right.values())
    items = given if isinstance(given, list) and isinstance(right, list) else [given]
    got, wanted = as_numbers(given), as_numbers(right)
    if wanted is None:
        return []
    if items and all(item is None for item in items):
        return [mistakes.NO_RESULT]
    if got is None:
        return [mistakes.WRONG_FORM]
    of_arrays = isinstance(right, np.ndarray) or wanted.ndim > 1
    if got.shape != wanted.shape and same(got.squeeze(), wanted.squeeze(), tolerance):
        return [mistakes.RESHAPED, mistakes.WRONG_SHAPE]
    if wanted.ndim == 2 and same(got.T, wanted, tolerance):
        return [mistakes.TRANSPOSED]
    if got.shape != wanted.shape:
        return [mistakes.WRONG_SHAPE if of_arrays else mistakes.WRONG_FORM]
    signs = {
        mistakes.NOT_FINITE: not np.isfinite(got).all(),
        mistakes.WRONG_SIGN: same(-got, wanted, tolerance),
        mistakes.WHOLE_NUMBERS: not (got % 1).any() and (abs(got - wanted) < 1).all(),
        mistakes.WRONG_FACTOR: proportional(got, wanted, tolerance),
        mistakes.INEXACT: same(got, wanted, 5e-3),
    }
    return [mistake for mistake, shows in signs.items() if shows][:1]
