"""Finding what a module holds: in its attributes, and in the containers among them."""

from collections import deque
from collections.abc import Iterable
from dataclasses import is_dataclass
from functools import cache
from inspect import isfunction
from itertools import chain
from types import SimpleNamespace
from typing import Any

from minigrad.engine.tensor import Tensor


class Holder:
    """What `collect` looks inside. `Module` is one."""

    def _members(self) -> Iterable[tuple[Any, Any]]:
        return vars(self).items()

    def _everything(self) -> list[tuple[str, Any]]:
        return collect(self)


_KINDS = (Tensor, Holder, list, tuple, dict, deque, SimpleNamespace)


@cache
def _is_searched(kind: type) -> bool:
    """Also a dataclass, and a layer of the user's own that does not derive from `Module`."""
    runs = isfunction(kind.__call__) or hasattr(kind, "forward")
    is_layer = runs and not kind.__module__.startswith(("minigrad.", "numpy"))
    return issubclass(kind, _KINDS) or is_dataclass(kind) or is_layer


def _inside(member: Any) -> Any:
    """The list or dict of what a container holds."""
    is_plain = isinstance(member, list | tuple | dict | deque)
    return member if is_plain else getattr(member, "__dict__", {})


def collect(top: Holder, repeats: bool = False) -> list[tuple[str, Any]]:
    """Every tensor, module and container below `top`, with its first dotted name or with all."""
    found: list[tuple[str, Any]] = []
    _collect(top._members(), "", {id(top)}, found, repeats)
    return found


def _collect(members: Any, prefix: str, seen: set[int], found: list[Any], repeats: bool) -> None:
    for name, member in members:
        if not _is_searched(member.__class__) or id(member) in seen:
            continue
        seen.add(id(member))
        found.append((f"{prefix}{name}", member))
        if isinstance(member, Holder):
            _collect(member._members(), f"{prefix}{name}.", seen, found, repeats)
        elif not isinstance(member, Tensor):
            held = _inside(member)
            inner = held.items() if isinstance(held, dict) else enumerate(held)
            _collect(inner, f"{prefix}{name}.", seen, found, repeats)
        if repeats:  # only what we are inside of stays seen, which is enough to stop at a cycle
            seen.remove(id(member))


Survey = tuple[list[Tensor], list[Iterable[Any]], list[Any]]
"""The tensors below a module, the places that were searched, and what those held at the time."""


def survey(top: Holder) -> Survey:
    below = [member for _, member in collect(top)]
    attributes = [vars(x) for x in (top, *below) if isinstance(x, Holder)]
    contents = [_inside(x) for x in below if not isinstance(x, Tensor | Holder)]
    # A container of layers passes over its own list, so look in the attributes for that too.
    candidates = chain(attributes, contents, *[each.values() for each in attributes])
    containers = {id(x): x for x in candidates if isinstance(x, list | dict | deque)}.values()
    places: list[Iterable[Any]] = [x.values() if isinstance(x, dict) else x for x in containers]
    places.append([object()])  # a last item, which any change in length puts out of line
    return [x for x in below if isinstance(x, Tensor)], places, list(chain(*places))
