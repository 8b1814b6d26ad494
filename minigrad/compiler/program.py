"""A recording as code, and one call of that code as a single op.

A pass that needs the ops one by one, for a picture, a hook, a NaN or a second derivative, unfolds
the call into the very records that eager code would have left.
"""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial, reduce
from operator import add, attrgetter
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import ref

import numpy as np

from minigrad.compiler.recording import Recording, Slot, Step
from minigrad.compiler.symbols import spelled
from minigrad.compiler.tracing import Traced
from minigrad.compiler.writing import STALE, Writer, needed
from minigrad.core.reverse import Plan
from minigrad.core.scope import scope
from minigrad.core.sparse import GATHER, Rows
from minigrad.core.tensor import Record, make
from minigrad.engine import storage
from minigrad.engine.creation import generator
from minigrad.errors.compiling import not_standalone
from minigrad.ops.op import MOST_OPERANDS, Op
from minigrad.ops.unread import LARGE, without_unread


def _function(name: str, parameters: Sequence[str], lines: Sequence[str]) -> str:
    body = [f"    {line}".rstrip() for line in lines]
    return "\n".join([f"def {name}({', '.join(parameters)}):", *body, ""])


def _nodes(parts: Sequence[Any]) -> list[Any]:
    return [part[0] for part in parts if type(part) is tuple]


def _rows(shape: tuple[int, ...], indices: list[Any], parts: list[Any]) -> Rows:
    return reduce(add, map(partial(Rows, shape), indices, parts))


def _gradients(found: dict[int, Any]) -> list[Any]:
    """The parts of a dict of gradients, in which a table's stays as its rows."""
    parts: list[Any] = ["{"]
    for i, g in found.items():
        sparse = ["Rows", *spelled((g.shape, g.indices, g.parts))] if type(g) is Rows else None
        parts += [f"{i}: ", *(sparse or spelled(g)), ", "]
    return [*parts, "}"]


class Source(str):
    """A module's text. In a notebook it shows as code."""

    supplied: list[str]  # what it needs but cannot define

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a file."""
        if self.supplied:
            raise not_standalone(self.supplied)
        Path(path).write_text(self, encoding="utf-8")

    def _repr_markdown_(self) -> str:
        return "".join([f"    {line}\n" for line in self.splitlines()])


class _Generator:
    """What `rng` is in the running code: minigrad's generator, whichever that is by now."""

    def __getattr__(self, name: str) -> Any:
        return getattr(generator(), name)


class Program:
    """The code for one recording, whose inputs have these names."""

    def __init__(self, recording: Recording, names: Sequence[str]) -> None:
        self.recording = recording
        with np.errstate(all="call", call=lambda *error: None):  # so that "ignore" stands out
            copy_context().run(self._write, names)
        whole, examples = recording.used(lookups=False), recording.examples
        large = [i for i, x in enumerate(examples) if x.nbytes > LARGE]
        self._seen = [i for i in large if i in whole]
        self._tables = [i for i in large if i not in whole]
        recording.examples = []

    def _write(self, names: Sequence[str]) -> None:
        recording, trace = self.recording, Traced(self.recording)
        results = [
            x.value.of(trace.values) if type(x.value) is Slot else x.value
            for x in recording.outputs
        ]
        written = [slot.of(trace.values) for _, slot in recording.writes]
        returned = spelled((tuple(results), tuple(written), tuple(trace.kept.values())))
        order = list(trace.nodes.values())
        forward = needed([*_nodes(returned), *trace.guards], order)
        done = {*forward, *trace.inputs}
        passes = {slot: (seed, _gradients(found)) for slot, (seed, found) in trace.passes.items()}
        backward = {slot: needed(_nodes(parts), order, done) for slot, (_, parts) in passes.items()}
        roots = [x for _, parts in passes.values() for x in _nodes(parts)]
        later = [x for nodes in backward.values() for x in nodes]
        saved = [
            x
            for x in dict.fromkeys([*roots, *[x for node in later for x in node.operands]])
            if x in done
        ]
        first = next(iter(backward.values()), [])
        dense = needed([g.node for g in trace.dense.values()], order, {*done, *first})
        for i, g in trace.dense.items():
            g.node.name = trace.inputs[i] if g.node.parts else g.node.name

        writer = self.writer = Writer([*forward, *later, *dense], [*_nodes(returned), *roots])
        writer.names |= {x: writer.unique(name) for x, name in zip(trace.inputs, names)}
        writer.names[trace.rng.node] = "rng"
        self.names = [writer.names[x] for x in trace.inputs]
        self.forward_lines = writer.lines(forward, {*_nodes(returned), *saved})
        state = [writer.names[x] for x in saved]
        end = f"return {writer.text(returned)}, ({''.join([f'{x}, ' for x in state])})"
        code = [_function("forward", self.names, [*self.forward_lines, end])]
        self.backward_lines, self.gradients = list[str](), {}
        self.value = writer.text(spelled(recording.rebuilt(results)))
        for slot, (seed, parts) in passes.items():
            upstream = writer.names[seed] = writer.unique(writer.name(seed))
            lines = writer.lines(backward[slot], set(_nodes(parts)))
            end = f"return {writer.text(parts)}"
            code.append(_function(f"backward_{slot}", [upstream, *state], [*lines, end]))
            if not self.backward_lines:
                start = f"{upstream} = np.ones_like({writer.text([(seed.name, 0)])})"
                last = writer.lines(dense, {g.node for g in trace.dense.values()})
                sparse = ["# A compiled call stops here, and keeps a table's gradient as its rows."]
                self.backward_lines = [start, *lines, *sparse * bool(last), *last]
                self.gradients = {i: writer.text(spelled(g)) for i, g in trace.dense.items()}

        namespace = {"np": np, "rng": _Generator(), "Rows": _rows, **writer.constants}
        exec(compile("\n".join(code), "<compiled>", "exec"), namespace)
        self._forward, self._kept = namespace["forward"], list(trace.kept)
        self._nbytes = sum([getattr(x.value, "nbytes", 0) for x in saved if x.parts])
        self._ops = {
            slot: _Call(self, slot, namespace[f"backward_{slot}"], sorted(found))
            for slot, (_, found) in trace.passes.items()
        }
        writer.forget()

    def source(self, arguments: Any, captured: list[int], recorded: list[int]) -> "Source":
        """The module. Each of the `arguments` has a name and, unless it is an input, its value."""
        names, parameters, fixed, inputs = iter(self.names), list[str](), [], list[int]()
        for name, plain in arguments:
            parameters.append(next(names) if plain is ... else self.writer.free(name, parameters))
            if plain is ...:
                inputs.append(len(inputs))
            else:
                fixed += [
                    f"if {parameters[-1]} != {self.writer.text(spelled(plain))}:",
                    f"    {STALE}",
                ]
        parameters += [self.names[i] for i in captured]
        wanted = [i for i in inputs + captured if i in recorded]
        gradients = [self.gradients.get(i, f"np.zeros_like({self.names[i]})") for i in wanted]
        backward = ["", "# Backward", *self.backward_lines] if self.backward_lines else []
        end = f"return {self.value}, ({', '.join(gradients)}{',' * (len(gradients) == 1)})"
        header, supplied = self.writer.header()
        header += ["rng = np.random.default_rng()"] * self.recording.draws
        body = [*fixed, "# Forward", *self.forward_lines, *backward, end]
        source = Source("\n".join([*header, "", "", _function("value_and_grad", parameters, body)]))
        source.supplied = supplied
        return source

    def run(self, inputs: list[Any], values: list[Any], tapes: Any) -> Any:
        """The function's result, or `NotImplemented` if these values do not suit the code."""
        recording = self.recording
        for i in self._seen:  # a record will hold it, so it must not be changed in place
            values[i] = getattr(inputs[i], "_value", values[i])
        state: Any = generator().bit_generator.state if recording.draws else None
        try:
            (results, written, kept), saved = self._forward(*values)
        except Exception:  # another branch, or a mistake, which eager code will put into words
            if state:
                generator().bit_generator.state = state
            return NotImplemented
        for i in self._tables:
            values[i] = without_unread(GATHER, [values[i]], None, LARGE)[0][0]

        made = []
        for (slot, kind, recorded, requires_grad, given), out in zip(recording.outputs, results):
            if kind is None or given is not None:
                made.append(out if given is None else inputs[given])
                continue
            made.append(tensor := make(kind, out))
            if recorded:
                tensor._record = record = Record()
                op = record.op = self._ops[slot.index]
                state = [saved, None, None, kept, list(map(ref, tapes))]
                record.inputs = (
                    (*values, state) if len(values) <= MOST_OPERANDS else _Many([*values, state])
                )
                record.edges = [(i, inputs[i]._record or inputs[i]) for i in op.reached]
                record.out, record.time, record.nbytes = out, tensor._born, self._nbytes
                record._requires_grad = tensor._requires_grad = requires_grad
                record.tapes, record.consumed = len(tapes), False
                record._hooks = record.retained = record.calls = None
                for tape in tapes:
                    tape._records[record] = None
                for follower in scope.get()[2]:
                    follower(op, inputs, tensor)
        for (i, _), new in zip(recording.writes, written):
            storage.replace(inputs[i], new)
        return made[0] if recording.structure is None else recording.rebuilt(made)


class _Many(list[Any]):
    """Inputs of which each rule is handed only the last, or the cost would be quadratic."""

    def __radd__(self, first: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*first, self[-1])


class _Call(Op):
    """The op for one result. A record's last input is the call's state, which the rules share."""

    def __init__(self, program: Program, slot: int, backward: Any, reached: list[int]) -> None:
        super().__init__("compiled", program._forward, builtin=False)
        self.recording, self.kept, self.slot, self.reached = (
            program.recording,
            program._kept,
            slot,
            reached,
        )
        self.rules = {position: self._rule(position, backward) for position in reached}

    @staticmethod
    def _rule(position: int, backward: Any) -> Callable[..., Any]:
        def rule(g: Any, *rest: Any) -> Any:
            state = rest[-1]  # the first rule of a pass does the work for all of them
            if state[1] is not g or position not in state[2]:
                state[1:3] = g, backward(g, *state[0])
            return state[2].pop(position)

        return rule

    def _records(self, call: Record) -> list[Record]:
        """The records of a call's ops, oldest first. The call's own record becomes the last."""
        *values, state = call.inputs
        kept = dict(zip(self.kept, state[3]))

        def evaluate(step: Step, args: Any) -> Any:
            if step.slot in kept or step.branch is not None:
                return kept.get(step.slot)
            return step.function.forward(*args)

        with np.errstate(all="ignore"):
            values, calls = self.recording.replay(values, evaluate)
        *inner, last = self.recording.records(self.slot, values, calls, call.edges)
        for n, record in enumerate(inner, 1):
            record.time = call.time - 1 + n / (len(inner) + 1)  # type: ignore[assignment]
            record.nbytes, record.tapes, record.consumed = (
                record.out.nbytes,
                call.tapes,
                call.consumed,
            )
        call.op, call.inputs, call.edges = last.op, last.inputs, last.edges
        return [*inner, call]

    @staticmethod
    def unfold(plan: Plan, calls: list[Record]) -> None:
        """Put the ops of these calls in their place, in the graph, in the plan and on tapes."""
        listings: dict[Any, list[Record]] = {}
        for call in calls:
            tapes = [tape for each in call.inputs[-1][4] if (tape := each()) is not None]
            records = call.op._records(call)  # type: ignore[attr-defined]
            for tape in [tape for tape in tapes if call in tape._records]:
                listings.setdefault(tape, []).extend(records)
            for record in records[:-1]:
                if any([parent in plan.needed for _, parent in record.edges]):
                    plan.needed.add(record)
                    plan.order.append(record)
        plan.order.sort(key=attrgetter("time"), reverse=True)
        for tape, records in listings.items():
            everything = sorted({*tape._records, *records}, key=attrgetter("time"))
            tape._records.clear()
            tape._records.update(dict.fromkeys(everything))
