"""Both pages in Chromium and Firefox, at each size, in a sandboxed frame of another origin."""

import json
import shutil
import subprocess
import threading
from html import escape
from pathlib import Path

import pytest

import minigrad as mg
from tests.viz import models
from tests.viz.nets import forgetful_and_taped, xor_net

SIZES = [(1920, 1080), (1280, 720), (1024, 768), (360, 740)]
HOST = """<!doctype html><meta charset="utf-8"><iframe sandbox="allow-scripts" style="border: 0">
</iframe><script>
const [cases, results, frame] = [CASES, {}, document.querySelector("iframe")];
function next() {
  if (!cases.length) return console.log("AUDIT", JSON.stringify(results));
  const [, width, height, srcdoc] = cases[0];
  Object.assign(frame, { width, height, srcdoc });
}
onmessage = ({ data }) => ((results[cases.shift().slice(0, 3)] = data), next());
next();
</script>"""
FIREFOX = {"devtools.console.stdout.content": True, "network.dns.disabled": True}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    mg.manual_seed(0)
    table, bias = mg.randn(5, 3, requires_grad=True), mg.randn(3, requires_grad=True)
    rows = mg.gather(table, [3, 1, 3, 0])
    forgetful, taped = forgetful_and_taped()
    pages = {
        "net": models.seen(mg.replay, xor_net()),
        "call-outs": mg.replay((rows * rows + bias).sum()),
        "cnn": models.seen(mg.replay, models.cnn()),
        "lstm": models.seen(mg.replay, models.lstm_by_hand(9)),
        "loop": forgetful,
        "loops": forgetful.page(beside=taped),
    }
    audit = f"<script>{Path(__file__).with_name('audit.js').read_text('utf-8')}</script></head>"
    cases = [
        [name, *size, page.html().replace("</head>", audit)]
        for name, page in pages.items()
        for size in SIZES
    ]
    in_a_cell = pages["loops"]._repr_html_().replace(escape("</head>"), escape(audit))
    cases.append(["in a cell", 900, 680, in_a_cell])
    path = tmp_path_factory.mktemp("host") / "host.html"
    path.write_text(HOST.replace("CASES", json.dumps(cases).replace("<", "\\u003c")), "utf-8")
    return path


def in_chromium(host):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=quiet).new_page(offline=True)
        with page.expect_console_message(lambda x: "AUDIT" in x.text, timeout=240_000) as said:
            page.goto(host.as_uri())
        return json.loads(said.value.text.removeprefix("AUDIT"))


def in_firefox(host):
    """Playwright drives only its own build of Firefox, so read the console from its output."""
    firefox = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs firefox")
    (profile := host.parent / "profile").mkdir()
    settings = [f'user_pref("{name}", {json.dumps(x)});' for name, x in FIREFOX.items()]
    (profile / "user.js").write_text("\n".join(settings))
    command = [firefox, "--headless", "--no-remote", "--profile", profile, host.as_uri()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        (limit := threading.Timer(240, process.kill)).start()
        said = next((line for line in process.stdout if b"AUDIT" in line), b"")
        limit.cancel()
        process.terminate()
    assert said, "Firefox did not finish"
    return json.loads(json.loads(said.partition(b'"AUDIT"')[2]))


@pytest.mark.parametrize("browser", [in_chromium, in_firefox])
def test_each_step_is_wholly_in_view(host, browser):
    results = browser(host)
    assert len(results) == 6 * len(SIZES) + 1
    assert min(result["steps"] for result in results.values()) >= 6
    assert {case: x["trouble"] for case, x in results.items() if x["trouble"]} == {}
