"""How a message refers to a tensor: by the user's own name for it, wherever there is one."""

from collections.abc import Callable
from typing import Any

from minigrad.errors import frames


def given_name(tensor: Any) -> Any:
    """Its `name=`, if the user gave one. TensorFlow's `name` is never empty, so this is not it."""
    return vars(tensor).get("name")


def label(tensor: Any) -> str:
    """Such as `'loss' (a scalar)`, `'w' (shape (2, 3))` or `a tensor of shape (2, 3)`."""
    name = given_name(tensor) or name_in_code(lambda thing: thing is tensor)
    if not tensor.shape:
        return f"'{name}' (a scalar)" if name else "a scalar"
    return f"'{name}' (shape {tensor.shape})" if name else f"a tensor of shape {tensor.shape}"


def name_in_code(is_it: Callable[[Any], bool]) -> str | None:
    """The variable that holds it, or its name in a model that a variable holds."""
    variables = [
        (name, thing)
        for name, thing in frames.users_variables()
        if isinstance(name, str) and name.isidentifier() and not name.startswith("_")
    ]
    for name, thing in variables:
        if is_it(thing):
            return name
    for name, thing in variables:
        if any([kind.__module__ == "minigrad.nn.members" for kind in type(thing).__mro__]):
            for path, part in thing._everything():
                if is_it(part):
                    return f"{name}.{path}"
    return None
