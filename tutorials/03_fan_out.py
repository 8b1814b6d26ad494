# %% [markdown]
# # 3. Fan-out: why gradients add
#
# **What is the gradient of a value that is used twice?**
#
# In a chain, each value feeds one op. Real programs reuse values all the time: one weight serves
# every example that a model sees. A value with several uses is said to **fan out**.

# %%
import minigrad as mg
from minigrad.lessons import narrate, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Two roads to the output
#
# Suppose that `a` and `b` are both made from `x`, and `y` is their product. Then `x` reaches `y`
# by two roads. To study them apart, we first give each road its own copy of `x`.

# %%
x_for_a = mg.tensor(2.0, requires_grad=True)
x_for_b = mg.tensor(2.0, requires_grad=True)
a = 3 * x_for_a
b = x_for_b**2
(a * b).backward()

print("through a:", x_for_a.grad.item())
print("through b:", x_for_b.grad.item())

# %% [markdown]
# **Predict.** One road has a slope of 12 and the other 24. Now let one `x` feed both. Is its
# gradient their product, their sum, their mean, or whichever arrives last?

# %%
x = mg.tensor(2.0, requires_grad=True)
a = 3 * x
b = x**2
y = a * b
y.backward()
show(mg.draw(y), "diamond")

# %% [markdown]
# It is the sum, 36. A nudge to `x` travels down both roads at once, and `y` feels both pushes.
# You can check it with school calculus: y is 3x³, whose slope is 9x².
#
# So there are two rules, and no more: **multiply along a road, and add across roads**. In the
# replay, watch the running sum of `x`. It is wrong until the second contribution arrives.

# %%
show(mg.replay(y), "replay")

# %% [markdown]
# ## Fan-out in disguise
#
# **Predict.** `z * z` is a single op. How many contributions does `z` get from it?

# %%
z = mg.tensor(5.0, requires_grad=True)
square = z * z
for step in mg.replay(square):
    print(step, end="\n\n")

# %% [markdown]
# Two, because `z` is both the left input and the right. Each is 5, and they add up to 10. You have
# just derived the rule for a square from the rule for a product. An engine, the code behind
# `backward()`, that wrote `=` where it needs `+=` would give half the answer here, and raise no
# error.
#
# ## Wait for everyone
#
# Adding has a consequence. A value must not pass its gradient on until all of its uses have
# reported, or it would pass on only part. The tape makes that easy. Every use of a value ran
# after the value was made, so reading from the end meets all the uses first.
#
# It also saves a great deal of work. Each turn of the next loop doubles the number of roads.
#
# **Predict.** After 20 doublings there are over a million roads from `start` to `end`. How many
# contributions will the backward pass compute?

# %%
start = mg.tensor(1.0, requires_grad=True)
end = start
for _ in range(20):
    end = end + end

print("contributions:", len(mg.replay(end)))
end.backward()
print("gradient:     ", start.grad.item())

# %% [markdown]
# Just 40, two for each op, and yet the gradient of 1,048,576 counts every road. Adding up at each
# value before going on is what makes backpropagation cheap: the backward pass visits each op
# once, as the forward pass did.
#
# Remember this adding. It comes back as broadcasting in lesson 5, as `zero_grad` in lesson 7, and
# as repeated rows in lesson 11.
#
# ## Try it
#
# - Add a third road, with `y = a * b + x`. Predict the gradient, then count the arrows that leave
#   `x` in the picture.
# - Now try `y = a * b.detach()`. Detaching makes a constant out of a value, which closes that
#   road. Which slope is left?
#
# ## Exercises
#
# Do `predict_diamond`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab predict_diamond
