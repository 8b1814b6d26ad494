"""Finding parameters, modes, saved state and containers."""

import collections
import contextvars
import copy
import dataclasses
import itertools
import pickle
import sys
import types

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.engine import storage
from tests.optim.recipes import assert_same_state


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.head = nn.Embedding(3, 2), nn.Linear(2, 3, bias=False)
        self.head.weight = self.table.weight
        self.extras = {"scales": [mg.Variable(1.0), mg.tensor(2.0, requires_grad=True)]}
        self.register_buffer("count", 0.0)
        self.constant, self.head.owner = mg.ones(2), self

    def forward(self, ids):
        return self.head(self.table(ids))


def test_parameters_are_found_once_through_containers_and_cycles():
    model = Tied()
    names = ["table.weight", "extras.scales.0", "extras.scales.1"]
    assert [name for name, _ in model.named_parameters()] == names
    assert model.parameters() == model.trainable_variables == model.trainable_weights
    assert next(model.parameters()) is model.table.weight
    assert model.modules() == [model, model.table, model.head] == [model, *model.children()]
    assert repr(model).startswith("Tied(\n  (table): Embedding(3, 2)")


def test_freezing_keeps_parameters_and_state_and_can_be_undone():
    model = Tied()
    state = model.state_dict()
    model.trainable = False
    assert (model.trainable_variables, len(model.parameters())) == ([], 3)
    assert_same_state(model.state_dict(), state)
    assert len(model.requires_grad_().trainable_variables) == 3


@pytest.mark.parametrize("wanted", [False, True])
def test_trainable_set_before_there_are_parameters_reads_back(wanted):
    model = nn.Module()
    model.trainable = wanted
    model.w = nn.Parameter(1.0, requires_grad=model.trainable)
    assert model.w.requires_grad is model.trainable is wanted


def test_zero_grad():
    model = nn.Linear(1, 1)
    model([2.0]).backward()
    model.zero_grad(set_to_none=False)
    assert model.weight.grad.tolist() == [[0]]
    model.zero_grad()
    assert model.weight.grad is None


def test_a_shared_parameter_is_saved_under_each_name_and_loads_from_either():
    state = Tied().state_dict()
    assert list(state)[:2] == ["table.weight", "head.weight"]
    for dropped in (None, "table.weight", "head.weight"):
        model = Tied()
        model.load_state_dict({name: part for name, part in state.items() if name != dropped})
        assert_same_state(model.state_dict(), state)
        assert model.head.weight is model.table.weight


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"head.weight": np.zeros((3, 2))}, "shared here"),
        ({"count": np.zeros(2)}, r"'count' has shape \(2,\)"),
        ({"count": None}, r"lacks \['count'\]"),
        ({"count": "three"}, "<U5"),
        ({"other": 1}, r"no \['other'\]"),
    ],
)
def test_a_state_that_does_not_fit_loads_nothing(change, message):
    model = Tied()
    before = model.state_dict()
    state = {k: v for k, v in (Tied().state_dict() | change).items() if v is not None}
    with pytest.raises(mg.MinigradError, match=message):
        model.load_state_dict(state)
    assert_same_state(model.state_dict(), before)


def test_loading_in_part_needs_one_name_in_common():
    model = nn.Linear(1, 1, dtype=np.float32)
    model.load_state_dict({"bias": [5.0], "other": 1}, strict=False)
    assert (model.bias.item(), model.bias.dtype) == (5, np.float32)
    with pytest.raises(mg.MinigradError, match="lacks"):
        model.load_state_dict({"module.bias": [5.0]}, strict=False)


def test_state_is_copied_both_ways():
    model, state = nn.Linear(1, 1), {"weight": np.ones((1, 1)), "bias": np.ones(1)}
    model.load_state_dict(state)
    state["bias"][0] = 9
    with pytest.raises(ValueError, match="read-only"):
        model.state_dict()["weight"] *= 0.5
    assert model([1.0]).item() == 2


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_keep_their_ties_and_leave_the_original_alone(clone):
    model = nn.ModuleDict({"net": Tied()})
    twin = clone(model)
    twin.net([0]).sum().backward()
    assert twin["net"].head.weight is twin.net.table.weight
    assert (twin.net.head.weight.grad is None, model.net.head.weight.grad is None) == (False, True)


def test_a_plain_tensor_may_replace_a_buffer_but_not_a_parameter():
    model = Tied()
    model.count = model.count + 1
    assert model.state_dict()["count"] == 1
    with pytest.raises(mg.MinigradError, match="silently stop training"):
        model.head.weight = model.head.weight * 2
    with pytest.raises(mg.MinigradError, match="'count' is a buffer"):
        model.count = model.head.weight.sum()


class KerasStyle(nn.Module):
    def __init__(self):
        self.dropout = nn.Dropout(1)

    def call(self, x, training=False):
        return self.dropout(x, training=training)


class TorchStyle(nn.Module):
    def forward(self, x):
        return nn.functional.dropout(x, 1, self.training)


@pytest.mark.parametrize("kind", [KerasStyle, TorchStyle, lambda: nn.Dropout(1)])
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("mode", [False, True])
def test_training_keyword_sets_the_mode_for_one_call(kind, nested, mode):
    model = (nn.Sequential(nn.Sequential(kind())) if nested else kind()).train(not mode)
    assert model(1.0, training=mode).item() == (not mode)
    assert all(module.training is not mode for module in model.modules())


def test_call_keeps_its_own_default_and_takes_training_by_position():
    assert (KerasStyle()(1.0).item(), KerasStyle()(1.0, True).item()) == (1, 0)


def test_the_mode_is_restored_after_an_error():
    model = nn.Linear(2, 2)
    with pytest.raises(mg.MinigradError):
        model([1.0], training=False)
    assert model.training


def test_apply_visits_the_inside_first():
    a, b, c = nn.ReLU(), nn.Tanh(), nn.Sigmoid()
    inner, seen = nn.Sequential(a, b), []
    outer = nn.Sequential(inner, c)
    assert outer.apply(seen.append) is outer
    assert seen == [a, b, inner, c, outer]


def test_casting_a_model_casts_its_floats_and_gradients():
    model = nn.BatchNorm1d(1)
    model([[1.0], [2.0]]).sum().backward()
    assert model.to("cpu").float() is model
    assert [part.dtype.name for part in model.state_dict().values()] == ["float32"] * 4 + ["int64"]
    assert model.bias.grad.dtype == np.float32


def test_sequential_acts_like_a_list():
    model = nn.Sequential([nn.ReLU()])
    model.add(lambda x: x + 1)
    model.append(nn.Linear(1, 1))
    model[2] = mg.square
    assert (len(model), model(-3.0).item(), model[1:](-3.0).item()) == (3, 1, 4)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: nn.Sequential(nn.ReLU), r"ReLU\(\), and not its class"),
        (lambda: nn.ModuleDict({"a": 3}), "must be callable"),
        (lambda: nn.Module()(1), "needs a forward"),
        (lambda: nn.ReLU().train([1, 2]), "True or False"),
        (lambda: nn.ReLU().to("cuda"), "CPU"),
        (lambda: nn.ReLU().to(np.int64), "float32 or float64"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(mg.MinigradError, match=message):
        mistake()


def test_ctrl_c_just_as_the_mode_is_set_does_not_leave_it_set():
    def interrupt(frame, event, called):
        if event == "c_return" and called.__qualname__ == "ContextVar.set":
            raise KeyboardInterrupt

    def call():
        model, x = nn.Dropout(), mg.ones(2)
        with pytest.raises(KeyboardInterrupt):
            sys.setprofile(interrupt)  # which takes itself off when it raises
            model(x, training=False)
        return model.training

    assert contextvars.Context().run(call)


def test_the_variables_are_listed_afresh_after_any_change():
    model = nn.Sequential(nn.Linear(1, 1))
    model.extras = extras = []
    first = model[0]
    for change in [
        lambda: setattr(first, "bias", nn.Parameter(first.bias.numpy())),  # equal, but another
        lambda: vars(first).update(bias=nn.Parameter(first.bias.numpy())),
        lambda: extras.append(nn.Parameter(1.0)),
        lambda: model.append(nn.Linear(1, 1)),
        extras.pop,
        lambda: delattr(first, "bias"),
    ]:
        before = model.trainable_variables
        change()
        listed = [id(x) for x in model.trainable_variables]
        assert listed == [id(x) for _, x in model.named_parameters()] != list(map(id, before))


@dataclasses.dataclass
class Parts:
    layer: nn.Module


class NotAModule:
    def __init__(self, layer):
        self.layer = layer

    def __call__(self, x):
        return self.layer(x)


@pytest.mark.parametrize("holder", [types.SimpleNamespace, Parts, NotAModule])
def test_layers_are_found_in_other_holders(holder):
    model = nn.Module()
    model.parts, model.queue = holder(layer=nn.Linear(1, 1, bias=False)), collections.deque()
    assert list(model.state_dict()) == ["parts.layer.weight"] and len(model.parameters()) == 1
    model.parts.layer = nn.Linear(1, 1)
    assert len(model.parameters()) == 2
    model.queue.append(nn.Linear(1, 1))
    assert len(model.parameters()) == 4


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_frozen_model_can_be_unfrozen(clone):
    model = nn.Sequential(nn.Linear(1, 1), nn.BatchNorm1d(1))
    model.gain, model.plain = mg.Variable(1.0), mg.tensor(1.0, requires_grad=True)
    model.trainable = False
    twin = clone(model)
    twin.trainable = True
    assert (len(model.trainable_variables), len(twin.trainable_variables)) == (0, 6)


def test_as_in_keras_an_untrainable_batch_norm_uses_and_keeps_its_statistics():
    model, x = nn.Sequential(nn.BatchNorm1d(1, eps=0)), [[10.0], [30.0]]
    model.trainable = False
    assert model(x, training=True).tolist() == x and model[0].running_mean == 0
    model.trainable = True
    model.requires_grad_(False)  # as in PyTorch, this freezes only the scale and the shift
    assert model(x).tolist() == [[-1], [1]] and model[0].running_mean == 2


@pytest.mark.parametrize("writes_before", range(4))
def test_ctrl_c_never_leaves_a_state_half_loaded(writes_before, monkeypatch):
    model = nn.Sequential(nn.Linear(1, 1), nn.Linear(1, 1))
    state = {name: np.ones_like(x) for name, x in model.state_dict().items()}
    replace, count = storage.replace, itertools.count()

    def interrupted(tensor, new):
        if next(count) == writes_before:
            raise KeyboardInterrupt
        replace(tensor, new)

    monkeypatch.setattr(storage, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.load_state_dict(state)
    assert [w.item() for w in model.parameters()] == [1] * 4
