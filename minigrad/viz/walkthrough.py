"""A replay as a page: the views of its graph, and the working of each step."""

import json
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from minigrad.engine.sparse import IndexedSlices
from minigrad.viz import labels, shading, style, text
from minigrad.viz.boxes import Layout
from minigrad.viz.folding import Fold, fitted
from minigrad.viz.graph import Box
from minigrad.viz.page import section, tag
from minigrad.viz.picture import Picture
from minigrad.viz.steps import Numbers, Slide, Step

_MOST_VIEWS = 40
_NEEDLESS = re.compile(
    f'<!--.*?-->|<title>.*?</title>| stroke="none"| font-family="{style.SANS}"| xlink:title=" "'
)
_MARKED = ("Fan-out", "Undoing", "Repeated", "Sparse", "An element")
_STAGE = """<div id="stage"><p id="path"></p><div id="graph"></div></div>
<aside><select id="weights" aria-label="Go to a weight"><option>Go to a weight…</option></select>
<h2>Tape</h2><p>Forward writes it downwards. Backward reads it upwards.</p><ol id="tape"></ol>
</aside>"""
_KEY = {"value": "value", "grad": "gradient", "leaf": "leaf", "constant": "constant"}
_KEY |= {"receiver": "gets this contribution"}


def _piece(piece: str | Numbers) -> str:
    if isinstance(piece, str):
        rest = piece.lstrip("ᵀ⁻⁰¹²³⁴⁵⁶⁷⁸⁹")  # these belong at the top corner of a matrix
        raised = piece.removesuffix(rest)
        return (
            f'<span class="raised">{raised}</span>' * bool(raised) + f"<span>{escape(rest)}</span>"
        )
    x, kind = piece.value, "grad" if piece.is_gradient else "value"
    lines = escape("\n".join(text.block(x)))
    if x.shape and not text.is_small(x):
        levels = " ".join(shading.levels(x, 6, 16))
        heat = tag("canvas", "", data_levels=levels, data_kind=kind) if levels else "\n"
        lines = text.shape(x) + heat + (lines if isinstance(x, IndexedSlices) else text.gist(x))
    elif x.ndim > 2:
        lines = f"{text.shape(x)}\n{lines}"
    return tag("span", lines, f"numbers {kind}" + " array" * bool(x.shape))


def _section(slide: Slide) -> str:
    working = "".join(
        f'<div class="line"><dt>{label}</dt><dd>{"".join(map(_piece, pieces))}</dd></div>'
        for label, pieces in slide.lines
    )
    notes = "".join(tag("p", escape(note), "note") for note in slide.notes)
    within = slide.moment.active.within if slide.moment.active else ""
    title = escape(slide.title) + tag("small", escape(f" in {within}")) * bool(within)
    heading = tag("h2", f"{tag('span', slide.phase, 'phase')} {title}")
    marked = isinstance(slide, Step) and any(x.startswith(_MARKED) for x in slide.notes)
    return section(heading + notes + tag("dl", working), slide.phase, "note" * marked)


def route(layout: Layout, slides: Sequence[Slide], is_whole: bool = True) -> list[int]:
    """The slides that a view goes through. What stays inside a closed box is passed over."""
    drawn_as, numbers = layout.view.drawn_as, []
    for number, (_, active, receiver) in enumerate([slide.moment for slide in slides]):
        box = drawn_as.get(active) if active else None
        if box and box.time and receiver:
            wanted = receiver.kind == "leaf" or drawn_as.get(receiver) is not box
        else:
            wanted = bool(box and active and box.time == active.time) or (is_whole and not active)
        numbers += [number] * wanted
    return numbers


def _view(layout: Layout, slides: Sequence[Slide], numbers: list[int]) -> dict[str, Any]:
    """For the script: a picture, what each step highlights, and when each gradient is known."""
    name_of = {member: layout.ids[box] for member, box in layout.view.drawn_as.items()}
    steps, sums, known, tape = [], {}, {}, []
    for number in numbers:
        clock, active, receiver = slides[number].moment
        step = {"section": number, "clock": min(clock, 2**53), "active": active and name_of[active]}
        steps.append(step | {"receiver": receiver and name_of.get(receiver, "none")})
    for box, name in layout.ids.items():
        if box.gradient is not None:
            sums[name] = list(layout.labels.gradient_lines(box).items())
            known[f"a_{name}_grad"] = max(box.sums)
        for row, (_, leaves) in enumerate(labels.weights(box)):
            known[f"a_{name}_w{row}"] = max(max(w.sums, default=0) for w in leaves)
        if box.time:
            tape.append([name, box.title])
    picture = _NEEDLESS.sub("", Picture(layout.digraph(), "")._repr_svg_())
    return {"picture": picture, "tape": tape, "steps": steps, "sums": sums, "known": known}


def _views(whole: Layout, slides: Sequence[Slide]) -> list[dict[str, Any]]:
    """The whole graph, and then the inside of each fold that has steps, outermost first."""
    trace, views = whole.trace, list[Any]()
    waiting: list[Any] = [(None, "", "Whole graph", None)]
    for fold, node, name, parent in waiting:  # which grows as we go
        layout = Layout(trace, fitted(fold.opened), whole.direction, True, name) if fold else whole
        numbers = route(layout, slides, not fold)
        if fold:
            views[parent]["opens"][node] = len(views)
        views.append(_view(layout, slides, numbers) | {"name": name, "parent": parent, "opens": {}})
        for box, inner in reversed(layout.view.folds.items()):
            if len(waiting) < _MOST_VIEWS and _can_open(inner, trace.stepped):
                waiting.append((inner, layout.ids[box], inner.name, len(views) - 1))
    return views


def _can_open(fold: Fold, stepped: set[Box]) -> bool:
    return fold.ops[-1] in stepped and (len(fold.ops) == 1 or not stepped.isdisjoint(fold.ops[:-1]))


def parts(
    layout: Layout, slides: Sequence[Slide], notes: list[str]
) -> tuple[str, str, list[str], dict[str, str], list[str]]:
    """What `Page._filled` needs for a replay."""
    views, weights = _views(layout, slides), dict[str, int]()
    for number in route(layout, slides) if layout.view.folds else ():
        if (leaf := slides[number].moment.receiver) and leaf.kind == "leaf":
            weights.setdefault(leaf.name, number)
    colours = {"value": style.VALUE, "grad": style.GRADIENT, "palettes": shading.PALETTES}
    data = json.dumps(
        {"views": views, "weights": list(weights.items())[::-1], "colours": colours},
        ensure_ascii=False,
    )
    data = data.replace("</", "<\\/").replace("<!", "\\u003c!")  # all that can end a script
    stage = _STAGE + tag("script", data, type="application/json", id="data")
    key = _KEY | {"folded": "a layer or loop: click to open, Esc to go back"} if views[1:] else _KEY
    notes = [*dict.fromkeys(notes + layout.notes), " ".join(layout.labels.key())]
    title = f"Backpropagation from {layout.trace.target.name}"
    return title, stage, list(map(_section, slides)), key, notes
