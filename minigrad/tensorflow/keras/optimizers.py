"""`keras.optimizers`, with Keras's formulas and defaults, which are not PyTorch's."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

import minigrad as mg
from minigrad.engine import storage
from minigrad.errors.values import bad_value
from minigrad.optim.groups import OPTIONS
from minigrad.optim.pairs import unzip
from minigrad.optim.updates import State, Write, on_rows
from minigrad.tensorflow import tapes
from minigrad.tensorflow.keras.base import Variable
from minigrad.tensorflow.names import convert, method, publish, redefine

_CLIPS: dict[str, Any] = {
    "clipnorm": lambda gs, limit: [tapes.clip_by_norm(g, limit) for g in gs],
    "clipvalue": lambda gs, limit: [tapes.clip_by_value(g, -limit, limit) for g in gs],
    "global_clipnorm": lambda gs, limit: tapes.clip_by_global_norm(gs, limit)[0],
}


class _Optimizer(mg.optim.Optimizer):
    """A kind writes `_step(g, square, state)`: what to subtract from the weights."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._built_in = True  # its `update` is ours, and changes nothing that it is given

    def __init__(self, *settings: Any, **options: Any) -> None:
        known = ["learning_rate", *[*self.defaults][1:], *OPTIONS]
        for unknown in options.keys() - known:
            raise bad_value(f"A keyword of {type(self).__name__}", unknown, f"one of {known}")
        super().__init__(None, *settings, **options)

    def update(self, w: Any, g: Any, state: State) -> Any:
        """Weight decay always shrinks `w` directly."""
        w = w - w * self.weight_decay * self.lr if self.weight_decay else w
        return w - self._step(g, state.pop("square") if "square" in state else g * g, state)

    def _plan(self, given: Any, pending: Any, least: int) -> list[Write]:
        """Keras counts steps for the whole optimizer, and never adds up repeated rows first."""
        states, own, plan = self._states.copy(), self._current_settings()[0], []
        grads = [g for _, g in given]
        for how, limit in self._clip.items():
            grads = _CLIPS[how](grads, limit)
        for (w, _), g in zip(given, grads):
            n = self._variables[w]
            state = states[n] = states[n] | {"step": self._iterations + 1}
            if g.is_sparse and own._by_rows(w):
                plan += on_rows(partial(self._new, own, least), w, g, state)
                continue
            if g.is_sparse:
                state["square"] = g._map(np.square)._value
            plan.append((storage.replace, w, self._new(own, least, w._value, g._value, state)))
        after = {"_states": states, "_iterations": self._iterations + 1, "_pending": pending}
        return [*plan, (dict.update, vars(self), after)]

    def apply(self, grads: Any, trainable_variables: Any = None) -> None:  # type: ignore[override]
        super().apply(grads, trainable_variables)

    def apply_gradients(self, grads_and_vars: Any, *_: Any) -> Any:  # type: ignore[override]
        self.apply(*unzip(grads_and_vars, *_))
        return self.iterations

    iterations = property(lambda self: convert(self._iterations, "int64"))

    @property
    @method
    def learning_rate(self) -> Any:
        """A variable, so that `assign` changes the rate."""
        rate: Any = Variable(self.lr, trainable=False)
        rate.role, rate._changed = "learning_rate", lambda: setattr(self, "lr", rate.numpy())
        return rate


class SGD(_Optimizer):
    """The velocity holds steps, so a new rate takes effect only gradually."""

    defaults: ClassVar = {"lr": 0.01, "momentum": 0.0, "nesterov": False, "weight_decay": 0.0}

    def _step(self, g: Any, square: Any, state: State) -> Any:
        if not self.momentum:
            return self.lr * g
        velocity = state["velocity"] = self.momentum * state.get("velocity", 0) + self.lr * g
        return self.momentum * velocity + self.lr * g if self.nesterov else velocity

    def _by_rows(self, variable: Any) -> bool:
        return not (self.momentum or self.weight_decay)


class Adam(_Optimizer):
    """`epsilon` is added before the correction for bias, so at first it counts for more."""

    defaults: ClassVar = {"beta_1": 0.9, "beta_2": 0.999, "epsilon": 1e-7, "amsgrad": False}
    defaults |= {"weight_decay": 0.0}

    def _step(self, g: Any, square: Any, state: State) -> Any:
        m = state["m"] = self.beta_1 * state.get("m", 0) + (1 - self.beta_1) * g
        v = state["v"] = self.beta_2 * state.get("v", 0) + (1 - self.beta_2) * square
        if self.amsgrad:
            v = state["largest_v"] = np.maximum(state.get("largest_v", 0), v)
        bias_1, bias_2 = 1 - self.beta_1 ** state["step"], 1 - self.beta_2 ** state["step"]
        return self.lr * bias_2**0.5 / bias_1 * m / (np.sqrt(v) + self.epsilon)


class AdamW(Adam):
    def __init__(self, learning_rate: Any = None, weight_decay: Any = 0.004, **others: Any) -> None:
        super().__init__(learning_rate, weight_decay=weight_decay, **others)


class RMSprop(_Optimizer):
    defaults: ClassVar = {"rho": 0.9, "momentum": 0.0, "epsilon": 1e-7, "centered": False}
    defaults |= {"weight_decay": 0.0}

    def _step(self, g: Any, square: Any, state: State) -> Any:
        v = state["v"] = self.rho * state.get("v", 0) + (1 - self.rho) * square
        if self.centered:
            state["m"] = self.rho * state.get("m", 0) + (1 - self.rho) * g
            v = v - state["m"] ** 2
        step = self.lr * g / np.sqrt(v + self.epsilon)
        if self.momentum:
            step = state["velocity"] = self.momentum * state.get("velocity", 0) + step
        return step


class Adagrad(_Optimizer):
    defaults: ClassVar = {"initial_accumulator_value": 0.1, "epsilon": 1e-7, "weight_decay": 0.0}

    def _step(self, g: Any, square: Any, state: State) -> Any:
        state["sum"] = state.get("sum", self.initial_accumulator_value) + square
        return self.lr * g / np.sqrt(state["sum"] + self.epsilon)


redefine(_Optimizer, " ".join(["build defaults update", *OPTIONS]))
__all__ = publish(globals())
