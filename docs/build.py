"""Build the manual into a site: `python docs/build.py [OUTDIR]`. It needs the `docs` extra.

The pages are plain Markdown, whose links work in the repository. This gathers them, the lessons
and the API reference into a scratch folder, points each link at its new place, and runs Sphinx.
Where Node.js is installed, it also builds the playground.
"""

import argparse
import inspect
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import jupytext
from tqdm import tqdm

from minigrad import lessons

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent

NAVIGATION = {
    "Start here": "playground getting-started questions",
    "Learn": "lessons/index exercises teaching",
    "Manual": "seeing training calculus compile ops errors frameworks api",
    "The project": "readme architecture performance changelog",
}
TOPICS = {  # by the module that a name comes from
    "Tensors and tapes": {"engine", "optim"},
    "Calculus": {"calculus", "custom", "gradcheck"},
    "Seeing": {"viz"},
    "Trouble": {"errors"},
    "Maths": set(),
}
MOVED = {ROOT / "README.md": "readme.md", ROOT / "tutorials/README.md": "lessons/index.md"}
OPEN_PLAYGROUND = '<a class="playground" href="playground/index.html">Open the playground</a>'

# Code comes first in the pattern, so that something like `rules[0](g)` is not taken for a link.
LINK = re.compile(r"(?s:```.*?```)|`[^`]*`|\]\((?!\w+:|#)(?P<path>[^)#\s]+)")
PREDICT = re.compile(r"^\*\*Predict\.\*\* (.+(?:\n.+)*)", re.MULTILINE)


def place_on_site(file: Path) -> Path:
    """Where a file of the repository goes, among the site's sources."""
    if file in MOVED:
        return Path(MOVED[file])
    if file in [source.resolve() for source in lessons.sources()]:
        return Path("lessons", f"{file.stem}.ipynb")
    if file.is_relative_to(DOCS) and file.is_file() and file.suffix != ".py":
        return file.relative_to(DOCS)
    return Path("source", f"{file.relative_to(ROOT)}.md")


def relinked(page: Path) -> tuple[str, list[Path]]:
    """A page's text with its links as the site needs them, and the files that they lead to."""
    targets = []

    def moved(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        target = (page.parent / match["path"]).resolve()
        if not target.exists():
            sys.exit(f"{page} links to {match['path']}, which does not exist.")
        targets.append(target / "README.md" if target / "README.md" in MOVED else target)
        path = os.path.relpath(place_on_site(targets[-1]), place_on_site(page).parent)
        return f"]({Path(path).as_posix()}"

    return LINK.sub(moved, page.read_text("utf-8")), targets


def listing(file: Path) -> str:
    """A page that shows a source file, or the names in a folder."""
    if file.is_dir():
        text = "\n".join(sorted(path.name for path in file.glob("[!.]*") if path.is_file()))
    else:
        text = file.read_text("utf-8")
    language, name = "python" if file.suffix == ".py" else "text", file.relative_to(ROOT).as_posix()
    return f"---\norphan: true\n---\n# `{name}`\n\n`````{language}\n{text}\n`````\n"


def contents(pages: Iterable[str], caption: str = "") -> str:
    options = ":hidden:\n" + f":caption: {caption}\n" * bool(caption)
    return "\n```{toctree}\n" + options + "\n" + "\n".join(pages) + "\n```\n"


def public_names(module: ModuleType) -> list[str]:
    """What a module exports, or failing that, the functions and classes that it defines."""
    own = [
        name
        for name in dir(module)
        if not name.startswith("_")
        and getattr(getattr(module, name), "__module__", "").startswith(module.__name__)
    ]
    names = getattr(module, "__all__", own)
    return [name for name in names if not inspect.ismodule(getattr(module, name))]


def api_modules() -> list[ModuleType]:
    """The modules in the table of `api.md`."""
    names = re.findall(r"^\| `(minigrad[\w.]*)`", (DOCS / "api.md").read_text("utf-8"), re.M)
    return [import_module(name) for name in names]


def api_entry(name: str, thing: Any, seen: dict[int, str]) -> str:
    """The entry for one name. Something that has had an entry already gets a pointer to it."""
    first = seen.setdefault(id(thing), name)
    if thing.__module__ == "numpy":
        return f".. data:: {name}\n\n   NumPy's type of the same name.\n"
    if first != name:
        return f".. data:: {name}\n\n   The same as :obj:`{first}`.\n"
    if not inspect.isclass(thing):
        return f".. autofunction:: {name}\n"
    # Tensor is put together from private parts, so it shows their methods as its own.
    more = "inherited-members" if name == "minigrad.Tensor" else "show-inheritance"
    return f".. autoclass:: {name}\n   :members:\n   :undoc-members:\n   :{more}:\n"


def topic(thing: Any) -> str:
    parts = set(thing.__module__.split("."))
    return next((title for title, homes in TOPICS.items() if parts & homes), "Maths")


def api_page(module: ModuleType, seen: dict[int, str]) -> str:
    """A module's page. The package's own has so many names that they go under topics."""
    title = module.__name__
    sections: dict[str, dict[str, Any]] = {heading: {} for heading in ["", *TOPICS]}
    for name in sorted(public_names(module), key=str.lower):
        thing = getattr(module, name)
        sections["" if "." in title else topic(thing)][f"{title}.{name}"] = thing
    blocks = [f"{title}\n{'=' * len(title)}\n", f".. automodule:: {title}\n"]
    for heading, things in sections.items():
        if heading and things:
            blocks.append(f"{heading}\n{'-' * len(heading)}\n")
        blocks.append(" · ".join(f":obj:`~{name}`" for name in things) + "\n")
        blocks += [api_entry(name, thing, seen) for name, thing in things.items()]
    return "\n".join(blocks)


def lesson_page(source: Path) -> str:
    """A lesson as a notebook. Each call for a prediction gets a box, to make the reader stop."""
    book = lessons.notebook(source)
    for cell in book.cells:
        cell.source = PREDICT.sub(r"```{admonition} Predict\n:class: tip\n\n\1\n```", cell.source)
    return jupytext.writes(book, "ipynb")


def gather(folder: Path, playground: bool = False) -> None:
    """Put all of the site's sources into one folder."""
    files: dict[Path, str] = {}
    for page in [*DOCS.glob("*.md"), *MOVED]:
        files[place_on_site(page)], targets = relinked(page)
        for target in targets:
            place = place_on_site(target)
            if place.parts[0] == "source":
                files[place] = listing(target)
            elif place.suffix not in (".md", ".ipynb"):
                (folder / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(target, folder / place)

    for source in lessons.sources():
        files[place_on_site(source.resolve())] = lesson_page(source)
    files[Path("lessons/index.md")] += contents(source.stem for source in lessons.sources())

    seen: dict[int, str] = {}
    for module in api_modules():
        name = module.__name__
        files[Path(f"api/{name}.rst")] = api_page(module, seen)
        row, link = f"| `{name}` |", f"| [`{name}`](api/{name}.rst) |"
        files[Path("api.md")] = files[Path("api.md")].replace(row, link)
    files[Path("api.md")] += contents(f"api/{module.__name__}" for module in api_modules())

    for caption, names in NAVIGATION.items():
        pages = [name for name in names.split() if Path(f"{name}.md") in files]
        titled = ["README <readme>" if name == "readme" else name for name in pages]
        files[Path("index.md")] += contents(titled, caption)

    for place, text in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        text = text.replace("<!-- playground -->", OPEN_PLAYGROUND * playground)
        (folder / place).write_text(text, "utf-8")


def run_lessons(folder: Path) -> None:
    """Fill in the output of each notebook. An error in a cell stops the build."""
    import nbclient
    from traitlets.config import Config

    # Where it can, the kernel talks through a file in the scratch folder, and opens no port.
    local = {"transport": "ipc", "ip": str(folder / "kernel")} if os.name == "posix" else {}
    for path in tqdm(sorted(folder.glob("lessons/*.ipynb")), "Running the lessons", disable=None):
        book = jupytext.read(path)
        nbclient.execute(book, cwd=str(folder), timeout=120, config=Config(KernelManager=local))
        jupytext.write(book, path)


def main() -> int:
    parser = argparse.ArgumentParser(description="Build the manual into a site.")
    parser.add_argument("out", metavar="OUTDIR", nargs="?", type=Path, default=ROOT / ".site")
    parser.add_argument("--no-playground", action="store_true", help="build only the manual")
    arguments = parser.parse_args()
    out, playground = arguments.out.resolve(), not arguments.no_playground
    if playground and not shutil.which("npm"):
        playground = False
        print("The playground is left out, because it needs Node.js and npm.")
    with tempfile.TemporaryDirectory() as scratch:
        sources, built = Path(scratch, "sources"), Path(scratch, "built")
        gather(sources, playground)
        run_lessons(sources)
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "--keep-going"]
        options = ["--conf-dir", DOCS / "site", "--doctree-dir", Path(scratch, "doctrees")]
        status = subprocess.call([*sphinx, *options, sources, built])
        if playground and not status:
            script = DOCS / "playground/build.py"
            status = subprocess.call([sys.executable, script, built / "playground"])
        if not status:  # MyST-NB leaves its working files beside the output, so that is scratch too
            shutil.copytree(built, out, dirs_exist_ok=True)
            print(f"The site is at {out / 'index.html'}")
    return status


if __name__ == "__main__":
    sys.exit(main())
