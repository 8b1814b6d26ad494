import weakref

import pytest
from matplotlib.figure import Figure

import minigrad as mg
from minigrad.guards import ledger
from tests.viz.nets import HOSTILE


def backward_loop(name=None):
    w = mg.tensor([0.0, 0.0], requires_grad=True, name=name)
    optimizer = mg.optim.SGD([w], lr=0.1)
    with mg.history() as h:
        (w * [1, 2]).sum().backward()
        (w * [1, 3]).sum().backward()
        optimizer.step()
        optimizer.zero_grad()
        (w * [1, 4]).sum().backward()
    return h


def tape_loop():
    v, optimizer = mg.Variable(3.0), mg.optim.SGD(0.25)
    with mg.history() as h:
        for _ in range(2):
            with mg.GradientTape() as tape:
                loss = v * v
            optimizer.apply_gradients([(tape.gradient(loss, v), v)])
    return h


def bars(axes):
    """Each bar as (event, bottom, top)."""
    parts = [bar for container in axes.containers for bar in container]
    return [(round(b.get_center()[0]), b.get_y(), b.get_y() + b.get_height()) for b in parts]


def test_the_table():
    rows = [line.split(None, 3) for line in str(backward_loop()).splitlines()[1:]]
    assert all(row[2].startswith("test_history.py:") for row in rows)
    assert [(row[1], " ".join(row[3].split())) for row in rows] == [
        ("backward", "w added [1, 2] [1, 2]"),
        ("backward", "w added [1, 3] [2, 5]"),
        ("step", "w used [2, 5] [2, 5]"),
        ("zero_grad", "w None"),
        ("backward", "w added [1, 4] [1, 4]"),
    ]


def test_contributions_stack_and_clear_beside_a_tape_loop_where_nothing_stacks():
    figure = backward_loop().plot(beside=tape_loop())
    assert isinstance(figure, Figure)
    stacking, taped = figure.axes
    assert "w[1]" in stacking.get_title("left")
    assert bars(stacking) == [
        (0, 0, 2), (1, 0, 2), (1, 2, 5), (2, 0, 2), (2, 2, 5), (3, 0, 5), (4, 0, 4),
    ]  # fmt: skip
    assert bars(taped) == [(0, 0, 6), (1, 0, 6), (2, 0, 3), (3, 0, 3)]


def test_one_history_of_both_styles_plots_both():
    model = mg.nn.Sequential(*[mg.nn.Linear(1, 1) for _ in range(3)])
    with mg.history() as h:
        model(mg.ones(1)).sum().backward()
        tape_loop()
    assert any("nothing is stored" in axes.get_title("left") for axes in h.plot().axes)
    (only,) = h.plot(model[2].bias).axes
    assert "model.2.bias" in only.get_title("left")


def test_a_stale_step_and_an_older_gradient_are_shown():
    w = mg.tensor(0.0, requires_grad=True)
    optimizer = mg.optim.SGD([w], lr=0.1)
    (2 * w).backward()
    optimizer.step()
    with mg.history() as h, pytest.warns(mg.StaleGradientWarning):
        (3 * w).backward()
        optimizer.step()
    assert "used 5 (stale)" in str(h)
    assert bars(h.plot().axes[0])[:2] == [(0, 0, 2), (0, 2, 5)]


def test_updates_by_hand_are_one_event_for_all_the_parameters():
    params = [mg.tensor(1.0, requires_grad=True) for _ in range(2)]
    v = mg.Variable(1.0)
    with mg.history() as h:
        sum(params).backward()
        for p in params:
            p.data -= 0.1 * p.grad
            p.grad = None
        with mg.GradientTape() as tape:
            loss = v * v
        v.assign_sub(0.1 * tape.gradient(loss, v))
    assert [(event.kind, len(event.changes)) for event in h.events] == [
        ("backward", 2), ("update", 2), ("zero_grad", 2), ("tape.gradient", 1), ("update", 1),
    ]  # fmt: skip


def test_a_sparse_gradient_stacks_too():
    table = mg.ones(9, 2, requires_grad=True)
    with mg.history() as h:
        mg.gather(table, [4, 7, 7]).sum().backward()
        mg.gather(table, [7]).sum().backward()
    assert bars(h.plot().axes[0]) == [(0, 0, 2), (1, 0, 2), (1, 2, 3)]


def test_a_sparse_gradient_that_has_a_graph_is_followed_too():
    table = mg.ones(9, 2, requires_grad=True)
    with mg.history() as h:
        (mg.gather(table, [4, 4]) ** 3).sum().backward(create_graph=True)
    assert h.events[0].changes[table].amount.element == 6 and "row 4 (×2)" in h.html()


def test_a_long_history_is_cut_short_and_says_so():
    w = mg.tensor(1.0, requires_grad=True)
    with mg.history() as h:
        for _ in range(500):
            (w * w).backward()
            w.grad = None
    assert len(h.events) == 1000 and "940 more events" in str(h)
    assert "first 40 of 1,000" in h.plot().axes[0].get_title("left")


def test_it_stops_listening_after_an_exception():
    with pytest.raises(mg.MinigradError, match="already recording"), mg.history() as h, h:
        pass
    assert ledger.readers.get() == ()
    with pytest.raises(mg.MinigradError, match="nothing to show"):
        h.plot()


def test_names_stay_text(tmp_path):
    h = backward_loop(HOSTILE + "$\\x$")
    assert "<img" not in h._repr_html_() + h.html()
    assert "<img" not in h.plot().save(tmp_path / "h.svg").read_text("utf-8").split("<!--")[0]
    assert h.plot().axes[0].get_title("left").count("$") == 4


def test_a_plot_prints_as_its_tables():
    left, right = backward_loop(), tape_loop()
    assert str(left.plot()) == repr(left.plot()) == str(left)
    assert str(left.plot(beside=right)) == f"{left}\n\n{right}"


def test_a_plot_of_one_tensor_prints_only_that_tensor():
    first, second = mg.nn.Parameter(1.0), mg.nn.Parameter(2.0)
    with mg.history() as h:
        (first * second).backward()
        (first * first).backward()
    _, row = str(h.plot(second)).splitlines()
    assert row.split()[-4:] == ["second", "added", "1", "1"]


def test_an_assigned_gradient_is_not_said_to_add_up():
    w = mg.nn.Parameter(1.0)
    with mg.history() as h:
        (w.grad,) = mg.autograd.grad(w * w, [w])
    assert h.plot().axes[0].get_title("left") == "Gradient of w: it is put in .grad"


def test_a_loop_that_clears_every_step_is_not_said_to_add_up():
    w = mg.nn.Parameter(1.0)
    with mg.history() as h:
        for _ in range(3):
            (w * w).backward()
            w.grad = None
    assert "adds up" not in h.plot().axes[0].get_title("left")
    assert "adds up" in backward_loop().plot().axes[0].get_title("left")


def test_a_pile_always_adds_up_to_grad():
    w = mg.nn.Parameter([1.0, 2.0])
    optimizer = mg.optim.SGD([w], lr=0.01)
    (w * 7).sum().backward()
    with mg.history() as h, pytest.warns(mg.StaleGradientWarning):
        for _ in range(4):
            for _ in range(3):
                (w * w).sum().backward()
            mg.nn.utils.clip_grad_norm_([w], 1.0)
            optimizer.apply_gradients([(w.grad / 2, w)])
    for event in h.events:
        change = event.changes[w]
        assert len(change.pile) <= 5
        assert sum(part.numbers for part in change.pile) == pytest.approx(change.held.numbers)
    assert [e.changes[w].stale for e in h.events if e.optimizer] == [False, True, True, True]


def test_the_page_says_when_an_optimizer_only_collects_and_when_it_is_flushed():
    v, optimizer = mg.Variable(1.0), mg.optim.SGD(0.5, gradient_accumulation_steps=2)
    with mg.history() as h:
        for gradient in 2.0, 4.0, 8.0:
            optimizer.apply_gradients([(gradient, v)])
        optimizer.flush()
    assert [event.changes[v].after.element for event in h.events] == [1, -0.5, -0.5, -4.5]
    assert "call 1 of 2, so nothing moves yet" in h.html()


def test_a_very_long_history_is_bounded_and_says_what_it_left_out():
    w = mg.tensor(1.0, requires_grad=True)
    optimizer = mg.optim.SGD([w], lr=0.001)
    with mg.history() as h:
        for _ in range(1000):
            optimizer.zero_grad()
            (w * w).backward()
            optimizer.step()
    assert (len(h.events), h.count, h.events[-1].number) == (1100, 3000, 3000)
    assert "2,940 more events" in str(h)
    page = h.html()
    assert len(page) < 100_000 and "Shown: 80 of 3,000" in page and "Left out: 2,920" in page
    assert f"{0.998**1000:.4g}" in page


def test_it_keeps_no_graph_and_follows_a_bounded_number_of_tensors():
    with mg.history() as h:
        loss = sum(mg.tensor(1.0, requires_grad=True) for _ in range(600))
        record = weakref.ref(loss._record)
        loss.backward(retain_graph=True)
        loss = None
        locals()  # refreshes Python's own copy of the variables
        assert record() is None
    assert len(h.names) == 500 and "first 500 tensors" in h.html() and "492 more" in h.html()


def test_code_with_no_source_still_gets_a_page(tmp_path):
    w = mg.tensor(1.0, requires_grad=True)
    with mg.history() as h:
        exec(compile("(w * w).backward()", "<stdin>", "exec"), {"w": w})
    assert "<code>backward</code>" in h.save(tmp_path / "loop.html").read_text("utf-8")
    assert h.save(tmp_path / "loop.txt").read_text("utf-8") == f"{h}\n"
