"""From the tables to the functions of `torch` and the methods of `Tensor`. The rest is refused."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import getmembers_static, isfunction
from types import ModuleType
from typing import Any

from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors import pytorch as mistakes
from minigrad.namespaces import refusing, wrapped
from minigrad.torch import arithmetic, making, reducing, shaping
from minigrad.torch.sharing import rebound, written
from minigrad.torch.tensors import Table, Tensor

_NUMPY_KEYWORDS = {"axis": "dim", "keepdims": "keepdim"}  # which PyTorch accepts too

INHERITED = """
    T backward contiguous copy_ cpu dim dtype fill_ grad is_leaf is_sparse item itemsize mT nbytes
    ndim register_hook requires_grad requires_grad_ retain_grad to_dense tolist zero_ data numpy
    astype copy name
""".split()  # noqa: SIM905
"""What `mg.Tensor` has that means the same in PyTorch, or is needed by the engine."""


def public(owner: str, table: Table) -> Table:
    return {k: wrapped(f"{owner}.{k}", f, Tensor, _NUMPY_KEYWORDS) for k, f in table.items()}


def publish(names: dict[str, Any], *things: Any, **members: Any) -> None:
    """Give a module its public names, and advice for all others. It may have a `submodule`.

    `things` go by their own names, and the functions among them say what they take.
    """
    owner = names["__name__"].removeprefix("minigrad.")
    named = {thing.__name__.rpartition(".")[2].lstrip("_"): thing for thing in things}
    members |= named | public(owner, {k: f for k, f in named.items() if isfunction(f)})
    names.update(members, __all__=list(members), __getattr__=refusing(owner, mistakes.ADVICE))
    names.setdefault("__path__", [])


def submodule(name: str, *things: Any, **members: Any) -> Any:
    """A module of a few names, which can be imported like any other."""
    module = sys.modules[f"minigrad.{name}"] = ModuleType(f"minigrad.{name}")
    publish(vars(module), *things, **members)
    return module


def advised(kind: Any) -> Any:
    """Have a class say what to write, for a name or for an argument that it lacks."""
    for name, method in getmembers_static(kind, isfunction):
        if (name[0] != "_" or name == "__init__") and name not in ("forward", "extra_repr"):
            setattr(kind, name, wrapped(f"{kind.__name__}.{name}", method))
    kind.__getattr__ = lambda self, name: refusing(type(self).__name__, mistakes.ADVICE)(name)
    return kind


def _in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    return wraps(function)(lambda input, *a, **kw: written(input, function(input, *a, **kw)))


def _as_function(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def function(input: Any, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        number_first = isinstance(input, int | float) and args and isinstance(args[0], Tensor)
        if not (isinstance(input, Tensor) or number_first):
            raise mistakes.not_a_tensor(f"torch.{method.__name__}", input)
        result = method(input, *args, **kwargs)
        return result if out is None else written(out, result)

    return function


_REBINDING = "squeeze", "unsqueeze", "t", "transpose", "detach"
_WRITING = arithmetic.IN_PLACE | shaping.IN_PLACE
_BOTH = public("torch", _WRITING | arithmetic.BOTH | reducing.BOTH | shaping.BOTH | making.BOTH)
METHODS = _BOTH | public("Tensor", shaping.METHODS | making.METHODS)
METHODS |= public("Tensor", {f"{name}_": _in_place(f) for name, f in _WRITING.items()})
METHODS |= public("Tensor", {f"{name}_": rebound(name, _BOTH[name]) for name in _REBINDING})
FUNCTIONS = {name: _as_function(method) for name, method in _BOTH.items()}
FUNCTIONS |= public("torch", arithmetic.FUNCTIONS | shaping.FUNCTIONS | making.FUNCTIONS)

for _name in {name for name in dir(Plain) if name[0] != "_"} - {*vars(Tensor), *INHERITED}:
    setattr(Tensor, _name, property())  # which cannot be read, so `__getattr__` advises
advised(Tensor)
for _name, _method in METHODS.items():
    setattr(Tensor, _name, _method)
