# %% [markdown]
# # 7. Where does zero_grad go?
#
# **One tutorial clears the gradients after `step()`, and another before `backward()`. Which is
# right?**
#
# To answer that, we need to know what there is to clear.

# %%
import re
import warnings

import minigrad as mg
from minigrad.lessons import narrate, new_axes, on_purpose, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## `.grad` is a running total
#
# **Predict.** The slope of w² at 3 is 6. What does `w.grad` hold after we compute it twice?

# %%
w = mg.tensor(3.0, requires_grad=True)
(w * w).backward()
(w * w).backward()
print(mg.explain(w))

# %% [markdown]
# It holds 12. `mg.explain` lists where that came from. `backward()` never replaces what is in
# `.grad`: it adds to it. That is useful when a loss comes in pieces, as it will in lesson 10. But
# it means that someone has to say when a new total starts. A training step therefore has three
# parts:
#
# - `backward()` adds to `.grad`.
# - `step()` reads `.grad` and moves the weights. It does not clear anything.
# - **`zero_grad()`** empties `.grad`.
#
# ## Try the orders
#
# This function runs the three in any order you like. The loss is w², so `w` should go to zero.
# An **optimizer** is an object that moves the weights for you. **SGD** is the plainest: its step
# subtracts the gradient times the learning rate, `lr`, as you did by hand in lesson 5.


# %%
def train(order, steps, kind=mg.optim.SGD, lr=0.1):
    w = mg.tensor(3.0, requires_grad=True, name="w")
    optimizer, path = kind([w], lr=lr), [w.item()]
    for _ in range(steps):
        for action in re.findall(r"\w+", order):
            if action == "backward":
                (w * w).backward()
            elif action == "step":
                optimizer.step()
            elif action == "zero_grad":
                optimizer.zero_grad()
            else:
                raise ValueError(f"{action!r} is not backward, step or zero_grad")
        path.append(w.item())
    return path


# %% [markdown]
# `mg.history` notes down all that happens to the gradients inside its `with` block, for us to draw.
#
# **Predict.** Will clearing first and clearing last end up in the same place?

# %%
with mg.history("Clears first") as first:
    clears_first = train("zero_grad backward step", steps=3)
with mg.history("Clears last") as last:
    clears_last = train("backward step zero_grad", steps=3)

print("exactly the same path:", clears_first == clears_last)
show(first.plot(beside=last), "both_orders")

# %% [markdown]
# **Both are right**, and they agree to the last bit. A loop is a circle: just after one `step()`
# is also just before the next `backward()`. They differ only if something was left in `.grad`
# before the loop began, which clearing first throws away. That makes it the slightly safer habit.
#
# There is one wrong place, between `backward()` and `step()`. The gradient is thrown away before
# it is used. PyTorch says nothing and learns nothing. minigrad stops you:

# %%
with on_purpose():  # prints the error or warning, and lets the lesson go on
    train("backward zero_grad step", steps=3)

# %% [markdown]
# ## What if you forget?
#
# Then every step uses the sum of all the gradients so far, the old or stale ones included. minigrad
# warns you, where PyTorch would not.

# %%
u = mg.tensor(3.0, requires_grad=True)
optimizer = mg.optim.SGD([u], lr=0.1)
with mg.history("With zero_grad") as careful:
    for _ in range(3):
        optimizer.zero_grad()
        (u * u).backward()
        optimizer.step()

v = mg.tensor(3.0, requires_grad=True)
optimizer = mg.optim.SGD([v], lr=0.1)
with on_purpose(), mg.history("Without") as forgetful:
    for _ in range(3):
        (v * v).backward()
        optimizer.step()

show(careful.page(beside=forgetful), "forgotten")

# %% [markdown]
# Step through the two loops with Next. On the left, `zero_grad()` empties `.grad` each time. On
# the right it only grows: the red parts have been used already, and are being used again.
#
# **Predict.** With a small learning rate, does the forgetful loop approach zero faster than the
# correct one, or more slowly? And where does it end up?


# %%
def compare(kind, lr):
    right = train("zero_grad backward step", 150, kind, lr)
    with warnings.catch_warnings(action="ignore"):  # we have been told
        wrong = train("backward step", 150, kind, lr)
    axes = new_axes("step", "w (the best value is 0)", title=kind.__name__)
    axes.plot(right, label="with zero_grad")
    axes.plot(wrong, "--", label="without")
    show(axes, kind.__name__)
    return right, wrong


sgd_right, sgd_wrong = compare(mg.optim.SGD, lr=0.01)

# %% [markdown]
# Faster, at first, which is what makes this bug so sly. After 10 steps the correct loop has only
# got to 2.45, and the forgetful one is at 0.25. But it arrives with all its old gradients still
# pushing, sails through, and swings from side to side for ever, like a pendulum without friction.
#
# Adam is an optimizer that divides each step by the recent size of the gradient, as you'll see in
# lesson 12.
#
# **Predict.** Does that rescue the forgetful loop?

# %%
adam_right, adam_wrong = compare(mg.optim.Adam, lr=0.1)

# %% [markdown]
# No, but it hides the bug for longer. For the first 15 steps the two paths are hard to tell
# apart, since Adam cancels the growing size of the total. It can't fix the direction: the total
# goes on pointing the old way long after `w` has passed zero. So a loss that falls nicely and
# then climbs again is a reason to look for a missing `zero_grad()`.
#
# ## Try it
#
# - Predict what `train("zero_grad backward backward step", 3)` does. Which learning rate gives
#   the same path with a single `backward`?
# - Call `(w * w).backward()` once in `train`, before the loop. Do clearing first and clearing
#   last still agree?
#
# ## Exercises
#
# Do `predict_loop_orders`, `repair_zero_grad` and `repair_step_order`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab predict_loop_orders
