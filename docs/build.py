"""Build the manual into a site: `python docs/build.py [OUTDIR]`. It needs the `docs` extra.

The pages are plain Markdown, whose links work in the repository. This gathers them, the lessons
and the API reference into a scratch folder, points each link at its new place, and runs Sphinx.
Where Node.js is installed, it also builds the playground.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import jupytext
from tqdm import tqdm

from minigrad import lessons
from minigrad.classroom.catalogue import EXERCISES

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
LESSONS = sorted(ROOT.glob("tutorials/[0-9][0-9]_*.py"))  # not the copies in an installed wheel

sys.path.insert(0, str(DOCS / "site"))
checks, reference = import_module("checks"), import_module("reference")

NAVIGATION = {
    "Start here": "playground getting-started questions",
    "Learn": "lessons/index exercises needs teaching",
    "Manual": "seeing training calculus compile ops errors frameworks api",
    "The project": "readme architecture performance changelog",
}
MOVED = {ROOT / "README.md": "readme.md", ROOT / "tutorials/README.md": "lessons/index.md"}
OPEN_PLAYGROUND = '<a class="playground" href="playground/index.html">Open the playground</a>'

# Code comes first in the pattern, so that something like `rules[0](g)` is not taken for a link.
LINK = re.compile(r"(?s:```.*?```)|`[^`]*`|\]\((?!\w+:|#)(?P<path>[^)#\s]+)")
MENTION = re.compile(  # code, headings and links come first, to be passed over
    r"(?s:```.*?```)|^#.*|^    .*|\[[^]]*\]\(|`(?P<code>[^`]*)`"
    r"|\b[Ll]esson\s(?P<lesson>\d+)|(?<=\()(?P<number>\d+)(?=\))",
    re.MULTILINE,
)
PREDICT = re.compile(r"^\*\*Predict\.\*\* (.+(?:\n.+)*)", re.MULTILINE)


def place_on_site(file: Path) -> Path:
    """Where a file of the repository goes, among the site's sources."""
    if file in MOVED:
        return Path(MOVED[file])
    if file in LESSONS:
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

    text = LINK.sub(moved, page.read_text("utf-8"))
    return text if page.stem == "changelog" else cross_linked(text, place_on_site(page)), targets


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


def api_modules() -> list[ModuleType]:
    """The modules in the table of `api.md`."""
    names = re.findall(r"^\| `(minigrad[\w.]*)`", (DOCS / "api.md").read_text("utf-8"), re.M)
    return [import_module(name) for name in names]


def cross_linked(text: str, place: Path) -> str:
    """Markdown in which each "lesson 9", and each exercise's name, is a link."""

    def linked(match: re.Match[str]) -> str:
        if number := match["lesson"] or (place.name == "needs.md" and match["number"]):
            target, anchor = place_on_site(LESSONS[int(number) - 1]), ""
        elif match["code"] in EXERCISES:
            target, anchor = Path("tasks.md"), f"#{match['code']}"
        else:
            return match[0]
        return f"[{match[0]}]({Path(os.path.relpath(target, place.parent)).as_posix()}{anchor})"

    return MENTION.sub(linked, text)


def tasks_page() -> str:
    """Each exercise's file, for its name to link to."""
    blocks = ["---\norphan: true\n---\n# The exercises' files"]
    blocks.append(
        "These are what `minigrad exercises start` writes. See [Exercises](exercises.md)."
    )
    blocks += [f"## {name}\n\n```python\n{e.text}```" for name, e in EXERCISES.items()]
    return "\n\n".join(blocks) + "\n"


def lesson_page(source: Path) -> str:
    """A lesson as a notebook. Each call for a prediction gets a box, to make the reader stop."""
    book = lessons.notebook(source)
    for cell in [cell for cell in book.cells if cell.cell_type == "markdown"]:
        cell.source = cross_linked(cell.source, place_on_site(source))
        cell.source = PREDICT.sub(r"```{admonition} Predict\n:class: tip\n\n\1\n```", cell.source)
    return jupytext.writes(book, "ipynb")


def gather(folder: Path, playground: bool = False) -> None:
    """Put all of the site's sources into one folder."""
    files = {Path("tasks.md"): tasks_page()}
    for page in [*DOCS.glob("*.md"), *MOVED]:
        files[place_on_site(page)], targets = relinked(page)
        for target in targets:
            place = place_on_site(target)
            if place.parts[0] == "source":
                files[place] = listing(target)
            elif place.suffix not in (".md", ".ipynb"):
                (folder / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(target, folder / place)

    for source in LESSONS:
        files[place_on_site(source)] = lesson_page(source)
    files[Path("lessons/index.md")] += contents(source.stem for source in LESSONS)

    for name, text in reference.pages(api_modules()).items():
        files[Path(f"api/{name}.rst")] = text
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


def describe_pictures(book: Any) -> None:
    """Give each picture, as its alt text, the start of what it prints as in a terminal."""
    for cell in book.cells:
        for output in cell.get("outputs", []):
            if {"image/svg+xml", "image/png"} & output.get("data", {}).keys():
                rows = [
                    re.sub(r"\s{2,}", ", ", x.strip())
                    for x in output.data["text/plain"].split("\n")
                ]
                words = "A picture of this table: " * (len(rows) > 1) + "; ".join(
                    filter(None, rows)
                )
                cell.metadata["mystnb"] = {"image": {"alt": textwrap.shorten(words, 400)}}


def run_lessons(folder: Path) -> None:
    """Fill in the output of each notebook. An error in a cell stops the build."""
    import nbclient
    from traitlets.config import Config

    # On a busy machine, BLAS's threads wait on each other, and small products take far longer.
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OPENBLAS", "MKL", "OMP")})
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # Where it can, the kernel talks through a file in the scratch folder, and opens no port.
    local = {"transport": "ipc", "ip": str(folder / "kernel")} if os.name == "posix" else {}
    for path in tqdm(sorted(folder.glob("lessons/*.ipynb")), "Running the lessons", disable=None):
        book = jupytext.read(path)
        nbclient.execute(book, cwd=str(folder), timeout=120, config=Config(KernelManager=local))
        describe_pictures(book)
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
        for fault in checks.faults(built):
            print(fault, file=sys.stderr)
            status = 1
        if not status:  # MyST-NB leaves its working files beside the output, so that is scratch too
            shutil.copytree(built, out, dirs_exist_ok=True)
            print(f"The site is at {out / 'index.html'}")
    return status


if __name__ == "__main__":
    sys.exit(main())
