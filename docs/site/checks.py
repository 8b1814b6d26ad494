"""What must hold of the built pages. The build fails on any fault that this finds."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup


def faults(site: Path) -> Iterator[str]:
    """Each link that misses its page or anchor, picture with no words, and entry with no text."""
    site, anchors, links = site.resolve(), {}, set()
    # The playground is made by its scripts, so a test in a browser checks it.
    for path in sorted({*site.rglob("*.html")} - {*site.glob("playground/**/*.html")}):
        page, name = BeautifulSoup(path.read_text("utf-8"), "html.parser"), path.relative_to(site)
        tags = page.find_all()
        anchors[path] = {"", *[tag.get("id") for tag in tags]}
        for tag in tags:
            if address := tag.get("href") or tag.get("src"):
                links.add((path, str(address)))
            # Sphinx makes do with the file's name.
            if tag.name == "img" and Path(tag["src"]).name in (tag.get("alt") or tag["src"]):
                yield f"{name}: {tag['src']} has no alt text"
            if tag.name == "dl" and "py" in tag.get("class", []) and not tag.dd.text.strip():
                yield f"{name}: {tag.dt.get('id')} has no text"
    for path, address in sorted(links):
        link = urlsplit(address)
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        if link.scheme or link.netloc:
            continue
        if not target.is_file():
            yield f"{path.relative_to(site)}: {address} does not exist"
        elif target in anchors and unquote(link.fragment) not in anchors[target]:
            yield f"{path.relative_to(site)}: {address} misses its anchor"
