"""`torch.nn.functional`: minigrad's functions, with PyTorch's keywords and dtypes."""

from functools import partial
from typing import Any

import numpy as np

from minigrad.nn import functional as plain
from minigrad.ops import padding
from minigrad.ops.indexing import checked_ids
from minigrad.ops.op import derived, layout
from minigrad.torch.arithmetic import only_floats
from minigrad.torch.dtypes import promoted
from minigrad.torch.names import FUNCTIONS, public, publish
from minigrad.torch.sharing import written
from minigrad.torch.tensors import SparseTensor, Table, check_dtypes


def weighted(name: str, input: Any, weight: Any, *args: Any, **named: Any) -> Any:
    check_dtypes(name, input, weight)
    return getattr(plain, name)(only_floats(name, input), weight, *args, **named)


def loss_operands(name: str, input: Any, target: Any) -> list[Any]:
    """In the dtype of PyTorch's loss. Labels stay integers."""
    if np.asarray(layout(target)).dtype.kind != "f":
        return [input, target]
    return [input.to(target.dtype), target] if "logits" in name.lower() else promoted(input, target)


def _loss(name: str, input: Any, target: Any, *args: Any, **named: Any) -> Any:
    return getattr(plain, name)(*loss_operands(name, input, target), *args, **named)


def normalizing(name: str, input: Any, dim: Any = None, *, dtype: Any = None) -> Any:
    """With no `dim`, PyTorch's old choice: axis 0 for one or three axes, and otherwise axis 1."""
    return FUNCTIONS[name](input, int(input.ndim not in (0, 1, 3)) if dim is None else dim, dtype)


def leaky_relu(input: Any, negative_slope: float = 0.01, inplace: bool = False) -> Any:
    return written(input, plain.leaky_relu(input, negative_slope), inplace)


def dropout(input: Any, p: float = 0.5, training: Any = None, inplace: bool = False) -> Any:
    return written(input, plain.dropout(input, p, training), inplace)


def embedding(input: Any, weight: Any, padding_idx: Any = None, *, sparse: bool = False) -> Any:
    if sparse:
        weight._sparse = SparseTensor
    ids = derived(checked_ids, input, len(weight), "index", False)
    return plain.embedding(ids, weight, padding_idx)


def pad(input: Any, pad: Any, *, value: Any = 0) -> Any:
    widths = np.reshape([*pad, *[0] * (2 * input.ndim - len(pad))], (input.ndim, 2))[::-1]
    kept = tuple([slice(max(-a, 0), min(b, 0) or None) for a, b in widths.tolist()])
    return padding.pad(input, widths.clip(0), constant_values=value or 0)[kept]


_SAME = "max_pool2d batch_norm layer_norm scaled_dot_product_attention"
_LOSSES = [name for name in plain.__all__ if name.endswith("_loss") or "entropy" in name]
_TABLE: Table = {
    **{name: getattr(plain, name) for name in _SAME.split()},
    **{name: partial(_loss, name) for name in _LOSSES},
    **{name: partial(weighted, name) for name in ("linear", "conv1d", "conv2d")},
    **{name: partial(normalizing, name) for name in ("softmax", "log_softmax")},
    **{name: FUNCTIONS[name] for name in ("tanh", "sigmoid")},
    "avg_pool2d": lambda input, *a, **kw: plain.avg_pool2d(only_floats("pooling", input), *a, **kw),
    "relu": lambda input, inplace=False: written(input, plain.relu(input), inplace),
    "silu": lambda input: plain.silu(input),
    "gelu": lambda input, approximate="none": plain.gelu(input, approximate),
    "softplus": lambda input: plain.softplus(input),
    "logsigmoid": lambda input: -plain.softplus(-input),
    "one_hot": lambda tensor, num_classes=-1: plain.one_hot(tensor, num_classes, np.int64),
    "normalize": lambda input, p=2, dim=1, eps=1e-12: input / input.norm(p, dim, True).clamp(eps),
}
publish(globals(), leaky_relu, dropout, embedding, pad, **public("F", _TABLE))
