# %% [markdown]
# # 20. A small language model
#
# **Is what I've learned enough to train a real model, in a real framework?**
#
# Let's find out. We'll teach a network to guess the next word of a text, using embeddings, sparse
# gradients, micro-batches and lazy Adam. Then we'll write the same loop in PyTorch and in
# TensorFlow.

# %%
import numpy as np

import minigrad as mg
from minigrad import datasets, nn
from minigrad.lessons import narrate, new_axes, show

narrate()  # in a terminal, this prints the text along with the results

# %% [markdown]
# ## The text
#
# Python comes with its own help pages, so we have some English to hand. They differ between
# versions of Python, so your numbers may differ a little from anyone else's.
#
# We keep a vocabulary of 600 entries, the last of which stands for every rarer word. An example
# is 2 words in a row, its **context**, and its label is the word that comes next. Sliding a window
# along the text, a word at a time, gives all of them. We set the last tenth aside, to test on text
# that the model has not seen. The help pages repeat themselves, so we drop repeated lines first.

# %%
lines = dict.fromkeys(datasets.text().splitlines())
ids, vocabulary = datasets.encode(datasets.words(" ".join(lines)), most=600)
size = len(vocabulary)

triples = np.lib.stride_tricks.sliding_window_view(ids, 3)
training, unseen = np.split(triples, [len(triples) * 9 // 10])
print(f"{len(training):,} examples, such as", [vocabulary[i] for i in training[0]])

# %% [markdown]
# ## The model
#
# `nn.Embedding` is a module that holds a table, and gathers a row for each of the two words, as in
# lesson 11. `nn.Flatten` lays the rows side by side. Then comes a two-layer network like that of
# lesson 14, and out of it a score for every word in the vocabulary. The loss is the cross-entropy
# of lesson 13.
#
# **Predict.** An untrained model gives every word about the same chance. Roughly what is its
# loss?


# %%
def new_model():
    mg.manual_seed(0)
    layers = [nn.Embedding(size, 16), nn.Flatten(), nn.Linear(32, 64), nn.Tanh()]
    layers[0].weight.data *= 0.1  # small rows learn faster
    return nn.Sequential(*layers, nn.Linear(64, size))


def loss_on(model, examples):
    return nn.functional.cross_entropy(model(examples[:, :2]), examples[:, 2])


model = new_model()
loss = loss_on(model, training[:100])
print(f"loss before training: {loss:.1f}")

# %% [markdown]
# Close to the log of 600, which is 6.4. It is worth making this check on any new model.
#
# ## The loop
#
# Each batch comes as micro-batches of 56, 56 and 16 examples, so we weight each by its share, as
# in lesson 10. You have met every line of this loop.


# %%
def make_batches(count):
    rng = np.random.default_rng(0)
    return [np.split(rng.choice(training, 128), [56, 112]) for _ in range(count)]


def train(model, optimizer, batches):
    losses = []
    for pieces in batches:
        optimizer.zero_grad()
        total = 0.0
        for piece in pieces:
            loss = loss_on(model, piece) * len(piece) / sum(map(len, pieces))
            loss.backward()
            total += loss.item()
        optimizer.step()
        losses.append(total)
    return losses


# %% [markdown]
# Before the long run, let's watch one step, and follow one number in the embedding table's
# gradient.

# %%
optimizer = mg.optim.Adam(model.parameters(), lr=0.005, lazy=True)
with mg.history() as first_step:
    train(model, optimizer, make_batches(1))

table = model[0].weight
touched = table.grad.coalesce().indices
print(f"the step touched {len(touched)} of {size} rows")
show(first_step.plot(table), "first_step")

# %% [markdown]
# Three backward passes add into `.grad`, and one step uses the total. That total is still sparse,
# so lazy Adam can skip most of the table.
#
# ## Does it learn?
#
# A falling loss proves little, since a model can get a long way just by learning which words are
# common. So we'll compare it with a rival that knows only that, and ignores the words before. It
# counts each word, plus one so that none has a chance of zero, and its loss is the same
# cross-entropy.
#
# **Predict.** Will our model beat the rival on unseen text? Will it do as well there as on the
# text that it trained on?

# %%
losses = train(model, optimizer, make_batches(400))

counts = np.bincount(training[:, 2], minlength=size) + 1
rival = -np.log(counts / counts.sum())[unseen[:, 2]].mean()
with mg.no_grad():
    on_unseen = loss_on(model, unseen).item()
print(f"on unseen text: our model {on_unseen:.2f}, the rival {rival:.2f}")

axes = new_axes("step", "loss")
axes.plot(losses, linewidth=1, label="training batches")
axes.axhline(rival, color="gray", linestyle="--", label="unseen: the rival")
axes.plot(len(losses), on_unseen, "o", label="unseen: our model")
show(axes, "learning")

# %% [markdown]
# It beats the rival, so it has learned something about which word follows which. It does better
# still on its training text: it has memorized some of that, and the unseen pages are about other
# topics. A training loss flatters a model, which is why we set some text aside.
#
# To make it write, draw a word by its probability, append it, and repeat. Dividing the scores by a
# number below one spreads them apart, so that the likelier words come up more often.

# %%
rng, written = np.random.default_rng(0), list(training[0, :2])
with mg.no_grad():
    for _ in range(30):
        scores = model(np.array([written[-2:]]))[0, :-1]  # leave out the entry for rare words
        written.append(rng.choice(size - 1, p=mg.softmax(scores / 0.7).numpy()))
print(*[vocabulary[i] for i in written])

# %% [markdown]
# It is nonsense, but it is nonsense about Python. Large language models look much further back,
# with far more weights, and are trained by this same loop.
#
# ## The same loop in PyTorch
#
# This is real PyTorch. It starts from the weights of a new minigrad model, so that we can compare
# numbers. For that we use plain SGD, whose formula is the same in all three libraries. The loop
# itself is the one above.


# %%
def in_pytorch(start, batches):
    import torch
    from torch import nn

    layers = [nn.Embedding(size, 16, sparse=True), nn.Flatten(), nn.Linear(32, 64), nn.Tanh()]
    model = nn.Sequential(*layers, nn.Linear(64, size)).double()
    model.load_state_dict({name: torch.tensor(array) for name, array in start.items()})
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=0.5), []
    for pieces in batches:
        optimizer.zero_grad()
        total = 0.0
        for piece in map(torch.tensor, pieces):
            loss = nn.functional.cross_entropy(model(piece[:, :2]), piece[:, 2])
            loss = loss * len(piece) / sum(map(len, pieces))
            loss.backward()
            total += loss.item()
        optimizer.step()
        losses.append(total)
    return losses


# %% [markdown]
# ## And in TensorFlow
#
# Keras calls a linear layer `Dense` and stores its weights the other way round, so we transpose
# them on the way in. Like PyTorch, it has to be asked for the double precision, or `float64`, that
# minigrad uses by default. Otherwise a number keeps only about half as many digits.


# %%
def keras_model(start):
    from keras import Input, Sequential, layers

    model = Sequential([Input([2], dtype="int64")])
    model.add(layers.Embedding(size, 16, dtype="float64"))
    model.add(layers.Flatten(dtype="float64"))
    model.add(layers.Dense(64, activation="tanh", dtype="float64"))
    model.add(layers.Dense(size, dtype="float64"))
    table, *others = start.values()
    model.set_weights([table, *[array.T for array in others]])
    return model


# %% [markdown]
# There is no `zero_grad` here (lesson 8). We keep the totals ourselves (lesson 10), make the
# sparse gradient dense so that TensorFlow can add it (lesson 11), and hand over pairs (lesson 9).


# %%
def in_tensorflow(start, batches):
    import tensorflow as tf

    model, optimizer, losses = keras_model(start), tf.keras.optimizers.SGD(0.5), []
    cross_entropy = tf.nn.sparse_softmax_cross_entropy_with_logits
    for pieces in batches:
        sums, total = [0.0] * len(model.trainable_variables), 0.0
        for piece in pieces:
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(cross_entropy(piece[:, 2], model(piece[:, :2])))
                loss = loss * len(piece) / sum(map(len, pieces))
            grads = tape.gradient(loss, model.trainable_variables)
            sums = [so_far + tf.convert_to_tensor(g) for so_far, g in zip(sums, grads)]
            total += float(loss)
        optimizer.apply_gradients(zip(sums, model.trainable_variables))
        losses.append(total)
    return losses


# %% [markdown]
# You don't need either framework for this lesson. If you have one, put its function in the list
# below.

# %%
frameworks = []  # for example, [in_pytorch, in_tensorflow]

fresh, batches = new_model(), make_batches(5)
results = {run.__name__: run(fresh.state_dict(), batches) for run in frameworks}
results["in_minigrad"] = train(fresh, mg.optim.SGD(fresh.parameters(), lr=0.5), batches)
for name, result in results.items():
    print(f"{name:<14}", *[f"{step:.8f}" for step in result])

# %% [markdown]
# With both in the list, the three rows of losses agree to 8 decimal places. The big frameworks
# have more ops and run on faster hardware, but their `backward()` holds no secret from you now.
#
# ## Try it
#
# - Train on a book of your own: give `datasets.text` the path of a plain text file. Make it a long
#   one: a short text is soon memorized, and then the rival wins.
# - Train for five times as many steps. Does the loss on unseen text keep up with the training
#   loss?
# - Rewrite `train` with a `GradientTape` and a `GradientAccumulator`, and check that the losses
#   are the same.
#
# ## Exercises
#
# Do `build_examples`.
#
# Write the exercises into a folder once, with `minigrad exercises start lab`. Then edit a file
# and check it. Each command goes in a terminal, or in a notebook's cell by itself:
#
#     minigrad exercises check lab build_examples
