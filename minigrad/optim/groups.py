"""An optimizer's variables and settings. Whatever is set either acts or is refused."""

from collections.abc import Iterable
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from minigrad.engine.pickling import Picklable
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.guards import untrained
from minigrad.optim import pairs, saving
from minigrad.optim.accumulator import GradientAccumulator
from minigrad.optim.settings import Settings, either, number

CLIPS = ("global_clipnorm", "clipnorm", "clipvalue")
OPTIONS = (*CLIPS, "gradient_accumulation_steps")

FIELDS = {"param_groups", "_variables", "_seen", "_settings", *(f"_{k}" for k in saving.PARTS)}
"""Every optimizer's instance attributes. Any other was added by a user's subclass."""

_SETTABLE = {*FIELDS, "iterations", "gradient_accumulation_steps"}


class _Setting:
    """A setting: inside `update`, of that parameter's group, and otherwise of the first group."""

    def __init__(self, name: str, meaning: str = "", half: int | None = None) -> None:
        self.name = name
        if meaning:
            self.__doc__ = f"Keras's name for `{meaning}{'' if half is None else [half]}`."

    # There is no `__set__`, so the plain attributes that `update` is given are found before this.
    def __get__(self, optimizer: Any, kind: type) -> Any:
        if optimizer is None:
            return self
        if self.name in optimizer._aliases:
            name, half = optimizer._aliases[self.name]
            return getattr(optimizer, name) if half is None else getattr(optimizer, name)[half]
        return (optimizer._clip if self.name in CLIPS else optimizer.param_groups[0]).get(self.name)


def _edited(group: Settings, name: str, half: int | None, new: Any) -> Settings:
    whole = new if half is None else (*group[name][:half], new, *group[name][half + 1 :])
    return group | {name: whole}


class Grouped(Picklable):
    """The half of `Optimizer` that sets it up, from the class's table of `defaults`."""

    defaults: ClassVar[Settings] = {"lr": 0.001}
    _built_in: ClassVar[bool] = False
    __signature__: ClassVar[Signature | None]
    # Keras's names: the setting that each stands for and, in a pair, which half.
    _aliases: ClassVar[dict[str, Any]] = {"learning_rate": ("lr", None)}

    def __init_subclass__(cls) -> None:
        parent: Any = super(cls, cls)
        cls.defaults, cls._aliases = parent.defaults | cls.defaults, parent._aliases | cls._aliases
        cls._built_in = cls.__module__.startswith("minigrad.optim.")
        for name in {*cls.defaults, *cls._aliases, *CLIPS} - {*dir(cls)}:
            setattr(cls, name, _Setting(name, *cls._aliases.get(name, ())))
        ordered = {"params": None, **cls.defaults} if cls._built_in else {}
        shown = [Parameter(k, Parameter.POSITIONAL_OR_KEYWORD, default=ordered[k]) for k in ordered]
        shown.append(Parameter("options", Parameter.VAR_KEYWORD))
        cls.__signature__ = Signature(shown) if ordered else None

    def __init__(self, params: Any = None, *settings: Any, **options: Any) -> None:
        if len(settings) > len(self.defaults):
            raise mistakes.too_many_settings(self, list(self.defaults))
        for name, setting in zip(self.defaults, settings):
            options[name] = either(None, **{"an argument": setting, name: options.get(name)})
        if isinstance(params, int | float | np.number):  # SGD(0.1), as in Keras
            options["lr"] = either(None, **{"a first argument": params, "lr": options.get("lr")})
            params = None
        others = {k: options.pop(k, None) for k in (*self._aliases, *OPTIONS)}
        for alias, (name, _) in self._aliases.items():
            either(None, **{name: options.get(name), alias: others[alias]})
        optional = self.defaults if self._built_in else ["lr"]  # where None means the default
        given = {k: v for k, v in options.items() if v is not None or k not in optional}
        self._set_groups([self._checked(self.defaults | given | {"params": []})])
        # A state that is loaded before `build` waits in `_shapes` and `_states`.
        vars(self).update(_shapes=[], _states=[], _pending=GradientAccumulator())
        vars(self).update(_iterations=0, _clip={}, _every=1)
        for name, setting in others.items():
            if setting is not None:
                setattr(self, name, setting)
        if params is not None:
            self.build(params)

    def build(self, variables: Iterable[Any]) -> None:
        """Tell the optimizer its variables, in the order that `apply(grads)` will use.

        As in PyTorch, they may come in groups: `[{"params": [...], "lr": 0.1}, ...]`.
        """
        given = pairs.as_list(variables, "parameters")
        if self._variables:
            pairs.check_variables(given, self._variables)
            if any(new is not old for new, old in zip(given, self._variables)):
                raise mistakes.rebuilt()
            return
        given = given if all(isinstance(group, dict) for group in given) else [{"params": given}]
        groups = [self._checked(self.param_groups[0] | group) for group in given]
        if not (flat := [variable for group in groups for variable in group["params"]]):
            raise mistakes.no_parameters()
        pairs.check_variables(flat, {})
        if self._shapes:
            saving.check_fit(self._shapes, [len(self._shapes)], groups)
        else:
            vars(self).update(_shapes=[w.shape for w in flat], _states=[{"step": 0} for _ in flat])
        self._set_groups(groups)

    def _set_groups(self, groups: list[Settings]) -> None:
        positions = {w: n for n, w in enumerate(w for group in groups for w in group["params"])}
        self.param_groups, self._variables = groups, positions
        vars(self).update(_seen=None, _settings=[])
        untrained.excuse(positions, held=True)

    def _current_settings(self) -> Any:
        """For each variable, an optimizer of this kind that holds only its group's settings.

        They are checked copies, made again after any edit of `param_groups`.
        """
        try:
            if self.param_groups == self._seen:
                return self._settings
        except ValueError:  # an array or another tensor was put in, and == has no one answer
            pass
        groups = [self._checked(group) for group in self.param_groups]
        if [id(w) for group in groups for w in group["params"]] != list(map(id, self._variables)):
            raise mistakes.rebuilt()
        settings: list[Any] = []
        for group, checked in zip(self.param_groups, groups):
            own = object.__new__(type(self))
            vars(own).update({name: checked[name] for name in self.defaults})
            group.update(vars(own))
            settings += [own] * len(checked["params"])
        vars(self).update(_settings=settings, _seen=groups)
        return settings

    def _checked(self, group: Settings) -> Settings:
        """A copy of a group, with Python numbers, unless it makes no sense."""
        if (group.keys() ^ self.defaults.keys()) - {"name"} != {"params"}:
            raise mistakes.wrong_settings(list(group), list(self.defaults))
        params = [group["params"]] if isinstance(group["params"], Tensor) else group["params"]
        group = group | {"params": pairs.as_list(params, "parameters")}
        for name, default in self.defaults.items():
            if name == "lr" or (isinstance(default, float) and default >= 0):
                group[name] = number(name, group[name])
        self._check(group)
        return group

    def _check(self, group: Settings) -> None:
        """Refuse, or tidy in place, the settings that only this kind of optimizer has."""

    if TYPE_CHECKING:  # each setting is an attribute

        def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, new: Any) -> None:
        name, half = self._aliases.get(name, (name, None))
        if name in self.defaults:
            edited = [self._checked(_edited(group, name, half, new)) for group in self.param_groups]
            for group, checked in zip(self.param_groups, edited):
                group[name] = checked[name]
        elif name in CLIPS:
            either(None, **(limits := self._clip | {name: new}))
            self._clip: Any = {k: number(k, v, True) for k, v in limits.items() if v is not None}
        elif name in _SETTABLE or not self._built_in or callable(getattr(self, name, None)):
            super().__setattr__(name, new)
        else:
            raise mistakes.unknown_attribute(self, name, list(self.defaults))

    @property
    def gradient_accumulation_steps(self) -> int | None:
        """How many calls make one update, or None if every call does."""
        return None if self._every == 1 else self._every

    @gradient_accumulation_steps.setter
    def gradient_accumulation_steps(self, every: int | None) -> None:
        if every is not None and (not isinstance(every, int | np.integer) or every < 1):
            raise bad_value("gradient_accumulation_steps", every, "a whole number, 1 or more")
        if self._pending.count and every != self.gradient_accumulation_steps:
            raise mistakes.accumulation_under_way()
        self._every: int = int(every or 1)

    @property
    def iterations(self) -> int:
        """How many updates have been made."""
        return self._iterations

    @iterations.setter
    def iterations(self, count: int) -> None:
        self._iterations: int = int(number("iterations", count))

    def __repr__(self) -> str:
        shown = {**self.param_groups[0], **self._clip}
        listed = ", ".join(f"{name}={v}" for name, v in shown.items() if name != "params")
        return f"{type(self).__name__}({listed})"
