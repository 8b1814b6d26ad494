"""What each step of a replay says: its title, its lines of working, and what it calls out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from minigrad.core.sparse import GATHER
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.values import read_only
from minigrad.ops.indexing import GETITEM, may_repeat
from minigrad.viz import text
from minigrad.viz.formulas import Formula, is_negative, rule_formula
from minigrad.viz.graph import Contribution, Moment
from minigrad.viz.terms import Term
from minigrad.viz.trace import Trace

Line = tuple[str, list[Any]]
"""A label, and its working: text, a `Term` for each value, and each gradient as it is."""


@dataclass(repr=False, eq=False)
class Slide:
    """One screen of a replay."""

    phase: str  # "forward" or "backward"
    title: str
    lines: list[Line]
    moment: Moment
    notes: list[str] = field(default_factory=list)

    def blocks(self) -> list[tuple[str, list[str]]]:
        """Each label, with its working as plain text."""
        return [(label, text.beside(list(map(_as_block, pieces)))) for label, pieces in self.lines]

    def __repr__(self) -> str:
        width = max(len(label) for label, _ in self.lines) + 2
        working = [text.beside([[label.ljust(width)], block]) for label, block in self.blocks()]
        body = [line for lines in working for line in lines] + [f"* {note}" for note in self.notes]
        return "\n    ".join([self.title, *body])


def _as_block(piece: Any) -> list[str]:
    return [piece] if isinstance(piece, str) else text.bracketed(numbers_of(piece))


def numbers_of(piece: Any) -> Any:
    return np.asanyarray(piece._value) if isinstance(piece, Term) else piece


class Step(Slide):
    """One contribution, from an op to one of its inputs.

    Attributes:
        op: The op's name.
        output, input: The names of the op's result and of the input that gets the contribution.
        upstream: The gradient of the op's result.
        formula: The local rule, with the learner's names.
        symbols: The value of each name in the formula.
        contribution: What the rule gave, with any broadcast undone.
        total: The input's running sum, with this contribution in it.
        notes: What is called out: fan-out, undoing a broadcast, repeated rows.
    """

    def __init__(self, trace: Trace, turn: Contribution) -> None:
        giver, receiver = turn.giver, turn.receiver
        assert giver.op is not None
        upstream, out = Term(giver.gradient, trace.slope(giver)), Term(giver.value, giver.name)
        rule = rule_formula(giver.op, turn.position, [upstream, out, *giver.arguments])
        self.op, self.output, self.input = giver.op.name, giver.name, receiver.name
        self.upstream, self.formula = read_only(giver.gradient), str(rule)
        self.symbols = {symbol.name: read_only(symbol._value) for symbol in rule.symbols}
        self.contribution, self.total = read_only(turn.amount), read_only(receiver.sums[turn.clock])

        stretched = _stretched(turn.local.shape, turn.amount.shape)
        undoing = [f"{stretched} of ", turn.local, " = "] if stretched else []
        plus, equals = (" + (", ") = ") if is_negative(turn.amount) else (" + ", " = ")
        adding = [] if turn.before is None else [turn.before, plus, turn.amount, equals]
        lines: list[Line] = [
            ("upstream", [f"{upstream.name} = ", self.upstream]),
            ("local rule", [self.formula]),
            ("with numbers", [self.upstream if x is upstream else x for x in rule.pieces(True)]),
            ("contribution", [*undoing, turn.amount]),
            ("running sum", [f"{trace.slope(receiver)} = ", *adding, self.total]),
        ]
        title, notes = f"{giver.title}: back to {receiver.name}", list(_notes(turn, rule))
        super().__init__("backward", title, lines, Moment(turn.clock, giver, receiver), notes)


def _stretched(given: tuple[int, ...], wanted: tuple[int, ...]) -> str:
    """The sum that undoes a broadcast, in words, or nothing if there was none."""
    aligned = (0,) * (len(given) - len(wanted)) + wanted
    axes = [axis for axis, (a, b) in enumerate(zip(given, aligned)) if a != b]
    if len(given) < len(wanted) or math.prod(given) == math.prod(wanted):  # it has just one copy
        return ""
    return f"sum over {'axis' if len(axes) == 1 else 'axes'} {', '.join(map(str, axes))}"


def _notes(turn: Contribution, rule: Formula) -> Iterator[str]:
    if rule.note:
        yield rule.note
    name, uses = turn.receiver.name, turn.receiver.uses
    if uses > 1:
        state = "so the sum is complete" if turn.ordinal == uses else "so more is to come"
        yield (
            f"Fan-out: {name} was used {uses:,} times, and its contributions add. "
            f"This is {turn.ordinal} of {uses:,}, {state}."
        )
    if _stretched(turn.local.shape, turn.amount.shape):
        yield (
            f"Undoing a broadcast: {name} was stretched from shape {turn.amount.shape} to "
            f"{turn.local.shape}, so the gradients of its copies add."
        )
    if turn.giver.op in (GATHER, GETITEM) and may_repeat(turn.giver.arguments[1]):
        yield from _repeats(*turn.giver.arguments[:2])
    if isinstance(turn.amount, IndexedSlices):
        yield "Sparse: only the rows that were looked up are stored. The others are zero."
    elif (lost := ~np.isfinite(rule.comes_to)).any() and (np.isfinite(turn.local) & lost).any():
        yield "An element that where did not select contributes 0, whatever the rule gives there."


def _repeats(table: Term, index: tuple[Any, ...]) -> Iterator[str]:
    """Which places a lookup read more than once, if any."""
    if len(index) == 1:
        noun, read = "row", index[0] % max(len(table), 1)
    else:
        noun, read = "element", np.arange(table.size).reshape(table.shape)[index]
    places, counts = np.unique(read, return_counts=True)
    places = places if noun == "row" else np.transpose(np.unravel_index(places, table.shape))
    repeated = [f"{noun} {x} was read {n} times" for x, n in zip(places.tolist(), counts) if n > 1]
    if repeated:
        yield f"Repeated {noun}s: {text.listed(repeated, 4)}. The gradients of the repeats add."


def slides(trace: Trace) -> Iterator[Slide]:
    """The forward pass op by op, the seed, each contribution, and the gradients at the end."""
    for box in trace.boxes:
        if box.formula and box in trace.stepped:
            value: Line = "value", [f"{box.name} = ", Term(box.value)]
            working = "with numbers", box.formula.pieces(numbers=True)
            yield Slide("forward", box.title, [working, value], Moment(-1, box))

    target = trace.target
    seed: list[Line] = [("seed", [f"{trace.slope(target)} = ", target.gradient])]
    yield Slide("backward", f"Start from {target.name}", seed, Moment(0, target))
    yield from (Step(trace, turn) for turn in trace.contributions)

    leaves = [box for box in trace.boxes if box.kind == "leaf" and box.gradient is not None]
    ends = [("gradient", [f"{trace.slope(box)} = ", box.gradient]) for box in leaves[:6]] or seed
    notes = [f"The graph shows the other {len(leaves) - 6:,}."] * (len(leaves) > 6)
    yield Slide("backward", "Done: every leaf has its gradient", ends, Moment(math.inf), notes)
