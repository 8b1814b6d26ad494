"""Ops that move elements without changing them. Each rule moves the gradient back."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from operator import index
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import no_rule_for_setting
from minigrad.ops.dispatch import asarray, implement_all
from minigrad.ops.op import MOST_OPERANDS, Array, Op, Rule, View, layout, value

RESHAPE = View(
    "reshape", lambda x, shape: x.reshape(shape), lambda g, out, x, shape: g.reshape(x.shape)
)
TRANSPOSE = View(
    "transpose",
    lambda x, axes: x.transpose(axes),
    lambda g, out, x, axes: g.transpose([axes.index(axis) for axis in range(len(axes))]),
)
# Undoing a broadcast is the reverse loop's job, so this rule has nothing left to do.
BROADCAST_TO = View("broadcast_to", np.broadcast_to, lambda g, out, x, shape: g, elementwise=True)


def integers(given: Any) -> tuple[int, ...]:
    """A shape or a list of axes, in any of its spellings, as a tuple of ints."""
    if type(given) is not tuple:
        given = value(given)
        if type(given) is int or not (isinstance(given, tuple | list | range) or np.ndim(given)):
            return (index(given),)
    return tuple(map(index, given))


def axes_of(x: Array, given: Any, repeats: bool = False) -> tuple[int, ...]:
    """Some axes of `x`, counted from the front. None stands for all of them."""
    listed = integers(range(x.ndim) if given is None else given)
    return normalize_axis_tuple(listed, x.ndim, allow_duplicate=repeats)


def reshape(
    a: Array, shape: Any = None, order: str = "C", *, newshape: Any = None, copy: bool | None = None
) -> Array:
    """The same elements in another shape. One length may be -1."""
    shape = integers(newshape if shape is None else shape)
    if copy:
        a = a.copy()
    if order == "F":
        return transpose(RESHAPE(transpose(a), shape[::-1]))
    if order != "C":
        raise no_rule_for_setting("reshape", "order", order)
    return RESHAPE(a, shape)


def ravel(a: Array, order: str = "C") -> Array:
    """All elements along one axis."""
    flat = reshape(a, -1, order)
    return flat if layout(flat).flags.c_contiguous else flat.copy()  # as NumPy's is never strided


def transpose(a: Array, axes: Any = None) -> Array:
    """Put the axes in the given order, or reverse them."""
    if axes is None:
        return TRANSPOSE(a, tuple(range(a.ndim - 1, -1, -1)))
    return TRANSPOSE(a, axes_of(a, axes))


def arranged(x: Array, axes: Sequence[int], shape: tuple[int, ...]) -> Array:
    """Transpose and then reshape, leaving out a step that would change nothing."""
    if list(axes) != sorted(axes):
        x = TRANSPOSE(x, tuple(axes))
    return x if x.shape == shape else RESHAPE(x, shape)


def swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    """Exchange two axes."""
    axes = list(range(a.ndim))
    first, second = normalize_axis_index(axis1, a.ndim), normalize_axis_index(axis2, a.ndim)
    axes[first], axes[second] = second, first
    return TRANSPOSE(a, tuple(axes))


def expand_dims(a: Array, axis: Any) -> Array:
    """Insert an axis of length 1."""
    return RESHAPE(a, np.expand_dims(layout(a), integers(axis)).shape)


def squeeze(a: Array, axis: Any = None) -> Array:
    """Remove axes of length 1."""
    return RESHAPE(a, np.squeeze(layout(a), axis).shape)


def broadcast_to(array: Array, shape: Any, subok: bool = False) -> Array:
    """Repeat along new axes and axes of length 1."""
    return BROADCAST_TO(array, integers(shape))


def along(axis: int, where: Any) -> tuple[Any, ...]:
    """The index that applies `where` to one (non-negative) axis."""
    return (*[slice(None)] * axis, where) if axis else (where,)


class _RulePerPosition:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def __getitem__(self, position: int) -> Rule:
        return partial(self.rule, position - 1)


def variadic(name: str, forward: Callable[..., Any], rule: Rule) -> Op:
    """An op that moves any number of operands: `forward(setting, *operands)`.

    Its one rule is told which operand it serves: `rule(i, g, out, setting, *operands)`.
    """
    op = Op(name, forward, rule, reads="shapes")
    op.rules, op.operands, op.shrinks = _RulePerPosition(rule), 0, False
    return op


def _own_part(i: int, g: Array, out: Array, seams: Any, *parts: Array) -> Array:
    axis, edges = seams
    return g[along(axis, slice(edges[i], edges[i + 1]))]


CONCATENATE = variadic(
    "concatenate", lambda seams, *parts: np.concatenate(parts, seams[0]), _own_part
)
STACK = variadic(
    "stack",
    lambda axis, *parts: np.stack(parts, axis) if axis else np.array(parts),
    lambda i, g, out, axis, *parts: g[along(axis, i)],
)


def _groups(parts: Sequence[Array]) -> list[Sequence[Array]]:
    return [parts[i : i + MOST_OPERANDS] for i in range(0, len(parts), MOST_OPERANDS)]


def _parts(name: str, arrays: Any, dtype: Any) -> list[Array]:
    parts = [asarray(part) for part in arrays]
    if not parts:
        raise mistakes.bad_value(f"The list given to {name}", parts, "at least one tensor long")
    return parts if dtype is None else [part.astype(dtype, copy=False) for part in parts]


def concatenate(arrays: Any, axis: int | None = 0, out: None = None, *, dtype: Any = None) -> Array:
    """Join tensors along an axis that they already have."""
    parts = _parts("concatenate", arrays, dtype)
    if axis is None:
        parts, axis = [ravel(part) for part in parts], 0
    if len(parts) > MOST_OPERANDS:
        return concatenate([concatenate(group, axis) for group in _groups(parts)], axis)
    axis = normalize_axis_index(axis, min(part.ndim for part in parts))
    edges = (0, *accumulate(part.shape[axis] for part in parts))
    return CONCATENATE((axis, edges), *parts)


def stack(arrays: Any, axis: int = 0, out: None = None, *, dtype: Any = None) -> Array:
    """Join tensors of one shape along a new axis."""
    parts = _parts("stack", arrays, dtype)
    axis = normalize_axis_index(axis, parts[0].ndim + 1)
    if len(parts) > MOST_OPERANDS:
        return concatenate([stack(group, axis) for group in _groups(parts)], axis)
    return STACK(axis, *parts)


implement_all(globals())
