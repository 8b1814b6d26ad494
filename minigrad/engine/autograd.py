"""PyTorch's way in: what `backward()` and `autograd.grad()` accept, and what they refuse."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from minigrad.core import backward as core
from minigrad.core.lifetime import consume
from minigrad.core.passes import Targets, gradients
from minigrad.core.reverse import Plan, behind, towards
from minigrad.core.scope import announce, scope
from minigrad.core.tensor import Tensor, apply, make
from minigrad.engine import nested
from minigrad.engine.modes import enable_grad, recording
from minigrad.errors import recording as mistakes
from minigrad.guards.nans import guarded_sweep
from minigrad.ops.op import Op


def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: bool | None = False,
    create_graph: bool = False,
) -> None:
    """`Tensor.backward`, for one tensor or for several at once."""
    if create_graph:
        with enable_grad():
            for w, _ in core.backward(_targets(tensors, grad_tensors), True, True, guarded_sweep):
                _record_if_constant(w._grad)
    else:
        core.backward(_targets(tensors, grad_tensors), bool(retain_graph), False, guarded_sweep)


def grad(
    outputs: Any,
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
    differentiable = create_graph or bool(scope.get()[1])
    with recording(create_graph, None) if differentiable else nullcontext():
        targets, sources = _targets(outputs, grad_outputs), nested.tensors(inputs, "input")
        plan = _plan(targets, sources)
        results = gradients(guarded_sweep, plan, targets, sources, differentiable)
    for source, gradient in zip(sources, results):
        if gradient is None and not (allow_unused or materialize_grads):
            raise mistakes.unused_source(source)
        if gradient is not None and create_graph:
            _record_if_constant(gradient)
    results = or_zeros(results, sources) if materialize_grads else results
    announce("autograd.grad", list(zip(sources, results)), plan)
    if not (retain_graph or create_graph):
        consume(plan.order)
    return nested.rebuild(inputs, results)


def or_zeros(results: Sequence[Any], sources: Sequence[Any]) -> list[Any]:
    """The gradients, with zeros in place of None."""
    return [source._zeros() if g is None else g for g, source in zip(results, sources)]


def _targets(tensors: Any, upstreams: Any) -> Targets:
    targets = nested.with_upstreams(tensors, upstreams, "output")
    for target, upstream in targets:
        if not target._requires_grad:
            raise mistakes.never_recorded(target)
        if upstream is None and target._value.size != 1:
            raise mistakes.not_a_scalar(target)
    return targets


def _plan(targets: Targets, sources: Sequence[Tensor]) -> Plan:
    for source in sources:
        if not source._requires_grad:
            raise mistakes.needs_recording("autograd.grad()", source)
    since = min([source._born for source in sources], default=0)
    graph = behind({target._node for target, _ in targets}, since).order
    for record in graph:
        if record.consumed:
            raise mistakes.second_pass(record, Tensor)
    return towards({source._node for source in sources}, reversed(graph))


_CONSTANT = Op("constant", lambda x: x, lambda g, out, x: g, builtin=False)


def _record_if_constant(gradient: Tensor) -> None:
    """A linear function's gradient depends on nothing, yet to differentiate it is no mistake."""
    if gradient._record is None:
        leaf = make(gradient._dense, gradient._value)
        leaf._requires_grad = True
        with enable_grad():
            gradient._record, gradient._requires_grad = apply(_CONSTANT, leaf)._record, True
        gradient._record.edges = ()
