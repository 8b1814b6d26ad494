"""Mistakes that would train wrongly in silence. Each is named once, and its advice is followed."""

import copy
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import special

import minigrad as mg
from minigrad import errors, nn
from minigrad.nn import functional as F
from tests.guards.loops import (
    LABELS,
    STEPS,
    X,
    both_styles,
    by_tape,
    error,
    mlp,
    sgd,
    train,
)  # fmt: skip


@contextmanager
def once(kind, text):
    with pytest.warns(kind, match=text) as caught:
        yield
    assert len(caught) == 1, [str(each.message) for each in caught]
    assert "tests" in caught[0].filename


def next_line():
    return f"test_mistakes.py:{sys._getframe(1).f_lineno + 1}"


def repeat(optimizer, loss, steps=STEPS):
    """`train`, but in this file, where a message can find the test's variables."""
    for _ in range(steps):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()


def repeat_on_tape(optimizer, loss, steps=STEPS):
    variables = optimizer.param_groups[0]["params"]
    for _ in range(steps):
        with mg.GradientTape() as tape:
            value = loss()
        optimizer.apply_gradients(zip(tape.gradient(value, variables), variables))


named_in_both_styles = pytest.mark.parametrize("loop", [repeat, repeat_on_tape])


@pytest.mark.parametrize("trained_first", [False, True])
@pytest.mark.parametrize("origin", [mlp, lambda: copy.deepcopy(mlp())])
def test_a_layer_replaced_after_the_optimizer_was_made(trained_first, origin):
    model = origin()
    optimizer = sgd(model.parameters())
    repeat(optimizer, lambda: error(model(X)), 5 * trained_first)
    line = next_line()
    model[2] = nn.Linear(4, 1)
    nn.init.zeros_(model[2].bias)
    with once(errors.UntrainedWarning, rf"'model\.2\.\w+'.* and 1 more, made at {line}"):
        repeat(optimizer, lambda: error(model(X)))
    repeat(sgd(model.parameters()), lambda: error(model(X)))
    assert model[2].bias != 0


def test_a_layer_replaced_under_a_tape():
    model = mlp()
    optimizer = sgd(model.trainable_variables)
    model[2] = nn.Linear(4, 1)
    with mg.GradientTape() as tape:
        loss = error(model(X))
    grads = tape.gradient(loss, model.trainable_variables)
    with pytest.raises(errors.OptimizerError, match=r"does not know 'model\.2\.weight'"):
        optimizer.apply_gradients(zip(grads, model.trainable_variables))


def test_a_second_model_left_out_of_the_optimizer():
    encoder, decoder = mlp(3), mlp()
    with once(errors.UntrainedWarning, r"'decoder\..* and 3 more"):
        repeat(sgd(encoder.parameters()), lambda: error(decoder(encoder(X))))
    decoder = mlp().requires_grad_(False)
    repeat(sgd(encoder.parameters()), lambda: error(decoder(encoder(X))))


@pytest.mark.parametrize("kind", [nn.Parameter, lambda x: mg.tensor(x, requires_grad=True)])
def test_a_bias_left_out_of_the_optimizer(kind):
    w, b = kind(np.zeros((3, 1))), kind(0.0)
    with once(errors.UntrainedWarning, "'b'"):
        repeat(sgd([w]), lambda: error(X @ w + b))


def test_a_layer_made_in_forward():
    model, line = mlp(3), next_line()
    loss = lambda: error(nn.Linear(3, 1)(model(X)))  # noqa: E731
    with once(errors.UntrainedWarning, f"{line} is made anew"):
        repeat(sgd(model.parameters()), loss)


@pytest.mark.parametrize("kind", [mg.Variable, nn.Parameter])
def test_a_weight_used_before_the_tape(kind):
    s, w = kind(0.0), kind(1.0)
    optimizer, line = sgd([s, w]), next_line()
    scale = 2 * mg.exp(s)
    cause = f"'exp' at {line}" if kind is mg.Variable else "'multiply'"
    with once(errors.NoGradientWarning, f"'s' .*{cause} ran before the tape"):
        repeat_on_tape(optimizer, lambda: scale * w * w)
    with pytest.raises(errors.OptimizerError, match=f"{cause} ran before the tape"):
        repeat_on_tape(sgd([s]), lambda: scale * scale)
    assert s == 0
    by_tape(optimizer, lambda: 2 * mg.exp(s))
    assert s == -0.02


def test_features_computed_before_the_tape():
    encoder, head = mlp(3), mlp()
    optimizer = sgd(encoder.parameters() + head.parameters())
    with once(errors.NoGradientWarning, r"'encoder\.0\.weight'.* and 3 more.*before the tape"):
        for _ in range(STEPS):
            features = encoder(X)
            repeat_on_tape(optimizer, lambda x=features: error(head(x)), 1)


@pytest.mark.parametrize("kind", [mg.Variable, nn.Parameter])
def test_pictures_say_where_a_constant_came_from(kind):
    s = kind(0.0)
    scale = mg.exp(s)
    with mg.GradientTape() as tape:
        loss = scale * (s + 2)
    assert tape.gradient(loss, s) == 1  # the scale is a constant, as in TensorFlow
    for text in (mg.draw(loss, tape).notes[-1], str(mg.explain(s)), str(mg.replay(loss, tape))):
        assert "'exp'" in text and "before the tape's block" in text
    with mg.GradientTape() as tape:
        loss = mg.exp(s) * (s + 2)
    assert tape.gradient(loss, s) == 3
    assert "before" not in f"{mg.draw(loss, tape)}{mg.explain(s)}"


def test_explain_says_where_a_constant_came_from():
    s = mg.Variable(0.0)
    assert "It came from s, but 'exp' at" in str(mg.explain(mg.exp(s) + 1))


@named_in_both_styles
@pytest.mark.parametrize("cast", [lambda x: x.to(np.uint8), lambda x: x.astype(np.uint8)])
def test_a_cast_on_the_way_to_the_loss(loop, cast):
    first, second = mlp(3), mlp()
    optimizer = sgd(first.parameters() + second.parameters())
    with pytest.raises(mg.MinigradError, match=r"the cast to uint8 at test_mistakes\.py"):
        loop(sgd(first.parameters()), lambda: error(cast(first(X) * 255) / 255))
    with once(errors.NoGradientWarning, r"'first\.0\.weight'.*the cast to uint8"):
        loop(optimizer, lambda: error(second(cast(first(X) * 255) / 255)))


def test_the_advice_for_a_cast_rounds_and_keeps_the_gradient():
    x = mg.tensor(2.6, requires_grad=True)
    ((x + (x.round() - x).detach()) ** 2).backward()
    assert x.grad == 6


@named_in_both_styles
def test_numpy_on_the_way_to_the_loss(loop):
    first, second = mlp(3), mlp()
    optimizer = sgd(first.parameters() + second.parameters())
    with once(errors.NoGradientWarning, r"'first\.0\.weight'.*\.numpy\(\) at test_mistakes"):
        loop(optimizer, lambda: error(second(np.tanh(first(X).numpy()))))


def test_a_variable_in_a_backward_loop():
    model, gain = mlp(), mg.Variable(1.0)
    with once(errors.NoGradientWarning, r"(?s)'gain'.*nn\.Parameter"):
        repeat(sgd([*model.parameters(), gain]), lambda: error(gain * model(X)))


class Gated(nn.Module):
    def __init__(self, gate):
        self.net, self.gate = mlp(), gate

    def forward(self, x):
        return self.gate * self.net(x)


@pytest.mark.parametrize(
    "gate",
    [
        lambda: nn.Parameter([1.0]).to(mg.float32),
        lambda: mg.randn(1, requires_grad=True) * 0.1,
        lambda: mg.Variable([1.0]) * 0.1,
    ],
)
def test_a_parameter_that_stopped_being_one(gate):
    model = Gated(gate())
    with once(errors.LostParameterWarning, r"'model\.gate'"):
        assert len(model.parameters()) == len(model.trainable_variables) == 4
    model = Gated(nn.Parameter(0.1 * mg.ones(1), dtype=mg.float32))
    assert len(model.parameters()) == 5


def test_a_second_pass_names_the_attribute_and_not_retain_graph():
    model = Gated(nn.Parameter([1.0]).to(mg.float32))
    error(model(X)).backward()
    with pytest.raises(errors.RecordingError, match=r"'model\.gate'") as caught:
        error(model(X)).backward()
    assert "retain_graph" not in str(caught.value)


@both_styles
def test_requires_grad_on_a_layer_freezes_it(step):
    model = mlp()
    model[0].requires_grad, start = False, model.state_dict()
    train(step, sgd(model.parameters()), lambda: error(model(X)))
    moved = {name for name, x in model.state_dict().items() if (x != start[name]).any()}
    assert moved == {"2.weight", "2.bias"}
    with pytest.raises(AttributeError, match="spelt requires_grad"):
        model[2].require_grad = False


KERAS = mg.losses.SparseCategoricalCrossentropy(from_logits=True)
ONE_HOT = np.eye(3)[LABELS]


@both_styles
@pytest.mark.parametrize(
    ("loss", "text"),
    [
        (lambda s: F.cross_entropy(s.softmax(-1), LABELS), "without the softmax"),
        (lambda s: nn.CrossEntropyLoss()(nn.Softmax(1)(s), ONE_HOT), "without the softmax"),
        (lambda s: KERAS(LABELS, s.softmax(-1)), "without the softmax"),
        (lambda s: KERAS(LABELS[None], s[None].softmax(-1)), "without the softmax"),
        (lambda s: nn.BCEWithLogitsLoss()(s.sigmoid(), ONE_HOT), "without the sigmoid"),
        (lambda s: nn.BCEWithLogitsLoss()(s.sigmoid()[:, :1].squeeze(), LABELS > 0), "sigmoid"),
        (lambda s: F.nll_loss(s.softmax(-1), LABELS), "log_softmax"),
        (lambda s: F.nll_loss(s, LABELS), "log_softmax"),
        (lambda s: F.cross_entropy(ONE_HOT, s.softmax(-1)), "swapped"),
        (lambda s: nn.BCELoss()(ONE_HOT, s.sigmoid()), "swapped"),
        (lambda s: nn.BCEWithLogitsLoss()(mg.tensor(ONE_HOT), s.sigmoid()), "swapped"),
    ],
)
def test_the_wrong_thing_given_to_a_loss(step, loss, text):
    model = mlp(3)
    with once(errors.LossInputWarning, text):
        train(step, sgd(model.parameters()), lambda: loss(model(X)))


@pytest.mark.parametrize(
    ("drop", "call"),
    [
        (F.dropout, lambda model: model.eval()(X)),
        (F.dropout, lambda model: model(X, training=False)),
        (lambda x: nn.Dropout(0.5)(x), lambda model: model.eval()(X)),
    ],
)
@pytest.mark.parametrize("inside", [lambda layer: layer, nn.Sequential])
def test_dropout_that_ignores_the_mode(drop, call, inside):
    class Net(nn.Module):
        def forward(self, x):
            return drop(x)

    model = inside(Net())
    model(X)
    with once(errors.ModeWarning, "training=self.training"):
        assert (call(model) == 0).any() and (call(model) == 0).any()
    Net.forward = lambda self, x: F.dropout(x, 0.5, training=self.training)
    assert (call(inside(Net())) == X).all()


@pytest.mark.parametrize("arguments", ["grad, w", "(grad, w)", "[grad], [w]", "zip(grad, w)"])
def test_malformed_pairs(arguments):
    w, optimizer = mg.Variable([1.0, 1.0]), mg.optim.SGD(0.5)
    grad = mg.tensor([2.0, 4.0])
    with pytest.raises(errors.OptimizerError, match=r"\[\(grad, w\)\]"):
        eval(f"optimizer.apply_gradients({arguments})")
    optimizer.apply_gradients([(grad, w)])
    assert w.tolist() == [0, -1]


@pytest.mark.parametrize(
    ("typed", "advice", "followed", "meant"),
    [
        ("M.var(0, unbiased=True)", "ddof=1", "M.var(0, ddof=1)", [2, 18]),
        ("M.std(0, unbiased=False)", "ddof=0", "M.std(0, ddof=0)", [1, 3]),
        ("mg.norm(M, p=1)", "vector_norm", "np.linalg.vector_norm(M, ord=1, axis=None)", 10),
        ("mg.sort(M, 0, descending=True)", "np.flip", "np.flip(mg.sort(M, 0), 0)[0]", [3, 4]),
        ("special.logsumexp(0 * M)", "mg.logsumexp", "mg.logsumexp(0 * M, axis=None)", np.log(4)),
        ("special.softmax(0 * M)", "axis=None", "mg.softmax(0 * M, axis=None)[0]", [0.25] * 2),
    ],
)  # fmt: skip
def test_advice_leads_to_the_number_that_was_meant(typed, advice, followed, meant):
    names = {"M": mg.tensor([[1.0, -2.0], [3.0, 4.0]], requires_grad=True), "special": special}
    with pytest.raises(mg.MinigradError, match=advice):
        eval(typed, globals() | names)
    assert eval(followed, globals() | names).tolist() == pytest.approx(meant)


def test_the_advice_for_max_norm_limits_each_row():
    with pytest.raises(errors.UnsupportedError, match=r"Embedding.*max_norm") as caught:
        nn.Embedding(2, 2, max_norm=1)
    w = nn.Parameter([[3.0, 4.0], [0.3, 0.4]])
    exec(str(caught.value).rpartition(": ")[2].rstrip("."), {"w": w, "np": np, "max_norm": 1})
    assert w.ravel().tolist() == pytest.approx([0.6, 0.8, 0.3, 0.4])


def test_an_unknown_option_is_not_just_to_be_left_out():
    with pytest.raises(errors.UnsupportedError, match="may change the result"):
        nn.MaxPool2d(2, nonsense=True)
