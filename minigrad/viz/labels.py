"""What is written in a box, as one of Graphviz's HTML-like labels.

Numbers are set in a fixed-width font and padded to the most room that they will ever take, so
every moment of a replay has the same layout.
"""

import html
import math
import textwrap
from collections.abc import Sequence
from typing import Any

from minigrad.engine.sparse import IndexedSlices
from minigrad.viz import shading, style, text
from minigrad.viz.graph import Box

_LEFT, _RIGHT, _WIDE = 'ALIGN="LEFT"', 'ALIGN="RIGHT"', 'COLSPAN="2"'
_MOST_WEIGHTS, _HEAT_WIDTH = 4, 96


def font(content: str, colour: str, size: float, face: str = style.SANS, bold: bool = False) -> str:
    """Text for a Graphviz label. Graphviz would otherwise read tags, and escapes such as \\N."""
    safe = html.escape(content or " ", quote=False).replace("\\", "\\\\")
    safe = safe.replace("]", "&#93;")
    safe = safe.replace(" ", "\N{NO-BREAK SPACE}") if face == style.MONO else safe
    safe = f"<B>{safe}</B>" if bold else safe
    return f'<FONT FACE="{face}" POINT-SIZE="{size}" COLOR="{colour}">{safe}</FONT>'


def row(content: str, attributes: str = "") -> str:
    return f"<TR><TD {attributes}>{content}</TD></TR>"


def table(rows: Sequence[str], padding: int = 0) -> str:
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="{padding}">{"".join(rows)}</TABLE>'


def _ends(left: str, right: str) -> str:
    return f"<TR><TD {_LEFT}>{left}</TD><TD {_RIGHT}>{right}</TD></TR>"


def _cells(colours: Sequence[Sequence[str]]) -> str:
    size = f'WIDTH="{_HEAT_WIDTH // len(colours[0])}" HEIGHT="{max(5, 10 // len(colours))}"'
    rows = ["".join(f'<TD BGCOLOR="{x}" {size}></TD>' for x in line) for line in colours]
    return row(table([f"<TR>{cells}</TR>" for cells in rows]), attributes=_WIDE)


def about(box: Box) -> list[str]:
    """The lines under its name."""
    lines = [f"= {box.formula}" if box.formula else "", *box.remarks]
    lines += [f"in {box.within}"] * bool(box.within and box.op and box.op.name != box.within)
    width = 22 if box.kind == "folded" else 26
    return [part for line in lines for part in textwrap.wrap(line, width, break_long_words=False)]


def weights(box: Box) -> list[tuple[str, list[Box]]]:
    """The rows for the leaves that are folded into it."""
    if len(box.weights) > _MOST_WEIGHTS:
        return [(f"{len(box.weights):,} weights", box.weights)]
    return [(text.printable(w.name.rpartition(f"{box.name}.")[2], 20), [w]) for w in box.weights]


class Labels:
    """Writes the boxes of one picture.

    Attributes:
        upright: Whether vectors run downwards.
        shaded: Whether a gradient's colour shows its size.
    """

    def __init__(self, boxes: Sequence[Box], in_steps: bool) -> None:
        self._boxes, self.in_steps = boxes, in_steps
        # In a row of boxes, upright vectors take less width. Beside a batch they are its rows.
        self.upright = not any(box.op and box.value.ndim > 1 for box in boxes)
        self._terse = any(box.kind == "folded" for box in boxes)
        self.norms = {box: text.norm(box.gradient) for box in boxes if box.gradient is not None}
        sizes = [norm for norm in self.norms.values() if norm] or [1]
        self.shaded = self._terse or not max(sizes) <= 1000 * min(sizes)

    def is_mapped(self, x: Any) -> bool:
        if isinstance(x, IndexedSlices):
            return self._terse or not text.is_small(x.coalesce()._joined()[1])
        return not text.is_small(x) or (self._terse and x.size > 3)

    def lines(self, x: Any) -> list[str]:
        if self.is_mapped(x):
            return [text.gist(x)]
        return text.block(x[:, None] if self.upright and len(x.shape) == 1 else x)

    def gradient_lines(self, box: Box) -> dict[int, list[str]]:
        """Each of its running sums, by the clock, all of one size."""
        sums = list(box.sums.items())[0 if self.in_steps else -1 :]
        mapped = self.is_mapped(box.gradient)
        blocks = {clock: [text.gist(x)] if mapped else self.lines(x) for clock, x in sums}
        height, width = max(map(len, blocks.values())), max(len(b[0]) for b in blocks.values())
        return {clock: text.padded(block, height, width) for clock, block in blocks.items()}

    def width(self, box: Box) -> float:
        """About how many points a box takes, with the gap after it."""
        widths = [8 * len(box.name), *[5.8 * len(line) for line in about(box)]]
        widths += [6.2 * len(name) + 52 for name, _ in weights(box)]
        for x in [box.value, box.gradient][: 1 + (box.gradient is not None)]:
            titled = 4 * (not x.shape)  # a lone number has its title beside it
            widths += [style.MONO_LETTER * (len(self.lines(x)[0]) + titled)]
            widths += [_HEAT_WIDTH] * self.is_mapped(x)
        return 42 + max(widths)

    def label(self, box: Box, name: str, has_value: bool, clock: float) -> str:
        rows = [row(font(box.name, style.INK, 15, bold=True))]
        rows += [row(font(line, style.INK, 12.5)) for line in about(box)]
        lines = self.lines(box.value)
        if isinstance(box.gradient, IndexedSlices) and len(lines) == len(box.value) > 1:
            counts = text.lookups(box.gradient)
            marks = [f" ← ×{counts[i]}" if i in counts else "" for i in range(len(lines))]
            lines = text.padded([line + mark for line, mark in zip(lines, marks)])
        lines = lines if has_value else [" " * len(line) for line in lines]
        numbers = self._numbers("value", text.shape(box.value), lines, box.value, has_value)
        rows.append(self._band(numbers, style.VALUE_TINT, f"{name}_value"))
        if box.gradient is not None:
            sums = self.gradient_lines(box)
            blank = [" " * len(line) for line in sums[max(sums)]]
            lines = next((sums[at] for at in reversed(sums) if at <= clock), blank)
            count = f"({box.uses:,} uses)" if self.in_steps else f"(sum of {box.uses:,})"
            title = "sparse" if isinstance(box.gradient, IndexedSlices) else count * (box.uses > 1)
            done = max(sums) <= clock
            numbers = self._numbers("grad", title, lines, box.gradient, done)
            if len(box.repeats) > 1:
                picked = box.repeats[:: math.ceil(len(box.repeats) / 24)]
                shades = [shading.shade(done and text.norm(x.gradient)) for x in picked]
                over = font(f"over {len(box.repeats):,} repeats", style.MUTED, 11)
                numbers += [row(over, attributes=_WIDE), _cells([shades])]
            rows.append(self._band(numbers, self._tint(done and self.norms[box]), f"{name}_grad"))
        for number, (title, leaves) in enumerate(weights(box)):
            norm = math.hypot(*[text.norm(w.gradient) for w in leaves if w.gradient is not None])
            done = all(max(w.sums, default=0) <= clock for w in leaves)
            size = text.number(norm, 2)
            size = font(size if done else " " * len(size), style.INK, 11.5, style.MONO)
            cells = [_ends(font(f"∂ {title}  ", style.INK, 11.5), size)]
            rows.append(self._band(cells, self._tint(done and norm), f"{name}_w{number}", 1))
        return table(rows, 1)

    def _tint(self, norm: float) -> str:
        return shading.shade(norm) if self.shaded and norm is not False else style.GRADIENT_TINT

    def _band(self, rows: list[str], colour: str, name: str, padding: int = 3) -> str:
        named = f' ID="{name}" TOOLTIP=" "' * self.in_steps  # or Graphviz leaves the id out
        return row(table(rows), attributes=f'BGCOLOR="{colour}" CELLPADDING="{padding}"{named}')

    def _numbers(self, title: str, aside: str, lines: list[str], x: Any, known: bool) -> list[str]:
        ink, name = style.VALUE if title == "value" else style.GRADIENT, f"{title}  "
        numbers = [font(line, ink, style.MONO_SIZE, style.MONO) for line in lines]
        if not (aside or x.shape):
            return [_ends(font(name, style.MUTED, 11), numbers[0])]
        rows = [_ends(font(name, style.MUTED, 11), font(aside, style.MUTED, 11))]
        if self.is_mapped(x) and (levels := shading.levels(x, 3, 12)):
            palette = shading.PALETTES[title]
            if title == "grad" and self.shaded:  # it fades along with its box
                share = 0.15 + 0.85 * shading.strength(text.norm(x))
                palette = [shading.mixed(style.PAPER, colour, share) for colour in palette]
            rows.append(_cells([[palette[int(n) if known else 4] for n in ns] for ns in levels]))
        # Graphviz measures letters in whole pixels, which leaves a long line too little room.
        room = f'COLSPAN="2" WIDTH="{math.ceil(style.MONO_LETTER * len(lines[0]))}"'
        return rows + [row(line, attributes=room) for line in numbers]

    def key(self) -> list[str]:
        """What its colours mean."""
        arrays = [x for box in self._boxes for x in (box.value, box.gradient) if x is not None]
        lines = []
        if any(map(self.is_mapped, arrays)):
            lines.append("Heat maps: colour is positive, grey negative, and white near zero.")
        if any(isinstance(x, IndexedSlices) and self.is_mapped(x) for x in arrays):
            lines.append("A sparse one runs along the table: rows touched, and darker, repeated.")
        if any(box.weights for box in self._boxes):
            lines.append("∂ is the norm of the gradient of a weight inside.")
        return lines


def scale() -> str:
    """A row of a caption, with the shade of each size of gradient."""
    cells = [f"<TD>{font('Norm of the gradient: ', style.MUTED, 12)}</TD>"]
    for name in ("1e-9", "1e-6", "1e-3", "1", "10", "1000"):
        look = f'BGCOLOR="{shading.shade(float(name))}" WIDTH="42"'
        cells.append(f"<TD {look}>{font(name, style.INK, 12)}</TD>")
    return row(table([f"<TR>{''.join(cells)}</TR>"], 1))
