"""Layers and losses as plain functions, with PyTorch's names and argument order."""

from minigrad.functions import log_softmax, relu, sigmoid, softmax, softplus, tanh
from minigrad.nn.functional.attention import scaled_dot_product_attention
from minigrad.nn.functional.basic import (
    dropout,
    embedding,
    flatten,
    gelu,
    leaky_relu,
    linear,
    one_hot,
    silu,
)
from minigrad.nn.functional.images import avg_pool2d, conv1d, conv2d, max_pool2d
from minigrad.nn.functional.losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cross_entropy,
    huber_loss,
    l1_loss,
    mse_loss,
    nll_loss,
    smooth_l1_loss,
)
from minigrad.nn.functional.normalization import batch_norm, layer_norm

__all__ = [
    "avg_pool2d", "batch_norm", "binary_cross_entropy", "binary_cross_entropy_with_logits",
    "conv1d", "conv2d", "cross_entropy", "dropout", "embedding", "flatten", "gelu", "huber_loss",
    "l1_loss", "layer_norm", "leaky_relu", "linear", "log_softmax", "max_pool2d", "mse_loss",
    "nll_loss", "one_hot", "relu", "scaled_dot_product_attention", "sigmoid", "silu",
    "smooth_l1_loss", "softmax", "softplus", "tanh",
]  # fmt: skip
