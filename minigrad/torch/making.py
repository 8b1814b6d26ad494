"""Making tensors: from data, filled with a number, at random, or in another dtype."""

from functools import partial
from typing import Any, Self

import numpy as np

from minigrad.engine import creation, nested, values
from minigrad.engine.modes import no_grad
from minigrad.engine.tensor import Tensor as Plain
from minigrad.errors.values import bad_value
from minigrad.ops.dispatch import real_array
from minigrad.ops.op import value
from minigrad.torch.dtypes import CASTS, DTYPES, check_device, get_default_dtype, inferred
from minigrad.torch.shaping import sizes
from minigrad.torch.tensors import Table, Tensor, wrap


class Generator:
    """A source of random numbers of its own. They are NumPy's, so not those that PyTorch draws."""

    def __init__(self, device: Any = None) -> None:
        check_device(device)
        self.manual_seed(0)

    def manual_seed(self, seed: int) -> Self:
        self.source = np.random.default_rng(int(seed) % 2**64)
        return self


def manual_seed(seed: int) -> Generator:
    creation.manual_seed(int(seed) % 2**64)
    (default := Generator()).source = creation.generator()
    return default


def source_of(generator: Generator | None = None) -> np.random.Generator:
    default = creation.generator()  # to ask for it tells `mg.compile` of the draw
    return default if generator is None else generator.source


def made(array: Any, *, dtype: Any = None, device: Any = None, requires_grad: bool = False) -> Any:
    """A leaf with a copy of some numbers. Floats have the default dtype, unless told."""
    check_device(device)
    dtype = inferred(np.asarray(array).dtype) if dtype is None else dtype
    Plain.__init__(leaf := wrap(None), array, requires_grad, dtype)
    return leaf


def tensor(data: Any, *, dtype: Any = None, **options: Any) -> Any:
    with no_grad():
        array = value(data) if isinstance(data, Plain) else values.owned(data)
    if dtype is None and array.dtype.kind == "f":  # only Python's floats take the default
        found = {getattr(x, "dtype", type(x)) for x in nested.leaves(data)}
        kinds = {kind if isinstance(kind, np.dtype) else inferred(kind) for kind in found}
        dtype = max([kind for kind in kinds if kind.kind == "f"], default=None)
    return made(array, dtype=dtype, **options)


def from_numpy(array: Any) -> Any:
    if not isinstance(array, np.ndarray):
        raise bad_value("from_numpy's argument", type(array), "an array (or write torch.tensor)")
    shareable = real_array(array).flags.writeable and array.ndim
    return wrap(None)._share(array) if shareable else tensor(array)


def as_tensor(data: Any, dtype: Any = None, device: Any = None) -> Any:
    x = from_numpy(data) if isinstance(data, np.ndarray) else data
    return to(x if isinstance(x, Tensor) else tensor(x, dtype=dtype), device, dtype=dtype)


def dtype_among(*targets: Any, device: Any = None, dtype: Any = None, non_blocking: Any = 0) -> Any:
    """The dtype, or None, that a tensor's or a module's `to` is asked for."""
    for target in (*targets, device):
        if isinstance(target, Plain | np.dtype | type):
            dtype = target.dtype if isinstance(target, Plain | _Typed) else target
        else:
            check_device(target)
    return dtype


def to(input: Any, *targets: Any, **named: Any) -> Any:
    dtype = dtype_among(*targets, **named)
    return input if dtype is None else input.astype(dtype, copy=False)


def _new(maker: Any, input: Any, *args: Any, dtype: Any = None, **options: Any) -> Any:
    return maker(*args, dtype=input.dtype if dtype is None else dtype, **options)


def _like(maker: Any, input: Any, *args: Any, **options: Any) -> Any:
    return _new(maker, input, input.shape, *args, **options)


def _spaced(function: Any, *numbers: Any, **options: Any) -> Any:
    given = [np.asarray(value(x)).item() for x in numbers]
    if np.dtype(options.get("dtype")).kind != "f" and any([x % 1 for x in given]):
        raise bad_value("For a dtype of integers, each end and step", given, "a whole number")
    return made(function(*given), **options)


def arange(start: Any = 0, end: Any = None, step: Any = 1, **options: Any) -> Any:
    return _spaced(np.arange, *((0, start) if end is None else (start, end)), step, **options)


def _constant(fill: Any, *lengths: Any, size: Any = None, **options: Any) -> Any:
    return made(fill(sizes(lengths, size)), **options)


def _drawn(fill: Any, *lengths: Any, size: Any = None, generator: Any = None, **named: Any) -> Any:
    return made(fill(source_of(generator), sizes(lengths, size)), **named)


def _uniform(source: np.random.Generator, shape: Any) -> Any:
    """In float32 already, unless more is the default: to round a draw could make it 1."""
    return source.random(shape, np.promote_types(get_default_dtype(), np.float32))


def randint(low: Any = 0, high: Any = None, size: Any = None, **options: Any) -> Any:
    ends, size = ([low], high) if size is None else ([low, high], size)
    return _drawn(lambda source, n: source.integers(*map(value, ends), size=n), size, **options)


def normal(mean: Any = 0.0, std: Any = 1.0, size: Any = None, **options: Any) -> Any:
    if like := [x for x in (mean, std) if isinstance(x, Tensor)]:
        size, options["dtype"] = np.broadcast_shapes(*[x.shape for x in like]), like[0].dtype
    return _drawn(lambda source, n: source.normal(value(mean), value(std), n), size, **options)


def multinomial(input: Any, num_samples: int, replacement: Any = 0, generator: Any = None) -> Any:
    weights, least = np.asarray(value(input), float), 1 if replacement else num_samples
    usable = np.isfinite(weights) & (weights >= 0)
    if input.ndim not in (1, 2) or not usable.all() or ((weights > 0).sum(-1) < least).any():
        wanted = f"one or more rows of finite weights, none below 0, and {least} or more above it"
        raise bad_value("multinomial's input", input, wanted)
    rows = np.atleast_2d(weights / weights.sum(-1, keepdims=True))
    picks = [source_of(generator).choice(len(p), num_samples, replacement, p) for p in rows]
    return made(np.array(picks, np.int64).reshape(*weights.shape[:-1], num_samples))


def bernoulli(input: Any, *, generator: Any = None) -> Any:
    return made(source_of(generator).binomial(1, value(input), input.shape), dtype=input.dtype)


_FILLS: Table = {
    **dict.fromkeys(["zeros", "empty"], partial(_constant, np.zeros)),
    "ones": partial(_constant, np.ones),
    "rand": partial(_drawn, _uniform),
    "randn": partial(_drawn, np.random.Generator.standard_normal),
    "full": lambda size, fill_value, **options: made(np.full(size, value(fill_value)), **options),
}
FUNCTIONS: Table = {
    **_FILLS,
    **{f"{name}_like": partial(_like, maker) for name, maker in _FILLS.items()},
    **{f.__name__: f for f in (tensor, from_numpy, as_tensor, arange, randint, normal)},
    "manual_seed": manual_seed,
    "eye": lambda n, m=None, **options: made(np.eye(n, m), **options),
    "linspace": lambda start, end, steps, **named: _spaced(np.linspace, start, end, steps, **named),
    "randperm": lambda n, **named: _drawn(lambda source, n: source.permutation(*n), n, **named),
    "is_tensor": lambda obj: isinstance(obj, Tensor),
}
BOTH: Table = {"multinomial": multinomial, "bernoulli": bernoulli}
METHODS: Table = {
    **{name: partial(to, dtype=DTYPES[name]) for name in CASTS},
    **{f"new_{name}": partial(_new, FUNCTIONS[name]) for name in ("zeros", "ones", "tensor")},
    **dict.fromkeys(["to", "type_as"], to),
    "type": lambda input, dtype: to(input, dtype),
    "is_floating_point": lambda input: input.dtype.kind == "f",
    "uniform_": lambda input, a=0, b=1: input.copy_(source_of().uniform(a, b, input.shape)),
    "normal_": lambda input, mean=0, std=1: input.copy_(source_of().normal(mean, std, input.shape)),
}


class _Typed(type):
    """`torch.LongTensor` and its like, which also stand for their dtype in `t.type(...)`."""

    dtype: Any

    def __call__(cls, *data: Any) -> Any:
        return Tensor(*data, dtype=cls.dtype)

    def __instancecheck__(cls, x: Any) -> bool:
        return isinstance(x, Tensor) and x.dtype == cls.dtype


TYPES = {f"{k.title()}Tensor": _Typed(k.title(), (), {"dtype": DTYPES[k]}) for k in CASTS}
