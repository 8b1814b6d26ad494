"""What is recording right now, and who is listening."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

Scope = tuple[bool, Sequence[Any], tuple[Callable[..., None], ...]]
"""Whether ops are recorded for `backward()`, the open tapes, and the followers of every op."""

# A context variable, so that each thread and each async task has a scope of its own.
scope: ContextVar[Scope] = ContextVar("minigrad.scope", default=(True, (), ()))

Pairs = Sequence[tuple[Any, Any]]
"""The tensors that an event is about, each with its gradient or None."""

listeners: list[Callable[[str, Pairs, Any], None]] = []


def announce(event: str, pairs: Pairs, by: Any = None) -> None:
    """Tell the guards of a clearing, a pass `by` a plan, or an update `by` an optimizer."""
    for listener in listeners:
        listener(event, pairs, by)
