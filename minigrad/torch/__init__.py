"""PyTorch's names, with PyTorch's answers: `import minigrad.torch as torch`.

A name that is not here raises an error that says what to write. `docs/frameworks.md` lists what is
covered, and the few deliberate differences.

>>> import minigrad.torch as torch
>>> torch.tensor([[1.0, 5.0], [7.0, 2.0]]).max(1).indices
tensor([1, 0])

`tensors.py` has the class. The tables in `arithmetic.py`, `reducing.py`, `shaping.py` and
`making.py` have its methods and the functions, which `names.py` puts in their places.
"""

import math
from typing import Any

import numpy as np

from minigrad.core.scope import scope
from minigrad.engine.modes import enable_grad, no_grad
from minigrad.ops import linalg as _linalg
from minigrad.ops import norms
from minigrad.torch import autograd, data, dtypes, files, making, nn, optim, printing, tensors
from minigrad.torch.names import FUNCTIONS, advised, publish, submodule

__version__ = "2.13.0+minigrad"


def compile(model: Any = None, **options: Any) -> Any:
    """The model or function as it is. `mg.compile` is what makes one faster here."""
    return compile if model is None else model


def _norm(A: Any, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Any:
    return norms.norm(A, ord, dim, keepdim)


_ABSENT = {"is_available": lambda: False, "device_count": lambda: 0}
_SEEDS = dict.fromkeys(["manual_seed", "manual_seed_all"], lambda seed: None)
_mps = submodule("torch.backends.mps", is_available=lambda: False)
_MODULES = [
    submodule("torch.linalg", _linalg.det, _linalg.inv, _linalg.solve, _norm),
    submodule("torch.utils", submodule("torch.utils.data", *data.PUBLIC)),
    submodule("torch.cuda", **_ABSENT, **_SEEDS),
    submodule("torch.accelerator", **_ABSENT),
    submodule("torch.backends", _mps, submodule("torch.backends.cudnn")),
]
_CLASSES = tensors.Tensor, tensors.Size, np.dtype, advised(making.Generator), advised(dtypes.device)
_MODES = no_grad, enable_grad, autograd.set_grad_enabled, compile
_OTHERS = files.save, files.load, printing.set_printoptions
_NAMES: Any = FUNCTIONS | dtypes.FUNCTIONS | making.TYPES | dtypes.DTYPES
_NAMES |= {"is_grad_enabled": lambda: scope.get()[0], "inference_mode": no_grad}
_NAMES |= {name: getattr(math, name) for name in ("e", "inf", "nan", "pi")}
publish(globals(), autograd, nn, optim, *_MODULES, *_CLASSES, *_MODES, *_OTHERS, **_NAMES)
