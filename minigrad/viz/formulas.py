"""Writing terms down as a teacher would: `·` is elementwise, and `@` is a matrix product."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from minigrad.core.sparse import Rows
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Op
from minigrad.viz import source, text
from minigrad.viz.terms import Term, follow, parameters
from minigrad.viz.tidying import made_by, tidy

# How tightly each kind of expression binds.
WORDS, COMPARISON, LOGIC, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)
_INFIX = {
    "add": ("+", SUM), "subtract": ("−", SUM), "multiply": ("·", PRODUCT),
    "divide": ("/", PRODUCT), "matmul": ("@", PRODUCT), "floor_divide": ("//", PRODUCT),
    "remainder": ("%", PRODUCT), "less": ("<", COMPARISON), "less_equal": ("≤", COMPARISON),
    "greater": (">", COMPARISON), "greater_equal": ("≥", COMPARISON), "equal": ("==", COMPARISON),
    "not_equal": ("≠", COMPARISON), "bitwise_and": ("&", LOGIC), "bitwise_or": ("|", LOGIC),
}  # fmt: skip
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_FIRST_SLOT = 0xE000  # in a template, a private-use character stands for each symbol
_SLOT = re.compile("([\ue000-\uf8ff])")
_CONSTANTS = {math.pi: "π", math.log(2): "log(2)", math.log(10): "log(10)"}
_LONGEST_SETTING = 40
# A longer rule reads better as its author wrote it, with its helper functions by name.
_MOST_OPS, _MOST_LETTERS = 24, 110


class Formula(NamedTuple):
    """An expression that can be written with names or with numbers. `str()` gives the names."""

    template: str
    symbols: list[Term]
    comes_to: Any = 0  # its value, if the rule was followed op by op
    note: str = ""

    def pieces(self, numbers: bool = False) -> list[Any]:
        """Its text and its symbols in order, with the brackets that either spelling needs."""
        parts = _SLOT.split(self.template)
        pieces: list[str | Term] = [parts[0]]
        for before, slot, after in zip(parts[::2], parts[1::2], parts[2::2]):
            symbol = self.symbols[ord(slot) - _FIRST_SLOT]
            suffixed = bool(re.match(r"[^ ,)\]]", after))
            if numbers:
                after_sign = bool(re.search(r"[^(,\[ =] *$", before))
                unclear = is_negative(symbol._value) and (suffixed or after_sign)
            else:
                divides = after.startswith(" /") or before.endswith("/ ")
                unclear = not re.fullmatch(r"[\w.\[\]'′]+", symbol.name) and (suffixed or divides)
            pieces += ["(", symbol, ")" + after] if unclear else [symbol, after]
        return pieces

    def __str__(self) -> str:
        return "".join([x if isinstance(x, str) else x.name for x in self.pieces()])


class _Writer:
    def __init__(self) -> None:
        self.symbols: list[Term] = []
        self.guessed = False  # some array had no name to go by

    def symbol(self, term: Term) -> str:
        self.guessed |= not term.name
        for place, known in enumerate(self.symbols):
            if known._value is term._value and known.name == term.name:
                return chr(_FIRST_SLOT + place)
        term.name = term.name or ("mask" if np.result_type(term._value).kind == "b" else "c")
        while any(known.name == term.name for known in self.symbols):
            term.name += "′"
        self.symbols.append(term)
        return chr(_FIRST_SLOT + len(self.symbols) - 1)

    def write(self, x: Any, at_least: int = COMPARISON) -> str:
        written, binding = self._written(x)
        return written if binding >= at_least else f"({written})"

    def _written(self, x: Any) -> tuple[str, int]:
        if isinstance(x, float) and x in _CONSTANTS:
            return _CONSTANTS[x], ATOM
        if isinstance(x, int | float | np.number) and not isinstance(x, bool):
            return text.number(x, 7).replace("-", "−", int(x < 0)), SIGN if x < 0 else ATOM
        if not isinstance(x, Term):
            return self.setting(x), ATOM
        if x.op is None:
            return self.symbol(x), ATOM
        name, args = x.op.name, x.args
        if own_rules(x.op):
            return self.call(x.op, args), ATOM
        if name in _INFIX:
            sign, binding = _INFIX[name]
            left = SUM if binding <= LOGIC else binding
            mixed = name == "matmul" or made_by(args[0]) == "matmul"  # a · b @ c misleads
            first = self.write(args[0], SIGN if binding == PRODUCT and mixed else left)
            second = self.write(args[1], max(left, binding + 1))
            bracket = second.startswith("−") and binding >= SUM
            return f"{first} {sign} {f'({second})' if bracket else second}", binding
        if name in ("negative", "invert"):
            return ("−" if name == "negative" else "~") + self.write(args[0], POWER), SIGN
        if name == "power":
            base, exponent = self.write(args[0], ATOM), args[1]
            if isinstance(exponent, int | float) and exponent in range(-9, 10):
                return base + str(int(exponent)).translate(_RAISED), POWER
            return f"{base}^{self.write(exponent, ATOM)}", POWER
        if name == "transpose" and args[1] == (*range(x.ndim - 2), x.ndim - 1, x.ndim - 2):
            return self.write(args[0], ATOM) + ("ᵀ" if x.ndim == 2 else ".mT"), ATOM
        if name in ("stack", "concatenate"):
            axis = args[0] if name == "stack" else args[0][0]
            return f"{name}([{_joined(list(map(self.write, args[1:])))}], axis={axis})", ATOM
        if name == "scatter":
            return self.scattered(args[0][0], args[0][1], args[1:]), WORDS
        if name == "index":
            return f"{self.write(args[0], ATOM)}[{self.index(args[1])}]", ATOM
        if name == "gather":
            return f"gather({self.write(args[0])}, {self.index(args[1])})", ATOM
        if name == "setitem":
            old, new = map(self.write, args[:2])
            return f"({old} with [{self.index(args[2])}] set to {new})", ATOM
        return self.call(x.op, args), ATOM

    def call(self, op: Op, args: Sequence[Any]) -> str:
        names, written = parameters(op), list[str]()
        for position, arg in enumerate(args):
            keyword = names[position] if op.operands <= position < len(names) else None
            if keyword == "memo":  # what forward saved for the rule, and no setting
                continue
            if keyword is None or (isinstance(arg, Term) and "=" not in "".join(written)):
                written.append(self.write(arg))
            elif not (keyword in ("axis", "keepdims") and (arg is None or arg is False)):
                written.append(f"{keyword}={self.write(arg)}")
        return f"{text.printable(op.name)}({_joined(written)})"

    def index(self, index: Any) -> str:
        return ", ".join(map(self.setting, np.index_exp[index])) or "()"

    def setting(self, x: Any) -> str:
        if isinstance(x, slice):
            bounds = [x.start, x.stop] + ([] if x.step is None else [x.step])
            return ":".join("" if bound is None else str(bound) for bound in bounds)
        if isinstance(x, np.ndarray):
            short = 0 < x.size <= 12 and len(str(x.tolist())) <= _LONGEST_SETTING
            return str(x.tolist()) if short else self.symbol(Term(x, "ids"))
        if isinstance(x, tuple | list):
            parts = [repr(p) if isinstance(p, slice) else self.setting(p) for p in x[:12]]
            return f"({', '.join(parts)}{', …' if len(x) > 12 else ',' if len(x) == 1 else ''})"
        if isinstance(x, np.dtype | np.generic):
            return str(x)
        name = getattr(x, "__name__", None)
        return "..." if x is Ellipsis else text.printable(name or repr(x), _LONGEST_SETTING)

    def scattered(self, shape: Any, indices: Any, parts: Any, rows: bool = False) -> str:
        zeros, each = f"zeros({', '.join(map(str, shape))})", []
        for index, part in zip(map(self.index, indices), parts):
            place = f"rows {index} of {zeros}" if rows else f"{zeros} at [{index}]"
            each.append(f"{self.write(part)} added into {place}")
        return each[0] if len(each) == 1 else _joined([f"({one})" for one in each], " + ")


def _joined(parts: list[str], between: str = ", ") -> str:
    return between.join(parts if len(parts) <= 12 else [*parts[:3], "…", parts[-1]])


def is_negative(x: Any) -> bool:
    """Whether it is a lone number that needs brackets after a sign."""
    return not getattr(x, "shape", ()) and bool(x < 0)


def own_rules(op: Op) -> bool:
    """Whether a learner made this op, in which case its name says nothing of what it does."""
    return isinstance(op.rules, tuple) and any(hasattr(r, "__wrapped__") for r in op.rules)


def forward_formula(op: Op, out: Any, inputs: Sequence[Any]) -> Formula:
    """The op itself, applied to its inputs."""
    writer, term = _Writer(), Term(out, "", op, *inputs)
    written = writer.write(tidy(term) if op.name == "square" else term, WORDS)
    return Formula(written, writer.symbols)


def _followed(result: Any, writer: _Writer) -> str | None:
    """What a rule made of its stand-ins, unless that is too long to read."""
    written = None
    if isinstance(result, Scattered) and result.rest is None:
        parts = list(map(tidy, result.parts))
        written = writer.scattered(result.shape, result.indices, parts, type(result) is Rows)
    elif isinstance(result, Term) and result.length <= _MOST_OPS:
        written = writer.write(tidy(result), WORDS)
    return written if written and len(written) <= _MOST_LETTERS and "…" not in written else None


def rule_formula(op: Op, position: int, arguments: Sequence[Any]) -> Formula:
    """The local rule for one input, given `(upstream, out, *inputs)`."""
    # As its author wrote it, without the checks that `primitive` puts around it.
    rule = getattr(op.rules[position], "__wrapped__", op.rules[position])
    result, writer = follow(rule, arguments), _Writer()
    template = _followed(result, writer)
    if template and not (writer.guessed and own_rules(op)):
        aside = [s.name for s in writer.symbols if not any(s is given for given in arguments)]
        aside = [name for name in aside if not name.startswith("ids")]
        note = f"Worked out by the rule from the values: {', '.join(aside)}." if aside else ""
        return Formula(template, writer.symbols, getattr(result, "_value", 0), note)

    writer = _Writer()
    written = [writer.write(argument) for argument in arguments]
    name = getattr(rule, "__name__", "rule").replace("<lambda>", "rule")
    template = source.spelled(rule, written) or f"{name}({_joined(written)})"
    return Formula(template, writer.symbols, note=source.where(rule))
