"""Marking students' files, so that no exercise pays for what another one did.

Starting Python costs more than all the checks, so a student's exercises first share a process.
But code can hang, crash or change NumPy for whatever runs next. So an answer that fails, and
was not the first in its process, is run again on its own before it loses any marks.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from minigrad.classroom import archives, handout, mistakes, submissions, supervisor
from minigrad.classroom.catalogue import EXERCISES, PROJECT
from minigrad.classroom.checking import inputs_of, job, result_of, valid_seed
from minigrad.classroom.exercise import Exercise
from minigrad.classroom.feedback import Result
from minigrad.classroom.judge import Finding
from minigrad.classroom.selection import pick
from minigrad.classroom.submissions import Submission
from minigrad.errors import classroom as refusals

SHARED_SECONDS = 0.5  # a shared process need not wait long, since a slow answer gets another run


def _without_running(exercise: Exercise, submission: Submission) -> Result | None:
    source = submission.files.get(exercise.file)
    if problem := submission.problem or submission.problems.get(exercise.file):
        trouble, detail = "unreadable", problem
    elif source is None:
        trouble, detail = "missing", refusals.NO_FILE.format(exercise.file)
    elif source.strip() == exercise.text.strip():
        trouble, detail = "not started", ""
    else:
        return None
    return Result(exercise, 0.0, [Finding([mistakes.TROUBLES[trouble]], detail=detail)])


def mark_some(
    submission: Submission,
    exercises: Sequence[Exercise],
    seed: int,
    seconds: float,
    cancel: threading.Event,
) -> dict[Exercise, Result]:
    """Mark the exercises in order, as far as the first that hangs or crashes their process."""
    files = submission.files

    def in_one_process(batch: Sequence[Exercise]) -> list[Result]:
        jobs = [job(exercise, files[exercise.file], seed, files) for exercise in batch]
        limits = [seconds, *[min(seconds, SHARED_SECONDS)] * len(batch)]
        found = supervisor.run(jobs, limits, files, cancel)
        return [result_of(e, files[e.file], seed, reports) for e, reports in zip(batch, found)]

    settled = {e: r for e in exercises if (r := _without_running(e, submission)) is not None}
    waiting = [exercise for exercise in exercises if exercise not in settled]
    for result in in_one_process(waiting) if waiting else []:
        unparsed = result.status == mistakes.TROUBLES["syntax"].label and result.findings[0].line
        is_final = result or unparsed or result.exercise is waiting[0]
        settled[result.exercise] = result if is_final else in_one_process([result.exercise])[0]
    return settled


def mark(
    submissions: Sequence[Submission],
    exercises: Sequence[Exercise],
    seed: int = 0,
    seconds: float = supervisor.SECONDS,
    jobs: int = 1,
    quiet: bool = True,
) -> list[list[Result]]:
    """Each student's results. Threads are enough, as the work is done in other processes."""
    for exercise in exercises:  # once, here, and not by every thread at the same time
        inputs_of(exercise, seed)
    pool, cancel, queue = ThreadPoolExecutor(jobs), threading.Event(), []
    marked: list[dict[Exercise, Result]] = [{} for _ in submissions]

    def enqueue(student: int, share: Sequence[Exercise]) -> None:
        future = pool.submit(mark_some, submissions[student], share, seed, seconds, cancel)
        queue.append((student, share, future))

    try:
        for student in range(len(submissions)):
            enqueue(student, exercises)
        with tqdm(desc="Grading", total=len(submissions), unit="student", disable=quiet) as bar:
            for student, share, future in queue:
                marked[student] |= future.result()
                bar.update(len(marked[student]) == len(exercises))
                # What a hang left undone goes to the back of the queue, in halves. So a student
                # with many endless loops holds nobody up, and all the cores share the waiting.
                left = [exercise for exercise in share if exercise not in marked[student]]
                for half in filter(None, [left[::2], left[1::2]]):
                    enqueue(student, half)
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
    return [[theirs[exercise] for exercise in exercises] for theirs in marked]


def check_folder(
    folder: str | Path, *names: str, seed: int | None = None, seconds: float = supervisor.SECONDS
) -> list[Result]:
    """Check the named exercises of a handout, or all of them, in the way that grading does.

    `folder` can also be one notebook.
    """
    place = Path(folder)
    folder = place.parent if place.suffix == ".ipynb" else place
    given = handout.read(folder)
    known = EXERCISES | given.exercises
    chosen = [e for e in archives.in_folder(folder, nested=False) if not e.path.endswith(".zip")]
    if place is not folder:  # with the modules that it may import, but not the answers in files
        modules = [e for e in chosen if e.path.endswith(".py") and e.path[:-3] not in known]
        chosen = [e for e in chosen if e in modules or place.samefile(folder / e.path)]
    submission = submissions.read(chosen, known.values())
    if submission.problem == refusals.NO_EXERCISES and not (folder / handout.RECORD).exists():
        raise refusals.not_a_handout(place)
    seed = valid_seed(given.seed if seed is None else seed)
    wanted = pick(given.exercises, names)
    if not names and not (folder / handout.RECORD).exists():
        wanted = [e for e in wanted if e.lesson != PROJECT or e.file in submission.files]
    return mark([submission], wanted, seed, seconds)[0]
