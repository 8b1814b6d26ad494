"""From the tables to the functions of `torch` and the methods of `Tensor`. The rest is refused."""

import sys
from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Any

from minigrad.engine import writes
from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors import pytorch as mistakes
from minigrad.namespaces import refusing, wrapped
from minigrad.torch import arithmetic, making, reducing, shaping
from minigrad.torch.tensors import Table, Tensor

_NUMPY_KEYWORDS = {"axis": "dim", "keepdims": "keepdim"}  # which PyTorch accepts too

INHERITED = """
    T backward copy_ dtype fill_ grad is_leaf is_sparse item itemsize mT nbytes ndim register_hook
    requires_grad requires_grad_ retain_grad to_dense tolist zero_ data numpy astype copy name
""".split()  # noqa: SIM905
"""What `mg.Tensor` has that means the same in PyTorch, or is needed by the engine."""


def public(owner: str, table: Table) -> Table:
    return {k: wrapped(f"{owner}.{k}", f, Tensor, _NUMPY_KEYWORDS) for k, f in table.items()}


def lacking(owner: str) -> Callable[[str], Any]:
    return refusing(owner, mistakes.ADVICE)


def submodule(name: str, **members: Any) -> Any:
    """A module of a few names, which can be imported like any other."""
    module = sys.modules[f"minigrad.{name}"] = ModuleType(f"minigrad.{name}")
    vars(module).update(members, __getattr__=lacking(name), __path__=[])
    return module


class Refused:
    """A method that only says what to write. A `__getattr__` would slow all the others down."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> Any:
        return lacking(owner.__name__)(self._name)


def in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def write(input: Any, *args: Any, **kwargs: Any) -> Any:
        writes.overwrite(input, function(input, *args, **kwargs))
        return input

    return write


def _as_function(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def function(input: Any, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        number_first = isinstance(input, int | float) and args and isinstance(args[0], Tensor)
        if not (isinstance(input, Tensor) or number_first):
            raise mistakes.not_a_tensor(f"torch.{method.__name__}", input)
        result = method(input, *args, **kwargs)
        return result if out is None else in_place(lambda _: result)(out)

    return function


_WRITING = arithmetic.IN_PLACE | shaping.IN_PLACE
_BOTH = public("torch", _WRITING | arithmetic.BOTH | reducing.BOTH | shaping.BOTH | making.BOTH)
METHODS = _BOTH | public("Tensor", shaping.METHODS | making.METHODS)
METHODS |= public("Tensor", {f"{name}_": in_place(f) for name, f in _WRITING.items()})
FUNCTIONS = {name: _as_function(method) for name, method in _BOTH.items()}
FUNCTIONS |= public("torch", arithmetic.FUNCTIONS | shaping.FUNCTIONS | making.FUNCTIONS)

for _name in {*dir(Plain), *mistakes.METHODS.split()} - {*vars(Tensor), *INHERITED}:
    if not _name.startswith("_"):
        setattr(Tensor, _name, Refused(_name))
for _name, _method in METHODS.items():
    setattr(Tensor, _name, _method)
