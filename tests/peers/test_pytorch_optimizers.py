"""The same training loop on minigrad and on PyTorch follows the same path."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import minigrad as mg
from tests.optim.recipes import RECIPES, batches, embedding_model, train, weights_of
from tests.test_properties import quick

torch = pytest.importorskip("torch")


def torch_twin(model):
    nn = torch.nn
    twin = nn.Sequential(nn.Embedding(9, 3), nn.Tanh(), nn.Linear(3, 4)).double()
    twin.load_state_dict({name: torch.tensor(w) for name, w in model.state_dict().items()})
    return twin


def backward(lib, model, ids, labels, share=1):
    loss = lib.nn.functional.cross_entropy(model(lib.tensor(ids)), lib.tensor(labels))
    (loss * share).backward()


CLIPS = {
    "": lambda lib, ws: None,
    "global_clipnorm": lambda lib, ws: lib.nn.utils.clip_grad_norm_(ws, 0.1),
    "clipnorm": lambda lib, ws: [lib.nn.utils.clip_grad_norm_(w, 0.1) for w in ws],
    "clipvalue": lambda lib, ws: lib.nn.utils.clip_grad_value_(ws, 0.1),
}


def loop(lib, model, optimizer, clip="", every=1):
    data = batches(30)
    for start in range(0, 30, every):
        if start == 18:
            for group in optimizer.param_groups:
                group["lr"] /= 4
        optimizer.zero_grad()
        for ids, labels in data[start : start + every]:
            backward(lib, model, ids, labels, 1 / every)
        CLIPS[clip](lib, model.parameters())
        optimizer.step()
    return weights_of(model)


@pytest.mark.parametrize(
    ("clip", "every"), [*[(clip, 1) for clip in CLIPS], ("global_clipnorm", 3)]
)
@pytest.mark.parametrize(("kind", "settings"), RECIPES, ids=str)
def test_every_option_from_dense_and_sparse_gradients(kind, settings, clip, every):
    twin = torch_twin(embedding_model())
    theirs = getattr(torch.optim, kind)(twin.parameters(), **settings)
    expected = loop(torch, twin, theirs, clip, every)
    for sparse in (False, True):
        model = embedding_model(sparse)
        ours = getattr(mg.optim, kind)(model.parameters(), **settings)
        assert_allclose(loop(mg, model, ours, clip, every), expected, rtol=0, atol=1e-10)

        model = embedding_model(sparse)
        options = {"gradient_accumulation_steps": every} | ({clip: 0.1} if clip else {})
        ours = getattr(mg.optim, kind)(**settings, **options)
        train(model, ours, batches(30)[:18], "pairs")
        ours.learning_rate /= 4
        train(model, ours, batches(30)[18:], "apply")
        assert_allclose(weights_of(model), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("set_to_none", [True, False])
@pytest.mark.parametrize(("kind", "settings"), RECIPES, ids=str)
def test_groups_and_a_parameter_that_is_only_sometimes_used(kind, settings, set_to_none):
    def run(lib):
        a, b = (lib.tensor(np.array(w), requires_grad=True) for w in (0.5, [1.0, -2.0]))
        groups = [{"params": itertools.chain([a])}, {"params": [b], "lr": 0.02}]
        optimizer = getattr(lib.optim, kind)(groups, **settings)
        for step in range(12):
            optimizer.zero_grad(set_to_none=set_to_none)
            (a.sin() + (a * b * b).sum() if step % 3 == 2 else a.sin()).backward()
            optimizer.step()
        return [a.item(), *b.tolist()]

    assert_allclose(run(mg), run(torch), rtol=0, atol=1e-10)


def test_lazy_adam_follows_sparse_adam():
    def run(lib, make):
        table = lib.nn.Embedding(9, 3, sparse=True).double()
        table.weight.data = lib.tensor(np.linspace(1, 4, 27).reshape(9, 3))
        optimizer = make(list(table.parameters()), lr=0.05, eps=1e-30)  # they place ε differently
        for ids, _ in batches(20):
            optimizer.zero_grad()
            table(lib.tensor(ids)).square().sum().backward()
            optimizer.step()
        return weights_of(table)

    ours = run(mg, lambda *args, **settings: mg.optim.Adam(*args, **settings, lazy=True))
    assert_allclose(ours, run(torch, torch.optim.SparseAdam), rtol=0, atol=1e-10)


@quick
@given(
    st.sampled_from(RECIPES),
    st.sampled_from([np.float32, np.float64]),
    st.lists(st.tuples(st.sampled_from([-1, 0, 1]), st.integers(-30, 30)), min_size=1, max_size=6),
)
def test_extreme_gradients_follow_pytorch_in_float64(recipe, dtype, steps):
    w, twin = mg.Variable(np.ones(1, dtype)), torch.ones(1, dtype=torch.float64)
    ours = getattr(mg.optim, recipe[0])([w], **recipe[1])
    theirs, largest = getattr(torch.optim, recipe[0])([twin], **recipe[1]), 1
    for sign, exponent in steps:
        gradient = np.array([sign * 10.0**exponent], dtype)
        ours.apply([gradient])
        twin.grad = torch.tensor(gradient).double()
        theirs.step()
        largest = max(largest, abs(twin.item()))
        assert w.item() == pytest.approx(twin.item(), abs=1e-5 * largest)


def test_float16_weights_round_each_step_as_in_pytorch():
    w, twin = mg.Variable(np.ones(2, np.float16)), torch.ones(2, dtype=torch.float16)
    ours, theirs = mg.optim.SGD([w], lr=2**-10), torch.optim.SGD([twin], lr=2**-10)
    twin.grad = torch.tensor([0.125, 4.0]).half()
    for _ in range(20):
        ours.apply([twin.grad.numpy()])
        theirs.step()
    assert w.tolist() == twin.tolist()
