"""Choosing what NumPy does on an overflow or a NaN, for one call."""

from collections.abc import Callable
from contextvars import Context, copy_context
from typing import Any

import numpy as np


def handled(**how: Any) -> Callable[[], Context]:
    """Makes copies of the current context in which `np.errstate(**how)` is in force.

    NumPy keeps that setting in a context variable. Setting it in a copy is several times quicker
    than a `with` block, and not even Ctrl-C can leave the user's own setting changed.
    """
    prepared = Context()
    prepared.run(np.errstate(**how).__enter__)
    ((variable, setting),) = prepared.items()

    def context() -> Context:
        copy = copy_context()
        copy.run(variable.set, setting)
        return copy

    return context
