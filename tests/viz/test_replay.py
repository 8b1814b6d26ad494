import numpy as np
import pytest

import minigrad as mg
from tests.viz.nets import fan_out, svg_of, texts, xor_net


def test_the_steps_are_those_worked_by_hand():
    steps = [(s.op, s.input, s.formula, s.upstream, s.contribution, s.total) for s in fan_out()]
    assert steps == [
        ("add", "c", "∂loss/∂loss", 1, 1, 1),
        ("add", "a", "∂loss/∂loss", 1, 1, 1),
        ("multiply", "a", "∂loss/∂c · b", 1, -3, -2),
        ("multiply", "b", "∂loss/∂c · a", 1, 2, 2),
    ]


def test_a_step_as_text():
    assert str(fan_out()[2]).splitlines() == [
        "c = a · b: back to a",
        "    upstream      ∂loss/∂c = 1",
        "    local rule    ∂loss/∂c · b",
        "    with numbers  1 · (-3)",
        "    contribution  -3",
        "    running sum   ∂loss/∂a = 1 + (-3) = -2",
        "    * Fan-out: a was used 2 times, and its contributions add. This is 2 of 2, so the sum "
        "is complete.",
    ]


def test_the_last_running_sums_are_the_gradients_to_the_bit():
    net = xor_net()
    totals = {step.input: step.total for step in mg.replay(net["loss"])}
    net["loss"].backward()
    for name in ("W1", "b1", "W2", "b2"):
        assert np.array_equal(totals[f"net['{name}']"], net[name].grad.numpy())


def test_undoing_a_broadcast_is_called_out():
    b = mg.zeros(2, 1, requires_grad=True)
    step = mg.replay((mg.ones(4, 2, 3) + b).sum())[-1]
    assert "from shape (2, 1) to (4, 2, 3)" in step.notes[0]
    assert "sum over axes 0, 2 of" in str(step)
    assert step.contribution.tolist() == [[12], [12]]


@pytest.mark.parametrize(
    ("look_up", "note"),
    [
        (lambda t: mg.gather(t, [2, 0, 2]), "row 2 was read 2 times"),
        (lambda t: t[[-1, 2]], "row 2 was read 2 times"),
        (lambda t: t[[0, 0], [1, 1]], "element [0, 1] was read 2 times"),
        (lambda t: mg.gather(t, [2, 0]), None),
    ],
)
def test_repeated_rows_are_called_out(look_up, note):
    notes = " ".join(mg.replay(look_up(mg.ones(3, 2, requires_grad=True)).sum())[-1].notes)
    assert note in notes if note else "Repeated" not in notes


def test_each_sparse_contribution_is_shown_as_it_was_before_others_joined_it():
    table = mg.ones(3, 1, requires_grad=True)
    loss = (2 * table).sum() + mg.gather(table, [0]).sum() + mg.gather(table, [1, 0]).sum()
    first, second, third = [step for step in mg.replay(loss) if step.input == "table"]
    assert first.contribution.to_dense().tolist() == [[1], [1], [0]]
    assert second.total.to_dense().tolist() == [[2], [1], [0]]
    assert third.total.tolist() == [[4], [3], [2]]


def test_what_where_left_out_is_called_out():
    x = mg.tensor([0.0, 2.0], requires_grad=True)
    with np.errstate(divide="ignore"):
        step = mg.replay(np.where(x > 0, np.log(x), x).sum())[-1]
    assert step.contribution.tolist() == [0, 0.5]
    assert "did not select" in step.notes[-1]


def test_each_step_uses_the_value_that_its_own_op_saw():
    w = mg.Variable(2.0)
    with mg.GradientTape() as tape:
        first = w**2
        w.assign(5.0)
        loss = first + w**2
    late, early = mg.replay(loss, tape)[-2:]
    assert "1 · 2 · 5" in str(late) and "1 · 2 · 2" in str(early)


def test_a_given_upstream_gradient_is_the_seed():
    w = mg.ones(2, requires_grad=True)
    assert mg.replay(w * 3, gradient=[1.0, 10.0])[0].total.tolist() == [3, 30]


def test_a_long_graph_is_folded_and_still_ends_at_the_true_gradient():
    w = mg.tensor(1.0, requires_grad=True)
    steps = mg.replay(sum([w * 2 for _ in range(1000)]))
    assert str(steps).startswith("Folded") and str(steps).count("∂out/∂w = 2000") == 1
    assert "1,000 × multiply" in steps.html() and steps[-1].total == 2000


def test_a_bias_that_only_gains_an_axis_has_no_copies():
    step = mg.replay((mg.ones(1, 3) + mg.zeros(3, requires_grad=True)).sum())[-1]
    assert step.notes == [] and "sum over" not in str(step)


def test_a_small_difference_is_not_rounded_away():
    assert "1.0004 − 1" in mg.replay(mg.tensor(1.0004, requires_grad=True) - 1).frames[
        0
    ].digraph.source.replace("\xa0", " ")


def test_a_running_sum_is_not_called_the_sum_of_all():
    assert not any("sum of" in line for frame in fan_out().frames for line in texts(frame))


def test_frames_replace_those_of_an_earlier_run(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    fan_out().save_frames(tmp_path, format="dot")
    files = mg.replay(mg.tensor(1.0, requires_grad=True) * 2).save_frames(tmp_path, format="dot")
    assert sorted(tmp_path.iterdir()) == [*files, tmp_path / "notes.txt"] and len(files) == 4


def test_frames_hold_still_and_fill_in(tmp_path):
    steps = fan_out()
    frames = steps.frames
    assert len(frames) == 2 + 1 + 4 + 1  # forward, the seed, backward, the end

    def places(frame):
        svg = svg_of(frame)
        return svg.get("viewBox"), [p.get("d") for p in svg.iterfind(".//*[@class='node']/{*}path")]

    assert all(places(frame) == places(frames[0]) for frame in frames)
    assert "-4" not in texts(frames[0]) and "-4" in texts(frames[1])
    assert "-2" not in texts(frames[4]) and "-2" in texts(frames[5])
    files = steps.save_frames(tmp_path / "slides", format="svg")
    assert files == sorted((tmp_path / "slides").iterdir()) and len(files) == len(frames)


def test_it_saves_text_and_refuses_other_endings(tmp_path):
    steps = fan_out()
    assert steps.save(tmp_path / "x.txt").read_text("utf-8") == f"{steps}\n"
    with pytest.raises(mg.MinigradError, match=r"\.html"):
        steps.save(tmp_path / "x.png")
    with pytest.raises(mg.MinigradError, match=r"\.png"):
        steps.save_frames(tmp_path, format="gif")
