"""What the caller calls each tensor, read from their variables so that nothing needs a label."""

import sys
from collections import Counter, deque
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np

from minigrad.core.tensor import Node, Record
from minigrad.engine.sparse import IndexedSlices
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


class Names:
    """The names in the caller's code at one moment.

    A tensor's own `name` comes first, then its name in a module, then a variable, and last its
    place in a list, dict or object.
    """

    def __init__(self) -> None:
        self._found: dict[Node, tuple[str, Tensor]] = {}
        self._arrays: dict[int, tuple[str, Any]] = {}
        self._modules: dict[int, str] = {}
        self._taken: Counter[str] = Counter()
        self._counters: dict[str, Iterator[int]] = {}
        variables = [
            (name, thing)
            for name, thing in frames.users_variables()
            if not name.startswith(("_", "@", ".")) and name not in _NOTEBOOK_OWN
        ]
        self._in_code = {name for name, _ in variables}
        self._search(variables)
        # Asking a sparse gradient for its value would build the whole table.
        dense = [x for _, x in self._found.values() if not isinstance(x, IndexedSlices)]
        self._values = {id(peek(tensor)): tensor._node for tensor in reversed(dense)}

    def _search(self, variables: list[tuple[str, Any]]) -> None:
        waiting, seen = deque(variables), set()
        in_modules: dict[Node, tuple[str, Tensor]] = {}
        for _ in range(_MOST_LOOKS):
            if not waiting:
                break
            name, thing = waiting.popleft()
            if id(thing) in seen:
                continue
            seen.add(id(thing))
            if issubclass(type(thing), Tensor):
                self._found.setdefault(thing._node, (name, thing))
            elif type(thing) is np.ndarray:
                self._arrays[id(thing)] = name, thing
            elif len(waiting) < _MOST_LOOKS:
                if issubclass(type(thing), Module):
                    self._modules.setdefault(id(thing), name)
                    for path, part in thing._walk():
                        if isinstance(part, Tensor):
                            in_modules.setdefault(part, (f"{name}.{path}", part))
                        elif "." not in self._modules.get(id(part), ""):
                            self._modules[id(part)] = f"{name}.{path}"
                waiting += _members(name, thing)
        for name, thing in variables:
            if type(thing) is list and self._left_by_a_loop(thing):
                self._found[thing[-1]] = f"{name}[{len(thing) - 1}]", thing[-1]
        self._found |= in_modules

    def _left_by_a_loop(self, items: list[Any]) -> bool:
        """After `for p in params`, the last one is `p` too, but that is not its name."""
        if len(items) < 2 or not all(isinstance(x, Tensor) and not x._record for x in items):
            return False
        return not any(self._found.get(x, ("",))[0].isidentifier() for x in items[:-1])

    def tensor(self, node: Any) -> Tensor | None:
        """The caller's tensor for a node, if they still hold one."""
        if not isinstance(node, Record):
            return node if isinstance(node, Tensor) else None
        return self._found[node][1] if node in self._found else None

    def of(self, node: Node) -> str | None:
        tensor = self.tensor(node)
        if tensor is not None and (name := given_name(tensor)):
            return printable(name)
        return printable(self._found[node][0]) if node in self._found else None

    def of_constant(self, value: Any, record: Record) -> str | None:
        """A record keeps only a constant's value, and of a NumPy array only a copy."""
        if id(value) in self._values:
            return self.of(self._values[id(value)])
        if type(value) is not np.ndarray or is_dropped(value):
            return None
        arrays = [
            self._arrays[key]
            for x in getattr(record, "lent", ())
            if (key := id(x())) in self._arrays
        ]
        # A layer may have converted it. Equal numbers name it only if they cannot be chance.
        if not arrays and value.size >= 16 and np.unique(value.flat[:256]).size >= 8:
            arrays = [(name, x) for name, x in self._arrays.values() if x.dtype.kind in "biuf"]
        names = [name for name, array in arrays if np.array_equal(array, value)]
        return printable(names[0]) if len(names) == 1 else None

    def of_module(self, module: Any) -> str:
        return printable(self._modules.get(id(module)) or type(module).__name__)

    def unique(self, name: str | None, stem: str) -> str:
        """`name`, primed if it is in use already. Without one, the next of `t1`, `t2`, ..."""
        if name is None:
            numbers = self._counters.setdefault(stem, count(1))
            name = next(f"{stem}{n}" for n in numbers if f"{stem}{n}" not in self._in_code)
        while earlier := self._taken[name]:
            self._taken[name] += 1
            name += "′" * earlier if earlier < 3 else f"′{earlier}"
        self._taken[name] = 1
        return name
