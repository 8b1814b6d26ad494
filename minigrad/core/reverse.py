"""The reverse loop: the one place where records become gradients.

Visit the records newest first. By the time one is reached, everything that used its output has
been visited, so its upstream gradient is complete. Its local rules turn that into a contribution
to each parent, and contributions to the same parent add up. That is all of backpropagation.
"""

from collections.abc import Callable, Collection, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from minigrad.core.sparse import PARTS
from minigrad.core.tensor import Node, Record
from minigrad.errors.recording import rule_shape
from minigrad.ops.elementwise import CAST
from minigrad.ops.op import Array, Op
from minigrad.ops.reductions import ADD_UP

Gradients = dict[Any, Array]
Read = Callable[[Record], tuple[Any, Array, Any]] | None
"""Gives other rules, output and inputs to use in place of a record's own."""


class Plan(NamedTuple):
    """The part of a graph that one pass goes through."""

    order: list[Record]  # newest first
    needed: set[Node]  # the nodes that lie on the way to a source
    sources: Any  # the nodes whose gradients are wanted


def sweep(
    plan: Plan, seeds: Gradients, read: Read = None, observer: Any = None, hooks: bool = True
) -> Gradients:
    """The gradient of each source that the seeds reach. Nothing else is changed."""
    order, needed, sources = plan
    totals, found = dict(seeds), {}
    for record in order:
        if (upstream := totals.pop(record, None)) is None:
            continue
        if type(upstream) in PARTS:
            looked_at = read or observer or record._hooks or record in sources
            upstream = upstream.to_dense() if looked_at else upstream.for_rules(record)
        if record._hooks and hooks:
            upstream = record._hooks(upstream)
        if record in sources:
            found[record] = upstream
        rules, out, inputs = read(record) if read else (record.op.rules, record.out, record.inputs)
        arguments = (upstream, out) + inputs  # noqa: RUF005
        for position, parent in record.edges:
            if parent in needed:
                part = local = rules[position](*arguments)
                if local.shape != (x := inputs[position]).shape or local.dtype is not x.dtype:
                    part = fitted(local, x, record.op)
                if observer:
                    observer(record, position, upstream, local, part)
                totals[parent] = totals[parent] + part if parent in totals else part

    for leaf in [node for node in totals if node in sources]:  # these have nothing behind them
        found[leaf] = leaf._hooks(totals[leaf]) if leaf._hooks and hooks else totals[leaf]
    return found


def fitted(local: Array, x: Array, op: Op) -> Array:
    """Give a contribution the shape and dtype of its input `x`.

    An input that was broadcast was used many times over, so the gradients of its uses add up.
    """
    if local.shape[1:] == x.shape and local.ndim:  # as for a bias, which each example used
        local = ADD_UP(local, 0, False)
    elif local.shape != x.shape:
        given, extra = local.shape, local.ndim - x.ndim
        local = ADD_UP(local, tuple(range(extra)), False) if extra > 0 else local
        have = (1,) * -extra + local.shape
        stretched = tuple([axis for axis, length in enumerate(x.shape) if length != have[axis]])
        if any([x.shape[axis] != 1 for axis in stretched]):
            raise rule_shape(op.name, given, x.shape)
        local = local.reshape(have) if extra < 0 else local
        if stretched:
            local = ADD_UP(local, stretched if len(stretched) > 1 else stretched[0], True)
    return local if local.dtype == x.dtype else CAST(local, x.dtype)


def behind(targets: Collection[Node], since: int = 0) -> Plan:
    """Everything newer than `since` that `backward()` reaches. Its sources are the leaves."""
    needed, waiting, order, leaves = set(targets), list(targets), [], {}
    for node in waiting:  # which grows as we go
        if type(node) is not Record:
            leaves[node] = node
        elif node.time > since:
            order.append(node)
            for _, parent in node.edges:
                if parent not in needed and parent._requires_grad:
                    needed.add(parent)
                    waiting.append(parent)
    return Plan(sorted(order, key=attrgetter("time"), reverse=True), needed, leaves)


def towards(sources: Collection[Node], oldest_first: Iterable[Record]) -> Plan:
    """Those of the records that depend on one of the sources."""
    needed, order = set(sources), []
    for record in oldest_first:
        for _, parent in record.edges:
            if parent in needed:
                needed.add(record)
                order.append(record)
                break
    return Plan(order[::-1], needed, sources)
