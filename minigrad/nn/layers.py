"""The basic layers. They start from PyTorch's distributions, and use its names and shapes."""

import math
from typing import Any

import numpy as np

from minigrad.engine.creation import generator
from minigrad.engine.tensor import Tensor
from minigrad.guards import layers
from minigrad.nn import functional
from minigrad.nn.arguments import check_sizes, fraction
from minigrad.nn.module import Module, Parameter
from minigrad.ops.indexing import checked_ids


def uniform(shape: tuple[int, ...], fan_in: int, dtype: Any) -> Parameter:
    """Starting weights small enough that a sum of `fan_in` inputs keeps their scale."""
    bound = 1 / math.sqrt(fan_in)
    return Parameter(generator().uniform(-bound, bound, shape), dtype=dtype)


class Linear(Module):
    """`x @ weight.T + bias`, with `weight` of shape (out_features, in_features).

    >>> import minigrad as mg
    >>> mg.nn.Linear(3, 2)(mg.ones(5, 3)).shape
    (5, 2)
    """

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, *, dtype: Any = None
    ) -> None:
        check_sizes(in_features=in_features, out_features=out_features)
        self.in_features, self.out_features = in_features, out_features
        self.weight = uniform((out_features, in_features), in_features, dtype)
        self.bias = uniform((out_features,), in_features, dtype) if bias else None

    def forward(self, x: Any) -> Tensor:
        return functional.linear(x, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{self.in_features}, {self.out_features}"


class Embedding(Module):
    """A table with one row for each id. Its gradient is sparse, an `IndexedSlices`.

    >>> import minigrad as mg
    >>> mg.nn.Embedding(1000, 8)([[4, 7], [4, 9]]).shape
    (2, 2, 8)

    Args:
        num_embeddings: The number of rows.
        embedding_dim: The length of each.
        padding_idx: A row that starts at zero and gets no gradient.
        sparse: Accepted as in PyTorch. The gradient is sparse either way.
        dtype: float64 unless given.
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        sparse: bool = True,
        dtype: Any = None,
    ) -> None:
        check_sizes(num_embeddings=num_embeddings, embedding_dim=embedding_dim)
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = padding_idx
        drawn_as = np.float32 if np.dtype(dtype) == np.float32 else np.float64
        table = generator().standard_normal((num_embeddings, embedding_dim), drawn_as)
        self.weight = Parameter(table, dtype=dtype)
        if padding_idx is not None:
            self.weight.data[checked_ids(padding_idx, num_embeddings, "padding_idx")] = 0

    def forward(self, ids: Any) -> Tensor:
        return functional.embedding(ids, self.weight, self.padding_idx)

    def extra_repr(self) -> str:
        return f"{self.num_embeddings}, {self.embedding_dim}"


class Flatten(Module):
    """Join the axes from `start_dim` to `end_dim` into one. By default the batch axis is kept."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, x: Any) -> Tensor:
        return functional.flatten(x, self.start_dim, self.end_dim)


class Dropout(Module):
    """While training, zero each element with probability `p`. See `functional.dropout`."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        self.p = fraction("p", p)

    def forward(self, x: Any) -> Tensor:
        if training := self.training:
            layers.check_dropout(self)
        return functional.dropout(x, self.p, training)

    def extra_repr(self) -> str:
        return f"p={self.p}"
