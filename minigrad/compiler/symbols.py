"""Stand-ins for arrays, which note each NumPy call that is made on them.

A symbol has an example value, and so a shape, but it refuses to give its numbers to an `if`.
"""

import operator
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, partialmethod
from typing import Any

import numpy as np

from minigrad.compiler.recording import leaves, mapped
from minigrad.core.sparse import Rows
from minigrad.errors import frames
from minigrad.ops.op import Op, Recordable

ANY, COMPARISON, UNARY, POWER, ATOM = 0, 1, 7, 8, 9
"""How tightly an expression binds. The other binary operators lie in between."""

_BINARY = {
    np.less: ("lt", "<", 1), np.less_equal: ("le", "<=", 1), np.equal: ("eq", "==", 1),
    np.greater: ("gt", ">", 1), np.greater_equal: ("ge", ">=", 1), np.not_equal: ("ne", "!=", 1),
    np.bitwise_or: ("or", "|", 2), np.bitwise_and: ("and", "&", 4), np.add: ("add", "+", 5),
    np.subtract: ("sub", "-", 5), np.multiply: ("mul", "*", 6), np.divide: ("truediv", "/", 6),
    np.floor_divide: ("floordiv", "//", 6), np.remainder: ("mod", "%", 6),
    np.matmul: ("matmul", "@", 6), pow: ("pow", "**", POWER),
}  # fmt: skip
_REDUCTIONS = {np.add: "sum", np.maximum: "max", np.minimum: "min", np.multiply: "prod"}

# The calls whose results' shapes do not depend on values. The first kind may give no new array.
_VIEWS = {"asarray", "astype", "broadcast_to", "ravel", "reshape", "swapaxes", "transpose", "view"}
_CALLS = {*_VIEWS, *"""all any argmax argmin argsort array concatenate convolve copy correlate
    cumprod cumsum dot empty full item max mean min ones_like prod random round stack
    standard_normal sum take vdot where zeros zeros_like""".split()}  # fmt: skip  # noqa: SIM905


class Untraceable(Exception):
    """The code needs a symbol's numbers, or does something that cannot be written down."""


@dataclass(eq=False, slots=True)
class Node:
    """One NumPy call. An input or a constant has no `parts`."""

    parts: tuple[Any, ...]  # text, and (operand, how tightly it must bind)
    value: Any
    operands: list["Node"]
    binds: int = ATOM
    fresh: bool = False  # its array is its own, so a later line may change it in place
    constant: bool = False
    literal: str = ""  # on a constant: the Python number that would do instead
    name: Any = ""  # a name, or the node whose gradient this is
    shown: bool = False  # it gets a line even if it could be part of another
    note: str = ""
    quiet: str = ""  # the floating-point warnings that it ignores
    updates: Any = None  # the operand that it takes the place of, as in `+=`
    spreads: Any = None  # the smaller node that it only repeats


tracing: ContextVar[Any] = ContextVar("minigrad.tracing")


class Symbol(Recordable):
    """A change in place points it at a new node."""

    _symbol = True
    _value = property(lambda self: self)

    def __init__(self, node: Node) -> None:
        self.node = node

    @staticmethod
    def _apply(op: Op, *args: Any) -> Any:
        return tracing.get().forward(op, *args)

    _view = _apply

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "dtype", "ndim", "size", "itemsize", "nbytes", "flags", "strides"):
            return getattr(self.node.value, name)
        if name in ("T", "mT"):
            return emit([(self.node, ATOM), f".{name}"], lambda: getattr(self.node.value, name))
        if name in _CALLS:
            return partial(call, self, name)
        raise AttributeError(name)

    def __len__(self) -> int:
        return len(self.node.value)

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise Untraceable

    def __bool__(self) -> bool:
        if not (self.node.constant or tracing.get().may_guard):
            raise Untraceable
        return bool(tracing.get().guard(self.node))

    def __neg__(self) -> Any:
        return emit(["-", (self.node, UNARY)], lambda: -self.node.value, UNARY)

    def __invert__(self) -> Any:
        return emit(["~", (self.node, UNARY)], lambda: ~self.node.value, UNARY)

    def __abs__(self) -> Any:
        return np.abs(self)

    def __getitem__(self, index: Any) -> Any:
        varying = [x for x in leaves(index) if type(x) is Symbol and not x.node.constant]
        if any([x.dtype == bool for x in varying]):
            raise Untraceable
        return emit([(self.node, ATOM), *indexed(index)], lambda: self.node.value[concrete(index)])

    def __setitem__(self, index: Any, new: Any) -> None:
        changed = self.node.value.copy("K")
        changed[concrete(index)] = concrete(new)
        self._become(change(self, changed, [], [*indexed(index), " = ", *spelled(new)]))

    def _become(self, new: "Symbol") -> "Symbol":
        if (new.shape, new.dtype) != (self.shape, self.dtype) or self.node.value.base is not None:
            raise Untraceable  # or the change would have to reach another array too
        self.node = _updating(self, new).node
        return self

    def _operator(self, function: Any, how: str, other: Any) -> Any:
        if hasattr(other, "parts"):  # a `Scattered`, which knows how to add
            return NotImplemented
        result = _binary(function, other, self) if how == "r" else _binary(function, self, other)
        return self._become(result) if how == "i" else result

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        out = kwargs.pop("out", None)
        if method == "reduce" and ufunc in _REDUCTIONS:
            given = {"axis": 0} | kwargs
            given = {key: x for key, x in given.items() if x is not None and x is not False}
            result = call(self, _REDUCTIONS[ufunc], **given)
        elif method != "__call__" or ufunc.__name__ not in vars(np):
            raise Untraceable
        elif ufunc in _BINARY and not kwargs:
            result = _binary(ufunc, *args)
        else:
            result = call(np, ufunc.__name__, *args, **kwargs)
        return result if out is None else out[0]._become(result)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function.__name__ not in _CALLS or function.__module__ != "numpy" or "out" in kwargs:
            raise Untraceable
        return call(np, function.__name__, *args, **kwargs)


for _function, (_name, _, _binds) in _BINARY.items():
    for _how in ("",) if _binds == COMPARISON else ("", "r", "i"):
        setattr(Symbol, f"__{_how}{_name}__", partialmethod(Symbol._operator, _function, _how))


def _binary(function: Any, x: Any, y: Any) -> Any:
    name, sign, binds = _BINARY[function]
    small = [Symbol(z.node.spreads) if type(z) is Symbol and z.node.spreads else z for z in (x, y)]
    if sign != "@" and (small[0] is not x or small[1] is not y):  # broadcasting does the spreading
        shape = np.broadcast_shapes(getattr(x, "shape", ()), getattr(y, "shape", ()))
        return spread(_binary(function, *small), shape)
    if binds == POWER and type(y) is int and y == 1:
        return Symbol(x.node)
    if binds != POWER:
        x, y = _number(x, y), _number(y, x)
    left = spelled(x, binds + 1 if binds in (COMPARISON, POWER) else binds)
    parts = [*left, f" {sign} ", *spelled(y, binds + 1)]
    result = emit(parts, lambda: getattr(operator, f"__{name}__")(concrete(x), concrete(y)), binds)
    # Outside any op or rule, this can only be the reverse loop adding up contributions.
    return _updating(x, result) if tracing.get().may_guard is None else result


def _updating(old: Symbol, new: Symbol) -> Symbol:
    """Note that `new = old + x` could be written `old += x`."""
    alike = (old.shape, old.dtype) == (new.shape, new.dtype)
    if alike and COMPARISON < new.node.binds < UNARY and new.node.parts[0][0] is old.node:
        new.node.updates = old.node
    return new


def _number(x: Any, other: Any) -> Any:
    """A Python number as a constant in the other operand's dtype, which NumPy need not convert."""
    if type(x) not in (int, float) or getattr(other, "dtype", np.dtype(int)).kind != "f":
        return x
    ready = np.array(x, other.dtype)
    return constant(ready if other.ndim else ready[()], "".join(spelled(x)))


def concrete(thing: Any) -> Any:
    return mapped(lambda x: x.node.value if type(x) is Symbol else x, thing)


def constant(value: Any, literal: str = "") -> Symbol:
    key: Any = id(value)
    if isinstance(value, np.ndarray | np.generic):
        key = type(value), value.shape, value.strides, value.dtype, value.tobytes(), literal
    node = Node((), value, [], UNARY if literal[:1] == "-" else ATOM, False, True, literal)
    return Symbol(tracing.get().nodes.setdefault(key, node))


def spelled(thing: Any, binds: int = ANY) -> list[Any]:
    """The parts of any argument. Text of the user's gets in only as a string literal."""
    if (kind := type(thing)) is Symbol:
        return [(thing.node, binds)]
    if kind in (int, float, bool, str, type(None), type(...)):
        text = "..." if thing is ... else repr(thing)
        text = text.replace("inf", "np.inf").replace("nan", "np.nan") if kind is float else text
        return [f"({text})" if text[0] == "-" and binds > UNARY else text]
    if kind is dict:
        return ["{", *_listed([[*spelled(k), ": ", *spelled(x)] for k, x in thing.items()]), "}"]
    if kind is list or isinstance(thing, tuple):
        inside = _listed([spelled(x) for x in thing])
        return ["[", *inside, "]"] if kind is list else ["(", *inside, "," * (len(thing) == 1), ")"]
    if kind is slice:
        return ["slice", *spelled((thing.start, thing.stop, thing.step))]
    if kind is Rows:
        return ["Rows", *spelled((thing.shape, thing.indices, thing.parts))]
    if isinstance(thing, np.dtype) or (kind is type and thing in np.ScalarType):
        return [f"np.{np.dtype(thing).name}"]
    return [(constant(thing).node, binds)]


def _listed(items: list[list[Any]]) -> list[Any]:
    return [part for item in items for part in (", ", *item)][1:]


def indexed(index: Any) -> list[Any]:
    def one(x: Any) -> list[Any]:
        if type(x) is not slice:
            return spelled(x)
        bounds = ["" if n is None else str(int(n)) for n in (x.start, x.stop, x.step)]
        return [":".join(bounds).removesuffix(":")]

    each = index if type(index) is tuple and index else [index]
    return ["[", *_listed([one(x) for x in each]), "]"]


def nodes_in(parts: Any) -> list[Node]:
    return [part[0] for part in parts if type(part) is tuple]


def emit(parts: Any, compute: Callable[[], Any], binds: int = ATOM, fresh: bool = False) -> Symbol:
    """The symbol for an expression. A repeated one is reused, and a constant one worked out now."""
    trace, key = tracing.get(), tuple(parts)
    if key in trace.nodes:
        return Symbol(trace.nodes[key])
    node = Node(key, compute(), operands := nodes_in(parts), binds, fresh or binds < ATOM)
    if not isinstance(node.value, np.ndarray | np.generic | int | float):
        raise Untraceable
    if operands and all([x.constant for x in operands]):
        return constant(node.value)
    node.quiet = ", ".join([f'{k}="ignore"' for k, how in np.geterr().items() if how == "ignore"])
    node.shown = trace.rng.node in operands  # so that the draws keep their order
    trace.nodes[node if node.shown or not operands else key] = node
    trace.frames[frames.nearest_frame(2, __file__.__eq__)] = None
    return Symbol(node)


def call(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """`owner.name(...)`, where the owner is `np` or a symbol."""
    given = _listed([*map(spelled, args), *[[f"{k}=", *spelled(x)] for k, x in kwargs.items()]])
    parts = ["np" if owner is np else (owner.node, ATOM), f".{name}(", *given, ")"]
    function, fresh = getattr(concrete(owner), name), name not in _VIEWS
    result = emit(parts, lambda: function(*concrete(args), **concrete(kwargs)), ATOM, fresh)
    if name == "view" and result.dtype.kind == "f":  # which only `or_zero` does
        result.node.note = "np.where(mask, x, 0), but quicker: the bits times 0 or 1"
    same = [x for x in nodes_in(parts) if x.value is result.node.value and name[:2] == "as"]
    return Symbol(same[0]) if same else result


def change(target: Symbol, value: Any, before: list[Any], after: list[Any]) -> Symbol:
    """A statement that changes an array. The writer copies that first, if it is used elsewhere."""
    parts = (*before, (target.node, ATOM), *after)
    node = Node(parts, value, nodes_in(parts), ANY, True, updates=target.node, shown=True)
    return Symbol(tracing.get().nodes.setdefault(node, node))


def spread(x: Symbol, shape: tuple[int, ...]) -> Any:
    if x.shape == shape:
        return x
    result = call(np, "full", shape, x)
    result.node.spreads = x.node.spreads or x.node
    return result
