"""From a recording to NumPy calls: its steps, and then the real reverse loop, run on symbols.

So there is no second table of derivatives. An op or a rule that branches on values is not written
out: it stays a call, which branches afresh each time.
"""

from functools import partial
from typing import Any

import numpy as np

from minigrad.compiler import loops, symbols
from minigrad.compiler.recording import Recording, Step, is_ours
from minigrad.compiler.symbols import Node, Symbol, call, change, concrete, emit, spelled
from minigrad.compiler.twins import lifted, on_symbols
from minigrad.core.reverse import Plan, fitted, sweep
from minigrad.core.sparse import GATHER, Rows
from minigrad.core.tensor import Record
from minigrad.ops.indexing import SCATTER, Scattered, may_repeat
from minigrad.ops.op import Op
from minigrad.ops.reductions import ADD_UP, SPREAD, SUM
from minigrad.ops.unread import LARGE

TINY = 64
"""On so few numbers the plainest spelling is used, whatever the quickest is."""


class Traced:
    """Every NumPy call of one recording, each of them once.

    Attributes:
        kept: By slot, the results that a replay could not compute again, such as random draws.
        passes: By a result's slot, its upstream gradient and the gradient of each input.
        dense: The first pass's gradients, with zeros in the rows that a sparse one leaves out.
    """

    def __init__(self, recording: Recording) -> None:
        symbols.tracing.set(self)
        self.nodes: dict[Any, Node] = {}
        self.guards: list[Node] = []
        self.may_guard: bool | None = None  # whether a branch may be checked. None between steps
        self.frames: dict[Any, None] = {}
        self.kept: dict[int, Symbol] = {}
        self.rng = Symbol(Node((), np.random.default_rng(0), []))
        self.inputs, self._recording = [Node((), x, []) for x in recording.examples], recording

        self._replayed = recording.replay(map(Symbol, self.inputs), self._step)
        ends = [x.value for x in recording.outputs], [*recording.writes.values()]
        self.results, self.written = recording.filled(ends, self._replayed[0])
        slots = [output.value.index for output in recording.outputs if output.recorded]
        self.passes = {slot: self._gradients(slot) for slot in slots}
        first = self.passes[slots[0]][1] if slots else {}
        self.dense = {i: g.to_dense() if type(g) is Rows else g for i, g in first.items()}
        for i, g in self.dense.items():
            g.node.name = self.inputs[i] if g.node.parts else g.node.name

    def guard(self, condition: Node) -> bool:
        """The example's answer. The code will check that later values give the same."""
        if not condition.constant:
            test = ["if not " if condition.value else "if ", (condition, symbols.ANY), ":"]
            self.guards.append(emit(test, lambda: True).node)
            self.guards[-1].shown, self.guards[-1].quiet = True, ""
        return bool(condition.value)

    def _attempt(self, function: Any, args: Any, op: Op | None = None, part: str = "") -> Any:
        """Write a function, or a `part` of an op, out if it can be. Otherwise write a call."""
        args, count = lifted(args), len(self.guards)
        outer, self.may_guard = self.may_guard, op is None
        try:
            if op is None or (is_ours(op) and op is not SCATTER):
                return lifted(on_symbols(function)(*args))
        except Exception:  # a real error comes again below
            del self.guards[count:]
        finally:
            self.may_guard = outer
        parts = [*spelled(op or function), part, *spelled(args)]
        return emit(parts, lambda: function(*concrete(args)))

    def forward(self, op: Op, *args: Any) -> Any:
        if op is SPREAD or (op is SCATTER and args[1].itemsize > 2):  # these write through views
            return (symbols.spread if op is SPREAD else _scatter)(*lifted(args))
        op = SUM if op is ADD_UP and args[0].size <= TINY else op
        return self._attempt(op.forward, args, op, ".forward")

    def _step(self, step: Step, args: Any) -> Any:
        function, is_op = step.function, isinstance(step.function, Op)
        with np.errstate(**step.ignored):
            out = self.forward(function, *args) if is_op else self._attempt(function, args)
        if step.branch is not None:
            if (self.guard(out.node) if type(out) is Symbol else out) != step.branch:
                raise symbols.Untraceable("it branches on a random number")
            return None
        if step.memo and not args[-1]:
            raise symbols.Untraceable(f"{function.name} cannot be written out")
        node, name = out.node, self._recording.names.get(step.slot)
        if is_op and not is_ours(function):  # the user's own op may vary in shape
            self.guard(emit([(node, symbols.ATOM), f".shape == {out.shape}"], lambda: True).node)
        if not is_op or function is GATHER or not is_ours(function):
            self.kept[step.slot] = out
        if node.parts and (name or not (node.shown and node.name)):
            node.name = name or getattr(function, "name" if is_op else "__name__", "")
            node.shown |= bool(name)
        self._name_locals()
        return out

    def _name_locals(self) -> None:
        """What an op or a rule works out on its way is called what its own source calls it."""
        for frame in [x for x in self.frames if x.f_globals.get("__package__") != __package__]:
            for name, x in frame.f_locals.items():
                for node in filter(None, [x.node, x.node.updates] if type(x) is Symbol else []):
                    node.name = node.name or name
        self.frames.clear()

    def _rule(self, op: Op, position: int, g: Symbol, out: Symbol, *inputs: Any) -> Any:
        if g.node.parts and type(g.node.name) is not Node:
            g.node.name = out.node
        part = self._attempt(op.rules[position], (g, out, *inputs), op, f".rules[{position}]")
        self._name_locals()
        return part

    def _gradients(self, slot: int) -> tuple[Node, dict[int, Any]]:
        parents = {i: Record() for i in range(len(self.inputs))}
        for parent in parents.values():
            parent._hooks = None
        records = self._recording.records(slot, self._replayed, parents)
        seed = Node((), np.ones_like(records[-1].out.node.value)[()], [], name=records[-1].out.node)
        batches = loops.take_out(records, set(parents.values()))

        def read(record: Record) -> Any:
            rules = {i: partial(self._rule, record.op, i) for i, _ in record.edges}
            return rules, record.out, lifted(record.inputs)

        def observe(record: Record, position: int, upstream: Any, local: Any, part: Any) -> None:
            if local.shape != part.shape:
                part.node.note = f"undo the broadcast to {local.shape}"

        everything: set[Any] = {*records, *parents.values()}
        plan = Plan(records[::-1], everything, everything)
        found = sweep(plan, {records[-1]: Symbol(seed)}, read, observe)
        for (op, position, parent, *_), uses in batches.items():
            args = loops.stacked(uses, found)
            part = fitted(self._rule(op, position, *args), args[position + 2], op)
            part.node.note = f"the sum over {len(uses)} uses, all at once"
            found[parent] = found[parent] + part if parent in found else part
        reached = {i: found[parent] for i, parent in parents.items() if parent in found}
        return seed, {i: g.to_dense() if type(g) is Scattered else g for i, g in reached.items()}


def _scatter(layout: Any, *parts: Any) -> Any:
    total = call(np, "zeros", layout[0], parts[0].dtype)
    for index, part in zip(layout[1], parts):
        if (value := total.node.value).nbytes <= LARGE:  # or a table's would take up memory
            np.add.at(value, concrete(index), concrete(part))
        if may_repeat(concrete(index)):
            places, flat = index[0] if len(index) == 1 else index, ""
            if len(index) == 1 and part.size > TINY:  # it is many times quicker on one flat axis
                places, part, flat = places.ravel(), part.ravel(), ".ravel()"
                if (width := value[0].size) > 1:
                    places = (places[:, None].astype(int) * width + np.arange(width)).ravel()
            after = [flat, ", ", *spelled(places), ", ", *spelled(part), ")"]
            total = change(total, value, ["np.add.at("], after)
            total.node.note = "rows may repeat, and each use adds up"
        else:
            total = change(total, value, [], [*symbols.indexed(index), " += ", *spelled(part)])
    return total
