"""minigrad's own functions, made to run on symbols: the same code, with other globals."""

import sys
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from minigrad.compiler.symbols import Symbol, call, constant, tracing
from minigrad.engine import storage
from minigrad.engine.creation import generator
from minigrad.ops.op import Op


def lifted(thing: Any) -> Any:
    """`thing`, with constant symbols for its arrays. A list stays itself, as it may be a memo."""
    if type(thing) is tuple:
        return tuple(map(lifted, thing))
    return constant(thing) if isinstance(thing, np.ndarray) else thing


class _NumPy:
    """`np`, except that the functions which NumPy does not hand to their operands come to us."""

    def __getattr__(self, name: str) -> Any:
        ours = name in ("array", "asarray", "empty", "zeros")
        return partial(call, np, name) if ours else getattr(np, name)


def _type(x: Any) -> type:
    """The type of the example, so that the code takes its usual, quickest way."""
    return type(x.node.value if type(x) is Symbol else x)


_modules: dict[str, dict[str, Any]] = {}


def on_symbols(thing: Any) -> Any:
    """One of minigrad's functions, or anything that they name, as code on symbols must see it."""
    if isinstance(thing, partial):
        return partial(on_symbols(thing.func), *thing.args, **thing.keywords)
    if isinstance(thing, Op):
        op: Any = partial(Symbol._apply, thing)
        op.forward = op
        return op
    if hasattr(type(thing), "cache_info"):
        return lambda *args: lifted(thing(*args))
    if thing is np or thing is np.array or thing is np.asarray:
        return _NumPy() if thing is np else getattr(_NumPy(), thing.__name__)
    if thing is generator:
        return lambda: tracing.get().rng
    home = thing.__globals__["__name__"] if type(thing) is FunctionType else ""
    if not home.startswith(("minigrad.ops", "minigrad.nn", "minigrad.engine")) or thing.__closure__:
        return thing
    with storage.lock:
        if home not in _modules:
            names = _modules[home] = {"type": _type}
            names.update({name: on_symbols(x) for name, x in vars(sys.modules[home]).items()})
    twin = FunctionType(thing.__code__, _modules[home], None, thing.__defaults__)
    twin.__kwdefaults__ = thing.__kwdefaults__
    return twin
