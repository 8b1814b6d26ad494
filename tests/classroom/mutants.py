"""Every small change that can be made to a solution, one at a time."""

import ast
import re
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv], ast.Pow: [ast.Mult], ast.MatMult: [ast.Mult],
    ast.Mod: [ast.Add], ast.Gt: [ast.GtE, ast.Lt, ast.NotEq], ast.GtE: [ast.Gt, ast.LtE],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Eq: [ast.NotEq, ast.GtE],
    ast.Is: [ast.IsNot], ast.IsNot: [ast.Is], ast.In: [ast.NotIn], ast.NotIn: [ast.In],
    ast.And: [ast.Or], ast.Or: [ast.And],
}  # fmt: skip
RELATIVES = [
    {"sum", "mean", "max"}, {"max", "min"}, {"maximum", "minimum"}, {"exp", "log", "sqrt", "abs"},
    {"zeros", "ones"}, {"zeros_like", "ones_like"}, {"reduce_mean", "reduce_sum"},
    {"add", "subtract", "multiply"}, {"lr", "momentum"}, {"beta1", "beta2"}, {"m", "v"},
]  # fmt: skip


def changed(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def replacements(node, variables):
    """Other operators, numbers, names and orders, and the node with a part left out."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
            if not isinstance(op, ast.Add | ast.Mult):
                yield changed(node, left=right, right=left)
        case ast.BoolOp(op, values):
            yield from (changed(node, op=OPERATORS[type(op)][0]()), *values)
        case ast.Compare(ops=[op]):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in variables:
            yield from (ast.Name(other, ast.Load()) for other in sorted(variables - {name}))
        case ast.Attribute(value, name, ast.Load()):
            others = {other for group in RELATIVES if name in group for other in group} - {name}
            yield from (changed(node, attr=other) for other in sorted(others))
            yield value
        case ast.Call(function, arguments, keywords):
            yield from arguments[:1]
            yield from (changed(node, keywords=[k for k in keywords if k != x]) for x in keywords)
            if isinstance(function, ast.Attribute):
                yield function.value
        case ast.Tuple([_, _, *_] as items, ast.Load()) | ast.List([_, _, *_] as items):
            yield from (changed(node, elts=items[::-1]), changed(node, elts=items[1:]))
        case ast.AugAssign(target, op, value):
            yield from (changed(node, op=other()) for other in OPERATORS[type(op)])
            yield from (ast.Assign([target], value), ast.Pass())
        case ast.Assign() | ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.If(test, body) | ast.While(test, body):
            yield ast.If(test if isinstance(node, ast.While) else ast.Constant(True), body, [])
        case ast.For(body=body):
            yield changed(node, body=[*body, ast.Break()])
    if isinstance(node, ast.For | ast.While | ast.With) and len(node.body) > 1:
        *rest, last = node.body  # an indentation slip, and two lines in the wrong order
        yield ast.If(ast.Constant(True), [changed(node, body=rest), last], [])
        yield changed(node, body=[*rest[:-1], last, rest[-1]])


def mutants(source):
    """Pairs of the first changed line and the changed source, in which every loop ends."""
    tree = ast.parse(source)
    original = ast.unparse(tree).split("\n")
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        variables = {argument.arg for argument in function.args.args} - {"self"}
        variables |= {
            node.id
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        for node in [node for statement in function.body for node in ast.walk(statement)]:
            for new in replacements(node, variables):
                mutant = ast.fix_missing_locations(deepcopy(tree, {id(node): deepcopy(new)}))
                text = ast.unparse(mutant)
                if lines := [b for a, b in zip(original, text.split("\n")) if a != b]:
                    text = re.sub(r"while (.*):", r"while next(FUEL) and (\1):", text)
                    yield lines[0].strip(), f"{text}\nFUEL = iter(range(1, 20_000))"
