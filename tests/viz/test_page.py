"""The replay's page and the loop's, in a real browser."""

import shutil

import pytest

import minigrad as mg
from tests.viz import models
from tests.viz.nets import HOSTILE, fan_out, forgetful_and_taped, xor_net

playwright = pytest.importorskip("playwright.sync_api")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    """A page that must finish with no script error, dialog or request."""
    page, trouble = browser.new_page(offline=True), []
    for event in ("pageerror", "dialog", "request"):
        page.on(event, lambda what: trouble.append(what))
    yield page
    page.close()
    assert [x for x in trouble if not getattr(x, "url", "").startswith("file:")] == []


def test_buttons_keys_slider_and_tape_all_move_it(page):
    page.set_content(fan_out().html())
    for move, place in [
        (lambda: page.keyboard.press("ArrowLeft"), "forward 1 of 2"),
        (lambda: page.click("#next"), "forward 2 of 2"),
        (lambda: page.keyboard.press("ArrowRight"), "backward: seed"),
        (lambda: page.fill("#slider", "4"), "backward 2 of 4"),
        (lambda: page.keyboard.press("ArrowRight"), "backward 3 of 4"),
        (lambda: page.click("#previous"), "backward 2 of 4"),
        (lambda: page.click("#tape li:first-child"), "backward 3 of 4"),
        (lambda: page.keyboard.press("End"), "done"),
    ]:
        move()
        assert page.inner_text("#place") == place
        assert page.locator("section:visible").count() == 1


def test_the_graph_shows_the_running_sum_forwards_and_back(page):
    page.set_content(fan_out().html())
    gradient_of_a = page.locator("#n0 .grad")
    for step, shown in [(3, None), (4, "1"), (5, "-2"), (4, "1"), (0, None)]:
        page.fill("#slider", str(step))
        assert (
            gradient_of_a.text_content().strip() if gradient_of_a.is_visible() else None
        ) == shown
    page.fill("#slider", "5")
    assert "c = a · b" in page.inner_text("#tape .active")
    assert "Fan-out" in page.inner_text("section.shown")


def test_play_runs_to_the_end_and_stops(page):
    page.clock.install()
    page.set_content(fan_out().html())
    page.click("#play")
    assert page.inner_text("#play") == "Pause"
    page.clock.run_for(60_000)
    assert (page.inner_text("#place"), page.inner_text("#play")) == ("done", "Play")


@pytest.mark.parametrize("width", [360, 1366])
def test_the_layout_holds_still_and_fits(page, width):
    page.set_viewport_size({"width": width, "height": 768})
    steps = mg.replay(xor_net()["loss"])
    page.set_content(steps.html())
    measure = """() => JSON.stringify([...document.querySelectorAll(
        'nav > *, #graph, aside, #working, footer')].map(x => x.getBoundingClientRect()))"""
    first = page.evaluate(measure)
    for _ in steps.frames:
        page.keyboard.press("ArrowRight")
        assert page.evaluate(measure) == first
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_several_in_one_notebook_are_independent(page):
    page.set_content(fan_out()._repr_html_() + fan_out()._repr_html_())
    first, second = page.frames[1:]
    second.click("#next")
    page.keyboard.press("ArrowRight")
    assert first.inner_text("#place") == "forward 1 of 2"
    assert second.inner_text("#place") == "backward: seed"
    assert second.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_names_stay_text(page):
    w = mg.tensor(1.0, requires_grad=True, name=HOSTILE)
    loss = mg.primitive(lambda x: x, lambda g, out, x: g, name=HOSTILE)(w)
    loss.name = "</title><img src=y>"
    page.set_content(mg.replay(loss)._repr_html_())
    inner = page.frames[1]
    assert inner.locator("img").count() == page.locator("img").count() == 0
    assert f"{HOSTILE}({HOSTILE})" in inner.inner_text("#tape")


def test_space_plays_whichever_button_was_clicked_last(page):
    page.set_content(fan_out().html())
    page.fill("#slider", "4")
    page.click("#previous")
    page.keyboard.press("Space")
    assert (page.input_value("#slider"), page.inner_text("#play")) == ("4", "Pause")


def test_call_outs_are_marked_on_the_slider(page):
    page.set_content(fan_out().html())
    assert page.locator("#marks i").count() == 2
    page.click("#marks i:last-child")
    assert "This is 2 of 2" in page.inner_text("section.shown")


def test_a_click_opens_a_box_and_a_reload_keeps_the_place(page, tmp_path):
    path = models.seen(mg.replay, models.transformer()).save(tmp_path / "gpt.html")
    page.goto(path.as_uri())
    page.click(".node >> text='model.blocks.1'")
    page.click(".node >> text='attention'")
    page.keyboard.press("End")
    before = page.inner_text("#path"), page.inner_text("section.shown")
    page.reload()
    assert (page.inner_text("#path"), page.inner_text("section.shown")) == before
    page.keyboard.press("Escape")
    assert page.locator("#path button").all_inner_texts() == ["Whole graph", "model.blocks.1"]


def test_a_weight_leads_to_its_steps(page):
    page.set_content(models.seen(mg.replay, models.lstm_by_hand(10)).html())
    page.click(".node >> text=∂ U")
    assert "back to U" in page.inner_text(".shown h2")
    assert "10 of 10, so the sum is complete" in page.inner_text("section.shown")
    page.click(".node >> text='V'")
    assert "back to V" in page.inner_text(".shown h2")
    page.select_option("#weights", "W")
    assert "back to W" in page.inner_text(".shown h2")


def test_two_loops_step_together_through_their_own_lines(page):
    forgetful, taped = forgetful_and_taped()
    page.set_content(forgetful.page(beside=taped).html())

    def shown(selector):
        return [" ".join(x.split()) for x in page.locator(selector).all_inner_texts()]

    assert shown("#code h2") == ["Forgetful", "Taped"]
    page.fill("#slider", "2")
    assert shown("#code .active code") == [
        "(w * w).backward()",
        "gradient = tape.gradient(loss, v)",
    ]
    assert shown(".shown li.used b") == ["6"]
    assert shown(".shown li.new b") == shown(".shown li.returned b") == ["4.8"]
    assert shown(".shown li.new small") == [f"line {shown('#code .active i')[0]}"]
    page.keyboard.press("ArrowRight")
    assert shown(".shown li.stale b") == ["6"] and shown(".shown li.gone b") == ["4.8"]
    assert shown(".shown .bin h4 b") == ["10.8", "None"]
    assert shown(".shown .optimizer p") == ["read 10.8", "read 4.8", "momentum_buffer 7.8"]
    assert shown(".shown .moved b") == ["-1.08", "-0.78"]
    assert shown(".shown .weight b") == ["1.32", "1.62"]


def test_micro_batches_pile_up_with_their_rows_and_zero_grad_empties_the_pile(page):
    table = mg.ones(9, 2, requires_grad=True, name=HOSTILE)
    optimizer = mg.optim.SGD([table], lr=0.5)
    with mg.history(HOSTILE) as h:
        for ids in [4, 7, 7], [7]:
            mg.gather(table, ids).sum().backward()  # </code><img src=x>
        optimizer.step()
        optimizer.zero_grad()
    page.set_content(h.html())
    page.fill("#slider", "1")
    first, second = page.locator(".shown li small").all_inner_texts()
    assert first.startswith("rows 4, 7 (×2) · line") and second.startswith("row 7 · line")
    assert "Piling up" in page.inner_text(".shown") and page.locator("img").count() == 0
    page.keyboard.press("End")
    assert page.locator(".shown li.gone").count() == page.locator(".shown li").count() == 2
    assert page.inner_text(".shown .bin h4 b") == "None"
    assert page.inner_text(".shown .weight b") == "-0.5"


@pytest.mark.parametrize("count", [5, 8])
def test_a_loop_of_many_weights_needs_no_scrolling_on_a_projector(page, count):
    weights = [mg.randn(4, 4, requires_grad=True) for _ in range(count)]
    optimizer = mg.optim.Adam(weights, lr=0.1)
    with mg.history() as h:
        for _ in range(3):
            sum((w * w).sum() for w in weights).backward()
        optimizer.step()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.set_content(h.html())
    page.keyboard.press("End")
    assert page.locator(".shown .moved").count() == count
    assert page.evaluate("working.scrollHeight <= working.clientHeight + 1")


@pytest.mark.parametrize("make", [fan_out, lambda: forgetful_and_taped()[0]])
def test_a_notebook_that_is_not_trusted_shows_the_text(page, make):
    shown = make()
    page.set_content(shown._repr_html_())
    assert not page.is_visible("pre")
    page.evaluate("document.querySelectorAll('iframe, style, script').forEach(x => x.remove())")
    assert str(shown) in page.inner_text("pre")
