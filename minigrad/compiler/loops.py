"""One call of a rule for all the times that a loop uses one weight in one way.

Stacked, those uses are one op on a batch, to which the weight was broadcast.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from minigrad.compiler.symbols import Symbol, call
from minigrad.compiler.twins import lifted
from minigrad.core.tensor import Record
from minigrad.ops.neural import LINEAR
from minigrad.ops.products import MATMUL

MANY, SMALL = 8, 4096
"""It pays from so many uses, of up to so many elements."""


def take_out(records: list[Record], weights: set[Any]) -> dict[Any, list[Record]]:
    """Remove such edges from the records, and list the records by (op, position, weight, ...)."""
    groups = defaultdict(list)
    for record in [x for x in records if x.out.ndim and x.out.size <= SMALL]:
        op, inputs = record.op, lifted(record.inputs)
        for position, weight in [edge for edge in record.edges if edge[1] in weights]:
            if op.elementwise and op.operands == len(inputs):
                varying = set(range(len(inputs))) - {position}
            elif op in (MATMUL, LINEAR) and position and inputs[1].ndim == 2 <= inputs[0].ndim:
                varying = {0}
            else:
                continue
            forms = [_form(x, i in varying, record.out) for i, x in enumerate(inputs)]
            groups[op, position, weight, record.out.shape, *forms].append(record)
    batches = {key: uses for key, uses in groups.items() if len(uses) >= MANY}
    for key, uses in batches.items():
        for record in uses:
            record.edges = [edge for edge in record.edges if edge[0] != key[1]]
    return batches


def _form(x: Any, may_vary: bool = False, out: Any = None) -> Any:
    """What the uses must have in common. Only an operand with all of the axes can gain one."""
    if type(x) is not Symbol:
        return repr(x)
    return (x.shape, x.dtype) if may_vary and x.ndim == out.ndim else x.node


def stacked(uses: list[Record], upstreams: dict[Any, Any]) -> list[Any]:
    """The arguments of the one rule."""
    always = 2 if uses[0].op.elementwise else 3  # the upstream, the output, and a product's rows
    arguments = []
    for i, each in enumerate(zip(*[(upstreams[x], x.out, *lifted(x.inputs)) for x in uses])):
        if i < always or len(set(map(_form, each))) > 1:
            each = (call(np, "concatenate", list(each)).reshape(len(each), *each[0].shape),)
        arguments.append(each[0])
    return arguments
