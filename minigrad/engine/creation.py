"""Making tensors: from data, filled with a number, or at random."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from minigrad.core.tensor import make
from minigrad.engine import storage
from minigrad.engine.tensor import Tensor, wrap
from minigrad.errors.values import bad_value
from minigrad.guards import origins
from minigrad.ops.dispatch import real_array
from minigrad.ops.op import derived, recorder
from minigrad.ops.shapes import integers

__all__ = [
    "arange", "constant", "convert_to_tensor", "eye", "manual_seed", "ones", "rand", "randint",
    "randn", "randn_like", "randperm", "stop_gradient", "tensor", "zeros",
]  # fmt: skip


def tensor(
    data: Any, requires_grad: bool = False, dtype: Any = None, name: str | None = None
) -> Tensor:
    """A tensor with a copy of `data`. With `requires_grad`, integers become float64.

    >>> import minigrad as mg
    >>> mg.tensor([1, 2], requires_grad=True)
    tensor([1., 2.], requires_grad=True)
    """
    return Tensor(data, requires_grad, dtype, name)


def constant(value: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """A tensor that nothing records, unless a tape is told to `watch` it."""
    return tensor(value, False, dtype, name)


def convert_to_tensor(value: Any, dtype: Any = None) -> Tensor:
    """`value` as a dense tensor, keeping any gradients. A list of tensors is stacked."""
    given = value if isinstance(value, Tensor) else real_array(value)
    if not isinstance(given, Tensor):
        return Tensor(given, dtype=dtype)
    dense = given.to_dense() if given.is_sparse else given
    return dense if dtype is None else dense.astype(dtype, copy=False)


def stop_gradient(x: Any) -> Tensor:
    """A constant with the value of `x`."""
    given = convert_to_tensor(x)
    return origins.pass_on(make(given._dense, given._value), given)  # type: ignore[no-any-return]


def _maker(fill: Callable[[Any, Any], Any], title: str, what: str) -> Callable[..., Tensor]:
    """A function that makes a leaf of any shape, with `fill(shape, dtype)`."""

    def make_leaf(
        *lengths: Any,
        shape: Any = None,
        requires_grad: bool = False,
        dtype: Any = None,
        name: str | None = None,
    ) -> Tensor:
        if dtype is None and lengths and isinstance(lengths[-1], type | np.dtype | str):
            lengths, dtype = lengths[:-1], lengths[-1]
        lengths = lengths if shape is None else (*lengths, shape)
        array = fill(integers(lengths[0] if len(lengths) == 1 else lengths), dtype)
        made = wrap(None)
        storage.own(made, real_array(array) if array.ndim else derived(operator.getitem, array, ()))
        made.name, made._is_array = name, True
        return made.requires_grad_(requires_grad)

    make_leaf.__name__ = make_leaf.__qualname__ = title
    make_leaf.__doc__ = f"{what}: `{title}(2, 3)`, `{title}((2, 3))` or `{title}((2, 3), float32)`."
    return make_leaf


_generators: "list[np.random.Generator]" = []


def generator() -> "np.random.Generator":
    """The source of all of minigrad's random numbers. Made on first use, as its import is slow."""
    if recorder.get():
        recorder.get().draw()
    if not _generators:
        _generators.append(np.random.default_rng())
    return _generators[0]


def manual_seed(seed: int) -> None:
    """Make `randn`, the starting weights of layers and dropout repeat from run to run."""
    generator()  # so that `mg.compile` hears of it
    _generators[:] = [np.random.default_rng(seed)]


def _draws(kind: str, shape: tuple[int, ...], dtype: Any) -> Any:
    return getattr(generator(), kind)(shape).astype(dtype, copy=False)


zeros = _maker(np.zeros, "zeros", "A tensor of zeros")
ones = _maker(np.ones, "ones", "A tensor of ones")
randn = _maker(partial(derived, _draws, "standard_normal"), "randn", "Standard normal draws")
rand = _maker(partial(derived, _draws, "random"), "rand", "Uniform draws between 0 and 1")


def randn_like(input: Any, *, dtype: Any = None, requires_grad: bool = False) -> Tensor:
    """Standard normal draws, in the shape and dtype of `input`."""
    like = convert_to_tensor(input)
    dtype = like.dtype if dtype is None and like.dtype.kind == "f" else dtype
    return randn(like.shape, dtype=dtype, requires_grad=requires_grad)


def randint(low: int = 0, high: Any = None, size: Any = None, *, dtype: Any = None) -> Tensor:
    """Random integers below `high`: `randint(high, size)` or `randint(low, high, size)`."""
    if size is None and isinstance(high, tuple | list):
        high, size = None, high
    if size is None:
        raise bad_value("The size for randint", size, "a shape, as in randint(0, 10, (3,))")
    return tensor(generator().integers(low, high, integers(size)), dtype=dtype)


def randperm(n: int) -> Tensor:
    """The integers from 0 to `n - 1`, in a random order."""
    return tensor(generator().permutation(int(n)))


def arange(start: Any = 0, end: Any = None, step: Any = 1, **options: Any) -> Tensor:
    """Evenly spaced numbers below `end`, or below a lone `start`. The options are `tensor`'s."""
    return tensor(np.arange(start, end, step), **options)


def eye(n: int, m: int | None = None, **options: Any) -> Tensor:
    """Ones on the diagonal, and zeros elsewhere. The options are `tensor`'s."""
    return tensor(np.eye(n, m), **options)
