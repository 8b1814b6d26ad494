"""From a recording to NumPy calls: its steps, and then the real reverse loop, run on symbols.

So there is no second table of derivatives. An op or a rule that branches on values is not written
out: it stays a call, which branches afresh each time.
"""

import sys
from collections import defaultdict
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from minigrad.compiler import symbols
from minigrad.compiler.recording import Recording, Step, is_ours
from minigrad.compiler.symbols import Node, Symbol, call, change, concrete, emit, spelled
from minigrad.core.reverse import Plan, fitted, sweep
from minigrad.core.sparse import GATHER, Rows
from minigrad.core.tensor import Record
from minigrad.engine import storage
from minigrad.engine.creation import generator
from minigrad.ops.indexing import SCATTER, Scattered, may_repeat
from minigrad.ops.neural import LINEAR
from minigrad.ops.op import Op
from minigrad.ops.products import MATMUL
from minigrad.ops.reductions import ADD_UP, SPREAD, SUM

TINY, SMALL, MANY = 64, 4096, 8
"""A tiny sum gets its plainest spelling. Many uses of a weight on small values share one rule."""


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

    def _attempt(
        self, function: Any, args: Any, called: Any, ours: bool, guards: bool = False
    ) -> Any:
        """Write `function` out if it can be, and otherwise write a call of it."""
        args, outer, self.may_guard, count = _lifted(args), self.may_guard, guards, len(self.guards)
        try:
            if ours:
                return _lifted(_on_symbols(function)(*args))
        except Exception:  # a real error comes again below
            del self.guards[count:]
        finally:
            self.may_guard = outer
        return emit([*called(), *spelled(args)], lambda: function(*concrete(args)))

    def forward(self, op: Op, *args: Any) -> Any:
        if op is SPREAD or (op is SCATTER and args[1].itemsize > 2):  # these write through views
            return (symbols.spread if op is SPREAD else _scatter)(*_lifted(args))
        op = SUM if op is ADD_UP and args[0].size <= TINY else op
        return self._attempt(
            op.forward, args, lambda: [*spelled(op), ".forward"], is_ours(op) and op is not SCATTER
        )

    def _step(self, step: Step, args: Any) -> Any:
        function, is_op = step.function, isinstance(step.function, Op)
        with np.errstate(**step.ignored):
            out = (
                self.forward(function, *args)
                if is_op
                else self._attempt(function, args, lambda: spelled(function), True, guards=True)
            )
        if step.branch is not None:
            if (self.guard(out.node) if type(out) is Symbol else out) != step.branch:
                raise symbols.Untraceable("it branches on a random number")
            return None
        if step.memo and not args[-1]:
            raise symbols.Untraceable(f"{function.name} cannot be written out")
        if is_op and not is_ours(function):  # the user's own op may vary in shape
            self.guard(
                emit([(out.node, symbols.ATOM), f".shape == {out.shape}"], lambda: True).node
            )
        if not is_op or function is GATHER or not is_ours(function):
            self.kept[step.slot] = out
        name, node = self._recording.names.get(step.slot), out.node
        if node.parts and (name or not (node.shown and node.name)):
            node.name, node.shown = (
                name or getattr(function, "name" if is_op else "__name__", ""),
                node.shown or bool(name),
            )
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
        called = lambda: [*spelled(op), f".rules[{position}]"]  # noqa: E731
        part = self._attempt(op.rules[position], (g, out, *inputs), called, is_ours(op))
        self._name_locals()
        return part

    def _gradients(self, slot: int) -> tuple[Node, dict[int, Any]]:
        parents = {i: Record() for i in range(len(self.inputs))}
        for parent in parents.values():
            parent._hooks = None
        records = self._recording.records(slot, self._replayed, parents)
        seed = Node((), np.ones_like(records[-1].out.node.value)[()], [], name=records[-1].out.node)
        batches = _take_batches(records, set(parents.values()))

        def read(record: Record) -> Any:
            rules = {i: partial(self._rule, record.op, i) for i, _ in record.edges}
            return rules, record.out, _lifted(record.inputs)

        def observe(record: Record, position: int, upstream: Any, local: Any, part: Any) -> None:
            if local.shape != part.shape:
                part.node.note = f"undo the broadcast to {local.shape}"

        everything: set[Any] = {*records, *parents.values()}
        found = sweep(
            Plan(records[::-1], everything, everything), {records[-1]: Symbol(seed)}, read, observe
        )
        for (op, position, parent, _), uses in batches.items():
            columns = zip(*[(found[x], x.out, *_lifted(x.inputs)) for x in uses])
            always = 2 if op.elementwise else 3  # the upstream, the output, and a product's rows
            args = [
                x[0] if i >= always and _is_fixed(x) else _stacked(x) for i, x in enumerate(columns)
            ]
            part = fitted(self._rule(op, position, *args), args[position + 2], op)
            part.node.note = f"the sum over {len(uses)} uses, all at once"
            found[parent] = found[parent] + part if parent in found else part
        reached = {i: found[parent] for i, parent in parents.items() if parent in found}
        return seed, {i: g.to_dense() if type(g) is Scattered else g for i, g in reached.items()}


def _take_batches(records: list[Record], inputs: set[Record]) -> dict[Any, list[Record]]:
    """Take out the edges by which a loop uses one weight in one way, over and over.

    Stacked, those uses are one op on a batch, to which the weight was broadcast.
    """
    groups = defaultdict(list)
    for record in records:
        op, out = record.op, record.out
        for position, parent in record.edges:
            product = op in (MATMUL, LINEAR) and position and record.inputs[1].ndim == 2 <= out.ndim
            if parent in inputs and out.ndim and out.size <= SMALL and (op.elementwise or product):
                # Only an operand with all of the axes can gain one in front.
                forms = [
                    (x.shape, x.dtype)
                    if type(x) is Symbol
                    and i != position
                    and x.ndim == out.ndim
                    and not (product and i)
                    else id(getattr(x, "node", x))
                    for i, x in enumerate(_lifted(record.inputs))
                ]
                groups[op, position, parent, (out.shape, *forms)].append(record)
    batches = {
        key: uses
        for key, uses in groups.items()
        if len(uses) >= MANY and key[0].operands == len(uses[0].inputs)
    }
    for (_, position, _, _), uses in batches.items():
        for record in uses:
            record.edges = [edge for edge in record.edges if edge[0] != position]
    return batches


def _is_fixed(column: Any) -> bool:
    return len({id(getattr(x, "node", x)) for x in column}) == 1


def _stacked(column: Any) -> Any:
    return call(np, "concatenate", list(column)).reshape(len(column), *column[0].shape)


def _scatter(layout: Any, *parts: Any) -> Any:
    total = call(np, "zeros", layout[0], parts[0].dtype)
    for index, part in zip(layout[1], parts):
        np.add.at(value := total.node.value, concrete(index), concrete(part))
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


def _lifted(thing: Any) -> Any:
    """`thing`, with constant symbols for its arrays. A list stays itself, as it may be a memo."""
    if type(thing) is tuple:
        return tuple(map(_lifted, thing))
    return symbols.constant(thing) if isinstance(thing, np.ndarray) else thing


class _NumPy:
    """`np`, except that the functions which NumPy does not hand to their operands come to us."""

    def __getattr__(self, name: str) -> Any:
        ours = name in ("array", "asarray", "empty", "zeros")
        return partial(call, np, name) if ours else getattr(np, name)


_modules: dict[str, dict[str, Any]] = {}


def _on_symbols(thing: Any) -> Any:
    """One of minigrad's functions, or anything that they name, as code on symbols must see it.

    There `type(x)` is the type of the example, so that the code takes its usual, quickest way.
    """
    if isinstance(thing, partial):
        return partial(_on_symbols(thing.func), *thing.args, **thing.keywords)
    if isinstance(thing, Op):
        op: Any = partial(Symbol._apply, thing)
        op.forward = op
        return op
    if hasattr(type(thing), "cache_info"):
        return lambda *args: _lifted(thing(*args))
    if thing is np or thing is np.array or thing is np.asarray:
        return _NumPy() if thing is np else getattr(_NumPy(), thing.__name__)
    if thing is generator:
        return lambda: symbols.tracing.get().rng
    home = thing.__globals__["__name__"] if type(thing) is FunctionType else ""
    if not home.startswith(("minigrad.ops", "minigrad.nn", "minigrad.engine")) or thing.__closure__:
        return thing
    with storage.lock:
        if home not in _modules:
            names = _modules[home] = {
                "type": lambda x: type(x.node.value if type(x) is Symbol else x)
            }
            names.update({name: _on_symbols(x) for name, x in vars(sys.modules[home]).items()})
    twin = FunctionType(thing.__code__, _modules[home], None, thing.__defaults__)
    twin.__kwdefaults__ = thing.__kwdefaults__
    return twin
