"""`keras.Model` and `keras.Sequential`. There is no `fit`: that loop is what minigrad teaches."""

from typing import Any

import numpy as np

from minigrad.errors.tensorflow import refused
from minigrad.errors.training import not_a_layer
from minigrad.tensorflow.keras.base import Input, Layer
from minigrad.tensorflow.names import publish


class Model(Layer):
    """Subclass it, store layers as attributes, and write `call`."""

    def __init__(self, inputs: Any = None, outputs: Any = None, **options: Any) -> None:
        if inputs is not None or outputs is not None:
            raise refused("functional")
        super().__init__(**options)

    layers = property(lambda self: [x for x in dict.fromkeys(self._held()) if isinstance(x, Layer)])

    def predict(self, x: Any, batch_size: Any = None, verbose: Any = None) -> Any:
        return self(x, training=False).numpy()


class Sequential(Model):
    """Layers applied one after another."""

    def __init__(self, layers: Any = None, trainable: bool = True, name: Any = None) -> None:
        super().__init__(trainable=trainable, name=name)
        self._layers: list[Any] = []
        for layer in layers or ():
            self.add(layer)

    def add(self, layer: Any) -> None:
        if not isinstance(layer, Layer | Input):
            raise not_a_layer(layer)
        if not self._layers:
            self._input = layer if isinstance(layer, Input) else layer._input or self._input
        self._layers += [layer] if isinstance(layer, Layer) else []
        if self._input:
            self.build(self._input.shape)

    def build(self, input_shape: Any) -> None:
        """Have the layers make their weights, by trying them on one example."""
        x = np.zeros([n or 1 for n in input_shape], "float32")
        with np.errstate(all="ignore"):
            self.call(x, training=False)

    def _taken(self, x: Any) -> Any:
        return x  # each layer takes it in its own way

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.built = True  # the call itself will build the layers
        return super().__call__(*args, **kwargs)

    def call(self, inputs: Any, training: Any = None) -> Any:
        for layer in self._layers:
            inputs = layer(inputs, training=training)
        return inputs


__all__ = publish(globals())
