"""A record is one op that ran: its values, and where its inputs came from.

Records point only at older records and at leaves, so a graph has no cycles, and it is freed as
soon as nothing points at its newest record.
"""

import itertools
import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy import ndarray

from minigrad.ops.op import Op

if TYPE_CHECKING:
    from minigrad.engine.tensor import Tensor

now = itertools.count(1).__next__
"""A clock that ticks each time it is read. An op's inputs are always older than its output."""

Node: TypeAlias = "Record | Tensor"
"""What a gradient can flow to: the record of a result, or a leaf tensor itself."""


class Record:
    """One op that ran. `_hooks` and `_requires_grad` are named as on a leaf, the other node."""

    __slots__ = (
        "__weakref__", "_hooks", "_requires_grad", "alive_at", "consumed", "fits", "inputs",
        "nbytes", "op", "out", "parents", "retained", "tapes", "time",
    )  # fmt: skip

    op: Op
    inputs: tuple[Any, ...]  # the values that forward saw, settings included
    out: Any
    parents: tuple["Node | None", ...]  # where each input came from, or None for a constant
    fits: bool  # nothing was broadcast or cast, so its contributions need no adjusting
    time: int
    _requires_grad: bool  # backward() comes through here; otherwise only tapes do
    tapes: int  # how many tapes still hold it
    consumed: bool  # a pass has used it up, so backward() may not come again
    _hooks: "dict[object, Callable[[Tensor], Any]] | None"
    retained: "weakref.ref[Tensor] | None"  # the tensor that asked for retain_grad()
    nbytes: int  # about how much memory it holds
    alive_at: int  # when it was last seen to lead to a leaf, if ever

    @property
    def edges(self) -> list[tuple[int, Node]]:
        """The position and the parent of each input that is not a constant."""
        return [(i, parent) for i, parent in enumerate(self.parents) if parent is not None]


LARGE = 256 * 1024
"""A value of more bytes than this is kept only if a rule reads it. The rest stay for pictures."""

SMALL = 1024
"""The same limit for a tensor that is being filled in, which has a version for every write."""


def drop_unread(record: Record, large: int) -> None:
    """Keep only the shapes of values over `large` bytes that no rule reads."""
    reads, out, inputs = record.op.reads, record.out, []
    if out.nbytes > large and reads in ("inputs", "shapes"):
        record.out = _placeholder(out.shape, out.dtype)
    for value in record.inputs:
        if type(value) is ndarray and value.nbytes > large:
            if reads in ("out", "shapes"):
                value = _placeholder(value.shape, value.dtype)
            else:
                record.nbytes += value.nbytes
        inputs.append(value)
    record.inputs = tuple(inputs)


def copy_inputs(record: Record, positions: Sequence[int]) -> None:
    """Take copies of the user's own arrays, which may change before the rules read them."""
    inputs = list(record.inputs)
    for position in positions:
        if not is_dropped(value := inputs[position]):
            inputs[position] = value.copy("K")
            record.nbytes += value.nbytes
    record.inputs = tuple(inputs)


_NOTHING = b"\xff" * 16  # NaN in every float dtype, so a rule that does read it cannot go unseen


@lru_cache(maxsize=64)
def _placeholder(shape: tuple[int, ...], dtype: Any) -> Any:
    return ndarray(shape, dtype, _NOTHING, 0, (0,) * len(shape))


def is_dropped(value: Any) -> bool:
    """Whether a record kept only this value's shape and dtype."""
    return getattr(value, "base", None) is _NOTHING


def follows_an_op(record: Record) -> bool:
    """Whether an input was computed. If none was, a record that discards values hides no NaN."""
    return Record in map(type, record.parents)


last_discard = 0  # when such a record was last made. A newer graph need not be searched for one
_noting = threading.Lock()  # so that it never goes back


def note_discard() -> None:
    global last_discard
    with _noting:
        last_discard = now()


KEPT_RECORDS, KEPT_BYTES = 20_000, 4 * 1024 * 1024


class _Latest(threading.local):
    def __init__(self) -> None:
        self.records: Iterable[Record] = ()


_latest = _Latest()
last_consumed = 0  # when a pass last used up any records


def consume(records: Collection[Record], tapes_leaving: int = 0) -> bool:
    """Mark records as used up by a pass, and release those that no other tape still holds.

    That way a kept loss does not keep its graph. The latest small graph waits for the next one,
    so that it can be drawn after `backward()`. The result says whether this one is waiting.
    """
    global last_consumed
    nbytes, held = 0, False
    for record in records:
        record.consumed = True
        if record.tapes == tapes_leaving:
            nbytes += record.nbytes
        else:
            held = True
    last_consumed = now()
    if held:
        for record in records:
            record.tapes -= tapes_leaving
        records = [record for record in records if not record.tapes]
    if not records:
        return False
    small = len(records) <= KEPT_RECORDS and nbytes <= KEPT_BYTES
    release(_latest.records)
    _latest.records = list(records) if small else ()
    if not small:
        release(records)
    return small


def release_latest() -> None:
    waiting, _latest.records = _latest.records, ()
    release(waiting)


_RELEASED: Any = None


def release(records: Iterable[Record]) -> None:
    for record in records:
        record.inputs = record.out = _RELEASED
        record.parents = ()
