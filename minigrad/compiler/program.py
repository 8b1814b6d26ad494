"""One call of a recording's code, as a single op.

A pass that needs the ops one by one, for a picture, a hook, a NaN or a second derivative, unfolds
the call into the very records that eager code would have left.
"""

from functools import cached_property, partial
from operator import attrgetter
from typing import Any
from weakref import ref

import numpy as np

from minigrad.compiler.recording import Recording, Step
from minigrad.compiler.snapshot import Snapshot
from minigrad.compiler.source import Code, Source
from minigrad.core.reverse import Plan
from minigrad.core.scope import scope
from minigrad.core.sparse import GATHER
from minigrad.core.tensor import Record, make
from minigrad.engine import storage
from minigrad.engine.creation import generator
from minigrad.errors import compiling as reasons
from minigrad.ops.op import MOST_OPERANDS, Op
from minigrad.ops.unread import LARGE, without_unread


class Program:
    """A recording, the case that it holds for, and once it is needed, its code."""

    arguments: list[tuple[str, Any]]  # each one's name, and its value unless it is an input

    def __init__(self, recording: Recording, key: list[Any], snapshot: Snapshot) -> None:
        self.recording, self.key, self._snapshot = recording, key, snapshot
        self.forward: Any = None
        self.calls, self.next_check = 1, 2

    def facts(self) -> list[tuple[str, Any]]:
        """The case, in words."""
        tensors = zip(self.recording.paths, [reasons.tensor_fact(*x[:5]) for x in self.key[2:]])
        return [*self.key[0], *tensors, ("which tensors are the same", self.key[1])]

    def differentiated(self) -> list[int]:
        return [i for i, fact in enumerate(self.key[2:]) if fact[4]]

    def write(self) -> bool:
        """Write the code, if that can be done."""
        if not (recording := self.recording).reason:
            examples = dict(enumerate(recording.examples))
            try:
                self._code = code = Code(recording)
            except Exception as error:  # eager code either works, or says what is wrong
                recording.reason = reasons.failed(error)
                return False
            whole = recording.used(lookups=False)
            large = {i for i, x in examples.items() if x.nbytes > LARGE}
            followed = {i for i, fact in enumerate(self.key[2:]) if fact[5]}
            self._held = (large | followed) & whole
            shapes = without_unread(GATHER, [*examples.values()], None, LARGE)[0]
            self._tables = [(i, shapes[i]) for i in large - whole]
            self._ops = {slot: _Call(recording, code, slot) for slot in code.backward}
            self.forward = code.forward
        return not recording.reason

    @cached_property
    def source(self) -> Source:
        """Of the captured tensors it takes those that are used: parameters first, oldest first."""
        tensors = self._snapshot.tensors
        used, first = self.recording.used(), len(self.recording.paths) - len(tensors)
        captured = [(i, x) for i, x in enumerate(tensors, first) if i in used]
        captured.sort(key=lambda pair: (not pair[1]._is_source, pair[1]._born))
        return self._code.module(self.arguments, dict(captured), self.differentiated())

    def run(self, inputs: list[Any], values: list[Any]) -> Any:
        """The function's result, or `NotImplemented` if these values do not suit the code."""
        recording, (_, tapes, followers) = self.recording, scope.get()
        for i in self._held:  # once read it never changes, unless `torch.from_numpy` shares it
            x = inputs[i]
            values[i] = x._value.copy("K") if x._followers and not x._stays_leaf else x._value
        draws = generator().bit_generator.state if recording.draws else None
        try:
            (results, written, kept), saved = self.forward(*values)
        except Exception:  # another branch, or a mistake, which eager code will put into words
            if draws:
                generator().bit_generator.state = draws
            return NotImplemented
        for i, shape in self._tables:  # which can be updated in place only if nothing holds them
            values[i] = shape

        made = []
        for (slot, kind, recorded, requires_grad, given), out in zip(recording.outputs, results):
            made.append(inputs[given] if given is not None else make(kind, out) if kind else out)
            if recorded:
                made[-1]._record = record = Record()
                op = record.op = self._ops[slot.index]
                state = [saved, None, None, kept, tapes and [*map(ref, tapes)]]
                record.inputs = (tuple if len(values) < MOST_OPERANDS else _Many)([*values, state])
                record.edges = [(i, inputs[i]._record or inputs[i]) for i in op.rules]
                record.out, record.time, record.nbytes = out, made[-1]._born, self._code.nbytes
                record._requires_grad = made[-1]._requires_grad = requires_grad
                record.tapes, record.consumed = len(tapes), False
                record._hooks = record.retained = record.calls = None
                for tape in tapes:
                    tape._records[record] = None
                for follower in followers:
                    follower(op, inputs, made[-1])
        for i, new in zip(recording.writes, written):
            storage.replace(inputs[i], new)
        return made[0] if recording.structure is None else recording.rebuilt(made)


class _Many(list[Any]):
    """Inputs of which each rule is handed only the last, or the cost would be quadratic."""

    def __radd__(self, first: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*first, self[-1])


def _rule(backward: Any, position: int, g: Any, *rest: Any) -> Any:
    """The first rule of a pass does the work for all of them, and leaves it in the call's state."""
    state = rest[-1]
    if state[1] is not g or position not in state[2]:
        state[1:3] = g, backward(g, *state[0])
    return state[2].pop(position)


class _Call(Op):
    """The op for one of the function's results. A record's last input is the call's state."""

    def __init__(self, recording: Recording, code: Code, slot: int) -> None:
        super().__init__("compiled", code.forward, builtin=False)
        self._recording, self._kept, self._slot = recording, code.kept, slot
        backward, reached = code.backward[slot]
        self.rules = {position: partial(_rule, backward, position) for position in reached}

    @np.errstate(all="ignore")
    def _open(self, call: Any) -> list[Record]:
        """The records of a call's ops, but for the last, which the call's own record becomes."""
        kept = dict(zip(self._kept, call.inputs[-1][3]))

        def evaluate(step: Step, args: Any) -> Any:
            again = isinstance(step.function, Op) and step.slot not in kept
            return step.function.forward(*args) if again else kept.get(step.slot)

        replayed = self._recording.replay(call.inputs[:-1], evaluate)
        *inner, last = self._recording.records(self._slot, replayed, dict(call.edges))

        def moved(time: int) -> Any:
            """From the recording's clock to within the one tick that this call took."""
            return call.time - (last.time - time) / (last.time - self._recording._start)

        def layers(calls: Any, outer: Any = None) -> Any:
            if outer:
                return *outer[:2], layers(calls, outer[2])
            return calls and (calls[0], moved(calls[1]), layers(calls[2]))

        call.calls = layers(last.calls, call.calls)
        for record in inner:
            record.time, record.calls = moved(record.time), layers(record.calls)
            record.nbytes = record.out.nbytes
            record.tapes, record.consumed = call.tapes, call.consumed
        call.op, call.inputs, call.edges = last.op, last.inputs, last.edges
        return inner

    @staticmethod
    def unfold(plan: Plan, calls: list[Any]) -> None:
        """Put the ops of these calls in their place: in the graph, in the plan and on tapes."""
        changed = set()
        for call in calls:
            tapes = [x for each in call.inputs[-1][4] if (x := each()) and call in x._records]
            changed.update(tapes)
            for record in call.op._open(call):
                for tape in tapes:
                    tape._records[record] = None
                if any([parent in plan.needed for _, parent in record.edges]):
                    plan.needed.add(record)
                    plan.order.append(record)
        plan.order.sort(key=attrgetter("time"), reverse=True)
        for records in [tape._records for tape in changed]:
            for record in sorted(records, key=attrgetter("time")):
                records[record] = records.pop(record)
