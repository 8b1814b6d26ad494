"""An op is a forward function and one local rule for each of its inputs.

A local rule is a plain NumPy expression, `rule(g, out, *inputs)`. It turns the upstream gradient
`g` into the contribution to one input. The reverse loop calls it on arrays, which is fast. For a
gradient of a gradient it calls the same rule on tensors, and the rule is recorded like any code.

A rule never changes its arguments, and never undoes broadcasting: the reverse loop does that.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array, a number or a tensor. Everything in `ops` works on all three."""

Rule: TypeAlias = Callable[..., Array]
Reads: TypeAlias = Literal["all", "inputs", "out", "shapes"]

OPS: dict[str, "Op"] = {}
"""Every built-in op that has local rules, by name."""

# These are no tensors, which their type tells more quickly than `isinstance` does.
_BARE = frozenset({np.ndarray, np.float32, np.float64, int, bool, tuple, type(None)})


class Recordable:
    """All that `ops` knows of a tensor: it has a value, and it can have an op applied to it."""

    _value: Any
    _apply: Callable[..., Any]
    _view: Callable[..., Any]
    _cut_by_cast: Callable[..., Any]


recorder: ContextVar[Any] = ContextVar("minigrad.recorder", default=None)
"""While `mg.compile` records a function, what must hear of all that happens outside the ops."""


def value(x: Array) -> Any:
    """The bare NumPy value of `x`. No gradient flows through what is computed from it.

    `mg.compile` cannot follow that either, so a function that comes here runs eagerly.
    """
    if type(x) in _BARE or not isinstance(x, Recordable):
        return x
    if recorder.get():
        recorder.get().read(x)
    return x._value


def layout(x: Array) -> Any:
    """`value`, for a caller that looks at its shape, dtype or flags, and never at its numbers."""
    return x._value if isinstance(x, Recordable) else x


def derived(function: Callable[..., Any], x: Any, *settings: Any) -> Any:
    """`function(value(x), *settings)`, in a way that `mg.compile` can repeat at every call.

    The result is a bool to branch on, or an array. Hand that, just as it is, to an op, to a new
    tensor or to `derived`: what plain NumPy made of it would be taken for a constant.
    """
    if recorder.get():
        return recorder.get().derive(function, (x, *settings))
    return function(x._value if isinstance(x, Recordable) else x, *settings)


def is_symbol(x: Array) -> bool:
    """Whether `x` stands for any values, so that a shortcut for some of them is ruled out."""
    return getattr(x, "_symbol", False)


def is_stand_in(x: Array) -> bool:
    """Whether `x` is only following a rule to show its formula, and so needs no gradient."""
    return getattr(x, "_stand_in", False)


class Op:
    """One differentiable step.

    The first arguments of `forward` are operands, with one rule each. Any further ones are
    settings, such as an axis, and must not change after the call.

    Args:
        name: What pictures and messages call it.
        forward: Computes the output from NumPy values.
        rules: The local rules. With none, the output is a constant.
        reads: Which values the rules read. Large values that they don't are not kept.
        elementwise: Each output element depends only on the input elements at its own place.
        builtin: List it in `OPS`.
    """

    def __init__(
        self,
        name: str,
        forward: Callable[..., Any],
        *rules: Rule | None,
        reads: Reads = "all",
        elementwise: bool = False,
        builtin: bool = True,
    ) -> None:
        self.name = name
        self.forward = forward
        self.rules: Any = rules
        self.operands = len(rules)
        self.reads = reads
        self.elementwise = elementwise
        self.shrinks = len(rules) == 1 and reads in ("out", "shapes") and not elementwise
        if rules and builtin:
            OPS[name] = self

    def __call__(self, *args: Array) -> Array:
        for arg in args:
            if type(arg) not in _BARE and isinstance(arg, Recordable):
                return arg._apply(self, *args)
        return self.forward(*args)

    def __repr__(self) -> str:
        return f"<op {self.name}>"


per_element = partial(Op, elementwise=True)


class View(Op):
    """An op whose output may be a NumPy view of its input, so a write to one reaches the other."""

    def __init__(self, name: str, forward: Rule, rule: Rule, elementwise: bool = False) -> None:
        super().__init__(name, forward, rule, reads="shapes", elementwise=elementwise)

    def __call__(self, x: Array, *settings: Any) -> Array:
        if isinstance(x, Recordable):
            return x._view(self, x, *settings)
        return self.forward(x, *settings)


MOST_OPERANDS = 64
"""Every rule is handed every input, so longer lists of them are split to keep the cost linear."""
