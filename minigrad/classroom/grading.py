"""Grading a class: several students at a time."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from tqdm import tqdm

from minigrad.classroom import marking
from minigrad.classroom.checking import inputs_of
from minigrad.classroom.exercise import Exercise
from minigrad.classroom.feedback import Result
from minigrad.classroom.sites import Student
from minigrad.classroom.submissions import Submission

Class = Mapping[Student, Sequence[Result]]
"""Each student's results, in the order of the exercises."""


def grade(
    students: Mapping[Student, Submission],
    exercises: Sequence[Exercise],
    seed: int,
    seconds: float,
    jobs: int,
) -> Class:
    """Mark every student. Threads are enough, as the work is done in the students' processes."""
    for exercise in exercises:  # once, here, and not by every thread at the same time
        inputs_of(exercise, seed)
    cancel = threading.Event()
    marked: dict[Student, dict[Exercise, Result]] = {name: {} for name in students}

    def mark(name: Student, share: Sequence[Exercise]) -> dict[Exercise, Result]:
        return marking.mark_some(students[name], share, seed, seconds, cancel)

    pool = ThreadPoolExecutor(jobs)
    try:
        running = {pool.submit(mark, name, exercises): (name, exercises) for name in students}
        with tqdm(desc="Grading", total=len(students), unit="student") as bar:
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    name, share = running.pop(future)
                    marked[name] |= future.result()
                    bar.update(len(marked[name]) == len(exercises))
                    # What a hang left undone goes to the back of the queue, in halves. So a student
                    # with many endless loops holds nobody up, and all the cores share the waiting.
                    left = [exercise for exercise in share if exercise not in marked[name]]
                    for half in filter(None, [left[::2], left[1::2]]):
                        running[pool.submit(mark, name, half)] = name, half
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
    return {name: [marked[name][exercise] for exercise in exercises] for name in students}
