"""Each op's forward function and local rules, in plain NumPy. Nothing here imports `Tensor`.

Start with `op.py`, then `elementwise.py`, `reductions.py`, `shapes.py` and `indexing.py`. Most of
the rest is NumPy composed from those. Importing a module registers what it defines.
"""

from importlib import import_module
from pkgutil import iter_modules

from minigrad.ops.op import OPS, Op

__all__ = ["OPS", "Op"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
