"""What `minigrad.tensorflow` says when it refuses, in TensorFlow's own terms."""

from typing import Any

from minigrad.errors import ArgumentError, ConversionError, OutOfRangeError, UnsupportedError
from minigrad.errors.labels import label
from minigrad.errors.wording import table

ADVICE = table("advice")["tensorflow"]
METHODS = {"": "Write it as a function, such as tf.exp(t), or take t.numpy() first."}
KINDS = {"f": "floats", "fiu": "numbers", "b": "booleans", "iu": "integers", "iub": "no floats"}
DATA = {"": "Make NumPy arrays for from_tensor_slices. For .repeat(n), loop over n epochs."}
SLICES = {"": "Read its values and indices, or make it dense with tf.convert_to_tensor(g)."}


def wrong_dtype(thing: Any, wanted: Any) -> UnsupportedError:
    what = f"{label(thing)} is {thing.dtype}" if hasattr(thing, "_record") else f"got {thing}"
    return UnsupportedError(
        f"This call needs {wanted}, but {what}. TensorFlow never converts by itself.\n"
        "Write tf.cast(x, dtype), or make the tensor with that dtype: 3.0 is float32, 3 is int32."
    )


def call_failed(name: str, args: Any, kwargs: dict[str, Any], cause: Exception) -> Exception:
    """Python's or NumPy's own complaint, with the call that led to it."""
    kinds = {TypeError: UnsupportedError, IndexError: OutOfRangeError}
    given = [*map(_brief, args), *[f"{keyword}={_brief(x)}" for keyword, x in kwargs.items()]]
    return kinds.get(type(cause), ArgumentError)(
        f"{name.strip('<_>').replace('lambda', 'call')}({', '.join(given)}) failed: {cause}.\n"
        "Check each axis, index and shape against t.shape, and that each argument is in its place."
    )


def _brief(thing: Any) -> str:
    if isinstance(thing, list | tuple):
        return f"[{', '.join(map(_brief, thing[:4]))}{', ...' * (len(thing) > 4)}]"
    is_plain = thing is None or isinstance(thing, int | float | str)
    return label(thing) if hasattr(thing, "_record") else repr(thing) if is_plain else "..."


def layer_arguments(layer: str, settings: dict[str, Any], by_name: dict[str, Any]) -> TypeError:
    takes = ", ".join([*settings, "*", *by_name, "trainable, dtype, name, input_shape"])
    return UnsupportedError(f"In minigrad, write {layer} with these arguments only: ({takes}).")


def leaves_tape(tensor: Any) -> ConversionError:
    return ConversionError(
        f"NumPy or float() would take {label(tensor)} off the tape, and lose its gradient.\n"
        "Use tf's functions, such as tf.exp and tf.reduce_mean. For just the numbers: t.numpy()."
    )


def refused(case: str) -> UnsupportedError:
    return UnsupportedError(_REFUSALS[case])


_REFUSALS = table("advice")["tensorflow_refusals"]
