# %% [markdown]
# # 9. Applying gradients yourself
#
# **I have the gradients. How do I get them into the weights?**
#
# Sooner or later you will want to change a gradient before it is used, or try an update rule of
# your own. There are several ways to do it. We'll take the very same step with each.

# %%
import minigrad as mg
from minigrad.lessons import narrate, on_purpose, show

narrate()  # in a terminal, this prints the text along with the results


def fresh_weights():
    return [mg.nn.Parameter(1.0, name="w"), mg.nn.Parameter(2.0, name="b")]


def loss_of(w, b):
    return (2 * w + b - 3) ** 2


# %% [markdown]
# ## `apply_gradients` takes pairs
#
# A **parameter** is another word for a weight, and `nn.Parameter` makes a tensor with
# `requires_grad=True`. Tapes watch it too, so it serves both styles. Given a list of weights, a
# tape returns a list of gradients in the same order, and `zip` pairs them up.
#
# **Predict.** The weights are 1 and 2, their gradients are 4 and 2, and the learning rate is
# 0.25. Where do the weights end up?

# %%
weights = fresh_weights()
with mg.GradientTape() as tape:
    loss = loss_of(*weights)
grads = tape.gradient(loss, weights)
show(mg.draw(loss, tape), "gradients")

mg.optim.SGD(learning_rate=0.25).apply_gradients(zip(grads, weights))
print("apply_gradients:", [p.item() for p in weights])

# %% [markdown]
# At 0 and 1.5: each has lost a quarter of its gradient. Gradients are matched to weights **by
# position**, so use the same list in both calls.
#
# ## `zip(*pairs)` takes them apart again
#
# Look inside Keras's `apply_gradients` and you will find that it does `zip(*pairs)`, and then
# calls `apply`. The star passes each pair to `zip` as an argument of its own. `zip` then collects
# all the first items, and all the second items.

# %%
pairs = [("grad of w", "w"), ("grad of b", "b")]
print(list(zip(*pairs)))

# %% [markdown]
# So `apply_gradients(zip(grads, weights))` is a roundabout way to say `apply(grads, weights)`.
# You may also have seen just `apply(grads)`.
#
# **Predict.** Will that work on a new optimizer? Think about what it has been told so far.

# %%
weights = fresh_weights()
optimizer = mg.optim.SGD(learning_rate=0.25)
with on_purpose():
    optimizer.apply(grads)

# %% [markdown]
# It can't: nobody has told this optimizer which weights to update. The optimizer learns its
# variables from `build`, or from an earlier call that named them.

# %%
optimizer.build(weights)
optimizer.apply(grads)
print("build, then apply:", [p.item() for p in weights])

# %% [markdown]
# ## What is `apply_gradients` in PyTorch?
#
# PyTorch has no such method, but `step()` uses whatever it finds in `.grad`, and you may put
# things there. **`autograd.grad`** returns gradients as values, just as a tape does.

# %%
weights = fresh_weights()
optimizer = mg.optim.SGD(weights, lr=0.25)
with mg.history() as assigned:
    for p, g in zip(weights, mg.autograd.grad(loss_of(*weights), weights)):
        p.grad = g  # here is your chance to change it
    optimizer.step()

print("assign, then step:", [p.item() for p in weights])
show(assigned, "assigned")

# %% [markdown]
# Or do without an optimizer. `p.data` is the value of `p` without its past, so writing to it
# changes the weight and records nothing. Clearing is then your job too.


# %%
def my_rule(value, gradient):
    return value - 0.25 * gradient


weights = fresh_weights()
loss_of(*weights).backward()
for p in weights:
    p.data = my_rule(p.data, p.grad)
    p.grad = None
print("by hand:", [p.item() for p in weights])

# %% [markdown]
# All four ways give 0 and 1.5.
#
# ## The way that doesn't work
#
# **Predict.** Why bother with `.data`? What goes wrong with plain `w = w - 0.25 * w.grad`?

# %%
w, b = fresh_weights()
with on_purpose():
    for _ in range(2):
        loss_of(w, b).backward()
        w = w - 0.25 * w.grad

# %% [markdown]
# The first step seems fine, and the second fails. That line doesn't change the weight. It
# computes a new tensor and moves the name `w` over to it. The new tensor is a result, not a leaf,
# so gradients flow through it and none is kept. An update has to change the tensor that you
# already have: with `.data`, with `-=` under `no_grad()`, or with `assign_sub` on a `Variable`.
#
# ## Try it
#
# - Make `my_rule` use `mg.sign(gradient)`. Predict the new weights.
# - In the first step, write `zip(weights, grads)` and read the error. Then try
#   `zip(grads, reversed(weights))`. minigrad notices that too. Where would the weights end up in
#   a library that didn't?
#
# ## Exercises
#
# Do `repair_zip` and `translate_to_backward`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab repair_zip
