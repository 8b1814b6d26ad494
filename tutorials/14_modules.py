# %% [markdown]
# # 14. Modules and parameters
#
# **How does `model.parameters()` know what my weights are?**
#
# So far we have listed every weight by hand for the optimizer. A real model has hundreds, and one
# that is left off the list never learns. So we keep each layer's weights with the code that uses
# them, in an object called a **module**.

# %%
import numpy as np

import minigrad as mg
from minigrad import datasets, nn
from minigrad.lessons import narrate, on_purpose, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## A layer of your own
#
# A module has two parts. `__init__` runs once, and stores each weight as an `nn.Parameter`, as in
# lesson 9. Its first line lets `nn.Module` set itself up. **`forward`** runs whenever you call the
# module, and is ordinary code. There is no `backward` to write, because the tape records the ops
# inside.


# %%
class Layer(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = nn.Parameter(0.1 * mg.randn(inputs, outputs))
        self.bias = nn.Parameter(mg.zeros(outputs))

    def forward(self, x):
        return x @ self.weight + self.bias


# %% [markdown]
# Modules can hold modules. Here is a two-layer network for the digits of lesson 13.
#
# **Predict.** It goes from 64 pixels to 32 hidden units to 10 scores. How many tensors will
# `parameters()` find, and how many numbers are in them?


# %%
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = Layer(64, 32)
        self.second = Layer(32, 10)

    def forward(self, x):
        return self.second(mg.relu(self.first(x)))


mg.manual_seed(0)
model = Net()
for name, parameter in model.named_parameters():
    print(name, parameter.shape)
print("numbers:", sum(parameter.size for parameter in model.parameters()))

# %% [markdown]
# Four tensors, with 2,410 numbers. There is no magic: **`parameters()`** looks through the module's
# attributes, and through those of each module that it finds there. A name is just the way down. A
# parameter that can be reached in two ways is listed once, and its uses fan out as usual.
#
# The training loop now fits any model. Each step takes a random batch, which is far cheaper than
# the whole data set and points roughly the same way.

# %%
images, labels = datasets.digits()


def train(model):
    optimizer, rng = mg.optim.Adam(model.parameters(), lr=0.01), np.random.default_rng(0)
    for _ in range(200):
        batch = rng.integers(1500, size=64)
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images[batch]), labels[batch])
        loss.backward()
        optimizer.step()
    guesses = model(images[1500:]).numpy().argmax(axis=1)
    print(f"{type(model).__name__} reads {np.mean(guesses == labels[1500:]):.0%} of new images")


train(model)

# %% [markdown]
# ## A layer in the wrong place
#
# **Predict.** This network has the same layers, and runs without an error. Will it learn as well?


# %%
class Careless(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = Layer(64, 32)

    def forward(self, x):
        return Layer(32, 10)(mg.relu(self.first(x)))


with on_purpose():
    train(Careless())

# %% [markdown]
# No, it does about as well as guessing. Its second layer is no attribute, so the optimizer never
# hears of it, and every call makes a new one with new random weights. **Make layers in `__init__`,
# and use them in `forward`.**
#
# ## Layers that come ready made
#
# `nn.Linear` is our `Layer`, except that it stores its weight transposed, as PyTorch does.
# **`nn.Sequential`** is a module that calls others in turn. So this is `Net` again:

# %%
ready_made = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
train(ready_made)

ready_made.zero_grad()  # a module can clear its own parameters
loss = nn.functional.cross_entropy(ready_made(images[:5]), labels[:5])
show(mg.draw(loss), "layers")

# %% [markdown]
# Each module is drawn as one block, named by its place in the row. On the tape there are only the
# ops that you know: a module just keeps their weights together.
#
# All that a model has learned is in those weights. **`state_dict()`** copies them out as a dict of
# arrays, which NumPy can save, and `load_state_dict` puts them into a model of the same form.

# %%
twin = Net()
twin.load_state_dict(model.state_dict())
print("the same scores:", np.allclose(twin(images).numpy(), model(images).numpy()))

# %% [markdown]
# ## Try it
#
# - Add `self.again = self.first` to `Net`. Predict what `named_parameters()` lists now.
# - Make a new `model = Net()`, and call `model.first.requires_grad_(False)` before `train(model)`.
#   That **freezes** the layer at its random start. How well can the second layer do alone?
#
# ## Exercises
#
# Do `build_module` and `predict_parameters`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_module
