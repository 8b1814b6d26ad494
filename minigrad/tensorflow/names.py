"""From a function or a class in NumPy's terms to one with TensorFlow's rules and names.

minigrad's own code needs the names that a class inherits, with their NumPy meanings. It has them
while `inside` is set, as it is during every function of this package.
"""

import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial, wraps
from importlib import import_module
from typing import Annotated, Any, NoReturn

import numpy as np

import minigrad as mg
from minigrad.core.tensor import make
from minigrad.engine import nested, values
from minigrad.errors import tensorflow as mistakes
from minigrad.errors.lacking import absent
from minigrad.namespaces import check_arguments, refusing, relabel
from minigrad.ops.op import derived
from minigrad.tensorflow.tensor import Tensor

inside = ContextVar("minigrad.tensorflow.inside", default=False)

# A published function's operands, each with the kinds of NumPy dtype that it may have. See `op`.
Operand = Annotated[Any, "fiub"]
Floats = Annotated[Any, "f"]
Integers = Annotated[Any, "iu"]


def convert(x: Any, dtype: Any = None) -> Any:
    """A dense tensor. Python's numbers are float32 or int32, and a tensor's dtype must fit."""
    if isinstance(x, mg.Tensor):
        if dtype is not None and x.dtype != dtype:
            raise mistakes.wrong_dtype(x, np.dtype(dtype))
        if x.is_sparse and getattr(x, "_shapeless", False):
            raise mistakes.refused("no shape")
        return x.to_dense() if x.is_sparse else x
    leaves = nested.leaves(x)
    if any([isinstance(leaf, mg.Tensor) for leaf in leaves]):
        return mg.stack(alike(x, dtype))
    python = {*map(type, leaves)} <= {float, int, bool, range}
    return make(Tensor, derived(_array, x, dtype, python))


def _array(data: Any, dtype: Any, python: bool) -> Any:
    array = values.owned(data)
    if dtype is None and python and array.dtype.kind != "b":
        whole = np.int32 if abs(array).max(initial=0) < 2**31 else np.int64
        dtype = np.float32 if array.dtype.kind == "f" else whole
    new = array if dtype is None else array.astype(dtype, copy=False)
    if new.dtype.kind != "f" and np.any((new != array) | (python and array.dtype.kind == "f")):
        raise mistakes.wrong_dtype(array, new.dtype)  # nothing may be cut off
    return new


def alike(things: Any, dtype: Any = None) -> list[Any]:
    """Tensors of one dtype: that of the first tensor among them, or else of the first."""
    if dtype is None and len(things) > 1:
        dtype = convert(next((x for x in things if isinstance(x, mg.Tensor)), things[0])).dtype
    return [convert(x, dtype) for x in things]


def op(function: Callable[..., Any], operands: int = 1, kinds: str = "fiub") -> Any:
    """A TensorFlow function, from one that is written in NumPy's terms.

    Its first few arguments, the `operands`, are made tensors of one dtype, which must be of one of
    NumPy's `kinds`. As everywhere in TensorFlow, it accepts a `name=`.
    """
    parameters = function.__code__.co_varnames

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        args += tuple([kwargs.pop(k) for k in parameters[len(args) : operands] if k in kwargs])
        if "name" not in parameters:
            kwargs.pop("name", None)
        if "dtype" in parameters:  # Python's `float` means float32 here, and float64 to NumPy
            args = tuple([np.float32 if x is float else x for x in args])
            kwargs = {k: np.float32 if x is float else x for k, x in kwargs.items()}
        outer = inside.get()
        try:
            inside.set(True)
            tensors = alike(args[:operands])
            if tensors and tensors[0].dtype.kind not in kinds:
                raise mistakes.wrong_dtype(tensors[0], mistakes.KINDS[kinds])
            result = function(*tensors, *args[operands:], **kwargs)
            if operands and isinstance(result, mg.Variable):
                result = result.copy()  # a result keeps the value that it read
            return result if type(result) is Tensor else relabel(result, Tensor, args)
        except (TypeError, ValueError, IndexError, ZeroDivisionError, OverflowError) as cause:
            check_arguments(call.__name__, function, args, kwargs)
            if not type(cause).__module__.startswith(("builtins", "numpy")):
                raise
            raise mistakes.call_failed(call.__name__, args, kwargs, cause) from cause
        finally:
            inside.set(outer)

    return call


method: Callable[..., Any] = partial(op, operands=0)
"""For a function that converts its own arguments."""

floats = op(lambda x: x, kinds="f")


def _as_op(thing: Any) -> Any:
    """A plain function as an `op`, whose operands its annotations mark. Anything else as it is."""
    if not inspect.isfunction(thing) or hasattr(thing, "__wrapped__"):
        return thing
    kinds = [k for x in thing.__annotations__.values() for k in getattr(x, "__metadata__", ())]
    return op(thing, len(kinds), *kinds[:1])


def publish(names: dict[str, Any], *borrowed: tuple[Any, str]) -> list[str]:
    """Finish a module: make its functions ops, add the names that it borrows, and refuse others.

    A name that is borrowed from None is one of the module's constants or submodules.
    """
    module = names["__name__"]
    own = [k for k, x in names.items() if k[0] != "_" and getattr(x, "__module__", 0) == module]
    for name in own:
        names[name] = _as_op(names[name])
        if "<" in names[name].__qualname__:  # a lambda, or one that a helper made
            names[name].__name__ = names[name].__qualname__ = name
    for source, name in [(source, name) for source, some in borrowed for name in some.split()]:
        own.append(name)
        if name not in names:
            names[name] = getattr(source, name) if source else import_module(f"{module}.{name}")
    names.update(__getattr__=refusing(module, mistakes.ADVICE), __dir__=lambda: own)
    return own


class Twofold:
    """An attribute of `owner`: the inherited one `inside`, and otherwise `theirs`, if any."""

    def __init__(self, owner: Any, name: str, theirs: Any) -> None:
        self.owner, self.name, self.theirs = owner, name, theirs

    def __get__(self, thing: Any, kind: Any = None) -> Any:
        if thing is None or inside.get():
            return self if thing is None else getattr(super(self.owner, thing), self.name)
        return self.theirs.__get__(thing) if self.theirs else thing.__getattr__(self.name)

    def __call__(self, thing: Any, *args: Any, **kwargs: Any) -> Any:
        """NumPy takes its hooks from the class."""
        return self.__get__(thing)(*args, **kwargs)


def redefine(kind: Any, kept: str = "", advice: Mapping[str, str] = {}, **theirs: Any) -> None:
    """Finish a class: its methods become ops, it gains `theirs`, and other names are refused.

    Those that are `kept` stay as they are.
    """

    def refuse(thing: Any, name: str) -> NoReturn:
        raise absent(type(thing).__name__, name, {**mistakes.ADVICE, **advice})

    public = {name for name in dir(kind) if name[0] != "_"} - {*kept.split()}
    for name in vars(kind).keys() & {*public, "__init__"}:
        setattr(kind, name, _as_op(vars(kind)[name]))
    for name, meaning in (dict.fromkeys(public - vars(kind).keys()) | theirs).items():
        setattr(kind, name, Twofold(kind, name, meaning))
    kind.__getattr__ = refuse
