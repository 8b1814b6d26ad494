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

_RESERVED = [*keyword.kwlist, "np", "rng", "OPS", "Rows", "SHAPES", "slice", "ValueError"]
_NUMBERS = {0: "ZERO", 1: "ONE", 2: "TWO", 0.5: "HALF"}
_REFUSAL = 'raise ValueError("the recording took the other branch here")'
_SUPPLIED = "...  # supplied by the program that compiled this"
_WIDEST, _OFTEN = 44, 4
"""The longest expression to put inside another, and how many uses earn a number its own name."""


def needed(roots: Iterable[Node], order: Iterable[Node], done: Any = ()) -> list[Node]:
    """The nodes that have to be computed for the roots, in order. Any other is dead code."""
    found, waiting = set(), list(roots)
    while waiting:
        if (node := waiting.pop()) not in found and node not in done:
            found.add(node)
            waiting += node.operands
    return [node for node in order if node in found and node.parts]


class Writer:
    def __init__(self, uses: Iterable[Node], users: Iterable[Node], rng: Node) -> None:
        self.names = {rng: "rng"}  # the variables
        self.constants: dict[str, Any] = {}
        self._uses = Counter([*uses, *[x for node in users for x in node.operands]])
        self._inlined: dict[Node, str] = {}
        self._taken = Counter(_RESERVED)

    def forget(self) -> None:
        """Let go of the nodes, which hold example values."""
        self.names, self._inlined, self._uses = {}, {}, Counter()

    def unique(self, text: str) -> str:
        """A new variable that looks like `text`, and can be nothing but a name."""
        text = unicodedata.normalize("NFKC", str(text)).replace(".layers[", "[")
        stem = "_".join(re.findall(r"[^\W_]+", text.removeprefix("self.")))[:60]
        name = stem = next(x for x in (stem, f"t_{stem}", "t") if x.isidentifier())
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name

    def bind(self, node: Node, name: str = "") -> str:
        self.names[node] = self.unique(name or self._name(node))
        return self.names[node]

    def _name(self, node: Node) -> str:
        if type(of := node.name) is Node:
            return f"grad_{self.names.get(of) or self._name(of)}"
        return str(node.name or "t")

    def text(self, parts: Iterable[Any]) -> str:
        return "".join([x if type(x) is str else self._operand(*x) for x in parts])

    def _operand(self, node: Node, binds: int) -> str:
        rare_number = node.literal and self._uses[node] < _OFTEN
        if node.constant and not (node in self.names or rare_number):
            self.constants[self.bind(node, _described(node.value)[0])] = node.value
        if node in self.names:
            return self.names[node]
        text = node.literal or self._inlined[node]
        return text if node.binds >= binds else f"({text})"

    def lines(self, nodes: Sequence[Node], kept: set[Node]) -> list[str]:
        """The code for some nodes. Those `kept` are used after it, and so stay as they are."""
        inside, rows = set(nodes) - kept, {}
        reused = {x for node in nodes if (x := node.updates) in inside and self._uses[x] == 1}
        for node in reversed(nodes):  # a sum has the name of its total from the start
            if node.updates in reused:
                node.updates.name = node.name or node.updates.name
        for node in nodes:
            self.names.pop(node, None)
            text = self._inlined[node] = self.text(node.parts)
            named = node.shown or node.note or (type(node.name) is Node and node.name in self.names)
            shared = self._uses[node] > 1 or not reused.isdisjoint([node, node.updates])
            if named or shared or node in kept or node.quiet or len(text) > _WIDEST:
                rows[node] = self._statement(node, text, node.updates in reused)

        # Delete each large array after its last use, as eager code would.
        large = {x for x in rows.keys() - reused - kept if getattr(x.value, "nbytes", 0) > LARGE}
        for node, lines in reversed(rows.items()) if large else ():
            for x in (used := node.operands.copy()):  # which grows as we go
                used += [] if x in self.names else x.operands
            lines += [f"del {self.names[x]}" for x in dict.fromkeys(used) if x in large]
            large.difference_update(used)
        return [line for lines in rows.values() for line in lines]

    def _statement(self, node: Node, text: str, reuses: bool) -> list[str]:
        if text[-1] == ":":
            return [text, f"    {_REFUSAL}"]
        old, lines = node.updates, []
        name = self.names[node] = self.names[old] if reuses else self.bind(node)
        if old and node.binds == ANY:  # it is a statement, which changes `old`
            lines = [] if reuses and old.fresh else [f"{name} = {self._operand(old, ATOM)}.copy()"]
            at = node.parts.index((old, ATOM))
            line = self.text([*node.parts[:at], name, *node.parts[at + 1 :]])
        elif reuses and old.fresh:
            right = [(x[0], ANY) if type(x) is tuple else x for x in node.parts[2:]]
            line = f"{name} {node.parts[1].strip()}= {self.text(right)}"
        else:
            line = f"{name} = {text}"
        lines.append(f"{line}  # {node.note}" if node.note else line)
        return [f"with np.errstate({node.quiet}): {x}" if node.quiet else x for x in lines]

    def header(self) -> tuple[list[str], list[str]]:
        """The imports and constants, and the names of those that cannot be written down."""
        texts = {name: _described(x, True)[1] for name, x in self.constants.items()}
        lines = [f"{name} = {text or _SUPPLIED}" for name, text in texts.items()]
        ours = ["from minigrad.ops import OPS"] * any(["= OPS[" in line for line in lines])
        return ["import numpy as np", *ours, "", *lines], [x for x in texts if not texts[x]]


def _described(x: Any, in_full: bool = False) -> tuple[str, str]:
    """A name for a constant, and how to write it, if that can be done."""
    if isinstance(x, Op):
        return x.name.upper(), f"OPS[{x.name!r}]" if OPS.get(x.name) is x else ""
    if not isinstance(x, np.ndarray | np.generic) or x.dtype.kind not in "biuf":
        return getattr(x, "__name__", "setting").upper(), ""
    dtype = f"np.{x.dtype.name}"
    for name, like in [("zeros", np.zeros_like), ("ones", np.ones_like)] if x.ndim else []:
        if x.tobytes() == like(x).tobytes():
            return name.upper(), f"np.{name}({x.shape}, {dtype})"
    if x.dtype.kind in "iu" and np.array_equal(x, np.arange(x.size)):
        return "ROWS", f"np.arange({x.size}, dtype={dtype})"
    numbers = "".join(spelled(x.tolist())) if in_full else ""
    text = f"np.array({numbers}, {dtype})" if isinstance(x, np.ndarray) else f"{dtype}({numbers})"
    return "CONSTANT" if x.ndim else _NUMBERS.get(x.item(), "NUMBER"), text
