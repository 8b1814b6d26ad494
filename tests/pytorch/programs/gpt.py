"""A small decoder-only transformer, trained with a schedule and then asked to go on with a text."""

import math

import numpy as np
import torch
import torch.nn as nn
from torch.nn import functional as F

device = "cuda" if torch.cuda.is_available() else "cpu"
text = "the chain rule adds what each path contributes " * 4
chars = sorted(set(text))
data = torch.tensor([chars.index(c) for c in text], dtype=torch.long)
rng, block, width = np.random.default_rng(0), 8, 12


class Attention(nn.Module):
    def __init__(self, heads):
        super().__init__()
        self.heads, self.qkv, self.out = heads, nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.register_buffer("tril", torch.tril(torch.ones(block, block)).view(1, 1, block, block))

    def forward(self, x):
        B, T, C = x.size()
        q, k, v = (
            t.view(B, T, self.heads, -1).transpose(1, 2) for t in self.qkv(x).split(C, dim=2)
        )
        scores = q @ k.transpose(-2, -1) / math.sqrt(k.size(-1))
        y = F.softmax(scores.masked_fill(self.tril[:, :, :T, :T] == 0, float("-inf")), dim=-1) @ v
        assert torch.allclose(y, F.scaled_dot_product_attention(q, k, v, is_causal=True), atol=1e-5)
        return self.out(y.transpose(1, 2).contiguous().view(B, T, C))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.attention, self.second = (
            nn.LayerNorm(width),
            Attention(2),
            nn.LayerNorm(width),
        )
        self.mlp = nn.Sequential(
            nn.Linear(width, 24), nn.GELU(), nn.Linear(24, width), nn.Dropout(0.0)
        )

    def forward(self, x):
        x = x + self.attention(self.first(x))
        return x + self.mlp(self.second(x))


class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        tables = {"tokens": nn.Embedding(len(chars), width), "places": nn.Embedding(block, width)}
        self.tables, self.blocks = nn.ModuleDict(tables), nn.Sequential(Block(), Block())
        self.head = nn.Linear(width, len(chars), bias=False)
        self.tables.tokens.weight = self.head.weight
        self.apply(self.start)

    def start(self, module):
        if isinstance(module, nn.Linear | nn.Embedding):
            with torch.no_grad():
                module.weight.copy_(torch.tensor(rng.normal(0, 0.2, module.weight.shape)))
        if isinstance(module, nn.Linear) and module.bias is not None:
            torch.nn.init.zeros_(module.bias)

    def forward(self, idx, targets=None):
        x = self.tables.tokens(idx) + self.tables.places(
            torch.arange(idx.size(1), device=idx.device)
        )
        logits = self.head(self.blocks(x))
        if targets is None:
            return logits, None
        return logits, F.cross_entropy(logits.view(-1, logits.size(-1)), targets.view(-1))

    @torch.no_grad()
    def generate(self, idx, count):
        for _ in range(count):
            logits = self(idx[:, -block:])[0][:, -1, :]
            best, _ = torch.topk(logits, 1)
            logits[logits < best[:, [-1]]] = -float("inf")
            idx = torch.cat((idx, torch.multinomial(F.softmax(logits, dim=-1), 1)), dim=1)
        return idx


model = GPT().to(device)
print(sum(p.numel() for p in model.parameters()), "parameters")
groups = [
    {"params": [p for p in model.parameters() if p.dim() >= 2], "weight_decay": 0.1},
    {"params": [p for p in model.parameters() if p.dim() < 2], "weight_decay": 0.0},
]
optimizer = torch.optim.AdamW(groups, lr=1e-2, betas=(0.9, 0.95), eps=1e-6)
losses = torch.zeros(12)
for step in range(12):
    for group in optimizer.param_groups:
        group["lr"] = 1e-2 * min(1, (step + 1) / 3)
    ix = torch.tensor(rng.integers(len(data) - block, size=6))
    x, y = (torch.stack([data[i + k : i + k + block] for i in ix]).to(device) for k in (0, 1))
    _, loss = model(x, y)
    optimizer.zero_grad(set_to_none=True)
    loss.backward()
    norm = torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    losses[step] = loss.item()
    print(f"step {step}: loss {loss:.4f}, norm {norm:.3f}")
model.eval()
print(losses.mean(), "".join(chars[i] for i in model.generate(data[None, :4], 10)[0].tolist()))
