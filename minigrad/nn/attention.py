"""Attention with several heads, with PyTorch's names and shapes."""

from typing import Any

import numpy as np

from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.nn import functional, init
from minigrad.nn.arguments import check_sizes, floats, fraction
from minigrad.nn.functional.attention import attention_weights
from minigrad.nn.layers import Linear
from minigrad.nn.module import Module, Parameter
from minigrad.ops.dispatch import real_array


class MultiheadAttention(Module):
    """Project queries, keys and values, attend in each head, and project the joined results.

    >>> import minigrad as mg
    >>> x = mg.ones(5, 20, 8)
    >>> out, weights = mg.nn.MultiheadAttention(8, num_heads=2, batch_first=True)(x, x, x)
    >>> out.shape, weights.shape
    ((5, 20, 8), (5, 20, 20))

    Inputs are (time, batch, embed_dim) unless `batch_first`. In this layer's masks, as in
    PyTorch's, True shuts a key out. `is_causal` is only a hint that `attn_mask` is causal.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        batch_first: bool = False,
        dtype: Any = None,
    ) -> None:
        check_sizes(embed_dim=embed_dim, num_heads=num_heads)
        if embed_dim % num_heads:
            raise bad_value("embed_dim", embed_dim, f"a multiple of num_heads, {num_heads}")
        self.embed_dim, self.num_heads, self.batch_first = embed_dim, num_heads, batch_first
        self.dropout = fraction("dropout", dropout)
        blank = np.zeros((3 * embed_dim, embed_dim), dtype)
        self.in_proj_weight = init.xavier_uniform_(Parameter(blank))
        self.in_proj_bias = Parameter(blank[:, 0]) if bias else None
        self.out_proj = Linear(embed_dim, embed_dim, bias, dtype=dtype)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def _heads(self, x: Tensor, part: int) -> Any:
        """The queries, keys or values, as (batch, heads, time, length)."""
        size, bias = self.embed_dim, self.in_proj_bias
        if x.ndim not in (2, 3) or x.shape[-1] != size:
            raise mistakes.layer_input("MultiheadAttention", x.shape, f"2 or 3 axes, ending {size}")
        rows = slice(part * size, (part + 1) * size)
        x = x if self.batch_first or x.ndim == 2 else x.swapaxes(0, 1)
        x = functional.linear(x, self.in_proj_weight[rows], None if bias is None else bias[rows])
        return x.reshape(*x.shape[:-1], self.num_heads, -1).swapaxes(-2, -3)

    def forward(
        self,
        query: Any,
        key: Any,
        value: Any,
        key_padding_mask: Any = None,
        need_weights: bool = True,
        attn_mask: Any = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        q, k, v = (self._heads(floats(x), part) for part, x in enumerate([query, key, value]))
        *batch, heads, queries, _ = q.shape
        masks, grid = [], (queries, keys := k.shape[-2])
        if attn_mask is not None:
            mask, stacked = real_array(attn_mask), (heads * (batch or [1])[0], *grid)
            if mask.shape not in (grid, stacked):
                raise mistakes.argument_shape("attn_mask", mask.shape, f"{grid} or {stacked}")
            masks.append(mask if mask.ndim == 2 else mask.reshape(*batch, heads, *grid))
        elif is_causal:
            raise bad_value("attn_mask", None, "given along with is_causal, which is only a hint")
        if key_padding_mask is not None:
            if (mask := real_array(key_padding_mask)).shape != (*batch, keys):
                raise mistakes.argument_shape("key_padding_mask", mask.shape, (*batch, keys))
            masks.append(mask[..., None, None, :])
        weights = attention_weights(q, k, None, *masks)
        weights = functional.dropout(weights, self.dropout, self.training)
        joined = (weights @ v).swapaxes(-2, -3).reshape(*batch, queries, self.embed_dim)
        out = self.out_proj(joined.swapaxes(0, 1) if batch and not self.batch_first else joined)
        if not need_weights:
            return out, None
        return out, weights.mean(-3) if average_attn_weights else weights
