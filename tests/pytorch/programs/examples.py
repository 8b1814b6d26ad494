"""A cubic fitted to a sine in each of the usual stages, and then a character RNN."""

import math
import string

import torch
import torch.nn as nn
import torch.nn.functional as F

dtype, device = torch.float, torch.device("cpu")
torch.set_default_device(device)
x = torch.linspace(-math.pi, math.pi, 200, device=device, dtype=dtype)
y = torch.sin(x)


class Legendre(torch.autograd.Function):
    @staticmethod
    def forward(ctx, input):
        ctx.save_for_backward(input)
        return 0.5 * (5 * input**3 - 3 * input)

    @staticmethod
    def backward(ctx, grad_output):
        (input,) = ctx.saved_tensors
        return grad_output * 1.5 * (5 * input**2 - 1)


a, b, d = (
    torch.full((), v, device=device, dtype=dtype, requires_grad=True) for v in (0.1, -1, 0.3)
)
for t in range(4):
    loss = (a + b * Legendre.apply(d * x) - y).pow(2).sum()
    loss.backward()
    with torch.no_grad():
        for w in a, b, d:
            w -= 5e-5 * w.grad
            w.grad = None
    print(t, loss.item(), f"y = {a.item()} + {b} * P3({d.item()} x)")


def start(model):
    for param in model.parameters():
        param.data = torch.linspace(-9, 8, param.numel()).sin().reshape(param.shape) * 0.3
    return model


xx = x.unsqueeze(-1).pow(torch.tensor([1, 2, 3]))
model = start(torch.nn.Sequential(torch.nn.Linear(3, 1), torch.nn.Flatten(0, 1)))
optimizer = torch.optim.RMSprop(model.parameters(), lr=1e-3)
for _ in range(3):
    loss = torch.nn.MSELoss(reduction="sum")(model(xx), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(model[0], model[0].bias.item(), model[0].weight[:, 1].item())

letters = string.ascii_lowercase[:6]


def line_to_tensor(line):
    tensor = torch.zeros(len(line), 1, len(letters))
    for i, letter in enumerate(line):
        tensor[i][0][letters.find(letter)] = 1
    return tensor


class RNN(nn.Module):
    def __init__(self, input_size, hidden_size, output_size):
        super().__init__()
        self.hidden_size = hidden_size
        self.i2h = nn.Linear(input_size + hidden_size, hidden_size)
        self.h2o = nn.Linear(hidden_size, output_size)
        self.dropout, self.softmax = nn.Dropout(0.0), nn.LogSoftmax(dim=1)

    def forward(self, input, hidden):
        hidden = F.tanh(self.i2h(torch.cat((input, hidden), 1)))
        return self.softmax(self.dropout(self.h2o(hidden))), hidden


rnn, criterion = start(RNN(len(letters), 5, len(letters))), nn.NLLLoss()
print(rnn.i2h, rnn.h2o)
for word in ["face", "bead", "cafe"]:
    inputs, targets = (
        line_to_tensor(word[:-1]),
        torch.LongTensor([letters.find(c) for c in word[1:]]),
    )
    targets.unsqueeze_(-1)
    hidden, loss = torch.zeros(1, rnn.hidden_size), torch.Tensor([0])
    rnn.zero_grad()
    for i in range(inputs.size(0)):
        output, hidden = rnn(inputs[i], hidden)
        loss += criterion(output, targets[i])
    loss.backward()
    nn.utils.clip_grad_norm_(rnn.parameters(), 3)
    for p in rnn.parameters():
        p.data.add_(p.grad.data, alpha=-0.05)
    topv, topi = output.data.topk(2, 1, True)
    print(loss.item() / inputs.size()[0], letters[topi[0][0]], f"{topv[0][1]:.2f}", topi[0][0] == 5)
confusion = torch.ones(2, 2)
confusion[0][1] += 1
for i in range(2):
    confusion[i] = confusion[i] / confusion[i].sum()
print(confusion.cpu().numpy(), torch.get_default_device())
