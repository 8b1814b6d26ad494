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


def attribute(name: str, part: int | None = None) -> Any:
    """A setting, or one part of a pair, as an attribute. A write reaches every group."""

    def read(optimizer: Any) -> Any:
        return (optimizer._progress.group or optimizer.param_groups[0])[name]

    def write(optimizer: Any, new: Any) -> None:
        checked = []
        for group in optimizer.param_groups:
            whole = new if part is None else (*group[name][:part], new, *group[name][part + 1 :])
            checked.append(optimizer._checked(group | {name: whole})[name])
        for group, setting in zip(optimizer.param_groups, checked):
            group[name] = setting

    doc = f"`{name}`: inside `update`, of that parameter's group, and otherwise of the first."
    return property(read if part is None else lambda self: read(self)[part], write, doc=doc)


def clip_limit(name: str) -> Any:
    """One of the ways to clip, as an attribute. At most one of them is not None."""

    def write(optimizer: Any, limit: Any) -> None:
        limits = optimizer._clip | {name: limit}
        either(None, **limits)
        optimizer._clip = {k: number(k, v, True) for k, v in limits.items() if v is not None}

    return property(lambda self: self._clip.get(name), write, doc=f"The `{name}` limit, or None.")
