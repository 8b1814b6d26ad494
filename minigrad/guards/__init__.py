"""What notices a learner's mistakes. Each listens to the core, which knows nothing of them.

- `ledger.py` notes which lines added to each `.grad`, cleared it and used it.
- `origins.py` follows gradients through arithmetic, and so sees an update made by hand.
- `nans.py` names the op behind a NaN, once `unselected.py` has ruled out what `where` left out.
- `exits.py` refuses to turn a recorded tensor into plain numbers by accident.
"""

from minigrad.core.scope import listeners
from minigrad.guards import ledger

listeners.append(ledger.hear)
