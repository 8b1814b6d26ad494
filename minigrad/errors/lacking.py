"""What to write in place of the well-known names that minigrad does not have."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Signature, getfullargspec
from typing import Any, NoReturn

import numpy as np

from minigrad.errors import LackingError, UnsupportedError
from minigrad.errors.wording import table

_ADVICE = table("advice")["minigrad"]
_IN_PYTORCH = """from_numpy as_tensor cuda device save load data utils set_grad_enabled grad_fn
    inference_mode expand uniform_ normal_ Generator multinomial topk FloatTensor LongTensor Size"""

_OPTIONS = table("advice")["options"]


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
