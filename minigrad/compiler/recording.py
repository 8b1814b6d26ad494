"""The steps of one call: each op, and each array that minigrad derives on the side.

A value is known by its array, which never changes. So `t.detach()` and `h += x` need no steps of
their own. Whatever cannot be repeated from the steps alone is a `reason` to run eagerly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from minigrad.core.scope import Pairs, listeners, scope
from minigrad.core.sparse import GATHER
from minigrad.core.tensor import Record, now
from minigrad.engine.storage import peek
from minigrad.engine.tensor import Tensor
from minigrad.errors import compiling as reasons
from minigrad.errors import frames
from minigrad.errors.labels import given_name
from minigrad.ops.indexing import GETITEM
from minigrad.ops.op import Op, recorder

MOST_OUTPUTS = 8
"""How many results may have gradients. Each has a backward pass of its own."""


def mapped(function: Callable[[Any], Any], thing: Any) -> Any:
    """`thing`, with `function` applied to what is in its tuples, lists and dicts."""
    if type(thing) is dict:
        return {key: mapped(function, x) for key, x in thing.items()}
    if type(thing) is list or isinstance(thing, tuple):
        return getattr(thing, "_make", type(thing))([mapped(function, x) for x in thing])
    return function(thing)


def leaves(thing: Any) -> list[Any]:
    mapped((found := list[Any]()).append, thing)
    return found


def _as_array(operand: Any) -> Any:
    return operand if isinstance(operand, Tensor) or np.isscalar(operand) else np.asarray(operand)


def is_ours(op: Op) -> bool:
    """A user's own op is never run on symbols: it may do anything with its arguments."""
    return getattr(op.forward, "__module__", "") != "minigrad.custom"


@dataclass(slots=True)
class Slot:
    """A place in the list of a call's values, which begins with its inputs."""

    index: int
    item: int | None = None  # a place in an op's memo


class Step(NamedTuple):
    function: Any  # an op, or what was given to `derived`
    args: Any  # slots and constants
    slot: int  # of its result
    memo: bool  # the op leaves values for its rules in a list, which is in the slot before
    edges: list[tuple[int, int]]  # the position and slot of each input that gets a gradient
    requires_grad: bool
    branch: bool | None  # the result, if it is something to branch on
    ignored: dict[str, Any]  # by an `np.errstate` in the function
    place: frames.Place


class Output(NamedTuple):
    value: Any  # a slot or a constant
    kind: Any = None  # its class, if it is a tensor
    recorded: bool = False
    requires_grad: bool = False
    given: int | None = None  # which input it is, if it is one


class Recording:
    """Follows one call, and can then go through its steps again on other values."""

    def __init__(self, inputs: Sequence[Tensor], paths: Sequence[str]) -> None:
        self.steps: list[Step] = []
        self.reason, self.draws = "", 0  # how often it takes numbers from minigrad's generator
        self.names: dict[int, str] = {}  # what the user's code calls the values in some slots
        self.paths = [given_name(x) or path for x, path in zip(inputs, paths)]  # and the inputs
        self.examples = [peek(x) for x in inputs]
        self.writes: dict[int, Slot] = {}  # the new value of each running statistic
        self._nodes = [x._node for x in inputs]  # for each slot
        last_first = reversed(list(enumerate(inputs)))
        self._inputs = {x: (i, x._version, x._requires_grad) for i, x in last_first}
        self._known: dict[int, Any] = {}  # by its id: an array, and its slot or None if constant
        self._frames: dict[Any, None] = {}
        self._deriving, self._start, self._errors = False, now(), np.geterr()
        for x, (i, *_) in self._inputs.items():
            shared = id(array := peek(x)) in self._known or isinstance(array, np.bool_)
            self._known[id(array)] = array, ... if shared else Slot(i)

    def run(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Call the function, and note what it does."""
        outer, token = scope.get(), recorder.set(self)
        self._tapes = len(outer[1])
        scope.set((outer[0], outer[1], (*outer[2], self._follow)))
        listeners.append(_hear)
        try:
            result = function(*args, **kwargs)
        finally:
            listeners.remove(_hear)
            scope.set((*scope.get()[:2], outer[2]))
            recorder.reset(token)

        self._name(*self._frames)
        self.structure = mapped(lambda x: None, result)
        self.outputs = [self._output(x) for x in leaves(result)]
        self.refuse(reasons.RETURNS, sum([x.recorded for x in self.outputs]) > MOST_OUTPUTS)
        results = filter(None, self._nodes[len(self.examples) :])
        self.refuse(reasons.HOOKS, any([x._hooks or x.retained for x in results]))
        for x, (i, version, flagged) in self._inputs.items():
            self.refuse(reasons.WRITES, x._requires_grad != flagged)
            if x._version != version:
                self.writes[i] = self._argument(x)
                is_statistic = x._stays_leaf and not x._is_source
                self.refuse(reasons.WRITES, not (is_statistic and type(self.writes[i]) is Slot))
        made = list(enumerate(self._nodes))[len(self.examples) :]
        self._timing = {i: (x.time, x.calls) for i, x in made if x}  # for pictures of layers
        del self._nodes, self._inputs, self._known, self._frames
        return result

    def refuse(self, what: str, when: object = True) -> None:
        if when and not self.reason:
            self.reason = reasons.where(what, inside=recorder.get())

    def read(self, *tensors: Any) -> None:
        """Their numbers are about to go where no step can follow."""
        self.refuse(reasons.READS, any(map(self._slot, tensors)))

    def draw(self) -> None:
        self.draws += 1
        self.refuse(reasons.DRAWS, not self._deriving)

    def derive(self, function: Callable[..., Any], args: Any) -> Any:
        first, draws = peek(args[0]) if isinstance(args[0], Tensor) else args[0], self.draws
        outer, self._deriving = self._deriving, True
        try:
            result = function(first, *args[1:])
        finally:
            self._deriving = outer
        if self.draws > draws or (any(map(self._slot, args)) and result is not first):
            return self._add(function, mapped(self._argument, args), False, result, None)
        return result

    def _follow(self, op: Op, args: Sequence[Any], result: Tensor) -> None:
        code, record = getattr(op.forward, "__code__", None), result._record
        memo = args[-1] if code and code.co_varnames[: code.co_argcount][-1:] == ("memo",) else None
        given = tuple([_as_array(x) if i < op.operands else x for i, x in enumerate(args)])
        given = mapped(self._argument, given[:-1] if memo else given)
        made_now = code and is_ours(op) and "<locals>" in op.forward.__qualname__
        index = leaves(args[1]) if op is GETITEM else []
        self.refuse(reasons.PASSES, record and record.tapes != self._tapes)
        self.refuse(reasons.SPECIAL, op.rules and made_now)
        self.refuse(reasons.MASKS, any([self._slot(x) and x.dtype == bool for x in index]))
        if self.reason or not (record or Slot in map(type, leaves(given))):
            self._known.setdefault(id(result._value), (result._value, None))
            return
        self._nodes += [None] if memo else []
        for item, x in enumerate(memo or ()):
            if x is not None:
                self._known.setdefault(id(x), (x, Slot(len(self._nodes) - 1, item)))
        result._value = self._add(op, given, bool(memo), result._value, record)
        self._name(frames.nearest_frame(2, frames.is_library))

    def _add(self, function: Any, args: Any, memo: bool, out: Any, record: Any) -> Any:
        """Note a step. Its result is returned as an array that no other value shares."""
        parents, flagged = (record.edges, record._requires_grad) if record else ((), False)
        edges = [(i, args[i].index) for i, parent in parents if self._is_at(args[i], parent)]
        slot, branch = len(self._nodes), out if type(out) is bool else None
        ignored = {k: x for k, x in np.geterr().items() - self._errors.items() if x == "ignore"}
        step = Step(function, args, slot, memo, edges, flagged, branch, ignored, frames.place())
        self.steps.append(step)
        self._nodes.append(record)
        if branch is None:
            out = np.array(out) if id(out) in self._known or isinstance(out, np.bool_) else out
            self._known[id(out)] = out, Slot(slot)
        return out

    def _is_at(self, slot: Any, node: Any) -> bool:
        """Whether a gradient goes where the value came from, and not to a leaf made on the way."""
        same = type(slot) is Slot and self._nodes[slot.index] is node
        self.refuse(reasons.PASSES, not same)
        return same

    def _slot(self, thing: Any) -> Any:
        """Where a tensor or an array comes from. None if it is a constant."""
        if isinstance(thing, Tensor):
            if thing.is_sparse or thing._grad_of or thing._origin:
                return self.refuse(reasons.SPECIAL)
            i, version, _ = self._inputs.get(thing, (-1, None, None))
            if version == thing._version:
                return Slot(i)
            self.refuse(reasons.UNSEEN, version is None and thing._born < self._start)
            thing = peek(thing)
        slot = self._known.get(id(thing), (None, None))[1]
        return self.refuse(reasons.UNSEEN) if slot is ... else slot

    def _argument(self, thing: Any) -> Any:
        if slot := self._slot(thing):
            return slot
        thing = peek(thing) if isinstance(thing, Tensor) else thing
        return thing.copy("K") if isinstance(thing, np.ndarray) else thing

    def _name(self, *places: Any) -> None:
        for frame in [x for x in places if x.f_locals is not x.f_globals]:
            self._frames[frame] = None  # its last variables are assigned after its last op
            for name, x in frame.f_locals.items():
                dense = isinstance(x, Tensor) and not x.is_sparse
                found = self._known.get(id(peek(x))) if dense else None
                if found and type(found[1]) is Slot:
                    self.names.setdefault(found[1].index, given_name(x) or name)

    def _output(self, x: Any) -> Output:
        if not isinstance(x, Tensor):
            self.refuse(reasons.RETURNS, not isinstance(x, int | float | str | None))
            return Output(x)
        value, given = self._argument(x), self._inputs.get(x, (None,))[0]
        recorded = given is None and bool(x._record or x._is_source) and self._is_at(value, x._node)
        return Output(value, type(x), recorded, x._requires_grad, given)

    def branches(self) -> list[bool]:
        return [step.branch for step in self.steps if step.branch is not None]

    def first_difference(self, other: "Recording") -> Any:
        """The function and place of the first step in which another call differs, or None."""

        def fact(x: Any) -> Any:
            if isinstance(x, np.ndarray | np.generic | float):
                return np.shape(x), np.result_type(x), np.asarray(x).tobytes()
            return getattr(x, "name", None) or getattr(x, "__qualname__", x)

        for then, step in zip(self.steps, other.steps):
            if mapped(fact, then[:5]) != mapped(fact, step[:5]):
                return fact(step.function), step.place
        ends = [mapped(fact, (len(x.steps), x.structure, x.outputs)) for x in (self, other)]
        return None if ends[0] == ends[1] else ()

    @staticmethod
    def filled(thing: Any, values: Sequence[Any]) -> Any:
        def value(x: Slot) -> Any:
            return values[x.index] if x.item is None else values[x.index][x.item]

        return mapped(lambda x: value(x) if type(x) is Slot else x, thing)

    def replay(self, inputs: Any, evaluate: Callable[[Step, Any], Any]) -> Any:
        """The value in every slot, by `evaluate(step, args)`, and each step's arguments."""
        values, calls = list(inputs), {}
        for step in self.steps:
            memo: list[Any] = [[]] if step.memo else []
            values += memo
            calls[step.slot] = (*self.filled(step.args, values), *memo)
            values.append(evaluate(step, calls[step.slot]))
        return values, calls

    def records(self, output: int, replayed: Any, parents: dict[int, Any]) -> list[Record]:
        """The records behind one slot, oldest first. `parents` has a node for each input."""
        reached, nodes, records = {output}, dict(parents), []
        for step in reversed(self.steps):
            reached.update([slot for _, slot in step.edges if step.slot in reached])
        for step in [step for step in self.steps if step.slot in reached]:
            records.append(record := nodes.setdefault(step.slot, Record()))
            record.out, record.inputs = replayed[0][step.slot], replayed[1][step.slot]
            record.edges = [(position, nodes[slot]) for position, slot in step.edges]
            record.op, record._requires_grad = step.function, step.requires_grad
            record._hooks = record.retained = None
            record.time, record.calls = self._timing[step.slot]
        return records

    def used(self, lookups: bool = True) -> set[int]:
        """The slots that are read. To look rows up copies them, and may be left out."""
        uses = [step.args[step.function is GATHER and not lookups :] for step in self.steps]
        return {x.index for x in leaves([uses, self.outputs]) if type(x) is Slot}

    def rebuilt(self, results: Sequence[Any]) -> Any:
        """The results, in the tuples, lists and dicts that the function returns them in."""
        each = iter(results)
        return mapped(lambda _: next(each), self.structure)


def _hear(event: str, pairs: Pairs, by: Any) -> None:
    for tensor, _ in pairs if (recording := recorder.get()) else ():
        recording.refuse(reasons.PASSES, "write" not in event)
        recording._slot(tensor)
        known = recording.reason or id(tensor._value) in recording._known  # now it will be copied
        recording.refuse(reasons.WRITES, event != "before write" and not known)
