"""An optimizer's state as a flat dict of arrays, and back.

| Key | Holds |
|---|---|
| `optimizer`, `iterations`, `shapes.N` | its kind, its count of updates, each variable's shape |
| `groups.G.NAME`, `clip.NAME` | each setting of each group; the clipping limit |
| `sizes` | how many variables each group has |
| `state.N.NAME` | variable N's step count and moments |
| `plain` | the keys of any other entries of a state that are Python values, not arrays |
| `pending.every`, `.count`, `.weight` | `gradient_accumulation_steps`, and how far it has got |
| `pending.N.sum`, or `.indices` and `.values` | the gradient accumulated for variable N |
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.optim.accumulator import GradientAccumulator
from minigrad.optim.settings import Settings

Snapshot = dict[str, Any]
"""All that an optimizer holds, under public names. It is what a pickle stores."""

PARTS = ("shapes", "states", "iterations", "clip", "every", "pending")
"""The entries of a snapshot that the optimizer keeps as `_shapes`, `_states` and so on."""


def read_only(part: Any) -> NDArray[Any]:
    """A copy that refuses writes, since they would never reach the optimizer."""
    array = np.array(part)
    array.flags.writeable = False
    return array


def _names(group: Settings) -> list[str]:
    return [name for name in group if name not in ("params", "name")]


def to_arrays(kind: str, snapshot: Snapshot) -> dict[str, NDArray[Any]]:
    pending, groups = snapshot["pending"], snapshot["param_groups"]
    flat: dict[str, Any] = {
        "optimizer": kind,
        "iterations": snapshot["iterations"],
        "sizes": [len(g["params"]) for g in groups] if groups[1:] else [len(snapshot["shapes"])],
        "pending.every": snapshot["every"],
        "pending.count": pending.count,
        "pending.weight": pending.total_weight,
    }
    flat |= {f"clip.{name}": limit for name, limit in snapshot["clip"].items()}
    for g, group in enumerate(groups):
        flat |= {f"groups.{g}.{name}": group[name] for name in _names(group)}
    for n, (shape, state) in enumerate(zip(snapshot["shapes"], snapshot["states"])):
        flat[f"shapes.{n}"] = np.array(shape, np.int64)
        for name, part in state.items():
            flat[key := f"state.{n}.{name}"] = part
            if type(name) is not str or not (np.isscalar(part) or isinstance(part, np.ndarray)):
                raise mistakes.cannot_save(key, part)
            if name != "step" and not isinstance(part, np.ndarray | np.generic):
                flat.setdefault("plain", []).append(key)
    for n, total in enumerate(pending._sums):
        if isinstance(total, IndexedSlices):
            flat[f"pending.{n}.indices"] = np.concatenate([ids for ids, _ in total._chunks])
            flat[f"pending.{n}.values"] = np.concatenate([part for _, part in total._chunks])
        elif total is not None:
            flat[f"pending.{n}.sum"] = total._value
    return {key: read_only(part) for key, part in flat.items()}


def from_arrays(kind: str, saved: Mapping[str, Any], groups: list[Settings]) -> Snapshot:
    """The snapshot that `saved` holds, if it fits an optimizer with these groups."""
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
        keys.setdefault(".".join(key.split(".")[:-1][:2]) + ".", []).append(key)

    if (saved_kind := str(take("optimizer"))) != kind:
        raise mistakes.state_mismatch(f"it is from {saved_kind}, not {kind}")
    shapes = [tuple(take(f"shapes.{n}").tolist()) for n in range(len(keys.get("shapes.", [])))]
    sizes = take("sizes").tolist() if "sizes" in unread else None  # 0.1.0 did not save them
    if shapes and any(group["params"] for group in groups):
        check_fit(shapes, sizes, groups)
    plain = take("plain").tolist() if "plain" in unread else []
    for key in plain + [f"state.{n}.step" for n in range(len(shapes))]:
        unread[key] = take(key).item()

    pending = GradientAccumulator()
    pending.count, pending.total_weight = int(take("pending.count")), float(take("pending.weight"))
    if pending.count:
        pending._sums = [_sum(under(f"pending.{n}."), shape) for n, shape in enumerate(shapes)]
        pending._nesting = list(range(len(shapes)))
    read = [{k: take(f"groups.{n}.{k}").tolist() for k in _names(g)} for n, g in enumerate(groups)]
    snapshot = {
        "param_groups": [group | settings for group, settings in zip(groups, read)],
        "shapes": shapes,
        "states": [under(f"state.{n}.") for n in range(len(shapes))],
        "iterations": int(take("iterations")),
        "clip": {name: float(limit) for name, limit in under("clip.").items()},
        "every": int(take("pending.every")),
        "pending": pending,
    }
    if unread:
        raise mistakes.state_mismatch(f"'{min(unread)}' is not expected")
    return _without_extra_axes(snapshot) if sizes is None else snapshot


def _sum(parts: dict[str, Any], shape: tuple[int, ...]) -> Tensor | None:
    if parts.keys() == {"indices", "values"}:
        return IndexedSlices(parts["values"], parts["indices"], shape)
    if parts and (parts.keys() != {"sum"} or parts["sum"].shape != shape):
        raise mistakes.state_mismatch(f"an accumulated gradient does not have shape {shape}")
    return Tensor(parts["sum"]) if parts else None


def check_fit(shapes: list[Any], sizes: list[int] | None, groups: list[Settings]) -> None:
    """Refuse a state that is for other variables, or for the same ones grouped another way."""
    if shapes != (actual := [w.shape for group in groups for w in group["params"]]):
        raise mistakes.state_mismatch(f"it is for the shapes {shapes}, and not {actual}")
    if sizes not in (None, counts := [len(group["params"]) for group in groups]):
        raise mistakes.state_mismatch(f"its groups have {sizes} parameters, and not {counts}")


def check_moments(snapshot: Snapshot, needed: tuple[str, ...]) -> None:
    for n, (shape, state) in enumerate(zip(snapshot["shapes"], snapshot["states"])):
        if any(np.shape(part) != shape for name, part in state.items() if name != "step"):
            raise mistakes.state_mismatch(f"a moment of variable {n} does not have shape {shape}")
        if state["step"] and (lost := set(needed) - state.keys()):
            raise mistakes.state_mismatch(f"'state.{n}.{min(lost)}' is missing")


def upgraded(state: dict[str, Any]) -> Snapshot:
    """A pickle's state as a snapshot. Version 0.1.0 pickled `vars(optimizer)`."""
    if "version" in state:
        if state["version"] > 1:
            raise mistakes.state_mismatch("it is from a newer minigrad")
        return state
    snapshot = {k.lstrip("_"): part for k, part in state.items() if k[0] == "_"}
    added = {k: part for k, part in state.items() if k[0] != "_"}
    known = {*snapshot["defaults"], "params", "name"}  # other keys had no effect, and are refused
    groups = [{k: group[k] for k in group if k in known} for group in added.pop("param_groups")]
    snapshot["shapes"] = [w.shape for w in snapshot["variables"]] or snapshot["saved_shapes"]
    snapshot |= {"iterations": added.pop("iterations"), "pending": snapshot["accumulator"]}
    return _without_extra_axes(snapshot | {"param_groups": groups, "attributes": added})


def _without_extra_axes(snapshot: Snapshot) -> Snapshot:
    """Version 0.1.0 gave a lone number's moments the shape (1,)."""
    for shape, state in zip(snapshot["shapes"], snapshot["states"]):
        state.update({k: x[0] for k, x in state.items() if not shape and np.shape(x) == (1,)})
    return snapshot
