"""From a recording to NumPy calls: its steps, and then the real reverse loop, run on symbols."""

from functools import partial
from typing import Any

import numpy as np

from minigrad.compiler import symbols
from minigrad.compiler.recording import Recording, Step
from minigrad.compiler.symbols import Node, Symbol, spelled
from minigrad.core.reverse import Plan, sweep
from minigrad.core.sparse import GATHER, Rows
from minigrad.core.tensor import Record
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Op


class Traced(symbols.Trace):
    """Every NumPy call of one recording.

    Attributes:
        values: The symbol in each slot.
        kept: By slot, the results that a replay could not compute again, such as random draws.
        passes: By a result's slot, its upstream gradient and the gradient of each input.
        dense: The first pass's gradients, with zeros in the rows that a sparse one leaves out.
    """

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        symbols.tracing.set(self)
        self._recording = recording
        self.kept: dict[int, Symbol] = {}
        self.inputs = [Node((), x) for x in recording.examples]
        self.values, self._calls = recording.replay(map(Symbol, self.inputs), self._step)
        slots = [output.value.index for output in recording.outputs if output.recorded]
        self.passes = {slot: self._gradients(slot) for slot in slots}
        first = self.passes[slots[0]][1] if slots else {}
        self.dense = {i: g.to_dense() if type(g) is Rows else g for i, g in first.items()}

    def _step(self, step: Step, args: Any) -> Any:
        function, is_op = step.function, isinstance(step.function, Op)
        if is_op:
            out = symbols.forward(function, *args)
        else:
            out = symbols.attempt(function, args, spelled(function), function, may_guard=True)
        if step.branch is not None:
            if (self.guard(out.node) if type(out) is Symbol else out) != step.branch:
                raise symbols.Untraceable("it branches on a random number")
            return None
        if step.memo and not args[-1]:
            raise symbols.Untraceable(f"{function.name} cannot be written out")
        if is_op and not symbols.is_ours(function):  # the user's own op may vary in shape
            same = [(out.node, symbols.ATOM), f".shape == {out.shape}"]
            self.guard(symbols.emit(same, lambda: True).node)
        if not is_op or function is GATHER or not symbols.is_ours(function):
            self.kept[step.slot] = out
        if out.node.parts:
            name = self._recording.names.get(step.slot)
            known_as = function.name if is_op else getattr(function, "__name__", "")
            out.node.name = name or (out.node.shown and out.node.name) or known_as
            out.node.shown |= bool(name)
        self._name_locals()
        return out

    def _name_locals(self) -> None:
        """What an op or a rule works out on its way is called what its own source calls it."""
        for frame in self.frames:
            for name, x in frame.f_locals.items():
                if type(x) is Symbol and not x.node.name:
                    x.node.name = name
        self.frames.clear()

    def _rule(self, record: Record, position: int, g: Symbol, *args: Any) -> Any:
        op, rule = record.op, record.op.rules[position]
        if g.node.parts and type(g.node.name) is not Node:
            g.node.name = record.out.node
        called = [*spelled(op), f".rules[{position}]"]
        self.frames.clear()
        part = symbols.attempt(rule if symbols.is_ours(op) else None, (g, *args), called, rule)
        self._name_locals()
        return part

    def _gradients(self, slot: int) -> tuple[Node, dict[int, Any]]:
        parents = {i: Record() for i in range(len(self.inputs))}
        for parent in parents.values():
            parent._hooks = None
        records = self._recording.records(slot, self.values, self._calls, parents)
        seed = Node((), np.ones_like(records[-1].out.node.value)[()], name=records[-1].out.node)
        plan = Plan(records[::-1], {*records, *parents.values()}, set(parents.values()))

        def read(record: Record) -> Any:
            rules = {i: partial(self._rule, record, i) for i, _ in record.edges}
            return rules, record.out, symbols.lifted(record.inputs)

        def observe(record: Record, position: int, upstream: Any, local: Any, part: Any) -> None:
            if local.shape != part.shape:
                part.node.note = f"undo the broadcast to {local.shape}"

        found, gradients = sweep(plan, {records[-1]: Symbol(seed)}, read, observe), {}
        for i, g in [(i, found[parent]) for i, parent in parents.items() if parent in found]:
            gradients[i] = g.to_dense() if type(g) is Scattered else g
        return seed, gradients
