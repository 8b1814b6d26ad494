"""A character MLP whose gradients are worked out by hand, and a look at its activations."""

import numpy as np
import torch
import torch.nn.functional as F

rng, g = np.random.default_rng(0), torch.Generator().manual_seed(2147483647)
n, vocab, block, width, hidden = 8, 7, 3, 4, 6
Xb, Yb = torch.tensor(rng.integers(0, vocab, (n, block))), torch.tensor(rng.integers(0, vocab, n))


def randn(*shape):
    """The two libraries' streams differ, so keep only the shape and dtype of the draw."""
    return torch.randn(shape, generator=g).copy_(torch.from_numpy(rng.standard_normal(shape)))


def cmp(name, by_hand, t):
    close, worst = torch.allclose(by_hand, t.grad, atol=1e-6), (by_hand - t.grad).abs().max().item()
    print(f"{name:10s} | {close!s:5s} | {worst:.4f} | {t.grad.shape}")


C, W1, W2 = randn(vocab, width), randn(block * width, hidden) * 0.3, randn(hidden, vocab)
gain = randn(1, hidden) * 0.1 + 1
for p in [C, W1, W2, gain]:
    p.requires_grad = True

emb = C[Xb]
embcat = emb.view(emb.shape[0], -1)
pre = embcat @ W1
diff = pre - 1 / n * pre.sum(0, keepdim=True)
inverse = (1 / (n - 1) * (diff**2).sum(0, keepdim=True) + 1e-5) ** -0.5
raw = diff * inverse
h = torch.tanh(gain * raw)
logits = h @ W2
maxes = logits.max(1, keepdim=True).values
counts = (shifted := logits - maxes).exp()
probs = counts * counts.sum(1, keepdims=True) ** -1
logprobs = probs.log()
loss = -logprobs[range(n), Yb].mean()
for t in [logprobs, probs, shifted, maxes, logits, h, raw, pre, embcat, emb]:
    t.retain_grad()
loss.backward()
print(loss, (F.cross_entropy(logits, Yb) - loss).abs().item() < 1e-6)

dlogprobs = torch.zeros_like(logprobs)
dlogprobs[range(n), Yb] = -1.0 / n
dlogits = F.softmax(logits, 1)
dlogits[range(n), Yb] -= 1
dlogits /= n
dmaxes = (-dlogits).sum(1, keepdim=True)
dlogits = dlogits.clone()
dlogits += F.one_hot(logits.max(1).indices, num_classes=logits.shape[1]) * dmaxes
dh = (1.0 - h**2) * (dlogits @ W2.T)
dpre = gain * inverse / n * (n * dh - dh.sum(0) - n / (n - 1) * raw * (dh * raw).sum(0))
demb = (dpre @ W1.T).view(emb.shape)
dC = torch.zeros_like(C)
for k in range(Xb.shape[0]):
    for j in range(Xb.shape[1]):
        dC[Xb[k, j]] += demb[k, j]
cmp("logprobs", dlogprobs, logprobs)
cmp("probs", (1.0 / probs) * dlogprobs, probs)
cmp("maxes", dmaxes, maxes)
cmp("logits", dlogits, logits)
cmp("pre", dpre, pre)
cmp("emb", demb, emb)
cmp("C", dC, C)
print(torch.all(dlogprobs == logprobs.grad).item(), dlogits[0].sum().abs() < 1e-6)

print(f"mean {h.mean():+.2f}, std {h.std():.2f}, saturated {(h.abs() > 0.9).float().mean():.2f}")
print(f"weight {tuple(W1.shape)} | ratio {W1.grad.std() / W1.std():e}")
hy, hx = torch.histogram(h, density=True)
print(hx[:-1].detach()[:4], hy.detach()[:4], hy.shape)
with torch.no_grad():
    W2 *= 0.1
    print(
        [(0.1 * p.grad.std() / p.data.std()).log10().item() for p in [C, W1]], W2[0], W2.T[:1, :2]
    )
print(torch.cat(torch.unbind(emb, 1), 1).shape, C[:, 0].data, C[1, 0].item())
