"""Letting go of records after a pass, so that a loss that is kept does not keep its graph."""

import threading
from collections.abc import Iterable

from minigrad.core.tensor import Record, now

KEPT_RECORDS, KEPT_BYTES = 20_000, 4 * 1024 * 1024
"""The latest graph, if no larger, waits for the next one. So it can be drawn after its pass."""

_latest = threading.local()
last_consumed = 0


def consume(records: Iterable[Record], tapes_leaving: int = 0) -> None:
    """Mark records as used up by a pass, and let go of those that no tape lists any more."""
    global last_consumed
    last_consumed, unlisted, nbytes = now(), [], 0
    for record in records:
        record.consumed, record.tapes = True, record.tapes - tapes_leaving
        if not record.tapes:
            unlisted.append(record)
            nbytes += record.nbytes
    if 0 < len(unlisted) <= KEPT_RECORDS and nbytes <= KEPT_BYTES:
        keep_latest(unlisted)
    else:
        release(unlisted)


def keep_latest(records: Iterable[Record]) -> None:
    """Let these wait, in place of those that were waiting."""
    release(getattr(_latest, "records", ()))
    _latest.records = records


def release(records: Iterable[Record]) -> None:
    for record in records:
        record.inputs, record.out, record.edges, record.calls = None, None, (), None
