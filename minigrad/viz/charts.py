"""A matplotlib figure that needs no pyplot, so it opens no window and picks no backend."""

import io
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from minigrad.viz import style
from minigrad.viz.picture import FilePath, for_a_cell, kind_of, write


class Chart(Figure):
    """A `Figure` that shows itself in a notebook, and saves as the other pictures do.

    Attributes:
        description: What it prints as, since a terminal cannot show it.
    """

    description = ""

    def __str__(self) -> str:
        return self.description or super().__str__()

    def __repr__(self) -> str:
        return self.description or super().__repr__()

    def _render(self, kind: str, dpi: int) -> bytes:
        file = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        self.savefig(file, format=kind, dpi=dpi, metadata=undated)
        return file.getvalue()

    def save(self, path: FilePath) -> Path:
        """Write an .svg, .png or .pdf file, and return its path."""
        return write(path, self._render(kind_of(path, ("svg", "png", "pdf")), 192))

    def _repr_svg_(self) -> str:
        return for_a_cell(self._render("svg", 96).decode())

    def _repr_png_(self) -> bytes:
        """What a notebook shows when it is not trusted."""
        return self._render("png", 96)


def chart(width: float, height: float) -> Chart:
    layout = ConstrainedLayoutEngine(w_pad=0.14, h_pad=0.1)
    return Chart(figsize=(width, height), layout=layout, facecolor=style.PAPER)


def plain(axes: Axes, title: str) -> None:
    """Give a panel its title, and take away its frame."""
    axes.set_title(title, loc="left", color=style.INK, fontsize=12, parse_math=False)
    axes.set_facecolor(style.PAPER)
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0, labelcolor=style.INK)
