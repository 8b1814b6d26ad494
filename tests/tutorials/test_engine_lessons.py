"""What lessons 1 to 6 say is what their code does."""

import math

import numpy as np
from pytest import approx

import minigrad as mg
from tests.tutorials.reader import reading


def test_slopes():
    with reading("01_slopes") as (lesson, v):
        says = lesson.says
        slope = round(lesson.printed("nudge 0.001")[0], 2)
        says("At x = 3,", "one_sided(f, 3.0, h)")
        says(f"It closes in on {slope:g}. Near this point, f moves {slope:g} times as far")
        says("a nudge of 1e-20 give", "one_sided(f, 3.0, 1e-20)")
        says(f"It gives {v.one_sided(v.f, 3.0, 1e-20):g},")
        says(f"keeps about {round(-math.log10(np.finfo(float).eps))} digits")

        one_sided, central = (line.get_ydata() for line in lesson.pictures["errors"].lines)
        says(
            "Both curves are valleys",
            *[e.min() < min(e[0], e[-1]) / 1e4 for e in (one_sided, central)],
        )
        says("goes much deeper", central.min() < one_sided.min() / 100)
        error = abs(v.central(np.sin, 1.0, 1e-5) - np.cos(1.0))
        says("a nudge of 1e-5 it gets at least 10 decimal places", error < 5e-11)

        says(f"A rectangle is {v.width:g} wide and {v.height:g} high")
        says(f"The height wins, with a slope of {v.height.grad:g} against {v.width.grad:g}:")
        nudged = v.central(lambda w: w * 2.0, 4.0, 1e-5)
        says("`central(lambda w: w * 2.0, 4.0, 1e-5)`", nudged == approx(v.width.grad.item()))
        says("Why do they disagree?", v.one_sided(abs, 0, 1e-5) != v.central(abs, 0, 1e-5))


def test_chain_rule():
    with reading("02_chain_rule") as (lesson, v):
        says, g = lesson.says, lesson.pictures["chain"].gradients
        gears = [g["w"] / g["guess"], g["guess"] / g["miss"], g["miss"] / g["loss"]]
        says(f"`guess` moves {gears[0]:g} times as far")
        says("`miss` moves just as far", gears[1] == 1)
        says(f"`loss` moves {gears[2]:g} times as far")
        says(f"`miss` is {v.miss:g}.")
        says("It is {:g} × {:g} × {:g} = {:g}.".format(*gears, *lesson.printed("w.grad")))
        says(f"Start with {g['loss']:g},")
        says("That loop is backpropagation", v.gradient == g["w"])
        steps = lesson.pictures["replay"]
        says("Here is the real pass", [step.contribution for step in steps] == [10, 10, 30])

        x, y, upstream = 1.5, 4.0, 7.0
        rules = {"x + y": "g", "x * y": "g * y", "exp(x)": "g * exp(x)"}
        for op, rule in rules.items():
            names = {"exp": np.exp, "y": y, "g": upstream}
            real = mg.grad(eval(f"lambda x: g * ({op})", names))(x)
            says(f"| `{op}` | `{rule}` |", real == approx(eval(rule, names | {"x": x})))

        says(f"start `w` at {v.w:g}.")
        says("so the loss is not zero", v.stuck.item() > 0)
        says(f"It is {abs(v.w.grad):g}.")
        says(f"A gradient of {lesson.pictures['relu'].gradients['t2']:g} gets as far as the `relu`")
        gradient = lesson.edited("mg.relu", "mg.tanh").variables.w.grad.item()
        says("no longer zero, but is it much use?", 0 < abs(gradient) < 1e-3)


def test_fan_out():
    with reading("03_fan_out") as (lesson, v):
        says, roads = lesson.says, [v.x_for_a.grad.item(), v.x_for_b.grad.item()]
        says("One road has a slope of {:g} and the other {:g}.".format(*roads))
        says(f"It is the sum, {v.x.grad:g}.", v.x.grad.item() == sum(roads))
        x = v.x.item()
        says("y is 3x³, whose slope is 9x²", v.y.item() == 3 * x**3, sum(roads) == 9 * x**2)

        one, other = (step.contribution for step in mg.replay(v.z * v.z))
        says(f"Each is {one:g}, and they add up to {one + other:g}.", one == other)
        says("After 20 doublings there are over a million", "range(20)", v.end.item() > 1e6)
        says(f"Just {lesson.printed('contributions')[0]:g}, two for each op")
        says(f"the gradient of {v.start.grad:,.0f} counts every road")

        closed = lesson.edited("y = a * b", "y = a * b.detach()").variables
        says("which closes that road", closed.x.grad.item() == roads[0])


def test_build_an_engine():
    with reading("04_build_an_engine") as (lesson, v):
        says = lesson.says
        engine = lesson.code[lesson.code.index("Op = ") : lesson.code.index("def neuron")]
        says("in under 60 lines", len(engine.splitlines()) < 60)
        ours, theirs = lesson.printed("yours"), lesson.printed("minigrad")
        says("agree in all 12 decimal places", "grad:.12f", ours == theirs)
        out = math.tanh(0.75)
        assert ours == approx([out + (1 - out**2), (1 - out**2) / 2])

        broken = lesson.edited("totals.get(parent, 0.0) + contribution", "contribution")
        w, b = broken.printed("yours")
        says("Which of the two gradients goes wrong", w != ours[0], b == ours[1])
        v.backward(v.neuron(v.my_w, v.my_b))
        says("a second time", v.my_w.grad == approx(2 * ours[0]))

        mine, real = v.Tensor(0.5), mg.tensor(0.5, requires_grad=True)
        v.backward(1 + 3.0 * mine * 2 + mine)
        (1 + 3.0 * real * 2 + real).backward()
        says("If `a` is a plain number", mine.grad == real.grad.item())


def test_broadcasting():
    with reading("05_broadcasting") as (lesson, v):
        says = lesson.says
        (slope,) = np.unique(lesson.pictures["broadcast"].gradients["shifted"])
        says(f"has shape {v.shifted.shape}, and each of its elements has a slope of {slope:g}.")
        says("It is [{:g}, {:g}, {:g}].".format(*v.bias.grad.tolist()))

        says("weigh the two means by {:g} and {:g}.".format(*v.g))
        (top,), (bottom,) = map(set, v.table.grad.tolist())
        says(f"The top row is all {top:g}, and the bottom row all {bottom:g}.")
        says("By hand,", lesson.printed("by hand") == v.table.grad.numpy().ravel().tolist())

        says("The points lie on y = 2x + 1.", all(v.y == 2 * v.x + 1))
        says("It ends at {:g}, and `b` at {:g}.".format(*lesson.printed("w =")))

        in_a_column = lesson.edited("[10.0, 20.0, 30.0]", "[[10.0], [20.0]]").variables
        says("a column, `[[10.0], [20.0]]`", in_a_column.bias.grad.tolist() == [[3], [3]])
        level = lesson.edited("guesses - y", "guesses - y[:, None]").printed("w =")
        says("Broadcasting raises no error", level == approx([0, v.y.mean()], abs=0.01))


def test_matrix_products():
    with reading("06_matrix_products") as (lesson, v):
        says, row, g = lesson.says, v.weights[0], v.g[0]
        says("`x[0, 0]` fans out to three outputs", len(row) == 3)
        says("by way of the weights {:g}, {:g} and {:g}.".format(*row))
        says(
            "upstream gradients of {:g}, {:g} and {:g}. What is the gradient of `x[0, 0]`?".format(
                *g
            )
        )
        terms = " + ".join(f"{a:g} × {b:g}" for a, b in zip(g, row))
        says(f"It is {terms} = {lesson.printed('x.grad')[0]:g}.")
        says("the same loop as forward", lesson.printed("for x") == lesson.printed("x.grad"))
        assert lesson.printed("for weights") == lesson.printed("weights.grad")
        says("`x` gets `g @ weights.T`", (v.for_x == v.g @ v.weights.T).all())
        says("`weights` gets `x.T @ g`", (v.for_weights == v.x.T @ v.g).all())

        table = mg.jacobian(lambda x: x @ v.weights)(v.x[0])
        says("the Jacobian is `weights.T`", (table == v.weights.T).all())
        says("any local rule comes to `g @ jacobian`", all(g @ table == v.for_x[0]))
        says(f"each of {len(v.point)} numbers separately. How many of the {v.jacobian.size} slopes")
        says(
            f"Only the {lesson.printed('not zero')[0]:g} on the diagonal",
            v.jacobian.diagonal().all(),
        )
        says("a `g` that is 1 for one output", all(np.eye(3)[1] @ table == table[1]))

        says(f"The hidden layer has shape {v.hidden.shape}.")
        says(f"{v.hidden.shape} to `hidden`, and {v.W2.shape} to `W2`")
        says("The outputs round to {}, {}, {}, {}.".format(*map(round, lesson.printed("outputs"))))
        assert v.losses[-1] < 1e-4

        totals = lesson.edited("jacobian(np.tanh)", "jacobian(np.cumsum)").variables.jacobian
        says("the Jacobian of `np.cumsum`", (totals == np.tri(8)).all())
        linear = lesson.edited("mg.tanh(inputs @ W1 + b1) @ W2", "(inputs @ W1 + b1) @ W2")
        says("Why can't the network learn now?", linear.variables.losses[-1] == approx(0.25))
