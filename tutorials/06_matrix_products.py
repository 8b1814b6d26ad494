# %% [markdown]
# # 6. Matrix products and Jacobians
#
# **What is the local rule of `x @ weights`, and where does it come from?**
#
# Books state it as two formulas full of transposes, to be learned by heart. You needn't. A matrix
# product is only multiplying and adding, and you know the rules for those.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## One number at a time
#
# In `x @ weights`, each row of `x` is an example, and each column of `weights` makes one output.
# Written as a loop, the product does `out[i, k] += x[i, j] * weights[j, k]` for every i, j and k.
#
# **Predict.** `x[0, 0]` fans out to three outputs, by way of the weights 1, 2 and 3. Those outputs
# have upstream gradients of 100, 10 and 1. What is the gradient of `x[0, 0]`?

# %%
x = mg.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
weights = mg.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], requires_grad=True)
g = np.array([[100.0, 10.0, 1.0], [1.0, 1.0, 1.0]])

((x @ weights) * g).sum().backward()
print("x.grad:      ", x.grad.tolist())
print("weights.grad:", weights.grad.tolist())

# %% [markdown]
# It is 100 × 1 + 10 × 2 + 1 × 3 = 123. Every small product follows the rule "upstream times the
# other input", and uses add up. So we can go backward with the same loop as forward:

# %%
x, weights = np.array(x.tolist()), np.array(weights.tolist())  # plain NumPy from here on
for_x, for_weights = np.zeros((2, 2)), np.zeros((2, 3))
for i, j, k in np.ndindex(2, 2, 3):  # three loops, one inside the other
    for_x[i, j] += g[i, k] * weights[j, k]
    for_weights[j, k] += x[i, j] * g[i, k]

print("for x:      ", for_x.tolist(), np.allclose(for_x, g @ weights.T))
print("for weights:", for_weights.tolist(), np.allclose(for_weights, x.T @ g))

# %% [markdown]
# Look at the two lines in the loop. Each multiplies, and adds up over one index, so each is a
# **matrix product** itself. `@` adds along the last axis of its left side and the first axis of its
# right side. The transpose, `.T`, swaps a matrix's axes to bring the right one there.
#
# - The first line adds over k, which is last in `weights`. So `x` gets `g @ weights.T`.
# - The second adds over i, the examples, which is first in `x`. So `weights` gets `x.T @ g`.
#
# If you forget them, write down the shapes. When the sizes all differ, only one arrangement gives a
# gradient the shape of its tensor.
#
# ## The table of all slopes
#
# When a function turns a vector into a vector, every output has a slope for every input. The table
# of them is the **Jacobian**, with a row for each output and a column for each input. An input has
# a road through every output, and its gradient is each slope in its column times that output's `g`,
# all added up. So, for all the inputs at once, any local rule comes to `g @ jacobian`. For one
# example times `weights`, the Jacobian is `weights.T`, and there is our rule again.
#
# `mg.jacobian` takes a function, and returns a function that gives this table.
#
# **Predict.** `tanh` works on each of 8 numbers separately. How many of the 64 slopes in its
# Jacobian are not zero?

# %%
point = np.linspace(-1.5, 1.5, 8)
jacobian = mg.jacobian(np.tanh)(point)
print("not zero:", np.count_nonzero(jacobian))

axes = new_axes("input", "output", title="The Jacobian of tanh")
axes.figure.colorbar(axes.imshow(jacobian, cmap="Oranges"), label="slope")
show(axes, "jacobian")

# %% [markdown]
# Only the 8 on the diagonal, since no output feels another's input. That is why an engine never
# builds the table. For a million numbers it would have a million million slopes, where the local
# rule gets `g @ jacobian` from a million multiplications.
#
# If you do want the table, send back a `g` that is 1 for one output and zero for the rest. Such a
# vector is called **one-hot**, and it picks out one row. The rows of `np.eye(n)` are all n of
# them, and `mg.jacobian` sends back each in turn.
#
# ## A two-layer network
#
# A **layer** is a matrix product and a bias. A **neural network** is layers in a row, with a
# bending function such as `tanh` between them, called an **activation**. The numbers in between are
# the **hidden layer**, and each of its columns is a **unit**.
#
# This network has to learn "exclusive or": say yes when exactly one of two inputs is on. No
# straight line separates those cases. `randn` starts its weights at random, so that the units
# differ, and `manual_seed` makes your random numbers the same as ours.
#
# **Predict.** The hidden layer has shape (4, 3). As you step backward through the replay, what
# shapes will the second product pass back to its two inputs?

# %%
inputs = mg.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
targets = mg.tensor([[0.0], [1.0], [1.0], [0.0]])

mg.manual_seed(0)
W1, b1 = mg.randn(2, 3, requires_grad=True), mg.zeros(3, requires_grad=True)
W2 = mg.randn(3, 1, requires_grad=True)

hidden = mg.tanh(inputs @ W1 + b1)
outputs = hidden @ W2
loss = ((outputs - targets) ** 2).mean()
show(mg.replay(loss), "network")

# %% [markdown]
# Their own shapes, as always: (4, 3) to `hidden`, and (3, 1) to `W2`. Now let it learn, with the
# loop of lesson 5.

# %%
losses = []
for _ in range(300):
    outputs = mg.tanh(inputs @ W1 + b1) @ W2
    loss = ((outputs - targets) ** 2).mean()
    loss.backward()
    losses.append(loss.item())
    with mg.no_grad():
        for weight in [W1, b1, W2]:
            weight -= 0.3 * weight.grad
            weight.grad = None

print("outputs:", outputs.numpy().ravel().round(2))
axes = new_axes("step", "loss")
axes.plot(losses)
show(axes, "learning")

# %% [markdown]
# The outputs round to 0, 1, 1, 0. You have trained a neural network, and derived every rule in it.
#
# ## Try it
#
# - Sketch the Jacobian of `np.cumsum`, the running total. Then draw it in place of that of tanh.
# - Take `mg.tanh` out of the training loop, and run the lesson again. Why can't the network learn
#   now?
#
# ## Exercises
#
# Do `rule_matmul` and `build_jacobian`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab rule_matmul
