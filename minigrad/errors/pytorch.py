"""What `minigrad.torch` says where it has no answer, or where PyTorch raises an error too."""

from typing import Any

from minigrad.errors import MinigradError
from minigrad.errors.wording import messages, table

__getattr__ = messages(__name__)

ADVICE = table("advice")["pytorch"]
TOO_LARGE = "it holds over 4 GB"


class TorchError(MinigradError, RuntimeError):
    """Something that PyTorch refuses too, with the same built-in kind of error."""


def mixed_dtypes(name: str, first: Any, second: Any) -> TorchError:
    return TorchError(
        f"{name} needs one dtype, but got {first} and {second}.\n"
        "NumPy's numbers are float64 and PyTorch's are float32. Write x.float() for the data."
    )


def needs_floats(what: str, dtype: Any) -> TorchError:
    return TorchError(f"{what} needs floats, but this tensor is {dtype}.\nWrite t.float() first.")


def needs_axes(name: str, wanted: str, *tensors: Any) -> TorchError:
    shapes = " and ".join(str(tuple(x.shape)) for x in tensors)
    return TorchError(f"{name} needs {wanted}, but got shape {shapes}.")


def numpy_of_recorded() -> TorchError:
    return TorchError(
        "numpy() was called on a tensor that requires a gradient, which an array cannot carry.\n"
        "Write t.detach().numpy()."
    )


def number_of_recorded() -> UserWarning:
    return UserWarning(
        "A tensor that is being recorded became a plain number, which no gradient flows through.\n"
        "To keep the gradient, write torch.exp(t) or torch.stack(ts). To drop it, write t.item()."
    )


def gradient_count(name: str, given: int, wanted: int) -> TorchError:
    return TorchError(
        f"{name}.backward returned {given} gradients, but forward has {wanted} arguments.\n"
        "Return one for each, with None for those that need none."
    )


def cannot_load(why: object) -> TorchError:
    return TorchError(
        f"This file cannot be loaded: {why}.\ntorch.load runs no code, so it reads only what "
        "torch.save(model.state_dict(), path) and its like wrote."
    )
