"""Tapes, custom gradients and clipping."""

from contextvars import copy_context
from functools import partial, wraps
from typing import Any

import numpy as np

import minigrad as mg
from minigrad.core.tensor import make
from minigrad.engine import nested
from minigrad.errors.tensorflow import refused
from minigrad.ops.op import value
from minigrad.tensorflow.math import maximum, minimum
from minigrad.tensorflow.names import convert, floats, inside, method, op, publish, redefine
from minigrad.tensorflow.tensor import Tensor
from minigrad.tensorflow.variables import IndexedSlices


class GradientTape(mg.GradientTape):
    """`mg.GradientTape`, except that integers have no gradient."""

    def watch(self, tensor: Any) -> None:
        super().watch([x for x in nested.tensors(tensor, "thing to watch") if x.dtype.kind == "f"])

    def watched_variables(self) -> tuple[Any, ...]:
        used = [parent for record in self._records for _, parent in record.edges]
        variables = {x for x in [*used, *self._watched] if isinstance(x, mg.Variable)}
        return tuple(sorted(variables, key=lambda x: x._born))

    gradient = method(lambda self, *args, **kwargs: mg.GradientTape.gradient(self, *args, **kwargs))
    jacobian = method(mg.GradientTape.jacobian)

    def batch_jacobian(self, target: Any, source: Any) -> Any:
        """For each example, the Jacobian of its part of `target` by its part of `source`."""
        whole, rows = self.jacobian(target, source), np.arange(len(target))
        return whole if whole is None else whole[rows, *[slice(None)] * (target.ndim - 1), rows]


def custom_gradient(f: Any) -> Any:
    """`f` returns its result and a function from the upstream gradient to those of its inputs."""

    @wraps(f)
    def call(*args: Any, **kwargs: Any) -> Any:
        inputs = [floats(x) for x in args]
        with GradientTape() as tape:
            result, gradient = f(*inputs, **kwargs)
        if tape.watched_variables():
            raise refused("captured")
        rules = [partial(_own_rule, gradient, position) for position in range(len(inputs))]
        return mg.primitive(lambda *_: value(result), *rules, name=f.__name__)(*inputs)

    return call


def _own_rule(gradient: Any, position: int, g: Any, *_: Any) -> Any:
    """The user's function runs in the middle of a pass, but is written in TensorFlow's terms."""
    context = copy_context()
    context.run(inside.set, False)
    upstream = make(Tensor, value(g), getattr(g, "_record", None))
    return nested.leaves(context.run(gradient, upstream))[position]


def function(func: Any = None, **options: Any) -> Any:
    """A plain call, so there is nothing for `options` to set. Arrays come in as tensors."""
    if func is None:
        return function

    def taken(x: Any) -> Any:
        return convert(x) if isinstance(x, np.ndarray | np.generic) else x

    return wraps(func)(lambda *a, **k: func(*map(taken, a), **{n: taken(x) for n, x in k.items()}))


def _slices(x: Any) -> Any:
    """Clipping reads a sparse gradient's slices as they are, without adding up repeated rows."""
    return x.values.copy() if isinstance(x, IndexedSlices) else convert(x)


def _changed(x: Any, change: Any) -> Any:
    new = change(_slices(x))
    return IndexedSlices(new, x.indices, x.shape) if isinstance(x, IndexedSlices) else new


def _shrunk(x: Any, limit: Any, norm: Any) -> Any:
    return _changed(x, lambda v: v * (limit / norm.clip(min=limit)).astype(v.dtype, copy=False))


def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any) -> Any:
    return _changed(t, lambda v: maximum(minimum(v, clip_value_max), clip_value_min))


def clip_by_global_norm(t_list: Any, clip_norm: Any) -> Any:
    norm = global_norm(t_list := list(t_list))
    return [x if x is None else _shrunk(x, clip_norm, norm) for x in t_list], norm


_length = method(lambda x: floats(_slices(x)).norm())
clip_by_norm = method(lambda t, clip_norm: _shrunk(t, clip_norm, _length(t)))
global_norm = method(lambda t_list: _length([_length(x) for x in t_list if x is not None]))
stop_gradient = op(lambda input: mg.stop_gradient(input))

redefine(GradientTape, "reset stop_recording")
__all__ = publish(globals())
