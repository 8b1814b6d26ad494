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

listeners: list[Callable[[str, Pairs], None]] = []


def announce(event: str, pairs: Pairs) -> None:
    """Tell the guards of a pass, a clearing or an update. They only take notes, or warn."""
    for listener in listeners:
        listener(event, pairs)
