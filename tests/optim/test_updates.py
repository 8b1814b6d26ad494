"""What an update computes: worked by hand, the same in both styles, and sparse as dense."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minigrad as mg
from minigrad import nn
from minigrad.optim import SGD, Adam, AdamW
from tests.optim.recipes import OPTIONS, RECIPES, batches, embedding_model, train, weights_of


def path(optimizer, gradients):
    w, seen = mg.Variable(1.0), []
    for gradient in gradients:
        optimizer.apply_gradients([(gradient, w)])
        seen.append(w.item())
    return seen


@pytest.mark.parametrize(
    ("kind", "settings", "gradients", "expected"),
    [
        (SGD, {}, [1, 2], [0.9, 0.7]),
        (SGD, {"momentum": 0.9}, [1, 1, 1], [0.9, 0.71, 0.439]),
        (SGD, {"momentum": 0.9, "nesterov": True}, [1, 1, 1], [0.81, 0.539, 0.1951]),
        (SGD, {"momentum": 0.9, "dampening": 0.5}, [1, 1], [0.9, 0.76]),
        (SGD, {"weight_decay": 0.1}, [1, 1], [0.89, 0.7811]),
        (SGD, {"clipvalue": 2}, [5, -1], [0.8, 0.9]),
        (SGD, {"gradient_accumulation_steps": 2}, [1, 3, 5, 5], [1, 0.8, 0.8, 0.3]),
        (Adam, {"eps": 0}, [7, 7], [0.9, 0.8]),
        (Adam, {"eps": 1}, [3], [1 - 0.1 * 3 / 4]),
        (Adam, {"eps": 0, "betas": (0.5, 0)}, [4, 1], [0.9, 0.7]),
        (Adam, {"eps": 0, "betas": (0.5, 0), "amsgrad": True}, [4, 1], [0.9, 0.85]),
        (Adam, {"eps": 0, "weight_decay": 2}, [-1], [0.9]),
        (AdamW, {"eps": 0, "weight_decay": 2}, [-1], [0.8 + 0.1]),
        (AdamW, {"eps": 0}, [1], [0.999 - 0.1]),
    ],
)
def test_worked_by_hand(kind, settings, gradients, expected):
    assert_allclose(path(kind(0.1, **settings), gradients), expected, rtol=1e-12)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("kind", "settings"), RECIPES, ids=str)
def test_both_styles_give_the_same_bits_and_sparse_means_dense(kind, settings, options):
    found = {}
    for style, sparse in [("step", True), ("pairs", True), ("apply", True), ("step", False)]:
        model = embedding_model(sparse)
        optimizer = getattr(mg.optim, kind)(model.parameters(), **settings, **options)
        train(model, optimizer, batches(6), style)
        found[style, sparse] = weights_of(model)
    assert not np.allclose(found["step", True], weights_of(embedding_model()))
    assert_array_equal(found["pairs", True], found["step", True])
    assert_array_equal(found["apply", True], found["step", True])
    assert_allclose(found["step", False], found["step", True], rtol=0, atol=1e-12)


def rows_after(optimizer, *lookups):
    table = mg.Variable(np.zeros((2, 1)))
    for ids in lookups:
        with mg.GradientTape() as tape:
            loss = mg.gather(table, ids).sum()
        optimizer.apply_gradients([(tape.gradient(loss, table), table)])
    return table.numpy().ravel()


def test_absent_rows_coast_under_momentum():
    assert_array_equal(rows_after(SGD(1, momentum=0.5), [0], [1]), [-1.5, -1])


@pytest.mark.parametrize("lazy", [False, True])
def test_adam_adds_up_repeated_rows_before_squaring(lazy):
    assert_allclose(rows_after(Adam(0.1, lazy=lazy), [0, 0, -2, 0]), [-0.1, 0])


@pytest.mark.parametrize("how", ["global_clipnorm", "clipnorm", "clipvalue"])
def test_clipping_adds_up_repeated_rows_first(how):
    assert_allclose(rows_after(SGD(1, **{how: 1}), [0, 0, 0, 0]), [-1, 0], rtol=1e-6)


def test_lazy_adam_leaves_absent_rows_alone():
    assert_allclose(rows_after(Adam(0.1, lazy=True), [0], [1])[0], -0.1)
    assert rows_after(Adam(0.1), [0], [1])[0] < -0.16


@pytest.mark.parametrize(
    ("how", "expected"),
    [("global_clipnorm", [0.6, 0.8]), ("clipnorm", [1, 1]), ("clipvalue", [1, 1])],
)
def test_clipping_is_joint_or_separate_and_leaves_the_gradients_alone(how, expected):
    ws, gradients = [mg.Variable(0.0), mg.Variable(0.0)], [mg.tensor(-3.0), mg.tensor(-4.0)]
    SGD(1, **{how: 1}).apply(gradients, ws)
    assert_allclose([w.item() for w in ws], expected, rtol=1e-6)
    assert [g.item() for g in gradients] == [-3, -4]


def test_a_missing_gradient_advances_nothing():
    used, unused = mg.Variable(1.0), mg.Variable(1.0)
    optimizer = AdamW([used, unused], lr=0.1)
    optimizer.apply([1.0, None])
    assert unused.item() == 1
    assert optimizer.state[unused] == {"step": 0}
    assert optimizer.state[used]["exp_avg"] == pytest.approx(0.1)


def test_every_spelling_of_the_settings():
    w = mg.Variable(1.0)
    assert SGD([w], lr=0.1).lr == SGD(learning_rate=0.1).lr == SGD(0.1).learning_rate == 0.1
    keras = Adam(learning_rate=0.1, beta_1=0.5, beta_2=0.6, eps=0.01)
    assert path(keras, [1, 2, -3]) == path(Adam(None, 0.1, (0.5, 0.6), 0.01), [1, 2, -3])


def test_settings_can_change_between_steps():
    w = mg.Variable(0.0)
    optimizer = SGD([w], lr=1)
    optimizer.apply([1.0])
    optimizer.learning_rate = 10
    optimizer.apply([1.0])
    optimizer.param_groups[0]["lr"] = 100
    optimizer.momentum = 0.5
    optimizer.apply([1.0])
    optimizer.apply([0.0])
    assert w.item() == -161
    adam = Adam()
    adam.beta_2, adam.eps = 0.5, 0.25
    assert (adam.param_groups[0]["betas"], adam.beta_1, adam.eps) == ((0.9, 0.5), 0.9, 0.25)


def test_groups_have_their_own_settings():
    a, b = mg.Variable(0.0), mg.Variable(0.0)
    SGD([{"params": [a], "lr": 2}, {"params": b}], lr=1).apply([1.0, 1.0])
    assert (a.item(), b.item()) == (-2, -1)


@pytest.mark.parametrize("rate", [np.float64(0.5), mg.tensor(0.5), np.array(0.5)], ids=repr)
def test_a_schedule_of_numpy_rates_keeps_float32(rate):
    w = mg.Variable(np.ones(2, np.float32))
    optimizer = SGD([w], lr=0.1)
    for _ in range(3):
        optimizer.param_groups[0]["lr"] = rate
        optimizer.apply([np.ones(2)])
    assert w.dtype == np.float32
    assert w.tolist() == [-0.5, -0.5]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("kind", "settings"), RECIPES, ids=str)
def test_a_model_cast_to_float32_stays_float32(kind, settings, options):
    model = embedding_model()
    optimizer = getattr(mg.optim, kind)(model.parameters(), **settings, **options)
    train(model, optimizer, batches(3), "step")
    train(model.float(), optimizer, batches(3), "step")
    assert {w.dtype for w in model.parameters()} == {np.dtype(np.float32)}


def test_step_calls_a_closure_and_returns_its_loss():
    w = mg.tensor(3.0, requires_grad=True)

    def closure():
        loss = w * w
        loss.backward()
        return loss

    assert SGD([w], lr=0.5).step(closure).item() == 9
    assert w.item() == 0


@pytest.mark.parametrize("sparse", [False, True])
def test_a_step_does_not_change_what_an_open_graph_saw(sparse):
    w = mg.Variable([[3.0], [1.0]])
    with mg.GradientTape(persistent=True) as tape:
        loss = (w * w).sum()
    gradient = mg.IndexedSlices([[1.0]], [0], (2, 1))
    SGD(1).apply([gradient if sparse else gradient.to_dense()], [w])
    assert w.tolist() == [[2], [1]]
    assert tape.gradient(loss, w).tolist() == [[6], [2]]


@pytest.mark.parametrize("style", ["step", "accumulator", "steps"])
@pytest.mark.parametrize(
    "make", [lambda ws, **kw: SGD(ws, 0.1, **kw), lambda ws, **kw: Adam(ws, lazy=True, **kw)]
)
def test_a_million_rows_cost_only_the_rows_touched(make, style):
    table = nn.Embedding(1_000_000, 2, dtype=np.float32)
    every = 4 if style == "steps" else None
    optimizer = make(table.parameters(), global_clipnorm=1, gradient_accumulation_steps=every)
    ids = np.random.default_rng(0).integers(1_000_000, size=(4, 64))

    def gradients(batch):
        with mg.GradientTape() as tape:
            loss = table(batch).square().mean()
        return tape.gradient(loss, table.trainable_variables)

    def one_update():
        accumulator = mg.GradientAccumulator()
        optimizer.zero_grad()
        for batch in ids:
            if style == "step":
                table(batch).square().mean().backward()
            elif style == "steps":
                optimizer.apply(gradients(batch))
            else:
                accumulator.add(gradients(batch), weight=len(batch))
        if style == "step":
            nn.utils.clip_grad_norm_(table.parameters(), 0.01)
            nn.utils.clip_grad_value_(table.parameters(), 0.01)
            optimizer.step()
        elif style == "accumulator":
            optimizer.apply(accumulator.result())

    one_update()
    before = table.weight.numpy()
    tracemalloc.start()
    try:
        one_update()
        one_update()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 250_000  # a quarter of a byte for each row
    assert_array_equal(np.flatnonzero((table.weight.numpy() != before).any(1)), np.unique(ids))


def test_a_model_cast_between_steps_takes_its_moments_along():
    model = mg.nn.Linear(2, 1)
    optimizer = mg.optim.Adam(model.parameters(), lr=0.25)
    start = model.bias.item()
    for dtype in (np.float64, np.float32, np.float64):
        model.to(dtype)
        optimizer.apply([np.ones((1, 2)), np.ones(1)])
        assert model.bias.dtype == optimizer.state[model.bias]["exp_avg"].dtype == dtype
    assert model.bias.item() == pytest.approx(start - 0.75, abs=1e-5)
