"""The questions that were asked about PyTorch, as their askers would type them."""

import itertools

import torch
import torch.nn as nn

X = torch.linspace(-1, 1, 24).view(8, 3).sin()
y = X.sum(dim=1, keepdim=True)
criterion = nn.MSELoss()


def layers():
    encoder, decoder = nn.Linear(3, 2), nn.Linear(2, 1)
    for p in itertools.chain(encoder.parameters(), decoder.parameters()):
        p.data = torch.linspace(-0.5, 0.8, p.numel()).view_as(p)
    return encoder, decoder


# 1. Accumulating over several batches.
encoder, decoder = layers()
optimizer = torch.optim.Adam(itertools.chain(*[encoder.parameters(), decoder.parameters()]), lr=0.1)
optimizer.zero_grad()
for i, (inputs, targets) in enumerate(zip(X.split(2), y.split(2))):
    (criterion(decoder(encoder(inputs)), targets) / 2).backward()
    if (i + 1) % 2 == 0:
        optimizer.step()
        optimizer.zero_grad()
print(encoder.weight)


# 2. Applying gradients oneself, both ways.
def rule(value, gradient, lr):
    return value - lr * gradient


model = nn.Sequential(*layers())
print([p.grad for p in model.parameters()])
criterion(model(X), y).backward()
for p in model.parameters():
    p.data = rule(p.data, p.grad, 0.1)
print(model[0].weight)

model = nn.Sequential(*layers())
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for p, g in zip(
    model.parameters(), torch.autograd.grad(criterion(model(X), y), model.parameters())
):
    p.grad = g
optimizer.step()
print(model[0].weight)

# 4. Clearing before backward(), or after step().
for clear_first in [True, False]:
    model = nn.Sequential(*layers())
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(20):
        loss = criterion(model(X), y)
        if clear_first:
            optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if not clear_first:
            optimizer.zero_grad()
    print(loss.item(), model[1].bias.grad)
