"""A loop whose steps keep growing."""

import minigrad as mg


def loss_of(w, b, x, y):
    return mg.mean((w * x + b - y) ** 2)


def train(w, b, optimizer, batches):
    for x, y in batches:
        optimizer.zero_grad()
        loss = loss_of(w, b, x, y)
        loss.backward()
        optimizer.step()
