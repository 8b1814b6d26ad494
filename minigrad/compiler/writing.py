"""Nodes as lines of Python: what gets a variable, its name, and what is done in place."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from minigrad.compiler.symbols import ANY, ATOM, Node, spelled
from minigrad.ops.op import OPS, Op
from minigrad.ops.unread import LARGE

_RESERVED = {*keyword.kwlist, "np", "rng", "OPS", "Rows", "slice", "ValueError", "value_and_grad"}
_WIDEST, _OFTEN = 44, 4
"""The longest expression to put inside another, and how many uses earn a number its own name."""

STALE = 'raise ValueError("this was recorded for values that go the other way here")'


def identifier(text: str) -> str:
    """A variable's name that looks like `text`, and can be nothing but a name."""
    words = unicodedata.normalize("NFKC", str(text)).removeprefix("self.").replace(".layers[", "[")
    name = "_".join(re.findall(r"[^\W_]+", words))[:60]
    return name if name.isidentifier() else f"t_{name}" if f"t_{name}".isidentifier() else "t"


def needed(roots: Iterable[Node], order: Iterable[Node], done: Any = ()) -> list[Node]:
    """The nodes that have to be computed for the roots, in order. Any other is dead code."""
    found, waiting = set(), list(roots)
    while waiting:
        if (node := waiting.pop()) not in found and node not in done:
            found.add(node)
            waiting += node.operands
    return [node for node in order if node in found and node.parts]


class Writer:
    def __init__(self, everything: Sequence[Node], roots: Iterable[Node]) -> None:
        self.names: dict[Node, str] = {}  # the variables
        self.constants: dict[str, Any] = {}
        self._uses = Counter([*roots, *[x for node in everything for x in node.operands]])
        self._inlined: dict[Node, str] = {}
        self._taken: Counter[str] = Counter(_RESERVED)

    def unique(self, text: str) -> str:
        name = stem = identifier(text)
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name

    def free(self, text: str, others: Sequence[str]) -> str:
        """A name that is not in use, and is not taken by asking."""
        name = identifier(text)
        while name in self._taken or name in others:
            name += "_"
        return name

    def forget(self) -> None:
        """Let go of the nodes, which hold example values."""
        self.names, self._inlined, self._uses = {}, {}, Counter()

    def text(self, parts: Iterable[Any]) -> str:
        return "".join([x if type(x) is str else self._operand(*x) for x in parts])

    def _operand(self, node: Node, binds: int) -> str:
        if node in self.names:
            return self.names[node]
        if node.constant and not (node.literal and self._uses[node] < _OFTEN):
            self.names[node] = name = self.unique(_describe(node.value)[0])
            self.constants[name] = node.value
            return name
        text = node.literal or self._inlined[node]
        return text if node.binds >= binds else f"({text})"

    def name(self, node: Node) -> str:
        if type(of := node.name) is Node:
            return f"grad_{self.names.get(of) or self.name(of)}"
        return str(node.name or "t")

    def lines(self, nodes: Sequence[Node], kept: set[Node]) -> list[str]:
        """The code for some nodes. Those `kept` are used after it, and so stay as they are."""
        inside = set(nodes) - kept
        reused = {x for node in nodes if (x := node.updates) in inside and self._uses[x] == 1}
        for node in reversed(nodes):  # a sum has the name of its total from the start
            if node.updates in reused:
                node.updates.name = node.name or node.updates.name
        rows: list[tuple[Node, list[str]]] = []
        for node in nodes:
            self.names.pop(node, None)
            named = node.shown or (type(node.name) is Node and node.name in self.names)
            alone = named or node.note or node.quiet or node in reused or node.updates in reused
            if not (alone or node in kept or self._uses[node] > 1):
                self._inlined[node] = self.text(node.parts)
                if len(self._inlined[node]) <= _WIDEST:
                    continue
            rows.append((node, self._statement(node, node.updates in reused)))
        return self._freeing(rows, inside - reused)

    def _statement(self, node: Node, reuses: bool) -> list[str]:
        if node.parts[-1] == ":":
            return [self.text(node.parts), f"    {STALE}"]
        old, text, lines = node.updates, self.text(node.parts), []
        name = self.names[node] = self.names[old] if reuses else self.unique(self.name(node))  # type: ignore[index]
        if old and node.binds == ANY:
            if not (reuses and old.fresh):
                lines = [f"{name} = {self._operand(old, ATOM)}.copy()"]
            first = node.parts.index((old, ATOM))
            line = self.text([*node.parts[:first], name, *node.parts[first + 1 :]])
        elif old and reuses and old.fresh:
            right = self.text([(x[0], ANY) if type(x) is tuple else x for x in node.parts[2:]])
            line = f"{name} {node.parts[1].strip()}= {right}"
        else:
            line = f"{name} = {text}"
        lines.append(f"{line}  # {node.note}" if node.note else line)
        return (
            [f"with np.errstate({node.quiet}):", *[f"    {x}" for x in lines]]
            if node.quiet
            else lines
        )

    def _freeing(self, rows: list[tuple[Node, list[str]]], temporary: set[Node]) -> list[str]:
        """The lines, with each large array deleted after its last use, as eager code would."""
        large = {x for x in temporary if x in self.names and np.asarray(x.value).nbytes > LARGE}
        for node, lines in reversed(rows) if large else ():
            waiting = node.operands
            for x in waiting:  # which grows as we go
                waiting += [] if x in self.names else x.operands
            if last := [self.names[x] for x in dict.fromkeys(waiting) if x in large]:
                lines.append(f"del {', '.join(last)}")
            large.difference_update(waiting)
        return [line for _, lines in rows for line in lines]

    def header(self) -> tuple[list[str], list[str]]:
        """The imports and constants, and the names of those that cannot be written down."""
        lines, supplied = [], []
        for name, value in self.constants.items():
            if text := _describe(value)[1]():
                lines.append(f"{name} = {text}")
            elif (
                getattr(value, "__module__", "").startswith("minigrad.")
                and getattr(value, "__qualname__", "").isidentifier()
            ):
                lines.append(f"from {value.__module__} import {value.__qualname__} as {name}")
            else:
                lines.append(f"# {name} is supplied by the program that compiled this.")
                supplied.append(name)
        ours = ["from minigrad.ops import OPS"] if any(["= OPS[" in x for x in lines]) else []
        return ["import numpy as np", *ours, *[""] * bool(lines), *lines], supplied


def _describe(value: Any) -> tuple[str, Any]:
    """A name for a constant, and a function that spells it, or gives None if it has no spelling."""
    if isinstance(value, Op):
        listed = OPS.get(value.name) is value
        return value.name.upper(), lambda: f"OPS[{value.name!r}]" if listed else None
    if not isinstance(value, np.ndarray | np.generic) or value.dtype.kind not in "biuf":
        return getattr(value, "__name__", "setting").upper(), lambda: None
    dtype, shape = f"np.{value.dtype.name}", value.shape
    if not value.ndim:
        number = "".join(spelled(value.item()))
        name = {"0": "ZERO", "1": "ONE", "2": "TWO", "0.5": "HALF"}.get(
            number.removesuffix(".0"), "NUMBER"
        )
        scalar = isinstance(value, np.generic)
        return name, lambda: f"{dtype}({number})" if scalar else f"np.array({number}, {dtype})"
    for name, filler in (("zeros", 0), ("ones", 1)):
        if value.tobytes() == np.full(shape, filler, value.dtype).tobytes():
            return name.upper(), lambda name=name: f"np.{name}({shape}, {dtype})"
    if value.dtype.kind in "iu" and np.array_equal(value, np.arange(value.size)):
        return "ROWS", lambda: f"np.arange({value.size}, dtype={dtype})"

    def written() -> str:
        numbers = repr(value.ravel().tolist()).replace("inf", "np.inf").replace("nan", "np.nan")
        return f"np.array({numbers}, {dtype})" + f".reshape{shape}" * (value.ndim > 1)

    return "CONSTANT", written
