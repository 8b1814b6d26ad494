"""Real models: layers and loops as boxes, heat maps, and colour by the size of the gradient."""

import gc
import weakref

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.nn import functional as F
from minigrad.viz import shading, style
from tests.viz import models
from tests.viz.models import seen
from tests.viz.nets import HOSTILE, svg_of, texts

EACH = pytest.mark.parametrize(
    "make", [models.cnn, models.lstm, models.lstm_by_hand, models.transformer, models.sigmoids]
)


def titles(picture):
    """The name of each box, in the order that they were made."""
    nodes = [x for x in svg_of(picture).iterfind(".//*[@class='node']") if "_" not in x.get("id")]
    return [x.find("{*}text").text for x in sorted(nodes, key=lambda x: int(x.get("id")[1:]))]


def weights_of(variables):
    if "model" in variables:
        return {f"model.{name}": w for name, w in variables["model"].named_parameters()}
    return {name: variables[name] for name in "WUbV"}


@EACH
def test_it_fits_a_slide_with_text_of_12_pixels_and_shrinks_to_a_cell(make):
    svg = svg_of(seen(mg.draw, make()))
    _, _, width, height = map(float, svg.get("viewBox").split())
    smallest = min(float(line.get("font-size")) for line in svg.iterfind(".//{*}text"))
    assert smallest * min(1920 / width, 1080 / height) >= 12
    assert svg.get("width") is None or width <= 600


@EACH
def test_every_weight_has_steps_that_end_at_its_gradient(make):
    variables = make()
    totals = {step.input: step.total for step in seen(mg.replay, variables)}
    drawn = seen(mg.draw, variables).gradients
    variables["loss"].backward()
    for name, w in weights_of(variables).items():
        assert np.array_equal(totals[name], w.grad) and np.array_equal(drawn[name], w.grad)


def test_a_layer_is_one_box_with_its_name_and_kind():
    picture = seen(mg.draw, models.cnn())
    assert titles(picture) == ["images", *[f"model.{n}" for n in range(8)], "cross_entropy"]
    kinds = [line.split()[0] for line in texts(picture) if " → t" in line]
    assert sorted(set(kinds)) == ["Conv2d", "Flatten", "Linear", "MaxPool2d", "ReLU"]


def test_a_function_is_one_box_too():
    kernels = mg.randn(2, 1, 3, 3, requires_grad=True)
    loss = F.max_pool2d(F.conv2d(mg.randn(1, 1, 8, 8), kernels), 2).sum()
    assert titles(mg.draw(loss)) == ["c2", "conv2d", "max_pool2d", "loss"]


@pytest.mark.parametrize("kind", [np.array, mg.tensor])
def test_the_images_of_a_convolution_are_shown_as_it_saw_them(kind):
    pixels = np.arange(64.0).reshape(1, 1, 8, 8)
    images, layer = kind(pixels / 2), nn.Conv2d(1, 2, 3, padding=1)
    loss = layer(images).sum()
    assert titles(mg.draw(loss)) == ["images", "layer", "loss"]
    images += 1
    assert np.array_equal(mg.draw(loss).values["c2"], pixels / 2)


def test_depth_opens_one_level_at_a_time():
    variables = models.transformer()
    shut, model, blocks, _, layers = (titles(seen(mg.draw, variables, depth=n)) for n in range(5))
    assert shut[0] == "model" and "model.blocks" in model and "3 × Block" in blocks
    assert "model.blocks.1.attention" in layers
    assert "model.blocks.1" in titles(seen(mg.draw, variables))


def test_a_loop_is_one_box_with_its_count_and_opens_to_its_last_repeat():
    variables = models.lstm_by_hand()
    assert titles(seen(mg.draw, variables))[0] == "50 × loop"
    assert "over 50 repeats" in texts(seen(mg.draw, models.lstm()))
    opened = seen(mg.draw, variables, depth=1)
    assert "49 × loop" in titles(opened) and str(opened).count("= sigmoid(") == 3


def test_ops_with_no_pattern_are_folded_from_the_start():
    w = z = mg.tensor(0.5, requires_grad=True)
    for n in range(200):  # the Thue-Morse sequence never has anything three times in a row
        z = np.sin(z) if n.bit_count() % 2 else np.cos(z)
    picture = mg.draw(z)
    assert titles(picture)[0] == "188 earlier ops" and "∂ w" in texts(picture)
    assert picture.gradients["w"] == mg.autograd.grad(z, w)[0]


def test_a_tiny_layer_shows_its_weights():
    layer = nn.Linear(2, 1)
    assert {"layer.weight", "layer.bias", "in layer"} <= set(texts(mg.draw(layer(mg.ones(2)))))


def test_a_tape_and_a_layer_with_several_results_fold_too():
    cell, state = nn.LSTMCell(8, 8), None
    with mg.GradientTape() as tape:
        for x in mg.randn(6, 2, 8):
            state = cell(x, state)
        loss = state[1].sum()
    assert "LSTMCell" in str(mg.draw(loss, tape)) and len(titles(mg.draw(loss, tape))) < 9


def test_a_compiled_model_is_drawn_as_it_is_written():
    model, images = models.cnn()["model"], mg.randn(8, 1, 8, 8)
    fast = mg.compile(lambda x: model(x).sum())
    compiled = [fast(images) for _ in range(4)][-1]
    assert hasattr(compiled._record.op, "unfold")
    assert titles(mg.draw(compiled))[:8] == [f"model.{n}" for n in range(8)]


def test_a_kept_loss_does_not_keep_a_layer():
    layer = nn.Tanh()
    loss, gone = layer(mg.tensor(1.0, requires_grad=True)), weakref.ref(layer)
    del layer
    loss.backward()
    (mg.tensor(1.0, requires_grad=True) * 2).backward()
    gc.collect()
    assert gone() is None


def test_ten_sigmoid_layers_fade():
    picture = seen(mg.draw, models.sigmoids())
    blues = {}  # a shade has less blue in it the stronger it is
    for node in svg_of(picture).iterfind(".//*[@class='node']"):
        if node.findall("{*}text")[-1].text.startswith("norm"):  # a Sigmoid, which has no weights
            band = [x for x in node.findall("{*}polygon") if x.get("fill") != "none"][-25]
            blues[int(node.get("id")[1:])] = int(band.get("fill")[5:], 16)
    fading = [blues[n] for n in sorted(blues)]
    assert fading == sorted(fading, reverse=True) and fading[0] > 240 and fading[-1] < 140
    assert shading.shade(1e-9) == style.PAPER and shading.shade(np.nan) == style.PINK


def test_a_heat_map_loses_no_lone_element():
    x = np.zeros((100, 100))
    x[99, 1], x[3, 97], x[50, 50] = -2, 1, np.nan
    assert shading.levels(x, 3, 4) == ["4446", "4494", "0444"]


def test_touched_and_repeated_rows_are_marked():
    small, large = mg.ones(3, 2, requires_grad=True), mg.ones(12, 40, requires_grad=True)
    lines = texts(mg.draw(mg.gather(small, [2, 0, 2]).sum()))
    assert lines.index("1 1 ← ×1") + 2 == lines.index("1 1 ← ×2")
    picture = mg.draw(mg.gather(large, [2, 7, 2]).sum())
    assert "rows 2 (×2), 7" in texts(picture)
    assert shading.levels(picture.gradients["large"], 3, 12) == ["448444464444"]


def test_the_names_of_layers_stay_text():
    layer = type(HOSTILE, (nn.Tanh,), {})()
    loss = layer(mg.ones(9, requires_grad=True)).sum()
    assert "<img" not in mg.draw(loss, depth=0)._repr_svg_()
    assert "</script><img" not in mg.replay(loss, depth=0).html()
