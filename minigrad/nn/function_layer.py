"""Layers that only keep some settings, and hand them to a function at each call."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature, unwrap
from typing import Any

from minigrad.engine.tensor import Tensor
from minigrad.namespaces import check_arguments
from minigrad.nn.module import Module


class FunctionLayer(Module):
    """`class L(FunctionLayer, function=f)` takes the settings of `f`, and has each as an attribute.

    The settings are all of the function's parameters but `input` and `target`.
    """

    _function: Callable[..., Tensor]
    _names: list[str]
    __init__: Callable[..., None]

    def __init_subclass__(cls, function: Any = None, by_name: bool = False, **kwargs: Any) -> None:
        """With `by_name`, no setting can be given by position."""
        if function is not None:
            settings = [
                each.replace(kind=each.KEYWORD_ONLY) if by_name else each
                for each in signature(function).parameters.values()
                if each.name not in ("input", "target")
            ]
            takes = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *settings])

            def __init__(self: FunctionLayer, *args: Any, **named: Any) -> None:
                check_arguments(f"nn.{cls.__name__}", __init__, (self, *args), named)
                given = takes.bind(self, *args, **named)
                given.apply_defaults()
                for name in self._names:
                    self._keep(name, given.arguments[name])

            __init__.__signature__, cls.__init__ = takes, __init__  # type: ignore[attr-defined, misc]
            # Without `one_box` around it, since the layer is the box.
            cls._function, cls._names = (
                staticmethod(unwrap(function)),
                [each.name for each in settings],
            )
        super().__init_subclass__(**kwargs)

    def _keep(self, name: str, given: Any) -> None:
        setattr(self, name, given)

    def _run(self, *inputs: Any) -> Tensor:
        return self._function(*inputs, **{name: getattr(self, name) for name in self._names})
