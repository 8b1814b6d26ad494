"""Build your own engine, in stages. Each case is a few lines that use the student's own names.

In a case, `a`, `b` and `g` are (2, 3) arrays, `v` is (3,) and `w` is (3, 2). The same letter in
upper case is a tensor of that array.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minigrad as mg
from minigrad.classroom import drivers
from minigrad.classroom import mistakes as m
from minigrad.classroom.cases import numbers, vjp
from minigrad.classroom.catalogue.texts import exercise
from minigrad.classroom.exercise import Case

_stage = partial(exercise, driver=drivers.program)
_SHAPES = {"a": (2, 3), "b": (2, 3), "g": (2, 3), "v": (3,), "w": (3, 2)}


def _cases(rng: Generator, *rows: tuple[Any, ...]) -> Iterator[Case]:
    """A row has what it probes, its code, the right value's formula, and mistakes with theirs.

    In a formula, `d("A * B", g)` is what minigrad passes back to each tensor, in order of name.
    """
    names: dict[str, Any] = {name: numbers(rng, *shape) for name, shape in _SHAPES.items()}

    def tensors(code: str) -> list[str]:
        return sorted(set(re.findall(r"\b[ABVW]\b", code)))

    def d(code: str, g: Any = None) -> Any:
        forward = eval(f"lambda {', '.join(tensors(code))}: {code}", names)
        return vjp(forward, g, *(names[name.lower()] for name in tensors(code)))

    names |= {"np": np, "mg": mg, "d": d, "trained": _trained}
    for probes, code, right, *wrong in rows:
        code = "".join(f"{name} = Tensor({name.lower()})\n" for name in tensors(code)) + code
        inputs = {name: names[name] for name in _SHAPES if re.search(rf"\b{name}\b", code)}
        known = [(mistake, eval(formula, names)) for mistake, formula in wrong]
        yield Case(inputs | {"code": code}, eval(right, names), known, probes)


@_stage()
def engine_1_tensor(rng: Generator) -> Iterator[Case]:
    ops = "A + B, A * B, A @ W, (A * Tensor(0.1)).relu(), A.sum()"
    values = "a + b, a * b, a @ w, a.clip(0) / 10, a.sum()"
    return _cases(
        rng,
        (m.NOT_KEPT, "A.value, A.op, len(A.inputs), A.extra, A.grad", "a, None, 0, None, None"),
        (m.NOT_KEPT, "c = a.copy()\nt = Tensor(c)\nc[0] = 0\nt.value", "a"),
        (m.NOT_KEPT, "t = Tensor([1], 'op', [A], 7)\nt.value.dtype == float, t.extra", "True, 7"),
        (m.WRONG_FORWARD, f"[t.value for t in ({ops})]", values),
        (m.NOT_RECORDED, f"[t.op for t in ({ops})]", "'add multiply matmul relu sum'.split()"),
        (m.NOT_RECORDED, "[list(t.inputs) == [A, B] for t in (A + B, A * B)]", "True, True"),
        (m.NOT_RECORDED, "list((A @ W).inputs) == [A, W]", "True"),
        (m.NOT_RECORDED, "[*A.relu().inputs, *B.sum().inputs] == [A, B]", "True"),
        (m.NOT_KEPT, "A.time < B.time < (A + B).time", "True"),
        (m.NOT_WRAPPED, "[t.inputs[1].value for t in (A + 2, A * b, A @ w)]", "2, b, w"),
        (m.NOT_WRAPPED, "[t.value for t in (2 + A, b * A, w @ A)]", "2 + a, b * a, w @ a"),
        (m.NOT_RECORDED, "[A in t.inputs for t in (2 + A, b * A)]", "True, True"),
        (m.NOT_RECORDED, "t = w @ A\nt.op, [x.value for x in t.inputs]", "'matmul', [w, a]"),
    )


@_stage(after=[engine_1_tensor])
def engine_2_rules(rng: Generator) -> Iterator[Case]:
    def row(probes: m.Mistake, op: str, code: str, g: str = "g") -> tuple[Any, ...]:
        right, ignored = f"d({code!r}, {g})", f"d({code!r}, np.ones_like({g}))"
        wrong = (m.UPSTREAM_IGNORED, ignored), (m.SWAPPED, f"{right}[::-1]")
        return probes, f"RULES[{op!r}]({code}, {g})", right, *wrong[: 1 + (op == "multiply")]

    return _cases(
        rng,
        row(m.WRONG_RULE, "add", "A + B"),
        row(m.WRONG_RULE, "multiply", "A * B"),
        row(m.WRONG_RULE, "relu", "A.relu()"),
        row(m.WRONG_RULE, "sum", "A.sum()", "np.array(1.5)"),
        row(m.WRONG_RULE, "matmul", "A @ W", "g[:, :2]"),
        row(m.BROADCAST, "add", "A + V"),
        (m.BROADCAST, "RULES['add'](Tensor(2) + A, g)", "g.sum(), g"),
        (m.BROADCAST, "RULES['add'](Tensor([v]) + A, g)", "[g.sum(0)], g"),
        (
            m.BROADCAST,
            "RULES['multiply'](Tensor(a[:, :1]) * V, g)",
            "(g @ v)[:, None], a[:, 0] @ g",
        ),
        (m.DIVIDED_BY_INPUT, "RULES['multiply'](Tensor(0 * a) * B, g)", "g * b, 0 * g"),
        (m.KINK, "RULES['relu'](Tensor([0, 0.01, -0.01]).relu(), v)", "[v * [0, 1, 0]]"),
    )


_LADDER = """\
class Counted(list):
    def __iter__(self):
        return visits.append(1) or super().__iter__()
visits, t = [], A
for _ in range(10):
    t = t.relu() + t
    t.inputs = Counted(t.inputs)
A in sweep(t) and len(visits) < 500"""


@_stage(after=[engine_1_tensor, engine_2_rules])
def engine_3_sweep(rng: Generator) -> Iterator[Case]:
    fork = "t = A * B\nsweep(({}).sum())[A]"
    late = "t = A * B\nu = t * t\ntotals = sweep(u * 2, u.time)\n"
    odd = "RULES['odd'] = lambda out, g: ['as it is']\n"
    # The list frees the tensors one by one. Freed by each other, they overflow a browser's stack.
    deep = "chain = [V]\nfor _ in range(1200):\n    chain.append(chain[-1] + 1)\n"
    probe = "RULES['fork'] = lambda out, g: calls.append(1) or [g, g]\ncalls, t = [], A\n"
    probe += "for _ in range(8):\n    t = Tensor(a, 'fork', [t, t])\n"
    return _cases(
        rng,
        (m.CHAIN_RULE, "t = A * B\nfound = sweep(t)\nfound[t], found[A], found[B]", "a**0, b, a"),
        (m.SWEEP_ORDER, "sweep((A @ W).relu().sum())[W]", "d('(a @ W).relu().sum()')[0]"),
        (m.OVERWRITTEN, "sweep(A * A)[A]", "2 * a"),
        (m.TOO_EARLY, fork.format("t * (t + 1)"), "(2 * a * b + 1) * b"),
        (m.TOO_EARLY, fork.format("(t + 1) * 2 * t"), "(4 * a * b + 2) * b"),
        (m.EVERY_PATH, probe + "sweep(t)\nlen(calls)", "8"),
        (m.EVERY_PATH, _LADDER, "True"),
        (m.SHARED_ARRAY, probe + "totals = sweep(t)\ntotals[t], totals[A]", "a**0, 256 * a**0"),
        (m.SHARED_ARRAY, odd + "sweep(Tensor(a, 'odd', [A]))[A]", "'as it is'"),
        (m.SINCE, late + "totals[t], A in totals", "4 * a * b, False"),
        (m.WRONG_HOME, "sweep(A * A)[A], A.grad", "2 * a, None"),
        (m.RECURSION, f"{deep}sweep(chain[-1])[V]", "v**0"),
    )


@_stage(after=[*engine_3_sweep.after, engine_3_sweep])
def engine_4_styles(rng: Generator) -> Iterator[Case]:
    early = "tape = Tape()\nt = A * B\nwith tape:\n    u = t * A\n"
    taped = "with Tape() as tape:\n    loss = (A * B).sum()\n"
    return _cases(
        rng,
        (m.WRONG_HOME, "t = A * B\nbackward(t.sum())\nA.grad, B.grad, t.grad", "b, a, None"),
        (m.OVERWRITTEN, "backward((A * b).sum())\nbackward((A * g).sum())\nA.grad", "b + g"),
        (m.SHARED_ARRAY, "A.grad = g\nbackward(A.sum())\nA.grad", "g + 1"),
        (m.TAPE_RESULT, taped + "tape.gradient(loss, [B, A])", "a, b"),
        (m.TAPE_STORES, taped + "A.grad = g\ntape.gradient(loss, [A]), A.grad", "[b], g"),
        (m.TAPE_RESULT, taped + "    found = tape.gradient(loss, [A])\nfound", "[b]"),
        (m.TAPE_LIMITS, taped + "tape.gradient(loss, [V, A])", "None, b"),
        (m.TAPE_LIMITS, taped + "tape.gradient(loss.relu(), [A, B])", "None, None"),
        (m.TAPE_LIMITS, early + "tape.gradient(u, [A, t, B])", "a * b, a, None"),
    )


@_stage(after=[*engine_4_styles.after, engine_4_styles])
def engine_5_gather(rng: Generator) -> Iterator[Case]:
    rows, dense = "Rows((3, 3), np.array([2, 0]), a)", "np.array([a[1], 0 * v, a[0]])"
    twice = "backward((gather(W, [0, 2]) * gather(W, [1, 2])).sum())\n"
    return _cases(
        rng,
        (m.WRONG_FORWARD, "gather(W, [2, 0, 2]).value", "w[[2, 0, 2]]"),
        (m.NOT_RECORDED, "t = gather(W, [1])\nt.op, list(t.inputs) == [W]", "'gather', True"),
        (m.ROWS_MISPLACED, f"{rows}.dense()", dense),
        (m.ROWS_OVERWRITTEN, "Rows((2, 3), np.array([1, 1]), a).dense()", "[0 * v, a.sum(0)]"),
        (m.MADE_DENSE, f"r = {rows}\ntype(r + r) is Rows, len(r.values)", "True, 2"),
        (m.ROWS_MISPLACED, f"r = {rows}\n(r + r).dense()", f"2 * {dense}"),
        (m.ROWS_MISPLACED, f"r = {rows}\nr + w @ b, w @ b + r", f"[{dense} + w @ b] * 2"),
        (m.MADE_DENSE, twice + "type(W.grad) is Rows", "True"),
        (m.ROWS_MISPLACED, twice + "W.grad.dense()", "w[[1, 0, 2]] * [[1], [1], [2]]"),
    )


@_stage(after=[*engine_5_gather.after, engine_5_gather])
def engine_6_optimizer(rng: Generator) -> Iterator[Case]:
    sgd = "sgd = SGD([A, B], 0.1, 0.8)\n"
    none = "sgd.apply_gradients([(None, A), (g, B)])\n"
    rows = "sgd.apply_gradients([(Rows((2, 3), np.array([1, 1]), b), A)])\n"
    once, both = "sgd.apply_gradients([(g, A)])\n", "sgd.apply_gradients(zip([g, a], [A, B]))\n"
    return _cases(
        rng,
        (m.WRONG_UPDATE, sgd + once + "A.value", "a - g / 10", (m.WRONG_SIGN, "a + g / 10")),
        (m.WRONG_VELOCITY, sgd + once * 3 + "A.value", "a - .524 * g", (m.FORGETFUL, "a - .3 * g")),
        (m.SHARED_VELOCITY, sgd + both * 2 + "A.value, B.value", "a - 0.28 * g, b - 0.28 * a"),
        (m.SKIPPED, sgd + once + none + once + "A.value, B.value", "a - 0.28 * g, b - g / 10"),
        (m.WRONG_UPDATE, sgd + "B.grad = g\nsgd.step()\nA.value, B.value", "a, b - g / 10"),
        (m.STEP_CLEARS, sgd + "A.grad = g\nsgd.step()\nA.grad", "g", (m.STEP_CLEARS, "None")),
        (m.STALE, sgd + "A.grad = B.grad = g\nsgd.zero_grad()\nA.grad, B.grad", "None, None"),
        (m.ROWS_MISPLACED, sgd + once + rows + "A.value", "a - .18 * g - [0 * v, b.sum(0) / 10]"),
    )


_DIGITS = """\
from minigrad.datasets import digits
x, y = digits()
rng = np.random.default_rng(0)
weights = [Tensor(rng.normal(0, 0.1, shape)) for shape in [(64, 32), 32, (32, 10), 10]]
train(weights, [(x[i : i + 30], y[i : i + 30]) for i in range(0, 1440, 30)] * 8, 0.05, 0.9)
w1, b1, w2, b2 = (weight.value for weight in weights)
accuracy = np.mean((np.maximum(x[1440:] @ w1 + b1, 0) @ w2 + b2).argmax(1) == y[1440:])
"""


@_stage(after=[*engine_6_optimizer.after, engine_6_optimizer])
def engine_7_digits(rng: Generator) -> Iterator[Case]:
    loss, ours = "cross_entropy({}, np.array([2, 0]))", "mg.nn.functional.cross_entropy({}, [2, 0])"
    slope = f"d({ours.format('A')!r}, 1.5)[0]"
    back = f"sweep({loss} * 1.5)[A]"
    small = "weights = [Tensor(x) for x in (abs(w), v[:2] / 9, b, v)]\n"
    small += "train(weights, [(abs(a), np.array([2, 0])), (g, np.array([1, 1]))], 0.01, 0.8)\n"
    broken = "RULES['matmul'] = lambda out, g: [0 * t.value for t in out.inputs]\n"
    trained = "trained([abs(w), v[:2] / 9, b, v], [(abs(a), [2, 0]), (g, [1, 1])], {})"
    slips = (m.UPSTREAM_IGNORED, f"{slope} / 1.5"), (m.MISSING_SCALE, f"{slope} * 2")
    loops = (m.STALE, trained.format("stale=True")), (m.FORGETFUL, trained.format("momentum=0"))
    return _cases(
        rng,
        (m.WRONG_FORWARD, loss.format("A") + ".value", ours.format("a") + ".item()"),
        (m.WRONG_RULE, back.format("A"), slope, *slips),
        (m.UNSTABLE, loss.format("A + [[900], [-900]]") + ".value", ours.format("a") + ".item()"),
        (m.UNSTABLE, back.format("A + [[900], [-900]]"), slope),
        (m.UNSTABLE, loss.format("Tensor([[900, 0, -900]] * 2)") + ".value", "900"),
        (m.WRONG_LOOP, small + "[t.value for t in weights]", trained.format(""), *loops),
        (m.OWN_ENGINE, broken + small + "weights[2].value, any(weights[3].value - v)", "b, True"),
        (m.NOT_LEARNT, _DIGITS + "accuracy > 0.85", "True"),
    )


def _trained(values: Any, batches: Any, momentum: float = 0.8, stale: bool = False) -> list[Any]:
    """The last stage's small run, on minigrad."""
    weights, totals = [mg.Variable(value) for value in values], [0] * 4
    optimizer = mg.optim.SGD(0.01, momentum=momentum)
    for x, labels in batches:
        with mg.GradientTape() as tape:
            logits = mg.relu(x @ weights[0] + weights[1]) @ weights[2] + weights[3]
            loss = mg.nn.functional.cross_entropy(logits, labels)
        totals = [g.numpy() + stale * t for g, t in zip(tape.gradient(loss, weights), totals)]
        optimizer.apply_gradients(zip(totals, weights))
    return [weight.numpy() for weight in weights]
