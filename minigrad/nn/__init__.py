"""Layers, models and losses, with PyTorch's names. One model serves both training styles."""

from minigrad.errors.lacking import lacking
from minigrad.nn import activations, functional, init, losses, utils
from minigrad.nn.activations import *  # noqa: F403
from minigrad.nn.attention import MultiheadAttention
from minigrad.nn.containers import ModuleDict, ModuleList, Sequential
from minigrad.nn.functional import log_softmax, relu, sigmoid, softmax, tanh  # as in tf.nn
from minigrad.nn.images import AvgPool2d, Conv1d, Conv2d, MaxPool2d
from minigrad.nn.layers import Dropout, Embedding, Flatten, Linear
from minigrad.nn.losses import *  # noqa: F403
from minigrad.nn.module import Module, Parameter
from minigrad.nn.normalization import BatchNorm1d, BatchNorm2d, LayerNorm
from minigrad.nn.recurrent import GRU, LSTM, RNN, GRUCell, LSTMCell, RNNCell
from minigrad.nn.tensorflow_names import embedding_lookup

__all__ = [
    "GRU", "LSTM", "RNN", "AvgPool2d", "BatchNorm1d", "BatchNorm2d", "Conv1d", "Conv2d", "Dropout",
    "Embedding", "Flatten", "GRUCell", "LSTMCell", "LayerNorm", "Linear", "MaxPool2d", "Module",
    "ModuleDict", "ModuleList", "MultiheadAttention", "Parameter", "RNNCell", "Sequential",
    "embedding_lookup", "functional", "init", "log_softmax", "relu", "sigmoid", "softmax", "tanh",
    "utils",
]  # fmt: skip
__all__ += activations.__all__
__all__ += losses.__all__


def __getattr__(name: str) -> object:
    raise lacking(__name__, name)
