import gc
import re
import subprocess
import sys
import weakref

import graphviz
import numpy as np
import pygraphviz
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.errors import RecordingError
from minigrad.viz import picture, style, text
from tests.viz.nets import HOSTILE, svg_of, texts, xor_net

BOTH = pytest.mark.parametrize("see", [mg.draw, mg.replay])


def test_it_shows_names_ops_values_and_gradients():
    w, b = mg.tensor(3.0, requires_grad=True), mg.tensor(0.5, requires_grad=True, name="bias")
    z = w * 2 + b
    loss = z**2
    assert {"w", "bias", "z", "= t1 + bias", "= z²", "6.5", "42.25", "13", "26"} <= set(
        texts(mg.draw(loss))
    )


@BOTH
def test_it_changes_nothing_and_works_before_and_after_backward(see):
    w = mg.tensor([1.0, 2.0], requires_grad=True)
    h = w * w
    h.retain_grad()
    loss = h.sum()
    with mg.history() as events:
        before = str(see(loss))
    assert (w.grad, h.grad, events.events) == (None, None, [])
    loss.backward()
    assert str(see(loss)) == before
    assert w.grad.tolist() == [2, 4]


@BOTH
def test_a_tape_works_before_and_after_its_gradient(see):
    w, x = mg.Variable(3.0), mg.constant(2.0)
    with mg.GradientTape() as tape:
        loss = w * w * x
        inside = str(see(loss, tape=tape))
    assert len(tape._records) == 2
    assert tape.gradient(loss, w).item() == 12
    assert str(see(loss, tape=tape)) == inside
    assert mg.draw(loss, tape).gradients == {"w": 12, "t1": 2, "loss": 1}


def test_a_tape_shows_only_what_it_watched_and_saw():
    w, x = mg.tensor(3.0, requires_grad=True), mg.constant(2.0)
    early = w * 5
    with mg.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch([x, early])
        loss = w * x + early
    assert mg.draw(loss, tape).gradients == {"x": 3, "early": 1, "t1": 1, "loss": 1}


def test_it_shows_the_weight_that_forward_saw():
    w = mg.tensor(3.0, requires_grad=True)
    loss = w * w
    loss.backward()
    mg.optim.SGD([w], lr=1).step()
    picture = mg.draw(loss)
    assert (w.item(), picture.values["w"], picture.gradients["w"]) == (-3, 3, 6)
    assert "Changed since" in picture.notes[0]


def test_the_numbers_that_it_hands_out_cannot_change_a_tensor():
    w = mg.ones(2, requires_grad=True)
    with pytest.raises(ValueError, match="read-only"):
        mg.draw(w.sum()).values["w"][0] = 5


def test_it_says_when_grad_holds_other_passes_too():
    w = mg.tensor(3.0, requires_grad=True)
    (w * 10).backward()
    picture = mg.draw(w * w)
    assert picture.gradients["w"] == 6
    assert "Other passes" in picture.notes[0]


@BOTH
def test_hooks_are_mentioned_and_not_fired(see):
    w, fired = mg.tensor(3.0, requires_grad=True), []
    h = w * w
    h.register_hook(fired.append), w.register_hook(fired.append)
    assert "Hook on: h, w." in str(see(h * 2))
    assert not fired


def test_a_nan_is_a_note_and_not_a_warning():
    x = mg.tensor(0.0, requires_grad=True)
    assert "NaN at 'sqrt'" in mg.draw(0 * x.sqrt()).notes[0]


def test_names_come_from_modules_containers_and_objects():
    class Neuron:
        def __init__(self):
            self.w = mg.tensor(1.0, requires_grad=True)

    model, neuron = nn.Sequential(nn.Linear(2, 1)), Neuron()
    params = [mg.tensor(1.0, requires_grad=True) for _ in range(2)]
    extra = {"scale": mg.tensor(1.0, requires_grad=True)}
    data = np.ones((1, 2))
    for p in params:
        p.grad = None
    for q in model.parameters():
        q.grad = None
    loss = model(data).sum() * neuron.w * params[0] * params[1] * extra["scale"]
    assert {
        "data", "model.0.weight", "model.0.bias", "neuron.w", "params[0]", "params[1]",
        "extra['scale']", "loss",
    } <= set(mg.draw(loss).values)  # fmt: skip


def test_two_tensors_never_share_a_name():
    t1 = mg.tensor(1.0, requires_grad=True)
    twins = [mg.tensor(2.0, requires_grad=True, name="w") for _ in range(2)]
    assert list(mg.draw(t1 * twins[0] * twins[1]).values) == ["t1", "w", "t2", "w′", "out"]


def test_large_tensors_are_summed_up_and_sparse_gradients_show_their_rows():
    table = mg.ones(100_000, 2, requires_grad=True)
    picture = mg.draw(mg.gather(table, [7, 3, 7]).sum())
    assert {"100000×2", "norm 447", "2 of 100,000 rows", "row 3: 1 1", "row 7: 2 2"} <= set(
        texts(picture)
    )


def test_a_large_value_that_was_not_kept_is_not_shown_as_nan():
    w = mg.ones(100_000, requires_grad=True)
    loss = (w + 1).sum()
    assert "norm 632" in texts(mg.draw(loss))  # worked out again, from w
    w.data = w.data * 5
    picture = mg.draw(loss)
    assert texts(picture).count("large, so not kept") == 2
    assert "nan" not in picture.digraph.source + str(picture) + str(mg.replay(loss))


@BOTH
@pytest.mark.parametrize("shape", [(0,), (2, 0), (1, 1), (2, 1, 2), (7,), (3, 4, 5, 2)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_shape_can_be_shown(see, shape, dtype):
    w = mg.tensor(np.ones(shape), requires_grad=True, dtype=dtype)
    seen = see((w * np.full(shape, np.inf) + (w > 0)).sum())
    assert "sum(" in (seen.html() if see is mg.replay else seen._repr_svg_())
    assert "sum(" in str(seen)


@pytest.mark.parametrize(
    ("array", "lines"),
    [
        ([[1.0, -20.0], [0.5, 3.0]], ["1.0 -20.0", "0.5   3.0"]),
        ([1.0, 1e-5, -0.0], ["1 1e-5 0"]),
        ([1.5e-7, np.nan], ["1.5e-7 nan"]),
        (123456.7, ["123456.7"]),
        ([150, 0.6, 1.4], ["150.0 0.6 1.4"]),
        ([150 + 1 / 3, 2 / 3, 4 / 3], ["150 0.67 1.3"]),
        ([1.0004, 1.0], ["1.0004 1.0000"]),
        (np.float32([0.1, 250.25]), ["0.10 250.25"]),
        (1.0004, ["1.0004"]),
        (1 + 1 / 3000, ["1.0003"]),
        (1 / 3, ["0.3333"]),
        (1e300, ["1e300"]),
    ],
)
def test_numbers_line_up_and_small_ones_are_not_zero(array, lines):
    assert text.block(np.array(array)) == lines


def test_the_2_3_1_net_is_legible_on_a_slide():
    net = xor_net()
    _, _, width, height = map(float, svg_of(mg.draw(net["loss"])).get("viewBox").split())
    assert 13.5 * min(960 / width, 540 / height) > 10  # points, on a 13⅓ by 7½ inch slide


def size_of(picture):
    return tuple(map(float, svg_of(picture).get("viewBox").split()))[2:]


@pytest.mark.parametrize("linear_layers", [3, 5])
def test_a_sequential_model_is_legible_in_a_notebook_and_on_a_slide(linear_layers):
    layers = [part for _ in range(linear_layers) for part in (nn.Linear(64, 64), nn.ReLU())]
    model, labels = nn.Sequential(*layers[:-1]), np.arange(20)
    picture = mg.draw(nn.functional.cross_entropy(model(mg.ones(20, 64)), labels))
    width, height = size_of(picture)
    assert 13.5 * min(720 / width, 540 / height) > 9
    norm = np.linalg.norm(picture.gradients["model.0.weight"])
    assert {f"{norm:.2g}", "20×64", "∂ weight"} <= set(texts(picture))


def test_a_shortened_summary_still_counts_nans():
    assert text.gist(np.array([np.nan, *range(9)])) == "1 nan or inf"


def test_a_long_graph_is_wrapped_into_rows_that_read_downwards_and_lose_no_arrow():
    w = z = mg.tensor(0.5, requires_grad=True)
    for _ in range(30):
        z = z * w
    picture = mg.draw(z, max_ops=30)
    graph = pygraphviz.AGraph(string=picture.digraph.source)
    arrows = sorted((tail.partition("_")[0], head) for tail, head in graph.edges())
    assert arrows == sorted((tail, f"n{i + 1}") for i in range(30) for tail in ("n0", f"n{i}"))
    heights = {line.text: float(line.get("y")) for line in svg_of(picture).iterfind(".//{*}text")}
    assert heights["= w · w"] < heights["= t14 · w"] < heights["= t29 · w"]
    assert size_of(picture)[0] < 1000 < 3000 < size_of(mg.draw(z, max_ops=30, direction="LR"))[0]


def test_the_copy_that_ends_a_recorded_gradient_is_not_shown():
    x = mg.tensor(5.0, requires_grad=True)
    (slope,) = mg.autograd.grad(x**3, [x], create_graph=True)
    picture = mg.draw(slope)
    assert picture.gradients == {"x": 30, "t1": 3, "slope": 1}
    assert "slope = 3 · t1" in str(picture)
    steps = mg.replay(slope * slope)
    assert [step.total for step in steps] == [75, 150, 450, 4500]
    assert "copy" not in str(steps) and "slope was used 2 times" in str(steps)


def test_a_copy_of_a_named_tensor_is_shown():
    h = mg.tensor(5.0, requires_grad=True) * 2
    twin = h.copy()
    assert "twin = copy(h)" in str(mg.draw(twin))


def test_an_array_goes_by_its_own_name_and_never_by_that_of_an_equal_one():
    W, targets, h = mg.ones(2, 2, requires_grad=True), np.zeros(2), np.zeros(2)
    assert "t1 = h @ W" in str(mg.draw(((h @ W) - targets).sum()))
    h = h @ W  # now only `targets` holds those numbers
    rows = str(mg.draw((h - targets).sum()))
    assert "h = c1 @ W" in rows and "= h − targets" in rows


def test_a_mac_is_given_one_font_and_its_svg_names_them_all(monkeypatch):
    given, lay_out = [], pygraphviz.AGraph
    drawing = mg.draw(mg.tensor(1.0, requires_grad=True) * 2)
    drawing._repr_svg_()
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(
        pygraphviz, "AGraph", lambda string: given.append(string) or lay_out(string)
    )
    fonts = {line.get("font-family") for line in svg_of(drawing).iterfind(".//{*}text")}
    assert set(re.findall(r'(?:FACE|fontname)="(.*?)"', given[0])) == {"Helvetica", "Menlo"}
    assert fonts == {style.SANS, style.MONO}


def test_graphs_and_pages_need_only_a_function_from_dot_to_svg(monkeypatch):
    given, real = [], picture.to_svg
    loss = nn.Linear(8, 8)(mg.ones(8, 8)).sum()
    monkeypatch.setattr(picture, "to_svg", lambda dot, *rest: given.append(dot) or real(dot))
    mg.draw(loss)._repr_svg_(), mg.replay(loss).html()
    assert len(given) == 3  # the drawing, the replay, and the inside of its layer


def test_a_constant_tensor_goes_by_its_name():
    table, scale = mg.tensor([1.0, 2.0]), mg.constant(3.0)
    loss = (table * mg.ones(2, requires_grad=True)).sum() * scale
    assert {"table", "scale"} <= set(mg.draw(loss).values)


@pytest.mark.parametrize("shape", ["deep", "wide"])
def test_thousands_of_ops_are_folded_and_all_count(shape):
    w = mg.tensor(1.0, requires_grad=True)
    terms = [w * mg.tensor(2.0, requires_grad=True) for _ in range(3000)]
    picture = mg.draw(sum(terms) if shape == "deep" else np.stack(terms).sum())
    assert picture.gradients["w"] == 6000
    assert {"3,000 × multiply", "∂ 3,001 weights"} <= set(texts(picture))
    assert len(texts(picture)) < 100


def test_a_thicket_of_long_arrows_is_cut_down_and_every_box_stays_connected():
    w = z = mg.tensor(0.5, requires_grad=True)
    for _ in range(100):
        z = z * w
    picture = mg.draw(z, max_ops=100, direction="TB")
    arrows = len(svg_of(picture).findall(".//*[@class='node']/../{*}g")) - 101
    assert 100 <= arrows < 120
    assert picture.notes[0].startswith(f"Cut down: {200 - arrows} long arrows")


def test_one_op_with_many_inputs_is_cut_down():
    leaves = [mg.tensor(1.0, requires_grad=True) for _ in range(60)]
    picture = mg.draw(np.stack(leaves).sum(), max_ops=2)
    assert picture.notes == [
        f"Cut down: {62 - len(str(picture).splitlines()[1:-1])} inputs not drawn."
    ]


@pytest.mark.parametrize(
    ("name", "start"),
    [("g.svg", b"<?xml"), ("new/g.PNG", b"\x89PNG"), ("g.pdf", b"%PDF"), ("g.dot", b"digraph")],
)
def test_it_saves_each_format(tmp_path, name, start):
    assert mg.draw(xor_net()["loss"]).save(tmp_path / name).read_bytes().startswith(start)


def test_an_unknown_format_leaves_the_file_alone(tmp_path):
    (tmp_path / "g.py").write_text("mine")
    with pytest.raises(mg.MinigradError, match=r"\.svg"):
        mg.draw(xor_net()["loss"]).save(tmp_path / "g.py")
    assert (tmp_path / "g.py").read_text() == "mine"


def test_the_digraph_can_be_customised():
    picture = mg.draw(xor_net()["loss"])
    assert isinstance(picture.digraph, graphviz.Digraph)
    picture.digraph.node("Week 3")
    assert "Week 3" in texts(picture)


@pytest.mark.parametrize("name", [HOSTILE, "a\\", "\\G\\\\n", "&amp;", "权重 θ", '"};x[', "<b>"])
def test_names_stay_text(name):
    w = mg.tensor(1.0, requires_grad=True, name=name)
    assert name in texts(mg.draw(w * 2))


def test_control_characters_do_not_break_a_picture():
    w = mg.tensor(1.0, requires_grad=True, name="a\x00b\nc\ue000d")
    assert "a b c d" in texts(mg.draw(w * 2))


def test_a_kept_picture_does_not_keep_the_graph():
    loss = mg.tensor(1.0, requires_grad=True) * 2
    record = weakref.ref(loss._record)
    kept = mg.replay(loss)
    loss = None
    locals()  # refreshes Python's own copy of the variables
    gc.collect()
    assert record() is None and len(kept) == 1


@BOTH
def test_mistakes_get_teaching_errors(see):
    w, v = mg.tensor(1.0, requires_grad=True), mg.Variable(1.0)
    with mg.GradientTape() as tape:
        taped, unwatched = v * v, mg.constant(1.0) * 2
    for call, message in [
        (lambda: see(3.0), "needs a tensor"),
        (lambda: see(mg.constant(1.0) * 2), "never recorded"),
        (lambda: see(taped), "tape=tape"),
        (lambda: see(taped * 2, tape), "outside the tape"),
        (lambda: see(unwatched, tape), "watched none"),
        (lambda: see(taped, "tape"), "GradientTape"),
        (lambda: see(w * w, max_ops=0), "max_ops"),
        (lambda: see(w * w, depth=-1), "depth"),
        (lambda: see(w * w, direction="up"), "direction"),
    ]:
        with pytest.raises(mg.MinigradError, match=message):
            call()
    old = w * w
    old.backward()
    tape.gradient(taped, v)
    (w * w).backward()
    for arguments in [(old,), (taped, tape)]:
        with pytest.raises(RecordingError, match="retain_graph=True"):
            see(*arguments)


SCRIPT = """
import sys, minigrad as mg
w = mg.ones(3, 1, requires_grad=True)
with mg.history() as h:
    loss = mg.gather(w, [0]).sum()
    loss.backward()
h.html(), str(mg.explain(w)), str(mg.replay(loss)), str(mg.draw_rows(w))
assert not {"matplotlib", "graphviz", "pygraphviz"} & set(sys.modules)
for picture in mg.draw(loss), mg.replay(loss).frames[0], h.plot(), mg.draw_rows(w):
    picture.save("picture.png")
assert "matplotlib.pyplot" not in sys.modules
"""


def test_a_script_is_silent_needs_no_dot_and_loads_only_what_it_uses(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
