"""Leaving the engine by accident.

`float(t)` and `np.asarray(t)` give plain numbers, and whatever is computed from those is missing
from the gradient. Much code calls them without saying so, so they are refused while it matters.
"""

import sys
from types import FrameType

from minigrad.engine import record
from minigrad.engine.record import Node, Record, now
from minigrad.engine.scope import scope
from minigrad.engine.tensor import Tensor
from minigrad.errors import values as mistakes


def is_recorded(tensor: Tensor) -> bool:
    """Whether an op on this tensor, now, could still be part of a gradient."""
    for_backward, tapes = scope.get()
    node = tensor._node
    for tape in tapes:
        if node in tape._records or node in tape._watched:
            return True
        if tape._watch_all and tensor._trainable:
            return True
    return tensor._requires_grad and (for_backward or bool(tapes)) and reaches_a_leaf(node)


def reaches_a_leaf(start: Node) -> bool:
    """False for a consumed result, and for one made only from those, such as a sum of losses."""
    if not isinstance(start, Record):
        return True
    # Each answer is noted on `start`, so that a growing graph is not searched again at every op.
    nearest_first, seen = [start], {start}
    for node in nearest_first:
        if node.consumed:
            continue
        for _, parent in node.edges:
            if (
                not isinstance(parent, Record)
                or getattr(parent, "alive_at", 0) > record.last_consumed
            ):
                start.alive_at = now()
                return True
            if parent not in seen:
                seen.add(parent)
                nearest_first.append(parent)
    start.consumed = any(node.consumed for node in seen)
    return False


def check(how: str, tensor: Tensor) -> None:
    if is_recorded(tensor):
        raise mistakes.leaves_engine(how, tensor)


def is_formatting(caller: FrameType) -> bool:
    """Whether `caller` is in the middle of `"%f" % t`, which asks for `float(t)`."""
    import dis  # only on the way to an error, or to printing

    return any(
        instruction.offset == caller.f_lasti and instruction.argrepr in ("%", "%=")
        for instruction in dis.get_instructions(caller.f_code)
    )


def as_float(tensor: Tensor) -> float:
    if is_recorded(tensor) and not is_formatting(sys._getframe(2)):
        raise mistakes.leaves_engine("float(t), math.exp(t) or array[i] = t", tensor)
    return float(tensor.item())
