"""The gradient of a row lookup is zero except in the rows looked up, so keep only those rows.

`Scattered` holds a gradient as parts and their places, and adds by joining the two lists. If the
sum for a table is still `Rows` at the end of a pass, the user gets it as an `IndexedSlices`.
"""

from minigrad.ops.indexing import Scattered
from minigrad.ops.op import Op


class Rows(Scattered):
    """Parts that are all whole rows. Adding anything else to it gives a plain `Scattered`."""


PARTS = frozenset({Scattered, Rows})
"""The kinds of gradient that must be made dense before a rule can read them."""

GATHER = Op(
    "gather",
    lambda x, index: x.take(index[0], 0),
    lambda g, out, x, index: Rows(x.shape, index, g),
    reads="shapes",
)
