"""One pass: tensors go into the reverse loop as seeds, and gradients come out as tensors."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from minigrad.core.reverse import Gradients, Plan, Read
from minigrad.core.sparse import PARTS, Rows
from minigrad.core.tensor import Node, Record, Tensor, make
from minigrad.ops.op import Array

Targets = Sequence[tuple[Any, Any]]
"""What a pass starts from: tensors, each with its upstream gradient, or None for all ones."""

Loop = Callable[[Plan, Gradients, Read], Gradients]
"""`sweep`, or a guard that runs it and watches."""


def seeds_for(targets: Targets, differentiable: bool = False) -> Gradients:
    """The gradient that each target starts with. The slope of anything by itself is 1."""
    seeds: Gradients = {}
    for target, given in targets:
        seed = _ones(target._value.shape, target._value.dtype) if given is None else given._value
        if differentiable:
            seed = make(target._plain, seed, None if given is None else given._record)
        seeds[target._node] = seeds[target._node] + seed if target._node in seeds else seed
    return seeds


@lru_cache(maxsize=2)
def _ones(shape: tuple[int, ...], dtype: Any) -> Any:
    return np.ones(shape, dtype)[()]


def as_tensors(kind: type[Tensor]) -> Read:
    """Have the rules run on tensors, so that the pass is recorded like any other code.

    That is all that a gradient of a gradient needs.
    """

    def read(record: Record) -> tuple[Any, Array, Any]:
        inputs = list(record.inputs)
        for position, parent in record.edges:  # each stands at its old place in the graph
            inputs[position] = make(kind, inputs[position], parent)
        return record.op.rules, make(kind, record.out, record), tuple(inputs)

    return read


def run_pass(loop: Loop, plan: Plan, targets: Targets, differentiable: bool) -> dict[Node, Array]:
    """Seed the targets, and go through the plan once."""
    read = as_tensors(targets[0][0]._plain) if differentiable and targets else None
    return loop(plan, seeds_for(targets, differentiable), read)


def as_gradient(total: Any, source: Tensor) -> Any:
    """A fresh tensor for the gradient of `source`: sparse, if only lookups used that leaf."""
    if type(total) in PARTS:
        if type(total) is Rows and source._record is None:
            return source._sparse._of_rows(total)
        total = total.to_dense()
    return _copy(total, source) if isinstance(total, Tensor) else make(source._dense, total)


def _copy(total: Any, source: Tensor) -> Any:
    fresh = total.copy()
    return fresh if fresh.is_sparse else make(source._dense, fresh._value, fresh._record)


def gradients(
    loop: Loop, plan: Plan, targets: Targets, sources: Sequence[Tensor], differentiable: bool
) -> list[Any]:
    """A fresh gradient for each source, or None for one that the pass does not reach."""
    found = run_pass(loop, plan, targets, differentiable)
    return [as_gradient(found[n], w) if (n := w._node) in found else None for w in sources]
