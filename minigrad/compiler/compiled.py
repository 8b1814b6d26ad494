"""At each call: run the code of a recording that still holds, or record again, or run eagerly."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from types import MethodType
from typing import Any

from numpy import ndarray

from minigrad.compiler.program import Program
from minigrad.compiler.recording import Recording, leaves, mapped
from minigrad.compiler.snapshot import Snapshot
from minigrad.compiler.source import Source
from minigrad.core.scope import scope
from minigrad.core.tensor import is_watched
from minigrad.engine import storage
from minigrad.engine.creation import generator
from minigrad.engine.modes import enable_grad
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors import compiling as reasons
from minigrad.errors.calculus import not_a_function
from minigrad.nn.module import _mode
from minigrad.ops.op import recorder

MOST_RECORDINGS, COST = 32, 100
"""The size of the cache, and how many runs of its code make up for one more recording."""


def _is_input(x: Any) -> bool:
    return isinstance(x, Tensor) or (type(x) is ndarray and x.dtype.kind in "biuf")


class Compiled:
    """What `compile` returns. Call it as you would the function.

    Attributes:
        why: A sentence on the last time that it recorded or ran eagerly.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self._function, self.why = function, ""
        self._programs: list[Program] = []  # the latest first
        self._snapshot = Snapshot([], {})
        self._credit = MOST_RECORDINGS * COST

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> Any:
        return Compiled, (self._function,)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if recorder.get() or self._credit < -COST:  # inside another, or it has given up
            return self._function(*args, **kwargs)
        given: Any = args
        roots: list[Any] = [self._function, _mode.get(), None]
        if kwargs or not all(map(_is_input, args)):
            roots[2] = sys.intern(repr(mapped(_is_input, (args, kwargs))))
            roots += [x for x in leaves((args, kwargs)) if not _is_input(x)]
            given = filter(_is_input, leaves((args, kwargs)))
        if not (snapshot := self._snapshot).holds(roots):
            names = [name for name, x in self._named(args, kwargs) if not _is_input(x)]
            named = list(zip(["model", "training=", "the arguments", *names], roots))
            snapshot = self._snapshot = Snapshot(named, snapshot.logs)

        # Arrays become tensors, so that NumPy on them is followed. The caller may change them.
        inputs = [wrap(x.copy("K")) if type(x) is ndarray else x for x in given] + snapshot.tensors
        twins = len(set(inputs)) < len(inputs) and [*map([*map(id, inputs)].index, map(id, inputs))]
        key: list[Any] = [snapshot.facts, twins]
        values = []
        for_backward, tapes, _ = scope.get()
        for x in inputs:
            values.append(value := x._value if x._buffer is None else x._buffer.array)
            flagged = x._requires_grad
            recorded = 2 if for_backward and flagged else is_watched(x._node, tapes) if tapes else 0
            key.append((value.shape, value.dtype, type(x), flagged, recorded, x._followers))

        for program in self._programs:
            if program.key == key:
                program.key, program.calls = key, program.calls + 1  # now quicker to compare
                if program.calls >= program.next_check and not program.recording.reason:
                    self._credit += COST  # a check costs nothing
                    break
                if not (program.forward or program.write()):
                    return self._eagerly(program.recording.reason, args, kwargs)
                if (result := program.run(inputs, values)) is not NotImplemented:
                    self._credit += 1
                    if program is not self._programs[0]:
                        self._put_first(program)
                    return result
        return self._record(args, kwargs, inputs, key, snapshot)

    def _eagerly(self, reason: str, args: Any, kwargs: Any) -> Any:
        self.why = reasons.outcome(reason)
        return self._function(*args, **kwargs)

    def _named(self, args: Any, kwargs: Any) -> list[tuple[str, Any]]:
        """Each argument with its name, or if it is a container, each thing in it."""
        names = [f"arg{i}" for i in range(len(args))]
        with suppress(TypeError, ValueError):  # it may be written in C
            given = inspect.signature(getattr(self._function, "forward", self._function)).parameters
            names[:] = [name for name, x in given.items() if x.kind < x.VAR_POSITIONAL] + names
        pairs = [*zip(names, args), *kwargs.items()]
        return [(name, x) for name, argument in pairs for x in leaves(argument)]

    def _put_first(self, program: Program) -> None:
        others = [x for x in self._programs if x is not program]
        self._programs = [program, *others][:MOST_RECORDINGS]

    def _record(self, args: Any, kwargs: Any, inputs: Any, key: Any, snapshot: Snapshot) -> Any:
        """Run the function eagerly, and either keep its steps or compare them with earlier ones."""
        named = self._named(args, kwargs)
        paths = [name for name, x in named if _is_input(x)] + snapshot.paths
        new = Program(recording := Recording(inputs, paths), key, snapshot)
        new.arguments = [(name, ... if _is_input(x) else x) for name, x in named]
        cause = reasons.difference(self._programs[0].facts() if self._programs else [], new.facts())
        if snapshot.too_large or self._credit < COST:
            self._credit -= 1
            cause = reasons.TOO_MUCH if snapshot.too_large else reasons.often(cause)
            return self._eagerly(cause, args, kwargs)

        self._credit -= COST
        arrays = [x for x in zip([x for _, x in named if _is_input(x)], inputs) if x[0] is not x[1]]
        tensors = iter(inputs)
        passed = mapped(lambda x: next(tensors) if _is_input(x) else x, (args, kwargs))
        passed = passed if arrays else (args, kwargs)
        before = Snapshot([("model", self._function), ("its arguments", passed)], snapshot.logs)
        try:
            result = recording.run(self._function, *passed)
        except (TypeError, AttributeError) as error:
            if not arrays:
                raise
            result = self._function(*args, **kwargs)  # it may need arrays to be just that
            recording.reason = reasons.failed(error)
        for array, tensor in [pair for pair in arrays if pair[1]._version]:
            array[...] = tensor._value
        recording.reason = before.side_effect() or recording.reason
        self._keep(new, cause)
        return result

    def _keep(self, new: Program, cause: str) -> None:
        """File a recording. If there is one for the same case already, the two must agree."""
        now = new.recording
        for old in [] if now.reason else [x for x in self._programs if x.key == new.key]:
            if old.recording.branches() == now.branches() and not old.recording.reason:
                self._put_first(old)
                old.next_check = 8 * old.calls
                if (step := old.recording.first_difference(now)) is not None:
                    old.recording.reason, old.forward = reasons.VARIES, None
                    raise reasons.not_repeatable(self._function, *step)
                return
        self._put_first(new)
        self.why = reasons.outcome(now.reason, cause)

    @property
    def source(self) -> Source:
        """A module that defines `value_and_grad`, made of the lines that a call runs."""
        for program in sorted(self._programs, key=lambda x: not x.differentiated())[:1]:
            if program.forward or program.write():
                return program.source
            self.why = reasons.outcome(program.recording.reason)
        raise reasons.no_source(self._function, self.why)

    @property
    def captured(self) -> dict[str, Tensor]:
        """The tensors that `value_and_grad` takes after the function's own arguments, by name."""
        return self.source.captured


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
        args: Example arguments, to record with now. That moves no running statistic, and uses
            up no random number. Without them, it records at its first call.
        kwargs: The same, by name.
    """
    if not callable(function):
        raise not_a_function(function)
    compiled = Compiled(function)
    if args or kwargs:
        state = generator().bit_generator.state
        tensors = Snapshot([("", (function, args, kwargs))], {}).tensors
        statistics = [(x, x._value) for x in tensors if x._stays_leaf and not x._is_source]
        with enable_grad(), GradientTape():
            compiled(*args, **kwargs)
        generator().bit_generator.state = state
        for x, value in [pair for pair in statistics if pair[0]._value is not pair[1]]:
            storage.replace(x, value)
    return compiled
