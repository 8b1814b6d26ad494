"""An optimizer's numbers: their two spellings, and their limits."""

import math
from typing import Any

from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.ops.op import value

Settings = dict[str, Any]
"""One of `optimizer.param_groups`: "params", "lr" and the optimizer's other numbers."""


def either(default: Any, **spellings: Any) -> Any:
    """The one spelling of a setting that was given, or its default."""
    given = [name for name, setting in spellings.items() if setting is not None]
    if len(given) > 1:
        raise mistakes.two_names(*given[:2])
    return spellings[given[0]] if given else default


def number(name: str, given: Any, positive: bool = False) -> float:
    """A finite Python float, not negative. Unlike a NumPy number, it leaves float32 as float32."""
    try:
        result = math.nan if isinstance(given, str) else float(value(given))
    except (TypeError, ValueError):
        result = math.nan
    if not 0 <= result < math.inf or (positive and not result):
        raise bad_value(name, given, "a number above 0" if positive else "a number, 0 or more")
    return result
