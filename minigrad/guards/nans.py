"""Finding the op that is to blame for a NaN or an infinity in a gradient."""

import math
from functools import partial
from typing import Any

import numpy as np

from minigrad.core.reverse import Gradients, Plan, Read, sweep
from minigrad.core.tensor import Record
from minigrad.errors import frames
from minigrad.errors import recording as mistakes
from minigrad.guards.unselected import selects, shield
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Array, value
from minigrad.ops.unread import is_dropped

hooks_exist = False  # until one has been registered, no graph need be searched for any


@np.errstate(all="ignore")  # what goes wrong is reported below, with the op's name
def guarded_sweep(
    plan: Plan, seeds: Gradients, read: Read = None, observer: Any = None, hooks: bool = True
) -> Gradients:
    """`sweep`, and a look at its results. Only a NaN or an inf among them costs any more."""
    # Shielding what `where` left out is slow, so a pass that can be repeated tries without it.
    repeatable = not (read or observer or (hooks_exist and any([x._hooks for x in plan.needed])))
    if not repeatable:
        unfold(plan)
        read = shield(plan, seeds, read) if selects(plan) else read
    found = sweep(plan, seeds, read, observer, hooks)
    if any(map(is_spoiled, found.values())):
        if unfold(plan):
            return guarded_sweep(plan, seeds)
        if repeatable and selects(plan):
            read = shield(plan, seeds, read)
            found = sweep(plan, seeds, read)
        _report(plan, seeds, read, found)
    return found


def unfold(plan: Plan) -> bool:
    """Turn each call of a compiled function into the records of its ops, if there is one."""
    calls: list[Any] = [record for record in plan.order if hasattr(record.op, "unfold")]
    if calls:
        calls[0].op.unfold(plan, calls)
    return bool(calls)


def is_spoiled(x: Array, by: Any = lambda x: ~np.isfinite(x)) -> bool:
    """Whether it holds a NaN or an infinity, or with `by=np.isnan` only the first."""
    if type(x) is not np.ndarray:
        if isinstance(x, Scattered):
            return any([is_spoiled(part, by) for part in (*x.parts, x.rest) if part is not None])
        x = np.asarray(value(getattr(x, "values", x)))  # the slices of a sparse gradient are enough
    # A sum of squares is the quickest look. It may also overflow, so then look properly.
    return not math.isfinite((flat := x.ravel("K")).dot(flat)) and bool(by(x).any())


def _report(plan: Plan, seeds: Gradients, read: Read, found: Gradients) -> None:
    """Go through the pass again, slowly, and warn with the op where the NaN or inf began."""
    nan = any([is_spoiled(gradient, np.isnan) for gradient in found.values()])
    has = partial(is_spoiled, by=np.isnan if nan else np.isinf)
    if not any(map(has, found.values())) or any(map(has, seeds.values())) or not plan.order:
        return  # it is gone, or the caller put it there
    makers: list[Record] = []
    receivers: list[Record] = []  # if no rule made it, the sum at a fan-out did

    def watch(record: Record, position: int, upstream: Array, local: Array, part: Array) -> None:
        if has(upstream):
            receivers.append(record)
        elif has(part):
            makers.append(record)

    def kept(x: Any) -> bool:
        return isinstance(x, np.ndarray | np.floating | float) and not is_dropped(x) and has(x)

    if not any(map(has, sweep(plan, seeds, read, watch, hooks=False).values())):
        return frames.warn(mistakes.not_finite(nan, None))
    culprit = (makers or receivers or plan.order[-1:])[0]
    forward = kept(culprit.out) or any(map(kept, culprit.inputs))
    while forward:
        earlier = [parent for i, parent in culprit.edges if kept(culprit.inputs[i])]
        if not (earlier and isinstance(earlier[0], Record) and earlier[0].inputs is not None):
            break
        culprit = earlier[0]
    frames.warn(mistakes.not_finite(nan, culprit.op.name, forward))
