"""PyTorch's way in: `backward()` adds gradients into `.grad`, and `grad()` returns them."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from itertools import starmap
from typing import Any

from numpy import ndarray

from minigrad.engine import ledger, nested, passes
from minigrad.engine.record import Node, consume
from minigrad.engine.reverse import Plan, behind, towards
from minigrad.engine.scope import current_scope, enable_grad, recording
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import recording as mistakes
from minigrad.ops.op import Op


def backward(
    tensors: Any, grad_tensors: Any, retain_graph: bool | None, create_graph: bool
) -> None:
    """What `Tensor.backward` and `mg.autograd.backward` both call."""
    if create_graph and not current_scope()[0]:
        return enable_grad()(backward)(tensors, grad_tensors, retain_graph, create_graph)
    seeds = _seeds(tensors, grad_tensors, create_graph)
    plan = behind(seeds)
    owners: Any = plan.sources  # each leaf is its own, and retain_grad() gives a record one
    for record in plan.order:
        if record.consumed:
            raise mistakes.second_pass(record.op.name)
        if record.retained and (tensor := record.retained()) is not None:
            owners[record] = tensor

    found = passes.run(plan, seeds, create_graph)
    added, totals = [], []
    with _adding:
        for node, total in found.items():
            owner = owners[node]
            total = new = wrap(total) if type(total) is ndarray else passes.as_gradient(total, node)
            if create_graph:
                _record_if_constant(new)
            if owner._grad is not None:
                ledger.settle(owner)
                total = owner._grad + new  # the whole reason that a loop needs `zero_grad()`
            added.append((owner, new))
            totals.append((owner, "_grad", total))
        # Up to here nothing has changed. `starmap` runs in C, so not even Ctrl-C can stop half way.
        [*starmap(setattr, totals)]
    ledger.note_backward(added)
    if not (retain_graph or create_graph):
        consume(plan.order)
    return None


_adding = threading.RLock()  # threads may share a parameter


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
    if not isinstance(inputs, Mapping):
        inputs = nested.reusable(inputs)
        inputs = tuple(inputs) if isinstance(inputs, list | tuple) else (inputs,)
    # Inside a tape's block the result may be differentiated again, as a tape's own may.
    differentiable = create_graph or bool(current_scope()[1])
    with recording(create_graph, None) if differentiable else nullcontext():
        seeds = _seeds(outputs, grad_outputs, differentiable)
        sources = nested.tensors(inputs, "input")
        plan = _plan(seeds, sources)
        found = passes.run(plan, seeds, differentiable)
        results = passes.handed_out(found, sources, zeros=materialize_grads)
        for source, gradient in zip(sources, results):
            if gradient is None and not allow_unused:
                raise mistakes.unused_source(source)
            if gradient is not None and create_graph and source._node in found:
                _record_if_constant(gradient)
    ledger.note_returned("autograd.grad", sources, results)
    if not (retain_graph or create_graph):
        consume(plan.order)
    return nested.rebuild(inputs, results)


def _seeds(tensors: Any, upstreams: Any, differentiable: bool) -> dict[Node, Any]:
    pairs = nested.with_upstreams(tensors, upstreams, "output")
    for target, upstream in pairs:
        if not target._requires_grad:
            raise mistakes.never_recorded(target)
        if upstream is None and target._value.size != 1:
            raise mistakes.not_a_scalar(target)
    return passes.seeds_for(pairs, differentiable)


def _plan(targets: Iterable[Node], sources: Sequence[Tensor]) -> Plan:
    for source in sources:
        if not source._requires_grad:
            raise mistakes.source_not_recorded(source)
    graph = behind(targets, since=min([source._born for source in sources], default=0)).order
    for record in graph:
        if record.consumed:
            raise mistakes.second_pass(record.op.name)
    return towards({source._node for source in sources}, reversed(graph))


_CONSTANT = Op("constant", lambda x: x, lambda g, out, x: g, builtin=False)


def _record_if_constant(gradient: Tensor) -> None:
    """A linear function's gradient depends on nothing, yet to differentiate it is no mistake."""
    if gradient._record is not None:
        return
    made = apply(_CONSTANT, wrap(gradient._value, requires_grad=True))._record
    assert made is not None
    made.parents = ()
    gradient._record, gradient._requires_grad = made, True
