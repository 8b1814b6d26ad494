"""Seeing backpropagation. Nothing here changes a gradient or consumes a graph.

- `trace.py` watches the real reverse loop. `drawing.py` and `replaying.py` show what it saw.
- `folding.py` makes one box of a layer or a loop. `boxes.py` and `labels.py` write the boxes.
- `terms.py` and `formulas.py` turn a local rule into the formula that is shown for it.
- `explaining.py` and `recording.py` read the ledger. `loops.py` makes a page of a history.
- `page.py` and `web/` hold what that page shares with the replay's, from `walkthrough.py`.
- `rows.py`, `layers.py` and `paths.py` make charts of training.

Graphviz and matplotlib are slow to load, so each is imported only when a picture needs it.
"""

from minigrad.errors import console
from minigrad.viz.drawing import Drawing, draw
from minigrad.viz.events import History, history
from minigrad.viz.explaining import Explanation, explain
from minigrad.viz.loops import LoopPage
from minigrad.viz.paths import draw_paths
from minigrad.viz.replaying import Replay, replay
from minigrad.viz.rows import RowsPicture, draw_rows
from minigrad.viz.steps import Step

__all__ = [
    "Drawing", "Explanation", "History", "LoopPage", "Replay", "RowsPicture", "Step",
    "draw", "draw_paths", "draw_rows", "explain", "history", "replay",
]  # fmt: skip

console.tolerate_any_sign()
