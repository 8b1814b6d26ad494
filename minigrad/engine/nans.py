"""Finding the op that is to blame for a NaN in a gradient."""

import math
import warnings
from typing import Any

import numpy as np

from minigrad.engine import sites
from minigrad.engine.record import Node, Record, is_dropped
from minigrad.engine.reverse import Plan, sweep
from minigrad.engine.sparse import IndexedSlices
from minigrad.errors import recording as mistakes
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Array, value


def has_nan(x: Array) -> bool:
    if type(x) is Scattered:
        return any(map(has_nan, [*x.parts, x.rest]))
    x = value(x.values if isinstance(x, IndexedSlices) else x)
    if not isinstance(x, float | np.ndarray | np.floating) or is_dropped(x):
        return False
    return math.isnan(np.vdot(x, x))  # the quickest test: a sum of squares is NaN in no other way


def among(gradients: dict[Node, Array]) -> bool:
    return any(map(has_nan, gradients.values()))


def starts_at(seeds: dict[Node, Array]) -> bool:
    """Whether a target is inf or NaN itself. One that is only passed along sets no NumPy flag."""
    for node in seeds:
        out = node.out if isinstance(node, Record) else None
        if out is not None and not math.isfinite(np.vdot(out, out) if out.ndim else out):
            return True
    return False


def report(plan: Plan, seeds: dict[Node, Array], prepare: Any) -> None:
    """Go through the pass again, slowly, and warn with the op where the NaN began."""
    if among(seeds) or not plan.order:
        return  # the caller put it there
    makers: list[Record] = []
    receivers: list[Record] = []  # if no rule made it, inf met -inf in the sum at a fan-out

    def watch(
        record: Record, position: int, upstream: Array, local: Array, contribution: Array
    ) -> None:
        if has_nan(upstream):
            receivers.append(record)
        elif has_nan(contribution):
            makers.append(record)

    if not among(sweep(plan, seeds, prepare, None, watch)):  # this time the hooks were left out
        warnings.warn(mistakes.nan_from_hook(), stacklevel=sites.user_level())
        return
    culprit = (makers or receivers or plan.order[-1:])[0]
    forward = has_nan(culprit.out) or any(map(has_nan, culprit.inputs))
    while forward:
        earlier = [parent for i, parent in culprit.edges if has_nan(culprit.inputs[i])]
        if not (earlier and isinstance(earlier[0], Record) and earlier[0].inputs is not None):
            break
        culprit = earlier[0]
    warnings.warn(mistakes.nan_born(culprit.op.name, forward), stacklevel=sites.user_level())
