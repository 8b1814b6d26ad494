"""A replay as a page: the views of its graph, and the working of each step."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from minigrad.viz import style, text
from minigrad.viz.boxes import Layout
from minigrad.viz.page import section, tag
from minigrad.viz.picture import Picture
from minigrad.viz.steps import Numbers, Slide

_STAGE = """<div id="stage"><p id="path"></p><div id="graph"></div></div>
<aside><select id="weights" aria-label="Go to a weight"><option>Go to a weight…</option></select>
<h2>Tape</h2><p>Forward writes it downwards. Backward reads it upwards.</p><ol id="tape"></ol>
</aside>"""
_KEY = {"value": "value", "gradient": "gradient", "leaf": "leaf", "constant": "constant"}
_KEY |= {"receiver": "gets this contribution"}


def _piece(piece: str | Numbers) -> str:
    if isinstance(piece, str):
        rest = piece.lstrip("ᵀ⁻⁰¹²³⁴⁵⁶⁷⁸⁹")  # these belong at the top corner of a matrix
        raised = piece.removesuffix(rest)
        return (
            f'<span class="raised">{raised}</span>' * bool(raised) + f"<span>{escape(rest)}</span>"
        )
    x, lines = piece.value, text.block(piece.value)
    if x.shape and (x.ndim > 2 or not text.is_small(x)):
        lines = [text.shape(x), *lines]
    kind = ("gradient" if piece.is_gradient else "value") + (" array" if x.shape else "")
    content = escape("\n".join(lines))
    return f'<span class="numbers {kind}">{content}</span>'


def _section(slide: Slide) -> str:
    working = "".join(
        f'<div class="line"><dt>{label}</dt><dd>{"".join(map(_piece, pieces))}</dd></div>'
        for label, pieces in slide.lines
    )
    notes = "".join(tag("p", escape(note), "note") for note in slide.notes)
    heading = tag("h2", f"{tag('span', slide.phase, 'phase')} {escape(slide.title)}")
    return section(heading + notes + tag("dl", working), slide.phase, "note" * bool(notes))


def parts(layout: Layout, slides: Sequence[Slide]) -> tuple[str, str, list[str], Any, list[str]]:
    moments, ids = list[Any](), layout.ids
    shown: dict[Any, Any] = {}
    for number, slide in enumerate(slides):
        now = slide.moment
        changed = {
            ids[box]: {"lines": layout.gradient_lines(box, gradient)}
            for box, gradient in now.gradients.items()
            if box in ids and shown.get(box) is not gradient
        }
        shown = dict(now.gradients)
        active, receiver = (ids.get(box) if box else None for box in (now.active, now.receiver))
        moments.append({"section": number, "active": active, "receiver": receiver})
        moments[-1]["gradients"] = changed
    tape = [[name, f"{box.name} = {box.formula}"] for box, name in ids.items() if box.formula]
    picture = Picture(layout.digraph(), "")._repr_svg_()
    view: Any = {"picture": picture, "tape": tape, "steps": moments, "opens": {}, "parent": None}
    colours = {"value": style.VALUE, "gradient": style.GRADIENT}
    data = json.dumps({"views": [view], "weights": [], "colours": colours})
    stage = _STAGE + tag("script", data.replace("<", "\\u003c"), type="application/json", id="data")
    title = f"Backpropagation from {layout.trace.target.name}"
    return title, stage, list(map(_section, slides)), _KEY, layout.notes
