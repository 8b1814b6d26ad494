"""A history as a page: the learner's loop, and beside it each weight's pile of gradients."""

import ast
import os
import textwrap
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from html import escape
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from minigrad.engine.tensor import Tensor
from minigrad.viz import text
from minigrad.viz.log import RETURNS, UPDATES, WHOLE, Change, Event, Part
from minigrad.viz.page import Page, filled, tag
from minigrad.viz.recording import Recorder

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
_NO_CHANGE = Change(None, None, False, [], [], None, None, {})
_KEY = {
    "new": "just added", "held": "waiting in .grad", "used": "already used by an update",
    "stale": "used again", "gone": "just taken away", "returned": "returned, not stored",
}  # fmt: skip


def _excerpt(lines: list[str], wanted: set[int]) -> list[int]:
    """The numbers of the lines to show: the loop or function around each event, if it is short."""
    try:
        nodes: list[Any] = list(ast.walk(ast.parse("".join(lines))))  # outermost first
    except SyntaxError:
        nodes = []
    kinds: Any = ast.For | ast.While, ast.With | ast.FunctionDef, ast.stmt
    blocks = [range(x.lineno, x.end_lineno + 1) for k in kinds for x in nodes if isinstance(x, k)]
    short = [block for block in blocks if len(block) <= _MOST_LINES]
    return sorted({n for line in wanted for n in next((x for x in short if line in x), [line])})


def _bin(title: str, parts: Sequence[Part], looks: Sequence[str], room: int, classes: str) -> str:
    plates = [tag("b", text.brief(x.numbers)) + tag("small", x.source) for x in parts]
    items = "".join(tag("li", plate, look) for plate, look in zip(plates, looks))
    return tag("div", tag("h4", title) + tag("ol", items, style=f"--plates: {room}"), classes)


def _bins(changes: Sequence[Change], kind: str, change: Change, is_now: bool) -> str:
    """What `.grad` holds and what was returned, at or after the weight's latest event."""
    room, returns = max(len(x.pile) for x in changes), max(len(x.returned) for x in changes)
    pile, returned = change.pile, change.returned
    looks = ["used" if part.used else "held" for part in pile]
    if kind == "zero_grad":
        looks = ["gone"] * len(pile) * is_now
    elif change.from_grad:
        looks = [look.replace("used", "stale") if is_now else "used" for look in looks]
    elif is_now and kind in ("backward", "grad assigned", "grad edited"):
        looks[-1:] = ["new"]
    total = text.brief(change.held.numbers) if change.held else "None" * bool(kind)
    stored = _bin(f".grad {tag('b', total)}", pile, looks, room, "bin")
    looks = ["gone"] * is_now if kind in (*UPDATES, "grad assigned") else ["returned"]
    in_hand = _bin("returned to you", returned, looks * len(returned), returns, "bin open")
    return stored + in_hand * bool(returns)


def _fact(name: str, numbers: Any, look: str = "") -> str:
    return tag("p", tag("span", escape(name)) + tag("b", text.brief(numbers)), look)


class _Side:
    """One loop on the page."""

    def __init__(self, history: Recorder, asked: Sequence[Tensor], number: int) -> None:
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
        self._past: list[Event] = []
        self.paths = [self._path(w) for w in self.weights]

    def _path(self, w: Tensor) -> list[Part]:
        """The weight at first, and after each update until events are left out."""
        early = [e.changes[w] for e in self.events[:_FIRST] if e.kind in UPDATES and w in e.changes]
        first = [change.before for change in self.changes[w] if change.before][:1]
        return first + [change.after for change in early if change.after]

    def timed(self) -> dict[tuple[int, int], Event]:
        """Its events, by the updates before each and how long until the next, to pair two loops."""
        ends = [i for i, event in enumerate(self.events) if event.kind in UPDATES]
        turns = [bisect_left(ends, i) for i in range(len(self.events))]
        ends.append(len(self.events))
        return {(n, i - ends[n]): self.events[i] for i, n in enumerate(turns)}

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
            skipped = event.number - self.events[_FIRST - 1].number - 1
            yield f"Left out: {skipped:,} events before this one.", ""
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

    def scene(self, event: Event | None, peers: Sequence[list[Part]]) -> tuple[str, str]:
        """This loop at its next event, or as it stands while the other has one, and its mark."""
        heading, notes, line = tag("h2", "(waits for the other loop)", "idle"), [], ""
        if event:
            heading = tag("h2", f"{tag('span', event.kind, 'phase')} {_TITLES[event.kind]}")
            notes, line = list(self._call_outs(event)), self._line_id(event.line)
            self._past.append(event)
        said = "".join(tag("p", escape(note), f"note {mark}") for note, mark in notes)
        cards = "".join(self._card(event, *x) for x in zip(self.weights, self.paths, peers))
        header = tag("header", heading + said, data_label=self.history.label)
        scene = tag("div", header + cards, "side", data_line=line)
        return scene, max([mark for _, mark in notes], default="")

    def _card(self, now: Event | None, w: Tensor, path: list[Part], peers: list[Part]) -> str:
        latest = next((e for e in reversed(self._past) if w in e.changes), None)
        kind, change = (latest.kind, latest.changes[w]) if latest else ("", _NO_CHANGE)
        cells = _bins(self.changes[w], kind, change, latest is now)
        updates = [e for e in self.history.events if e.kind in UPDATES and w in e.changes]
        done = [e for e in updates if self._past and e.number <= self._past[-1].number]
        is_moving, facts, moved = latest is now and kind in UPDATES, "", ""
        if is_moving and change.amount:
            origin = "stale" if change.stale else "held" if change.from_grad else "returned"
            facts = _fact("read", change.amount.numbers, f"read {origin}")
        if is_moving and change.before and change.after:
            moved = _fact("moved", change.after.numbers - change.before.numbers, "moved")
        for last in done[-1:] or updates[:1]:
            facts += "".join(_fact(*x) for x in last.changes[w].moments.items() if done)
            name = tag("h4", escape(last.optimizer or "your update"))
            cells += tag("div", name + facts, "optimizer" + " busy" * bool(moved))
        if path:
            trail = _trail(path, len(done), peers) if 1 < len(path) > len(done) else ""
            value = _fact("value", (change.after or path[0]).numbers, "weight")
            cells += tag("div", value + moved + trail)
        name, about = self.history.names[w], ""
        if w.size > WHOLE:
            name, about = self.history.name_of_element(w), f"one element of {text.shape(w)}"
        return tag("article", tag("h3", f"{escape(name)} {tag('small', about)}") + cells)


def _trail(path: list[Part], updates: int, peers: list[Part]) -> str:
    """A small plot of a weight after each update so far, on a scale that has room for its peers."""
    finite = [x.element for x in peers if np.isfinite(x.element)] or [0]
    ys = [26 - 24 * (x.element - min(finite)) / (np.ptp(finite) or 1) for x in path[: updates + 1]]
    points = [f"{100 * i / len(path[1:]):.0f},{y:.1f}" for i, y in enumerate(ys) if np.isfinite(y)]
    return tag("svg", tag("polyline", "", points=" ".join(points)), viewBox="-3 -1 106 30")


class LoopPage(Page):
    """What a history's `page` returns. It shows itself in a notebook, and prints as its tables."""

    def __init__(self, histories: Sequence[Recorder], tables: str, asked: Sequence[Tensor]) -> None:
        self._histories, self._tables, self._asked = histories, tables, asked

    def __repr__(self) -> str:
        return self._tables

    @np.errstate(all="ignore")
    def html(self) -> str:
        """The whole page. It needs no network and no other file."""
        sides = [_Side(history, self._asked, n) for n, history in enumerate(self._histories)]
        paths = zip_longest(*[side.paths for side in sides], fillvalue=[])
        peers = [list(chain(*pair)) for pair in paths]  # loops side by side share one scale
        steps, timed = "", [side.timed() for side in sides]
        for time in sorted(set().union(*timed)):
            scenes, marks = zip(*[side.scene(x.get(time), peers) for side, x in zip(sides, timed)])
            steps += tag("section", "".join(scenes), data_phase="backward", data_mark=max(marks))
        key = {look: says for look, says in _KEY.items() if f'class="{look}"' in steps}
        notes = [f"{x.history.label}: {note}".removeprefix(": ") for x in sides for note in x.notes]
        code = "".join(side.listing() for side in sides)
        stage = tag("div", code, "pair" * (len(sides) > 1), id="code")
        return filled("loop", "A training loop", stage, steps, key, notes)
