"""The gradient of a row lookup is zero except in the rows looked up, so keep only those rows.

`Scattered` holds a gradient as parts and their places, and adds by joining the two lists. If the
sum for a table is still `Rows` at the end of a pass, the user gets it as an `IndexedSlices`.
"""

import numpy as np

from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Op
from minigrad.ops.rows import merge_rows


class Rows(Scattered):
    """Parts that are all whole rows. Adding anything else to it gives a plain `Scattered`."""

    def compacted(self) -> Scattered:
        """Once the parts outweigh the table, repeated rows are added up."""
        ids = np.concatenate([index[0].ravel() for index in self.indices])
        rows = np.concatenate([part.reshape(-1, *self.shape[1:]) for part in self.parts])
        ids, rows = merge_rows(ids, rows, self.shape[0])
        return Rows(self.shape, (ids,), rows)


PARTS = frozenset({Scattered, Rows})
"""The kinds of gradient that must be made dense before a rule can read them."""

GATHER = Op(
    "gather",
    lambda x, index: x.take(index[0], 0),
    lambda g, out, x, index: Rows(x.shape, index, g),
    reads="shapes",
)
