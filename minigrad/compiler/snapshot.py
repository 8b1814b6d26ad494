"""All that a function can see besides its tensor arguments, and a quick way to see it unchanged.

The search goes through closures, globals, containers and attributes. Of modules, classes and
plain objects, it takes only the attributes that some code on the way names.
"""

import linecache
import random
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from operator import call, getitem, is_
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from minigrad.engine.tensor import Tensor

PLAIN = (int, float, complex, str, bytes, type(None), np.generic, np.dtype, range, slice)
MOST_FACTS, MOST_BYTES = 50_000, 1 << 22
"""Past these, to check that nothing has changed would cost more than compiling saves."""

_LIBRARIES = {*sys.stdlib_module_names, "minigrad", "numpy", "scipy"}
_PROGRAMS = ("minigrad.demo", "minigrad.tutorials")
_EVERY_NAME = {"getattr", "vars", "__dict__", "asdict", "astuple", "globals"}
_OPERATOR = re.compile(r"__(call|get\w+|iter|len|neg|[ri]?(add|sub|mul|truediv|pow|matmul))__")
_WRAPPERS = (MethodType, BuiltinMethodType, partial, property, staticmethod, classmethod)
_WRAPPED = ("__func__", "__self__", "func", "args", "keywords", "fget")


def _is_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES and not module.startswith(_PROGRAMS)


@lru_cache(1024)
def _names_in(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals and the attributes that some code may read.

    Python lists them together, so `model.loss` would seem to read a global `loss`. The text tells.
    """
    lines = {line for _, _, line in code.co_lines() if line}
    text = "".join([linecache.getline(code.co_filename, line) for line in lines])
    dotted = set(re.findall(r"\.(\w+)", text))
    dotted -= set(re.findall(r"(?<![.\w])\w+", text)) - {*code.co_varnames, *code.co_freevars}
    variables = [name for name in code.co_names if name not in dotted]
    attributes = [*code.co_names, *[x for x in code.co_consts if isinstance(x, str)]]
    for inner in [_names_in(x) for x in code.co_consts if isinstance(x, CodeType)]:
        variables, attributes = variables + inner[0], attributes + inner[1]
    return list(dict.fromkeys(variables)), attributes


class Snapshot:
    """Equal `facts` mean equal behaviour, given `tensors` of the same shapes in the same places."""

    def __init__(self, roots: Sequence[tuple[str, Any]], logs: Mapping[int, Any]) -> None:
        self.facts: list[tuple[str, Any]] = []
        self.tensors: list[Tensor] = []
        self.paths: list[str] = []  # of the tensors
        self.lists: list[Any] = []
        self.generators: list[Any] = []
        self.too_large = False
        self._seen: dict[int, tuple[str, Any]] = {}
        self._sized: list[Any] = []
        self._views: list[Any] = []  # containers, and live views of them
        self._named: list[tuple[Any, Any, str]] = []  # how to get each variable or attribute
        self._arrays: list[tuple[Any, Any]] = []
        self._offers: list[tuple[str, Any, Any, str]] = []  # attributes that nothing has named yet
        self._names = {"forward", "call", "build"}  # which minigrad calls

        waiting = deque(roots)
        while waiting and not self.too_large:
            path, thing = waiting.popleft()
            if id(thing) not in logs:
                waiting += self._visit(path, thing)
            self.too_large |= len(self.facts) + len(waiting) > MOST_FACTS
            if not waiting:
                waiting += self._take_offers()
        self._getters = tuple(zip(*self._named)) or ((), (), ())
        self._lengths = list(map(len, self._sized))
        self._contents = list(chain(map(call, *self._getters), *self._views))

    def holds(self) -> bool:
        """Whether every place still holds the very same object, and each array the same bytes."""
        try:
            contents = chain(map(call, *self._getters), *self._views)
            same = all(map(is_, contents, self._contents))
        except (LookupError, AttributeError, ValueError):  # it has been deleted
            return False
        for array, fact in self._arrays:
            same = same and (array.shape, array.dtype, array.tobytes()) == fact
        return same and list(map(len, self._sized)) == self._lengths

    def changes(self, later: "Snapshot") -> list[str]:
        """The places that hold something else in a later snapshot, which may leave out logs."""
        tensors, facts = {id(x) for x in self.tensors}, set(self.facts)
        paths = [path for path, x in zip(later.paths, later.tensors) if id(x) not in tensors]
        return paths + [fact[0] for fact in later.facts if fact not in facts]

    def random_states(self) -> list[Any]:
        """Where Python's and NumPy's random numbers have got to."""
        legacy: Any = np.random.get_state()  # noqa: NPY002
        states = [random.getstate(), legacy[1].tobytes(), legacy[2:]]
        return states + [repr(x.bit_generator.state) for x in self.generators]

    def _visit(self, path: str, thing: Any) -> list[tuple[str, Any]]:
        """Note one thing, and return what is inside it."""
        if isinstance(thing, PLAIN) or id(thing) in self._seen:
            fact = repr(thing) if isinstance(thing, PLAIN) else self._seen[id(thing)][0]
            self.facts.append((path, fact))
            return []
        self._seen[id(thing)] = path, thing
        kind, fact, inside = type(thing), f"a {type(thing).__name__}", []
        if isinstance(thing, Tensor):
            self.tensors.append(thing)
            self.paths.append(path)
        elif isinstance(thing, np.ndarray):
            self.too_large |= thing.nbytes > MOST_BYTES
            fact = thing.shape, thing.dtype, self.too_large or thing.tobytes()  # type: ignore[assignment]
            self._arrays += [] if self.too_large else [(thing, fact)]
        elif isinstance(thing, dict | list | tuple | set | frozenset | deque):
            self.too_large |= len(thing) > MOST_FACTS
            fact, inside = (
                f"{fact} of {len(thing)}",
                [] if self.too_large else self._items(path, thing),
            )
        elif isinstance(thing, FunctionType):
            fact, inside = f"{thing.__name__} at {id(thing.__code__):#x}", self._variables(thing)
        elif isinstance(thing, _WRAPPERS):
            fact = getattr(thing, "__name__", fact)
            parts = [(name, getattr(thing, name, None)) for name in _WRAPPED]
            inside = [("self" if name == "__self__" else name, x) for name, x in parts]
        else:
            self.generators += [thing] if isinstance(thing, np.random.Generator) else []
            by_content = hasattr(thing, "__dict__") and not _is_library(kind.__module__)
            by_content |= hasattr(thing, "named_parameters") and not isinstance(thing, type)
            fact += f" at {id(kind if by_content else thing):#x}"
            inside = self._attributes(path, thing)
        self.facts.append((path, fact))
        return inside

    def _items(self, path: str, container: Any) -> list[tuple[str, Any]]:
        if not isinstance(container, tuple):
            self._sized.append(container)
            self._views += (
                [container, container.values()] if isinstance(container, dict) else [container]
            )
        self.lists += [container] if type(container) is list else []
        pairs = container.items() if isinstance(container, dict) else enumerate(container)
        return [(f"{path}[{key!r}]", x) for key, x in pairs]

    def _get(self, path: str, getter: Any, owner: Any, name: str) -> Iterator[tuple[str, Any]]:
        try:
            yield path, getter(owner, name)
        except (LookupError, AttributeError, ValueError):  # a builtin, or not assigned yet
            return
        self._named.append((getter, owner, name))

    def _variables(self, function: FunctionType) -> list[tuple[str, Any]]:
        code, found = function.__code__, list[Any]()
        ours = _is_library(function.__globals__.get("__name__"))
        if ours and _is_library(function.__module__) and "<locals>" not in function.__qualname__:
            return []  # not even a wrapper around the user's code
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            found += self._get(name, getattr, cell, "cell_contents")
        if not ours:
            variables, attributes = _names_in(code)
            self._names.update(attributes)
            for name in variables:
                found += self._get(name, getitem, function.__globals__, name)
            for name in ("__defaults__", "__kwdefaults__"):
                found += self._get(f"{code.co_name}.{name}", getattr, function, name)
            self._offers += [(f"{code.co_name}.{k}", getattr, function, k) for k in vars(function)]
        return found

    def _attributes(self, path: str, thing: Any) -> list[tuple[str, Any]]:
        if hasattr(type(thing), "source") and hasattr(thing, "__wrapped__"):  # it is compiled too
            return [(path, thing.__wrapped__)]
        home = thing.__name__ if isinstance(thing, ModuleType) else ""
        if _is_library(thing.__module__ if isinstance(thing, type) else home):
            return []
        classes = (thing if isinstance(thing, type) else type(thing)).__mro__
        own = {} if isinstance(thing, type) else getattr(thing, "__dict__", {})
        for kind in [kind for kind in classes if not _is_library(kind.__module__)]:
            self._offers += [(f"{kind.__name__}.{k}", getitem, vars(kind), k) for k in vars(kind)]
            slots = vars(kind).get("__slots__", ())
            self._offers += [(f"{path}.{k}", getattr, thing, k) for k in slots]
        if isinstance(thing, type):  # the function may make one
            return list(self._get(f"{path}.__init__", getattr, thing, "__init__"))
        self._sized.append(own)
        if any([kind.__module__.startswith("minigrad.") for kind in classes]):
            self._views.append(own.values())  # minigrad's own code may read any of them
            return [(f"{path}.{name}", x) for name, x in own.items()]
        self._offers += [(f"{path}.{name}", getitem, own, name) for name in own]
        return []

    def _take_offers(self) -> list[tuple[str, Any]]:
        offers, self._offers, found = self._offers, [], list[Any]()
        every = not self._names.isdisjoint(_EVERY_NAME)
        for offer in offers:
            name = str(offer[-1])
            if name in self._names or _OPERATOR.fullmatch(name) or (every and name[:2] != "__"):
                found += self._get(*offer)
            else:
                self._offers.append(offer)
        return found
