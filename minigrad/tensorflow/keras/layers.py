"""`keras.layers`, with Keras's layouts, defaults and starting weights."""

from functools import partial
from typing import Any, ClassVar

import minigrad as mg
from minigrad.errors.tensorflow import layer_arguments
from minigrad.errors.training import layer_input
from minigrad.nn.arguments import check_sizes, fraction, pair
from minigrad.tensorflow import arrays, math, nn
from minigrad.tensorflow.keras import activations, base
from minigrad.tensorflow.names import convert, publish

_COMMON = ("trainable", "dtype", "name")
_KERNEL = {"activation": None, "use_bias": True, "kernel_initializer": "glorot_uniform"}
_KERNEL |= {"bias_initializer": "zeros"}


class _BuiltIn(base.Layer):
    """Each of its `_settings` is an argument and an attribute. `_by_name` are keywords only.

    One whose default is `...` must be given.
    """

    _settings: ClassVar[dict[str, Any]] = {}
    _by_name: ClassVar[dict[str, Any]] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(**{name: kwargs.pop(name) for name in _COMMON if name in kwargs})
        self._input = base.Input(kwargs.pop("input_shape")) if "input_shape" in kwargs else None
        takes, given = self._settings | self._by_name, dict(zip(self._settings, args)) | kwargs
        fits = len(given) == len(args) + len(kwargs) and given.keys() <= takes.keys()
        if not fits or any([x is ... for x in (takes | given).values()]):
            raise layer_arguments(type(self).__name__, self._settings, self._by_name)
        vars(self).update(takes | given)
        if "activation" in vars(self):
            self.activation: Any = activations.get(self.activation)

    def __call__(self, inputs: Any, **options: Any) -> Any:
        return super().__call__(convert(inputs) if type(inputs) is list else inputs, **options)

    def _add_kernel(self, *shape: Any) -> None:
        check_sizes(**{"The number of units or filters": shape[-1]})
        self.kernel = self.add_weight(shape, self.kernel_initializer, name="kernel")
        self.bias = None
        if self.use_bias:
            self.bias = self.add_weight(shape[-1:], self.bias_initializer, name="bias")

    def _weighted(self, x: Any, product: Any) -> Any:
        if x.shape[1:][-1:] != (width := self.kernel.shape[-2],):
            raise layer_input(type(self).__name__, x.shape, f"(batch, ..., {width})")
        out = product(arrays.cast(x, self.dtype), self.kernel)
        return self.activation(out if self.bias is None else out + self.bias)


class Dense(_BuiltIn):
    """`activation(x @ kernel + bias)`, with `kernel` of shape (inputs, units)."""

    _settings: ClassVar = {"units": ..., **_KERNEL}

    def build(self, input_shape: Any) -> None:
        self._add_kernel(input_shape[-1], self.units)

    def call(self, inputs: Any) -> Any:
        return self._weighted(inputs, mg.matmul)


class Conv2D(_BuiltIn):
    """`kernel` is (height, width, channels, filters)."""

    _settings: ClassVar = {"filters": ..., "kernel_size": ..., "strides": 1, "padding": "valid"}
    _by_name: ClassVar = _KERNEL

    def build(self, input_shape: Any) -> None:
        self._add_kernel(*pair("kernel_size", self.kernel_size), input_shape[-1], self.filters)

    def call(self, inputs: Any) -> Any:
        convolve = partial(nn.conv2d, strides=self.strides, padding=self.padding.upper())
        return self._weighted(inputs, convolve)


class Embedding(_BuiltIn):
    """A table with one row for each id. Its gradient is an `IndexedSlices`."""

    _settings: ClassVar = {"input_dim": ..., "output_dim": ..., "embeddings_initializer": "uniform"}

    def build(self, input_shape: Any) -> None:
        shape = (self.input_dim, self.output_dim)
        self.embeddings = self.add_weight(shape, self.embeddings_initializer, name="embeddings")

    def call(self, inputs: Any) -> Any:
        return mg.gather(self.embeddings, arrays.cast(inputs, "int64"))


class MaxPooling2D(_BuiltIn):
    _settings: ClassVar = {"pool_size": 2, "strides": None, "padding": "valid"}
    _pool = staticmethod(nn.max_pool2d)

    def call(self, inputs: Any) -> Any:
        size = self.pool_size
        return self._pool(inputs, size, self.strides or size, self.padding.upper())


class AveragePooling2D(MaxPooling2D):
    _pool = staticmethod(nn.avg_pool2d)


class Activation(_BuiltIn):
    _settings: ClassVar = {"activation": ...}

    def call(self, inputs: Any) -> Any:
        return self.activation(inputs)


class Dropout(_BuiltIn):
    """It drops only in a call with `training=True`."""

    _settings: ClassVar = {"rate": ...}

    def call(self, inputs: Any, training: Any = False) -> Any:
        return nn.dropout(inputs, self.rate) if fraction("rate", self.rate) and training else inputs


class LayerNormalization(_BuiltIn):
    """Normalize each example along its last axis, and then scale by `gamma` and shift by `beta`."""

    _by_name: ClassVar = {"epsilon": 1e-3}

    def build(self, input_shape: Any) -> None:
        self.gamma = self.add_weight(input_shape[-1:], "ones", name="gamma")
        self.beta = self.add_weight(input_shape[-1:], "zeros", name="beta")

    def call(self, inputs: Any) -> Any:
        return self._normalized(inputs, *nn.moments(inputs, -1, keepdims=True))

    def _normalized(self, x: Any, mean: Any, variance: Any) -> Any:
        return (x - mean) * (self.gamma / math.sqrt(variance + self.epsilon)) + self.beta


class BatchNormalization(LayerNormalization):
    """Normalize each channel: by the batch while `training`, and otherwise by moving averages."""

    _by_name: ClassVar = {"momentum": 0.99, "epsilon": 1e-3}

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        add = partial(self.add_weight, input_shape[-1:], trainable=False)
        self.moving_mean = add("zeros", name="moving_mean")
        self.moving_variance = add("ones", name="moving_variance")

    def call(self, inputs: Any, training: Any = None) -> Any:
        moments = moving = self.moving_mean, self.moving_variance
        if training and self.trainable:
            moments = nn.moments(inputs, tuple(range(inputs.ndim - 1)))
            for average, seen in zip(moving, moments):
                average.assign(average * self.momentum + seen * (1 - self.momentum))
        return self._normalized(inputs, *moments)


def _layer(function: Any) -> Any:
    return type("<layer>", (_BuiltIn,), {"call": lambda self, inputs: function(inputs)})


ReLU = _layer(nn.relu)
Flatten = _layer(lambda x: arrays.reshape(x, (len(x), -1)))
GlobalAveragePooling2D = _layer(lambda x: math.reduce_mean(x, (1, -2)))
MaxPool2D, AvgPool2D = MaxPooling2D, AveragePooling2D
__all__ = publish(globals(), (base, "Input Layer"))
