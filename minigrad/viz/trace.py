"""Watching the real reverse loop go through a graph, and keeping what pictures need of it."""

from __future__ import annotations

import warnings
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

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
from minigrad.errors.labels import given_name
from minigrad.errors.recording import never_recorded
from minigrad.errors.values import bad_value
from minigrad.guards import cuts
from minigrad.guards.nans import guarded_sweep, unfold
from minigrad.ops.elementwise import COPY
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Op
from minigrad.ops.unread import is_dropped
from minigrad.viz import text
from minigrad.viz.formulas import Formula, forward_formula
from minigrad.viz.names import Names
from minigrad.viz.terms import Term

WHOLE, WHEN_FOLDED, MOST_OPS = 150, 12, 300
"""Up to `WHOLE` ops are all shown, and of more the last `WHEN_FOLDED`, unless asked otherwise."""


@dataclass(eq=False, repr=False)
class Box:
    """One tensor in the picture."""

    name: str
    kind: Literal["leaf", "result", "constant", "folded"]
    value: Any = None  # as the forward pass saw it
    gradient: Any = None
    op: Op | None = None
    formula: Formula | None = None
    arguments: list[Any] = field(default_factory=list)  # the op's inputs, as terms and settings
    inputs: list[Box] = field(default_factory=list)
    uses: int = 0  # how many contributions it gets
    remarks: list[str] = field(default_factory=list)


class Contribution(NamedTuple):
    """One turn of the reverse loop."""

    giver: Box
    position: int
    receiver: Box
    upstream: Any
    local: Any  # what the rule returned, before any broadcast was undone
    amount: Any
    before: Any  # the receiver's running sum, or None
    total: Any
    ordinal: int  # among the receiver's contributions, from 1


def _tape_plan(target: Tensor, tape: GradientTape) -> Plan:
    """The part of the tape that leads from everything it watched to the target."""
    if tape._used_up and not tape._records:
        raise mistakes.released(target)
    tape._check_target(target)
    reached, records = {target._node}, []
    for record in reversed(tape._records):
        if record in reached:
            if record.inputs is None:
                raise mistakes.released(target)
            records.append(record)
            reached.update([parent for _, parent in record.edges])
    watched = {
        node
        for node in reached
        if node in tape._watched or (node not in tape._records and is_watched(node, [tape]))
    }
    plan = towards(watched, reversed(records))
    if target._node not in plan.needed:
        raise mistakes.not_on_tape(target)
    return plan


def _plan(target: Tensor, tape: GradientTape | None) -> Plan:
    if tape is not None:
        return _tape_plan(target, tape)
    if not target._requires_grad:
        raise never_recorded(target) if target.is_leaf else mistakes.needs_tape(target)
    plan = behind([target._node])
    if any(record.inputs is None for record in plan.order):
        raise mistakes.released(target)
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
    """A graph's boxes, inputs before results, and the contributions of one pass through it."""

    def __init__(self, target: Any, tape: Any, gradient: Any, max_ops: int | None) -> None:
        if not isinstance(target, Tensor):
            raise mistakes.needs("A picture of a graph", "a tensor", target)
        if not isinstance(tape, GradientTape | None):
            raise mistakes.needs("tape=", "a GradientTape", tape)
        if max_ops is not None and not (
            isinstance(max_ops, int | np.integer) and 1 <= max_ops <= MOST_OPS
        ):
            raise bad_value("max_ops", max_ops, f"a whole number from 1 to {MOST_OPS}")
        unfold(plan := _plan(target, tape))
        most = max_ops or (WHOLE if len(plan.order) <= WHOLE else WHEN_FOLDED)
        self.notes: list[str] = []
        self.contributions: list[Contribution] = []
        self.folded: Box | None = None
        self._names = Names()
        self._boxes: dict[Any, Box] = {}
        with no_grad():
            self._lay_out(plan, target, most)
            self.target = self._boxes[target._node]
            self.boxes = list(dict.fromkeys(self._boxes.values()))
            self._run(plan, target, gradient)
        self._remark(plan, tape is None)
        for w, cut in list(cuts.before_block(tape, plan.order).items() if tape else ())[:2]:
            cause = str(cut).partition("\n")[0]
            self.notes.append(f"A constant came from {self._names.of(w) or 'a variable'}: {cause}")
        del self._names, self._boxes, self._copies  # a picture that is kept must not keep the graph

    def _lay_out(self, plan: Plan, target: Tensor, most: int) -> None:
        shown, hidden = plan.order[:most][::-1], plan.order[most:]
        self._hidden: set[Any] = set(hidden)
        self._room = 2 * most + 1  # for leaves and constants, of which one op may have hundreds
        self._crowded: set[Any] = set()
        self._unfolded: list[str] = []  # the folded results that the shown ops use
        if hidden:
            self._fold(plan, hidden)
        self._copies = self._mere_copies(plan, shown)
        for record in shown:
            if record not in self._boxes:
                self._result(record, plan, target)
        if self.folded:
            self.folded.remarks.append(f"giving {text.listed(self._unfolded, 3)}")
        if not shown:
            self._leaf(target._node, target._value)
        if self._crowded:
            self.notes.append(f"Cut down: {text.counted(len(self._crowded), 'input')} not drawn.")
        del self._hidden, self._crowded

    def _mere_copies(self, plan: Plan, shown: list[Record]) -> dict[Node, Record]:
        """For each nameless result that serves only to be copied, its copy. The two share a box.

        The engine copies each gradient that it hands out, which is no part of the maths.
        """
        copies: dict[Node, Record] = {r.edges[0][1]: r for r in shown if r.op is COPY}
        if not copies:
            return {}
        uses = Counter([parent for record in plan.order for _, parent in record.edges])
        return {
            record: copies[record]
            for record in shown
            if record in copies and record.op is not COPY
            if uses[record] == 1 and not self._names.of(record)
        }

    def _fold(self, plan: Plan, hidden: list[Record]) -> None:
        counts = Counter([text.printable(record.op.name) for record in hidden])
        fold = self.folded = Box(text.counted(len(hidden), "earlier op"), "folded")
        fold.remarks = [f"{count:,} × {name}" for name, count in counts.most_common(5)]
        fold.remarks += ["…"] * (len(counts) > 5)
        leaves = {
            parent: record.inputs[position]
            for record in hidden
            for position, parent in record.edges
            if parent in plan.needed and parent not in self._hidden
        }
        for leaf in sorted(leaves, key=lambda node: self._names.of(node) is None)[:8]:
            fold.inputs.append(self._leaf(leaf, leaves.pop(leaf)))
        self._crowded.update(leaves)
        self._boxes["folded"] = fold
        self.notes.append(
            f"Folded: the last {len(plan.order) - len(hidden):,} of {len(plan.order):,} ops are "
            "shown (max_ops= shows more). The gradients count every op."
        )

    def _seen(self, node: Node, value: Any) -> Any:
        """A record drops large values that no rule reads, but the tensor may still have them."""
        tensor = self._names.tensor(node)
        unchanged = tensor is not None and tensor._version == 0
        return tensor._value if tensor is not None and unchanged and is_dropped(value) else value

    def _leaf(self, node: Node, value: Any) -> Box:
        name = self._names.unique(self._names.of(node), "w")
        box = self._boxes[node] = Box(name, "leaf", self._seen(node, value))
        self._crowded.discard(node)
        self._room -= 1
        return box

    def _input(self, value: Any, parent: Node | None) -> tuple[Any, Box | None]:
        """How one input of an op is written in formulas, and the box that it comes from."""
        if parent in self._boxes:
            box = self._boxes[parent]
            box.value = value if is_dropped(box.value) else box.value
        elif parent is not None and parent not in self._hidden and self._room > 0:
            box = self._leaf(parent, value)
        elif parent is not None:
            if parent not in self._hidden:
                self._crowded.add(parent)
            name = self._names.unique(self._names.of(parent), "t")
            box = self._boxes[parent] = Box(name, "folded", value)  # named, but not drawn
            self._unfolded += [name] * (parent in self._hidden)
        elif isinstance(value, np.ndarray | np.floating):
            return self._constant(value)
        else:
            return value, None
        return Term(box.value if is_dropped(value) else value, box.name), box

    def _constant(self, value: Any) -> tuple[Any, Box | None]:
        name = self._names.of_constant(value)
        if name is None and not value.ndim:
            return value[()], None
        key = name or id(value)
        if key not in self._boxes or not np.array_equal(self._boxes[key].value, value, True):
            key = id(value) if key in self._boxes else key
            kind: Any = "constant" if self._room > 0 else "folded"
            self._boxes[key] = Box(self._names.unique(name, "c"), kind, value)
            self._room -= 1
            self._crowded.update([key] * (kind == "folded"))
        return Term(value, self._boxes[key].name), self._boxes[key]

    def _result(self, record: Record, plan: Plan, target: Tensor) -> None:
        parents = {position: node for position, node in record.edges if node in plan.needed}
        inputs = [self._input(x, parents.get(i)) for i, x in enumerate(record.inputs)]
        known_as = self._copies.get(record, record)
        name = self._names.of(known_as)
        if known_as is target._record:
            name = text.printable(given_name(target) or name or "out")
        box = Box(self._names.unique(name, "t"), "result", self._seen(known_as, record.out))
        box.op, box.arguments = record.op, [argument for argument, _ in inputs]
        values = [x._value if isinstance(x, Term) else x for x in box.arguments]
        if is_dropped(box.value) and not any(map(is_dropped, values)):
            with np.errstate(all="ignore"):
                box.value = record.op.forward(*values)
        box.formula = forward_formula(record.op, record.out, box.arguments)
        for _, source in inputs:
            if source is not None and source.kind != "folded":
                box.inputs.append(source)
        if self.folded and not self._hidden.isdisjoint(parents.values()):
            box.inputs.append(self.folded)
        self._boxes[record] = self._boxes[known_as] = box

    def _run(self, plan: Plan, target: Tensor, gradient: Any) -> None:
        boxes, sums = self._boxes, dict[Box, Contribution]()

        def watch(
            record: Record, position: int, upstream: Any, local: Any, contribution: Any
        ) -> None:
            if record not in boxes or boxes[record].kind != "result":
                return
            parent = dict(record.edges)[position]
            if parent in self._copies:
                return
            receiver, amount = boxes[parent], _settled(contribution, parent)
            last = sums.get(receiver)
            sums[receiver] = Contribution(
                boxes[record], position, receiver, upstream,
                amount if local is contribution else local, amount,
                before=last.total if last else None,
                total=_added(last.total, amount) if last else amount,
                ordinal=last.ordinal + 1 if last else 1,
            )  # fmt: skip
            self.contributions.append(sums[receiver])

        wanted = {node for node in boxes if node in plan.needed}
        seeds = passes.seeds_for([(target, nested.fitted_upstream(gradient, target))])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", NaNGradientWarning)
            found = guarded_sweep(plan._replace(sources=wanted), seeds, observer=watch, hooks=False)
        self.notes += [str(warning.message).partition("\n")[0] for warning in caught[:1]]
        for node, total in found.items():
            boxes[node].gradient = _settled(total, node)
        for record in plan.order:
            for _, parent in record.edges:
                if parent in wanted and parent not in self._copies:
                    boxes[parent].uses += 1
        if gradient is None and target.size != 1:
            self.notes.append(
                f"{self.target.name} is not a scalar: these are gradients of its sum."
            )
        self.boxes = [box for box in self.boxes if box.kind != "folded" or box is self.folded]

    def _remark(self, plan: Plan, adds_to_grad: bool) -> None:
        """Say where the picture is not what the learner would get by printing."""
        hooked, changed, summed = [], [], []
        for node in plan.needed:
            box = self._boxes.get(node)
            if node._hooks:
                hooked.append(box.name if box else self._names.of(node) or "a folded tensor")
                if box:
                    box.remarks.append("has a hook")
            if box is None or not isinstance(node, Tensor):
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
