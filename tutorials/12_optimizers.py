# %% [markdown]
# # 12. Inside the optimizers
#
# **The gradient already points the way. What is there left for an optimizer to do?**
#
# The gradient gives the steepest way down from where you stand. That is often not the way to the
# bottom. We'll write three optimizers, a few lines each, and race them.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## A narrow valley
#
# This loss has two weights, and its lowest point is where both are zero. It is gentle along the
# first weight and steep along the second. **`mg.grad`** turns it into a function that returns its
# gradient.
#
# To walk downhill we need a **rule**. It is given the gradient `g`, a dict to remember things in,
# and the step's number `t`. It returns what to subtract from the weights.


# %%
def valley(w):
    return (w[0] ** 2 + 50 * w[1] ** 2) / 2


def walk(rule, steps=50):
    path, memory = [np.array([-5.0, 1.0])], {}
    for t in range(1, steps + 1):
        path.append(path[-1] - rule(mg.grad(valley)(path[-1]), memory, t))
    print(f"{rule.__name__}: loss {valley(path[-1]):.3f} after {steps} steps")
    return np.array(path)


# %% [markdown]
# We'll draw each walk on a map of the valley. As on a hiker's map, close lines mean steep ground.
# A star marks the bottom.


# %%
def show_paths(name, paths):
    axes = new_axes("first weight", "second weight", xlim=(-5.5, 2), ylim=(-1.3, 1.3))
    grid = np.meshgrid(np.linspace(-5.5, 2, 99), np.linspace(-1.3, 1.3, 99))
    axes.contour(*grid, np.sqrt(valley(grid)), 12, colors="lightgray", linewidths=1)
    for label, path in paths.items():
        axes.plot(*path.T, ".-", linewidth=1, label=label)
    axes.plot(0, 0, "k*", markersize=12)
    show(axes, name)


# %% [markdown]
# ## SGD
#
# Plain gradient descent remembers nothing. Libraries call it SGD, for stochastic gradient descent,
# because the gradient usually comes from a random batch, and stochastic means random.
#
# **Predict.** We start at (-5, 1), where the gradient is (-5, 50). Does the first step head for
# the bottom?


# %%
def sgd(g, memory, t, lr=0.036):
    return lr * g


sgd_path = walk(sgd)
show_paths("sgd", {"SGD": sgd_path})

# %% [markdown]
# No, it leaps across the valley. SGD zigzags between the walls and then creeps along the floor,
# to a loss of 0.320. A larger rate would speed up the creeping, but above 0.04 each leap lands
# higher than the last. The steepest direction sets the speed limit for all of them.
#
# ## Momentum
#
# **Momentum** keeps a **velocity**: most of the previous one, plus the new gradient. Pushes that
# keep changing sides cancel out, and pushes that agree build up.


# %%
def momentum(g, memory, t, lr=0.02, keep=0.75):
    memory["velocity"] = keep * memory.get("velocity", 0) + g
    return lr * memory["velocity"]


momentum_path = walk(momentum)
show_paths("momentum", {"SGD": sgd_path, "momentum": momentum_path})

# %% [markdown]
# With a smaller rate, it gets the loss below 0.001. You have met this before: a forgotten
# `zero_grad` is momentum that keeps everything, and so never settles.
#
# ## Adam
#
# Adam gives each weight a step size of its own. It keeps a running mean of the gradient, as
# momentum does, and divides by the gradient's typical size, the root of a running mean of squares.
# A **running mean** keeps a fraction β (beta) of itself at each step, and takes the rest from the
# new value. It starts at zero, so after t steps it has only 1 − βᵗ of its proper size. Dividing by
# that is the **bias correction** (no relation of a layer's bias). Each of the two means has its own
# β. A tiny number in the last line, called `eps`, keeps Adam from dividing by zero.
#
# **Predict.** One weight's gradient is 10 times the size of the other's. How will their first
# steps compare?


# %%
def adam(g, memory, t, lr=0.3):
    memory["mean"] = 0.9 * memory.get("mean", 0) + 0.1 * g
    memory["square"] = 0.999 * memory.get("square", 0) + 0.001 * g**2
    mean, square = memory["mean"] / (1 - 0.9**t), memory["square"] / (1 - 0.999**t)
    return lr * mean / (np.sqrt(square) + 1e-8)


adam_path = walk(adam)
print("first step:", (adam_path[1] - adam_path[0]).round(3))
show_paths("adam", {"SGD": sgd_path, "Adam": adam_path})

# %% [markdown]
# They are the same size, 0.3, which is the learning rate. On the first step Adam divides the
# gradient by its own size, and only the sign is left. Adam doesn't win this race: well-tuned
# momentum does. Adam is popular because it needs so little tuning when gradients differ wildly in
# size.
#
# Are the real ones any more than this? Let's walk with minigrad's, which use PyTorch's formulas.


# %%
def real_walk(optimizer, loss_at=lambda w, t: valley(w)):
    w = mg.Variable([-5.0, 1.0])
    path = [w.numpy()]
    for t in range(50):
        with mg.GradientTape() as tape:
            loss = loss_at(w, t)
        optimizer.apply_gradients([(tape.gradient(loss, w), w)])
        path.append(w.numpy())
    return np.array(path)


print("same SGD:     ", np.allclose(sgd_path, real_walk(mg.optim.SGD(0.036))))
print("same momentum:", np.allclose(momentum_path, real_walk(mg.optim.SGD(0.02, momentum=0.75))))
print("same Adam:    ", np.allclose(adam_path, real_walk(mg.optim.Adam(0.3))))

# %% [markdown]
# ## Lazy Adam
#
# Now think of the two weights as rows of an embedding table. The first is a common word, looked
# up at every step. The second is a rare one, looked up at every fifth.
#
# **Predict.** Between lookups, the rare row's gradient is zero. Does Adam leave it where it is?


# %%
def rare_word(w, t):
    ids = [0, 1] if t % 5 == 0 else [0]
    return (np.array([1, 50])[ids] * mg.gather(w, ids) ** 2).sum() / 2


eager_path = real_walk(mg.optim.Adam(0.2), rare_word)
lazy_path = real_walk(mg.optim.Adam(0.2, lazy=True), rare_word)
show_paths("lazy", {"Adam": eager_path, "lazy Adam": lazy_path})

# %% [markdown]
# No. The running mean remembers, so the row coasts on. That means Adam must visit every row of a
# huge table at every step. **Lazy Adam** skips the rows that weren't looked up, and so its path is
# a staircase. It is far cheaper, but it is a different optimizer, which is why you have to ask for
# it. Here is the same story, row by row, with gradients that we make by hand for a table of three
# rows. The first step looks up two of them, and the later steps only one.

# %%
both = mg.IndexedSlices([1.0, 1.0], indices=[0, 1], dense_shape=[3])
common = mg.IndexedSlices([1.0], indices=[0], dense_shape=[3])
show(mg.draw_rows(both, common, common), "rows")

# %% [markdown]
# The last row has never been looked up, so it has nothing to coast on, and even Adam leaves it
# alone.
#
# ## Weight decay
#
# Large weights let a model fit every quirk of its examples. **Weight decay** pushes back, by
# shrinking every weight a little at each step. **AdamW** is Adam with that added: before Adam's own
# step, it multiplies the weights by `1 - lr * weight_decay`.
#
# **Predict.** Does AdamW leave the last row alone too?

# %%
table = mg.Variable([1.0, 1.0, 1.0])
mg.optim.AdamW(0.1, weight_decay=0.5).apply_gradients([(both, table)])
print("after AdamW:", table.numpy().round(2))

# %% [markdown]
# No, it shrinks to 0.95. Decay needs no gradient, so it moves every row.
#
# ## Try it
#
# - Give `sgd` a rate of 0.041, and watch it climb the walls.
# - Divide the loss in `valley` by a thousand. Which of the three paths stays the same, and why?
#
# ## Exercises
#
# Do `build_momentum`, `build_adam` and `predict_adam_rows`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_momentum
