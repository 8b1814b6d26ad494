"""Finding the op that is to blame for a NaN in a gradient."""

import math
import warnings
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
    """`sweep`, and a look at its results. Only a NaN among them costs any more."""
    # Shielding what `where` left out is slow, so a pass that can be repeated tries without it.
    repeatable = not (read or observer or (hooks_exist and any([x._hooks for x in plan.needed])))
    read = shield(plan, seeds, read) if not repeatable and selects(plan) else read
    found = sweep(plan, seeds, read, observer, hooks)
    if any(map(has_nan, found.values())):
        if repeatable and selects(plan):
            read = shield(plan, seeds, read)
            found = sweep(plan, seeds, read)
        _report(plan, seeds, read, found)
    return found


def has_nan(x: Array) -> bool:
    if type(x) is not np.ndarray:
        if isinstance(x, Scattered):
            return any(map(has_nan, x.parts)) or (x.rest is not None and has_nan(x.rest))
        x = value(getattr(x, "values", x))  # the slices of a sparse gradient are enough
        if not isinstance(x, np.ndarray | np.floating):
            return isinstance(x, float) and math.isnan(x)
    return math.isnan((flat := x.ravel("K")).dot(flat))  # a sum of squares is NaN in no other way


def _kept_nan(x: Array) -> bool:
    return not is_dropped(x) and has_nan(x)


def _among(gradients: Gradients) -> bool:
    return any(map(has_nan, gradients.values()))


def _report(plan: Plan, seeds: Gradients, read: Read, found: Gradients) -> None:
    """Go through the pass again, slowly, and warn with the op where the NaN began."""
    if not _among(found) or _among(seeds) or not plan.order:
        return  # it is gone, or the caller put it there
    makers: list[Record] = []
    receivers: list[Record] = []  # if no rule made it, inf met -inf in the sum at a fan-out

    def watch(record: Record, position: int, upstream: Array, local: Array, part: Array) -> None:
        if has_nan(upstream):
            receivers.append(record)
        elif has_nan(part):
            makers.append(record)

    if not _among(sweep(plan, seeds, read, watch, hooks=False)):
        warnings.warn(mistakes.nan_from_hook(), stacklevel=frames.user_level())
        return
    culprit = (makers or receivers or plan.order[-1:])[0]
    forward = _kept_nan(culprit.out) or any(map(_kept_nan, culprit.inputs))
    while forward:
        earlier = [parent for i, parent in culprit.edges if _kept_nan(culprit.inputs[i])]
        if not (earlier and isinstance(earlier[0], Record) and earlier[0].inputs is not None):
            break
        culprit = earlier[0]
    warnings.warn(mistakes.nan_born(culprit.op.name, forward), stacklevel=frames.user_level())
