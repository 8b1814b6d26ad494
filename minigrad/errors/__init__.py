"""The kinds of error and warning that minigrad raises.

Each error is a `MinigradError` and also the built-in that fits, so either can be caught. The
wording lives beside this file, out of the algorithms' way: see `wording.py`.
"""


class MinigradError(Exception):
    """The base of every error that minigrad raises itself."""


class RecordingError(MinigradError, RuntimeError):
    """A gradient was asked of something that was not recorded, or whose record is used up."""


class WriteError(MinigradError, RuntimeError):
    """An in-place change would corrupt a gradient, or would be lost."""


class ConversionError(MinigradError, TypeError):
    """A recorded tensor was about to become plain numbers, and so lose its gradient."""


class UnsupportedError(MinigradError, TypeError):
    """A function, keyword or type of value that minigrad has no rule for."""


class LackingError(MinigradError, AttributeError):
    """A name that PyTorch, TensorFlow or NumPy has, and minigrad has not."""


class ShapeError(MinigradError, ValueError):
    """Shapes that do not fit together."""


class ArgumentError(MinigradError, ValueError):
    """An argument has a value that makes no sense."""


class OutOfRangeError(MinigradError, IndexError):
    """An index or a class label that points at nothing."""


class OptimizerError(MinigradError, ValueError):
    """An update was refused. No parameter or moment has changed."""


class GradcheckError(MinigradError, AssertionError):
    """A gradient disagrees with central differences."""


class MinigradWarning(UserWarning):
    """The base of every warning that minigrad gives."""


class StaleGradientWarning(MinigradWarning):
    """An update used a gradient that an earlier update had already used."""


class NaNGradientWarning(MinigradWarning, RuntimeWarning):
    """A local rule turned numbers into NaN during a backward pass."""


class InfiniteGradientWarning(NaNGradientWarning):
    """A gradient is infinite, which an update would turn into NaN weights."""


class UntiedWeightsWarning(MinigradWarning):
    """A weight was copied by a line that in PyTorch would have tied it."""


class UntrainedWarning(MinigradWarning):
    """The loss uses a weight that no optimizer updates."""


class NoGradientWarning(MinigradWarning):
    """An optimizer holds a weight that the loss uses, but that no gradient reaches."""


class LostParameterWarning(MinigradWarning):
    """A model holds something computed from a parameter, in place of the parameter."""


class LossInputWarning(MinigradWarning):
    """A loss was given probabilities for scores, or its arguments in the wrong order."""


class ModeWarning(MinigradWarning):
    """Dropout acted in a module that is not in training."""
