"""What lessons 16 to 20 say is what their code does."""

import ast
import inspect
import math
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import minigrad as mg
from tests.tutorials.reader import SOURCES, Lesson, reading


def test_debugging():
    with reading("16_debugging") as (lesson, v):
        says, drawn = lesson.says, lesson.pictures["missing"].values
        says(
            "It is `w`, which isn't even in the picture",
            v.w.grad is None,
            "w" not in drawn,
            "b" in drawn,
        )
        says(f"into a plain {v.scaled:g},")

        g = lesson.pictures["nan"].gradients
        says("it passes back `inf`", np.isinf(g["squares"]).all())
        says("infinity times zero is NaN", np.isnan(g["point"]).all())
        says("The warning names the op", "made a NaN at 'power'" in lesson.output)
        says("The cure is to stay off the sharp point", v.point.grad.tolist() == [0, 0])

        added = [float(entry.amount) for entry in mg.explain(v.bias).entries]
        says(f"`bias` is {added[0]:g} at every step.")
        says(f"What is in `bias.grad` after {len(added)} steps?")
        says(f"It holds {v.bias.grad:g}.", "StaleGradientWarning" in lesson.output)
        says("it finds no clearing at all", "never been cleared" in lesson.output)

        right = mg.grad(v.mended)(2.0)
        says(f"x³ at 2 is {right:g}, and this op gets that right", mg.grad(v.cube)(2.0) == right)
        says(
            f"The second slope should be {5 * right:g}.",
            lesson.printed("slope of 5 * cube") == [right],
        )
        says("because there `g` was 1.")
        says(
            "this bug has nowhere to hide",
            "GradcheckError" in lesson.output,
            "passes: True" in lesson.output,
        )

        assert lesson.edited("(w * 3).item()", "w * 3").variables.w.grad.item() == 42
        assert "Stale" not in lesson.edited("layer.zero_grad", "optimizer.zero_grad").output
        wrong = mg.primitive(lambda x: x**3, lambda g, out, x: g * 3 * x)
        says("the rule `g * 3 * x`. Find an input at which", mg.gradcheck(wrong, np.ones(3)))


def test_second_derivatives():
    with reading("17_second_derivatives") as (lesson, v):
        says, x = lesson.says, v.x.item()
        says(f"at x = {x:g}, the slope is 3x², or {v.slope:g}.", v.slope.item() == 3 * x**2)
        says(
            f"It is 6x, or {v.bend:g}.",
            lesson.printed("with two tapes") == [v.bend.item()] == [6 * x],
        )
        picture = str(lesson.pictures["slope"])
        says("there is no cube in it", "³" not in picture, "x²" in picture)
        curves = [line.get_ydata() for line in lesson.pictures["tanh"].lines]
        says(
            "The slope of tanh is level at its peak, and there the third curve crosses zero",
            abs(curves[2][np.argmax(curves[1])]) < 1e-12,
        )

        path = Lesson(SOURCES["12_optimizers"]).variables.sgd_path
        says(f"had not reached the bottom after {len(path) - 1} steps", v.valley(path[-1]) > 0.1)
        says(
            "One, since this valley bends the same way", lesson.printed("after one step") == [0, 0]
        )

        slopes = lesson.printed("slope for")
        says(
            "they give {:g} and {:g}.".format(*slopes),
            slopes == list(mg.grad(v.f, (0, 1))(3.0, 2.0)),
        )
        says("`mg.jvp` answers the same question", v.along_a == slopes[0])
        with pytest.raises(mg.MinigradError):
            lesson.edited(", create_graph=True", "")


def test_reading_the_core():
    with reading("18_reading_the_core") as (lesson, v):
        says, order = lesson.says, v.plan.order
        says(
            "Four records, with five edges.", len(order) == 4, sum(len(r.edges) for r in order) == 5
        )
        for word in re.findall(r"\| `(\w+)` \| [^`]", lesson.prose):
            assert re.search(rf"\b_?{word}\b", inspect.getsource(v.sweep)), word
        places = re.findall(r"\| `(\w+)` \| `([\w/.]+)` \|", lesson.prose)
        assert len(places) == 4
        for name, file in places:
            source = ast.parse(Path(mg.__path__[0], file).read_text("utf-8"))
            assert name in [getattr(node, "name", None) for node in source.body]

        one, other = map(float, re.findall(r"fitted to (\d\S*)", lesson.output))
        says(f"They become {one:g} and {other:g}, and add up to {v.found[v.w]:g}.")
        says("`w.grad` is still `None`", "w.grad: None" in lesson.output)
        path = lesson.pictures["paths"].axes[0].lines[1].get_xydata()
        says(
            "drops to the floor of lesson 12's valley",
            abs(path[12:, 1]).max() < 0.1,
            path[-1, 0] > -0.1,
        )
        says("Yes. The core announces", "StaleGradientWarning" in lesson.output)
        both = lesson.edited("[1.0, 3.0]", "[1.0, 3.0], requires_grad=True").variables
        says("Predict the records and edges", len(both.plan.order) == 5)


def test_compile():
    with reading("19_compile") as (lesson, v):
        says, source = lesson.says, v.compiled.source
        says("Fan-out is the `+=`", source.count("grad_w +=") == 1)
        says("undone by `.sum(axis=0)`", ".sum(axis=0)" in source)
        says("It reuses `hidden`", "hidden" in source.partition("# Backward")[2])
        (slope,) = {lesson.printed(way)[0] for way in ("NumPy alone", "compiled:", "eager:")}
        says("It really does stand alone", "minigrad" not in source, slope == approx(v.slopes[0]))

        first = lesson.output.partition("(Python is running)")[2].partition("(Python")[0]
        says("None of them, as written", "print" not in first, "for _" not in first)
        says("a test that minigrad has added", "if not w > 0" in first)
        calls = re.findall(r"(running\)\n)?slope at (\S+): (\S+)", lesson.output)
        assert [float(slope) for *_, slope in calls] == [3, 12, 27, 1]
        says("The slope of 1 is right", "branch" in v.cube.why)
        says("Python also ran for the first", [bool(ran) for ran, *_ in calls] == [1, 0, 0, 1])
        both = lesson.edited(
            "[1.0, 2.0, 3.0])\ncompiled", "[1.0, 2.0, 3.0], requires_grad=True)\ncompiled"
        )
        says("Make `x` with `requires_grad=True`", "grad_x" in both.variables.compiled.source)
        with pytest.raises(mg.MinigradError, match="takes the numbers out"):
            lesson.edited("hidden * w", "hidden * w.item()")


def test_language_model():
    with reading("20_language_model") as (lesson, v):
        says, (before,) = lesson.says, lesson.printed("loss before training")
        says(f"a vocabulary of {v.size} entries, the last of which", v.vocabulary[-1] == "<other>")
        says(f"An example is {v.training.shape[1] - 1} words in a row")
        says("the last tenth aside", len(v.unseen) / len(v.triples) == approx(0.1, abs=1e-3))
        says(
            f"Close to the log of {v.size}, which is {math.log(v.size):.1f}.",
            before == approx(math.log(v.size), abs=0.15),
        )
        kinds = [event.kind for event in v.first_step.events]
        says("Three backward passes add", kinds == ["zero_grad", *["backward"] * 3, "step"])
        looked_up = np.unique(np.concatenate(v.batches[0])[:, :2])
        says("That total is still sparse", v.touched.tolist() == looked_up.tolist())
        says("can skip most of the table", len(looked_up) < v.size / 2)
        says("micro-batches of {}, {} and {} examples".format(*map(len, v.batches[0])))

        whole = v.new_model()
        in_one_piece = [[np.concatenate(pieces)] for pieces in v.batches]
        losses = v.train(whole, mg.optim.SGD(whole.parameters(), lr=0.5), in_one_piece)
        says(
            "so we weight each by its share", losses == approx(v.results["in_minigrad"], abs=1e-12)
        )

        says("It beats the rival", v.on_unseen < v.rival - 0.1)
        says(
            "It does better still on its training text", np.mean(v.losses[-50:]) < v.on_unseen - 0.1
        )
        says("agree to 8 decimal places", "{step:.8f}")  # on the real ones in test_frameworks.py
