"""Why a compiled function records again or runs eagerly, and when it refuses."""

from itertools import zip_longest
from typing import Any

from minigrad.errors import RecordingError, UnsupportedError, frames

READS = "takes the numbers out of a tensor, as .item() and np.argsort(t) do"
DRAWS = "draws random numbers with something other than dropout, mg.randn or mg.rand"
MASKS = "indexes with a mask, which gives a shape that depends on the values"
WRITES = "writes to a tensor in a way that is not an op"
PASSES = "computes or uses gradients. Compile only the loss, and do that outside"
UNSEEN = "uses a tensor that is not an argument, nor in a variable that the function names"
SPECIAL = "uses a sparse tensor, a gradient, or an op that keeps a state of its own"
HOOKS = "the function puts a hook or retain_grad() on one of its results"
RANDOM = "the function draws NumPy's or Python's random numbers. Pass them in, or use mg.randn"
RETURNS = "the function returns something other than tensors, or too many that have gradients"
TOO_MUCH = "the function can reach too much data to check at each call. Pass in what it needs"
FIRST = "this was its first call"
VARIES = "the function does not take the same steps each time"
BRANCH = "a branch on a tensor's value went another way"


def here(what: str) -> str:
    return f"{frames.describe(frames.place())} {what}"


def changes(path: str) -> str:
    return f"the function changes {path}"


def failed(error: Exception) -> str:
    return f"writing it as code failed with {type(error).__name__}: {error}"


def difference(old: Any, new: Any) -> str:
    """The first difference between two lists of (name, description)."""
    for (name, was), (other, now) in zip_longest(old, new, fillvalue=("", "")):
        if name != other:
            return f"{other or name} was added or removed"
        if was != now:
            shown = isinstance(was, str) and isinstance(now, str)
            return f"{name} changed" + (f" from {was:.80} to {now:.80}" if shown else "")
    return BRANCH


def tensor_fact(shape: Any, dtype: Any, kind: type, flagged: bool, recorded: Any) -> str:
    manner = " with a gradient" if recorded else " that is not being recorded" if flagged else ""
    return f"a {dtype} {kind.__name__} of shape {shape}{manner}"


def often(cause: str) -> str:
    return f"it has had to record too often. This time {cause}"


def outcome(cause: str, eager: bool) -> str:
    return f"It {'runs eagerly' if eager else 'recorded'}, because {cause}."


def not_repeatable(name: str, step: str, place: Any) -> RecordingError:
    where = f"{step} at {frames.describe(place)}" if place else "its result"
    return RecordingError(
        f"Compiled {name} did something else this time, though nothing that it can see had "
        f"changed. The first difference is in {where}.\n"
        "Random numbers, a clock or an iterator inside it would be frozen at their first values.\n"
        "Get them outside, and pass them in as tensors. From now on it runs eagerly."
    )


def no_source(name: str, why: str) -> RecordingError:
    advice = why or "Call it first, or give example arguments: mg.compile(function, x, y)."
    return RecordingError(f"Compiled {name} has no source to show.\n{advice}")


def not_standalone(names: list[str]) -> UnsupportedError:
    return UnsupportedError(
        f"The source calls {', '.join(names)}, which cannot be written out, so a saved file would "
        "not run.\nBuild it from built-in ops, or print .source to read the rest."
    )
