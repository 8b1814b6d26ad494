"""The manual's examples run, and its links lead somewhere, both as Markdown and on the site."""

import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import minigrad as mg
from docs import build
from minigrad import lessons

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "tutorials/README.md", *sorted(ROOT.glob("docs/*.md"))]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def examples(page):
    """Each Python block, padded so that a traceback gives the page's own line numbers."""
    blocks = [token for token in tokens(page) if token.info.strip() == "python"]
    return ["\n" * (block.map[0] + 1) + block.content for block in blocks]


def run(page):
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page, "exec"), names)
    return names


def links(page):
    parts = [part for token in tokens(page) for part in token.children or []]
    addresses = [part.attrs.get("href") or part.attrs.get("src") for part in parts]
    return [urlsplit(address) for address in addresses if address]


def excerpts(page):
    """Each block marked `py`, which quotes the source file that was linked last before it."""
    source = None
    for token in tokens(page):
        for part in token.children or []:
            if part.attrs.get("href", "").endswith(".py"):
                source = page.parent / part.attrs["href"]
        if token.info.strip() == "py":
            yield pytest.param(source, token.content, id=f"{page.name}:{token.map[0] + 1}")


def is_quoted(excerpt, source):
    """Whether the lines are in the source, in order, with gaps only at `...`."""

    def lines(text):
        return [line.strip() for line in text.splitlines() if line.strip()]

    parts = [r"(?:.*\n)*?" if x == "..." else re.escape(x) + r"\n" for x in lines(excerpt)]
    return bool(re.search("^" + "".join(parts), "\n".join([*lines(source), ""]), re.MULTILINE))


def anchors(page):
    """The anchors that GitHub, and the site, make from a page's headings."""
    found = tokens(page)
    titles = [b.content for a, b in pairwise(found) if a.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@each([page for page in PAGES if examples(page)])
def test_the_examples_run(page):
    assert set(run(page)) > {"__name__", "__builtins__"}


@each([page for page in PAGES if links(page)])
def test_relative_links_lead_somewhere(page):
    for link in links(page):
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


@pytest.mark.parametrize(("source", "excerpt"), [x for page in PAGES for x in excerpts(page)])
def test_an_excerpt_comes_from_the_file_that_it_links_to(source, excerpt):
    assert is_quoted(excerpt, source.read_text("utf-8")), f"{source.name} no longer has:\n{excerpt}"


def test_an_excerpt_may_leave_lines_out_only_where_it_says_so():
    source = "a = 1\n\n    b = 2\nc = 3"
    assert is_quoted("a = 1\nb = 2", source) and is_quoted("a = 1\n...\nc = 3", source)
    for wrong in ("a = 1\nc = 3", "c = 3\n...\na = 1", "a =", "= 1"):
        assert not is_quoted(wrong, source)


def test_getting_started_prints_what_it_says(capsys):
    page = ROOT / "docs/getting-started.md"
    run(page)
    promised = re.findall(r"^print\(.*\)  # (.*)", page.read_text("utf-8"), re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == promised


def test_the_front_page_shows_its_own_example():
    names = run(ROOT / "docs/index.md")
    assert f"x.grad is now {names['x'].grad:g}\n" in (ROOT / "docs/index.md").read_text("utf-8")
    drawn, shown = (
        sorted(re.findall(r">([\d.]+)</text>", Path(file).read_text("utf-8")))
        for file in ("diamond.svg", ROOT / "docs/site/diamond.svg")
    )
    assert "36" in shown
    assert drawn == shown


def test_the_site_gathers_every_page_and_points_links_at_their_new_places(tmp_path):
    build.gather(tmp_path)
    pages = [page for page in tmp_path.rglob("*.md") if "source" not in page.parts]
    assert len(pages) >= len(PAGES)
    for page in pages:
        for link in links(page):
            assert link.scheme or (page.parent / link.path).exists(), (page.name, link.path)
    assert "](lessons/07_zero_grad.ipynb)" in (tmp_path / "questions.md").read_text("utf-8")


def test_the_reference_has_every_public_name(tmp_path):
    build.gather(tmp_path)
    reference = "".join(page.read_text("utf-8") for page in tmp_path.glob("api/*.rst"))
    modules = mg, mg.autograd, mg.nn, mg.nn.functional, mg.optim, mg.viz, mg.errors
    for module in (*modules, mg.optim.lr_scheduler):
        for name in getattr(module, "__all__", []):
            assert re.search(rf":: {module.__name__}\.{name}\n", reference), name
    for name in ["compile", "redirect", "viz.Step", "errors.UntrainedWarning", "optim.RMSprop"]:
        assert reference.count(f":: minigrad.{name}\n") == 1
    for part in ["torch.nn.functional", "tf.keras.initializers", "tf.keras.layers"]:
        assert f"\n{part}\n---" in reference


def test_the_site_takes_its_lessons_from_the_clone_however_minigrad_is_installed(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(lessons, "sources", lambda: [tmp_path / "site-packages/01_slopes.py"])
    build.gather(tmp_path)
    assert "](01_slopes.ipynb)" in (tmp_path / "lessons/index.md").read_text("utf-8")
    assert not list(tmp_path.glob("source/tutorials/*"))


def test_lessons_and_exercises_become_links_except_in_code_headings_and_links():
    text = "Lesson 9 has `repair_zip`, but not `zip` (1)."
    assert build.cross_linked(text, Path("lessons/index.md")) == (
        "[Lesson 9](09_applying_gradients.ipynb) has [`repair_zip`](../tasks.md#repair_zip), "
        "but not `zip` (1)."
    )
    kept = "# In lesson 9\n\n[lesson 9](x.md)\n\n```\nlesson 9\n```\n\n    `repair_zip`"
    assert build.cross_linked(kept, Path("index.md")) == kept


def test_the_build_finds_what_is_wrong_with_its_pages(tmp_path):
    sound = '<a href="b.html#here"></a><a href="#"></a><a href="https://example.org/x#y"></a>'
    sound += '<img src="b.html" alt="A graph"><dl class="py"><dt id="f"></dt><dd>Text.</dd></dl>'
    (tmp_path / "a.html").write_text(sound)
    (tmp_path / "b.html").write_text('<p id="here"></p>')
    assert list(build.checks.faults(tmp_path)) == []
    (tmp_path / "b.html").write_text(
        '<img src="f00.svg" alt="../f00.svg"><dl class="py"><dt id="g"></dt><dd> </dd></dl>'
    )
    assert list(build.checks.faults(tmp_path)) == [
        "b.html: f00.svg has no alt text",
        "b.html: g has no text",
        "a.html: b.html#here misses its anchor",
        "b.html: f00.svg does not exist",
    ]
