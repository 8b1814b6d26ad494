"""Small rewrites that keep a term's value and make it read as it would on a blackboard."""

from typing import Any

import numpy as np

from minigrad.ops.op import OPS, Op, value
from minigrad.viz.terms import Term

_ALL = slice(None)


def _call(name: str, out: Any, *args: Any) -> Term:
    return Term(out, "", OPS.get(name) or Op(name, lambda: out), *args)


def made_by(x: Any) -> str | None:
    return x.op.name if isinstance(x, Term) and x.op else None


def _plain(x: Any) -> Any:
    """What `x` was before it gained axes of length 1, if that was a vector or a number."""
    while made_by(x) in ("reshape", "index", "transpose"):
        inner, index = x.args[0], np.index_exp[x.args[1]] if made_by(x) == "index" else ()
        keeps_order = all(repr(part) in ("None", "Ellipsis", repr(_ALL)) for part in index)
        lengths = {max(x.shape, default=1), max(inner.shape, default=1), inner.size}
        if not keeps_order or len(lengths) > 1 or inner.ndim > x.ndim:
            break
        x = inner
    return x


def _product(x: Term, left: Any, right: Any) -> Any:
    """Rules for `@` add axes to vectors, where a teacher would write an outer product."""
    a, b = _plain(left), _plain(right)
    shapes = [np.shape(value(part)) for part in (a, b, left, right)]
    vectors = len(shapes[0]) == len(shapes[1]) == 1 and x.shape == shapes[0] + shapes[1]
    if vectors and shapes[2] == (*shapes[0], 1) and shapes[3][-1:] == shapes[1]:
        return _call("outer", x._value, a, b)
    scales = made_by(x) == "multiply" and shapes[0] == () and shapes[3] == x.shape
    return _call("multiply", x._value, a, right) if scales else x


def tidy(x: Any) -> Any:
    if not made_by(x):
        return x
    out, name, args = x._value, x.op.name, [tidy(arg) for arg in x.args]
    x, first, last = Term(out, "", x.op, *args), args[0], args[-1]
    if (
        (name in ("reshape", "spread") and np.shape(value(first)) == out.shape)
        or (name == "transpose" and last == tuple(range(out.ndim)))
        or (name == "power" and isinstance(last, int | float) and last == 1)
        # A guard for a singular point, and these numbers are not at one.
        or (name == "add" and made_by(last) and last.dtype == bool and not last._value.any())
    ):
        return first
    if name == "square" or (name == "multiply" and first is last):
        return _call("power", out, first, 2)
    if name in ("multiply", "matmul"):
        return _product(x, first, last)
    if name == "reshape" and [n for n in out.shape if n != 1] == list(np.shape(value(first))):
        return _call("index", out, first, tuple(None if n == 1 else _ALL for n in out.shape))
    if name == "transpose" == made_by(first) and last == first.args[1] == (1, 0):
        return first.args[0]
    if name in ("zeros_like", "ones_like"):
        return 0 if name == "zeros_like" else _call("ones", out, *out.shape)
    if name == "spread":
        return _call("multiply", out, first, _call("ones", out, *out.shape))
    if name == "divide" and isinstance(last, int | float) and last < 0:
        return _call("divide", out, _call("negative", -value(first), first), -last)
    if name == "index" and made_by(first) == "matmul" and repr(last) == repr((..., 0)):
        matrix, vector = first.args[0], _plain(first.args[1])
        if vector.ndim == 1 and first.shape == (*out.shape, 1):
            return _call("matmul", out, matrix, vector)
    return x
