"""`torch.nn`: minigrad's layers, in float32, with parameters that have PyTorch's methods."""

from inspect import signature
from typing import Any

from minigrad import nn
from minigrad.engine.nested import leaves, reusable
from minigrad.engine.variable import Variable
from minigrad.namespaces import check_arguments
from minigrad.torch.dtypes import check_device, get_default_dtype
from minigrad.torch.names import public, publish, submodule
from minigrad.torch.nn import functional as F
from minigrad.torch.nn.module import Buffer, Module, ModuleDict, ModuleList, Parameter, Sequential
from minigrad.torch.sharing import written
from minigrad.torch.tensors import Table, check_dtypes


def _layer(name: str, **methods: Any) -> Any:
    base = getattr(nn, name)
    takes = signature(base.__init__).parameters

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

    return type(name, (Module, base), {"__init__": __init__, "__doc__": base.__doc__, **methods})


def _linear(self: Any, input: Any) -> Any:
    check_dtypes("nn.Linear", input, self.weight)
    return nn.functional.linear(input, self.weight, self.bias)


def _linear_settings(self: Any) -> str:
    sizes = f"in_features={self.in_features}, out_features={self.out_features}"
    return f"{sizes}, bias={self.bias is not None}"


def _loss(name: str) -> Any:
    forward = getattr(nn, name).forward
    return lambda self, input, target: forward(self, *F.loss_operands(name, input, target))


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
    **{name: _loss(name) for name in nn.__all__ if name.endswith("Loss")},
}
_SAME = """AvgPool2d BatchNorm1d BatchNorm2d Conv1d Conv2d Flatten GELU GRU GRUCell Identity
    LayerNorm LSTM LSTMCell MaxPool2d MultiheadAttention RNN RNNCell Sigmoid SiLU Softplus Tanh"""
_LAYERS = {name: _layer(name) for name in _SAME.split()}
_LAYERS |= {name: _layer(name, forward=forward) for name, forward in _FORWARDS.items()}
_LAYERS["Linear"] = _layer("Linear", forward=_linear, extra_repr=_linear_settings)
_CLASSES = {nn.Parameter: Parameter, Variable: Buffer, nn.Linear: _LAYERS["Linear"]}

_FILLS = {k: f for k, f in vars(nn.init).items() if k.endswith(("_", "_gain")) and k[0] != "_"}
_CLIPS: Table = {"clip_grad_norm_": _clip_grad_norm_, "clip_grad_value_": nn.utils.clip_grad_value_}
init = submodule("torch.nn.init", **public("nn.init", _FILLS))
utils = submodule("torch.nn.utils", **public("nn.utils", _CLIPS))
parameter = submodule("torch.nn.parameter", Parameter)
_HOLDERS = Module, ModuleDict, ModuleList, Sequential
publish(globals(), F, init, utils, parameter, Parameter, Buffer, *_HOLDERS, **_LAYERS)
