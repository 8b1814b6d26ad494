"""Models of the size that a course uses. Each function gives its variables, `loss` among them."""

import numpy as np

import minigrad as mg
from minigrad import nn
from minigrad.nn import functional as F


def cnn():
    model = nn.Sequential(
        nn.Conv2d(1, 4, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
        nn.Conv2d(4, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(32, 10),
    )  # fmt: skip
    images = mg.randn(8, 1, 8, 8)
    return dict(model=model, images=images, loss=F.cross_entropy(model(images), np.arange(8)))


class Tagger(nn.Module):
    def __init__(self):
        self.embed, self.head = nn.Embedding(30, 8), nn.Linear(16, 5)
        self.lstm = nn.LSTM(8, 16, batch_first=True)

    def forward(self, ids):
        states, _ = self.lstm(self.embed(ids))
        return self.head(states[:, -1])


def lstm(steps=50):
    model, ids = Tagger(), np.arange(4 * steps).reshape(4, steps) ** 2 % 30
    return dict(model=model, loss=F.cross_entropy(model(ids), np.arange(4)))


def lstm_by_hand(steps=50):
    W, U, b, V = [nn.Parameter(0.3 * mg.randn(*x)) for x in [(8, 64), (16, 64), (64,), (16, 5)]]
    xs, h, c = mg.randn(steps, 4, 8), np.zeros((4, 16)), np.zeros((4, 16))
    for x in xs:
        gates = x @ W + h @ U + b
        i, f, o = (mg.sigmoid(gates[:, at : at + 16]) for at in (0, 16, 32))
        c = f * c + i * mg.tanh(gates[:, 48:])
        h = o * mg.tanh(c)
    return dict(W=W, U=U, b=b, V=V, h=h, loss=F.cross_entropy(h @ V, np.arange(4)))


class Block(nn.Module):
    def __init__(self):
        self.norm1, self.norm2 = nn.LayerNorm(16), nn.LayerNorm(16)
        self.attention = nn.MultiheadAttention(16, 2, batch_first=True)
        self.mlp = nn.Sequential(nn.Linear(16, 64), nn.GELU(), nn.Linear(64, 16))

    def forward(self, x):
        y = self.norm1(x)
        x = x + self.attention(y, y, y)[0]
        return x + self.mlp(self.norm2(x))


class GPT(nn.Module):
    def __init__(self, blocks):
        self.words, self.places = nn.Embedding(50, 16), nn.Embedding(8, 16)
        self.blocks = nn.Sequential(*[Block() for _ in range(blocks)])
        self.norm, self.head = nn.LayerNorm(16), nn.Linear(16, 50)

    def forward(self, ids):
        return self.head(self.norm(self.blocks(self.words(ids) + self.places(np.arange(8)))))


def transformer(blocks=3):
    model, ids = GPT(blocks), np.arange(32).reshape(4, 8) ** 2 % 50
    return dict(model=model, loss=F.cross_entropy(model(ids).reshape(32, 50), ids.ravel()))


def sigmoids():
    model = nn.Sequential(*[x for _ in range(10) for x in (nn.Linear(8, 8), nn.Sigmoid())])
    return dict(model=model, loss=model(mg.randn(8, 8)).mean())


def seen(see, variables, **options):
    """Call `draw` or `replay` where the variables go by their own names."""
    return eval("see(loss, **options)", {"see": see, "options": options, **variables})
