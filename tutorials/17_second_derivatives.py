# %% [markdown]
# # 17. Second derivatives and forward mode
#
# **Can I take the gradient of a gradient?**
#
# A backward pass is only more arithmetic: multiplications and additions. If we record that
# arithmetic too, we can go backward through it like anything else. The result is the slope of the
# slope, or **second derivative**, which says how sharply a function bends.

# %%
import numpy as np

import minigrad as mg
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Record the backward pass
#
# **`create_graph=True`** asks for that recording. The gradient then comes back with a graph of its
# own.
#
# **Predict.** For y = x³ at x = 5, the slope is 3x², or 75. What is the slope of that slope?

# %%
x = mg.tensor(5.0, requires_grad=True)
(slope,) = mg.autograd.grad(x**3, [x], create_graph=True)
show(mg.draw(slope), "slope")

(bend,) = mg.autograd.grad(slope, [x])
print("slope:", slope.item(), " slope of the slope:", bend.item())

# %% [markdown]
# It is 6x, or 30. Look at the picture: there is no cube in it. It is the graph of the cube's local
# rule, which has become an ordinary computation. Had the slope not depended on `x` at all, there
# would be no road back, and we would get `None`, as in lesson 8.
#
# In TensorFlow's style, you put one tape inside another. The outer tape must still be open while
# the inner one works out its gradient, or it has nothing to record.

# %%
v = mg.Variable(5.0)
with mg.GradientTape() as outer:
    with mg.GradientTape() as inner:
        y = v**3
    first = inner.gradient(y, v)
print("with two tapes:", outer.gradient(first, v).item())

# %% [markdown]
# Neatest of all, `mg.grad` takes a function and returns a function, so you can feed it its own
# result.

# %%
xs = np.linspace(-3, 3, 121)
axes, function = new_axes("x", "value"), np.tanh
for label in ["tanh", "its slope", "the slope of that"]:
    axes.plot(xs, [function(point) for point in xs], label=label)
    function = mg.grad(function)
show(axes, "tanh")

# %% [markdown]
# The slope of tanh is level at its peak, and there the third curve crosses zero.
#
# ## What the bend is good for
#
# At the bottom of a bowl the slope is zero. The bend says how fast the slope changes as you move,
# so it says how far away that is: step back by the slope divided by the bend. This is Newton's
# method. It steps boldly where the loss is gentle, and carefully where it bends sharply.
#
# With several weights, each one's slope changes with every other. That table is the Jacobian of
# the gradient, called the **Hessian**. A step changes the gradient by `hessian @ step`, and we want
# that to equal the whole gradient, so that stepping back leaves none. `np.linalg.solve` finds that
# step, as dividing did for one weight.
#
# **Predict.** In the narrow valley of lesson 12, SGD had not reached the bottom after 50 steps. How
# many will Newton's method need?


# %%
def valley(w):
    return (w[0] ** 2 + 50 * w[1] ** 2) / 2


w = np.array([-5.0, 1.0])
hessian = mg.hessian(valley)(w)
print(hessian)
print("after one step:", w - np.linalg.solve(hessian, mg.grad(valley)(w)))

# %% [markdown]
# One, since this valley bends the same way everywhere. Real losses don't, and a million weights
# would need a table of a million million numbers. That is why we make do with Adam.
#
# ## Going forward instead
#
# So far we have started at one output and asked about every input, which is called reverse mode.
# You can also start at one input and carry its slope along with each value, as the program runs.
# This is **forward mode**, and it needs no tape at all.


# %%
class Dual:
    def __init__(self, value, slope):
        self.value, self.slope = value, slope

    def __add__(self, other):
        return Dual(self.value + other.value, self.slope + other.slope)

    def __mul__(self, other):
        return Dual(self.value * other.value, self.slope * other.value + self.value * other.slope)


def f(a, b):
    return a * a * b + b


# %% [markdown]
# To ask about `a`, start it with a slope of one, and `b` with a slope of zero.
#
# **Predict.** How many runs of `f` does it take to get the whole gradient?

# %%
print("slope for a:", f(Dual(3.0, 1.0), Dual(2.0, 0.0)).slope)
print("slope for b:", f(Dual(3.0, 0.0), Dual(2.0, 1.0)).slope)

value, along_a = mg.jvp(f, (3.0, 2.0), (1.0, 0.0))
print("mg.jvp, for a:", along_a)

# %% [markdown]
# Two, one for each input: they give 12 and 10. `mg.jvp` answers the same question for any function
# that minigrad can differentiate, given the inputs and their starting slopes. (It gets there by
# another road, with two backward passes, so that no op needs a second rule.)
#
# | Mode    | One pass gives                      | Best for                  |
# |---------|-------------------------------------|---------------------------|
# | Forward | every output's slope, for one input | few inputs, many outputs  |
# | Reverse | one output's slope, for every input | many inputs, one output   |
#
# Training has a great many weights and a single loss. That is why deep learning runs backward.
#
# ## Try it
#
# - Plot one more derivative of tanh, by adding a label to the list.
# - Take `create_graph=True` out of the first example. What does minigrad say, and why?
# - Start both `Dual` inputs with a slope of one. Predict the result from the two that you have.
#
# ## Exercises
#
# Do `build_second_derivative`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_second_derivative
