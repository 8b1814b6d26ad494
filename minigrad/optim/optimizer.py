"""Everything around `update(w, g, state)`, which is all that a kind of optimizer has to write.

The two styles differ only in where the gradients come from: `step()` reads each parameter's
`.grad`, and `apply_gradients()` is handed them. Both end in `_update_all`.
"""

import copy
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from minigrad.core.backward import zero_grad
from minigrad.core.scope import announce
from minigrad.engine import storage
from minigrad.engine.modes import enable_grad
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.guards import cuts
from minigrad.optim import clipping, pairs, saving
from minigrad.optim.accumulator import GradientAccumulator
from minigrad.optim.groups import FIELDS, Grouped
from minigrad.optim.pairs import Pair
from minigrad.optim.saving import Snapshot
from minigrad.optim.updates import State, Write, commit, narrowed, on_copies, on_rows

# WebAssembly has no flag to tell of an overflow, so there every update is worked out in float64.
_LEAST = 8 if sys.platform in ("emscripten", "wasi") else 4


class Optimizer(Grouped):
    """The base of every optimizer. To make your own, write `update`.

    >>> import minigrad as mg
    >>> class SignDescent(mg.optim.Optimizer):
    ...     def update(self, w, g, state):
    ...         return w - self.lr * np.sign(g)
    >>> w = mg.Variable([1.0, 1.0])
    >>> SignDescent([w], lr=0.25).apply([[30.0, -0.1]])
    >>> w.tolist()
    [0.75, 1.25]

    Args:
        params: The tensors to update. Leave it out to give them with the first update.
        lr: The learning rate, 0.001 unless given.
        learning_rate: Keras's name for `lr`.
        global_clipnorm: Scale all gradients together, so that their joint norm is at most this.
        clipnorm: Scale each gradient on its own, so that its norm is at most this.
        clipvalue: Limit each element of each gradient to ± this.
        gradient_accumulation_steps: Update only on every nth call, with the mean of the n
            gradients. For unequal micro-batches pass `weight=`, and `flush()` the leftover.

    Attributes:
        defaults: On a subclass, its settings besides `lr`. Each becomes a keyword and an attribute.
        param_groups: As in PyTorch, a list of dicts with "params", "lr" and the other settings.
        lr: The learning rate. Setting it sets it for every group. `learning_rate` is the same.
        iterations: How many updates have been made.
    """

    _moments: ClassVar[tuple[str, ...]] = ()  # what a saved state must hold after an update

    def update(self, w: Any, g: Any, state: State) -> Any:
        """Return one parameter's new weights. Here `self.lr` is the rate of its group.

        Args:
            w: Its weights, as a NumPy array.
            g: Its gradient, of the same shape, already accumulated and clipped.
            state: Its own dict, kept from one update to the next. At first it holds only "step",
                which is counted for you, from 1.
        """
        raise mistakes.no_update(self)

    def _by_rows(self, variable: Tensor) -> bool:
        """Whether to update only the rows that a sparse gradient touches."""
        return False

    # PyTorch's style.

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Clear every parameter's `.grad`, so that the next `backward()` starts from nothing."""
        if not self._variables:
            raise mistakes.not_built("zero_grad()")
        zero_grad(self._variables, set_to_none)

    def step(self, closure: Any = None, *, weight: float = 1) -> Any:
        """Update each parameter from its `.grad`. One whose `.grad` is None is left alone.

        Args:
            closure: If given, it is called first to compute the loss, which is returned.
            weight: This micro-batch's share, under `gradient_accumulation_steps`.
        """
        if closure is not None:
            loss = enable_grad()(closure)()
            Optimizer.step(self, weight=weight)
            return loss
        given = [(w, w._grad) for w in self._variables if w._grad is not None]
        if not given or len(given) < len(self._variables) or pairs.wasted(given[0]):
            if all(map(pairs.wasted, given)):
                raise pairs.why_no_gradients(self._variables)
            cuts.look_at_update(self._variables, given, "step", self._iterations)
        self._receive("step", given, weight)

    # TensorFlow's style.

    def apply_gradients(self, grads_and_vars: Iterable[Any], *_: Any, weight: float = 1) -> None:
        """Update from (gradient, variable) pairs."""
        self.apply(*pairs.unzip(grads_and_vars, *_), weight=weight)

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
        gradients, variables = pairs.as_lists(grads, trainable_variables, self._variables)
        given = pairs.matched(gradients, variables, self._variables)
        if not self._variables:
            self.build(variables)
        if len(given) < len(variables):
            cuts.look_at_update(variables, given, "apply_gradients", self._iterations)
        self._receive("apply_gradients", given, weight)

    # Both styles.

    def _receive(self, event: str, given: list[Pair], weight: float) -> None:
        """Update now, or add to the accumulation and update if that completes it."""
        announce("before step", given)
        if self._every == 1:
            self._update_all(given, self._pending)
        else:
            self._current_settings()
            by_variable, pending = dict(given), copy.copy(self._pending)
            pending.add([by_variable.get(w) for w in self._variables], weight)
            self._update_from(pending, self._every)
        announce(event, given, self)

    def flush(self) -> None:
        """Under `gradient_accumulation_steps`, update now with whatever has been accumulated."""
        self._update_from(pending := self._pending, 1)
        if pending.count:
            announce("flush", list(zip(self._variables, pending.result())), self)

    def _update_from(self, pending: GradientAccumulator, needed: int) -> None:
        if pending.count < needed:
            self._pending: GradientAccumulator = pending
        else:
            given = [(w, g) for w, g in zip(self._variables, pending.result()) if g is not None]
            self._update_all(given, GradientAccumulator())

    @np.errstate(all="ignore", over="raise")
    def _update_all(self, given: list[Pair], pending: GradientAccumulator) -> None:
        """Work out every change before making any, so that an error changes nothing."""
        try:
            commit(self._plan(given, pending, least=_LEAST))
        except FloatingPointError:  # an infinite moment would freeze its weight for ever
            with np.errstate(all="ignore"):
                commit(self._plan(given, pending, least=8))

    def _plan(self, given: list[Pair], pending: GradientAccumulator, least: int) -> list[Write]:
        """The writes of one update, computed in floats of `least` bytes or more."""
        states, settings, plan = self._states.copy(), self._current_settings(), []
        for w, g in clipping.clipped(given, self._clip) if self._clip else given:
            own = settings[n := self._variables[w]]
            state = states[n] = {**states[n], "step": states[n]["step"] + 1}
            if g.is_sparse and own._by_rows(w):
                plan += on_rows(partial(self._new, own, least), w, g, state)
            else:
                plan.append((storage.replace, w, self._new(own, least, w._value, g._value, state)))
        after = {"_states": states, "_iterations": self._iterations + 1, "_pending": pending}
        return [*plan, (dict.update, vars(self), after)]

    def _new(self, own: Any, least: int, w: Any, g: Any, state: State) -> Any:
        """One parameter's new weights, from `update` under its `own` settings."""
        update = own.update if self._built_in else partial(on_copies, self, own)
        if (dtype := w.dtype) is not g.dtype or dtype.itemsize < least:
            wider = np.promote_types(dtype, f"f{least}")  # in float16, `eps` and 0.0001² are 0
            w, g = np.asarray(w, wider), np.asarray(g, wider)
        new = update(w, g, state)
        return new if new.dtype is dtype else narrowed(new, dtype, state, self._built_in)

    # Looking and saving.

    @property
    def state(self) -> dict[Tensor, State]:
        """A read-only copy of each variable's step count and moments, under PyTorch's names."""
        return {
            w: {k: saving.read_only(x) if isinstance(x, np.ndarray) else x for k, x in kept.items()}
            for w, kept in zip(self._variables, self._states)
        }

    def state_dict(self) -> dict[str, NDArray[Any]]:
        """A read-only copy of the settings, counts and moments, flat for `np.savez` to write."""
        return saving.to_arrays(type(self).__name__, Optimizer.__getstate__(self))

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`, or from the result of `np.load`."""
        loaded = saving.from_arrays(type(self).__name__, state, self.param_groups)
        if not loaded["shapes"] and self._variables:  # it was saved before `build`
            loaded |= {"shapes": self._shapes, "states": [{"step": 0} for _ in self._shapes]}
        if self._built_in:
            saving.check_moments(loaded, self._moments)
        plan: list[Write] = [(dict.update, vars(self), {f"_{k}": loaded[k] for k in saving.PARTS})]
        for group, new in zip(self.param_groups, map(self._checked, loaded["param_groups"])):
            plan.append((dict.update, group, {name: new[name] for name in self.defaults}))
        commit(plan)

    def __getstate__(self) -> Snapshot:
        parts = {name: getattr(self, f"_{name}") for name in saving.PARTS}
        added = {k: v for k, v in vars(self).items() if k not in FIELDS}
        return {"version": 1, "param_groups": self.param_groups, **parts, "attributes": added}

    def __setstate__(self, state: Snapshot) -> None:
        state = saving.upgraded(state)
        vars(self).update(state["attributes"], **{f"_{k}": state[k] for k in saving.PARTS})
        self._set_groups(state["param_groups"])
