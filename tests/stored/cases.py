"""The training runs whose files are stored. The pickles name `Model`, so it must stay here."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import minigrad as mg
from minigrad import nn, optim

FOLDER = Path(__file__).parent / "format_1"
BEFORE, AFTER = range(4), range(4, 9)  # the steps on either side of saving
LABELS = np.array([0, 2, 1, 2])


class Model(nn.Module):
    """A user's own subclass."""

    def __init__(self, **parts):
        super().__init__()
        for name, part in parts.items():
            setattr(self, name, part)


def batch(step, *shape):
    """Data that depends on no random generator."""
    return np.sin((step + 1.7) * np.arange(1, np.prod(shape) + 1) ** 1.5).reshape(shape)


def tensors():
    model = Model(
        w=mg.tensor(mg.randn(3).numpy(), requires_grad=True, name="weights"),
        b=mg.tensor(0.5, requires_grad=True, name="bias"),
        scale=nn.Parameter(1.5, name="scale"),
        fixed=nn.Parameter([0.1, 0.2, 0.3], requires_grad=False),
        offset=mg.tensor([1.0, 2.0, 3.0], name="offset"),
    )
    groups = [{"params": [model.w]}, {"params": [model.b, model.scale], "lr": 0.01}]
    return model, optim.SGD(groups, lr=0.02, momentum=0.9, dampening=0.1, weight_decay=0.01)


def tensors_loss(model, step):
    x = batch(step, 4, 3) + model.offset
    return mg.mean((model.scale * (x @ (model.w + model.fixed)) + model.b - LABELS) ** 2)


def variables(optimizer):
    model = Model(
        w=mg.Variable(mg.randn(3, 3).numpy(), name="w"),
        b=mg.Variable(0.5),
        constant=mg.Variable([1.0, 2.0, 3.0], trainable=False, name="constant"),
        frozen=mg.Variable([0.3, 0.2, 0.1]),
        squares=mg.losses.MeanSquaredError(),
        entropy=mg.losses.SparseCategoricalCrossentropy(from_logits=True),
    )
    model.frozen.trainable = False
    return model, optimizer


def variables_loss(model, step):
    scores = batch(step, 4, 3) @ model.w * model.constant + model.frozen + model.b
    return model.entropy(LABELS, scores) + model.squares(batch(step + 1, 4, 3), scores)


def table(make_optimizer):
    model = nn.Sequential(nn.Embedding(9, 2, padding_idx=0), nn.Flatten(), nn.Linear(4, 1))
    return model, make_optimizer(model.parameters())


def table_loss(model, step):
    ids = (np.array([[0, 1], [1, 3], [4, 3], [1, 1]]) + 2 * step) % 9
    return mg.mean((model(ids) - batch(step, 4, 1)) ** 2)


def layers():
    images = nn.Sequential(
        nn.Conv2d(1, 2, 3, padding=1, bias=False),
        nn.BatchNorm2d(2),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.AvgPool2d(2, stride=1),
        nn.Flatten(),
        nn.Linear(8, 3, bias=False),
        nn.BatchNorm1d(3, momentum=None),
        nn.LayerNorm(3),
        nn.Dropout(0.3).eval(),
    )
    curves = [nn.Identity(), nn.LeakyReLU(0.2), nn.Tanh(), nn.Softplus(), nn.SiLU(), nn.GELU()]
    weight = np.array([1.0, 2.0, 0.5])
    model = Model(
        images=images,
        curves=nn.ModuleList([*curves, nn.GELU("tanh"), nn.Softmax(dim=1)]),
        heads=nn.ModuleDict({"odds": nn.Sigmoid(), "logs": nn.LogSoftmax(dim=1)}),
        words=nn.Embedding(3, 3, sparse=False),
        shared=[images[6]],
        losses={
            "squares": nn.MSELoss(),
            "distance": nn.L1Loss(reduction="sum"),
            "likelihood": nn.NLLLoss(weight, ignore_index=1),
            "entropy": nn.CrossEntropyLoss(mg.tensor(weight), label_smoothing=0.1),
            "binary": nn.BCELoss(),
            "logits": nn.BCEWithLogitsLoss(pos_weight=weight),
        },
    )
    model.register_buffer("shift", np.array([0.1, 0.2, 0.3]))
    return model, optim.AdamW(model.parameters(), lr=0.01, weight_decay=0.1)


def layers_loss(model, step):
    scores = model.images(batch(step, 4, 1, 6, 6)) + model.words(LABELS) + model.shift
    scores = sum(curve(scores) for curve in model.curves) / 8
    losses, target = model.losses, np.eye(3)[LABELS]
    return (
        losses["squares"](scores, target)
        + losses["distance"](scores, target)
        + losses["likelihood"](model.heads["logs"](scores), LABELS)
        + losses["entropy"](scores, LABELS)
        + losses["binary"](model.heads["odds"](scores), target)
        + losses["logits"](scores, target)
    )


def single_precision():
    model = nn.Linear(3, 2, dtype=np.float32)
    return model, optim.Adam(model.parameters(), lr=0.01, amsgrad=True, weight_decay=0.01)


def single_precision_loss(model, step):
    return mg.mean(model(batch(step, 4, 3).astype(np.float32)) ** 2)


def backward(model, optimizer, loss, step):
    optimizer.zero_grad()
    loss(model, step).backward()
    optimizer.step()


def backward_in_threes(model, optimizer, loss, step):
    """Saving falls between two updates, so what `.grad` holds then matters."""
    loss(model, step).backward()
    if step % 3 == 2:
        optimizer.step()
        optimizer.zero_grad()


def gradients(model, loss, step):
    with mg.GradientTape() as tape:
        value = loss(model, step)
    return tape.gradient(value, model.trainable_variables)


def taped(model, optimizer, loss, step):
    optimizer.apply_gradients(zip(gradients(model, loss, step), model.trainable_variables))


def taped_in_threes(model, optimizer, loss, step):
    model.accumulator.add(gradients(model, loss, step), weight=step + 1)
    if step % 3 == 2:
        optimizer.apply_gradients(zip(model.accumulator.result(), model.trainable_variables))
        model.accumulator.reset()


def accumulating():
    model, optimizer = table(lambda params: optim.SGD(params, lr=0.1))
    model.accumulator = mg.GradientAccumulator()
    return model, optimizer


class Case(NamedTuple):
    make: Callable
    loss: Callable
    style: Callable
    before: range = BEFORE

    def train(self, model, optimizer, steps):
        for step in steps:
            self.style(model, optimizer, self.loss, step)


CASES = {
    "tensors": Case(tensors, tensors_loss, backward_in_threes),
    "layers": Case(layers, layers_loss, backward),
    "amsgrad_float32": Case(single_precision, single_precision_loss, backward),
    "variables": Case(
        lambda: variables(optim.SGD(learning_rate=0.1, momentum=0.8, nesterov=True, clipnorm=0.5)),
        variables_loss,
        taped,
    ),
    "unbuilt": Case(
        lambda: variables(optim.Adam(learning_rate=0.05, clipvalue=0.2)),
        variables_loss,
        taped,
        before=range(0),
    ),
    "sparse_grad": Case(
        lambda: table(lambda params: optim.Adam(params, lr=0.05)), table_loss, backward_in_threes
    ),
    "lazy": Case(
        lambda: table(lambda params: optim.Adam(params, lr=0.05, lazy=True)), table_loss, backward
    ),
    "mid_accumulation": Case(
        lambda: table(
            lambda _: optim.Adam(lr=0.05, global_clipnorm=0.3, gradient_accumulation_steps=3)
        ),
        table_loss,
        taped,
    ),
    "accumulator": Case(accumulating, table_loss, taped_in_threes),
}


def arrays(name):
    with np.load(FOLDER / f"{name}.npz") as saved:
        return dict(saved)


def from_pickle(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def from_state_dicts(name):
    model, optimizer = CASES[name].make()
    model.load_state_dict(arrays(f"{name}.model"))
    optimizer.load_state_dict(arrays(f"{name}.optimizer"))
    return model, optimizer


LOADERS = {"pickle": from_pickle, "state_dicts": from_state_dicts}
