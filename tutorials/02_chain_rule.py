# %% [markdown]
# # 2. The chain rule on a tape
#
# **How does `backward()` find a slope without nudging anything?**
#
# It never sees a formula for your whole program. It knows the slope of each small operation, or
# **op**, and it knows which ops ran. That turns out to be enough.

# %%
import minigrad as mg
from minigrad.lessons import narrate, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Slopes multiply
#
# Here is a tiny model. It multiplies its input by a weight `w`, and its **loss** says how badly
# the guess missed the target.

# %%
w = mg.tensor(2.0, requires_grad=True)

guess = w * 3
miss = guess - 1
loss = miss**2
print("guess", guess.item(), " miss", miss.item(), " loss", loss.item())

# %% [markdown]
# Think of the three ops as gears:
#
# - Nudge `w`, and `guess` moves 3 times as far.
# - Nudge `guess`, and `miss` moves just as far.
# - Nudge `miss`, and `loss` moves 10 times as far, since the slope of a square is twice its input
#   and `miss` is 5.
#
# **Predict.** If you nudge `w`, how many times as far does `loss` move?

# %%
loss.backward()
print("w.grad =", w.grad.item())
show(mg.draw(loss), "chain")

# %% [markdown]
# It is 3 × 1 × 10 = 30. Along a chain, slopes multiply. That is the **chain rule**. Each gradient
# in the picture answers the same question: how fast does the loss change with this value? Such a
# picture is called a **graph**. It has a box, or **node**, for each value, and arrows to show what
# was made from what.
#
# ## The tape
#
# As the ops ran, minigrad wrote each one down with the values it saw. That list is the **tape**.
# To get gradients, read the tape from its end. Start with 1, the slope of the loss with respect
# to itself, and multiply by each op's own slope in turn.

# %%
tape = [("guess = w * 3", 3), ("miss = guess - 1", 1), ("loss = miss**2", 2 * miss.item())]

gradient = 1.0
for op, slope in reversed(tape):
    print(f"{op:<17} receives {gradient:>4} and passes back {gradient * slope:>4}")
    gradient *= slope

# %% [markdown]
# That loop is **backpropagation**. Its parts have names, which every later lesson uses:
#
# - What an op receives is its **upstream gradient**.
# - What it does with that is its **local rule**, or backward rule.
# - What it passes back to an input is its **contribution**.
#
# Here is the real pass, one step at a time. In a notebook or a browser, press Next and watch the
# tape being written and then read backward. Try to say each contribution before it appears. The one
# that the pass starts from is called the seed.

# %%
show(mg.replay(loss), "replay")

# %% [markdown]
# ## A few local rules
#
# An op needs to know nothing about the rest of the program. With `g` for the upstream gradient,
# these are whole rules:
#
# | Op        | Contribution to `x`                | Why                          |
# |-----------|------------------------------------|------------------------------|
# | `x + y`   | `g`                                | the sum moves as far as `x`  |
# | `x * y`   | `g * y`                            | `y` is the gear ratio        |
# | `exp(x)`  | `g * exp(x)`                       | exp is its own slope         |
# | `relu(x)` | `g` if `x` is positive, else zero  | it is flat below zero        |
#
# The last one, **ReLU**, keeps a positive number and turns a negative one into zero. Given arrays,
# each of these rules works on every element separately, and `g` is an array too.
#
# Most rules need a value from the forward pass, which is the run of the program itself. That is
# why a tape stores values, and why training takes more memory than predicting.
#
# **Predict.** Put a `relu` in the chain, and start `w` at -2. The guess is wrong, so the loss is
# not zero. What is the gradient of `w`?

# %%
w = mg.tensor(-2.0, requires_grad=True)
stuck = (mg.relu(w * 3) - 1) ** 2
stuck.backward()
show(mg.draw(stuck), "relu")

# %% [markdown]
# It is 0. (The picture calls the values that we didn't name `t1`, `t2` and so on.) A gradient of -2
# gets as far as the `relu` and stops there, because one zero in a product makes the whole product
# zero. No small nudge to this weight would help, so training will never move it. People call this a
# dead ReLU.
#
# ## Try it
#
# - **tanh** is an S-shaped curve, steepest at zero, that levels off towards minus one and one. In
#   the last cell, change `mg.relu` to `mg.tanh`. The gradient is no longer zero, but is it much
#   use? Find the op that shrinks it.
# - Multiply a tensor by a half, ten times over in a loop. Predict its gradient, then check. What
#   does that suggest about a deep model, one with a very long chain of ops?
#
# ## Exercises
#
# Do `rule_multiply`, `rule_exp` and `rule_relu`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab rule_multiply
