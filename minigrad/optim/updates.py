"""Calling an optimizer's `update`, and making its results take effect all together."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from minigrad.engine import storage
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.ops.op import value
from minigrad.ops.rows import put_rows

State = dict[str, Any]
"""What an optimizer remembers of one parameter: "step", and moments such as "exp_avg"."""

Update = Callable[[Any, Any, State], Any]

Write = tuple[Callable[[Any, Any], object], Any, Any]
"""A call such as `dict.update(a, b)`, put off until later. Making it twice does no harm."""


def commit(plan: list[Write]) -> None:
    """Make every write. Ctrl-C part way through takes effect only after the last."""
    try:
        for write, target, new in plan:
            write(target, new)
    except BaseException:
        for write, target, new in plan:
            write(target, new)
        raise


def narrowed(new: Any, dtype: np.dtype[Any], state: State, moments_too: bool) -> Any:
    """The new weights in their own dtype. A moment stays wider only for as long as it must."""
    usual = np.promote_types(dtype, np.float32)
    for name, part in state.items() if moments_too else ():
        if name != "step" and part.dtype != usual and np.all(abs(part) < np.finfo(usual).max):
            state[name] = part.astype(usual)
    return new.astype(dtype)


def on_rows(update: Update, variable: Tensor, gradient: Any, state: State) -> list[Write]:
    """The same update, on just the rows that a sparse gradient touches."""
    rows, g = gradient.coalesce()._joined()
    tables = {name: x for name, x in state.items() if getattr(x, "shape", None) == variable.shape}
    state.update({name: table.take(rows, 0) for name, table in tables.items()})
    new = update(storage.peek(variable).take(rows, 0), value(g), state)
    plan: list[Write] = [(partial(storage.replace, rows=rows), variable, new)]
    for name, part in state.items():
        if getattr(part, "shape", None) == new.shape:
            table = tables[name] if name in tables else np.zeros(variable.shape, part.dtype)
            state[name] = table.astype(np.promote_types(table.dtype, part.dtype), copy=False)
            plan.append((partial(put_rows, state[name]), rows, part))
    return plan


def on_copies(optimizer: Any, settings: Any, w: Any, g: Any, state: State) -> Any:
    """Call a user's `update`, which is free to write to its arguments, and check its result."""
    update, step = optimizer.update, state["step"]
    state.update(copy.deepcopy(state))
    try:
        vars(optimizer).update(vars(settings))  # for this call, `self.lr` is the group's
        # In float64 a second try after an overflow would be no better, so do not ask for one.
        with np.errstate(over="ignore" if w.dtype == np.float64 else None):
            new = update(np.array(w, order="C"), np.array(g, order="C"), state)
    except KeyError as error:
        error.add_note(mistakes.STATE_STARTS_WITH_STEP)
        raise
    finally:
        for name in vars(settings):
            vars(optimizer).pop(name, None)
    if state.get("step") != step:
        raise mistakes.step_changed()
    if not isinstance(new, np.ndarray | np.generic | float | int):
        raise mistakes.update_returned(update, type(new).__name__, w.shape)
    new = np.asarray(new)
    if new.shape != w.shape or new.dtype.kind not in "fiu":
        raise mistakes.update_returned(update, f"{new.dtype} of shape {new.shape}", w.shape)
    # A copy, since the user may have kept the array, and may write to it again.
    return new.astype(w.dtype, "C") if new.ndim else w.dtype.type(new)
