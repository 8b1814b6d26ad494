"""Loading a model's state: everything is read and checked before anything is changed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from minigrad.engine import storage, values
from minigrad.engine.tensor import Tensor
from minigrad.errors import training as mistakes
from minigrad.guards import untrained
from minigrad.optim.updates import commit


def load(tensors: dict[str, Tensor], state: Mapping[str, Any], strict: bool) -> None:
    """Give each tensor its saved value. A shared one needs only one of its names."""
    if not isinstance(state, Mapping):
        raise mistakes.not_a_state(state)
    loaded: dict[Tensor, Any] = {}
    for name, tensor in tensors.items():
        if name not in state:
            continue
        given = state[name]
        given = given.numpy() if isinstance(given, Tensor) else np.asarray(given)
        if given.shape != tensor.shape:
            raise mistakes.state_mismatch(f"'{name}' has shape {given.shape}, not {tensor.shape}")
        array = values.owned(given, tensor.dtype)
        if tensor in loaded and not np.array_equal(loaded[tensor], array, equal_nan=True):
            raise mistakes.state_mismatch(f"'{name}' is shared here, but its saved values differ")
        loaded[tensor] = array

    missing = [name for name, tensor in tensors.items() if tensor not in loaded]
    if missing and (strict or not loaded):
        raise mistakes.state_mismatch(f"it lacks {missing}")
    if strict and (extra := [name for name in state if name not in tensors]):
        raise mistakes.state_mismatch(f"the model has no {extra}")
    commit([(storage.replace, tensor, array) for tensor, array in loaded.items()])
    untrained.excuse(loaded)
