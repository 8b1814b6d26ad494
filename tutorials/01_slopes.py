# %% [markdown]
# # 1. Slopes
#
# **If I nudge the input, how far does the output move?**
#
# A **model** is a function with adjustable numbers in it, its **weights**. Training a model means
# asking that question about every weight, over and over. The answer is called a **slope**, or a
# derivative. In this lesson you measure slopes with nothing but subtraction and division, and then
# find out why we need something better.
#
# Whenever you see **Predict**, stop and make a guess before you go on. The answer comes straight
# after the code, so don't read ahead. A wrong guess teaches more than no guess.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Nudge it and see
#
# Take f(x) = x². Move x by a small amount h, see how far f moves, and divide the one by the
# other. This is called a finite difference.
#
# **Predict.** At x = 3, what number does that ratio approach as the nudge shrinks?


# %%
def f(x):
    return x**2


def one_sided(f, x, h):
    return (f(x + h) - f(x)) / h


for h in [1, 0.1, 0.01, 0.001]:
    print(f"nudge {h:<6} slope {one_sided(f, 3.0, h):.4f}")

# %% [markdown]
# It closes in on 6. Near this point, f moves 6 times as far as x does. Each ratio is the
# steepness of a line through two points of the curve, and as the points come together the line
# comes to rest against the curve.

# %%
xs = np.linspace(1.5, 5.5)
axes = new_axes("x", "f(x)")
axes.plot(xs, f(xs), color="black", label="f(x) = x²")
for h in [2, 1, 0.001]:
    axes.plot(xs, f(3) + one_sided(f, 3, h) * (xs - 3), "--", label=f"nudge {h}")
axes.scatter([3, 4, 5], [f(3), f(4), f(5)], color="black")
show(axes, "nudges")

# %% [markdown]
# ## Is a smaller nudge always better?
#
# **Predict.** What slope will a nudge of 1e-20 give?

# %%
print(one_sided(f, 3.0, 1e-20))

# %% [markdown]
# It gives 0, which is as wrong as can be. A float keeps about 16 digits, so adding so little to x
# changes nothing. A large nudge is spoiled by the bend of the curve, and a tiny one by rounding.
#
# It helps to nudge both ways, because then most of the bend cancels. This is a **central
# difference**. Let's score both methods on sin, whose true slope is cos.


# %%
def central(f, x, h):
    return (f(x + h) - f(x - h)) / (2 * h)


nudges = np.logspace(-15, -1, 57)
axes = new_axes("size of the nudge", "error in the slope", xscale="log", yscale="log")
for method in [one_sided, central]:
    axes.plot(nudges, abs(method(np.sin, 1.0, nudges) - np.cos(1.0)), label=method.__name__)
show(axes, "errors")

# %% [markdown]
# Both curves are valleys, with rounding on the left and the bend on the right. The central
# difference goes much deeper: with a nudge of 1e-5 it gets at least 10 decimal places right.
#
# ## Slopes without nudging
#
# With several inputs there is a slope for each, and the list of them is the **gradient**. Central
# differences must run the function twice for every input. For a model with a million weights,
# that is two million runs to learn one gradient.
#
# minigrad gets all the slopes from one run forward and one pass backward, with no nudge to
# choose. Wrap each input in a **tensor**, which is a number or an array that minigrad can follow,
# and mark it with `requires_grad=True`. Then call `backward()` on the result, and read each slope
# from `.grad`. Calling `.item()` turns a tensor back into a plain number.
#
# **Predict.** A rectangle is 4 wide and 2 high. Which adds more area, a nudge to the width or the
# same nudge to the height?

# %%
width = mg.tensor(4.0, requires_grad=True)
height = mg.tensor(2.0, requires_grad=True)
area = width * height
area.backward()

print("slope for width: ", width.grad.item())
print("slope for height:", height.grad.item())
show(mg.draw(area), "area")

# %% [markdown]
# The height wins, with a slope of 4 against 2: a strip along the top is as long as the rectangle
# is wide. In the picture, values are blue and gradients are orange. Its caption writes "the slope
# of `area` with respect to `width`" the way that books do, as ∂area/∂width, and calls an input a
# **leaf**.
#
# So a slope tells you which way to move an input to make the output smaller, and how much that
# input matters. Stepping against the slope, again and again, is all that training is. The next
# lesson shows how `backward()` knows. Keep nudging in your pocket, though: it is slow, but it is
# how you check a gradient that you don't trust.
#
# ## Try it
#
# - Check the slope for the width with `central(lambda w: w * 2.0, 4.0, 1e-5)`.
# - Ask `one_sided` and `central` for the slope of `abs` at zero. Why do they disagree? Is either
#   right?
#
# ## Exercises
#
# Do `build_slope`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_slope
