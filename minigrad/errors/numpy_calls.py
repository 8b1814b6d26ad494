"""What to say when a NumPy call on tensors cannot be differentiated, or makes no sense."""

from typing import Any

from minigrad.errors import ArgumentError, ShapeError, UnsupportedError


def no_rule_for_argument(function: str, parameter: str) -> UnsupportedError:
    return UnsupportedError(
        f"minigrad has no gradient rule for the `{parameter}` of {function}, and it is being "
        f"recorded.\nIf no gradient is needed there, pass {parameter}.numpy()."
    )


def no_rule_for_setting(function: str, parameter: str, given: object) -> UnsupportedError:
    return UnsupportedError(
        f"minigrad has no gradient rule for {function}(..., {parameter}={given!r}).\n"
        f"Choose another `{parameter}`, or pass t.numpy() if no gradient is needed."
    )


def misfit(function: str, need: str, *arrays: Any) -> ShapeError:
    shapes = " and ".join(str(array.shape) for array in arrays)
    return ShapeError(f"{function} needs {need}, but was given shape {shapes}.")


def bad_subscripts(subscripts: str, shapes: Any, problem: str) -> ShapeError:
    given = " and ".join(map(str, shapes))
    return ShapeError(f"einsum({subscripts!r}) does not fit shape {given}: {problem}.")


zero_weights = ArgumentError.saying(
    "The weights of average add up to zero, so there is nothing to divide by."
)


def rank_deficient(function: str, matrix: Any) -> ArgumentError:
    return ArgumentError(
        f"np.linalg.{function} has no derivative at this matrix of shape {matrix.shape}: it is "
        "singular (its rank is not full), so the smallest change to it can make the result jump.\n"
        "Drop the rows or columns that depend on others, or add a small multiple of the identity."
    )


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
