"""minigrad: an autodiff engine for learning, in both PyTorch's and TensorFlow's style.

>>> import minigrad as mg
>>> x = mg.tensor(3.0, requires_grad=True)
>>> (x * x).backward()
>>> x.grad
tensor(6.)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numpy import float32, float64, int32, int64

from minigrad import autograd, functions, losses, nn, optim
from minigrad.calculus import grad, hessian, jacobian, jvp, value_and_grad
from minigrad.custom import primitive
from minigrad.engine import creation as _creation
from minigrad.engine.creation import *  # noqa: F403
from minigrad.engine.modes import enable_grad, no_grad
from minigrad.engine.pickling import restore as restore
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor
from minigrad.engine.variable import Variable
from minigrad.errors import MinigradError, NaNGradientWarning, StaleGradientWarning
from minigrad.errors.lacking import lacking as _lacking
from minigrad.functions import *  # noqa: F403
from minigrad.gradcheck import gradcheck
from minigrad.nn import Module
from minigrad.nn.functional import flatten
from minigrad.nn.tensorflow_names import add_n, clip_by_global_norm, clip_by_value, one_hot
from minigrad.optim import GradientAccumulator

if TYPE_CHECKING:
    from minigrad import datasets as datasets
    from minigrad.compiler import compile as compile
    from minigrad.run.imports import redirect as redirect
    from minigrad.viz import draw, draw_paths, draw_rows, explain, history, replay

__version__ = "0.1.0"

__all__ = [
    "GradientAccumulator", "GradientTape", "IndexedSlices", "MinigradError", "Module",
    "NaNGradientWarning", "StaleGradientWarning", "Tensor", "Variable", "add_n", "autograd",
    "clip_by_global_norm", "clip_by_value", "draw", "draw_paths", "draw_rows", "enable_grad",
    "explain", "flatten", "float32", "float64", "grad", "gradcheck", "hessian", "history", "int32",
    "int64", "jacobian", "jvp", "losses", "nn", "no_grad", "one_hot", "optim", "primitive",
    "replay", "value_and_grad",
]  # fmt: skip
__all__ += _creation.__all__
__all__ += functions.__all__

# Left out of `__all__`, or `from minigrad import *` would replace Python's own.
float, double, long, pow = float32, float64, int64, functions.pow


def __getattr__(name: str) -> Any:
    """Pictures and data sets load on first use, so that importing stays quick."""
    if name in ("draw", "draw_paths", "draw_rows", "explain", "history", "replay"):
        return getattr(import_module("minigrad.viz"), name)
    if name == "redirect":
        return import_module("minigrad.run.imports").redirect
    if name in ("datasets", "viz"):
        return import_module(f"minigrad.{name}")
    if name == "compile":  # which is not in `__all__` either, as it would hide Python's own
        return import_module("minigrad.compiler").compile
    raise _lacking("minigrad", name)


def __dir__() -> list[str]:
    return sorted([*__all__, "compile", "datasets", "redirect"])
