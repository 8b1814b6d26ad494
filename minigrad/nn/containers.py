"""Modules that hold other modules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from typing import Any, Self

from minigrad.core.tensor import now
from minigrad.errors import training as mistakes
from minigrad.nn.calls import noted
from minigrad.nn.module import Module

Layer = Callable[..., Any]
_USUAL_CALL = Module.__call__


def _checked(layer: Any) -> Any:
    if isinstance(layer, type) or not callable(layer):
        raise mistakes.not_a_layer(layer)
    return layer


class ModuleList(Module):
    """A list of layers, named by their positions. A plain list works as an attribute too."""

    def __init__(self, layers: Iterable[Layer] = ()) -> None:
        self.layers: list[Layer] = []
        self.extend(layers)

    def extend(self, layers: Iterable[Layer]) -> Self:
        """Add some layers at the end."""
        self.layers += [_checked(layer) for layer in layers]
        return self

    def append(self, layer: Layer) -> Self:
        """Add a layer at the end. `add` is the same."""
        return self.extend([layer])

    add, __iadd__ = append, extend

    def _members(self) -> Iterator[tuple[Any, Any]]:
        yield from enumerate(self.layers)
        yield from (member for member in vars(self).items() if member[0] != "layers")

    def __getitem__(self, index: Any) -> Any:
        picked = self.layers[index]
        return Sequential(picked) if isinstance(index, slice) else picked

    def __setitem__(self, index: int, layer: Layer) -> None:
        self.layers[index] = _checked(layer)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.layers)

    def __len__(self) -> int:
        return len(self.layers)


class Sequential(ModuleList):
    """Layers applied one after another, given one by one or as a list.

    >>> from minigrad import nn
    >>> model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
    >>> list(model.state_dict())
    ['0.weight', '0.bias', '2.weight', '2.bias']
    """

    def __init__(self, *layers: Any) -> None:
        listed = len(layers) == 1 and isinstance(layers[0], list | tuple)
        super().__init__(layers[0] if listed else layers)

    def forward(self, x: Any) -> Any:
        layers: list[Any] = self.layers
        for layer in layers:
            # Where calling the layer would only call its forward, go straight there.
            usual = type(layer).__call__ is _USUAL_CALL and not layer._unusual
            x = noted(layer, now(), layer.forward(x)) if usual and layer._ours else layer(x)
        return x


class ModuleDict(Module, MutableMapping[str, Any]):
    """Layers by name, read as items or as attributes. A plain dict works as an attribute too."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # a module is itself, whatever it holds

    def __init__(self, layers: Mapping[str, Layer] | Iterable[tuple[str, Layer]] = ()) -> None:
        self._layers: dict[str, Layer] = {}
        self.update(layers)

    def _members(self) -> Iterator[tuple[str, Any]]:
        yield from self._layers.items()
        yield from (member for member in vars(self).items() if member[0] != "_layers")

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_layers", ()):
            raise AttributeError(f"{type(self).__name__} has no layer or attribute {name!r}")
        return self._layers[name]

    def __setattr__(self, name: str, new: Any) -> None:
        if isinstance(new, Module):
            self[name] = new
        else:
            super().__setattr__(name, new)

    def __getitem__(self, name: str) -> Any:
        return self._layers[name]

    def __setitem__(self, name: str, layer: Layer) -> None:
        self._layers[name] = _checked(layer)

    def __delitem__(self, name: str) -> None:
        del self._layers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)
