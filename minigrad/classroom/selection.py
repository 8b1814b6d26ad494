"""Which exercises are set: the built-in ones, a teacher's own, or some of either."""

import re
import runpy
import traceback
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from minigrad.classroom import handout
from minigrad.classroom.catalogue import EXERCISES, PROJECT
from minigrad.classroom.exercise import Exercise, cases_of
from minigrad.errors import classroom as refusals


def select(only: Sequence[str] = (), added: Iterable[Path] = (), seed: int = 0) -> list[Exercise]:
    """The built-in exercises in `only`, or else all but the project, and those that are `added`.

    If `only` names any exercise of an added file, the rest of that file is left out.

    >>> [exercise.name for exercise in select(["rule_exp", "01_slopes"])]
    ['build_slope', 'rule_exp']
    >>> select(["zero_grad"]) == select(["07_zero_grad"]) == select(["06_zero_grad"])
    True
    """
    available, files = dict(EXERCISES), [_defined_in(path, seed) for path in added]
    for exercise in chain(*files):
        if available.setdefault(exercise.name, exercise) is not exercise:
            raise refusals.name_taken(exercise.name)
    chosen = {e for e in pick(available, only) if only or e.lesson != PROJECT}
    chosen.update(*[file for file in files if chosen.isdisjoint(file)])
    return [exercise for exercise in available.values() if exercise in chosen]


def weigh(
    exercises: Mapping[str, Exercise], asked: Iterable[tuple[str, float]]
) -> dict[str, float]:
    """The weights other than 1, from pairs of an exercise or a lesson and its weight."""
    weights = {e.name: weight for name, weight in asked for e in pick(exercises, [name])}
    if not any(weights.get(name, 1) for name in exercises):
        raise refusals.no_weight()
    return {name: weight for name, weight in weights.items() if weight != 1}


def teachers_handout(only: Sequence[str], download: Path) -> Path | None:
    """The handout in the current folder that is no student's, and fits `only` if that is given."""
    words, fitting, exact = {_word(name) for name in only}, {}, {}
    for folder in sorted(path.parent for path in Path().glob(f"*/{handout.RECORD}")):
        if not folder.resolve().is_relative_to(download.resolve()):
            listed = (given := handout.read(folder)).exercises.values()
            if words <= {word for e in listed for word in (e.name, _word(e.lesson))}:
                fitting[folder] = given
                if all(words & {e.name, _word(e.lesson)} for e in listed if e.name in EXERCISES):
                    exact[folder] = given
    fitting = (only and exact) or fitting
    if len(fitting) > 1 and (not only or any(h.weights or h.added for h in fitting.values())):
        raise refusals.which_handout(list(fitting))
    return next(iter(fitting), None)


def to_grade(
    folder: Path | None, only: Sequence[str], added: Sequence[Path], asked: list[tuple[str, float]]
) -> handout.Handout:
    """What the handout in `folder` set, as changed by `--only`, `--add` and `--weight`."""
    if folder and not (folder / handout.RECORD).is_file():
        raise refusals.not_a_handout(folder)
    given = handout.read(folder) if folder else handout.Handout({})
    files = [path.resolve() for path in added] or given.added
    names = only or [name for name in given.exercises if name in EXERCISES or files]
    exercises = {exercise.name: exercise for exercise in select(names, files)}
    if not files and (lost := [name for name in given.exercises if name not in EXERCISES]):
        raise refusals.own_file_needed(lost[0])
    kept = [(name, weight) for name, weight in given.weights.items() if name in exercises]
    return handout.Handout(exercises, given.seed, weigh(exercises, kept + asked), files)


def pick(available: Mapping[str, Exercise], names: Sequence[str]) -> list[Exercise]:
    """The exercises with these names or lessons, in their own order. No names means all."""
    chosen = set()
    for name in names:
        word = _word(name)
        matching = [e for e in available.values() if word and word in (e.name, _word(e.lesson))]
        if not matching:
            raise refusals.unknown_exercise(name, available)
        chosen.update(matching)
    return [exercise for exercise in available.values() if exercise in chosen or not names]


def _word(name: str) -> str:
    """A name without the folder and ending that a shell completes, or a lesson's number."""
    return re.sub(r"^\d+_", "", Path(name).name.removesuffix(".py"))


def _defined_in(path: Path, seed: int) -> list[Exercise]:
    """The exercises in a teacher's file, each tried out so that a fault in it shows now."""
    try:
        names = runpy.run_path(str(path))
        exercises = [value for value in names.values() if isinstance(value, Exercise)]
        for exercise in exercises:
            _ = exercise.target, cases_of(exercise, seed)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        raise refusals.broken_exercise_file(path, lines[-1] if lines else None, error) from error
    if not exercises:
        raise refusals.no_exercise_defined(path)
    return exercises
