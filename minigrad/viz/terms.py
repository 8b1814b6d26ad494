"""Finding out what a local rule computes, by running it on stand-ins that remember each op.

No op carries a formula that could drift from its rule. The formula is read off the rule itself,
so an op that a learner adds with `primitive` gets one too.
"""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from minigrad.engine.array_methods import ArrayMethods
from minigrad.errors import frames
from minigrad.ops.op import Op, Recordable, value


class Term(ArrayMethods):
    """A value, and either its name or the op and arguments that made it."""

    _stand_in = True

    def __init__(self, value: Any, name: str = "", op: Op | None = None, *args: Any) -> None:
        self._value, self.name, self.op, self.args = value, name, op, args
        # How many ops it takes to write out. A loop in a rule can make that astronomical.
        self.length: int = bool(op) + sum([arg.length for arg in args if isinstance(arg, Term)])

    @staticmethod
    def _apply(op: Op, *args: Any) -> Term:
        out = op.forward(*map(value, args))
        if not (op.rules or op.elementwise or op.name in ("zeros_like", "ones_like")):
            return Term(out)  # such an op hides its settings, so only its result can be shown
        return Term(out, "", op, *[_argument(arg) for arg in args])

    _view = _apply

    def __bool__(self) -> bool:
        return bool(self._value)

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError("the rule leaves NumPy's dispatch, so it cannot be followed")


def _argument(arg: Any) -> Any:
    """An array that the rule worked out on the side goes by the name that the rule gave it."""
    if not isinstance(arg, Recordable | np.ndarray | np.bool_):
        return arg
    term = arg if isinstance(arg, Term) else Term(value(arg))
    if not (term.op or term.name):
        for module, variables in frames.locals_up_to(follow.__code__):  # the outermost says most
            if module != __name__ and not module.startswith("minigrad.engine"):
                term.name = next((key for key, x in variables.items() if x is arg), term.name)
    return term


@lru_cache(256)
def parameters(op: Op) -> list[str]:
    """What an op's rules call its inputs. Empty if they take any number."""
    rule = next(filter(None, op.rules), None) if isinstance(op.rules, tuple) else None
    try:
        given = list(inspect.signature(rule).parameters.values()) if rule else []
    except ValueError:  # written in C
        return []
    return [p.name for p in given[2:] if p.kind is p.POSITIONAL_OR_KEYWORD]


def follow(rule: Any, arguments: Sequence[Any]) -> Any:
    """What a rule makes of `(upstream, out, *inputs)`, or None if it cannot be followed."""
    # A learner's rule may call anything, and that may refuse a stand-in.
    with np.errstate(all="ignore"), suppress(Exception):
        return rule(*arguments)
