"""`replay`: the backward pass as a sequence of steps, in text, as a page, or as frames."""

import itertools
import textwrap
from functools import cached_property
from pathlib import Path
from typing import Any

from minigrad.engine.modes import no_grad
from minigrad.engine.tape import GradientTape
from minigrad.engine.tensor import Tensor
from minigrad.viz import style, text, walkthrough
from minigrad.viz.boxes import Layout
from minigrad.viz.labels import font, row
from minigrad.viz.page import Page
from minigrad.viz.picture import FilePath, Picture, kind_of, write
from minigrad.viz.steps import Slide, Step, slides
from minigrad.viz.trace import Trace

_CAPTION_WIDTH = 132  # in letters
_BLANK = "", style.INK


def _caption(slide: Slide) -> list[tuple[str, str]]:
    """A slide as lines with their colours. Its working runs across the page, as a slide is wide."""
    lines = [(f"{slide.phase.capitalize()}: {slide.title}", style.INK)]
    shelves: list[list[list[str]]] = [[]]
    for label, working in slide.blocks():
        card = text.padded([f"{line}    " for line in [label, *working]])
        if shelves[-1] and sum(len(c[0]) for c in [*shelves[-1], card]) > _CAPTION_WIDTH + 4:
            shelves.append([])
        shelves[-1].append(card)
    for shelf in shelves:
        lines.append(("".join(card[0] for card in shelf).rstrip(), style.MUTED))
        lines += [(line, style.INK) for line in text.beside([card[1:] for card in shelf])]
    notes = [line for note in slide.notes for line in textwrap.wrap(note, _CAPTION_WIDTH - 20)]
    return lines + [(line, style.GRADIENT) for line in notes]


class Replay(Page, list[Step]):
    """What `replay` returns: one `Step` for each contribution, in the order that they were made.

    It prints as text, and shows itself in a notebook as a page to step through.
    """

    def __init__(self, trace: Trace, direction: str | None) -> None:
        # The page scrolls to each step, so even a deep graph can run across it.
        self._layout = Layout(trace, trace.units, direction or "LR", in_steps=True)
        self._notes, every = trace.notes, sum(box.uses for box in trace.boxes)
        if len(trace.contributions) < every:
            count = f"{len(trace.contributions):,} of {every:,} contributions"
            self._notes = [f"Folded: {count} have a step. The sums count them all.", *trace.notes]
        with no_grad():
            self._slides = list(slides(trace))
        super().__init__(slide for slide in self._slides if isinstance(slide, Step))

    def __repr__(self) -> str:
        seed, *_, end = [slide for slide in self._slides if slide.phase == "backward"]
        steps = [f"Step {i} of {len(self)}. {step}" for i, step in enumerate(self, 1)]
        return "\n\n".join([*self._notes, str(seed), *steps, str(end)])

    @cached_property
    def frames(self) -> list[Picture]:
        """A picture of each moment, forward and then backward, all with one size and layout."""
        shown = [self._slides[n] for n in walkthrough.route(self._layout, self._slides)]
        captions = [_caption(slide) for slide in shown]
        height = max(map(len, captions))
        width = max(len(line) for caption in captions for line, _ in caption)
        room = f'ALIGN="LEFT" WIDTH="{round(1.05 * style.MONO_LETTER * width)}" HEIGHT="20"'
        key, frames = self._layout.key() if self._layout.notes else [], []
        for slide, caption in zip(shown, captions):
            lines = enumerate([_BLANK, *caption, *[_BLANK] * (height - len(caption))])
            rows = [row(font(*x, style.MONO_SIZE, style.MONO, i == 1), room) for i, x in lines]
            frames.append(Picture(self._layout.digraph(slide.moment, key + rows), str(slide)))
        return frames

    def save_frames(self, folder: FilePath, format: str = "png") -> list[Path]:
        """Write the frames for slides, as `frame_001.png` and so on: png, svg, pdf or dot.

        They take the place of any such frames that the folder holds.
        """
        kind_of(f"frame.{format}", Picture.KINDS)
        images = [frame._render(format.lower()) for frame in self.frames]
        files = [write(Path(folder, f"frame_{n:03}.{format}"), x) for n, x in enumerate(images, 1)]
        for number in itertools.count(len(files) + 1):
            if not (older := files[0].with_stem(f"frame_{number:03}")).is_file():
                break
            older.unlink()
        return files

    def html(self) -> str:
        """The whole page. It needs no network and no other file."""
        return walkthrough.html(self._layout, self._slides, self._notes)


def replay(
    target: Tensor,
    tape: GradientTape | None = None,
    *,
    gradient: Any = None,
    depth: int | None = None,
    max_ops: int | None = None,
    direction: str | None = None,
) -> Replay:
    """Go through the backward pass one contribution at a time. The arguments are as for `draw`.

    >>> import minigrad as mg
    >>> x = mg.tensor(0.5, requires_grad=True)
    >>> y = x.tanh()
    >>> mg.replay(y)[0]
    y = tanh(x): back to x
        upstream      ∂y/∂y = 1
        local rule    ∂y/∂y · (1 − y²)
        with numbers  1 · (1 − 0.4621²)
        contribution  0.7864
        running sum   ∂y/∂x = 0.7864
    """
    return Replay(Trace(target, tape, gradient, max_ops, depth), direction)
