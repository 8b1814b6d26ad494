"""Pickles name a class as users import it, so that they still load after its file has moved."""

import sys
from pkgutil import resolve_name
from typing import Any


def restore(name: str) -> Any:
    """A blank object of a public class, such as "minigrad.nn:Linear". Pickles call this."""
    kind = resolve_name(name)
    return kind.__new__(kind)


restore.__module__ = "minigrad"


def _public_name(kind: type) -> str | None:
    """The shortest way to import one of our classes."""
    parts = kind.__module__.split(".")
    for length in range(1, len(parts) + 1 if parts[0] == "minigrad" else 0):
        package = ".".join(parts[:length])
        if vars(sys.modules[package]).get(kind.__name__) is kind:
            return f"{package}:{kind.__name__}"
    return None


class Picklable:
    """Pickled as its public name and what `__getstate__` returns."""

    __slots__ = ()

    def __reduce_ex__(self, protocol: Any) -> Any:
        name = _public_name(type(self))
        return (restore, (name,), self.__getstate__()) if name else super().__reduce_ex__(protocol)
