"""What each step of a replay says: its title, its lines of working, and what it calls out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.values import read_only
from minigrad.ops.indexing import may_repeat
from minigrad.viz import text
from minigrad.viz.formulas import Formula, is_negative, rule_formula
from minigrad.viz.graph import Box, Contribution, Moment
from minigrad.viz.terms import Term
from minigrad.viz.trace import Trace


class Numbers(NamedTuple):
    """A value in a line of working."""

    value: Any
    is_gradient: bool = True


Line = tuple[str, Sequence[str | Numbers]]
"""A label, and the text and numbers that follow it."""


@dataclass(repr=False, eq=False)
class Slide(text.Printed):
    """One screen of a replay."""

    phase: str  # "forward" or "backward"
    title: str
    lines: list[Line]
    moment: Moment
    notes: list[str] = field(default_factory=list)

    def blocks(self) -> list[tuple[str, list[str]]]:
        """Each label, with its working as plain text."""
        return [(label, text.beside(list(map(_as_block, pieces)))) for label, pieces in self.lines]

    def __str__(self) -> str:
        width = max(len(label) for label, _ in self.lines) + 2
        working = [text.beside([[label.ljust(width)], block]) for label, block in self.blocks()]
        body = [line for lines in working for line in lines] + [f"* {note}" for note in self.notes]
        return "\n    ".join([self.title, *body])


def _as_block(piece: str | Numbers) -> list[str]:
    return [piece] if isinstance(piece, str) else text.bracketed(piece.value)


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
        moment = Moment(turn.clock, giver, receiver)
        assert giver.op is not None
        upstream, out = Term(turn.upstream, trace.slope(giver)), Term(giver.value, giver.name)
        rule = rule_formula(giver.op, turn.position, upstream, out, giver.arguments)
        self.op, self.output, self.input = giver.op.name, giver.name, receiver.name
        self.upstream, self.formula = read_only(turn.upstream), str(rule)
        self.symbols = {symbol.name: read_only(symbol._value) for symbol in rule.symbols}
        self.contribution, self.total = read_only(turn.amount), read_only(turn.total)

        stretched = _stretched(turn.local.shape, turn.amount.shape)
        running: list[str | Numbers] = [f"{trace.slope(receiver)} = ", Numbers(turn.total)]
        if turn.before is not None:
            plus, equals = (" + (", ") = ") if is_negative(turn.amount) else (" + ", " = ")
            running[1:1] = [Numbers(turn.before), plus, Numbers(turn.amount), equals]
        lines: list[Line] = [
            ("upstream", [f"{upstream.name} = ", Numbers(turn.upstream)]),
            ("local rule", [self.formula]),
            ("with numbers", _with_numbers(rule, upstream)),
            ("contribution", [Numbers(turn.amount)]),
            ("running sum", running),
        ]
        if stretched:
            summed: list[str | Numbers] = [
                f"{stretched} of ",
                Numbers(turn.local),
                " = ",
                Numbers(turn.amount),
            ]
            lines[3] = "contribution", summed
        title = f"{giver.name} = {giver.formula}: back to {receiver.name}"
        super().__init__("backward", title, lines, moment, list(_notes(turn, rule)))


def _with_numbers(formula: Formula, upstream: Term | None = None) -> list[str | Numbers]:
    return [
        piece if isinstance(piece, str) else Numbers(np.asanyarray(piece._value), piece is upstream)
        for piece in formula.pieces(numbers=True)
    ]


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
    if repeats := _repeats(turn.giver):
        yield f"Repeated {repeats}. The gradients of the repeats add."
    if isinstance(turn.amount, IndexedSlices):
        yield "Sparse: only the rows that were looked up are stored. The others are zero."
    elif (
        rule.comes_to is not None and (np.isfinite(turn.local) & ~np.isfinite(rule.comes_to)).any()
    ):
        yield "An element that where did not select contributes 0, whatever the rule gives there."


def _repeats(box: Box) -> str:
    """Which places a lookup read more than once."""
    if box.op is None or box.op.name not in ("gather", "index"):
        return ""
    table, index = box.arguments[:2]
    if not may_repeat(index):
        return ""
    if len(index) == 1:
        noun, places = "row", index[0] % max(len(table), 1)
    else:
        noun, places = "element", np.arange(table.size).reshape(table.shape)[index]
    found, counts = np.unique(places, return_counts=True)
    repeated = [
        f"{noun} {place if noun == 'row' else list(map(int, np.unravel_index(place, table.shape)))}"
        f" was read {count} times"
        for place, count in zip(found[counts > 1][:4], counts[counts > 1])
    ]
    more = int((counts > 1).sum()) - len(repeated)
    tail = f", and so were {more:,} more" if more else ""
    return f"{noun}s: {', '.join(repeated)}{tail}" if repeated else ""


def slides(trace: Trace) -> Iterator[Slide]:
    """The forward pass op by op, the seed, each contribution, and the gradients at the end."""
    results = [box for box in trace.boxes if box.formula and box in trace.stepped]
    for box in results:
        assert box.formula is not None
        lines: list[Line] = [
            ("with numbers", _with_numbers(box.formula)),
            ("value", [f"{box.name} = ", Numbers(box.value, False)]),
        ]
        yield Slide("forward", f"{box.name} = {box.formula}", lines, Moment(-1, box))

    target = trace.target
    seed: Line = "seed", [f"{trace.slope(target)} = ", Numbers(target.gradient)]
    yield Slide("backward", f"Start from {target.name}", [seed], Moment(0, target))
    yield from (Step(trace, turn) for turn in trace.contributions)

    leaves = [box for box in trace.boxes if box.kind == "leaf" and box.gradient is not None]
    ends: list[Line] = [
        ("gradient", [f"{trace.slope(box)} = ", Numbers(box.gradient)]) for box in leaves[:6]
    ]
    notes = [f"The graph shows the other {len(leaves) - 6:,}."] * (len(leaves) > 6)
    yield Slide(
        "backward", "Done: every leaf has its gradient", ends or [seed], Moment(math.inf), notes
    )
