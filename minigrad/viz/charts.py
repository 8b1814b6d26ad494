"""A matplotlib figure that needs no pyplot, so it opens no window and picks no backend."""

import io
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch

from minigrad.viz import style
from minigrad.viz.picture import Image


class Chart(Image, Figure):
    """A `Figure` that shows itself in a notebook, and saves and prints as the other pictures do."""

    def _render(self, kind: str, dpi: int = 192) -> bytes:
        file = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        self.savefig(file, format=kind, dpi=dpi, metadata=undated)
        return file.getvalue()

    def key(self, looks: Mapping[str, Any], columns: int) -> None:
        """Say under the panels what each look of a patch means."""
        key = [Patch(**look) for look in looks.values()]
        self.legend(key, looks, loc="outside lower center", ncols=columns, frameon=False)


def chart(width: float, height: float) -> Chart:
    layout = ConstrainedLayoutEngine(w_pad=0.14, h_pad=0.1)
    return Chart(figsize=(width, height), layout=layout, facecolor=style.PAPER)


def plain(axes: Axes, title: str) -> None:
    """Give a panel its title, and take away its frame."""
    axes.set_title(title, loc="left", color=style.INK, fontsize=12, parse_math=False)
    axes.set_facecolor(style.PAPER)
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0, labelcolor=style.INK)
