"""A recording's lines as Python functions: the ones that run, and the module to read."""

from collections.abc import Sequence
from contextvars import copy_context
from functools import partial, reduce
from operator import add
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from minigrad.compiler.recording import Recording
from minigrad.compiler.symbols import nodes_in, spelled
from minigrad.compiler.tracing import Traced
from minigrad.compiler.writing import Writer, needed
from minigrad.core.sparse import Rows
from minigrad.engine.creation import generator
from minigrad.errors.compiling import not_standalone

_SPARSE = "# A compiled call stops here, and keeps a table's gradient as its rows."


class Source(str):
    """A module's text."""

    supplied: list[str]  # what it needs but cannot define
    captured: dict[str, Any]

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


def _rows(shape: tuple[int, ...], indices: list[Any], parts: list[Any]) -> Rows:
    return reduce(add, map(partial(Rows, shape), indices, parts))


def _function(name: str, parameters: Sequence[str], *lines: str) -> str:
    body = [f"    {line}".rstrip() for line in lines]
    return "\n".join([f"def {name}({', '.join(parameters)}):", *body, ""])


class Code:
    """The lines, as a `forward` function and, by each result's slot, a `backward` one.

    `forward` returns what it has computed, and then the values to hand on to `backward`.
    """

    def __init__(self, recording: Recording) -> None:
        with np.errstate(all="call", call=lambda *error: None):  # so that "ignore" stands out
            copy_context().run(self._write, recording)
        self._shapes, recording.examples = [x.shape for x in recording.examples], []

    def _write(self, recording: Recording) -> None:
        trace = Traced(recording)
        returned = spelled((trace.results, trace.written, tuple(trace.kept.values())))
        order, ends = list(trace.nodes.values()), nodes_in(returned)
        forward = needed([*ends, *trace.guards], order)
        done = {*forward, *trace.inputs}
        passes = [(seed, spelled(found)) for seed, found in trace.passes.values()]
        backward = [needed(nodes_in(parts), order, done) for _, parts in passes]
        later = [x for _, parts in passes for x in nodes_in(parts)]
        later += [x for nodes in backward for node in nodes for x in node.operands]
        saved = [x for x in dict.fromkeys(later) if x in done]
        wholes = nodes_in(spelled(trace.dense))
        dense = needed(wholes, order, done.union(*backward[:1]))

        writer = self._writer = Writer([*ends, *later], [*forward, *dense], trace.rng.node)
        self._names = [writer.bind(*pair) for pair in zip(trace.inputs, recording.paths)]
        lines = writer.lines(forward, {*ends, *saved})
        state = [writer.names[x] for x in saved]
        end = f"return {writer.text(returned)}, [{', '.join(state)}]"
        functions = [_function("forward", self._names, *lines, end)]
        self._body, self._gradients = ["# Forward", *lines], {}
        self._value = writer.text(spelled(recording.rebuilt(trace.results)))
        for n, ((seed, parts), nodes) in enumerate(zip(passes, backward)):
            upstream, lines = writer.bind(seed), writer.lines(nodes, set(nodes_in(parts)))
            end = f"return {writer.text(parts)}"
            functions.append(_function(f"backward_{n}", [upstream, *state], *lines, end))
            if n == 0:
                start = f"{upstream} = np.ones_like({writer.text([(seed.name, 0)])})"
                self._body += ["", "# Backward", start, *lines, *[_SPARSE] * bool(dense)]
                self._body += writer.lines(dense, set(wholes))
                self._gradients = {i: writer.text(spelled(g)) for i, g in trace.dense.items()}

        names = {"np": np, "rng": _Generator(), "Rows": _rows, **writer.constants}
        for function in functions:
            exec(compile(function, "<compiled>", "exec"), names)
        self.forward, self.kept, self._draws = names["forward"], list(trace.kept), recording.draws
        self.backward = {
            slot: (names[f"backward_{n}"], list(found))
            for n, (slot, (_, found)) in enumerate(trace.passes.items())
        }
        self.nbytes = sum([x.value.nbytes for x in saved if x.parts])
        writer.forget()

    def module(self, arguments: Any, captured: dict[int, Any], wanted: list[int]) -> Source:
        """`value_and_grad`. An argument is an input if its value is `...`, and otherwise fixed."""
        names, parameters, checks, inputs = self._names, list[str](), [], list[int]()
        for name, plain in arguments:
            if plain is ...:
                parameters.append(names[len(inputs)])
                inputs.append(len(inputs))
            elif type(plain) in (int, float, bool, str, type(None)):
                parameters.append(self._writer.unique(name))
                checks.append(f"assert {parameters[-1]} == {''.join(spelled(plain))}")
        parameters += [names[i] for i in captured]
        inputs += captured
        listed = ", ".join([names[i] for i in inputs])
        checks.append(f"assert [np.shape(a) for a in [{listed}]] == SHAPES")
        wanted = [i for i in inputs if i in wanted]
        grads = [self._gradients.get(i, f"np.zeros_like({names[i]})") for i in wanted]
        end = f"return {self._value}, ({', '.join(grads)}{',' * (len(grads) == 1)})"
        header, supplied = self._writer.header()
        header += [f"SHAPES = {[self._shapes[i] for i in inputs]}"]
        header += ["rng = np.random.default_rng()"] * self._draws
        function = _function("value_and_grad", parameters, *checks, "", *self._body, end)
        source = Source("\n".join([*header, "", "", function]))
        source.supplied, source.captured = supplied, {names[i]: x for i, x in captured.items()}
        return source
