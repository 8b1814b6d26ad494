"""`tf.Module`: an object that finds the variables among its attributes."""

import re
from typing import Any

import minigrad as mg
from minigrad.engine import nested
from minigrad.errors.tensorflow import refused
from minigrad.tensorflow.names import redefine


def default_name(thing: Any) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", type(thing).__name__).lower()


class Holder(mg.nn.Module):
    """What a `tf.Module` and a Keras layer share."""

    __setattr__: Any = object.__setattr__  # any attribute may be replaced
    _is_keras = False

    def __init__(self, name: Any = None) -> None:
        self.name = name or default_name(self)

    def __getattr__(self, name: str) -> Any: ...  # `redefine` writes it

    def __repr__(self) -> str:
        return f"<{type(self).__name__} name={self.name}>"

    def _held(self) -> list[Any]:
        """The variables and holders among its attributes."""
        found = nested.leaves(vars(self) if self._is_keras else sorted(vars(self).items()))
        return [x for x in found if isinstance(x, Holder | mg.Variable)]

    def _variables(self, seen: set[Any]) -> list[Any]:
        """Its own, and then those of each holder in it."""
        found, held = [], sorted(self._held(), key=self._order)
        for x in held:
            if getattr(x, "_is_keras", False) != self._is_keras:
                if x.trainable if isinstance(x, mg.Variable) else x.trainable_variables:
                    raise refused("untracked")
            elif x not in seen:
                seen.add(x)
                found += x._variables(seen) if isinstance(x, Holder) else [x]
        return found

    def _order(self, x: Any) -> Any:
        return isinstance(x, Holder)


redefine(Holder, "forward", {"": ""})  # which `mg.nn.Module` reads from each subclass


class Module(Holder):
    """Subclass it, store variables and other modules as attributes, and write `__call__`."""

    variables = property(lambda self: tuple(self._variables({self})))
    trainable_variables = property(lambda self: tuple(v for v in self.variables if v.trainable))
