"""Real NumPy calls on tensors. NumPy hands each one to us, and we look up the op for it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from minigrad.engine import nested
from minigrad.engine.values import read_only
from minigrad.errors import UnsupportedError
from minigrad.errors import values as mistakes
from minigrad.guards import exits
from minigrad.ops.dispatch import FUNCTIONS, NO_GRADIENT
from minigrad.ops.elementwise import CLIP
from minigrad.ops.op import Op, Recordable, recorder, value
from minigrad.ops.scipy_special import SPECIAL, is_from_scipy
from minigrad.ops.ufunc_methods import METHODS


def array_ufunc(self: Any, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    """`np.tanh(t)`, `array * t`, `np.add.reduce(t)` and their like."""
    ours = FUNCTIONS.get(ufunc)
    if method == "__call__" and not kwargs and type(ours) is Op:
        return self._apply(ours, *inputs)
    if "out" in kwargs and ufunc.nout == 1:
        (out,) = kwargs.pop("out")
        if method != "__call__" or "where" not in kwargs:
            return _write(getattr(ufunc, method)(*inputs, **kwargs), out, ufunc.__name__)
        where = kwargs.pop("where")
        with np.errstate(all="ignore"):  # what `where=` leaves out is often a division by zero
            return _write(np.where(where, ufunc(*inputs, **kwargs), out), out, ufunc.__name__)
    if method == "at":
        return _call(FUNCTIONS.get((ufunc, method)), ufunc.at, inputs, kwargs)
    if method != "__call__":
        ours = partial(METHODS[method], ufunc) if ours and ufunc.nout == 1 else None
        return _call(ours, getattr(ufunc, method), inputs, kwargs)
    if ours is None and ufunc.__name__ == "clip":  # which `array.clip(t, u)` calls
        ours = CLIP
    if ours is None and is_from_scipy(ufunc):
        ours = SPECIAL.get(ufunc.__name__)
    if ours is not None and kwargs:
        ours = _with_keywords(ours, ufunc)
    return _call(ours, ufunc, inputs, kwargs)


def array_function(self: Any, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
    """`np.sum(t)`, `np.concatenate([t, u])` and their like."""
    ours = FUNCTIONS.get(function)
    if function is np.may_share_memory and type(args[0]) is np.ndarray and not args[0].flags["W"]:
        return True  # `np.random.permutation(t)` asks this of `np.asarray(t)`, and then copies it
    if "out" in kwargs and ours is not None:
        kwargs = dict(kwargs)
        if (out := kwargs.pop("out")) is not None:
            return _write(function(*args, **kwargs), out, function.__name__)
    return _call(ours, function, args, kwargs)


def _call(ours: Callable[..., Any] | None, numpy: Any, args: Any, kwargs: Any) -> Any:
    """Our version if there is one. Failing that, NumPy's, unless a gradient would be lost."""
    refusal = None
    if ours is not None:
        try:
            return ours(*args, **kwargs)
        except UnsupportedError as error:
            refusal = error
    (args, kwargs), tensors = bare(numpy, args, kwargs)
    function = numpy.__self__ if isinstance(getattr(numpy, "__self__", 0), np.ufunc) else numpy
    loses = function not in NO_GRADIENT and any(map(exits.is_live, tensors))
    corrupts = numpy.__name__ == "at" and not args[0].flags.writeable  # `at` ignores that flag
    # With no tensors, they are in a container that we do not open, and NumPy would call us again.
    if loses or corrupts or not tensors:
        raise refusal or mistakes.no_rule(_name(numpy))
    return numpy(*args, **kwargs)


def bare(function: Any, *arguments: Any) -> tuple[Any, list[Any]]:
    """The arguments with read-only arrays, which NumPy cannot write to unseen, and the tensors."""
    tensors = [x for x in nested.leaves(arguments) if isinstance(x, Recordable)]
    if recorder.get() and function not in (np.shape, np.ndim, np.size, np.result_type):
        recorder.get().read(*tensors)
    return nested.mapped(_as_array, arguments), tensors


def _as_array(x: Any) -> Any:
    return read_only(np.asarray(x._value)) if isinstance(x, Recordable) else x


def _name(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{_name(owner)}.{function.__name__}"
    if isinstance(function, np.ufunc) and is_from_scipy(function):
        return f"scipy.special.{function.__name__}"
    module = getattr(function, "__module__", None) or "numpy"
    return f"{module.replace('numpy', 'np', 1)}.{function.__name__}"


def _with_keywords(ours: Callable[..., Any], ufunc: np.ufunc) -> Callable[..., Any]:
    def call(*inputs: Any, dtype: Any = None, **others: Any) -> Any:
        if others and ufunc is not np.vecdot:  # which checks its own
            raise mistakes.no_keyword(_name(ufunc), next(iter(others)))
        cast = FUNCTIONS[np.astype]
        return ours(*(inputs if dtype is None else [cast(x, dtype) for x in inputs]), **others)

    return call


def _write(result: Any, out: Any, name: str) -> Any:
    """`out=`, which is also how NumPy spells `array += t`."""
    if hasattr(out, "_apply"):
        if not np.can_cast(result.dtype, out.dtype, "same_kind"):
            raise mistakes.write_dtype(out, result.dtype)
        out[...] = result
    elif isinstance(result, Recordable) and exits.is_live(result):  # type: ignore[arg-type]
        raise mistakes.into_array(name)
    else:
        np.copyto(out, value(result))
    return out
