"""Rewrite the tables in ops.md from the registry: `python docs/_build_ops.py`."""

import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from minigrad.ops import OPS
from minigrad.ops.dispatch import FUNCTIONS, NO_GRADIENT
from minigrad.ops.scipy_special import SPECIAL

PAGE = Path(__file__).with_name("ops.md")

TOPICS = {
    "Elementwise": "elementwise smooth piecewise",
    "Reductions and statistics": "reductions cumulative statistics skipping_nan",
    "Sorting and quantiles": "ordering",
    "Shapes and views": "shapes views",
    "Selecting": "indexing selecting sparse",
    "Joining and filling": "joining padding no_gradient",
    "Writing in place": "writers",
    "Products": "products einsum",
    "Linear algebra": "linalg norms factorizations",
    "Numerics and polynomials": "numerics polynomials",
    "Neural networks": "neural standardizing",
}
# The page lists these whichever NumPy builds it.
NEWER_THAN_2_0 = {"cumulative_prod", "cumulative_sum", "unstack", "matvec", "vecmat"}


def _name(function) -> str:
    if isinstance(function, tuple):
        return f"{function[0].__name__}.{function[1]}"
    name = function.__name__
    if getattr(np, name, None) is not function and getattr(np.linalg, name, None) is function:
        return f"linalg.{name}"
    return name


def _topic(ours) -> str:
    """By the module in which an op's first rule, or a function, was written."""
    if hasattr(ours, "rules"):
        rule = getattr(ours.rules, "rule", None) or next(filter(None, ours.rules), None)
        module = rule.__module__ if rule else "minigrad.ops.elementwise"
    else:
        module = ours.__module__
    file = Path(sys.modules[module].__file__).stem
    return next(topic for topic, files in TOPICS.items() if file in files.split())


def _code(names) -> str:
    return ", ".join(f"`{name}`" for name in sorted(set(names)))


def tables() -> str:
    functions, ops = defaultdict(list), defaultdict(list)
    for function, ours in FUNCTIONS.items():
        if _name(function) not in NEWER_THAN_2_0:
            functions[_topic(ours)].append(_name(function))
    for name, op in OPS.items():
        ops[_topic(op)].append(name)
    return "\n".join(
        [
            "| Topic | NumPy functions | Ops with rules of their own |",
            "|---|---|---|",
            *[f"| {t} | {_code(functions[t])} | {_code(ops[t])} |" for t in TOPICS],
            "",
            f"Where your NumPy has them: {_code(NEWER_THAN_2_0)}.",
            "",
            f"From `scipy.special`: {_code(SPECIAL)}.",
            "",
            f"With no gradient, giving plain NumPy results: {_code(map(_name, NO_GRADIENT))}.",
        ]
    )


def current_page() -> str:
    between_markers = r"(?s)(<!-- generated -->\n).*?(<!-- end -->)"
    page = PAGE.read_text(encoding="utf-8")
    return re.sub(between_markers, lambda found: f"{found[1]}{tables()}\n{found[2]}", page)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
