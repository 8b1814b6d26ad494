"""What `minigrad.torch` and `minigrad.tensorflow` share.

Each has a subclass of `Tensor` with its framework's meanings, and names it as `_dense`, so that
every op on one gives another. Those meanings must not reach minigrad's own code. So rules always
run on `mg.Tensor` (see `core/passes.py`), and any other code that is handed a tensor calls a
function, such as `shapes.transpose(t)`, wherever a method's name has another meaning elsewhere.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NoReturn

from minigrad.engine.tensor import Tensor
from minigrad.errors.lacking import absent, no_keyword, unknown_arguments
from minigrad.ops import elementwise as ops

ARITHMETIC = {"add": ops.ADD, "sub": ops.SUBTRACT, "mul": ops.MULTIPLY, "truediv": ops.DIVIDE}
ARITHMETIC |= {"floordiv": ops.FLOOR_DIVIDE, "mod": ops.REMAINDER, "pow": ops.POWER}
ARITHMETIC |= {"and": ops.AND, "or": ops.OR, "xor": ops.XOR}
COMPARISONS = {"lt": ops.LESS, "le": ops.LESS_EQUAL, "gt": ops.GREATER, "ge": ops.GREATER_EQUAL}
COMPARISONS |= {"eq": ops.EQUAL, "ne": ops.NOT_EQUAL}


def refusing(owner: str, advice: Mapping[str, str]) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`. A key of `advice` lists names, and "" stands for all others."""

    def refuse(name: str) -> NoReturn:
        raise absent(owner, name, advice)

    return refuse


def relabel(result: Any, kind: type[Tensor], given: Any = ()) -> Any:
    """Make a fresh `mg.Tensor`, or each in a tuple, a `kind`. Those `given` are left as they are.

    It stays the same object, so whatever follows it, such as a view's link, is not disturbed.
    """
    if type(result) is Tensor._dense:
        if any([result is x for x in given]):
            result = result.copy()
        result.__class__ = kind
    elif isinstance(result, tuple | list):
        for part in result:
            relabel(part, kind, given)
    return result


def wrapped(
    name: str, function: Callable[..., Any], kind: Any = None, keywords: Any = None
) -> Callable[..., Any]:
    """`function` under a framework's name: it says what it takes, and gives tensors of any `kind`.

    `keywords` maps any other spellings of its keywords to its own.
    """

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs and keywords:
            kwargs = {keywords.get(keyword, keyword): x for keyword, x in kwargs.items()}
        try:
            result = function(*args, **kwargs)
        except TypeError as error:
            check_arguments(name, function, args, kwargs)
            for keyword in kwargs if type(error) is TypeError else ():
                if f"argument '{keyword}'" in str(error):  # from a function further in
                    raise no_keyword(name, keyword) from None
            raise
        return result if type(result) is kind or not kind else relabel(result, kind, args)

    call.__name__ = call.__qualname__ = name.rpartition(".")[2]
    return call


def check_arguments(name: str, function: Any, args: Any, kwargs: Any) -> None:
    """Refuse a call that does not fit the function's parameters, and list those."""
    signature = inspect.signature(function)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as problem:
        raise unknown_arguments(name, signature, problem) from None
