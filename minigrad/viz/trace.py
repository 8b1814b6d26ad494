"""Watching the real reverse loop go through a graph, and keeping what pictures need of it."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from collections import Counter
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from minigrad.core import passes
from minigrad.core.reverse import Plan, behind, towards
from minigrad.core.tensor import Node, Record, is_watched
from minigrad.engine import nested
from minigrad.engine.modes import no_grad
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import NaNGradientWarning
from minigrad.errors import seeing as mistakes
from minigrad.errors.recording import never_recorded
from minigrad.errors.values import bad_value
from minigrad.guards import cuts
from minigrad.guards.nans import guarded_sweep, unfold
from minigrad.ops.elementwise import COPY
from minigrad.ops.indexing import Scattered
from minigrad.ops.unread import is_dropped
from minigrad.viz import folding, text
from minigrad.viz.formulas import forward_formula
from minigrad.viz.graph import Box, Contribution
from minigrad.viz.names import Names
from minigrad.viz.terms import Term


def _plan(target: Tensor, tape: GradientTape | None) -> Plan:
    """What `backward()` would go through, or the tape from all that it watched to the target."""
    if tape is None and not target._requires_grad:
        raise never_recorded(target) if target._record is None else mistakes.needs_tape(target)
    if tape is None:
        records = (plan := behind([target._node])).order
    elif tape._used_up and not tape._records:
        raise mistakes.released(target)
    else:
        tape._check_target(target)
        reached = {target._node}
        for record in reversed(tape._records):
            reached.update([parent for _, parent in record.edges if record in reached])
        records = [record for record in tape._records if record in reached]
        watched = {node for node in reached.difference(records) if is_watched(node, [tape])}
        plan = towards(watched | (reached & tape._watched), records)
    if any(record.inputs is None for record in records):
        raise mistakes.released(target)
    if target._node not in plan.needed:
        raise mistakes.not_on_tape(target)
    return plan


def _settled(gradient: Any, node: Node) -> Any:
    """A gradient as an array or an `IndexedSlices`, which the loop cannot go on to change."""
    if not isinstance(gradient, Scattered):
        return gradient
    settled = passes.as_gradient(gradient, wrap(None, node) if isinstance(node, Record) else node)
    return settled if isinstance(settled, IndexedSlices) else settled._value


def _added(total: Any, amount: Any) -> Any:
    if isinstance(total, IndexedSlices) and isinstance(amount, IndexedSlices):
        return total + amount
    return getattr(total, "_value", total) + getattr(amount, "_value", amount)


class Trace:
    """A graph's boxes, inputs before results, and the contributions of one pass through it.

    Attributes:
        units: The ops and folds that its picture shows.
        stepped: The ops that have steps in a replay. A large graph has too many for all to.
        contributions: Theirs, each leaf's first and last, and one along each arrow of the picture.
    """

    def __init__(
        self, target: Any, tape: Any, gradient: Any, max_ops: int | None, depth: int | None
    ) -> None:
        if not isinstance(target, Tensor):
            raise mistakes.needs("A picture of a graph", "a tensor", target)
        if not isinstance(tape, GradientTape | None):
            raise mistakes.needs("tape=", "a GradientTape", tape)
        for name, given, least in [("max_ops", max_ops, 1), ("depth", depth, 0)]:
            whole = isinstance(given, int | np.integer)
            if given is not None and not (whole and least <= given <= folding.MOST_OPS):
                raise bad_value(name, given, f"a whole number from {least} to {folding.MOST_OPS}")
        unfold(plan := _plan(target, tape))
        self.notes: list[str] = []
        self.contributions: list[Contribution] = []
        self._names, self._boxes = Names(), dict[Any, Box]()
        uses = Counter([parent for record in plan.order for _, parent in record.edges])
        # The engine copies each gradient that it hands out, which is no part of the maths. So a
        # nameless result that serves only to be copied shares a box with its copy.
        copies: dict[Any, Record] = {x.edges[0][1]: x for x in plan.order if x.op is COPY}
        self._copies = {
            node: copies[node]
            for node in copies.keys() & plan.order
            if node.op is not COPY and uses[node] == 1 and not self._names.of(node)
        }
        with no_grad():
            for record in reversed(plan.order):
                if record not in self._boxes:
                    self._result(record, plan, target)
            self.target = self._source(target._node, target._value)
            self.boxes = list(dict.fromkeys(self._boxes.values()))
            ops = [box for box in self.boxes if box.op]
            everything = folding.with_loops(folding.with_calls(ops, plan.order, self._names.of))
            self.units = folding.fitted(everything, depth, max_ops) or [self.target]
            if not max_ops and len(ops) > folding.WHOLE:
                ops = list(folding.distinct(everything))
            self.stepped = set(ops[-(max_ops or folding.MOST_OPS) :])
            self.stepped.update([folding.ops_of(unit)[-1] for unit in self.units])
            for node in plan.needed - self._copies.keys():
                self._boxes[node].uses = uses[node]
            self._run(plan, target, gradient)
        self._remark(plan, tape is None)
        for w, cut in list(cuts.before_block(tape, plan.order).items() if tape else ())[:2]:
            cause = str(cut).partition("\n")[0]
            self.notes.append(f"A constant came from {self._names.of(w) or 'a variable'}: {cause}")
        del self._names, self._boxes, self._copies  # a picture that is kept must not keep the graph

    def _seen(self, node: Node, value: Any) -> Any:
        """A record drops large values that no rule reads, but the tensor may still have them."""
        tensor: Any = self._names.tensors.get(node, node)
        is_held = isinstance(tensor, Tensor) and tensor._version == 0
        return tensor._value if is_held and is_dropped(value) else value

    def _source(self, node: Node, value: Any) -> Box:
        """A node's box. If it has none yet, it is a leaf."""
        if node not in self._boxes:
            name = self._names.unique(self._names.of(node), "w")
            self._boxes[node] = Box(name, "leaf", self._seen(node, value))
        return self._boxes[node]

    def _input(self, record: Record, value: Any, parent: Node | None) -> tuple[Any, Box | None]:
        """How one input of an op is written in formulas, and the box that it comes from."""
        if parent is not None:
            source = self._source(parent, value)
            source.value = value if is_dropped(source.value) else source.value
            return Term(source.value if is_dropped(value) else value, source.name), source
        if not isinstance(value, np.ndarray | np.floating):
            return value, None
        if not (value.ndim or self._names.of_constant(value, record)):
            return value.dtype.type(value), None
        source = self._constant(value, record)
        return Term(value, source.name), source

    def _constant(self, value: Any, record: Record) -> Box:
        name = self._names.of_constant(value, record)
        box = self._boxes.get(key := name or id(value))
        if not (box and np.array_equal(box.value, value, True)):
            made = Box(self._names.unique(name, "c"), "constant", value, named=bool(name))
            box = self._boxes[id(value) if box else key] = made
        return box

    @np.errstate(all="ignore")
    def _result(self, record: Record, plan: Plan, target: Tensor) -> None:
        parents = {position: node for position, node in record.edges if node in plan.needed}
        inputs = [self._input(record, x, parents.get(i)) for i, x in enumerate(record.inputs)]
        if hasattr(record, "origin") and (patches := inputs[-1][1]):
            patches.inputs = [self._constant(record.origin, record)]
        known_as = self._copies.get(record, record)
        name = self._names.of(known_as)
        if known_as is target._record:
            name = self._names.of(target) or name or "out"
        box = Box(self._names.unique(name, "t"), "result", self._seen(known_as, record.out))
        box.op, box.arguments = record.op, [argument for argument, _ in inputs]
        values = [x._value if isinstance(x, Term) else x for x in box.arguments]
        if is_dropped(box.value) and not any(map(is_dropped, values)):
            box.value = record.op.forward(*values)
        box.formula = forward_formula(record.op, record.out, box.arguments)
        box.inputs, box.time = [source for _, source in inputs if source], record.time
        self._boxes[record] = self._boxes[known_as] = box

    def _run(self, plan: Plan, target: Tensor, gradient: Any) -> None:
        boxes, latest, clock = self._boxes, dict[Box, tuple[int, int, Any]](), count(1)
        unit_of = {op: unit for unit in self.units for op in folding.ops_of(unit)}
        arrows = set()

        def watch(record: Record, position: int, _g: Any, local: Any, contribution: Any) -> None:
            parent = record.edges[bisect_left(record.edges, position, key=itemgetter(0))][1]
            if parent in self._copies:
                return
            giver, receiver, amount = boxes[record], boxes[parent], _settled(contribution, parent)
            earlier, _, before = latest.get(receiver, (0, 0, None))
            total = amount if before is None else _added(before, amount)
            latest[receiver] = (ordinal := earlier + 1), (now := next(clock)), total
            arrow = unit_of[giver], unit_of.get(receiver, receiver)
            completes = receiver.kind == "leaf" and ordinal == receiver.uses
            if giver in self.stepped or completes or (arrow not in arrows and arrow[0] != arrow[1]):
                arrows.add(arrow)
                receiver.sums[now], local = total, amount if local is contribution else local
                turn = Contribution(giver, position, receiver, local, amount, before, ordinal, now)
                self.contributions.append(turn)

        everywhere = plan._replace(sources=plan.needed)
        seeds = passes.seeds_for([(target, nested.fitted_upstream(gradient, target))])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", NaNGradientWarning)
            found = guarded_sweep(everywhere, seeds, observer=watch, hooks=False)
        self.notes += [str(warning.message).partition("\n")[0] for warning in caught[:1]]
        for node, total in found.items():
            box = boxes[node]
            box.gradient = box.sums[latest.get(box, (0, 0))[1]] = _settled(total, node)
        if gradient is None and target.size != 1:
            self.notes += [f"{self.target.name} is not a scalar: these are gradients of its sum."]

    def _remark(self, plan: Plan, adds_to_grad: bool) -> None:
        """Say where the picture is not what the learner would get by printing."""
        hooked, changed, summed = [], [], []
        for node in plan.needed:
            box = self._boxes[node]
            if node._hooks:
                hooked.append(box.name)
                box.remarks.append("has a hook")
            if not isinstance(node, Tensor):
                continue
            if node._version and not is_dropped(box.value):
                changed += [box.name] * (not np.array_equal(node._value, box.value, True))
            if adds_to_grad and node._book and node._grad is not None:
                added = [site for site, how, _ in node._book.entries if how != "edited"]
                began = plan.order[0].time if plan.order else 0
                summed += [box.name] * (len(added) > 1 or any(s[0] < began for s in added))
        for names, note in [
            (hooked, "Hooks are not run for a picture, so a real pass may differ. Hook on: {}."),
            (changed, "Changed since, and shown as the forward pass saw them: {}."),
            (summed, "These are one pass's gradients. Other passes are in the .grad of: {}."),
        ]:
            if names:
                self.notes.append(note.format(text.listed(sorted(names), 4)))

    def slope(self, box: Box) -> str:
        """The name of a box's gradient."""
        return f"∂{self.target.name}/∂{box.name}"
