"""Why a compiled function records again or runs eagerly, and when it refuses."""

from itertools import zip_longest
from typing import Any

from minigrad.errors import RecordingError, frames
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)

READS = "takes the numbers out of a tensor, as .item() and np.argsort(t) do"
DRAWS = "uses minigrad's random numbers for something other than dropout, mg.randn or mg.rand"
MASKS = "indexes with a mask, which gives a shape that depends on the values"
WRITES = "writes to an argument or a weight, or to part of a tensor that is not being recorded"
PASSES = "computes or uses gradients. Compile only the loss, and do that outside"
UNSEEN = "uses a tensor that is not an argument, nor in a variable that the function names"
SPECIAL = "uses a sparse tensor, a gradient, or an op that keeps a state of its own"
HOOKS = "puts a hook or retain_grad() on one of its results"
RETURNS = "returns something other than tensors, or too many that have gradients"
RANDOM = "the function draws NumPy's or Python's random numbers. Pass them in, or use mg.randn"
TOO_MUCH = "the function can reach too much data to check at each call. Pass in what it needs"
VARIES = "the function does not take the same steps each time"


def where(what: str, inside: object) -> str:
    return f"{frames.describe(frames.place()) if inside else 'the function'} {what}"


def difference(old: Any, new: Any) -> str:
    """The first difference between two lists of (name, description)."""
    for (name, was), (other, now) in zip_longest(old, new if old else [], fillvalue=("", "")):
        if name != other:
            return f"{other or name} was added or removed"
        if was != now and now != "":  # which stands for a list that is no longer watched
            shown = isinstance(was, str) and isinstance(now, str)
            return f"{name} changed" + (f" from {was:.80} to {now:.80}" if shown else "")
    return "a branch on a tensor's value went another way" if old else "this was its first call"


def tensor_fact(shape: Any, dtype: Any, kind: type, flagged: bool, recorded: Any) -> str:
    manner = " with a gradient" if recorded else " that is not being recorded" if flagged else ""
    return f"a {dtype} {kind.__name__} of shape {shape}{manner}"


def outcome(reason: str, cause: str = "") -> str:
    return f"It runs eagerly, because {reason}." if reason else f"It recorded, because {cause}."


def _called(function: Any) -> str:
    return f"Compiled {getattr(function, '__name__', type(function).__name__)}"


def not_repeatable(function: Any, step: str = "", place: Any = None) -> RecordingError:
    return RecordingError(
        f"{_called(function)} did something else this time, though nothing that it can see had "
        f"changed: see {f'{step} at {frames.describe(place)}' if place else 'its result'}.\n"
        "Random numbers, a clock or an iterator inside it would be frozen at their first values.\n"
        "Get them outside, and pass them in as tensors. From now on it runs eagerly."
    )


def no_source(function: Any, why: str) -> RecordingError:
    advice = why or "Call it first, or give example arguments: mg.compile(function, x, y)."
    return RecordingError(f"{_called(function)} has no source to show.\n{advice}")
