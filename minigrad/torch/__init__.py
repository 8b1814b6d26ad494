"""PyTorch's names, with PyTorch's answers: `import minigrad.torch as torch`.

A name that is not here raises an error that says what to write. `docs/frameworks.md` lists what is
covered, and the few deliberate differences.

>>> import minigrad.torch as torch
>>> torch.tensor([[1.0, 5.0], [7.0, 2.0]]).max(1).indices
tensor([1, 0])

`tensors.py` has the class. The tables in `arithmetic.py`, `reducing.py`, `shaping.py` and
`making.py` have its methods and the functions, which `names.py` puts in their places.
"""

from math import e, inf, nan, pi
from typing import Any

from numpy import dtype

from minigrad.core.scope import scope
from minigrad.engine.modes import enable_grad, no_grad
from minigrad.ops import linalg as _linalg
from minigrad.ops import norms
from minigrad.torch import autograd, data, making, names, nn, optim
from minigrad.torch.autograd import set_grad_enabled
from minigrad.torch.dtypes import DTYPES, check_device, device, get_default_dtype, set_default_dtype
from minigrad.torch.files import load, save
from minigrad.torch.making import Generator
from minigrad.torch.names import public, submodule
from minigrad.torch.printing import set_printoptions
from minigrad.torch.tensors import Size, Tensor

__version__, inference_mode = "2.13.0+minigrad", no_grad


def compile(model: Any = None, **options: Any) -> Any:
    """The model or function as it is. `mg.compile` is what makes one faster here."""
    return compile if model is None else model


_LINALG = {name: getattr(_linalg, name) for name in ("inv", "det", "solve")}
_LINALG["norm"] = lambda A, ord=None, dim=None, keepdim=False: norms.norm(A, ord, dim, keepdim)
_ABSENT = {"is_available": lambda: False, "device_count": lambda: 0}
_SEEDS = dict.fromkeys(["manual_seed", "manual_seed_all"], lambda seed: None)
_DATA = {name: getattr(data, name) for name in data.__all__}
linalg = submodule("torch.linalg", **public("torch.linalg", _LINALG))
utils = submodule("torch.utils", data=submodule("torch.utils.data", **_DATA))
cuda = submodule("torch.cuda", **_ABSENT, **_SEEDS)
accelerator = submodule("torch.accelerator", **_ABSENT)
_mps = submodule("torch.backends.mps", is_available=lambda: False)
backends = submodule("torch.backends", mps=_mps, cudnn=submodule("torch.backends.cudnn"))

_TABLES = names.FUNCTIONS | making.TYPES | DTYPES | {"is_grad_enabled": lambda: scope.get()[0]}
_TABLES |= {"set_default_device": check_device, "set_num_threads": lambda count: None}
globals().update(_TABLES)
__all__ = [
    "Generator", "Size", "Tensor", "accelerator", "autograd", "backends", "compile", "cuda",
    "device", "dtype", "e", "enable_grad", "get_default_dtype", "inf", "inference_mode", "linalg",
    "load", "nan", "nn", "no_grad", "optim", "pi", "save", "set_default_dtype", "set_grad_enabled",
    "set_printoptions", "utils",
]  # fmt: skip
__all__ += list(_TABLES)
__getattr__ = names.lacking("torch")
