"""Write a made-up class of 200, for timing the grader: `python -m tests.classroom.make_class DIR`.

Of the answers, 65% are right, 20% are wrong, 10% are untouched, 3% have a syntax error and 2% are
missing. Every tenth student also has an endless loop, and every third hands in a zip.
"""

import random
import shutil
import sys
from pathlib import Path

from minigrad.classroom.catalogue import EXERCISES
from tests.classroom.answers import LAB, WRONG, solution


def write_student(folder, rng, endless):
    folder.mkdir(parents=True)
    for name in LAB:
        exercise = EXERCISES[name]
        _, *edits = rng.choice(WRONG[name])
        sources = [solution(name), solution(name, *edits), exercise.text, "def (", None]
        (source,) = rng.choices(sources, [65, 20, 10, 3, 2])
        if source:
            (folder / exercise.file).write_text(source, encoding="utf-8")
    if endless:
        looping = solution("build_reverse_sweep", "ready.pop()", "ready[-1]")
        (folder / "build_reverse_sweep.py").write_text(looping, encoding="utf-8")


if __name__ == "__main__":
    for number in range(200):
        folder = Path(sys.argv[1], f"student {number:03}")
        write_student(folder, random.Random(number), endless=number % 10 == 0)
        if number % 3 == 0:
            shutil.make_archive(str(folder), "zip", folder)
            shutil.rmtree(folder)
