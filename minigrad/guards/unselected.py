"""Making an element that `where` did not select contribute exactly zero.

In `where(x > 0, log(x), x)` at 0, `where` sends `log` an upstream gradient of 0, and log's rule
makes that 0 / 0. Calling every such NaN zero would be wrong: `sqrt(x) ** 2` meets the same 0 / 0
and has slope 1. So we work out which elements reach the target at all, and zero only the others.
"""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from minigrad.core.reverse import Gradients, Plan, Read, fitted
from minigrad.core.tensor import Node, Record
from minigrad.ops.elementwise import WHERE
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Array, value
from minigrad.ops.unread import is_dropped


def selects(plan: Plan) -> bool:
    """Whether a `where` chooses among computed values. One that chooses leaves hides no NaN."""
    wheres = [record for record in plan.order if record.op is WHERE]
    return any([type(parent) is Record for record in wheres for _, parent in record.edges])


def shield(plan: Plan, seeds: Gradients, read: Read) -> Read:
    """Wrap `read`, so that rules give zero wherever their output was not selected."""
    # For each record, which elements of its output reach the target. None means all of them.
    reach: dict[Node, Any] = dict.fromkeys(seeds)
    for record in plan.order:
        if record not in reach:
            continue
        for position, parent in record.edges:
            if not isinstance(parent, Record) or (parent in reach and reach[parent] is None):
                continue
            if reach[record] is None and record.op is not WHERE:
                reach[parent] = None
            elif parent in plan.needed:
                mask = _reached(record, position, reach[record]) | reach.get(parent, False)
                reach[parent] = None if mask.all() else mask

    def shielded(record: Record) -> tuple[Any, Array, Any]:
        rules, out, inputs = read(record) if read else (record.op.rules, record.out, record.inputs)
        mask = reach.get(record)
        if mask is not None and record.op.reads != "shapes":  # those only move the zeros about
            rules = {i: partial(_masked_rule, record, i, mask) for i, _ in record.edges}
        return rules, out, inputs

    return shielded


def _finite(x: Any) -> Any:
    if isinstance(x, np.ndarray | np.floating) and x.dtype.kind == "f" and not is_dropped(x):
        return np.where(np.isfinite(x), x, 1)
    return x


def _reached(record: Record, position: int, mask: Any) -> Any:
    """Which elements of one input have an effect on the masked elements of the output."""
    op, out, shape = record.op, record.out, np.shape(record.inputs[position])
    # NaN survives any arithmetic, so sent through the rule it stains all that it depends on.
    dye: Any = np.full(out.shape, np.nan, out.dtype)
    if mask is not None:
        dye = np.where(mask, dye, 0)
    with np.errstate(all="ignore"):
        if op is WHERE or not op.elementwise:
            try:
                dye = op.rules[position](dye, _finite(out), *map(_finite, record.inputs))
            except ValueError:  # the rule checks its input, as linear algebra may
                return np.ones(shape, bool)
        dye = dye.to_dense() if isinstance(dye, Scattered) else dye
        return np.isnan(fitted(dye, record.inputs[position], op))


def _masked_rule(
    record: Record, position: int, mask: Any, g: Array, out: Array, *inputs: Array
) -> Array:
    op = record.op
    contribution = op.rules[position](g, out, *inputs)
    if op.elementwise:
        return WHERE(mask, contribution, 0)
    if isinstance(contribution, Scattered):
        return contribution
    spoiled = np.isnan(value(contribution))
    if spoiled.any():
        # As in a product with a matrix that has unselected rows of NaN: retry without them.
        cleaned = [_cleaned(record, i, mask, x) for i, x in enumerate(inputs)]
        with suppress(ValueError):
            retried = op.rules[position](g, op(*cleaned), *cleaned)
            contribution = WHERE(spoiled, retried, contribution)
    bare = value(contribution)
    counts = _reached(record, position, mask) | (np.isfinite(bare) & (bare != 0))
    return WHERE(counts, contribution, 0)


def _cleaned(record: Record, position: int, mask: Any, x: Array) -> Array:
    """An input, with the elements that are neither finite nor selected replaced by 1."""
    bare = record.inputs[position]
    if _finite(bare) is bare or np.isfinite(bare).all():
        return x
    return WHERE(np.isfinite(bare) | _reached(record, position, mask), x, 1)
