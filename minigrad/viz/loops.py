"""A history as a page: the learner's loop, and beside it each weight's pile of gradients."""

import ast
import os
import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from itertools import zip_longest
from typing import Any

import numpy as np

from minigrad.engine.tensor import Tensor
from minigrad.viz import log, text
from minigrad.viz.log import RETURNS, UPDATES, Change, Event, Log, Part
from minigrad.viz.page import Page, section, tag

_FIRST, _LAST, _MOST_WEIGHTS, _MOST_LINES = 60, 20, 8, 24
_TITLES = {
    "backward": "adds to .grad",
    "zero_grad": "empties .grad",
    "step": "reads .grad, and clears nothing",
    "apply_gradients": "is handed the gradients",
    "flush": "updates with what the optimizer has collected",
    "update": "writes new weights by hand",
    "grad assigned": "replaces what .grad held",
    "grad edited": "changes what .grad holds",
} | dict.fromkeys(RETURNS, "returns gradients, and stores nothing")
_KEY = {
    "new": "just added", "held": "waiting in .grad", "used": "already used by an update",
    "stale": "used again", "gone": "just taken away", "returned": "returned, not stored",
}  # fmt: skip


def _excerpt(lines: list[str], wanted: set[int]) -> list[int]:
    """The numbers of the lines to show: the loop or function around each event, if it is short."""
    try:
        nodes = list(ast.walk(ast.parse("".join(lines))))  # outermost first
    except SyntaxError:
        nodes = []
    shown: set[int] = set()
    for line in wanted:
        blocks = [
            range(node.lineno, (node.end_lineno or 0) + 1)
            for kinds in (ast.For | ast.While, ast.With | ast.FunctionDef, ast.stmt)
            for node in nodes
            if isinstance(node, kinds) and isinstance(node, ast.stmt)
        ]
        shown.update(next((x for x in blocks if line in x and len(x) <= _MOST_LINES), [line]))
    return sorted(shown)


def _bin(title: str, parts: Sequence[Part], looks: Sequence[str], room: int, classes: str) -> str:
    plates = [
        tag("li", tag("b", text.brief(x.numbers)) + tag("small", about), look)
        for x, look in zip(parts, looks)
        for about in [f"{x.rows} · {x.source}".removeprefix(" · ")]
    ]
    pile = tag("ol", "".join(plates), style=f"--plates: {room}")
    return tag("div", tag("h4", title) + pile, classes)


def _bins(changes: Sequence[Change], event: Event | None, w: Tensor, is_now: bool) -> str:
    """What `.grad` holds and what was returned, at or after the weight's latest event."""
    room, returns = (max(map(len, x)) for x in zip(*[(c.pile, c.returned) for c in changes]))
    kind, change = (event.kind, event.changes[w]) if event else ("", None)
    pile, returned = (change.pile, change.returned) if change else ((), ())
    looks = ["used" if part.used else "held" for part in pile]
    if kind == "zero_grad":
        looks = ["gone"] * len(pile) * is_now
    elif change and change.from_grad:
        looks = [look.replace("used", "stale") if is_now else "used" for look in looks]
    elif is_now and kind in ("backward", "grad assigned", "grad edited"):
        looks[-1:] = ["new"]
    total = text.brief(change.held.numbers) if change and change.held else "None" * bool(change)
    stored = _bin(f".grad {tag('b', total)}", pile, looks, room, "bin")
    looks = ["gone"] * is_now if kind in (*UPDATES, "grad assigned") else ["returned"]
    in_hand = _bin("returned to you", returned, looks * len(returned), returns, "bin open")
    return stored + in_hand * bool(returns)


def _fact(name: str, numbers: Any, look: str = "") -> str:
    return tag("p", tag("span", escape(name)) + tag("b", text.brief(numbers)), look)


class _Side:
    """One loop on the page."""

    def __init__(self, history: Log, asked: Sequence[Tensor], number: int) -> None:
        self.history, self.number, every = history, number, history.chosen(asked)
        self.weights = every if asked else every[:_MOST_WEIGHTS]
        events = [event for event in history.events if event.changes.keys() & self.weights]
        self.events = events[:_FIRST] + events[_FIRST:][-_LAST:]
        self.notes = list(history.notes)
        self._is_cut = len(self.events) < len(events) or len(history.events) < history.count
        if self._is_cut:
            self.notes.append(f"Shown: {len(self.events)} of {history.count:,} events.")
        if len(self.weights) < len(every) and not asked:
            more = text.counted(len(every) - len(self.weights), "more weight")
            self.notes.append(f"Not shown: {more}. Choose with h.page(w1, w2).")
        self.changes = {w: [e.changes[w] for e in events if w in e.changes] for w in self.weights}
        self._latest: dict[Tensor, Event] = {}
        self._last_number = 0

    def rounds(self) -> list[list[Event]]:
        """Its events, cut after each update."""
        rounds: list[list[Event]] = [[]]
        for event in self.events:
            rounds[-1].append(event)
            rounds += [[]] * (event.kind in UPDATES)
        return rounds

    def _line_id(self, line: tuple[str, int]) -> str:
        return f"line-{self.number}-{list(self.history.sources).index(line[0])}-{line[1]}"

    def listing(self) -> str:
        items = []
        for file, lines in self.history.sources.items():
            kinds = {e.line[1]: e.kind for e in self.events if e.line[0] == file}
            numbers = _excerpt(lines, set(kinds))
            # Code that was typed at a prompt has no source, so its events stand in for it.
            code = [lines[n - 1].rstrip() if 0 < n <= len(lines) else kinds[n] for n in numbers]
            if numbers and len(self.history.sources) > 1 and os.path.exists(file):
                items.append(tag("li", escape(os.path.basename(file)), "gap"))
            code = textwrap.dedent("\n".join(code)).split("\n")
            for i, (n, line) in enumerate(zip(numbers, code)):
                items += [tag("li", "⋮", "gap")] * (i > 0 and n > numbers[i - 1] + 1)
                content = tag("i", str(n)) + tag("code", escape(line[:300]))
                items.append(tag("li", content, id=self._line_id((file, n))))
        return tag("div", tag("h2", escape(self.history.label)) + tag("ol", "".join(items)))

    def _call_outs(self, event: Event) -> Iterator[tuple[str, str]]:
        """What deserves a word at this event, and its mark on the slider."""
        changes = [event.changes[w] for w in self.weights if w in event.changes]
        piles = [change.pile for change in changes]
        if len(self.events) > _FIRST and event is self.events[_FIRST] and self._is_cut:
            yield f"Left out: {event.number - self._last_number - 1:,} events before this one.", ""
        if any(change.stale for change in changes):
            yield "Stale: the red part is used again. Is zero_grad() missing?", "stale"
        elif any(x.from_grad and part.used for x in changes for part in x.pile):
            yield "No backward pass has added to .grad since the last update.", "stale"
        elif event.kind == "backward" and any(part.used for pile in piles for part in pile):
            yield "Nothing cleared .grad, so this lands on old gradients.", ""
        elif event.kind == "backward" and max(map(len, piles)) > 1:
            yield "Piling up: the next update will get the sum of these.", "pile"
        elif event.kind == "zero_grad" and any(p and not p[-1].used for p in piles):
            yield "No update had used what was thrown away.", "pile"
        if event.remark:
            yield event.remark, ""

    def scene(self, event: Event | None, spans: Sequence[tuple[float, float]]) -> tuple[str, str]:
        """This loop at its next event, or as it stands while the other has one, and its mark."""
        heading, notes, line = tag("h2", "(waits for the other loop)", "idle"), [], ""
        if event:
            heading = tag("h2", f"{tag('span', event.kind, 'phase')} {_TITLES[event.kind]}")
            notes, line = list(self._call_outs(event)), self._line_id(event.line)
            self._latest |= dict.fromkeys(event.changes, event)
            self._last_number = event.number
        said = "".join(tag("p", escape(note), f"note {mark}") for note, mark in notes)
        cards = "".join(self._card(w, event, span) for w, span in zip(self.weights, spans))
        header = tag("header", heading + said, data_label=self.history.label)
        scene = tag("div", header + cards, "side", data_line=line)
        return scene, max([mark for _, mark in notes], default="")

    def _card(self, w: Tensor, now: Event | None, span: tuple[float, float]) -> str:
        latest = self._latest.get(w)
        cells = _bins(self.changes[w], latest, w, latest is now)
        updates = [e for e in self.history.events if e.kind in UPDATES and w in e.changes]
        done = [e for e in updates if e.number <= self._last_number]
        facts, moved = "", ""
        if done and done[-1] is now:
            change = now.changes[w]
            if change.amount:
                origin = "stale" if change.stale else "held" if change.from_grad else "returned"
                facts = _fact("read", change.amount.numbers, f"read {origin}")
            if change.before and change.after:
                moved = _fact("moved", change.after.numbers - change.before.numbers, "moved")
        for last in done[-1:] or updates[:1]:
            facts += "".join(_fact(*x) for x in last.changes[w].moments.items() if done)
            name = tag("h4", escape(last.optimizer or "your update"))
            cells += tag("div", name + facts, "optimizer" + " busy" * bool(moved))
        if first := next((x.before for x in self.changes[w] if x.before), None):
            value = (latest and latest.changes[w].after) or first
            early = [e for e in updates if e.number <= self.events[:_FIRST][-1].number]
            path = [first, *[e.changes[w].after or first for e in done]]
            trail = _trail([x.element for x in path], len(early), span) * (len(done) <= len(early))
            cells += tag("div", _fact("value", value.numbers, "weight") + moved + trail)
        name, about = self.history.names[w], ""
        if not log.is_whole(w):
            name, about = self.history.name_of_element(w), f"one element of {text.shape(w)}"
        return tag("article", tag("h3", f"{escape(name)} {tag('small', about)}") + cells)

    def values(self, position: int) -> list[float]:
        weights = self.weights[position : position + 1]
        changes = [change for w in weights for change in self.changes[w][:_FIRST]]
        return [x.element for change in changes for x in (change.before, change.after) if x]


def _trail(values: Sequence[float], steps: int, span: tuple[float, float]) -> str:
    """A small plot of a weight after each update so far."""
    low, size = span[0], span[1] - span[0] or 1
    points = [(100 * i / max(steps, 1), 26 - 24 * (y - low) / size) for i, y in enumerate(values)]
    line = " ".join(f"{x:.0f},{y:.1f}" for x, y in points if np.isfinite(y))
    return tag("svg", tag("polyline", "", points=line), viewBox="-3 -1 106 30") * bool(steps)


def _in_step(sides: Sequence[_Side]) -> Iterator[Sequence[Event | None]]:
    """The loops' events, paired so that their updates come together."""
    for rounds in zip_longest(*[side.rounds() for side in sides], fillvalue=[]):
        size = max(map(len, rounds))
        padded = [
            [None] * (size - len(x)) + x if x and x[-1].kind in UPDATES else x for x in rounds
        ]
        yield from zip_longest(*padded)


class LoopPage(Page):
    """What a history's `page` returns. It shows itself in a notebook, and prints as its tables."""

    def __init__(self, histories: Sequence[Log], asked: Sequence[Tensor], tables: str) -> None:
        self._histories, self._asked, self._tables = histories, asked, tables

    def __str__(self) -> str:
        return self._tables

    def html(self) -> str:
        """The whole page. It needs no network and no other file."""
        sides = [_Side(history, self._asked, n) for n, history in enumerate(self._histories)]
        spans = []  # loops side by side are plotted on one scale
        for position in range(max(len(side.weights) for side in sides)):
            values = [y for side in sides for y in side.values(position) if np.isfinite(y)]
            spans.append((min(values, default=0), max(values, default=0)))
        sections = []
        for events in _in_step(sides):
            with np.errstate(all="ignore"):
                scenes, marks = zip(*[side.scene(e, spans) for side, e in zip(sides, events)])
            sections.append(section("".join(scenes), "backward", mark=max(marks)))
        listings = "".join(side.listing() for side in sides)
        return self._filled(
            "loop",
            "A training loop",
            tag("div", listings, "pair" * (len(sides) > 1), id="code"),
            sections,
            {look: says for look, says in _KEY.items() if f'class="{look}"' in "".join(sections)},
            [
                f"{side.history.label}: ".removeprefix(": ") + note
                for side in sides
                for note in side.notes
            ],
        )
