"""An optimizer's variables and settings. Whatever is set either acts or is refused."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypedDict

import numpy as np

from minigrad.engine.pickling import Picklable
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.optim import pairs, saving
from minigrad.optim.accumulator import GradientAccumulator
from minigrad.optim.settings import Settings, attribute, clip_limit, either, number
from minigrad.optim.updates import State


class SharedOptions(TypedDict, total=False):
    learning_rate: float | None
    global_clipnorm: float | None
    clipnorm: float | None
    clipvalue: float | None
    gradient_accumulation_steps: int | None


@dataclass
class Progress:
    """All that an update changes, besides the weights."""

    states: dict[Tensor, State] = field(default_factory=dict)
    iterations: int = 0
    pending: GradientAccumulator = field(default_factory=GradientAccumulator)
    group: Settings | None = None  # during `update`, the group of the parameter in hand


FIELDS = {"param_groups", "_checked_groups", "_group_of", "_variables"}
FIELDS |= {"_progress", "_loaded", "_clip", "_every"}
"""Every optimizer's instance attributes. Any other was added by a user's subclass."""


def _is_settable(kind: type, name: str) -> bool:
    known = getattr(kind, name, None)
    return callable(known) or (isinstance(known, property) and known.fset is not None)


class Grouped(Picklable):
    """The half of `Optimizer` that sets it up."""

    defaults: ClassVar[Settings] = {"lr": 0.001}
    _built_in: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        cls._built_in = cls.__module__.startswith("minigrad.optim.")
        inherited: Settings = getattr(super(cls, cls), "defaults")  # noqa: B009
        cls.defaults = inherited | cls.defaults
        for name in cls.defaults.keys() - inherited.keys():
            setattr(cls, name, attribute(name))

    def __init__(self, params: Any = None, lr: float | None = None, **options: Any) -> None:
        if isinstance(params, int | float | np.number):  # SGD(0.1), as in Keras
            params, lr = None, either(None, **{"a first argument": params, "lr": lr})
        lr = either(self.defaults["lr"], lr=lr, learning_rate=options.pop("learning_rate", None))
        self._progress = Progress()
        self._loaded: list[tuple[tuple[int, ...], State]] = []  # a state that awaits `build`
        self._clip: dict[str, float] = {}
        for name in ("global_clipnorm", "clipnorm", "clipvalue", "gradient_accumulation_steps"):
            setattr(self, name, options.pop(name, None))
        self._set_groups([self._checked({**self.defaults, **options, "lr": lr, "params": []})])
        if params is not None:
            self.build(params)

    def build(self, variables: Iterable[Any]) -> None:
        """Tell the optimizer its variables, in the order that `apply(grads)` will use.

        As in PyTorch, they may come in groups: `[{"params": [...], "lr": 0.1}, ...]`.
        """
        given = pairs.as_list(variables, "parameters")
        if self._variables:
            pairs.check_variables(given)
            for variable in given:
                if variable not in self._progress.states:
                    raise mistakes.unknown_variable(variable)
            if any(new is not old for new, old in zip(given, self._variables)):
                raise mistakes.rebuilt()
            return
        grouped = bool(given) and all(isinstance(group, dict) for group in given)
        groups = [
            self._checked(self.param_groups[0] | group)
            for group in (given if grouped else [{"params": given}])
        ]
        flat = [variable for group in groups for variable in group["params"]]
        if not flat:
            raise mistakes.no_parameters()
        pairs.check_variables(flat)
        if self._loaded:
            saving.check_fit([shape for shape, _ in self._loaded], [len(self._loaded)], groups)
        states = [state for _, state in self._loaded] or [{"step": 0} for _ in flat]
        self._progress.states, self._loaded = dict(zip(flat, states)), []
        self._set_groups(groups)

    def _set_groups(self, groups: list[Settings]) -> None:
        self.param_groups, self._variables = groups, [w for g in groups for w in g["params"]]
        self._checked_groups: list[Settings] = []

    def _check_groups(self) -> None:
        """Take up any edit of `param_groups`. Updates read the checked copy, never the original."""
        try:
            if self.param_groups == self._checked_groups:
                return
        except ValueError:  # an array or another tensor was put in, and == has no one answer
            pass
        groups = [self._checked(group) for group in self.param_groups]
        if [id(w) for group in groups for w in group["params"]] != list(map(id, self._variables)):
            raise mistakes.rebuilt()
        self._group_of = {w: group for group in groups for w in group["params"]}
        for group, checked in zip(self.param_groups, groups):
            group.update({name: checked[name] for name in self.defaults})
        self._checked_groups = groups

    def _checked(self, group: Settings) -> Settings:
        """A copy of a group, with Python numbers, unless it makes no sense."""
        if unknown := group.keys() - self.defaults.keys() - {"params", "name"}:
            raise mistakes.unknown_settings(list(unknown), list(self.defaults))
        if missing := {"params", *self.defaults} - group.keys():
            raise mistakes.missing_settings(list(missing))
        params = [group["params"]] if isinstance(group["params"], Tensor) else group["params"]
        group = group | {"params": pairs.as_list(params, "parameters")}
        for name, default in self.defaults.items():
            if name == "lr" or (isinstance(default, float) and default >= 0):
                group[name] = number(name, group[name])
        return group

    def __setattr__(self, name: str, new: Any) -> None:
        if self._built_in and name not in FIELDS and not _is_settable(type(self), name):
            raise mistakes.unknown_attribute(self, name, list(self.defaults))
        super().__setattr__(name, new)

    lr = learning_rate = attribute("lr")
    global_clipnorm = clip_limit("global_clipnorm")
    clipnorm = clip_limit("clipnorm")
    clipvalue = clip_limit("clipvalue")

    @property
    def gradient_accumulation_steps(self) -> int | None:
        """How many calls make one update, or None if every call does."""
        return None if self._every == 1 else self._every

    @gradient_accumulation_steps.setter
    def gradient_accumulation_steps(self, every: int | None) -> None:
        if every is not None and (not isinstance(every, int | np.integer) or every < 1):
            raise bad_value("gradient_accumulation_steps", every, "a whole number, 1 or more")
        if self._progress.pending.count and every != self.gradient_accumulation_steps:
            raise mistakes.accumulation_under_way()
        self._every: int = int(every or 1)

    @property
    def iterations(self) -> int:
        """How many updates have been made."""
        return self._progress.iterations

    @iterations.setter
    def iterations(self, count: int) -> None:
        self._progress.iterations = int(number("iterations", count))

    def __repr__(self) -> str:
        shown = {**self.param_groups[0], **self._clip}
        listed = ", ".join(f"{name}={v}" for name, v in shown.items() if name != "params")
        return f"{type(self).__name__}({listed})"
