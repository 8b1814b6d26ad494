# %% [markdown]
# # 8. GradientTape
#
# **Where is `zero_grad()` in Keras?**
#
# **Keras** is the library of models and optimizers that comes with TensorFlow. People who come to
# it from PyTorch search for `zero_grad()`, and find nothing. minigrad speaks both styles, so we can
# put them side by side and see why.

# %%
import minigrad as mg
from minigrad.lessons import narrate, on_purpose, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## A tape that you can hold
#
# In PyTorch's style, recording is always on and the tape is hidden. In TensorFlow's, you open a
# **`GradientTape`** yourself, and it records what happens to each weight inside its `with` block.
# Then you ask it for a gradient. A weight is called a `Variable` here, and `sum` and `mean` are
# called `reduce_sum` and `reduce_mean`.

# %%
w = mg.Variable(3.0)
with mg.GradientTape() as tape:
    loss = w * w

print("gradient:", tape.gradient(loss, w).item())
show(mg.draw(loss, tape), "tape")

# %% [markdown]
# The graph and the rules are those that you know, and the gradient is 6 as before.
#
# **Predict.** In lesson 7, doing this twice gave 12. What will a second and a third tape give?
# And what will be in `w.grad`?

# %%
for _ in range(2):
    with mg.GradientTape() as tape:
        loss = w * w
    print("gradient:", tape.gradient(loss, w).item())

print(mg.explain(w))

# %% [markdown]
# It is 6 every time, and `w.grad` is `None`. **There is no `zero_grad()` because there is nothing
# to clear.** `tape.gradient` hands you a fresh value, like any ordinary function, and stores
# nothing.
#
# ## The same loop, twice
#
# Since the gradient is not stored on the weight, you carry it to the optimizer yourself, in
# (gradient, variable) pairs, with **`apply_gradients`**. For several weights, give `tape.gradient`
# a list of **sources**. It returns a list in the same order, and `zip(gradients, weights)` makes
# the pairs. So this optimizer needs no list of weights when it is made. Keras spells `lr` as
# `learning_rate`, and minigrad takes either.
#
# **Predict.** Will these two loops reach the same weight?

# %%
p = mg.tensor(3.0, requires_grad=True)
optimizer = mg.optim.SGD([p], lr=0.1)
with mg.history("PyTorch's style") as pytorch_style:
    for _ in range(3):
        optimizer.zero_grad()
        (p * p).backward()
        optimizer.step()

v = mg.Variable(3.0)
optimizer = mg.optim.SGD(learning_rate=0.1)
with mg.history("TensorFlow's style") as tensorflow_style:
    for _ in range(3):
        with mg.GradientTape() as tape:
            loss = v * v
        gradient = tape.gradient(loss, v)
        optimizer.apply_gradients([(gradient, v)])

print(f"p = {p:.3f}, v = {v:.3f}")
show(pytorch_style.page(beside=tensorflow_style), "two_styles")

# %% [markdown]
# Both reach 1.536. Step through them: the gradients are the same too. The only difference is where
# a gradient lives between the backward pass and the update: in `.grad`, or in your hands.
#
# Each style makes one thing easy and leaves you the other. With `.grad`, adding up over batches
# is free and you must remember to clear. With a tape, starting afresh is free and you must do the
# adding, as we will in lesson 10.
#
# ## A tape knows only what it saw
#
# The tape style has slips of its own. Here is the commonest.
#
# **Predict.** The halving below is outside the block. Is the gradient 6, 3, or neither?

# %%
with mg.GradientTape() as tape:
    loss = w * w
half = loss / 2

with on_purpose():
    tape.gradient(half, w)

# %% [markdown]
# Neither. The tape never saw the division, so it knows no road from `w` to `half`. TensorFlow
# returns `None` here, and minigrad tells you why.
#
# Two more habits are worth knowing. A tape follows variables by itself, but a constant only if
# you `watch` it. And it answers once and then lets go of its records, unless you make it
# `persistent`.

# %%
watched, ignored = mg.constant(2.0), mg.constant(5.0)
with mg.GradientTape(persistent=True) as tape:
    tape.watch(watched)
    product = w * watched * ignored

print("watched:", tape.gradient(product, watched))
print("ignored:", tape.gradient(product, ignored))

# %% [markdown]
# The watched constant gets 15. The other gets **`None`**, which means "I know of no road", and is
# not the same as a slope of zero.
#
# ## Try it
#
# - Move `half = loss / 2` into the block, and print the gradient.
# - Take out `persistent=True`, and read the error. Then get both answers from one call, by
#   passing a list of sources.
#
# ## Exercises
#
# Do `predict_two_passes`, `repair_tape` and `translate_to_tape`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab predict_two_passes
