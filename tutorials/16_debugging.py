# %% [markdown]
# # 16. Debugging gradients
#
# **My model isn't learning. How do I find out what is wrong with its gradients?**
#
# A bad gradient is usually one of four kinds: missing, not a number, stale, or just wrong. Here
# is one patient of each kind. Try to make the diagnosis before you run the cell.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, on_purpose, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## The gradient is `None`
#
# **Predict.** One of these two weights will get no gradient. Which?

# %%
w = mg.tensor(2.0, requires_grad=True)
b = mg.tensor(1.0, requires_grad=True)
scaled = (w * 3).item()
loss = (scaled + b) ** 2
loss.backward()

print(mg.explain(w), end="\n\n")
show(mg.draw(loss), "missing")

# %% [markdown]
# It is `w`, which isn't even in the picture. `.item()` turned the product into a plain 6, and
# plain numbers have no past. `.numpy()`, `.data`, `.detach()` and `no_grad()` cut the road in the
# same way. When a gradient is `None`, ask `explain`, then draw the graph and see where it stops
# short.
#
# ## The gradient is NaN
#
# NaN stands for "not a number". It spreads to everything that it touches, so by the time you
# notice, all your weights may be NaN. You need to know where it was born.
#
# **Predict.** The distance from this point to the origin is a perfectly good zero. What is its
# gradient?

# %%
point = mg.tensor([0.0, 0.0], requires_grad=True)
squares = point**2
distance = mg.sqrt(squares.sum())
with on_purpose():
    distance.backward()

show(mg.draw(distance), "nan")

# %% [markdown]
# Read the gradients from the output backward. The square root is infinitely steep at zero, so it
# passes back `inf`. The square then multiplies that by its own slope of zero, and infinity times
# zero is NaN. The warning names the op where the NaN appeared, and the cause is often just upstream
# of it, one or two ops nearer to the output.
#
# The cure is to stay off the sharp point, by adding a tiny number under the root.

# %%
point.grad = None
mg.sqrt((point**2).sum() + 1e-12).backward()
print(point.grad)

# %% [markdown]
# ## The gradient is stale
#
# This loop does call `zero_grad()`.
#
# **Predict.** The slope for `bias` is 1 at every step. What is in `bias.grad` after 3 steps?

# %%
layer, bias = mg.nn.Linear(1, 1, bias=False), mg.nn.Parameter(0.0)
optimizer = mg.optim.SGD([layer.weight, bias], lr=0.1)
with on_purpose():
    for _ in range(3):
        layer.zero_grad()
        (layer(mg.ones(1, 1)) + bias).sum().backward()
        optimizer.step()

print()
print(mg.explain(bias))

# %% [markdown]
# It holds 3. The loop clears the layer's gradients, but `bias` isn't part of the layer. `explain`
# lists every contribution with the line that made it, and here it finds no clearing at all.
# `optimizer.zero_grad()` would have cleared everything that the optimizer updates.
#
# ## The gradient is wrong
#
# The worst kind looks like any other number. It turns up when you write an op yourself.
# `primitive` makes one from a forward function and a local rule, as in lesson 4.
#
# **Predict.** The slope of x³ at 2 is 12, and this op gets that right. What is wrong with its
# rule?

# %%
cube = mg.primitive(lambda x: x**3, lambda g, out, x: 3 * x**2, name="cube")

print("slope of cube(x):    ", mg.grad(cube)(2.0))
print("slope of 5 * cube(x):", mg.grad(lambda x: 5 * cube(x))(2.0))

# %% [markdown]
# The second slope should be 60. The rule forgets to multiply by the upstream gradient `g`, and
# the first test couldn't tell, because there `g` was 1.
#
# **`gradcheck`** compares a rule with the central differences of lesson 1. It picks an upstream
# gradient `g`, and nudges each input in turn to find the slopes of `(cube(x) * g).sum()`. Those
# should be what the rule returns. Its `g` is random, so this bug has nowhere to hide.

# %%
samples = np.array([-1.5, 0.5, 2.0])
with on_purpose():
    mg.gradcheck(cube, samples)

mended = mg.primitive(lambda x: x**3, lambda g, out, x: g * 3 * x**2, name="cube")
print("\nthe mended rule passes:", mg.gradcheck(mended, samples))

# %% [markdown]
# ## What to reach for
#
# | The gradient is | Reach for              | Look for                                 |
# |-----------------|------------------------|------------------------------------------|
# | `None`          | `explain`, `draw`      | a road that was cut                      |
# | NaN             | the warning, `draw`    | a root, log or division at zero          |
# | ever larger     | `explain`, `history`   | a clearing that misses something         |
# | suspicious      | `gradcheck`, `replay`  | a rule that disagrees with nudging       |
#
# ## Try it
#
# - Cure the first and third patients. Each needs a change to one line.
# - Write `np.sin` as a primitive, with the wrong sign in its rule, and see what `gradcheck` says.
# - Give the cube the rule `g * 3 * x`. Find an input at which `gradcheck` passes it. What does
#   that tell you about choosing test inputs?
#
# ## Exercises
#
# Do `build_gradient_checker`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_gradient_checker
