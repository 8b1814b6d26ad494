"""Noting which call of a layer made which ops, so that a picture can show the call as one box."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from minigrad.core.tensor import Record, now

P = ParamSpec("P")
T = TypeVar("T")


def noted(caller: Any, start: int, result: Any) -> Any:
    """Note on a result's record that the ops from `start` up to it were one call."""
    if type(record := getattr(result, "_record", None)) is Record:
        if record.time > start:  # or it is an input, handed back
            record.calls = caller, start, record.calls
    elif isinstance(result, tuple | list | dict):
        for part in result.values() if isinstance(result, dict) else result:
            noted(caller, start, part)
    return result


def one_box(function: Callable[P, T]) -> Callable[P, T]:
    """Have pictures show a function of several ops under its own name."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        return noted(function.__name__, now(), function(*args, **kwargs))

    return call
