"""Leaving the engine by accident.

`float(t)` and `np.asarray(t)` give plain numbers, and whatever is computed from those is missing
from the gradient. Much code calls them without saying so, so they are refused while it matters.
"""

from weakref import WeakKeyDictionary

from minigrad.core import lifetime
from minigrad.core.scope import scope
from minigrad.core.tensor import Node, Record, Tensor, is_watched, now
from minigrad.errors import values as mistakes
from minigrad.guards import threads


def is_recorded(tensor: Tensor, other: object = None) -> bool:
    """Whether an op on this tensor, and on any other operand, would be recorded now."""
    for_backward, tapes, _ = scope.get()
    recorded = (for_backward and tensor._requires_grad) or is_watched(tensor._node, tapes)
    return recorded or (isinstance(other, Tensor) and is_recorded(other))


def is_live(tensor: Tensor) -> bool:
    """Whether an op on this tensor, now, could still be part of a gradient."""
    node = tensor._node
    if any([node in tape._records or node in tape._watched for tape in scope.get()[1]]):
        return True
    return is_recorded(tensor) and reaches_a_leaf(node)


# Each answer is noted with its time, so that a growing graph is not searched again at every op.
_answers: WeakKeyDictionary[Record, int | None] = WeakKeyDictionary()


def reaches_a_leaf(start: Node) -> bool:
    """False for a consumed result, and for one made only from those, such as a sum of losses."""
    if not isinstance(start, Record):
        return True
    nearest_first, seen = [start], {start}
    for node in nearest_first:
        if node.consumed or (reached := _answers.get(node, 0)) is None:
            continue
        parents = [parent for _, parent in node.edges]
        if reached > lifetime.last_consumed or not all([type(x) is Record for x in parents]):
            _answers[start] = now()
            return True
        for parent in parents:
            if isinstance(parent, Record) and parent not in seen:
                seen.add(parent)
                nearest_first.append(parent)
    _answers[start] = None
    return False


def check(how: str, tensor: Tensor) -> None:
    if is_live(tensor):
        raise mistakes.leaves_engine(how, tensor)
    threads.check(tensor)
