import torch

w = torch.tensor(0.0, requires_grad=True)
optimizer = torch.optim.SGD([w], lr=0.25)

# w should walk to 4. Remove the # on line 8, and Run.
for _ in range(5):
    # optimizer.zero_grad()
    error = w - 4
    loss = error**2
    loss.backward()
    optimizer.step()
    print("w =", w.item())
