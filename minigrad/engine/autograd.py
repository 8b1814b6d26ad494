"""PyTorch's way in: `backward()` adds gradients into `.grad`, and `grad()` returns them."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy import ndarray

from minigrad.engine import ledger, nested, passes
from minigrad.engine.record import Node, consume
from minigrad.engine.reverse import Plan, behind, towards
from minigrad.engine.scope import enable_grad, recording, scope
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import recording as mistakes
from minigrad.ops.op import Op


def backward(
    tensors: Any, grad_tensors: Any, retain_graph: bool | None, create_graph: bool
) -> None:
    """What `Tensor.backward` and `mg.autograd.backward` both call."""
    targets, upstreams = _targets(tensors, grad_tensors)
    plan = behind([target._node for target in targets])
    owners: Any = plan.sources  # each leaf is its own, and retain_grad() gives a record one
    for record in plan.order:
        if record.consumed:
            raise mistakes.second_pass(record.op.name)
        if record.retained and (tensor := record.retained()) is not None:
            owners[record] = tensor

    gradients = _gradients(plan, targets, upstreams, create_graph)
    added = [*zip(map(owners.get, gradients), gradients.values())]
    (enable_grad()(_add_to_grads) if create_graph else _add_to_grads)(added)
    ledger.note_backward(added)
    if not (retain_graph or create_graph):
        consume(plan.order)


_adding = threading.RLock()  # threads may share a parameter


def _add_to_grads(added: list[tuple[Any, Tensor]]) -> None:
    with _adding:
        totals = [
            (owner, "_grad", new if owner._grad is None else _accumulated(owner, new))
            for owner, new in added
        ]
        # Up to here nothing has changed. `starmap` runs in C, so not even Ctrl-C can stop half way.
        list(starmap(setattr, totals))


def _accumulated(owner: Any, new: Tensor) -> Tensor:
    """This sum is the whole reason that a training loop needs `zero_grad()`."""
    ledger.settle(owner)
    return owner._grad + new  # type: ignore[no-any-return]


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = False,
    create_graph: bool = False,
    *,
    allow_unused: bool = True,
    materialize_grads: bool = False,
) -> Any:
    """The gradients of `outputs` as a tuple of fresh values, or a dict for a dict of inputs.

    No `.grad` is touched. An input that the outputs do not depend on gets None, or zeros with
    `materialize_grads`.

    >>> import minigrad as mg
    >>> x = mg.tensor(2.0, requires_grad=True)
    >>> (slope,) = mg.autograd.grad(x**3, x, create_graph=True)
    >>> mg.autograd.grad(slope, x)
    (tensor(12.),)
    """
    targets, upstreams = _targets(outputs, grad_outputs)
    if not isinstance(inputs, Mapping):
        inputs = nested.reusable(inputs)
        inputs = tuple(inputs) if isinstance(inputs, list | tuple) else (inputs,)
    sources = nested.tensors(inputs, "input")
    for source in sources:
        if not source._requires_grad:
            raise mistakes.source_not_recorded(source)

    oldest = min([source._born for source in sources], default=0)
    graph = behind([target._node for target in targets], since=oldest).order
    for record in graph:
        if record.consumed:
            raise mistakes.second_pass(record.op.name)
    plan = towards({source._node for source in sources}, reversed(graph))
    # Inside a tape's block the result may be differentiated again, as a tape's own may.
    found = _gradients(plan, targets, upstreams, create_graph, bool(scope.get()[1]))

    results: list[Tensor | None] = []
    for source in sources:
        gradient = found.get(source._node)
        if gradient is None and materialize_grads:
            gradient = wrap(np.zeros(source.shape, source.dtype))
        elif gradient is None and not allow_unused:
            raise mistakes.unused_source(source)
        elif gradient is not None and gradient._grad_of is not None:  # an input named twice
            gradient = gradient.copy()
        if gradient is not None:
            gradient._grad_of = weakref.ref(source)
        results.append(gradient)
    ledger.note_returned("autograd.grad", sources, results)
    if not (retain_graph or create_graph):
        consume(plan.order)
    return nested.rebuild(inputs, results)


def _targets(tensors: Any, upstreams: Any) -> tuple[Sequence[Tensor], Sequence[Any]]:
    targets, upstreams = nested.with_upstreams(tensors, upstreams, "output")
    for target, upstream in zip(targets, upstreams):
        if not target._requires_grad:
            raise mistakes.never_recorded(target)
        if upstream is None and target._value.size != 1:
            raise mistakes.not_a_scalar(target)
    return targets, upstreams


def _gradients(
    plan: Plan,
    targets: Sequence[Tensor],
    upstreams: Sequence[Any],
    create_graph: bool,
    for_tapes: bool = False,
) -> dict[Node, Tensor]:
    if not (create_graph or for_tapes):
        found = passes.run(plan, passes.seeds_for(targets, upstreams, False))
        return {
            node: wrap(total) if type(total) is ndarray else passes.as_gradient(total, node)
            for node, total in found.items()
        }
    with recording(create_graph, None):
        found = passes.run(plan, passes.seeds_for(targets, upstreams, True), differentiable=True)
        gradients = {node: passes.as_gradient(total, node) for node, total in found.items()}
        for gradient in gradients.values():
            if create_graph and gradient._record is None:
                _record_as_constant(gradient)
        return gradients


_CONSTANT = Op("constant", lambda x: x, lambda g, out, x: g, builtin=False)


def _record_as_constant(gradient: Tensor) -> None:
    """A linear function's gradient depends on nothing, yet to differentiate it is no mistake."""
    made = apply(_CONSTANT, wrap(gradient._value, requires_grad=True))._record
    assert made is not None
    made.parents = ()
    gradient._record, gradient._requires_grad = made, True
