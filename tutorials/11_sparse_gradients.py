# %% [markdown]
# # 11. Sparse gradients
#
# **Why does my accumulation loop break as soon as the model uses `gather`?**
#
# A language model, which guesses the next word of a text, keeps a table with a row of numbers for
# each word, called an **embedding**. **`gather`** looks up the rows for the words in a batch. The
# table may have millions of rows, and a batch touches only a few. That calls for a different kind
# of gradient.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## The gradient of a lookup
#
# **Predict.** We look up rows 3, 0 and 3 of a table, and add up everything in them. What is the
# gradient of row 0? Of row 1? Of row 3?

# %%
table = mg.Variable(np.arange(10.0).reshape(5, 2))
with mg.GradientTape() as tape:
    rows = mg.gather(table, [3, 0, 3])
    loss = mg.reduce_sum(rows)
gradient = tape.gradient(loss, table)

print(gradient.to_dense())
show(mg.draw(loss, tape), "lookup")

# %% [markdown]
# Row 0 gets ones, row 1 gets zeros, and row 3 gets twos. A row that is looked up twice fans out, so
# its contributions add. The picture sums up a large array by its overall size, or norm, which we'll
# come to below.
#
# We had to ask for `to_dense()` to see all that: a dense gradient has every element written out.
# The tape really returned an `IndexedSlices`, a **sparse** gradient, which leaves the zeros out. It
# holds a list of row numbers, and a slice of gradient for each.

# %%
print("indices:", gradient.indices.tolist(), " values:", gradient.values.tolist())

merged = gradient.coalesce()
print("indices:", merged.indices.tolist(), "    values:", merged.values.tolist())

# %% [markdown]
# The repeated row is listed twice, with its adding still to be done. **`coalesce()`** does it. Both
# forms mean the same gradient, and both stay this small however long the table is.
#
# ## Why the loop breaks
#
# To accumulate, you add gradients and divide them. TensorFlow's `IndexedSlices` can do neither:
# `g + g` and `g / 2` both raise a `TypeError`. The usual workaround is `scatter_nd`, which takes a
# column of row numbers, and adds each slice into its row of a table of zeros. It runs in minigrad
# too:

# %%
places = mg.expand_dims(gradient.indices, 1)
dense = mg.scatter_nd(places, gradient.values, gradient.dense_shape)
print(dense / 2)

# %% [markdown]
# That is correct, but it builds the whole table that we were trying to avoid. And there is no
# need. To add two sparse gradients, join their lists. To scale one, scale its slices. minigrad
# does just that.
#
# **Predict.** This table has 100,000 rows of 8 numbers. After two micro-batches, how many numbers
# do the slices of the mean gradient hold?

# %%
big = mg.Variable(np.zeros((100_000, 8)))
total = 0
for ids in [[7, 42], [42, 99_999]]:
    with mg.GradientTape() as tape:
        loss = mg.reduce_sum(mg.gather(big, ids))
    total += tape.gradient(loss, big) / 2

total = total.coalesce()
print(type(total).__name__, "with rows", total.indices.tolist())
print(total.values.size, "numbers instead of", big.size)

# %% [markdown]
# Just 24, where the dense form has 800,000. In PyTorch's style, `backward()` puts the same kind
# of gradient in `.grad`.
#
# Step through this loop, and watch which rows each micro-batch adds.

# %%
words = mg.zeros(100, 2, requires_grad=True)
optimizer = mg.optim.SGD([words], lr=0.1)
with mg.history() as piling:
    for batch in [[7, 42, 42], [42, 99]]:
        mg.gather(words, batch).sum().backward()
    optimizer.step()
    optimizer.zero_grad()
show(piling, "piling")

# %% [markdown]
# ## Repeated rows bite
#
# If you ever handle slices yourself, remember the adding that is still to be done.
#
# **Predict.** Here are two ways to add our first gradient into a table of zeros. Do they agree?

# %%
ids, slices = gradient.indices.numpy(), gradient.values.numpy()

quick, careful = np.zeros((5, 2)), np.zeros((5, 2))
quick[ids] += slices
np.add.at(careful, ids, slices)
print("row 3 with +=:       ", quick[3])
print("row 3 with np.add.at:", careful[3])

# %% [markdown]
# They don't. NumPy's `+=` writes to a repeated row twice, and the second write replaces the
# first. Half of that row's gradient is silently lost.
#
# Anything that squares a gradient has a similar problem, since 1² + 1² is not (1 + 1)². Take the
# gradient's length, or **norm**: the root of the sum of its squares. It is used for **clipping**,
# which scales a gradient down just enough to bring its norm within a limit.

# %%
print(f"norm of the raw slices: {np.linalg.norm(slices):.2f}")
print(f"norm of the gradient:   {np.linalg.norm(gradient):.2f}")

# %% [markdown]
# The raw slices give 2.45, and the truth is 3.16. So **merge repeated rows before you square**.
# minigrad always does, which is why its sparse gradients mean the same as dense ones everywhere.
#
# Last, here is what optimizers do with our gradient in the midst of training, when every row has
# had a gradient at some earlier step.

# %%
show(mg.draw_rows(gradient), "rows")

# %% [markdown]
# SGD moves only the rows that were looked up. Adam also moves the others, because it remembers
# their earlier gradients. A fresh Adam has nothing to remember, and moves only the same rows as
# SGD. The next lesson explains that memory, which the picture calls momentum, and what lazy Adam
# does about it.
#
# ## Try it
#
# - In the first lookup, ask for rows `[4, -1]`. A **negative index** counts from the end. Predict
#   the dense gradient.
# - In a new cell, look rows up with `table[[3, 0, 3]]` in place of `gather`. Are the gradient's
#   numbers the same? Is its type?
#
# ## Exercises
#
# Do `rule_gather`, `build_merge_rows` and `repair_clipping`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab rule_gather
