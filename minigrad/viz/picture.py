"""Turning a `graphviz.Digraph` into an image, with `pygraphviz` or else the `dot` program."""

import os
import shutil
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from minigrad.errors import seeing as mistakes

FilePath = str | os.PathLike[str]
_DPI, _MOST_PIXELS = 192, 8000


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

    stderr = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            pygraphviz.AGraph(string="digraph { a }").draw(format="svg", prog="dot")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    return pygraphviz


class Picture:
    """A graph that shows itself in a notebook and can be saved.

    Attributes:
        digraph: The `graphviz.Digraph`. Changes to it show in whatever is displayed or saved next.
    """

    KINDS = ("svg", "png", "pdf", "dot")

    def __init__(self, digraph: Any, description: str) -> None:
        self.digraph, self._description = digraph, description

    def _render(self, kind: str) -> bytes:
        if kind == "dot":
            return str(self.digraph.source).encode()
        carried = find_spec("pygraphviz")  # it has no wheel for some platforms
        if not (carried or shutil.which("dot")):
            raise mistakes.no_graphviz()
        graph = _graphviz().AGraph(string=self.digraph.source) if carried else self.digraph.copy()
        if kind == "png" and not graph.graph_attr.get("dpi"):
            graph.graph_attr["dpi"] = str(_DPI)
            graph.graph_attr["size"] = graph.graph_attr.get("size") or str(_MOST_PIXELS / _DPI)
        return bytes(graph.draw(None, kind, self.digraph.engine) if carried else graph.pipe(kind))

    def save(self, path: FilePath) -> Path:
        """Write an .svg, .png, .pdf or .dot file, and return its path."""
        return write(path, self._render(kind_of(path, self.KINDS)))

    def _repr_svg_(self) -> str:
        svg = self._render("svg").decode()
        return svg[svg.index("<svg") :]

    def __repr__(self) -> str:
        return self._description
