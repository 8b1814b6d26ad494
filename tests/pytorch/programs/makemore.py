"""A character model in three stages: counts, a table of logits, and an MLP with batch norm."""

import numpy as np
import torch
import torch.nn.functional as F

words = "ash birch cedar elder fir hazel larch maple oak pine rowan spruce willow yew".split()  # noqa: SIM905
chars = [".", *sorted(set("".join(words)))]
stoi, size = {c: i for i, c in enumerate(chars)}, len(chars)
rng = np.random.default_rng(0)


def randn(*shape):
    return torch.from_numpy(rng.standard_normal(shape)).float()


N = torch.zeros((size, size), dtype=torch.int32)
for w in words:
    for a, b in zip("." + w, w + "."):
        N[stoi[a], stoi[b]] += 1
P = (N + 1).float()
P /= P.sum(1, keepdims=True)
likelihood = 0.0
for a, b in zip(".oak", "oak."):
    likelihood += torch.log(P[stoi[a], stoi[b]])
print(N[0], N.shape, N.max().item(), f"{likelihood=}")
g = torch.Generator().manual_seed(2147483647)
assert 0 <= torch.multinomial(P[0], num_samples=1, replacement=True, generator=g).item() < size

X, Y = [], []
for w in words:
    context = [0] * 3
    for c in w + ".":
        X.append(context)
        Y.append(stoi[c])
        context = [*context[1:], stoi[c]]
X, Y = torch.tensor(X), torch.tensor(Y)

W = randn(size, size).requires_grad_()
for _ in range(5):
    counts = (F.one_hot(X[:, -1], num_classes=size).float() @ W).exp()
    probs = counts / counts.sum(1, keepdims=True)
    loss = -probs[torch.arange(Y.nelement()), Y].log().mean() + 0.01 * (W**2).mean()
    W.grad = None
    loss.backward()
    W.data += -10 * W.grad
    print(loss.item())

C, W1, W2 = randn(size, 4), randn(12, 16) * (5 / 3) / 12**0.5, randn(16, size) * 0.1
gain, bias, running = torch.ones((1, 16)), torch.zeros((1, 16)), torch.zeros((1, 16))
parameters = [C, W1, W2, gain, bias]
for p in parameters:
    p.requires_grad = True
for lr in 10 ** torch.linspace(-0.5, -1, 8):
    ix = torch.tensor(rng.integers(0, X.shape[0], 16))
    emb = C[X[ix]]
    pre = emb.view(emb.shape[0], -1) @ W1
    mean = pre.mean(0, keepdim=True)
    with torch.no_grad():
        running = 0.9 * running + 0.1 * mean
    h = torch.tanh(gain * (pre - mean) / torch.sqrt(pre.var(0, keepdim=True) + 1e-5) + bias)
    logits = h @ W2
    logits.retain_grad()
    loss = F.cross_entropy(logits, Y[ix])
    for p in parameters:
        p.grad = None
    loss.backward()
    for p in parameters:
        p.data += -lr * p.grad
    print(f"{loss.item():.4f}", loss.log10().item(), (h.abs() > 0.9).float().mean() * 100)

by_hand = F.softmax(logits, 1).detach()
by_hand[range(16), Y[ix]] -= 1
print(torch.allclose(by_hand / 16, logits.grad, atol=1e-6), running.std())
print(F.one_hot(logits.max(1).indices, num_classes=size).sum(0), W1.grad.std() / W1.data.std())
