"""An optimizer's state as a flat dict of arrays, and back.

| Key | Holds |
|---|---|
| `optimizer`, `iterations`, `shapes.N` | its kind, its count of updates, each variable's shape |
| `groups.G.NAME`, `clip.NAME` | each setting of each group; the clipping limit |
| `state.N.NAME` | variable N's step count and moments |
| `pending.every`, `.count`, `.weight` | `gradient_accumulation_steps`, and how far it has got |
| `pending.N.sum`, or `.indices` and `.values` | the gradient accumulated for variable N |
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.optim.accumulator import GradientAccumulator

if TYPE_CHECKING:
    from minigrad.optim.optimizer import Optimizer


def frozen(part: Any, variable: Tensor) -> Any:
    if not isinstance(part, np.ndarray):
        return part
    copy = part.reshape(variable.shape).copy()
    copy.flags.writeable = False
    return copy


def save(optimizer: Optimizer) -> dict[str, NDArray[Any]]:
    pending = optimizer._accumulator
    flat: dict[str, Any] = {
        "optimizer": type(optimizer).__name__,
        "iterations": optimizer.iterations,
        "pending.every": optimizer._every,
        "pending.count": pending.count,
        "pending.weight": pending.total_weight,
    }
    flat |= {f"clip.{name}": limit for name, limit in optimizer._clip.items()}
    for g, group in enumerate(optimizer.param_groups):
        flat |= {f"groups.{g}.{name}": group[name] for name in optimizer._defaults}
    shapes = [variable.shape for variable in optimizer._variables] or optimizer._saved_shapes
    for n, (shape, state) in enumerate(zip(shapes, optimizer._states)):
        flat[f"shapes.{n}"] = np.array(shape, np.int64)
        flat |= {f"state.{n}.{name}": part for name, part in state.items()}
    for n, total in enumerate(pending._sums):
        if isinstance(total, IndexedSlices):
            flat[f"pending.{n}.indices"] = np.concatenate([ids for ids, _ in total._chunks])
            flat[f"pending.{n}.values"] = np.concatenate([part for _, part in total._chunks])
        elif total is not None:
            flat[f"pending.{n}.sum"] = total._value
    return {key: np.array(part) for key, part in flat.items()}


def check_shapes(saved: Sequence[tuple[int, ...]], variables: Sequence[Tensor]) -> None:
    shapes = [variable.shape for variable in variables]
    if list(saved) != shapes:
        raise mistakes.state_mismatch(f"it is for the shapes {list(saved)}, and not {shapes}")


def load(optimizer: Optimizer, saved: Mapping[str, Any]) -> None:
    """Read and check all of it, and only then change the optimizer."""
    if not isinstance(saved, Mapping):
        raise mistakes.not_a_state(saved)
    unread = {key: np.array(saved[key]) for key in saved}

    def take(key: str) -> Any:
        if key not in unread:
            raise mistakes.state_mismatch(f"'{key}' is missing")
        return unread.pop(key)

    def under(prefix: str) -> dict[str, Any]:
        return {key.removeprefix(prefix): take(key) for key in keys.get(prefix, [])}

    keys: dict[str, list[str]] = {}
    for key in unread:
        keys.setdefault(key.rpartition(".")[0] + ".", []).append(key)

    kind, iterations = str(take("optimizer")), int(take("iterations"))
    if kind != type(optimizer).__name__:
        raise mistakes.state_mismatch(f"it is from {kind}, not {type(optimizer).__name__}")
    shapes = [tuple(take(f"shapes.{n}").tolist()) for n in range(len(keys.get("shapes.", [])))]
    if shapes and optimizer._variables:
        check_shapes(shapes, optimizer._variables)

    groups = []
    for g, group in enumerate(optimizer.param_groups):
        groups.append(group | {n: take(f"groups.{g}.{n}").tolist() for n in optimizer._defaults})
        optimizer._check(groups[-1])
    clip = {name: float(limit) for name, limit in under("clip.").items()}

    states = []
    for n, shape in enumerate(shapes):
        state = under(f"state.{n}.")
        if "step" not in state:
            raise mistakes.state_mismatch(f"'state.{n}.step' is missing")
        step = int(state.pop("step"))
        if any(moment.shape != (shape or (1,)) for moment in state.values()):
            raise mistakes.state_mismatch(f"a moment of variable {n} does not have shape {shape}")
        group = groups[optimizer._groups[n] if optimizer._variables else 0]
        if step and state and (lost := set(optimizer._moments(group)) - state.keys()):
            raise mistakes.state_mismatch(f"'state.{n}.{min(lost)}' is missing")
        states.append({"step": step, **state})

    every, pending = int(take("pending.every")), GradientAccumulator()
    pending.count, pending.total_weight = int(take("pending.count")), float(take("pending.weight"))
    if pending.count:
        pending._sums = [_sum(under(f"pending.{n}."), shape) for n, shape in enumerate(shapes)]
        pending._nesting = list(range(len(shapes)))
    if unread:
        raise mistakes.state_mismatch(f"'{min(unread)}' is not expected")

    for group, loaded in zip(optimizer.param_groups, groups):
        group.update(loaded)
    optimizer._states = states or [{"step": 0} for _ in optimizer._variables]
    optimizer._valid_groups = ()
    optimizer._saved_shapes, optimizer.iterations = shapes, iterations
    optimizer._clip, optimizer._every, optimizer._accumulator = clip, every, pending


def _sum(parts: dict[str, Any], shape: tuple[int, ...]) -> Tensor | None:
    if parts.keys() == {"indices", "values"}:
        return IndexedSlices(parts["values"], parts["indices"], shape)
    if parts and (parts.keys() != {"sum"} or parts["sum"].shape != shape):
        raise mistakes.state_mismatch(f"an accumulated gradient does not have shape {shape}")
    return Tensor(parts["sum"]) if parts else None
