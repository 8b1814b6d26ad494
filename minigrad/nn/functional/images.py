"""Convolution and pooling, made of slices and one matrix product, so they need no rules.

Images come and go as (batch, channels, height, width). In between, the batch is the last axis:
every slice is then made of long runs of memory, which is what NumPy is quick at. The result keeps
that order in memory, so the next layer starts without a copy.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from minigrad.core.sparse import GATHER
from minigrad.engine.creation import convert_to_tensor
from minigrad.engine.tensor import Tensor, apply, wrap
from minigrad.errors import training as mistakes
from minigrad.errors.values import bad_value
from minigrad.nn.arguments import Size2d, floats, pair
from minigrad.nn.calls import one_box
from minigrad.ops.indexing import GETITEM, SETITEM
from minigrad.ops.op import derived, layout, value
from minigrad.ops.precision import narrow, wide
from minigrad.ops.rows import numbered
from minigrad.ops.shapes import RESHAPE, TRANSPOSE, integers, stack

_ALL = slice(None)


class _Windows:
    """A kernel's walk over a batch of images.

    Attributes:
        images: The padded images, as (channels, height, width, batch).
        slices: For each place in the kernel, the index of the pixels that it passes over.
    """

    def __init__(
        self, layer: str, x: Tensor, size: Any, stride: Any, padding: Any, dilation: Any, fill: Any
    ) -> None:
        if x.ndim not in (3, 4):
            raise mistakes.layer_input(layer, x.shape, "(batch, channels, height, width)")
        size, dilation = pair("kernel_size", size), pair("dilation", dilation)
        stride = pair("stride", stride)
        reach = [step * (length - 1) for length, step in zip(size, dilation)]
        (top, bottom), (left, right) = _margins(padding, reach, stride)
        height, width = top + x.shape[-2] + bottom, left + x.shape[-1] + right
        if height <= reach[0] or width <= reach[1]:
            needed = f"at least {reach[0] + 1}×{reach[1] + 1} pixels, with its padding"
            raise mistakes.layer_input(layer, x.shape, needed)

        self.batched = x.ndim == 4
        self.images = apply(TRANSPOSE, x, (1, 2, 3, 0)) if self.batched else x[..., None]
        if top or bottom or left or right:
            channels, *_, batch = self.images.shape
            blank = wrap(np.full((channels, height, width, batch), fill, x.dtype))
            inside = (_ALL, slice(top, height - bottom), slice(left, width - right))
            self.images = apply(SETITEM, blank, self.images, inside)
        self.slices = [
            (
                _ALL,
                slice(row, row + height - reach[0], stride[0]),
                slice(column, column + width - reach[1], stride[1]),
            )
            for row in range(0, reach[0] + 1, dilation[0])
            for column in range(0, reach[1] + 1, dilation[1])
        ]

    def seen(self) -> list[Tensor]:
        """What each place in the kernel sees."""
        return [apply(GETITEM, self.images, index) for index in self.slices]

    def batch_first(self, out: Tensor) -> Tensor:
        return apply(TRANSPOSE, out, (3, 0, 1, 2)) if self.batched else out[..., 0]


def _margins(padding: Any, reach: list[int], stride: tuple[int, int]) -> list[tuple[int, int]]:
    """How many pixels to add before and after, along the height and the width."""
    if not isinstance(padding, str):
        return [(n, n) for n in pair("padding", padding, least=0)]
    if padding == "valid":
        return [(0, 0), (0, 0)]
    if padding != "same" or stride != (1, 1):
        raise bad_value("padding", padding, "a number, a pair, 'valid', or 'same' with stride 1")
    return [(n // 2, n - n // 2) for n in reach]


@one_box
def conv2d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Size2d = 1,
    padding: Size2d | str = 0,
    dilation: Size2d = 1,
) -> Tensor:
    """Slide each filter over the images, and take its dot product with the pixels under it.

    >>> import minigrad as mg
    >>> mg.nn.functional.conv2d(mg.ones(1, 1, 2, 3), mg.ones(1, 1, 2, 2))
    tensor([[[[4., 4.]]]])

    Args:
        input: Images of shape (batch, channels, height, width), or one without the batch axis.
        weight: Filters of shape (filters, channels, kernel height, kernel width).
        bias: One number for each filter.
        stride: How many pixels the kernel moves at a time.
        padding: How many zeros to add on every side, or "same" to keep the size, or "valid".
        dilation: How far apart the pixels under the kernel are.
    """
    x, weight = convert_to_tensor(input), floats(weight)
    if weight.ndim != 4:
        raise mistakes.argument_shape("conv2d's weight", weight.shape, "(out, in, height, width)")
    filters, channels, *size = weight.shape
    if x.shape[-3:-2] != (channels,):
        raise mistakes.layer_input("Conv2d", x.shape, f"(batch, {channels}, height, width)")
    if bias is not None and np.shape(bias) != (filters,):
        raise mistakes.argument_shape("conv2d's bias", np.shape(bias), (filters,))
    x = x if x.dtype.kind == "f" else x.astype(weight.dtype)

    windows = _Windows("Conv2d", x, size, stride, padding, dilation, fill=0)
    patches = stack(windows.seen())  # (places in the kernel, channels, height, width, batch)
    rows = apply(TRANSPOSE, weight, (0, 2, 3, 1)).reshape(filters, -1)
    out = rows @ patches.reshape(rows.shape[1], -1)
    if out._record is not None and patches._record is None:
        out._record.origin = layout(x)  # only pictures look at it
    if bias is not None:
        out = out + convert_to_tensor(bias).reshape(filters, 1)
    return windows.batch_first(out.reshape(filters, *patches.shape[2:]))


@one_box
def conv1d(
    input: Any, weight: Any, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1
) -> Tensor:
    """`conv2d` for sequences of shape (batch, channels, length), as images of height 1."""
    x, weight = convert_to_tensor(input), floats(weight)
    if weight.ndim != 3:
        raise mistakes.argument_shape("conv1d's weight", weight.shape, "(out, in, length)")
    if x.ndim not in (2, 3) or x.shape[-2] != weight.shape[1]:
        raise mistakes.layer_input("Conv1d", x.shape, f"(batch, {weight.shape[1]}, length)")
    padding = padding if isinstance(padding, str) else (0, *integers(padding))
    settings: Any = (1, *integers(stride)), padding, (1, *integers(dilation))
    out: Tensor = conv2d(x[..., None, :], weight[:, :, None], bias, *settings)[..., 0, :]
    return out


def _pooling(
    layer: str, x: Any, size: Any, stride: Any, padding: Any, dilation: Any, fill: float
) -> _Windows:
    if any([2 * n > k for n, k in zip(pair("padding", padding, 0), pair("kernel_size", size))]):
        raise bad_value("padding", padding, f"at most half of the kernel's size, {size}")
    stride = size if stride is None else stride
    return _Windows(layer, floats(x), size, stride, padding, dilation, fill)


@one_box
def max_pool2d(
    input: Any,
    kernel_size: Size2d,
    stride: Size2d | None = None,
    padding: Size2d = 0,
    dilation: Size2d = 1,
) -> Tensor:
    """The largest pixel of each window. In a tie, the first one gets all of the gradient.

    >>> import minigrad as mg
    >>> x = mg.tensor([[[1.0, 7.0], [7.0, 2.0]]], requires_grad=True)
    >>> mg.nn.functional.max_pool2d(x, 2).backward()
    >>> x.grad.tolist()
    [[[0.0, 1.0], [0.0, 0.0]]]
    """
    x, size = floats(input), pair("kernel_size", kernel_size)
    stride = size if stride is None else pair("stride", stride)
    padding, dilation = pair("padding", padding, 0), pair("dilation", dilation)
    # Which pixel wins has no gradient, so plain NumPy finds it. Pooling is then a lookup.
    if x.size * size[0] * size[1] <= 1 << 15 and padding == (0, 0):
        # For so few pixels the cost is in the number of calls, so look at all windows in one.
        winners = derived(_largest_among, x, *_places(x.shape, size, stride, dilation))
        return apply(GATHER, apply(RESHAPE, x, (-1,)), (winners,))
    windows = _pooling("MaxPool2d", x, size, stride, padding, dilation, -np.inf)
    pixels, shape = windows.images.reshape(-1), windows.images.shape
    winners = derived(_first_largest, pixels, shape, windows.slices)
    return windows.batch_first(apply(GATHER, pixels, (winners,)))


@lru_cache(maxsize=16)
def _places(shape: tuple[int, ...], size: Any, stride: Any, dilation: Any) -> tuple[Any, Any]:
    """The flat positions of each window's pixels, and where each window starts among those."""
    windows = _Windows("MaxPool2d", wrap(numbered(shape)), size, stride, 0, dilation, fill=0)
    seen = [value(windows.batch_first(part)) for part in windows.seen()]
    return np.ascontiguousarray(np.stack(seen, -1)), numbered(seen[0].shape) * len(seen)


def _largest_among(images: Any, places: Any, starts: Any) -> Any:
    return places.ravel()[starts + images.take(places).argmax(-1)]


def _first_largest(pixels: Any, shape: Any, slices: list[tuple[slice, slice, slice]]) -> Any:
    """For each window, the position in `pixels` of its first maximum, or of a NaN."""
    images, (*_, width, batch) = pixels.reshape(shape), shape
    best = images[slices[0]].copy()
    winner = np.zeros(best.shape, np.min_scalar_type(len(slices)))
    for place, index in enumerate(slices[1:], 1):
        pixels = images[index].copy()
        wins = ~(pixels <= best) & (best == best)
        np.maximum(winner, wins * winner.dtype.type(place), out=winner)
        np.maximum(best, pixels, out=best)

    offsets = [(rows.start * width + columns.start) * batch for _, rows, columns in slices]
    return numbered(shape)[slices[0]] + np.take(offsets, winner)


@one_box
def avg_pool2d(
    input: Any, kernel_size: Size2d, stride: Size2d | None = None, padding: Size2d = 0
) -> Tensor:
    """The mean of each window. Padding counts as zeros, as in PyTorch."""
    windows = _pooling("AvgPool2d", input, kernel_size, stride, padding, 1, 0)
    first, *others = windows.seen()
    return windows.batch_first(narrow(sum(others, wide(first)) / len(windows.slices), first))
