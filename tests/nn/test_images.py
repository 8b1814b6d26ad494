"""Convolution and pooling, against loops over the pixels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minigrad as mg
from minigrad import nn
from minigrad.nn import functional as F
from tests.nn.checks import assert_differentiable, drawn


def by_loops(combine, x, size, stride, padding, dilation, fill=0.0):
    x = np.pad(x, [(0, 0), (0, 0), *[(n, n) for n in padding]], constant_values=fill)
    high, wide = (d * (k - 1) + 1 for k, d in zip(size, dilation))
    out = [
        [
            combine(x[:, :, i : i + high : dilation[0], j : j + wide : dilation[1]])
            for j in range(0, x.shape[3] - wide + 1, stride[1])
        ]
        for i in range(0, x.shape[2] - high + 1, stride[0])
    ]
    return np.transpose(out, (2, 3, 0, 1))


WALKS = [  # kernel size, stride, padding, dilation
    ((1, 1), (1, 1), (0, 0), (1, 1)),
    ((2, 2), (2, 2), (0, 0), (1, 1)),
    ((3, 2), (1, 1), (1, 0), (1, 1)),
    ((2, 3), (3, 2), (1, 1), (2, 1)),
    ((7, 6), (1, 4), (0, 2), (1, 1)),
]
X = drawn(2, 3, 7, 6)


@pytest.mark.parametrize("walk", WALKS, ids=str)
def test_conv2d(walk):
    w, b = drawn(4, 3, *walk[0], seed=5), drawn(4)
    expected = by_loops(lambda patch: np.einsum("nchw,ochw->no", patch, w) + b, X, *walk)
    assert_allclose(F.conv2d(X, w, b, *walk[1:]).numpy(), expected, atol=1e-13)
    assert_allclose(F.conv2d(X[1], w, b, *walk[1:]).numpy(), expected[1], atol=1e-13)
    assert_differentiable(lambda *args: F.conv2d(*args, *walk[1:]), X, w, b)


@pytest.mark.parametrize("walk", WALKS, ids=str)
def test_max_pool(walk):
    expected = by_loops(lambda patch: patch.max((2, 3)), X, *walk, fill=-np.inf)
    assert_allclose(nn.MaxPool2d(*walk)(X).numpy(), expected)
    assert_allclose(nn.MaxPool2d(*walk)(X[1]).numpy(), expected[1])
    assert_differentiable(nn.MaxPool2d(*walk), X)


@pytest.mark.parametrize("walk", WALKS, ids=str)
def test_average_pool(walk):
    expected = by_loops(lambda patch: patch.mean((2, 3)), X, *walk[:3], (1, 1))
    assert_allclose(nn.AvgPool2d(*walk[:3])(X).numpy(), expected, atol=1e-15)
    assert_differentiable(nn.AvgPool2d(*walk[:3]), X)


def test_the_first_maximum_of_each_overlapping_window_gets_its_gradient():
    x = mg.tensor([[[0.0, 5, 5], [5, 5, 5], [1, 1, 1]]], requires_grad=True)
    F.max_pool2d(x, 2, 1).backward([[[1, 2], [4, 8]]])
    assert x.grad.tolist() == [[[0, 3, 0], [4, 8, 0], [0, 0, 0]]]


@pytest.mark.parametrize("place", range(4))
def test_max_pool_does_not_hide_a_nan(place):
    x = np.arange(4.0)
    x[place] = np.nan
    assert np.isnan(F.max_pool2d(x.reshape(1, 2, 2), 2).item())


def test_a_window_of_more_than_256_pixels():
    x = np.arange(400.0).reshape(1, 20, 20)
    assert F.max_pool2d(x, 20).item() == 399
    assert F.conv2d(x, np.ones((1, 1, 20, 20))).item() == x.sum()


def test_same_padding_puts_the_odd_pixel_last():
    out = F.conv2d([[[1.0, 2.0, 4.0]]], np.ones((1, 1, 1, 2)), padding="same")
    assert out.tolist() == [[[3, 6, 4]]]


def test_integer_pixels_take_the_filters_dtype():
    layer = nn.Conv2d(1, 2, 2, bias=False, dtype=np.float32)
    out = layer(np.full((1, 1, 2, 2), 200, np.uint8))
    assert out.dtype == np.float32
    assert_allclose(out.numpy().ravel(), 200 * layer.weight.numpy().sum((1, 2, 3)), rtol=1e-5)


def test_an_empty_batch():
    model = nn.Sequential(nn.Conv2d(1, 2, 3), nn.MaxPool2d(2), nn.AvgPool2d(1), nn.Flatten())
    assert model(np.zeros((0, 1, 6, 6))).shape == (0, 8)


def test_a_residual_added_in_place():
    def block(x, w):
        out = F.conv2d(x, w, padding=1)
        out += x
        return out

    w = drawn(3, 3, 3, 3)
    assert_allclose(block(X, w).numpy(), F.conv2d(X, w, padding=1).numpy() + X)
    assert_differentiable(block, X, w)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: nn.Conv2d(3, 4, 3)(np.ones((2, 8, 8, 3))), r"\(batch, 3, height, width\)"),
        (lambda: nn.Conv2d(1, 4, 3)(np.ones((5, 64))), r"shape \(5, 64\)"),
        (lambda: nn.Conv2d(3, 4, 7)(X), "at least 7×7 pixels"),
        (lambda: nn.Conv2d(3, 4, 3, 2, "same")(X), "stride 1"),
        (lambda: nn.Conv2d(3, 4, 3, stride=0), "stride must be"),
        (lambda: nn.Conv2d(3, 4, (3, 3, 3)), "kernel_size must be"),
        (lambda: nn.Conv2d(3, 4, 3, padding=-1), "padding must be"),
        (lambda: F.conv2d(X, np.ones((3, 3))), "weight"),
        (lambda: F.conv2d(X, np.ones((4, 3, 1, 1)), np.ones(1)), "bias"),
        (lambda: F.max_pool2d(X, 2, padding=2), "at most half"),
        (lambda: F.avg_pool2d(X[0, 0], 2), "channels, height, width"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(mg.MinigradError, match=message):
        mistake()


@pytest.mark.parametrize("walk", [WALKS[1], ((3, 2), (1, 2), (0, 0), (2, 1))], ids=str)
def test_a_large_batch_is_pooled_as_its_images_are_alone(walk):
    pixels = np.random.default_rng(0).integers(3, size=(300, 2, 7, 6)).astype(float)  # many ties
    pixels[::7, 0, 2:4, 2] = np.nan
    batch, alone = (mg.tensor(pixels, requires_grad=True) for _ in range(2))
    outs = F.max_pool2d(batch, *walk), mg.stack([F.max_pool2d(x, *walk) for x in alone])
    for out in outs:
        out.backward(drawn(*out.shape))
    np.testing.assert_array_equal(outs[0].numpy(), outs[1].numpy())
    assert_allclose(batch.grad.numpy(), alone.grad.numpy(), atol=1e-14)
