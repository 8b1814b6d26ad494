"""Marking one student's files, so that no exercise pays for what another one did.

Starting Python costs more than all the checks, so a student's exercises first share a process.
But code can hang, crash or change NumPy for whatever runs next. So an answer that fails, and
was not the first in its process, is run again on its own before it loses any marks.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from minigrad.classroom import archives, handout, mistakes, submissions, supervisor
from minigrad.classroom.catalogue import EXERCISES, PROJECT
from minigrad.classroom.checking import inputs_of, result_of, valid_seed
from minigrad.classroom.exercise import Exercise, cases_of
from minigrad.classroom.feedback import Result
from minigrad.classroom.judge import Finding
from minigrad.classroom.selection import pick
from minigrad.classroom.submissions import Submission
from minigrad.errors import classroom as refusals

SHARED_SECONDS = 0.5  # a shared process need not wait long, since a slow answer gets another run


def job(
    exercise: Exercise, source: str, seed: int, files: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """All that the student's process is told about an exercise."""
    return {
        "source": source,
        "file": exercise.file,
        "target": exercise.target,
        "driver": exercise.driver.__name__,
        "inputs": inputs_of(exercise, seed),
        "numpy_only": exercise.numpy_only,
        "earlier": {stage.file: (files or {}).get(stage.file, "") for stage in exercise.after},
    }


def _without_running(exercise: Exercise, submission: Submission) -> Result | None:
    source = submission.files.get(exercise.file)
    if problem := submission.problem or submission.problems.get(exercise.file):
        trouble, detail = "unreadable", problem
    elif source is None:
        trouble, detail = (
            "missing",
            f"There is no {exercise.file}, and no notebook has this exercise.",
        )
    elif source.strip() == exercise.text.strip():
        trouble, detail = "not started", ""
    else:
        return None
    return Result(exercise, 0.0, [Finding([mistakes.TROUBLES[trouble]], detail=detail)])


def _is_final(result: Result) -> bool:
    """Whether it is right, or fails for a reason that stands in its own file."""
    if result:
        return True
    finding, *others = result.findings
    if others or result.score or not finding.line:
        return False
    if finding.mistake == mistakes.TROUBLES["not started"]:
        return "raise NotImplementedError" in result.line(finding.line)
    return finding.mistake == mistakes.TROUBLES["syntax"]


def mark_some(
    submission: Submission,
    exercises: Sequence[Exercise],
    seed: int,
    seconds: float,
    cancel: threading.Event,
) -> dict[Exercise, Result]:
    """Mark the exercises in order, as far as the first that hangs or crashes their process."""
    files = submission.files

    def in_one_process(batch: Sequence[Exercise]) -> Iterator[Result]:
        jobs = [job(exercise, files[exercise.file], seed, files) for exercise in batch]
        with supervisor.start(jobs, files, seconds, cancel) as worker:
            for exercise in batch:
                limit = seconds if exercise is batch[0] else min(seconds, SHARED_SECONDS)
                reports = worker.reports(len(cases_of(exercise, seed)), limit)
                yield result_of(exercise, files[exercise.file], seed, reports)
                if worker.stopped:
                    return

    settled = {e: r for e in exercises if (r := _without_running(e, submission)) is not None}
    waiting = [exercise for exercise in exercises if exercise not in settled]
    if waiting:
        first, *others = in_one_process(waiting)
        settled[first.exercise] = first
        for result in others:
            if not _is_final(result):
                (result,) = in_one_process([result.exercise])
            settled[result.exercise] = result
    return settled


def mark(
    submission: Submission,
    exercises: Sequence[Exercise],
    seed: int = 0,
    seconds: float = supervisor.SECONDS,
    cancel: threading.Event | None = None,
) -> list[Result]:
    """A result for each exercise. Setting `cancel` ends the work with a `KeyboardInterrupt`."""
    settled: dict[Exercise, Result] = {}
    while waiting := [exercise for exercise in exercises if exercise not in settled]:
        settled |= mark_some(submission, waiting, seed, seconds, cancel or threading.Event())
    return [settled[exercise] for exercise in exercises]


def check_folder(
    folder: str | Path, *names: str, seed: int | None = None, seconds: float = supervisor.SECONDS
) -> list[Result]:
    """Check the named exercises of a handout, or all of them, in the way that grading does.

    `folder` can also be one notebook.
    """
    place = Path(folder)
    folder = place.parent if place.suffix == ".ipynb" else place
    given = handout.read(folder)
    chosen = [e for e in archives.in_folder(folder, nested=False) if not e.path.endswith(".zip")]
    if place is not folder:  # with the modules that it may import, but not the answers in files
        modules = {
            e.path for e in chosen if e.path.endswith(".py") and e.path[:-3] not in given.exercises
        }
        chosen = [e for e in chosen if e.path in modules or place.samefile(folder / e.path)]
    submission = submissions.read(chosen, (EXERCISES | given.exercises).values())
    if submission.problem == refusals.NO_EXERCISES and not (folder / handout.RECORD).exists():
        raise refusals.not_a_handout(place)
    seed = valid_seed(given.seed if seed is None else seed)
    wanted = pick(given.exercises, names)
    if not names and not (folder / handout.RECORD).exists():
        wanted = [e for e in wanted if e.lesson != PROJECT or e.file in submission.files]
    return mark(submission, wanted, seed, seconds)
