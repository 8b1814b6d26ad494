# %% [markdown]
# # 18. Reading the core
#
# **Is the real engine any more than the one that I wrote?**
#
# Not much. In lesson 4 you wrote `Op`, `Record`, `apply`, `behind`, `sweep` and `backward`.
# minigrad has the same parts under the same names. We'll read its reverse loop, run it by hand, and
# then add an optimizer that works like the built-in ones.

# %%
import inspect

import numpy as np

import minigrad as mg
from minigrad.core.reverse import behind, sweep
from minigrad.lessons import narrate, on_purpose, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## The records
#
# A result keeps its record in `_record`. The underscore says that this is minigrad's own business,
# so look at it, but don't build on it. A record has an **edge** for each input that needs a
# gradient. An edge is that input's position and its parent: the record that made it, or the leaf
# itself. `behind` follows the edges, and returns a plan, whose `order` lists the records newest
# first.
#
# **Predict.** `c` is a constant. How many records does the loss below leave, and how many edges?

# %%
w, c = mg.tensor(2.0, requires_grad=True), mg.tensor([1.0, 3.0])
loss = (w * c + w + c * c).sum()

plan = behind([loss._record])
for record in plan.order:
    parents = ["a leaf" if isinstance(p, mg.Tensor) else p.op.name for _, p in record.edges]
    print(f"{record.op.name:<9} has edges to", parents)
show(mg.draw(loss), "records")

# %% [markdown]
# Four records, with five edges. `c * c` left no record, and no edge leads to `c`. That is the first
# thing that the real engine adds to yours: it skips whatever needs no gradient.
#
# ## The loop
#
# Here is the code that has computed every gradient in this course. Don't read it from the top. Find
# your own lines first: one pops a total, one calls a rule, and one adds to a parent's total.

# %%
print(inspect.getsource(sweep))

# %% [markdown]
# Each of the other lines does something that you have met, or lets someone listen in:
#
# | Lines with | Are for                                                             |
# |------------|---------------------------------------------------------------------|
# | `fitted`   | summing what was broadcast, as in lesson 5, so that no rule has to  |
# | `sources`  | the tensors whose gradients were asked for, as in lesson 8          |
# | `needed`   | skipping the roads that lead to none of those                       |
# | `PARTS`    | gradients that list only some rows, as in lesson 11                 |
# | `read`     | running the rules on tensors, which records them, as in lesson 17   |
# | `hooks`    | functions of yours that may change a gradient on its way            |
# | `observer` | a function that hears of each contribution; a replay is made of it  |
#
# Let's call it ourselves, with an observer. `seeds` gives the loss its own gradient, which is one.
#
# **Predict.** `w` was broadcast over two elements. Which contributions will `fitted` change?


# %%
def observer(record, position, upstream, local, part):
    print(f"{record.op.name:<9} input {position}: the rule gives {local}, fitted to {part}")


found = sweep(plan, {loss._record: np.float64(1)}, observer=observer)
print("found:", found[w], " w.grad:", w.grad)

# %% [markdown]
# The two that go to `w`. They become 2 and 4, and add up to 6. `w.grad` is still `None`, because
# `sweep` only returns what it finds. The rest is in these files, in the folder that
# `print(mg.__path__)` names:
#
# | Find       | In                 | And see                                           |
# |------------|--------------------|---------------------------------------------------|
# | `apply`    | `core/tensor.py`   | how an op is run, and its edges are chosen        |
# | `backward` | `core/backward.py` | the one `+` that makes `zero_grad()` necessary    |
# | `Tape`     | `core/tape.py`     | the same pass, with nothing stored                |
# | `SGD`      | `optim/sgd.py`     | a whole optimizer, in one method called `update`  |
#
# ## An optimizer of your own
#
# Subclass `Optimizer`, and write **`update`**. It is called once for each parameter, with its
# weights and its gradient as NumPy arrays, and returns the new weights. Whatever must be remembered
# goes in **`state`**, a dict that belongs to that parameter alone.
#
# This is RMSprop, which is Adam without the running mean of the gradient, or the corrections.


# %%
class RMSprop(mg.optim.Optimizer):
    def update(self, w, g, state):
        state["square"] = 0.9 * state.get("square", 0) + 0.1 * g**2
        return w - self.lr * g / (np.sqrt(state["square"]) + 1e-8)


def valley(w):
    return (w[0] ** 2 + 50 * w[1] ** 2) / 2


rivals = {"SGD": mg.optim.SGD(lr=0.036), "RMSprop": RMSprop(lr=0.15)}
show(mg.draw_paths(valley, rivals, start=[-5, 1]), "paths")

# %% [markdown]
# It drops to the floor of lesson 12's valley and runs along it. And those four lines have both
# styles, sparse gradients, clipping and accumulation, since the base class does all that before it
# calls `update`.
#
# **Predict.** Will a forgotten `zero_grad()` be noticed, with an optimizer that minigrad has never
# seen?

# %%
optimizer = RMSprop([w], lr=0.1)
with on_purpose():
    for _ in range(2):
        (w * w).backward()
        optimizer.step()

# %% [markdown]
# Yes. The core announces each pass and each clearing, and the base class each step. The warnings
# come from listeners, in the folder `guards`, which is how the loop itself stays short.
#
# ## Try it
#
# - Make `c` with `requires_grad=True`. Predict the records and edges.
# - Write an optimizer that steps by `self.lr * np.sign(g)`, and add it to `rivals`. Why does it
#   never settle?
#
# ## Exercises
#
# Do `build_adagrad` and `predict_records`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_adagrad
