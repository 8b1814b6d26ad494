"""A replay as a page: the views of its graph, and the working of each step."""

import json
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from minigrad.viz import labels, shading, style, text
from minigrad.viz.boxes import Layout
from minigrad.viz.folding import fitted
from minigrad.viz.page import filled, tag, web
from minigrad.viz.picture import Picture
from minigrad.viz.steps import Slide, numbers_of
from minigrad.viz.terms import Term

_MOST_VIEWS = 40
_NEEDLESS = re.compile(
    f'<!--.*?-->|<title>.*?</title>| stroke="none"| font-family="{style.SANS}"| xlink:title=" "'
)
_MARKED = ("Fan-out", "Undoing", "Repeated", "Sparse", "An element")
_KEY = {"value": "value", "grad": "gradient", "leaf": "leaf", "constant": "constant"}
_KEY |= {"receiver": "gets this contribution"}


def _piece(piece: Any) -> str:
    if isinstance(piece, str):
        rest = piece.lstrip("ᵀ⁻⁰¹²³⁴⁵⁶⁷⁸⁹")  # these belong at the top corner of a matrix
        raised = piece.removesuffix(rest)
        return tag("span", raised, "raised") * bool(raised) + tag("span", escape(rest))
    x, kind = numbers_of(piece), "value" if isinstance(piece, Term) else "grad"
    lines = escape("\n".join(text.block(x)))
    if x.shape and not text.is_small(x):
        levels = " ".join(shading.levels(x, 6, 16))
        heat = tag("canvas", "", data_levels=levels, data_kind=kind) if levels else "\n"
        lines = text.shape(x) + heat + lines
    elif x.ndim > 2:
        lines = f"{text.shape(x)}\n{lines}"
    return tag("span", lines, f"numbers {kind}" + " array" * bool(x.shape))


def _section(slide: Slide) -> str:
    working = ""
    for label, pieces in slide.lines:
        working += tag("div", tag("dt", label) + tag("dd", "".join(map(_piece, pieces))), "line")
    notes = "".join(tag("p", escape(note), "note") for note in slide.notes)
    within = slide.moment.active.within if slide.moment.active else ""
    title = escape(slide.title) + tag("small", escape(f" in {within}")) * bool(within)
    heading = tag("h2", f"{tag('span', slide.phase, 'phase')} {title}")
    mark = "note" * any(note.startswith(_MARKED) for note in slide.notes)
    markup = heading + notes + tag("dl", working)
    return tag("section", markup, data_phase=slide.phase, data_mark=mark)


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


def _view(layout: Layout, slides: Sequence[Slide], is_whole: bool) -> dict[str, Any]:
    """For the script: a picture, what each step highlights, and when each gradient is known."""
    name_of = {member: layout.ids[box] for member, box in layout.view.drawn_as.items()}
    steps, sums, known = [], {}, {}
    for number in route(layout, slides, is_whole):
        clock, active, receiver = slides[number].moment
        step = {"section": number, "clock": min(clock, 2**53), "active": active and name_of[active]}
        steps.append(step | {"receiver": receiver and name_of.get(receiver, "none")})
    for box, name in layout.ids.items():
        if box.gradient is not None:
            sums[name] = list(layout.labels.gradient_lines(box).items())
            known[f"a_{name}_grad"] = max(box.sums)
        for row, (_, leaves) in enumerate(labels.weights(box)):
            known[f"a_{name}_w{row}"] = max(max(w.sums, default=0) for w in leaves)
    tape = [[name, box.title] for box, name in layout.ids.items() if box.time]
    svg = _NEEDLESS.sub("", Picture(layout.digraph())._repr_svg_())
    return {"picture": svg, "tape": tape, "steps": steps, "sums": sums, "known": known, "opens": {}}


def _views(whole: Layout, slides: Sequence[Slide]) -> list[dict[str, Any]]:
    """The whole graph, and then the inside of each fold that has steps, outermost first."""
    trace, views = whole.trace, list[Any]()
    waiting: list[Any] = [(None, "Whole graph", None)]
    for fold, name, parent in waiting:  # which grows as we go
        layout = Layout(trace, fitted(fold.opened), whole.direction, True, name) if fold else whole
        views.append(_view(layout, slides, not fold) | {"name": name, "parent": parent})
        for box, inner in reversed(layout.view.folds.items()):
            *others, last = [op in trace.stepped for op in inner.ops]
            if len(waiting) < _MOST_VIEWS and last and (any(others) or not others):
                views[-1]["opens"][layout.ids[box]] = len(waiting)
                waiting.append((inner, inner.name, len(views) - 1))
    return views


def html(layout: Layout, slides: Sequence[Slide], notes: list[str]) -> str:
    views, weights = _views(layout, slides), dict[str, int]()
    for number in route(layout, slides) if layout.view.folds else ():
        if (leaf := slides[number].moment.receiver) and leaf.kind == "leaf":
            weights.setdefault(leaf.name, number)
    colours = {"value": style.VALUE, "grad": style.GRADIENT, "palettes": shading.PALETTES}
    given = {"views": views, "weights": list(weights.items())[::-1], "colours": colours}
    # These two are all that can end a script.
    data = json.dumps(given, ensure_ascii=False).replace("</", "<\\/").replace("<!", "\\u003c!")
    stage = web("replay.html") + tag("script", data, type="application/json", id="data")
    key = _KEY | {"folded": "a layer or loop: click to open, Esc to go back"} if views[1:] else _KEY
    notes = [*dict.fromkeys(notes + layout.notes), " ".join(layout.labels.key())]
    title = f"Backpropagation from {layout.trace.target.name}"
    return filled("replay", title, stage, "\n".join(map(_section, slides)), key, notes)
