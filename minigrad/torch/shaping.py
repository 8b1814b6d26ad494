"""Functions that move, pick and join elements."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from minigrad.engine.nested import leaves
from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors import pytorch as mistakes
from minigrad.errors.values import bad_value
from minigrad.nn.functional import flatten
from minigrad.ops import elementwise, joining, selecting, shapes
from minigrad.ops.indexing import GETITEM, SCATTER, SETITEM, checked_ids
from minigrad.ops.op import derived, value
from minigrad.ops.views import diagonal, flip, moveaxis
from minigrad.torch.dtypes import inferred, promoted
from minigrad.torch.tensors import Table, wrap


def sizes(given: tuple[Any, ...], named: Any = None) -> tuple[int, ...]:
    """A shape that was given as `2, 3`, as `(2, 3)` or by keyword."""
    return shapes.integers(named if named is not None else given[0] if len(given) == 1 else given)


def _axis(x: Any, dim: int) -> int:
    return normalize_axis_index(dim, x.ndim or 1)


def view(input: Any, *shape: Any, size: Any = None) -> Any:
    return Plain.view(input, sizes(shape, size))


def squeeze(input: Any, dim: Any = None) -> Any:
    axes = range(input.ndim) if dim is None else [_axis(input, d) for d in shapes.integers(dim)]
    return view(input, [n for axis, n in enumerate(input.shape) if n != 1 or axis not in axes])


def expand(input: Any, *shape: Any, size: Any = None) -> Any:
    wanted = sizes(shape, size)
    have = (-1,) * (len(wanted) - input.ndim) + input.shape
    return shapes.broadcast_to(input, [old if n == -1 else n for n, old in zip(wanted, have)])


def split(input: Any, split_size_or_sections: Any, dim: int = 0) -> tuple[Any, ...]:
    lengths, axis, total = split_size_or_sections, _axis(input, dim), input.shape[dim]
    if not isinstance(lengths, list | tuple):
        lengths = [min(lengths, total - at) for at in range(0, total, lengths or 1)] or [0]
    if sum(lengths) != total:
        raise bad_value("The list of lengths", lengths, f"one that adds up to {total}")
    ends = zip(lengths, accumulate(lengths))
    return tuple([input[shapes.along(axis, slice(end - n, end))] for n, end in ends])


def _joinable(tensors: Any) -> Any:
    for x in tensors if isinstance(tensors, list | tuple) else [type(tensors)]:
        if not isinstance(x, Plain):
            raise mistakes.not_a_tensor("Joining, in a list,", x)
    return promoted(*tensors) if len({x._value.dtype for x in tensors}) > 1 else tensors


def cat(tensors: Any, dim: int = 0) -> Any:
    parts = _joinable(tensors)
    kept = [x for x in parts if x._value.shape != (0,)]  # `torch.tensor([])` goes with any shape
    return shapes.concatenate(kept or parts, dim if kept else 0)


def where(condition: Any, input: Any = None, other: Any = None) -> Any:
    if input is None and other is None:
        return nonzero(condition, as_tuple=True)
    if not isinstance(input, Plain) and not isinstance(other, Plain):
        input = wrap(np.asarray(input, inferred(np.result_type(input, other)))[()])
    return elementwise.where(condition, *promoted(input, other))


def nonzero(input: Any, *, as_tuple: bool = False) -> Any:
    places = wrap(np.argwhere(np.atleast_1d(value(input)) if as_tuple else value(input)))
    return places.unbind(1) if as_tuple else places


def _cast(number: Any, like: Any) -> Any:
    return number.to(like.dtype) if isinstance(number, Plain) else like.dtype.type(number)


def _places(x: Any, dim: int, index: Any) -> tuple[Any, ...]:
    """The NumPy index for `gather` and `scatter`: `index` along one axis, and its own place."""
    if index.ndim != x.ndim or not x.ndim:
        raise mistakes.needs_axes("gather or scatter", "an index with as many axes", x, index)
    places = list(np.indices(index.shape, sparse=True))
    places[dim] = derived(checked_ids, index, x.shape[dim], "index", False)
    return tuple(places)


def _source(x: Any, index: Any, src: Any) -> Any:
    fits = not isinstance(src, Plain) or src.shape == index.shape
    return _cast(src if fits else src[tuple(map(slice, index.shape))], x)


def scatter(input: Any, dim: int, index: Any, src: Any = None, *, value: Any = None) -> Any:
    places = _places(input, dim, index)
    return SETITEM(input, _source(input, index, value if src is None else src), places)


def scatter_add(input: Any, dim: int, index: Any, src: Any) -> Any:
    return _added(input, _places(input, dim, index), _source(input, index, src))


def _rows(x: Any, dim: int, index: Any) -> Any:
    ids = derived(checked_ids, index.reshape(-1), x.shape[dim], "index", False)
    return shapes.along(_axis(x, dim), ids)


def _added(x: Any, places: Any, src: Any) -> Any:
    return x + SCATTER((x._value.shape, (places,)), src)


IN_PLACE: Table = {
    "masked_fill": lambda input, mask, value: elementwise.where(mask, _cast(value, input), input),
    "scatter": scatter,
    "scatter_add": scatter_add,
    "index_add": lambda input, dim, index, source: _added(input, _rows(input, dim, index), source),
    "tril": lambda input, diagonal=0: selecting.tril(input, diagonal),
    "triu": lambda input, diagonal=0: selecting.triu(input, diagonal),
}
BOTH: Table = {
    **{f.__name__: f for f in (squeeze, split, nonzero, Plain.t, Plain.detach, Plain.numel)},
    "clone": lambda input: elementwise.COPY(input),
    "reshape": lambda input, *lengths, shape=None: shapes.RESHAPE(input, sizes(lengths, shape)),
    "flatten": lambda input, start_dim=0, end_dim=-1: flatten(input, start_dim, end_dim),
    "ravel": lambda input: shapes.ravel(input),
    "unsqueeze": lambda input, dim: shapes.expand_dims(input, dim),
    "transpose": lambda input, dim0, dim1: shapes.swapaxes(input, dim0, dim1),
    "swapaxes": lambda input, axis0, axis1: shapes.swapaxes(input, axis0, axis1),
    "permute": lambda input, *axes, dims=None: shapes.transpose(input, sizes(axes, dims)),
    "movedim": lambda input, source, destination: moveaxis(input, source, destination),
    "flip": lambda input, *axes, dims=None: flip(input, sizes(axes, dims)).copy(),
    "roll": lambda input, shifts, dims=None: joining.roll(input, shifts, dims).copy(),
    "broadcast_to": expand,
    "tile": lambda input, *counts, dims=None: joining.tile(input, sizes(counts, dims)),
    "repeat_interleave": lambda input, repeats, dim=None: joining.repeat(input, repeats, dim),
    "chunk": lambda input, chunks, dim=0: split(input, -(-input.shape[dim] // chunks), dim),
    "unbind": lambda input, dim=0: tuple(moveaxis(input, dim, 0)),
    "diag": lambda input, diagonal=0: selecting.diag(input, diagonal).copy(),
    "diagonal": lambda input, offset=0, dim1=0, dim2=1: diagonal(input, offset, dim1, dim2),
    "trace": lambda input: diagonal(input.t()).sum(),
    "gather": lambda input, dim, index: GETITEM(input, _places(input, dim, index)),
    "index_select": lambda input, dim, index: GETITEM(input, _rows(input, dim, index)),
}
METHODS: Table = {
    "view": view,
    "nelement": lambda input: input.numel(),
    "view_as": lambda input, other: view(input, other.shape),
    "reshape_as": lambda input, other: input.reshape(other.shape),
    "expand": expand,
    "expand_as": lambda input, other: expand(input, other.shape),
    "repeat": lambda input, *repeats: joining.tile(input, sizes(repeats)),
    "where": lambda input, condition, other: where(condition, input, other),
}
FUNCTIONS: Table = {
    **dict.fromkeys(["cat", "concat"], cat),
    "stack": lambda tensors, dim=0: shapes.stack(_joinable(tensors), dim),
    "hstack": lambda tensors: joining.hstack(_joinable(tensors)),
    "vstack": lambda tensors: joining.vstack(_joinable(tensors)),
    "where": where,
    "meshgrid": lambda *axes, indexing="ij": (*joining.meshgrid(*leaves(axes), indexing=indexing),),
}
