"""Finding what a module holds: in its attributes, and in lists, tuples and dicts of them."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from minigrad.engine.tensor import Tensor


class Holder:
    """What `collect` looks inside. `Module` is one."""

    def _members(self) -> Iterable[tuple[Any, Any]]:
        return vars(self).items()


_KINDS = (Tensor, Holder, list, tuple, dict)


def collect(top: Holder, repeats: bool = False) -> list[tuple[str, Any]]:
    """Every tensor, module and container below `top`, with its first dotted name or with all."""
    found: list[tuple[str, Any]] = []
    _collect(top._members(), "", {id(top)}, found, repeats)
    return found


def _collect(members: Any, prefix: str, seen: set[int], found: list[Any], repeats: bool) -> None:
    for name, member in members:
        if not isinstance(member, _KINDS) or id(member) in seen:
            continue
        seen.add(id(member))
        found.append((f"{prefix}{name}", member))
        if isinstance(member, Holder):
            _collect(member._members(), f"{prefix}{name}.", seen, found, repeats)
        elif not isinstance(member, Tensor):
            inner = member.items() if isinstance(member, dict) else enumerate(member)
            _collect(inner, f"{prefix}{name}.", seen, found, repeats)
        if repeats:  # only what we are inside of stays seen, which is enough to stop at a cycle
            seen.remove(id(member))


Survey = tuple[list[Tensor], list[Iterable[Any]], list[Any]]
"""The tensors below a module, the places that were searched, and what those held at the time."""


def survey(top: Holder) -> Survey:
    below = [member for _, member in collect(top)]
    attributes = [vars(x) for x in (top, *below) if isinstance(x, Holder)]
    # A container of layers passes over its own list, so look in the attributes for that too.
    candidates = chain(attributes, below, *[each.values() for each in attributes])
    containers = {id(x): x for x in candidates if isinstance(x, list | dict)}.values()
    places: list[Iterable[Any]] = [x.values() if isinstance(x, dict) else x for x in containers]
    places.append([object()])  # a last item, which any change in length puts out of line
    return [x for x in below if isinstance(x, Tensor)], places, list(chain(*places))
