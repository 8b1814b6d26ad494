"""What to write in place of the well-known names that minigrad does not have."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Signature, getfullargspec
from typing import Any, NoReturn

import numpy as np

from minigrad.errors import LackingError, UnsupportedError

_ADVICE = {
    "function jit script": "Leave it out, or for speed use mg.compile(function).",
    "compile": "A model needs no compile(). For speed, use mg.compile(function).",
    "cuda device mps": "minigrad runs on the CPU alone. Leave out whatever chooses a device.",
    "keras math optimizers random shape metrics UnconnectedGradients": (
        "That name is TensorFlow's. To have it, write `import minigrad.tensorflow as tf`."
    ),
    "from_numpy as_tensor": "Write mg.tensor(array), which copies it.",
    "layers activations Input": (
        "Layers have PyTorch's names, and are told their input size: for Dense(8, 'relu') on 4 "
        "features, write mg.nn.Linear(4, 8), mg.nn.ReLU()."
    ),
    "fit": "Write the loop yourself: a GradientTape block, tape.gradient, then apply_gradients.",
    "save load": (
        "Write np.savez(file, **model.state_dict()), and model.load_state_dict(np.load(file))."
    ),
    "data utils": "Slice batches out of NumPy arrays: x[start : start + batch_size].",
    "custom_gradient": "Give a function its own rule with mg.primitive.",
    "set_grad_enabled inference_mode": "Write `with mg.no_grad():` or `with mg.enable_grad():`.",
    "ParameterList ParameterDict": "A plain list or dict of parameters works as an attribute.",
    "grad_fn": "To see what made a tensor, print it, or call mg.draw(t).",
    "identity": "For tf.identity(t), write t.copy(). For the matrix, write mg.eye(n).",
    "require_grad required_grad": "It is spelt requires_grad.",
    "detach_": "Write t = t.detach().",
    "expand": "Write mg.broadcast_to(t, shape).",
    "uniform_ normal_": "It is a function here: mg.nn.init.uniform_(t) or mg.nn.init.normal_(t).",
}
_IN_PYTORCH = """from_numpy as_tensor cuda device save load data utils set_grad_enabled grad_fn
    inference_mode expand uniform_ normal_ Generator multinomial topk FloatTensor LongTensor Size"""

_OPTIONS = {
    "": "Leaving it out may change the result: write out what it does with other functions.",
    "unbiased": "Write ddof=1 for unbiased=True, and ddof=0 for False.",
    "p": "For PyTorch's norm(t, p, dim), write np.linalg.vector_norm(t, ord=p, axis=dim).",
    "descending": "Sort upwards, and reverse with np.flip(result, axis).",
    "max_norm": "Scale the table's rows after each step: "
    "w.data *= np.minimum(1, max_norm / w.data.norm(dim=1, keepdim=True)).",
    "size_average reduce": 'Write reduction="mean", "sum" or "none".',
    "activation": "Follow the layer with the activation, such as nn.ReLU().",
    "out": "Assign the result instead: out[...] = result.",
    "device name order casting subok": "Leave it out: it changes no number.",
}


def _look_up(advice: Mapping[str, str], name: str) -> str:
    """A key of `advice` lists names, and "" stands for all others."""
    found = (text for names, text in advice.items() if name in names.split())
    return next(found, advice.get("", ""))


def no_keyword(function: str, keyword: str) -> UnsupportedError:
    advice = _look_up(_OPTIONS, keyword)
    return UnsupportedError(f"minigrad has no rule for {function}(..., {keyword}=...).\n{advice}")


def advising(init: Callable[..., None]) -> Callable[..., None]:
    """A layer's `__init__`, refusing an option that it lacks with what to write instead."""
    spec = getfullargspec(init)

    @wraps(init)
    def checked(self: Any, *args: Any, **options: Any) -> None:
        if not spec.varkw and (unknown := options.keys() - {*spec.args, *spec.kwonlyargs}):
            raise no_keyword(type(self).__name__, min(unknown))
        init(self, *args, **options)

    return checked


def lacking(owner: str, name: str) -> LackingError:
    advice = _look_up(_ADVICE, name)
    if not advice and owner == "minigrad" and name in np.__all__ and not name.startswith("_"):
        advice = f"Write np.{name}: NumPy's functions work on tensors."
    if name in _IN_PYTORCH.split():
        advice = f"{advice}\nFor PyTorch's {name}, write `import minigrad.torch as torch`.".strip()
    return absent(owner, name, {"": advice})


def absent(owner: str, name: str, advice: Mapping[str, str]) -> LackingError:
    text = "" if name.startswith("_") else _look_up(advice, name)  # code often asks for those
    return LackingError(f"{owner} has no attribute {name!r}.\n{text}".strip())


def unknown_arguments(name: str, takes: Signature, problem: TypeError) -> UnsupportedError:
    bare = [each.replace(annotation=each.empty) for each in takes.parameters.values()]
    return UnsupportedError(
        f"{name}: {problem}.\nIn minigrad, write it with these arguments only: "
        f"{Signature([each for each in bare if each.name != 'self'])}."
    )


class Lacking:
    """An attribute that only gives its advice. A `__getattr__` would slow all the others down."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> NoReturn:
        raise lacking(owner.__name__, self._name)
