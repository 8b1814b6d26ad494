"""Seeing backpropagation. Nothing here changes a gradient or consumes a graph.

- `trace.py` watches the real reverse loop. `drawing.py` and `replaying.py` show what it saw.
- `terms.py` and `formulas.py` turn a local rule into the formula that is shown for it.
- `explaining.py` and `events.py` read the ledger.
- `rows.py` shows what optimizers do with a sparse gradient.

Graphviz and matplotlib are slow to load, so each is imported only when a picture needs it.
"""

from minigrad.errors import console
from minigrad.viz.drawing import Drawing, draw
from minigrad.viz.events import History, history
from minigrad.viz.explaining import Explanation, explain
from minigrad.viz.loops import LoopPage
from minigrad.viz.replaying import Replay, replay
from minigrad.viz.rows import RowsPicture, draw_rows

__all__ = [
    "Drawing", "Explanation", "History", "LoopPage", "Replay", "RowsPicture",
    "draw", "draw_rows", "explain", "history", "replay",
]  # fmt: skip

console.tolerate_any_sign()
