"""Names that learners bring from PyTorch, such as `mg.arange`.

They add no ideas: each is a few lines over the rest of minigrad. They load on first use.
"""

from numpy import float32 as float
from numpy import float64 as double
from numpy import int64 as long

from minigrad.engine.creation import convert_to_tensor as as_tensor
from minigrad.functions import clip as clamp
from minigrad.functions import power as pow
from minigrad.nn.functional import flatten
from minigrad.spellings.comparing import allclose, equal
from minigrad.spellings.pytorch import arange, eye, from_numpy, randint, randn_like, randperm

__all__ = [
    "allclose", "arange", "as_tensor", "clamp", "double", "equal", "eye", "flatten", "float",
    "from_numpy", "long", "pow", "randint", "randn_like", "randperm",
]  # fmt: skip
