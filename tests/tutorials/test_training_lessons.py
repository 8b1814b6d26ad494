"""What lessons 7 to 12 say is what their code does."""

import numpy as np
import pytest
from pytest import approx

import minigrad as mg
from tests.tutorials.reader import reading


def test_zero_grad():
    with reading("07_zero_grad") as (lesson, v):
        says, first = lesson.says, mg.explain(v.w).entries[0].amount
        says(f"The slope of w² at {v.w:g} is {first:g}.")
        says(f"It holds {v.w.grad:g}.")
        says("they agree to the last bit", v.clears_first == v.clears_last)
        assert v.clears_first == approx([3 * 0.8**n for n in range(4)])
        says("minigrad stops you", "OptimizerError" in lesson.output)
        says("minigrad warns you", "StaleGradientWarning" in lesson.output)
        says("the red parts", '<li class="stale">' in lesson.pictures["forgotten"].html())
        assert "(stale)" in str(v.forgetful) and "(stale)" not in str(v.careful)

        right, wrong = v.sgd_right, v.sgd_wrong
        says(
            f"After 10 steps the correct loop has only got to {right[10]:.2f}, "
            f"and the forgetful one is at {wrong[10]:.2f}.",
            abs(wrong[10]) < right[10],
        )
        says("swings from side to side for ever", min(wrong[-50:]) < -2.9, max(wrong[-50:]) > 2.9)
        right, wrong = np.array(v.adam_right), np.array(v.adam_wrong)
        says(
            "first 15 steps the two paths are hard to tell apart",
            abs(right - wrong)[:16].max() < 0.15,
        )
        says(
            "falls nicely and then climbs again", abs(wrong).min() < 0.1, abs(wrong[-50:]).max() > 3
        )
        assert abs(right[-1]) < 0.01

        loop = "    for _ in range(steps):"
        dirty = lesson.edited(loop, f"    (w * w).backward()\n{loop}").variables
        says(
            "which clearing first throws away",
            dirty.clears_first == v.clears_first != dirty.clears_last,
        )

        assert v.train("zero_grad(), backward(), step()", 3) == v.clears_first
        with pytest.raises(ValueError, match="backwards"):
            v.train("zero_grad backwards step", 3)

        doubled = v.train("zero_grad backward backward step", 3)
        says(
            '`train("zero_grad backward backward step", 3)`',
            doubled == approx(v.train("zero_grad backward step", 3, lr=0.2)),
        )


def test_gradient_tape():
    with reading("08_gradient_tape") as (lesson, v):
        says, (first, *again) = lesson.says, lesson.printed("gradient:")
        says(f"the gradient is {first:g} as before")
        says(f"doing this twice gave {2 * first:g}.")
        says(
            f"It is {first:g} every time, and `w.grad` is `None`",
            again == [first] * 2,
            v.w.grad is None,
        )
        says(f"Both reach {v.p:.3f}.", v.p.item() == v.v.item())
        stored, returned = (
            [event.changes[w].amount.element for event in history.events if event.optimizer]
            for history, w in [(v.pytorch_style, v.p), (v.tensorflow_style, v.v)]
        )
        says("the gradients are the same too", stored == returned == approx([6, 4.8, 3.84]))
        says(f"Is the gradient {first:g}, {first / 2:g}, or neither?")
        says("minigrad tells you why", "outside the tape" in lesson.output)
        says(f"The watched constant gets {lesson.printed('watched')[0]:g}.")
        says("The other gets `None`", "ignored: None" in lesson.output)

        moved = lesson.edited("\nhalf = loss / 2", "\n    half = loss / 2")
        says("Move `half = loss / 2` into the block", "Error" not in moved.output)
        with pytest.raises(mg.MinigradError, match="persistent"):
            lesson.edited("persistent=True", "")


def test_applying_gradients():
    with reading("09_applying_gradients") as (lesson, v):
        says = lesson.says
        says(
            "The weights are {:g} and {:g}, their gradients are {:g} and {:g}, "
            "and the learning rate is {:g}.".format(*v.fresh_weights(), *v.grads, v.optimizer.lr)
        )
        ways = ["apply_gradients:", "build, then apply:", "assign, then step:", "by hand:"]
        (end,) = {tuple(lesson.printed(way)) for way in ways}
        says("At {:g} and {:g}: each has lost a quarter of its gradient".format(*end))
        says("All four ways give {:g} and {:g}.".format(*end))
        says(
            "collects all the first items",
            "[('grad of w', 'grad of b'), ('w', 'b')]" in lesson.output,
        )
        says("It can't", "OptimizerError: apply(grads)" in lesson.output)
        says("plain `w = w - 0.25 * w.grad`?", "        w = w - 0.25 * w.grad")
        says(
            "The first step seems fine, and the second fails",
            "RecordingError" in lesson.output,
            v._ == 1,
        )
        says("The new tensor is a result, not a leaf", not v.w.is_leaf)

        with pytest.raises(mg.MinigradError):
            lesson.edited("zip(grads, weights)", "zip(weights, grads)")
        with pytest.raises(mg.MinigradError, match="misaligned"):
            lesson.edited("zip(grads, weights)", "zip(grads, reversed(weights))")


def test_micro_batches():
    with reading("10_micro_batches") as (lesson, v):
        says, (whole,) = lesson.says, lesson.printed("whole batch")
        assert whole == -2 * v.data.mean()
        says(f"The answer is {whole:g}.")
        (equal,), (unequal,) = lesson.printed("equal"), lesson.printed("unequal")
        says(f"Equal pieces give {equal:g}, but unequal ones give {unequal:g}.", equal == whole)
        says(
            f"the lone {v.unequal[1].item():g} counted as much as the other five",
            len(v.unequal[0]) == 5,
        )
        added = [e.changes[v.w].amount.element for e in v.weighted.events if e.kind == "backward"]
        says(
            f"Each piece contributes {added[0]:g}, and we are back to {sum(added):g}.",
            added == approx([whole / 2] * 2),
        )
        for way in ["weighted pieces", "by hand", "accumulator"]:
            assert lesson.printed(way) == [whole]
        says(
            f"It stays put until the last call, and then moves to {v.w:g},",
            lesson.printed("w =") == approx([0, 0, -0.1 * whole]),
        )

        w, optimizer = v.w, mg.optim.SGD(0.1, gradient_accumulation_steps=2)
        w.data = 0.0
        for piece in v.unequal:
            optimizer.apply_gradients([(v.gradient_on(piece), w)], weight=len(piece))
        says("you can pass `weight=len(piece)`", w.item() == approx(-0.1 * whole))
        lucky = lesson.edited("1.0, 1.0, 2.0, 2.0, 3.0, 9.0", "9.0, 1.0, 1.0, 2.0, 2.0, 3.0")
        says("Move the 9 to the front", lucky.printed("unequal") == [whole])


def test_sparse_gradients():
    with reading("11_sparse_gradients") as (lesson, v):
        says, dense = lesson.says, v.gradient.to_dense().tolist()
        says("We look up rows {}, {} and {} of a table".format(*v.ids))
        says("of row 0? Of row 1? Of row 3?")
        says(
            "Row 0 gets ones, row 1 gets zeros, and row 3 gets twos.",
            [dense[0], dense[1], dense[3]] == [[1, 1], [0, 0], [2, 2]],
        )
        says("The repeated row is listed twice", v.gradient.indices.tolist() == [3, 0, 3])
        says("Both forms mean the same gradient", v.merged.to_dense().tolist() == dense)
        says("`g + g` and `g / 2` both raise")  # on TensorFlow itself in test_frameworks.py
        says("It runs in minigrad too", v.dense.tolist() == dense)

        says("This table has {:,} rows of {} numbers.".format(*v.big.shape))
        says(f"Just {v.total.values.size}, where the dense form has {v.big.size:,}.")
        says("They don't.", v.careful.tolist() == dense, v.quick.tolist() != dense)
        says("Half of that row's gradient is silently lost", all(v.quick[3] == v.careful[3] / 2))
        says("1² + 1² is not (1 + 1)²")
        raw, true = lesson.printed("norm of")
        says(f"The raw slices give {raw}, and the truth is {true}.", true == round(10**0.5, 2))

        moved = lesson.pictures["rows"].moved
        says(
            "SGD moves only the rows that were looked up", list(moved["SGD"].nonzero()[0]) == [0, 3]
        )
        says("Adam also moves the others", moved["Adam"].all())
        fresh = mg.draw_rows(v.gradient, warm=False).moved["Adam"]
        says("moves only the same rows as SGD", list(fresh.nonzero()[0]) == [0, 3])

        last = lesson.edited("[3, 0, 3]", "[4, -1]").variables.gradient
        says("ask for rows `[4, -1]`", last.to_dense().tolist() == [[0, 0]] * 4 + [[2, 2]])
        indexed = mg.grad(lambda table: table[[3, 0, 3]].sum())(v.table)
        says("`table[[3, 0, 3]]`", indexed.tolist() == dense, type(indexed) is mg.Tensor)


def test_optimizers():
    with reading("12_optimizers") as (lesson, v):
        says, start = lesson.says, v.sgd_path[0]
        gradient = mg.grad(v.valley)(start)
        says(
            "We start at ({:g}, {:g}), where the gradient is ({:g}, {:g}).".format(
                *start, *gradient
            )
        )
        says("SGD zigzags between the walls", all(v.sgd_path[1:, 1] * v.sgd_path[:-1, 1] < 0))
        sgd, momentum, adam = (v.valley(p[-1]) for p in (v.sgd_path, v.momentum_path, v.adam_path))
        says(f"to a loss of {sgd:.3f}.")

        def height(lr):
            return abs(v.real_walk(mg.optim.SGD(lr))[-1, 1])

        says("above 0.04 each leap lands higher", height(0.0399) < 1 < height(0.0401))
        says("a rate of 0.041, and watch it climb", height(0.041) > 10)
        smaller = v.momentum.__defaults__[0] < v.sgd.__defaults__[0]
        says("With a smaller rate, it gets the loss below 0.001.", smaller, momentum < 0.001)

        says(f"gradient is {abs(gradient[1] / gradient[0]):g} times the size")
        one, other = map(abs, lesson.printed("first step"))
        says(
            f"the same size, {one}, which is the learning rate",
            one == other == v.adam.__defaults__[0],
        )
        says("Adam doesn't win this race: well-tuned momentum does", momentum < adam < sgd)
        says("Are the real ones any more than this?", lesson.output.count("True") == 3)

        eager, lazy = (np.diff(path[:, 1]) != 0 for path in (v.eager_path, v.lazy_path))
        says("so the row coasts on", eager.all())
        says("its path is a staircase", list(lazy) == [t % 5 == 0 for t in range(50)])
        says("even Adam leaves it alone", not lesson.pictures["rows"].moved["Adam"][-1].any())

        says("it has only 1 − βᵗ of its proper size", "(1 - 0.9**t)")
        says(
            "multiplies the weights by `1 - lr * weight_decay`",
            v.table[2].item() == approx(1 - 0.1 * 0.5),
        )
        says(f"No, it shrinks to {v.table[2]:g}.")

        flat = lesson.edited("** 2) / 2", "** 2) / 2000").variables
        same = [
            np.allclose(getattr(flat, path), getattr(v, path), atol=1e-3)
            for path in ("sgd_path", "momentum_path", "adam_path")
        ]
        says("Which of the three paths stays the same", same == [False, False, True])
