"""A compiled call does what the function does, wherever in the engine it is used."""

import copy
import gc
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.engine import storage
from minigrad.nn import functional as F
from tests.compiler.checks import assert_same, outcome, ran_as_code, warmed
from tests.peers.models import MODELS

rng = np.random.default_rng(0)


def leaf(*shape):
    return mg.tensor(rng.normal(size=shape), requires_grad=True)


def classifier():
    layers = [nn.Embedding(9, 4, padding_idx=0), nn.Flatten(), nn.Linear(12, 8), nn.BatchNorm1d(8)]
    return nn.Sequential(*layers, nn.ReLU(), nn.Dropout(0.3), nn.LayerNorm(8), nn.Linear(8, 3))


@pytest.mark.parametrize("style", ["backward", "tape"])
def test_training_follows_eager_training_draw_for_draw(style):
    def trained(wrap):
        mg.manual_seed(0)
        model, data = classifier(), np.random.default_rng(1)
        optimizer = mg.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
        batches = [(data.integers(9, size=(6, 3)), data.integers(3, size=6)) for _ in range(21)]
        batches[7][1][0] = batches[12][1][2] = batches[13][1][1] = -100  # ignored, after dropout
        loss_of = wrap(lambda x, y: F.cross_entropy(model(x), y), *batches[0])
        for batch in batches:
            if style == "backward":
                optimizer.zero_grad()
                (loss := loss_of(*batch)).backward()
                assert model[0].weight.grad.is_sparse
                optimizer.step()
            else:
                with mg.GradientTape() as tape:
                    loss = loss_of(*batch)
                grads = tape.gradient(loss, model.trainable_variables)
                assert grads[0].is_sparse
                optimizer.apply_gradients(zip(grads, model.trainable_variables))
        return [loss, *model.state_dict().values()]

    ours = trained(mg.compile)
    assert ran_as_code(ours[0])
    assert_same(ours, trained(lambda function, *examples: function))


@pytest.mark.parametrize(
    ("name", "sizes"), [(name, {}) for name in MODELS] + [("cnn", {"batch": 40, "side": 16})]
)
def test_whole_models(name, sizes):
    model, x, y = MODELS[name](mg, **sizes)
    compiled = warmed(model, x, y)
    x, y = x[::-1].copy(), y.copy()
    ours, theirs = compiled(x, y), model(x, y)
    assert ran_as_code(ours), compiled.why
    assert "minigrad" not in compiled.source
    grads = [mg.autograd.grad(loss, model.parameters()) for loss in (ours, theirs)]
    assert_same([ours, *grads[0]], [theirs, *grads[1]])


def labels(x):
    return x.argmax(-1)


LAYERS = {
    "mse": lambda x, y: F.mse_loss(x, y) + F.l1_loss(x, y),
    "bce": lambda x, y: F.binary_cross_entropy(x.sigmoid(), y.sigmoid().detach()),
    "bce with logits": lambda x, y: F.binary_cross_entropy_with_logits(x, (y > 0) * 1.0),
    "nll": lambda x, y: F.nll_loss(x.log_softmax(-1), labels(y), ignore_index=1),
    "weighted": lambda x, y: F.cross_entropy(x, labels(y), np.arange(4.0), label_smoothing=0.1),
    "soft targets": lambda x, y: F.cross_entropy(x, y.softmax(-1), reduction="none"),
    "keras": lambda x, y: mg.losses.SparseCategoricalCrossentropy()(labels(y), x.softmax(-1)),
    "one_hot": lambda x, y: x * F.one_hot(labels(y), 4),
    "picked": lambda x, y: x[np.arange(5), labels(y)],
    "taken": lambda x, y: np.take_along_axis(x, labels(y)[None, :4], 0) + np.take(y, labels(x), 0),
    "after a loss": lambda x, y: F.cross_entropy(x * 99, labels(y)) + y.sum() + y[None].max(),
    "activations": lambda x, y: F.gelu(x) + F.silu(y) + F.leaky_relu(x * y),
    "masked": lambda x, y: x.masked_fill(y > 0, -3.0),
    "attention": lambda x, y: F.scaled_dot_product_attention(x, y, y, x @ y.T > -1e9),
    "stop_gradient": lambda x, y: x * mg.stop_gradient(x * y) + y.detach() * mg.tensor(y.data),
    "in place": lambda x, y: (x * 2).add_(y).mul_(x),
    "no_grad": lambda x, y: x * mg.no_grad(lambda: y * x)(),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layers_and_losses_run_as_code_on_other_values(name):
    compiled = mg.compile(LAYERS[name])
    for _ in range(4):
        arrays = list(rng.normal(size=(2, 5, 4)))
        got, as_code = outcome(compiled, arrays)
        assert_same(got, outcome(LAYERS[name], arrays)[0])
    assert as_code, compiled.why


def test_randn_draws_anew():
    w = leaf(3)
    noisy = warmed(lambda: w * mg.randn(3) + mg.rand(()))
    mg.manual_seed(5)
    first, second = noisy(), noisy()
    mg.manual_seed(5)
    assert ran_as_code(first)
    assert_same([first, second], [w * mg.randn(3) + mg.rand(()) for _ in range(2)])


def test_grad_accumulates_and_the_ledger_sees_it():
    w = mg.tensor(3.0, requires_grad=True)
    loss_of, optimizer = warmed(lambda: w * w), mg.optim.SGD([w], lr=0.5)
    loss_of().backward()
    loss_of().backward()
    assert w.grad == 12
    assert str(mg.explain(w)).count("test_standing_in.py") >= 2
    optimizer.step()
    loss_of().backward()
    with pytest.warns(mg.StaleGradientWarning):
        optimizer.step()


def test_a_second_pass_needs_retain_graph():
    w = leaf(3)
    out = warmed(lambda: w * w)()
    for upstream in np.eye(3):
        out.backward(upstream, retain_graph=True)
    out.backward(np.ones(3))
    assert_same([w.grad], [4 * w])
    with pytest.raises(mg.MinigradError, match="retain_graph"):
        out.backward(np.ones(3))


def test_backward_sees_the_values_that_forward_saw():
    w, x = leaf(3), np.array([1.0, 2.0, 3.0])
    loss = warmed(lambda x: (w * w * x).sum(), x)(x)
    wanted = 2 * w.numpy() * x
    x[:], w.data = 0, np.zeros(3)
    loss.backward()
    assert_same([w.grad], [wanted])


def test_a_large_table_is_never_copied():
    table = mg.zeros(50_000, 4, requires_grad=True)
    loss_of = mg.compile(lambda ids: ((mg.gather(table, ids) - 1) ** 2).sum())
    optimizer, array = mg.optim.SGD([table], lr=0.25), storage.peek(table)
    for _ in range(4):
        optimizer.zero_grad()
        (loss := loss_of(np.array([3, 7]))).backward()
        optimizer.step()
    assert ran_as_code(loss)
    assert storage.peek(table) is array
    assert table.numpy()[3].tolist() == [1 - 0.5**4] * 4
    assert mg.draw(loss).values["loss"] == loss  # from the rows as they were


def test_a_large_weight_that_is_written_to_is_kept_for_backward():
    w, x = mg.ones(50_000, 2), leaf(2)
    loss_of = warmed(lambda: (w * x).sum())
    w[0] = 1
    loss = loss_of()
    w[0] = 5
    loss.backward()
    assert x.grad.tolist() == [50_000, 50_000]


def test_a_variable_is_recorded_only_under_a_tape():
    v, x = mg.Variable([1.0, 2.0]), mg.constant([3.0, 4.0])
    loss_of = mg.compile(lambda x: (v * x * x).sum(), x)
    for _ in range(3):
        assert loss_of(x).is_leaf
        with mg.GradientTape() as plain:
            loss = loss_of(x)
        assert plain.gradient(loss, [v, x])[1] is None
        with mg.GradientTape() as tape:
            tape.watch(x)
            loss = loss_of(x)
        assert [g.tolist() for g in tape.gradient(loss, [v, x])] == [[9, 16], [6, 16]]
    assert ran_as_code(loss)
    assert not loss.requires_grad


def test_no_grad_records_nothing():
    w = leaf(2)
    double = warmed(lambda: w * 2)
    with mg.no_grad():
        assert [double().requires_grad for _ in range(3)] == [False] * 3
    assert double().requires_grad


def test_several_results_each_have_their_gradients():
    def cell(x, h):
        new = np.tanh(x + h)
        return {"out": new * x, "state": (new, h), "best": new.argmax(), "steps": 1, "none": None}

    compiled = mg.compile(cell)
    for _ in range(3):
        x, h = leaf(3), leaf(3)
        ours, theirs = compiled(x, h=h), cell(x, h)
    assert ran_as_code(ours["out"])
    assert (ours["state"][1], ours["best"], ours["steps"], ours["none"]) == (
        h,
        theirs["best"],
        1,
        None,
    )
    sums = [(r["out"] * r["state"][0]).sum() for r in (ours, theirs)]
    assert_same(*[mg.autograd.grad(total, [x, h]) for total in sums])


def test_one_tensor_given_twice():
    a, b = leaf(), leaf()
    product = warmed(lambda x, y: x * y * y, a, a)
    assert_same(mg.autograd.grad(product(a, a), a), [3 * a * a])
    for _ in range(3):
        assert_same(mg.autograd.grad(product(a, b), [a, b]), [b * b, 2 * a * b])


def test_hundreds_of_parameters():
    weights = [leaf() for _ in range(200)]
    total = warmed(lambda: sum([w * w for w in weights]))()
    assert ran_as_code(total)
    total.backward()
    assert_same([w.grad for w in weights], [2 * w for w in weights])


def test_second_derivatives():
    x = mg.tensor(2.0, requires_grad=True)
    cube = warmed(lambda x: x**3 + 0 * x, x)
    (slope,) = mg.autograd.grad(cube(cube(x)), x, create_graph=True)
    assert mg.autograd.grad(slope, x)[0] == 72 * 2**7
    for _ in range(3):
        with mg.GradientTape() as outer:
            with mg.GradientTape() as inner:
                y = cube(x)
            slope = inner.gradient(y, x)
        assert outer.gradient(slope, x) == 12
        assert mg.hessian(cube)(2.0) == 12
        assert mg.jacobian(cube)(np.array([1.0, 2.0])).tolist() == [[3, 0], [0, 12]]


def test_pictures_show_the_ops_inside_with_the_mask_that_was_drawn():
    w = leaf(8)
    loss_of = warmed(lambda: F.dropout(np.tanh(w)).sum())
    (loss := loss_of()).backward()
    assert ran_as_code(loss)
    assert "tanh(w)" in str(mg.replay(loss))
    assert_same([mg.draw(loss).gradients["w"]], [w.grad])
    with mg.GradientTape(persistent=True) as tape:
        loss = loss_of()
    before = tape.gradient(loss, w)
    assert "tanh(w)" in str(mg.draw(loss, tape=tape))
    assert_same([tape.gradient(loss, w)], [before])


@pytest.mark.filterwarnings("ignore:.*encountered")
def test_nan_is_blamed_on_the_op_inside_and_where_shields_it():
    x = mg.tensor([0.0, 4.0], requires_grad=True)
    with pytest.warns(mg.NaNGradientWarning, match="sqrt"):
        warmed(lambda x: (np.sqrt(x) * 0).sum(), x)(x).backward()
    inside, log = warmed(lambda x: np.where(x > 0, np.log(x), x), x), warmed(np.log, x)
    for hooked in (False, True):
        if hooked:
            x.register_hook(lambda g: g)
        for out in (inside(x), np.where(x > 0, log(x), x)):
            assert mg.autograd.grad(out.sum(), x)[0].tolist() == [1, 0.25]


def test_a_hook_runs_once():
    w, seen = mg.tensor(3.0, requires_grad=True), []
    out = warmed(lambda: w * w + w)()
    w.register_hook(lambda g: seen.append(g.item()))
    out.register_hook(lambda g: 2 * g)
    out.backward()
    assert seen == [14]


def test_a_mistake_gets_the_eager_message():
    scores = leaf(2, 3)
    loss_of = warmed(lambda y: F.cross_entropy(scores, y), np.array([0, 1]))
    with pytest.raises(mg.MinigradError, match="label"):
        loss_of(np.array([0, 3]))
    assert ran_as_code(loss_of(np.array([2, 1])))


def test_warnings_are_those_of_eager_code():
    x = mg.tensor([-1e4, 0.0], requires_grad=True)
    with warnings.catch_warnings(action="error"):
        assert warmed(mg.sigmoid, x)(x).tolist() == [0, 0.5]
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        warmed(np.log, leaf(2).exp())(abs(x))


def test_a_primitive_is_called_each_time():
    bent = mg.primitive(lambda x: x * 2 if x > 0 else x, lambda g, out, x: g * (2 if x > 0 else 1))
    compiled = warmed(lambda x: bent(x) * 3, mg.tensor(1.0, requires_grad=True))
    x = mg.tensor(-1.0, requires_grad=True)
    assert ran_as_code(out := compiled(x))
    assert (out, mg.autograd.grad(out, x)[0]) == (-3, 3)


class Scale(nn.Module):
    def __init__(self, factor):
        self.factor = nn.Parameter(factor)

    @mg.compile
    def loss(self, x, power=2):
        return (self.factor * x) ** power


def test_it_decorates_a_method_and_may_be_nested_or_copied():
    x, two, three = mg.tensor(1.0), Scale(2.0), Scale(3.0)
    outer = mg.compile(lambda x: two.loss(x) + three.loss(x, power=3))
    for _ in range(3):
        results = [two.loss(x), three.loss(x), two.loss(x, power=3), outer(x)]
        assert results == [4, 9, 8, 31]
    assert all(map(ran_as_code, results))
    assert copy.deepcopy(outer)(x) == 31


def test_the_result_has_the_class_of_the_operands():
    class Ours(mg.Tensor):
        pass

    Ours._dense = Ours
    double = warmed(lambda x: x * 2, mg.ones(2))
    assert [type(double(x)) for x in [Ours([1.0, 2.0])] * 3 + [mg.ones(2)]] == [Ours] * 3 + [
        mg.Tensor
    ]


def test_threads_share_a_compiled_function():
    square = mg.compile(lambda x: x * x)

    def slope(n):
        x = mg.tensor(float(n), requires_grad=True)
        return mg.autograd.grad(square(x), x)[0].item()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(slope, range(200))) == list(range(0, 400, 2))


def test_arguments_are_let_go_of():
    x = leaf(3)
    square, gone = warmed(lambda x: x * x, x), weakref.ref(x)
    square(x)
    del x
    gc.collect()
    assert gone() is None


LOOPS = {
    "product": lambda h, w, x: np.tanh(h @ w + x),
    "same rows": lambda h, w, x: np.sin(h + np.ones((2, 3)) @ w),
    "layer": lambda h, w, x: np.tanh(F.linear(h, w, x)),
    "batch of layers": lambda h, w, x: np.tanh(F.linear(h[None], w, x) @ w)[0],
    "elementwise": lambda h, w, x: np.sin(h * x + x / (2 + h * h) - np.maximum(h, x)),
    "weights alone": lambda h, w, x: np.sin(h + x * x + (w * x).sum() + w.exp()[0]),
    "choices": lambda h, w, x: np.where(h > 0, x, h).clip(-x * x, 1) * 0.9,
    "on the left": lambda h, w, x: np.tanh(w @ h.T).T,
    "a smaller operand": lambda h, w, x: np.sin(h + (w * h[0]).sum(0) + x.astype("f")),
    "a vector": lambda h, w, x: np.sin(h + h[0] @ w + h @ x[:, None] + (h @ x)[:, None]),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_weight_that_a_loop_uses_many_times(name):
    def loop(h, w, x):
        for _ in range(9):
            h = LOOPS[name](h, w, x)
        return h

    compiled = mg.compile(loop)
    for _ in range(3):
        arrays = [rng.normal(size=shape) for shape in [(2, 3), (3, 3), (3,)]]
        got, as_code = outcome(compiled, arrays)
        assert_same(got, outcome(loop, arrays)[0], 1e-6)
    assert as_code, compiled.why
    assert "9 uses, all at once" in compiled.source or name in list(LOOPS)[-3:]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("width", [(), (1,), (3, 2)])
def test_many_repeated_rows_of_a_computed_table(dtype, width):
    def total(table, ids):
        return (table * 1)[ids].sum() + mg.gather(table * 1, ids).mean()

    compiled = mg.compile(total)
    for _ in range(3):
        arrays = [np.ones((100, *width), dtype), rng.choice([0, 99], (50, 100)).astype("i1")]
        got, as_code = outcome(compiled, arrays)
        assert_same(got, outcome(total, arrays)[0], 1e-5)
    assert as_code, compiled.why


def test_errstate_inside_the_function_still_holds():
    log = warmed(np.errstate(divide="ignore")(lambda x: np.log(x)), mg.ones(1, requires_grad=True))
    with warnings.catch_warnings(action="error"):
        assert ran_as_code(log(mg.zeros(1, requires_grad=True)))


def test_memory_shared_with_an_array_is_kept_for_backward():
    from minigrad import torch

    array, w = np.ones(2), torch.ones(2, dtype=torch.float64, requires_grad=True)
    x = torch.from_numpy(array)
    loss = warmed(lambda x: (w * x).sum(), x)(x)
    array[:] = 5
    loss.backward()
    assert (loss._record.op.name, w.grad.tolist()) == ("compiled", [1, 1])
