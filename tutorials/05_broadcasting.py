# %% [markdown]
# # 5. Broadcasting
#
# **What shape is a gradient, when the values are arrays?**
#
# There is one thing to hold on to: **a gradient has the shape of its tensor**. Each element gets
# its own slope. Most of this lesson follows from that, and from gradients adding up.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Broadcasting is fan-out
#
# A weight that is added, and not multiplied, is called a **bias**. Add a row of biases to a table,
# and NumPy adds that row to every row of the table. This is **broadcasting**.
#
# **Predict.** `shifted` has shape (2, 3), and each of its elements has a slope of 1. What shape
# is `bias.grad`, and what is in it?

# %%
table = mg.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
bias = mg.tensor([10.0, 20.0, 30.0], requires_grad=True)
shifted = table + bias
total = shifted.sum()
total.backward()

print("bias.grad =", bias.grad)
show(mg.draw(total), "broadcast")

# %% [markdown]
# It is [2, 2, 2]. Each bias was used once in each row, and the gradients of its uses add up.
# **What is copied going forward is summed going backward.**
#
# ## Which way to sum
#
# NumPy lines two shapes up from the right. It puts missing axes on the left, and stretches any
# axis of length one. So a local rule undoes two things. It sums away the axes that were added. And
# it sums along those that were stretched, with **`keepdims`**, which leaves them at length one.

# %%
g = np.array([[1, 2, 3], [4, 5, 6]])  # suppose that this is the upstream gradient of an add

print("for a row, shape (3,):       ", g.sum(axis=0).tolist())
print("for a column, shape (2, 1):  ", g.sum(axis=1, keepdims=True).tolist())
print("without keepdims, it is flat:", g.sum(axis=1).tolist())

# %% [markdown]
# It works the other way round too: what is summed going forward is copied going backward. In the
# picture above, `sum` copied its gradient to all six numbers. A mean also divides by the count.
#
# **Predict.** We take the mean of each row, and weigh the two means by 30 and 60. Those are then
# their upstream gradients. What is the gradient of the table?

# %%
table = mg.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], requires_grad=True)
g = np.array([30.0, 60.0])
(table.mean(axis=1) * g).sum().backward()
print(table.grad)

column = np.expand_dims(g, 1)  # put back the axis that the mean took away
print("by hand:", np.broadcast_to(column / 3, (2, 3)).tolist())

# %% [markdown]
# The top row is all 10, and the bottom row all 20. Each number has a third of the say in its own
# row's mean, and none in the other's. By hand, **`expand_dims`** turns `g` into a column, and
# `broadcast_to` copies it across. Remember the trick in this cell, too: to send any upstream
# gradient `g` into a result, go backward from `(result * g).sum()`.
#
# ## Many examples at once
#
# Broadcasting lets one weight serve a whole array of examples, called a **batch**. Here a line,
# `w * x + b`, has to pass through four points. Its loss is the mean of the squared misses, known as
# the mean squared error.
#
# Each time round, we move each weight against its gradient, times a small **learning rate**.
# **`no_grad`** keeps that move off the tape. The last line clears the gradient, for a reason that
# is the subject of lesson 7. For plotting, `.numpy()` turns a tensor back into an array.
#
# **Predict.** The points lie on y = 2x + 1. What shape is `w.grad`, and where will `w` end up?

# %%
x, y = np.array([-1.0, 0.0, 1.0, 2.0]), np.array([-1.0, 1.0, 3.0, 5.0])
w, b = mg.tensor(0.0, requires_grad=True), mg.tensor(0.0, requires_grad=True)

axes = new_axes("x", "y")
axes.plot(x, y, "ko")
for step in range(50):
    guesses = w * x + b
    if step in (0, 2, 49):
        axes.plot(x, guesses.numpy(), label=f"after {step} steps")
    ((guesses - y) ** 2).mean().backward()
    with mg.no_grad():
        for weight in [w, b]:
            weight -= 0.1 * weight.grad
            weight.grad = None

print(f"w = {w:.2f}, b = {b:.2f}")
show(axes, "a_line_learns")

# %% [markdown]
# `w` is one number, so its gradient is too: the sum of what the four examples ask of it. It ends
# at 2, and `b` at 1. That was a whole training loop, and larger ones differ only in the model.
#
# ## Try it
#
# - In the first cell with a table, make `bias` a column, `[[10.0], [20.0]]`. Predict its gradient.
# - In the loss, write `y[:, None]` for `y`, which makes it a column. Broadcasting raises no error.
#   What shape are the misses now, and what line is learned?
#
# ## Exercises
#
# Do `rule_broadcast_add` and `rule_mean`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab rule_broadcast_add
