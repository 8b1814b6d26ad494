"""Turning a `graphviz.Digraph` into an image, with `pygraphviz` or else the `dot` program."""

import os
import re
import shutil
import sys
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from minigrad.errors import seeing as mistakes
from minigrad.viz import style

FilePath = str | os.PathLike[str]
_DPI, _MOST_PIXELS = 192, 8000
_CELL_WIDTH = 600  # in points, in a window of 1280 pixels with the file list open


def kind_of(path: FilePath, kinds: Collection[str]) -> str:
    """The format that a file's name asks for."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in kinds:
        raise mistakes.file_kind(os.fspath(path), kinds)
    return kind


def write(path: FilePath, content: bytes) -> Path:
    file = Path(path).expanduser()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


@cache
def _graphviz() -> Any:
    """Load it, and hide what Fontconfig says at first use about the system's own font files."""
    import pygraphviz

    with open(os.dup(2), "wb") as stderr, open(os.devnull, "wb") as nowhere:
        try:
            os.dup2(nowhere.fileno(), 2)
            pygraphviz.AGraph(string="digraph { a }").draw(format="svg", prog="dot")
        finally:
            os.dup2(stderr.fileno(), 2)
    return pygraphviz


def _laid_out(dot: str, kind: str, engine: str) -> bytes:
    if sys.platform == "darwin":  # where Graphviz takes one font, and not a list of them
        for fonts in style.SANS, style.MONO:
            dot = dot.replace(f'"{fonts}"', f'"{fonts.partition(",")[0]}"')
    if find_spec("pygraphviz"):  # it has no wheel for some platforms
        return bytes(_graphviz().AGraph(string=dot).draw(None, kind, engine))
    if not shutil.which("dot"):
        raise mistakes.no_graphviz()
    import graphviz

    return bytes(graphviz.pipe(engine, kind, dot.encode()))


def to_svg(dot: str, engine: str = "dot") -> str:
    """Lay a graph out. Where Graphviz runs some other way, put a function in this one's place."""
    svg = _laid_out(dot, "svg", engine).decode()
    for fonts in style.SANS, style.MONO:  # a file that is made on a Mac may be opened elsewhere
        svg = re.sub(f'font-family="{fonts.partition(",")[0]}[^"]*"', f'font-family="{fonts}"', svg)
    return svg


class Image:
    """Something that shows itself in a notebook, can be saved, and prints as its `description`."""

    KINDS: tuple[str, ...] = ("svg", "png", "pdf")
    description = ""

    def _render(self, kind: str, dpi: int = _DPI) -> bytes:
        raise NotImplementedError

    def save(self, path: FilePath) -> Path:
        """Write an .svg, .png or .pdf file, or a graph's .dot file, and return its path."""
        return write(path, self._render(kind_of(path, self.KINDS)))

    def _repr_svg_(self) -> str:
        """An SVG that shrinks to the width of the cell."""
        svg = self._render("svg").decode()
        start, _, rest = svg[svg.index("<svg") :].partition(">")
        # Jupyter shows it as an image, which takes the cell's width only if it has none of its own.
        if float(re.findall(r'viewBox="\S+ \S+ (\S+)', start)[0]) > _CELL_WIDTH:
            start = re.sub(r'\s(width|height)="[^"]*"', "", start)
        return f'{start} style="max-width: 100%; height: auto">{rest}'

    def _repr_png_(self) -> bytes:
        """What a notebook shows when it is not trusted."""
        return self._render("png", 96)

    def __repr__(self) -> str:
        return self.description

    __str__ = __repr__


class Picture(Image):
    """A graph.

    Attributes:
        digraph: The `graphviz.Digraph`. Changes to it show in whatever is displayed or saved next.
    """

    KINDS = (*Image.KINDS, "dot")

    def __init__(self, digraph: Any, description: str = "") -> None:
        self.digraph, self.description = digraph, description

    def _render(self, kind: str, dpi: int = _DPI) -> bytes:
        graph = self.digraph.copy()
        if kind in ("dot", "svg"):
            return str(graph if kind == "dot" else to_svg(graph.source, graph.engine)).encode()
        if kind == "png" and "dpi=" not in graph.source:
            graph.graph_attr = {"dpi": str(dpi), "size": str(_MOST_PIXELS / dpi)} | graph.graph_attr
        return _laid_out(graph.source, kind, graph.engine)
