"""The playground, in a real browser."""

import csv
import re
import zipfile

import pytest

from docs.playground.build import sheets
from minigrad.classroom import check_folder
from minigrad.classroom.catalogue import EXERCISES
from minigrad.cli import main
from tests.classroom.answers import solution

PICTURES = ["About", "Graph", "Replay", "Training loop"]
START = "import numpy as np, minigrad as mg\nw = mg.tensor([0.0, 1.0], requires_grad=True)\n"


def test_it_opens_on_the_forgotten_zero_grad_and_is_mended_by_keyboard(newcomer):
    page, keys = newcomer.page, newcomer.page.keyboard
    page.goto(newcomer.address)
    assert page.is_visible("#progress")
    newcomer.output()
    assert not page.is_visible("#progress")
    assert "w = 8.25" in newcomer.said("printed")[-1]
    assert newcomer.said("warning")[0].startswith("Line 12StaleGradientWarning")
    assert newcomer.tabs() == PICTURES
    assert re.search(r"w\s+value\s+0\s+grad\s+-8", newcomer.picture.locator("svg").text_content())

    while not page.evaluate("document.activeElement.matches('.cm-content')"):
        keys.press("Tab")
    for key in ["Control+Home", *["ArrowDown"] * 7, "Control+/", "Control+Enter"]:
        keys.press(key)
    assert newcomer.output() == "w = 2.0\nw = 3.0\nw = 3.5\nw = 3.75\nw = 3.875\n"

    for key in ["Escape", "Tab", "Tab", "Tab"]:
        keys.press(key)
    for place in ("forward 2 of 2", "step 2 of 13"):
        page.get_by_role("tab", selected=True).press("ArrowRight")
        newcomer.picture.locator("#place:not(:empty)").wait_for()
        newcomer.picture.locator("#next").press("Enter")
        assert newcomer.picture.locator("#place").text_content() == place


def test_each_question_prints_what_it_says_in_its_frameworks_spelling(reader):
    questions = [sheet for sheet in sheets() if sheet["group"] == "Five questions"]
    assert len(questions) == 5
    for sheet in questions:
        assert re.search("import (torch\n|tensorflow as tf)", sheet["code"])
        reader.open(sheet["id"])
        promised = ", then ".join(re.findall(r"print\(.*\)  # (.*)", sheet["code"]))
        assert reader.output().splitlines() == promised.split(", then ")
        assert reader.tabs() == PICTURES + ["orders.html"] * ("minigrad" in sheet["code"])


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ("(np.sqrt(w) * 0).sum().backward()", "NaNGradientWarning.*sqrt"),
        ("with mg.GradientTape() as t: y = np.sqrt(w - 1); t.gradient(y, w)", "NaNGradientWarning"),
        ("np.log(w).sum().backward()", "InfiniteGradientWarning.*log"),
        ("o = mg.optim.SGD([w], 1)\nfor _ in 'ab': w.sum().backward(); o.step()", "StaleGradient"),
    ],
)
def test_the_guards_warn_at_the_line_on_every_run(reader, code, warning):
    for _ in range(2):
        reader.run(START + code)
        (said,) = reader.said("warning")
        assert re.match(f"(?s)Line {len((START + code).splitlines())}{warning}", said)


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("np.where(w > 0, np.sqrt(w), 0).sum().backward()\nw.grad.tolist()", "[0.0, 0.5]"),
        ("for _ in range(5000): w = w + 1\nw = 'freed'\nw", "'freed'"),
        ("'assert' in mg.datasets.text(), mg.datasets.digits()[0].shape", "(True, (1797, 64))"),
        (  # Adam's first two steps are lr and 0.67 lr, unless an overflow froze the weight
            "v, o = mg.Variable(np.float32(1)), mg.optim.Adam(lr=0.1)\n"
            "for g in (1e30, 1): o.apply([np.float32(g)], [v])\nround(v.item(), 3)",
            "0.833",
        ),
    ],
)
def test_webassembly_gives_the_same_results(reader, code, printed):
    assert reader.run(START + code) == f"{printed}\n"


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        (START + "def f():\n    w.backward()\nf()", 4, "in f"),
        ("x = 1\nif x\n    pass", 2, "SyntaxError"),
        ("\nimport matplotlib", 2, "can't install"),
        (START + "mg.draw(w * 2).save('w.png')", 3, "save it as .svg"),
        ("input()", 1, "no input()"),
        ("class A:\n    def __call__(self): self()\nA()()", 2, "nested more deeply"),
    ],
)
def test_an_error_points_at_the_learners_line(reader, code, line, words):
    reader.run(code)
    (said,) = reader.said("error")
    assert words in said and "packages" not in said
    reader.page.get_by_role("button", name=f"Line {line}").click()
    assert reader.page.text_content(".cm-activeLine") == code.splitlines()[line - 1]
    assert reader.page.locator(".cm-activeLine .cm-lintRange-error").count()


def test_a_run_leaves_nothing_for_the_next(reader):
    reader.run(START + "mg.no_grad().__enter__()\nopen('left', 'w').close()\nleft = 1")
    code = "import os\n(w * 2).requires_grad, os.listdir(), 'left' in dir()"
    assert reader.run(START + code) == "(True, ['main.py'], False)\n"


def test_output_and_names_stay_text_and_own_pictures_get_tabs(reader):
    name = "<img src=x onerror=alert(1)>"
    code = (
        f"w.name = n = {name!r}\nprint(n)\nmg.replay(w.sum()).save(n + '.html')\nmg.draw(w.sum())"
    )
    assert reader.run(START + code) == f"{name}\n"
    assert reader.tabs() == ["About", "Yours", f"{name}.html"]
    assert name in reader.picture.locator("svg").text_content()
    assert reader.page.locator("img").count() == reader.picture.locator("img").count() == 0


def test_output_is_capped_but_its_end_is_shown(reader):
    said = reader.run("for n in range(100_000): print(n)")
    assert said.startswith("0\n1\n") and said.endswith("99999\n") and len(said) < 22_000


def test_an_endless_loop_can_be_stopped_and_loses_no_work(reader):
    page = reader.page
    reader.write("while True: print('again')")
    page.click("#run")
    page.wait_for_selector("#output [data-kind=note]")
    reader.write("print('typed meanwhile')")
    assert reader.press("#stop").endswith("Stopped.")
    assert reader.press("#run") == "typed meanwhile\n"
    page.reload()
    assert reader.code() == "print('typed meanwhile')"
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#reset")
    assert reader.code().startswith("import torch")


def test_feedback_is_the_command_lines(reader, tmp_path):
    wrong = "import numpy as np\n\ndef exp_backward(g, x):\n    return np.exp(x)\n"
    (tmp_path / "rule_exp.py").write_text(wrong)
    (result,) = check_folder(tmp_path, "rule_exp")
    reader.open("rule_exp")
    reader.write(wrong)
    said, hint = reader.press("#check").split("For a hint: ")
    assert said == str(result).split("For a hint: ")[0] and "Upstream gradient ignored" in said
    assert hint == "see the task"


def test_every_solution_passes_survives_a_reload_and_is_graded(reader, tmp_path, monkeypatch):
    for name in EXERCISES:
        reader.open(name)
        reader.write(solution(name))
        assert reader.press("#check") == f"{name}: right."
    reader.open("engine_3_sweep")
    reader.write("def sweep(t, since=0):\n    return {x: 1 for y in t.inputs for x in sweep(y)}")
    assert "engine_3_sweep: 0%" in reader.press("#check")
    reader.write(solution("engine_3_sweep"))
    reader.press("#check")

    reader.page.reload()
    assert reader.page.locator("option", has_text="✓").count() == len(EXERCISES)
    with reader.page.expect_download() as download:
        reader.page.click("#download")
    download.value.save_as(tmp_path / "class/ann.zip")
    with zipfile.ZipFile(tmp_path / "class/ann.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files == {f"{name}.py": solution(name) for name in EXERCISES}
    monkeypatch.chdir(tmp_path)
    only = ["--only", "rule_exp", "engine_2_rules"]
    assert main(["exercises", "grade", "class", "--csv", "marks.csv", *only]) == 0
    with open("marks.csv", encoding="utf-8-sig") as marks:
        assert [(row["student"], row["total"]) for row in csv.DictReader(marks)] == [("ann", "2")]


def test_two_tabs_do_not_overwrite_each_other(reader):
    other = type(reader)(reader.page.context.new_page(), reader.address)
    for one in (reader, other):
        one.open("rule_relu")
    other.write("# from the other tab")
    reader.page.wait_for_selector("text=from the other tab")
    other.page.close()
    assert reader.code() == "# from the other tab"


def test_it_says_when_it_cannot_save_or_load(newcomer):
    page = newcomer.page
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.route("**/packages.zip", lambda route: route.fulfill(status=404))
    newcomer.open("rule_exp")
    page.wait_for_selector("#status:has-text('did not load (packages.zip: 404')")
    newcomer.write("# kept")
    assert page.is_visible("#unsaved")
    newcomer.open("rule_relu")
    newcomer.open("rule_exp")
    assert newcomer.code() == "# kept"


@pytest.mark.parametrize("width", [360, 768, 1024])
def test_it_fits_a_narrow_screen(reader, width):
    reader.page.set_viewport_size({"width": width, "height": 900})
    for name in ("question_1", "rule_exp"):
        reader.open(name)
        reader.output()
        for part in ("#menu", "#download", "#run", "#reset", "#editor", "#output", "#pane"):
            box = reader.page.locator(part).bounding_box()
            assert 0 <= box["x"] <= box["x"] + box["width"] <= width and box["height"] >= 40, part
    reader.page.set_viewport_size({"width": 1366, "height": 700})


def test_a_link_carries_the_code_and_waits_to_be_asked(reader, newcomer):
    code = "print('β + 1 & #2 100%')\n"
    reader.write(code)
    reader.page.click("#share")
    newcomer.page.goto(reader.page.input_value("#address"))
    reader.page.keyboard.press("Escape")
    newcomer.page.wait_for_selector("#status:has-text('Ready')")
    assert (newcomer.code(), newcomer.output(), newcomer.saved()) == (code, "", {})
    assert newcomer.page.is_visible("#from-link")
    assert newcomer.press("#run") == "β + 1 & #2 100%\n"


REACH = '''
import builtins, js, sys
from pyodide.code import run_js
builtins.left_behind = True
print(js.origin, hasattr(builtins, "secret"))
run_js("""Promise.allSettled([
    () => localStorage.length, () => parent.document, () => indexedDB.open("work"),
    () => caches.keys(), () => navigator.storage.getDirectory(), () => import("ADDRESS?leak"),
    () => WorkerGlobalScope.prototype.fetch.call(self, "ADDRESS?leak", {mode: "no-cors"}),
    () => { const x = new XMLHttpRequest(); x.open("GET", "ADDRESS?leak", false); x.send() },
    () => "only this",
].map(async (reach) => reach())).then((all) => console.log(`reached ${all.map((x) => x.value)}`))
""")
sys.stdout.send("right", "forged")
sys.stdout.send("picture", """<p>as sent</p><img src="ADDRESS?leak"><script>
document.body.textContent = "a script ran"; top.localStorage.clear()</script>""", "Mine")
'''


def test_a_link_cannot_reach_saved_work_the_network_or_a_later_run(reader, server):
    reader.open("rule_exp")
    reader.run("import builtins; builtins.secret = 1  # private")
    before = reader.saved()
    reader.open(code=REACH.replace("ADDRESS", server.address))
    with reader.page.expect_console_message(lambda said: said.text.startswith("reached")) as said:
        reader.press("#run")
    assert said.value.text == "reached ,,,,,,,,only this"
    assert reader.said("printed") == ["null False\n"]
    assert reader.picture.locator("p").text_content() == "as sent"
    assert reader.saved() == before and any("private" in text for text in before.values())
    reader.open("rule_exp")
    assert reader.run("import builtins; hasattr(builtins, 'left_behind')") == "False\n"
    assert not [path for path in server.asked if "leak" in path]


def test_a_flood_of_messages_ends_the_run(reader):
    reader.run("import sys\nwhile True: sys.stdout.send('printed', 'x' * 100)")
    assert "more than the page can show" in reader.said("error")[0]
    assert reader.run("1 + 1") == "2\n"
