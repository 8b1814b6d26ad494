"""What notices a learner's mistakes. Each listens to the core, which knows nothing of them.

- `ledger.py` notes which lines added to each `.grad`, cleared it and used it.
- `origins.py` follows gradients through arithmetic, and so sees an update made by hand.
- `nans.py` names the op behind a NaN or inf, once `unselected.py` has seen to `where`.
- `exits.py` refuses to turn a recorded tensor into plain numbers by accident.
- `threads.py` refuses to let part of a function under `grad` run in another thread.
- `cuts.py` finds weights that no gradient reaches, and `untrained.py` those that no update does.
- `layers.py` checks what a loss is given, and that dropout follows the mode.
"""

from minigrad.core.scope import listeners
from minigrad.guards import ledger

listeners.append(ledger.hear)
