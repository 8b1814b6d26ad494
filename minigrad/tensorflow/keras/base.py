"""`keras.Layer`: it makes its weights at its first call, and passes `training` on."""

import inspect
from typing import Any, ClassVar

import numpy as np

import minigrad as mg
from minigrad.core.tensor import now
from minigrad.engine import nested
from minigrad.errors.tensorflow import refused
from minigrad.errors.training import no_forward
from minigrad.errors.values import bad_value
from minigrad.nn.calls import noted
from minigrad.nn.module import _mode
from minigrad.tensorflow import arrays, variables
from minigrad.tensorflow.keras import initializers
from minigrad.tensorflow.module import Holder
from minigrad.tensorflow.names import convert
from minigrad.tensorflow.tensor import TensorShape


class Variable(variables.Variable):
    """A weight of a layer, from `add_weight`."""

    _is_keras = True
    name = variables.Variable.name.getter(lambda self: self.role)  # type: ignore[attr-defined]
    value = property(lambda self: self)


class Input:
    """The shape of one example, to put first in a `Sequential`."""

    def __init__(self, shape: Any, *, name: Any = None) -> None:
        self.shape = TensorShape((None, *shape))


class Layer(Holder):
    """Subclass it, make weights in `__init__` or `build` with `add_weight`, and write `call`."""

    _is_keras, built = True, False
    _input: Input | None = None
    _calls: ClassVar[inspect.Signature]

    def __init__(self, *, trainable: bool = True, dtype: Any = None, name: Any = None) -> None:
        super().__init__(name)
        self._weights: list[Any] = []
        self._trainable, self.dtype = trainable, np.dtype(dtype or "float32").name

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._calls = inspect.signature(cls.call)
        if build := vars(cls).get("build"):  # so that a call of it by hand counts too

            def once(self: Any, input_shape: Any) -> None:
                build(self, input_shape)
                self.built = True

            cls.build = once  # type: ignore[method-assign]

    def call(self, *args: Any, **kwargs: Any) -> Any:
        raise no_forward(self)

    def build(self, input_shape: Any) -> None:
        """Make the weights, now that the shape of the input is known."""
        self.built = True

    def add_weight(
        self, shape: Any = (), initializer: Any = None, *, trainable: bool = True, name: Any = None
    ) -> Any:
        start = initializers.get(initializer or "glorot_uniform")(tuple(shape), dtype=self.dtype)
        weight: Any = Variable(start, trainable and self._trainable)
        weight.role, weight.learns = name or "variable", trainable
        self._weights.append(weight)
        return weight

    def _taken(self, x: Any) -> Any:
        """Arrays come in as tensors, and floats in the layer's dtype."""
        if isinstance(x, Input):
            raise refused("functional")
        x = convert(x) if isinstance(x, np.ndarray) else x
        other = isinstance(x, mg.Tensor) and x.dtype.kind == "f" and x.dtype != self.dtype
        return arrays.cast(x, self.dtype) if other else x

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        args, kwargs = nested.mapped(self._taken, (args, kwargs))
        if not self.built:
            first = [*args, *kwargs.values()][0]
            self.build(nested.mapped(lambda x: TensorShape(np.shape(x)), first))
        by_position = dict(zip([*self._calls.parameters][1:], args))
        training = by_position.get("training", kwargs.pop("training", None))
        training = _mode.get() if training is None else training
        if (own := self._calls.parameters.get("training")) and "training" not in by_position:
            default = None if own.default is own.empty else own.default
            training = kwargs["training"] = default if training is None else training
        outer = _mode.get()
        try:
            _mode.set(training)
            return noted(self, now(), self.call(*args, **kwargs))
        finally:
            _mode.set(outer)

    def _members(self) -> Any:
        """Pictures name a weight by the first way to it, which should be a public one."""
        members = sorted(vars(self).items(), key=lambda member: member[0].startswith("_"))
        return [(name.lstrip("_"), x) for name, x in members]

    def _order(self, x: Any) -> Any:
        return (2,) if isinstance(x, Holder) else (not getattr(x, "learns", True), x._born)

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, wanted: bool) -> None:
        for x in self._held() if wanted != self._trainable else ():  # as in Keras, only a change
            x.trainable = wanted and getattr(x, "learns", True)
        self._trainable = bool(wanted)

    def _those(self, trainable: bool) -> list[Any]:
        return [w for w in self.weights if (w.trainable and self._trainable) == trainable]

    weights = variables = property(lambda self: self._variables({self}))
    trainable_weights = trainable_variables = property(lambda self: self._those(True))
    non_trainable_weights = non_trainable_variables = property(lambda self: self._those(False))

    def get_weights(self) -> list[Any]:
        return [w.numpy() for w in self.weights]

    def set_weights(self, weights: Any) -> None:
        new, shapes = [np.asarray(x) for x in weights], [tuple(w.shape) for w in self.weights]
        if (given := [x.shape for x in new]) != shapes:
            raise bad_value("The weights' shapes", given, f"those of get_weights(), {shapes}")
        for w, x in [(w, convert(x, w.dtype)) for w, x in zip(self.weights, new)]:
            w.assign(x)

    def count_params(self) -> int:
        return sum([w.size for w in self.weights])
