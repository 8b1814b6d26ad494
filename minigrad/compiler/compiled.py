"""At each call: run the code of a recording that still holds, or record again, or run eagerly."""

import inspect
from collections.abc import Callable
from functools import update_wrapper
from itertools import repeat
from operator import is_
from types import MethodType
from typing import Any

import numpy as np

from minigrad.compiler.program import Program, Source
from minigrad.compiler.recording import Recording, leaves, mapped
from minigrad.compiler.snapshot import PLAIN, Snapshot
from minigrad.core.scope import scope
from minigrad.core.tensor import is_watched
from minigrad.engine import storage
from minigrad.engine.creation import generator
from minigrad.engine.modes import enable_grad
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor
from minigrad.errors import compiling as reasons
from minigrad.errors.calculus import not_a_function
from minigrad.errors.labels import given_name
from minigrad.nn.module import _mode
from minigrad.ops.op import recorder

MOST_RECORDINGS = 32
"""The size of the cache. It is also how often a function may record before it has to earn more."""

CALLS_PER_RECORDING, CHECK_GROWTH = 500, 8

_INPUTS = (Tensor, np.ndarray)


class _Entry:
    """A recording, and what it holds for."""

    def __init__(
        self, key: Any, facts: Any, snapshot: Snapshot, inputs: Any, named: Any, arguments: Any
    ) -> None:
        self.key, self.facts, self.snapshot = key, facts, snapshot
        self.names = [given_name(x) or name for x, (name, _) in zip(inputs, named)]
        self.arguments = [
            (name, ... if isinstance(x, _INPUTS) else x)
            for name, x in arguments
            if isinstance(x, (*_INPUTS, int, float, str))
        ]
        first = {id(x): i for i, x in reversed(list(enumerate(inputs)))}
        self.twins = [(i, first[id(x)]) for i, x in enumerate(inputs) if first[id(x)] != i]
        self.recording = Recording(inputs)
        self.program: Program | None = None
        self.calls, self.next_check = 1, 2

    def captured(self) -> list[int]:
        """The inputs that are used and are not arguments: parameters first, oldest first."""
        tensors = dict(
            enumerate(self.snapshot.tensors, len(self.names) - len(self.snapshot.tensors))
        )
        used = self.recording.used() & tensors.keys()
        return sorted(used, key=lambda i: (not tensors[i]._is_source, tensors[i]._born))

    def written(self) -> Program | None:
        """The code is written only once it is needed."""
        recording = self.recording
        if self.program is None and not recording.reason:
            try:
                self.program = Program(recording, self.names)
            except Exception as error:  # eager code either works, or says what is wrong
                recording.reason = reasons.failed(error)
        return self.program


class Compiled:
    """What `compile` returns. Call it as you would the function.

    Attributes:
        why: A sentence on the last time that it recorded or ran eagerly.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self._function, self._name = (
            function,
            getattr(function, "__name__", type(function).__name__),
        )
        self.why = ""
        self._entries: list[_Entry] = []  # the latest first
        self._logs: dict[int, Any] = {}  # lists that the function only appends notes to
        self._seen: tuple[Any, Snapshot] | None = None
        self._calls = self._recordings = self._rest_until = self._idle = 0

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> Any:
        return Compiled, (self._function,)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        for_backward, tapes, _ = scope.get()
        self._calls += 1
        if recorder.get() or self._calls < self._rest_until:
            return self._function(*args, **kwargs)
        given: Any = args
        others, form = list[Any](), None
        if kwargs or not all(map(isinstance, args, repeat(_INPUTS))):
            given = [x for x in leaves((args, kwargs)) if isinstance(x, _INPUTS)]
            others = [x for x in leaves((args, kwargs)) if not isinstance(x, _INPUTS)]
            form = repr(mapped(lambda x: isinstance(x, _INPUTS), (args, kwargs)))
        earlier, snapshot = self._seen or ((), None)
        if not (
            snapshot
            and len(others) == len(earlier)
            and all(map(is_, others, earlier))
            and snapshot.holds()
        ):
            snapshot = self._look(args, kwargs)

        inputs, values = [*given, *snapshot.tensors], []
        key: list[Any] = [snapshot.facts, form, _mode.get()]
        for x in inputs:
            if isinstance(x, Tensor):
                value = x._value if x._buffer is None else x._buffer.array
                flagged = x._requires_grad
                recorded = (
                    2 if for_backward and flagged else bool(tapes) and is_watched(x._node, tapes)
                )
                key.append((value.shape, value.dtype, type(x), flagged, recorded, x._followers))
            else:
                value = x.copy("K")  # the caller may change it before the backward pass
                key.append((value.shape, value.dtype, type(x), False, False, ()))
            values.append(value)

        for entry in self._entries:
            if entry.key != key or (
                entry.twins and any([inputs[i] is not inputs[j] for i, j in entry.twins])
            ):
                continue
            entry.key, entry.calls = key, entry.calls + 1  # the same facts are quicker to compare
            if entry.calls >= entry.next_check and not entry.recording.reason:
                return self._record(args, kwargs, key, snapshot, checking=True)
            if not (program := entry.program or entry.written()):
                self.why = reasons.outcome(entry.recording.reason, eager=True)
                return self._function(*args, **kwargs)
            if (result := program.run(inputs, values, tapes)) is not NotImplemented:
                if entry is not self._entries[0]:
                    self._put_first(entry)
                return result
        return self._record(args, kwargs, key, snapshot)

    def _arguments(self, args: Any, kwargs: Any) -> list[tuple[str, Any]]:
        """Each argument with its name, or if it is a container, each thing in it."""
        try:
            given = inspect.signature(getattr(self._function, "forward", self._function)).parameters
            names = [name for name, x in given.items() if x.kind <= x.POSITIONAL_OR_KEYWORD]
        except (TypeError, ValueError):  # it is written in C
            names = []
        names += [f"arg{i}" for i in range(len(names), len(args))]
        named = [(name, leaves(x)) for name, x in [*zip(names, args), *kwargs.items()]]
        return [
            (name + f"[{i}]" * (len(xs) > 1), x) for name, xs in named for i, x in enumerate(xs)
        ]

    def _look(self, args: Any, kwargs: Any) -> Snapshot:
        others = [x for x in self._arguments(args, kwargs) if not isinstance(x[1], _INPUTS)]
        snapshot = Snapshot([("model", self._function), *others], self._logs)
        self._seen = [x for _, x in others], snapshot
        return snapshot

    def _put_first(self, entry: _Entry) -> None:
        self._entries = [entry, *[x for x in self._entries if x is not entry]][:MOST_RECORDINGS]

    def _record(
        self, args: Any, kwargs: Any, key: Any, snapshot: Snapshot, checking: bool = False
    ) -> Any:
        """Run the function eagerly, and either keep its steps or compare them with earlier ones."""
        arguments = self._arguments(args, kwargs)
        named = [x for x in arguments if isinstance(x[1], _INPUTS)]
        named += zip(snapshot.paths, snapshot.tensors)
        facts = [("the arguments", key[1]), ("training=", repr(key[2])), *snapshot.facts]
        facts += [(name, reasons.tensor_fact(*x[:5])) for (name, _), x in zip(named, key[3:])]
        cause = (
            reasons.difference(self._entries[0].facts, facts) if self._entries else reasons.FIRST
        )
        allowed = MOST_RECORDINGS + self._calls / CALLS_PER_RECORDING
        if snapshot.too_large or (self._recordings >= allowed and not checking):
            self._idle = 2 * self._idle + 1 if self._calls <= self._rest_until + 1 else 0
            self._rest_until = self._calls + min(self._idle // 64, CALLS_PER_RECORDING)
            self.why = reasons.outcome(
                reasons.TOO_MUCH if snapshot.too_large else reasons.often(cause), True
            )
            return self._function(*args, **kwargs)
        arrays = {id(x): x for _, x in named if not isinstance(x, Tensor)}
        if any([type(x) is not np.ndarray or x.dtype.kind not in "biuf" for x in arrays.values()]):
            self.why = reasons.outcome(reasons.SPECIAL, True)
            return self._function(*args, **kwargs)

        self._recordings += not checking
        tensors = {i: Tensor(x) for i, x in arrays.items()}  # so that NumPy on them is followed
        entry = _Entry(
            key, facts, snapshot, [tensors.get(id(x), x) for _, x in named], named, arguments
        )
        recording, states = entry.recording, snapshot.random_states()
        lengths = [(x, len(x)) for x in [*snapshot.lists, *args] if type(x) is list]
        before = leaves((args, kwargs))
        try:
            result = recording.run(
                self._function,
                *(
                    mapped(lambda x: tensors.get(id(x), x), (args, kwargs))
                    if tensors
                    else (args, kwargs)
                ),
            )
        except (TypeError, AttributeError) as error:
            if not tensors:
                raise
            result = self._function(*args, **kwargs)  # it may need arrays to be just that
            recording.reason = reasons.failed(error)
        for i, x in tensors.items():
            if x._version:
                arrays[i][...] = x._value
        for log, length in lengths:
            if len(log) > length and all([isinstance(x, PLAIN) for x in leaves(log)]):
                self._logs[id(log)] = log
        after = self._look(args, kwargs)
        changed = [
            *snapshot.changes(after),
            *["its arguments"] * (len(before) != len(leaves((args, kwargs)))),
        ]
        if changed or states != snapshot.random_states():
            recording.reason = recording.reason or (
                reasons.changes(changed[0]) if changed else reasons.RANDOM
            )
        else:
            entry.key, entry.snapshot = [after.facts, *key[1:]], after
        self._keep(entry, cause)
        return result

    def _keep(self, new: _Entry, cause: str) -> None:
        """File a recording. If there is one for the same case already, the two must agree."""
        recording = new.recording
        branches = [step.branch for step in recording.steps if step.branch is not None]
        for old in self._entries if not recording.reason else ():
            taken = [step.branch for step in old.recording.steps if step.branch is not None]
            if (old.key, old.twins, taken) == (
                new.key,
                new.twins,
                branches,
            ) and not old.recording.reason:
                self._put_first(old)
                old.next_check = CHECK_GROWTH * old.calls
                for step, then, now in zip(
                    [*recording.steps, None], old.recording.facts(), recording.facts()
                ):
                    if then != now:
                        old.recording.reason, old.program = reasons.VARIES, None
                        raise reasons.not_repeatable(self._name, now[0], step and step.place)
                return
        self._put_first(new)
        self.why = reasons.outcome(recording.reason or cause, bool(recording.reason))

    def _rehearse(self, args: Any, kwargs: Any) -> None:
        """Record, with gradients, and leave running statistics and random numbers as they were."""
        state = generator().bit_generator.state
        tensors = self._look(args, kwargs).tensors
        statistics = [
            (x, x._version, x._value) for x in tensors if x._stays_leaf and not x._is_source
        ]
        with enable_grad(), GradientTape():
            self(*args, **kwargs)
        generator().bit_generator.state = state
        for x, version, value in statistics:
            if x._version != version:
                storage.replace(x, value)

    def _shown(self) -> tuple[_Entry, Program]:
        """The latest recording that has gradients, or failing that the latest."""
        entries = sorted(self._entries, key=lambda x: not any([fact[4] for fact in x.key[3:]]))
        if not (entries and (program := entries[0].written())):
            why = reasons.outcome(entries[0].recording.reason, True) if entries else self.why
            raise reasons.no_source(self._name, why)
        return entries[0], program

    @property
    def captured(self) -> dict[str, Tensor]:
        """The tensors that `value_and_grad` takes after the function's own arguments, by name."""
        entry, program = self._shown()
        tensors = dict(
            enumerate(entry.snapshot.tensors, len(entry.names) - len(entry.snapshot.tensors))
        )
        return {program.names[i]: tensors[i] for i in entry.captured()}

    @property
    def source(self) -> Source:
        """A module that defines `value_and_grad`, made of the lines that a call runs."""
        entry, program = self._shown()
        recorded = [i for i, fact in enumerate(entry.key[3:]) if fact[4]]
        return program.source(entry.arguments, entry.captured(), recorded)


def compile(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Compiled:
    """A stand-in for `function` that runs as plain NumPy code, which `.source` shows.

    >>> import minigrad as mg
    >>> w = mg.tensor(3.0, requires_grad=True)
    >>> loss_of = mg.compile(lambda x: (w * x).sum(), mg.ones(2))
    >>> loss_of(mg.tensor([4.0, 1.0])).backward()
    >>> w.grad
    tensor(5.)

    Args:
        function: Takes tensors, arrays or anything else, and returns a tensor or several.
        args: Example arguments, to record with now. Otherwise it records at its first call.
        kwargs: The same, by name.
    """
    if not callable(function):
        raise not_a_function(function)
    compiled = Compiled(function)
    if args or kwargs:
        compiled._rehearse(args, kwargs)
    return compiled
