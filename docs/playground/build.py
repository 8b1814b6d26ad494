"""Build the playground into a folder. `docs/build.py` runs this, with the site's `playground/`.

It fetches what `package-lock.json` and `requirements.txt` pin, into a scratch folder.
"""

import base64
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from inspect import cleandoc
from pathlib import Path
from pydoc_data import topics
from string import Template
from textwrap import dedent
from typing import Any

from markdown_it import MarkdownIt

import minigrad as mg
from minigrad.classroom.catalogue import EXERCISES
from minigrad.viz import style

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PYODIDE = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]


def rendered(markdown: str) -> str:
    """Notes as HTML. Their links lead to the site's lessons and pages, in a new tab."""
    markdown = re.sub(r"\]\([./]*tutorials/(\w+)\.py", r"](../lessons/\1.html", markdown)
    markdown = re.sub(r"\]\(([\w-]+)\.md", r"](../\1.html", markdown)
    return MarkdownIt("js-default").render(markdown).replace("<a ", '<a target="_blank" ')


def example(name: str, group: str, code: str, notes: str) -> dict[str, Any]:
    title = notes.partition("\n")[0].lstrip("# ").replace("`", "")
    sheet = {"id": name, "kind": "example", "file": "main.py", "group": group, "title": title}
    return sheet | {"code": code, "notes": rendered(notes)}


def plain(code: str) -> str:
    """A question's code as it would be written for the real framework."""
    if "beside=" not in code:  # the playground makes the page of a single loop unasked
        code = re.sub(r"with mg.history.*\n((?: .*\n|\n)+)", lambda block: dedent(block[1]), code)
        code = re.sub(r"(?m)^(import minigrad as mg|h\.save.*)\n", "", code)
    return re.sub(r"import minigrad\.(torch as )?", "import ", code)


def sheets() -> Iterator[dict[str, Any]]:
    """What the menu offers: the first example, the manual's five questions, and the exercises."""
    code, notes = ((HERE / name).read_text("utf-8") for name in ("example.py", "example.md"))
    yield example("zero_grad", "Start here", code, notes)

    questions = (ROOT / "docs/questions.md").read_text("utf-8").split("\n## ")[1:]
    for number, question in enumerate(questions, 1):
        before, code, after = re.split(r"```(?:python)?\n", question)
        yield example(f"question_{number}", "Five questions", plain(code), f"# {before}{after}")

    for e in EXERCISES.values():
        number, _, topic = e.lesson.partition("_")
        notes = f"# {e.title}\n\n{cleandoc(e.task)}\n\n"
        if (ROOT / f"tutorials/{e.lesson}.py").exists():
            notes += f"It follows [lesson {int(number)}](tutorials/{e.lesson}.py)."
        hints = "".join(
            f"<details><summary>Hint {n} of {len(e.hints)}</summary>{rendered(hint)}"
            for n, hint in enumerate(e.hints, 1)
        )
        yield {
            "id": e.name,
            "kind": "exercise",
            "file": e.file,
            "group": f"Exercises: {topic.replace('_', ' ') or e.lesson}",
            "title": f"{e.title} ({e.name})",
            "code": e.text.partition('\n"""\n')[2].lstrip("\n"),
            "notes": rendered(notes) + hints + "</details>" * len(e.hints),
            "after": [stage.name for stage in e.after],
        }


def front_page() -> str:
    """index.html, with the pictures' colours and the hashes of the scripts that they may run."""
    with mg.history() as loop:
        (loss := mg.tensor(1.0, requires_grad=True) * 2).backward()
    scripts = re.findall(r"(?s)<script>(.*?)</script>", mg.replay(loss).html() + loop.html())
    hashes = [base64.b64encode(hashlib.sha256(x.encode()).digest()).decode() for x in scripts]
    colours = {k.lower().replace("_", "-"): x for k, x in vars(style).items() if k.isupper()}
    return Template((HERE / "index.html").read_text("utf-8")).substitute(
        hashes=" ".join(f"'sha256-{x}'" for x in hashes),
        colours="".join(f"--{name}: {x};" for name, x in colours.items()),
    )


def licences(modules: Path) -> Iterator[str]:
    """The terms of each npm package. The wheels' own are in packages.zip."""
    for path in sorted([*modules.glob("*/package.json"), *modules.glob("@*/*/package.json")]):
        about = json.loads(path.read_bytes())
        yield f"## {about['name']} {about['version']}: {about['license']}"
        yield from (file.read_text("utf-8") for file in path.parent.glob("LICEN[SC]E*"))


def build(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = shutil.copytree(HERE, Path(scratch, "playground"))
        shutil.copy(topics.__file__, work)
        (work / "sheets.json").write_text(json.dumps(list(sheets())), "utf-8")
        pip = [sys.executable, "-m", "pip", "--quiet"]
        for command in (
            [*pip, "wheel", "--no-deps", "--wheel-dir", "wheels", ROOT],
            [*pip, "download", "--no-deps", *PYODIDE, "--dest", "wheels", "-r", "requirements.txt"],
            [shutil.which("npm"), "ci", "--ignore-scripts", "--no-audit", "--loglevel=error"],
            ["node", "bundle.js"],
        ):
            subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)
        shutil.copytree(work / "out", out, dirs_exist_ok=True)
        (out / "licences.txt").write_text("\n\n".join(licences(work / "node_modules")), "utf-8")
    (out / "index.html").write_text(front_page(), "utf-8")
    for name in ("page.css", "sandbox.html"):
        shutil.copyfile(HERE / name, out / name)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
