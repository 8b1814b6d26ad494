"""`draw`: the graph behind a tensor, with every op, value and gradient."""

from typing import Any

from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor
from minigrad.engine.values import read_only
from minigrad.ops.unread import is_dropped
from minigrad.viz import text
from minigrad.viz.boxes import Layout
from minigrad.viz.graph import Box
from minigrad.viz.picture import Picture
from minigrad.viz.trace import Trace

_MOST_WEIGHTS = 20  # of one fold, in the table


def _line(box: Box) -> list[str]:
    value = "not kept" if is_dropped(box.value) else text.brief(box.value)
    gradient = "constant" if box.gradient is None else text.brief(box.gradient)
    return [box.title, str(box.value.shape), value, gradient]


class Drawing(Picture):
    """What `draw` returns. It shows itself in a notebook, and prints as a table.

    Attributes:
        digraph: The `graphviz.Digraph`, to customise.
        values: By name, each tensor's value as the forward pass saw it.
        gradients: By name, each gradient: an array, or an `IndexedSlices`.
        notes: What the caption says about folding, hooks and the like.
    """

    def __init__(self, trace: Trace, direction: str | None) -> None:
        layout = Layout(trace, trace.units, direction, in_steps=False)
        shown = [x for box in layout.view.boxes for x in [*box.weights[:_MOST_WEIGHTS], box]]
        rows = [["tensor", "shape", "value", "grad"], *map(_line, shown)]
        super().__init__(layout.digraph(caption=layout.key()), text.table(rows, *layout.notes))
        self.notes = layout.notes
        self.values = {b.name: read_only(b.value) for b in trace.boxes if b.value is not None}
        reached = [box for box in trace.boxes if box.gradient is not None]
        self.gradients = {box.name: read_only(box.gradient) for box in reached}


def draw(
    target: Tensor,
    tape: GradientTape | None = None,
    *,
    gradient: Any = None,
    depth: int | None = None,
    max_ops: int | None = None,
    direction: str | None = None,
) -> Drawing:
    """Draw the graph behind `target`, before its backward pass or straight after it.

    >>> import minigrad as mg
    >>> w = mg.tensor(3.0, requires_grad=True)
    >>> loss = (w - 1) ** 2
    >>> mg.draw(loss)
    tensor      shape  value  grad
    w           ()     3      4
    t1 = w − 1  ()     2      4
    loss = t1²  ()     4      1

    Args:
        target: Usually a loss.
        tape: The tape that recorded it, in TensorFlow's style.
        gradient: The upstream gradient of `target`, in place of ones.
        depth: How many levels of modules, layers and loops to open. Unless given, as many as
            fit a slide, with each of minigrad's own layers left as one box.
        max_ops: Show only so many ops, those nearest `target`, and fold the rest into one box.
            Unless given, a picture of over 150 boxes is folded down to 12.
        direction: "LR" for one row from left to right, or "TB" for top to bottom. Unless given,
            a long graph is wrapped into several rows.
    """
    return Drawing(Trace(target, tape, gradient, max_ops, depth), direction)
