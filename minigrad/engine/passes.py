"""Everything around one run of the reverse loop: seeds, hooks and gradients of gradients."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextvars import Context, ContextVar, copy_context
from functools import cache
from typing import Any
from weakref import ref

import numpy as np
from numpy import ndarray

from minigrad.engine import nans, unselected, values
from minigrad.engine import record as records
from minigrad.engine.record import Node, Record
from minigrad.engine.reverse import Observer, Plan, sweep
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import recording as mistakes
from minigrad.errors.values import bad_value
from minigrad.ops.elementwise import WHERE
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Array, value
from minigrad.ops.reductions import SPREAD


@cache
def _one(dtype: Any) -> Any:
    return dtype.type(1)


def seeds_for(targets: Iterable[tuple[Tensor, Any]], differentiable: bool) -> dict[Node, Array]:
    """Where a pass starts: each target's upstream gradient, which is all ones unless given."""
    seeds: dict[Node, Array] = {}
    for target, given in targets:
        out = target._value
        if given is None:
            seed = np.ones(out.shape, out.dtype) if out.ndim else _one(out.dtype)
        else:
            seed = values.operand(given)
            if seed.ndim and seed.shape != out.shape:
                raise mistakes.seed_shape(seed.shape, out.shape)
            seed = SPREAD((seed if differentiable else value(seed)).astype(out.dtype), out.shape)
        if differentiable and not isinstance(seed, Tensor):
            seed = wrap(seed)
        node = target if target._record is None else target._record
        seeds[node] = seeds[node] + seed if node in seeds else seed
    return seeds


def run(
    plan: Plan,
    seeds: dict[Node, Array],
    differentiable: bool = False,
    observer: Observer | None = None,
    hooks: bool = True,
) -> dict[Node, Array]:
    """Sweep a plan. Pass each result through `as_gradient` before a user sees it.

    If `differentiable`, the rules run on tensors, so the pass is itself recorded.
    """
    # In a context of its own, so that not even Ctrl-C can leave NumPy's error settings changed.
    return copy_context().run(_run, plan, seeds, differentiable, observer, hooks)


_flagged = ContextVar("minigrad.flagged", default=False)
# NumPy tells us when it makes an inf or a NaN, at no cost to any other op. It keeps that setting
# in a context variable, and setting that is several times quicker than entering `np.errstate`.
_prepared = Context()
_prepared.run(np.errstate(all="call", under="ignore", call=lambda *_: _flagged.set(True)).__enter__)
((_errstate, _FLAGGING),) = _prepared.items()


def _run(
    plan: Plan,
    seeds: dict[Node, Array],
    differentiable: bool,
    observer: Observer | None,
    hooks: bool,
) -> dict[Node, Array]:
    _errstate.set(_FLAGGING)
    run_hooks = (_run_hooks if differentiable else _run_plain_hooks) if hooks else None
    prepare: Any = _as_tensors if differentiable else None
    discarding = selects = False
    if plan.order and plan.order[-1].time < records.last_discard:
        ops = {each.op for each in plan.order if each.op.discards and records.follows_an_op(each)}
        discarding, selects = bool(ops), WHERE in ops
    # Shielding what `where` left out is slow, so a pass that can be repeated tries without it.
    if selects and (differentiable or observer or any([node._hooks for node in plan.needed])):
        prepare, selects = unselected.shield(plan, seeds, prepare), False

    found = sweep(plan, seeds, prepare, run_hooks, observer)
    if (discarding or _flagged.get() or nans.starts_at(seeds)) and nans.among(found):
        if selects:
            prepare = unselected.shield(plan, seeds, prepare)
            found = sweep(plan, seeds, prepare)
        if nans.among(found):
            nans.report(plan, seeds, prepare)
    return found


def _as_tensors(record: Record) -> tuple[Any, Array, tuple[Array, ...]]:
    """The values that forward saw, as tensors that stand at their places in the graph."""
    inputs = list(record.inputs)
    for position, parent in record.edges:
        inputs[position] = wrap(inputs[position], parent, parent._requires_grad)
        if not isinstance(parent, Record):
            inputs[position]._trainable = parent._trainable
    return record.op.rules, wrap(record.out, record, record._requires_grad), tuple(inputs)


def as_gradient(total: Array, node: Node) -> Tensor:
    """A fresh tensor for the gradient of `node`: sparse, if only `gather` used that leaf."""
    if type(total) is Scattered:
        if total.rows_only and isinstance(node, Tensor):
            return IndexedSlices._of_lookups(total)
        total = total.to_dense()
    if isinstance(total, Tensor):
        return total.copy()
    return wrap(total)


def handed_out(
    found: dict[Node, Array], sources: Sequence[Tensor], zeros: bool
) -> list[Tensor | None]:
    """A fresh gradient for each source, marked as its own. One not reached gets None or zeros."""
    gradients: list[Tensor | None] = []
    for source in sources:
        node = source if source._record is None else source._record
        total = found.get(node)
        if total is None:
            if not zeros:
                gradients.append(None)
                continue
            total = np.zeros(source.shape, source.dtype)
        gradient = wrap(total) if type(total) is ndarray else as_gradient(total, node)
        gradient._grad_of = ref(source)
        gradients.append(gradient)
    return gradients


class HookHandle:
    """What `register_hook` returns. Call `remove()` to take the hook off again."""

    def __init__(self, hooks: dict[object, Any], hook: Callable[[Tensor], Any]) -> None:
        if not callable(hook):
            raise bad_value("A hook", hook, "a function of the gradient")
        self._hooks, self._key = hooks, object()
        hooks[self._key] = hook

    def remove(self) -> None:
        self._hooks.pop(self._key, None)


def _run_hooks(node: Node, total: Array) -> Tensor:
    gradient = as_gradient(total, node)
    for hook in list((node._hooks or {}).values()):
        new = hook(gradient)
        if new is not None:
            new = new if isinstance(new, Tensor) else Tensor(new)
            if new.shape != gradient.shape:
                raise mistakes.hook_shape(new.shape, gradient.shape)
            gradient = new if new.dtype == gradient.dtype else new.astype(gradient.dtype)
    return gradient


def _run_plain_hooks(node: Node, total: Array) -> Array:
    gradient = _run_hooks(node, total)
    stays_sparse = isinstance(gradient, IndexedSlices) and isinstance(node, Tensor)
    return gradient if stays_sparse else gradient._value
