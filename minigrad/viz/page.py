"""What the replay's page and the loop's page share. Their fixed parts are in `web/`."""

from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from minigrad.viz import style
from minigrad.viz.picture import FilePath, kind_of, write

_MOST_LINES_OF_TEXT = 300


def tag(name: str, markup: str, classes: str = "", **attributes: object) -> str:
    """An element. Its attributes are escaped, and users' text in `markup` must be already."""
    given = {"class": classes} | attributes
    written = [f' {k.replace("_", "-")}="{escape(str(x))}"' for k, x in given.items() if x != ""]
    return f"<{name}{''.join(written)}>{markup}</{name}>"


def web(*names: str) -> str:
    return "".join((files("minigrad.viz") / "web" / name).read_text("utf-8") for name in names)


def filled(kind: str, title: str, stage: str, steps: str, key: Any, notes: list[str]) -> str:
    """A whole page, with a <section> for each step, and in `key` the meaning of each CSS class."""
    colours = {name: x for name, x in vars(style).items() if name.isupper()}
    return Template(web("page.html")).substitute(
        title=escape(title),
        colours="".join(f"--{k.lower().replace('_', '-')}: {x};" for k, x in colours.items()),
        css=web("page.css", f"{kind}.css"),
        script=web("page.js", f"{kind}.js"),
        stage=stage,
        sections=steps,
        key="".join(tag("span", tag("i", "", look) + says) for look, says in key.items()),
        notes="".join(tag("p", escape(note)) for note in notes),
    )


class Page:
    """Steps to go through, in a file or in a notebook."""

    def html(self) -> str:
        """The whole page. It needs no network and no other file."""
        raise NotImplementedError

    def save(self, path: FilePath) -> Path:
        """Write the page (.html) or the text (.txt), and return its path."""
        as_text = kind_of(path, ("html", "htm", "txt")) == "txt"
        return write(path, (f"{self}\n" if as_text else self.html()).encode())

    def _repr_html_(self) -> str:
        # In a frame of its own, each page keeps its styles and its keys from the others.
        size = "width: 100%; height: 640px; border: 0"
        frame = tag("iframe", "", title="Step by step", srcdoc=self.html(), style=size)
        # A notebook that is not trusted drops the frame and the style, which leaves the text.
        lines = str(self).splitlines()
        lines[_MOST_LINES_OF_TEXT:] = ["…"] * (len(lines) > _MOST_LINES_OF_TEXT)
        lines.insert(0, "To step through this, trust the notebook or run the cell again.\n")
        still = tag("pre", escape("\n".join(lines)), "minigrad-still")
        return frame + still + tag("style", "iframe + .minigrad-still { display: none !important }")
