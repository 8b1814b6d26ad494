"""Refusing to hand part of a function to another thread while `grad` or a relative records it.

Recording belongs to a thread. The other one would compute a constant, and the gradient would be
missing that part.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import get_ident
from typing import Any

from minigrad.core.reverse import behind
from minigrad.core.scope import scope
from minigrad.core.tensor import Tensor, now
from minigrad.errors import calculus as mistakes
from minigrad.ops.op import Op

_homes: dict[Any, int] = {}  # the thread of each tape that is confined


@contextmanager
def confined(tape: Any, results: list[Any]) -> Iterator[None]:
    """Keep what an open tape records in this thread. The block adds its results to the list."""
    outer, start, _homes[tape] = scope.get(), now(), get_ident()
    scope.set((outer[0], outer[1], outer[2] if mark in outer[2] else (*outer[2], mark)))
    try:
        yield
    finally:
        scope.set(outer)
        del _homes[tape]
    # An op on a tensor with `requires_grad` tells no follower, but it leaves a record to find.
    ends = [*tape._records, *[x._node for x in results if isinstance(x, Tensor)]]
    ends = [end for end in ends if end._requires_grad]
    for record in behind(ends, start).order if ends else ():
        if record not in tape._records and any([x in tape._records for _, x in record.edges]):
            raise mistakes.other_thread()


def mark(op: Op, args: Sequence[Any], result: Any) -> None:
    if result._record is not None:
        result._followers = (_unrecorded,)


def _unrecorded(op: Op, args: Sequence[Any], result: Any) -> None:
    for arg in args if op.rules else ():
        check(arg)


def check(used: Any) -> None:
    if _homes and isinstance(used, Tensor) and (here := scope.get())[0]:
        for tape, home in _homes.copy().items():
            if home != get_ident() and tape not in here[1] and used._node in tape._records:
                raise mistakes.other_thread()
