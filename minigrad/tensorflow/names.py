"""Showing the user TensorFlow's names and no others, on modules and on classes.

minigrad's own code needs the names that a class inherits, with their NumPy meanings. It has them
while `inside` is set, as it is during every function of this package.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from minigrad.errors.lacking import absent
from minigrad.errors.tensorflow import ADVICE
from minigrad.namespaces import refusing

inside = ContextVar("minigrad.tensorflow.inside", default=False)


def publish(names: dict[str, Any], *borrowed: tuple[Any, str]) -> list[str]:
    """Finish a module: add the names that it borrows, refuse all others, and list them all.

    A name that is borrowed from None is one of the module's constants or submodules.
    """
    module = names["__name__"]
    own = [k for k, x in names.items() if k[0] != "_" and getattr(x, "__module__", 0) == module]
    for name in own:
        if "<" in names[name].__qualname__:  # a lambda, or one that a helper made
            names[name].__name__ = names[name].__qualname__ = name
    for source, name in [(source, name) for source, some in borrowed for name in some.split()]:
        own.append(name)
        if name not in names:
            names[name] = getattr(source, name) if source else import_module(f"{module}.{name}")
    names.update(__getattr__=refusing(module, ADVICE), __dir__=lambda: own)
    return own


class Twofold:
    """An attribute of `owner`: the inherited one `inside`, and otherwise `theirs` or a refusal."""

    def __init__(self, owner: Any, name: str, theirs: Any) -> None:
        self.owner, self.name, self.theirs = owner, name, theirs

    def __get__(self, thing: Any, kind: Any = None) -> Any:
        if thing is None or inside.get():
            return self if thing is None else getattr(super(self.owner, thing), self.name)
        if isinstance(self.theirs, Mapping):
            raise absent(type(thing).__name__, self.name, self.theirs)
        return self.theirs.__get__(thing)

    def __call__(self, thing: Any, *args: Any, **kwargs: Any) -> Any:
        """NumPy takes its hooks from the class."""
        return self.__get__(thing)(*args, **kwargs)


def redefine(kind: Any, kept: str = "", advice: Mapping[str, str] = ADVICE, **theirs: Any) -> None:
    """Give a class TensorFlow's attributes, and refuse the public ones that it only inherits."""
    inherited = {name for name in dir(kind) if name[0] != "_"} - {*vars(kind), *kept.split()}
    for name, meaning in (dict.fromkeys(inherited, advice) | theirs).items():
        setattr(kind, name, Twofold(kind, name, meaning))
