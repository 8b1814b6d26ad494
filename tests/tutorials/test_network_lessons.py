"""What lessons 13 to 15 say is what their code does."""

import numpy as np
from pytest import approx

import minigrad as mg
from minigrad import nn
from tests.tutorials.reader import reading


def test_softmax():
    with reading("13_softmax") as (lesson, v):
        says, p = lesson.says, v.naive_softmax(v.scores)
        says("if we add 10 to every score? And if we add 1000?", "[0, 10, 1000]")
        says("Adding 10 changes nothing", lesson.printed("plus 10:") == lesson.printed("plus 0:"))
        says("Adding 1000 should change nothing either", "1000: [nan nan nan]" in lesson.output)
        says("anything over 710 is too large", 709 < np.log(np.finfo(float).max) < 710)
        says("each row needs its own maximum", (v.safe == v.scores - 2).all())

        says("The probabilities are {:.2f}, {:.2f} and {:.2f},".format(*p), v.label == 2)
        says("It is {:g}, {:g} and {:g}:".format(*lesson.printed("gradient")))
        says("minus the one-hot label", v.logits.grad.numpy() == approx(p - np.eye(3)[2]))
        own = mg.jacobian(mg.softmax)(v.scores).diagonal()
        says("p × (1 − p)", own == approx(p * (1 - p)))

        says("has {} pixels, and shows one of {} digits".format(*v.weights.shape))
        says(f"minus the log of a tenth, or {v.losses[0]:.2f}.", v.losses[0] == approx(np.log(10)))
        says(f"about {lesson.printed('right on')[0] / 10:.0f} in 10 new images")
        middle = v.weights.numpy()[:, 0].reshape(8, 8)[3:5, 3:5]
        says("a zero dislikes ink in its middle", middle.max() < 0)
        first = lesson.edited("requires_grad=True), 2", "requires_grad=True), 0")
        says("always add up to zero", first.variables.logits.grad.sum().item() == approx(0))


def test_modules():
    with reading("14_modules") as (lesson, v):
        says, weights = lesson.says, list(v.model.parameters())
        shape = *weights[0].shape, weights[-1].size
        says("from {} pixels to {} hidden units to {} scores".format(*shape))
        says(f"Four tensors, with {lesson.printed('numbers')[0]:,.0f} numbers.", len(weights) == 4)
        (right,), (careless,) = lesson.printed("Net reads"), lesson.printed("Careless reads")
        says("about as well as guessing", careless < 20, "made anew" in lesson.output)
        says("So this is `Net` again", min(right, *lesson.printed("Sequential reads")) > 85)
        says("stores its weight transposed", v.ready_made[0].weight.shape == (32, 64))
        says("a model of the same form", "the same scores: True" in lesson.output)

        v.model.again = v.model.first
        says("is listed once", len(list(v.model.named_parameters())) == 4)
        frozen = lesson.edited(
            "\ntrain(model)", "\nmodel.first.requires_grad_(False)\ntrain(model)"
        )
        says("How well can the second layer do alone?", 50 < frozen.printed("Net reads")[0] < right)


def first_sizes(chart):
    return np.array([line.get_ydata()[0] for line in chart.axes[0].lines])


def test_vanishing_gradients(capsys):
    with reading("15_vanishing_gradients") as (lesson, v):
        says, sizes = lesson.says, first_sizes(lesson.pictures["sigmoid_layers"])
        sigmoid, small, he, *normalized = lesson.printed("loss")
        says("This one has ten layers", len(sizes) == 10)
        says("Its slope is a quarter at its steepest", mg.grad(mg.sigmoid)(0.0) == 0.25)
        says("under a hundred-thousandth", sizes[0] / sizes[-1] < 1e-5)
        says("evenly spaced", sizes[1:-1] / sizes[:-2] == approx([4.3] * 8, abs=1))
        says(f"The loss stays at {sigmoid:.1f},", sigmoid == approx(np.log(10), abs=0.02))

        says("adds up 64 random terms", "mg.randn(64, 64)")
        says(f"about √64, or {mg.randn(9999, 64).sum(1).std():.0f}, times")
        says("For 64 units, which of the spreads 0.05, 0.18 and 0.5", "[0.05, 0.18, 0.5]")
        lines = [line.get_ydata() for line in lesson.pictures["three_spreads"].lines]
        factors = [(line[0] / line[-1]) ** (1 / 9) for line in lines]
        says("spread × √(n / 2)", factors == approx(np.array([0.05, 0.18, 0.5]) * 32**0.5, rel=0.1))
        for phrase, start, spread in [
            ("√(2 / n)", nn.init.kaiming_normal_, (2 / 200) ** 0.5),
            ("√(1 / n)", nn.init.xavier_normal_, (1 / 200) ** 0.5),
        ]:
            says(phrase, start(mg.zeros(200, 200)).std().item() == approx(spread, rel=0.05))
        says("learns nothing, and He's takes the loss below 1.", small > 2.25, he < 1)
        sizes = first_sizes(lesson.pictures["he_layers"])
        says("run close together", sizes.max() / sizes.min() < 10)
        says("So both networks learn. The large one is slower", normalized[0] < normalized[1] < 1.5)

        v.train(v.deep(0.125, nn.Tanh))
        says("Does it learn?", float(capsys.readouterr().out.split()[-1]) < 1)
        v.train(still := v.deep(0, nn.ReLU))
        moved = [name for name, w in still.named_parameters() if w.grad.numpy().any()]
        says("Make `model = deep(0, nn.ReLU)`", moved == ["18.bias"])
