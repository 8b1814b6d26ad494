"""What to say of a program that runs without an error, and trains wrongly."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from minigrad import errors
from minigrad.errors import frames
from minigrad.errors.labels import label
from minigrad.errors.wording import messages

__getattr__ = messages(__name__)

_CAUSES = {
    "early": "'{what}'{at} ran before the tape's block, so to the tape its result is a constant.\n"
    "Move it inside the block.",
    "cast": "the cast to {what}{at} carries no gradient.\n"
    "Stay in floats. To round and still train, write x + (x.round() - x).detach().",
    "numpy": ".numpy(){at} carries no gradient.\nDrop it: NumPy's functions work on tensors.",
    "variable": "only a GradientTape records a Variable.\nFor backward(), make it an nn.Parameter.",
}


class Cut(NamedTuple):
    """What keeps a gradient from a weight. It prints as the cause and its cure."""

    kind: str
    what: str
    time: int
    place: frames.Place | None

    def __str__(self) -> str:
        at = f" at {frames.describe(self.place)}" if self.place else ""
        return _CAUSES[self.kind].format(what=self.what, at=at)


def _some(weights: Sequence[Any]) -> str:
    return label(weights[0]) + f" and {len(weights) - 1} more" * (len(weights) > 1)


def no_gradient(weights: Sequence[Any], cut: Cut) -> Warning:
    return errors.NoGradientWarning(f"No gradient reaches {_some(weights)}, because {cut}")


def untrained(weights: Sequence[Any]) -> Warning:
    made = f", made at {frames.describe(place)}" if (place := weights[0]._taken_at) else ""
    return errors.UntrainedWarning(
        f"The loss uses {_some(weights)}{made}, which no optimizer updates.\n"
        "Make the optimizer, and any list of variables, once the model is complete, and from all "
        "its weights. To keep one fixed, write .requires_grad_(False)."
    )


def made_in_every_step(weights: Sequence[Any]) -> Warning:
    return errors.UntrainedWarning(
        f"The layer whose weights are made at {frames.describe(weights[0]._taken_at)} is made anew "
        "in every step, so it never learns.\nMake that layer once, in your model's __init__, and "
        "only call it in forward."
    )


WRONG_FOR = {
    "cross_entropy": ("softmax", "sigmoid"),
    "binary_cross_entropy_with_logits": ("softmax", "sigmoid"),
    "nll_loss": ("softmax", "sigmoid", "linear"),
    "binary_cross_entropy": (),
}
"""For each loss, the ops whose output is not what it takes."""


def wrong_input(loss: str, op: str, prediction: Any) -> Warning:
    takes = "log-probabilities" if loss == "nll_loss" else "raw scores"
    instead = "log_softmax(scores, -1)" if loss == "nll_loss" else f"the scores, without the {op}"
    return errors.LossInputWarning(
        f"{loss} takes {takes}, but {label(prediction)} is the output of '{op}', so the loss "
        f"and its gradients are wrong.\nPass {instead}."
    )
