"""Each op's forward function and local rules, in plain NumPy. Nothing here imports `Tensor`.

Start with `op.py`, then `elementwise.py`, `reductions.py`, `shapes.py` and `indexing.py`. Most of
the rest is NumPy composed from those. Importing a module registers what it defines.
"""

from minigrad.ops import (  # noqa: F401
    cumulative,
    einsum,
    elementwise,
    factorizations,
    indexing,
    joining,
    linalg,
    neural,
    no_gradient,
    norms,
    numerics,
    ordering,
    padding,
    piecewise,
    polynomials,
    products,
    reductions,
    scipy_special,
    selecting,
    shapes,
    skipping_nan,
    smooth,
    standardizing,
    statistics,
    ufunc_methods,
    views,
    writers,
)
from minigrad.ops.op import OPS, Op

__all__ = ["OPS", "Op"]
