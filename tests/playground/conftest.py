"""The built playground, on a plain web server at a sub-path, and a reader who uses it."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import pytest

from docs.playground.build import build


class Reader:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.picture = page.frame_locator("#stage iframe")

    def open(self, name=None, code=None):
        self.page.goto(f"{self.address}#{name or urlencode({'code': code})}")
        self.page.wait_for_function(
            "() => document.querySelector('#menu').value == location.hash.slice(1)"
        )

    def write(self, code):
        self.page.focus(".cm-content")
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

    def press(self, button):
        self.page.click(button)
        return self.output()

    def run(self, code):
        self.write(code)
        return self.press("#run")

    def output(self):
        self.page.wait_for_selector("#stop[aria-disabled=true]")
        return self.page.text_content("#output")

    def said(self, kind):
        return self.page.locator(f"#output [data-kind={kind}]").all_text_contents()

    def code(self):
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    def tabs(self):
        return self.page.get_by_role("tab").all_text_contents()

    def saved(self):
        return self.page.evaluate("({...localStorage})")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """It asks for the browser, so that nothing is fetched for tests that would then skip."""
    root = tmp_path_factory.mktemp("served")
    if site := os.environ.get("MINIGRAD_SITE"):
        shutil.copytree(Path(site, "playground"), root / "a course/playground")
    elif shutil.which("npm"):
        build(root / "a course/playground")
    else:
        pytest.skip("needs Node.js")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            server.asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        server.asked = []
        server.address = f"http://127.0.0.1:{server.server_port}/a%20course/playground/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def visit(browser, server):
    """A new reader, whose page must have no script error and ask nothing of another server."""
    context, trouble = browser.new_context(viewport={"width": 1366, "height": 700}), []
    context.set_default_timeout(60_000)
    own = (server.address, "data:", "blob:")
    context.on("request", lambda r: r.url.startswith(own) or trouble.append(r.url))
    page = context.new_page()
    page.on("pageerror", lambda error: trouble.append(error))
    yield Reader(page, server.address)
    context.close()
    assert trouble == []


newcomer = pytest.fixture(visit, name="newcomer")
regular = pytest.fixture(visit, name="regular", scope="module")


@pytest.fixture
def reader(regular):
    """One page serves most tests, since Python takes seconds to start."""
    regular.open("zero_grad")
    regular.output()
    return regular
