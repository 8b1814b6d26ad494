"""Attention: each query takes a mean of the values, weighted by how well their keys match it."""

from typing import Any

import numpy as np

from minigrad import functions
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors.values import bad_value
from minigrad.nn.arguments import floats
from minigrad.nn.calls import one_box
from minigrad.nn.functional.basic import dropout
from minigrad.ops.dispatch import real_array
from minigrad.ops.op import derived


def _blind(scores: Any) -> Any:
    return (scores == -np.inf).all(-1, keepdims=True)


def _any_blind(scores: Any) -> bool:
    return bool(_blind(scores).any())


def attention_weights(query: Tensor, key: Tensor, scale: float | None, *masks: Any) -> Tensor:
    """How much each query attends to each key. A mask is added, or shuts a key out where True."""
    scores = query * (query.shape[-1] ** -0.5 if scale is None else scale) @ key.mT
    for mask in map(real_array, masks):
        if mask.dtype.kind not in "bf":
            raise bad_value("An attention mask's dtype", mask.dtype.name, "bool or float")
        if mask.dtype.kind == "b":
            scores = functions.where(mask, -np.inf, scores)
        else:
            scores = scores + mask.astype(scores.dtype, copy=False)
    if masks and derived(_any_blind, scores):
        # A query with every key shut out attends to nothing, where softmax would give NaN.
        blind = wrap(derived(_blind, scores))
        return functions.where(blind, 0, functions.softmax(functions.where(blind, 0, scores)))
    return functions.softmax(scores)


@one_box
def scaled_dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """`softmax(query @ key.mT * scale) @ value`, where `scale` is 1/√(a query's length).

    Args:
        query: Of shape (..., queries, length).
        key: Of shape (..., keys, length).
        value: Of shape (..., keys, any length).
        attn_mask: True where a query may see a key, or floats to add to the scores.
        dropout_p: Dropout on the weights. It is applied whatever the model's mode.
        is_causal: Query i sees only the keys up to i.
        scale: To use in place of the usual one.
    """
    query, key = floats(query), floats(key)
    masks = [~np.tri(query.shape[-2], key.shape[-2], dtype=bool)] if is_causal else []
    if attn_mask is not None:
        masks.append(~real_array(attn_mask) if real_array(attn_mask).dtype == bool else attn_mask)
    return functions.matmul(
        dropout(attention_weights(query, key, scale, *masks), dropout_p, True), value
    )
