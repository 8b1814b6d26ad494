"""Answers as students write them, each made by editing a solution: (old, new, old, new, ...)."""

from pathlib import Path

from minigrad.classroom import attempt, marking
from minigrad.classroom import mistakes as m
from minigrad.classroom.catalogue import EXERCISES

SOLUTIONS = Path(__file__).parents[1] / "solutions"
LAB = [name for name, exercise in EXERCISES.items() if exercise.lesson != "project"]


def solution(name, *edits):
    source = (SOLUTIONS / f"{name}.py").read_text(encoding="utf-8")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, f"{name}.py has no {old!r}"
        source = source.replace(old, new)
    return source


def job(name, source, seed=0, **stages):
    """A stage of the project stands on the solutions of the earlier ones, or on `stages`."""
    files = {e.file: stages.get(e.name, solution(e.name)) for e in EXERCISES[name].after}
    return marking.job(EXERCISES[name], source, seed, files)


def run(name, source, seed=0, **stages):
    reports = list(attempt.run_file(**job(name, source, seed, **stages)))
    return marking.result_of(EXERCISES[name], source, seed, reports)


CENTRAL = "(f(x + h) - f(x - h)) / (2 * h)"
CLEAR, BACKWARD, STEP = "optimizer.zero_grad()", "loss.backward()", "optimizer.step()"
NEXT = "\n        "
SWEEP = "def reverse_sweep(graph, output, upstream):"
RECURSIVE_SWEEP = f"""{SWEEP}
    gradients = dict.fromkeys(graph, 0.0)
    def send(node, g):
        gradients[node] += g
        for source, slope in graph[node]:
            send(source, g * slope)
    send(output, upstream)
    return gradients

def unused(graph, output, upstream):"""
SORTED_SWEEP = f"""import graphlib

{SWEEP}
    order = graphlib.TopologicalSorter({{n: [s for s, _ in i] for n, i in graph.items()}})
    gradients = {{output: upstream}}
    for node in reversed(list(order.static_order())):
        for source, slope in graph[node]:
            gradients[source] = gradients.get(source, 0) + slope * gradients[node]
    return gradients

def unused(graph, output, upstream):"""
TAPES = """    x = mg.Variable(x)
    with mg.GradientTape() as outer:
        with mg.GradientTape() as inner:
            y = f(x)
        slope = inner.gradient(y, x)
    curvature = outer.gradient(slope, x)
"""
AUTOGRAD = """    x = mg.tensor(x, requires_grad=True)
    (slope,) = mg.autograd.grad(f(x), x, create_graph=True)
    curvature = mg.autograd.grad(slope, x, allow_unused=True)[0] if slope.requires_grad else None
"""
TAPE_STEP = "optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b]))"

# The diagnosis that each must get, and then its edits.
WRONG = {
    "build_slope": [
        (m.ONE_SIDED, CENTRAL, "(f(x + h) - f(x)) / h"),
        (m.ONE_SIDED, CENTRAL, "(f(x) - f(x - h)) / h"),
        (m.WRONG_RUN, "(2 * h)", "h"),
        (m.WRONG_RUN, "(2 * h)", "2 * h"),
        (m.WRONG_SIGN, CENTRAL, "(f(x - h) - f(x + h)) / (2 * h)"),
        (m.NO_RESULT, "return ", ""),
    ],
    "rule_multiply": [
        (m.UPSTREAM_IGNORED, "g * y, g * x", "y, x"),
        (m.SWAPPED, "g * y, g * x", "g * x, g * y"),
        (m.SLOPE_IGNORED, "g * y, g * x", "g, g"),
        (m.WRONG_SIGN, "g * x", "-g * x"),
        (m.WRONG_FORM, "g * y, g * x", "g * y"),
        (m.IN_PLACE, "return g * y, g * x", "y *= g; x *= g; return y, x"),
    ],
    "rule_exp": [
        (m.UPSTREAM_IGNORED, "g * np", "np"),
        (m.WRONG_POINT, "g * np.exp(x)", "np.exp(g)"),
        (m.WRONG_POINT, "exp(x)", "exp(g)"),
        (m.VALUE_FOR_SLOPE, "np.exp(x)", "x"),
        (m.IN_PLACE, "return g * np.exp(x)", "g *= np.exp(x); return g"),
        (m.UPSTREAM_MISUSED, "g * np", "g + np"),
        (m.ARRAY_AS_NUMBER, "np.exp(x)", "__import__('math').exp(x)"),
    ],
    "rule_relu": [
        (m.UPSTREAM_IGNORED, "g * (", "1.0 * ("),
        (m.UPSTREAM_IGNORED, "g * (", "("),
        (m.WRONG_POINT, "x > 0", "g > 0"),
        (m.VALUE_FOR_SLOPE, "(x > 0)", "x.clip(0)"),
        (m.KINK, "x > 0", "x >= 0"),
        (m.ARRAY_AS_NUMBER, "g * (x > 0)", "g if x > 0 else 0"),
        (m.IN_PLACE, "return g * (x > 0)", "g[x <= 0] = 0; return g"),
    ],
    "predict_diamond": [
        (m.OVERWRITTEN, "108", "36"),
        (m.UPSTREAM_IGNORED, "108", "10"),
        (m.SWAPPED, ": 9", ": 12", '"b.grad": 12', '"b.grad": 9'),
    ],
    "build_reverse_sweep": [
        (m.OVERWRITTEN, "] += gradients", "] = gradients"),
        (m.UPSTREAM_IGNORED, "] = upstream", "] = 1.0"),
        (m.TOO_EARLY, "if uses[source] == 0", "if True"),
        (m.TOO_EARLY, "if uses[source] == 0", "if gradients[source] == gradients[node] * slope"),
        (m.EVERY_PATH, SWEEP, RECURSIVE_SWEEP),
        (m.IN_PLACE, "in graph[node]", "in graph.pop(node)"),
    ],
    "rule_broadcast_add": [
        (m.BROADCAST, "shrink(g, x.shape), shrink(g, y.shape)", "g, g"),
        (m.BROADCAST, "g.sum(axis=stretched, keepdims=True)", "g"),
        (m.BROADCAST, "while g.ndim", "if g.ndim"),
        (m.AVERAGED, ".sum(", ".mean("),
        (m.RESHAPED, ", keepdims=True", ""),
        (m.WRONG_AXIS, "axis=0", "axis=-1"),
    ],
    "rule_mean": [
        (m.MISSING_SCALE, " / x.shape[axis]", ""),
        (m.WRONG_COUNT, "x.shape[axis]", "x.size"),
        (m.WRONG_COUNT, "x.shape[axis]", "len(x)"),
        (m.WRONG_AXIS, "np.expand_dims(g, axis)", "g"),
        (m.UPSTREAM_IGNORED, "np.expand_dims(g, axis)", "1"),
        (m.WRONG_SHAPE, "np.broadcast_to(np.expand_dims(g, axis), x.shape)", "g"),
    ],
    "rule_matmul": [
        (m.TRANSPOSED, ".T", ""),
        (m.TRANSPOSED, "a.T @ g", "g.T @ a"),
        (m.TRANSPOSED, "a.T @ g", "g @ a.T"),
        (m.SWAPPED, "g @ b.T, a.T @ g", "a.T @ g, g @ b.T"),
        (m.ELEMENTWISE, "g @ b.T, a.T @ g", "g * b, g * a"),
        (m.UPSTREAM_IGNORED, "return", "g = g * 0 + 1; return"),
    ],
    "predict_two_passes": [
        (m.OVERWRITTEN, ": 10", ": 4"),
        (m.TAPE_STORES, ": 5", ": 15"),
        (m.STEP_CLEARS, 'step": 10', 'step": 0'),
        (m.STEP_CLEARS, 'step": 10', 'step": None'),
    ],
    "predict_loop_orders": [
        (m.ORDER_MATTERS, '["A", "C", "E"]', '["A", "E"]'),
        (m.STEP_CLEARS, '["A", "C", "E"]', '"ACDE"'),
        (m.CLEARED_EARLY, '["B"]', "[]"),
        (m.LEFTOVER, '["A", "E"]', '["A", "C", "E"]'),
    ],
    "repair_zero_grad": [
        (m.STALE, CLEAR, ""),
        (m.STALE, CLEAR, "", "    for x", f"    {CLEAR}\n    for x"),
        (m.STALE, CLEAR, "optimizer.zero_grad"),
        (m.CLEARED_EARLY, STEP, f"{CLEAR}; {STEP}"),
        (m.NO_UPDATE, STEP, ""),
    ],
    "repair_step_order": [
        (m.STALE, CLEAR, ""),
        (m.STALE, f"    {CLEAR}", CLEAR),
        (m.CLEARED_EARLY, STEP, f"optimizer.zero_grad(set_to_none=False); {STEP}"),
        (m.NO_UPDATE, STEP, ""),
    ],
    "repair_tape": [
        (m.OUTSIDE_TAPE, "    loss = mg", "loss = mg"),
        (m.OUTSIDE_TAPE, "prediction = w * x + b", "", "with", f"prediction = w * x + b{NEXT}with"),
        (m.NO_UPDATE, "optimizer.apply_gradients", "list"),
        (m.MISSING_SCALE, "reduce_mean", "reduce_sum"),
    ],
    "translate_to_tape": [
        (m.WRONG_STYLE, TAPE_STEP, f"{CLEAR}; {BACKWARD}; {STEP}"),
        (m.OUTSIDE_TAPE, "loss = loss_of", f"pass{NEXT}loss = loss_of"),
        (m.NO_UPDATE, "optimizer.apply_gradients", "list"),
        (m.MISALIGNED, "tape.gradient(loss, [w, b])", "[+g for g in tape.gradient(loss, [b, w])]"),
    ],
    "repair_zip": [
        (m.MISALIGNED, "(loss, variables)", "(loss, [w, b])"),
        (m.MISALIGNED, "zip(gradients, variables)", "zip(variables, gradients)"),
        (m.MISALIGNED, "zip(gradients, variables)", "zip([g.item() for g in gradients], [w, b])"),
        (m.WRONG_SIGN, "zip(gradients,", "zip([-g for g in gradients],"),
    ],
    "translate_to_backward": [
        (m.STALE, CLEAR, ""),
        (m.OVERWRITTEN, BACKWARD, f"{CLEAR}; {BACKWARD}"),
        (m.OVERWRITTEN, f"    {BACKWARD}", BACKWARD),
        (m.EXTRA_STEPS, STEP, f"    {STEP}; {CLEAR}"),
        (m.AVERAGED, BACKWARD, "(loss / len(range(0, len(x), size))).backward()"),
    ],
    "build_accumulator": [
        (m.MEAN_OF_MEANS, " * count", "", "+= count", "+= 1"),
        (m.MISSING_SCALE, " / self.count", ""),
        (m.WRONG_COUNT, "+= count", "+= 1"),
        (m.OVERWRITTEN, "self.total + ", ""),
        (
            m.PARTLY_RESET,
            "self.reset()",
            "self.total = self.count = 0",
            "self.total, self.count = 0, 0",
            "0",
        ),
        (
            m.IN_PLACE,
            "self.total = self.total + gradient * count",
            "gradient *= count; self.total += gradient",
        ),
    ],
    "repair_micro_batches": [
        (m.MEAN_OF_MEANS, "* len(x_part) / len(x)", "/ len(range(0, len(x), size))"),
        (m.MISSING_SCALE, " / len(x)", ""),
        (m.MISSING_SCALE, " * len(x_part) / len(x)", ""),
        (m.WRONG_COUNT, "len(x_part)", "size"),
        (m.STALE, CLEAR, ""),
    ],
    "rule_gather": [
        (m.ROWS_OVERWRITTEN, "np.add.at(gradient, indices, g)", "gradient[indices] = g"),
        (m.ROWS_OVERWRITTEN, "np.add.at(gradient, indices, g)", "gradient[indices] += g"),
        (m.UPSTREAM_IGNORED, "indices, g)", "indices, 1)"),
        (m.IN_PLACE, "np.zeros_like(table)", "table; table[:] = 0"),
        (m.NEGATIVE_INDEX, "indices, g)", "abs(indices), g)"),
    ],
    "build_merge_rows": [
        (m.ROWS_OVERWRITTEN, "totals.get(row, 0) + ", ""),
        (m.NEGATIVE_INDEX, " % row_count", ""),
        (m.NOT_MERGED, "totals = {}", "return indices, values"),
        (m.NOT_SORTED, "sorted(totals)", "list(totals)"),
        (m.AVERAGED, "[totals[row] for", "[totals[row] / sum(indices % row_count == row) for"),
    ],
    "repair_clipping": [
        (m.CLIPPED_UNMERGED, ".coalesce()", ""),
        (
            m.CLIPPED_UNMERGED,
            ".coalesce()",
            "",
            "    norm =",
            "    gradient.coalesce()\n    norm =",
        ),
        (m.SCALED_UP, "norm > limit", "True"),
        (m.NOT_CLIPPED, "return gradient * ", "gradient * "),
    ],
    "build_momentum": [
        (m.FORGETFUL, "self.velocity = self.m", "v = self.m", "lr * self.velocity", "lr * v"),
        (m.DAMPED, "+ g", "+ (1 - self.momentum) * g"),
        (m.WRONG_SIGN, "w - ", "w + "),
        (
            m.OLD_VELOCITY,
            "g):",
            "g):\n        old = self.velocity",
            "lr * self.velocity",
            "lr * old",
        ),
        (
            m.IN_PLACE,
            "return w - self.lr * self.velocity",
            "w -= self.lr * self.velocity; return w",
        ),
    ],
    "build_adam": [
        (
            m.NO_BIAS_CORRECTION,
            " / (1 - self.beta1**self.t)",
            "",
            " / (1 - self.beta2**self.t)",
            "",
        ),
        (m.NO_BIAS_CORRECTION, " / (1 - self.beta2**self.t)", ""),
        (m.STEP_COUNT, "self.t += 1", "self.t = 1"),
        (m.STEP_COUNT, "0, 0, 0", "0, 0, -1"),
        (m.STEP_COUNT, "0, 0, 0", "0, 0, 1"),
        (m.FORGETFUL, "self.t += 1", "self.m, self.v, self.t = 0, 0, 1"),
        (m.CORRECTION_KEPT, "return", "self.m, self.v = m, v; return"),
        (m.EPSILON, "(np.sqrt(v) + self.eps)", "np.sqrt(v + self.eps)"),
        (m.WRONG_SIGN, "w - ", "w + "),
    ],
    "predict_adam_rows": [
        (m.ABSENT_ROWS, '"adam": [0, 1, 2, 3]', '"adam": [2, 3]'),
        (m.IDLE_ROWS, '"adam": [0, 1, 2, 3]', '"adam": range(5)'),
        (m.DECAY_OVERLOOKED, ", 4]", "]"),
    ],
    "build_gradient_checker": [
        (m.ONES_UPSTREAM, "uniform(0.5, 1.5", "uniform(1, 1"),
        (m.TOO_LENIENT, "return np.allclose", "return True or np.allclose"),
        (m.TOO_LENIENT, "rtol=1e-4", "rtol=0.1"),
        (m.TOO_LENIENT, "rule(g, x), measured", "rule(g, x)[0], measured[0]"),
        (m.TOO_STRICT, "rtol=1e-4", "rtol=0"),
        (m.TOO_STRICT, "(2 * h)", "h"),
    ],
    "build_second_derivative": [
        (m.FIRST_DERIVATIVE, "outer.gradient(slope, x)", "slope"),
        (m.GRADIENT_UNRECORDED, "    slope = inner", "slope = inner"),
        (m.NONE_IS_ZERO, "0.0 if curvature is None else ", ""),
    ],
    "engine_1_tensor": [
        (m.NOT_KEPT, "np.array(", "np.asarray("),
        (m.NOT_WRAPPED, "__radd__, __rmul__ = __add__, __mul__", ""),
        (m.NOT_RECORDED, "op, inputs)", "op, inputs[::-1])"),
        (m.WRONG_FORWARD, "np.maximum(x, 0)", "x > 0"),
    ],
    "engine_2_rules": [
        (m.BROADCAST, "shrink(g * y, x.shape)", "g * y"),
        (m.UPSTREAM_IGNORED, "shape, g)", "shape, 1.0)"),
        (m.SWAPPED, "g * y, x", "g * x, x", "g * x, y", "g * y, y"),
        (m.KINK, "out.value > 0", "out.inputs[0].value >= 0"),
    ],
    "engine_3_sweep": [
        (m.OVERWRITTEN, "totals[x] + part if x in totals else ", ""),
        (m.SHARED_ARRAY, "totals[x] + part if x in totals else", "totals.get(x, 0) +"),
        (m.EVERY_PATH, " and tensor not in found", ""),
        (m.SINCE, ">= since", "> since"),
    ],
    "engine_4_styles": [
        (m.OVERWRITTEN, " if tensor.grad is None else tensor.grad + g", ""),
        (m.WRONG_HOME, "tensor.op is None", "True"),
        (m.TAPE_LIMITS, ", self.start)", ")"),
    ],
    "engine_5_gather": [
        (m.ROWS_OVERWRITTEN, "np.add.at(table, self.indices,", "table[self.indices] += ("),
        (m.MADE_DENSE, "out.extra, g)", "out.extra, g).dense()"),
        (m.NOT_RECORDED, "[table], ", "[], "),
    ],
    "engine_6_optimizer": [
        (m.WRONG_SIGN, "p.value - ", "p.value + "),
        (m.FORGETFUL, "self.momentum * self.velocity[p] + ", ""),
        (m.SKIPPED, "g is not None", "True"),
    ],
    "engine_7_digits": [
        (m.UNSTABLE, " - logits.value.max(axis=1, keepdims=True)", ""),
        (m.STALE, CLEAR, ""),
        (m.FORGETFUL, CLEAR, f"optimizer = SGD(weights, lr, momentum); {CLEAR}"),
    ],
    "rule_cross_entropy": [
        (m.UPSTREAM_IGNORED, "g * ", ""),
        (m.MISSING_SCALE, " / len(labels)", ""),
        (m.WRONG_COUNT, " / len(labels)", " / logits.size"),
        (m.LABEL_IGNORED, "-= 1", "-= 0"),
        (m.UNSTABLE, " - logits.max(axis=1, keepdims=True)", ""),
        (m.UNSTABLE, "max(axis=1, keepdims=True)", "max()"),
        (m.WRONG_AXIS, "axis=1", "axis=0"),
        (m.WRONG_SIGN, "g * ", "-g * "),
        (m.IN_PLACE, "np.exp(logits - ", "np.exp(logits.__isub__(", "True))", "True)))"),
    ],
}

# Right answers that differ from the solution, as their edits.
RIGHT = {
    "build_slope": [(CENTRAL, "0.5 * ((f(x + h) - f(x)) / h + (f(x) - f(x - h)) / h)")],
    "rule_multiply": [("g * y, g * x", "[(y * g).tolist(), (x * g).astype('float32')]")],
    "rule_exp": [("np.exp(x)", "np.e ** x"), ("return", "print(x, 'debug ' * 10**5); return")],
    "rule_relu": [("g * (x > 0)", "__import__('numpy').where(x <= 0, 0, g)")],
    "predict_diamond": [("108", "9 * 4 + 12 * 6.0")],
    "build_reverse_sweep": [(SWEEP, SORTED_SWEEP), ("ready.pop()", "ready.pop(0)")],
    "rule_broadcast_add": [("while g.ndim > len(shape)", "for _ in range(g.ndim - len(shape))")],
    "rule_mean": [
        ("np.broadcast_to(np.expand_dims(g, axis), x.shape)", "np.stack([g] * x.shape[axis], axis)")
    ],
    "rule_matmul": [("g @ b.T, a.T @ g", "(b @ g.T).T, (g.T @ a).T")],
    "predict_two_passes": [(": 10", ": 6.0 + 4")],
    "predict_loop_orders": [
        ('["A", "C", "E"]', '"e, c, a"', '["B"]', '"B"', '["A", "E"]', '{"e", "A"}')
    ],
    "repair_zero_grad": [(CLEAR, "w.grad = b.grad = None"), (CLEAR, "", STEP, f"{STEP}; {CLEAR}")],
    "repair_step_order": [(CLEAR, "w.grad.zero_(); b.grad.data.zero_()")],
    "repair_tape": [("mg.reduce_mean(squares)", "squares.sum() / len(x)")],
    "translate_to_tape": [(TAPE_STEP, "optimizer.apply(tape.gradient(loss, [w, b]))")],
    "repair_zip": [("sorted(named)", "named")],
    "translate_to_backward": [
        (
            CLEAR,
            "total = 0",
            BACKWARD,
            "total = total + loss",
            STEP,
            f"total.backward(); {STEP}; {CLEAR}",
        )
    ],
    "build_accumulator": [
        (
            "self.total + gradient * count",
            "self.total + (gradient - self.total) * count / (self.count + count)",
            " / self.count",
            "",
        )
    ],
    "repair_micro_batches": [
        (" / len(x)", "", STEP, f"w.grad /= len(x); b.grad /= len(x); {STEP}")
    ],
    "rule_gather": [
        ("np.add.at(gradient, indices, g)", "gradient += np.eye(len(table))[indices].T @ g")
    ],
    "build_merge_rows": [("np.array(rows), np.array(", "rows, list(")],
    "repair_clipping": [
        (".coalesce().values", ".to_dense()"),
        ("/ norm", "/ (norm + 1e-6)"),
        ("    norm =", "    gradient = gradient.coalesce()\n    norm ="),
    ],
    "build_momentum": [("+ g", "- self.lr * g", "w - self.lr * ", "w + ")],
    "build_adam": [
        ("self.lr * m / (np.sqrt(v) + self.eps)", "m * (self.lr / (self.eps + v**0.5))")
    ],
    "predict_adam_rows": [("[0, 1, 2, 3, 4]", "range(5)", "[2, 3]", "(3, 2)")],
    "build_gradient_checker": [
        ("uniform(0.5, 1.5, ", "normal(size=", "h = 1e-6", "h = 1e-4"),
        ("return np.allclose", "return 0 < np.allclose"),
    ],
    "build_second_derivative": [(TAPES, AUTOGRAD), ("curvature.item()", "curvature")],
    "rule_cross_entropy": [
        ("logits.max(axis=1, keepdims=True)", "np.logaddexp.reduce(logits, axis=1)[:, None]")
    ],
}
