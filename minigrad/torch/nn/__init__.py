"""`torch.nn`: minigrad's layers, in float32, with parameters that have PyTorch's methods."""

from inspect import signature
from typing import Any

from minigrad import nn
from minigrad.engine.nested import leaves, reusable
from minigrad.engine.variable import Variable
from minigrad.namespaces import check_arguments
from minigrad.torch.dtypes import check_device, get_default_dtype
from minigrad.torch.names import publish, submodule
from minigrad.torch.nn import functional as F
from minigrad.torch.nn.module import Buffer, Module, ModuleDict, ModuleList, Parameter, Sequential
from minigrad.torch.sharing import written
from minigrad.torch.tensors import Table


def _layer(base: Any) -> Any:
    name, takes = base.__name__, signature(base.__init__).parameters

    def __init__(self: Any, *args: Any, device: Any = None, **named: Any) -> None:
        check_device(device)
        if named.get("dtype") is None and ("dtype" in takes or name == "RNN"):
            named["dtype"] = get_default_dtype()
        check_arguments(f"nn.{name}", base.__init__, (self, *args), named)
        base.__init__(self, *args, **named)
        given = dict(zip(takes, (self, *args))) | named
        vars(self).update({k: given.get(k) for k in ("inplace", "sparse", "dim") if k in takes})
        for _, made in nn.members.collect(self):
            made.__class__ = _CLASSES.get(type(made), type(made))

    def loss(self: Any, input: Any, target: Any) -> Any:
        return base.forward(self, *F.loss_operands(name, input, target))

    forward = loss if name.endswith("Loss") else _FORWARDS.get(name)
    members = {"__init__": __init__, "__doc__": base.__doc__}
    return type(name, (Module, base), members | ({"forward": forward} if forward else {}))


def _clip_grad_norm_(parameters: Any, max_norm: float, norm_type: Any = 2.0) -> Any:
    listed = leaves(reusable(parameters))
    return nn.utils.clip_grad_norm_(listed, max_norm, norm_type).astype(listed[0].dtype)


_FORWARDS: Table = {
    "ReLU": lambda self, x: written(x, nn.functional.relu(x), self.inplace),
    "LeakyReLU": lambda self, x: F.leaky_relu(x, self.negative_slope, self.inplace),
    "Dropout": lambda self, x: written(x, nn.Dropout.forward(self, x), self.inplace),
    "Softmax": lambda self, x: F.normalizing("softmax", x, self.dim),
    "LogSoftmax": lambda self, x: F.normalizing("log_softmax", x, self.dim),
    "Embedding": lambda self, x: F.embedding(x, self.weight, self.padding_idx, sparse=self.sparse),
    "Linear": lambda self, input: F.weighted("linear", input, self.weight, self.bias),
}
_OWN = {x.__name__: x for x in (Module, ModuleDict, ModuleList, Sequential, Parameter, Buffer)}
_LAYERS = {k: _layer(getattr(nn, k)) for k in nn.__all__ if k[0].isupper() and k not in _OWN}
_LAYERS["Linear"].extra_repr = lambda self: (
    f"in_features={self.in_features}, out_features={self.out_features}, "
    f"bias={self.bias is not None}"
)
_CLASSES = {nn.Parameter: Parameter, Variable: Buffer, nn.Linear: _LAYERS["Linear"]}

_FILLS = [f for k, f in vars(nn.init).items() if k.endswith(("_", "_gain")) and k[0] != "_"]
init = submodule("torch.nn.init", *_FILLS)
utils = submodule("torch.nn.utils", _clip_grad_norm_, nn.utils.clip_grad_value_)
publish(globals(), F, init, utils, submodule("torch.nn.parameter", Parameter), **_OWN, **_LAYERS)
