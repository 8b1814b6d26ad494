# %% [markdown]
# # 13. Softmax and cross-entropy
#
# **My model has to choose, and a choice has no slope. What should its loss be?**
#
# Is this a picture of a cat, a dog or a bird? Counting right answers is no use for training, since
# a small nudge to a weight changes no answer. We need a loss that notices the model growing a
# little more sure.

# %%
import numpy as np

import minigrad as mg
from minigrad import datasets
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## From scores to probabilities
#
# The model gives each choice, or class, a score. These scores are called **logits**, and can be any
# numbers. **Softmax** turns them into probabilities: `exp` makes each one positive, and dividing by
# the total makes them add up to one.
#
# **Predict.** What happens to the probabilities if we add 10 to every score? And if we add 1000?


# %%
def naive_softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


scores = np.array([2.0, 1.0, 0.0])
with np.errstate(all="ignore"):  # NumPy would warn of what is coming
    for shift in [0, 10, 1000]:
        print(f"plus {shift}:", naive_softmax(scores + shift).round(2))

# %% [markdown]
# Adding 10 changes nothing, as it multiplies the top and the bottom by the same factor. Only the
# differences between scores matter. Adding 1000 should change nothing either. But `exp` of anything
# over 710 is too large for a float, and infinity divided by infinity is `nan`: not a number.
#
# Since a shift is free, choose one that helps: **subtract the maximum** first. Then the largest
# `exp` is exactly one. A batch has a row of scores for each example, and each row needs its own
# maximum and its own total. That is a job for `keepdims`, from lesson 5.

# %%
batch = np.array([scores + 1000, scores - 1000])
safe = batch - batch.max(axis=1, keepdims=True)
print("shifted:", safe.tolist())
print(mg.softmax(batch, axis=1).numpy().round(2))  # which shifts like that itself

# %% [markdown]
# ## The loss is surprise
#
# The number of the right class is the example's **label**. The **cross-entropy** is minus the log
# of the probability that the label got. Think of it as surprise: zero if the model was certain and
# right, and without limit if it was certain and wrong. Here log is the natural one, which undoes
# `exp`. The log of a ratio is a difference, so:
#
#     loss = log(sum(exp(scores))) - scores[label]
#
# Now go backward through the first term. The log's slope is one over the total. The sum copies that
# to each class, and `exp` multiplies it by that class's own `exp`. An `exp` over the total: it is
# the softmax again. The second term has a slope of minus one, for the label alone.
#
# **Predict.** The probabilities are 0.67, 0.24 and 0.09, and the label is the last class. What is
# the gradient of the three scores?

# %%
logits, label = mg.tensor(scores, requires_grad=True), 2
loss = mg.log(mg.exp(logits).sum()) - logits[label]
loss.backward()

print("gradient:", logits.grad.numpy().round(2))
show(mg.draw(loss), "cross_entropy")

# %% [markdown]
# It is 0.67, 0.24 and -0.91: **the probabilities, minus the one-hot label**. A step against that
# raises the right score, and lowers each wrong one by as much as the model believed in it.
#
# Why not keep the squared miss? It would have to go back through the softmax itself, in which a
# probability p has the slope p × (1 − p) for its own score. That is nearly zero just when the model
# is sure and wrong, which is when it has most to learn. The log cancels that factor.
#
# ## Reading handwriting
#
# Each of these images has 64 pixels, and shows one of 10 digits. One layer turns the pixels into
# scores. `cross_entropy` takes logits, not probabilities. It picks out each row's label, as
# `logits[np.arange(len(labels)), labels]` would, and gives the mean of the rows' losses. We keep
# the last images out of the training, to test the model on some that it cannot have learned by
# heart.
#
# **Predict.** The weights start at zero, so every digit gets the same chance. What is the first
# loss?

# %%
images, labels = datasets.digits()
weights = mg.zeros(64, 10, requires_grad=True)
optimizer, losses = mg.optim.SGD([weights], lr=2.0), []
for _ in range(100):
    optimizer.zero_grad()
    loss = mg.nn.functional.cross_entropy(images[:1500] @ weights, labels[:1500])
    loss.backward()
    optimizer.step()
    losses.append(loss.item())

guesses = (images[1500:] @ weights.numpy()).argmax(axis=1)  # the class with the top score
print(f"first loss: {losses[0]:.2f}")
print(f"right on images that it has not seen: {np.mean(guesses == labels[1500:]):.0%}")

tiles = [np.pad(column.reshape(8, 8), 1) for column in weights.numpy().T]
axes = new_axes("the weights of digits 0 to 4, and below them 5 to 9", "", xticks=[], yticks=[])
axes.imshow(np.block([tiles[:5], tiles[5:]]), cmap="RdBu_r", vmin=-2, vmax=2)
show(axes, "weights_of_each_digit")

# %% [markdown]
# It is minus the log of a tenth, or 2.30. After training, the model reads about 9 in 10 new images.
# The picture lays each column of weights out as pixels. Ink on red raises that digit's score, and
# ink on blue lowers it: see how a zero dislikes ink in its middle.
#
# ## Try it
#
# - Make `label` the first class. Predict the gradient. Why does it always add up to zero?
# - Print `mg.jacobian(mg.softmax)(scores)`. Check its diagonal against p × (1 − p). What are the
#   other entries made of?
# - You now know enough for a longer project: an engine of your own that learns to read these
#   digits. Start it with `minigrad exercises start engine --only project`.
#
# ## Exercises
#
# Do `build_softmax` and `rule_cross_entropy`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_softmax
