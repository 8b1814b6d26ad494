"""PyTorch's style: a pass adds each leaf's gradient into its `.grad`."""

import threading
from typing import Any

from minigrad.core.lifetime import consume
from minigrad.core.passes import Loop, Targets, as_gradient, run_pass
from minigrad.core.reverse import behind, sweep
from minigrad.core.scope import Pairs, announce
from minigrad.core.tensor import Tensor
from minigrad.errors.recording import second_pass

_adding = threading.RLock()  # threads may share a parameter


def backward(targets: Targets, keep_graph: bool, differentiable: bool, loop: Loop = sweep) -> Pairs:
    """Add to the `.grad` of every leaf behind the targets, and return what was added to each."""
    plan = behind({target._node for target, _ in targets})
    owners = plan.sources  # whose `.grad` each gradient goes into. A leaf's is its own
    for record in [record for record in plan.order if record.consumed or record.retained]:
        if record.consumed:
            raise second_pass(record, Tensor)
        if (tensor := record.retained()) is not None:
            owners[record] = tensor

    found = run_pass(loop, plan, targets, differentiable)
    added = [(owners[node], as_gradient(total, owners[node])) for node, total in found.items()]
    with _adding:
        # This `+` is the whole reason that a training loop needs `zero_grad()`.
        sums = [(w, g if w._grad is None else w._grad + g) for w, g in added]
        for w, total in sums:
            w._grad = total
    announce("backward", added, plan)
    if not keep_graph:
        consume(plan.order)
    return added


def zero_grad(tensors: Any, set_to_none: bool = True) -> None:
    """Clear each `.grad`, so that the next pass starts from nothing."""
    for w in tensors:
        w._grad = None if set_to_none or w._grad is None else w._grad._zeros()
    announce("zero_grad", [(w, None) for w in tensors])
