"""`with` blocks that are always left, even when Ctrl-C lands on the way in or out.

Python can be interrupted just as it starts to run `__exit__`. In a notebook, that would leave
`no_grad` switched on, or a tape recording, for every later cell.
"""

from collections.abc import Callable
from typing import Any
from weakref import ref


class _Exit:
    """Gives each `with` statement an `__exit__` of its own, which lasts as long as it does."""

    def __get__(self, block: "Block | None", kind: Any = None) -> Callable[..., None]:
        if block is None:
            return kind._leave  # type: ignore[no-any-return]
        leave = block._leave
        block._statement = ref(leave, block._ended)
        return leave


class Block:
    """Before it changes anything, a subclass's `__enter__` moves `_statement` into `_entered`."""

    __exit__ = _Exit()
    _statement: Any = None  # a watch on the `with` statement that is about to enter
    _entered: Any = None  # a tuple that starts with the watch on the one that has

    def _leave(self, *exception: Any) -> None:
        """Undo `__enter__`, and `_entered` last of all. It must be safe to repeat."""
        raise NotImplementedError

    def _ended(self, statement: Any) -> None:
        if self._entered and self._entered[0] is statement:
            self._leave()
