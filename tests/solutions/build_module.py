"""A module of your own."""

import minigrad as mg
from minigrad import nn


class Block(nn.Module):
    def __init__(self, weight, bias):
        super().__init__()
        self.weight = nn.Parameter(weight)
        self.bias = nn.Parameter(bias)

    def forward(self, x):
        return x + mg.tanh(x @ self.weight + self.bias)
