"""Hooks: the user's functions, which see a gradient on its way and may replace it."""

from collections.abc import Callable
from typing import Any

from minigrad.core.passes import as_gradient
from minigrad.core.tensor import Tensor, make
from minigrad.engine.values import owned
from minigrad.errors import recording as mistakes
from minigrad.errors.values import bad_value
from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Array


class Hooks(dict[object, Callable[[Any], Any]]):
    """One node's hooks, in order. The reverse loop calls this on that node's whole gradient."""

    def __init__(self, tensor: Tensor) -> None:
        self._like = make(tensor._dense, None)  # not the tensor itself, which would be a cycle
        self._is_leaf = tensor._record is None

    def __call__(self, total: Array) -> Array:
        parts = total.parts if isinstance(total, Scattered) else [total]
        differentiable = any([isinstance(part, Tensor) for part in parts])
        gradient = as_gradient(total, self._like)
        for hook in list(self.values()):
            new: Any = hook(gradient)
            if new is not None:
                new = new if hasattr(new, "_node") else make(self._like._dense, owned(new))
                if new.shape != gradient.shape:
                    raise mistakes.gradient_shape("A hook returned", new.shape, gradient.shape)
                gradient = new if new.dtype == gradient.dtype else new.astype(gradient.dtype)
        if gradient.is_sparse and (differentiable or self._is_leaf):
            return gradient
        value = gradient._value
        return make(gradient._plain, value, gradient._node) if differentiable else value


class HookHandle:
    """What `register_hook` returns. Call `remove()` to take the hook off again."""

    def __init__(self, hooks: dict[object, Any], hook: Callable[..., Any]) -> None:
        if not callable(hook):
            raise bad_value("A hook", hook, "a function")
        self._hooks, self._key = hooks, object()
        hooks[self._key] = hook

    def remove(self) -> None:
        self._hooks.pop(self._key, None)
