"""Layers and losses as plain functions, with PyTorch's names and argument order."""

from minigrad.functions import log_softmax, relu, sigmoid, softmax, softplus, tanh
from minigrad.nn.functional import basic, losses
from minigrad.nn.functional.attention import scaled_dot_product_attention
from minigrad.nn.functional.basic import *  # noqa: F403
from minigrad.nn.functional.images import avg_pool2d, conv1d, conv2d, max_pool2d
from minigrad.nn.functional.losses import *  # noqa: F403
from minigrad.nn.functional.normalization import batch_norm, layer_norm

__all__ = [
    "avg_pool2d", "batch_norm", "conv1d", "conv2d", "layer_norm", "log_softmax", "max_pool2d",
    "relu", "scaled_dot_product_attention", "sigmoid", "softmax", "softplus", "tanh",
]  # fmt: skip
__all__ += basic.__all__
__all__ += losses.__all__
