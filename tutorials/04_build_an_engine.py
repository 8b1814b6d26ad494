# %% [markdown]
# # 4. Build your own engine
#
# **How much code does it take to write `backward()`?**
#
# You already know everything that goes into it: write down each op, read the list from its end,
# multiply along roads and add across them. Let's turn that into an engine for plain numbers.
# We'll give its parts the names that they have in minigrad, so that you can read the real thing
# afterwards.

# %%
import itertools
import math
from collections import namedtuple

import minigrad as mg
from minigrad.lessons import narrate, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## Ops
#
# An op is a forward function, and a local rule for each input. A rule is given the upstream
# gradient `g`, the op's output and its inputs. It returns a contribution. The slope of tanh, the
# S-shaped curve of lesson 2, happens to be one minus the square of its output. A `namedtuple` is a
# tuple whose items have names, so that we can write `op.rules`.

# %%
Op = namedtuple("Op", ["forward", "rules"])

ADD = Op(lambda x, y: x + y, [lambda g, out, x, y: g, lambda g, out, x, y: g])
MULTIPLY = Op(lambda x, y: x * y, [lambda g, out, x, y: g * y, lambda g, out, x, y: g * x])
TANH = Op(math.tanh, [lambda g, out, x: g * (1 - out**2)])

# %% [markdown]
# ## Tensors
#
# A tensor is a number that knows where it came from. One that you make yourself came from
# nowhere, and is a leaf. Python turns `a + b` into `a.__add__(b)`, which is our chance to take
# notes. If `a` is a plain number, it asks `b.__radd__(a)` instead.


# %%
class Tensor:
    def __init__(self, value, record=None):
        self.value = value
        self.record = record  # None for a leaf
        self.grad = 0.0

    def __add__(self, other):
        return apply(ADD, self, other)

    def __mul__(self, other):
        return apply(MULTIPLY, self, other)

    def tanh(self):
        return apply(TANH, self)

    __radd__, __rmul__ = __add__, __mul__  # the order makes no difference to these two


# %% [markdown]
# ## Recording
#
# `apply` runs an op and makes a **record** of it: the op, the tensors that went in, their values,
# and the time. The records are our tape. They are not in one list, but the times can put them in
# order. Our clock only counts: each `next(clock)` gives the next whole number.

# %%
Record = namedtuple("Record", ["op", "parents", "inputs", "time"])
clock = itertools.count()


def apply(op, *args):
    parents = [arg if isinstance(arg, Tensor) else Tensor(arg) for arg in args]
    inputs = [parent.value for parent in parents]
    return Tensor(op.forward(*inputs), Record(op, parents, inputs, next(clock)))


# %% [markdown]
# ## Going backward
#
# First find every result that lies behind the target, and sort them so that the newest comes
# first. We keep our own list of what is waiting, because a function that called itself would hit
# Python's limit on a long chain.


# %%
def behind(target):
    found, waiting = set(), [target]
    while waiting:
        tensor = waiting.pop()
        if tensor.record and tensor not in found:
            found.add(tensor)
            waiting += tensor.record.parents
    return sorted(found, key=lambda tensor: tensor.record.time, reverse=True)


# %% [markdown]
# The clock is only one way to wait for everyone. Another is to **count the uses** of each value
# first. Take one off the count as each contribution arrives, and when it reaches zero, that value
# is ready for its turn. The exercise has no clock, so it needs that way.
#
# Now the heart of it. `sweep` keeps a running total for each tensor. When a result's turn comes,
# all of its uses have been visited, so its total is complete and can be passed on. At the end
# only the leaves' totals are left, and `backward` adds those into `.grad`.


# %%
def sweep(target):
    totals = {target: 1.0}
    for tensor in behind(target):
        upstream, record = totals.pop(tensor), tensor.record
        for rule, parent in zip(record.op.rules, record.parents):
            contribution = rule(upstream, tensor.value, *record.inputs)
            totals[parent] = totals.get(parent, 0.0) + contribution
    return totals


def backward(target):
    for leaf, gradient in sweep(target).items():
        leaf.grad += gradient


# %% [markdown]
# ## Does it work?
#
# That was the whole engine, in under 60 lines. The function below uses only `+`, `*` and `tanh`,
# so it runs on your tensors and on minigrad's.
#
# **Predict.** `w` is used twice. Which line of your engine deals with that? And will the two
# engines agree roughly, or to the last digit?


# %%
def neuron(w, b):
    return (2.0 * w + b).tanh() * w


my_w, my_b = Tensor(0.5), Tensor(-0.25)
backward(neuron(my_w, my_b))
print(f"yours:    {my_w.grad:.12f}  {my_b.grad:.12f}")

w, b = mg.tensor(0.5, requires_grad=True), mg.tensor(-0.25, requires_grad=True)
out = neuron(w, b)
out.backward()
print(f"minigrad: {w.grad:.12f}  {b.grad:.12f}")
show(mg.draw(out), "neuron")

# %% [markdown]
# They agree in all 12 decimal places, because they do the same arithmetic. The two uses of `w`
# meet in the line of `sweep` that adds to `totals[parent]`.
#
# Notice that you have written two interfaces, one for each of the two big libraries that people
# train models with. `backward` stores gradients in `.grad`, as **PyTorch** does. `sweep` just
# returns them, as **TensorFlow** does. There is one engine under both.
#
# minigrad's own engine is yours, plus what the next lessons add. You'll read it in lesson 18.
#
# ## Try it
#
# - Add an `EXP` op and an `exp` method. Check it by nudging, as in lesson 1.
# - Your engine has no subtraction yet. Add a `SUBTRACT` op, with `__sub__` and `__rsub__`. Why
#   can't those two be the same function?
# - Break `sweep`: store just `contribution`, without adding. Which of the two gradients goes
#   wrong, and why only that one?
# - Call `backward(neuron(my_w, my_b))` a second time, and look at `my_w.grad`. Lesson 7 is about
#   what you see.
#
# ## Exercises
#
# Do `build_reverse_sweep`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_reverse_sweep
