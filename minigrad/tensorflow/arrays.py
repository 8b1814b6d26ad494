"""The functions at the top of `tf` that make tensors and move their elements."""

from typing import Annotated, Any

import numpy as np

import minigrad as mg
from minigrad.errors.values import bad_value
from minigrad.ops.indexing import SETITEM, checked_ids
from minigrad.ops.op import derived
from minigrad.ops.reductions import as_axes
from minigrad.ops.shapes import integers
from minigrad.tensorflow.names import Integers, Operand, alike, convert, method, op, publish


def constant(value: Any, dtype: Any = None, shape: Any = None) -> Any:
    tensor = convert_to_tensor(value, dtype)
    return tensor if shape is None else (mg.reshape if tensor.size > 1 else _spread)(tensor, shape)


def _spread(x: Any, shape: Any) -> Any:
    return mg.broadcast_to(x.reshape(()), shape)


def range(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None) -> Any:
    given = [0, start, delta] if limit is None else [start, limit, delta]
    dtypes = [convert(x).dtype for x in given]
    dtype = dtype or max(dtypes, key=lambda x: (x.kind == "f", x.itemsize))
    first, last, step = (convert(np.asarray(x), dtype).numpy() for x in given)
    return convert(first + step * np.arange(np.ceil((last - first) / step)), dtype)


_snapshot, identity = op(lambda x: x), op(lambda input: input.copy())
convert_to_tensor = method(lambda value, dtype=None: _snapshot(convert(value, dtype)))
cast = op(lambda x, dtype: x.astype(dtype, copy=False))
zeros = method(lambda shape, dtype="float32": mg.zeros(shape, dtype=dtype))
ones = method(lambda shape, dtype="float32": mg.ones(shape, dtype=dtype))
zeros_like = op(lambda input, dtype=None: zeros(input.shape, dtype or input.dtype))
ones_like = op(lambda input, dtype=None: ones(input.shape, dtype or input.dtype))
fill = method(lambda dims, value: _spread(convert(value), dims))
linspace = op(lambda start, stop, num: cast(mg.linspace(start, stop, num), (stop / 1).dtype), 2)

shape = op(lambda input, out_type="int32": convert(input.shape, out_type))
size, rank = op(lambda input: convert(input.size)), op(lambda input: convert(input.ndim))
reshape = op(lambda tensor, shape: mg.reshape(tensor, shape))
transpose = op(lambda a, perm=None: mg.transpose(a, perm))
expand_dims = op(lambda input, axis: mg.expand_dims(input, axis))
squeeze = op(lambda input, axis=None: input.squeeze(as_axes(None if axis == [] else axis)))
broadcast_to = op(lambda input, shape: mg.broadcast_to(input, shape))
tile = op(lambda input, multiples: mg.tile(input, np.reshape(multiples, input.ndim)))
repeat = op(lambda input, repeats, axis=None: mg.repeat(input, repeats, axis))
reverse = op(lambda tensor, axis: mg.flip(tensor, integers(axis)))
pad = op(lambda tensor, paddings: mg.pad(tensor, np.reshape(paddings, (tensor.ndim, 2))))
concat = method(lambda values, axis: mg.concatenate(alike(_listed(values)), axis))
stack = method(lambda values, axis=0: mg.stack(alike(values), axis))
unstack = op(lambda value, *, axis=0: list(mg.moveaxis(value, axis, 0)))


def _listed(values: Any) -> Any:
    return values if isinstance(values, list | tuple) else [values]


def split(value: Operand, num_or_size_splits: Any, axis: int = 0) -> Any:
    """Into a number of equal parts, or into parts of the given lengths, of which one may be -1."""
    sizes, length = np.array(num_or_size_splits), value.shape[axis]
    if not sizes.ndim:
        return np.split(value, int(sizes), axis)
    sizes[sizes == -1] = length - sizes.sum() - 1
    if sizes.sum() != length or sizes.min() < 0:
        raise bad_value("The sizes", num_or_size_splits, f"lengths that add up to {length}")
    return np.split(value, sizes.cumsum()[:-1], axis)


def where(condition: Annotated[Any, "b"], x: Any = None, y: Any = None) -> Any:
    return convert(np.argwhere(condition)) if x is None else mg.where(condition, *alike([x, y]))


def one_hot(indices: Integers, depth: Any, *, dtype: Any = "float32") -> Any:
    """An index out of range gives a row of zeros."""
    return (indices[..., None] == np.arange(int(depth))).astype(dtype)


def gather(params: Operand, indices: Any, *, axis: Any = None) -> Any:
    """Whole slices along an axis. Rows of a `Variable` give it an `IndexedSlices` for gradient."""
    ids = derived(checked_ids, convert(indices), params.shape[axis or 0], "index", False)
    return mg.gather(params, ids, axis or 0)


def _places(indices: Any, lengths: Any) -> Any:
    """Each row of `indices` names one place. This is the same as NumPy's index."""
    along = np.moveaxis(convert(indices).numpy(), -1, 0)
    pairs = zip(along, integers(lengths)[: len(along)], strict=True)
    return tuple([checked_ids(ids, length, negative=False) for ids, length in pairs])


def scatter_nd(indices: Any, updates: Any, shape: Any) -> Any:
    return mg.scatter_nd(np.stack(_places(indices, shape), -1), convert(updates), shape)


gather_nd = op(lambda params, indices: params[_places(indices, params.shape)])
boolean_mask = op(lambda tensor, mask: tensor[convert(mask, bool)])


def tensor_scatter_nd_update(tensor: Operand, indices: Any, updates: Any) -> Any:
    places, updates = _places(indices, tensor.shape), convert(updates, tensor.dtype)
    return SETITEM(tensor, updates.reshape(places[0].shape + tensor.shape[len(places) :]), places)


def tensor_scatter_nd_add(tensor: Operand, indices: Any, updates: Any) -> Any:
    return tensor + scatter_nd(indices, convert(updates, tensor.dtype), tensor.shape)


__all__ = publish(globals())
