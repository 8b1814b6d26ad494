"""What every optimizer shares. `step()` and `apply_gradients()` both end in `_apply`.

The only difference between the two styles is where the gradients come from: `step()` reads each
parameter's `.grad`, and `apply_gradients()` is handed them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import Context
from typing import Any, TypedDict

import numpy as np
from numpy import ascontiguousarray
from numpy.typing import NDArray

from minigrad.engine import ledger, nested, sites, writes
from minigrad.engine.scope import enable_grad, no_grad
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.ops.op import value
from minigrad.ops.rows import put_rows
from minigrad.optim import clipping, pairs, saving
from minigrad.optim.accumulator import GradientAccumulator
from minigrad.optim.pairs import Pair
from minigrad.optim.settings import Settings, attribute, either, number

Update = Callable[[Any, Any, dict[str, Any]], Any]
"""`update(w, g, state)` gives the new weights as a new array. It may change only the moments."""

Recipe = tuple[np.dtype[Any], Update, dict[str, Any], tuple[str, ...] | None]
"""A variable's dtype, update and state and, if absent rows stay as they are, its moments' names."""

# Updates run in a copy of this context, so an overflow cannot stop one half way, and not even
# Ctrl-C can leave the user's own NumPy settings changed.
_QUIET = Context()
_QUIET.run(np.seterr, all="ignore")


class SharedOptions(TypedDict, total=False):
    learning_rate: float | None
    global_clipnorm: float | None
    clipnorm: float | None
    clipvalue: float | None
    gradient_accumulation_steps: int | None


class Optimizer:
    """The base of `SGD`, `Adam` and `AdamW`, which all take these options.

    Args:
        learning_rate: Keras's name for `lr`.
        global_clipnorm: Scale all gradients together, so that their joint norm is at most this.
        clipnorm: Scale each gradient on its own, so that its norm is at most this.
        clipvalue: Limit each element of each gradient to ± this.
        gradient_accumulation_steps: Update only on every nth call, with the mean of the n
            gradients. For unequal micro-batches pass `weight=`, and `flush()` the leftover.

    Attributes:
        param_groups: As in PyTorch, a list of dicts with "params", "lr" and the other settings.
        lr: The learning rate. Setting it sets it for every group. `learning_rate` is the same.
        iterations: How many updates have been made.
    """

    _cleared_at = 0
    _valid_groups: Sequence[Settings] = ()  # the groups as they were when last checked
    _recipes: dict[Tensor, Recipe]  # worked out from those

    def __init__(
        self,
        params: Any,
        lr: float | None,
        settings: Settings,
        *,
        learning_rate: float | None = None,
        global_clipnorm: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        gradient_accumulation_steps: int | None = None,
    ) -> None:
        if isinstance(params, int | float | np.number):  # SGD(0.1), as in Keras
            params, lr = None, either(None, **{"a first argument": params, "lr": lr})
        self._defaults = {"lr": either(0.001, lr=lr, learning_rate=learning_rate), **settings}
        self._check(self._defaults)
        limits = {"global_clipnorm": global_clipnorm, "clipnorm": clipnorm, "clipvalue": clipvalue}
        either(None, **limits)
        self._clip = {k: number(k, v, positive=True) for k, v in limits.items() if v is not None}
        every = 1 if gradient_accumulation_steps is None else gradient_accumulation_steps
        if not isinstance(every, int | np.integer) or every < 1:
            raise bad_value("gradient_accumulation_steps", every, "a whole number, 1 or more")
        self._every, self._accumulator = int(every), GradientAccumulator()

        self.iterations = 0
        self.param_groups: list[Settings] = [{**self._defaults, "params": []}]
        self._places: dict[Tensor, int] = {}  # each variable's position in the next three lists
        self._variables: list[Tensor] = []
        self._groups: list[int] = []
        self._states: list[dict[str, Any]] = []
        self._saved_shapes: list[tuple[int, ...]] = []  # of a state loaded before `build`
        if params is not None:
            self.build(params)

    # What a kind of optimizer provides.

    def _check(self, settings: Settings) -> None:
        """Refuse settings that make no sense, and turn the rest into Python numbers."""
        raise NotImplementedError

    def _moments(self, settings: Settings) -> tuple[str, ...]:
        """The names of the arrays, shaped like the weights, that the update keeps."""
        raise NotImplementedError

    def _moves_only_given_rows(self, settings: Settings) -> bool:
        raise NotImplementedError

    def _update(self, settings: Settings, dtype: np.dtype[Any]) -> Update:
        """The update, for these settings and weights of this dtype."""
        raise NotImplementedError

    # Setting up.

    def build(self, variables: Iterable[Any]) -> None:
        """Tell the optimizer its variables, in the order that `apply(grads)` will use.

        As in PyTorch, they may come in groups: `[{"params": [...], "lr": 0.1}, ...]`.
        """
        given = pairs.as_list(variables, "parameters")
        if self._variables:
            pairs.check_variables(given)
            for variable in given:
                if variable not in self._places:
                    raise mistakes.unknown_variable(variable)
            if any(new is not old for new, old in zip(given, self._variables)):
                raise mistakes.rebuilt()
            return
        grouped = bool(given) and all(isinstance(group, dict) for group in given)
        groups = [self._group(group) for group in (given if grouped else [{"params": given}])]
        flat = [variable for group in groups for variable in group["params"]]
        if not flat:
            raise mistakes.no_parameters()
        pairs.check_variables(flat)
        if self._saved_shapes:
            saving.check_shapes(self._saved_shapes, flat)
        else:
            self._states = [{"step": 0} for _ in flat]
        self.param_groups, self._variables = groups, flat
        self._groups = [i for i, group in enumerate(groups) for _ in group["params"]]
        self._places = {variable: place for place, variable in enumerate(flat)}

    def _group(self, given: Settings) -> Settings:
        if unknown := given.keys() - self.param_groups[0].keys() - {"name"}:
            raise mistakes.unknown_settings(list(unknown), list(self._defaults))
        group = self.param_groups[0] | given
        params = group["params"]
        params = [params] if isinstance(params, Tensor) else params
        group["params"] = pairs.as_list(params, "parameters")
        self._check(group)
        return group

    lr = learning_rate = attribute("lr")
    weight_decay = attribute("weight_decay")

    @property
    def state(self) -> dict[Tensor, dict[str, Any]]:
        """A read-only copy of each variable's step count and moments, under PyTorch's names."""
        return {
            variable: {name: saving.frozen(part, variable) for name, part in state.items()}
            for variable, state in zip(self._variables, self._states)
        }

    # PyTorch's style.

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Clear every parameter's `.grad`, so that the next `backward()` starts from nothing."""
        if not self._variables:
            raise mistakes.not_built("zero_grad()")
        self._cleared_at = writes.zero_grad(self._variables, set_to_none)

    def step(self, closure: Any = None, *, weight: float = 1) -> Any:
        """Update each parameter from its `.grad`. One whose `.grad` is None is left alone.

        Args:
            closure: If given, it is called first to compute the loss, which is returned.
            weight: This micro-batch's share, under `gradient_accumulation_steps`.
        """
        if not self._variables:
            raise mistakes.not_built("step()")
        loss = None if closure is None else enable_grad()(closure)()
        given = [(w, w._grad) for w in self._variables if w._grad is not None]
        if not given or pairs.all_wasted(given):
            raise pairs.why_no_gradients(self._variables)
        site = sites.here()
        if self._cleared_at < ledger.last_update:
            ledger.check_fresh(given, site)
        self._accumulate(given, weight)
        ledger.note_updated("step", site, given)
        return loss

    # TensorFlow's style.

    def apply_gradients(self, grads_and_vars: Iterable[Any], *, weight: float = 1) -> None:
        """Update from (gradient, variable) pairs. It unzips them and calls `apply`."""
        grads, variables = pairs.unzip(grads_and_vars)
        self.apply(grads, variables, weight=weight)

    def apply(
        self,
        grads: Iterable[Any],
        trainable_variables: Iterable[Any] | None = None,
        *,
        weight: float = 1,
    ) -> None:
        """Update from a list of gradients. Without variables, it uses those from `build`.

        Args:
            grads: One gradient, or None, for each variable.
            trainable_variables: The variables, in the same order.
            weight: This micro-batch's share, under `gradient_accumulation_steps`.
        """
        if type(grads) is zip:
            raise mistakes.pairs_to_apply()
        if (
            type(grads) is not list
            and isinstance(grads, Mapping)
            and isinstance(trainable_variables, Mapping)
        ):
            grads = nested.like(dict.fromkeys(trainable_variables, 0), grads)
        gradients = grads if type(grads) is list else pairs.as_list(grads, "gradients")
        if gradients and type(gradients[0]) is tuple and pairs.is_pair(gradients[0]):
            raise mistakes.pairs_to_apply()
        if type(trainable_variables) is list:
            variables = trainable_variables
        elif trainable_variables is not None:
            variables = pairs.as_list(trainable_variables, "variables")
        elif self._variables:
            variables = self._variables
        else:
            raise mistakes.not_built("apply(grads)")
        given = pairs.matched(gradients, variables, self._places)
        site = sites.here()
        for variable, gradient in given:
            if gradient is variable._grad:
                ledger.check_fresh([pair for pair in given if pair[1] is pair[0]._grad], site)
                break
        if not self._variables:
            self.build(variables)
        self._accumulate(given, weight)
        ledger.note_updated("apply_gradients", site, given)

    # Both styles.

    def _accumulate(self, given: list[Pair], weight: float) -> None:
        try:
            changed = self.param_groups != self._valid_groups
        except ValueError:  # an array or another tensor was put in, and == has no one answer
            changed = True
        if changed:
            self._check_groups()
        if self._every == 1:
            _QUIET.copy().run(self._apply, given)
            return
        by_variable = dict(given)
        self._accumulator.add([by_variable.get(w) for w in self._variables], weight)
        if self._accumulator.count >= self._every:
            self.flush()

    def _check_groups(self) -> None:
        listed = [w for group in self.param_groups for w in group["params"]]
        if list(map(id, listed)) != list(map(id, self._variables)):
            raise mistakes.rebuilt()
        for group in self.param_groups:
            self._check(group)
        self._recipes = {}
        self._valid_groups = [{**g, "params": list(g["params"])} for g in self.param_groups]

    def flush(self) -> None:
        """Under `gradient_accumulation_steps`, update now with whatever has been accumulated."""
        if self._accumulator.count:
            self._check_groups()
            means = self._accumulator.result()
            self._accumulator.reset()
            given = [(w, g) for w, g in zip(self._variables, means) if g is not None]
            _QUIET.copy().run(self._apply, given)

    def _clipped(self, given: list[Pair]) -> list[Pair]:
        ((how, limit),) = self._clip.items()
        gradients = [gradient for _, gradient in given]
        with no_grad():
            if how == "global_clipnorm":
                gradients = clipping.by_norm(gradients, limit)
            elif how == "clipnorm":
                gradients = [clipping.by_norm([gradient], limit)[0] for gradient in gradients]
            else:
                gradients = [clipping.by_value(gradient, limit) for gradient in gradients]
        return [(w, gradient) for (w, _), gradient in zip(given, gradients)]

    def _recipe(self, variable: Tensor) -> Recipe:
        place, w = self._places[variable], variable._value
        settings, state = self._valid_groups[self._groups[place]], self._states[place]
        moments = self._moments(settings)
        for name in moments:
            if name not in state:
                state[name] = np.zeros(w.shape or 1, w.dtype)
            elif state[name].dtype is not w.dtype:  # the model was cast, or the state loaded
                state[name] = state[name].astype(w.dtype)
        # With no moments, going by rows only saves time, and on a tiny table not even that.
        by_rows = self._moves_only_given_rows(settings) and (moments or w.size > 2048)
        return w.dtype, self._update(settings, w.dtype), state, moments if by_rows else None

    def _apply(self, given: list[Pair]) -> None:
        """Everything has been checked, so from here on nothing fails."""
        recipes = self._recipes
        for variable, gradient in self._clipped(given) if self._clip else given:
            w, recipe = variable._value, recipes.get(variable)
            if recipe is None or recipe[0] is not w.dtype:
                recipe = recipes[variable] = self._recipe(variable)
            dtype, update, state, moments = recipe
            state["step"] += 1
            if moments is not None and type(gradient) is IndexedSlices:
                # The same update, on just the rows that the gradient touches.
                rows, g = gradient.coalesce()._joined()
                part = state | {name: state[name].take(rows, 0) for name in moments}
                new = update(w.take(rows, 0), ascontiguousarray(value(g), dtype), part)
                del w  # or the table would have a second holder, and be copied
                writes.update(variable, new, rows)
                for name in moments:
                    put_rows(state[name], rows, part[name])
            else:
                # The new weights take g's order in memory, and a matrix product's rounding
                # depends on that. Loaded weights are in C order, so resuming needs it here too.
                # It also gives a lone number an axis, without which NumPy cannot write into it.
                new = update(w, ascontiguousarray(gradient._value, dtype), state)
                writes.update(variable, new if w.ndim else new[0])
        self.iterations += 1

    def state_dict(self) -> dict[str, NDArray[Any]]:
        """A copy of the settings, counts and moments, as a flat dict that `np.savez` can write."""
        return saving.save(self)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`, or from the result of `np.load`."""
        saving.load(self, state)

    def __getstate__(self) -> dict[str, Any]:
        # Another process has another clock, and works out its own recipes.
        return vars(self) | {"_cleared_at": 0, "_valid_groups": (), "_recipes": {}}

    def __repr__(self) -> str:
        shown = {**self.param_groups[0], **self._clip}
        listed = ", ".join(f"{name}={v}" for name, v in shown.items() if name != "params")
        return f"{type(self).__name__}({listed})"
