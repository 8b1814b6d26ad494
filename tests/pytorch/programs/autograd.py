"""A textbook's chapter on automatic differentiation, and its regression from scratch."""

import torch

x = torch.arange(4.0)
x.requires_grad_(True)
print(x, x.grad)
y = 2 * torch.dot(x, x)
y.backward()
print(y.item(), x.grad, x.grad == 4 * x)

x.grad.zero_()
y = x * x
y.backward(gradient=torch.ones(len(y)))
print(y, x.grad)

x.grad.zero_()
y = x * x
u = y.detach()
(u * x).sum().backward()
print(x.grad == u)
x.grad.zero_()
y.sum().backward()
print(x.grad == 2 * x)


def doubled(a):
    b = a * 2
    while b.norm() < 1000:
        b = b * 2
    return b if b.sum() > 0 else 100 * b


a = torch.tensor(-0.25, requires_grad=True)
d = doubled(a)
d.backward()
print(d, a.grad == d / a)

X = torch.linspace(-1, 1, 20).reshape(10, 2) ** torch.tensor([1, 2])
labels = torch.matmul(X, torch.tensor([2, -3.4]).reshape((-1, 1))) + 4.2
w, b = torch.zeros((2, 1), requires_grad=True), torch.zeros(1, requires_grad=True)
for _ in range(4):
    losses = (X @ w + b - labels) ** 2 / 2
    losses.sum().backward()
    with torch.no_grad():
        for param in [w, b]:
            param -= 0.5 * param.grad / len(X)
            param.grad.zero_()
        print(f"loss {float(losses.mean()):f}")
print(w, b)
