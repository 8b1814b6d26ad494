# %% [markdown]
# # 15. Why gradients vanish
#
# **Two layers learn well. Why do ten learn nothing?**
#
# Along a chain, slopes multiply. If each layer passes back a quarter of what it gets, ten layers
# pass back a millionth, and the gradient **vanishes**. If each passes back four times as much, it
# **explodes**. A deep network trains only if that factor stays near one.

# %%
import numpy as np

import minigrad as mg
from minigrad import datasets, nn
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## A deep network
#
# This one has ten layers, and reads the digits of lesson 13. We can choose its activation, and the
# **spread** of its random starting weights: their typical size, or standard deviation.

# %%
images, labels = datasets.digits()


def deep(spread, activation):
    mg.manual_seed(0)
    layers = []
    for _ in range(9):
        linear = nn.Linear(64, 64, bias=False)
        linear.weight.data = spread * mg.randn(64, 64)
        layers += [linear, activation()]
    return nn.Sequential(*layers, nn.Linear(64, 10))


def train(model):
    optimizer, rng = mg.optim.SGD(model.parameters(), lr=0.03), np.random.default_rng(0)
    for batch in rng.integers(len(images), size=(200, 64)):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimizer.step()
    print(f"loss: {nn.functional.cross_entropy(model(images), labels):.2f}")


# %% [markdown]
# Early networks used the **sigmoid**, an S like tanh that runs from zero to one. Its slope is a
# quarter at its steepest, which is at zero, and next to nothing at its flat ends, where a unit is
# called saturated.
#
# **Predict.** Is the first layer's gradient about a half of the last one's, a hundredth, or less?

# %%
with mg.history() as history:
    train(deep(0.125, nn.Sigmoid))
show(history.plot_layers(), "sigmoid_layers")

# %% [markdown]
# Far less: under a hundred-thousandth. The first panel has a line for each layer, at its gradient's
# typical size (RMS is the root of the mean square). The lowest is the first layer's. On a log scale
# they are evenly spaced, since each layer costs the same factor. The loss stays at 2.3, which is
# that of guessing.
#
# The other two panels look for trouble going forward: the size of what each activation puts out,
# and the share of its units that are stuck where it is flat. Here they find none.
#
# ## The weights are a factor too
#
# ReLU has a slope of exactly one wherever it is on. But going back through a layer also means
# `g @ weights.T`, which adds up 64 random terms for each unit. Random terms partly cancel, so their
# sum is about √64, or 8, times the size of one. With ReLU half of them are off. So with n units,
# each layer multiplies the gradient's size by about:
#
#     spread × √(n / 2)
#
# **Predict.** For 64 units, which of the spreads 0.05, 0.18 and 0.5 keeps that factor near one?

# %%
axes = new_axes("layer", "size of the gradient at its input", yscale="log")
for spread in [0.05, 0.18, 0.5]:
    values = [mg.randn(100, 64, requires_grad=True)]
    for _ in range(9):
        values.append(mg.relu(values[-1] @ (spread * mg.randn(64, 64))))
    gradients = mg.autograd.grad((values[-1] * mg.randn(100, 64)).sum(), values)
    sizes = [g.numpy().std() for g in gradients]
    axes.plot(range(1, 11), sizes, "o-", label=f"spread {spread}")
show(axes, "three_spreads")

# %% [markdown]
# The middle one. Read the lines from right to left, as the gradient goes: one falls, one climbs,
# and one stays level. The values going forward shrink or swell by the same factor.
#
# Set the factor to one, and you get a spread of √(2 / n). Those are **He starting values**, named
# after Kaiming He, which `nn.init.kaiming_normal_` gives. tanh lets everything through near zero,
# so it needs only √(1 / n), which is named after Xavier Glorot. Let's train from a small start, and
# from He's.

# %%
train(deep(0.05, nn.ReLU))
with mg.history() as history:
    train(deep(np.sqrt(2 / 64), nn.ReLU))
show(history.plot_layers(), "he_layers")

# %% [markdown]
# The small start learns nothing, and He's takes the loss below 1. Now the layers' gradients run
# close together.
#
# ## Normalization
#
# Good starting values set the scale once. **Layer normalization** sets it at every step. From each
# example's row of numbers it subtracts their mean, and then divides by their spread. That is the
# root of their **variance**, the mean squared distance from the mean. A tiny `eps` under the root
# keeps it from dividing by zero. `nn.LayerNorm` then scales and shifts by weights of its own.
#
# **Predict.** If we multiply a layer's weights by ten, what happens to its normalized output? So
# will the small start train now? And the large one?

# %%


def normalized_relu():
    return nn.Sequential(nn.LayerNorm(64), nn.ReLU())


for spread in [0.05, 0.5]:
    train(deep(spread, normalized_relu))

# %% [markdown]
# Nothing happens to it, since the division takes the ten out again. So both networks learn. The
# large one is slower, because the same step is a smaller change to large weights. Batch
# normalization, `nn.BatchNorm1d`, does the same down each column, across the examples.
#
# ## Try it
#
# - Give the sigmoid network `nn.Tanh` instead. Its spread is already Xavier's. Does it learn?
# - Make `model = deep(0, nn.ReLU)`, train it, and print the `.grad` of each of its parameters.
#   Which weights get a gradient that is not zero, and why no others?
# - A **residual** layer computes `x + layer(x)`. Use lesson 3 to say why the gradient gets through
#   to `x`, however small the weights are.
#
# ## Exercises
#
# Do `build_layer_norm` and `predict_depth`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_layer_norm
