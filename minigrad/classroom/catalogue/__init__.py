"""The built-in exercises, in the order of their lessons.

No answer is written here. Right values come from minigrad's engine and optimizers, and the values
of mistakes come from using those wrongly, or from spoiling the right value.

To add one, put `@exercise()` on a function that yields its cases, its words in the TOML file beside
that, and its solution in `tests/solutions`. The tests then change that solution in every small way,
and no change may pass.
"""

from minigrad.classroom.catalogue import (
    calculus,
    loops,
    networks,
    optimizers,
    predictions,
    project,
    rules,
    sparse,
)
from minigrad.classroom.exercise import Exercise

PROJECT = "project"
"""It stands where a lesson's name does. Its stages are set only when asked for."""

_MODULES = [networks, rules, calculus, sparse, optimizers, predictions, loops, project]
_FOUND = [e for module in _MODULES for e in vars(module).values() if isinstance(e, Exercise)]
EXERCISES = {exercise.name: exercise for exercise in sorted(_FOUND, key=lambda e: e.lesson)}
