"""Looking up rows of a table, which gives a sparse gradient."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from minigrad.core.sparse import GATHER
from minigrad.engine import storage
from minigrad.errors import values as mistakes
from minigrad.ops.dispatch import implements
from minigrad.ops.indexing import GETITEM, checked_ids
from minigrad.ops.op import derived
from minigrad.ops.shapes import along


def rows_of(table: Any, ids: Any) -> Any:
    """`table[ids]`, for checked ids. A large table can still be updated in place afterwards."""
    if getattr(table, "_buffer", None):
        return storage.read_part(GATHER, table, (ids,))[0]
    return table._apply(GATHER, table, (ids,))


@implements(torch_differs=mistakes.TORCH_GATHER)
def gather(params: Any, indices: Any, axis: Any = 0) -> Any:
    """Look up slices along an axis. Rows of a leaf give a sparse gradient, an `IndexedSlices`.

    >>> import minigrad as mg
    >>> table = mg.zeros(5, 2, requires_grad=True)
    >>> mg.gather(table, [3, 1, 3]).sum().backward()
    >>> table.grad.indices.tolist()
    [3, 1, 3]
    """
    if type(axis) is not int and np.ndim(axis):
        raise mistakes.differs_in_torch("gather(input, dim, index)", mistakes.TORCH_GATHER)
    axis = normalize_axis_index(axis, params.ndim)
    ids = derived(checked_ids, indices, params.shape[axis])
    return GETITEM(params, along(axis, ids)) if axis else rows_of(params, ids)
