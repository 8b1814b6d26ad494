"""A rule's own source text, for the rules that cannot be followed op by op."""

import ast
import inspect
import os
from collections.abc import Sequence
from typing import Any


def _expression(rule: Any) -> ast.expr | None:
    """The one expression that a lambda or a one-line function returns."""
    try:
        tree = ast.parse("".join(inspect.findsource(rule)[0]))
        code = rule.__code__
    except (OSError, TypeError, SyntaxError, AttributeError):
        return None
    places = {(line, start, end) for line, _, start, end in code.co_positions()}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            body = node.body  # several lambdas may share a line
            if (body.lineno, body.col_offset, body.end_col_offset) in places:
                return body
        elif isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
            first = node.body[1 if ast.get_docstring(node) else 0]
            return first.value if isinstance(first, ast.Return) else None
    return None


def where(rule: Any) -> str:
    """A sentence that says where to read the rule, if it is written in Python."""
    code = getattr(rule, "__code__", None)
    if code is None:
        return ""
    place = f"{os.path.basename(code.co_filename)}:{code.co_firstlineno}"
    return f"This rule is shown as code. To read it all, see {place}."


def spelled(rule: Any, arguments: Sequence[str]) -> str | None:
    """The rule's expression with `arguments` written in for its parameters, if it has just one."""
    expression = _expression(rule)
    if expression is None or rule.__code__.co_argcount != len(arguments):
        return None
    given = dict(zip(rule.__code__.co_varnames, arguments))
    for node in ast.walk(expression):
        if isinstance(node, ast.Name):
            written = given.get(node.id, node.id)
            node.id = f"({written})" if written.startswith("−") else written
    return ast.unparse(expression)
