"""`torch.nn.Module`, its parameters and buffers, and the modules that hold others."""

from collections import OrderedDict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Self

from minigrad import nn
from minigrad.engine.variable import Variable
from minigrad.errors import frames
from minigrad.errors import pytorch as mistakes
from minigrad.errors.lacking import Lacking
from minigrad.torch.making import dtype_among
from minigrad.torch.names import advised
from minigrad.torch.sharing import adopt, passing_on
from minigrad.torch.tensors import Tensor


class Parameter(Tensor, nn.Parameter):
    def __init__(self, data: Any, requires_grad: bool = True) -> None:
        if not isinstance(data, Tensor):
            raise mistakes.not_a_tensor("nn.Parameter", data)
        nn.Parameter.__init__(self, data, requires_grad)
        adopt(self, data)

    def __getstate__(self) -> dict[str, Any]:
        """As in PyTorch, a copy has no `.grad`."""
        return super().__getstate__() | {"grad": None}

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


class Buffer(Tensor, Variable):
    persistent = True

    def __init__(self, data: Any, *, persistent: bool = True) -> None:
        Variable.__init__(self, data, trainable=False)
        self.persistent = persistent
        adopt(self, data)


class Keys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        return str(self._asdict()) if any(self) else "<All keys matched successfully>"


@advised
class Module(nn.Module):
    """As in PyTorch, only parameters, buffers and modules are found, and never in a plain list."""

    # Keras's names are free to be attributes like any other.
    trainable = trainable_variables = trainable_weights = Lacking()

    def _mode_of_call(self, args: Any, kwargs: Any) -> None:
        """`training=` is an argument like any other."""

    def __setattr__(self, name: str, new: Any) -> None:
        if name == "requires_grad":
            frames.warn(mistakes.freezes_nothing())
            vars(self)[name] = new
        else:
            super().__setattr__(name, new)

    def _members(self) -> Any:
        found = [(k, x) for k, x in super()._members() if isinstance(x, nn.Module | Variable)]
        return sorted(found, key=lambda m: (isinstance(m[1], nn.Module), type(m[1]) is Buffer))

    def named_buffers(self) -> Iterator[tuple[str, Any]]:
        return ((name, x) for name, x in self._walk() if type(x) is Buffer)

    def buffers(self) -> Iterator[Any]:
        return (x for _, x in self.named_buffers())

    def named_children(self) -> Iterator[tuple[str, Any]]:
        return ((str(name), x) for name, x in self._members() if isinstance(x, nn.Module))

    def add_module(self, name: str, module: Any) -> None:
        setattr(self, name, module)

    register_parameter = add_module

    def register_buffer(self, name: str, tensor: Any, persistent: bool = True) -> None:
        persistent = persistent and getattr(vars(self).get(name), "persistent", True)
        super().register_buffer(name, tensor)
        if (buffer := vars(self)[name]) is not None:
            buffer.__class__, buffer.persistent = Buffer, persistent
            adopt(buffer, tensor)

    def to(self, *targets: Any, **named: Any) -> Self:
        if (dtype := dtype_among(*targets, **named)) is not None:
            passing_on([*self.parameters(), *self.buffers()], partial(super().to, dtype))
        return self

    def _stored(self, persistent: bool) -> dict[str, Any]:
        tensors = [(name, x) for name, x in self._walk(repeats=True) if isinstance(x, Tensor)]
        return {name: x for name, x in tensors if getattr(x, "persistent", True) == persistent}

    def state_dict(self) -> Any:
        return OrderedDict({name: x.data for name, x in self._stored(True).items()})

    def load_state_dict(self, state_dict: Any, strict: bool = True) -> Any:
        own, unsaved = self._stored(True), self._stored(False)
        given = {**unsaved, **state_dict} if unsaved else state_dict
        passing_on(own.values(), partial(super().load_state_dict, given, strict))
        return Keys([k for k in own if k not in given], [k for k in state_dict if k not in own])


@advised
class ModuleList(Module, nn.ModuleList):
    def __init__(self, modules: Any = None) -> None:
        nn.ModuleList.__init__(self, modules or ())

    def __getitem__(self, index: Any) -> Any:
        return ModuleList(self.layers[index]) if isinstance(index, slice) else self.layers[index]


class ModuleDict(Module, nn.ModuleDict):
    __init__, __getattr__ = nn.ModuleDict.__init__, nn.ModuleDict.__getattr__


@advised
class Sequential(Module, nn.Sequential):
    def __init__(self, *args: Any) -> None:
        named = len(args) == 1 and isinstance(args[0], dict)
        nn.ModuleList.__init__(self, () if named else args)
        for name, layer in args[0].items() if named else ():
            setattr(self, name, layer)

    def __setattr__(self, name: str, new: Any) -> None:
        """A layer that is given a name takes its turn, or the place of the one that had it."""
        if isinstance(new, nn.Module):
            at = self.layers.index(vars(self)[name]) if name in vars(self) else len(self)
            self.layers[at : at + 1] = [new]
        super().__setattr__(name, new)

    def _members(self) -> Any:
        names = {id(x): name for name, x in vars(self).items()}
        return list({names.get(id(x), name): x for name, x in super()._members()}.items())

    def __getitem__(self, index: Any) -> Any:
        return Sequential(*self.layers[index]) if isinstance(index, slice) else self.layers[index]
