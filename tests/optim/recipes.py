"""Every optimizer option, and a small model with a table to try them on."""

import numpy as np

import minigrad as mg
from minigrad import nn

RECIPES = [
    ("SGD", {"lr": 0.1}),
    ("SGD", {"lr": 0.1, "weight_decay": 0.05}),
    ("SGD", {"lr": 0.1, "momentum": 0.9}),
    ("SGD", {"lr": 0.1, "momentum": 0.9, "dampening": 0.3, "weight_decay": 0.05}),
    ("SGD", {"lr": 0.1, "momentum": 0.8, "nesterov": True, "weight_decay": 0.05}),
    ("Adam", {}),
    ("Adam", {"lr": 0.05, "betas": (0.7, 0.8), "eps": 1e-3, "weight_decay": 0.05}),
    ("Adam", {"lr": 0.05, "betas": (0.7, 0.8), "amsgrad": True}),
    ("AdamW", {"lr": 0.05}),
    ("AdamW", {"lr": 0.05, "betas": (0.7, 0.8), "weight_decay": 0.3, "amsgrad": True}),
    ("Adagrad", {"lr": 0.1}),
    ("Adagrad", {"lr_decay": 0.1, "weight_decay": 0.05, "initial_accumulator_value": 0.2}),
    ("RMSprop", {"lr": 0.01}),
    ("RMSprop", {"alpha": 0.8, "weight_decay": 0.05, "momentum": 0.7, "centered": True}),
]
OPTIONS = [
    {},
    {"global_clipnorm": 0.1},
    {"clipnorm": 0.1},
    {"clipvalue": 0.02},
    {"gradient_accumulation_steps": 3, "global_clipnorm": 0.1},
]


class DenseEmbedding(nn.Embedding):
    def forward(self, ids):
        return self.weight[ids]


def embedding_model(sparse=True):
    mg.manual_seed(0)
    table = (nn.Embedding if sparse else DenseEmbedding)(9, 3)
    return nn.Sequential(table, nn.Tanh(), nn.Linear(3, 4))


def batches(count):
    """Ids with repeats and gaps, and their labels."""
    rng = np.random.default_rng(0)
    return [(rng.integers(8, size=6), rng.integers(4, size=6)) for _ in range(count)]


def gradients_of(model, ids, labels):
    with mg.GradientTape() as tape:
        loss = nn.functional.cross_entropy(model(ids), labels)
    return tape.gradient(loss, model.trainable_variables)


def train(model, optimizer, data, style):
    for ids, labels in data:
        if style == "step":
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(ids), labels).backward()
            optimizer.step()
        elif style == "apply":
            optimizer.apply(gradients_of(model, ids, labels))
        else:
            gradients = gradients_of(model, ids, labels)
            optimizer.apply_gradients(zip(gradients, model.trainable_variables))


def weights_of(model):
    return np.concatenate([np.ravel(part) for part in model.state_dict().values()])


def assert_same_state(found, expected):
    assert found.keys() == expected.keys()
    for key in expected:
        np.testing.assert_array_equal(found[key], expected[key], err_msg=key, strict=True)
