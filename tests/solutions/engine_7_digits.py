"""Your engine: train on digits."""

import numpy as np
from engine_1_tensor import Tensor
from engine_2_rules import RULES
from engine_4_styles import backward
from engine_6_optimizer import SGD


def cross_entropy(logits, labels):
    shifted = logits.value - logits.value.max(axis=1, keepdims=True)
    logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    chosen = np.arange(len(labels)), labels
    return Tensor(-logs[chosen].mean(), "cross_entropy", [logits], (logs, chosen))


def cross_entropy_rule(out, g):
    logs, chosen = out.extra
    slopes = np.exp(logs)
    slopes[chosen] -= 1
    return [g * slopes / len(slopes)]


RULES["cross_entropy"] = cross_entropy_rule


def train(weights, batches, lr, momentum):
    w1, b1, w2, b2 = weights
    optimizer = SGD(weights, lr, momentum)
    for images, labels in batches:
        optimizer.zero_grad()
        backward(cross_entropy((images @ w1 + b1).relu() @ w2 + b2, labels))
        optimizer.step()
