# %% [markdown]
# # 19. The tape as code
#
# **Every step records the same tape. Why not write it down once?**
#
# So far each op has been run and recorded as Python reached it, which is called running
# **eagerly**. But a tape is a list of simple steps, and so is the backward pass over it. Written
# out, the two make a program that needs no tensors, no records and no engine.

# %%
import timeit

import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Backpropagation, written out
#
# **`mg.compile`** runs a function on example inputs, and turns its tape into plain NumPy code.
#
# **Predict.** `w` is used twice, and is broadcast over `x`. Where will those two facts show in the
# code for its gradient?


# %%
def loss_of(w, x):
    hidden = mg.tanh(w * x)
    loss = (hidden * w).sum()
    return loss


w, x = mg.tensor(0.5, requires_grad=True), mg.tensor([1.0, 2.0, 3.0])
compiled = mg.compile(loss_of, w, x)
print(compiled.source)
show(mg.draw(loss_of(w, x)), "graph")

# %% [markdown]
# Fan-out is the `+=`, and broadcasting is undone by `.sum(axis=0)`. Follow the backward half with a
# finger on the picture. It meets the ops newest first, and each line is made of local rules. It
# reuses `hidden`, the output of tanh, which the picture calls `t2`. That is a value that the tape
# would have stored.
#
# This is what people wrote by hand before there were engines. It really does stand alone:

# %%
names = {}
exec(compiled.source, names)  # as if you had pasted it into a cell
value, slopes = names["value_and_grad"](np.float64(0.5), np.array([1.0, 2.0, 3.0]))
print(f"NumPy alone: {slopes[0]:.6f}")

compiled(w, x).backward()  # the usual way: call it in place of loss_of
print(f"compiled:    {w.grad:.6f}")
print(f"eager:       {mg.grad(loss_of)(w, x):.6f}")

# %% [markdown]
# ## A tape holds ops, not Python
#
# **Predict.** This function has a loop, an `if` and a `print`. Which of them will be in its code?


# %%
def cube_if_positive(w):
    print("  (Python is running)")
    result = w
    if w > 0:
        for _ in range(2):
            result = result * w
    return result


cube = mg.compile(cube_if_positive, w)
print(cube.source)

# %% [markdown]
# None of them, as written. The `print` was never an op. The loop has left one line for each turn.
# And the tape saw only one side of the `if`, so the code is right only for a positive `w`. The `if`
# that you see is a test that minigrad has added, to make sure of that.
#
# **Predict.** What will happen when `w` turns negative?

# %%
for value in [1.0, 2.0, 3.0, -1.0]:
    w = mg.tensor(value, requires_grad=True)
    cube(w).backward()
    print(f"slope at {value}: {w.grad:g}")
print(cube.why)

# %% [markdown]
# The test fails, so minigrad runs the Python again, and keeps a second recording. The slope of 1
# is right. A new shape does the same. Python also ran for the first of these calls: now and then
# minigrad checks that a recording still holds. On the other calls the `print` is silent.
#
# ## What it saves
#
# Eagerly, each op pays a small fixed price for its record, on top of NumPy's arithmetic.
#
# **Predict.** Does compiling help more with small matrices or with large ones?


# %%
def chain(w, x):
    for _ in range(20):
        x = x + mg.tanh(x @ w)
    return x.sum()


def seconds(function, size):
    w, x = mg.nn.Parameter(mg.randn(size, size) / size), mg.randn(size, size)
    return min(timeit.repeat(lambda: function(w, x).backward(), number=1, repeat=10))


sizes, fast = [2, 4, 8, 16, 32, 64, 128], mg.compile(chain)
axes = new_axes(
    "rows and columns of each matrix", "seconds for a gradient", xscale="log", yscale="log"
)
for label, function in [("eager", chain), ("compiled", fast)]:
    axes.plot(sizes, [seconds(function, size) for size in sizes], "o-", label=label)
show(axes, "time_by_size")

# %% [markdown]
# With small ones, though your times will differ from anyone else's. With large matrices most of the
# time goes to their products, which cost the same either way, so there is less to save.
#
# `torch.compile`, `tf.function` and `jax.jit` also begin by capturing a function's ops. They can go
# on to merge those into machine code, which helps with large arrays too.
#
# ## Try it
#
# - Put `mg.exp` in place of `mg.tanh` in `loss_of`. Write down the new backward half, then look.
# - Make `x` with `requires_grad=True`. Which lines are added?
# - In `loss_of`, multiply by `w.item()` in place of the second `w`. Why is there no code to show?
#
# ## Exercises
#
# Do `build_value_and_grad`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_value_and_grad
