"""Finding out which NumPy calls an op or a rule makes, by running it on symbols.

A symbol has an example value, and so a shape, but refuses to give its numbers to an `if`. Code
that asks for them is not written out: it stays a call, which branches afresh each time.
"""

import operator
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from minigrad.compiler.recording import leaves, mapped
from minigrad.engine.creation import generator
from minigrad.errors import frames
from minigrad.ops.indexing import SCATTER, may_repeat
from minigrad.ops.op import Op, Recordable
from minigrad.ops.reductions import ADD_UP, SPREAD, _sum

ANY, UNARY, POWER, ATOM = 0, 7, 8, 9
"""How tightly an expression binds, with the binary operators below in between."""

_BINARY = {
    np.less: ("lt", "<", 1), np.less_equal: ("le", "<=", 1), np.equal: ("eq", "==", 1),
    np.greater: ("gt", ">", 1), np.greater_equal: ("ge", ">=", 1), np.not_equal: ("ne", "!=", 1),
    np.bitwise_or: ("or", "|", 2), np.bitwise_xor: ("xor", "^", 3), np.bitwise_and: ("and", "&", 4),
    np.add: ("add", "+", 5), np.subtract: ("sub", "-", 5), np.multiply: ("mul", "*", 6),
    np.divide: ("truediv", "/", 6), np.floor_divide: ("floordiv", "//", 6),
    np.remainder: ("mod", "%", 6), np.matmul: ("matmul", "@", 6),
    operator.pow: ("pow", "**", POWER),
}  # fmt: skip
_REDUCTIONS = {np.add: "sum", np.maximum: "max", np.minimum: "min", np.multiply: "prod"}

# The calls whose results' shapes do not depend on values. The first kind gives a new array.
_FRESH = """all any argmax argmin argsort array concatenate convolve copy correlate cumprod cumsum
    dot empty full item max mean min ones_like prod round stack sum take vdot where zeros
    zeros_like random standard_normal""".split()  # noqa: SIM905
_VIEWS = "asarray astype broadcast_to ravel reshape swapaxes transpose view".split()  # noqa: SIM905
_LAYOUT = {"shape", "dtype", "ndim", "size", "itemsize", "nbytes", "flags", "strides"}

TINY = 64
"""On so few numbers the plainest spelling is used, whatever the quickest is."""


class Untraceable(Exception):
    """The code needs a symbol's numbers, or does something that cannot be written down."""


@dataclass(eq=False, slots=True)
class Node:
    """One NumPy call. An input or a constant has no `parts`."""

    parts: tuple[Any, ...]  # text, and (operand, how tightly it must bind)
    value: Any
    binds: int = ATOM
    fresh: bool = False  # its array is its own, so a later line may change it in place
    constant: bool = False
    name: Any = ""  # a name, or the node whose gradient this is
    shown: bool = False  # it gets a line even if it could be part of another
    note: str = ""
    literal: str = ""  # on a constant: the Python number that would do instead
    updates: "Node | None" = None  # the operand that it takes the place of, as in `+=`
    spreads: "Symbol | None" = None  # the smaller value that it only repeats
    quiet: str = ""  # which floating-point warnings it ignores

    @property
    def operands(self) -> list["Node"]:
        return [part[0] for part in self.parts if type(part) is tuple]


class Trace:
    """The nodes so far, each of them once."""

    def __init__(self) -> None:
        self.nodes: dict[Any, Node] = {}
        self.guards: list[Node] = []
        self.may_guard: bool | None = None  # whether a branch may be checked. None between steps
        self.frames: dict[Any, None] = {}
        self.rng = Symbol(Node((), np.random.default_rng(0), name="rng"))

    def guard(self, condition: Node) -> bool:
        """The example's answer. The code will check that later values give the same."""
        outcome = bool(condition.value)
        if not condition.constant:
            test = ["if not " if outcome else "if ", (condition, ANY), ":"]
            self.guards.append(emit(test, lambda: outcome).node)
            self.guards[-1].shown = True
        return outcome


tracing: ContextVar[Trace] = ContextVar("minigrad.tracing")


class Symbol(Recordable):
    """Stands in for an array. A change in place points it at a new node."""

    _symbol = True
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, node: Node) -> None:
        self.node = node

    @property
    def _value(self) -> Any:
        return self

    @staticmethod
    def _apply(op: Op, *args: Any) -> Any:
        return forward(op, *args)

    _view = _apply

    def __getattr__(self, name: str) -> Any:
        if name in _LAYOUT:
            return getattr(self.node.value, name)
        if name in ("T", "mT"):
            return emit([(self.node, ATOM), f".{name}"], lambda: getattr(self.node.value, name))
        if name in _FRESH or name in _VIEWS:
            return partial(_call, [(self.node, ATOM), "."], self.node.value, name)
        raise AttributeError(name)

    def __len__(self) -> int:
        return len(self.node.value)

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise Untraceable

    def __bool__(self) -> bool:
        if not (self.node.constant or tracing.get().may_guard):
            raise Untraceable
        return tracing.get().guard(self.node)

    def __getitem__(self, index: Any) -> Any:
        if any(
            [type(x) is Symbol and x.dtype == bool and not x.node.constant for x in leaves(index)]
        ):
            raise Untraceable
        parts = [(self.node, ATOM), *_index(index)]
        return emit(parts, lambda: self.node.value[concrete(index)])

    def __setitem__(self, index: Any, new: Any) -> None:
        changed = self.node.value.copy("K")
        changed[concrete(index)] = concrete(new)
        self._become(_change(self, changed, [], [*_index(index), " = ", *spelled(new)]))

    def _become(self, new: "Symbol") -> "Symbol":
        old = self.node.value
        if (new.shape, new.dtype) != (old.shape, old.dtype) or old.base is not None:
            raise Untraceable  # or the change would have to reach another array too
        self.node = _updating(self, new).node
        return self

    def __neg__(self) -> Any:
        return emit(["-", (self.node, UNARY)], lambda: -self.node.value, UNARY, True)

    def __invert__(self) -> Any:
        return emit(["~", (self.node, UNARY)], lambda: ~self.node.value, UNARY, True)

    def __abs__(self) -> Any:
        return np.abs(self)

    def __array_ufunc__(
        self, ufunc: Any, method: str, *args: Any, out: Any = None, **kwargs: Any
    ) -> Any:
        if method == "reduce" and ufunc in _REDUCTIONS:
            usual = {"axis": None, "dtype": None, "keepdims": False}
            kwargs = {k: x for k, x in ({"axis": 0} | kwargs).items() if x is not usual.get(k, ...)}
            result = getattr(self, _REDUCTIONS[ufunc])(**kwargs)
        elif method != "__call__" or ufunc.__name__ not in vars(np):
            raise Untraceable
        elif ufunc in _BINARY and not kwargs:
            result = _binary(ufunc, *args)
        else:
            result = _call(["np."], np, ufunc.__name__, *args, **kwargs)
        return result if out is None else out[0]._become(result)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function.__name__ not in _FRESH + _VIEWS or function.__module__ != "numpy":
            raise Untraceable
        return _call(["np."], np, function.__name__, *args, **kwargs)


def _binary(function: Any, x: Any, y: Any) -> Any:
    name, sign, binds = _BINARY[function]
    run = getattr(operator, f"__{name}__")
    if sign != "@" and any([type(z) is Symbol and z.node.spreads is not None for z in (x, y)]):
        small = [
            z.node.spreads if type(z) is Symbol and z.node.spreads is not None else z
            for z in (x, y)
        ]
        shape = np.broadcast_shapes(*[getattr(z, "shape", ()) for z in (x, y)])
        return _spread(_binary(function, *small), shape)  # NumPy's broadcasting does the rest
    if binds == POWER and type(y) is int and y == 1:
        return Symbol(x.node)
    if binds != POWER:
        x, y = _number(x, y), _number(y, x)
    left = spelled(x, binds + (binds in (1, POWER)))
    parts = [*left, f" {sign} ", *spelled(y, binds + 1)]
    result = emit(parts, lambda: run(concrete(x), concrete(y)), binds, True)
    # Outside any op or rule, this can only be the reverse loop adding up contributions.
    return _updating(x, result) if tracing.get().may_guard is None else result


def _updating(old: Symbol, new: Symbol) -> Symbol:
    """Note that `new = old + x` could be written `old += x`."""
    alike = (old.shape, old.dtype) == (new.shape, new.dtype)
    if alike and ANY < new.node.binds < UNARY and new.node.operands[:1] == [old.node]:
        new.node.updates = old.node
    return new


for _function, (_name, _, _binds) in _BINARY.items():
    setattr(
        Symbol,
        f"__{_name}__",
        lambda x, y, f=_function: _binary(f, x, y) if not hasattr(y, "parts") else NotImplemented,
    )
    if _binds > 1:
        setattr(Symbol, f"__r{_name}__", lambda y, x, f=_function: _binary(f, x, y))
        setattr(Symbol, f"__i{_name}__", lambda x, y, f=_function: x._become(_binary(f, x, y)))


def _number(x: Any, other: Any) -> Any:
    """A Python number as a constant in the other operand's dtype, which NumPy need not convert."""
    like = concrete(other)
    if (
        type(x) not in (int, float)
        or not isinstance(like, np.ndarray | np.generic)
        or like.dtype.kind != "f"
    ):
        return x
    with np.errstate(all="ignore"):
        ready = np.array(x, like.dtype)
    return constant(ready if like.ndim else ready[()], "".join(spelled(x)))


def concrete(thing: Any) -> Any:
    return mapped(lambda x: x.node.value if type(x) is Symbol else x, thing)


def constant(value: Any, literal: str = "") -> Symbol:
    key: Any = id(value)
    if isinstance(value, np.ndarray | np.generic):
        key = type(value), value.shape, value.strides, value.dtype, value.tobytes(), literal
    node = Node((), value, UNARY if literal[:1] == "-" else ATOM, constant=True, literal=literal)
    return Symbol(tracing.get().nodes.setdefault(key, node))


def spelled(thing: Any, binds: int = ANY) -> list[Any]:
    """The parts of any argument. Text of the user's gets in only as a string literal."""
    kind = type(thing)
    if kind is Symbol:
        return [(thing.node, binds)]
    if kind is dict:
        return ["{", *_listed([[*spelled(k), ": ", *spelled(x)] for k, x in thing.items()]), "}"]
    if kind is list or isinstance(thing, tuple):
        inside = _listed([spelled(x) for x in thing])
        return ["[", *inside, "]"] if kind is list else ["(", *inside, "," * (len(thing) == 1), ")"]
    if kind is slice:
        return ["slice", *spelled((thing.start, thing.stop, thing.step))]
    if isinstance(thing, np.dtype) or (
        kind is type and issubclass(thing, int | float | np.generic)
    ):
        return [f"np.{np.dtype(thing).name}"]
    if kind in (int, float, bool, str, type(None), type(...)):
        text = (
            repr(thing)
            if kind is not float
            else repr(thing).replace("inf", "np.inf").replace("nan", "np.nan")
        )
        return [f"({text})" if text[0] == "-" and binds > UNARY else text]
    return [(constant(thing).node, binds)]


def _listed(items: list[list[Any]]) -> list[Any]:
    return [part for item in items for part in (", ", *item)][1:]


def _index(index: Any) -> list[Any]:
    def one(x: Any) -> list[Any]:
        if type(x) is not slice:
            return ["..."] if x is ... else spelled(x)
        bounds = ["" if n is None else str(int(n)) for n in (x.start, x.stop, x.step)]
        return [":".join(bounds).removesuffix(":")]

    several = (
        type(index) is tuple and index != () and not (len(index) == 1 and type(index[0]) is tuple)
    )
    return ["[", *_listed([one(x) for x in (index if several else [index])]), "]"]


def emit(parts: Any, compute: Callable[[], Any], binds: int = ATOM, fresh: bool = False) -> Symbol:
    """The symbol for an expression. A repeated one is reused, and a constant one worked out now."""
    trace, key = tracing.get(), tuple(parts)
    if key in trace.nodes:
        return Symbol(trace.nodes[key])
    node = Node(key, compute(), binds, fresh)
    if not isinstance(node.value, np.ndarray | np.generic | int | float):
        raise Untraceable
    if (operands := node.operands) and all([x.constant for x in operands]):
        return constant(node.value)
    node.quiet = ", ".join([f'{k}="ignore"' for k, how in np.geterr().items() if how == "ignore"])
    node.shown = trace.rng.node in operands  # so that the draws keep their order
    trace.nodes[node if node.shown or not operands else key] = node
    trace.frames[frames.nearest_frame(2, __file__.__eq__)] = None
    return Symbol(node)


def _call(prefix: Any, owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    if (name == "where" and len(args) < 3) or "out" in kwargs:
        raise Untraceable
    given = [*map(spelled, args), *[[f"{k}=", *spelled(x)] for k, x in kwargs.items()]]
    parts, function = [*prefix, f"{name}(", *_listed(given), ")"], getattr(owner, name)
    fresh = name not in _VIEWS
    result = emit(parts, lambda: function(*concrete(args), **concrete(kwargs)), ATOM, fresh)
    source = prefix[0][0] if owner is not np else getattr(args[0], "node", None)
    if source and name in ("asarray", "astype") and result.node.value is source.value:
        return Symbol(source)
    return result


def _change(target: Symbol, value: Any, before: list[Any], after: list[Any]) -> Symbol:
    """A statement that changes an array. The writer copies that first, if it is used elsewhere."""
    node = Node(
        (*before, (target.node, ATOM), *after), value, ANY, True, updates=target.node, shown=True
    )
    tracing.get().nodes[node] = node
    return Symbol(node)


def _spread(x: Symbol, shape: tuple[int, ...]) -> Symbol:
    if x.shape == shape:
        return x
    result: Symbol = _call(["np."], np, "full", shape, x)
    result.node.spreads = x.node.spreads if x.node.spreads is not None else Symbol(x.node)
    return result


def _scatter(layout: Any, *parts: Any) -> Symbol:
    total: Symbol = _call(["np."], np, "zeros", layout[0], parts[0].dtype)
    for index, part in zip(layout[1], parts):
        repeats = may_repeat(concrete(index))
        np.add.at(total.node.value, concrete(index), concrete(part))
        if repeats:
            places = spelled(index[0] if len(index) == 1 else index)
            total = _change(
                total, total.node.value, ["np.add.at("], [", ", *places, ", ", *spelled(part), ")"]
            )
            total.node.note = "rows may repeat, and each use adds up"
        else:
            total = _change(total, total.node.value, [], [*_index(index), " += ", *spelled(part)])
    return total


def lifted(thing: Any) -> Any:
    """`thing`, with constant symbols for its arrays. A list stays itself, as it may be a memo."""
    if type(thing) is tuple:
        return tuple(map(lifted, thing))
    return constant(thing) if isinstance(thing, np.ndarray) else thing


def attempt(function: Any, args: Any, called: list[Any], real: Any, may_guard: bool = False) -> Any:
    """Write `function` out if it can be, and otherwise write a call of `real`, spelled `called`."""
    trace, args = tracing.get(), lifted(args)
    outer, trace.may_guard, guards = trace.may_guard, may_guard, len(trace.guards)
    try:
        if function is not None:
            result = on_symbols(function)(*args)
            return constant(result) if isinstance(result, np.ndarray | np.generic) else result
    except Exception:  # a real error comes again below
        del trace.guards[guards:]
    finally:
        trace.may_guard = outer
    parts = [*called, "(", *_listed([spelled(x) for x in args]), ")"]
    return emit(parts, lambda: real(*concrete(args)))


def is_ours(op: Op) -> bool:
    """A user's own op is never run on symbols: it may do anything with its arguments."""
    return getattr(op.forward, "__module__", "") != "minigrad.custom"


def forward(op: Op, *args: Any) -> Any:
    if op is SPREAD or op is SCATTER:
        return (_spread if op is SPREAD else _scatter)(*lifted(args))
    if op is ADD_UP and args[0].size <= TINY:
        return _sum(args[0], args[1], None, None, args[2])
    return attempt(
        op.forward if is_ours(op) else None, args, [*spelled(op), ".forward"], op.forward
    )


class _NumPy:
    """`np`, except that the functions which NumPy does not hand to their operands come to us."""

    def __getattr__(self, name: str) -> Any:
        if name in ("array", "asarray", "empty", "zeros"):
            return partial(_call, ["np."], np, name)
        return getattr(np, name)


def on_symbols(thing: Any) -> Any:
    """One of minigrad's functions, or anything that they name, as code on symbols must see it."""
    if isinstance(thing, partial):
        return partial(on_symbols(thing.func), *thing.args, **thing.keywords)
    if isinstance(thing, Op):
        call: Any = partial(forward, thing)
        call.forward = call
        return call
    if hasattr(thing, "cache_info") and not isinstance(thing, ModuleType):
        return lambda *args: lifted(thing(*args))
    if thing is np or thing is np.array or thing is np.asarray:
        return _NumPy() if thing is np else getattr(_NumPy(), thing.__name__)
    if thing is generator:
        return lambda: tracing.get().rng
    if type(thing) is FunctionType and not thing.__closure__ and _is_followed(thing):
        twin = FunctionType(thing.__code__, _globals(thing.__globals__["__name__"]))
        twin.__defaults__, twin.__kwdefaults__ = thing.__defaults__, thing.__kwdefaults__
        return twin
    return thing


def _is_followed(function: FunctionType) -> bool:
    return function.__module__.startswith(("minigrad.ops", "minigrad.nn", "minigrad.engine"))


_modules: dict[str, dict[str, Any]] = {}


def _globals(module: str) -> dict[str, Any]:
    """A module's names, for code on symbols. There `type(x)` is the type of the example."""
    if module not in _modules:
        names = _modules[module] = {
            "type": lambda x: type(x.node.value if type(x) is Symbol else x)
        }
        names.update({name: on_symbols(x) for name, x in vars(sys.modules[module]).items()})
    return _modules[module]
