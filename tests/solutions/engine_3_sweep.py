"""Your engine: the reverse sweep."""

import numpy as np
from engine_2_rules import RULES


def sweep(target, since=0):
    found, waiting = set(), [target]
    while waiting:
        tensor = waiting.pop()
        if tensor.op and tensor.time >= since and tensor not in found:
            found.add(tensor)
            waiting.extend(tensor.inputs)
    totals = {target: np.ones_like(target.value)}
    for tensor in sorted(found, key=lambda t: t.time, reverse=True):
        for x, part in zip(tensor.inputs, RULES[tensor.op](tensor, totals[tensor])):
            totals[x] = totals[x] + part if x in totals else part
    return totals
