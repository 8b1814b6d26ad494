"""All that a function can see besides its tensor arguments, and a quick way to see it unchanged.

The search goes through closures, globals, containers and attributes. Of modules, classes and
plain objects, it takes only the attributes that some code on the way names.
"""

import linecache
import random
import re
import sys
from collections import deque
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, islice
from operator import call, getitem, is_
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from minigrad.compiler.recording import leaves
from minigrad.engine.tensor import Tensor
from minigrad.errors import compiling as reasons

MOST_FACTS, MOST_BYTES = 50_000, 1 << 22
"""Past these, to check that nothing has changed would cost more than compiling saves."""

_PLAIN = (int, float, complex, str, bytes, type(None), np.generic, np.dtype, range, slice)
_LIBRARIES = {*sys.stdlib_module_names, "minigrad", "numpy", "scipy"}
_EVERY_NAME = {"getattr", "vars", "__dict__", "asdict", "astuple"}
_IMPLIED = re.compile(
    r"forward|call|build|__(call|wrapped|get\w+|iter|len|neg|[ri]?(add|sub|\w*mul|truediv|pow))__"
)
_WRAPPERS = (MethodType, BuiltinMethodType, partial, property, staticmethod, classmethod)
_WRAPPED = ("__func__", "__self__", "func", "args", "keywords", "fget")


def _is_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES and not module.startswith("minigrad.demo")


@lru_cache(1024)
def _names_in(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals and the attributes that some code may read.

    Python lists them together, so `model.loss` would seem to read a global `loss`. The text tells.
    """
    lines = {line or 0 for _, _, line in code.co_lines()}
    text = "".join([linecache.getline(code.co_filename, line) for line in lines])
    dotted = set(re.findall(r"\.(\w+)", text))
    dotted -= set(re.findall(r"(?<![.\w])\w+", text)) - {*code.co_varnames, *code.co_freevars}
    variables = [name for name in code.co_names if name not in dotted]
    attributes = [*code.co_names, *[x for x in code.co_consts if isinstance(x, str)]]
    for inner in [_names_in(x) for x in code.co_consts if isinstance(x, CodeType)]:
        variables, attributes = variables + inner[0], attributes + inner[1]
    return list(dict.fromkeys(variables)), attributes


class Snapshot:
    """Equal `facts` mean equal behaviour, given `tensors` of the same shapes in the same places.

    `logs` are the lists that the function only appends notes to, which are passed over.
    """

    def __init__(self, roots: list[tuple[str, Any]], logs: dict[int, Any]) -> None:
        self.facts: list[tuple[str, Any]] = []
        self.logs, self.too_large, self._roots = logs, False, roots
        self._seen: dict[int, tuple[str, Any]] = {}
        self._views: list[Any] = []  # containers, and live views of them
        self._sized: list[Any] = []
        self._named: list[tuple[Any, Any, str]] = []  # how to get each variable or attribute
        self._arrays: list[tuple[Any, Any]] = []
        self._offers: list[tuple[str, Any, Any, str]] = []  # attributes that nothing has named yet
        self._names: set[str] = set()
        self._waiting = deque(roots)
        while self._waiting and not self.too_large:
            path, thing = self._waiting.popleft()
            self.facts.append((path, self._visit(path, thing)))
            self.too_large |= len(self.facts) + len(self._waiting) > MOST_FACTS
            if not self._waiting:
                self._take_offers()

        found = [pair for pair in self._seen.values() if isinstance(pair[1], Tensor)]
        self.paths, self.tensors = [path for path, _ in found], [x for _, x in found]
        self._getters = tuple(zip(*self._named)) or ((), (), ())
        self._lengths = [len(roots), *map(len, self._sized)]
        self._contents = [*[x for _, x in roots], *map(call, *self._getters), *chain(*self._views)]
        self._drawn = self._random_states()

    def holds(self, roots: list[Any]) -> bool:
        """Whether every place still holds the very same object, and each array the same bytes."""
        try:
            contents = chain(roots, map(call, *self._getters), *self._views)
            same = all(map(is_, contents, self._contents))
        except (LookupError, AttributeError, ValueError):  # it has been deleted
            return False
        for array, fact in self._arrays:
            same = same and (array.shape, array.dtype, array.tobytes()) == fact
        return same and [len(roots), *map(len, self._sized)] == self._lengths

    def side_effect(self) -> str:
        """What the function has done since this was taken that its code would not do, or ""."""
        for x, length in zip(self._sized, self._lengths[1:]):
            grew = type(x) is list and len(x) > length
            if grew and all([isinstance(y, _PLAIN) for y in leaves(x)]):
                self.logs[id(x)] = x
        later, facts, tensors = Snapshot(self._roots, self.logs), set(self.facts), set(self.tensors)
        paths = [path for path, x in zip(later.paths, later.tensors) if x not in tensors]
        paths += [path for path, fact in later.facts if fact and (path, fact) not in facts]
        if paths:
            return str(reasons.changes(paths[0]))
        return reasons.RANDOM if later._drawn != self._drawn else ""

    def _random_states(self) -> list[Any]:
        legacy: Any = np.random.get_state()  # noqa: NPY002
        generators = [x for _, x in self._seen.values() if isinstance(x, np.random.Generator)]
        states = [repr(x.bit_generator.state) for x in generators]
        return [random.getstate(), legacy[1].tobytes(), legacy[2:], *states]

    def _visit(self, path: str, thing: Any) -> Any:
        """A description of one thing. What is inside it joins the queue."""
        if isinstance(thing, _PLAIN) or id(thing) in self.logs:
            return "" if type(thing) is list else repr(thing)
        if id(thing) in self._seen:
            return self._seen[id(thing)][0]
        self._seen[id(thing)] = path, thing
        if isinstance(thing, Tensor):
            return "a tensor"
        if isinstance(thing, np.ndarray):
            self.too_large |= thing.nbytes > MOST_BYTES
            fact = thing.shape, thing.dtype, self.too_large or thing.tobytes()
            self._arrays += [] if self.too_large else [(thing, fact)]
            return fact
        if isinstance(thing, dict | list | tuple | set | frozenset | deque):
            pairs = thing.items() if isinstance(thing, dict) else enumerate(thing)
            self._waiting += [(f"{path}[{key!r}]", x) for key, x in islice(pairs, MOST_FACTS)]
            if not isinstance(thing, tuple):
                self._sized.append(thing)
                self._views += [thing, thing.values()] if isinstance(thing, dict) else [thing]
            return f"a {type(thing).__name__} of {len(thing)}"
        if isinstance(thing, FunctionType):
            self._variables(thing)
            return f"{thing.__name__} at {id(thing.__code__):#x}"
        if isinstance(thing, _WRAPPERS):
            self._waiting += [(name.strip("_"), getattr(thing, name, None)) for name in _WRAPPED]
            return getattr(thing, "__name__", "a wrapper")
        return f"a {type(thing).__name__} at {id(self._attributes(path, thing)):#x}"

    def _watch(self, path: str, getter: Any, owner: Any, name: str) -> None:
        with suppress(LookupError, AttributeError, ValueError):  # a builtin, or not assigned yet
            self._waiting.append((path, getter(owner, name)))
            self._named.append((getter, owner, name))

    def _variables(self, function: FunctionType) -> None:
        code, ours = function.__code__, _is_library(function.__globals__.get("__name__"))
        may_wrap = "<locals>" in function.__qualname__ or not _is_library(function.__module__)
        if may_wrap or not ours:
            for name, cell in zip(code.co_freevars, function.__closure__ or ()):
                self._watch(name, getattr, cell, "cell_contents")
        if not ours:
            self._names.update(_names_in(code)[1])
            for name in _names_in(code)[0]:
                self._watch(name, getitem, function.__globals__, name)
            for name in ("__defaults__", "__kwdefaults__", *vars(function)):
                self._watch(f"{code.co_name}.{name}", getattr, function, name)

    def _attributes(self, path: str, thing: Any) -> Any:
        """Returns what must stay the same object: the thing, or if all is seen, only its class."""
        is_class, kind = isinstance(thing, type), type(thing)
        home = thing.__name__ if isinstance(thing, ModuleType) else is_class and thing.__module__
        if _is_library(home) or kind.__module__.startswith("minigrad.compiler"):
            self._waiting += [] if home else [(path, getattr(thing, "_function", None))]
            return thing
        classes, own = (thing if is_class else kind).__mro__, getattr(thing, "__dict__", {})
        for each in [x for x in classes if not _is_library(x.__module__)]:
            self._offers += [(f"{each.__name__}.{x}", getitem, vars(each), x) for x in vars(each)]
            slots = vars(each).get("__slots__", ())
            self._offers += [(f"{path}.{x}", getattr, thing, x) for x in slots]
        self._sized.append(own)
        if is_class:  # the function may make one
            self._watch(f"{path}.__init__", getattr, thing, "__init__")
        elif any([x.__module__.startswith("minigrad.") for x in classes]):
            self._views.append(own.values())  # minigrad's own code may read any of them
            self._waiting += [(f"{path}.{name}", x) for name, x in own.items()]
            return kind
        else:
            self._offers += [(f"{path}.{name}", getitem, own, name) for name in own]
        return thing if is_class or _is_library(kind.__module__) else kind

    def _take_offers(self) -> None:
        offers, self._offers, every = self._offers, [], not self._names.isdisjoint(_EVERY_NAME)
        for offer in offers:
            name = str(offer[-1])
            if name in self._names or _IMPLIED.fullmatch(name) or (every and name[:2] != "__"):
                self._watch(*offer)
            else:
                self._offers.append(offer)
