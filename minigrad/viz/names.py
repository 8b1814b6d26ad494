"""What the caller calls each tensor, read from their variables so that nothing needs a label."""

import sys
from collections import Counter, defaultdict
from itertools import count, islice
from typing import Any

import numpy as np

from minigrad.core.tensor import Record
from minigrad.engine.storage import peek
from minigrad.engine.tensor import Tensor
from minigrad.errors import frames
from minigrad.errors.labels import given_name
from minigrad.nn.module import Module
from minigrad.ops.unread import is_dropped
from minigrad.viz.text import printable

_MOST_MEMBERS, _MOST_LOOKS = 300, 30_000  # a data set in a list must not slow a picture down
_NOTEBOOK_OWN = ("In", "Out")


def _is_the_learners(module: str) -> bool:
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or package == "minigrad":
        return False
    return "-packages" not in (getattr(sys.modules.get(module), "__file__", None) or "")


def _members(name: str, thing: Any) -> list[tuple[str, Any]]:
    kind = type(thing)
    if issubclass(kind, list | tuple):
        return [(f"{name}[{i}]", x) for i, x in enumerate(islice(thing, _MOST_MEMBERS))]
    if issubclass(kind, dict):
        pairs = islice(thing.items(), _MOST_MEMBERS)
        return [(f"{name}[{key!r}]", x) for key, x in pairs if isinstance(key, str | int)]
    if issubclass(kind, Module) or _is_the_learners(kind.__module__):
        attributes = getattr(thing, "__dict__", {})
        return [(f"{name}.{key}", x) for key, x in attributes.items() if not key.startswith("_")]
    return []


def _search(variables: list[tuple[str, Any]]) -> dict[int, tuple[str, Any]]:
    """By id, each thing that the variables lead to, with its best name."""
    waiting, found = variables.copy(), dict[int, tuple[str, Any]]()
    for name, thing in waiting:  # which grows as we go
        if id(thing) not in found:
            found[id(thing)] = name, thing
            waiting += _members(name, thing) if len(waiting) < _MOST_LOOKS else []
    for name, items in variables:  # after `for p in params`, `p` is not the last one's name
        leaves = type(items) is list and all(isinstance(x, Tensor) and not x._record for x in items)
        others = [found.get(id(x), ("",))[0] for x in items[:-1]] if leaves else []
        if others and not any(map(str.isidentifier, others)):
            found[id(items[-1])] = f"{name}[{len(others)}]", items[-1]
    for name, module in reversed(list(found.values())):
        if issubclass(type(module), Module):
            found |= {id(part): (f"{name}.{path}", part) for path, part in module._walk()}
    return found


class Names:
    """The names in the caller's code at one moment.

    A tensor's own `name` comes first, then its name in a module, then a variable, and last its
    place in a list, dict or object.
    """

    def __init__(self) -> None:
        variables = [
            (name, thing)
            for name, thing in frames.users_variables()
            if not name.startswith(("_", "@", ".")) and name not in _NOTEBOOK_OWN
        ]
        self._found, self._in_code = _search(variables), dict(variables)
        self._taken, self._counters = Counter[str](), defaultdict[str, Any](lambda: count(1))
        tensors = [x for _, x in reversed(self._found.values()) if issubclass(type(x), Tensor)]
        self.tensors = {x._node: x for x in tensors}  # those that the caller still holds
        self._arrays = {key: x for key, (_, x) in self._found.items() if type(x) is np.ndarray}
        # Asking a sparse gradient for its value would build the whole table.
        self._values = {id(peek(x)): x for x in tensors if not x.is_sparse}

    def of(self, thing: Any) -> str | None:
        """The name of a tensor, of a record's result, or of a module."""
        thing = self.tensors.get(thing, thing) if isinstance(thing, Record) else thing
        name = isinstance(thing, Tensor) and given_name(thing)
        return printable(name or self._found.get(id(thing), ("",))[0]) or None

    def of_constant(self, value: Any, record: Record) -> str | None:
        """A record keeps only a constant's value, and of a NumPy array only a copy."""
        if id(value) in self._values:
            return self.of(self._values[id(value)])
        if type(value) is not np.ndarray or is_dropped(value):
            return None
        arrays = [x() for x in getattr(record, "lent", ()) if id(x()) in self._arrays]
        # A layer may have converted it. Equal numbers name it only if they cannot be chance.
        if not arrays and value.size >= 16 and np.unique(value.flat[:256]).size >= 8:
            arrays = [x for x in self._arrays.values() if x.dtype.kind in "biuf"]
        equal = [array for array in arrays if np.array_equal(array, value)]
        return self.of(equal[0]) if len(equal) == 1 else None

    def unique(self, name: str | None, stem: str) -> str:
        """`name`, primed if it is in use already. Without one, the next of `t1`, `t2`, ..."""
        numbered = (f"{stem}{n}" for n in self._counters[stem])
        name = name or next(x for x in numbered if x not in self._in_code)
        while earlier := self._taken[name]:
            self._taken[name] += 1
            name += "′" * earlier if earlier < 3 else f"′{earlier}"
        self._taken[name] = 1
        return name
