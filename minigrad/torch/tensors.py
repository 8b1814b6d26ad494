"""`torch.Tensor`: its attributes, operators and indexing. The tables add its other methods."""

import math
import operator
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from minigrad.core.passes import as_gradient
from minigrad.core.tensor import apply, make
from minigrad.engine import storage, views, writes
from minigrad.engine.modes import no_grad
from minigrad.engine.sparse import IndexedSlices
from minigrad.engine.sparse_parts import Part
from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors import frames
from minigrad.errors import pytorch as mistakes
from minigrad.guards import exits
from minigrad.namespaces import ARITHMETIC, COMPARISONS
from minigrad.ops import elementwise as ops
from minigrad.ops.indexing import GETITEM, fixed_index
from minigrad.ops.op import derived, value
from minigrad.ops.products import MATMUL
from minigrad.torch import printing
from minigrad.torch.dtypes import device, get_default_dtype, promoted
from minigrad.torch.sharing import Sharing

Table = dict[str, Callable[..., Any]]
"""PyTorch's names, each with the function that answers for it."""


class Size(tuple[int, ...]):
    __module__ = "minigrad.torch"  # as pickles must name it

    def numel(self) -> int:
        return math.prod(self)

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


class _Count(int):
    """`t.size`. minigrad's own code reads it as NumPy's count, and the user's calls it."""

    shape: Size

    def __call__(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]


class Node(NamedTuple):
    """A tensor's `grad_fn`."""

    node: Any

    def name(self) -> str:
        return printing.node_name(getattr(self.node, "op", None))

    @property
    def next_functions(self) -> tuple[Any, ...]:
        parents = {place: Node(parent) for place, parent in getattr(self.node, "edges", ())}
        places = parents and (range(self.node.op.operands) or parents)
        return tuple([(parents.get(place), 0) for place in places])

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self.node):#x}>"


class Tensor(Sharing):
    """A tensor with PyTorch's meanings. As there, `Tensor(2, 3)` is a matrix of that shape."""

    _elements_are_views = _is_array = True  # `+=` changes even a scalar in place
    device, is_cuda = device("cpu"), False  # type: ignore[assignment]

    def __init__(self, *data: Any, dtype: Any = None) -> None:
        sizes = data[0] if data and isinstance(data[0], Size) else data
        is_shape = all([isinstance(n, int | np.integer) for n in sizes])
        (given,) = [np.zeros(sizes if data else 0)] if is_shape else data
        with nullcontext() if isinstance(given, Plain) else no_grad():  # a list's items are numbers
            Plain.__init__(self, given, dtype=get_default_dtype() if dtype is None else dtype)

    @property
    def shape(self) -> Size:
        return Size(storage.peek(self).shape)

    @property
    def size(self) -> Any:
        count = _Count(math.prod(shape := self.shape))
        count.shape = shape
        return count

    @Plain.requires_grad.getter  # type: ignore[attr-defined, untyped-decorator]
    def requires_grad(self) -> bool:
        """As in PyTorch, a view that was taken under `no_grad` answers for its base."""
        link = self._link
        return self._requires_grad or bool(link and link.constant and link.base.requires_grad)

    @property
    def grad_fn(self) -> Node | None:  # type: ignore[override]
        return Node(self._record) if self._requires_grad and self._record else None

    def _become_source(self) -> None:
        if self.dtype.kind != "f":
            raise mistakes.needs_floats("requires_grad=True", self.dtype)
        super()._become_source()

    @classmethod
    def _of_rows(cls, total: Any) -> Any:
        """A table's gradient is dense, unless its lookup asked for a sparse one."""
        return as_gradient(total.to_dense(), cls)  # type: ignore[arg-type]

    def __float__(self) -> float:
        if exits.is_live(self):
            frames.warn(mistakes.number_of_recorded())
        return float(self.item())

    def __pos__(self) -> Any:
        return self

    def __index__(self) -> int:
        return operator.index(self.item())

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if self.ndim else format(self.item(), spec)

    def __repr__(self) -> str:
        note = f"grad_fn=<{self.grad_fn.name()}>" if self.grad_fn else "requires_grad=True"
        return printing.printed(np.asarray(value(self)), [note] * self.requires_grad)

    def __getitem__(self, index: Any) -> Any:
        return views.view(GETITEM, *_located(self, index))

    def __setitem__(self, index: Any, new: Any) -> None:
        writes.set_item(*_located(self, index), new)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if method == "__call__" and isinstance(inputs[0], np.generic):  # `np.sqrt(2) * t`
            inputs = (*promoted(*inputs, floating=ufunc is np.divide),)
        return super().__array_ufunc__(ufunc, method, *inputs, **kwargs)

    def __array_function__(self, *call: Any) -> Any:
        """What NumPy's functions return has NumPy's methods, as the array from PyTorch would."""
        result = super().__array_function__(*call)
        if type(result) is Tensor and not any([result is x for x in call[2]]):
            result.__class__ = Plain  # type: ignore[assignment]
        return result


Tensor._dense = Tensor._sparse = Tensor
wrap: Callable[..., Any] = partial(make, Tensor)


def _located(x: Tensor, index: Any) -> tuple[Tensor, Any]:
    """A tensor and an index that pick, in NumPy, what `x[index]` picks in PyTorch."""
    if type(index) is list and len(index) < 32 and any(isinstance(i, Plain | list) for i in index):
        index = tuple(index)
    fixed = fixed_index(index)
    if fixed is index or type(fixed) is not tuple:
        return x, fixed
    parts = [derived(np.astype, i, bool) if getattr(i, "dtype", None) == "u1" else i for i in fixed]
    if not {int, np.ndarray} < set(map(type, parts)):
        return x, tuple(parts)
    # NumPy counts an integer among the arrays, and so may move their axis. PyTorch takes it first.
    first: list[Any] = []
    for i in parts:
        axes = i.ndim if getattr(i, "dtype", None) == "?" else i is not None
        first += [i] if type(i) is int or i is ... else [slice(None)] * axes
    return x[tuple(first)], tuple([i for i in parts if type(i) is not int])


def check_dtypes(name: str, x: Any, y: Any) -> None:
    """A product promotes nothing."""
    if not (isinstance(x, Plain) and isinstance(y, Plain)):
        raise mistakes.not_a_tensor(name, y if isinstance(x, Plain) else x)
    if x._value.dtype != y._value.dtype:
        raise mistakes.mixed_dtypes(name, x.dtype, y.dtype)


def matmul(input: Any, other: Any) -> Any:
    check_dtypes("A matrix product", input, Plain(other) if type(other) is np.ndarray else other)
    return apply(MATMUL, input, other)


_NUMBERS = (float, int)


def _operator(op: Any, reflected: bool) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        dtype = self._value.dtype
        alike = other._value.dtype is dtype if isinstance(other, Plain) else type(other) in _NUMBERS
        if not (alike and dtype.kind == "f"):
            if not isinstance(other, Plain | int | float | np.generic | np.ndarray):
                return NotImplemented
            self, other = promoted(self, other, floating=op is ops.DIVIDE)
        return apply(op, other, self) if reflected else apply(op, self, other)

    # PyTorch says nothing of 1 / 0, and NumPy would warn from a line of ours.
    return np.errstate(all="ignore")(method) if op in (ops.DIVIDE, ops.POWER) else method


for _name, _op in (ARITHMETIC | COMPARISONS).items():
    setattr(Tensor, f"__{_name}__", _operator(_op, reflected=False))
    if _name in ARITHMETIC:
        setattr(Tensor, f"__r{_name}__", _operator(_op, reflected=True))
Tensor.__matmul__ = matmul


class _Part(Part):
    """minigrad's own code reads `g.indices` and `g.values`, and the user's calls them."""

    def __call__(self) -> Any:
        return wrap(value(self)[None] if self._which == "indices" else value(self))


class SparseTensor(IndexedSlices, Tensor):  # type: ignore[misc]
    """The gradient of an embedding with `sparse=True`."""

    size = Tensor.size
    indices = property(lambda self: _Part(self, self._joined()[0], "indices"))
    values = property(lambda self: _Part(self, self._joined()[1], "values"))
