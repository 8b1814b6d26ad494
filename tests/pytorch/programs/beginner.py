"""A first tutorial's workflow: a data set, a CNN, an LSTM, training, testing, a checkpoint."""

import os
import tempfile

import numpy as np
import torch
import torch.optim as optim
from torch import nn
from torch.optim.lr_scheduler import StepLR
from torch.utils.data import DataLoader, Dataset

rng = np.random.default_rng(0)
device = torch.accelerator.current_accelerator().type if torch.accelerator.is_available() else "cpu"


class Stripes(Dataset):
    def __init__(self, count):
        self.labels = rng.integers(0, 3, count)
        self.images = rng.integers(0, 100, (count, 6, 6)).astype(np.uint8)
        self.images[np.arange(count), 2 * self.labels] += 150

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, index):
        return torch.from_numpy(self.images[index]).unsqueeze(0) / 255, self.labels[index]


class Reader(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.out = nn.LSTM(6, 5, batch_first=True), nn.Linear(5, 3)

    def forward(self, x):
        state = torch.zeros(1, x.size(0), 5).to(device)
        outputs, _ = self.lstm(x.squeeze(1), (state, state))
        return self.out(outputs[:, -1, :])


def convolutional():
    return nn.Sequential(
        nn.Conv2d(1, 2, 3, bias=False), nn.BatchNorm2d(2), nn.ReLU(inplace=True), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(8, 3),
    )  # fmt: skip


def evaluate(model):
    model.eval()
    correct, also = 0, 0
    with torch.no_grad():
        for X, y in loader:
            _, predicted = torch.max(model(X).data, 1)
            correct += (model(X).argmax(1) == y).type(torch.float).sum().item()
            also += predicted.eq(y.view_as(predicted)).sum()
    print(f"accuracy {100 * correct / len(loader.dataset):>0.1f}%", also)


loader, loss_fn = DataLoader(Stripes(30), batch_size=8), nn.CrossEntropyLoss()
for make, kind in [(convolutional, optim.Adagrad), (Reader, optim.RMSprop)]:
    model = make().to(device)
    for name, param in model.named_parameters():
        param.data = torch.Tensor(rng.uniform(-0.5, 0.5, param.size()))
        print(f"{name} | {param.size()}")
    optimizer = kind(model.parameters(), lr=0.03, eps=1e-4)
    scheduler = StepLR(optimizer, step_size=2, gamma=0.7)
    for epoch in range(3):
        model.train()
        for X, y in loader:
            loss = loss_fn(model(X.to(device)), y.to(device))
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        scheduler.step()
        print(f"epoch {epoch}: {loss.item():>7f}", scheduler.get_last_lr())
    evaluate(model)
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), path := os.path.join(folder, "model.pth"))
        model = make()
        model.load_state_dict(torch.load(path, weights_only=True))
    evaluate(model)
