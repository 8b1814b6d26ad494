"""`no_grad` and `enable_grad`: switching recording off and on for a block or a function."""

import inspect
from collections.abc import Callable, Generator
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, overload

from minigrad.core.scope import Scope, scope

P = ParamSpec("P")
R = TypeVar("R")


class recording:
    """Run a block, or a decorated function, in another scope. `tapes=None` keeps the tapes."""

    def __init__(self, for_backward: bool, tapes: tuple[()] | None) -> None:
        self._for_backward, self._tapes = for_backward, tapes
        self._outer: list[Scope] = []

    def __enter__(self) -> None:
        outer = scope.get()
        self._outer.append(outer)
        scope.set((self._for_backward, outer[1] if self._tapes is None else (), outer[2]))

    def __exit__(self, *exception: Any) -> None:
        scope.set(self._outer.pop())

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        block = partial(recording, self._for_backward, self._tapes)

        def plain(*args: Any, **kwargs: Any) -> Any:
            with block():
                return function(*args, **kwargs)

        async def awaited(*args: Any, **kwargs: Any) -> Any:
            with block():
                return await function(*args, **kwargs)  # type: ignore[misc]

        def stepwise(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            """A generator's body runs a piece at a time, with the caller's code in between."""
            steps: Any = function(*args, **kwargs)
            resume, sent = block()(steps.send), None
            try:
                while True:
                    sent = yield resume(sent)
            except StopIteration as end:
                return end.value
            finally:
                block()(steps.close)()

        wrapper: Any = awaited if inspect.iscoroutinefunction(function) else plain
        return wraps(function)(stepwise if inspect.isgeneratorfunction(function) else wrapper)  # type: ignore[return-value]


@overload
def no_grad() -> recording: ...
@overload
def no_grad(function: Callable[P, R], /) -> Callable[P, R]: ...
def no_grad(function: Any = None, /) -> Any:
    """Record nothing in this block, for `backward()` or for any tape that is already open.

    It also decorates a function, as `@no_grad()` or `@no_grad`.

    >>> import minigrad as mg
    >>> w = mg.tensor(3.0, requires_grad=True)
    >>> with mg.no_grad():
    ...     w -= 1
    >>> w
    tensor(2., requires_grad=True)
    """
    return recording(False, ()) if function is None else recording(False, ())(function)


def enable_grad() -> recording:
    """Record `requires_grad` tensors in this block, even inside `no_grad`."""
    return recording(True, None)
