"""What PyTorch cannot check: minigrad's own tools on these tensors, refusals, and files."""

import copy
import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest

import minigrad as mg
import minigrad.torch as torch
import minigrad.torch.nn.functional as F
from minigrad.errors import MinigradWarning
from minigrad.torch import nn


def net():
    return nn.Sequential(nn.Embedding(5, 3), nn.Flatten(), nn.Linear(6, 2))


IDS, LABELS = torch.tensor([[0, 1], [4, 1]]), torch.tensor([0, 1])


def test_pictures_and_explanations():
    model = net()
    optimizer = torch.optim.Adam(model.parameters())
    with mg.history() as history:
        loss = F.cross_entropy(model(IDS), LABELS)
        drawing, replay = mg.draw(loss), mg.replay(loss)
        loss.backward()
        optimizer.step()
    assert [event.kind for event in history.events] == ["backward", "step"]
    assert "torch.Size" not in f"{drawing}{replay}{history}{drawing.digraph.source}{replay.html()}"
    assert any(np.array_equal(g, model[2].weight.grad) for g in drawing.gradients.values())
    assert "test_minigrad.py" in str(mg.explain(model[2].bias))


def test_a_compiled_loss_has_the_same_class_values_and_gradients():
    model = net()

    def loss_of(ids, labels):
        logits = model(ids)
        return F.cross_entropy(logits, labels) + logits.max(1).values.var() + logits.size(0)

    compiled = mg.compile(loss_of, IDS, LABELS)
    for ids in [IDS, 4 - IDS, IDS // 2, IDS.flip(0)]:
        losses = compiled(ids, LABELS), loss_of(ids, LABELS)
        found, wanted = ([loss, *torch.autograd.grad(loss, model.parameters())] for loss in losses)
        for ours, eager in zip(found, wanted):
            assert type(ours) is torch.Tensor and torch.allclose(ours, eager, atol=1e-6)


def test_rules_never_meet_pytorchs_meanings():
    """`g.dot(matrix)` and `x.max(axis)` would each fail on a tensor of this namespace."""
    cube = mg.primitive(lambda x: x**3, lambda g, out, x: g * 3 * x * x + 0 * x.max(0))
    x = torch.tensor([[1.0, 2.0]], requires_grad=True)
    (y := cube(x) @ torch.ones(2, 1)).register_hook(lambda g: g * 2)
    (slope,) = torch.autograd.grad(y, x, torch.ones(1, 1), create_graph=True)
    assert type(slope) is torch.Tensor
    assert torch.autograd.grad(slope.sum(), x)[0].tolist() == [[12, 24]]


def train(model, optimizer, clear=True, steps=20):
    for _ in range(steps):
        if clear:
            optimizer.zero_grad()
        model(torch.ones(2, 2)).sum().backward()
        optimizer.step()


class Unregistered(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.rest = nn.Linear(2, 2), [nn.Linear(2, 2)]

    def forward(self, x):
        return self.rest[0](self.first(x))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: train(m := nn.Linear(2, 1), torch.optim.SGD(m.parameters()), clear=False, steps=2),
        lambda: train(m := Unregistered(), torch.optim.SGD(m.parameters())),
        lambda: setattr(net(), "requires_grad", False),
        lambda: (torch.zeros(1, requires_grad=True).sqrt() * 0).backward(),
        lambda: nn.CrossEntropyLoss()(net()(IDS).softmax(1), LABELS),
    ],
)
def test_the_guards_stay_on_and_point_at_the_users_line(mistake):
    with pytest.warns(MinigradWarning) as heard:
        mistake()
    assert {warning.filename for warning in heard} == {__file__}


def test_a_recorded_tensor_becomes_a_number_with_a_warning_as_in_pytorch():
    with pytest.warns(UserWarning, match="t.item") as heard:
        assert float(torch.ones(1, requires_grad=True) * 2) == 2
    assert heard[0].filename == __file__


def test_a_write_to_shared_memory_leaves_what_forward_saw():
    array, w = np.ones(4), torch.ones(2, dtype=torch.float64, requires_grad=True)
    x = torch.from_numpy(array)
    loss = (w * x[:2]).sum() + (w * x.detach()[2:]).sum()
    x += 1
    array += 1
    loss.backward()
    assert (w.grad.tolist(), x.tolist()) == ([2, 2], [3] * 4)


def test_writing_a_row_of_a_shared_array_does_not_copy_the_rest():
    x = torch.from_numpy(array := np.zeros((1000, 1000)))
    tracemalloc.start()
    x[3] += 1
    x[4][5] = 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert array.sum() == 1002 and peak < array.nbytes / 10


def test_one_tensor_given_to_two_parameters_warns_that_they_are_not_tied():
    first = nn.Parameter(start := torch.ones(2))
    with pytest.warns(MinigradWarning):
        nn.Parameter(start)
    assert first.tolist() == [1, 1]


def test_a_pickled_scheduler_goes_on():
    twin = pickle.loads(pickle.dumps(torch.optim.lr_scheduler.ExponentialLR(sgd(), 0.5)))
    twin.step()
    assert twin.get_last_lr() == [0.0005] and isinstance(twin, torch.optim.lr_scheduler.LRScheduler)


def test_a_parameters_array_refuses_a_write_that_would_not_reach_it():
    layer = nn.Linear(1, 1)
    with pytest.raises(ValueError, match="read-only"):
        layer.weight.data.numpy()[0] = 1


def sgd():
    return torch.optim.SGD(net().parameters())


X = torch.ones(2, 3)


@pytest.mark.parametrize(
    ("call", "kind", "advice"),
    [
        (lambda: torch.fft, AttributeError, "first course"),
        (lambda: nn.TransformerEncoder, AttributeError, "nn.MultiheadAttention"),
        (lambda: X.cuda(), AttributeError, "CPU alone"),
        (lambda: X.median(), AttributeError, r"t.sort\(dim\)"),
        (lambda: X.nansum(), AttributeError, "first course"),
        (lambda: net().get_parameter("0.weight"), AttributeError, "first course"),
        (lambda: sgd().register_step_pre_hook, AttributeError, "first course"),
        (lambda: net().parameters(recurse=False), TypeError, "'recurse'.\n.*arguments only"),
        (lambda: torch.optim.lr_scheduler.StepLR(sgd(), 1, last_epoch=3), TypeError, "gamma=0.1"),
        (lambda: torch.utils.data.DataLoader(X, sampler=[0]), TypeError, "arguments only"),
        (lambda: X.backward(inputs=[X]), TypeError, "arguments only"),
        (lambda: torch.autograd.grad(X, X, only_inputs=True), TypeError, "only_inputs=...\\).\n"),
        (lambda: torch.set_printoptions(edgeitems=1), TypeError, "edgeitems"),
        (lambda: X[0].unsqueeze_(0), TypeError, r"t = t.unsqueeze\("),
        (lambda: X.to("cuda"), TypeError, "CPU"),
        (lambda: net().to(torch.device("cuda:0")), TypeError, "CPU"),
        (lambda: torch.sum(X, 0, initial=1), TypeError, r"only: \(input, dim=None, keepdim=False"),
        (lambda: torch.zeros(2, out=X), TypeError, "Assign the result"),
        (lambda: nn.Conv2d(2, 2, 1, groups=2), TypeError, "groups.*\n.*these arguments only"),
        (lambda: X.transpose(), TypeError, r"\(input, dim0, dim1\)"),
        (lambda: torch.exp(np.ones(2)), TypeError, r"torch.tensor\(x\)"),
        (lambda: torch.stack([1.0, 2.0]), TypeError, r"torch.tensor\(x\)"),
        (lambda: nn.Linear(3, 1)(X.double()), RuntimeError, r"x.float\(\)"),
        (lambda: X @ X.long().T, RuntimeError, "one dtype"),
        (lambda: X.long().mean(), RuntimeError, r"t.float\(\)"),
        (lambda: X.dot(X), RuntimeError, "the operator @"),
        (lambda: torch.Tensor(net()[2].bias * 2), TypeError, "gradient"),
        (lambda: nn.MSELoss()(X, X[0]), ValueError, "Broadcasting"),
        (lambda: torch.optim.SGD(net().parameters()).step(), ValueError, "backward"),
        (lambda: X.topk(4), RuntimeError, "at least 4"),
        (lambda: X.gather(1, -IDS), IndexError, "-1"),
        (lambda: torch.tensor([1], requires_grad=True), RuntimeError, "needs floats"),
        (lambda: net()[2].bias.numpy(), RuntimeError, r"detach\(\).numpy\(\)"),
        (lambda: net()[2].bias.add_(1), RuntimeError, "no_grad"),
        (lambda: torch.multinomial(-X, 1), ValueError, "none below 0"),
        (lambda: torch.optim.Optimizer([X], {}), TypeError, "write update"),
        (lambda: torch.save(net(), io.BytesIO()), TypeError, r"model.state_dict\(\)"),
    ],
)
def test_a_refusal_says_what_to_write(call, kind, advice):
    with pytest.raises(kind, match=advice) as error:
        call()
    assert isinstance(error.value, mg.MinigradError)


def test_copies_and_pickles_keep_their_classes_and_name_public_ones():
    model = nn.Sequential(*net(), nn.BatchNorm1d(2))
    optimizer = torch.optim.Adam(model.parameters())
    model(IDS).square().sum().backward()
    optimizer.step()
    data = pickle.dumps((model, optimizer))
    assert not any(name in data for name in [b"torch.tensors", b"nn.module", b"torch.sharing"])
    for twin, its in [pickle.loads(data), copy.deepcopy((model, optimizer))]:
        assert torch.equal(twin(IDS), model(IDS)) and type(twin[2].bias) is nn.Parameter
        assert type(its) is torch.optim.Adam and its.state[twin[2].bias]["step"] == 1


def test_files_go_both_ways_between_the_two_libraries(tmp_path):
    real, path = pytest.importorskip("torch"), tmp_path / "checkpoint.pt"
    theirs = real.nn.Sequential(real.nn.Embedding(5, 3), real.nn.Flatten(), real.nn.Linear(6, 2))
    optimizer = real.optim.Adam(theirs.parameters(), 0.5)
    theirs(real.tensor(IDS.tolist())).sum().backward()
    optimizer.step()
    extra = [real.arange(12).view(3, 4).T[1:], real.tensor(True), real.ones(0, 2), theirs[2].bias]
    real.save({"model": theirs.state_dict(), "adam": optimizer.state_dict(), 3: extra}, path)

    saved, model = torch.load(path), net()
    model.load_state_dict(saved["model"])
    (ours := torch.optim.Adam(model.parameters())).load_state_dict(saved["adam"])
    assert ours.param_groups[0]["lr"] == 0.5
    torch.save([model.state_dict(), ours.state_dict(), saved[3], ("é", np.float64(2), None)], path)

    weights, adam, tensors, plain = real.load(path, weights_only=True)
    real.testing.assert_close(weights, dict(theirs.state_dict()), rtol=0, atol=0)
    real.testing.assert_close(adam["state"], optimizer.state_dict()["state"], rtol=0, atol=0)
    real.testing.assert_close(tensors, extra, rtol=0, atol=0)
    assert plain == ("é", 2, None)


def test_a_file_that_names_any_other_function_is_refused_without_calling_it(tmp_path, capsys):
    class Greeting:
        def __reduce__(self):
            return print, ("called",)

    with zipfile.ZipFile(path := tmp_path / "model.pt", "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps(Greeting()))
    with pytest.raises(RuntimeError, match=r"asks for builtins\.print"):
        torch.load(path)
    assert capsys.readouterr().out == ""


def test_a_damaged_file_is_named_and_a_refused_save_keeps_the_old_one(tmp_path):
    torch.save({"w": X}, path := tmp_path / "model.pt")
    with pytest.raises(TypeError):
        torch.save({"w": X, "model": net()}, path)
    assert torch.load(path)["w"].equal(X)
    for content in [b"", path.read_bytes()[:-40], pickle.dumps({})]:
        with pytest.raises(RuntimeError, match="cannot be loaded"):
            torch.load(io.BytesIO(content))


@pytest.mark.parametrize("shape", [(3,), (3, 2)])
def test_a_swap_is_refused_where_pytorch_loses_a_row(shape):
    t = torch.randn(shape)
    with pytest.raises(mg.MinigradError):
        t[0], t[1] = t[1], t[0]


def test_a_file_past_the_limit_is_refused(monkeypatch):
    torch.save(torch.zeros(1000), file := io.BytesIO())
    monkeypatch.setattr("minigrad.torch.files.MOST_BYTES", 3999)
    with pytest.raises(RuntimeError, match="over 4 GB"):
        torch.load(io.BytesIO(file.getvalue()))
