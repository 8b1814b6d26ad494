"""`torch.optim`: minigrad's optimizers, with their state as PyTorch lays it out."""

from collections import defaultdict
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np

from minigrad import optim
from minigrad.errors import pytorch as mistakes
from minigrad.errors.training import state_mismatch
from minigrad.ops.op import value
from minigrad.torch.making import as_tensor
from minigrad.torch.names import advised, publish, submodule
from minigrad.torch.sharing import passing_on
from minigrad.torch.tensors import Tensor


@advised
class Optimizer(optim.Optimizer):
    def __init__(self, params: Any, *settings: Any, **named: Any) -> None:
        if type(self).update is Optimizer.update:
            raise mistakes.own_optimizer(type(self).__name__)
        super().__init__(None, *settings, **named)
        vars(self)["defaults"] = {name: getattr(self, name) for name in self.defaults}
        self.build(params)
        if others := [w for w in self._variables if not isinstance(w, Tensor)]:
            raise mistakes.not_a_tensor(f"torch.optim.{type(self).__name__}", others[0])

    def step(self, closure: Any = None) -> Any:  # type: ignore[override]
        return passing_on(self._variables, partial(super().step, closure))

    @property
    def state(self) -> Any:
        """A parameter has an entry once it has moments. Their tensors can be written to."""
        found: Any = defaultdict(dict)
        for w, kept in zip(self._variables, self._states):
            if moments := {k: as_tensor(x) for k, x in kept.items() if k != "step"}:
                count = {"step": as_tensor(float(kept["step"]))}
                found[w] = moments if isinstance(self, optim.SGD) else count | moments
        return MappingProxyType(found)

    def state_dict(self) -> dict[str, Any]:
        number = self._variables
        groups = [g | {"params": [number[w] for w in g["params"]]} for g in self.param_groups]
        return {"state": {number[w]: x for w, x in self.state.items()}, "param_groups": groups}

    def load_state_dict(self, state_dict: Any) -> None:
        flat, groups = super().state_dict(), state_dict["param_groups"]
        flat = {name: x for name, x in flat.items() if not name.startswith("state.")}
        flat["sizes"] = np.array([len(group["params"]) for group in groups])
        for n in self._variables.values():
            state = {k: x for k, x in state_dict["state"].get(n, {}).items() if x is not None}
            flat |= {f"state.{n}.{name}": value(x) for name, x in state.items()}
            flat[f"state.{n}.step"] = np.array(int(state.get("step", bool(state))))
        for n, group in enumerate(groups):
            if self.defaults.keys() - group.keys() - {"lazy"} or group.get("maximize"):
                raise state_mismatch("it is from another kind of optimizer")
            flat |= {f"groups.{n}.{name}": group[name] for name in group.keys() & self.defaults}
        super().load_state_dict(flat)


def _built_in(base: Any) -> Any:
    kind: Any = type(base.__name__, (base, Optimizer), {"defaults": base.defaults})
    kind._built_in, kind.__doc__ = True, base.__doc__
    return kind


def _scheduler(base: Any, *parents: Any) -> Any:
    about = {"__module__": f"{__name__}.lr_scheduler", "__doc__": base.__doc__}
    return advised(type(base.__name__, (base, *parents), about))


_OPTIMIZERS = map(_built_in, [optim.SGD, optim.Adam, optim.AdamW, optim.RMSprop, optim.Adagrad])
_BASE = _scheduler(optim.lr_scheduler.LRScheduler)
_OTHERS = [getattr(optim.lr_scheduler, k) for k in optim.lr_scheduler.__all__ if k != "LRScheduler"]
_SCHEDULERS = submodule("torch.optim.lr_scheduler", _BASE, *[_scheduler(k, _BASE) for k in _OTHERS])
publish(globals(), Optimizer, *_OPTIMIZERS, _SCHEDULERS)
