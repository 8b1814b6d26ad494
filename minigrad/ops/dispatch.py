"""Which of our functions stands in for which of NumPy's, and the keywords that they accept."""

import operator
import sys
from collections.abc import Callable
from functools import wraps
from inspect import CO_VARKEYWORDS, isfunction
from typing import Any, ParamSpec, TypeVar

import numpy as np

from minigrad.errors import ConversionError
from minigrad.errors import values as mistakes
from minigrad.errors.numpy_calls import no_rule_for_argument
from minigrad.ops.op import Array, Op, Reads, Recordable, Rule, per_element, value

P = ParamSpec("P")
R = TypeVar("R")

FUNCTIONS: dict[Any, Callable[..., Any]] = {}
"""Keyed by a NumPy function, a ufunc, or a ufunc's method such as `(np.add, "reduce")`."""

NO_GRADIENT: set[Any] = set()
"""NumPy functions whose results have no gradient. They run on the bare values."""

NUMBERS = frozenset({float, int, bool, np.float32, np.float64})
"""The types of operand that cannot change, and need no conversion."""

_OTHER_SPELLINGS = {"dim": "axis", "keepdim": "keepdims", "perm": "axes"}


def implements(
    *numpy_functions: Any, torch_differs: str | None = None, name: str = "", doc: str = ""
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make the decorated function, which has NumPy's parameters, answer for those functions.

    It then accepts PyTorch's `dim=` and `keepdim=`, unless `torch_differs` says what to write
    instead, and refuses by name any keyword that it lacks. A parameter called `out` only holds
    its place in NumPy's order, and is refused as well. A function that was made by another
    is given its `name` and `doc` here.
    """

    def register(function: Callable[P, R]) -> Callable[P, R]:
        if name:
            function.__name__, function.__qualname__, function.__doc__ = name, name, doc
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        accepted = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]) - {"out"}
        takes_any = code.co_flags & CO_VARKEYWORDS
        out_at = positional.index("out") if "out" in positional else sys.maxsize

        @wraps(function)
        def checked(*args: Any, **kwargs: Any) -> R:
            if kwargs or len(args) > out_at:
                if not (takes_any or accepted.issuperset(kwargs)):
                    kwargs = _respell(function.__name__, kwargs, accepted, torch_differs)
                if len(args) > out_at and args[out_at] is not None:
                    raise mistakes.no_keyword(function.__name__, "out")
            return function(*args, **kwargs)

        FUNCTIONS.update(dict.fromkeys(numpy_functions, checked))
        return checked

    return register


def implement_all(names: dict[str, Any]) -> None:
    """Apply `implements` to each function of a module that has a name from `np` or `np.linalg`."""
    for name, ours in names.items():
        if isfunction(ours) and ours.__globals__ is names:
            namesakes = [vars(np).get(name), vars(np.linalg).get(name)]
            overridable = [f for f in namesakes if isinstance(f, (np.ufunc, type(np.sum)))]
            if free := [f for f in overridable if f not in FUNCTIONS]:
                names[name] = implements(*free)(ours)


def _respell(
    name: str, kwargs: dict[str, Any], accepted: set[str], torch_differs: str | None
) -> dict[str, Any]:
    spelled = {}
    for keyword, given in kwargs.items():
        ours = keyword if keyword in accepted else _OTHER_SPELLINGS.get(keyword)
        if keyword in ("dim", "keepdim") and torch_differs:
            raise mistakes.differs_in_torch(f"{name}({keyword}=...)", torch_differs)
        if ours != keyword and ours in kwargs:
            raise mistakes.both_spellings(name, keyword, ours)
        if ours in accepted:
            spelled[ours] = given
        elif keyword != "out" or given is not None:
            raise mistakes.no_keyword(name, keyword)
    return spelled


# On a single number, Python's own operators are much the faster.
_OPERATORS: dict[np.ufunc, Any] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.negative: operator.neg,
}


def ufunc(function: np.ufunc, *rules: Rule, reads: Reads = "all") -> Op:
    """The op for one of NumPy's elementwise functions."""
    op = per_element(function.__name__, _OPERATORS.get(function, function), *rules, reads=reads)
    op.operands = function.nin
    FUNCTIONS[function] = op
    return op


def asarray(data: Any) -> Array:
    """Something with a shape. A list that holds tensors is stacked, so their gradients are kept."""
    if isinstance(data, Recordable):
        return data
    if isinstance(data, list | tuple) and _holds_tensor(data):
        return FUNCTIONS[np.stack](data)
    if type(data) is not np.ndarray and hasattr(data, "_mask") and np.ma.is_masked(data):
        raise mistakes.masked_array()
    return np.asarray(data)


def real_array(data: Any) -> Array:
    """`asarray`, refusing anything but real numbers."""
    if isinstance(data, Recordable):
        return data
    array = data if type(data) is np.ndarray else asarray(data)
    if array.dtype.kind not in "fiub":
        raise mistakes.not_real(array.dtype)
    return array


def array_or_number(data: Any) -> Array:
    """`asarray`, except that a Python number stays one, and so does not widen float32."""
    return data if type(data) in (int, float, bool) else asarray(data)


def floats(data: Any) -> Array:
    """`asarray`, with integers and booleans made float64."""
    array = asarray(data)
    return array if array.dtype.kind == "f" else array.astype(np.float64)


def bare(data: Any, dtype: Any = None) -> Any:
    """A mask, places or counts as a NumPy array. Such things have no gradient to lose."""
    return np.asarray(value(asarray(data)), dtype)


def setting(data: Any, function: str, parameter: str) -> Any:
    """An argument that does affect the result smoothly, but has no rule. Refused if recorded."""
    data = array_or_number(data)
    try:
        return np.asarray(data) if isinstance(data, Recordable) else data
    except ConversionError:
        raise no_rule_for_argument(function, parameter) from None


def _holds_tensor(items: list[Any] | tuple[Any, ...]) -> bool:
    kinds = set(map(type, items))
    if any(issubclass(kind, Recordable) for kind in kinds):
        return True
    return bool(kinds & {list, tuple}) and any(
        _holds_tensor(item) for item in items if isinstance(item, list | tuple)
    )
