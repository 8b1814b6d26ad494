# %% [markdown]
# # 10. Micro-batches
#
# **My batch doesn't fit in memory. Can I get its gradient a piece at a time?**
#
# Yes. A batch's loss is a mean over its examples, and gradients add. So you can work through
# small **micro-batches**, keep a running total, and update once at the end. Only one piece's tape
# is in memory at a time. There is one trap, and we are going to walk into it.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## The answer to aim for
#
# Our model is as small as can be: one number, `w`, which tries to be close to all the data.
# First, the gradient of the whole batch.

# %%
data = np.array([1.0, 1.0, 2.0, 2.0, 3.0, 9.0])
w = mg.nn.Parameter(0.0)


def loss_on(batch):
    return ((w - batch) ** 2).mean()


loss_on(data).backward()
print("whole batch:", w.grad.item())

# %% [markdown]
# ## Accumulating on purpose
#
# The answer is -6. Now cut the batch into pieces. In PyTorch's style you just leave out the
# clearing between them, and `.grad` does the adding. The usual recipe divides each loss by the
# number of pieces.
#
# **Predict.** Do three equal pieces give the same answer? What about a piece of five and a piece
# of one?

# %%
equal, unequal = np.split(data, 3), [data[:5], data[5:]]

for name, pieces in [("equal", equal), ("unequal", unequal)]:
    w.grad = None
    for piece in pieces:
        (loss_on(piece) / len(pieces)).backward()
    print(f"{name} pieces: {w.grad:.1f}")

# %% [markdown]
# Equal pieces give -6, but unequal ones give -10.8. This is the trap: **a mean of means is not
# the mean**. Each piece got half the say, so the lone 9 counted as much as the other five
# examples together.
#
# Unequal pieces are common. The last one of a data set is usually short, and pieces of text hold
# different numbers of words. Nothing crashes. The model just learns from a slightly wrong loss.
#
# The cure is to weight each piece by its share of the examples.

# %%
optimizer = mg.optim.SGD([w], lr=0.1)
with mg.history() as weighted:
    optimizer.zero_grad()
    for piece in unequal:
        (loss_on(piece) * len(piece) / len(data)).backward()
    optimizer.step()

print(f"weighted pieces: {w.grad:.1f}")
show(weighted, "weighted")

# %% [markdown]
# Each piece contributes -3, and we are back to -6. Compare this loop with the forgotten
# `zero_grad` of lesson 7. Gradients pile up in both, but here they were all computed at the same
# weights, and the pile is used once.
#
# ## With a tape
#
# A tape stores nothing, so the total is a variable of your own. Let's put `w` back and do it
# again.

# %%
w.data = 0.0


def gradient_on(piece):
    with mg.GradientTape() as tape:
        loss = loss_on(piece)
    return tape.gradient(loss, w)


total = sum(gradient_on(piece) * len(piece) / len(data) for piece in unequal)
print(f"by hand: {total:.1f}")

# %% [markdown]
# A real model has a list of gradients, and some may be `None`. `GradientAccumulator` keeps the
# **weighted mean** for you, and needn't know the full size in advance. Its `weight` is how much say
# a piece gets, and has nothing to do with a model's weights.

# %%
accumulator = mg.GradientAccumulator()
for piece in unequal:
    accumulator.add([gradient_on(piece)], weight=len(piece))
print(f"accumulator: {accumulator.result()[0]:.1f}")

# %% [markdown]
# ## Or let the optimizer count
#
# Keras's optimizers take `gradient_accumulation_steps`, and so do minigrad's.
#
# **Predict.** We call `apply_gradients` for each of the three equal pieces. When does `w` move,
# and how far?

# %%
optimizer = mg.optim.SGD(learning_rate=0.1, gradient_accumulation_steps=3)
for piece in equal:
    optimizer.apply_gradients([(gradient_on(piece), w)])
    print(f"w = {w:.1f}")

# %% [markdown]
# It stays put until the last call, and then moves to 0.6, just as one step on the whole batch
# would. Note that this option takes the **mean** of what it is given, where `.grad` takes the
# **sum**, so don't divide the loss as well. A plain mean falls into the trap when pieces are
# unequal. In minigrad you can pass `weight=len(piece)` to `apply_gradients`.
#
# ## Try it
#
# - Move the 9 to the front of `data`. The unweighted recipe now happens to be right. Why? Bugs
#   like this one can pass a test by luck.
# - Use `.sum()` in `loss_on`. What is the right way to combine the pieces now?
#
# ## Exercises
#
# Do `build_accumulator` and `repair_micro_batches`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_accumulator
