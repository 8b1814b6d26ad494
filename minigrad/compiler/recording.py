"""The steps of one call: each op, and each array that minigrad derives on the side.

A value is known by its array, which never changes. So `t.detach()` and `h += x` need no steps of
their own. Whatever cannot be repeated from the steps alone is a `reason` to run eagerly.
"""

from collections.abc import Callable, Sequence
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
    if type(thing) is tuple or type(thing) is list:
        return type(thing)([mapped(function, x) for x in thing])
    if type(thing) is dict:
        return {key: mapped(function, x) for key, x in thing.items()}
    if isinstance(thing, tuple) and hasattr(thing, "_make"):
        return thing._make([mapped(function, x) for x in thing])
    return function(thing)


def leaves(thing: Any) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, thing)
    return found


class Slot:
    """A place in the list of a call's values, which begins with its inputs."""

    def __init__(self, index: int, item: int | None = None) -> None:
        self.index, self.item = index, item  # `item` is a place in an op's memo

    def of(self, values: Sequence[Any]) -> Any:
        return values[self.index] if self.item is None else values[self.index][self.item]


class Step(NamedTuple):
    function: Any  # an op, or what was given to `derived`
    args: Any  # slots and constants
    slot: int  # of its result. A memo, if it has one, is in the slot before
    memo: bool
    edges: list[tuple[int, int]]  # the position and slot of each input that gets a gradient
    requires_grad: bool
    branch: bool | None  # the result, if it is something to branch on
    place: frames.Place


class Output(NamedTuple):
    value: Any  # a slot or a constant
    kind: Any  # its class, or None if it is no tensor
    recorded: bool
    requires_grad: bool
    given: int | None  # which input it is, if it is one


class Recording:
    """Follows one call, and can then go through its steps again on other values."""

    def __init__(self, inputs: Sequence[Tensor]) -> None:
        self.steps: list[Step] = []
        self.reason = ""
        self.draws = False  # whether it takes random numbers from minigrad's generator
        self.names: dict[int, str] = {}  # what the user's code calls the values in some slots
        self.examples = [peek(x) for x in inputs]
        self.outputs: list[Output] = []
        self.writes: list[tuple[int, Slot]] = []  # running statistics: the input, and its new value
        self._nodes = [x._node for x in inputs]  # for each slot
        self._inputs = {id(x): (i, x, x._version) for i, x in reversed(list(enumerate(inputs)))}
        self._known: dict[int, tuple[Any, Slot | None]] = {}  # by id: an array, and its slot
        self._unclear: set[int] = set()  # arrays that several inputs share
        self._frames: dict[Any, None] = {}
        self._deriving, self._start = False, now()
        for i, x, _ in self._inputs.values():
            if id(array := peek(x)) in self._known or isinstance(array, np.bool_):
                self._unclear.add(id(array))
            self._known[id(array)] = array, Slot(i)

    def run(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Call the function, and note what it does."""
        outer = scope.get()
        token, self._tapes = recorder.set(self), set(outer[1])
        scope.set((outer[0], outer[1], (*outer[2], self._follow)))
        listeners.append(_hear)
        try:
            result = function(*args, **kwargs)
        finally:
            listeners.remove(_hear)
            scope.set((*scope.get()[:2], outer[2]))
            recorder.reset(token)
        self._finish(result)
        return result

    def refuse(self, what: str) -> None:
        self.reason = self.reason or reasons.here(what)

    def read(self, *tensors: Any) -> None:
        """Their numbers are about to go where no step can follow."""
        if any([self._slot(x) for x in tensors]):
            self.refuse(reasons.READS)

    def draw(self) -> None:
        self.draws = self._drew = True
        if not self._deriving:
            self.refuse(reasons.DRAWS)

    def derive(self, function: Callable[..., Any], args: Any) -> Any:
        nested, self._deriving, self._drew = self._deriving, True, False
        try:
            result = function(peek(args[0]) if isinstance(args[0], Tensor) else args[0], *args[1:])
        finally:
            self._deriving = nested
        if isinstance(args[0], list | tuple) and any([isinstance(x, Tensor) for x in leaves(args)]):
            self.read(*leaves(args[0]))
        elif self._drew or (any(map(self._slot, args)) and not self._is_known(result, args[0])):
            branch = result if type(result) is bool else None
            result = self._add(function, mapped(self._argument, args), result, None, False, branch)
        return result

    def _is_known(self, result: Any, given: Any) -> bool:
        """Whether it is just the array that was given, which keeps its slot."""
        return result is (peek(given) if isinstance(given, Tensor) else given)

    def _follow(self, op: Op, args: Sequence[Any], result: Tensor) -> None:
        if not self._tapes.issuperset(scope.get()[1]):
            self.refuse(reasons.PASSES)
        if self.reason:
            return
        memo = args[-1] if type(args[-1]) is list and _takes_memo(op) else None
        given = [
            np.array(x)
            if i < op.operands and np.iterable(x) and not isinstance(x, Tensor | np.ndarray)
            else x
            for i, x in enumerate(args)
        ]
        spelled = mapped(self._argument, tuple(given if memo is None else given[:-1]))
        if not any([type(x) is Slot for x in leaves(spelled)]) and result._record is None:
            self._known.setdefault(id(result._value), (result._value, None))
            return
        if op is GETITEM and any([self._slot(x) and x.dtype == bool for x in leaves(args[1])]):
            self.refuse(reasons.MASKS)
        if (
            op.rules
            and op.forward.__module__ != "minigrad.custom"
            and getattr(op.forward, "__closure__", None)
            and not hasattr(op.forward, "__wrapped__")
        ):
            self.refuse(reasons.SPECIAL)
        result._value = self._add(op, spelled, result._value, result._record, memo is not None)
        for item, array in enumerate(memo or ()):
            self._known.setdefault(id(array), (array, Slot(len(self._nodes) - 2, item)))
        self._name(frame := frames.nearest_frame(2, frames.is_library))
        self._frames[frame] = None

    def _add(
        self, function: Any, args: Any, out: Any, record: Any, memo: bool, branch: Any = None
    ) -> Any:
        """Note a step. Its result is returned as an array that no other value shares."""
        edges = []
        for position, parent in record.edges if record else ():
            if type(x := args[position]) is Slot and self._nodes[x.index] is parent:
                edges.append((position, x.index))
            else:
                self.refuse(reasons.PASSES)
        self._nodes += [None, record] if memo else [record]
        slot, flagged = len(self._nodes) - 1, bool(record and record._requires_grad)
        self.steps.append(Step(function, args, slot, memo, edges, flagged, branch, frames.place()))
        if branch is None:
            out = np.array(out) if id(out) in self._known or isinstance(out, np.bool_) else out
            self._known[id(out)] = out, Slot(slot)
        return out

    def _slot(self, thing: Any) -> Slot | None:
        """Where a tensor or an array comes from. None if it is a constant."""
        if isinstance(thing, Tensor):
            i, _, version = self._inputs.get(id(thing), (None, None, None))
            if thing.is_sparse or thing._grad_of or thing._origin:
                self.refuse(reasons.SPECIAL)
                return None
            if version == thing._version:
                return Slot(i)  # type: ignore[arg-type]
            old, thing = i is None and thing._born < self._start, peek(thing)
            if old or id(thing) in self._unclear:
                self.refuse(reasons.UNSEEN)
        return (
            self._known.get(id(thing), (0, None))[1]
            if isinstance(thing, np.ndarray | np.generic)
            else None
        )

    def _argument(self, thing: Any) -> Any:
        if slot := self._slot(thing):
            return slot
        thing = peek(thing) if isinstance(thing, Tensor) else thing
        return thing.copy("K") if isinstance(thing, np.ndarray) else thing

    def _name(self, frame: Any) -> None:
        variables = {} if frame.f_locals is frame.f_globals else frame.f_locals
        for name, x in [pair for pair in variables.items() if isinstance(pair[1], Tensor)]:
            if not x.is_sparse and (slot := self._known.get(id(peek(x)), (0, None))[1]):
                self.names.setdefault(slot.index, given_name(x) or name)

    def _finish(self, result: Any) -> None:
        for frame in self._frames:
            self._name(frame)
        self.structure = mapped(lambda x: None, result)
        self.outputs = [self._output(x) for x in leaves(result)]
        if sum([output.recorded for output in self.outputs]) > MOST_OUTPUTS:
            self.reason = self.reason or reasons.RETURNS
        for i, x, version in self._inputs.values():
            if x._version != version:
                slot = self._slot(x)
                if slot and x._stays_leaf and not x._is_source:
                    self.writes.append((i, slot))
                else:
                    self.refuse(reasons.WRITES)
        if any([x and (x._hooks or x.retained) for x in self._nodes[len(self.examples) :]]):
            self.reason = self.reason or reasons.HOOKS
        del self._nodes, self._inputs, self._known, self._frames

    def _output(self, x: Any) -> Output:
        if not isinstance(x, Tensor):
            if not isinstance(x, int | float | str | None):
                self.reason = self.reason or reasons.RETURNS
            return Output(x, None, False, False, None)
        value, given = self._argument(x), self._inputs.get(id(x), (None,))[0]
        recorded = given is None and (x._record is not None or x._is_source)
        if recorded and not (type(value) is Slot and self._nodes[value.index] is x._record):
            self.refuse(reasons.PASSES)
        return Output(value, type(x), recorded, x._requires_grad, given)

    def facts(self) -> list[Any]:
        """What must come out the same at every call: each step, and lastly the results."""

        def fact(x: Any) -> Any:
            if isinstance(x, np.ndarray):
                return x.shape, x.dtype, x.tobytes()
            if isinstance(x, Op) or callable(x):
                return getattr(x, "name", None) or getattr(x, "__qualname__", None)
            return (
                (x.index, x.item)
                if type(x) is Slot
                else repr(x)
                if isinstance(x, float | np.generic | slice)
                else x
            )

        steps = [mapped(fact, (step.function, step.args, step.edges)) for step in self.steps]
        return [*steps, (self.structure, mapped(fact, self.outputs))]

    def replay(self, inputs: Any, evaluate: Callable[[Step, Any], Any]) -> Any:
        """The value in every slot, by `evaluate(step, args)`, and each step's arguments."""
        values, calls = list(inputs), {}
        for step in self.steps:
            args = mapped(lambda x: x.of(values) if type(x) is Slot else x, step.args)
            if step.memo:
                values.append([])
                args += (values[-1],)
            calls[step.slot] = args
            values.append(evaluate(step, args))
        return values, calls

    def records(self, output: int, values: Any, calls: Any, parents: Any) -> list[Record]:
        """The records behind one slot, oldest first. `parents` has a node for each input."""
        reached, steps = {output}, []
        for step in reversed(self.steps):
            if step.slot in reached:
                steps.append(step)
                reached.update([slot for _, slot in step.edges])
        nodes = dict(parents)
        for step in reversed(steps):
            record = nodes[step.slot] = Record()
            record.op, record.inputs, record.out = (
                step.function,
                calls[step.slot],
                values[step.slot],
            )
            record.edges = [(position, nodes[slot]) for position, slot in step.edges]
            record._requires_grad = step.requires_grad
            record._hooks = record.retained = record.calls = None
        return [nodes[step.slot] for step in reversed(steps)]

    def used(self, lookups: bool = True) -> set[int]:
        """The slots that are read. To look rows up copies them, and may be left out."""
        uses = [step.args[step.function is GATHER and not lookups :] for step in self.steps]
        return {x.index for x in leaves([uses, self.outputs]) if type(x) is Slot}

    def rebuilt(self, results: Sequence[Any]) -> Any:
        """The results, in the tuples, lists and dicts that the function returns them in."""
        each = iter(results)
        return mapped(lambda _: next(each), self.structure)


def _takes_memo(op: Op) -> bool:
    """Whether its last argument is a list in which `forward` leaves values for the rules."""
    code = getattr(op.forward, "__code__", None)
    return code is not None and code.co_varnames[: code.co_argcount][-1:] == ("memo",)


def _hear(event: str, pairs: Pairs, by: Any) -> None:
    if (recording := recorder.get()) is None:
        return
    if "write" not in event:
        recording.refuse(reasons.PASSES)
    for tensor, _ in pairs if "write" in event else ():
        recording._slot(tensor)
        known = id(tensor._value) in recording._known  # once read, it is never changed in place
        if event != "before write" and not known:
            recording.refuse(reasons.WRITES)
