"""What to say when a value is made, converted, indexed or written in a way that cannot work."""

from collections.abc import Sequence
from typing import Any

from minigrad import errors
from minigrad.errors import frames
from minigrad.errors.labels import label
from minigrad.errors.lacking import no_keyword as no_keyword
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)


def leaves_engine(how: str, tensor: Any) -> errors.ConversionError:
    if name := frames.called_among("scipy.special", "logsumexp", "softmax", "log_softmax"):
        return errors.ConversionError(
            f"scipy.special.{name} would lose the gradient of {label(tensor)}.\n"
            f"Write mg.{name}(t, axis=...), with axis=None if you gave none."
        )
    return errors.ConversionError(
        f"{how} would turn {label(tensor)} into plain numbers while it is being recorded, and "
        "its gradient would be lost.\n"
        "To keep the gradient, stay in NumPy's functions: np.exp(t) for math.exp(t), "
        "np.stack([t, u]) for a list, as in np.array([t, u]) or np.mean([t, u]), array @ t for "
        "array.dot(t), and out = np.zeros_like(t) or mg.zeros(n) before out[i] = t.\n"
        'To take just the numbers, use t.item() or t.numpy(), as in "%.3f" % t.item().'
    )


def not_real(dtype: Any) -> errors.UnsupportedError:
    if dtype.kind == "c":
        return errors.UnsupportedError(
            "minigrad does not support complex numbers. Keep the real and imaginary parts in "
            "two tensors."
        )
    return errors.UnsupportedError(
        f"A tensor holds real numbers, but this data has dtype {dtype}. Look for None or text in "
        "it; a gradient is None until a backward pass reaches it."
    )


TORCH_GATHER = (
    "gather(params, indices, axis) takes whole slices. For torch.gather(input, dim, index), "
    "write np.take_along_axis(input, index, axis=dim)."
)


def forward_failed(op: str, inputs: Sequence[Any], cause: Exception) -> Exception:
    """NumPy's own complaint, with the op and the shapes that it was given."""
    if type(cause) not in (ValueError, IndexError):
        raise cause  # it says more than we could
    shapes = " and ".join(str(value.shape) for value in inputs if hasattr(value, "shape"))
    kind = errors.OutOfRangeError if isinstance(cause, IndexError) else errors.ShapeError
    return kind(f"'{op}' failed on shape {shapes}: {cause}")


def out_of_range(what: str, ids: Any, size: int, lowest: int) -> errors.OutOfRangeError:
    bad = ids[(ids < lowest) | (ids >= size)].flat[0]
    return errors.OutOfRangeError(
        f"The {what} {bad} is out of range: there are {size} to choose from, numbered 0 to "
        f"{size - 1}.\nCheck that the count starts at 0, and that the table or layer is big enough."
    )
