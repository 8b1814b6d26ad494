"""Names that learners bring from PyTorch and TensorFlow, such as `mg.arange` and `mg.add_n`.

They add no ideas: each is a few lines over the rest of minigrad. They load on first use.
"""

from numpy import float32 as float
from numpy import float64 as double
from numpy import int64 as long

from minigrad import keras
from minigrad import optim as optimizers
from minigrad.engine.creation import convert_to_tensor as as_tensor
from minigrad.functions import clip as clamp
from minigrad.functions import power as pow
from minigrad.nn import Module
from minigrad.nn.functional import flatten
from minigrad.spellings import random
from minigrad.spellings.comparing import allclose, equal
from minigrad.spellings.pytorch import arange, eye, from_numpy, randint, randn_like, randperm
from minigrad.spellings.tensorflow import add_n, clip_by_global_norm, clip_by_value, one_hot, shape

__all__ = [
    "Module", "add_n", "allclose", "arange", "as_tensor", "clamp", "clip_by_global_norm",
    "clip_by_value", "double", "equal", "eye", "flatten", "float", "from_numpy", "keras", "long",
    "one_hot", "optimizers", "pow", "randint", "randn_like", "random", "randperm", "shape",
]  # fmt: skip
