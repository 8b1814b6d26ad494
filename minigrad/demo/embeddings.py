"""Word embeddings from real text, with sparse gradients added up over unequal micro-batches.

Each word learns to tell the words that stand near it from words drawn at random.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import minigrad as mg
from minigrad import datasets, nn
from minigrad.errors import ArgumentError

STEPS, MICRO_BATCHES = 500, (192, 120, 8)
WIDTH, WINDOW, DECOYS = 24, 3, 4
FEWEST_WORDS, MOST_ROWS = 20, 20_000


class Corpus:
    def __init__(self, text: str, source: str) -> None:
        self.source = source
        self.ids, self.vocabulary = datasets.encode(datasets.words(text), MOST_ROWS)
        if len(self.ids) < FEWEST_WORDS or len(self.vocabulary) < 2:
            raise ArgumentError(
                f"{source} is too short to learn from: it has {len(self.ids)} words, "
                f"{len(self.vocabulary)} of them different. Give a text of {FEWEST_WORDS} or more."
            )
        # Thin out the commonest words, which stand next to everything and so say little.
        self._rng = np.random.default_rng(0)
        share = np.bincount(self.ids)[self.ids] / len(self.ids)
        kept = self.ids[self._rng.random(len(self.ids)) < np.sqrt(1e-3 / share)]
        self._kept = kept if len(kept) >= FEWEST_WORDS else self.ids

    def batch(self, size: int) -> tuple[Any, Any]:
        """Some words, and for each a row of candidates of which the first really stood near it."""
        rng, ids = self._rng, self._kept
        places = rng.integers(WINDOW, len(ids) - WINDOW, size)
        near = places + rng.integers(1, WINDOW + 1, size) * rng.choice([-1, 1], size)
        return ids[places], np.column_stack([ids[near], rng.choice(ids, (size, DECOYS))])


class SkipGram(nn.Module):
    def __init__(self, rows: int) -> None:
        self.words, self.neighbours = nn.Embedding(rows, WIDTH), nn.Embedding(rows, WIDTH)
        for table in self.parameters():
            table.data *= 0.1

    def forward(self, words: Any, candidates: Any) -> mg.Tensor:
        scores = (self.neighbours(candidates) @ self.words(words)[:, :, None])[:, :, 0]
        return nn.functional.cross_entropy(scores, np.zeros(len(words), int))

    def gradients(self, words: Any, candidates: Any) -> tuple[float, list[Any]]:
        with mg.GradientTape() as tape:
            loss = self(words, candidates)
        return loss.item(), tape.gradient(loss, self.trainable_variables)

    def in_micro_batches(self, words: Any, candidates: Any) -> tuple[float, list[Any]]:
        accumulator, total = mg.GradientAccumulator(), 0.0
        for part in np.split(np.arange(len(words)), np.cumsum(MICRO_BATCHES[:-1])):
            loss, grads = self.gradients(words[part], candidates[part])
            accumulator.add(grads, weight=len(part))
            total += loss * len(part)
        return total / len(words), accumulator.result()

    def nearest(self, word: int, among: int = 500, count: int = 4) -> list[int]:
        vectors = self.words.weight.numpy()[: max(among, word + 1)]
        similarity = vectors @ vectors[word] / np.linalg.norm(vectors, axis=1)
        return [int(other) for other in np.argsort(-similarity) if other != word][:count]


def train(corpus: Corpus, tick: Callable[[], object]) -> tuple[str, list[float]]:
    """A report on the training, and the loss at each step."""
    mg.manual_seed(0)
    vocabulary = corpus.vocabulary
    model, optimizer = SkipGram(len(vocabulary)), mg.optim.Adam(learning_rate=0.02, lazy=True)
    losses = []
    for _ in range(STEPS):
        loss, grads = model.in_micro_batches(*corpus.batch(sum(MICRO_BATCHES)))
        optimizer.apply_gradients(zip(grads, model.trainable_variables))
        losses.append(loss)
        tick()

    batch = corpus.batch(sum(MICRO_BATCHES))
    (_, combined), (_, full) = model.in_micro_batches(*batch), model.gradients(*batch)
    difference = max(abs(ours - theirs).max().item() for ours, theirs in zip(combined, full))
    word = vocabulary.index("integer") if "integer" in vocabulary else len(vocabulary[:500]) // 10
    similar = ", ".join(vocabulary[other] for other in model.nearest(word))
    sizes, touched = " + ".join(map(str, MICRO_BATCHES)), len(combined[0].coalesce().indices)
    report = (
        f"Word embeddings from {corpus.source}: {len(corpus.ids):,} words\n"
        f"   Each step adds the sparse gradients of micro-batches of {sizes} words.\n"
        f"   Rows touched in one step: {touched:,} of {len(vocabulary):,}.\n"
        f"   Largest difference from the full batch: {difference:.0e}.\n"
        f"   The loss went from {losses[0]:.2f} to {np.mean(losses[-20:]):.2f}. "
        f'Nearest to "{vocabulary[word]}": {similar}.'
    )
    return report, losses
