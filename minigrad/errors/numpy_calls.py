"""What to say when a NumPy call on tensors cannot be differentiated, or makes no sense."""

from typing import Any

from minigrad.errors import ArgumentError, ShapeError
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)


def misfit(function: str, need: str, *arrays: Any) -> ShapeError:
    shapes = " and ".join(str(array.shape) for array in arrays)
    return ShapeError(f"{function} needs {need}, but was given shape {shapes}.")


def bad_subscripts(subscripts: str, shapes: Any, problem: str) -> ShapeError:
    given = " and ".join(map(str, shapes))
    return ShapeError(f"einsum({subscripts!r}) does not fit shape {given}: {problem}.")


def _not_unique(function: str, why: str, instead: str) -> ArgumentError:
    return ArgumentError(
        f"The gradient goes through vectors from np.linalg.{function} that have no derivative: "
        f"{why}, so other vectors would have done as well.\n{instead}"
    )


def repeated_values(function: str) -> ArgumentError:
    instead = "Use only the values and the other vectors, or add a little noise to the matrix."
    why = "they belong to a repeated value, or to a singular value of zero"
    return _not_unique(function, why, instead)


def spare_vectors(function: str, setting: str) -> ArgumentError:
    return _not_unique(
        function, "they only fill out a square matrix", f"Leave them out, with {setting}."
    )
