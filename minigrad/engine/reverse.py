"""The reverse loop: the one place where records become gradients.

Visit the records newest first. By the time one is reached, everything that used its output has
been visited, so its upstream gradient is complete. Its local rules turn that into a contribution
to each parent, and contributions to the same parent add up. That is all of backpropagation.
"""

from collections.abc import Callable, Collection, Iterable
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from numpy import ndarray

from minigrad.engine.record import Node, Record
from minigrad.errors import recording as mistakes
from minigrad.ops.elementwise import CAST, passed_on, times_x
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Array
from minigrad.ops.reductions import ADD_UP, column_sums


class Plan(NamedTuple):
    """The part of a graph that one pass goes through."""

    order: list[Record]  # newest first
    needed: set[Node]  # the nodes that lie on the way to a source
    sources: Collection[Node]  # the nodes whose gradients are wanted


class Observer(Protocol):
    """Told of each contribution just before it is added. Pictures are made this way."""

    def __call__(
        self, record: Record, position: int, upstream: Array, local: Array, contribution: Array
    ) -> None: ...


def sweep(
    plan: Plan,
    seeds: dict[Node, Array],
    prepare: Callable[[Record], tuple[Any, Array, tuple[Array, ...]]] | None = None,
    run_hooks: Callable[[Node, Array], Array] | None = None,
    observer: Observer | None = None,
) -> dict[Node, Array]:
    """The gradient of each source that the seeds reach. Nothing else is changed.

    `prepare` may swap a record's rules and values, as it does for gradients of gradients.
    """
    order, needed, sources = plan
    totals = dict(seeds)
    found: dict[Node, Array] = {}
    unusual = prepare is not None or Record in map(type, sources)
    for record in order:
        upstream = totals.pop(record, None)
        if upstream is None:
            continue
        if type(upstream) is Scattered:
            upstream = upstream.to_dense()
        rules, out, inputs = record.op.rules, record.out, record.inputs
        if unusual or record._hooks:
            if record._hooks and run_hooks:
                upstream = run_hooks(record, upstream)
            if record in sources:
                found[record] = upstream
            if prepare:
                rules, out, inputs = prepare(record)

        arguments = (upstream, out) + inputs  # noqa: RUF005 (the quickest spelling)
        position = -1
        for parent in record.parents:
            position += 1
            if parent not in needed:
                continue
            rule = rules[position]
            if rule is passed_on:
                local = upstream
            elif rule is times_x and inputs[0] is inputs[1] and parent is record.parents[0]:
                pass  # in x * x, this factor's contribution is the same as the other's
            else:
                local = rule(*arguments)
            contribution = local
            if not record.fits:
                value = inputs[position]
                if contribution.shape != value.shape:
                    contribution = unbroadcast(contribution, value.shape, record.op.name)
                if contribution.dtype is not value.dtype and contribution.dtype != value.dtype:
                    contribution = CAST(contribution, value.dtype)
            if observer:
                observer(record, position, upstream, local, contribution)
            if parent in totals:
                contribution = totals[parent] + contribution
            totals[parent] = contribution

    for node, total in totals.items():  # what is left has nothing behind it to go on to
        if node in sources:
            found[node] = run_hooks(node, total) if node._hooks and run_hooks else total
    return found


def unbroadcast(gradient: Array, shape: tuple[int, ...], op: str) -> Array:
    """An input that was broadcast was used many times over, so add up the gradients of its uses."""
    given = gradient.shape
    if given[1:] == shape and len(given) == 2 and type(gradient) is ndarray:  # a bias, most often
        return column_sums(gradient)
    if len(given) > len(shape):
        extra = len(given) - len(shape)
        gradient = ADD_UP(gradient, tuple(range(extra)) if extra > 1 else 0, False)
    if gradient.shape == shape:
        return gradient
    have = (1,) * (len(shape) - gradient.ndim) + gradient.shape
    stretched = tuple([axis for axis, length in enumerate(shape) if length != have[axis]])
    if any([shape[axis] != 1 for axis in stretched]):
        raise mistakes.rule_shape(op, given, shape)
    gradient = gradient if gradient.shape == have else gradient.reshape(have)
    return ADD_UP(gradient, stretched if len(stretched) != 1 else stretched[0], True)


def behind(targets: Iterable[Node], since: int = 0) -> Plan:
    """Everything newer than `since` that `backward()` reaches. Its sources are the leaves."""
    needed = set(targets)
    order: list[Record] = []
    leaves: dict[Node, Any] = {}
    for target in targets:
        if type(target) is not Record:
            leaves[target] = target
        elif target.time > since:
            order.append(target)
    for record in order:  # which grows as we go
        for parent in record.parents:
            if parent in needed or parent is None or not parent._requires_grad:
                continue
            needed.add(parent)
            if type(parent) is not Record:
                leaves[parent] = parent
            elif parent.time > since:
                order.append(parent)
    order.sort(key=_time, reverse=True)
    return Plan(order, needed, leaves)


_time = attrgetter("time")


def towards(sources: Collection[Node], oldest_first: Iterable[Record]) -> Plan:
    """Those of the records that depend on one of the sources."""
    needed = set(sources)
    order = []
    for record in oldest_first:
        for parent in record.parents:
            if parent in needed:
                needed.add(record)
                order.append(record)
                break
    order.reverse()
    return Plan(order, needed, sources)
