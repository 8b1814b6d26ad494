"""What lessons 12 to 14 say is what their code does."""

import math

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
