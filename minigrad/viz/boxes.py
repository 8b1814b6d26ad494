"""A view of a trace as a `graphviz.Digraph`: boxes and arrows, in one row or several."""

import math
import textwrap
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from minigrad.errors.values import bad_value
from minigrad.viz import labels, shading, style, text, wrapping
from minigrad.viz.folding import Unit, View
from minigrad.viz.graph import Box, Moment
from minigrad.viz.labels import font, row, table
from minigrad.viz.trace import Trace

_LONGEST_ROW = 16  # a graph that is deeper, and cannot be wrapped, runs down the page
# The widest graphs that stay in one row, in points. Wrapping costs height, and so it pays later
# when every tensor is shown in full, in a tall box.
_WIDEST, _WIDEST_IN_FULL = 1100, 1500
_MOST_DETOUR = 300  # in columns passed by all arrows together; layout time grows steeply with it
_FINISHED = Moment(math.inf)
_OUTLINES = {
    "leaf": {"color": style.INK, "penwidth": "1.8"},
    "constant": {"style": "rounded,filled,dashed"},
    "folded": {"shape": "box3d", "style": "filled", "fillcolor": style.SHADE, "margin": "0.1,0.08"},
}
_KEY = {
    "leaf": "Bold outline: a leaf.",
    "constant": "Dashed: a constant, which gets no gradient.",
    "folded": "A solid block is a layer or a loop, with its output: depth= opens it.",
}


def _long_arrows(boxes: Sequence[Box]) -> set[tuple[Box, Box]]:
    """Those to leave out. A weight used in every turn of a loop makes a thicket of them."""
    from_end = wrapping.columns_from_end(boxes)
    arrows = [(source, box) for box in reversed(boxes) for source in dict.fromkeys(box.inputs)]
    passed = {(source, box): from_end[source] - from_end[box] - 1 for source, box in arrows}
    if sum(passed.values()) <= _MOST_DETOUR:
        return set()
    shortest_first = sorted(arrows, key=passed.__getitem__)
    totals = accumulate([passed[arrow] for arrow in shortest_first])
    return {arrow for arrow, total in zip(shortest_first, totals) if total > _MOST_DETOUR / 3}


class Layout:
    """Draws some of a trace's ops and folds, finished or at any moment of its replay."""

    def __init__(
        self, trace: Trace, units: list[Unit], direction: Any, in_steps: bool, inside: str = ""
    ) -> None:
        if direction not in (None, "LR", "TB"):
            raise bad_value("direction", direction, "'LR' (left to right) or 'TB' (top to bottom)")
        self.trace, self.view = trace, View(units, inside)
        boxes = self.view.boxes
        self.ids = {box: f"n{i}" for i, box in enumerate(boxes)}
        depth: dict[Box, int] = {}
        for box in boxes:
            depth[box] = 1 + max([depth[source] for source in box.inputs], default=0)
        # The longest chain is kept straight, so that the picture is a row and not a staircase.
        self._spine: dict[Box, Box] = {}
        box = boxes[-1]
        while box.inputs:
            self._spine[box] = max(box.inputs, key=depth.__getitem__)
            box = self._spine[box]
        self.labels = labels.Labels(boxes, in_steps)
        widths = {box: self.labels.width(box) for box in boxes}
        widest = _WIDEST if any(self.labels.is_mapped(b.value) for b in boxes) else _WIDEST_IN_FULL
        self._rows = [boxes] if direction else wrapping.wrapped(widths, widest)
        self._is_wrapped = len(self._rows) > 1
        across = self._is_wrapped or depth[boxes[-1]] <= _LONGEST_ROW
        self.direction = direction or ("LR" if across else "TB")
        self.labels.upright &= self.direction == "LR"
        self._left_out = set() if self._is_wrapped else _long_arrows(boxes)
        self.notes = list(trace.notes)
        for fold in self.view.folds.values():
            if fold.kind == "stretch":
                self.notes.append(f"Folded: {fold.name} (max_ops= shows more). All of them count.")
        if missing := len(self.view.not_drawn):
            self.notes.append(f"Cut down: {text.counted(missing, 'input')} not drawn.")
        if self._left_out:
            count = text.counted(len(self._left_out), "long arrow")
            self.notes.append(f"Cut down: {count} not drawn. Each formula names its inputs.")

    def digraph(self, moment: Moment = _FINISHED, caption: Sequence[str] = ()) -> Any:
        import graphviz

        made = moment.active.time if moment.active and moment.clock < 0 else math.inf
        moment = Moment(moment.clock, *[x and self.view.drawn_as.get(x) for x in moment[1:]])
        graph = graphviz.Digraph(
            "backprop",
            graph_attr={"rankdir": self.direction, "ranksep": "0.3", "nodesep": "0.16"}
            | {"pad": "0.16", "bgcolor": style.PAPER, "fontname": style.SANS},
            node_attr={"shape": "box", "style": "rounded,filled", "fillcolor": style.PAPER}
            | {"margin": "0.06,0.07", "color": style.LINE, "fontname": style.SANS},
            edge_attr={"color": style.LINE, "arrowsize": "0.65", "penwidth": "1.3"},
        )
        if caption:
            graph.graph_attr.update(label=f"<{table(caption, 1)}>", labeljust="l")
        # Graphviz stacks the rows from the bottom up, and frames only what is called a cluster.
        for number, boxes in reversed(list(enumerate(self._rows))):
            with graph.subgraph(name=f"{'cluster_' * self._is_wrapped}row{number}") as part:
                part.attr(label="", style="rounded", color=style.FAINT, margin="7")
                tags = {box: f"{self.ids[box]}_row{number}" for box in wrapping.carried(boxes)}
                for box, name in tags.items():
                    label = f"<{font(box.name, style.INK, 15, bold=True)}>"
                    part.node(name, label, id=name, fillcolor=style.FAINT, width="0.5")
                for box in boxes:
                    self._draw(part, box, self.ids | tags, moment, box.time <= made)
        return graph

    def _draw(self, graph: Any, box: Box, ids: dict[Box, str], now: Moment, made: bool) -> None:
        sources = [x for x in dict.fromkeys(box.inputs) if (x, box) not in self._left_out]
        name, look = ids[box], _OUTLINES.get(box.kind, {}) | _highlight(box, now)
        if len(sources) == 3 and self._spine.get(box) is sources[0]:
            # A layer gets its weight from one side of the row, and its bias from the other.
            sources[:2], look["ordering"] = sources[1::-1], "in"
            sources = sources[::-1] if self._is_wrapped else sources  # as the rows are stacked
        graph.node(name, f"<{self.labels.label(box, name, made, now.clock)}>", id=name, **look)
        for source in sources:
            arrow = {"class": f"from-{ids[source]} to-{name}"}
            arrow["weight"] = "30" if self._spine.get(box) is source else "1"
            if box is now.active and source is now.receiver:
                arrow |= {"color": style.ORANGE, "penwidth": "3", "dir": "back"}
            elif box is now.active and now.clock < 0:
                arrow |= {"color": style.BLUE, "penwidth": "3"}
            elif self.labels.shaded and source in self.labels.norms and not self.labels.in_steps:
                strength = shading.strength(self.labels.norms[source])
                arrow["color"] = shading.mixed(style.FAINT, style.ORANGE, strength**1.4)
                arrow["penwidth"] = f"{1 + 2 * strength:.1f}"
            for _ in range(min(box.inputs.count(source), 2)):  # x * x is two uses
                graph.edge(ids[source], name, **arrow)

    def key(self) -> list[str]:
        """The rows of a caption that says how to read the boxes, with the trace's notes."""
        lines = [f"grad is ∂{self.trace.target.name}/∂(that tensor)."]
        kinds = {box.kind for box in self.ids}
        lines += [says for kind, says in _KEY.items() if kind in kinds] + self.labels.key()
        if self._is_wrapped:
            lines.append("Read the rows in order. A grey tag stands for a box in an earlier row.")
        width = 150 if self.direction == "LR" and len(self.ids) > 5 else 85
        wrapped = [part for x in [" ".join(lines), *self.notes] for part in textwrap.wrap(x, width)]
        rows = [row(font(line, style.MUTED, 12), attributes='ALIGN="LEFT"') for line in wrapped]
        return rows + [labels.scale()] * self.labels.shaded


def _highlight(box: Box, moment: Moment) -> dict[str, str]:
    if box is moment.receiver:
        return {"color": style.ORANGE, "fillcolor": style.AMBER}
    if box is moment.active and moment.clock >= 0:
        return {"color": style.ORANGE, "fillcolor": style.GRADIENT_TINT}
    return {"color": style.BLUE, "fillcolor": style.SKY} if box is moment.active else {}
